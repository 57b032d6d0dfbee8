//! Loads and stores of many lanes at a time.
//!
//! The lanes of an access nearly always stay within the region of the first one. A [`Table`] turns that
//! region into the range of indices that fall inside it, so checking sixteen lanes is one comparison, and
//! consecutive or equal addresses become one copy.

#![allow(unsafe_code)]

use bytemuck::Pod;
use fearless_simd::Simd;

use super::{Issue, Region};
use crate::kernel::{Access, AccessOp, CHUNK_LANES, IndexKind};
use crate::simd::nonzero_lanes;
use crate::wave::{Bits, Registers, set_bits};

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

/// One region, as the rows that the indices of one access select.
///
/// Row `r` starts `r << shift` bytes after `start`. Rows `0..=last` have all the bytes of a lane's access
/// inside the region, which is writable if the access writes.
#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    access: &'a Access,
    registers: Registers<'a>,
    start: *mut u8,
    shift: u32,
    last: u32,
    /// The index that selects row 0.
    origin: u64,
}

/// The rows of one chunk of lanes.
type Rows = [u32; CHUNK_LANES];

impl<'a> Table<'a> {
    /// The table around the first active lane, whose address is `address`. `None` if that lane would fault.
    #[inline(always)]
    pub fn new(region: Region<'a>, issue: &Issue<'a>, address: u64) -> Option<Self> {
        let access = issue.access;
        let (offset, shift) = (address.wrapping_sub(region.base), u32::from(access.address.shift));
        let room = (region.len.checked_sub(access.bytes())? as u64).checked_sub(offset)?;
        if !region.writable && access.op != AccessOp::Load {
            return None;
        }
        // A 32-bit index must not wrap round inside the table, and rows must leave `u32::MAX` spare.
        let index = issue.index(issue.active.first());
        let distance_from_least = match access.address.kind {
            IndexKind::Unsigned => index as u32,
            IndexKind::Signed => (index as u32).wrapping_sub(i32::MIN as u32),
            IndexKind::Long => i32::MAX as u32,
        };
        let before = (offset >> shift).min(distance_from_least.min(i32::MAX as u32).into());
        let after = (room >> shift).min((!distance_from_least).min(i32::MAX as u32).into());
        let start = region.start.wrapping_add((offset - (before << shift)) as usize);
        let (last, origin) = ((before + after) as u32, index.wrapping_sub(before));
        Some(Self { access, registers: issue.registers, start, shift, last, origin })
    }

    /// The rows that one chunk of lanes selects. A lane that is outside the table gets one past `last`, or more.
    #[inline(always)]
    fn rows(self, chunk: usize) -> Rows {
        let (address, mut rows) = (&self.access.address, [0; CHUNK_LANES]);
        if address.kind == IndexKind::Long {
            let indices = self.registers.source::<u64>(address.index).chunk(chunk);
            for lane in 0..CHUNK_LANES {
                let row = indices[lane].wrapping_sub(self.origin);
                rows[lane] = if (row >> 32) as u32 == 0 { row as u32 } else { u32::MAX };
            }
        } else {
            let indices = self.registers.source::<u32>(address.index).chunk(chunk);
            for lane in 0..CHUNK_LANES {
                rows[lane] = indices[lane].wrapping_sub(self.origin as u32);
            }
        }
        rows
    }

    /// Whether each row is `step` after the one before, and all are in the table.
    #[inline(always)]
    fn ascends(self, rows: Rows, step: u32) -> bool {
        let mut differences = 0;
        for (lane, row) in rows.into_iter().enumerate() {
            differences |= row ^ rows[0].wrapping_add(lane as u32 * step);
        }
        (differences == 0) & (u64::from(rows[0]) + u64::from(step) * (CHUNK_LANES as u64 - 1) <= self.last.into())
    }

    /// Whether the lanes' bytes follow each other with no gap, all in the table.
    #[inline(always)]
    fn is_dense(self, rows: Rows, bytes: usize) -> bool {
        let step = bytes as u32 >> self.shift;
        (step << self.shift == bytes as u32) & self.ascends(rows, step)
    }

    /// Moves stray rows into the table. `None` if any of them belongs to one of `lanes`.
    #[inline(always)]
    fn confine<S: Simd>(self, simd: S, rows: Rows, lanes: u16) -> Option<Rows> {
        let (mut confined, mut excess) = (rows, rows);
        for lane in 0..CHUNK_LANES {
            confined[lane] = rows[lane].min(self.last);
            excess[lane] = rows[lane] ^ confined[lane];
        }
        (nonzero_lanes(simd, excess) & lanes == 0).then_some(confined)
    }

    #[inline(always)]
    fn pointer<T>(self, row: u32) -> *mut T {
        self.start.wrapping_add((row as usize) << self.shift).cast()
    }

