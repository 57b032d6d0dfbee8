//! Picking launches, and saving them.

use std::fs;

use super::{exec, scratch};
use crate::support::Scratch;

fn launch_files(scratch: &Scratch) -> Vec<String> {
    let names =
        fs::read_dir(scratch.path("saved")).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut names: Vec<_> = names.filter(|name| name.ends_with(".toml")).collect();
    names.sort();
    names
}

/// The first `count` ints of argument 0 after `wavetank run` with `line`.
fn replayed(scratch: &Scratch, line: &str, count: usize) -> Vec<i32> {
    scratch.wavetank(&format!("run {line} --save 0=out.npy")).success();
    let file = fs::read(scratch.path("out.npy")).unwrap();
    file[file.len() - 4096..].as_chunks().0[..count].iter().map(|&bytes| i32::from_le_bytes(bytes)).collect()
}

#[test]
fn launches_are_picked_by_name_and_counted_over_all_processes() {
    let (scratch, child) = (scratch(), "launcher build steps.cl \"\" run greet 1 1 1 run bump 1 1 2 show 0");
    let run = exec(&scratch, &format!("--capture saved --kernel 'b*' --max-launches 3 sh -c '{child}; {child}'"));
    assert!(run.success().stderr.contains("saved 3 launches"));
    assert_eq!(launch_files(&scratch), ["00001-bump.toml", "00002-bump.toml", "00003-bump.toml"]);
    // The first launch of each process finds the same zeros.
    assert_eq!(fs::read_dir(scratch.path("saved/data")).unwrap().count(), 2);
    assert_eq!(replayed(&scratch, "saved/00002-bump.toml", 2), [2, 0]);
}

#[test]
fn picking_nothing_gets_a_warning() {
    let scratch = scratch();
    let run = exec(&scratch, "--capture saved --kernel bum launcher build steps.cl '' run bump 1 1 1").success();
    assert!(run.stderr.contains("no kernel that --kernel matches"), "{}", run.stderr);
    assert!(exec(&scratch, "--capture saved true").success().stderr.contains("launched no kernel"));
}

#[test]
fn a_capture_keeps_pointers_their_bits_and_the_offset_on_another_wave_size() {
    let scratch = scratch();
    let steps = "build steps.cl '' run tie 1 1 1 offset 77 run follow 1 1 1 show 0";
    assert!(exec(&scratch, &format!("--capture saved -k follow launcher {steps}")).success().stdout.ends_with("42\n"));
    fs::remove_file(scratch.path("steps.cl")).unwrap();
    let text = fs::read_to_string(scratch.path("saved/00001-follow.toml")).unwrap();
    let address = text.lines().find_map(|line| line.strip_prefix("out = 0x")).unwrap();
    let high_half = (u64::from_str_radix(address, 16).unwrap() >> 32) as i32;
    assert_eq!(replayed(&scratch, "saved/00001-follow.toml --device rx7900xtx", 3), [42, high_half, 77]);
}

#[test]
fn a_capture_keeps_variables_and_pointers_to_them_in_any_module() {
    for earlier in ["", "build steps.cl ''"] {
        let scratch = scratch();
        let steps = format!("{earlier} build state.cl -cl-std=CL2.0 run advance 1 1 3 show 0");
        assert_eq!(exec(&scratch, &format!("--capture saved launcher {steps}")).success().stdout, "advance: 0\n213\n");
        assert_eq!(replayed(&scratch, "saved/00003-advance.toml", 1), [213]);
    }
}

#[test]
fn a_captured_fault_quotes_its_line_though_its_header_is_gone() {
    let scratch = scratch();
    let header = scratch.write("size.h", "#define SIZE 1024");
    scratch.write("k.cl", "#include \"size.h\"\nkernel void k(global int *out) { out[SIZE] = 1; }");
    assert!(
        exec(&scratch, "--capture saved launcher build k.cl '' run k 1 1 1").exits(1).stderr.contains("00001-k.toml")
    );
    fs::remove_file(header).unwrap();
    let run = scratch.wavetank("run saved/00001-k.toml").exits(1);
    assert!(run.stderr.contains("out[SIZE] = 1;"), "{}", run.stderr);
}

#[test]
fn an_address_that_is_taken_or_names_no_buffer_is_refused() {
    let scratch = Scratch::new();
    scratch.write("k.ll", "define amdgpu_kernel void @k() {\n  ret void\n}\n");
    for (addresses, phrase) in [
        ("a = 0x100000000000\nb = 0x100000000008", "no room"),
        ("a = 0", "no room"),
        ("a = 0x10000000000", "no room"),
        ("a = 0x7000000000000000", "no room"),
        ("c = 0x100000000000", "no buffer called `c`"),
    ] {
        scratch
            .write("k.toml", format!("source = 'k.ll'\n[buffers]\na = 'u8[9]'\nb = 'u8[9]'\n[addresses]\n{addresses}"));
        scratch.wavetank("run k.toml").refused(&[phrase, "k.toml:"]);
    }
}

#[test]
fn a_setting_reaches_the_program_and_its_captures() {
    let (scratch, steps) = (scratch(), "launcher build steps.cl '' run bump 64 64 1");
    assert_eq!(exec(&scratch, steps).success().stdout, "bump: 0\n");
    assert_ne!(exec(&scratch, &format!("--set compute_unit.max_workgroup_size=32 {steps}")).stdout, "bump: 0\n");

    exec(&scratch, &format!("--set lds.per_workgroup=1KiB --capture saved {steps}")).success();
    let usage = scratch.wavetank("lds saved/00001-bump.toml --json").success().json();
    assert_eq!(usage["kernels"]["bump"]["limit"], 1024);
}
