//! Finds where each chunk of lanes is in a table.

use fearless_simd::prelude::*;
use fearless_simd::u32x16;

use super::{Request, Starts, Table};
use crate::kernel::{CHUNK_LANES, Chunk};
use crate::wave::{At, GANG_WAVES, Lanes, Source};

pub(super) const LANE_NUMBERS: [u32; CHUNK_LANES] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

pub(super) const HALF: usize = CHUNK_LANES / 2;

/// One access of some lanes.
pub(super) struct Walk<'a, S> {
    pub simd: S,
    pub request: &'a Request<'a>,
    pub lanes: &'a Lanes<'a>,
    pub table: Table,
    pub indices: Source<'a, u32>,
    /// Where row 0 is.
    pub starts: &'a Starts,
}

/// The chunk at which a walk left its table, if it did.
pub(super) type Outcome = Result<(), At>;

/// Where a chunk's lanes are in a table.
pub(super) enum Pattern<S: Simd> {
    /// Lane 0 is in this row, and the bytes of all sixteen follow each other with no gap.
    Dense(u32),
    /// Each half is dense, from one of these rows, as in a workgroup that is eight wide.
    Halves([u32; 2]),
    /// All active lanes are in this row.
    Equal(u32),
    /// Anywhere. The rows of inactive lanes have been moved into the table.
    Scattered(u32x16<S>),
}

/// One lane's bytes, at any alignment. Volatile accesses of these keep the compiler from using the host's gather and
/// scatter instructions, which are slower than sixteen plain ones.
#[repr(C, packed)]
pub(super) struct Alone<T>(pub T);

