//! Loads and stores of many lanes at a time.
//!
//! The lanes of an access nearly always stay within the region of the first one. A [`Table`] turns that
//! region into the range of indices that fall inside it, so checking sixteen lanes is one comparison, and
//! consecutive or equal addresses become one copy.

#![allow(unsafe_code)]

use core::marker::PhantomData;

use bytemuck::Pod;
use fearless_simd::prelude::*;
use fearless_simd::u32x16;

use super::Region;
use crate::alu::atomic::AtomicOp;
use crate::kernel::{Access, AccessOp, CHUNK_LANES, Chunk, IndexKind, Reg, Width};
use crate::simd::blend;
use crate::wave::{Bits, Lanes, Registers, Source, set_bits};

/// An integer in memory.
pub(super) trait Element: Pod {
    /// What a register holds it as.
    type Lane: Bits;

    fn loaded(self) -> Self::Lane;
    fn stored(lane: Self::Lane) -> Self;
}

macro_rules! elements {
    ($($ty:ty => $lane:ty),*) => {$(
        impl Element for $ty {
            type Lane = $lane;

            #[inline(always)]
            fn loaded(self) -> $lane {
                Self::from_le(self).into()
            }

            #[inline(always)]
            fn stored(lane: $lane) -> Self {
                (lane as Self).to_le()
            }
        }
    )*};
}

elements!(u8 => u32, u16 => u32, u32 => u32, u64 => u64);

/// How far an access got.
pub(super) struct Done {
    /// The waves that it is complete for.
    pub waves: usize,
    /// The lanes of the next that are still to do.
    pub left: u64,
    /// Whether an atomic changed anything.
    pub changed: bool,
}

impl Done {
    #[inline(always)]
    pub fn nothing(first: Lanes<'_>) -> Self {
        Self { waves: 0, left: first.active.mask(), changed: false }
    }
}

/// One region, as the rows that the indices of one access select.
///
/// Row `r` starts `r << shift` bytes after `start`. Rows `0..=last` have all the bytes of a lane's access
/// inside the region, which is writable if the access writes.
#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    region: PhantomData<Region<'a>>,
    /// A copy, which no store through a pointer can be suspected of changing.
    access: Access,
    /// The base of the address. A wave that has another needs a table of its own.
    base: i64,
    start: *mut u8,
    shift: u32,
    last: u32,
    /// The index that selects row 0.
    origin: u64,
    contended: bool,
}

/// The rows of one chunk of lanes. A lane that is outside the table has one past `last`, or more.
type Rows<S> = u32x16<S>;

/// One lane's bytes, at any alignment. Volatile accesses of these keep the compiler from using the host's gather and
/// scatter instructions, which are slower than sixteen plain ones.
#[repr(C, packed)]
struct Alone<T>(T);

/// Where a chunk's lanes are in a table.
enum Pattern {
    /// Lane 0 is in this row, and the bytes of all sixteen follow each other with no gap.
    Dense(u32),
    /// All active lanes are in this row.
    Equal(u32),
    /// Anywhere. The rows of inactive lanes have been moved into the table.
    Scattered([u32; CHUNK_LANES]),
}

impl<'a> Table<'a> {
    /// `None` if no index leads into `region`, or the access may not change it.
    #[inline(always)]
    pub fn new(region: Region<'a>, access: &Access, registers: Registers<'_>) -> Option<Self> {
        let (address, shift, base) = (&access.address, u32::from(access.address.shift), base(access, registers));
        let at_zero = match access.segment.address_width() {
            Width::Word => (base as i32).wrapping_add(address.offset).into(),
            Width::Long => base.wrapping_add(address.offset.into()),
        };
        // The least and the most that an index may add to the address.
        let near = (region.base as i64).wrapping_sub(at_zero);
        let far = near.checked_add(region.len.checked_sub(access.bytes())? as i64)?;
        let (least, most) = match address.kind {
            IndexKind::Unsigned => (0, u32::MAX.into()),
            IndexKind::Signed => (i32::MIN.into(), i32::MAX.into()),
            IndexKind::Long => (i64::MIN, i64::MAX),
        };
        let origin = (near.checked_add((1 << shift) - 1)? >> shift).max(least);
        let last = u64::try_from((far >> shift).min(most) - origin).ok()?.min(u64::from(u32::MAX) - 1) as u32;
        let start = region.start.wrapping_add(((origin << shift) - near) as usize);
        let (origin, contended) = (origin as u64, region.contended);
        let table = Self { region: PhantomData, access: *access, base, start, shift, last, origin, contended };
        (region.writable || access.op == AccessOp::Load).then_some(table)
    }

