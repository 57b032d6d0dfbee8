//! Runs one thread's share of a launch.

use super::batch::Batch;
use super::coordinator::Ballot;
use super::turn::{run_in_gangs, run_waves};
use super::watch::Watch;
use super::{Coordinator, Resident, Several, Slots};
use crate::dispatch::Slot;
use crate::fault::Fault;
use crate::launch::Launch;
use crate::memory::{AddressSpace, FlatMemory};
use crate::observe::{Observed, Observer};
use crate::simd::{Level, with_simd};
use crate::wave::GANG_WAVES;

/// The steps after which a wave gives way at its next loop or call.
const TURN: u64 = 1 << 17;

/// What a worker's thread should do after reporting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next {
    /// Run again.
    Run,
    /// Run again, but first give other threads a chance: only they can help.
    Yield,
    /// Stop; nothing is left for this worker.
    Done,
    /// Stop every worker: no workgroup can ever progress.
    Deadlock,
}

/// Why a worker cannot go on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// A work-item faulted.
    Fault(Fault),
    /// Workgroups wait for each other, and [`Slots`] has no room for another.
    OutOfSlots,
}

/// How well workgroups are getting on, worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Progress {
    /// They go round a loop that only another workgroup can end.
    Stuck,
    /// They keep looking at a flag.
    Waiting,
    /// They seem to be computing.
    Busy,
}

/// One thread's share of a launch.
pub struct Worker<'a> {
    launch: &'a Launch<'a>,
    memory: FlatMemory<'a>,
    level: Level,
    turn: u64,
    batch: Batch<'a>,
    /// The slots that have ever been used, and the workgroups in them now.
    slots_used: usize,
    running: usize,
    /// How many workgroups may be running after the next round.
    allowed: usize,
    /// Rounds of computing since a workgroup last started or ended.
    busy_rounds: usize,
    /// Whether the last round began with the last slot.
    backwards: bool,
    /// Whether a workgroup has been found stuck since one last ended.
    was_stuck: bool,
    round: Round,
    waiting_ballot: Ballot,
    stuck_ballot: Ballot,
}

/// What happened since the last report.
struct Round {
    progress: Progress,
    changed_memory: bool,
    steps: u64,
}

impl Round {
    const NEW: Self = Self { progress: Progress::Stuck, changed_memory: false, steps: 0 };
}

impl<'a> Worker<'a> {
    /// A worker that uses the vector instructions of `level`. If there are several, every region of `space`
    /// must be [`contended`](crate::memory::Region::contended).
    pub fn new(launch: &'a Launch<'a>, space: AddressSpace<'a>, level: Level) -> Self {
        Self {
            launch,
            memory: FlatMemory::new(space),
            level,
            turn: TURN,
            batch: Batch::new(launch),
            slots_used: 0,
            running: 0,
            allowed: 1,
            busy_rounds: 0,
            backwards: false,
            was_stuck: false,
            round: Round::NEW,
            waiting_ballot: Ballot::default(),
            stuck_ballot: Ballot::default(),
        }
    }

    /// Makes waves give way after `steps` instead, which shortens a round.
    pub fn with_turn(self, steps: u64) -> Self {
        Self { turn: steps, ..self }
    }

    /// Lets loads from the padding after a buffer read zeros, and go on.
    pub fn forgive_overreads(&mut self) {
        self.memory.overreads = Some(heapless::Vec::new());
    }

    /// The loads that have been forgiven.
    pub fn overreads(&self) -> &[crate::memory::Overread] {
        self.memory.overreads.as_deref().unwrap_or_default()
    }

    /// Hands back finished workgroups and claims new ones.
    pub fn report(&mut self, shared: &mut Coordinator<'_>) -> Next {
        let Round { progress, changed_memory, steps } = core::mem::replace(&mut self.round, Round::NEW);
        shared.steps += steps;
        if changed_memory {
            shared.all_stuck.reset();
        }
        let any_finished = !self.batch.finished.is_empty();
        if any_finished {
            self.batch.finished.drain(..).for_each(|placement| shared.dispatcher.retire(placement));
            shared.reset_polls();
            self.busy_rounds = 0;
        }

        let waiting = progress < Progress::Busy && !any_finished;
        let all_waiting = shared.all_waiting.vote(&mut self.waiting_ballot, waiting) == shared.workers;
        // A loop that waits in a way we cannot recognise looks like work, so even work earns company slowly.
        self.busy_rounds += usize::from(!waiting && !any_finished);
        let overdue = self.busy_rounds > self.running;
        let more = match (self.running, waiting, overdue) {
            (0, ..) | (_, false, true) => 1,
            (running, true, _) => running.div_ceil(2),
            (_, false, false) => 0,
        };
        self.allowed = self.running + more;
        if overdue {
            self.busy_rounds = 0;
        }
        if self.running == 0 {
            let dispatcher = &shared.dispatcher;
            let (left, gang) = (dispatcher.undispatched(), self.launch.gang_workgroups() as u64);
            let workers = u64::from(shared.workers);
            let share = (left / 4).max(gang * workers).min(left).min(dispatcher.capacity()) / workers;
            self.claim(shared, share.clamp(1, Batch::MOST as u64) as usize);
        } else if overdue || all_waiting {
            self.claim(shared, more);
        }

        let stuck = progress == Progress::Stuck && self.batch.claimed.is_empty() && !shared.dispatcher.can_dispatch();
        if self.running == 0 && self.batch.claimed.is_empty() && shared.dispatcher.undispatched() == 0 {
            shared.dismiss_worker();
            Next::Done
        } else if shared.all_stuck.vote(&mut self.stuck_ballot, stuck) == shared.workers {
            Next::Deadlock
        } else if waiting && self.batch.claimed.is_empty() {
            Next::Yield
        } else {
            Next::Run
        }
    }

