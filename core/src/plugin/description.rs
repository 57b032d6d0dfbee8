//! A generation's memory system, as a plugin writes it down.
//!
//! Each table is an array that ends at its first entry with a blank name, so all zeros means "none".

use bitflags::bitflags;
use bytemuck::{CheckedBitPattern, Pod, Zeroable};

use super::Name;
use crate::legalizer::{Bits, Counters, Hints, MemoryOp, OpKind, Spaces};

/// The most cache levels between a wave and memory.
pub const MAX_LEVELS: usize = 4;
/// The most rules for one kind of access or one cache instruction.
pub const MAX_RULES: usize = 4;
/// The most names for cache bits.
pub const MAX_BIT_NAMES: usize = 16;
/// The most wait counters.
pub const MAX_COUNTERS: usize = 12;
/// The most kinds of cache instruction.
pub const MAX_CACHE_INSTRUCTIONS: usize = 6;
/// The most fields over all wait instructions.
pub const MAX_WAIT_FIELDS: usize = 16;

/// A part of a device, smallest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, CheckedBitPattern)]
#[repr(u8)]
pub enum Part {
    /// Two SIMDs of a compute unit.
    #[default]
    SimdPair,
    /// A compute unit.
    ComputeUnit,
    /// Two compute units that share their LDS.
    WorkgroupProcessor,
    /// A shader array.
    ShaderArray,
    /// A shader engine.
    ShaderEngine,
    /// A die: the whole device, unless that has several L2s.
    Die,
}

bitflags! {
    /// What the hardware has and does.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
    #[repr(transparent)]
    pub struct Features: u16 {
        /// Flat instructions.
        const FLAT = 1;
        /// A global data share.
        const GDS = 2;
        /// Barriers that are signalled and awaited separately.
        const SPLIT_BARRIERS = 4;
        /// Cluster scope. Without it, that scope means the agent.
        const CLUSTERS = 8;
        /// A wait for no vector access at all also covers what the ordering domain has queued by then.
        const CUMULATIVE_WAIT = 16;
        /// A write-back stays behind everything that its ordering domain queued, not only its own wave.
        const CUMULATIVE_WRITEBACK = 32;
        /// Other work-items can reach scratch, so atomics on it are flat ones. Without it they are plain accesses.
        const SCRATCH_ATOMICS = 64;
        /// The MFMA instructions that every processor with any has.
        const MFMA = 128;
        /// The MFMA instructions on two bfloats per lane, and the single-block ones on four bytes.
        const MFMA_SHORT = 256;
        /// The MFMA instructions on four bfloats per lane, and those on doubles.
        const MFMA_1K = 512;
        /// The MFMA instructions on eight bytes per lane.
        const MFMA_8_BYTES = 1024;
        /// The MFMA instructions on floats of reduced precision.
        const MFMA_XF32 = 2048;
        /// The MFMA instructions on sixteen bytes per lane.
        const MFMA_16_BYTES = 4096;
        /// The 16x16x16 WMMA instructions, with all of both factors in every sixteen lanes.
        const WMMA_REPLICATED = 8192;
        /// The 16x16x16 WMMA instructions, with each element of a factor in one lane.
        const WMMA_SPREAD = 16384;
    }
}

bitflags! {
    /// A set of cache levels, counted from the wave.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
    #[repr(transparent)]
    pub struct Levels: u8 {
        /// The level nearest to the wave.
        const FIRST = 1;
        /// The next one.
        const SECOND = 2;
        /// The next one.
        const THIRD = 4;
        /// The last that there can be.
        const FOURTH = 8;
    }
}

bitflags! {
    /// Kinds of request, as wait counters tell them apart.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
    #[repr(transparent)]
    pub struct Traffic: u8 {
        /// Vector loads, and read-modify-writes that return a value.
        const LOAD = 1;
        /// Vector stores, and the other read-modify-writes.
        const STORE = 2;
        /// LDS and GDS accesses.
        const DATA_SHARE = 4;
        /// Scalar loads.
        const SCALAR = 8;
        /// Loads that write straight into LDS. They are loads as well.
        const LDS_DMA = 16;
        /// Asynchronous copies to and from LDS, which no fence waits for.
        const ASYNC_COPY = 32;
    }
}

