//! The OpenCL driver, as a program sees it.

use std::fs;

use super::{command, exec, scratch};
use crate::support::{Run, Scratch};

macro_rules! cases {
    ($($test:ident: $line:literal,)*) => {$(
        #[test]
        fn $test() {
            assert_eq!(exec(&Scratch::new(), $line).success().stderr, "");
        }
    )*};
}

cases! {
    buffers_share_bytes_with_their_parts_their_maps_and_the_host: "api buffers",
    rectangles_move_the_bytes_that_loops_would: "api rectangles",
    commands_wait_for_events_and_barriers: "api events",
    programs_compile_link_and_survive_as_binaries: "api programs",
    a_range_has_offsets_structs_and_local_arguments: "api ranges",
    atomics_and_sub_groups_work_on_wave64: "api version_two",
    atomics_and_sub_groups_work_on_wave32: "--device rx7900xtx api version_two",
    threads_share_a_queue: "api threads",
}

#[test]
fn the_device_answers_from_its_config_wherever_the_program_goes() {
    let scratch = Scratch::new();
    assert_eq!(
        exec(&scratch, "launcher describe").success().stdout,
        "gfx942: 304 units, 65536 bytes of LDS, 64 lanes\n"
    );
    scratch.write("small.toml", "extends = \"rx7900xtx\"\nlds.per_workgroup = \"16 KiB\"\n");
    let run = exec(&scratch, "--device small.toml -- sh -c 'cd / && launcher describe'").success();
    assert_eq!(run.stdout, "gfx1100: 48 units, 16384 bytes of LDS, 32 lanes\n");
}

#[test]
fn printf_takes_its_place_in_the_programs_buffered_output() {
    let run = exec(&scratch(), "launcher build steps.cl '' show 0 offset 7 run greet 2 2 1").success();
    assert_eq!(run.stdout, "0\nhello from 7\nhello from 8\ngreet: 0\n");
}

#[test]
fn a_cached_program_needs_no_compiler_until_its_header_changes() {
    let scratch = Scratch::new();
    scratch.write("k.cl", "#include \"value.h\"\nkernel void k(global int *out) { *out = VALUE; }");
    let clang = scratch.write("clang", "#!/bin/sh\necho \"$*\" >>calls\nexec clang-22 \"$@\"\n");
    Run::of(std::process::Command::new("chmod").arg("+x").arg(&clang)).success();
    let run_with = |value: u32| {
        scratch.write("value.h", format!("#define VALUE {value}"));
        let calls = scratch.write("calls", "");
        let mut command = command(&scratch, "launcher build k.cl '' run k 1 1 1 show 0");
        let run = Run::of(command.env("WAVETANK_CLANG", &clang).env("WAVETANK_CACHE", "cache")).success();
        assert_eq!(run.stdout, format!("k: 0\n{value}\n"));
        fs::read_to_string(calls).unwrap().lines().any(|call| !call.contains(" -E "))
    };
    assert_eq!([1, 1, 2].map(run_with), [true, false, true]);
    for entry in fs::read_dir(scratch.path("cache")).unwrap() {
        fs::write(entry.unwrap().path(), "wavetank program 1\n{\"cut short").unwrap();
    }
    assert!(run_with(2));
}

#[test]
fn a_missing_compiler_is_reported_though_the_program_hides_its_log() {
    let mut command = command(&Scratch::new(), "sh -c 'api ranges 2>/dev/null'");
    let run = Run::of(command.current_dir("/").env("WAVETANK_CLANG", "no-such-clang")).exits(70);
    assert!(run.stderr.contains("cannot run no-such-clang"), "{}", run.stderr);
}

#[test]
fn three_aligned_halves_leave_the_fourth_alone() {
    let scratch = Scratch::new();
    let body = "volatile short s[7]; vstorea_half3(convert_float3((int3)(*out + 5)), 1, (half *)s); \
                *out = vloada_half3(1, (half *)s).z;";
    scratch.write("k.cl", format!("kernel void k(global int *out) {{ {body} }}"));
    assert_eq!(exec(&scratch, "launcher build k.cl -w run k 1 1 1 show 0").success().stdout, "k: 0\n5\n");
}
