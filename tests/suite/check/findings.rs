//! Each kind of finding: its whole report, and a corrected twin that is silent.
//!
//! `WAVETANK_BLESS=1` rewrites the stored reports.

use std::fs;

use super::check;
use crate::support::repository;

fn reported_until_fixed(name: &str, launch: &str) {
    let run = check(&format!("faulty/{name}.cl -DFIXED=0 {launch}")).exits(1);
    let (report, stored) = (run.stderr + &run.stdout, repository(&format!("tests/kernels/check/faulty/{name}.txt")));
    if std::env::var_os("WAVETANK_BLESS").is_some() {
        fs::write(&stored, &report).unwrap();
    }
    assert!(report == fs::read_to_string(&stored).unwrap(), "{} differs from:\n{report}", stored.display());

    let twin = check(&format!("faulty/{name}.cl -DFIXED=1 {launch}")).success();
    assert!(twin.stderr.is_empty() && twin.stdout.contains("no faults"), "{twin:?}");
}

macro_rules! stored_reports {
    ($($test:ident: $name:literal, $launch:literal;)*) => {$(
        #[test]
        fn $test() {
            reported_until_fixed($name, $launch);
        }
    )*};
}

stored_reports! {
    race: "race", "--groups 8 --block 64 -a u32[1] -a u32[8] -a u32[1] --device mi210,mi300x";
    lds_race: "lds-race", "--block 256 -a u32[256]";
    colliding_lanes: "colliding-lanes", "--block 64 -a u32[4]";
    stale_spin: "stale-spin", "--groups 2 --block 64 -a u32[1] -a u32[1] --device mi210";
    weak_result: "weak-result", "--groups 2 --block 64 -a u32[1] -a u32[1] -a u32[1] --device rx9070xt";
    deadlock: "deadlock", "--groups 2 --block 64 -a u32[2]";
    barrier_divergence: "barrier-divergence", "--block 64 -a u32[64]";
    uninitialized_lds: "uninitialized", "--block 128 -a u32[1]";
    uninitialized_private: "uninitialized-private", "--block 64 -a u32[128] -a u32:5";
    out_of_bounds: "out-of-bounds", "--block 64 -a u32[64]";
    lds_overflow: "lds-overflow", "--block 64 -a u32[64]";
    trap: "trap", "--block 64 -a u32[64]";
    device_dependent: "device-dependent", "--block 128 -a u32[1] --device mi300x,rx7900xtx,mi210";
}
