//! `wavetank sdk` and the HIP runtime, with the programs of `tests/hosts/hip`.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{Run, Scratch, device_libs, repository, shared_library};

/// Whose headers a program is built with.
#[derive(Clone, Copy)]
enum Headers {
    BuiltIn,
    Amd,
}

/// A copy of the programs, beside an SDK whose name needs quoting.
struct Project(Scratch);

impl Project {
    fn new(headers: Headers) -> Self {
        shared_library("wavetank_hip");
        let project = Self(Scratch::new());
        Run::of(Command::new("cp").arg("-R").arg(repository("tests/hosts/hip/.")).arg(project.0.path(""))).success();
        let mut sdk = project.wavetank("sdk 'the sdk'");
        if let Headers::Amd = headers {
            sdk.env("HIP_PATH", amd_headers());
        }
        Run::of(&mut sdk).success();
        project
    }

    /// `wavetank`, which finds no headers on the machine.
    fn wavetank(&self, line: &str) -> Command {
        let mut command = self.0.command(line);
        command.env("XDG_DATA_HOME", self.0.path("data")).env("ROCM_PATH", self.0.path("rocm"));
        command.env("WAVETANK_CACHE", "");
        command
    }

    /// Runs a shell's `line`, with the SDK's programs first in `PATH`.
    fn shell(&self, line: &str) -> Run {
        let path = format!("{}:{}", self.0.path("the sdk/bin").display(), std::env::var("PATH").unwrap());
        Run::of(Command::new("sh").args(["-c", line]).env("PATH", path).current_dir(self.0.path("")))
    }

    fn exec(&self, line: &str) -> Run {
        Run::of(&mut self.wavetank(&format!("exec {line}")))
    }
}

fn amd_headers() -> PathBuf {
    let folder = repository(".tools/hip");
    assert!(folder.is_dir(), "tests/run installs HIP's headers");
    folder
}

#[track_caller]
fn assert_says(text: &str, phrases: &[&str]) {
    phrases.iter().for_each(|phrase| assert!(text.contains(phrase), "no `{phrase}` in:\n{text}"));
}

#[test]
fn a_cmake_project_passes_through_ctest_and_a_missing_release_is_named() {
    let project = Project::new(Headers::Amd);
    let configure = r#"cmake -S cmake -B build --toolchain "$PWD/the sdk/toolchain.cmake" -DCMAKE_BUILD_TYPE=Release"#;
    project.shell(&format!("{configure} -DCMAKE_HIP_ARCHITECTURES=gfx90a && cmake --build build")).success();
    let ctest = "--check --json -- ctest --test-dir build --no-tests=error";
    assert_eq!(project.exec(ctest).success().json()["checked"], 1);

    project.shell("sed -i 's|__threadfence(); // release||' cmake/sum.hip && cmake --build build").success();
    let report = project.exec(ctest).exits(1).json();
    let source = fs::read_to_string(project.0.path("cmake/sum.hip")).unwrap();
    let store = source.lines().position(|line| line.contains("parts[blockIdx.x] = part")).unwrap() + 1;
    let race = report["findings"].as_array().unwrap().iter().find(|finding| finding["kind"] == "race").unwrap();
    let is_store =
        |place: &serde_json::Value| place["line"] == store && place["file"].as_str().unwrap().ends_with("sum.hip");
    assert!(race["places"].as_array().unwrap().iter().any(is_store), "{race:#}");
}

#[test]
fn cmake_projects_that_compile_kernels_as_cxx_build_too() {
    let project = Project::new(Headers::BuiltIn);
    let configure = r#"cmake -S cmake-cxx -B build --toolchain "$PWD/the sdk/toolchain.cmake" -DGPU_TARGETS=gfx942"#;
    project.shell(&format!("{configure} && cmake --build build")).success();
    project.exec("-- sh -c 'build/with_target && build/with_macro'").success();
}

#[test]
fn a_makefile_links_relocatable_code_and_builds_a_module() {
    let project = Project::new(Headers::Amd);
    project.shell("make -C make && grep -q expect.h make/main.d").success();
    assert_eq!(project.exec("-- sh -c 'cd make && ./app'").success().stdout, "scaling 10\n");
}

