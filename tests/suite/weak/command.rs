//! `wavetank run --mode weak`.

use super::compile;
use crate::support::{Run, Scratch};

fn compiled() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("wrong.ll", compile("wrong.cl", "mi300x"));
    scratch
}

fn run(scratch: &Scratch, rest: &str) -> Run {
    scratch.wavetank(&format!(
        "run wrong.ll -d mi300x --groups 2 --block 64 -a u32[2] -a u32[4] -a u32[4] --mode weak {rest}"
    ))
}

#[test]
fn the_seed_decides_the_result() {
    let scratch = compiled();
    let shown = |seed| run(&scratch, &format!("--kernel no_acquire --seed {seed}")).success().stdout;
    let results = Vec::from_iter((1..=12).map(shown));
    let wrong = results.iter().filter(|shown| shown.contains("(`out`)")).count();
    assert!(0 < wrong && wrong < results.len(), "{results:?}");
    assert_eq!(Vec::from_iter((1..=12).map(shown)), results);
}

#[test]
fn a_stale_spin_is_a_finding_that_names_its_line() {
    let scratch = compiled();
    let mut reports = (1..=12).map(|seed| run(&scratch, &format!("--kernel narrow_read --seed {seed} --json")));
    let report = reports.find(|run| run.json()["findings"][0].is_object()).unwrap().exits(1).json();
    assert_eq!((&report["mode"], &report["findings"][0]["kind"]), (&"weak".into(), &"stale-spin".into()));
    assert!(report["findings"][0]["places"][0].to_string().contains("wrong.cl"), "{report}");
}

#[test]
fn a_seed_without_weak_mode_gets_a_warning() {
    let run = compiled()
        .wavetank("run wrong.ll --kernel bare_barrier --block 64 -a u32[2] -a null -a null --seed 1")
        .success();
    assert!(run.stderr.contains("warning: the seed has no effect without --mode weak"), "{run:?}");
}
