//! Groups of options that several commands take.

use std::path::PathBuf;

use clap::Args;
use wavetank::compiler::{Compiler, Target};
use wavetank::{Error, Result, Source};

use super::Console;
use super::environment::{plugin_path, tool_search};
use wavetank::device::{Catalog, DEFAULT_DEVICE, Device};

/// Which device to simulate.
#[derive(Args)]
pub struct DeviceOptions {
    /// A config's name (mi300x), a TOML file, or a processor (gfx1151) [default: mi300x]
    #[arg(long, short, value_name = "DEVICE")]
    pub device: Option<String>,
    /// Load a generation from a shared library, in place of a built-in one of the same name
    #[arg(long, value_name = "LIBRARY")]
    pub plugin: Vec<PathBuf>,
}

impl DeviceOptions {
    /// The built-in generations, with those of `WAVETANK_PLUGIN_PATH` and `--plugin`.
    pub fn catalog(&self) -> Result<Catalog> {
        Catalog::new(&self.plugin, &plugin_path())
    }

    /// The devices of a comma-separated list, or `all`.
    pub fn devices(&self) -> Result<Vec<Device>> {
        self.catalog()?.devices(self.device.as_deref().unwrap_or(DEFAULT_DEVICE))
    }
}

/// A file of kernels and how to compile it.
#[derive(Args)]
pub struct Input {
    /// OpenCL C (.cl), HIP (.hip, .cu), LLVM IR (.ll, .llir, .bc) or a launch file (.toml)
    pub file: PathBuf,
    /// The kernel, mangled or not; needed only when the file has several
    #[arg(long, short, value_name = "NAME")]
    pub kernel: Option<String>,
    #[command(flatten)]
    compiler: CompilerOptions,
}

impl Input {
    /// Reads the file, compiling it for `target` if it is source.
    pub fn load(&self, target: &Target, console: &Console) -> Result<Source> {
        let compiler = Compiler { flags: self.compiler.flags()?, search: tool_search() };
        let source = Source::load(&self.file, &compiler, target)?;
        console.remark(&source.warnings);
        Ok(source)
    }
}

#[derive(Args)]
struct CompilerOptions {
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]", help_heading = "Compiler")]
    define: Vec<String>,
    /// Look for headers in a folder
    #[arg(short = 'I', value_name = "FOLDER", help_heading = "Compiler")]
    include: Vec<String>,
    /// The optimisation level [default: 2]
    #[arg(short = 'O', value_name = "LEVEL", value_parser = ["0", "1", "2", "3", "s", "z", "g"], help_heading = "Compiler")]
    optimize: Option<String>,
    /// The language standard, such as CL1.2 or c++20 [default for OpenCL C: CL2.0]
    #[arg(long, value_name = "STANDARD", help_heading = "Compiler")]
    std: Option<String>,
    /// Other flags for clang, split as a shell would
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true, help_heading = "Compiler")]
    cflags: Vec<String>,
    /// Other flags for clang
    #[arg(last = true, value_name = "CLANG_FLAGS")]
    rest: Vec<String>,
}

impl CompilerOptions {
    fn flags(&self) -> Result<Vec<String>> {
        let mut flags = Vec::new();
        flags.extend(self.define.iter().map(|definition| format!("-D{definition}")));
        flags.extend(self.include.iter().map(|folder| format!("-I{folder}")));
        flags.extend(self.optimize.iter().map(|level| format!("-O{level}")));
        flags.extend(self.std.iter().map(|standard| format!("-std={standard}")));
        for line in &self.cflags {
            flags.extend(
                shlex::split(line).ok_or_else(|| Error::new(format!("--cflags {line}: a quote is not closed")))?,
            );
        }
        flags.extend(self.rest.iter().cloned());
        Ok(flags)
    }
}
