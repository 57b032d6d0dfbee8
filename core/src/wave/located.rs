//! Registers that have been located once, to be read or written many times without bounds checks.

#![allow(unsafe_code)]

use core::marker::PhantomData;
use core::mem::MaybeUninit;
use core::ops::{BitOr, Shl, Shr};

use bytemuck::Pod;

use super::operands::{Cursor, Operands};
use crate::kernel::{Breadth, CHUNK_LANES, Chunk, Reg};

pub(super) const WAVE_CHUNKS: usize = 64 / CHUNK_LANES;
pub(crate) const GANG_CHUNKS: usize = Breadth::GANG_LANES as usize / CHUNK_LANES;

/// What a register stores in a lane.
pub(crate) trait Bits:
    Pod + Into<u64> + BitOr<Output = Self> + Shl<u32, Output = Self> + Shr<u32, Output = Self>
{
    fn truncated(value: u64) -> Self;
}

impl Bits for u32 {
    #[inline(always)]
    fn truncated(value: u64) -> Self {
        value as Self
    }
}

impl Bits for u64 {
    #[inline(always)]
    fn truncated(value: u64) -> Self {
        value
    }
}

/// A chunk of lanes, by where it is in a register of words. [`Lanes`](super::Lanes) hands these out, for use with its
/// own registers, which have them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct At(usize);

impl At {
    const STEP: usize = size_of::<Chunk>();
    /// The bits that tell a gang's chunks apart.
    const ALL: usize = (GANG_CHUNKS - 1) * Self::STEP;

    #[inline(always)]
    pub(super) fn new(number: usize) -> Self {
        Self(number * Self::STEP)
    }

    /// One of the chunks of the wave that starts with this one.
    #[inline(always)]
    pub(super) fn later(self, chunk: usize) -> Self {
        Self(self.0 + chunk % WAVE_CHUNKS * Self::STEP)
    }

    #[inline(always)]
    pub fn number(self) -> usize {
        self.0 / Self::STEP
    }

    /// The chunks from this one to `end`, and one at least.
    #[inline(always)]
    pub(super) fn until(self, end: Self) -> impl Iterator<Item = Self> {
        self.steps_until(end, Self::STEP)
    }

    /// The same, two at a time.
    #[inline(always)]
    pub(super) fn pairs_until(self, end: Self) -> impl Iterator<Item = [Self; 2]> {
        self.steps_until(end, 2 * Self::STEP).map(|even| [even, Self(even.0 + Self::STEP)])
    }

    #[inline(always)]
    fn steps_until(self, end: Self, step: usize) -> impl Iterator<Item = Self> {
        let (mut next, mut more) = (self.0, true);
        core::iter::from_fn(
            #[inline(always)]
            move || {
                let at = more.then_some(Self(next))?;
                next += step;
                more = next < end.0;
                Some(at)
            },
        )
    }

    /// Chunk `number`, or the nearest from this one to `end`.
    #[inline(always)]
    pub fn nearest(self, end: Self, number: usize) -> Self {
        Self((number * Self::STEP).min(end.0 - Self::STEP).max(self.0))
    }
}

/// A register to read.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a, T> {
    start: *const u8,
    /// The bits of an [`At`] that count, which for a scalar is none.
    spread: usize,
    first: At,
    borrow: PhantomData<&'a [T]>,
}

impl<'a> Source<'a, u32> {
    /// A vector that is in no register.
    ///
    /// # Safety
    /// The chunks that are read must have been written.
    #[inline(always)]
    pub unsafe fn of(lanes: &'a [MaybeUninit<Chunk>; GANG_CHUNKS]) -> Self {
        Self { start: lanes.as_ptr().cast(), spread: At::ALL, first: At(0), borrow: PhantomData }
    }
}

impl<'a, T: Bits> Source<'a, T> {
    /// For the wave whose lanes start at `first`.
    ///
    /// # Safety
    /// `bank` must be aligned as a `Chunk`, and readable from `reg` for as many lanes as it is used with.
    #[inline(always)]
    pub(super) unsafe fn new(bank: *const u8, reg: Reg, first: At) -> Self {
        Self { start: bank.wrapping_add(reg.offset()), spread: reg.if_vector(At::ALL), first, borrow: PhantomData }
    }

