//! What a timed run counts, and what it tells a listener.

use super::Phases;
use super::parameters::MAX_CACHES;
use crate::observe::Addresses;

/// Why a wave did not issue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stall {
    /// It needed the result of an instruction, or room that the instruction held. That instruction is blamed.
    Result,
    /// It waited as a fence, an atomic's ordering or a spelled-out wait told it to.
    Fence,
    /// It waited for its workgroup.
    Barrier,
    /// Other waves had its SIMD.
    Issue,
}

impl Stall {
    /// Every kind, in the order of [`Tally::stalls`].
    pub const ALL: [Self; 4] = [Self::Result, Self::Fence, Self::Barrier, Self::Issue];
}

/// The counts of one instruction, summed over waves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// How often a wave ran it.
    pub runs: u64,
    /// The lanes that were active then.
    pub lanes: u64,
    /// The cycles that it made waves wait, by [`Stall`].
    pub stalls: [u64; 4],
    /// The cycles from issue to completion, if it is an access.
    pub latency: u64,
    /// The pieces of vector memory that it touched: lines for a load, write requests otherwise.
    pub requests: u64,
    /// How many of those it would have needed if its lanes were side by side.
    pub least_requests: u64,
    /// The cycles for which it held the LDS banks.
    pub lds_cycles: u64,
    /// Those of them that conflicts added.
    pub conflict_cycles: u64,
    /// The cycles for which its atomics waited for others, in its own wave or not.
    pub contention_cycles: u64,
}

/// What reached one level of caches, or memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Traffic {
    /// Read requests.
    pub reads: u64,
    /// Write requests.
    pub writes: u64,
    /// Atomic requests.
    pub atomics: u64,
    /// Requests that found their line, even if it was still on its way.
    pub hits: u64,
    /// Requests that looked for their line in vain. The others passed by.
    pub misses: u64,
    /// The bytes that it was asked for.
    pub read_bytes: u64,
    /// The bytes that it was given.
    pub written_bytes: u64,
    /// Cache instructions that invalidated it.
    pub invalidations: u64,
    /// Cache instructions that wrote it back.
    pub write_backs: u64,
}

impl Traffic {
    /// The share of the requests that looked for a line and found it, if any looked.
    pub fn hit_rate(&self) -> Option<f64> {
        (self.hits + self.misses > 0).then(|| self.hits as f64 / (self.hits + self.misses) as f64)
    }
}

/// The counts of a launch that belong to no instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Totals {
    /// From the start of dispatch until the last wave has ended and its stores are done.
    pub cycles: u64,
    /// Waves that have started.
    pub waves: u64,
    /// The sum of their lifetimes.
    pub wave_cycles: u64,
    /// The cycles for which the first-level caches were busy with addresses and data.
    pub first_level_cycles: u64,
    /// The cycles for which the LDS ports were busy.
    pub lds_port_cycles: u64,
    /// The cycles for which the busiest atomic unit was busy.
    pub atomic_cycles: u64,
    /// One for each of [`Parameters::caches`](super::Parameters::caches).
    pub caches: [Traffic; MAX_CACHES],
    /// The scalar caches.
    pub scalar_cache: Traffic,
    /// The translations of requests that leave their die's caches.
    pub tlb: Traffic,
    /// Device memory.
    pub memory: Traffic,
}

/// One wave's access to LDS, in which lanes wanted different words of one bank.
#[derive(Clone, Copy, Debug)]
pub struct Conflict<'a> {
    /// The instruction.
    pub pc: u32,
    /// The cycles that conflicts added.
    pub cycles: u32,
    /// One bit for each lane that took part.
    pub lanes: u64,
    /// Their addresses.
    pub addresses: &'a Addresses,
    /// Bytes per lane, of at most 16.
    pub bytes: u32,
    /// Whether it is an atomic, whose lanes conflict even on one word.
    pub atomic: bool,
    /// The lanes that are served together.
    pub phases: &'a Phases,
}

/// Follows a timed run. A wave is named by its place, which later waves reuse.
pub trait Listener {
    /// A wave of `workgroup` has lived from `cycles.start` to `cycles.end`.
    fn lived(&mut self, _wave: usize, _workgroup: u64, _cycles: core::ops::Range<u64>) {}

    /// Instruction `pc` has kept a wave waiting.
    fn stalled(&mut self, _wave: usize, _pc: u32, _why: Stall, _cycles: core::ops::Range<u64>) {}

    /// An instruction has met a worse conflict than any before.
    fn conflicted(&mut self, _conflict: &Conflict<'_>) {}
}
