//! `wavetank completions`: a script with which a shell completes commands and options.

use clap::{Args, CommandFactory};
use clap_complete::Shell;
use wavetank::Result;

use super::{Cli, Console, Status};

#[derive(Args)]
pub struct Completions {
    shell: Shell,
}

impl Completions {
    pub fn run(self, console: &Console) -> Result<Status> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "wavetank", &mut script);
        if console.json {
            console.print_json(&serde_json::json!({ "script": String::from_utf8_lossy(&script) }))?;
        } else {
            console.write(&script)?;
        }
        Ok(Status::Success)
    }
}