#[test]
fn the_host_functions_work_with_either_set_of_headers() {
    for headers in [Headers::BuiltIn, Headers::Amd] {
        let project = Project::new(headers);
        project.shell("hipcc --offload-arch=gfx942 -O1 runtime.hip -o runtime").success();
        assert_eq!(
            project.exec("./runtime").success().stdout,
            "gfx942 9.4 wave64 units=304 lds=65536 l2=4194304 blocks=2\n"
        );
        let rdna = project.exec("-d rx7900xtx ./runtime").success().stdout;
        assert_eq!(rdna, "gfx1100 11.0 wave32 units=48 lds=65536 l2=6291456 blocks=4\n");
    }
}

fn device_program_passes(headers: Headers, flags: &str, runs: &[(&str, u32)]) {
    let project = Project::new(headers);
    project.shell(&format!("hipcc {flags} device.hip -o device")).success();
    for (options, lanes) in runs {
        let printed = format!("thread 0 0.50 10000000000\nthread 1 0.50 10000000000\nwave{lanes}\n");
        let run = project.exec(&format!("{options} ./device")).success();
        assert_eq!(run.stdout, printed, "{options}\n{}", run.stderr);
    }
}

#[test]
fn device_code_works_on_both_wave_sizes_and_passes_its_check() {
    device_program_passes(Headers::Amd, "", &[("--check", 64), ("-d rx7900xtx", 32), ("-d mi210 --mode weak", 64)]);
}

#[test]
fn device_code_works_unoptimised_and_with_the_built_in_headers() {
    device_program_passes(Headers::BuiltIn, "-O0 --offload-arch=gfx1100", &[("-d rx7900xtx", 32)]);
}

#[test]
fn each_fault_is_reported_and_gives_the_program_its_error() {
    let project = Project::new(Headers::Amd);
    project.shell("hipcc --offload-arch=gfx942 faults.hip -o faults").success();
    let cases: [(&str, &str, &[&str]); 10] = [
        ("nothing", "hipSuccess hipSuccess", &[]),
        ("overrun", "hipSuccess hipErrorIllegalAddress", &["out-of-bounds", "faults.hip:10", "`values`"]),
        ("assert", "hipSuccess hipErrorAssert", &["faults.hip:11", "assert(values[0] == 1)"]),
        ("block", "hipErrorInvalidConfiguration hipSuccess", &["128 threads is more than the 64"]),
        ("lds", "hipErrorInvalidValue hipSuccess", &["lds-overflow"]),
        ("plain-launch", "hipSuccess hipErrorAssert", &["faults.hip:13"]),
        ("too-many", "hipErrorCooperativeLaunchTooLarge hipSuccess", &["60000 blocks are more than the 9728"]),
        ("copy", "hipErrorInvalidValue hipSuccess", &["16 bytes at offset 4 overruns the 16 bytes"]),
        ("freed", "hipErrorInvalidValue hipSuccess", &["freed or out of bounds"]),
        ("absent", "hipErrorNotSupported hipSuccess", &["does not implement `hipMemAddressFree`"]),
    ];
    for (fault, errors, phrases) in cases {
        let run = project.exec(&format!("./faults {fault}"));
        assert_eq!(run.stdout, format!("loaded\n{errors}\n"), "{fault}: {}", run.stderr);
        assert_says(&run.stderr, phrases);
    }
}

#[test]
fn a_fault_in_an_installed_library_of_kernels_is_placed_at_its_own_line() {
    let scratch = Scratch::new();
    scratch.write("usr/include/prim/poke.h", "__device__ void poke(int *p) { atomicAdd(p + 9, 1); }\n");
    scratch.write("k.hip", "#include <prim/poke.h>\n__global__ void k(int *p) { poke(p); }\n");
    let run = scratch.wavetank("run k.hip -I usr/include --arg i32[1]").exits(1);
    assert_says(&run.stderr, &["--> usr/include/prim/poke.h:1", "k.hip:2"]);
}

