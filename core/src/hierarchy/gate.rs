//! The memory system as the interpreter sees it: what holds a wave back, step by step through each sequence.

use fearless_simd::Simd;

use super::caches::Caches;
use super::queues::{Queues, Stage};
use super::{Applied, Event, Hold, Listener, Next, Port, Program, Request, Work, scoreboard};
use crate::dispatch::Slot;
use crate::fault::LaneFault;
use crate::kernel::{Access, Instruction, Segment};
use crate::legalizer::{CacheOp, Counters, Explicit, MemoryOp, Step};
use crate::memory::{FlatMemory, Issue, Memory};
use crate::plugin::{Effect, Features};

/// One turn of one wave.
pub(super) struct Gate<'a, 'm> {
    pub queues: &'a mut Queues<'m>,
    pub caches: &'a mut Caches<'m>,
    pub listener: &'a mut dyn Listener,
    pub program: &'a Program<'a>,
    pub wave: u32,
    /// Whether it may still do something that other waves can tell.
    pub may_issue: bool,
    /// Whether nothing could hold back an instruction that only computes.
    pub clear: bool,
    pub applied: Applied,
}

impl Memory for Gate<'_, '_> {
    #[inline(always)]
    fn admits(&mut self, instruction: &Instruction, frame: u32) -> bool {
        use Instruction::*;
        let computes = !matches!(instruction, Access { .. } | Fence { .. } | Explicit { .. } | Barrier { .. });
        computes & self.clear || self.examine(instruction, frame)
    }

    #[inline(always)]
    fn ignores_arithmetic(&self) -> bool {
        self.clear
    }

    #[inline(always)]
    fn access<S: Simd>(&mut self, simd: S, issue: Issue<'_>) -> Result<(), LaneFault> {
        if is_queued(issue.access) {
            self.issue(simd, issue)
        } else {
            FlatMemory::new(self.caches.space).access(simd, issue)
        }
    }

    #[inline(always)]
    fn fence(&mut self, _: &MemoryOp) {}
}

/// Nobody else sees a lane's private memory, and read-only memory has nothing to be ordered against.
#[inline(always)]
fn is_queued(access: &Access) -> bool {
    matches!(access.segment, Segment::Global | Segment::Group | Segment::Gds | Segment::Flat)
}

impl Gate<'_, '_> {
    /// Runs the wave, which is number `index` in `slot`.
    pub fn run<S: Simd>(&mut self, simd: S, slot: &mut Slot<'_>, index: usize) -> Result<bool, LaneFault> {
        let launch = &self.program.launch;
        simd.vectorize(
            #[inline(always)]
            || slot.run_wave(simd, launch, index, self),
        )
    }

    #[inline(always)]
    pub fn port(&mut self) -> &mut Port {
        &mut self.queues.ports[self.wave as usize]
    }

    /// The counters of the vector part of `access`, and those of its part in a data share.
    #[inline(always)]
    pub fn counters(&self, access: &Access) -> (Counters, Counters) {
        let setup = self.queues.setup;
        let returns = access.returns(&self.program.launch.kernel);
        let vector = if returns { setup.load_counters } else { setup.store_counters };
        (
            vector.when(matches!(access.segment, Segment::Global | Segment::Flat)),
            setup.share_counters.when(access.segment != Segment::Global),
        )
    }

    #[inline(never)]
    fn examine(&mut self, instruction: &Instruction, frame: u32) -> bool {
        let outcome = self.reach(instruction, frame);
        let port = self.port();
        port.hold = outcome.err();
        self.clear = port.stage == Stage::Before && port.results == 0;
        outcome.is_ok()
    }

    /// Takes every step that lies between the wave and `instruction`.
    #[inline(always)]
    fn reach(&mut self, instruction: &Instruction, frame: u32) -> Result<(), Hold> {
        let Program { launch, sequences, explicit } = self.program;
        if let Stage::After(order) = self.port().stage {
            self.follow(&sequences[order as usize].after, Self::take_step)?;
            self.enter(Stage::Before);
        }
        let mut access = None;
        match *instruction {
            Instruction::Access { index } => {
                let order = access.insert(&launch.kernel.accesses[index as usize]).order;
                self.follow(&sequences[order as usize].before, Self::take_step)?;
            }
            Instruction::Fence { order } | Instruction::Barrier { order, .. } => {
                self.follow(&sequences[order as usize].before, Self::take_step)?;
            }
            Instruction::Explicit { index } => {
                self.follow(core::slice::from_ref(&explicit[index as usize]), Self::take_explicit)?;
            }
            _ => {}
        }
        if self.port().results != 0 {
            scoreboard::check(self.queues, self.wave, &launch.kernel, instruction, frame)?;
        }
        if let Some(access) = access.filter(|access| is_queued(access)) {
            let (vector, shared) = self.counters(access);
            self.find_room(vector | shared)?;
            self.take_turn(Next::Access)?;
        }
        if let Instruction::Barrier { half, .. } = *instruction {
            self.listener.hear(&Event::Barrier { wave: self.wave, half, issued: self.queues.pool.tickets });
        }
        let order = access.map(|access| access.order).filter(|&order| !sequences[order as usize].after.is_empty());
        self.enter(order.map_or(Stage::Before, Stage::After));
        Ok(())
    }

