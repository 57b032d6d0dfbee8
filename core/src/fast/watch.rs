//! Proving that a workgroup is stuck.
//!
//! A workgroup is deterministic. If it comes back to a state that it was in before, and no memory that it
//! shares has changed since, it will go round for ever unless another workgroup intervenes. Brent's cycle
//! detection finds that with one remembered state.
//!
//! Lanes that have left a loop can keep the state from ever repeating, so now and then two states in a row are also
//! compared without them.

use core::hash::{BuildHasher, Hasher};
use core::mem::take;

use bytemuck::{Pod, Zeroable};
use foldhash::fast::{FixedState, FoldHasher};

use crate::dispatch::Slot;
use crate::launch::Launch;

const SHORT_TURN: u64 = 1 << 6;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Watch {
    /// The version of shared memory that the observations belong to.
    epoch: u64,
    observations: u64,
    waves: u64,
    /// LDS and stacks can be large, so they count only once the waves have repeated themselves.
    memory: Option<u64>,
    close_look: CloseLook,
    stuck: bool,
    /// Whether it is likely to be stuck, so that long turns would be wasted on it.
    suspect: bool,
}

impl Watch {
    pub const NEW: Self = Self {
        epoch: 0,
        observations: 0,
        waves: 0,
        memory: None,
        close_look: CloseLook { before: 0 },
        stuck: false,
        suspect: false,
    };

    /// For a new workgroup, which may start `beside_stuck` ones.
    pub fn beside(beside_stuck: bool) -> Self {
        Self { suspect: beside_stuck, ..Self::NEW }
    }

    /// The steps that each wave gets in the next turn. A suspect's turns grow for as long as nothing is proved.
    pub fn turn(&self, usual: u64) -> u64 {
        if self.suspect { (SHORT_TURN << self.observations.min(16)).min(usual) } else { usual }
    }

    /// Looks at a workgroup whose last turn changed no shared memory. Returns whether it is stuck.
    pub fn observe(&mut self, epoch: u64, launch: &Launch<'_>, slot: &mut Slot<'_>) -> bool {
        if epoch != self.epoch {
            *self = Self { epoch, suspect: self.suspect, ..Self::NEW };
        }
        if self.stuck {
            return true;
        }
        let mut hasher = FixedState::default().build_hasher();
        slot.fingerprint_waves(launch, &mut hasher);
        let waves = hasher.finish();
        let memory = (self.observations > 0 && waves == self.waves).then(|| {
            slot.fingerprint_memory(launch, &mut hasher);
            hasher.finish()
        });
        self.observations += 1;
        self.stuck = memory.is_some() && memory == self.memory
            || self.close_look.repeats(self.observations, |hasher| {
                slot.fingerprint_looping(launch, hasher);
                slot.fingerprint_memory(launch, hasher);
            });
        slot.waves.iter_mut().for_each(|wave| wave.looped = 0);
        self.suspect |= self.stuck;
        if self.observations.is_power_of_two() {
            (self.waves, self.memory) = (waves, memory);
        } else if self.memory.is_none() {
            self.memory = memory;
        }
        self.stuck
    }
}

/// Compares the lanes that loop, at each observation whose number is a power of two and at the next.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct CloseLook {
    /// What the last observation saw, or zero if it did not look.
    before: u64,
}

impl CloseLook {
    /// Most loops that are stuck have been proved so by this observation.
    const FIRST: u64 = 4;

    /// Whether `look` hashes the same as at the observation before number `observation`.
    pub fn repeats(&mut self, observation: u64, look: impl FnOnce(&mut FoldHasher<'_>)) -> bool {
        let (before, is_due) = (take(&mut self.before), observation >= Self::FIRST && observation.is_power_of_two());
        if before == 0 && !is_due {
            return false;
        }
        let mut hasher = FixedState::default().build_hasher();
        look(&mut hasher);
        self.before = if is_due { hasher.finish() } else { 0 };
        before == hasher.finish()
    }
}
