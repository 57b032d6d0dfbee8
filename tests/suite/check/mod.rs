//! `wavetank check`.

mod command;
mod correct;
mod findings;
mod random;
mod rules;

use serde_json::Value;

use crate::support::{Run, wavetank};

/// Runs `check` in the repository's root, on a file under `tests/kernels/check`.
fn check(line: &str) -> Run {
    wavetank(shlex::split(&format!("check tests/kernels/check/{line}")).unwrap())
}

fn kinds(report: &Value) -> Vec<&str> {
    report["findings"].as_array().unwrap().iter().map(|finding| finding["kind"].as_str().unwrap()).collect()
}
