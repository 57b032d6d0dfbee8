//! Proving that a workgroup is stuck, when its waves drift against each other.
//!
//! Fast mode waits for a whole workgroup to repeat a state. Here that might never happen, so each wave is watched
//! alone: while no memory that it can read changes, a wave that comes back to a state will go round for ever.

use core::hash::{BuildHasher, Hasher};

use bytemuck::{Pod, Zeroable};
use foldhash::fast::{FixedState, FoldHasher};

use crate::dispatch::Slot;
use crate::fast::CloseLook;
use crate::launch::Launch;
use crate::wave::WaveState;

/// Brent's cycle detection, over the states of one wave.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Echo {
    remembered: u64,
    /// Its step count when it was last seen.
    steps: u64,
    observations: u32,
    repeats: u32,
    close_look: CloseLook,
}

/// What is known of one workgroup.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Suspect {
    /// The version of shared memory that the observations belong to.
    epoch: u64,
    /// Its LDS and stacks, when all its waves had last repeated themselves.
    memory: u64,
    is_stuck: u64,
}

impl Suspect {
    /// Looks at a workgroup, with an echo for each wave. It is stuck once all its waves have repeated themselves
    /// between two looks at equal memory.
    pub fn observe(&mut self, epoch: u64, launch: &Launch<'_>, slot: &mut Slot<'_>, echoes: &mut [Echo]) -> bool {
        if epoch != self.epoch {
            *self = Self { epoch, ..Self::default() };
            echoes.fill(Echo::default());
        }
        let mut all_repeat = self.is_stuck == 0;
        for (index, echo) in echoes.iter_mut().enumerate().filter(|_| self.is_stuck == 0) {
            all_repeat &= echo.repeats > 0 || echo.observe(launch, slot, index);
        }
        if all_repeat {
            let mut hasher = FixedState::default().build_hasher();
            slot.fingerprint_memory(launch, &mut hasher);
            self.is_stuck = (core::mem::replace(&mut self.memory, hasher.finish()) == self.memory).into();
            echoes.fill(Echo::default());
        }
        self.is_stuck != 0
    }
}

impl Echo {
    /// Whether wave `index` has ended, or is where it was before.
    fn observe(&mut self, launch: &Launch<'_>, slot: &mut Slot<'_>, index: usize) -> bool {
        let (wave, registers) = (&mut slot.waves[index], &mut slot.storage[launch.slot.wave_chunks(index)]);
        let has_moved = core::mem::replace(&mut self.steps, wave.steps) != wave.steps;
        match wave.state() {
            WaveState::Finished => return true,
            WaveState::Paused | WaveState::Running if !has_moved => return false,
            _ => {}
        }
        let mut hasher = FixedState::default().build_hasher();
        wave.fingerprint(&launch.kernel, registers, &mut hasher);
        self.repeats += u32::from(self.observations > 0 && hasher.finish() == self.remembered);
        self.observations = self.observations.wrapping_add(1);
        if self.observations.is_power_of_two() {
            self.remembered = hasher.finish();
        }
        let look = |hasher: &mut FoldHasher<'_>| wave.fingerprint_looping(launch, registers, hasher);
        self.repeats += u32::from(self.close_look.repeats(self.observations.into(), look));
        wave.looped = 0;
        self.repeats > 0
    }
}
