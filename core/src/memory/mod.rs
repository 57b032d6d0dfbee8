//! What lies behind a wave's loads, stores and atomics.

mod each_lane;
mod element;
mod flat;
mod issue;
pub mod layout;
mod overread;
mod private;
mod region;
mod stack;
mod table;

use fearless_simd::Simd;

pub(crate) use flat::FlatMemory;
pub(crate) use issue::{Issue, lane_addresses};
pub use overread::Overread;
pub(crate) use region::SeatedRegions;
pub use region::{AddressSpace, Region};
pub(crate) use stack::Stack;
pub(crate) use table::Stacks;

use crate::fault::LaneFault;
use crate::kernel::Instruction;
use crate::legalizer::MemoryOp;
use crate::observe::Position;

/// A memory system, as the interpreter sees it while it runs one wave.
pub(crate) trait Memory {
    /// Whether the wave may run `instruction` now, with the registers that start at chunk `frame`. If not, the
    /// wave stops and asks again when it next runs.
    #[inline(always)]
    fn admits(&mut self, _instruction: &Instruction, _frame: u32) -> bool {
        true
    }

    /// Whether the arithmetic that follows an admitted instruction may run without being asked about.
    #[inline(always)]
    fn ignores_arithmetic(&self) -> bool {
        false
    }

    /// Whether the wave's turn ends before the instruction that it has been admitted to.
    #[inline(always)]
    fn pauses(&mut self, _: Position<'_>) -> bool {
        false
    }

    /// Performs an access, or takes it on.
    fn access<S: Simd>(&mut self, simd: S, issue: Issue<'_>) -> Result<(), LaneFault>;

    /// Performs a fence.
    fn fence(&mut self, fence: &MemoryOp);

    /// What the clock says to a wave that has run `steps` instructions.
    #[inline(always)]
    fn clock(&self, steps: u64) -> u64 {
        steps
    }
}