bitflags! {
    /// Kinds of instruction that carry cache bits.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
    #[repr(transparent)]
    pub struct Carriers: u8 {
        /// Loads.
        const LOAD = 1;
        /// Stores.
        const STORE = 2;
        /// Read-modify-writes and compare-exchanges.
        const RMW = 4;
        /// Cache instructions.
        const CACHE = 8;
        /// All of them.
        const ANY = 15;
    }
}

bitflags! {
    /// What a cache instruction does to the caches that it reaches.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
    #[repr(transparent)]
    pub struct Effect: u8 {
        /// Waits for earlier accesses, even if it reaches no cache, then copies dirty bytes to memory.
        const WRITE_BACK = 1;
        /// Drops clean bytes, at issue.
        const INVALIDATE = 2;
    }
}

impl Levels {
    /// These levels if `condition` holds, else none.
    pub const fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::empty() }
    }

    /// Whether the level at `index` is one of these.
    pub const fn has(self, index: usize) -> bool {
        index < MAX_LEVELS && self.bits() >> index & 1 == 1
    }
}

impl Traffic {
    /// What the access `op` counts as. A flat access counts as both vector and data-share traffic.
    pub fn of(op: &MemoryOp) -> Self {
        if op.hints.contains(Hints::LDS_DMA) {
            return Self::LOAD | Self::LDS_DMA;
        }
        let mut traffic = Self::empty();
        traffic.set(if op.returns_value() { Self::LOAD } else { Self::STORE }, op.uses_vector_memory());
        traffic.set(Self::DATA_SHARE, op.spaces.intersects(Spaces::LDS | Spaces::GDS));
        traffic
    }
}

impl Carriers {
    /// The instruction that performs `kind`; none for a fence or barrier.
    pub const fn of(kind: OpKind) -> Self {
        match kind {
            OpKind::Load => Self::LOAD,
            OpKind::Store => Self::STORE,
            OpKind::Rmw | OpKind::CompareExchange => Self::RMW,
            OpKind::Fence | OpKind::Barrier => Self::empty(),
        }
    }
}

/// A level of vector cache.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Level {
    /// Its name, which is also its key in a device's config.
    pub name: Name,
    /// Each of these parts has one such cache.
    pub shared_by: Part,
    /// Whether stores may stop here, as dirty bytes. They pass through every other level.
    pub write_back: bool,
}

impl Level {
    /// A cache that never holds dirty bytes.
    pub const fn write_through(name: &str, shared_by: Part) -> Self {
        Self { name: Name::new(name), shared_by, write_back: false }
    }

    /// A cache where stores may stop.
    pub const fn write_back(name: &str, shared_by: Part) -> Self {
        Self { name: Name::new(name), shared_by, write_back: true }
    }
}

/// Selects `levels` for an instruction whose bits under `mask` equal `value`. Rules add up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Rule {
    /// The bits that matter.
    pub mask: Bits,
    /// What they must be.
    pub value: Bits,
    /// The levels that it selects.
    pub levels: Levels,
}

impl Rule {
    /// Selects `levels` whatever the bits.
    pub const fn always(levels: Levels) -> Self {
        Self::when(Bits::empty(), levels)
    }

    /// Selects `levels` if all of `bits` are set.
    pub const fn when(bits: Bits, levels: Levels) -> Self {
        Self { mask: bits, value: bits, levels }
    }
}

/// How the assembler spells a value of some cache bits. Of several for one field, the first that fits wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct BitName {
    /// The spelling.
    pub name: Name,
    /// The bits that it spells.
    pub field: Bits,
    /// Their value. A name for zero is understood but never printed.
    pub value: Bits,
    /// The instructions on which it is spelled so.
    pub carriers: Carriers,
    /// Other bits that must be set too.
    pub requires: Bits,
}

impl BitName {
    /// A single bit, with one name on every instruction.
    pub const fn flag(name: &str, bit: Bits) -> Self {
        Self::value(name, bit, bit, Carriers::ANY)
    }

