//! What `run --mode timed` computes.

use std::fs;

use serde_json::{Value, json};

use super::{cycles, level, number, profiled, scratch, timed};
use crate::support::{kernel, wavetank};

const MEDLEY: &str = "-k medley --grid 5120 --block 256 -a u32[5120] -a u32[1] -a u32[5120]:iota";

#[test]
fn results_are_those_of_fast_mode_on_every_generation() {
    let scratch = scratch();
    let results = |options: &str| {
        scratch.wavetank(&format!("run probes.ll {MEDLEY} --save 0=out.npy --save 1=total.npy {options}")).success();
        ["out.npy", "total.npy"].map(|file| fs::read(scratch.path(file)).unwrap())
    };
    let fast = results("");
    for device in ["r9-nano", "gem5-hsail", "mi210", "mi300x", "mi355x", "rx6900xt", "rx7900xtx+cumode", "rx9070xt"] {
        assert!(results(&format!("--mode timed -d {device}")) == fast, "{device}");
    }
}

#[test]
fn a_run_is_the_same_each_time_and_with_any_vector_instructions() {
    let [first, second] = ["", "--simd baseline --threads 1"].map(|options| {
        let mut report = timed(&format!("{MEDLEY} {options}")).success().json();
        report["seconds"].take();
        report
    });
    assert_eq!(first, second);
    assert!((number(&first["device_seconds"]) * 2.1e9 - number(&first["cycles"])).abs() < 0.01);
}

#[test]
fn gem5_hsail_has_its_floors() {
    let instant = ["caches.l1.latency", "caches.l2.latency", "timing.memory.latency", "timing.memory.bank_nanoseconds"];
    let instant = instant.map(|key| format!("+{key}=0")).concat()
        + "+caches.l2.bytes_per_cycle=65536+memory.gigabytes_per_second=1000000";
    let latencies = |device: &str| {
        let arguments = ["--grid", "1", "-a", "u32[64]", "-a", "u32[64]", "--json", "-d", device];
        let report = wavetank(["profile", &kernel("timed/floors.ll")].into_iter().chain(arguments)).success().json();
        let accesses = report["lines"].as_array().unwrap().iter().filter(|line| line["accesses"] == 1);
        Vec::from_iter(accesses.map(|line| number(&line["access_cycles"])))
    };
    // Global, LDS, read-only, private, atomic.
    assert_eq!(latencies(&format!("gem5-hsail{instant}")), [1.0, 24.0, 1.0, 1.0, 64.0]);
    // A floor overlaps the access: the miss takes memory's latency and no more.
    assert_eq!(latencies("gem5-hsail+timing.floors.global=150")[0], 200.0);
}

#[test]
fn occupancy_is_limited_by_slots_lds_or_registers() {
    let occupancy = |options: &str| {
        let report = timed(&format!("-k scale -a f32[256] -a f32[256] -a u32:1 {options}")).success().json();
        json!([report["occupancy"]["workgroups"], report["occupancy"]["limit"]])
    };
    assert_eq!(occupancy(""), json!([8, "wave-slots"]));
    assert_eq!(occupancy("--lds 20000"), json!([3, "lds"]));
    // 512 registers for each lane of a SIMD, in granules of 8.
    assert_eq!(occupancy("--set timing.registers.per_wave=97"), json!([4, "registers"]));
}

#[test]
fn fewer_resident_waves_hide_less_latency() {
    let stream = "-k scale -a f32[131072] -a f32[131072] -a u32:1 -d mi300x+topology.compute_units_per_die=1";
    let ratio = cycles(&format!("{stream} --lds 65536")) / cycles(&format!("{stream} --lds 16384"));
    assert!((3.0..4.0).contains(&ratio), "{ratio}");
}

#[test]
fn a_simd_is_shared_and_idle_ones_do_not_matter() {
    let compute = |groups, device| {
        cycles(&format!("-k arithmetic --groups {groups} --block 256 -a f32[4096] -a u32:4096 -a u32:64 -d {device}"))
    };
    let one_unit = "mi210+topology.compute_units_per_die=1";
    assert_eq!(compute(1, one_unit), compute(1, "mi210+topology.compute_units_per_die=1024"));
    assert!(compute(8, "mi210") < 1.01 * compute(1, "mi210"));
    // Eight waves on each SIMD, each with 4096 multiply-adds of 4 cycles.
    let shared = compute(8, one_unit) / (8.0 * 4096.0 * 4.0);
    assert!((1.0..1.3).contains(&shared), "{shared}");
}

#[test]
fn workgroups_go_round_the_dies() {
    let misses = |blocks| {
        let report =
            timed(&format!("-k by_die --groups 6000 --block 64 -a f32[384000] -a f32[1024] -a u32:{blocks} -d mi300a"))
                .success()
                .json();
        number(&level(&report, "last level")["reads"])
    };
    // Each of six L2s fetches two lines for every block that it sees.
    assert_eq!([misses(6), misses(7)], [6.0 * 2.0, 6.0 * 7.0 * 2.0]);
}

