//! A device's figures, as the timed model takes them. Times are shader cycles.

use heapless::Vec;

use super::Phases;
use super::pipe::Service;
use crate::plugin::MAX_LEVELS;
use crate::topology::Topology;

/// The generation's cache levels, and the last-level cache.
pub(super) const MAX_CACHES: usize = MAX_LEVELS + 1;

/// How fast bytes pass through something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bandwidth {
    /// The cycles that 2³² bytes take.
    cycles: u64,
}

impl Bandwidth {
    /// `bytes` in every `cycles` cycles; neither is zero.
    pub const fn new(bytes: u64, cycles: u32) -> Self {
        Self { cycles: (cycles as u64) * (1 << 32) / bytes }
    }

    /// The whole cycles that `bytes` take.
    pub const fn cycles(self, bytes: u64) -> u64 {
        ((bytes as u128 * self.cycles as u128) >> 32) as u64
    }

    #[inline(always)]
    pub(super) const fn service(self, bytes: u32) -> Service {
        Service((bytes as u64 * self.cycles) >> (32 - Service::FRACTION_BITS))
    }
}

/// Each cache of one level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CacheParameters {
    /// Its capacity in lines.
    pub lines: u32,
    /// A power of two, and no less than the line of any nearer level.
    pub line_bytes: u32,
    /// Lines in a set, from 1 to [`Self::MAX_WAYS`].
    pub ways: u32,
    /// From the issue of a load that hits here to the use of its result.
    pub latency: u32,
    /// What it delivers.
    pub bandwidth: Bandwidth,
}

impl CacheParameters {
    /// The most ways.
    pub const MAX_WAYS: u32 = u64::BITS;
}

/// Device memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryParameters {
    /// From the issue of a load that misses every cache to the use of its result.
    pub latency: u32,
    /// What it sustains.
    pub bandwidth: Bandwidth,
    /// Banks, which share that bandwidth equally and each serve one line at a time.
    pub banks: u32,
}

/// The local data share of a compute unit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LdsParameters {
    /// From the issue of a read with no conflict to the use of its result.
    pub latency: u32,
    /// What the port of a pair of SIMDs carries in a cycle, each way.
    pub port_bytes: u32,
    /// For reads of up to 4, 8, 12 and 16 bytes.
    pub reads: [Phases; 4],
    /// The same for writes and atomics.
    pub writes: [Phases; 4],
}

/// The fewest cycles from issue to completion. A floor overlaps the access, and is not added to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is named after its kind of access")]
pub struct Floors {
    pub global: u32,
    pub private: u32,
    pub spill: u32,
    pub read_only: u32,
    pub lds: u32,
    pub global_atomic: u32,
}

/// All that the timed model knows of a device, but for its [`Machine`](crate::plugin::Machine). No count is zero.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameters {
    /// How its compute units are grouped.
    pub topology: Topology,
    /// Between two instructions of one wave, at least.
    pub issue_period: u32,
    /// Between the starts of two waves in one shader engine.
    pub dispatch_interval: u32,
    /// From the moment that a workgroup has room to its first instruction.
    pub dispatch_latency: u32,
    /// From the last arrival at a barrier until the waves go on.
    pub barrier_latency: u32,
    /// Lanes whose addresses a compute unit takes in a cycle, when neighbours do not access neighbouring bytes.
    pub gather_lanes: u32,
    /// The most bytes in a write request; a power of two.
    pub write_bytes: u32,
    /// What a store takes, beyond a load from the same level, until the wave knows that it is done.
    pub store_latency: u32,
    /// Loads that a compute unit may have in flight, and as many stores.
    pub in_flight: u32,
    /// Whether those complete in the order of issue across the compute unit, and not only in each wave.
    pub in_order: bool,
    /// The cycles for which an invalidation occupies a cache.
    pub invalidate_cycles: u32,
    /// Atomic units beside each cache that performs atomics.
    pub atomic_units: u32,
    /// Between two updates of one address.
    pub atomic_interval: u32,
    /// The least that each kind of access takes.
    pub floors: Floors,
    /// The local data share.
    pub lds: LdsParameters,
    /// One for each of the machine's levels, and then the last-level cache if there is one.
    pub caches: Vec<CacheParameters, MAX_CACHES>,
    /// Whether the last-level cache starts with all that the launch can touch.
    pub warm: bool,
    /// The scalar cache.
    pub scalar_cache: CacheParameters,
    /// The compute units that share one.
    pub scalar_cache_sharers: u32,
    /// The translations of a die, as a cache whose lines are pages and whose latency is what a miss adds.
    pub tlb: Option<CacheParameters>,
    /// Device memory.
    pub memory: MemoryParameters,
}
