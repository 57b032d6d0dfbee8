//! `wavetank sdk`: writes compilers and CMake files that build HIP programs for `exec`.

use std::path::PathBuf;
use std::process;

use clap::Args;
use serde_json::json;
use wavetank::device::{Catalog, DEFAULT_DEVICE};
use wavetank::environment::{plugin_path, tool_search};
use wavetank::report::shell_word;
use wavetank::sdk::{self, Persona};
use wavetank::{Error, Result};

use super::exec::{HIP_RUNTIME, library, own_path};
use super::{Console, Status};

/// With the default device, this covers both wave sizes.
const WAVE32_DEVICE: &str = "rx7900xtx";

#[derive(Args)]
pub struct Sdk {
    /// Where to write it
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The devices to build for when a build names no processor [default: mi300x,rx7900xtx]
    #[arg(long, short, value_name = "DEVICES")]
    device: Option<String>,
}

impl Sdk {
    pub fn run(self, console: &Console) -> Result<Status> {
        let names = self.device.unwrap_or(format!("{DEFAULT_DEVICE},{WAVE32_DEVICE}"));
        let sdk = sdk::Sdk::new(&self.folder, &tool_search(), &Catalog::new(&[], &plugin_path())?.devices(&names)?)?;
        sdk.write(&own_path()?, &library(HIP_RUNTIME)?)?;
        if console.json {
            return console.print_json(&json!(sdk)).map(|()| Status::Success);
        }
        let quoted = |name| shell_word(sdk.folder.join(name));
        let built_in = "built in, and cover a part of HIP; `wavetank doctor --install` gets AMD's";
        let headers = sdk.hip.as_ref().map_or(built_in.into(), |root| format!("those of {}", root.display()));
        console.print(format!("The SDK builds for {}. Its headers are {headers}.", sdk.processors.join(" and ")))?;
        console.print(format!("  cmake -B build --toolchain {}", quoted("toolchain.cmake")))?;
        console.print(format!("  PATH={}:$PATH make", quoted("bin")))?;
        Ok(Status::Success)
    }
}

/// What the SDK's scripts run.
#[derive(Args)]
pub struct SdkCompiler {
    folder: PathBuf,
    persona: Persona,
    #[arg(last = true)]
    arguments: Vec<String>,
}

impl SdkCompiler {
    pub fn run(self) -> Result<Status> {
        let status = sdk::Sdk::open(&self.folder)?.compile(self.persona, &self.arguments)?;
        process::exit(status.code().ok_or_else(|| Error::new(format!("the compiler failed ({status})")))?)
    }
}