    /// Claims up to `count` workgroups, once the last claim is used up.
    fn claim(&mut self, shared: &mut Coordinator<'_>, count: usize) {
        if self.batch.claimed.is_empty() && shared.dispatcher.can_dispatch() {
            self.batch
                .claimed
                .extend(core::iter::from_fn(|| shared.dispatcher.dispatch()).take(count.min(Batch::MOST)));
            shared.reset_polls();
        }
    }

    /// Gives each running workgroup a turn, then starts claimed ones. The time that takes is bounded.
    pub fn run(&mut self, slots: &mut dyn Slots) -> Result<(), Stop> {
        self.run_round(slots, None)
    }

    /// Like [`run`](Self::run), with `observer` looking on. It must see every round of the launch's only worker.
    pub fn run_observed(&mut self, slots: &mut dyn Slots, observer: &mut dyn Observer) -> Result<(), Stop> {
        self.run_round(slots, Some(observer))
    }

    fn run_round(&mut self, slots: &mut dyn Slots, mut observer: Option<&mut (dyn Observer + '_)>) -> Result<(), Stop> {
        let at_once = if observer.is_some() { 1 } else { self.launch.gang_workgroups() };
        // Rounds sweep both ways, so a chain of waiting workgroups unwinds in a few, whichever way it points.
        self.backwards = !self.backwards;
        let turns = self.slots_used.div_ceil(at_once);
        for turn in 0..turns {
            let mut first = at_once * if self.backwards { turns - 1 - turn } else { turn };
            let end = self.slots_used.min(first + at_once);
            while first < end {
                let lent = slots.several(first, end - first);
                let next = first + lent.len().max(1);
                self.take_turn(first, lent, false, observer.as_deref_mut())?;
                first = next;
            }
        }
        let mut first = 0;
        while self.running < self.allowed && !self.batch.finished.is_full() && !self.batch.claimed.is_empty() {
            let lent = slots.several(first, at_once.min(self.batch.claimed.len()));
            self.slots_used = self.slots_used.max(first + lent.len());
            match &lent[..] {
                [] => return Err(Stop::OutOfSlots),
                [(resident, ..), ..] if resident.group.is_running() => first += 1,
                _ => self.take_turn(first, lent, true, observer.as_deref_mut())?,
            }
        }
        Ok(())
    }

    /// Gives a turn to the workgroups in `lent`, the slots from `first` on; or if it `starts`, to new ones in those
    /// that are vacant.
    fn take_turn(
        &mut self,
        first: usize,
        lent: Several<'_>,
        starts: bool,
        observer: Option<&mut (dyn Observer + '_)>,
    ) -> Result<(), Stop> {
        let (mut slots, mut watches) = (heapless::Vec::<_, GANG_WAVES>::new(), heapless::Vec::<_, GANG_WAVES>::new());
        let chosen = lent.into_iter().filter(|(resident, ..)| resident.group.is_running() != starts);
        for (Resident { group, watch }, waves, storage) in chosen.take(self.batch.room()) {
            let mut slot = Slot { group, waves, storage };
            if starts && let Some(placement) = self.batch.claimed.pop_front() {
                slot.start(self.launch, placement);
                *watch = Watch::beside(self.was_stuck);
                self.running += 1;
            }
            slot.schedule(watch.turn(self.turn));
            _ = (slots.push(slot), watches.push(watch));
        }
        // Starting is progress anyway, so a first turn need not watch its stores.
        (self.memory.changed, self.memory.polled) = (starts, false);
        let steps_before: u64 = slots.iter().map(Slot::steps).sum();
        match (observer, &mut slots[..]) {
            (_, []) => return Ok(()),
            (None, slots) => {
                let relay = starts.then_some(&mut self.batch);
                with_simd!(self.level, simd => run_in_gangs(simd, self.launch, slots, &mut self.memory, relay))
            }
            (Some(observer), [slot, ..]) => {
                if starts {
                    observer.start(first, slot.group);
                }
                let mut memory = Observed { traced: observer.turn(first), observer, memory: &mut self.memory };
                with_simd!(self.level, simd => run_waves(simd, self.launch, slot, &mut memory))
            }
        }
        .map_err(Stop::Fault)?;
        self.round.steps += slots.iter().map(Slot::steps).sum::<u64>() - steps_before;
        self.round.steps += core::mem::take(&mut self.batch.relayed_steps);
        self.round.changed_memory |= self.memory.changed;
        slots.iter_mut().zip(watches).for_each(|(slot, watch)| self.judge(slot, watch, starts));
        Ok(())
    }

    /// Notes how a workgroup's turn went.
    fn judge(&mut self, slot: &mut Slot<'_>, watch: &mut Watch, was_first: bool) {
        if self.memory.changed && !was_first {
            *watch = Watch::NEW;
        }
        let progress = if !slot.group.is_running() {
            self.running -= 1;
            // No turn is taken unless there is room.
            _ = self.batch.finished.push(slot.group.placement);
            Progress::Busy
        } else if !self.memory.changed && watch.observe(self.stuck_ballot.epoch, self.launch, slot) {
            Progress::Stuck
        } else if self.memory.polled {
            Progress::Waiting
        } else {
            Progress::Busy
        };
        self.was_stuck = progress == Progress::Stuck || self.was_stuck && slot.group.is_running();
        self.round.progress = self.round.progress.max(progress);
    }
}
