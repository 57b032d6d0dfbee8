//! Access to a wave's registers, without bounds checks.
//!
//! Every [`Reg`] that reaches this module comes from a [`Kernel`], which has checked that it starts within
//! the frame or the constant bank. [`Registers::new`] and [`Room::new`] check that both are followed by space for
//! the largest register, so no width or lane number can leave them.

#![allow(unsafe_code)]

use core::marker::PhantomData;
use core::ops::Range;

use fearless_simd::Simd;

use super::located::{GANG_CHUNKS, WAVE_CHUNKS};
use super::{Active, At, Bits, Seat, Sink, Source};
use crate::kernel::{Breadth, CHUNK_LANES, Chunk, Kernel, Reg, Width};
use crate::simd;

/// One wave's lanes of one frame, and of the launch's constants. Like a `Cell`, it is written through copies.
#[derive(Clone, Copy)]
pub(crate) struct Registers<'a> {
    frame: *mut u8,
    constants: *const u8,
    /// Where those lanes start in each vector register.
    first: At,
    borrow: PhantomData<&'a mut [Chunk]>,
}

/// A frame whose registers have lanes for a whole gang.
#[derive(Clone, Copy)]
pub(crate) struct Room<'a>(Registers<'a>);

impl<'a> Room<'a> {
    /// # Panics
    /// If `kernel` is not for gangs, or either slice is too short for it.
    #[inline(always)]
    pub fn new(kernel: &Kernel<'_>, frame: &'a mut [Chunk], constants: &'a [Chunk]) -> Self {
        assert!(kernel.breadth != Breadth::Wave);
        Self(Registers::new(kernel, frame, constants))
    }

    /// The registers, from the gang's first lane.
    #[inline(always)]
    pub(super) fn registers(self) -> Registers<'a> {
        self.0
    }

    /// The registers of one wave.
    #[inline(always)]
    pub fn seat(self, seat: Seat) -> Registers<'a> {
        Registers { first: At::new(usize::from(seat.first) / CHUNK_LANES), ..self.0 }
    }

    /// The bounds of some of the gang's chunks.
    #[inline(always)]
    pub(super) fn chunks(self, chunks: Range<usize>) -> (At, At) {
        (At::new(chunks.start), At::new(chunks.end))
    }

    /// Copies every register of `other`. Both were made for `kernel`.
    pub(super) fn copy_from(self, kernel: &Kernel<'_>, other: Self) {
        let chunks = kernel.needs.frame_chunks as usize;
        // SAFETY: both frames are that long and borrowed mutably. They may be the same one.
        unsafe { self.0.frame.cast::<Chunk>().copy_from(other.0.frame.cast(), chunks) }
    }
}

impl<'a> Registers<'a> {
    /// The chunks that `frame` must have.
    #[inline(always)]
    pub fn frame_len(kernel: &Kernel<'_>) -> usize {
        kernel.needs.frame_chunks as usize + Self::margin(kernel)
    }

    /// The chunks that `constants` must have.
    #[inline(always)]
    pub fn bank_len(kernel: &Kernel<'_>) -> usize {
        kernel.needs.constant_chunks as usize + Self::margin(kernel)
    }

    /// The most chunks that can be reached from the start of a register.
    #[inline(always)]
    fn margin(kernel: &Kernel<'_>) -> usize {
        Width::Long as usize * if kernel.breadth == Breadth::Wave { WAVE_CHUNKS } else { GANG_CHUNKS }
    }

    /// # Panics
    /// If either slice is too short for `kernel`.
    #[inline(always)]
    pub fn new(kernel: &Kernel<'_>, frame: &'a mut [Chunk], constants: &'a [Chunk]) -> Self {
        assert!(frame.len() >= Self::frame_len(kernel) && constants.len() >= Self::bank_len(kernel));
        Self {
            frame: frame.as_mut_ptr().cast(),
            constants: constants.as_ptr().cast(),
            first: At::new(0),
            borrow: PhantomData,
        }
    }

    /// The constant bank as its own frame, for filling it.
    pub fn of_bank(kernel: &Kernel<'_>, bank: &'a mut [Chunk]) -> Self {
        assert!(bank.len() >= Self::bank_len(kernel));
        let frame = bank.as_mut_ptr().cast();
        Self { frame, constants: frame, first: At::new(0), borrow: PhantomData }
    }

    /// The lanes of `seat`, if `kernel`, which these registers were made for, has lanes for a gang.
    #[inline(always)]
    pub fn in_seat(self, kernel: &Kernel<'_>, seat: Seat) -> Self {
        if kernel.breadth == Breadth::Wave { self } else { Room(self).seat(seat) }
    }

    /// The bounds of the wave's first `count` chunks.
    #[inline(always)]
    pub(super) fn chunks(self, count: usize) -> (At, At) {
        (self.first, At::new(self.first.number() + count.min(WAVE_CHUNKS)))
    }

    #[inline(always)]
    pub fn source<T: Bits>(self, reg: Reg) -> Source<'a, T> {
        let bank = core::hint::select_unpredictable(reg.is_constant(), self.constants, self.frame.cast_const());
        // SAFETY: see the module's comment.
        unsafe { Source::new(bank, reg, self.first) }
    }

    #[inline(always)]
    pub fn sink<T: Bits>(self, reg: Reg) -> Sink<'a, T> {
        // SAFETY: as for a source. The frame is borrowed mutably, and no reference into it exists.
        unsafe { Sink::new(self.frame, reg, self.first) }
    }

    /// Writes one of a wave's chunks of a vector register, or a scalar.
    #[inline(always)]
    pub fn set_chunk<T: Bits>(self, reg: Reg, chunk: usize, lanes: [T; CHUNK_LANES]) {
        self.sink(reg).set(self.first.later(chunk), lanes);
    }

    /// Writes one of a wave's lanes of a vector register, or all of a scalar.
    #[inline(always)]
    pub fn set_lane<T: Bits>(self, reg: Reg, lane: usize, value: T) {
        if reg.is_vector() {
            self.sink(reg).set_lane(self.first.later(lane / CHUNK_LANES), lane, value);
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
        for chunk in 0..WAVE_CHUNKS {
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

    /// Sets every active lane of `dst`, scalar or vector, to `value`.
    #[inline(always)]
    pub fn broadcast<T: Bits>(self, dst: Reg, active: Active, value: T) {
        self.fill(dst, active, |_| [value; CHUNK_LANES]);
    }

    /// The active lanes in which `condition` is true.
    #[inline(always)]
    pub fn ballot<S: Simd>(self, simd: S, condition: Reg, active: Active) -> u64 {
        let lanes = self.source::<u32>(condition);
        if !condition.is_vector() {
            return if lanes.scalar() != 0 { active.mask() } else { 0 };
        }
        let mut mask = 0;
        for chunk in 0..WAVE_CHUNKS {
            mask |= u64::from(simd::nonzero_lanes(simd, lanes.chunk(chunk))) << (chunk * CHUNK_LANES);
            if chunk + 1 == active.chunks() {
                break;
            }
        }
        mask & active.mask()
    }
}
