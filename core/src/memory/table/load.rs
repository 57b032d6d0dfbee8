//! Loads from a table. `E` and `N` are an access's element and count.

use fearless_simd::prelude::*;
use fearless_simd::u32x16;

use super::Request;
use super::walk::{Alone, HALF, Outcome, Pattern, Walk, row_of, streamed};
use crate::kernel::{CHUNK_LANES, Chunk};
use crate::memory::element::Element;
use crate::wave::{At, Sink};

/// Scattered lanes past this many are loaded only if one of them is active.
const FEW_LANES: usize = 4;

impl<S: Simd> Walk<'_, S> {
    /// For lanes that share an index and a region.
    #[inline(always)]
    fn load_uniform<E: Element, const N: usize>(&self) -> Outcome {
        let (at, results) = (self.lanes.bounds().0, &self.request.access.data);
        let row = Some(self.first_row(at)).filter(|&row| row <= self.table.last).ok_or(at)?;
        // SAFETY: a row of the table.
        let values = unsafe { self.pointer::<[E; N]>(at, row).read_unaligned() };
        for element in 0..N {
            self.lanes.broadcast(results[element], values[element].loaded());
        }
        Ok(())
    }

    #[inline(always)]
    pub fn load<E: Element, const N: usize>(&self) -> Outcome {
        let Request { access, starts, offsets, .. } = self.request;
        if !access.address.index.is_vector() && starts.is_none() && offsets.is_none() {
            return self.load_uniform::<E, N>();
        }
        let results = &access.data;
        let mut sinks = [self.lanes.registers.sink(results[0]); N];
        (1..N).for_each(|element| sinks[element] = self.lanes.registers.sink(results[element]));
        if let Some(streak) = self.streak::<[E; N]>() {
            for (at, chunk) in streak {
                // SAFETY: these are the bytes of sixteen rows of the table.
                unpack(&sinks, at, unsafe { chunk.read_unaligned() });
            }
            return Ok(());
        }
        self.for_each::<[E; N]>(
            #[inline(always)]
            |at, lanes, pattern| match pattern {
                Pattern::Dense(first) => {
                    // SAFETY: as above.
                    unpack(&sinks, at, unsafe { streamed(self.pointer::<[[E; N]; _]>(at, first)).read_unaligned() });
                }
                Pattern::Halves(rows) => {
                    let mut values = [[E::zeroed(); N]; CHUNK_LANES];
                    for (half, row) in values.as_chunks_mut::<HALF>().0.iter_mut().zip(rows) {
                        // SAFETY: the bytes of eight rows of the table.
                        *half = unsafe { self.pointer::<[[E; N]; HALF]>(at, row).read_unaligned() };
                    }
                    unpack(&sinks, at, values);
                }
                Pattern::Equal(row) => {
                    // SAFETY: a row of the table.
                    unpack(&sinks, at, [unsafe { self.pointer::<[E; N]>(at, row).read_unaligned() }; _]);
                }
                Pattern::Scattered(rows) if self.load_nearby::<E, N>(&sinks, at, lanes, rows) => {}
                Pattern::Scattered(rows) => {
                    let (rows, start) = (Chunk(rows.into()), self.pointer::<u8>(at, 0));
                    let load_lane = |lane| {
                        let row = start.wrapping_add((row_of(&rows, lane) as usize) << self.table.shift);
                        for (element, sink) in sinks.iter().enumerate() {
                            // SAFETY: part of a row of the table.
                            let Alone(value) = unsafe { row.cast::<Alone<E>>().add(element).read_volatile() };
                            sink.set_lane(at, lane, value.loaded());
                        }
                    };
                    (0..FEW_LANES).for_each(load_lane);
                    if lanes >> FEW_LANES != 0 {
                        (FEW_LANES..CHUNK_LANES).for_each(load_lane);
                    }
                }
            },
        )
    }

    /// Loads a chunk whose active lanes all lie within two vectors' worth of bytes, by shuffling those. Returns false,
    /// having done nothing, if they do not, or if the host has no such shuffle.
    #[inline(always)]
    fn load_nearby<E: Element, const N: usize>(
        &self,
        sinks: &[Sink<'_, E::Lane>; N],
        at: At,
        lanes: u16,
        rows: u32x16<S>,
    ) -> bool {
        type Window = [[u32; CHUNK_LANES]; 2];
        if size_of::<S::u32s>() < size_of::<Chunk>() || size_of::<E>() > size_of::<u32>() {
            return false;
        }
        let (simd, shift) = (self.simd, self.table.shift);
        let reach = (size_of::<Window>() - size_of::<[E; N]>()) as u32 >> shift;
        let first = self.indices.lane_at(at, lanes.trailing_zeros() as usize).wrapping_sub(self.table.origin as u32);
        let holds_all = |start: u32| (rows - start).simd_gt(reach).to_bitmask() as u16 & lanes == 0;
        // A whole row more than `reach` covers the bytes that the shift rounded off.
        let Some(latest) = self.table.last.checked_sub(reach + 1) else { return false };
        let start = if holds_all(first) { first } else { first.saturating_sub(reach / 2) }.min(latest);
        if !holds_all(start) {
            return false;
        }
        // SAFETY: it starts in a row of the table, and ends before the end of a later one.
        let [low, high] = unsafe { self.pointer::<Window>(at, start).read_unaligned() };
        let (low, high) = (u32x16::simd_from(simd, low), u32x16::simd_from(simd, high));
        let bytes = ((rows - start) << shift) * 0x0101_0101 + 0x0302_0100;
        for (element, sink) in (0..).zip(sinks) {
            let picks = (bytes + element * size_of::<E>() as u32 * 0x0101_0101).to_bytes();
            let words =
                simd.concat_swizzle_dyn_u32x16(low, high, picks) & (u32::MAX >> (32 - 8 * size_of::<E>().min(4)));
            sink.set(at, bytemuck::pod_read_unaligned(bytemuck::bytes_of(&*words)));
        }
        true
    }
}

/// Puts what one chunk of lanes has read into their registers.
#[inline(always)]
fn unpack<E: Element, const N: usize>(sinks: &[Sink<'_, E::Lane>; N], at: At, values: [[E; N]; CHUNK_LANES]) {
    for (element, sink) in sinks.iter().enumerate() {
        let mut lanes = [E::zeroed().loaded(); CHUNK_LANES];
        for lane in 0..CHUNK_LANES {
            lanes[lane] = values[lane][element].loaded();
        }
        sink.set(at, lanes);
    }
}
