//! The timing keys of configs, and setting keys on the command line.

use serde_json::Value;

use super::{cycles, scratch, timed};
use crate::support::{repository, wavetank};

const LOAD: &str = "-k scale --grid 1 -a f32[1] -a f32[1] -a u32:1";

#[test]
fn a_key_is_set_by_option_by_name_or_in_a_file() {
    let base = cycles(&format!("{LOAD} -d mi210"));
    assert_eq!(cycles(&format!("{LOAD} -d mi210 --set timing.memory.latency=1587")), base + 1000.0);
    assert_eq!(
        cycles(&format!("{LOAD} -d mi210+timing.memory.latency=1587 --set timing.memory.latency=0")),
        base + 1000.0
    );

    let scratch = scratch();
    scratch.write("slow.toml", "extends = 'mi210'\r\n[timing.memory]\r\nlatency = 1587\r\n");
    let report = scratch.wavetank(&format!("run probes.ll --mode timed --json {LOAD} -d slow.toml")).success().json();
    assert_eq!(report["cycles"], timed(&format!("{LOAD} -d mi210+timing.memory.latency=1587")).json()["cycles"]);

    let device = wavetank(["devices", "mi210", "--json", "--set", "caches.l2.size = 2 MiB"]).success().json();
    assert_eq!(device["config"]["caches"]["l2"]["size"], 2 << 20);
}

#[test]
fn a_bad_setting_is_refused_with_its_cause() {
    for (setting, cause) in [
        ("caches.l2.latency", "is not KEY=VALUE"),
        ("timing.memory.latncy=5", "did you mean `latency`?"),
        ("timing.issue.lanes=0", "must be from 1 to"),
        ("caches.l2.bytes_per_cycle=0", "must be from 1 to"),
        ("timing.vector.write_request=48", "power of two"),
        ("timing.launch.warm=maybe", "expected a boolean"),
        ("timing.lds.read_b32=0-3,8-11", "lane 4 is in no group"),
        ("extends=mi210", "only in a file"),
    ] {
        timed(&format!("{LOAD} --set {setting}")).refused(&[cause]);
    }
}

#[test]
fn the_extremes_of_every_figure_run() {
    let config = wavetank(["devices", "mi300x", "--json"]).success().json();
    let tables = config["config"]["timing"]
        .as_object()
        .unwrap()
        .iter()
        .filter_map(|(name, table)| Some((name, table.as_object()?)));
    let numbers = tables.flat_map(|(name, table)| {
        table.iter().filter(|(_, value)| value.is_u64()).map(move |(key, _)| format!("timing.{name}.{key}"))
    });
    let (mut least, mut most) = (String::new(), String::new());
    for key in numbers {
        let refusal = wavetank(["devices", "mi300x", "--set", &format!("{key}=4000000000")]).exits(2).stderr;
        let range = Vec::from_iter(refusal.split_once("must be from ").unwrap().1.split_whitespace());
        least += &format!("+{key}={}", range[0]);
        most += &format!("+{key}={}", range[2]);
    }
    for settings in [least, most] {
        assert!(
            cycles(&format!(
                "-k medley --grid 512 --block 256 -a u32[512] -a u32[1] -a u32[512]:iota -d mi300x{settings}"
            )) > 0.0
        );
    }
}

#[test]
fn only_a_config_that_was_compared_says_so() {
    let calibration = |device: &str| timed(&format!("{LOAD} -d {device}")).success().json()["calibration"].clone();
    assert!(calibration("mi300x").is_string());
    for device in ["vega64", "rx5700xt", "gem5-hsail", "mi300x+clock_mhz=1000"] {
        assert_eq!(calibration(device), Value::Null, "{device}");
    }
    assert!(
        scratch().wavetank(&format!("run probes.ll --mode timed {LOAD} -d vega64")).stdout.contains("uncalibrated")
    );
}

#[test]
fn the_manual_has_every_key() {
    let manual = std::fs::read_to_string(repository("docs/timing.md")).unwrap();
    let config = wavetank(["devices", "mi300x", "--json"]).success().json();
    for (name, table) in config["config"]["timing"].as_object().unwrap() {
        for key in table.as_object().into_iter().flat_map(|table| table.keys()) {
            assert!(manual.contains(&format!("`{name}.{key}`")), "{name}.{key}");
        }
    }
}
