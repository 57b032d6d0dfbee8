//! The flags that clang gets unless told otherwise, and those that a launch file may add.

use wavetank_core::shape::WaveSize;

use super::Target;

/// What every source is compiled with. Later flags win, so the user's follow these.
pub(super) fn defaults(target: &Target) -> impl Iterator<Item = &'static str> {
    let wave_size = target.wave_size.map(|size| match size {
        WaveSize::Wave32 => "-mno-wavefrontsize64",
        WaveSize::Wave64 => "-mwavefrontsize64",
    });
    // Value names are kept so that reports can name a kernel's parameters.
    ["-O2", "-gline-tables-only", "-fno-discard-value-names"].into_iter().chain(wave_size)
}

/// The `user`'s flags for OpenCL C, with the language version settled.
pub(super) fn opencl(user: &[String]) -> Vec<String> {
    fn standard(flag: &str) -> Option<&str> {
        ["-cl-std=", "-std=", "--std="].iter().find_map(|prefix| flag.strip_prefix(prefix))
    }
    let version = user.iter().rev().find_map(|flag| standard(flag)).unwrap_or("CL2.0").to_uppercase();
    let mut flags = vec![format!("-cl-std={version}")];
    // The libraries have the 2.0 atomics only for generic pointers, which clang 22 does not offer on every processor.
    match version.as_str() {
        "CL2.0" | "CLC++" | "CLC++1.0" => flags.push("-D__opencl_c_generic_address_space=1".into()),
        "CL3.0" | "CLC++2021" => flags.extend(["-Xclang".into(), "-cl-ext=+__opencl_c_generic_address_space".into()]),
        _ => {}
    }
    flags.extend(user.iter().filter(|flag| standard(flag).is_none()).cloned());
    flags
}

/// Whether `flag`, on its own, is known to make clang load no code and write no file.
pub(crate) fn harmless_flag(flag: &str) -> bool {
    const WITH_ANY_VALUE: [&str; 3] = ["-D", "-U", "-I"];
    const WITH_A_WORD: [&str; 8] =
        ["-O", "-W", "-cl-", "-std=", "--std=", "-ffp-contract=", "-fdenormal-fp-math=", "-mcode-object-version="];
    const PLAIN: [&str; 6] = ["-w", "-pedantic", "-g", "-g0", "-g1", "-gline-tables-only"];
    const FEATURES: [&str; 19] = [
        "approx-func",
        "atomic-fine-grained-memory",
        "atomic-ignore-denormal-mode",
        "atomic-remote-memory",
        "builtin",
        "fast-math",
        "finite-math-only",
        "gpu-approx-transcendentals",
        "gpu-flush-denormals-to-zero",
        "hip-fp32-correctly-rounded-divide-sqrt",
        "inline",
        "inline-functions",
        "signed-char",
        "slp-vectorize",
        "strict-aliasing",
        "unroll-loops",
        "unsafe-math-optimizations",
        "vectorize",
        "wrapv",
    ];
    const MODES: [&str; 5] = ["amdgpu-precise-memory-op", "cumode", "tgsplit", "unsafe-fp-atomics", "wavefrontsize64"];

    let value_of = |prefixes: &[&str]| prefixes.iter().find_map(|prefix| flag.strip_prefix(prefix));
    let switches = |prefixes: [&str; 2], names: &[&str]| value_of(&prefixes).is_some_and(|name| names.contains(&name));
    // A comma would pass flags on (`-Wp,`), and a leading `@` would read them from a file.
    let is_word = |value: &str| value.chars().all(|c| c.is_ascii_alphanumeric() || "+-.=".contains(c));
    PLAIN.contains(&flag)
        || value_of(&WITH_ANY_VALUE).is_some_and(|value| !value.is_empty() && !value.starts_with('@'))
        || value_of(&WITH_A_WORD).is_some_and(is_word)
        || switches(["-fno-", "-f"], &FEATURES)
        || switches(["-mno-", "-m"], &MODES)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flags_that_could_load_code_or_write_files_are_not_harmless() {
        for flag in ["-DN=f(1, 2)", "-Iinclude", "-O3", "-Wno-unused", "-cl-std=CL1.2", "-fno-inline", "-mcumode"] {
            assert!(harmless_flag(flag), "{flag}");
        }
        let loaders = ["-fplugin=x.so", "-fpass-plugin=x.so", "-Xclang", "-mllvm", "-Wp,-load,x", "--config=x", "-B."];
        for flag in loaders.into_iter().chain(["@flags", "-D@flags", "-D", "-o", "-MF", "-ftime-trace", "other.cl"]) {
            assert!(!harmless_flag(flag), "{flag}");
        }
    }
}
