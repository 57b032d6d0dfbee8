//! What a memory operation becomes on one generation.

use bitflags::bitflags;
use bytemuck::{CheckedBitPattern, Pod, Zeroable};

use crate::plugin::{ExplicitWait, MAX_COUNTERS};
use crate::wave::set_bits;

/// The cache-policy bits of an instruction. Each generation gives them names and meanings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Bits(u8);

/// A set of wait counters: bit `i` stands for entry `i` of the generation's counter table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Counters(u16);

bitflags! {
    impl Bits: u8 {
        const _ = !0;
    }

    impl Counters: u16 {
        const _ = !0;
    }
}

impl Bits {
    /// The bit or field value that `value` encodes.
    pub const fn new(value: u8) -> Self {
        Self::from_bits_retain(value)
    }

    /// These bits if `condition` holds, else none.
    pub const fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::empty() }
    }
}

impl Counters {
    /// The set that holds only entry `index` of the counter table.
    pub const fn at(index: usize) -> Self {
        Self::from_bits_retain(1 << index)
    }

    /// These counters if `condition` holds, else none.
    pub const fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::empty() }
    }

    /// The members, as ascending indices into the counter table.
    #[inline(always)]
    pub fn indices(self) -> impl Iterator<Item = usize> + Clone {
        set_bits(self.bits().into())
    }
}

/// One cache instruction with its bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct CacheOp {
    /// An index into the generation's table of cache instructions.
    pub instruction: u8,
    /// Its bits.
    pub bits: Bits,
}

impl CacheOp {
    /// Entry `instruction` of the table of cache instructions, with no bits.
    pub const fn at(instruction: u8) -> Self {
        Self { instruction, bits: Bits::empty() }
    }

    /// The same instruction with these bits.
    pub const fn with(self, bits: Bits) -> Self {
        Self { bits, ..self }
    }
}

/// The most cache instructions in one write-back or one invalidation.
pub const MAX_CACHE_OPS: usize = 4;

/// The instructions of one write-back or invalidation, in order.
pub type CacheOps = heapless::Vec<CacheOp, MAX_CACHE_OPS, u8>;

/// Something that a wave does on behalf of a memory operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// Waits until each of these counters is zero.
    Wait(Counters),
    /// Issues a cache instruction.
    Cache(CacheOp),
}

/// A wait or cache instruction that a kernel spells out itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, CheckedBitPattern)]
#[repr(u8)]
pub enum Explicit {
    /// Waits until no counter is above its entry.
    Wait([u8; MAX_COUNTERS]),
    /// Issues a cache instruction.
    Cache(CacheOp),
}

impl Explicit {
    /// A wait for all of `waits`.
    pub fn wait(waits: impl IntoIterator<Item = ExplicitWait>) -> Self {
        let mut limits = [u8::MAX; MAX_COUNTERS];
        for ExplicitWait { counter, limit } in waits {
            limits[usize::from(counter)] = limit.min(limits[usize::from(counter)]);
        }
        Self::Wait(limits)
    }
}

/// Steps in program order. The longest list is a fence's: a write-back, a wait and an invalidation.
pub type Steps = heapless::Vec<Step, { 2 * MAX_CACHE_OPS + 1 }, u8>;

/// A legalized memory operation. No wait in it is empty or follows another.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sequence {
    /// What precedes the access or barrier, and all of a fence.
    pub before: Steps,
    /// The cache bits of the access.
    pub bits: Bits,
    /// What follows the access.
    pub after: Steps,
}
