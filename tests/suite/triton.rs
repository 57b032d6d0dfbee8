//! IR that Triton 3.9 and 3.6 made of `examples/triton`, with its metadata.

use std::fs;
use std::path::PathBuf;

use crate::support::{Run, Scratch, command, repository, wavetank};

const FOLDERS: [&str; 4] = [
    "examples/triton/gfx942",
    "examples/triton/gfx1100",
    "tests/kernels/triton/gfx942",
    "tests/kernels/triton/gfx1100",
];
const LOCK: &str = "--groups 8 -a i32[2048]:1 -a i32[256] -a i32[1]";
const ADD: &str = "--groups 1 -a f32[9]:1 -a f32[9]:2 -a f32[9] -a i32:9";
const MATMUL: &str = "--groups 1 -a bf16[48,48]:1 -a bf16[48,48]:2 -a f32[48,48] -a i32:48 -a i32:48 -a i32:48";

fn run(line: &str) -> Run {
    wavetank(line.split(' '))
}

fn match_numpy(mode: &str, wanted: impl Fn(&str) -> bool) {
    let entries = FOLDERS
        .iter()
        .chain(&["tests/kernels/triton/gfx950"])
        .flat_map(|folder| fs::read_dir(repository(folder)).unwrap());
    let is_wanted =
        |path: &PathBuf| path.file_name().unwrap().to_str().unwrap().strip_suffix(".llir").is_some_and(&wanted);
    let files = entries.map(|entry| entry.unwrap().path()).filter(is_wanted);
    let script = [repository("tests/conformance/triton_kernels.py"), command().get_program().into()];
    let arguments: Vec<_> = script.into_iter().chain(files).chain(["--", "--mode", mode].map(PathBuf::from)).collect();
    Scratch::new().numpy(&format!("import runpy, sys\nsys.argv = {arguments:?}\nrunpy.run_path(sys.argv[0])"));
}

#[test]
fn every_kernel_matches_numpy() {
    match_numpy("fast", |name| name != "lock_relaxed");
}

#[test]
fn weak_and_timed_runs_match_numpy() {
    for mode in ["weak", "timed"] {
        match_numpy(mode, |name| ["lock", "softmax", "matmul_bf16"].contains(&name));
    }
}

#[test]
fn a_lock_that_does_not_release_is_reported_at_its_line() {
    let source = fs::read_to_string(repository("examples/triton/kernels.py")).unwrap();
    let line = source.lines().position(|line| line.contains("tl.store(total")).unwrap() + 1;
    for folder in FOLDERS {
        run(&format!("check {folder}/lock.llir {LOCK}")).success();
        let findings =
            run(&format!("check {folder}/lock_relaxed.llir {LOCK} --json")).exits(1).json()["findings"].take();
        let race = findings.as_array().unwrap().iter().find(|finding| finding["kind"] == "race").unwrap().to_string();
        assert!(race.contains("kernels.py") && race.contains(&format!("\"line\":{line}")), "{race}");
    }
}

#[test]
fn a_masked_matmul_passes_the_check_and_can_be_profiled() {
    for folder in FOLDERS {
        run(&format!("check {folder}/matmul_bf16.llir {MATMUL}")).success();
        let profile = run(&format!("profile {folder}/matmul_bf16.llir {MATMUL} --json")).success().json();
        assert!(profile["cycles"].as_u64() > Some(0));
    }
}

#[test]
fn a_bare_barrier_orders_lds_only_after_a_wait_for_it() {
    let (scratch, original) = (Scratch::new(), repository("tests/kernels/triton/gfx942/softmax.llir"));
    let ir = fs::read_to_string(&original).unwrap();
    scratch.write("softmax.json", fs::read(original.with_extension("json")).unwrap());
    // `lgkmcnt(0)` as Triton has it, `lgkmcnt(1)`, and `vmcnt(0)`.
    for (immediate, status) in [(0xc07f, 0), (0xc17f, 1), (0x0f70, 1)] {
        scratch.write("softmax.llir", ir.replace("waitcnt(i32 49279)", &format!("waitcnt(i32 {immediate})")));
        scratch.wavetank("check softmax.llir --groups 1 -a f32[999]:1 -a f32[999] -a i32:999").exits(status);
    }
}

#[test]
fn a_lock_that_does_not_acquire_is_reported() {
    let (scratch, original) = (Scratch::new(), repository("examples/triton/gfx942/lock.llir"));
    scratch.write("lock.json", fs::read(original.with_extension("json")).unwrap());
    scratch
        .write("lock.llir", fs::read_to_string(original).unwrap().replace("acquire monotonic", "monotonic monotonic"));
    assert_eq!(
        scratch.wavetank(&format!("check lock.llir {LOCK} --json")).exits(1).json()["findings"][0]["kind"],
        "race"
    );
}

#[test]
fn another_generations_kernel_is_refused() {
    run(&format!("run examples/triton/gfx942/matmul_f32.llir {MATMUL} -d mi210"))
        .refused(&["mi210 has no such matrix", "kernels.py"]);
    run(&format!("run examples/triton/gfx1100/matmul_bf16.llir {MATMUL} -d rx9070xt"))
        .refused(&["rx9070xt has no such matrix"]);
    run(&format!("run tests/kernels/triton/gfx1100/add.llir {ADD} -d mi300x")).refused(&["wave32"]);
}

#[test]
fn metadata_is_read_as_saved_and_held_to_the_ir() {
    let scratch = Scratch::new();
    scratch.write("add.llir", fs::read(repository("examples/triton/gfx1100/add.llir")).unwrap());
    let with = |metadata: &str, options: &str| {
        scratch.write("add.json", metadata);
        scratch.wavetank(&format!("run add.llir {ADD} {options}"))
    };
    let good = "\u{feff}{\r\n\"shared\": 0, \"num_warps\": 4, \"arch\": \"gfx1100\", \"global_scratch_size\": 8}\r\n";
    for options in ["", "-a null -a null"] {
        assert!(with(good, options).success().stdout.contains("= 3.0, 3.0"));
    }
    with(good, "-a null").refused(&["takes 4 arguments, but got 5"]);
    with(good, "--block 64").refused(&["a block of 128"]);
    with("{\n\"num_warps\": 4}", "").refused(&["add.json:2", "`shared`"]);
    with(r#"{"shared": 0, "num_warps": 8, "warp_size": 32}"#, "").refused(&["add.json", "8 warps"]);
    with(r#"{"shared": 0, "num_warps": 4, "name": "other"}"#, "").refused(&["add.json", "`other`"]);

    fs::remove_file(scratch.path("add.json")).unwrap();
    let line = format!("run add.llir {ADD} -a null -a null");
    scratch.wavetank(&line).refused(&["no Triton metadata", "wave32"]);
    assert!(scratch.wavetank(&format!("{line} -d gfx1100 --block 128")).success().stdout.contains("= 3.0, 3.0"));
}
