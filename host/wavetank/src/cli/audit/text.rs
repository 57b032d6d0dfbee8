//! An audit for people.

use wavetank::audit::Fate;
use wavetank::device::spelling;
use wavetank::explore::Ending;
use wavetank::report::counted;
use wavetank_core::legalizer::{MemoryOp, OpKind, Sequence};

use super::{Report, title};
use crate::cli::Status;
use crate::cli::search::{indented, trace_text};
use crate::cli::table::Table;

/// What a pass rests on.
pub const GROUNDS: [&str; 3] = [
    "The tests are bounded: they have at most four threads, of a few loads, stores and atomics each.",
    "The hardware is wavetank's model, with the assumptions that its manual lists. No GPU was asked.",
    "The sequences are the legalizer's. No later compiler pass, which may merge or delete waits, was run.",
];

pub fn grounds() -> String {
    format!("\nWhat a pass rests on:\n{}", indented(&GROUNDS.join("\n")))
}

/// The verdict, and under it the evidence. A counterexample is only named unless it is wanted `in_full`.
pub fn report(report: &Report, in_full: bool) -> String {
    let tests = counted(report.tests.values().sum::<usize>(), "test");
    let verdict = match (report.failures.len(), report.incomplete.first()) {
        (0, None) => format!("passes {tests}"),
        (0, Some((case, limit))) => {
            format!("incomplete in {} of {tests}, first in {}: {limit}", report.incomplete.len(), case.name())
        }
        (failed, _) => format!("UNSOUND, fails {failed} of {tests}, the smallest being {}", report.failures[0].name()),
    };
    let evidence = match report.status() {
        Status::Fault if in_full => counterexample(report),
        _ => (!report.mutants.is_empty()).then(|| mutants(report)),
    };
    let evidence = evidence.map(|evidence| format!("\n{}\n", indented(&evidence))).unwrap_or_default();
    format!("{}, {}: {verdict}\n{evidence}", title(report.platform), report.source)
}

fn counterexample(report: &Report) -> Option<String> {
    let (subject, (ending, trace)) = (&report.failures.first()?.subject, report.counterexample.as_ref()?);
    let mut sequences = Table::default();
    // A bare plain access says nothing, and each thread ends with some that the test does not show.
    let is_bare =
        |op: &&MemoryOp| !op.is_atomic() && op.kind != OpKind::Barrier && report.sequences[op] == Sequence::default();
    for op in subject.operations().filter(|op| !is_bare(op)) {
        let steps = spelling::sequence(report.platform.machine(), op, &report.sequences[op]);
        sequences.row([spelling::operation(op), if steps.is_empty() { "nothing".into() } else { steps.join("; ") }]);
    }
    let claim = match ending {
        Ending::Final(_) => "The language forbids this, and here is a run that ends in it:",
        _ => "The language says that every run ends, but here",
    };
    let (test, run) = (&subject.test, indented(&trace_text(trace)));
    Some(format!(
        "{test}\nIts operations become:\n{}\n{claim} {}\n{run}",
        indented(&sequences.to_string()),
        ending.text(test)
    ))
}

fn mutants(report: &Report) -> String {
    let mut table = Table::default();
    table.row(["in each", "without", "result"]);
    for (mutant, fate) in &report.mutants {
        let result = match fate {
            Fate::Caught(case) => format!("fails {}", case.name()),
            Fate::Inert(reason) => format!("no test can fail: {reason}"),
            Fate::Survived(tests) => format!("no test fails, of the {tests} that it changes"),
            Fate::Incomplete(limit) => format!("incomplete: {limit}"),
        };
        table.row([mutant.site(), mutant.dropped(report.platform.machine()), result]);
    }
    let caught = report.mutants.iter().filter(|(_, fate)| matches!(fate, Fate::Caught(_))).count();
    format!("{table}{caught} of {} caught", counted(report.mutants.len(), "mutant"))
}