    /// Performs wave after wave and chunk after chunk, for as long as their active lanes are in the table.
    #[inline(always)]
    pub fn perform<S: Simd>(self, simd: S, waves: &[Lanes<'_>]) -> Done {
        let mut done = Done { waves: 0, left: 0, changed: false };
        macro_rules! each_wave {
            ($method:ident::<$element:ty $(, $count:literal)?>($($argument:expr),*)) => {
                for &wave in waves {
                    let is_alike = base(&self.access, wave.registers) == self.base;
                    done.left = if is_alike { self.$method::<S, $element $(, $count)?>(simd, wave $(, $argument)*) } else { wave.active.mask() };
                    if done.left != 0 {
                        break;
                    }
                    done.waves += 1;
                }
            };
        }
        // The front end packs narrow elements into words, so only the other sizes come in numbers.
        match (self.access.op, self.access.size, self.access.count) {
            (AccessOp::Load, 1, 1) => each_wave!(load::<u8, 1>()),
            (AccessOp::Load, 2, 1) => each_wave!(load::<u16, 1>()),
            (AccessOp::Load, 4, 1) => each_wave!(load::<u32, 1>()),
            (AccessOp::Load, 4, 2) => each_wave!(load::<u32, 2>()),
            (AccessOp::Load, 4, 3) => each_wave!(load::<u32, 3>()),
            (AccessOp::Load, 4, 4) => each_wave!(load::<u32, 4>()),
            (AccessOp::Load, 8, 1) => each_wave!(load::<u64, 1>()),
            (AccessOp::Load, 8, 2) => each_wave!(load::<u64, 2>()),
            (AccessOp::Store, 1, 1) => each_wave!(store::<u8, 1>()),
            (AccessOp::Store, 2, 1) => each_wave!(store::<u16, 1>()),
            (AccessOp::Store, 4, 1) => each_wave!(store::<u32, 1>()),
            (AccessOp::Store, 4, 2) => each_wave!(store::<u32, 2>()),
            (AccessOp::Store, 4, 3) => each_wave!(store::<u32, 3>()),
            (AccessOp::Store, 4, 4) => each_wave!(store::<u32, 4>()),
            (AccessOp::Store, 8, 1) => each_wave!(store::<u64, 1>()),
            (AccessOp::Store, 8, 2) => each_wave!(store::<u64, 2>()),
            (AccessOp::Update(AtomicOp::Add), 4, 1) => each_wave!(update::<u32>(AtomicOp::Add, &mut done.changed)),
            (AccessOp::Update(op), 4, 1) => each_wave!(update::<u32>(op, &mut done.changed)),
            (AccessOp::Update(op), 8, 1) => each_wave!(update::<u64>(op, &mut done.changed)),
            _ => return Done::nothing(waves[0]),
        }
        done
    }

    #[inline(always)]
    fn rows<S: Simd>(self, simd: S, registers: Registers<'_>, chunk: usize) -> Rows<S> {
        let address = self.access.address;
        if address.kind != IndexKind::Long {
            return Rows::simd_from(simd, registers.source::<u32>(address.index).chunk(chunk)) - self.origin as u32;
        }
        let (indices, mut rows) = (registers.source::<u64>(address.index).chunk(chunk), [0; CHUNK_LANES]);
        for lane in 0..CHUNK_LANES {
            rows[lane] = indices[lane].wrapping_sub(self.origin).min(u32::MAX.into()) as u32;
        }
        Rows::simd_from(simd, rows)
    }

    /// Calls `each` with the number, the active lanes and the pattern of every chunk that has active lanes, until one
    /// is outside the table or `each` returns false. Returns the lanes from there on. A lane takes `bytes` bytes.
    #[inline(always)]
    fn for_each<S: Simd>(
        self,
        simd: S,
        wave: Lanes<'_>,
        bytes: usize,
        mut each: impl FnMut(usize, u16, Pattern) -> bool,
    ) -> u64 {
        const LANE_NUMBERS: [u32; CHUNK_LANES] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];
        let (active, step) = (wave.active, bytes as u32 >> self.shift);
        let dense = Rows::simd_from(simd, LANE_NUMBERS) * step;
        // A dense chunk starts below this row.
        let dense_end = if step << self.shift == bytes as u32 { (self.last + 1).saturating_sub(15 * step) } else { 0 };
        for chunk in 0..active.chunks() {
            let (lanes, rows) = (active.chunk(chunk), self.rows(simd, wave.registers, chunk));
            if lanes == 0 {
                continue;
            }
            let first = rows[0];
            let distances = rows - first;
            let pattern = if !distances.simd_eq(dense).to_bitmask() as u16 & lanes == 0 && first < dense_end {
                Pattern::Dense(first)
            } else if !distances.simd_eq(0).to_bitmask() as u16 & lanes == 0 && first <= self.last {
                Pattern::Equal(first)
            } else if rows.simd_gt(self.last).to_bitmask() as u16 & lanes == 0 {
                Pattern::Scattered(rows.min(Rows::splat(simd, self.last)).into())
            } else {
                return active.mask() & u64::MAX << (chunk * CHUNK_LANES);
            };
            if !each(chunk, lanes, pattern) {
                return active.mask() & u64::MAX << (chunk * CHUNK_LANES);
            }
        }
        0
    }

