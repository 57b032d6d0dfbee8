//! Correct protocols are silent, and lose that when any one piece of their synchronisation is taken away.

use super::{check, kinds};

/// `pieces` has, for each `-DWEAKEN=n` from 1, what the suggested fix must mention.
fn silent_until_weakened(launch: &str, pieces: &[&str]) {
    let report = check(&format!("correct/{launch} --device mi300x,rx9070xt --schedules 4 --json")).success().json();
    assert!(report["devices"].as_array().unwrap().iter().all(|device| device["verdict"] == "no faults"), "{report:#}");
    for (piece, advice) in (1..).zip(pieces) {
        let report =
            check(&format!("correct/{launch} -DWEAKEN={piece} --device rx9070xt --schedules 3 --json")).exits(1).json();
        assert!(kinds(&report).iter().any(|kind| kind.ends_with("race")), "piece {piece}: {report:#}");
        let mut helps = report["findings"].as_array().unwrap().iter().filter_map(|finding| finding["help"].as_str());
        assert!(helps.any(|help| help.contains(advice)), "piece {piece} wants `{advice}`: {report:#}");
    }
}

const ACQUIRE: &str = "acquire order";
const RELEASE: &str = "release order";
const SCOPE: &str = "device scope";
const BARRIER: &str = "put `barrier(";

#[test]
fn ticket_lock() {
    let launch = "ticket_lock.cl --groups 4 --block 128 -a u32[128] -a u32[1] -a u32[1]";
    silent_until_weakened(launch, &[ACQUIRE, SCOPE, BARRIER, BARRIER, RELEASE, SCOPE]);
}

#[test]
fn spin_lock() {
    silent_until_weakened(
        "spin_lock.cl --groups 3 --block 128 -a u32[1] -a u32[1]",
        &[ACQUIRE, SCOPE, RELEASE, SCOPE, SCOPE],
    );
}

#[test]
fn grid_barrier() {
    let launch = "grid_barrier.cl --groups 4 --block 128 -a u32[1024] -a u32[1]";
    silent_until_weakened(launch, &[BARRIER, RELEASE, SCOPE, ACQUIRE, SCOPE, BARRIER]);
}

#[test]
fn last_block_reduction() {
    let launch = "last_block.hip --groups 6 --block 128 -a u32[1] -a u32[6] -a u32[1]";
    silent_until_weakened(launch, &["__syncthreads", RELEASE, SCOPE, ACQUIRE, SCOPE, "__syncthreads"]);
}

#[test]
fn stream_k() {
    let launch = "stream_k.cl --groups 8 --block 128 -a f32[256] -a f32[1024] -a u32[8]";
    silent_until_weakened(launch, &[BARRIER, RELEASE, SCOPE, ACQUIRE, SCOPE, BARRIER]);
}

#[test]
fn look_back_scan() {
    let launch = "look_back.cl --groups 6 --block 256 -a u32[1536] -a u32[12] -a u32[6] -a u32[1]";
    silent_until_weakened(launch, &[BARRIER, BARRIER, BARRIER, RELEASE, ACQUIRE, SCOPE, RELEASE, SCOPE, BARRIER]);
}

#[test]
fn work_queue() {
    let launch = "work_queue.cl --groups 4 --block 64 -a u32[31] -a u32[31] -a u32[31] -a u32[2]";
    silent_until_weakened(launch, &[ACQUIRE, SCOPE, RELEASE, SCOPE]);
}

#[test]
fn wave_level_reduction() {
    silent_until_weakened("wave_reduction.hip --groups 2 --block 256 -a u32[2]", &["__syncthreads"]);
}

#[test]
fn float_atomic_sum() {
    silent_until_weakened("float_sum.cl --groups 8 --block 128 -a f32[1]", &[BARRIER, SCOPE]);
}

#[test]
fn guarded_lds_read() {
    silent_until_weakened("guarded_read.cl --groups 2 --block 256 -a u32[512]", &[BARRIER]);
}

#[test]
fn clang_does_drop_the_guard_of_that_read() {
    let ir = crate::support::wavetank(["compile", "tests/kernels/check/correct/guarded_read.cl"]).success().stdout;
    let loaded = ir
        .lines()
        .filter(|line| line.contains("load i32, ptr addrspace(3)"))
        .filter_map(|line| line.split_whitespace().next());
    let is_selected =
        |name: &str| ir.lines().any(|line| line.contains("= select") && line.contains(&format!("i32 {name},")));
    assert!(loaded.clone().any(is_selected), "{ir}");
}