impl<S: Simd> Walk<'_, S> {
    /// The row of lane 0 of a chunk, which is past the last if it is outside the table.
    #[inline(always)]
    pub fn first_row(&self, at: At) -> u32 {
        self.indices.lane_at(at, 0).wrapping_sub(self.table.origin as u32)
    }

    /// The rows of a chunk, unless an active lane is outside the table. Inactive lanes are moved into it.
    #[inline(always)]
    pub fn rows(&self, at: At) -> Option<u32x16<S>> {
        let rows = u32x16::simd_from(self.simd, self.indices.at(at)) - self.table.origin as u32;
        let strays = rows.simd_gt(self.table.last).to_bitmask() as u16 & self.lanes.of_chunk(at);
        (strays == 0).then_some(rows.min(u32x16::splat(self.simd, self.table.last)))
    }

    #[inline(always)]
    pub fn pointer<T>(&self, at: At, row: u32) -> *mut T {
        self.starts[at.number() / 2 % GANG_WAVES].wrapping_add((row as usize) << self.table.shift).cast()
    }

    /// The rows that `T` takes, if that is a whole number.
    #[inline(always)]
    fn step<T>(&self) -> Option<u32> {
        let step = size_of::<T>() as u32 >> self.table.shift;
        (step << self.table.shift == size_of::<T>() as u32).then_some(step)
    }

    /// If the lanes of all chunks, active or not, take one `T` after another in the table, where each chunk is.
    #[inline(always)]
    pub fn streak<T>(&self) -> Option<impl Iterator<Item = (At, *mut [T; CHUNK_LANES])>> {
        let (step, (first, end)) = (self.step::<T>()?, self.lanes.bounds());
        let (chunks, last) = ((end.number() - first.number()) as u32, first.nearest(end, end.number()));
        let (row, chunk_rows) = (self.first_row(first), step * CHUNK_LANES as u32);
        if self.first_row(last).wrapping_sub(row) != (chunks - 1) * chunk_rows
            || u64::from(row) + u64::from(chunks * chunk_rows - step) > self.table.last.into()
            || self.request.starts.is_some()
        {
            return None;
        }
        let mut expected = u32x16::simd_from(self.simd, LANE_NUMBERS) * step + self.indices.lane_at(first, 0);
        let mut differences = u32x16::splat(self.simd, 0);
        for pair in self.lanes.pairs() {
            for at in pair {
                differences |= expected ^ u32x16::simd_from(self.simd, self.indices.at(at));
                expected += chunk_rows;
            }
        }
        let start = self.pointer::<[T; CHUNK_LANES]>(first, row).wrapping_sub(first.number());
        let places = self.lanes.chunks().map(
            #[inline(always)]
            move |at| (at, streamed(start.wrapping_add(at.number()))),
        );
        differences.simd_eq(0).all_true().then_some(places)
    }

    /// Calls `each` with the active lanes and the pattern of every chunk that has active lanes, until one is outside
    /// the table. A lane takes one `T`.
    #[inline(always)]
    pub fn for_each<T>(&self, mut each: impl FnMut(At, u16, Pattern<S>)) -> Outcome {
        let (numbers, step) = (u32x16::simd_from(self.simd, LANE_NUMBERS), self.step::<T>().unwrap_or(0));
        let (dense, dense_halves) = (numbers * step, (numbers & (HALF as u32 - 1)) * step);
        // A dense chunk starts below this row.
        let dense_end = self.step::<T>().map_or(0, |step| (self.table.last + 1).saturating_sub(15 * step));
        for at in self.lanes.chunks() {
            let lanes = self.lanes.of_chunk(at);
            if lanes == 0 {
                continue;
            }
            let (first, index) = (self.first_row(at), self.indices.lane_at(at, 0));
            let distances = u32x16::simd_from(self.simd, self.indices.at(at)) - index;
            let gap = || self.indices.lane_at(at, HALF).wrapping_sub(index);
            let pattern = if distances.simd_ne(dense).to_bitmask() as u16 & lanes == 0 && first < dense_end {
                Pattern::Dense(first)
            } else if distances.simd_ne(0).to_bitmask() as u16 & lanes == 0 && first <= self.table.last {
                Pattern::Equal(first)
            } else if let gap = gap()
                && distances.simd_ne(numbers.simd_lt(HALF as u32).select(dense, dense_halves + gap)).all_false()
                && first.max(first.wrapping_add(gap)) < dense_end
            {
                Pattern::Halves([first, first.wrapping_add(gap)])
            } else {
                // Neighbouring structs are streamed too, by the access of the field that starts a line.
                let start = self.pointer::<u8>(at, first);
                let lines = (2 * gap() as usize) << self.table.shift >> size_of::<Chunk>().ilog2();
                if start.addr().is_multiple_of(size_of::<Chunk>()) && lines <= CHUNK_LANES {
                    prefetch(start, lines * size_of::<Chunk>());
                }
                Pattern::Scattered(self.rows(at).ok_or(at)?)
            };
            each(at, lanes, pattern);
        }
        Ok(())
    }
}

/// The row of each lane, one at a time. Going through memory is quicker than picking them out of a vector.
#[inline(always)]
pub(super) fn row_of(rows: &Chunk, lane: usize) -> u32 {
    // SAFETY: a reference.
    unsafe { core::ptr::read_volatile(&rows.0[lane % CHUNK_LANES]) }
}

/// Passes on a `chunk` of an array, having [asked](prefetch) for a later one.
#[inline(always)]
pub(super) fn streamed<T>(chunk: *mut T) -> *mut T {
    prefetch(chunk.cast(), size_of::<T>());
    chunk
}

/// Asks for the part of an array that a later wave probably takes, where one chunk of lanes takes these `bytes`. Too
/// much else happens between accesses for the host to see that in time.
#[inline(always)]
fn prefetch(_chunk: *const u8, _bytes: usize) {
    #[cfg(target_arch = "x86_64")]
    for line in (0.._bytes).step_by(size_of::<Chunk>()) {
        use core::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: a hint, which may name any address.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(_chunk.wrapping_add(crate::wave::GANG_CHUNKS * _bytes + line).cast()) };
    }
}
