//! Prints what a kernel is lowered to: `cargo run --example listing FILE.ll KERNEL`.

use wavetank_core::shape::WaveSize;
use wavetank_frontend::ir::FunctionId;
use wavetank_frontend::lower::Options;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, file, name] =
        <[String; 3]>::try_from(Vec::from_iter(std::env::args())).map_err(|_| "give a file and a kernel")?;
    let module = wavetank_frontend::parse(&std::fs::read(file)?)?;
    let kernel = module.functions.iter().position(|function| function.name == name).ok_or("no such kernel")?;
    print!("{}", wavetank_frontend::lower(&module, FunctionId(kernel as u32), &Options::new(WaveSize::Wave64))?);
    Ok(())
}
