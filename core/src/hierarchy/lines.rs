//! The lines of all caches, in flat tables. Nothing here knows about memory or levels' roles.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::{CacheId, Dimensions};
use crate::carve::{Carver, chunks_for};
use crate::plugin::MAX_LEVELS;

/// The longest line: one bit of a mask for each byte.
pub const MAX_LINE_BYTES: usize = u128::BITS as usize;

/// The shape of each cache of a level. One set with a way for every line never has to evict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Geometry {
    /// Sets, among which addresses are spread by a hash.
    pub sets: u32,
    /// Lines in a set.
    pub ways: u32,
}

impl Geometry {
    const fn lines(self) -> usize {
        self.sets as usize * self.ways as usize
    }
}

/// A line that a cache holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Line<'a> {
    /// The address of its first byte.
    pub address: u64,
    /// One bit for each byte that it has.
    pub valid: u128,
    /// Those of them that memory lacks.
    pub dirty: u128,
    /// Its bytes, valid or not.
    pub data: &'a [u8],
}

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Masks {
    pub valid: u128,
    pub dirty: u128,
}

/// Lines are named by their *slot*, an index into each table.
pub(super) struct Lines<'a> {
    dimensions: &'a Dimensions,
    first_slots: [usize; MAX_LEVELS],
    /// A line's address with its lowest bit set, or zero for none.
    tags: &'a mut [u64],
    masks: &'a mut [Masks],
    data: &'a mut [u8],
    /// One bit for each slot with clean bytes, and with dirty ones, so that cache instructions need no search.
    clean: &'a mut [u64],
    dirty: &'a mut [u64],
}

impl<'a> Lines<'a> {
    pub fn chunks(dimensions: &Dimensions) -> usize {
        let (_, slots) = first_slots(dimensions);
        chunks_for::<u64>(slots)
            + chunks_for::<Masks>(slots)
            + chunks_for::<u8>(slots * dimensions.line_bytes)
            + 2 * chunks_for::<u64>(slots.div_ceil(64))
    }

    pub fn new(dimensions: &'a Dimensions, carver: &mut Carver<'a>) -> Self {
        let (first_slots, slots) = first_slots(dimensions);
        Self {
            dimensions,
            first_slots,
            tags: carver.take(slots),
            masks: carver.take(slots),
            data: carver.take(slots * dimensions.line_bytes),
            clean: carver.take(slots.div_ceil(64)),
            dirty: carver.take(slots.div_ceil(64)),
        }
    }

    pub fn all_slots(&self) -> Range<usize> {
        0..self.tags.len()
    }

    #[inline(always)]
    pub fn slots(&self, cache: CacheId) -> Range<usize> {
        let lines = self.dimensions.levels[usize::from(cache.level)].lines();
        let start = self.first_slots[usize::from(cache.level)] + cache.index as usize * lines;
        start..start + lines
    }

    /// The slots that may hold `line`.
    #[inline(always)]
    fn set(&self, cache: CacheId, line: u64) -> Range<usize> {
        let Geometry { sets, ways } = self.dimensions.levels[usize::from(cache.level)];
        let set = ((line.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) * u64::from(sets)) >> 32;
        let start = self.slots(cache).start + set as usize * ways as usize;
        start..start + ways as usize
    }

    #[inline(always)]
    pub fn find(&self, cache: CacheId, line: u64) -> Option<usize> {
        let set = self.set(cache, line);
        self.tags[set.clone()].iter().position(|&tag| tag == line | 1).map(|way| set.start + way)
    }

    /// The slot that a new `line` takes: a free one, or else the one that `turn` picks.
    #[inline]
    pub fn victim(&self, cache: CacheId, line: u64, turn: u32) -> usize {
        let set = self.set(cache, line);
        set.start + self.tags[set.clone()].iter().position(|&tag| tag == 0).unwrap_or_else(|| turn as usize % set.len())
    }

