//! One wave's turn: it runs ahead of the others until it needs something that they share.

use fearless_simd::Simd;

use super::access::Units;
use super::caches::Caches;
use super::pace::{Pace, Ready, Reports};
use super::pipe::Service;
use super::plan::Seat;
use super::{Listener, Plan, Stall, Tally, Weight};
use crate::fault::LaneFault;
use crate::hierarchy::Program;
use crate::kernel::{Instruction, Reg, Special};
use crate::legalizer::{CacheOp, Explicit, MemoryOp, Step};
use crate::memory::{FlatMemory, Issue, Memory};
use crate::observe::Position;
use crate::plugin::Effect;

/// How far a wave may get ahead of the run before it uses the caches. That bounds how far requests are out of order.
pub(super) const CACHE_SLACK: u64 = 48;
/// The same before it branches or uses LDS, which bounds the work that it books in its compute unit in one piece.
pub(super) const UNIT_SLACK: u64 = 256;

/// The wave must wait for the run to reach this cycle.
pub(super) struct TooEarly(pub u64);

/// All that waves share in a timed run.
pub(super) struct Device<'a> {
    pub plan: Plan<'a>,
    pub memory: FlatMemory<'a>,
    pub caches: Caches<'a>,
    pub units: Units<'a>,
    pub tallies: &'a mut [Tally],
    pub listener: Option<&'a mut dyn Listener>,
}

impl Device<'_> {
    /// Moves a wave's `clock` up to `cycle`, and blames instruction `pc` for that.
    #[inline(always)]
    pub fn stall(&mut self, wave: usize, clock: &mut u64, cycle: u64, pc: u32, why: Stall) {
        if cycle > *clock {
            self.tallies[pc as usize].stalls[why as usize] += cycle - *clock;
            if let Some(listener) = &mut self.listener {
                listener.stalled(wave, pc, why, *clock..cycle);
            }
            *clock = cycle;
        }
    }
}

pub(super) struct Turn<'a, 'd> {
    pub device: &'a mut Device<'d>,
    pub wave: usize,
    pub seat: Seat,
    pub pace: Pace,
    /// When each register is ready, after one entry that stands for all constants.
    pub registers: &'a mut [Ready],
    pub reports: &'a mut [Ready],
    /// The cycle of the run.
    pub now: u64,
    /// No access leaves before this. It is `now` until the turn's first has.
    pub earliest: u64,
    /// When the access that has been admitted leaves.
    pub leaves: u64,
    /// The cycles of vector and scalar ALU that the turn has used.
    pub work: [u64; 2],
    /// When the wave can go on, if the turn ended because it was too early.
    pub resumes: u64,
}

impl Memory for Turn<'_, '_> {
    #[inline(always)]
    fn pauses(&mut self, position: Position<'_>) -> bool {
        let Position { pc, instruction, active, wave, .. } = position;
        let frame = wave.frame.position;
        let outcome = match *instruction {
            Instruction::Alu { dst, src, .. } | Instruction::CrossLane { dst, src, .. } if self.pace.after == 0 => {
                self.compute(pc, frame, dst, src);
                Ok(())
            }
            _ => self.reach(instruction, pc, frame),
        };
        match outcome {
            Ok(()) => {
                let tally = &mut self.device.tallies[pc as usize];
                tally.runs += 1;
                tally.lanes += u64::from(active.mask().count_ones());
            }
            Err(TooEarly(cycle)) => self.resumes = cycle,
        }
        outcome.is_err()
    }

    #[inline(always)]
    fn access<S: Simd>(&mut self, simd: S, issue: Issue<'_>) -> Result<(), LaneFault> {
        self.perform(simd, issue)
    }

    #[inline(always)]
    fn fence(&mut self, _: &MemoryOp) {}

    #[inline(always)]
    fn clock(&self, _: u64) -> u64 {
        self.pace.clock
    }
}

