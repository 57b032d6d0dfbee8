//! Runs a wavefront's instructions.

use core::hint::black_box;

use fearless_simd::Simd;

use super::wavefront::Frame;
use super::{Active, Registers, WaveEvent, Wavefront};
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

/// Why the interpreter left a frame.
enum Exit {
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
        let kernel = &context.launch.kernel;
        let code = kernel.code;
        let frame = &mut context.registers[self.frame.position as usize..];
        let registers = Registers::new(kernel, frame, context.launch.constants);
        // The hot state lives in locals, and goes back to `self` wherever anything else looks at it.
        let (mut pc, mut active, mut steps) = (self.frame.pc, self.active, self.steps);
        let exit = loop {
            let instruction = &code[pc as usize];
            if !memory.admits(instruction, self.frame.position) {
                break Ok(Exit::Blocked);
            }
            let (index, lds) = (context.index, &*context.lds);
            if memory.pauses(Position { pc, kernel, instruction, active, index, wave: self, registers, lds }) {
                break Ok(Exit::Event(WaveEvent::Preempted));
            }
            steps += 1;
            match *instruction {
                Instruction::Alu { .. } | Instruction::Move { .. } => {
                    let ahead = if memory.ignores_arithmetic() {
                        &code[pc as usize..]
                    } else {
                        core::slice::from_ref(instruction)
                    };
                    let further = compute(simd, ahead, registers, active) - 1;
                    (pc, steps) = (pc + further, steps + u64::from(further));
                }
                Instruction::CrossLane { op, dst, src } => op.execute(simd, registers, active, dst, src),
                Instruction::Special { value, dst } => match value {
                    Special::WorkitemId(axis) => {
                        let first = context.index * kernel.wave_size.lanes();
                        workitem_ids(registers, active, dst, first, context.extent.projection(axis));
                    }
                    Special::WorkgroupId(axis) => registers.broadcast(dst, active, context.extent.id[axis as usize]),
                    Special::WaveId => registers.broadcast(dst, active, context.index),
                    Special::Clock => registers.broadcast(dst, active, memory.clock(steps)),
                    Special::FrameAddress => registers.broadcast(dst, active, self.frame.address),
                    Special::StackTop => registers.broadcast(dst, active, self.frame.stack_top),
                },
                Instruction::Access { index } => {
                    let access = &kernel.accesses[index as usize];
                    let stack = Stack::new(context.stack, kernel.wave_size, self.frame.stack_top);
                    let lds = Region::new(0, context.lds);
                    let order = &kernel.orders[access.order as usize];
                    let issue = Issue { pc, access, order, registers, active, lds, stack, wave: self };
                    if let Err(fault) = memory.access(simd, issue) {
                        break Err(fault);
                    }
                }
                Instruction::Fence { order } => memory.fence(&kernel.orders[order as usize]),
                Instruction::Explicit { .. } => {}
                Instruction::Barrier { half, .. } => {
                    if half != BarrierHalf::Wait {
                        context.barrier.arrive(context.index);
                    }
                    if half != BarrierHalf::Signal {
                        pc += 1;
                        break Ok(Exit::Event(WaveEvent::ReachedBarrier));
                    }
                }
                Instruction::Jump { .. } | Instruction::Branch { .. } => {
                    match *instruction {
                        Instruction::Branch { condition, then, otherwise } => {
                            self.branch(registers.ballot(simd, condition, active), then, otherwise);
                        }
                        Instruction::Jump { target } => self.go_to(target),
                        _ => {}
                    }
                    let looped = self.frame.pc <= pc;
                    (pc, active) = (self.frame.pc, self.active);
                    if looped && steps >= self.deadline {
                        break Ok(Exit::Event(WaveEvent::Preempted));
                    }
                    continue;
                }
                Instruction::Call { .. } if steps > self.deadline => break Ok(Exit::Event(WaveEvent::Preempted)),
                Instruction::Call { callee, frame } => {
                    let callee = registers.source::<u64>(callee);
                    let address = callee.lane(active.first());
                    let others = active.lanes().filter(|&lane| callee.lane(lane) != address);
                    match others.fold(0, |mask, lane| mask | 1 << lane) {
                        0 => {}
                        lanes => self.set_aside(pc, lanes),
                    }
                    break Ok(Exit::Call { address, frame });
                }
                Instruction::Return => break Ok(Exit::Return),
                Instruction::ResizeStack { top } => {
                    let top = registers.source::<u32>(top);
                    let lane = active.lanes().max_by_key(|&lane| top.lane(lane)).unwrap_or(0);
                    if top.lane(lane) > kernel.needs.private_bytes {
                        break Err(LaneFault { lane, kind: FaultKind::StackOverflow });
                    }
                    self.frame.stack_top = top.lane(lane);
                }
                Instruction::Halt => break Ok(Exit::Event(WaveEvent::Returned)),
                Instruction::Trap { cause } => {
                    break Err(LaneFault { lane: active.first(), kind: FaultKind::Trap(cause) });
                }
            }
            pc += 1;
        };
        (self.frame.pc, self.steps) = (pc, steps);
        exit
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

/// Runs the arithmetic at the start of `code`, and returns how many instructions that is.
#[inline(always)]
fn compute<S: Simd>(simd: S, code: &[Instruction], registers: Registers<'_>, active: Active) -> u32 {
    apart(
        simd,
        #[inline(always)]
        move || {
            let mut rest = code.iter();
            loop {
                match rest.as_slice().first() {
                    Some(&Instruction::Alu { op, width, dst, ref src }) => {
                        op.execute(width, registers, active, dst, src)
                    }
                    // Without `black_box`, every call starts by preparing masks that few will use.
                    Some(&Instruction::Move { width, dst, src }) => {
                        registers.merge(simd, width, dst, black_box(active), src)
                    }
                    _ => break (code.len() - rest.len()) as u32,
                }
                rest.next();
            }
        },
    )
}

#[inline(always)]
fn workitem_ids(registers: Registers<'_>, active: Active, dst: Reg, first: u32, project: impl Fn(u32) -> u32) {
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
