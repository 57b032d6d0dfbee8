//! Runs a wavefront's instructions.

use fearless_simd::Simd;

use super::wavefront::{Company, Frame};
use super::{Active, Lanes, Registers, WaveEvent, Wavefront};
use crate::alu::AluOp;
use crate::dispatch::{Barrier, Extent};
use crate::fault::{FaultKind, LaneFault};
use crate::kernel::{BarrierHalf, CHUNK_LANES, Chunk, Instruction, Reg, Special};
use crate::launch::Launch;
use crate::memory::{Issue, Memory, Region, Stack, layout};
use crate::observe::Position;
use crate::simd::apart;

/// What a wave sees of its launch and its workgroup.
pub(crate) struct Context<'a> {
    pub launch: &'a Launch<'a>,
    pub extent: &'a Extent,
    pub barrier: &'a mut Barrier,
    /// The wave's number in its workgroup.
    pub index: u32,
    pub registers: &'a mut [Chunk],
    pub stack: &'a mut [Chunk],
    pub lds: &'a mut [u8],
}

/// What one instruction can reach.
pub(super) struct Surroundings<'a> {
    pub launch: &'a Launch<'a>,
    pub extent: &'a Extent,
    pub barrier: &'a mut Barrier,
    pub index: u32,
    /// The running function's.
    pub registers: Registers<'a>,
    pub stack: &'a mut [Chunk],
    pub lds: Region<'a>,
}

/// Why the interpreter left a frame.
pub(super) enum Exit {
    Event(WaveEvent),
    Blocked,
    Call { address: u64, frame: u32 },
    Return,
}

impl Wavefront {
    /// Runs until the wave changes state, or `memory` holds it back.
    #[inline(always)]
    pub(crate) fn run<S: Simd, M: Memory>(
        &mut self,
        simd: S,
        mut context: Context<'_>,
        memory: &mut M,
    ) -> Result<(), LaneFault> {
        self.company = Company::Alone;
        let event = loop {
            match self.run_frame(simd, &mut context, memory)? {
                Exit::Event(event) => break event,
                Exit::Blocked => return Ok(()),
                Exit::Call { address, frame } => self.enter(address, frame, &mut context)?,
                Exit::Return if self.leave(&context.launch.kernel, context.registers) => {}
                Exit::Return => break WaveEvent::Returned,
            }
        };
        self.handle(event);
        Ok(())
    }

    #[inline(always)]
    fn run_frame<S: Simd, M: Memory>(
        &mut self,
        simd: S,
        context: &mut Context<'_>,
        memory: &mut M,
    ) -> Result<Exit, LaneFault> {
        let (launch, index) = (context.launch, context.index);
        let (kernel, code) = (&launch.kernel, launch.kernel.code);
        let frame = &mut context.registers[self.frame.position as usize..];
        let registers = Registers::new(kernel, frame, launch.constants).in_seat(kernel, self.seat);
        loop {
            let (pc, active) = (self.frame.pc, self.active);
            let instruction = &code[pc as usize];
            if !memory.admits(instruction, self.frame.position) {
                return Ok(Exit::Blocked);
            }
            if memory.pauses(Position {
                pc,
                kernel,
                instruction,
                active,
                index,
                wave: self,
                registers,
                lds: context.lds,
            }) {
                return Ok(Exit::Event(WaveEvent::Preempted));
            }
            if matches!(instruction, Instruction::Alu { .. } | Instruction::Move { .. }) {
                let ahead =
                    if memory.ignores_arithmetic() { &code[pc as usize..] } else { core::slice::from_ref(instruction) };
                self.advance(compute(simd, ahead, &Lanes::of_wave(registers, active)));
                continue;
            }
            let Context { extent, barrier, stack, lds, .. } = context;
            let around = Surroundings { launch, extent, barrier, index, registers, stack, lds: Region::new(0, lds) };
            if let Some(exit) = self.step(simd, instruction, around, memory)? {
                return Ok(exit);
            }
        }
    }

    /// Moves past `count` instructions that have been run.
    #[inline(always)]
    fn advance(&mut self, count: u32) {
        self.frame.pc += count;
        self.steps += u64::from(count);
    }

