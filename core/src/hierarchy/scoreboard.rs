//! Which instructions must wait for a result that is still in flight.

use core::ops::Range;

use super::queues::Queues;
use super::{Hold, Work};
use crate::kernel::{Access, Instruction, Kernel, Reg, Width};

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
    instruction.visit_operands(kernel, |reg, width| {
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
