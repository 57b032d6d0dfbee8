//! `doctor`, with a stand-in for the package manager so that nothing is downloaded.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::{Run, Scratch, device_libs, repository};

/// Fills the folder after `--prefix` from the tests' own tools.
const WORKING: &str = r#"
while [ "$1" != --prefix ]; do shift; done
mkdir -p "$2/bin" "$2/lib/amdgcn"
headers=$2/lib/python3/site-packages/triton/backends/amd/include/hip
mkdir -p "$headers"
cp "$HEADERS"/*.h "$headers"
ln -s "$(command -v clang-22)" "$2/bin/clang-22"
ln -s "$LIBRARIES" "$2/lib/amdgcn/bitcode"
"#;

/// A machine that has no tools but perhaps a package manager, which runs `script`.
fn doctor(scratch: &Scratch, line: &str, script: Option<&str>) -> Run {
    if let Some(script) = script {
        let text = format!("#!/bin/sh\nPATH='{}'\n{script}", std::env::var("PATH").unwrap());
        fs::set_permissions(scratch.write("bin/micromamba", text), fs::Permissions::from_mode(0o755)).unwrap();
    }
    let mut command = scratch.command(line);
    command.env_clear().env("PATH", scratch.path("bin")).env("ROCM_PATH", scratch.path("rocm"));
    command.env("HEADERS", repository("host/wavetank/src/compiler/hip/include/hip"));
    Run::of(command.env("XDG_DATA_HOME", scratch.path("my data")).env("LIBRARIES", device_libs()))
}

#[test]
fn with_no_package_manager_the_line_to_run_is_printed() {
    let scratch = Scratch::new();
    let report = doctor(&scratch, "doctor --json", None).refused(&["no clang was found", "doctor --install"]).json();
    assert_eq!((&report["ok"], &report["checks"]["clang"]["ok"]), (&false.into(), &false.into()));
    let folder = format!("'{}/clang' clang-22", scratch.path("my data/wavetank/toolchain").display());
    doctor(&scratch, "doctor --install", None).refused(&["micromamba create", &folder, "rocm-device-libs"]);
}

#[test]
fn only_an_installation_that_finished_and_works_is_picked_up() {
    let scratch = Scratch::new();
    let failures = [
        (format!("{WORKING} exit 1"), Some(2)),
        (format!("{WORKING} rm \"$2/lib/amdgcn/bitcode\""), Some(2)),
        // The stand-in's parent is the `wavetank` that this test started.
        (format!("{WORKING} case $2 in *device-libs) kill -9 $PPID; esac"), None),
    ];
    for (script, status) in failures {
        assert_eq!(doctor(&scratch, "doctor --install", Some(&script)).status, status);
        doctor(&scratch, "doctor", None).refused(&["no clang was found"]);
    }
    let report = doctor(&scratch, "doctor --install --json", Some(WORKING)).success().json();
    assert!(report["checks"]["clang"]["detail"].as_str().unwrap().contains("my data/wavetank/toolchain/clang"));
    assert!(report["checks"]["hip-headers"]["detail"].as_str().unwrap().ends_with("my data/wavetank/toolchain/hip"));
    assert!(!scratch.path("my data/wavetank/toolchain.partial").exists());
    assert!(!scratch.path("my data/wavetank/toolchain/hip.partial").exists());

    scratch.write("k.cl", "kernel void k(global int *p) { p[get_global_id(0)] = 1; }");
    assert!(doctor(&scratch, "compile k.cl", None).success().stdout.contains("llvm.amdgcn.workitem.id.x"));
}

#[test]
fn tools_that_do_not_go_together_fail_the_probe() {
    let scratch = Scratch::new();
    let run = Run::of(scratch.command("doctor").env("WAVETANK_CLANG", "clang-14")).refused(&["gfx942"]);
    assert!(run.stdout.contains("opencl       FAILED"), "{}", run.stdout);
    Run::of(scratch.command("doctor").env("WAVETANK_DEVICE_LIBS", "nowhere")).refused(&["nowhere does not hold"]);
}
