//! Running the built `wavetank`, and finding what else the tests use.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Once;

use tempfile::TempDir;

const BINARY: &str = env!("CARGO_BIN_EXE_wavetank");

/// A path in the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap().join(path)
}

/// A file in `tests/kernels`.
pub fn kernel(name: &str) -> String {
    repository("tests/kernels").join(name).to_str().unwrap().to_owned()
}

/// The shared library `name` (as in `libNAME.so`) of a crate in the workspace, which `cargo test` does not build.
pub fn shared_library(name: &str) -> PathBuf {
    static BUILT: Once = Once::new();
    let folder = Path::new(BINARY).parent().unwrap();
    BUILT.call_once(|| {
        let mut build = Command::new(env!("CARGO"));
        build.args(["build", "--workspace", "--lib"]).args(folder.ends_with("release").then_some("--release"));
        Run::of(build.current_dir(repository(""))).success();
    });
    folder.join(format!("{DLL_PREFIX}{name}{DLL_SUFFIX}"))
}

/// The device libraries that `tests/run` installed, or else those of `wavetank doctor --install`.
pub fn device_libs() -> PathBuf {
    let folders = [repository(".tools"), dirs::data_local_dir().unwrap_or_default().join("wavetank/toolchain")];
    let mut libraries = folders.into_iter().map(|folder| folder.join("device-libs/lib/amdgcn/bitcode"));
    libraries.find(|folder| folder.is_dir()).expect("tests/run installs the device libraries")
}

/// The `wavetank` command, with the same tools whatever else the machine has.
pub fn command() -> Command {
    let mut command = Command::new(BINARY);
    command.env("WAVETANK_CLANG", "clang-22").env("WAVETANK_DEVICE_LIBS", device_libs()).env("NO_COLOR", "1");
    command.env_remove("HIP_PATH").env_remove("WAVETANK_PLUGIN_PATH");
    command
}

/// Runs `wavetank` in the repository's root.
pub fn wavetank(arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Run {
    Run::of(command().args(arguments).current_dir(repository("")))
}

/// Asserts that a header of the repository is what the `cbindgen.toml` beside it makes of `sources`.
pub fn assert_generated_header(header: &str, sources: impl IntoIterator<Item = String>) {
    let (header, mut generated) = (repository(header), Vec::new());
    let config = cbindgen::Config::from_file(header.with_file_name("cbindgen.toml")).unwrap();
    let builder = cbindgen::Builder::new().with_config(config);
    let builder = sources.into_iter().fold(builder, |builder, source| builder.with_src(repository(&source)));
    builder.generate().unwrap().write(&mut generated);
    if std::env::var_os("UPDATE_HEADER").is_some() {
        fs::write(&header, &generated).unwrap();
    }
    assert!(fs::read(header).unwrap() == generated, "the header is out of date; rerun with UPDATE_HEADER=1");
}

/// A folder that lasts for one test.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Writes a file, and returns its path.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    /// The `wavetank` command, to run in this folder, with a line of arguments split as a shell would.
    pub fn command(&self, line: &str) -> Command {
        let mut command = command();
        command.args(shlex::split(line).unwrap()).current_dir(self.0.path());
        command
    }

    /// Runs a Python `script` in this folder, with NumPy as `np`, and asserts that it succeeds.
    #[track_caller]
    pub fn numpy(&self, script: &str) -> Run {
        let python = Some(repository(".tools/python/bin/python")).filter(|path| path.exists());
        let mut command = Command::new(python.unwrap_or("python3".into()));
        Run::of(command.arg("-c").arg(format!("import numpy as np\n{script}")).current_dir(self.0.path())).success()
    }

    /// Runs [`Self::command`].
    pub fn wavetank(&self, line: &str) -> Run {
        Run::of(&mut self.command(line))
    }
}

/// A program that has ended.
#[derive(Debug)]
pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap_or_else(|cause| panic!("{command:?}: {cause}; tests/run installs it"));
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { status: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    /// Asserts the exit status.
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn success(self) -> Self {
        self.exits(0)
    }

    /// Asserts that the input was refused with a message that has each of `phrases`.
    #[track_caller]
    pub fn refused(self, phrases: &[&str]) -> Self {
        for phrase in phrases {
            assert!(self.stderr.contains(phrase), "no `{phrase}` in:\n{}", self.stderr);
        }
        self.exits(2)
    }

    /// Standard output, which must be one JSON value.
    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|cause| panic!("{cause}:\n{}\n{}", self.stdout, self.stderr))
    }
}