    #[inline(always)]
    fn pointer<T>(self, row: u32) -> *mut T {
        self.start.wrapping_add((row as usize) << self.shift).cast()
    }

    /// Like [`pointer`](Self::pointer), for a chunk of an array that later waves probably go on with. Too much else
    /// happens between accesses for the host to see that in time.
    #[inline(always)]
    fn streamed<T>(self, row: u32) -> *mut T {
        const CHUNKS_AHEAD: usize = 32;
        let pointer = self.pointer::<T>(row);
        for line in (0..size_of::<T>()).step_by(size_of::<Chunk>()) {
            prefetch(pointer.wrapping_add(CHUNKS_AHEAD).cast::<u8>().wrapping_add(line));
        }
        pointer
    }

    /// Where `lane` of a chunk goes, which is in the table even if the lane is inactive.
    #[inline(always)]
    fn lane_pointer<T>(self, pattern: &Pattern, lane: usize) -> *mut T {
        match *pattern {
            Pattern::Dense(first) => self.pointer::<T>(first).wrapping_add(lane % CHUNK_LANES),
            Pattern::Equal(row) => self.pointer(row),
            Pattern::Scattered(ref rows) => self.pointer(rows[lane % CHUNK_LANES]),
        }
    }

    /// `E` and `N` are the access's element and count. Returns the lanes left.
    #[inline(always)]
    fn load<S: Simd, E: Element, const N: usize>(self, simd: S, wave: Lanes<'_>) -> u64 {
        let (registers, results) = (wave.registers, &self.access.data);
        // SAFETY: each caller below has a row of the table.
        let read = |row| unsafe { self.pointer::<[E; N]>(row).read_unaligned() };
        if !self.access.address.index.is_vector() {
            let row = self.rows(simd, wave.registers, 0)[0];
            if row > self.last {
                return wave.active.mask();
            }
            for (&result, value) in results.iter().zip(read(row)) {
                registers.broadcast(result, wave.active, value.loaded());
            }
            return 0;
        }
        self.for_each(
            simd,
            wave,
            size_of::<[E; N]>(),
            #[inline(always)]
            |chunk, lanes, pattern| {
                match pattern {
                    // SAFETY: these are the bytes of sixteen rows of the table.
                    Pattern::Dense(first) => unpack(registers, results, chunk, unsafe {
                        self.streamed::<[[E; N]; CHUNK_LANES]>(first).read_unaligned()
                    }),
                    Pattern::Equal(row) => unpack(registers, results, chunk, [read(row); CHUNK_LANES]),
                    Pattern::Scattered(rows) if self.load_nearby::<S, E, N>(simd, registers, chunk, lanes, rows) => {}
                    Pattern::Scattered(rows) => {
                        let mut values = [[E::zeroed(); N]; CHUNK_LANES];
                        for lane in 0..CHUNK_LANES {
                            // SAFETY: a row of the table.
                            values[lane] = unsafe { self.pointer::<Alone<[E; N]>>(rows[lane]).read_volatile() }.0;
                        }
                        unpack(registers, results, chunk, values);
                    }
                }
                true
            },
        )
    }

