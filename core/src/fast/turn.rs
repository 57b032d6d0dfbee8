//! One turn of a workgroup, which lasts until each wave has ended, used up its steps, or waits for one that has.

use fearless_simd::Simd;

use crate::dispatch::Slot;
use crate::fault::Fault;
use crate::kernel::Breadth;
use crate::launch::Launch;
use crate::memory::{FlatMemory, Memory};
use crate::simd::HAS_VECTORS;
use crate::wave::{Relay, WaveEvent, run_gangs};

impl Slot<'_> {
    /// Lets each wave take `steps` before it gives way at its next loop or call.
    pub(super) fn schedule(&mut self, steps: u64) {
        for wave in self.waves.iter_mut() {
            wave.deadline = wave.steps + steps;
            wave.handle(WaveEvent::Scheduled);
        }
    }

    /// The steps that its waves have taken.
    pub(super) fn steps(&self) -> u64 {
        self.waves.iter().map(|wave| wave.steps - wave.waited).sum()
    }
}

/// Runs waves in gangs as far as they can go so, and then one by one.
pub(super) fn run_in_gangs<S: Simd>(
    simd: S,
    launch: &Launch<'_>,
    slots: &mut [Slot<'_>],
    memory: &mut FlatMemory<'_>,
    relay: Option<&mut impl Relay>,
) -> Result<(), Fault> {
    if HAS_VECTORS && launch.kernel.breadth != Breadth::Wave {
        let outcome = simd.vectorize(
            #[inline(always)]
            || run_gangs(simd, launch, slots, memory, relay),
        );
        outcome.map_err(|(group, wave, fault)| slots[group].locate(launch, wave, fault))?;
    }
    slots.iter_mut().filter(|slot| slot.group.is_running()).try_for_each(|slot| run_waves(simd, launch, slot, memory))
}

/// Runs waves one by one.
pub(super) fn run_waves<S: Simd>(
    simd: S,
    launch: &Launch<'_>,
    slot: &mut Slot<'_>,
    memory: &mut impl Memory,
) -> Result<(), Fault> {
    let outcome = simd.vectorize(
        #[inline(always)]
        || {
            let mut any_ran = true;
            while any_ran && slot.group.is_running() {
                any_ran = false;
                for index in 0..slot.waves.len() {
                    any_ran |= slot.run_wave(simd, launch, index, memory).map_err(|fault| (index, fault))?;
                }
            }
            Ok(())
        },
    );
    outcome.map_err(|(index, fault)| slot.locate(launch, index, fault))
}