#[test]
fn a_cooperative_launch_runs_again_from_its_capture() {
    let project = Project::new(Headers::BuiltIn);
    let run = |line: &str| Run::of(&mut project.wavetank(line));
    project.shell("hipcc --offload-arch=gfx942 -O1 device.hip -o device").success();
    project.exec("--capture saved --kernel rotate ./device").success();
    run("run saved/00001-rotate.toml").success();
    run("run faults.hip --kernel meet --groups 3 --block 64 --cooperative").success();
    run("run faults.hip --kernel meet --groups 3 --block 64").exits(1);
}

#[test]
fn a_kernel_that_cannot_run_is_refused_at_its_launch_with_the_way_to_rebuild_it() {
    let project = Project::new(Headers::BuiltIn);
    let refused = |line: &str, phrases: &[&str]| {
        let run = project.exec(line).exits(2);
        assert_eq!(run.stdout, "loaded\nhipErrorNoBinaryForGpu hipSuccess\n");
        assert_says(&run.stderr, &[phrases, &["`overrun`", "wavetank sdk", "--offload-arch=gfx942"]].concat());
    };
    project.shell("hipcc --offload-arch=gfx1100 faults.hip -o wave32").success();
    refused("./wave32 nothing", &["wave32"]);

    // What AMD's own tools make: an object file in a bundle, with or without its bitcode.
    for (flag, name) in [("", "machine"), ("-Xclang -fembed-bitcode=all", "both")] {
        let clang = format!(
            "clang-22 --driver-mode=g++ -O1 --offload-arch=gfx942 --no-offload-new-driver -no-hip-rt \
             '--hip-path=the sdk' -include hip/wavetank_prelude.h -D__WAVETANK_HIP_MAJOR=6 \
             --rocm-device-lib-path={} faults.hip",
            device_libs().display()
        );
        let assemble = "llvm-mc-22 -triple=amdgcn-amd-amdhsa -mcpu=gfx942 -filetype=obj -o code.o";
        project.shell(&format!("{clang} {flag} --cuda-device-only -S -o - | {assemble}")).success();
        project.0.write("code.hipfb", bundle(&project.0.path("code.o")));
        let host = "--cuda-host-only -Xclang -fcuda-include-gpubinary -Xclang code.hipfb '-Lthe sdk/lib' -lamdhip64";
        project.shell(&format!("{clang} {host} -o {name}")).success();
    }
    refused("./machine nothing", &["only as machine code"]);
    assert_eq!(project.exec("./both nothing").success().stdout, "loaded\nhipSuccess hipSuccess\n");
}

fn bundle(code: &Path) -> Vec<u8> {
    let (id, code) = (b"hipv4-amdgcn-amd-amdhsa--gfx942:xnack-", fs::read(code).unwrap());
    let numbers = [1, 4096, code.len(), id.len()].map(|number| (number as u64).to_le_bytes());
    let mut bundle = [b"__CLANG_OFFLOAD_BUNDLE__", numbers.as_flattened(), id].concat();
    bundle.resize(4096, 0);
    [bundle, code].concat()
}

#[test]
fn source_for_one_wave_size_builds_for_that_one_and_an_error_fails_the_build() {
    let project = Project::new(Headers::BuiltIn);
    let source = "#include <hip/hip_runtime.h>\n__global__ void k() { static_assert(warpSize == LANES); }\n";
    project.0.write("wide.cpp", source);
    assert_says(&project.shell("hipcc -DLANES=64 -c wide.cpp").success().stderr, &["does not compile for gfx1100"]);
    assert_says(&project.shell("hipcc -DLANES=16 -c wide.cpp -o bad.o").exits(1).stderr, &["wide.cpp:2"]);
    assert!(!project.0.path("bad.o").exists());
}

