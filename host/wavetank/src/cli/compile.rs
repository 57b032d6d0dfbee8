//! `wavetank compile`: the IR that a file is compiled to.

use clap::Args;
use serde_json::json;
use wavetank::Result;
use wavetank::compiler::Language;

use super::options::{DeviceOptions, Input, compiler};
use super::{Console, Status};

#[derive(Args)]
pub struct Compile {
    #[command(flatten)]
    device: DeviceOptions,
    #[command(flatten)]
    input: Input,
}

impl Compile {
    pub fn run(self, console: &Console) -> Result<Status> {
        let launch = self.input.open()?;
        let target = launch.target(&self.device.one(&launch)?)?;
        let compiled = compiler(&launch).compile(&launch.source, Language::of(&launch.source)?, &target)?;
        console.remark(&compiled.warnings);
        let ir = String::from_utf8_lossy(&compiled.ir);
        if console.json { console.print_json(&json!({ "ir": ir })) } else { console.print(ir) }?;
        Ok(Status::Success)
    }
}
