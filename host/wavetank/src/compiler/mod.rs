//! Turning OpenCL C, HIP and bitcode into IR text, with the user's clang.

mod builtins;
mod clang;
mod flags;
pub(crate) mod hip;
pub mod install;
mod locate;
mod probe;
mod stages;

use std::fs::File;
use std::path::Path;

use wavetank_core::shape::WaveSize;

use crate::{Error, Result};
use clang::Clang;
pub(crate) use flags::harmless_flag;
pub use locate::Search;

/// What a file of kernels is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// LLVM IR as text, which needs no compiler.
    IrText,
    /// LLVM IR as bitcode.
    Bitcode,
    /// OpenCL C.
    OpenCl,
    /// HIP, or CUDA that HIP's headers cover.
    Hip,
}

impl Language {
    /// The language that a file's extension stands for, in any letter case.
    pub fn of(path: &Path) -> Result<Self> {
        match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            "ll" | "llir" => Ok(Self::IrText),
            "bc" => Ok(Self::Bitcode),
            "cl" => Ok(Self::OpenCl),
            "hip" | "cu" => Ok(Self::Hip),
            _ => Err(Error::new(format!("cannot tell what {} holds from its extension", path.display()))
                .help("use .cl for OpenCL C, .hip or .cu for HIP, .ll, .llir or .bc for LLVM IR, .toml for a launch")),
        }
    }

    /// Whether it is compiled anew for each processor, as IR is not.
    pub fn is_source(self) -> bool {
        matches!(self, Self::OpenCl | Self::Hip)
    }
}

/// What source is compiled for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    /// LLVM's name for the processor, such as `gfx942`.
    pub processor: String,
    /// The wave size, if not the processor's usual one.
    pub wave_size: Option<WaveSize>,
}

/// Where to find clang and what to tell it. Nothing is looked for until something needs compiling.
#[derive(Clone, Debug, Default)]
pub struct Compiler {
    /// Where clang, the device libraries and HIP's headers may be.
    pub search: Search,
    /// Flags for clang, which override the defaults.
    pub flags: Vec<String>,
}

/// What clang made of a file.
#[derive(Debug)]
pub struct Compiled {
    /// The IR text.
    pub ir: Vec<u8>,
    /// Its diagnostics.
    pub warnings: String,
}

impl Compiler {
    /// Makes IR text of `path`. Source gets the device libraries linked in; IR is left as it is.
    pub fn compile(&self, path: &Path, language: Language, target: &Target) -> Result<Compiled> {
        // Ahead of the search for clang, so that a mistyped name is reported as one.
        File::open(path).map_err(|cause| Error::io("read", path, cause))?;
        let clang = Clang::new(self.search.clang()?, path)?;
        match language {
            Language::IrText | Language::Bitcode => disassemble(clang),
            Language::OpenCl => self.compile_opencl(clang, target),
            Language::Hip => self.compile_hip(clang, target),
        }
    }

    fn compile_opencl(&self, clang: Clang, target: &Target) -> Result<Compiled> {
        let libraries = self.search.device_libs_for(&target.processor)?;
        let clang = self.for_opencl(clang, target);
        let unlinked = clang.clone().flags(["-nogpulib"]).flags(NO_PASSES).compile("cl")?;
        let clang = clang.path_flag("--rocm-device-lib-path=", &libraries);
        match builtins::respell(&unlinked.ir, &libraries)? {
            Some(ir) => Ok(Compiled { ir: clang.finish(&ir)?.ir, ..unlinked }),
            None => clang.compile("cl"),
        }
    }

    fn for_opencl<'a>(&self, clang: Clang<'a>, target: &Target) -> Clang<'a> {
        clang
            .flags([TRIPLE, &format!("-mcpu={}", target.processor)])
            .flags(flags::defaults(target))
            .flags(flags::opencl(&self.flags))
    }

    fn compile_hip(&self, clang: Clang, target: &Target) -> Result<Compiled> {
        let clang = clang
            .flags(["--cuda-device-only", &format!("--offload-arch={}", target.processor)])
            .path_flag("--rocm-device-lib-path=", &self.search.device_libs_for(&target.processor)?)
            .flags(flags::defaults(target));
        hip::compile(clang, self.search.hip()?.as_deref(), target, &self.flags)
    }
}

const TRIPLE: &str = "--target=amdgcn-amd-amdhsa";
const NO_PASSES: [&str; 2] = ["-Xclang", "-disable-llvm-passes"];

fn disassemble(clang: Clang) -> Result<Compiled> {
    let clang = clang.flags([TRIPLE, "-nogpulib", "-fno-discard-value-names"]).flags(NO_PASSES);
    // clang would stamp its own triple on IR for any other machine, and only warn.
    clang.flags(["-Werror=override-module"]).compile("ir")
}