    /// Loads a chunk whose active lanes all lie within two vectors' worth of bytes, by shuffling those. Returns false,
    /// having done nothing, if they do not, or if the host has no such shuffle.
    #[inline(always)]
    fn load_nearby<S: Simd, E: Element, const N: usize>(
        self,
        simd: S,
        registers: Registers<'_>,
        chunk: usize,
        lanes: u16,
        rows: [u32; CHUNK_LANES],
    ) -> bool {
        type Window = [[u32; CHUNK_LANES]; 2];
        if size_of::<S::u32s>() < size_of::<Chunk>() || size_of::<E>() > size_of::<u32>() {
            return false;
        }
        let (rows, reach) =
            (Rows::simd_from(simd, rows), (size_of::<Window>() - size_of::<[E; N]>()) as u32 >> self.shift);
        let first = rows[lanes.trailing_zeros() as usize % CHUNK_LANES];
        let holds_all = |start: u32| (rows - start).simd_gt(reach).to_bitmask() as u16 & lanes == 0;
        let start = if holds_all(first) { first } else { first.saturating_sub(reach / 2) };
        // A whole row more than `reach` covers the bytes that the shift rounded off.
        if !holds_all(start) || u64::from(start) + u64::from(reach) >= self.last.into() {
            return false;
        }
        // SAFETY: it starts in a row of the table, and ends before the end of a later one.
        let [low, high] =
            unsafe { self.pointer::<Window>(start).read_unaligned() }.map(|half| Rows::simd_from(simd, half));
        let bytes = ((rows - start) << self.shift) * 0x0101_0101 + 0x0302_0100;
        for (element, &result) in (0..).zip(&self.access.data[..N]) {
            let picked = simd.concat_swizzle_dyn_u32x16(
                low,
                high,
                (bytes + element * size_of::<E>() as u32 * 0x0101_0101).to_bytes(),
            );
            registers.set_chunk::<u32>(result, chunk, (picked & (u32::MAX >> (32 - 8 * size_of::<E>().min(4)))).into());
        }
        true
    }

    /// The counterpart of [`load`](Self::load). Where lanes collide, the highest wins.
    #[inline(always)]
    fn store<S: Simd, E: Element, const N: usize>(self, simd: S, wave: Lanes<'_>) -> u64 {
        let sources: [Source<'_, E::Lane>; N] = core::array::from_fn(
            #[inline(always)]
            |element| wave.registers.source(self.access.data[element]),
        );
        self.for_each(
            simd,
            wave,
            size_of::<[E; N]>(),
            #[inline(always)]
            |chunk, lanes, pattern| {
                let mut values = [[E::zeroed(); N]; CHUNK_LANES];
                for (element, source) in sources.iter().enumerate() {
                    let register = source.chunk(chunk);
                    for lane in 0..CHUNK_LANES {
                        values[lane][element] = E::stored(register[lane]);
                    }
                }
                match pattern {
                    Pattern::Dense(first) if lanes == u16::MAX => {
                        // SAFETY: these are the bytes of sixteen rows of a writable table.
                        unsafe { self.streamed::<[[E; N]; CHUNK_LANES]>(first).write_unaligned(values) }
                    }
                    // Writing an old value back would undo what another thread has just stored.
                    Pattern::Dense(first) if matches!(size_of::<[E; N]>(), 4 | 8) && !self.contended => {
                        let whole = self.pointer::<[[E; N]; CHUNK_LANES]>(first);
                        // SAFETY: as above.
                        unsafe { whole.write_unaligned(blend(simd, lanes, values, whole.read_unaligned())) }
                    }
                    // A loop of fixed length is cheaper than a mispredicted one, so idle lanes repeat the last store.
                    Pattern::Scattered(rows)
                        if matches!(size_of::<[E; N]>(), 4 | 8) && (lanes == u16::MAX || !self.contended) =>
                    {
                        let last = (lanes | 1).ilog2() as usize;
                        let (rows, values) =
                            (blend(simd, lanes, rows, [rows[last]; _]), blend(simd, lanes, values, [values[last]; _]));
                        for (row, value) in rows.into_iter().zip(values) {
                            // SAFETY: a row of a writable table.
                            unsafe { self.pointer::<Alone<[E; N]>>(row).write_volatile(Alone(value)) };
                        }
                    }
                    _ => {
                        for lane in set_bits(lanes.into()) {
                            // SAFETY: a row of a writable table.
                            unsafe {
                                self.lane_pointer::<[E; N]>(&pattern, lane).write_unaligned(values[lane % CHUNK_LANES])
                            };
                        }
                    }
                }
                true
            },
        )
    }

