//! Who holds a compute unit's LDS. The bytes themselves are in each workgroup's [`Slot`](super::Slot).

use crate::shape::Shape;

/// Where an [`LdsChunk`] is in its life.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LdsState {
    /// Set aside for a workgroup whose waves have not started.
    Reserved,
    /// In use.
    Held {
        /// The waves that have started and not ended.
        waves: u32,
    },
    /// The last wave has ended, and the unit may take it back.
    Freed,
}

/// One workgroup's share of its unit's LDS.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LdsChunk {
    bytes: u32,
    state: LdsState,
}

#[derive(Clone, Copy)]
pub(super) enum LdsEvent {
    WavesStarted(u32),
    WavesEnded(u32),
}

impl LdsChunk {
    pub(super) const NONE: Self = Self { bytes: 0, state: LdsState::Freed };
    /// For a workgroup that no dispatcher has placed.
    pub(super) const UNCOUNTED: Self = Self { bytes: 0, state: LdsState::Reserved };

    /// Its size, which is a whole number of granules.
    pub fn bytes(&self) -> u32 {
        self.bytes
    }

    /// Where it is in its life.
    pub fn state(&self) -> LdsState {
        self.state
    }

    /// The one place where the state changes.
    #[inline(always)]
    pub(super) fn handle(&mut self, event: LdsEvent) {
        use {LdsEvent::*, LdsState::*};
        self.state = match (self.state, event) {
            (Reserved, WavesStarted(waves)) => Held { waves },
            (Held { waves }, WavesStarted(more)) => Held { waves: waves + more },
            (Held { waves }, WavesEnded(ended)) if ended == waves => Freed,
            (Held { waves }, WavesEnded(ended)) => Held { waves: waves - ended },
            // No wave ends before it starts, or starts after its workgroup has ended.
            (state @ (Reserved | Freed), _) => state,
        };
    }
}

/// The LDS of one unit. Chunks are counted, not placed, so it never fragments.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct LdsPool {
    reserved: u32,
}

impl LdsPool {
    /// Reserves `bytes`, a whole number of granules, if that much is left.
    #[inline]
    pub fn reserve(&mut self, shape: &Shape, bytes: u32) -> Option<LdsChunk> {
        self.reserved = self.reserved.checked_add(bytes).filter(|&total| total <= shape.lds_per_unit)?;
        Some(LdsChunk { bytes, state: LdsState::Reserved })
    }

    /// Takes back a chunk that its last wave has freed.
    #[inline]
    pub fn reclaim(&mut self, chunk: LdsChunk) {
        debug_assert_eq!(chunk.state, LdsState::Freed);
        self.reserved -= chunk.bytes;
    }
}