    /// Reads chunk after chunk from `start`.
    #[inline(always)]
    pub(super) fn cursor(self, start: At) -> Cursor<'a, T> {
        Cursor::new(self.pointer(start), (self.spread & At::STEP) * (size_of::<T>() / size_of::<u32>()))
    }

    #[inline(always)]
    fn pointer(self, at: At) -> *const [T; CHUNK_LANES] {
        self.start.wrapping_add((at.0 & self.spread) * (size_of::<T>() / size_of::<u32>())).cast()
    }

    #[inline(always)]
    pub fn at(self, at: At) -> [T; CHUNK_LANES] {
        // SAFETY: promised to `new`.
        unsafe { read_whole(self.pointer(at)) }
    }

    /// One lane of a chunk, loaded alone, which is quicker than picking it out of a vector.
    #[inline(always)]
    pub fn lane_at(self, at: At, lane: usize) -> T {
        // SAFETY: an element of what `at` reads.
        unsafe { self.pointer(at).cast::<T>().add(lane % CHUNK_LANES).read_volatile() }
    }

    /// One of a wave's chunks.
    #[inline(always)]
    pub fn chunk(self, chunk: usize) -> [T; CHUNK_LANES] {
        self.at(self.first.later(chunk))
    }

    /// One of a wave's lanes.
    #[inline(always)]
    pub fn lane(self, lane: usize) -> T {
        self.lane_at(self.first.later(lane / CHUNK_LANES), lane)
    }

    /// The value of a scalar.
    #[inline(always)]
    pub fn scalar(self) -> T {
        self.lane_at(At(0), 0)
    }
}

/// A register to write.
#[derive(Clone, Copy)]
pub(crate) struct Sink<'a, T>(Source<'a, T>);

impl<T: Bits> Sink<'_, T> {
    /// # Safety
    /// As for a [`Source`], and it must be writable too.
    #[inline(always)]
    pub(super) unsafe fn new(frame: *mut u8, reg: Reg, first: At) -> Self {
        // SAFETY: promised by the caller.
        Self(unsafe { Source::new(frame, reg, first) })
    }

    /// Sets each chunk from `start` to `end`, which are a whole number of pairs, to what `compute` makes of the same
    /// chunks of `sources`.
    #[inline(always)]
    pub(super) fn fill<O: Operands>(
        self,
        (start, end): (At, At),
        sources: O,
        mut compute: impl FnMut(At, O::Chunks) -> [T; CHUNK_LANES],
    ) {
        let (mut cursors, mut to) = (sources.cursors(start), self.0.pointer(start).cast_mut());
        for [even, odd] in start.pairs_until(end) {
            // SAFETY: each cursor, and `to`, is at chunk `even` of its register.
            unsafe {
                to.write(compute(even, O::read(&cursors, false)));
                if self.0.spread == 0 {
                    break;
                }
                to.add(1).write(compute(odd, O::read(&cursors, true)));
            }
            O::advance(&mut cursors);
            to = to.wrapping_add(2);
        }
    }

    /// Writes one chunk of a vector register, or a scalar.
    #[inline(always)]
    pub fn set(self, at: At, lanes: [T; CHUNK_LANES]) {
        // SAFETY: promised to `new`.
        unsafe { self.0.pointer(at).cast_mut().write(lanes) }
    }

    /// Writes one lane of a vector register, alone.
    #[inline(always)]
    pub fn set_lane(self, at: At, lane: usize, value: T) {
        // SAFETY: an element of what `set` writes.
        unsafe { self.0.pointer(at).cast::<T>().cast_mut().add(lane % CHUNK_LANES).write_volatile(value) }
    }
}

/// # Safety
/// `chunk` must be readable, and aligned as a `Chunk`.
#[inline(always)]
pub(super) unsafe fn read_whole<T: Bits>(chunk: *const [T; CHUNK_LANES]) -> [T; CHUNK_LANES] {
    // SAFETY: promised by the caller, and any bits are a `T`.
    unsafe {
        // A volatile load cannot be taken apart into lanes, which the vectoriser often fails to put together again.
        #[cfg(target_arch = "x86_64")]
        return match (chunk.cast::<core::arch::x86_64::__m512i>(), size_of::<T>()) {
            (vector, 4) => core::mem::transmute_copy(&vector.read_volatile()),
            (vectors, _) => core::mem::transmute_copy(&[vectors.read_volatile(), vectors.add(1).read_volatile()]),
        };
        #[cfg(not(target_arch = "x86_64"))]
        return chunk.read();
    }
}
