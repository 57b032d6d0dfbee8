//! The source, with each line's counts beside it.

use std::collections::BTreeMap;

use maud::{Markup, html};

use super::banks::anchor;
use super::bar;
use crate::profile::words::{causes, count, percent, share};
use crate::profile::{Line, Profile};
use crate::report::Quotes;
use crate::sim::StallCycles;

/// The lines shown before and after each that ran.
const CONTEXT: u32 = 4;
/// A class for each of [`StallCycles::NAMES`].
const CLASSES: [&str; 6] = ["memory", "lds", "fence", "barrier", "issue", "dependency"];

fn cycles(line: &Line) -> u64 {
    line.counters.issue_cycles + line.counters.stall_cycles.total()
}

pub fn annotate(device: usize, profile: &Profile, sources: &Quotes) -> Markup {
    let (all, most) = (profile.lines.iter().map(cycles).sum(), profile.lines.iter().map(cycles).max().unwrap_or(0));
    html! {
        p.legend {
            "Waves' time:" span.work {} "issuing"
            @for (class, name) in CLASSES.into_iter().zip(StallCycles::NAMES) { span class=(class) {} (name) }
        }
        @for lines in profile.lines.chunk_by(|a, b| a.place.file == b.place.file) {
            @let file = &lines[0].place.file;
            .scroll { table.listing {
                tr { th colspan="2" { "time" } th { "conflict cycles" } th { "uncoalesced" } th {} th.file { (file.display()) } }
                @let rows = rows(lines, sources);
                @for (&number, line) in &rows {
                    @if number > 1 && rows.range(1..number).next_back().is_some_and(|(&before, _)| before + 1 < number) {
                        tr.gap { td colspan="5" {} td { "⋯" } }
                    }
                    tr data-line=(number) {
                        @if let Some(line) = line { (counts(device, line, all, most)) } @else { td colspan="4" {} }
                        td.line { @if number > 0 { (number) } }
                        @if number == 0 {
                            td.note { "code that the compiler gave no line" }
                        } @else {
                            td.text { (line.map_or(sources.line(file, number).unwrap_or_default(), |line| sources.text(&line.place))) }
                        }
                    }
                }
            } }
        }
    }
}

/// The lines of one file that ran, and those around them, by number.
fn rows<'a>(lines: &'a [Line], sources: &Quotes) -> BTreeMap<u32, Option<&'a Line>> {
    let mut rows = BTreeMap::new();
    for line in lines {
        let (file, number) = (&line.place.file, line.place.line);
        let near = number.saturating_sub(CONTEXT)..=number.saturating_add(CONTEXT);
        for near in near.filter(|&near| number > 0 && sources.line(file, near).is_some()) {
            rows.entry(near).or_insert(None);
        }
        rows.insert(number, Some(line));
    }
    rows
}

fn counts(device: usize, line: &Line, all: u64, most: u64) -> Markup {
    let (counters, stalls) = (&line.counters, &line.counters.stall_cycles);
    let parts = [("work", counters.issue_cycles)].into_iter().chain(CLASSES.into_iter().zip(stalls.all()));
    let detail = format!(
        "{} cycles issuing, {} stalled: {}",
        count(counters.issue_cycles),
        count(stalls.total()),
        causes(stalls)
    );
    html! {
        td.number { (percent(share(cycles(line), all))) }
        td title=(detail) { (bar(parts.map(|(class, cycles)| (class, share(cycles, most))))) }
        td.number { @if counters.lds_conflict_cycles > 0 {
            a href={ "#" (anchor(device, line)) } title=(line.conflict_factor()) { (count(counters.lds_conflict_cycles)) }
        } }
        td.number { @if counters.uncoalesced_requests > 0 { (line.spread_factor()) } }
    }
}