    /// One value of a field.
    pub const fn value(name: &str, field: Bits, value: Bits, carriers: Carriers) -> Self {
        Self { name: Name::new(name), field, value, carriers, requires: Bits::empty() }
    }
}

/// A wave's count of its unfinished requests. They leave it in the order in which they were issued.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Counter {
    /// Its name.
    pub name: Name,
    /// The most that it holds. A wave stalls rather than count further.
    pub max: u8,
    /// What it counts; nothing, if those are requests that wavetank never makes.
    pub counts: Traffic,
}

impl Counter {
    /// A counter.
    pub const fn new(name: &str, max: u8, counts: Traffic) -> Self {
        Self { name: Name::new(name), max, counts }
    }
}

/// An instruction that writes caches back or invalidates them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct CacheInstruction {
    /// Its name in assembly.
    pub mnemonic: Name,
    /// What it does.
    pub effect: Effect,
    /// What it counts as until it is done; nothing, if it needs no wait.
    pub counts_as: Traffic,
    /// The levels that it acts on, along the issuing wave's path.
    pub reach: [Rule; MAX_RULES],
}

impl CacheInstruction {
    /// An invalidation that needs no wait.
    pub fn invalidate<const N: usize>(mnemonic: &str, reach: [Rule; N]) -> Self {
        let (effect, counts_as) = (Effect::INVALIDATE, Traffic::empty());
        Self { mnemonic: Name::new(mnemonic), effect, counts_as, reach: padded(reach) }
    }

    /// A write-back, which counts as a store.
    pub fn write_back<const N: usize>(mnemonic: &str, reach: [Rule; N]) -> Self {
        Self { effect: Effect::WRITE_BACK, counts_as: Traffic::STORE, ..Self::invalidate(mnemonic, reach) }
    }
}

/// Where a wait instruction's immediate holds the limit for one counter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct WaitField {
    /// The instruction's name in assembly.
    pub mnemonic: Name,
    /// The bits of the immediate that hold the limit, from its lowest to its highest. They may have gaps.
    /// With none, the limit is always zero.
    pub mask: u16,
    /// The counter, as a set of one.
    pub counter: Counters,
}

impl WaitField {
    /// A field.
    pub const fn new(mnemonic: &str, mask: u16, counter: Counters) -> Self {
        Self { mnemonic: Name::new(mnemonic), mask, counter }
    }
}

/// The memory system of one target.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Description {
    /// What it has and does.
    pub features: Features,
    /// The counters that are drained before every barrier.
    pub barrier_wait: Counters,
    /// The waves of one such part share a request queue, and so see each other's accesses to an address in order.
    pub ordering_domain: Part,
    /// A workgroup's waves may run anywhere in one such part.
    pub workgroup_span: Part,
    /// The vector caches, nearest first.
    pub levels: [Level; MAX_LEVELS],
    /// The levels that cannot serve a load. Skipping a level drops its copy of the line.
    pub load_skips: [Rule; MAX_RULES],
    /// The levels that a store skips. It stops in the first write-back level left, or in memory.
    pub store_skips: [Rule; MAX_RULES],
    /// The levels that a read-modify-write skips. It takes effect in the first level left, or in memory.
    pub rmw_skips: [Rule; MAX_RULES],
    /// The names of the cache bits.
    pub bit_names: [BitName; MAX_BIT_NAMES],
    /// The wait counters.
    pub counters: [Counter; MAX_COUNTERS],
    /// The cache instructions.
    pub cache_instructions: [CacheInstruction; MAX_CACHE_INSTRUCTIONS],
    /// The wait instructions that a kernel may spell out, field by field.
    pub wait_fields: [WaitField; MAX_WAIT_FIELDS],
}

/// A table of a [`Description`] that starts with `entries`.
pub fn padded<T: Copy + Default, const N: usize, const CAPACITY: usize>(entries: [T; N]) -> [T; CAPACITY] {
    const { assert!(N <= CAPACITY, "the table has too many entries") };
    core::array::from_fn(|index| entries.get(index).copied().unwrap_or_default())
}
