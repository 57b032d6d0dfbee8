//! Runs several waves in step. That is one more way to interleave them, and a fast one: an instruction is decoded
//! once for all, and the host works on one wave while another's result is still on its way.
//!
//! A gang always runs the earliest instruction that any of its waves has reached, as a wave does for its lanes.

use fearless_simd::Simd;
use heapless::Vec;

use super::interpreter::{Exit, Surroundings, compute};
use super::{Lanes, Registers, WaveEvent, WaveState, Wavefront, set_bits};
use crate::dispatch::{Slot, Workgroup};
use crate::fault::LaneFault;
use crate::kernel::{Chunk, Instruction, Segment};
use crate::launch::Launch;
use crate::memory::{FlatMemory, Memory, Region};

/// The most waves in a gang.
pub(crate) const GANG_WAVES: usize = 8;
/// With more lanes than this, a gang's registers crowd the host's first-level cache.
const GANG_LANES: usize = 256;
/// The most waves in a workgroup.
const MAX_WAVES: usize = 32;

struct Member<'a> {
    wave: &'a mut Wavefront,
    /// Those of the kernel's own frame. A wave that calls a function is left to run alone.
    registers: Registers<'a>,
    stack: &'a mut [Chunk],
    lds: Region<'a>,
    group: usize,
    /// Its number in that workgroup.
    index: u32,
}

/// The waves of one workgroup, or of a few small ones, to be run gang by gang.
pub(crate) struct Crew<'a> {
    launch: &'a Launch<'a>,
    groups: Vec<&'a mut Workgroup, GANG_WAVES>,
    members: Vec<Member<'a>, MAX_WAVES>,
}

/// A fault, with the workgroup of the crew and the wave of that workgroup that it is in.
pub(crate) type CrewFault = (usize, usize, LaneFault);

impl<'a> Crew<'a> {
    /// How many waves of `launch` make a gang.
    pub fn gang_size(launch: &Launch<'_>) -> usize {
        GANG_LANES / launch.kernel.wave_size.lanes() as usize
    }

    /// Runs the waves of `slots`, which are one workgroup or no more than a gang, until none can go on in a gang.
    #[inline(always)]
    pub fn run<S: Simd>(
        simd: S,
        launch: &'a Launch<'a>,
        slots: &'a mut [Slot<'_>],
        memory: &mut FlatMemory<'_>,
    ) -> Result<(), CrewFault> {
        let mut crew = Crew { launch, groups: Vec::new(), members: Vec::new() };
        for slot in slots {
            crew.enlist(slot);
        }
        let mut any_ran = true;
        while core::mem::take(&mut any_ran) {
            for members in crew.members.chunks_mut(Self::gang_size(launch)) {
                any_ran |= Gang { launch, groups: &mut crew.groups, members }.run(simd, memory)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn enlist(&mut self, slot: &'a mut Slot<'_>) {
        let (launch, group) = (self.launch, self.groups.len());
        let (lds, mut storage) = launch.slot.divide_lds(slot.storage);
        let lds = Region::new(0, lds);
        for (index, wave) in (0..).zip(slot.waves.iter_mut()) {
            let (registers, stack);
            (registers, stack, storage) = launch.slot.divide_wave(storage);
            if wave.state() != WaveState::Finished && wave.frame.position == 0 {
                let registers = Registers::new(&launch.kernel, registers, launch.constants);
                _ = self.members.push(Member { wave, registers, stack, lds, group, index });
            }
        }
        _ = self.groups.push(slot.group);
    }
}

struct Gang<'g, 'a> {
    launch: &'a Launch<'a>,
    groups: &'g mut [&'a mut Workgroup],
    members: &'g mut [Member<'a>],
}

impl Gang<'_, '_> {
    /// Runs until every member has stopped, or is at a call. Returns whether any ran.
    #[inline(always)]
    fn run<S: Simd>(mut self, simd: S, memory: &mut FlatMemory<'_>) -> Result<bool, CrewFault> {
        let (mut running, mut any_ran) = (0, false);
        for (number, member) in self.members.iter_mut().enumerate() {
            running |= u64::from(self.groups[member.group].lets_run(member.wave, member.index)) << number;
        }
        while running != 0 {
            let (mut pc, mut earliest) = (u32::MAX, 0);
            for number in set_bits(running) {
                let reached = self.members[number].wave.pc();
                if reached <= pc {
                    earliest = if reached < pc { 0 } else { earliest } | 1 << number;
                    pc = reached;
                }
            }
            let is_call = matches!(self.launch.kernel.code[pc as usize], Instruction::Call { .. });
            running &= !if is_call { earliest } else { self.run_block(simd, pc, earliest, running, memory)? };
            any_ran |= !is_call;
        }
        Ok(any_ran)
    }

