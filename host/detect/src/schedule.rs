//! Seeded interleavings: other orders in which a launch's waves could have run.

use fastrand::Rng;
use wavetank_core::dispatch::Workgroup;
use wavetank_core::kernel::{Instruction, Segment};
use wavetank_core::launch::Launch;
use wavetank_core::observe::{Attention, Observer, Step};

use crate::site::ends_wave;

/// While this many workgroups run, none is held back, since that would bring in more.
const CROWD: usize = 96;
/// The turns in which a worker that finds all waiting starts about [`CROWD`] workgroups.
const GATHERING: u32 = 11;
/// The most times that one wave is interrupted. After that it runs freely, so a deadlock can be proved.
const INTERRUPTIONS: u32 = 24;

/// An observer, shown the interleaving that a seed picks.
///
/// With seed 0 each wave runs for as long as it can, in order. With seed 1 the last goes first. The others hold
/// waves back at random, most often next to atomics.
pub struct Scheduled<'a, O> {
    /// The observer.
    pub observer: O,
    launch: &'a Launch<'a>,
    seed: u64,
    rng: Rng,
    groups: Vec<Vec<Pace>>,
    slot: usize,
    running: usize,
}

#[derive(Clone, Copy)]
struct Pace {
    /// The turns that the wave has yet to sit out.
    hold: u32,
    interruptions: u32,
    /// Whether it is to run its next access, having been held before it.
    is_due: bool,
    after_atomic: bool,
    has_ended: bool,
}

impl<'a, O> Scheduled<'a, O> {
    /// Schedules one run of `launch`.
    pub fn new(launch: &'a Launch<'a>, seed: u64, observer: O) -> Self {
        Self { observer, launch, seed, rng: Rng::with_seed(seed), groups: Vec::new(), slot: 0, running: 0 }
    }

    fn holds_back(&mut self, step: &Step<'_>) -> bool {
        let (kernel, waves) = (self.launch.kernel(), &mut self.groups[self.slot]);
        let pace = &mut waves[step.wave() as usize];
        let Instruction::Access { index } = *step.instruction() else {
            pace.has_ended |= ends_wave(step);
            self.running -= usize::from(pace.has_ended && waves.iter().all(|pace| pace.has_ended));
            return false;
        };
        let access = &kernel.accesses[index as usize];
        if matches!(access.segment, Segment::Private | Segment::Spill | Segment::ReadOnly) {
            return false;
        }
        let is_atomic = kernel.orders[access.order as usize].is_atomic();
        let odds = if is_atomic || pace.after_atomic { 2 } else { 6 };
        if !pace.is_due && pace.interruptions > 0 && self.running < CROWD && self.rng.u32(..odds) == 0 {
            let longest = 1 << self.rng.u32(..5);
            (pace.hold, pace.interruptions) = (self.rng.u32(1..=longest), pace.interruptions - 1);
        }
        pace.is_due = pace.hold > 0;
        pace.hold = pace.hold.saturating_sub(1);
        pace.after_atomic = is_atomic;
        pace.is_due
    }
}

impl<O: Observer> Observer for Scheduled<'_, O> {
    fn start(&mut self, slot: usize, group: &Workgroup) {
        self.observer.start(slot, group);
        if self.seed == 0 {
            return;
        }
        let waves = group.extent.workitems().div_ceil(self.launch.kernel().wave_size.lanes());
        let company = self.launch.grid().workgroup_count().min(CROWD as u64) as usize;
        let later = company.saturating_sub(self.running + 1) as u32;
        let wait = if self.seed == 1 { 2 * later } else { self.rng.u32(..=later.min(2 * GATHERING)) };
        let pace = |wave| {
            let own = if self.seed == 1 { waves - 1 - wave } else { self.rng.u32(..waves.min(4)) };
            let hold = if self.running < CROWD { wait + own + later.min(GATHERING) } else { 0 };
            let interruptions = if self.seed == 1 { 0 } else { INTERRUPTIONS };
            Pace { hold, interruptions, is_due: true, after_atomic: false, has_ended: false }
        };
        let paces = (0..waves).map(pace).collect();
        self.groups.resize(self.groups.len().max(slot + 1), Vec::new());
        self.groups[slot] = paces;
        self.running += 1;
    }

    fn turn(&mut self, slot: usize) -> u32 {
        self.slot = slot;
        self.observer.turn(slot)
    }

    #[inline]
    fn before(&mut self, step: &Step<'_>) -> Attention {
        if self.seed != 0 && self.holds_back(step) { Attention::Pause } else { self.observer.before(step) }
    }
}
