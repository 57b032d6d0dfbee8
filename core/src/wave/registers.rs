//! Access to a wave's registers, without bounds checks.
//!
//! Every [`Reg`] that reaches this module comes from a [`Kernel`], which has checked that it starts within
//! the frame or the constant bank. [`Registers::new`] checks that both are followed by room for the largest
//! register, so no width or lane number can leave them.

#![allow(unsafe_code)]

use core::marker::PhantomData;
use core::ops::{BitOr, Shl, Shr};

use bytemuck::Pod;
use fearless_simd::Simd;

use super::Active;
use crate::kernel::{CHUNK_LANES, Chunk, Kernel, Reg, Width};
use crate::simd::{self, blend};

const MAX_CHUNKS: usize = 64 / CHUNK_LANES;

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

/// One frame of one wave, and the launch's constants. Like a `Cell`, it is written through copies.
#[derive(Clone, Copy)]
pub(crate) struct Registers<'a> {
    frame: *mut u8,
    constants: *const u8,
    borrow: PhantomData<&'a mut [Chunk]>,
}

/// The lanes of one wave that run an instruction.
#[derive(Clone, Copy)]
pub(crate) struct Lanes<'a> {
    pub registers: Registers<'a>,
    pub active: Active,
}

/// A register, located once to be read many times.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a, T> {
    start: *const u8,
    stride: usize,
    borrow: PhantomData<&'a [T]>,
}

impl<T: Bits> Source<'_, T> {
    #[inline(always)]
    fn chunk_pointer(self, chunk: usize) -> *const [T; CHUNK_LANES] {
        self.start.wrapping_add(chunk % MAX_CHUNKS * self.stride).cast()
    }

    #[inline(always)]
    pub fn chunk(self, chunk: usize) -> [T; CHUNK_LANES] {
        // SAFETY: inside the frame or bank (see the module's comment), aligned as a `Chunk`, and plain data.
        unsafe { self.chunk_pointer(chunk).read() }
    }

    #[inline(always)]
    pub fn lane(self, lane: usize) -> T {
        // SAFETY: an element of what `chunk` reads.
        unsafe { self.chunk_pointer(lane / CHUNK_LANES).cast::<T>().add(lane % CHUNK_LANES).read() }
    }
}

impl<'a> Registers<'a> {
    /// The chunks that `frame` must have.
    pub fn frame_len(kernel: &Kernel<'_>) -> usize {
        (kernel.needs.frame_chunks + Reg::MAX_CHUNKS) as usize
    }

    /// The chunks that `constants` must have.
    pub fn bank_len(kernel: &Kernel<'_>) -> usize {
        (kernel.needs.constant_chunks + Reg::MAX_CHUNKS) as usize
    }

    /// # Panics
    /// If either slice is too short for `kernel`.
    #[inline(always)]
    pub fn new(kernel: &Kernel<'_>, frame: &'a mut [Chunk], constants: &'a [Chunk]) -> Self {
        assert!(frame.len() >= Self::frame_len(kernel) && constants.len() >= Self::bank_len(kernel));
        Self { frame: frame.as_mut_ptr().cast(), constants: constants.as_ptr().cast(), borrow: PhantomData }
    }

    /// The constant bank as its own frame, for filling it.
    pub fn of_bank(kernel: &Kernel<'_>, bank: &'a mut [Chunk]) -> Self {
        assert!(bank.len() >= Self::bank_len(kernel));
        let frame = bank.as_mut_ptr().cast();
        Self { frame, constants: frame, borrow: PhantomData }
    }

