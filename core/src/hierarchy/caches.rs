//! How data moves between caches and memory.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::lines::{Lines, Masks, byte_mask, byte_runs};
use super::perform::replace;
use super::{CacheId, Line, MAX_LINE_BYTES, Path, Setup};
use crate::carve::{Carver, chunks_for};
use crate::memory::{AddressSpace, Region};
use crate::plugin::Levels;

static EVERYTHING: Range<u64> = 0..u64::MAX;

/// The caches that one access uses.
#[derive(Clone, Copy)]
pub(super) struct Route<'a> {
    pub path: &'a Path,
    pub skips: Levels,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Tally {
    /// Rises whenever a write changes global memory, a write-back cache or GDS.
    pub changes: u64,
    /// The same for LDS.
    pub lds_changes: u64,
    /// A hash set of the regions that have been written. Every copy of any other is as good as memory.
    written: u64,
    allocations: u64,
}

/// Every cache, and the memory behind them. Each access stays within one line and one region.
pub(super) struct Caches<'a> {
    pub lines: Lines<'a>,
    pub space: AddressSpace<'a>,
    pub tally: &'a mut Tally,
    /// How many levels there are, which is also the number that stands for memory.
    pub levels: usize,
    /// The last level, if it is write-back.
    pub write_back: Levels,
    pub line_bytes: usize,
    fine: &'a [Range<u64>],
    skipping_drops_copy: bool,
}

impl<'a> Caches<'a> {
    pub fn chunks(setup: &Setup<'_>) -> usize {
        chunks_for::<Tally>(1) + Lines::chunks(&setup.dimensions)
    }

    pub fn new(setup: &'a Setup<'a>, space: AddressSpace<'a>, carver: &mut Carver<'a>) -> Self {
        let levels = setup.dimensions.levels.len();
        let last = setup.machine.levels[..levels].last().filter(|level| level.write_back);
        Self {
            tally: &mut carver.take(1)[0],
            lines: Lines::new(&setup.dimensions, carver),
            space,
            levels,
            write_back: last.map_or(Levels::empty(), |_| only(levels - 1)),
            line_bytes: setup.dimensions.line_bytes,
            fine: if setup.machine.assumptions.stale_l2 { setup.fine } else { core::slice::from_ref(&EVERYTHING) },
            skipping_drops_copy: setup.machine.assumptions.skipping_drops_copy,
        }
    }

    #[inline(always)]
    pub fn line_of(&self, address: u64) -> u64 {
        address & !(self.line_bytes as u64 - 1)
    }

