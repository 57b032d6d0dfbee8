//! Reading IR, and what follows from it alone.

mod compilers;
mod limits;
mod meaning;
mod reach;
mod refusals;
mod signature;

use wavetank_frontend::ir::{FunctionId, Module};

#[track_caller]
pub fn parsed(text: &str) -> Module {
    wavetank_frontend::parse(text.as_bytes()).unwrap_or_else(|error| {
        panic!("{error}\n{}", text.lines().nth(error.line as usize - 1).unwrap_or_default());
    })
}

pub fn function(module: &Module, name: &str) -> FunctionId {
    FunctionId(module.functions.iter().position(|function| function.name == name).unwrap() as u32)
}

/// What `llc-22` makes of `text` for gfx942.
pub fn assembly(text: &str) -> String {
    let scratch = crate::support::Scratch::new();
    let mut llc = std::process::Command::new("llc-22");
    llc.args(["-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-o", "-"]).arg(scratch.write("module.ll", text));
    crate::support::Run::of(&mut llc).success().stdout
}

fn by_hand() -> String {
    std::fs::read_to_string(crate::support::kernel("parser/by_hand.ll")).unwrap()
}