#[test]
fn requests_follow_the_stride() {
    for (stride, lines) in [(0, 1), (1, 2), (2, 4), (32, 64), (33, 64)] {
        let report = timed(&format!("-k scale --grid 64 -a f32[64] -a f32[4096] -a u32:{stride}")).success().json();
        assert_eq!([&level(&report, "l1")["reads"], &level(&report, "l1")["writes"]], [lines, 4], "stride {stride}");
        assert_eq!(report["counters"]["uncoalesced_requests"], (lines - 2).max(0), "stride {stride}");
    }
}

#[test]
fn conflicts_follow_each_generation_s_banks() {
    let conflicts = |line: String| timed(&line).success().json()["counters"]["lds_conflict_cycles"].clone();
    let strided =
        |stride, device| conflicts(format!("-k banks --grid 128 --block 64 -a u32[128] -a u32:{stride} -d {device}"));
    // Two waves, each in two phases of 32 lanes, or in one of 64.
    assert_eq!([0, 1, 2, 32, 33].map(|stride| strided(stride, "mi300x")), [0, 0, 4, 124, 0].map(Value::from));
    assert_eq!([1, 2, 32, 64].map(|stride| strided(stride, "mi355x")), [0, 2, 62, 126].map(Value::from));

    // All lanes read one vector but `lane`, which reads another in the same banks.
    let wide = |lane, device| {
        let index = Vec::from_iter((0..21).map(|other| {
            if other == lane {
                "16"
            } else if other == 0 {
                "0"
            } else {
                "1"
            }
        }))
        .join(",");
        conflicts(format!("-k wide_banks --grid 21 -a u32[256] -a local:1024 -a u32[21]:{index} -d {device}"))
    };
    assert_eq!([4, 12, 20].map(|lane| wide(lane, "mi300x")), [0, 0, 1].map(Value::from));
    assert_eq!([4, 12, 20].map(|lane| wide(lane, "mi355x")), [0, 1, 1].map(Value::from));
    assert_eq!([4, 12, 20].map(|lane| wide(lane, "rx9070xt")), [1, 0, 0].map(Value::from));
}

#[test]
fn atomics_on_one_address_take_turns() {
    let count = |mask| format!("-k count --grid 65536 --block 256 -a u32[65536] -a u32:{mask}");
    let (apart, together) = (cycles(&count(65535)), cycles(&count(0)));
    assert!(together >= 65536.0 * 4.0 && together > 50.0 * apart, "{together} and {apart}");
    assert_eq!(profiled(&count(0))["bound_by"], "busiest atomic unit, on too few compute units");
}

#[test]
fn a_wider_scope_costs_more() {
    let fenced = |scope, device| format!("-k {scope}_fences --grid 256 -a u32[256] -a u32:50 -d {device}");
    for device in ["mi210", "mi300x", "rx6900xt+cumode"] {
        let [narrow, wide] = ["workgroup", "device"].map(|scope| cycles(&fenced(scope, device)));
        assert!(wide > 1.1 * narrow, "{device}: {wide} and {narrow}");
    }
    let [narrow, wide] = ["workgroup", "device"].map(|scope| timed(&fenced(scope, "mi300x")).success().json());
    assert_eq!([&level(&narrow, "l2")["write_backs"], &level(&wide, "l2")["write_backs"]], [0, 200]);
    assert_eq!([&level(&narrow, "l1")["invalidations"], &level(&wide, "l1")["invalidations"]], [0, 200]);
    assert_eq!([&level(&narrow, "l1")["misses"], &level(&wide, "l1")["hits"]], [8, 0]);
}

#[test]
fn waiting_workgroups_finish_if_they_fit_and_deadlock_if_not() {
    let relay = |groups| {
        timed(&format!("-k relay --groups {groups} --block 1024 -a u32[64] -d mi210+topology.compute_units_per_die=8"))
    };
    assert_eq!(relay(16).success().json()["findings"], json!([]));
    let stuck = relay(17).exits(1).json();
    assert_eq!((&stuck["findings"][0]["kind"], &stuck["cycles"]), (&json!("deadlock"), &Value::Null));
}

#[test]
fn drifting_waves_are_found_stuck_and_slow_ones_are_not() {
    let stuck = timed("-k back_off --grid 1024 --block 1024 -a u32[2] --max-steps 20000000").exits(1).json();
    assert_eq!(stuck["findings"][0]["kind"], "deadlock");
    timed("-k slow_count --grid 256 -a u32[1] -a u32:30000").success();
}

#[test]
fn faults_and_limits_end_a_run() {
    let overrun = timed("-k scale --grid 64 -a f32[64] -a f32[64] -a u32:2").exits(1).json();
    assert_eq!(overrun["findings"][0]["kind"], "out-of-bounds");
    timed("-k arithmetic --grid 64 -a f32[64] -a u32:4000000000 -a u32:64 --max-steps 10000").exits(3);
}
