//! The workgroups that a worker has claimed from the dispatcher, and those that it has yet to hand back.

use crate::dispatch::{Placement, Workgroup};
use crate::launch::Launch;
use crate::simd::HAS_VECTORS;
use crate::wave::Relay;

pub(super) struct Batch<'a> {
    launch: &'a Launch<'a>,
    /// Resident on the device, but not yet started.
    pub claimed: heapless::Deque<Placement, { Batch::MOST }>,
    pub finished: heapless::Vec<Placement, { Batch::MOST }>,
    /// The steps of the workgroups that gangs have [handed over](Relay).
    pub relayed_steps: u64,
}

impl<'a> Batch<'a> {
    /// The most workgroups claimed at once. Claiming several keeps threads off the lock and out of each other's
    /// cache lines.
    pub const MOST: usize = if HAS_VECTORS { 128 } else { 32 };

    pub fn new(launch: &'a Launch<'a>) -> Self {
        Self { launch, claimed: heapless::Deque::new(), finished: heapless::Vec::new(), relayed_steps: 0 }
    }

    /// How many more workgroups can finish.
    pub fn room(&self) -> usize {
        Self::MOST - self.finished.len()
    }
}

impl Relay for Batch<'_> {
    #[inline(always)]
    fn hand_over(&mut self, groups: &mut [&mut Workgroup], steps: u64) -> bool {
        let same_size =
            |(group, next): (&&mut Workgroup, &Placement)| group.extent.is_like(self.launch, next.workgroup);
        // The new ones need room to finish as well.
        let can = groups.iter().zip(&self.claimed).all(same_size)
            && self.claimed.len() >= groups.len()
            && self.room() >= 2 * groups.len();
        if can {
            for (group, next) in groups.iter_mut().zip(core::iter::from_fn(|| self.claimed.pop_front())) {
                _ = self.finished.push(group.replace(self.launch, next));
            }
            self.relayed_steps += steps;
        }
        can
    }
}
