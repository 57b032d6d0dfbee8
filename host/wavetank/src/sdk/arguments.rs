//! From what a build passes to `hipcc` or `clang++`, to what the real clang is given.

use std::path::Path;

use super::Sdk;
use crate::compiler::hip;

/// Flags about AMD's tools and files, which take no part.
const DROPPED: [&str; 17] = [
    "--hip-link",
    "--rocm-path=",
    "--hip-path=",
    "--hip-version=",
    "--rocm-device-lib-path=",
    "--hip-device-lib-path=",
    "--offload-arch=native",
    "--amdgpu-target=native",
    "--offload-new-driver",
    "--offload-compress",
    "-foffload-lto",
    "-fembed-bitcode",
    "-parallel-jobs=",
    "-save-temps",
    "--save-temps",
    "-mcode-object-version=",
    "-mprintf-kind=",
];
/// Flags whose value is the next argument, which is then no source file, whatever its name.
const WITH_A_VALUE: [&str; 16] = [
    "-o",
    "-x",
    "-D",
    "-U",
    "-I",
    "-L",
    "-include",
    "-isystem",
    "-MF",
    "-MT",
    "-MQ",
    "-mllvm",
    "-Xclang",
    "-Xlinker",
    "-Xarch_device",
    "-Xarch_host",
];

/// What `hipcc` takes a file with this `extension` for, as `-x` names it.
fn hipcc_language(extension: &str) -> &'static str {
    match extension {
        "cpp" | "cxx" | "cc" | "c++" | "cu" | "cuh" => "hip",
        "c" => "c",
        _ => "none",
    }
}

/// The compiler that a build thinks it is calling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Persona {
    /// Compiles C++ files as HIP, at `-O3` unless told otherwise.
    Hipcc,
    /// `clang++`.
    Cxx,
    /// `clang`.
    C,
}

/// One call of a compiler.
#[derive(Debug, Default)]
pub(super) struct Call {
    /// For clang, but without [`Self::default_processors`].
    pub arguments: Vec<String>,
    /// What to build for, as the build has named no processor.
    pub default_processors: Vec<String>,
    pub relocatable: bool,
    pub verbose: bool,
}

impl Call {
    pub fn new(sdk: &Sdk, persona: Persona, given: &[String]) -> Self {
        let mut call = Self { default_processors: sdk.processors.clone(), ..Self::default() };
        call.add(sdk.leading_flags(persona));
        let (mut has_input, mut names_language, mut links_runtime) = (false, false, true);
        let mut given = given.iter().map(String::as_str);
        while let Some(argument) = given.next() {
            names_language |= argument.starts_with("-x");
            links_runtime &= !["-r", "-static", "--emit-static-lib", "-no-hip-rt"].contains(&argument);
            call.verbose |= argument == "-v";
            let processors = ["--offload-arch=", "--amdgpu-target=", "--cuda-gpu-arch="];
            match argument {
                _ if DROPPED.iter().any(|flag| argument.starts_with(flag)) => {}
                _ if WITH_A_VALUE.contains(&argument) => call.add([argument].into_iter().chain(given.next())),
                _ if let Some(names) = processors.iter().find_map(|flag| argument.strip_prefix(flag)) => {
                    call.default_processors.clear();
                    call.add([format!("--offload-arch={names}")]);
                }
                "-fgpu-rdc" | "-fno-gpu-rdc" => call.relocatable = argument == "-fgpu-rdc",
                "--genco" => call.add(["--cuda-device-only", "-c"]),
                "-use_fast_math" | "--use_fast_math" => call.add(["-ffast-math"]),
                "-mwavefrontsize64" => call.add([argument, hip::WAVE64]),
                _ if argument.starts_with('-') && argument != "-" => call.add([argument]),
                file => {
                    has_input = true;
                    let extension = Path::new(file).extension().unwrap_or_default().to_string_lossy();
                    if persona == Persona::Hipcc && !names_language {
                        call.add(["-x", hipcc_language(&extension)]);
                    }
                    call.add([file]);
                }
            }
        }
        if has_input && links_runtime {
            let folder = sdk.folder.join("lib").display().to_string();
            call.add(["-L", &folder, "-Xlinker", "-rpath", "-Xlinker", &folder]);
            call.add(["-Wl,--push-state,--as-needed", "-lamdhip64", "-Wl,--pop-state"]);
        }
        call
    }

    fn add(&mut self, arguments: impl IntoIterator<Item = impl Into<String>>) {
        self.arguments.extend(arguments.into_iter().map(Into::into));
    }
}

impl Sdk {
    /// What goes before a build's own flags, which override it.
    fn leading_flags(&self, persona: Persona) -> Vec<String> {
        let (folder, include) = (self.folder.display(), self.folder.join("include"));
        let mut flags = vec![
            format!("--driver-mode={}", if persona == Persona::C { "gcc" } else { "g++" }),
            format!("--hip-path={folder}"),
            format!("--rocm-device-lib-path={}", self.device_libs.display()),
            format!("-isystem{}", include.display()),
            "-D__HIP_PLATFORM_AMD__=1".into(),
        ];
        flags.extend(["-Qunused-arguments", "--no-offload-new-driver", "-no-hip-rt"].map(String::from));
        flags.extend(["-Xarch_device", "-gline-tables-only"].map(String::from));
        flags.extend(hip::flags(self.hip_major));
        // The installation may have libraries such as rocPRIM.
        flags.extend(self.hip.iter().map(|root| format!("-idirafter{}", root.join("include").display())));
        flags.extend((persona == Persona::Hipcc).then(|| "-O3".into()));
        flags
    }
}