    /// Runs the members in `together` from `pc` until they part, or may meet others that are `running`. Returns those that have stopped.
    #[inline(always)]
    fn run_block<S: Simd>(
        &mut self,
        simd: S,
        mut pc: u32,
        together: u64,
        running: u64,
        memory: &mut FlatMemory<'_>,
    ) -> Result<u64, CrewFault> {
        let kernel = &self.launch.kernel;
        let mut waves = Vec::<_, GANG_WAVES>::new();
        for number in set_bits(together) {
            let member = &self.members[number];
            _ = waves.push(Lanes { registers: member.registers, active: member.wave.active() });
        }
        loop {
            // Spelling an instruction out gives it a loop of its own, with no dispatch inside.
            let mut left = together;
            match kernel.code[pc as usize] {
                Instruction::Alu { .. } | Instruction::Move { .. } => {
                    pc += compute(simd, &kernel.code[pc as usize..], &waves);
                    continue;
                }
                Instruction::Jump { target } => {
                    return self.step_each(simd, pc, &Instruction::Jump { target }, left, memory);
                }
                Instruction::Branch { condition, then, otherwise } => {
                    let stopped =
                        self.step_each(simd, pc, &Instruction::Branch { condition, then, otherwise }, left, memory)?;
                    let (next, mut agree) = (self.members[left.trailing_zeros() as usize].wave.pc(), stopped == 0);
                    for (number, lanes) in set_bits(left).zip(&mut waves) {
                        let wave = &self.members[number].wave;
                        (lanes.active, agree) = (wave.active(), agree & (wave.pc() == next));
                    }
                    // Going backwards passes no one, and nor does going anywhere with everyone.
                    if !agree || next > pc && together != running {
                        return Ok(stopped);
                    }
                    pc = next;
                    continue;
                }
                Instruction::Barrier { half, order } => {
                    return self.step_each(simd, pc, &Instruction::Barrier { half, order }, left, memory);
                }
                Instruction::Return => return self.step_each(simd, pc, &Instruction::Return, left, memory),
                Instruction::Special { value, dst } => {
                    self.step_each(simd, pc, &Instruction::Special { value, dst }, left, memory)?;
                    left = 0;
                }
                Instruction::Access { index } => left = self.access(simd, pc, index, left, &waves, memory),
                Instruction::Fence { order } => {
                    memory.fence(&kernel.orders[order as usize]);
                    left = 0;
                }
                Instruction::Call { .. } => {
                    set_bits(left).for_each(|number| self.members[number].catch_up(pc));
                    return Ok(0);
                }
                _ => {}
            }
            match self.step_each(simd, pc, &kernel.code[pc as usize], left, memory)? {
                0 => pc += 1,
                stopped => return Ok(stopped),
            }
        }
    }

    /// Performs the access of as many members as can share the work. Returns the others.
    #[inline(always)]
    fn access<S: Simd>(
        &self,
        simd: S,
        pc: u32,
        index: u32,
        mut left: u64,
        mut waves: &[Lanes<'_>],
        memory: &mut FlatMemory<'_>,
    ) -> u64 {
        let access = &self.launch.kernel.accesses[index as usize];
        let order = &self.launch.kernel.orders[access.order as usize];
        while left != 0 {
            let first = &self.members[left.trailing_zeros() as usize];
            let alike = match access.segment {
                Segment::Group | Segment::Flat if self.groups.len() > 1 => {
                    set_bits(left).take_while(|&number| self.members[number].group == first.group).count()
                }
                _ => waves.len(),
            };
            match memory.access_together(simd, pc, access, order, &waves[..alike], &first.lds) {
                0 => break,
                done if done == waves.len() => return 0,
                done => {
                    (0..done).for_each(|_| left &= left - 1);
                    waves = &waves[done..];
                }
            }
        }
        left
    }

    /// Runs `instruction` for one member after another. Returns those that have stopped.
    #[inline(always)]
    fn step_each<S: Simd>(
        &mut self,
        simd: S,
        pc: u32,
        instruction: &Instruction,
        members: u64,
        memory: &mut FlatMemory<'_>,
    ) -> Result<u64, CrewFault> {
        let mut stopped = 0;
        for number in set_bits(members) {
            let member = &mut self.members[number];
            member.catch_up(pc);
            let Member { ref mut wave, registers, ref mut stack, lds, group, index } = *member;
            let Workgroup { extent, barrier, .. } = self.groups[group];
            let around = Surroundings { launch: self.launch, extent, barrier, index, registers, stack, lds };
            match wave.step(simd, instruction, around, memory) {
                Ok(None) => continue,
                Ok(Some(Exit::Event(event))) => wave.handle(event),
                Ok(Some(_)) => wave.handle(WaveEvent::Returned),
                Err(fault) => return Err((group, index as usize, fault)),
            }
            self.groups[group].note_stop(wave, index);
            stopped |= 1 << number;
        }
        Ok(stopped)
    }
}

impl Member<'_> {
    /// Counts the instructions before `pc`, which the gang has run for it.
    #[inline(always)]
    fn catch_up(&mut self, pc: u32) {
        self.wave.advance(pc - self.wave.pc());
    }
}
