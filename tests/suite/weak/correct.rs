//! A correctly synchronised kernel is never wrong, and always ends.

use wavetank::device::Catalog;
use wavetank_core::weak::{Memory, Options, Room};

use super::{Trial, device, source};

const KERNELS: [&str; 11] = [
    "chain",
    "fenced_chain",
    "last_group",
    "lock",
    "restless_lock",
    "grid_barrier",
    "siblings",
    "lds_scan",
    "false_sharing",
    "dekker",
    "shuffle",
];

/// A kernel for `name`, in code for any device with its wave size.
fn trial(kernel: &str, name: &str, groups: u32, size: u32) -> Trial {
    let device = device(name);
    let compiled_for = if device.default_mode().wave_size.lanes() == 32 { "rx7900xtx" } else { "mi210" };
    Trial::new(&source("correct.cl", compiled_for), kernel, &device, groups, size)
}

#[track_caller]
fn agrees_with_fast_mode(trial: &Trial, label: &str, schedules: impl IntoIterator<Item = Options<'static>>) {
    let expected = trial.fast();
    assert!(expected.outcome.succeeded() && expected.out.iter().any(|&word| word != 0), "{label}");
    for schedule in schedules {
        let result = trial.weak(schedule, &mut ());
        assert!(result.outcome.succeeded(), "{label}, {schedule:?}: {:?}", result.outcome);
        assert!(result.out == expected.out, "{label}, {schedule:?}");
    }
}

/// `WAVETANK_SEEDS` multiplies the seeds, for a longer search than a test has time for.
fn seeds(first: u64, count: u64) -> impl Iterator<Item = Options<'static>> {
    let count = count * std::env::var("WAVETANK_SEEDS").map_or(1, |factor| factor.parse().unwrap());
    (first * count..(first + 1) * count).map(|seed| Options { seed, ..Options::default() })
}

#[test]
fn on_every_device() {
    for (name, number) in Catalog::names().zip(0..) {
        for kernel in KERNELS.into_iter().chain((name != "hd7970").then_some("flat")) {
            agrees_with_fast_mode(&trial(kernel, name, 5, 160), &format!("{kernel} on {name}"), seeds(number, 8));
        }
    }
}

#[test]
fn in_every_mode() {
    for name in ["rx6900xt+cumode", "rx7900xtx+cumode", "rx9070xt+cumode", "mi210+tgsplit", "mi300x+tgsplit"] {
        // A split workgroup has no LDS.
        let fits = |kernel: &&str| !name.ends_with("tgsplit") || !["last_group", "lds_scan"].contains(kernel);
        for kernel in KERNELS.into_iter().filter(fits) {
            agrees_with_fast_mode(&trial(kernel, name, 3, 256), &format!("{kernel} on {name}"), seeds(0, 16));
        }
    }
}

#[test]
fn when_the_whole_device_must_be_resident() {
    agrees_with_fast_mode(&trial("grid_barrier", "gem5-hsail", 40, 256), "a full device", seeds(0, 8));
    agrees_with_fast_mode(&trial("grid_barrier", "mi300x", 400, 64), "more than any window", seeds(0, 4));
}

#[test]
fn with_more_workgroups_than_fit() {
    for kernel in ["chain", "last_group", "lock", "restless_lock"] {
        agrees_with_fast_mode(&trial(kernel, "gem5-hsail", 100, 256), kernel, seeds(0, 4));
    }
}

#[test]
fn in_the_least_storage() {
    let room = Room { workgroups: 4, requests: 1, cache_lines: 1 };
    for kernel in KERNELS {
        agrees_with_fast_mode(
            &trial(kernel, "mi300x", 4, 128),
            kernel,
            seeds(0, 4).map(|usual| Options { room, ..usual }),
        );
    }
}

#[test]
fn on_sequential_or_fine_grained_memory() {
    static EVERYTHING: std::ops::Range<u64> = 0..u64::MAX;
    for kernel in KERNELS {
        let sequential = seeds(0, 4).map(|usual| Options { memory: Memory::Sequential, ..usual });
        let fine = seeds(0, 4).map(|usual| Options { fine: std::slice::from_ref(&EVERYTHING), ..usual });
        agrees_with_fast_mode(&trial(kernel, "mi300x", 4, 128), kernel, sequential.chain(fine));
    }
}
