//! `wavetank compile`: the IR that a file is compiled to.

use clap::Args;
use serde_json::json;
use wavetank::Result;
use wavetank::compiler::{Compiler, Language};
use wavetank::environment::tool_search;

use super::options::{DeviceOptions, Input, without_effect};
use super::{Console, Status};

#[derive(Args)]
#[command(mut_args(without_effect(&["kernel"])))]
pub struct Compile {
    #[command(flatten)]
    device: DeviceOptions,
    #[command(flatten)]
    input: Input,
}

impl Compile {
    pub fn run(self, console: &mut Console) -> Result<Status> {
        let launch = self.input.open(console)?;
        let target = launch.target(&self.device.one(&launch)?)?;
        let compiler = Compiler { search: tool_search(), flags: launch.flags };
        let compiled = compiler.compile(&launch.source, Language::of(&launch.source)?, &target)?;
        console.remark(&compiled.warnings);
        let ir = String::from_utf8_lossy(&compiled.ir);
        if console.json { console.print_json(&json!({ "ir": ir })) } else { console.print(ir) }?;
        Ok(Status::Success)
    }
}
