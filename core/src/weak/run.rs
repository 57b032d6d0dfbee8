//! A weak run, from the first workgroup to the last write-back.

use super::habits::Habits;
use super::mischief::Mischief;
use super::random::Random;
use super::roster::{Rank, Roster};
use super::seating::{Spot, Spots};
use super::stall::Vigil;
use super::turn::Burst;
use super::{Memory, Plan};
use crate::carve::{Carver, chunks_for};
use crate::dispatch::{Dispatcher, Slot, Unit};
use crate::fast::Stop;
use crate::hierarchy::{Listener, Model, Stale, Status, Storage, Transition};
use crate::memory::AddressSpace;
use crate::simd::Level;

/// The window narrows while more waves than these spin.
const MOST_SPINNING: u32 = 12;

/// How a run stands after some steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// It has more to do.
    Running,
    /// Waves were spinning on this read, and only emptying the caches let them go on. The run can go on too, and
    /// reports no second one.
    StaleSpin(Stale),
    /// No wave can ever progress, whatever the caches do.
    Deadlock,
    /// Every wave has ended.
    Finished,
}

/// A launch in progress.
pub struct Run<'a> {
    pub(super) plan: &'a Plan<'a>,
    pub(super) model: Model<'a>,
    pub(super) dispatcher: Dispatcher<'a>,
    pub(super) habits: Habits,
    pub(super) random: Random,
    pub(super) spots: Spots<'a>,
    pub(super) roster: Roster<'a>,
    pub(super) mischief: Mischief<'a>,
    pub(super) vigil: Vigil,
    /// Turns so far. A long one counts as several.
    pub(super) now: u64,
    pub(super) steps: u64,
    pub(super) burst: Burst,
    /// The workgroups that have a wave which has not ended.
    pub(super) running: u32,
    /// How many of those there usually are, and how many there must be because they seem to wait for more.
    window: u32,
    pub(super) needed: u32,
    /// The slots that have ever been used, and a stack of those that are free again.
    pub(super) slots_used: u32,
    free_slots: &'a mut [u32],
    free_count: usize,
}

impl<'a> Run<'a> {
    /// The chunks that the scheduler needs for itself.
    pub(super) fn chunks(plan: &Plan<'_>) -> usize {
        let sizes = plan.setup.sizes();
        chunks_for::<Spot>(plan.seating.most_spots(&plan.hardware) as usize)
            + Roster::chunks(sizes.waves)
            + Mischief::chunks(sizes.requests)
            + chunks_for::<u32>(sizes.groups)
    }

    /// A run in new `storage`, on the `space` that `plan` was made for. No other thread may use that.
    ///
    /// # Panics
    /// If `storage` or `units` is smaller than `plan` says.
    pub fn new(
        plan: &'a Plan<'a>,
        storage: Storage<'a>,
        units: &'a mut [Unit],
        space: AddressSpace<'a>,
        level: Level,
    ) -> Self {
        let (sizes, mut carver) = (plan.setup.sizes(), Carver(storage.chunks));
        let mut random = Random::new(plan.options.seed);
        let habits = Habits::draw(&mut random);
        let habits = if plan.options.memory == Memory::Sequential { habits.sequential() } else { habits };
        let table = carver.take(plan.seating.most_spots(&plan.hardware) as usize);
        let spots = plan.seating.choose(&plan.hardware, &habits, &mut random, table);
        let mut run = Self {
            plan,
            dispatcher: Dispatcher::new(&plan.hardware.shape, &plan.program.launch, &mut units[..spots.units as usize]),
            roster: Roster::new(sizes.waves, &mut carver),
            mischief: Mischief::new(sizes.requests, &mut carver),
            free_slots: carver.take(sizes.groups),
            model: Model::new(&plan.setup, Storage { chunks: carver.0, ..storage }, space, level),
            habits,
            random,
            spots,
            vigil: Vigil::NEW,
            now: 0,
            steps: 0,
            burst: Burst::default(),
            running: 0,
            window: 0,
            needed: 0,
            slots_used: 0,
            free_count: 0,
        };
        run.window = run.usual_window();
        run
    }

    /// Takes up to `turns` turns, each of a bounded length. How the turns are divided among calls makes no difference.
    /// Once the run has ended in any way, global memory holds all that waves have written.
    pub fn step(&mut self, turns: u32, listener: &mut dyn Listener) -> Result<Progress, Stop> {
        let mut progress = Ok(Progress::Running);
        for _ in 0..turns {
            progress = self.advance(listener);
            if !matches!(progress, Ok(Progress::Running)) {
                break;
            }
        }
        if !matches!(progress, Ok(Progress::Running | Progress::StaleSpin(_))) {
            self.settle(listener);
        }
        progress
    }

