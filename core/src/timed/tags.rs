//! Which lines the caches of one level hold, and from when.

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd::u32x16;

use super::CacheParameters;
use super::pipe::Pipe;
use crate::carve::{Carver, chunks_for};
use crate::kernel::{CHUNK_LANES, Chunk};
use crate::memory::layout::SPACING;

/// 2³² divided by the golden ratio, whose multiples lie as far apart as any can.
const GOLDEN: u32 = 0x9e37_79b9;

/// Spreads `number` over `0..count` with no pattern.
#[inline(always)]
pub(super) fn scatter(number: u32, count: u32) -> u32 {
    let mixed = (number ^ number >> 15).wrapping_mul(GOLDEN);
    ((u64::from((mixed ^ mixed >> 15).wrapping_mul(GOLDEN)) * u64::from(count)) >> 32) as u32
}

/// The number of the line of `1 << shift` bytes at `address`, with the areas of the address map folded into 32 bits.
#[inline(always)]
pub(super) fn line_number(address: u64, shift: u32) -> u32 {
    (((address % SPACING) >> shift) as u32).wrapping_add(((address / SPACING) as u32).wrapping_mul(GOLDEN))
}

/// How often a cache has been invalidated and written back. Its sets catch up when they are next used, so a cache
/// instruction takes no time to simulate.
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
struct Age {
    invalidations: u32,
    write_backs: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Cache {
    pub pipe: Pipe,
    /// When all the lines that have been made dirty can have reached the next level.
    pub clean_at: u64,
    age: Age,
}

/// One chunk, which the set's tags follow. Each mask has one bit for each way.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Set {
    valid: u64,
    dirty: u64,
    /// The ways that have been hit since the hand passed them, and so get a second chance.
    used: u64,
    hand: u64,
    age: Age,
    /// The ways whose lines may still be on their way. The host need not look at the others' arrivals.
    pending: u64,
    /// The last of those arrivals.
    settled: u64,
    padding: u64,
}

/// A way of a set, which has just been looked up.
#[derive(Clone, Copy, Default)]
pub(super) struct Way {
    set: usize,
    way: u32,
}

pub(super) struct Tags<'a> {
    pub parameters: CacheParameters,
    pub caches: &'a mut [Cache],
    sets_per_cache: u32,
    chunks_per_set: usize,
    sets: &'a mut [Chunk],
    arrivals: &'a mut [u64],
}

impl<'a> Tags<'a> {
    /// Sets in each cache, and chunks in each set.
    fn geometry(parameters: &CacheParameters) -> (u32, usize) {
        ((parameters.lines / parameters.ways).max(1), 1 + (parameters.ways as usize).div_ceil(CHUNK_LANES))
    }

    pub fn chunks(parameters: &CacheParameters, caches: usize) -> usize {
        let (sets, chunks) = Self::geometry(parameters);
        let sets = sets as usize * caches;
        chunks_for::<Cache>(caches) + sets * chunks + chunks_for::<u64>(sets * parameters.ways as usize)
    }

    pub fn new(parameters: &CacheParameters, caches: usize, carver: &mut Carver<'a>) -> Self {
        let (sets_per_cache, chunks_per_set) = Self::geometry(parameters);
        let sets = sets_per_cache as usize * caches;
        Self {
            parameters: *parameters,
            caches: carver.take(caches),
            sets_per_cache,
            chunks_per_set,
            sets: carver.take(sets * chunks_per_set),
            arrivals: carver.take(sets * parameters.ways as usize),
        }
    }

    /// The number of the line at `address`, and the set of `cache` that may hold it.
    #[inline(always)]
    fn locate(&self, cache: usize, address: u64) -> (u32, usize) {
        let (line, sets) = (line_number(address, self.parameters.line_bytes.ilog2()), self.sets_per_cache);
        // Consecutive lines take consecutive sets, so a buffer that fits does fit, but no stride keeps to one set.
        let turned = line % sets + scatter(line / sets, sets);
        (line, cache * sets as usize + turned.min(turned.wrapping_sub(sets)) as usize)
    }

    /// Set `index`, and its tags.
    #[inline(always)]
    fn set(&mut self, index: usize) -> (&mut Set, &mut [Chunk]) {
        let (set, lines) = self.sets[index * self.chunks_per_set..][..self.chunks_per_set].split_at_mut(1);
        (bytemuck::cast_mut(&mut set[0]), lines)
    }

    /// Brings the sets for `addresses` into the host's cache all at once, instead of one look-up after another.
    #[inline(always)]
    pub fn prepare(&self, cache: usize, addresses: impl Iterator<Item = u64>) {
        let starts = addresses.map(|address| self.locate(cache, address).1 * self.chunks_per_set);
        core::hint::black_box(starts.fold(0, |all, start| all | self.sets[start].0[0] | self.sets[start + 1].0[0]));
    }

