//! Faults that every mode finds, and what their reports say.

use serde_json::Value;

use crate::support::Scratch;

const DEVICES: [&str; 2] = ["mi300x", "rx7900xtx"];

/// Runs `text` as `file`, and returns its only finding, which must be of this `kind`.
#[track_caller]
fn finding(file: &str, text: &str, options: &str, kind: &str) -> Value {
    let scratch = Scratch::new();
    scratch.write(file, text);
    let mut report = scratch.wavetank(&format!("run {file} --json {options}")).exits(1).json();
    assert_eq!(report["findings"].as_array().unwrap().len(), 1, "{report:#}");
    assert_eq!(report["findings"][0]["kind"], kind, "{report:#}");
    report["findings"][0].take()
}

fn lines(finding: &Value) -> Vec<u64> {
    finding["places"].as_array().unwrap().iter().map(|place| place["line"].as_u64().unwrap()).collect()
}

fn global_id(finding: &Value) -> [u64; 3] {
    [0, 1, 2].map(|axis| finding["work_item"]["global_id"][axis].as_u64().unwrap())
}

#[track_caller]
fn assert_says(finding: &Value, phrases: &[&str]) {
    let text = finding.to_string();
    phrases.iter().for_each(|phrase| assert!(text.contains(phrase), "no `{phrase}` in {finding:#}"));
}

/// OpenCL C compiled once, for tests that launch it many ways.
fn compiled(text: &str, device: &str) -> String {
    let scratch = Scratch::new();
    scratch.write("k.cl", text);
    scratch.wavetank(&format!("compile k.cl -d {device}")).success().stdout
}

#[test]
fn a_stray_access_is_placed_against_its_buffer() {
    let ir = compiled("kernel void k(global int *a, global int *b, long at) {\n    a[at] = *b;\n}", "mi300x");
    let stray = |rest: &str| finding("k.ll", &ir, &format!("--grid 1 {rest}"), "out-of-bounds");
    for (at, message) in [
        (10, "write of 4 bytes just past the end of argument 0 (`a`)"),
        (12, "write of 4 bytes 8 bytes past the end of argument 0 (`a`)"),
        (-1, "write of 4 bytes 4 bytes before the start of argument 0 (`a`)"),
        (i64::from(u32::MAX), "write of 4 bytes 17179869140 bytes past the end of argument 0 (`a`)"),
    ] {
        let found = stray(&format!("-a i32[10] -a i32[1] -a i64:{at}"));
        assert_eq!((found["message"].as_str(), lines(&found)), (Some(message), vec![2]));
    }
    assert_says(&stray("-a i32[1] -a u8[3] -a i64:0"), &["read of 4 bytes across the end of argument 1 (`b`)"]);
    assert_says(&stray("-a i32[1] -a null -a i64:0"), &["through a null pointer"]);
}

#[test]
fn a_fault_is_traced_through_calls_whether_or_not_they_are_inlined() {
    let text = "void put(global int *p, size_t i) {\n    atomic_inc(p + i);\n}\n\
                kernel void k(global int *a) {\n    put(a, get_global_id(1) * 7 + get_global_id(0));\n}";
    for level in [0, 2] {
        let found = finding("k.cl", text, &format!("-O{level} --grid 7,6 --block 4,4 -a i32[41]"), "out-of-bounds");
        assert_eq!((lines(&found), global_id(&found)), (vec![2, 5], [6, 5, 0]), "-O{level}");
        assert_eq!(found["work_item"]["local_id"], serde_json::json!([2, 1, 0]));
    }
}

#[test]
fn lds_ends_where_the_launch_says_and_not_at_the_granule() {
    let text = "kernel void k(global int *out, local int *tile) {\n    tile[get_local_id(0)] = 1;\n\
                barrier(CLK_LOCAL_MEM_FENCE);\n    *out = tile[0];\n}";
    for device in DEVICES {
        let found = finding("k.cl", text, &format!("-d {device} --block 64 -a i32[1] -a local:252"), "out-of-bounds");
        assert_eq!((lines(&found), global_id(&found)), (vec![2], [63, 0, 0]));
        assert_says(&found, &["just past the end of the LDS of argument 1 (`tile`)", "rounds that up"]);
    }
    let text = "__global__ void k(int *out) {\n    extern __shared__ int tile[];\n    tile[threadIdx.x] = 1;\n\
                __syncthreads();\n    *out = tile[0];\n}";
    assert_says(&finding("k.hip", text, "--block 2 -a i32[1]", "out-of-bounds"), &["dynamic LDS `tile`", "--lds"]);
}

#[test]
fn too_much_lds_is_found_before_the_run() {
    let text = "kernel void k(global int *out, local int *more) {\n    volatile local int fixed[1024];\n\
                fixed[*out] = 1; more[*out] = 2;\n}";
    let ir = compiled(text, "mi300x");
    let scratch = Scratch::new();
    scratch.write("k.ll", &ir);
    scratch.wavetank("run k.ll -a i32[1] -a local:61440").success();
    for (rest, total) in [("-a local:61441", 65537), ("-a local:4294967295 --lds 4294967292", 8589938683_u64)] {
        let found = finding("k.ll", &ir, &format!("-a i32[1] {rest}"), "lds-overflow");
        assert_says(&found, &[&format!("needs {total} bytes of LDS; a workgroup on mi300x has 65536"), "k.cl"]);
    }
}

