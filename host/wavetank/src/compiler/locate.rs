//! Finding clang, the ROCm device libraries and HIP's headers.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::{Path, PathBuf};

use super::install::Toolchain;
use crate::{Error, Result};

const INSTALL: &str = "`wavetank doctor --install` gets clang and the device libraries";

/// Names that clang goes by, best first. Versions before 17 know few current processors.
const CLANGS: [&str; 10] = [
    "clang-22", "clang-21", "clang-20", "clang-19", "clang-18", "clang-17", "clang", "clang-16", "clang-15", "clang-14",
];

/// Where packagers put the device libraries, below a prefix or clang's resource folder.
const LIBRARY_FOLDERS: [&str; 4] =
    ["amdgcn/bitcode", "lib/amdgcn/bitcode", "lib64/amdgcn/bitcode", "lib/x86_64-linux-gnu/amdgcn/bitcode"];

/// Where the tools may be. What is named outright is used or refused, never passed over.
#[derive(Clone, Debug, Default)]
pub struct Search {
    /// The clang to use.
    pub clang: Option<PathBuf>,
    /// The folder of device libraries to use.
    pub device_libs: Option<PathBuf>,
    /// The HIP installation to use: the folder that holds `include/hip`.
    pub hip: Option<PathBuf>,
    /// The tools that [`Toolchain::install`] may have installed, which are tried first.
    pub toolchain: Option<Toolchain>,
    /// A ROCm installation, which is tried next.
    pub rocm: Option<PathBuf>,
    /// Folders of programs, as in `PATH`. Libraries and headers are looked for beside them.
    pub programs: Vec<PathBuf>,
}

impl Search {
    /// The compiler.
    pub fn clang(&self) -> Result<PathBuf> {
        if let Some(named) = &self.clang {
            return Ok(named.clone());
        }
        let installed = self.toolchain.iter().map(Toolchain::clang);
        let rocm = self.rocm.iter().flat_map(|root| ["llvm", "lib/llvm"].map(|llvm| root.join(llvm).join("bin/clang")));
        let found = installed.chain(rocm).find(|path| path.is_file());
        found
            .or_else(|| CLANGS.iter().find_map(|name| self.program(name)))
            .ok_or_else(|| Error::new("no clang was found").help(format!("{INSTALL}, or set WAVETANK_CLANG")))
    }

    /// The folder of device libraries.
    pub fn device_libs(&self) -> Result<PathBuf> {
        let has_libraries = |folder: &PathBuf| folder.join("ockl.bc").is_file();
        if let Some(named) = &self.device_libs {
            return Some(named.clone()).filter(has_libraries).ok_or_else(|| {
                Error::new(format!("{} does not hold the ROCm device libraries", named.display()))
                    .help("WAVETANK_DEVICE_LIBS names the folder that holds ockl.bc, ocml.bc and opencl.bc")
            });
        }
        let clang_prefix =
            self.clang().ok().and_then(|clang| Some(clang.canonicalize().ok()?.ancestors().nth(2)?.into()));
        let resources =
            clang_prefix.iter().flat_map(|prefix: &PathBuf| fs::read_dir(prefix.join("lib/clang"))).flatten();
        let roots = resources.flatten().map(|entry| entry.path()).chain(clang_prefix.clone()).chain(self.prefixes());
        let others = roots.flat_map(|root| LIBRARY_FOLDERS.map(|folder| root.join(folder)));
        self.toolchain.iter().map(Toolchain::device_libs).chain(others).find(has_libraries).ok_or_else(|| {
            Error::new("the ROCm device libraries were not found")
                .help(format!("{INSTALL}, or set WAVETANK_DEVICE_LIBS"))
        })
    }

    /// The folder of device libraries, if they know `processor`.
    pub(crate) fn device_libs_for(&self, processor: &str) -> Result<PathBuf> {
        let folder = self.device_libs()?;
        let version = processor.trim_start_matches("gfx");
        if folder.join(format!("oclc_isa_version_{version}.bc")).is_file() {
            return Ok(folder);
        }
        Err(Error::new(format!("the device libraries in {} do not cover {processor}", folder.display()))
            .help("give LLVM IR that was compiled for another processor, or newer libraries: see `wavetank doctor`"))
    }

    /// The HIP installation, if there is one.
    pub fn hip(&self) -> Result<Option<PathBuf>> {
        let has_headers = |root: &PathBuf| root.join("include/hip/hip_runtime.h").is_file();
        match &self.hip {
            Some(named) if has_headers(named) => Ok(Some(named.clone())),
            Some(named) => Err(Error::new(format!("{} has no include/hip/hip_runtime.h", named.display()))
                .help("correct HIP_PATH, or unset it to use the built-in headers")),
            None => {
                let roots = self.prefixes().chain(self.toolchain.iter().map(Toolchain::hip));
                Ok(roots.filter(has_headers).find(|root| super::hip::is_current(root)))
            }
        }
    }

    /// The program `name`, in the first of [`Self::programs`] that has it.
    pub(crate) fn program(&self, name: &str) -> Option<PathBuf> {
        self.program_folders().map(|folder| folder.join(format!("{name}{EXE_SUFFIX}"))).find(|path| path.is_file())
    }

    fn prefixes(&self) -> impl Iterator<Item = PathBuf> {
        self.rocm.iter().cloned().chain(self.program_folders().filter_map(|folder| folder.parent().map(Path::to_owned)))
    }

    /// A relative folder would let whatever is in the working directory pass for a compiler.
    fn program_folders(&self) -> impl Iterator<Item = &PathBuf> {
        self.programs.iter().filter(|folder| folder.is_absolute())
    }
}
