//! `wavetank exec`, with the OpenCL programs of `tests/hosts`.

mod api;
mod capture;
mod check;
mod reports;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::support::{Run, Scratch, kernel, repository, shared_library};

/// Holds the built programs, and the cache that the tests share. It starts empty on each run.
static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    shared_library("wavetank_opencl");
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("opencl");
    _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    for name in ["api", "launcher"] {
        let source = repository(&format!("tests/hosts/{name}.c"));
        Run::of(Command::new("gcc").arg(source).arg("-o").arg(folder.join(name)).args(["-lOpenCL", "-pthread"]))
            .success();
    }
    folder
});

/// A folder with the kernels of `tests/kernels/exec`.
fn scratch() -> Scratch {
    let scratch = Scratch::new();
    for name in ["steps.cl", "state.cl", "last_group.cl"] {
        scratch.write(name, fs::read(kernel(&format!("exec/{name}"))).unwrap());
    }
    scratch
}

/// `wavetank exec` with the rest of its `line`, which can name the programs of `tests/hosts`.
fn command(scratch: &Scratch, line: &str) -> Command {
    let path = format!("{}:{}", FOLDER.display(), std::env::var("PATH").unwrap());
    let mut command = scratch.command(&format!("exec {line}"));
    command.env("PATH", path).env("WAVETANK_CACHE", FOLDER.join("cache"));
    command
}

fn exec(scratch: &Scratch, line: &str) -> Run {
    Run::of(&mut command(scratch, line))
}