#[test]
fn a_trap_names_its_work_item_and_keeps_what_was_printed() {
    let scratch = Scratch::new();
    let text = "kernel void k() {\n    if (get_global_id(0) == 77) {\n        printf(\"giving up\\n\");\n\
                __builtin_trap();\n    }\n}";
    scratch.write("k.cl", text);
    for device in DEVICES {
        let report = scratch.wavetank(&format!("run k.cl -d {device} --grid 200 --block 64 --json")).exits(1).json();
        let found = &report["findings"][0];
        assert_eq!((found["kind"].as_str(), lines(found), global_id(found)), (Some("trap"), vec![4], [77, 0, 0]));
        assert_eq!(report["printed"], "giving up\n");
    }
}

#[test]
fn undefined_behaviour_that_would_reach_the_host_is_a_trap() {
    let write =
        "constant int table[2] = {1, 2};\nkernel void k(int i) { *(volatile global int *)(ulong)(table + i) = 0; }";
    assert_says(&finding("k.cl", write, "-O0 -a i32:1", "trap"), &["byte 4 of the variable `table`", "read-only"]);
    let atomic = "kernel void k(global char *p) { atomic_inc((global int *)(p + 2)); }";
    assert_says(&finding("k.cl", atomic, "--grid 1 -a u8[8]", "trap"), &["misaligned atomic", "byte 2 of argument 0"]);
    let deep = "__device__ int down(volatile int *p) { volatile int n = *p; return n ? down(&n) + n : 0; }\n\
                __global__ void k(int *p) { *p = down(p); }";
    assert_says(&finding("k.hip", deep, "-a i32[1]:1", "trap"), &["stack overflowed"]);
}

/// Workgroup `g` waits for the flag of workgroup `g + 1`, which is dispatched after it.
const CHAIN: &str = "\
kernel void k(global atomic_uint *flags) {
    size_t g = get_group_id(0);
    uint seen = 0;
    if (get_local_id(0) == 0 && g + 1 < get_num_groups(0))
        while (!(seen = atomic_load_explicit(flags + g + 1, memory_order_acquire, memory_scope_device))) {}
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (get_local_id(0) == 0) atomic_store_explicit(flags + g, seen + 1, memory_order_release, memory_scope_device);
}";

#[test]
fn workgroups_that_wait_for_each_other_finish_if_and_only_if_the_device_holds_them() {
    for (device, per_unit) in [("mi300x", 8), ("rx7900xtx", 4)] {
        let ir = compiled(CHAIN, device);
        let scratch = Scratch::new();
        scratch.write("k.ll", &ir);
        let small =
            "[topology]\ndies = 1\ncompute_units_per_die = 4\nshader_engines_per_die = 1\nshader_arrays_per_engine = 1";
        let config = scratch.write("small.toml", format!("extends = '{device}'\n{small}"));
        let held = 4 * per_unit;
        for threads in [1, 2, 5] {
            let options = |groups| {
                format!("-d {} --groups {groups} --block 256 -a u32[{groups}] --threads {threads}", config.display())
            };
            for groups in [2, held] {
                let report = scratch.wavetank(&format!("run k.ll --json {}", options(groups))).success().json();
                assert_eq!(report["changed"][0]["head"][0], groups.to_string());
            }
            let found = finding("k.ll", &ir, &options(held + 1), "deadlock");
            assert_eq!((lines(&found), global_id(&found)), (vec![5, 6], [0, 0, 0]));
            let resident = format!("holds {held} workgroups of this launch at a time, and 1 more");
            assert_says(
                &found,
                &["waits for byte 4 of argument 0 (`flags`), which holds 0", "at this barrier", &resident],
            );
        }
    }
}

#[test]
fn a_lock_contended_within_a_wave_deadlocks() {
    let report = Scratch::new().wavetank("example spinlock --json").exits(1).json();
    let found = &report["findings"][0];
    assert_eq!((found["kind"].as_str(), lines(found)), (Some("deadlock"), vec![3, 4]));
    assert_says(
        found,
        &["63 work-items in 1 wave, spinning", "1 work-item in 1 wave, waiting", "(`lock`), which holds 1"],
    );
}

#[test]
fn waits_on_lds_and_endless_loops_are_deadlocks() {
    let text =
        "kernel void k(global int *out) {\n    volatile local int flag;\n    while (flag != 7) ++*out, --*out;\n}";
    let found = finding("k.cl", text, "--block 128 -a i32[1]", "deadlock");
    assert_says(&found, &["the LDS variable `k.flag`"]);
    let endless = "define amdgpu_kernel void @k() {\n  br label %loop\nloop:\n  br label %loop\n}";
    assert_eq!(lines(&finding("k.ll", endless, "--grid 192 --block 64 --threads 2", "deadlock")), [4]);
}