    #[inline(always)]
    pub fn source<T: Bits>(self, reg: Reg) -> Source<'a, T> {
        let bank = core::hint::select_unpredictable(reg.is_constant(), self.constants, self.frame.cast_const());
        Source { start: bank.wrapping_add(reg.offset()), stride: reg.stride::<T>(), borrow: PhantomData }
    }

    #[inline(always)]
    fn destination<T: Bits>(self, reg: Reg, chunk: usize) -> *mut [T; CHUNK_LANES] {
        let start = self.frame.wrapping_add(reg.offset());
        start.cast::<[T; CHUNK_LANES]>().wrapping_add(chunk % MAX_CHUNKS)
    }

    /// Writes one chunk of a vector register, or with `chunk` = 0 a scalar.
    #[inline(always)]
    pub fn set_chunk<T: Bits>(self, reg: Reg, chunk: usize, lanes: [T; CHUNK_LANES]) {
        // SAFETY: as for reading. The frame is borrowed mutably, and no reference into it exists.
        unsafe { self.destination(reg, chunk).write(lanes) }
    }

    /// Writes one lane of a vector register, or all of a scalar.
    #[inline(always)]
    pub fn set_lane<T: Bits>(self, reg: Reg, lane: usize, value: T) {
        if reg.is_vector() {
            let chunk = self.destination::<T>(reg, lane / CHUNK_LANES);
            // SAFETY: an element of what `set_chunk` writes.
            unsafe { chunk.cast::<T>().add(lane % CHUNK_LANES).write(value) }
        } else {
            self.set_chunk(reg, 0, [value; CHUNK_LANES]);
        }
    }

    /// One lane of a register whose width is known only at run time.
    #[inline(always)]
    pub fn read(self, reg: Reg, width: Width, lane: usize) -> u64 {
        match width {
            Width::Word => self.source::<u32>(reg).lane(lane).into(),
            Width::Long => self.source::<u64>(reg).lane(lane),
        }
    }

    /// The counterpart of [`read`](Self::read).
    #[inline(always)]
    pub fn write(self, reg: Reg, width: Width, lane: usize, value: u64) {
        match width {
            Width::Word => self.set_lane(reg, lane, value as u32),
            Width::Long => self.set_lane(reg, lane, value),
        }
    }

    /// Sets each chunk of `dst`, at least up to the last with an active lane, to what `lanes` gives for it.
    #[inline(always)]
    pub fn fill<T: Bits>(self, dst: Reg, active: Active, mut lanes: impl FnMut(usize) -> [T; CHUNK_LANES]) {
        let chunks = if dst.is_vector() { active.chunks() } else { 1 };
        // The constant bound is what gets this loop unrolled. A fourth chunk costs less than the test for it.
        for chunk in 0..MAX_CHUNKS {
            self.set_chunk(dst, chunk, lanes(chunk));
            if chunk + 1 == chunks && chunk < 2 {
                break;
            }
        }
    }

    /// What `convert` makes of each lane of `reg`, up to the last chunk with an active lane.
    #[inline(always)]
    pub fn map<T: Bits>(self, reg: Reg, active: Active, convert: impl Fn(T) -> u64) -> [u64; 64] {
        let (source, mut values) = (self.source::<T>(reg), [0; 64]);
        for (chunk, values) in values.chunks_exact_mut(CHUNK_LANES).enumerate().take(active.chunks()) {
            values.iter_mut().zip(source.chunk(chunk)).for_each(|(value, lane)| *value = convert(lane));
        }
        values
    }

    /// Sets each active lane of `dst` to what `value` gives for it.
    #[inline(always)]
    pub fn fill_active<T: Bits>(self, dst: Reg, active: Active, mut value: impl FnMut(usize) -> T) {
        for lane in if dst.is_vector() { active } else { active.first_only() }.lanes() {
            self.set_lane(dst, lane, value(lane));
        }
    }

    /// Sets every active lane of `dst`, scalar or vector, to `value`.
    #[inline(always)]
    pub fn broadcast<T: Bits>(self, dst: Reg, active: Active, value: T) {
        self.fill(dst, active, |_| [value; CHUNK_LANES]);
    }

    /// Copies the active lanes of `src` and keeps the others.
    #[inline(always)]
    pub fn merge<S: Simd>(self, simd: S, width: Width, dst: Reg, active: Active, src: Reg) {
        match width {
            Width::Word => self.merge_as::<S, u32>(simd, dst, active, src),
            Width::Long => self.merge_as::<S, u64>(simd, dst, active, src),
        }
    }

    #[inline(always)]
    fn merge_as<S: Simd, T: Bits>(self, simd: S, dst: Reg, active: Active, src: Reg) {
        let (old, new) = (self.source::<T>(dst), self.source::<T>(src));
        self.fill(
            dst,
            active,
            #[inline(always)]
            |chunk| blend(simd, active.chunk(chunk), new.chunk(chunk), old.chunk(chunk)),
        );
    }

    /// The active lanes in which `condition` is true.
    #[inline(always)]
    pub fn ballot<S: Simd>(self, simd: S, condition: Reg, active: Active) -> u64 {
        let lanes = self.source::<u32>(condition);
        if !condition.is_vector() {
            return if lanes.lane(0) != 0 { active.mask() } else { 0 };
        }
        let mut mask = 0;
        for chunk in 0..MAX_CHUNKS {
            mask |= u64::from(simd::nonzero_lanes(simd, lanes.chunk(chunk))) << (chunk * CHUNK_LANES);
            if chunk + 1 == active.chunks() {
                break;
            }
        }
        mask & active.mask()
    }
}
