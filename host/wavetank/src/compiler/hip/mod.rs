//! The headers that HIP source is compiled with: an installation's, or else a small set of our own.

use std::path::Path;
use std::{fs, io};

use tempfile::TempDir;

use super::Compiled;
use super::clang::Clang;
use crate::{Error, Result};

/// HIP before this version does not compile with a current clang.
const OLDEST_MAJOR: u32 = 6;

const RUNTIME: &str = "hip/hip_runtime.h";
const PRINTF: &str = "hip/wavetank_printf.h";
const FORWARD: &str = "#include <hip/hip_runtime.h>\n";
const BUILT_IN: [(&str, &str); 11] = [
    (RUNTIME, include_str!("include/hip/hip_runtime.h")),
    (PRINTF, include_str!("include/hip/wavetank_printf.h")),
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

/// Compiles HIP with the headers of `installation`, or else the built-in ones. `flags` come last.
pub(super) fn compile(clang: Clang, installation: Option<&Path>, flags: &[String]) -> Result<Compiled> {
    let built_in = write_headers().map_err(|cause| Error::io("write to", &std::env::temp_dir(), cause))?;
    let root = installation.unwrap_or(built_in.path());
    let clang = match installation {
        Some(root) => clang.path_flag("--hip-path=", root),
        None => clang.flags(["-nogpuinc"]),
    };
    let compiled = clang
        // clang wraps the C++ library for device code only if it knows a version, which not every installation states.
        .flags([format!("--hip-version={}.0.0", major_version(root).unwrap_or(OLDEST_MAJOR))])
        .path_flag("-isystem", &root.join("include"))
        // hipcc and nvcc include the runtime's header too.
        .flags(["-include", RUNTIME])
        // The default printf calls back into a host runtime.
        .flags(["-mprintf-kind=buffered"])
        .path_flag("-include", &built_in.path().join("include").join(PRINTF))
        // The folder is gone before anything is reported, and its name would make each compilation differ.
        .flags([format!("-fdebug-prefix-map={}=built-in", built_in.path().display())])
        .flags(flags)
        .compile("hip")
        .map_err(|error| if installation.is_none() { blame_built_in(error) } else { error })?;
    let ir = String::from_utf8_lossy(&compiled.ir)
        .replace("@__printf_alloc(", "@__printf_alloc.forward(")
        .replace("@__wavetank_printf_alloc(", "@__printf_alloc(");
    Ok(Compiled { ir: ir.into_bytes(), ..compiled })
}

fn write_headers() -> io::Result<TempDir> {
    let root = TempDir::new()?;
    let include = root.path().join("include");
    fs::create_dir_all(include.join("hip"))?;
    BUILT_IN.iter().try_for_each(|(name, text)| fs::write(include.join(name), text))?;
    Ok(root)
}

/// Adds to a compiler's `error` that the fault may be what the built-in headers lack.
fn blame_built_in(error: Error) -> Error {
    let lacks = |said: &str| ["undeclared", "unknown type", "not found"].iter().any(|sign| said.contains(sign));
    if !error.transcript.as_deref().is_some_and(lacks) {
        return error;
    }
    error.help("wavetank's own HIP headers were used, which cover a part of HIP; HIP_PATH names a full set")
}

/// Whether the installation at `root` is new enough to be picked without being named.
pub(super) fn is_current(root: &Path) -> bool {
    major_version(root).is_some_and(|major| major >= OLDEST_MAJOR)
}

fn major_version(root: &Path) -> Option<u32> {
    let header = fs::read_to_string(root.join("include/hip/hip_version.h")).ok()?;
    header.lines().find_map(|line| line.strip_prefix("#define HIP_VERSION_MAJOR")?.trim().parse().ok())
}
