//! What `exec` reports, and its exit status.

use std::fs;
use std::process::Command;

use rustix::process::Signal;
use serde_json::json;

use super::{command, exec, scratch};
use crate::hardship::{await_work, send, start};
use crate::support::{Run, Scratch};

const OUT_OF_RESOURCES: i32 = -5;

#[test]
fn the_status_is_the_programs_own_when_nothing_is_found() {
    let scratch = scratch();
    let run = exec(&scratch, "-- launcher build steps.cl '' run bump 64 64 3 show 0 exit 9").exits(9);
    assert_eq!((run.stdout.as_str(), run.stderr.as_str()), ("bump: 0\n3\n", ""));
    exec(&scratch, "sh -c 'kill -TERM $$'").exits(128 + 15);
    // A request to end is passed on, and the program has the last word.
    exec(&scratch, "sh -c 'trap \"exit 6\" TERM; sleep 1; kill $PPID; for i in 1 2 3 4 5; do sleep 1; done'").exits(6);
}

#[test]
fn a_fault_is_an_error_code_for_the_program_and_one_report_for_all_its_processes() {
    let child = "launcher build steps.cl \"\" run overrun 64 64 5 run bump 1 1 1 show 0";
    let run = exec(&scratch(), &format!("sh -c '{child}; {child} 2>/dev/null'")).exits(1);
    assert_eq!(run.stdout, format!("overrun: {OUT_OF_RESOURCES}\nbump: 0\n1\n").repeat(2));
    assert_eq!(run.stderr.matches("error[out-of-bounds]").count(), 1, "{}", run.stderr);
    for phrase in [".cl:10:", "out[1024 + get_global_id(0)] = 1;", "a launch of `overrun`", "argument 0 (`out`)"] {
        assert!(run.stderr.contains(phrase), "no `{phrase}` in:\n{}", run.stderr);
    }
}

#[test]
fn json_has_standard_output_to_itself() {
    let run = exec(&scratch(), "--json launcher build steps.cl '' run greet 1 1 1 run overrun 1 1 1 exit 4").exits(1);
    let (report, finding) = (run.json(), &run.json()["findings"][0]);
    assert_eq!(report["status"], 4);
    assert_eq!(
        json!([finding["kind"], finding["kernel"], finding["places"][0]["line"]]),
        json!(["out-of-bounds", "overrun", 10])
    );
    assert!(run.stderr.starts_with("hello from 0\n"), "{}", run.stderr);
}

#[test]
fn a_pointer_into_a_released_buffer_faults() {
    let run = exec(&scratch(), "launcher build steps.cl '' run tie 1 1 1 release 2 run follow 1 1 1").exits(1);
    assert!(run.stderr.contains("freed") && run.stderr.contains("`far`"), "{}", run.stderr);
}

#[test]
fn a_limit_fails_the_launch_and_is_no_finding() {
    let scratch = Scratch::new();
    scratch.write("k.cl", "kernel void k(volatile global int *n) { for (;;) ++*n; }");
    let run = exec(&scratch, "--max-steps 10000 launcher build k.cl '' run k 1 1 1").exits(3);
    assert_eq!(run.stdout, format!("k: {OUT_OF_RESOURCES}\n"));
    assert!(run.stderr.contains("0 findings; 1 limit"), "{}", run.stderr);
}

#[test]
fn mistakes_are_refused_before_the_program_starts() {
    let scratch = Scratch::new();
    exec(&scratch, "--device mi3000x touch ran").refused(&["did you mean `mi300x`"]);
    exec(&scratch, "--kernel k touch ran").refused(&["--check"]);
    scratch.write("earlier/00001-k.toml", "");
    exec(&scratch, "--capture earlier touch ran").refused(&["earlier is not empty"]);
    exec(&scratch, "./absent").refused(&["cannot run ./absent"]);
    assert!(!scratch.path("ran").exists());
}

#[test]
fn a_command_without_its_libraries_says_how_to_get_them() {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let alone = folder.path().join("wavetank");
    fs::hard_link(env!("CARGO_BIN_EXE_wavetank"), &alone).unwrap();
    Run::of(Command::new(alone).args(["exec", "true"])).refused(&["libwavetank_opencl", "cargo build --release"]);
}

