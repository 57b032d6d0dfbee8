//! Whose turn it is, and which of its requests are held back.

use super::random::{Chance, mix};
use super::roster::Rank;
use super::{Memory, Run};
use crate::fast::Stop;
use crate::hierarchy::{Applied, Listener, Next, Request, RequestId, Status, Transition, Work};

/// A turn counts once more for each this many instructions.
const STEPS_PER_TURN: u32 = 32;
/// The chance that a wave's rank is drawn again when it is picked.
const RERANK: Chance = Chance::of(1, 64);

/// The wave that had the last turn, and how many more it gets.
#[derive(Clone, Copy, Default)]
pub(super) struct Burst {
    wave: u32,
    left: u32,
}

impl Run<'_> {
    /// Gives one wave a turn, as the habits have it.
    #[inline]
    pub(super) fn roam(&mut self, listener: &mut dyn Listener) -> Result<(), Stop> {
        self.stir(listener);
        let Some(wave) = self.pick_wave() else { return Ok(()) };
        if let Status::Held(hold) = self.model.status(wave) {
            match self.model.obstacle(wave, hold) {
                Some(request) if self.habits.overtakes && self.overtake(request, listener) => {
                    self.burst.left = 0;
                }
                Some(request) => self.complete(request, listener),
                None => _ = self.release_one(listener),
            }
            if matches!(self.model.status(wave), Status::Held(_)) {
                return Ok(());
            }
        }
        let applied = self.run_wave(wave, Transition::TURN, listener)?;
        if applied.invalidated {
            self.refetch(wave, listener);
        }
        if let Some(request) = applied.issued {
            if !self.races_a_load(request) && self.holds_back(request) {
                self.set_deadline(request);
            } else {
                self.complete(request, listener);
            }
        }
        if !self.plan.options.aim.is_empty() {
            self.delay_if_aimed_at(wave);
        }
        Ok(())
    }

    #[inline(always)]
    fn pick_wave(&mut self) -> Option<u32> {
        let Burst { wave, left } = self.burst;
        if left > 0 && self.roster.has(wave) && !self.roster.spins(wave) {
            self.burst.left -= 1;
            return Some(wave);
        }
        let wave = self.roster.pick(&mut self.random, self.habits.slow_share)?;
        if self.random.happens(RERANK) {
            let rank = self.draw_rank();
            self.roster.rank(wave, rank);
        }
        self.burst = Burst { wave, left: self.random.below(1 << self.habits.stickiness) };
        Some(wave)
    }

    /// Runs a wave that is on the roster, and keeps the roster true.
    #[inline]
    pub(super) fn run_wave(&mut self, wave: u32, steps: u32, listener: &mut dyn Listener) -> Result<Applied, Stop> {
        let applied = self.model.apply(Transition::Run { wave, issue: true, steps }, listener).map_err(Stop::Fault)?;
        self.steps += u64::from(applied.steps);
        self.now += u64::from(applied.steps / STEPS_PER_TURN);
        if let Some(Work::Access(transfer)) = applied.issued.map(|request| &self.model.request(request).work) {
            self.roster.note_access(wave, transfer.pc, transfer.polls);
        }
        let status = self.model.status(wave);
        if matches!(status, Status::AtBarrier | Status::Finished) {
            self.roster.remove(wave);
        }
        let group = self.group_of(wave);
        if applied.opened_barrier {
            for sibling in self.waves_of(group) {
                if !self.roster.has(sibling)
                    && !matches!(self.model.status(sibling), Status::AtBarrier | Status::Finished)
                {
                    self.roster.add(sibling);
                }
            }
        }
        if status == Status::Finished {
            self.vigil.note_progress(self.now);
            if !self.model.group(group).group.is_running() {
                self.end_workgroup(wave);
            }
        }
        Ok(applied)
    }

    /// Whether a new request stays queued until something needs it.
    #[inline]
    fn holds_back(&mut self, id: RequestId) -> bool {
        let (request, habits, options) = (self.model.request(id), &self.habits, &self.plan.options);
        let pc = match request.work {
            Work::Access(transfer) => transfer.pc,
            Work::Cache(_) => self.model.pc(request.wave),
        };
        let fate = mix(habits.salt ^ u64::from(pc));
        let aims = !options.aim.is_empty() && options.memory == Memory::Weak;
        if aims && self.is_aimed_at(request) {
            return Chance::of(1, 2).holds_for(fate);
        } else if aims && habits.salt & 1 == 1 {
            return false;
        }
        let chance = match (request.vector, request.writes()) {
            (0, _) => habits.hold_shared,
            (_, true) => habits.hold_writes,
            (_, false) => habits.hold_loads,
        };
        chance.holds_for(if habits.by_instruction { fate } else { self.random.next() })
    }

    pub(super) fn is_aimed_at(&self, request: &Request) -> bool {
        matches!(request.work, Work::Access(transfer) if self.plan.options.aim.contains(&transfer.pc))
    }

    /// Lets others overtake a wave that is about to issue one of some of the instructions that are aimed at.
    fn delay_if_aimed_at(&mut self, wave: u32) {
        let pc = self.model.wave(wave).pc();
        let poised = self.model.status(wave) == Status::Poised(Next::Access);
        if poised && self.plan.options.aim.contains(&pc) {
            let late = Chance::of(1, 2).holds_for(mix(!self.habits.salt ^ u64::from(pc)));
            self.roster.rank(wave, if late { Rank::Slow } else { Rank::Quick });
            self.burst = Burst { wave, left: if late { 0 } else { self.burst.left.max(1) } };
        }
    }
}
