//! Loads that pass the end of a buffer by so little that a device, whose allocator pads buffers, would not notice.

use super::{FlatMemory, Issue};
use crate::fault::{BadAccess, FaultKind, LaneFault};
use crate::kernel::Segment;

/// A buffer's padding reaches to the next multiple of this.
const ALLOCATION_ALIGN: u64 = 256;

/// A load that reached into the padding after a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Overread {
    /// The instruction.
    pub pc: u32,
    /// The first of its accesses that did.
    pub access: BadAccess,
}

/// One for each instruction. Past this many, such a load is a fault like any other.
pub(crate) type Overreads = heapless::Vec<Overread, 64>;

impl FlatMemory<'_> {
    /// If `fault` is a load from padding and those are forgiven, records it and completes it with zeros.
    #[cold]
    pub(super) fn forgive(&mut self, issue: &Issue<'_>, fault: LaneFault) -> Result<(), LaneFault> {
        let (FaultKind::OutOfBounds(access), Some(known)) = (fault.kind, &mut self.overreads) else {
            return Err(fault);
        };
        let region = self.space.region(access.address).ok_or(fault)?;
        let end = access.address.saturating_add(access.bytes.into());
        let is_global = matches!(access.segment, Segment::Global | Segment::ReadOnly);
        if access.writes || !is_global || end > region.addresses().end.next_multiple_of(ALLOCATION_ALIGN) {
            return Err(fault);
        }
        if known.iter().all(|known| known.pc != issue.pc) {
            known.push(Overread { pc: issue.pc, access }).map_err(|_| fault)?;
        }
        let size = u64::from(issue.access.size);
        for element in 0..u64::from(issue.access.count) {
            let bytes = (0..size).map(|byte| region.read(access.address + element * size + byte, 1).unwrap_or(0));
            issue.set_data(element as usize, fault.lane, bytes.rfold(0, |value, byte| value << 8 | byte));
        }
        Ok(())
    }
}