    /// Finds the line at `address` in `cache`, or else gives it a way. Returns that, and whether it was there.
    #[inline(always)]
    pub fn look_up<S: Simd>(&mut self, simd: S, cache: usize, address: u64) -> (Way, bool) {
        let ((line, index), age, ways) = (self.locate(cache, address), self.caches[cache].age, self.parameters.ways);
        let (set, lines) = self.set(index);
        if set.age != age {
            set.dirty = if set.age.write_backs == age.write_backs { set.dirty } else { 0 };
            set.valid = if set.age.invalidations == age.invalidations { set.valid } else { set.dirty };
            set.age = age;
        }
        let mut found = 0;
        for (position, chunk) in lines.iter().enumerate() {
            found |= u32x16::simd_from(simd, chunk.0).simd_eq(line).to_bitmask() << (position * CHUNK_LANES);
        }
        found &= set.valid;
        if found != 0 {
            set.used |= found;
            return (Way { set: index, way: found.trailing_zeros() }, true);
        }
        let way = set.replace(u64::MAX >> (u64::BITS - ways));
        lines[way as usize / CHUNK_LANES].0[way as usize % CHUNK_LANES] = line;
        (Way { set: index, way }, false)
    }

    /// When the line's bytes arrive, or any cycle up to `now` if they have.
    #[inline(always)]
    pub fn arrival(&mut self, Way { set: index, way }: Way, now: u64) -> u64 {
        let set = self.set(index).0;
        if set.pending >> way & 1 == 0 || set.settled <= now {
            return 0;
        }
        core::hint::cold_path();
        self.arrivals[index * self.parameters.ways as usize + way as usize]
    }

    /// Says, at cycle `now`, when the bytes of a new line arrive. Otherwise they are there at once.
    #[inline(always)]
    pub fn expect(&mut self, Way { set: index, way }: Way, now: u64, arrival: u64) {
        self.arrivals[index * self.parameters.ways as usize + way as usize] = arrival;
        let set = self.set(index).0;
        set.pending = if set.settled <= now { 0 } else { set.pending } | 1 << way;
        set.settled = set.settled.max(arrival);
    }

    /// Marks a line as dirty. Returns whether it was clean.
    #[inline(always)]
    pub fn soil(&mut self, Way { set, way }: Way) -> bool {
        let dirty = &mut self.set(set).0.dirty;
        core::mem::replace(dirty, *dirty | 1 << way) >> way & 1 == 0
    }

    /// Drops the clean lines of `cache`.
    pub fn invalidate(&mut self, cache: usize) {
        let count = &mut self.caches[cache].age.invalidations;
        *count = count.wrapping_add(1);
    }

    /// Makes every line of `cache` clean.
    pub fn write_back(&mut self, cache: usize) {
        let count = &mut self.caches[cache].age.write_backs;
        *count = count.wrapping_add(1);
    }
}

impl Set {
    /// Empties one of `ways` for a new line: a free one, or else the next that has not been used lately.
    #[inline(always)]
    fn replace(&mut self, ways: u64) -> u32 {
        let candidates = [ways & !self.valid, ways & !self.used, ways].into_iter().find(|&set| set != 0).unwrap_or(1);
        let hand = self.hand as u32;
        let distance = candidates.rotate_right(hand).trailing_zeros();
        let way = (hand + distance) % u64::BITS;
        let passed = if self.used & ways == ways { ways } else { (u64::MAX >> (63 - distance)).rotate_left(hand) };
        self.used &= !passed;
        self.dirty &= !(1 << way);
        self.pending &= !(1 << way);
        self.valid |= 1 << way;
        self.hand = ((way + 1) % u64::BITS).into();
        way
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::Fallback;

    use super::*;
    use crate::timed::Bandwidth;

    fn with_cache(lines: u32, ways: u32, test: impl FnOnce(&mut Tags<'_>)) {
        let parameters = CacheParameters { lines, line_bytes: 64, ways, latency: 1, bandwidth: Bandwidth::new(1, 1) };
        let mut chunks = vec![Chunk::default(); Tags::chunks(&parameters, 2)];
        test(&mut Tags::new(&parameters, 2, &mut Carver(&mut chunks)));
    }

    fn hits(tags: &mut Tags<'_>, lines: impl IntoIterator<Item = u64>) -> usize {
        lines.into_iter().filter(|line| tags.look_up(Fallback::new(), 1, line * 64).1).count()
    }

    #[test]
    fn a_buffer_that_fits_stays_and_one_twice_as_large_never_hits() {
        for (lines, ways) in [(256, 64), (768, 16), (30, 3), (8, 1)] {
            with_cache(lines, ways, |tags| {
                let lines = u64::from(lines);
                assert_eq!([hits(tags, 0..lines), hits(tags, 0..lines)], [0, lines as usize]);
                hits(tags, lines..3 * lines);
                assert_eq!(hits(tags, lines..3 * lines), 0);
            });
        }
    }

    #[test]
    fn a_line_in_use_outlasts_a_stream() {
        with_cache(16, 16, |tags| assert_eq!(hits(tags, (1..200).flat_map(|line| [0, line])), 198));
    }

    #[test]
    fn invalidation_spares_dirty_lines_until_they_are_written_back() {
        with_cache(16, 4, |tags| {
            hits(tags, [1]);
            let (way, _) = tags.look_up(Fallback::new(), 1, 0);
            assert_eq!([tags.soil(way), tags.soil(way)], [true, false]);
            tags.invalidate(1);
            assert_eq!([hits(tags, [0]), hits(tags, [1])], [1, 0]);
            tags.write_back(1);
            tags.invalidate(1);
            assert_eq!(hits(tags, [0]), 0);
        });
    }
}