    /// The way to `address` for an access that skips `skips` wherever it goes.
    #[inline(always)]
    pub fn route<'p>(&self, path: &'p Path, skips: Levels, address: u64) -> Route<'p> {
        Route { path, skips: skips | self.write_back.when(self.fine.iter().any(|range| range.contains(&address))) }
    }

    #[inline(always)]
    pub fn region(&self, address: u64) -> Region<'a> {
        self.space.region(address).expect("addresses are checked at issue")
    }

    /// How many of `len` bytes from `address` lie in its line and its region.
    #[inline(always)]
    pub fn piece(&self, address: u64, len: usize) -> usize {
        len.min(self.extent(address).end - (address - self.line_of(address)) as usize)
    }

    /// Whether a cached copy of `region` may differ from memory.
    #[inline(always)]
    pub fn was_written(&self, region: Region<'_>) -> bool {
        self.tally.written & signature(region) != 0
    }

    /// Loads `bytes`, and if `keep` fills the caches that missed. Returns the farthest level that it needed.
    #[inline]
    pub fn read(&mut self, route: Route<'_>, address: u64, bytes: &mut [u8], keep: bool) -> usize {
        self.pass_by(route, address);
        let source = self.peek(route, address, bytes);
        if keep && (0..source).any(|level| !route.skips.has(level)) {
            self.fill(route, address);
        }
        source
    }

    /// What a load would read, and the farthest level that it would need.
    #[inline]
    pub fn peek(&self, route: Route<'_>, address: u64, bytes: &mut [u8]) -> usize {
        let line = self.line_of(address);
        let offset = (address - line) as usize;
        let mut missing = byte_mask(0, bytes.len());
        for level in (0..self.levels).filter(|&level| !route.skips.has(level)) {
            let Some(slot) = self.lines.find(route.path.cache(level), line) else { continue };
            let Line { valid, data, .. } = self.lines.line(slot);
            byte_runs(missing & valid >> offset)
                .for_each(|run| bytes[run.clone()].copy_from_slice(&data[offset..][run]));
            missing &= !(valid >> offset);
            if missing == 0 {
                return level;
            }
        }
        let region = self.region(address);
        byte_runs(missing).for_each(|run| region.copy_out(address + run.start as u64, &mut bytes[run]));
        self.levels
    }

    /// Stores `bytes`. Copies nearer on the route are updated if `keep`, else dropped. Returns the level written.
    pub fn write(&mut self, route: Route<'_>, address: u64, bytes: &[u8], keep: bool) -> usize {
        self.pass_by(route, address);
        let (line, region) = (self.line_of(address), self.region(address));
        let mask = byte_mask((address - line) as usize, bytes.len());
        let stops = self.write_back - route.skips;
        let old = &mut [0; MAX_LINE_BYTES][..bytes.len()];
        self.peek(Route { skips: !stops, ..route }, address, old);
        self.tally.changes += u64::from(old != bytes);
        self.tally.written |= signature(region);
        let target = self.levels - usize::from(!stops.is_empty());
        for level in 0..target {
            match self.lines.find(route.path.cache(level), line) {
                Some(slot) if keep => self.put(slot, address, bytes, 0),
                Some(slot) => self.evict(slot),
                None => {}
            }
        }
        if target == self.levels {
            region.copy_in(address, bytes);
        } else {
            let slot = self.allocate(route.path.cache(target), line);
            self.put(slot, address, bytes, mask);
        }
        target
    }

    /// Brings the line of `address` into each cache on the route that lacks some of it, as far as it lies in the
    /// region of `address`. Bytes that a cache has stay as they are.
    pub fn fill(&mut self, route: Route<'_>, address: u64) {
        let (line, extent) = (self.line_of(address), self.extent(address));
        let (start, buffer) = (line + extent.start as u64, &mut [0; MAX_LINE_BYTES][..extent.len()]);
        let source = self.peek(route, start, buffer);
        let partly_held = self.holders(route, line).any(|(level, _)| level < source);
        for level in (0..source).rev().filter(|&level| !route.skips.has(level)) {
            // A nearer cache's bytes must not flow outwards.
            if partly_held {
                self.peek(Route { skips: route.skips | nearer_than(level), ..route }, start, buffer);
            }
            let slot = self.allocate(route.path.cache(level), line);
            self.put(slot, start, buffer, 0);
        }
    }

    /// Whether `cache` has all that a fill for `address` would bring.
    pub fn is_filled(&self, cache: CacheId, address: u64) -> bool {
        let (extent, slot) = (self.extent(address), self.lines.find(cache, self.line_of(address)));
        slot.is_some_and(|slot| byte_mask(extent.start, extent.len()) & !self.lines.line(slot).valid == 0)
    }

    /// The levels on the route that hold `line`, nearest first, each with its slot.
    #[inline(always)]
    pub fn holders(&self, route: Route<'_>, line: u64) -> impl Iterator<Item = (usize, usize)> {
        let levels = (0..self.levels).filter(move |&level| !route.skips.has(level));
        levels.filter_map(move |level| Some((level, self.lines.find(route.path.cache(level), line)?)))
    }

    /// Drops the clean bytes in `slots`.
    pub fn invalidate(&mut self, mut slots: Range<usize>) {
        while let Some(slot) = self.lines.next_clean(&mut slots) {
            let Line { address, dirty, .. } = self.lines.line(slot);
            self.lines.mark(slot, address, Masks { valid: dirty, dirty });
        }
    }

    /// Writes back the dirty bytes in `slots`.
    pub fn write_back(&mut self, mut slots: Range<usize>) {
        while let Some(slot) = self.lines.next_dirty(&mut slots) {
            self.clean(slot);
        }
    }

    /// Writes back one line.
    pub fn clean(&mut self, slot: usize) {
        let Line { address: line, valid, dirty, data } = self.lines.line(slot);
        for mut run in byte_runs(dirty) {
            // Neighbouring variables are separate regions, and may share a line.
            while !run.is_empty() {
                let address = line + run.start as u64;
                let end = run.start + self.piece(address, run.len());
                self.tally.changes += u64::from(replace(self.region(address), address, &data[run.start..end]));
                run.start = end;
            }
        }
        self.lines.mark(slot, line, Masks { valid, dirty: 0 });
    }

    /// Writes back one line and drops it.
    #[inline]
    pub fn evict(&mut self, slot: usize) {
        if self.lines.line(slot).dirty != 0 {
            self.clean(slot);
        }
        self.lines.mark(slot, 0, Masks::default());
    }

    /// A skipped cache drops its copy, or a later load that does not skip it could go back in time.
    #[inline(always)]
    fn pass_by(&mut self, route: Route<'_>, address: u64) {
        for level in (0..self.levels).filter(|&level| route.skips.has(level)) {
            match self.lines.find(route.path.cache(level), self.line_of(address)) {
                Some(slot) if self.skipping_drops_copy => self.evict(slot),
                Some(slot) => self.clean(slot),
                None => {}
            }
        }
    }

    /// The bytes of the line of `address` that lie in its region.
    #[inline(always)]
    fn extent(&self, address: u64) -> Range<usize> {
        let (line, region) = (self.line_of(address), self.region(address).addresses());
        region.start.saturating_sub(line) as usize..(region.end - line).min(self.line_bytes as u64) as usize
    }

    #[inline]
    fn allocate(&mut self, cache: CacheId, line: u64) -> usize {
        self.lines.find(cache, line).unwrap_or_else(|| {
            self.tally.allocations += 1;
            let turn = (self.tally.allocations as u32).wrapping_mul(0x9e37_79b9) >> 16;
            let slot = self.lines.victim(cache, line, turn);
            self.evict(slot);
            slot
        })
    }

    #[inline]
    fn put(&mut self, slot: usize, address: u64, bytes: &[u8], dirtied: u128) {
        let line = self.line_of(address);
        let (offset, Line { valid, dirty, .. }) = ((address - line) as usize, self.lines.line(slot));
        self.lines.data_mut(slot)[offset..][..bytes.len()].copy_from_slice(bytes);
        self.lines.mark(slot, line, Masks { valid: valid | byte_mask(offset, bytes.len()), dirty: dirty | dirtied });
    }
}

#[inline(always)]
fn signature(region: Region<'_>) -> u64 {
    1 << (region.addresses().start.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 58)
}

const fn only(level: usize) -> Levels {
    Levels::from_bits_retain(1 << level)
}

pub(super) const fn nearer_than(level: usize) -> Levels {
    Levels::from_bits_retain((1 << level) - 1)
}
