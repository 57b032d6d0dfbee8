//! The headers that HIP source is compiled with: an installation's, or else a small set of our own.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::clang::Clang;
use crate::{Error, Result};

/// HIP before this version does not compile with a current clang.
const OLDEST_MAJOR: u32 = 6;

const RUNTIME: &str = "hip/hip_runtime.h";
const FORWARD: &str = "#include <hip/hip_runtime.h>\n";
const BUILT_IN: [(&str, &str); 10] = [
    (RUNTIME, include_str!("include/hip/hip_runtime.h")),
    ("hip/hip_atomics.h", include_str!("include/hip/hip_atomics.h")),
    ("hip/hip_fp16.h", include_str!("include/hip/hip_fp16.h")),
    ("hip/hip_runtime_api.h", include_str!("include/hip/hip_runtime_api.h")),
    ("hip/hip_vector_types.h", include_str!("include/hip/hip_vector_types.h")),
    ("hip/hip_warp.h", include_str!("include/hip/hip_warp.h")),
    ("hip/device_functions.h", FORWARD),
    ("hip/math_functions.h", FORWARD),
    ("cuda_runtime.h", FORWARD),
    ("cuda_fp16.h", "#include <hip/hip_fp16.h>\n"),
];

pub(super) enum Headers {
    Installed(PathBuf),
    BuiltIn(TempDir),
}

impl Headers {
    pub fn new(installation: Option<PathBuf>) -> Result<Self> {
        let write_out = || {
            let root = TempDir::new()?;
            fs::create_dir_all(root.path().join("include/hip"))?;
            BUILT_IN.iter().try_for_each(|(name, text)| fs::write(root.path().join("include").join(name), text))?;
            Ok(Self::BuiltIn(root))
        };
        match installation {
            Some(root) => Ok(Self::Installed(root)),
            None => write_out().map_err(|cause| Error::io("write to", &std::env::temp_dir(), cause)),
        }
    }

    /// Puts the headers on the include path, and includes the runtime's as hipcc and nvcc do.
    pub fn add_to<'a>(&self, clang: Clang<'a>) -> Clang<'a> {
        let (root, clang) = match self {
            Self::Installed(root) => (root.as_path(), clang.path_flag("--hip-path=", root)),
            Self::BuiltIn(root) => {
                // The folder is gone before anything is reported, and its name would make each compilation differ.
                let renamed = format!("-fdebug-prefix-map={}=built-in", root.path().display());
                (root.path(), clang.flags(["-nogpuinc", &renamed]))
            }
        };
        // clang wraps the C++ library for device code only if it knows a version, which not every installation states.
        let major = major_version(root).unwrap_or(OLDEST_MAJOR);
        clang
            .flags([&format!("--hip-version={major}.0.0"), "-include", RUNTIME])
            .path_flag("-isystem", &root.join("include"))
    }

    /// Adds to a compiler's `error` that the fault may be what the built-in headers lack.
    pub fn explain(&self, error: Error) -> Error {
        let lacks = |said: &str| ["undeclared", "unknown type", "not found"].iter().any(|sign| said.contains(sign));
        match self {
            Self::BuiltIn(_) if error.transcript.as_deref().is_some_and(lacks) => {
                error.help("wavetank's own HIP headers were used, which cover a part of HIP; HIP_PATH names a full set")
            }
            _ => error,
        }
    }
}

/// Whether the installation at `root` is new enough to be picked without being named.
pub(super) fn is_current(root: &Path) -> bool {
    major_version(root).is_some_and(|major| major >= OLDEST_MAJOR)
}

fn major_version(root: &Path) -> Option<u32> {
    let header = fs::read_to_string(root.join("include/hip/hip_version.h")).ok()?;
    header.lines().find_map(|line| line.strip_prefix("#define HIP_VERSION_MAJOR")?.trim().parse().ok())
}
