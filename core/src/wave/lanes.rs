//! The lanes that run an instruction together: some of one wave's, or of a gang's.

use core::ops::{BitAnd, BitOr, Not};

use fearless_simd::Simd;

use super::operands::Operands;
use super::registers::Room;
use super::{Active, At, Bits, Registers, set_bits};
use crate::kernel::{Breadth, CHUNK_LANES, Reg, Width};
use crate::simd::{blend, true_lanes};

const WORDS: usize = Breadth::GANG_LANES as usize / 64;
const WORD_CHUNKS: usize = 64 / CHUNK_LANES;
const IS_BIG_ENDIAN: bool = cfg!(target_endian = "big");

/// One bit for each lane of a gang.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct GangMask([u64; WORDS]);

/// The lanes of a gang that one wave has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Seat {
    pub first: u16,
    /// 32 or 64; `first` is a multiple of it.
    pub lanes: u16,
}

impl Seat {
    /// Every lane of its wave.
    #[inline(always)]
    pub fn all(self) -> Active {
        if self.lanes == 32 { Active::new(u32::MAX.into()) } else { Active::new(u64::MAX) }
    }
}

impl GangMask {
    /// The `lanes` of the wave in `seat`.
    #[inline(always)]
    pub fn new(seat: Seat, lanes: u64) -> Self {
        Self::from_fn(|word| if word == usize::from(seat.first) / 64 { lanes << (seat.first % 64) } else { 0 })
    }

    #[inline(always)]
    fn from_fn(of: impl Fn(usize) -> u64) -> Self {
        let mut words = [0; WORDS];
        (0..WORDS).for_each(|word| words[word] = of(word));
        Self(words)
    }

    /// The lanes in which `condition` is 1, active or not.
    #[inline(always)]
    pub fn ballot<S: Simd>(simd: S, room: Room<'_>, condition: Reg) -> Self {
        let mut words = [0; WORDS];
        for (number, word) in words.iter_mut().enumerate() {
            let lanes = room.seat(Seat { first: number as u16 * 64, lanes: 64 }).source::<u32>(condition);
            *word = true_lanes(simd, [lanes.chunk(0), lanes.chunk(1), lanes.chunk(2), lanes.chunk(3)]);
        }
        Self(words)
    }

    /// One bit for each pair of chunks that has a lane.
    #[inline(always)]
    fn occupied(&self) -> u16 {
        let pairs: [u32; 2 * WORDS] = bytemuck::cast(self.0);
        (0..pairs.len()).fold(0, |bits, pair| bits | u16::from(pairs[pair ^ IS_BIG_ENDIAN as usize] != 0) << pair)
    }

    /// The inverse of [`new`](Self::new).
    #[inline(always)]
    pub fn of(&self, seat: Seat) -> u64 {
        self.0[usize::from(seat.first) / 64] >> (seat.first % 64) & u64::MAX >> (64 - seat.lanes)
    }
}

impl BitAnd for GangMask {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self::from_fn(|word| self.0[word] & other.0[word])
    }
}

impl BitOr for GangMask {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self::from_fn(|word| self.0[word] | other.0[word])
    }
}

impl Not for GangMask {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self::from_fn(|word| !self.0[word])
    }
}

/// Active lanes, and their registers.
#[derive(Clone, Copy)]
pub(crate) struct Lanes<'a> {
    pub registers: Registers<'a>,
    mask: GangMask,
    /// The first chunk that may have active lanes, and the one after the last. Both are even.
    start: At,
    end: At,
    /// What [`GangMask::occupied`] gives, for a gang.
    occupied: u16,
}

impl<'a> Lanes<'a> {
    #[inline(always)]
    pub fn of_wave(registers: Registers<'a>, active: Active) -> Self {
        let (start, end) = registers.chunks(active.chunks().next_multiple_of(2));
        let seat = Seat { first: (start.number() * CHUNK_LANES) as u16, lanes: 64 };
        Self { registers, mask: GangMask::new(seat, active.mask()), start, end, occupied: 0 }
    }

    /// `mask` must have a lane.
    #[inline(always)]
    pub fn of_gang(room: Room<'a>, mask: GangMask) -> Self {
        let occupied = mask.occupied().max(1);
        let (first, last) = (occupied.trailing_zeros() as usize, occupied.ilog2() as usize);
        let (start, end) = room.chunks(2 * first..2 * (last + 1));
        Self { registers: room.registers(), mask, start, end, occupied }
    }