    /// Runs the next `instruction`, unless it is arithmetic, which [`compute`] has run already.
    #[inline(always)]
    pub(super) fn step<S: Simd, M: Memory>(
        &mut self,
        simd: S,
        instruction: &Instruction,
        around: Surroundings<'_>,
        memory: &mut M,
    ) -> Result<Option<Exit>, LaneFault> {
        let Surroundings { launch, extent, barrier, index, registers, stack, lds } = around;
        let (kernel, pc, active) = (&launch.kernel, self.frame.pc, self.active);
        self.steps += 1;
        match *instruction {
            Instruction::Alu { .. } | Instruction::Move { .. } | Instruction::Explicit { .. } => {}
            Instruction::CrossLane { op, dst, src } => op.execute(simd, registers, active, dst, src),
            Instruction::Matrix { index } => kernel.matrices[index as usize].execute(simd, registers, active),
            Instruction::Special { value, dst } => match value {
                Special::WorkitemId(axis) => {
                    workitem_ids(registers, active, dst, index * kernel.wave_size.lanes(), extent.projection(axis));
                }
                Special::WorkgroupId(axis) => registers.broadcast(dst, active, extent.id[axis as usize]),
                Special::WaveId => registers.broadcast(dst, active, index),
                Special::Clock => registers.broadcast(dst, active, memory.clock(self.steps)),
                Special::FrameAddress => registers.broadcast(dst, active, self.frame.address),
                Special::StackTop => registers.broadcast(dst, active, self.frame.stack_top),
                Special::Unit => registers.broadcast(dst, active, u32::from(self.unit)),
            },
            Instruction::Access { index } => {
                let access = &kernel.accesses[index as usize];
                let stack = Stack::new(stack, kernel.wave_size, self.frame.stack_top);
                let order = &kernel.orders[access.order as usize];
                memory.access(simd, Issue { pc, access, order, registers, active, lds, stack, wave: self })?;
            }
            Instruction::Fence { order } => memory.fence(&kernel.orders[order as usize]),
            Instruction::Barrier { half, .. } => {
                if half != BarrierHalf::Wait {
                    barrier.arrive(index);
                }
                self.frame.pc += 1;
                return Ok((half != BarrierHalf::Signal).then_some(Exit::Event(WaveEvent::ReachedBarrier)));
            }
            Instruction::Jump { target } => {
                self.go_to(target);
                return Ok(self.gives_way(pc));
            }
            Instruction::Branch { condition, then, otherwise } => {
                self.branch(registers.ballot(simd, condition, active), then, otherwise);
                return Ok(self.gives_way(pc));
            }
            Instruction::Call { .. } if self.steps > self.deadline => {
                return Ok(Some(Exit::Event(WaveEvent::Preempted)));
            }
            Instruction::Call { callee, frame } => {
                let (vary, callee) = (callee.is_vector(), registers.source::<u64>(callee));
                let address = callee.lane(active.first());
                let others = active.lanes().take_while(|_| vary).filter(|&lane| callee.lane(lane) != address);
                match others.fold(0, |mask, lane| mask | 1 << lane) {
                    0 => {}
                    lanes => self.set_aside(lanes),
                }
                return Ok(Some(Exit::Call { address, frame }));
            }
            Instruction::Return => return Ok(Some(Exit::Return)),
            Instruction::ResizeStack { top } => {
                let top = registers.source::<u32>(top);
                let lane = active.lanes().max_by_key(|&lane| top.lane(lane)).unwrap_or(0);
                if top.lane(lane) > kernel.needs.private_bytes {
                    return Err(LaneFault { lane, kind: FaultKind::StackOverflow });
                }
                self.frame.stack_top = top.lane(lane);
            }
            Instruction::Halt => return Ok(Some(Exit::Event(WaveEvent::Returned))),
            Instruction::Trap { cause } => {
                return Err(LaneFault { lane: active.first(), kind: FaultKind::Trap(cause) });
            }
        }
        self.frame.pc += 1;
        Ok(None)
    }

    /// Ends an overdue turn when the branch at `pc` has gone backwards.
    #[inline(always)]
    fn gives_way(&mut self, pc: u32) -> Option<Exit> {
        if self.frame.pc > pc {
            return None;
        }
        self.looped |= self.active.mask();
        (self.steps >= self.deadline).then_some(Exit::Event(WaveEvent::Preempted))
    }

    /// Calls the function at `address`, with a frame `offset` chunks above the current one.
    fn enter(&mut self, address: u64, offset: u32, context: &mut Context<'_>) -> Result<(), LaneFault> {
        let kernel = &context.launch.kernel;
        let fault = |kind| LaneFault { lane: self.active.first(), kind };
        let function = layout::function_at(address).and_then(|index| kernel.functions.get(index));
        let function = function.ok_or(fault(FaultKind::BadCall { address }))?;
        let position = self.frame.position + offset;
        let variables = self.frame.stack_top.checked_next_multiple_of(function.private_align).unwrap_or(u32::MAX);
        let stack_top = variables.saturating_add(function.private_bytes);
        if position > kernel.needs.deepest_frame || stack_top > kernel.needs.private_bytes {
            return Err(fault(FaultKind::StackOverflow));
        }
        Stack::new(context.stack, kernel.wave_size, stack_top).clear_from(variables);
        self.frame.pc += 1;
        self.call(Frame { pc: function.entry, position, address: variables, stack_top }, context.registers);
        Ok(())
    }
}

/// Runs the arithmetic at the start of `code` for `lanes`, and returns how many instructions that is.
#[inline(always)]
pub(super) fn compute<S: Simd>(simd: S, code: &[Instruction], lanes: &Lanes<'_>) -> u32 {
    apart(
        simd,
        #[inline(always)]
        move || {
            let mut rest = code.iter();
            loop {
                match rest.as_slice().first() {
                    // This is how a store to an array in registers leaves all its other elements alone.
                    Some(&Instruction::Alu { op: AluOp::Select, dst, src: [condition, _, otherwise], .. })
                        if otherwise == dst
                            && !condition.is_vector()
                            && lanes.registers.source::<u32>(condition).scalar() == 0 => {}
                    Some(&Instruction::Alu { op, width, dst, ref src }) => op.execute(width, lanes, dst, src),
                    Some(&Instruction::Move { width, dst, src }) => lanes.merge(simd, width, dst, src),
                    _ => break (code.len() - rest.len()) as u32,
                }
                rest.next();
            }
        },
    )
}

#[inline(always)]
pub(super) fn workitem_ids(
    registers: Registers<'_>,
    active: Active,
    dst: Reg,
    first: u32,
    project: impl Fn(u32) -> u32,
) {
    registers.fill(
        dst,
        active,
        #[inline(always)]
        |chunk| {
            let mut ids = [0; CHUNK_LANES];
            for (lane, id) in ids.iter_mut().enumerate() {
                *id = project(first + (chunk * CHUNK_LANES + lane) as u32);
            }
            ids
        },
    );
}