    #[inline(always)]
    pub fn line(&self, slot: usize) -> Line<'_> {
        let (Masks { valid, dirty }, bytes) = (self.masks[slot], self.dimensions.line_bytes);
        Line { address: self.tags[slot] & !1, valid, dirty, data: &self.data[slot * bytes..][..bytes] }
    }

    #[inline(always)]
    pub fn data_mut(&mut self, slot: usize) -> &mut [u8] {
        let bytes = self.dimensions.line_bytes;
        &mut self.data[slot * bytes..][..bytes]
    }

    /// The one place where a slot changes state. With no valid byte it is free.
    #[inline(always)]
    pub fn mark(&mut self, slot: usize, line: u64, masks: Masks) {
        self.tags[slot] = if masks.valid == 0 { 0 } else { line | 1 };
        self.masks[slot] = masks;
        let assign = |words: &mut [u64], member: bool| {
            words[slot / 64] = words[slot / 64] & !(1 << (slot % 64)) | u64::from(member) << (slot % 64);
        };
        assign(self.clean, masks.valid != masks.dirty);
        assign(self.dirty, masks.dirty != 0);
    }

    /// Takes from `slots` the first that has clean bytes, and all before it.
    pub fn next_clean(&self, slots: &mut Range<usize>) -> Option<usize> {
        next_member(self.clean, slots)
    }

    /// The same for dirty bytes.
    pub fn next_dirty(&self, slots: &mut Range<usize>) -> Option<usize> {
        next_member(self.dirty, slots)
    }

    /// What `cache` holds, in no particular order.
    pub fn held(&self, cache: CacheId) -> impl Iterator<Item = Line<'_>> {
        self.slots(cache).filter(|&slot| self.tags[slot] != 0).map(|slot| self.line(slot))
    }
}

/// The first slot of each level, and the number of all.
fn first_slots(dimensions: &Dimensions) -> ([usize; MAX_LEVELS], usize) {
    let (mut first, mut slots) = ([0; MAX_LEVELS], 0);
    for (level, geometry) in dimensions.levels.iter().enumerate() {
        first[level] = slots;
        slots += dimensions.parts.caches[level] as usize * geometry.lines();
    }
    (first, slots)
}

fn next_member(words: &[u64], range: &mut Range<usize>) -> Option<usize> {
    while range.start < range.end {
        match words[range.start / 64] >> (range.start % 64) {
            0 => range.start = (range.start | 63) + 1,
            rest => return range.nth(rest.trailing_zeros() as usize),
        }
    }
    None
}

/// The mask of `len` bytes from `offset`; `len` is not zero.
#[inline(always)]
pub(super) fn byte_mask(offset: usize, len: usize) -> u128 {
    u128::MAX >> (MAX_LINE_BYTES - len) << offset
}

/// The runs of set bits in `mask`, lowest first.
#[inline(always)]
pub(super) fn byte_runs(mut mask: u128) -> impl Iterator<Item = Range<usize>> {
    core::iter::from_fn(
        #[inline(always)]
        move || {
            let start = (mask != 0).then(|| mask.trailing_zeros())?;
            let filled = mask | (mask - 1);
            mask &= filled.wrapping_add(1);
            Some(start as usize..filled.trailing_ones() as usize)
        },
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_add_up_to_their_mask() {
        let mut random = fastrand::Rng::with_seed(1);
        for mask in (0..1000).map(|_| random.u128(..) | random.u128(..)).chain([0, u128::MAX, 1 << 127]) {
            let runs: Vec<_> = byte_runs(mask).collect();
            assert_eq!(runs.iter().map(|run| byte_mask(run.start, run.len())).sum::<u128>(), mask);
            assert!(runs.windows(2).all(|pair| pair[0].end < pair[1].start));
        }
    }

    #[test]
    fn members_are_found_across_words_and_only_in_range() {
        let (words, mut range) = ([1 << 3 | 1 << 63, 0, 1 | 1 << 9], 4..137);
        assert_eq!(Vec::from_iter(core::iter::from_fn(|| next_member(&words, &mut range))), [63, 128]);
    }
}
