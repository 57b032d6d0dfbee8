//! The options of `check`, and its forms of output.

use serde_json::{Value, json};

use super::{check, kinds};
use crate::support::{Scratch, repository, wavetank};

const RACE: &str = "faulty/race.cl -DFIXED=0 --groups 8 --block 64 -a u32[1] -a u32[8] -a u32[1]";

#[test]
fn the_seed_of_a_wrong_run_replays_it() {
    let report = check(&format!("{RACE} --json")).exits(1).json();
    let sighting = &report["findings"][0]["devices"][0];
    assert_eq!((&sighting["effect"], &sighting["aimed"]), (&json!("goes-wrong"), &json!(false)));
    let seed = &sighting["seed"];

    let replay =
        wavetank(shlex::split(&format!("run tests/kernels/check/{RACE} --mode weak --seed {seed} --json")).unwrap())
            .success()
            .json();
    let total = replay["changed"][0]["head"][0].as_str().unwrap();
    assert!(sighting["result"].as_str().unwrap().ends_with(&format!("is {total}, not 36")), "{sighting} but {total}");
    assert_eq!(&check(&format!("{RACE} --seed {seed} --json")).exits(1).json()["findings"][0]["devices"][0], sighting);
}

#[test]
fn allow_silences_one_kind_at_one_place() {
    let allowed = check(&format!("{RACE} --allow race@race.cl:5")).success();
    assert!(allowed.stdout.contains("1 finding allowed"), "{allowed:?}");
    check(&format!("{RACE} --allow race@race.cl:6 --allow lds-race --schedules 0")).exits(1);
    check(&format!("{RACE} --allow rase")).refused(&["not a kind of finding"]);
}

#[test]
fn sarif_has_both_lines_of_a_race() {
    let scratch = Scratch::new();
    scratch.write("my kernel.cl", std::fs::read(repository("tests/kernels/check/faulty/lds-race.cl")).unwrap());
    scratch.wavetank("check 'my kernel.cl' -DFIXED=0 --block 256 -a u32[256] --schedules 1 --sarif out.sarif").exits(1);
    let log: Value = serde_json::from_slice(&std::fs::read(scratch.path("out.sarif")).unwrap()).unwrap();
    let result = &log["runs"][0]["results"][0];
    assert_eq!((&log["version"], &result["ruleId"]), (&json!("2.1.0"), &json!("lds-race")));
    let places = [&result["locations"][0], &result["relatedLocations"][0]].map(|place| &place["physicalLocation"]);
    assert_eq!(places.map(|place| place["artifactLocation"]["uri"].as_str().unwrap()), ["my%20kernel.cl"; 2]);
    assert_eq!(places.iter().map(|place| place["region"]["startLine"].as_u64().unwrap()).sum::<u64>(), 4 + 6);
}

#[test]
fn shards_share_the_devices_and_still_compare_them() {
    let launch = "faulty/device-dependent.cl -DFIXED=0 --block 128 -a u32[1] --device mi300x,rx7900xtx,mi210 --json";
    let [first, second] = ["1/2", "2/2"].map(|shard| check(&format!("{launch} --shard {shard}")).json());
    let names = |report: &Value| {
        report["devices"].as_array().unwrap().iter().map(|it| it["device"].clone()).collect::<Vec<_>>()
    };
    assert_eq!((names(&first), kinds(&first)), (vec![json!("mi300x"), json!("mi210")], vec![]));
    assert_eq!((names(&second), kinds(&second)), (vec![json!("rx7900xtx")], vec!["device-dependent"]));
}

#[test]
fn shards_of_one_device_share_the_seeds() {
    let report =
        check("correct/spin_lock.cl --groups 2 --block 64 -a u32[1] -a u32[1] --schedules 7 --shard 2/3 --json")
            .success()
            .json();
    assert_eq!(report["devices"][0]["tried"]["interleavings"], 1 + [2, 5].len());
}

#[test]
fn every_device_gets_a_verdict_or_a_reason() {
    let run = wavetank([
        "check",
        "examples/saxpy/saxpy.ll",
        "--grid",
        "256",
        "-a",
        "f32[256]",
        "-a",
        "f32[256]",
        "-a",
        "f32:2",
        "--device",
        "all",
    ])
    .success();
    let row = |device: &str| run.stdout.lines().find(|line| line.starts_with(device)).unwrap();
    assert!(row("hd7970").contains("no faults") && row("hd7970").contains("no schedule can change the result"));
    assert!(row("gfx1250").contains("skipped") && row("gfx1250").contains("wave64"), "{run:?}");
}

#[test]
fn a_check_saves_the_result_of_one_run() {
    let scratch = Scratch::new();
    let kernel = repository("tests/kernels/check/correct/look_back.cl");
    let launch =
        "--groups 40 --block 256 -a u32[10240] -a u32[80] -a u32[40] -a u32[1] --schedules 2 --save 0=scan.npy";
    scratch.wavetank(&format!("check {} {launch}", shlex::try_quote(kernel.to_str().unwrap()).unwrap())).success();
    scratch.numpy("assert (np.load('scan.npy') == np.arange(1, 10241)).all()");
}

#[test]
fn a_first_run_that_is_cut_short_is_no_clean_verdict() {
    let scratch = Scratch::new();
    scratch.write("k.cl", "kernel void k(volatile global ulong *count) { for (;;) ++*count; }");
    let run = scratch.wavetank("check k.cl --grid 1 -a u64[1] --max-steps 1000").exits(3);
    assert!(run.stdout.contains("stopped at the limit"), "{run:?}");
}
