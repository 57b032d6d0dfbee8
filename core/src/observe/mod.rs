//! Watching waves run on flat memory, and choosing where they give way to each other.
//!
//! The interpreter is generic over its memory, and an observer is a memory that wraps the flat one, so a run
//! with no observer carries no trace of it.

mod step;

use fearless_simd::Simd;

pub(crate) use step::Position;
pub use step::{Addresses, Step};

use crate::dispatch::Workgroup;
use crate::fault::LaneFault;
use crate::kernel::Instruction;
use crate::legalizer::MemoryOp;
use crate::memory::{FlatMemory, Issue, Memory};

/// Sees what waves are about to do. See [`Worker::run_observed`](crate::fast::Worker::run_observed).
pub trait Observer {
    /// A workgroup starts in `slot`, which is its own until its last wave has ended.
    fn start(&mut self, slot: usize, group: &Workgroup);

    /// The workgroup in `slot` takes a turn; steps are its waves' until the next call. Returns one bit for each
    /// wave that is [traced](Attention::Trace).
    fn turn(&mut self, slot: usize) -> u32;

    /// A wave is about to run an instruction, which may yet fault. A call may be shown more than once.
    fn before(&mut self, step: &Step<'_>) -> Attention;
}

/// What an [`Observer`] wants of a wave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attention {
    /// Go on, and show only accesses, fences, barriers, calls, returns and changes to the stack.
    Watch,
    /// Go on, and show every instruction.
    Trace,
    /// End the turn without running this instruction, and show it again in the next. A workgroup that keeps being
    /// paused is never found to be stuck.
    Pause,
}

/// Flat memory with an observer, for one turn of one workgroup.
pub(crate) struct Observed<'a, 'm> {
    pub memory: &'a mut FlatMemory<'m>,
    pub observer: &'a mut dyn Observer,
    pub traced: u32,
}

impl Memory for Observed<'_, '_> {
    #[inline(always)]
    fn pauses(&mut self, position: Position<'_>) -> bool {
        use Instruction::*;
        let bit = 1 << position.index;
        let computes = matches!(
            position.instruction,
            Alu { .. } | Move { .. } | CrossLane { .. } | Special { .. } | Jump { .. } | Branch { .. }
        );
        if computes && self.traced & bit == 0 {
            return false;
        }
        let attention = self.observer.before(&Step::new(position, self.memory.space()));
        match attention {
            Attention::Watch => self.traced &= !bit,
            Attention::Trace => self.traced |= bit,
            // The worker then takes the workgroup to be waiting but not stuck, and starts others beside it.
            Attention::Pause => (self.memory.changed, self.memory.polled) = (true, true),
        }
        attention == Attention::Pause
    }

    #[inline(always)]
    fn ignores_arithmetic(&self) -> bool {
        self.traced == 0
    }

    #[inline(always)]
    fn access<S: Simd>(&mut self, simd: S, issue: Issue<'_>) -> Result<(), LaneFault> {
        self.memory.access(simd, issue)
    }

    #[inline(always)]
    fn fence(&mut self, fence: &MemoryOp) {
        self.memory.fence(fence);
    }
}