#[test]
fn only_a_read_that_stays_in_a_buffers_padding_lets_the_launch_go_on() {
    let scratch = Scratch::new();
    scratch.write(
        "k.cl",
        "global int odd[3] = {1, 2, 3};
         kernel void near(global int *out) { int4 v = vload4(0, odd + out[1] + 1); *out = v.x * 100 + v.y * 10 + v.z; }
         kernel void far(global int *out) { *out = odd[out[1] + 64]; }
         kernel void store(global int *out) { odd[out[1] + 3] = 1; }",
    );
    let run = exec(&scratch, "launcher build k.cl -cl-std=CL2.0 run near 1 1 1 show 0").exits(1);
    assert_eq!(run.stdout, "near: 0\n230\n");
    assert!(run.stderr.contains("error[out-of-bounds]") && run.stderr.contains(".cl:2:"), "{}", run.stderr);
    let run = exec(&scratch, "launcher build k.cl -cl-std=CL2.0 run far 1 1 1 run store 1 1 1").exits(1);
    assert_eq!(run.stdout, format!("far: {OUT_OF_RESOURCES}\nstore: {OUT_OF_RESOURCES}\n"));
}

#[test]
fn a_blocking_read_fails_with_a_code_that_clients_do_not_retry() {
    const ERROR_FOR_EVENTS_IN_WAIT_LIST: i32 = -14;
    let run = exec(&scratch(), "launcher build steps.cl '' read run overrun 64 64 1 run bump 1 1 1").exits(1);
    assert_eq!(run.stdout, format!("overrun: {ERROR_FOR_EVENTS_IN_WAIT_LIST}\nbump: 0\n"));
}

#[test]
fn a_kernel_that_was_refused_is_no_success_even_if_the_program_takes_no_notice() {
    let scratch = Scratch::new();
    scratch.write("k.cl", r#"kernel void k(global int *n) { __asm__("v_mov_b32 %0, 1" : "=v"(*n)); }"#);
    let ignoring = "sh -c 'launcher build k.cl \"\" run k 1 1 1; exit";
    exec(&scratch, &format!("{ignoring} 0'")).refused(&["a launch of `k`", "1 error"]);
    exec(&scratch, &format!("{ignoring} 9'")).exits(9);
}

#[test]
fn ctrl_c_names_the_kernel_that_never_ends_and_stops_it_in_a_program_that_lives_on() {
    let scratch = Scratch::new();
    scratch.write("k.cl", "kernel void k(volatile global int *n) { for (;;) ++*n; }");
    exec(&scratch, "launcher build k.cl ''").success();
    for (start_of_line, status, phrase) in [
        ("", 128 + 2, "a launch of `k` had not ended; --max-steps"),
        ("env --ignore-signal=INT", 3, "the kernel was interrupted"),
        ("--check env --ignore-signal=INT", 3, "for (;;) ++*n;"),
    ] {
        let exec = start(&command(&scratch, &format!("{start_of_line} launcher build k.cl '' run k 1 1 1")));
        let children = format!("/proc/{0}/task/{0}/children", exec.id());
        let program = loop {
            match fs::read_to_string(&children).unwrap().trim().parse() {
                Ok(program) => break program,
                Err(_) => std::thread::yield_now(),
            }
        };
        await_work(program);
        // As a terminal does.
        [exec.id(), program].into_iter().for_each(|process| send(process, Signal::INT));
        let output = exec.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(status), "{output:?}");
        assert_eq!(String::from_utf8_lossy(&output.stderr).matches(phrase).count(), 1, "{output:?}");
    }
}

#[test]
fn a_full_disk_hides_no_finding_and_counts_no_lost_capture() {
    let scratch = scratch();
    exec(&scratch, "launcher build steps.cl ''").success();
    let full = "env --ignore-signal=XFSZ prlimit --fsize=300 launcher build steps.cl ''";
    exec(&scratch, &format!("{full} run overrun 1 1 1")).refused(&["error[out-of-bounds]", "there is no verdict"]);
    let full = full.replace("300", "2000");
    exec(&scratch, &format!("--capture saved {full} run bump 1 1 1")).refused(&["File too large", "saved 0 launches"]);
    assert_eq!(fs::read_dir(scratch.path("saved/data")).unwrap().count(), 0);
}
