//! One call of clang.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::Compiled;
use crate::{Error, Result, interrupt, scratch};

/// A command line that makes IR text of one file.
#[derive(Clone)]
pub(super) struct Clang<'a> {
    program: PathBuf,
    source: &'a Path,
    flags: Vec<OsString>,
}

impl<'a> Clang<'a> {
    pub fn new(program: PathBuf, source: &'a Path) -> Result<Self> {
        // clang hands the bare file name on to its second stage, which would read the file as a list of flags.
        if source.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"@")) {
            return Err(Error::new(format!("clang cannot compile {}, whose name starts with `@`", source.display())));
        }
        Ok(Self { program, source, flags: Vec::new() })
    }

    pub fn flags(mut self, flags: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.flags.extend(flags.into_iter().map(|flag| flag.as_ref().to_owned()));
        self
    }

    /// Adds a flag that ends in a path.
    pub fn path_flag(self, flag: &str, path: &Path) -> Self {
        self.flags([OsString::from_iter([flag.as_ref(), path.as_os_str()])])
    }

    /// Compiles the source, which is in what clang calls `language`.
    pub fn compile(&self, language: &str) -> Result<Compiled> {
        let looks_like_flag = matches!(self.source.as_os_str().as_encoded_bytes(), [b'-' | b'@', ..]);
        let source = Path::new(if looks_like_flag { "." } else { "" }).join(self.source);
        self.run(language, source.as_os_str(), Stdio::null())
    }

    /// Links and optimises `ir`, which the front end made of the source.
    pub fn finish(&self, ir: &[u8]) -> Result<Compiled> {
        self.run("ir", "-".as_ref(), scratch::input(ir)?.into())
    }

    fn run(&self, language: &str, input: &OsStr, stdin: Stdio) -> Result<Compiled> {
        interrupt::refuse_if_requested()?;
        let output = Command::new(&self.program)
            .args(&self.flags)
            .args(["-Qunused-arguments", "-emit-llvm", "-S", "-o", "-", "-x", language])
            .arg(input)
            .stdin(stdin)
            .output()
            .map_err(|cause| Error::io("run", &self.program, cause))?;
        let warnings = String::from_utf8_lossy(&output.stderr).into_owned();
        if output.status.success() {
            return Ok(Compiled { ir: output.stdout, warnings });
        }
        let mut error = Error::new(format!("{} could not compile {}", self.program.display(), self.source.display()));
        if MISMATCHES.iter().any(|sign| warnings.contains(sign)) {
            error = error.help("this clang may be too old for the device or the bitcode; `wavetank doctor` tells");
        }
        Err(Error { transcript: Some(warnings), ..error })
    }
}

/// What clang says when the tools are at fault, and not the source.
const MISMATCHES: [&str; 4] = ["Producer: '", "invalid target ID", "unknown target CPU", "ROCm device library"];
