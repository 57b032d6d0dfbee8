//! The questions that the legalizer puts to a generation.

use super::{Bits, CacheOps, Counters, MemoryOp, Ordering, Scope, Spaces};
use crate::plugin::Machine;
use crate::shape::WaveSize;

/// The choices that a function is compiled with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Mode {
    /// Lanes per wave.
    pub wave_size: WaveSize,
    /// A workgroup keeps to one compute unit of a workgroup processor. Always true on a generation
    /// that has no WGP mode.
    pub cu_mode: bool,
    /// Thread-group split: a workgroup's waves may run on different compute units, without LDS.
    pub tgsplit: bool,
    /// The wave waits for each access to complete.
    pub precise_memory: bool,
    /// The code is for Mesa or PAL, which do not mark any memory as volatile, and not for HSA.
    pub graphics_runtime: bool,
}

impl Mode {
    /// CU mode, with nothing else switched on.
    pub const fn new(wave_size: WaveSize) -> Self {
        Self { wave_size, cu_mode: true, tgsplit: false, precise_memory: false, graphics_runtime: false }
    }
}

/// Which of a wave's earlier accesses must complete, and for whom.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct WaitQuery {
    /// Who must be able to see them.
    pub scope: Scope,
    /// `Release` in the release half of any operation; elsewhere the operation's own ordering.
    pub ordering: Ordering,
    /// The address spaces that they are in.
    pub spaces: Spaces,
    /// Whether loads are meant, with the read-modify-writes that return a value.
    pub loads: bool,
    /// Whether stores are meant, with the other read-modify-writes.
    pub stores: bool,
    /// Whether they must also be ordered against accesses to other address spaces.
    pub across_spaces: bool,
    /// Whether only atomic accesses matter.
    pub atomics_only: bool,
}

impl WaitQuery {
    /// Whether it concerns accesses that go through the vector caches.
    pub fn covers_vector_memory(&self) -> bool {
        self.spaces.intersects(Spaces::GLOBAL | Spaces::SCRATCH)
    }

    /// Whether LDS accesses must complete. All waves see them in one order, so they only need a wait to be
    /// ordered against other address spaces.
    pub fn covers_lds(&self) -> bool {
        self.across_spaces && self.spaces.contains(Spaces::LDS) && self.scope >= Scope::Workgroup
    }

    /// The same for GDS, which keeps a workgroup's accesses in order with all its others.
    pub fn covers_gds(&self) -> bool {
        self.across_spaces && self.spaces.contains(Spaces::GDS) && self.scope >= Scope::Agent
    }
}

/// Why a policy gave no usable answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PolicyError {
    /// A hook reported failure, or panicked.
    #[error("its `{0}` hook failed or panicked")]
    Failed(&'static str),
    /// A hook named something that the generation's own tables lack.
    #[error("its `{hook}` hook gave an answer out of range: {value:#x} is not {expected}")]
    OutOfRange {
        /// The hook.
        hook: &'static str,
        /// What it answered.
        value: u32,
        /// What it should have answered.
        expected: &'static str,
    },
    /// The machine description contradicts itself.
    #[error("its machine description is out of range: {0}")]
    Description(&'static str),
    /// The generation was asked for a mode that it lacks.
    #[error("it does not support {0}")]
    Unsupported(&'static str),
}

/// A generation's cache policy, in one mode.
///
/// [`PluginPolicy`](crate::plugin::PluginPolicy) is the real one. To try a change, wrap it and alter an answer.
/// Scopes reach a policy already narrowed to what the address space and the machine allow.
pub trait Policy {
    /// The mode that the answers are for.
    fn mode(&self) -> Mode;

    /// The hardware that the answers refer to.
    fn machine(&self) -> &Machine;

    /// The bits of an atomic access that may touch global memory.
    fn atomic_bits(&self, op: &MemoryOp) -> Result<Bits, PolicyError>;

    /// The bits of a non-atomic vector load or store, from its hints.
    fn hint_bits(&self, op: &MemoryOp) -> Result<Bits, PolicyError>;

    /// The counters to drain right before a vector access that has these bits.
    fn access_wait(&self, op: &MemoryOp, bits: Bits) -> Result<Counters, PolicyError>;

    /// The counters that hold the accesses of `query`.
    fn wait(&self, query: &WaitQuery) -> Result<Counters, PolicyError>;

    /// What makes earlier stores to global memory visible at `scope`.
    fn writeback(&self, scope: Scope) -> Result<CacheOps, PolicyError>;

    /// What keeps later loads from global memory from being stale at `scope`.
    fn invalidate(&self, scope: Scope) -> Result<CacheOps, PolicyError>;
}
