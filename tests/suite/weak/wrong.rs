//! A kernel that lacks synchronisation fails within a few seeds, on the devices that need it and on no other.

use wavetank::device::Catalog;
use wavetank::report::Kind;
use wavetank_core::weak::{Memory, Options};

use super::{Trial, source};
use crate::support::Scratch;

const SEEDS: u64 = 128;

fn failures(trial: &Trial, schedule: Options<'_>) -> u64 {
    let fails = |seed| {
        let result = trial.weak(Options { seed, ..schedule }, &mut ());
        assert!(result.outcome.succeeded(), "{:?}", result.outcome);
        u64::from(result.out[0])
    };
    (0..SEEDS).map(fails).sum()
}

/// Asserts that `kernel` fails under one seed in sixteen on each of `exposed`, and never on any of `safe`.
#[track_caller]
fn fails(kernel: &str, exposed: &[&str], safe: &[&str]) {
    for (names, expected) in [(exposed, SEEDS / 16..SEEDS), (safe, 0..1)] {
        for name in names {
            let failures = failures(&Trial::wrong(kernel, name), Options::default());
            assert!(expected.contains(&failures), "{kernel} on {name} failed under {failures} of {SEEDS} seeds");
        }
    }
}

const ALL: [&str; 6] = ["vega64", "mi210", "mi300x", "rx6900xt", "rx9070xt", "gfx1250"];

#[test]
fn a_store_overtakes_a_store() {
    fails("no_release", &ALL, &[]);
}

#[test]
fn a_load_overtakes_a_load() {
    fails("load_overtakes_load", &ALL, &[]);
}

#[test]
fn a_store_overtakes_a_load_only_in_another_domain() {
    fails("store_overtakes_load", &["rx9070xt"], &["mi210"]);
}

#[test]
fn a_cache_keeps_an_old_copy() {
    fails("no_acquire", &ALL, &[]);
    fails("narrow_acquire", &["mi210", "mi300x", "rx6900xt"], &[]);
}

#[test]
fn the_last_workgroup_of_a_large_launch_misses_a_result() {
    for kernel in ["last_without_release", "last_without_acquire"] {
        let trial = Trial { groups: 600, ..Trial::wrong(kernel, "mi210") };
        assert!((0..24).any(|seed| trial.seed(seed).out[0] == 1), "{kernel}");
    }
}

#[test]
fn a_finished_store_stays_in_its_die() {
    fails("wait_only", &["mi300x"], &["mi210", "vega64"]);
}

#[test]
fn spelled_out_instructions_act_on_the_model() {
    fails("spelled_out", &[], &["mi300x", "rx6900xt", "rx9070xt"]);
    fails("write_back_only", &["mi300x"], &[]);
    fails("load_wait_only", &["rx6900xt", "rx9070xt"], &[]);
    fails("inner_cache_first", &["rx6900xt"], &[]);
}

#[test]
fn counters_report_in_order_and_are_finite() {
    fails("counted_wait", &[], &["mi210"]);
    fails("miscounted_wait", &["mi210"], &[]);
    fails("full_counter", &[], &["mi210"]);
    assert_ne!(failures(&Trial::wrong("nearly_full_counter", "mi210"), Options::default()), 0);
}

#[test]
fn a_bare_barrier_waits_only_on_old_generations() {
    fails("bare_barrier", &ALL[1..], &["vega64"]);
}

#[test]
fn each_assumption_has_a_switch() {
    fails("relay", &[], &ALL);
    let scratch = Scratch::new();
    for (kernel, name, key, fails_with_it) in [
        ("relay", "mi210", "cumulative_wait", false),
        ("relay", "mi300x", "cumulative_writeback", false),
        ("between_siblings", "mi210", "domain_order", false),
        ("atomic_then_plain", "mi210", "skipping_drops_copy", false),
        ("wait_only", "mi300x", "stale_l2", true),
    ] {
        let file = scratch.write("doubted.toml", format!("extends = '{name}'\n[assumptions]\n{key} = false"));
        let device = Catalog::new(&[], &[]).unwrap().device(file.to_str().unwrap()).unwrap();
        let trials = [Trial::wrong(kernel, name), Trial::new(&source("wrong.cl", name), kernel, &device, 2, 128)];
        let fails = trials.map(|trial| failures(&trial, Options::default()) > 0);
        assert_eq!(fails, [fails_with_it, !fails_with_it], "{key}");
    }
}

#[test]
fn sequential_schedules_reorder_nothing() {
    for kernel in ["no_release", "no_acquire", "load_overtakes_load", "bare_barrier"] {
        assert_eq!(
            failures(&Trial::wrong(kernel, "mi300x"), Options { memory: Memory::Sequential, ..Options::default() }),
            0
        );
    }
}

#[test]
fn a_spin_that_only_an_eviction_ends_is_reported_and_then_goes_on() {
    for (kernel, name, cause) in [
        ("narrow_read", "mi210", Some("its L1 holds an old copy")),
        ("narrow_read", "rx6900xt", Some("its GL1 holds an old copy")),
        ("narrow_write", "mi300x", Some("the new value is still in another die's L2")),
        ("narrow_write", "mi210", None),
    ] {
        let trial = Trial::wrong(kernel, name);
        let results = Vec::from_iter((0..32).map(|seed| trial.seed(seed)));
        assert!(results.iter().all(|result| result.out[1] == 7 && result.outcome.findings.len() <= 1));
        let findings = Vec::from_iter(results.iter().flat_map(|result| &result.outcome.findings));
        assert!(
            if cause.is_some() { findings.len() >= 12 } else { findings.is_empty() },
            "{kernel} on {name}: {findings:?}"
        );
        for finding in findings {
            assert_eq!((finding.kind, finding.work_item.unwrap().workgroup), (Kind::StaleSpin, [1, 0, 0]));
            assert!(
                finding.message.contains("byte 8 of flags") && finding.notes[0].ends_with(cause.unwrap()),
                "{finding:?}"
            );
        }
    }
}

#[test]
fn deadlocks_and_faults_read_as_in_fast_mode() {
    for (kernel, kind) in [("waits_for_nobody", Kind::Deadlock), ("overrun", Kind::OutOfBounds)] {
        let trial = Trial { groups: 1, size: 64, ..Trial::wrong(kernel, "mi300x") };
        let expected = trial.fast();
        assert_eq!(expected.outcome.findings[0].kind, kind);
        for result in (0..8).map(|seed| trial.seed(seed)) {
            assert_eq!((&result.outcome.findings, &result.out), (&expected.outcome.findings, &expected.out));
        }
    }
}
