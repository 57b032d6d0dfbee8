//! LDS bank conflicts.
//!
//! An instruction is served in phases, each a fixed set of lanes. A phase takes as many cycles as its busiest bank
//! has distinct words, and one if it is empty. Atomics take a cycle for each lane, even on one word.

use bytemuck::{Pod, Zeroable};

use crate::observe::Addresses;
use crate::wave::set_bits;

const WORD_BYTES: u32 = 4;
/// The most words in one instruction: four for each lane, and a fifth if it is not aligned.
const MAX_WORDS: usize = 64 * 5;

/// How one kind of LDS instruction is served.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Phases {
    /// A power of two, up to [`Self::MAX_BANKS`].
    pub banks: u32,
    /// The lanes of each phase. Each lane of a wave is in one.
    pub lanes: heapless::Vec<u64, 64>,
}

impl Phases {
    /// The most banks.
    pub const MAX_BANKS: usize = 256;
    /// The most bytes per lane in one instruction.
    pub const MAX_BYTES: u32 = 16;

    /// The bank that holds `address`.
    pub fn bank(&self, address: u64) -> u32 {
        (address as u32 / WORD_BYTES) & (self.banks - 1)
    }

    /// The cycles that conflicts add when `lanes` access `bytes` each.
    pub fn conflicts(&self, addresses: &Addresses, lanes: u64, bytes: u32, atomic: bool) -> u32 {
        // Each bank has a list of its words, newest first, linked by one more than their index.
        let (mut words, mut heads) = ([(0u32, 0u16); MAX_WORDS], [0u16; Self::MAX_BANKS]);
        let (mut used, mut conflicts) = (0, 0);
        for phase in &self.lanes {
            let (earlier, mut worst) = (used as u16, 0);
            for lane in set_bits(lanes & phase) {
                let address = addresses[lane] as u32;
                for word in address / WORD_BYTES..(address + bytes).div_ceil(WORD_BYTES) {
                    let head = &mut heads[(word & (self.banks - 1)) as usize % Self::MAX_BANKS];
                    let (mut link, mut rivals) = (*head, 0);
                    while link > earlier && (atomic || words[usize::from(link) - 1].0 != word) {
                        (link, rivals) = (words[usize::from(link) - 1].1, rivals + 1);
                    }
                    if link <= earlier {
                        words[used] = (word, *head);
                        used += 1;
                        (*head, worst) = (used as u16, worst.max(rivals));
                    }
                }
            }
            conflicts += worst;
        }
        conflicts
    }
}

/// The last pattern of one instruction. Moving every lane by whole words changes no conflict, and most instructions
/// do only that from one wave to the next.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Pattern {
    offsets: [u32; 64],
    lanes: u64,
    conflicts: u32,
    /// The most conflict cycles that the instruction has had.
    pub worst: u32,
}

impl Pattern {
    /// What `count` gives for these addresses, without calling it if they have the last pattern.
    #[inline(always)]
    pub fn recall(&mut self, addresses: &Addresses, lanes: u64, count: impl FnOnce() -> u32) -> u32 {
        let origin = addresses[lanes.trailing_zeros() as usize % 64] as u32 & !(WORD_BYTES - 1);
        let mut differences = 0;
        for (lane, (offset, &address)) in self.offsets.iter_mut().zip(addresses).enumerate() {
            let new = (address as u32).wrapping_sub(origin) & (lanes >> lane & 1).wrapping_neg() as u32;
            differences |= new ^ core::mem::replace(offset, new);
        }
        if differences != 0 || lanes != self.lanes {
            (self.lanes, self.conflicts) = (lanes, count());
        }
        self.conflicts
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use super::*;

    fn by_definition(phases: &Phases, addresses: &Addresses, lanes: u64, bytes: u32, atomic: bool) -> u32 {
        let of_phase = |phase: &u64| {
            let mut banks = BTreeMap::<_, BTreeSet<_>>::new();
            for lane in set_bits(lanes & phase) {
                for byte in addresses[lane]..addresses[lane] + u64::from(bytes) {
                    banks.entry(phases.bank(byte)).or_default().insert((byte / 4, if atomic { lane } else { 0 }));
                }
            }
            banks.values().map(|words| words.len() as u32 - 1).max().unwrap_or(0)
        };
        phases.lanes.iter().map(of_phase).sum()
    }

    #[test]
    fn conflicts_are_as_defined_whether_recalled_or_not() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let (run, bytes, atomic) = (8 << random.u32(..4), [1, 2, 4, 8, 12, 16][random.usize(..6)], random.bool());
            let lanes = (0..64 / run).map(|phase| u64::MAX >> (64 - run) << (phase * run)).collect();
            let (phases, mut pattern) = (Phases { banks: 1 << random.u32(..=8), lanes }, Pattern::zeroed());
            let (stride, span) = (random.u64(..70), random.u64(1..600));
            let offsets: Addresses = core::array::from_fn(|lane| lane as u64 * stride + random.u64(..span));
            for _ in 0..6 {
                let (lanes, shift) = (if random.bool() { u64::MAX } else { random.u64(1..) }, random.u64(..5) * 2);
                let addresses = offsets.map(|offset| offset + shift);
                let counted = pattern.recall(&addresses, lanes, || phases.conflicts(&addresses, lanes, bytes, atomic));
                assert_eq!(counted, by_definition(&phases, &addresses, lanes, bytes, atomic));
            }
        }
    }
}
