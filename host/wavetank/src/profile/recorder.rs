//! Listens to a timed run, and keeps its worst conflicts and its timeline.

use std::ops::Range;

use rustc_hash::FxHashMap;
use serde::Serialize;
use wavetank_core::timed::{Conflict, Listener, Phases, Stall};

use crate::sim::{Program, StallCycles, Timing};

/// A timeline has at most this many waves and stalls, which is about what a browser takes with ease.
pub const MAX_SPANS: usize = 500_000;
/// Shorter stalls are left out of it.
const MIN_STALL_CYCLES: u64 = 16;

/// One wave's access to LDS, in which lanes wanted different words of one bank.
#[derive(Clone, Debug, Serialize)]
pub struct BankConflict {
    /// The cycles that conflicts added.
    pub cycles: u32,
    /// Bytes per lane.
    pub bytes: u32,
    /// Whether it is an atomic, whose lanes conflict even on one word.
    pub atomic: bool,
    /// Each active lane, with its address.
    pub lanes: Vec<(u32, u32)>,
    /// The lanes that are served together.
    #[serde(skip)]
    pub phases: Phases,
}

impl BankConflict {
    /// Whether it has the same lanes at the same distances.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        let pattern = |conflict: &Self| {
            let origin = conflict.lanes[0].1;
            conflict.lanes.iter().map(|&(lane, address)| (lane, address.wrapping_sub(origin))).collect::<Vec<_>>()
        };
        (self.bytes, self.cycles) == (other.bytes, other.cycles) && pattern(self) == pattern(other)
    }
}

/// What a wave did for some cycles.
#[derive(Debug)]
pub(super) struct Span<Stalled> {
    pub wave: usize,
    pub cycles: Range<u64>,
    pub activity: Activity<Stalled>,
}

#[derive(Debug)]
pub(super) enum Activity<Stalled> {
    Lived { workgroup: u64 },
    Stalled(Stalled),
}

/// The first spans of a run. A stall has the name of its cause, and its index among the profile's lines.
#[derive(Debug)]
pub(super) struct Timeline {
    pub spans: Vec<Span<(&'static str, usize)>>,
    /// See [`Timing::places`].
    pub places: Vec<[u32; 3]>,
    pub clock_mhz: u32,
}

pub(super) struct Recorder {
    conflicts: FxHashMap<u32, BankConflict>,
    spans: Option<Vec<Span<(Stall, u32)>>>,
}

impl Recorder {
    pub fn new(traced: bool) -> Self {
        Self { conflicts: FxHashMap::default(), spans: traced.then(Vec::new) }
    }

    /// The worst conflict of instruction `pc`.
    pub fn take_conflict(&mut self, pc: u32) -> Option<BankConflict> {
        self.conflicts.remove(&pc)
    }

    /// `line_of` has the line of each instruction.
    pub fn timeline(self, program: &Program, timing: &Timing, line_of: &[usize]) -> Option<Timeline> {
        let kernel = program.kernel();
        let spans = self.spans?.into_iter().map(|Span { wave, cycles, activity }| {
            let activity = match activity {
                Activity::Lived { workgroup } => Activity::Lived { workgroup },
                Activity::Stalled((why, pc)) => {
                    let mut one = StallCycles::default();
                    one.add(&kernel, pc as usize, why, 1);
                    Activity::Stalled((one.largest().0, line_of[pc as usize]))
                }
            };
            Span { wave, cycles, activity }
        });
        Some(Timeline {
            spans: spans.collect(),
            places: timing.places.clone(),
            clock_mhz: program.device().config().clock_mhz,
        })
    }

    fn record(&mut self, wave: usize, cycles: Range<u64>, activity: Activity<(Stall, u32)>) {
        if let Some(spans) = self.spans.as_mut().filter(|spans| spans.len() < MAX_SPANS) {
            spans.push(Span { wave, cycles, activity });
        }
    }
}

impl Listener for Recorder {
    fn lived(&mut self, wave: usize, workgroup: u64, cycles: Range<u64>) {
        self.record(wave, cycles, Activity::Lived { workgroup });
    }

    fn stalled(&mut self, wave: usize, pc: u32, why: Stall, cycles: Range<u64>) {
        if cycles.end - cycles.start >= MIN_STALL_CYCLES {
            self.record(wave, cycles, Activity::Stalled((why, pc)));
        }
    }

    fn conflicted(&mut self, &Conflict { pc, cycles, lanes, addresses, bytes, atomic, phases }: &Conflict<'_>) {
        let lanes = (0..64).filter(|lane| lanes >> lane & 1 == 1).map(|lane| (lane, addresses[lane as usize] as u32));
        self.conflicts
            .insert(pc, BankConflict { cycles, bytes, atomic, lanes: lanes.collect(), phases: phases.clone() });
    }
}