    /// Lets every request take effect and writes the caches back, as for a run that is given up.
    pub fn settle(&mut self, listener: &mut dyn Listener) {
        while self.release_one(listener) {}
        self.apply(Transition::Flush, listener);
    }

    /// The waves, queues and caches.
    pub fn model(&self) -> &Model<'a> {
        &self.model
    }

    /// How far the launch has come, and its running workgroups.
    pub fn residents(&mut self) -> (&Dispatcher<'a>, impl Iterator<Item = Slot<'_>>) {
        (&self.dispatcher, self.model.slots().take(self.slots_used as usize).filter(|slot| slot.group.is_running()))
    }

    /// The instructions that waves have run.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    #[inline]
    fn advance(&mut self, listener: &mut dyn Listener) -> Result<Progress, Stop> {
        self.now += 1;
        if self.is_probing() {
            return self.probe(listener);
        }
        let wanted = self.running < self.window.max(self.needed)
            && (self.roster.len() == 0 || self.random.happens(self.habits.start));
        if wanted && self.start_workgroup(listener) {
            return Ok(Progress::Running);
        }
        if self.running == 0 {
            // Only requests are left, and the slots that they hold.
            return Ok(if self.release_one(listener) { Progress::Running } else { Progress::Finished });
        }
        self.roam(listener)?;
        self.keep_vigil(listener);
        Ok(Progress::Running)
    }

    /// Applies a transition that cannot fault.
    #[inline(always)]
    pub(super) fn apply(&mut self, transition: Transition, listener: &mut dyn Listener) {
        let applied = self.model.apply(transition, listener);
        debug_assert!(applied.is_ok());
    }

    fn usual_window(&self) -> u32 {
        (self.habits.window / self.plan.setup.waves_per_group() as u32).max(2)
    }

    /// The waves in slot `group`.
    #[inline(always)]
    pub(super) fn waves_of(&self, group: u32) -> core::ops::Range<u32> {
        let waves = self.plan.setup.waves_per_group() as u32;
        group * waves..(group + 1) * waves
    }

    #[inline(always)]
    pub(super) fn group_of(&self, wave: u32) -> u32 {
        wave / self.plan.setup.waves_per_group() as u32
    }

    pub(super) fn has_free_slot(&self) -> bool {
        self.free_count > 0 || (self.slots_used as usize) < self.free_slots.len()
    }

    fn start_workgroup(&mut self, listener: &mut dyn Listener) -> bool {
        let Some(placement) = self.has_free_slot().then(|| self.dispatcher.dispatch()).flatten() else { return false };
        let group = if self.free_count > 0 {
            self.free_count -= 1;
            self.free_slots[self.free_count]
        } else {
            self.slots_used += 1;
            self.slots_used - 1
        };
        self.apply(Transition::Start { group, placement }, listener);
        let spots = self.spots.around(placement.unit, &mut self.random);
        // Neighbouring waves mostly sit apart, where they can disagree.
        let (mut spot, apart) = (self.random.below(spots.len() as u32), self.random.below(4) != 0);
        for wave in self.waves_of(group) {
            if self.model.status(wave) != Status::Finished {
                spot = if apart { (spot + 1) % spots.len() as u32 } else { self.random.below(spots.len() as u32) };
                self.apply(Transition::Seat { wave, path: spots[spot as usize].path }, listener);
                self.model.set_unit(wave, spots[spot as usize].unit);
                let rank = self.draw_rank();
                self.roster.enrol(wave, rank);
            }
        }
        self.running += 1;
        self.vigil.note_turnover(self.now);
        if self.dispatcher.undispatched() == 0 {
            // The last workgroups often read what all others wrote.
            self.mischief.refill();
        }
        true
    }

    /// Notes that `wave` was the last of its workgroup to end.
    pub(super) fn end_workgroup(&mut self, wave: u32) {
        (self.running, self.needed) = (self.running - 1, 0);
        // Each hand-off in a queue of waves costs a turn of all that spin, so such a queue is kept short.
        let window = if self.roster.spinning() > MOST_SPINNING { self.window - 1 } else { self.window + 1 };
        self.window = window.clamp(2, self.usual_window());
        self.vigil.note_turnover(self.now);
        self.retire_if_idle(wave);
    }

    pub(super) fn draw_rank(&mut self) -> Rank {
        if self.random.happens(self.habits.slow) { Rank::Slow } else { Rank::Quick }
    }

    /// Gives back the slot and the unit of the workgroup that `wave` was in, if nothing of it is left.
    #[inline]
    pub(super) fn retire_if_idle(&mut self, wave: u32) {
        let group = self.group_of(wave);
        if self.model.is_idle(group) {
            self.dispatcher.retire(self.model.group(group).group.placement);
            self.free_slots[self.free_count] = group;
            self.free_count += 1;
        }
    }
}
