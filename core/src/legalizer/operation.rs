//! A memory operation as the source states it, before any generation has a say.

use bitflags::bitflags;
use bytemuck::{CheckedBitPattern, Pod, Zeroable};

use super::Bits;

/// What a memory operation does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, CheckedBitPattern)]
#[repr(u8)]
pub enum OpKind {
    /// Reads memory.
    Load,
    /// Writes memory.
    Store,
    /// An `atomicrmw`.
    Rmw,
    /// A `cmpxchg`.
    CompareExchange,
    /// Orders other operations and touches nothing.
    Fence,
    /// A workgroup barrier, with no fence of its own.
    Barrier,
}

/// LLVM's atomic orderings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, CheckedBitPattern)]
#[repr(u8)]
#[allow(missing_docs)]
pub enum Ordering {
    NotAtomic,
    Unordered,
    Monotonic,
    Acquire,
    Release,
    AcquireRelease,
    SequentiallyConsistent,
}

impl Ordering {
    /// Whether later operations must stay behind this one.
    pub const fn acquires(self) -> bool {
        matches!(self, Self::Acquire | Self::AcquireRelease | Self::SequentiallyConsistent)
    }

    /// Whether earlier operations must stay ahead of this one.
    pub const fn releases(self) -> bool {
        matches!(self, Self::Release | Self::AcquireRelease | Self::SequentiallyConsistent)
    }
}

/// The work-items that an atomic operation synchronises with, narrowest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, CheckedBitPattern)]
#[repr(u8)]
#[allow(missing_docs)]
pub enum Scope {
    SingleThread,
    Wavefront,
    Workgroup,
    Cluster,
    Agent,
    System,
}

bitflags! {
    /// A set of address spaces, as the memory model tells them apart.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
    #[repr(transparent)]
    pub struct Spaces: u8 {
        /// Global memory and buffers.
        const GLOBAL = 1;
        /// The local data share.
        const LDS = 2;
        /// Private memory.
        const SCRATCH = 4;
        /// The global data share.
        const GDS = 8;
        /// Read-only memory, which no fence orders.
        const OTHER = 16;
        /// Whatever a flat pointer may point at: global memory, LDS and scratch.
        const FLAT = 1 | 2 | 4;
        /// Every space that a fence can order: those and GDS.
        const ORDERABLE = 1 | 2 | 4 | 8;
    }
}

bitflags! {
    /// What else the source says about an operation.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
    #[repr(transparent)]
    pub struct Hints: u8 {
        /// `volatile`.
        const VOLATILE = 1;
        /// `!nontemporal`.
        const NONTEMPORAL = 2;
        /// `!amdgpu.last.use`.
        const LAST_USE = 4;
        /// The scope is a `-one-as` one: address spaces are not ordered against each other.
        const ONE_ADDRESS_SPACE = 8;
        /// The program reads the old value of this read-modify-write.
        const RESULT_USED = 16;
        /// This load writes what it reads straight into LDS.
        const LDS_DMA = 32;
    }
}

/// One load, store, read-modify-write, fence or barrier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, CheckedBitPattern)]
#[repr(C)]
pub struct MemoryOp {
    /// What it does.
    pub kind: OpKind,
    /// Its ordering; for a compare-exchange, on success.
    pub ordering: Ordering,
    /// The ordering of a compare-exchange that fails; `NotAtomic` for anything else.
    pub failure: Ordering,
    /// The scope as written, before clamping.
    pub scope: Scope,
    /// The spaces that an access may touch. For a fence, the spaces that its tags name, or
    /// [`Spaces::ORDERABLE`] if it has none.
    pub spaces: Spaces,
    /// Everything else.
    pub hints: Hints,
    /// The cache bits that an intrinsic spells out. The policy's are added to them.
    pub bits: Bits,
}

impl MemoryOp {
    /// An access that is neither atomic nor hinted.
    pub const fn plain(kind: OpKind, spaces: Spaces) -> Self {
        let ordering = Ordering::NotAtomic;
        Self {
            kind,
            ordering,
            failure: ordering,
            scope: Scope::System,
            spaces,
            hints: Hints::empty(),
            bits: Bits::empty(),
        }
    }

    /// Whether it has any ordering, `unordered` included.
    pub const fn is_atomic(&self) -> bool {
        !matches!(self.ordering, Ordering::NotAtomic)
    }

    /// Whether the wave gets a value back, which makes hardware count the access as a load.
    pub const fn returns_value(&self) -> bool {
        match self.kind {
            OpKind::Load => true,
            OpKind::Rmw | OpKind::CompareExchange => self.hints.contains(Hints::RESULT_USED),
            OpKind::Store | OpKind::Fence | OpKind::Barrier => false,
        }
    }

    /// Whether the access may go through the vector caches, rather than only to a data share.
    pub const fn uses_vector_memory(&self) -> bool {
        self.spaces.intersects(Spaces::GLOBAL.union(Spaces::SCRATCH).union(Spaces::OTHER))
    }
}
