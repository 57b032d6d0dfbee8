//! The headers that HIP source is compiled with: an installation's, with our own for what it lacks.

use std::fs;
use std::path::Path;

use super::clang::Clang;
use super::{Compiled, Target};
use crate::{Error, Result, Scratch};

/// An installation that is older than this is used only if it is named.
const OLDEST_MAJOR: u32 = 6;

/// Tells the prelude of `-mwavefrontsize64`, which clang has no macro for.
pub(crate) const WAVE64: &str = "-D__WAVETANK_WAVE64";

macro_rules! headers {
    ($($name:literal),* $(,)?) => { &[$((concat!("hip/", $name), include_str!(concat!("include/hip/", $name)))),*] };
}

type Headers = &'static [(&'static str, &'static str)];

/// The heart of HIP, for a machine with no installation.
const CORE: Headers = headers![
    "hip_atomics.h",
    "hip_common.h",
    "hip_device.h",
    "hip_runtime.h",
    "hip_runtime_api.h",
    "hip_runtime_types.h",
    "hip_vector_types.h",
    "hip_version.h",
    "hip_warp.h",
];
/// What goes with any set of headers.
const EXTRAS: Headers = headers![
    "hip_bf16.h",
    "hip_bfloat16.h",
    "hip_complex.h",
    "hip_cooperative_groups.h",
    "hip_fp16.h",
    "wavetank_float16.h",
    "wavetank_prelude.h",
];
const RUNTIME: &str = "#include <hip/hip_runtime.h>\n";
const ALIASES: Headers = &[
    ("hip/device_functions.h", RUNTIME),
    ("hip/math_functions.h", RUNTIME),
    ("cuda_runtime.h", RUNTIME),
    ("cuda_fp16.h", "#include <hip/hip_fp16.h>\n"),
];

/// The names and texts of the headers to add to those of `installation`.
pub(crate) fn own_headers(installation: Option<&Path>) -> impl Iterator<Item = (&'static str, &'static str)> {
    let core = if installation.is_none() { CORE } else { &[] };
    let all = [core, EXTRAS, ALIASES].into_iter().flatten().copied();
    all.filter(move |(name, _)| installation.is_none_or(|root| !root.join("include").join(name).exists()))
}

/// What any compilation of HIP needs, given the headers' `major` version.
pub(crate) fn flags(major: u32) -> [String; 5] {
    [
        // clang wraps the C++ library for device code only if it knows a version, which not every installation states.
        format!("--hip-version={major}.0.0"),
        format!("-D__WAVETANK_HIP_MAJOR={major}"),
        // The default printf calls back into a host runtime.
        "-mprintf-kind=buffered".into(),
        "-include".into(),
        "hip/wavetank_prelude.h".into(),
    ]
}

/// Points the prelude's `printf` at the simulator's allocator, whose name the prelude has had to take for itself.
pub(crate) fn finish(ir: &[u8]) -> Vec<u8> {
    let ir = String::from_utf8_lossy(ir).replace("@__printf_alloc(", "@__printf_alloc.forward(");
    ir.replace("@__wavetank_printf_alloc(", "@__printf_alloc(").into_bytes()
}

/// Compiles HIP with the headers of `installation`, or else the built-in ones. `user_flags` come last.
pub(super) fn compile(
    clang: Clang,
    installation: Option<&Path>,
    target: &Target,
    user_flags: &[String],
) -> Result<Compiled> {
    let own = Scratch::new()?;
    for (name, text) in own_headers(installation) {
        own.write(Path::new("include").join(name), text)?;
    }
    let clang = match installation {
        Some(root) => clang.path_flag("--hip-path=", root).path_flag("-isystem", &root.join("include")),
        None => clang.flags(["-nogpuinc", "-include", "hip/hip_common.h"]),
    };
    let all_flags =
        super::flags::defaults(target).map(|flag| flag as &str).chain(user_flags.iter().map(String::as_str));
    let compiled = clang
        .path_flag("-isystem", &own.path().join("include"))
        .flags(flags(major_version(installation)))
        .flags(all_flags.filter(|&flag| flag == "-mwavefrontsize64").map(|_| WAVE64))
        // nvcc includes the runtime's header too.
        .flags(["-include", "hip/hip_runtime.h"])
        // The folder is gone before anything is reported, and its name would make each compilation differ.
        .flags([format!("-fdebug-prefix-map={}=built-in", own.path().display())])
        .flags(user_flags)
        .compile("hip")
        .map_err(|error| if installation.is_none() { blame_built_in(error) } else { error })?;
    Ok(Compiled { ir: finish(&compiled.ir), ..compiled })
}

/// Adds to a compiler's `error` that the fault may be what the built-in headers lack.
fn blame_built_in(error: Error) -> Error {
    let lacks = |said: &str| ["undeclared", "unknown type", "not found"].iter().any(|sign| said.contains(sign));
    if !error.transcript.as_deref().is_some_and(lacks) {
        return error;
    }
    error
        .help("wavetank's own HIP headers were used, which cover a part of HIP; `wavetank doctor --install` gets AMD's")
}

/// Whether the installation at `root` is new enough to be picked without being named.
pub(super) fn is_current(root: &Path) -> bool {
    version(Some(root), "MAJOR").is_some_and(|major| major >= OLDEST_MAJOR)
}

/// The major version of the headers of `installation`, or else of the built-in ones.
pub(crate) fn major_version(installation: Option<&Path>) -> u32 {
    version(installation, "MAJOR").unwrap_or(OLDEST_MAJOR)
}

/// Their minor version.
pub(crate) fn minor_version(installation: Option<&Path>) -> u32 {
    version(installation, "MINOR").unwrap_or(0)
}

fn version(installation: Option<&Path>, part: &str) -> Option<u32> {
    let header = match installation {
        Some(root) => fs::read_to_string(root.join("include/hip/hip_version.h")).ok()?,
        None => include_str!("include/hip/hip_version.h").into(),
    };
    header.lines().find_map(|line| line.strip_prefix("#define HIP_VERSION_")?.strip_prefix(part)?.trim().parse().ok())
}
