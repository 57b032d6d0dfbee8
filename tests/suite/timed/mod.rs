//! Timed mode, `profile` and `calibrate`.

mod calibration;
mod model;
mod profile;
mod settings;

use std::sync::LazyLock;

use serde_json::Value;

use crate::support::{Run, Scratch, kernel, wavetank};

/// `probes.cl`, compiled once, as wave64 IR that runs on any device.
static PROBES: LazyLock<String> = LazyLock::new(|| wavetank(["compile", &kernel("timed/probes.cl")]).success().stdout);

/// A folder that holds `probes.ll`.
fn scratch() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("probes.ll", &*PROBES);
    scratch
}

fn timed(line: &str) -> Run {
    scratch().wavetank(&format!("run probes.ll --mode timed --json {line}"))
}

fn profiled(line: &str) -> Value {
    scratch().wavetank(&format!("profile probes.ll --json {line}")).success().json()
}

/// The cycles of a run, without those of the launch.
fn cycles(line: &str) -> f64 {
    let report = timed(line).success().json();
    number(&report["cycles"]) - number(&report["counters"]["launch_cycles"])
}

#[track_caller]
fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is no number"))
}

/// The counters of the cache level called `name`.
fn level<'a>(report: &'a Value, name: &str) -> &'a Value {
    report["counters"]["levels"].as_array().unwrap().iter().find(|level| level["name"] == name).unwrap()
}
