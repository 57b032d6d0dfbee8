//! Which instructions must wait for a result that is still in flight.

use core::ops::Range;

use super::queues::Queues;
use super::{Hold, Work};
use crate::kernel::{Access, AccessOp, CrossLaneOp, Function, IndexKind, Instruction, Kernel, Reg, Special, Width};
use crate::legalizer::Hints;

/// The chunks of a wave's registers that `reg` takes.
#[inline(always)]
fn chunks(kernel: &Kernel<'_>, frame: u32, reg: Reg, width: Width) -> Range<u32> {
    let len = if reg.is_vector() { width.vector_chunks(kernel.wave_size.lanes()) } else { width.scalar_chunks() };
    let start = frame + reg.position();
    start..start + if reg.is_constant() { 0 } else { len }
}

/// A set of chunks, wrapped round to fit a word. Sets that overlap have signatures that do.
#[inline(always)]
fn wrapped(chunks: &Range<u32>) -> u128 {
    u128::from((1u32 << (chunks.end - chunks.start)) - 1).rotate_left(chunks.start)
}

/// The signature of the registers that `access` writes.
#[inline(always)]
pub(super) fn signature(kernel: &Kernel<'_>, frame: u32, access: &Access) -> u128 {
    access.results().iter().fold(0, |all, &reg| all | wrapped(&chunks(kernel, frame, reg, access.width())))
}

/// The access that instruction `pc` has issued.
#[inline(always)]
pub(super) fn access_at<'a>(kernel: &Kernel<'a>, pc: u32) -> &'a Access {
    kernel.access_at(pc).expect("only an access issues one")
}

/// Whether the wave gets a result from `access`.
#[inline(always)]
pub(super) fn returns(kernel: &Kernel<'_>, access: &Access) -> bool {
    match access.op {
        AccessOp::Load => true,
        AccessOp::Store => false,
        AccessOp::Update(_) => kernel.order_of(access).hints.contains(Hints::RESULT_USED),
    }
}

/// The wait that a compiler would put before `instruction`, if it reads or writes a pending register.
#[inline]
pub(super) fn check(
    queues: &Queues<'_>,
    wave: u32,
    kernel: &Kernel<'_>,
    instruction: &Instruction,
    frame: u32,
) -> Result<(), Hold> {
    let (pending, mut hold) = (queues.ports[wave as usize].results, None);
    visit_operands(kernel, instruction, |reg, width| {
        let used = chunks(kernel, frame, reg, width);
        if wrapped(&used) & pending != 0 && hold.is_none() {
            hold = wait_for(queues, wave, kernel, used);
        }
    });
    hold.map_or(Ok(()), Err)
}

#[inline(never)]
fn wait_for(queues: &Queues<'_>, wave: u32, kernel: &Kernel<'_>, used: Range<u32>) -> Option<Hold> {
    let mut requests = queues.of_wave(wave).map(|id| queues.request(id));
    let writer = requests.find(|request| match request.work {
        Work::Access(transfer) if request.results & wrapped(&used) != 0 => {
            let access = access_at(kernel, transfer.pc);
            let mut written = access.results().iter().map(|&reg| chunks(kernel, transfer.frame, reg, access.width()));
            written.any(|written| written.start < used.end && used.start < written.end)
        }
        _ => false,
    })?;
    let counter = writer.tokens.indices().next()?;
    let younger = requests.filter(|request| request.tokens.bits() >> counter & 1 == 1).count();
    Some(Hold::Counter { counter: counter as u8, limit: younger as u8 })
}

/// Calls `visit` with each register that `instruction` reads or writes, and its width.
#[inline(always)]
fn visit_operands(kernel: &Kernel<'_>, instruction: &Instruction, mut visit: impl FnMut(Reg, Width)) {
    let wide_if = |wide| if wide { Width::Long } else { Width::Word };
    match *instruction {
        Instruction::Alu { op, width, dst, src } => {
            let signature = op.signature(width);
            src.into_iter().zip(signature.operands).for_each(|(reg, &width)| visit(reg, width));
            visit(dst, signature.result);
        }
        Instruction::Move { width, dst, src } => [dst, src].into_iter().for_each(|reg| visit(reg, width)),
        Instruction::CrossLane { op, dst, src } => {
            src.into_iter().for_each(|reg| visit(reg, Width::Word));
            visit(dst, wide_if(op == CrossLaneOp::Ballot));
        }
        Instruction::Matrix { index } => {
            kernel.matrices[index as usize].registers().for_each(|reg| visit(reg, Width::Word));
        }
        Instruction::Special { value, dst } => visit(dst, wide_if(value == Special::Clock)),
        Instruction::Access { index } => {
            let access = &kernel.accesses[index as usize];
            visit(access.address.base, access.segment.address_width());
            visit(access.address.index, wide_if(access.address.kind == IndexKind::Long));
            let data = match access.op {
                AccessOp::Load | AccessOp::Store => &access.data[..access.count.into()],
                AccessOp::Update(_) => &access.data[usize::from(!returns(kernel, access))..3],
            };
            data.iter().for_each(|&reg| visit(reg, access.width()));
        }
        Instruction::Branch { condition: reg, .. } | Instruction::ResizeStack { top: reg } => visit(reg, Width::Word),
        Instruction::Call { callee, frame } => {
            visit(callee, Width::Long);
            (0..Function::HEADER_CHUNKS).for_each(|chunk| visit(Reg::frame(frame + chunk, false), Width::Word));
        }
        Instruction::Fence { .. }
        | Instruction::Explicit { .. }
        | Instruction::Barrier { .. }
        | Instruction::Jump { .. }
        | Instruction::Return
        | Instruction::Halt
        | Instruction::Trap { .. } => {}
    }
}
