//! The storage that a worker borrows for its workgroups.

use super::watch::Watch;
use crate::dispatch::Workgroup;
use crate::kernel::Chunk;
use crate::wave::{GANG_WAVES, Wavefront};

/// A workgroup, and what its worker knows of its progress.
#[derive(Clone, Copy, Debug)]
pub struct Resident {
    /// The workgroup.
    pub group: Workgroup,
    pub(crate) watch: Watch,
}

impl Resident {
    /// What a new slot holds.
    pub const VACANT: Self = Self { group: Workgroup::VACANT, watch: Watch::NEW };
}

/// The storage of one slot.
pub type Lent<'a> = (&'a mut Resident, &'a mut [Wavefront], &'a mut [Chunk]);
/// As many slots as a worker asks for at a time.
pub type Several<'a> = heapless::Vec<Lent<'a>, GANG_WAVES>;

/// Lends a worker storage, one workgroup's worth at a time.
pub trait Slots {
    /// Slot `index`, with as many waves and chunks as the launch's [`SlotLayout`](crate::launch::SlotLayout)
    /// says, or `None` if there is no room for it. Slots are first asked for in ascending order; a new one
    /// must be vacant, and an old one as it was left.
    fn slot(&mut self, index: usize) -> Option<Lent<'_>>;

    /// The slots from `first` on: up to `count` of them, and one at least if there is room for it. With several at a
    /// time, workgroups of few waves run faster.
    fn several(&mut self, first: usize, _count: usize) -> Several<'_> {
        self.slot(first).into_iter().collect()
    }
}
