//! The command on a host that runs short of something, and when it is interrupted.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};
use std::thread::sleep;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use walkdir::WalkDir;

use crate::support::{Run, Scratch, repository, shared_library};

const SAXPY: &str = "saxpy.ll -a f32[4096] -a f32[4096]:1 -a f32:2";
const ENDLESS: &str = "define amdgpu_kernel void @k(ptr addrspace(1) %n) {
  br label %again
again:
  %old = atomicrmw add ptr addrspace(1) %n, i32 1 monotonic
  br label %again
}";

fn scratch() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("saxpy.ll", fs::read(repository("examples/saxpy/saxpy.ll")).unwrap());
    scratch.write("endless.ll", ENDLESS);
    scratch
}

/// `command`, started by the program and the arguments of `wrapper`.
pub fn wrapped(wrapper: &[&str], command: &Command) -> Command {
    let mut outer = Command::new(wrapper[0]);
    outer.args(&wrapper[1..]).arg(command.get_program()).args(command.get_args());
    outer.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    outer.current_dir(command.get_current_dir().unwrap());
    outer
}

fn limited(scratch: &Scratch, limit: &str, line: &str) -> Run {
    Run::of(wrapped(&["prlimit", limit], &scratch.command(line)).env("TMPDIR", scratch.path("")))
}

fn files(scratch: &Scratch) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let entries = WalkDir::new(scratch.path("")).into_iter().map(Result::unwrap);
    entries
        .map(|entry| (entry.path().into(), entry.file_type().is_file().then(|| fs::read(entry.path()).unwrap())))
        .collect()
}

/// Starts `command` with Ctrl-C at its default, which it is not in a script's background job.
pub fn start(command: &Command) -> Child {
    wrapped(&["env", "--default-signal=INT"], command).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

/// Waits until a process has used half a second more of CPU time, and so is past its start.
pub fn await_work(process: u32) {
    let ticks = || {
        let stat = fs::read_to_string(format!("/proc/{process}/stat")).unwrap();
        let fields = Vec::from_iter(stat.rsplit_once(") ").unwrap().1.split(' '));
        assert_ne!(fields[0], "Z", "the process has ended");
        fields[11].parse::<u64>().unwrap()
    };
    let enough = ticks() + 50;
    while ticks() < enough {
        sleep(Duration::from_millis(20));
    }
}

pub fn send(process: u32, signal: Signal) {
    kill_process(Pid::from_raw(process as i32).unwrap(), signal).unwrap();
}

fn interrupt(child: Child, signal: Signal) -> Output {
    await_work(child.id());
    send(child.id(), signal);
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.signal(), Some(signal.as_raw()), "{output:?}");
    output
}

#[test]
fn a_full_disk_changes_no_file_and_leaves_no_litter() {
    let scratch = scratch();
    shared_library("wavetank_hip");
    scratch.write("k.hip", "__global__ void k() {}");
    let lines = [
        format!("run {SAXPY} --save 0=out.npy"),
        format!("profile {SAXPY} --html page.html"),
        format!("profile {SAXPY} --trace trace.json"),
        format!("check {SAXPY} --sarif log.sarif"),
        format!("pack {SAXPY} -o image.wti"),
        "sdk sdk -d mi300x".into(),
        "compile k.hip".into(),
    ];
    for line in lines {
        scratch.wavetank(&line).success();
        let before = files(&scratch);
        limited(&scratch, "--fsize=100", &line).refused(&["File too large"]);
        assert!(files(&scratch) == before, "{line}");
    }
    limited(&scratch, "--fsize=100", "example hello --write .").refused(&["File too large"]);
    scratch.wavetank("example hello --write .").success();
}

