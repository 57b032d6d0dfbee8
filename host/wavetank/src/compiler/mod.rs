//! Turning OpenCL C, HIP and bitcode into IR text, with the user's clang.

use std::path::{Path, PathBuf};
use std::process::Command;

use wavetank_core::shape::WaveSize;

use crate::{Error, Result};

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
}

/// What source is compiled for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    /// LLVM's name for the processor, such as `gfx942`.
    pub processor: String,
    /// The wave size, if not the processor's usual one.
    pub wave_size: Option<WaveSize>,
}

/// Where to find clang and what to tell it.
#[derive(Clone, Debug, Default)]
pub struct Compiler {
    /// The clang to use, instead of the one found.
    pub clang: Option<PathBuf>,
    /// The folder of device libraries to use, instead of the one found.
    pub device_libs: Option<PathBuf>,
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
    /// Compiles `path` to IR text with the device libraries linked in.
    pub fn compile(&self, path: &Path, _language: Language, target: &Target) -> Result<Compiled> {
        let clang = self.clang.as_deref().unwrap_or(Path::new("clang-22"));
        let output = Command::new(clang)
            .args([
                "-cl-std=CL2.0",
                "--target=amdgcn-amd-amdhsa",
                "-O2",
                "-gline-tables-only",
                "-emit-llvm",
                "-S",
                "-o-",
            ])
            .arg(format!("-mcpu={}", target.processor))
            .args(self.device_libs.iter().map(|libs| format!("--rocm-device-lib-path={}", libs.display())))
            .args(&self.flags)
            .arg(path)
            .output()
            .map_err(|cause| Error::io("run", clang, cause))?;
        let warnings = String::from_utf8_lossy(&output.stderr).into_owned();
        if !output.status.success() {
            return Err(Error {
                transcript: Some(warnings),
                ..Error::new(format!("cannot compile {}", path.display()))
            });
        }
        Ok(Compiled { ir: output.stdout, warnings })
    }
}
