//! A profile in words and short numbers, once for the terminal and the page.

use super::{Line, Profile};
use crate::sim::{LevelCounters, StallCycles, Summary};

/// A resource that is busy for this share of the time is what bounds a launch.
const SATURATED: f64 = 0.65;

/// `1234567` as `1,234,567`.
pub fn count(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

/// `2097152` as `2.00 MiB`.
pub fn bytes(number: u64) -> String {
    indicatif::BinaryBytes(number).to_string()
}

/// `0.253` as `25%`, and nothing as a dash.
pub fn percent(share: impl Into<Option<f64>>) -> String {
    share.into().map_or("-".into(), |share| format!("{:.0}%", share * 100.0))
}

/// `part` as a share of `whole`.
pub fn share(part: u64, whole: u64) -> f64 {
    part as f64 / whole.max(1) as f64
}

/// A time with three or four digits.
pub fn seconds(seconds: f64) -> String {
    let (scale, unit) =
        [(1.0, "s"), (1e3, "ms")].into_iter().find(|(scale, _)| seconds * scale >= 1.0).unwrap_or((1e6, "µs"));
    format!("{:.*} {unit}", if seconds * scale < 100.0 { 2 } else { 1 }, seconds * scale)
}

/// The causes of some stalls with their shares, largest first, as far as they matter.
pub fn causes(stalls: &StallCycles) -> String {
    let mut causes = Vec::from_iter(StallCycles::NAMES.into_iter().zip(stalls.all()));
    causes.sort_by_key(|&(_, cycles)| std::cmp::Reverse(cycles));
    causes.retain(|&(_, cycles)| share(cycles, stalls.total()) >= 0.05);
    match causes[..] {
        [(only, _)] => only.into(),
        _ => Vec::from_iter(
            causes.iter().map(|&(name, cycles)| format!("{name} {}", percent(share(cycles, stalls.total())))),
        )
        .join(", "),
    }
}

impl Summary {
    /// Its time on the device.
    pub fn time(&self) -> String {
        let launch = seconds(self.device_seconds * share(self.counters.launch_cycles, self.cycles));
        format!("{} ({} cycles), of which {launch} to launch", seconds(self.device_seconds), count(self.cycles))
    }

    /// How far that can be trusted.
    pub fn trust(&self) -> String {
        match &self.calibration {
            Some(against) => format!("compared with published figures for {against}"),
            None => "uncalibrated: this config has been compared with no published measurement".into(),
        }
    }
}

impl Profile {
    /// What decided its time, in a few words.
    pub fn bound(&self) -> String {
        let (counters, [used, all]) = (&self.summary.counters, self.compute_units);
        match self.loads.first().filter(|load| load.busy >= SATURATED) {
            _ if counters.launch_cycles > self.summary.cycles / 2 => "the cost of a launch".into(),
            Some(load) if used < all => format!("{}, on too few compute units", load.resource),
            Some(load) => load.resource.clone(),
            None => match counters.instructions.stall_cycles.largest() {
                (cause, cycles) if cycles > counters.instructions.issue_cycles => format!("latency ({cause})"),
                _ => "too few waves to fill the SIMDs".into(),
            },
        }
    }

    /// Its main facts, each with a label.
    pub fn facts(&self) -> Vec<(&'static str, String)> {
        let (occupancy, counters, [used, all]) =
            (&self.summary.occupancy, &self.summary.counters.instructions, self.compute_units);
        let loads = self.loads.iter().filter(|load| load.busy >= 0.005).take(4);
        let loads = Vec::from_iter(loads.map(|load| format!("{} {}", load.resource, percent(load.busy))));
        let stalled = share(counters.stall_cycles.total(), self.summary.counters.wave_cycles);
        let mut facts = vec![
            ("time", self.summary.time()),
            ("bound by", self.bound()),
            ("busiest", if loads.is_empty() { "nothing was busy".into() } else { loads.join(", ") }),
            (
                "occupancy",
                format!(
                    "{} of {} wave slots, limited by {} ({} registers, {} of LDS)",
                    occupancy.waves,
                    occupancy.wave_slots,
                    occupancy.limit,
                    occupancy.registers,
                    bytes(occupancy.lds_bytes.into()),
                ),
            ),
            (
                "achieved",
                format!("{} of the slots, on {used} of {all} compute units", percent(self.achieved_occupancy)),
            ),
            ("lanes", format!("{} active in vector arithmetic", percent(self.lane_utilisation))),
            ("stalled", format!("{} of the waves' time: {}", percent(stalled), causes(&counters.stall_cycles))),
        ];
        if counters.lds_cycles > 0 {
            let (conflicts, all) = (counters.lds_conflict_cycles, counters.lds_cycles);
            facts.push(("LDS", format!("{} of {} bank cycles are conflicts", count(conflicts), count(all))));
        }
        if self.warm {
            facts.push(("start", "the buffers are in the last-level cache, as in a repeated launch".into()));
        }
        facts.push(("device", self.summary.trust()));
        facts
    }

    /// The caches that were used, and memory.
    pub fn levels(&self) -> impl Iterator<Item = &LevelCounters> {
        let counters = &self.summary.counters;
        Some(&counters.scalar_cache).filter(|scalar| scalar.traffic.reads > 0).into_iter().chain(&counters.levels)
    }

    /// The rate at which `level` moved bytes while waves ran.
    pub fn rate(&self, level: &LevelCounters) -> String {
        let summary = &self.summary;
        let running = summary.device_seconds * share(summary.cycles - summary.counters.launch_cycles, summary.cycles);
        format!(
            "{} GB/s",
            count(((level.traffic.read_bytes + level.traffic.written_bytes) as f64 / running / 1e9).round() as u64)
        )
    }
}

impl Line {
    /// How badly its lanes met in the LDS.
    pub fn conflict_factor(&self) -> String {
        let (all, conflicts) = (self.counters.lds_cycles, self.counters.lds_conflict_cycles);
        format!("{:.1}x the cycles", share(all, all - conflicts))
    }

    /// How badly its lanes were spread in memory.
    pub fn spread_factor(&self) -> String {
        let (all, excess) = (self.counters.requests, self.counters.uncoalesced_requests);
        format!("{:.1}x the requests", share(all, all - excess))
    }
}

/// Rows that compare `profiles`, with a cell for each after a heading.
pub fn comparison(profiles: &[Profile]) -> Vec<Vec<String>> {
    let best = profiles.iter().map(|profile| profile.summary.device_seconds).fold(f64::INFINITY, f64::min);
    let row = |heading: &str, cell: &dyn Fn(&Profile) -> String| {
        [heading.into()].into_iter().chain(profiles.iter().map(cell)).collect()
    };
    let level = |profile: &Profile, name: &str| {
        profile.summary.counters.levels.iter().find(|level| level.name == name).cloned()
    };
    vec![
        row("", &|profile| profile.device.clone()),
        row("time", &|profile| seconds(profile.summary.device_seconds)),
        row("against the fastest", &|profile| format!("{:.2}x", profile.summary.device_seconds / best)),
        row("bound by", &Profile::bound),
        row("occupancy", &|profile| {
            let occupancy = &profile.summary.occupancy;
            format!("{}/{} ({})", occupancy.waves, occupancy.wave_slots, occupancy.limit)
        }),
        row("active lanes", &|profile| percent(profile.lane_utilisation)),
        row("first-level hits", &|profile| percent(profile.summary.counters.levels[0].traffic.hit_rate())),
        row("L2 hits", &|profile| percent(level(profile, "l2").and_then(|level| level.traffic.hit_rate()))),
        row("memory traffic", &|profile| {
            bytes(level(profile, "memory").map_or(0, |level| level.traffic.read_bytes + level.traffic.written_bytes))
        }),
        row("LDS conflict cycles", &|profile| count(profile.summary.counters.instructions.lds_conflict_cycles)),
        row("calibrated", &|profile| if profile.summary.calibration.is_some() { "yes" } else { "uncalibrated" }.into()),
    ]
}
