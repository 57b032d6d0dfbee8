//! Results for people: herd7's report for one device, and a table for several.

use std::collections::BTreeSet;

use wavetank::explore::{Ending, Platform};
use wavetank_litmus::Race;

use super::{Cell, Row};
use crate::cli::search::{indented, trace_text};
use crate::cli::table::Table;

/// herd7's report of each test on the one device, followed by what herd7 has no words for.
pub fn reports(rows: &[&Row], traced: bool) -> String {
    let cells = rows.iter().flat_map(|row| row.cells.iter().flatten().map(move |cell| (row, cell)));
    let reports = cells.map(|(row, cell)| {
        let mut text = row.outcome(cell).to_string();
        text.extend(row.limit(cell).map(|limit| format!("Search incomplete: {limit}\n")));
        text.extend(row.allowed.race.map(|race| format!("Race {}\n", race_text(row, race))));
        text.extend(row.forbidden(cell).iter().map(|state| format!("Unsound: the language forbids {state}\n")));
        text.extend(cell.exploration.mishaps().map(|ending| format!("Warning: {}\n", ending.text(&row.test))));
        text.extend(row.test.notes.iter().map(|note| format!("Note: {note}\n")));
        if traced && cell.traces.is_empty() {
            text += "No trace: no run was found that gets there\n";
        }
        text + &traces(row, cell, "")
    });
    reports.collect::<Vec<_>>().join("\n")
}

/// A row for each test and a column for each device, which says how often the condition holds.
pub fn table(rows: &[&Row], platforms: &[Platform]) -> String {
    let (mut table, mut remarks, mut traced) = (Table::default(), Vec::new(), String::new());
    let names = || platforms.iter().map(|platform| platform.device.name());
    table.row(["test", "race", "language"].into_iter().chain(names()));
    for row in rows {
        let (test, allowed) = (&row.test, &row.allowed);
        let mut cells = vec![test.name.as_str()];
        cells.extend(match (allowed.race, allowed.cut_short) {
            (Some(_), _) => ["yes", "undefined"],
            (None, Some(_)) => ["incomplete"; 2],
            (None, None) => ["no", test.outcome(&allowed.states, false).observation()],
        });
        let mut said = BTreeSet::from_iter(test.notes.iter().map(|note| format!("{}: {note}", test.name)));
        for (cell, device) in row.cells.iter().zip(names()) {
            let mut remark = |text: String| said.insert(format!("{} on {device}: {text}", test.name));
            let cell = match cell {
                Ok(cell) => cell,
                Err(reason) => {
                    remark(format!("skipped: {reason}"));
                    cells.push("skipped");
                    continue;
                }
            };
            let incomplete = row.limit(cell).map(|limit| format!("incomplete: {limit}"));
            let unsound = row.forbidden(cell).into_iter().map(|state| format!("unsound: the language forbids {state}"));
            let mishaps = cell.exploration.mishaps().map(|ending| ending.text(test));
            incomplete.into_iter().chain(unsound).chain(mishaps).for_each(|text| _ = remark(text));
            let whole = cell.exploration.cut_short.is_none();
            cells.push(if whole { row.outcome(cell).observation() } else { "incomplete" });
            traced += &traces(row, cell, &format!(" of {} on {device}", test.name));
        }
        table.row(cells);
        remarks.extend(said.into_iter().map(|remark| remark + "\n"));
    }
    format!("{table}{}{}{traced}", if remarks.is_empty() { "" } else { "\n" }, remarks.concat())
}

fn traces(row: &Row, cell: &Cell, whose: &str) -> String {
    let titled = cell.traces.iter().map(|(ending, trace)| {
        let to = if matches!(ending, Ending::Final(_)) { " to" } else { ":" };
        format!("\nTrace{whose}{to} {}\n{}", ending.text(&row.test), indented(&trace_text(trace)))
    });
    titled.collect()
}

fn race_text(row: &Row, Race { variable, sites }: Race) -> String {
    let [first, second] = sites.map(|site| format!("P{} at line {}", site.thread, site.line));
    format!("on {} between {first} and {second}", row.test.variables[variable].name)
}
