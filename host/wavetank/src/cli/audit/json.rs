//! An audit for scripts. `docs/audit.md` lists the keys.

use serde_json::{Map, Value, json};
use wavetank::Error;
use wavetank::audit::{Fate, Mutant};
use wavetank::device::spelling;
use wavetank::explore::Platform;

use super::Report;
use super::text::GROUNDS;
use crate::cli::Status;

pub fn all(status: Status, reports: Vec<Value>, skipped: &[(&Platform, Error)]) -> Value {
    let skipped = skipped.iter().map(|(platform, reason)| {
        json!({ "device": platform.device.name(), "mode": platform.mode_name(), "reason": reason.message })
    });
    json!({ "verdict": verdict(status), "audits": reports, "skipped": Vec::from_iter(skipped), "rests_on": GROUNDS })
}

pub fn report(report: &Report) -> Value {
    let families = report.tests.iter().map(|(family, &count)| (family.name().to_owned(), count.into()));
    json!({
        "device": report.platform.device.name(),
        "mode": report.platform.mode_name(),
        "source": report.source,
        "verdict": verdict(report.status()),
        "tests": report.tests.values().sum::<usize>(),
        "families": Map::from_iter(families),
        "failures": Vec::from_iter(report.failures.iter().map(|case| case.name())),
        "incomplete": Vec::from_iter(report.incomplete.iter().map(|(case, _)| case.name())),
        "counterexample": counterexample(report),
        "mutants": Vec::from_iter(report.mutants.iter().map(|(each, fate)| mutant(report, *each, fate))),
    })
}

fn verdict(status: Status) -> &'static str {
    match status {
        Status::Success => "pass",
        Status::Incomplete => "incomplete",
        _ => "unsound",
    }
}

fn counterexample(report: &Report) -> Option<Value> {
    let (subject, (ending, trace)) = (&report.failures.first()?.subject, report.counterexample.as_ref()?);
    let sequences = subject.operations().map(|op| {
        (spelling::operation(op), spelling::sequence(report.platform.machine(), op, &report.sequences[op]).into())
    });
    Some(json!({
        "name": subject.test.name,
        "text": subject.test.to_string(),
        "sequences": Map::from_iter(sequences),
        "kind": ending.kind(),
        "ending": ending.text(&subject.test),
        "trace": trace,
    }))
}

fn mutant(report: &Report, mutant: Mutant, fate: &Fate) -> Value {
    let (result, key, detail) = match fate {
        Fate::Caught(case) => ("caught", "test", json!(case.name())),
        Fate::Inert(reason) => ("no-effect", "reason", json!(reason)),
        Fate::Survived(tests) => ("survived", "tests", json!(tests)),
        Fate::Incomplete(limit) => ("incomplete", "reason", json!(limit.to_string())),
    };
    json!({ "site": mutant.site(), "dropped": mutant.dropped(report.platform.machine()), "result": result, key: detail })
}