    /// Loads one chunk of lanes, of which `lanes` are active. Returns false, having done nothing, if an
    /// active lane is outside the table. `E` and `N` are the access's element and count.
    #[inline(always)]
    pub fn load<S: Simd, E: Element, const N: usize>(self, simd: S, chunk: usize, lanes: u16) -> bool {
        assert!(size_of::<[E; N]>() == self.access.bytes());
        // SAFETY: each caller below has checked that the row is in the table.
        let read = |row| unsafe { self.pointer::<[E; N]>(row).read_unaligned() };
        let rows = self.rows(chunk);
        if self.is_dense(rows, size_of::<[E; N]>()) {
            // SAFETY: these are the bytes of sixteen rows of the table.
            self.unpack(chunk, unsafe { self.pointer::<[[E; N]; CHUNK_LANES]>(rows[0]).read_unaligned() });
        } else if self.ascends(rows, 0) {
            self.unpack(chunk, [read(rows[0]); CHUNK_LANES]);
        } else if let Some(rows) = self.confine(simd, rows, lanes) {
            let mut values = [[E::zeroed(); N]; CHUNK_LANES];
            for lane in 0..CHUNK_LANES {
                values[lane] = read(rows[lane]);
            }
            self.unpack(chunk, values);
        } else {
            return false;
        }
        true
    }

    #[inline(always)]
    fn unpack<E: Element, const N: usize>(self, chunk: usize, values: [[E; N]; CHUNK_LANES]) {
        for element in 0..N {
            let mut lanes = [E::zeroed().loaded(); CHUNK_LANES];
            for lane in 0..CHUNK_LANES {
                lanes[lane] = values[lane][element].loaded();
            }
            self.registers.set_chunk(self.access.data[element], chunk, lanes);
        }
    }

    /// The counterpart of [`load`](Self::load). Where lanes collide, the highest wins.
    #[inline(always)]
    pub fn store<S: Simd, E: Element, const N: usize>(self, simd: S, chunk: usize, lanes: u16) -> bool {
        assert!(size_of::<[E; N]>() == self.access.bytes() && self.access.op != AccessOp::Load);
        let mut values = [[E::zeroed(); N]; CHUNK_LANES];
        for element in 0..N {
            let register = self.registers.source::<E::Lane>(self.access.data[element]).chunk(chunk);
            for lane in 0..CHUNK_LANES {
                values[lane][element] = E::stored(register[lane]);
            }
        }
        let rows = self.rows(chunk);
        if lanes == u16::MAX && self.is_dense(rows, size_of::<[E; N]>()) {
            // SAFETY: these are the bytes of sixteen rows of a writable table.
            unsafe { self.pointer::<[[E; N]; CHUNK_LANES]>(rows[0]).write_unaligned(values) };
        } else if let Some(rows) = self.confine(simd, rows, lanes) {
            for lane in set_bits(lanes.into()) {
                let lane = lane % CHUNK_LANES;
                // SAFETY: a row of a writable table.
                unsafe { self.pointer::<[E; N]>(rows[lane]).write_unaligned(values[lane]) };
            }
        } else {
            return false;
        }
        true
    }

    /// Applies `change(old, operand, expected)` for each of `lanes` in turn, in memory that no other thread
    /// uses. Returns whether any value changed, or `None`, having done nothing, if a lane is outside the
    /// table or misaligned.
    #[inline(always)]
    pub fn update<S: Simd, E: Element>(
        self,
        simd: S,
        chunk: usize,
        lanes: u16,
        change: impl Fn(u64, u64, u64) -> u64,
    ) -> Option<bool> {
        assert!(size_of::<E>() == self.access.bytes() && self.access.op != AccessOp::Load);
        let rows = self.confine(simd, self.rows(chunk), lanes)?;
        // Host and device addresses agree in alignment, or else every lane takes the slow way.
        let first = self.pointer::<u8>(0).addr() as u32;
        let mut misaligned = rows;
        for lane in 0..CHUNK_LANES {
            misaligned[lane] = first.wrapping_add(rows[lane] << self.shift) % size_of::<E>() as u32;
        }
        if nonzero_lanes(simd, misaligned) & lanes != 0 {
            return None;
        }
        let [result, operands, expected, _] = self.access.data;
        let [operands, expected] = [operands, expected].map(|reg| self.registers.source::<E::Lane>(reg).chunk(chunk));
        let (mut olds, mut changed) = (operands, false);
        for lane in set_bits(lanes.into()) {
            let (lane, pointer) = (lane % CHUNK_LANES, self.pointer::<E>(rows[lane % CHUNK_LANES]));
            // SAFETY: a row of the table.
            olds[lane] = unsafe { pointer.read_unaligned() }.loaded();
            let new = change(olds[lane].into(), operands[lane].into(), expected[lane].into());
            changed |= new != olds[lane].into();
            // SAFETY: a row of a writable table.
            unsafe { pointer.write_unaligned(E::stored(Bits::truncated(new))) };
        }
        self.registers.set_chunk(result, chunk, olds);
        Some(changed)
    }
}