    /// Becomes other lanes of the same gang.
    #[inline(always)]
    pub fn switch_to(&mut self, room: Room<'a>, mask: GangMask) {
        // The host guesses this branch, and so starts on what follows before it knows the mask.
        if mask.occupied() == self.occupied {
            self.mask = mask;
        } else {
            core::hint::cold_path();
            *self = Self::of_gang(room, mask);
        }
    }

    #[inline(always)]
    pub fn mask(&self) -> GangMask {
        self.mask
    }

    /// The words of a gang's mask that have a lane.
    #[inline(always)]
    pub fn words(&self) -> u32 {
        ((self.occupied | self.occupied >> 1) & 0x5555).count_ones()
    }

    /// The chunks from the first with an active lane to the last, and perhaps a few more.
    #[inline(always)]
    pub fn chunks(&self) -> impl Iterator<Item = At> + use<> {
        self.start.until(self.end)
    }

    /// The first of those, and the one after the last.
    #[inline(always)]
    pub fn bounds(&self) -> (At, At) {
        (self.start, self.end)
    }

    /// The same, two at a time.
    #[inline(always)]
    pub fn pairs(&self) -> impl Iterator<Item = [At; 2]> + use<> {
        self.start.pairs_until(self.end)
    }

    /// The active lanes of one chunk.
    #[inline(always)]
    pub fn of_chunk(&self, at: At) -> u16 {
        let reversal = if IS_BIG_ENDIAN { WORD_CHUNKS - 1 } else { 0 };
        bytemuck::cast_slice(&self.mask.0)[(at.number() ^ reversal) % (WORDS * WORD_CHUNKS)]
    }

    /// Whether every lane of [`chunks`](Self::chunks) is active.
    #[inline(always)]
    pub fn are_solid(&self) -> bool {
        let lanes: u32 = self.mask.0.iter().map(|word| word.count_ones()).sum();
        lanes as usize == (self.end.number() - self.start.number()) * CHUNK_LANES
    }

    /// The lowest active lane: its chunk, and its place there.
    #[inline(always)]
    pub fn first(&self) -> (At, usize) {
        let word = self.start.number() / WORD_CHUNKS % WORDS;
        let lane = word * 64 + self.mask.0[word].trailing_zeros() as usize;
        (self.start.nearest(self.end, lane / CHUNK_LANES), lane % CHUNK_LANES)
    }

    /// Sets each of [`chunks`](Self::chunks) of `dst` to what `compute` makes of the same chunks of `sources`.
    #[inline(always)]
    pub fn fill<T: Bits, O: Operands>(
        &self,
        dst: Reg,
        sources: O,
        compute: impl FnMut(At, O::Chunks) -> [T; CHUNK_LANES],
    ) {
        self.registers.sink(dst).fill((self.start, self.end), sources, compute);
    }

    /// Sets every active lane of `dst`, scalar or vector, to `value`.
    #[inline(always)]
    pub fn broadcast<T: Bits>(&self, dst: Reg, value: T) {
        let sink = self.registers.sink(dst);
        for at in self.chunks().take(if dst.is_vector() { usize::MAX } else { 1 }) {
            sink.set(at, [value; CHUNK_LANES]);
        }
    }

    /// Sets each active lane of `dst` to what `value` gives for its chunk and its place there.
    #[inline(always)]
    pub fn fill_active<T: Bits>(&self, dst: Reg, mut value: impl FnMut(At, usize) -> T) {
        let sink = self.registers.sink(dst);
        for at in self.chunks() {
            for lane in set_bits(self.of_chunk(at).into()) {
                let value = value(at, lane);
                if !dst.is_vector() {
                    return sink.set(at, [value; CHUNK_LANES]);
                }
                sink.set_lane(at, lane, value);
            }
        }
    }

    /// Copies the active lanes of `src` and keeps the others.
    #[inline(always)]
    pub fn merge<S: Simd>(&self, simd: S, width: Width, dst: Reg, src: Reg) {
        match width {
            Width::Word => self.merge_as::<S, u32>(simd, dst, src),
            Width::Long => self.merge_as::<S, u64>(simd, dst, src),
        }
    }

    #[inline(always)]
    fn merge_as<S: Simd, T: Bits>(&self, simd: S, dst: Reg, src: Reg) {
        self.fill(
            dst,
            (self.registers.source::<T>(src), self.registers.source::<T>(dst)),
            #[inline(always)]
            |at, (new, old)| blend(simd, self.of_chunk(at), new, old),
        );
    }
}
