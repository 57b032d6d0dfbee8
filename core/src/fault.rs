//! What a kernel can do wrong, as plain data. The host puts it into words.

use crate::kernel::{Segment, TrapCause};

/// The instructions that lead to a place in a kernel: the place itself, then the nearest calls.
pub type Backtrace = heapless::Vec<u32, 8>;

/// Something that ended a run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// What happened.
    pub kind: FaultKind,
    /// Where.
    pub backtrace: Backtrace,
    /// The workgroup's position in the grid.
    pub workgroup: [u32; 3],
    /// The work-item's position in the workgroup.
    pub workitem: [u32; 3],
}

/// The cause of a [`Fault`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    /// An access touched bytes that the launch does not have.
    OutOfBounds(BadAccess),
    /// A store or atomic went to read-only memory.
    ReadOnly(BadAccess),
    /// An atomic's address is not a multiple of its size.
    Misaligned(BadAccess),
    /// The kernel stopped itself.
    Trap(TrapCause),
    /// A call went to something that is not a function.
    BadCall {
        /// Where it went.
        address: u64,
    },
    /// Calls or variables needed more stack than the kernel was given.
    StackOverflow,
}

/// One lane's part of an access that faulted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BadAccess {
    /// The segment that the address resolved to; never [`Segment::Flat`].
    pub segment: Segment,
    /// The address in that segment.
    pub address: u64,
    /// How many bytes.
    pub bytes: u8,
    /// Whether it would have changed them.
    pub writes: bool,
}

/// A fault, as far as one wave knows about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct LaneFault {
    pub lane: usize,
    pub kind: FaultKind,
}
