//! Profiles for the terminal.

use wavetank::profile::words::{self, bytes, causes, count, percent, share};
use wavetank::profile::{Line, Profile};
use wavetank::report::{Quotes, abridged};
use wavetank::sim::Counters;

use crate::cli::table::Table;

/// A quoted line is cut to this many characters.
const QUOTE: usize = 72;

/// Each of `profiles`, with its `top` lines under each heading, and then how they compare.
pub fn report(kernel: &str, profiles: &[Profile], sources: &Quotes, top: usize) -> String {
    let mut tables = Vec::new();
    for profile in profiles {
        let mut facts = Table::default();
        facts.line(format!("`{kernel}` on {}", profile.device));
        profile.facts().into_iter().for_each(|(label, fact)| facts.row([format!("  {label}"), fact]));
        tables.extend([facts, traffic(profile)]);

        let stalls = profile.summary.counters.instructions.stall_cycles.total();
        let listing = |heading, measure: fn(&Counters) -> u64, detail: &dyn Fn(&Line) -> String| {
            let (mut table, lines) = (Table::default(), profile.worst(measure));
            table.line(heading);
            for line in lines.iter().take(top) {
                let cells = [format!("  {}", count(measure(&line.counters))), detail(line), line.place.to_string()];
                table.row(cells.into_iter().chain([abridged(sources.text(&line.place), QUOTE)]));
            }
            (!lines.is_empty() && top > 0).then_some(table)
        };
        tables.extend(listing("Stall cycles", |counters| counters.stall_cycles.total(), &|line| {
            let own = &line.counters.stall_cycles;
            format!("{:>4}   {}", percent(share(own.total(), stalls)), causes(own))
        }));
        tables.extend(listing("Bank conflict cycles", |counters| counters.lds_conflict_cycles, &Line::conflict_factor));
        tables.extend(listing("Uncoalesced requests", |counters| counters.uncoalesced_requests, &Line::spread_factor));
        tables.extend(listing("Atomic contention cycles", |counters| counters.atomic_contention_cycles, &|line| {
            format!("{:.0} for each access", share(line.counters.atomic_contention_cycles, line.counters.accesses))
        }));
    }
    if profiles.len() > 1 {
        let comparison = tables.push_mut(Table::default());
        words::comparison(profiles).into_iter().for_each(|row| comparison.row(row));
    }
    Vec::from_iter(tables.iter().map(Table::to_string)).join("\n")
}

fn traffic(profile: &Profile) -> Table {
    let mut table = Table::default();
    table.row(["Traffic", "requests", "hits", "read", "written", "rate", ""]);
    for level in profile.levels() {
        let upkeep = [(level.traffic.invalidations, "invalidations"), (level.traffic.write_backs, "write-backs")];
        let upkeep =
            upkeep.into_iter().filter(|&(times, _)| times > 0).map(|(times, what)| format!("{} {what}", count(times)));
        table.row([
            format!("  {}", level.name),
            count(level.traffic.reads + level.traffic.writes + level.traffic.atomics),
            percent(level.traffic.hit_rate()),
            bytes(level.traffic.read_bytes),
            bytes(level.traffic.written_bytes),
            profile.rate(level),
            Vec::from_iter(upkeep).join(", "),
        ]);
    }
    table
}