#[test]
fn an_interrupt_says_where_the_kernel_was_and_saves_nothing() {
    let scratch = scratch();
    scratch.write("out.npy", "earlier");
    let before = files(&scratch);
    for (command, signal) in [
        ("run --groups 4", Signal::INT),
        ("run --mode weak", Signal::TERM),
        ("profile --html page.html", Signal::INT),
        ("check", Signal::INT),
    ] {
        let line = format!("{command} endless.ll --block 64 -a u32[1] --save 0=out.npy");
        let said = String::from_utf8(interrupt(start(&scratch.command(&line)), signal).stderr).unwrap();
        assert!(said.contains("the kernel was interrupted") && said.contains("endless.ll:4"), "{command}: {said}");
        assert!(files(&scratch) == before, "{command}");
    }
}

#[test]
fn a_signal_that_was_to_be_ignored_is() {
    let scratch = scratch();
    let child = start(&wrapped(&["nohup"], &scratch.command("run endless.ll -a u32[1]")));
    await_work(child.id());
    send(child.id(), Signal::HUP);
    interrupt(child, Signal::TERM);
}

#[test]
fn an_interrupt_of_the_compiler_leaves_no_folder_behind() {
    let scratch = Scratch::new();
    scratch.write("k.hip", "");
    let clang = scratch.write("clang", "#!/bin/sh\nkill -INT $PPID $$\n");
    Run::of(Command::new("chmod").arg("+x").arg(&clang)).success();
    let (before, mut command) = (files(&scratch), scratch.command("run k.hip"));
    let output =
        start(command.env("WAVETANK_CLANG", clang).env("TMPDIR", scratch.path(""))).wait_with_output().unwrap();
    assert_eq!((output.status.signal(), &output.stderr[..]), (Some(Signal::INT.as_raw()), &b""[..]));
    assert!(files(&scratch) == before);
}

#[test]
fn too_little_memory_is_an_error() {
    let scratch = scratch();
    let limit = format!("--data={}", 24 << 20);
    limited(&scratch, &limit, "run saxpy.ll -a f32[100000000] -a null -a f32:2").refused(&["no room", "argument 0"]);
    let body = String::from_iter((0..300_000).map(|index| format!("%v{index} = add i32 1, 2\n")));
    scratch.write("long.ll", format!("define amdgpu_kernel void @k() {{\n{body}ret void\n}}"));
    let run = limited(&scratch, &limit, "run long.ll --json").refused(&["no more memory"]);
    assert!(run.json()["error"]["message"].is_string());
}

#[test]
fn a_small_stack_is_enough_for_the_deepest_nesting() {
    let scratch = Scratch::new();
    let nested = format!("{}i8{}", "[1 x ".repeat(120), "]".repeat(120));
    let body = format!("%v = load {nested}, ptr addrspace(1) %p\nstore {nested} %v, ptr addrspace(1) %p\nret void");
    scratch.write("deep.ll", format!("define amdgpu_kernel void @k(ptr addrspace(1) %p) {{\n{body}\n}}"));
    limited(&scratch, "--stack=262144", "check deep.ll -a u8[1] --threads 1").success();
}

#[test]
fn a_host_that_starts_no_thread_still_runs_kernels() {
    let scratch = scratch();
    shared_library("wavetank_opencl");
    let threadless = |line: &str| Run::of(scratch.command(line).env("RUST_MIN_STACK", (1_u64 << 60).to_string()));
    threadless("run saxpy.ll -a f32[1000000] -a f32[1000000] -a f32:2 --threads 4").success();
    threadless(&format!("check {SAXPY} --threads 2")).refused(&["cannot start threads", "--threads 1"]);
    threadless(&format!("check {SAXPY} --threads 1")).success();
    threadless("exec true").refused(&["cannot start a thread"]);
}

#[test]
fn a_character_that_passes_for_another_is_named() {
    let scratch = Scratch::new();
    scratch.write("device.toml", "extends\u{a0}= 'mi300x'");
    scratch.wavetank("devices device.toml").refused(&["device.toml:1", "U+00A0, which is not a plain space"]);
    scratch.write("launch.toml", "source = \u{201c}k.ll\u{201d}");
    scratch.wavetank("run launch.toml").refused(&["U+201C, which is not a plain quote"]);
}
