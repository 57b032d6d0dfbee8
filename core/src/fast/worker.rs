//! Runs one thread's share of a launch.

use fearless_simd::Simd;

use super::coordinator::Ballot;
use super::watch::Watch;
use super::{Coordinator, Slots};
use crate::dispatch::{Placement, Slot};
use crate::fault::Fault;
use crate::launch::Launch;
use crate::memory::{AddressSpace, FlatMemory, Memory};
use crate::observe::{Observed, Observer};
use crate::simd::{Level, with_simd};
use crate::wave::WaveEvent;

/// The most workgroups claimed at once. Claiming several keeps threads off the lock and out of each other's
/// cache lines.
const BATCH: usize = 32;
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
    /// Workgroups that are resident on the device but not yet started.
    claimed: heapless::Deque<Placement, BATCH>,
    finished: heapless::Vec<Placement, BATCH>,
    /// The slots that have ever been used, and the workgroups in them now.
    slots_used: usize,
    running: usize,
    /// How many workgroups may be running after the next round.
    allowed: usize,
    /// Rounds of computing since a workgroup last started or ended.
    busy_rounds: usize,
    /// Whether the last round began with the last slot.
    backwards: bool,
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
            claimed: heapless::Deque::new(),
            finished: heapless::Vec::new(),
            slots_used: 0,
            running: 0,
            allowed: 1,
            busy_rounds: 0,
            backwards: false,
            round: Round::NEW,
            waiting_ballot: Ballot::default(),
            stuck_ballot: Ballot::default(),
        }
    }

    /// Makes waves give way after `steps` instead, which shortens a round.
    pub fn with_turn(self, steps: u64) -> Self {
        Self { turn: steps, ..self }
    }

    /// Hands back finished workgroups and claims new ones.
    pub fn report(&mut self, shared: &mut Coordinator<'_>) -> Next {
        let Round { progress, changed_memory, steps } = core::mem::replace(&mut self.round, Round::NEW);
        shared.steps += steps;
        if changed_memory {
            shared.all_stuck.reset();
        }
        let any_finished = !self.finished.is_empty();
        if any_finished {
            self.finished.drain(..).for_each(|placement| shared.dispatcher.retire(placement));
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
            let share = (dispatcher.undispatched() / 4).min(dispatcher.capacity()) / u64::from(shared.workers);
            self.claim(shared, share.clamp(1, BATCH as u64) as usize);
        } else if overdue || all_waiting {
            self.claim(shared, more);
        }

        let stuck = progress == Progress::Stuck && self.claimed.is_empty() && !shared.dispatcher.can_dispatch();
        if self.running == 0 && self.claimed.is_empty() && shared.dispatcher.undispatched() == 0 {
            shared.dismiss_worker();
            Next::Done
        } else if shared.all_stuck.vote(&mut self.stuck_ballot, stuck) == shared.workers {
            Next::Deadlock
        } else if waiting && self.claimed.is_empty() {
            Next::Yield
        } else {
            Next::Run
        }
    }

    /// Claims up to `count` workgroups, once the last claim is used up.
    fn claim(&mut self, shared: &mut Coordinator<'_>, count: usize) {
        if self.claimed.is_empty() && shared.dispatcher.can_dispatch() {
            self.claimed.extend(core::iter::from_fn(|| shared.dispatcher.dispatch()).take(count.min(BATCH)));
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
        // Rounds sweep both ways, so a chain of waiting workgroups unwinds in a few, whichever way it points.
        self.backwards = !self.backwards;
        for step in 0..self.slots_used {
            let index = if self.backwards { self.slots_used - 1 - step } else { step };
            if !self.finished.is_full() && slots.slot(index).is_some_and(|(resident, ..)| resident.group.is_running()) {
                self.take_turn(slots, index, None, observer.as_deref_mut())?;
            }
        }
        let mut index = 0;
        while self.running < self.allowed && !self.finished.is_full() && !self.claimed.is_empty() {
            while slots.slot(index).ok_or(Stop::OutOfSlots)?.0.group.is_running() {
                index += 1;
            }
            self.slots_used = self.slots_used.max(index + 1);
            let placement = self.claimed.pop_front();
            self.take_turn(slots, index, placement, observer.as_deref_mut())?;
        }
        Ok(())
    }

    /// Gives the workgroup in slot `index` a turn, after starting it if it is `new`.
    fn take_turn(
        &mut self,
        slots: &mut dyn Slots,
        index: usize,
        new: Option<Placement>,
        observer: Option<&mut (dyn Observer + '_)>,
    ) -> Result<(), Stop> {
        let (resident, waves, storage) = slots.slot(index).ok_or(Stop::OutOfSlots)?;
        let mut slot = Slot { group: &mut resident.group, waves, storage };
        if let Some(placement) = new {
            slot.start(self.launch, placement);
            resident.watch = Watch::NEW;
            self.running += 1;
        }
        // Starting is progress anyway, so a first turn need not watch its stores.
        (self.memory.changed, self.memory.polled) = (new.is_some(), false);
        let steps = match observer {
            None => {
                with_simd!(self.level, simd => run_waves(simd, self.launch, self.turn, &mut slot, &mut self.memory))
            }
            Some(observer) => {
                if new.is_some() {
                    observer.start(index, slot.group);
                }
                let mut memory = Observed { traced: observer.turn(index), observer, memory: &mut self.memory };
                with_simd!(self.level, simd => run_waves(simd, self.launch, self.turn, &mut slot, &mut memory))
            }
        };
        self.round.steps += steps.map_err(Stop::Fault)?;
        self.round.changed_memory |= self.memory.changed;

        let progress = if !slot.group.is_running() {
            self.running -= 1;
            // `run` takes no turn unless there is room.
            _ = self.finished.push(slot.group.placement);
            Progress::Busy
        } else if !self.memory.changed && resident.watch.observe(self.stuck_ballot.epoch, self.launch, &mut slot) {
            Progress::Stuck
        } else if self.memory.polled {
            Progress::Waiting
        } else {
            Progress::Busy
        };
        self.round.progress = self.round.progress.max(progress);
        Ok(())
    }
}

/// Runs the waves of a workgroup until each has ended, used up its turn, or waits for one that has.
/// Returns the steps taken.
fn run_waves<S: Simd>(
    simd: S,
    launch: &Launch<'_>,
    turn: u64,
    slot: &mut Slot<'_>,
    memory: &mut impl Memory,
) -> Result<u64, Fault> {
    let mut steps_before = 0;
    for wave in slot.waves.iter_mut() {
        steps_before += wave.steps;
        wave.deadline = wave.steps + turn;
        wave.handle(WaveEvent::Scheduled);
    }
    let outcome = simd.vectorize(
        #[inline(always)]
        || {
            let mut any_ran = true;
            while any_ran && slot.group.is_running() {
                any_ran = false;
                for index in 0..slot.waves.len() {
                    any_ran |= slot.run_wave(simd, launch, index, memory).map_err(|fault| (index, fault))?;
                }
            }
            Ok(())
        },
    );
    outcome.map_err(|(index, fault)| slot.locate(launch, index, fault))?;
    Ok(slot.waves.iter().map(|wave| wave.steps).sum::<u64>() - steps_before)
}
