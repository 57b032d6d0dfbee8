//! Results for scripts. `docs/litmus.md` lists the keys.

use std::path::PathBuf;

use serde_json::{Value, json};
use wavetank::Result;
use wavetank::explore::{Ending, Platform};
use wavetank_litmus::Race;

use super::{Cell, Row};

/// An entry for each file on each device, in the order given.
pub fn all(files: &[PathBuf], rows: &[Result<Row>], platforms: &[Platform]) -> Value {
    let mut tests = Vec::new();
    for (file, row) in files.iter().zip(rows) {
        for (column, platform) in platforms.iter().enumerate() {
            let (file, device) = (file.to_string_lossy(), platform.device.name());
            tests.push(match row.as_ref().map(|row| (row, &row.cells[column])) {
                Err(error) => json!({ "file": file, "device": device, "complete": false, "error": error }),
                Ok((_, Err(why))) => {
                    json!({ "file": file, "device": device, "complete": false, "skipped": why.message })
                }
                Ok((row, Ok(cell))) => entry(&file, device, row, cell),
            });
        }
    }
    json!({ "tests": tests })
}

fn entry(file: &str, device: &str, row: &Row, cell: &Cell) -> Value {
    let (test, outcome, limit) = (&row.test, row.outcome(cell), row.limit(cell));
    let race = |Race { variable, sites }| {
        let accesses = sites.map(|site| json!({ "thread": site.thread, "line": site.line }));
        json!({ "variable": test.variables[variable].name, "accesses": accesses })
    };
    let states = outcome.states.iter().map(|(state, satisfies)| json!({ "state": state, "satisfies": satisfies }));
    let traces = cell
        .traces
        .iter()
        .map(|(ending, trace)| json!({ "kind": ending.kind(), "ending": ending.text(test), "trace": trace }));
    json!({
        "file": file,
        "device": device,
        "name": test.name,
        "reachable": outcome.reachable(),
        "ok": outcome.ok(),
        "observation": outcome.observation(),
        "race": row.allowed.race.is_some(),
        "racing": row.allowed.race.map(race),
        "complete": limit.is_none(),
        "limit": limit,
        "states": Vec::from_iter(states),
        "forbidden": row.forbidden(cell),
        "warnings": Vec::from_iter(cell.exploration.mishaps().map(Ending::kind)),
        "notes": Vec::from_iter(test.notes.iter().map(ToString::to_string)),
        "placements": cell.exploration.placements,
        "explored": cell.exploration.states,
        "traces": Vec::from_iter(traces),
    })
}