impl Turn<'_, '_> {
    #[inline(always)]
    pub fn register(&mut self, frame: u32, reg: Reg) -> &mut Ready {
        &mut self.registers[core::hint::select_unpredictable(reg.is_constant(), 0, frame + reg.position() + 1) as usize]
    }

    #[inline(always)]
    pub fn ready<const N: usize>(&mut self, frame: u32, registers: [Reg; N]) -> Ready {
        registers.into_iter().fold(Ready::default(), |latest, reg| latest.max(*self.register(frame, reg)))
    }

    #[inline(always)]
    pub fn reports(&mut self) -> Reports<'_> {
        Reports { issued: &mut self.pace.issued, table: self.reports }
    }

    #[inline(always)]
    pub fn stall(&mut self, cycle: u64, pc: u32, why: Stall) {
        self.device.stall(self.wave, &mut self.pace.clock, cycle, pc, why);
    }

    #[inline(always)]
    pub fn await_result(&mut self, ready: Ready) {
        self.stall(ready.cycle(), ready.pc(), Stall::Result);
    }

    /// Spends the issue cycles of an instruction.
    #[inline(always)]
    pub fn spend(&mut self, weight: Weight) {
        self.pace.clock += u64::from(weight.issue);
        self.pace.cursor += u64::from(weight.issue);
        self.work[0] += u64::from(weight.vector);
        self.work[1] += u64::from(weight.scalar);
    }

    /// Lets the wave go on only if the run is within `slack` of `cycle`.
    #[inline(always)]
    pub fn keep_within(&self, slack: u64, cycle: u64) -> Result<(), TooEarly> {
        if cycle <= self.now + slack { Ok(()) } else { Err(TooEarly(cycle)) }
    }

    #[inline(always)]
    fn compute<const N: usize>(&mut self, pc: u32, frame: u32, dst: Reg, src: [Reg; N]) {
        let ready = self.ready(frame, src);
        *self.register(frame, dst) = self.issue(pc, ready);
    }

    /// Issues arithmetic whose operands are `ready` then. Returns when its result is.
    #[inline(always)]
    fn issue(&mut self, pc: u32, mut ready: Ready) -> Ready {
        let weight = self.device.plan.weights[pc as usize];
        if weight.issue != 0 {
            self.await_result(ready);
            ready = Ready::new(ready.cycle().max(self.pace.cursor) + u64::from(weight.latency), pc);
            self.spend(weight);
        }
        ready
    }

    /// Takes the wave up to `instruction`, and through it unless it is an access.
    #[inline(never)]
    fn reach(&mut self, instruction: &Instruction, pc: u32, frame: u32) -> Result<(), TooEarly> {
        let Program { launch, sequences, explicit } = &self.device.plan.program;
        let (accesses, matrices, sequences, explicit) =
            (launch.kernel.accesses, launch.kernel.matrices, *sequences, *explicit);
        if let Some(index) = self.pace.after.checked_sub(1) {
            self.follow(&sequences[accesses[index as usize].order as usize].after, pc - 1)?;
            (self.pace.after, self.pace.steps_done) = (0, 0);
        }
        match *instruction {
            Instruction::Alu { dst, src, .. } | Instruction::CrossLane { dst, src, .. } => {
                self.compute(pc, frame, dst, src);
                return Ok(());
            }
            Instruction::Move { dst, src, .. } => {
                self.compute(pc, frame, dst, [src]);
                return Ok(());
            }
            Instruction::Matrix { index } => {
                let matrix = &matrices[index as usize];
                let operands = matrix.operands().into_iter().flatten();
                let ready = operands.fold(Ready::default(), |latest, &reg| latest.max(*self.register(frame, reg)));
                let ready = self.issue(pc, ready);
                matrix.results().iter().for_each(|&reg| *self.register(frame, reg) = ready);
                return Ok(());
            }
            Instruction::Special { value, dst } => {
                if value == Special::Clock {
                    self.pace.cursor = self.pace.clock;
                }
                self.compute(pc, frame, dst, []);
                return Ok(());
            }
            Instruction::Access { index } => {
                let sequence = &sequences[accesses[index as usize].order as usize];
                self.follow(&sequence.before, pc)?;
                self.admit(index, frame)?;
                (self.pace.after, self.pace.steps_done) = (if sequence.after.is_empty() { 0 } else { index + 1 }, 0);
                return Ok(());
            }
            Instruction::Fence { order } | Instruction::Barrier { order, .. } => {
                self.follow(&sequences[order as usize].before, pc)?;
            }
            Instruction::Explicit { index } => match explicit[index as usize] {
                Explicit::Cache(op) => self.cache_op(op, pc)?,
                Explicit::Wait(limits) => {
                    let counters = self.device.plan.machine.counters.len();
                    let waits = limits.into_iter().enumerate().take(counters).filter(|&(_, limit)| limit != u8::MAX);
                    for (counter, limit) in waits {
                        let cycle = self.reports().at_most(counter, limit).cycle();
                        self.stall(cycle, pc, Stall::Fence);
                    }
                }
            },
            Instruction::Branch { condition: reg, .. }
            | Instruction::Call { callee: reg, .. }
            | Instruction::ResizeStack { top: reg } => {
                let ready = self.ready(frame, [reg]);
                self.await_result(ready);
                self.keep_within(UNIT_SLACK, self.pace.clock)?;
            }
            Instruction::Jump { .. } => self.keep_within(UNIT_SLACK, self.pace.clock)?,
            Instruction::Return | Instruction::Halt | Instruction::Trap { .. } => {}
        }
        self.spend(self.device.plan.weights[pc as usize]);
        (self.pace.cursor, self.pace.steps_done) = (self.pace.clock, 0);
        Ok(())
    }

    /// Goes on through the `steps` of instruction `pc` from where the wave stopped.
    #[inline(always)]
    fn follow(&mut self, steps: &[Step], pc: u32) -> Result<(), TooEarly> {
        while let Some(&step) = steps.get(self.pace.steps_done as usize) {
            match step {
                Step::Wait(counters) => {
                    let cycle = self.reports().drained(counters).cycle();
                    self.stall(cycle, pc, Stall::Fence);
                }
                Step::Cache(op) => self.cache_op(op, pc)?,
            }
            self.pace.steps_done += 1;
            self.pace.cursor = self.pace.clock;
        }
        Ok(())
    }

    fn cache_op(&mut self, op: CacheOp, pc: u32) -> Result<(), TooEarly> {
        let Plan { machine, counted, .. } = self.device.plan;
        let instruction = &machine.cache_instructions[usize::from(op.instruction)];
        self.keep_within(CACHE_SLACK, self.pace.clock)?;
        let mut done =
            self.device.caches.maintain(&self.seat, instruction.effect, machine.reach(op), self.now, self.pace.clock);
        if instruction.effect.contains(Effect::WRITE_BACK) {
            done = done.max(self.reports().drained(counted.stores).cycle());
        }
        self.reports().push(machine.counters_of(instruction.counts_as), Ready::new(done, pc));
        self.stall(self.pace.clock + u64::from(self.device.plan.parameters.issue_period), pc, Stall::Fence);
        Ok(())
    }

    /// Books the turn's work on its SIMD, and delays the wave for as long as others had that. Returns the delay.
    pub fn settle(&mut self, pc: u32) -> u64 {
        let pipes = self.device.units.alus[self.seat.simd as usize].iter_mut().zip(self.work);
        let begins = pipes.filter(|&(_, work)| work > 0).map(|(pipe, work)| pipe.serve(self.now, Service::of(work)));
        let delay = begins.max().map_or(0, |begins| begins - self.now);
        self.stall(self.pace.clock + delay, pc, Stall::Issue);
        self.pace.cursor += delay;
        delay
    }
}