    /// Applies `op` for each lane in turn, in memory that no other thread uses. A misaligned lane counts as outside
    /// the table.
    #[inline(always)]
    fn update<S: Simd, E: Element>(self, simd: S, wave: Lanes<'_>, op: AtomicOp, changed: &mut bool) -> u64 {
        let (registers, [result, operands, expected, _], size) = (wave.registers, self.access.data, size_of::<E>());
        let [operands, expected] = [operands, expected].map(|reg| registers.source::<E::Lane>(reg));
        let mut changes = 0;
        let left = self.for_each(
            simd,
            wave,
            size,
            #[inline(always)]
            |chunk, lanes, pattern| {
                // Host and device addresses agree in alignment, or else every lane takes the slow way.
                let misalignments = ((self.rows(simd, wave.registers, chunk) << self.shift) + self.start.addr() as u32)
                    & (size as u32 - 1);
                if !misalignments.simd_eq(0).to_bitmask() as u16 & lanes != 0 {
                    return false;
                }
                let (operands, expected) = (operands.chunk(chunk), expected.chunk(chunk));
                let mut olds = operands;
                for lane in set_bits(lanes.into()).map(|lane| lane % CHUNK_LANES) {
                    let pointer = self.lane_pointer::<E>(&pattern, lane);
                    // SAFETY: a row of the table.
                    olds[lane] = unsafe { pointer.read_unaligned() }.loaded();
                    let new = op.apply(size as u8, olds[lane].into(), operands[lane].into(), expected[lane].into());
                    changes |= new ^ olds[lane].into();
                    // SAFETY: a row of a writable table.
                    unsafe { pointer.write_unaligned(E::stored(Bits::truncated(new))) };
                }
                registers.set_chunk(result, chunk, olds);
                true
            },
        );
        *changed |= changes != 0;
        left
    }
}

#[inline(always)]
fn prefetch(_line: *const u8) {
    // SAFETY: a hint, which may name any address.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        core::arch::x86_64::_mm_prefetch::<{ core::arch::x86_64::_MM_HINT_T0 }>(_line.cast());
    }
}

#[inline(always)]
fn base(access: &Access, registers: Registers<'_>) -> i64 {
    registers.read(access.address.base, access.segment.address_width(), 0) as i64
}

/// Puts what one chunk of lanes has read into `results`.
#[inline(always)]
fn unpack<E: Element, const N: usize>(
    registers: Registers<'_>,
    results: &[Reg],
    chunk: usize,
    values: [[E; N]; CHUNK_LANES],
) {
    for (element, &result) in results[..N].iter().enumerate() {
        let mut lanes = [E::zeroed().loaded(); CHUNK_LANES];
        for lane in 0..CHUNK_LANES {
            lanes[lane] = values[lane][element].loaded();
        }
        registers.set_chunk(result, chunk, lanes);
    }
}
