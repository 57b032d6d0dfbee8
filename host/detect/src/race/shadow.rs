//! Checks and records one access of one wave.

use std::ops::Range;

use wavetank_core::kernel::AccessOp;

use super::cells::Cells;
use super::class::Class;
use super::history::{Histories, Newcomer, Record};
use crate::lanes::Lanes;

/// What the access under way made of the histories that it has met.
pub struct Memo {
    entries: [Entry; 256],
    /// Entries of other accesses have another number.
    access: u64,
}

#[derive(Clone, Copy, Default)]
struct Entry {
    access: u64,
    old: u32,
    new: u32,
    is_repeat: bool,
}

impl Default for Memo {
    fn default() -> Self {
        Self { entries: [Entry::default(); _], access: 0 }
    }
}

/// An access on its way through shadow memory.
pub struct Visit<'a, R> {
    pub lanes: &'a Lanes<'a>,
    pub new: Newcomer<'a>,
    pub histories: &'a mut Histories,
    pub memo: &'a mut Memo,
    /// Whether stores of one value may race unreported.
    pub forgives_repeats: bool,
    /// Told of an earlier access that races with this one, the lane, and the address.
    pub report: R,
}

impl<R: FnMut(&Record, usize, u64)> Visit<'_, R> {
    /// Takes the lanes of `mask` through `cells`, which shadow the memory that starts at `base`.
    pub fn run(mut self, mask: u64, cells: &mut Cells, base: u64) {
        self.memo.access += 1;
        self.forgives_repeats &= self.new.class == Class::PlainWrite && self.lanes.access.op == AccessOp::Store;
        let overwritten = if self.new.class == Class::PlainWrite { self.histories.overwritten(&self.new) } else { 0 };
        let (mut last_old, mut last_new) = (u32::MAX, 0);
        self.lanes.runs(
            mask,
            #[inline(always)]
            |run, first| {
                cells.update(
                    run.start - base..run.end - base,
                    #[inline(always)]
                    |old, bytes| {
                        if old != last_old {
                            let is_contested = self.forgives_repeats && self.histories.is_contested(old, &self.new);
                            last_new =
                                self.after(old, first, base + bytes.start..base + bytes.end, is_contested, overwritten);
                            last_old = if is_contested { u32::MAX } else { old };
                        }
                        last_new
                    },
                );
            },
        );
    }

    /// The history that follows `old` in the cell of `bytes`, which is in the run that starts with lane `first`.
    #[inline(always)]
    fn after(&mut self, old: u32, first: usize, bytes: Range<u64>, is_contested: bool, overwritten: u32) -> u32 {
        let is_repeat = is_contested && self.lanes.leaves_unchanged(first, bytes.clone());
        let slot = (old as usize * 2 + usize::from(is_repeat)).wrapping_mul(0x9e37_79b9) >> 24 & 255;
        let entry = self.memo.entries[slot];
        if (entry.access, entry.old, entry.is_repeat) == (self.memo.access, old, is_repeat) {
            return entry.new;
        }
        let repeated = is_repeat.then(|| self.histories.repeated(old, &self.new)).flatten();
        let new = repeated.unwrap_or_else(|| self.check(old, first, bytes.start, overwritten));
        self.memo.entries[slot] = Entry { access: self.memo.access, old, new, is_repeat };
        new
    }

    #[inline(never)]
    fn check(&mut self, old: u32, first: usize, address: u64, overwritten: u32) -> u32 {
        let lane = || first + (address - self.lanes.addresses[first]) as usize / self.lanes.access.bytes();
        self.histories.find_races(old, &self.new, |earlier| (self.report)(earlier, lane(), address));
        if self.new.class == Class::PlainWrite { overwritten } else { self.histories.extended(old, &self.new) }
    }
}