#[test]
fn an_sdk_is_written_again_in_place_and_over_nothing_else() {
    let project = Project::new(Headers::Amd);
    let header = project.0.path("the sdk/include/hip/hip_runtime.h");
    let amds = fs::read(&header).unwrap();
    Run::of(project.wavetank("sdk 'the sdk' -d mi210").env("HIP_PATH", project.0.path("the sdk"))).success();
    assert_eq!(project.shell("rocm_agent_enumerator").success().stdout, "gfx90a\n");
    assert_eq!(fs::read(&header).unwrap(), amds);
    Run::of(&mut project.wavetank("sdk 'the sdk'")).success();
    assert_ne!(fs::read(&header).unwrap(), amds);
    assert_eq!(fs::read(amd_headers().join("include/hip/hip_runtime.h")).unwrap(), amds);

    project.0.write("rocm/bin/hipcc", "AMD's");
    Run::of(&mut project.wavetank("sdk rocm")).refused(&["bin/hipcc is in the way"]);
    assert_eq!(fs::read_dir(project.0.path("rocm")).unwrap().count(), 1);
}

#[test]
fn hipcc_lists_dependencies_and_preprocesses() {
    let project = Project::new(Headers::BuiltIn);
    assert_says(&project.shell("hipcc -MM cmake/sum.hip").success().stdout, &["sum.o: cmake/sum.hip"]);
    assert_says(&project.shell("hipcc -E cmake/sum.hip").success().stdout, &["__threadfence()"]);
}

#[test]
fn each_unit_has_an_smid_of_its_own_in_every_mode() {
    let scratch = Scratch::new();
    scratch
        .write("k.hip", "#include <hip/hip_runtime.h>\n__global__ void k(unsigned *id) { id[blockIdx.x] = __smid(); }");
    let cases = [("mi300x", 304, "fast timed"), ("mi210", 104, "fast"), ("rx7900xtx", 48, "fast timed")];
    for ((device, units, modes), headers) in cases.into_iter().flat_map(|case| [(case, false), (case, true)]) {
        let mut compile = scratch.command(&format!("compile k.hip -d {device}"));
        compile.env("XDG_DATA_HOME", scratch.path("data")).env("ROCM_PATH", scratch.path("rocm"));
        scratch.write("k.ll", Run::of(compile.envs(headers.then(|| ("HIP_PATH", amd_headers())))).success().stdout);
        let distinct = |mode: &str| {
            let launch = format!("--groups {units} --block 1 -a u32[{units}] --save 0=ids.npy");
            scratch.wavetank(&format!("run k.ll -d {device} --mode {mode} {launch}")).success();
            let bytes = fs::read(scratch.path("ids.npy")).unwrap();
            HashSet::<&[u8]>::from_iter(bytes.rchunks(4).take(units)).len()
        };
        modes.split(' ').for_each(|mode| assert_eq!(distinct(mode), units, "{device} {mode} {headers}"));
        // A weak run may crowd its workgroups together.
        assert!((2..=units).contains(&distinct("weak")), "{device}");
    }
}

#[test]
fn the_heap_takes_little_room_in_captures_and_images() {
    let project = Project::new(Headers::BuiltIn);
    let source = "#include <hip/hip_runtime.h>
        __global__ void make(int **kept) { *kept = new int(42); }
        __global__ void use(int **kept, int *out) { *out = **kept; delete *kept; }
        __global__ void plain(int *out) { *out = 1; }
        int main() {
            int **kept, *out;
            (void)hipMalloc(&kept, 8), (void)hipMalloc(&out, 4);
            make<<<1, 1>>>(kept);
            use<<<1, 1>>>(kept, out);
        }";
    project.0.write("heap.hip", source);
    project.shell("hipcc --offload-arch=gfx942 heap.hip -o heap").success();
    project.exec("--capture saved ./heap").success();
    let sizes = fs::read_dir(project.0.path("saved/data")).unwrap().map(|file| file.unwrap().metadata().unwrap().len());
    assert!(sizes.sum::<u64>() < 10_000);
    let run = |line: &str| Run::of(&mut project.wavetank(line)).success();
    assert_says(&run("run saved/00002-use.toml").stdout, &["42"]);

    let storage = |launch: &str| run(&format!("pack {launch} -o image --json")).json()["devices"][0]["fast"].as_u64();
    assert!((64 << 10..128 << 10).contains(&storage("heap.hip -k make -a u64[1]").unwrap()));
    assert!(storage("heap.hip -k plain -a u32[1] -DWAVETANK_HEAP_BYTES=1000000").unwrap() < 64 << 10);
}
