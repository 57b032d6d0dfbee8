//! Loads, stores and atomics.

use bytemuck::CheckedBitPattern;

use super::{Reg, Width};
use crate::alu::atomic::AtomicOp;

/// The segment that an address refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, CheckedBitPattern)]
#[repr(u8)]
pub enum Segment {
    /// Buffers and global variables.
    Global,
    /// The same addresses as [`Global`](Self::Global), for loads only. Kernel arguments are here too.
    ReadOnly,
    /// The workgroup's LDS chunk.
    Group,
    /// The global data share.
    Gds,
    /// The lane's own stack.
    Private,
    /// Values that did not fit the wave's registers. They lie on the stack, below the variables.
    Spill,
    /// Global, group or private, lane by lane, as the address says.
    Flat,
}

impl Segment {
    /// The width of an address in this segment.
    #[inline(always)]
    pub const fn address_width(self) -> Width {
        match self {
            Self::Global | Self::ReadOnly | Self::Flat => Width::Long,
            Self::Group | Self::Gds | Self::Private | Self::Spill => Width::Word,
        }
    }
}

/// How the index of an [`Address`] is widened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, CheckedBitPattern)]
#[repr(u8)]
pub enum IndexKind {
    /// 32 bits, zero-extended.
    Unsigned,
    /// 32 bits, sign-extended.
    Signed,
    /// 64 bits.
    Long,
}

/// A lane's address: `base + offset + (index << shift)`, wrapped to the segment's width.
///
/// Keeping what lanes share apart from what they do not lets one bounds check serve a whole wave.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Address<R = Reg> {
    /// A scalar as wide as the segment's addresses.
    pub base: R,
    /// What differs between lanes, if anything does.
    pub index: R,
    /// A constant.
    pub offset: i32,
    /// How `index` is widened.
    pub kind: IndexKind,
    /// The base-2 logarithm of the bytes per index; at most [`Address::MAX_SHIFT`].
    pub shift: u8,
}

impl Address {
    /// The largest [`shift`](Self::shift).
    pub const MAX_SHIFT: u8 = 24;
}

/// What an access does with [`Access::data`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, CheckedBitPattern)]
#[repr(u8)]
pub enum AccessOp {
    /// Reads `count` elements into the registers.
    Load,
    /// Writes `count` elements from the registers.
    Store,
    /// Changes one element. The registers are the old value, the operand, and what a compare-exchange
    /// expects.
    Update(AtomicOp),
}

/// One memory instruction. Only atomics need to be aligned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Access<R = Reg> {
    /// Where each lane's first element is.
    pub address: Address<R>,
    /// The registers that `op` reads and writes.
    pub data: [R; Access::MAX_ELEMENTS],
    /// Its entry in [`KernelParts::orders`](super::KernelParts::orders).
    pub order: u32,
    /// What it does.
    pub op: AccessOp,
    /// What the address refers to.
    pub segment: Segment,
    /// Bytes per element: 1, 2, 4 or 8.
    pub size: u8,
    /// Consecutive elements per lane.
    pub count: u8,
}

impl Access {
    /// The most elements per lane.
    pub const MAX_ELEMENTS: usize = 4;
    /// The most bytes per lane.
    pub const MAX_BYTES: usize = 8 * Self::MAX_ELEMENTS;
}

impl<R> Access<R> {
    /// Bytes per lane.
    #[inline(always)]
    pub const fn bytes(&self) -> usize {
        self.size as usize * self.count as usize
    }

    /// The width of the data registers.
    #[inline(always)]
    pub const fn width(&self) -> Width {
        Width::holding(self.size as u32 * 8)
    }

    /// The registers that the access writes.
    #[inline(always)]
    pub fn results(&self) -> &[R] {
        match self.op {
            AccessOp::Load => &self.data[..self.count as usize],
            AccessOp::Store => &[],
            AccessOp::Update(_) => &self.data[..1],
        }
    }
}