    /// The one place where the stage changes.
    #[inline(always)]
    fn enter(&mut self, stage: Stage) {
        let port = self.port();
        (port.stage, port.steps_done) = (stage, 0);
    }

    /// Goes on through `steps` from where the wave stopped.
    #[inline(always)]
    fn follow<T>(&mut self, steps: &[T], take: impl Fn(&mut Self, &T) -> Result<(), Hold>) -> Result<(), Hold> {
        loop {
            if self.port().noted != 0 {
                self.queues.oldest_noted(self.wave).map_or(Ok(()), |_| Err(Hold::Domain))?;
                self.port().noted = 0;
            }
            let Some(step) = steps.get(usize::from(self.port().steps_done)) else { return Ok(()) };
            take(self, step)?;
            self.port().steps_done += 1;
        }
    }

    fn take_step(&mut self, step: &Step) -> Result<(), Hold> {
        match *step {
            Step::Wait(counters) => self.wait(counters.indices().map(|counter| (counter, 0))),
            Step::Cache(op) => self.cache_op(op),
        }
    }

    fn take_explicit(&mut self, explicit: &Explicit) -> Result<(), Hold> {
        match explicit {
            Explicit::Wait(limits) => self.wait(limits.iter().copied().enumerate()),
            Explicit::Cache(op) => self.cache_op(*op),
        }
    }

    fn wait(&mut self, mut limits: impl Iterator<Item = (usize, u8)> + Clone) -> Result<(), Hold> {
        limits.clone().try_for_each(|(counter, limit)| self.at_most(counter, limit))?;
        let setup = self.queues.setup;
        let drains_stores =
            limits.any(|(counter, limit)| limit == 0 && setup.store_counters.contains(Counters::at(counter)));
        if drains_stores && setup.machine.features.contains(Features::CUMULATIVE_WAIT) {
            self.port().noted = self.queues.pool.tickets;
        }
        Ok(())
    }

    fn cache_op(&mut self, op: CacheOp) -> Result<(), Hold> {
        let setup = self.queues.setup;
        let instruction = &setup.machine.cache_instructions[usize::from(op.instruction)];
        let writes_back = instruction.effect.contains(Effect::WRITE_BACK);
        let counters = setup.machine.counters_of(instruction.counts_as);
        if writes_back && setup.machine.assumptions.writeback_waits_for_lds {
            // What it publishes may have been acquired through LDS.
            setup.share_counters.indices().try_for_each(|counter| self.at_most(counter, 0))?;
        }
        let counted = writes_back || !counters.is_empty();
        if counted {
            self.find_room(counters)?;
        }
        self.take_turn(Next::Cache(op))?;
        self.listener.hear(&Event::Cache { wave: self.wave, op });
        if instruction.effect.contains(Effect::INVALIDATE) {
            let (path, reach) = (self.port().path, setup.machine.reach(op));
            for level in (0..self.caches.levels).filter(|&level| reach.has(level)) {
                self.caches.invalidate(self.caches.lines.slots(path.cache(level)));
            }
            self.applied.invalidated = true;
        }
        if let Some(id) = self.queues.vacancy().filter(|_| counted) {
            let mut request = Request::VACANT;
            (request.work, request.wave) = (Work::Cache(op), self.wave);
            (request.vector, request.vector_counters) = (writes_back.into(), counters);
            self.queues.push(id, request);
            self.applied.issued = Some(id);
        }
        Ok(())
    }

    #[inline(always)]
    fn at_most(&mut self, counter: usize, limit: u8) -> Result<(), Hold> {
        if self.port().counts[counter] <= limit { Ok(()) } else { Err(Hold::Counter { counter: counter as u8, limit }) }
    }

    /// Holds the wave back until one more request fits on `counters` and in the pool.
    #[inline(always)]
    fn find_room(&mut self, counters: Counters) -> Result<(), Hold> {
        let machine = self.queues.setup.machine;
        counters.indices().try_for_each(|counter| self.at_most(counter, machine.counters[counter].max - 1))?;
        self.queues.vacancy().map(drop).ok_or(Hold::Storage)
    }

    #[inline(always)]
    fn take_turn(&mut self, next: Next) -> Result<(), Hold> {
        if core::mem::take(&mut self.may_issue) { Ok(()) } else { Err(Hold::Turn(next)) }
    }
}
