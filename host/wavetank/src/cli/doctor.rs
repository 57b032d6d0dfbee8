//! `wavetank doctor`: tries the compiler and libraries that it finds, and installs them on request.

use std::path::PathBuf;

use clap::Args;
use serde_json::{Map, json};
use wavetank::compiler::{Compiler, Language, Target};
use wavetank::environment::tool_search;
use wavetank::{Error, Result};

use super::{Console, Status};

/// A wave64 processor and a wave32 one, both too new for old tools.
const PROCESSORS: [&str; 2] = ["gfx942", "gfx1100"];

#[derive(Args)]
pub struct Doctor {
    /// Put clang, the device libraries and HIP's headers from conda-forge in the user's data folder
    #[arg(long)]
    install: bool,
}

impl Doctor {
    pub fn run(self, console: &Console) -> Result<Status> {
        let compiler = Compiler { search: tool_search(), flags: Vec::new() };
        if self.install {
            let no_home = || Error::new("there is no data folder to install into").help("set HOME or XDG_DATA_HOME");
            let toolchain = compiler.search.toolchain.as_ref().ok_or_else(no_home)?;
            console.remark("installing what is missing from conda-forge, which may take a few minutes");
            toolchain.install(&compiler.search)?;
            console.remark(format!("the tools are in {}", toolchain.folder().display()));
        }
        let checks = examine(&compiler);
        let failure = checks.iter().find_map(|(_, result)| result.as_ref().err());
        if console.json {
            let entries = checks.iter().map(|(name, result)| match result {
                Ok(detail) => (name.to_string(), json!({ "ok": true, "detail": detail })),
                Err(error) => (name.to_string(), json!({ "ok": false, "error": error })),
            });
            console.print_json(&json!({ "ok": failure.is_none(), "checks": Map::from_iter(entries) }))?;
        } else {
            for (name, result) in &checks {
                let (verdict, detail) =
                    result.as_ref().map_or_else(|error| ("FAILED", &error.message), |ok| ("ok", ok));
                console.print(format!("{name:12} {verdict:6} {detail}"))?;
            }
        }
        let Some(failure) = failure else { return Ok(Status::Success) };
        let remedy = "`wavetank doctor --install` gets tools that work; WAVETANK_CLANG, WAVETANK_DEVICE_LIBS and \
                      HIP_PATH override them. LLVM IR text runs with no tools at all.";
        console.report(&failure.clone().help(remedy));
        Ok(Status::BadInput)
    }
}

/// What was found, and whether each language compiles with it.
fn examine(compiler: &Compiler) -> Vec<(&'static str, Result<String>)> {
    let search = &compiler.search;
    let shown = |path: PathBuf| path.display().to_string();
    let clang = search.clang().and_then(|path| Ok(format!("{} ({})", shown(path), compiler.version()?)));
    let headers = search.hip().map(|root| root.map_or("built in; --install gets AMD's".into(), shown));
    let mut checks = vec![("clang", clang), ("device-libs", search.device_libs().map(shown)), ("hip-headers", headers)];
    if checks[..2].iter().all(|(_, result)| result.is_ok()) {
        for (name, language) in [("opencl", Language::OpenCl), ("hip", Language::Hip)] {
            let probe = |processor: &&str| {
                compiler.probe(language, &Target { processor: (*processor).into(), wave_size: None })
            };
            let probed = PROCESSORS.iter().try_for_each(probe);
            checks.push((name, probed.map(|()| format!("compiles for {}", PROCESSORS.join(" and ")))));
        }
    }
    checks
}
