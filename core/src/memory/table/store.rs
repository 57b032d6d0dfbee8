//! Stores and atomics in a table. `E` and `N` are an access's element and count.

use fearless_simd::prelude::*;
use fearless_simd::u32x16;

use super::walk::{Alone, HALF, Outcome, Pattern, Walk, row_of, streamed};
use crate::alu::atomic::AtomicOp;
use crate::kernel::{CHUNK_LANES, Chunk};
use crate::memory::element::Element;
use crate::simd::blend;
use crate::wave::{At, Bits, Source, set_bits};

impl<S: Simd> Walk<'_, S> {
    /// Where lanes collide, the highest wins.
    #[inline(always)]
    pub fn store<E: Element, const N: usize>(&self) -> Outcome {
        let data = &self.request.access.data;
        let mut sources = [self.lanes.registers.source(data[0]); N];
        (1..N).for_each(|element| sources[element] = self.lanes.registers.source(data[element]));
        if self.lanes.are_solid()
            && let Some(streak) = self.streak::<[E; N]>()
        {
            for (at, chunk) in streak {
                // SAFETY: these are the bytes of sixteen rows of a writable table.
                unsafe { chunk.write_unaligned(pack(&sources, at)) };
            }
            return Ok(());
        }
        self.for_each::<[E; N]>(
            #[inline(always)]
            |at, lanes, pattern| {
                let store_lane = |lane: usize, to: *mut u8| {
                    for (element, source) in sources.iter().enumerate() {
                        let value = Alone(E::stored(source.lane_at(at, lane)));
                        // SAFETY: each caller below has a row of a writable table.
                        unsafe { to.cast::<Alone<E>>().add(element).write_volatile(value) };
                    }
                };
                let highest = (lanes | 1).ilog2() as usize;
                match pattern {
                    Pattern::Dense(first) => {
                        let chunk = streamed(self.pointer::<[[E; N]; CHUNK_LANES]>(at, first));
                        // SAFETY: as above.
                        if !unsafe { self.store_where(lanes, chunk, pack(&sources, at)) } {
                            let row = |lane| chunk.cast::<[E; N]>().wrapping_add(lane).cast();
                            set_bits(lanes.into()).for_each(|lane| store_lane(lane, row(lane)));
                        }
                    }
                    Pattern::Halves(rows) if lanes == u16::MAX => {
                        for (&half, row) in pack::<E, N>(&sources, at).as_chunks::<HALF>().0.iter().zip(rows) {
                            // SAFETY: the bytes of eight rows of a writable table.
                            unsafe { self.pointer::<[[E; N]; HALF]>(at, row).write_unaligned(half) };
                        }
                    }
                    Pattern::Halves(rows) => {
                        let row =
                            |lane: usize| self.pointer::<[E; N]>(at, rows[lane / HALF % 2]).wrapping_add(lane % HALF);
                        set_bits(lanes.into()).for_each(|lane| store_lane(lane, row(lane).cast()));
                    }
                    Pattern::Equal(row) => store_lane(highest, self.pointer(at, row)),
                    Pattern::Scattered(rows) => {
                        let (rows, start) = (Chunk(rows.into()), self.pointer::<u8>(at, 0));
                        let row = |lane| start.wrapping_add((row_of(&rows, lane) as usize) << self.table.shift);
                        if lanes == u16::MAX {
                            (0..CHUNK_LANES).for_each(|lane| store_lane(lane, row(lane)));
                        } else {
                            // The host guesses the length of a loop better in strides, so idle turns store aside.
                            let (mut aside, count) = ([E::zeroed(); N], lanes.count_ones());
                            let aside = aside.as_mut_ptr().cast();
                            let mut left = u32::from(lanes);
                            for _ in 0..count.div_ceil(8) {
                                for _ in 0..8 {
                                    let lane = left.trailing_zeros() as usize;
                                    store_lane(lane, core::hint::select_unpredictable(left != 0, row(lane), aside));
                                    left &= left.wrapping_sub(1);
                                }
                            }
                        }
                    }
                }
            },
        )
    }

    /// Stores some `lanes` of `values` with one instruction. Returns false, having done nothing, if the host cannot.
    ///
    /// # Safety
    /// All of `chunk` must be in the table.
    #[inline(always)]
    unsafe fn store_where<T: bytemuck::Pod>(
        &self,
        lanes: u16,
        chunk: *mut [T; CHUNK_LANES],
        values: [T; CHUNK_LANES],
    ) -> bool {
        #[cfg(target_arch = "x86_64")]
        if let (crate::simd::Level::Avx512(_), size @ (1 | 2 | 4 | 8)) = (self.simd.level(), size_of::<T>()) {
            use core::arch::x86_64::*;
            let (to, from) = (chunk.cast::<i8>(), values.as_ptr().cast::<i8>());
            // SAFETY: the level shows that the host has these instructions, which stay within `values` and `chunk`.
            unsafe {
                match size {
                    1 => _mm_mask_storeu_epi8(to, lanes, _mm_loadu_epi8(from)),
                    2 => _mm256_mask_storeu_epi16(to.cast(), lanes, _mm256_loadu_epi8(from)),
                    4 => _mm512_mask_storeu_epi32(to.cast(), lanes, _mm512_loadu_epi8(from)),
                    _ => {
                        _mm512_mask_storeu_epi64(to.cast(), lanes as u8, _mm512_loadu_epi8(from));
                        _mm512_mask_storeu_epi64(
                            to.add(64).cast(),
                            (lanes >> 8) as u8,
                            _mm512_loadu_epi8(from.add(64)),
                        );
                    }
                }
            }
            return true;
        }
        // Writing an old value back would undo what another thread has just stored.
        let blends = matches!(size_of::<T>(), 4 | 8) && !self.request.region.contended;
        // SAFETY: promised by the caller.
        unsafe {
            match lanes {
                u16::MAX => chunk.write_unaligned(values),
                _ if blends => chunk.write_unaligned(blend(self.simd, lanes, values, chunk.read_unaligned())),
                _ => return false,
            }
        }
        true
    }

    /// Applies `op` for each lane in turn, in memory that no other thread uses. A misaligned lane counts as outside
    /// the table.
    #[inline(always)]
    pub fn update<E: Element>(&self, op: AtomicOp, changed: &mut bool) -> Outcome {
        let [olds, operands, expected, _] = self.request.access.data;
        let (registers, size, shift) = (self.lanes.registers, size_of::<E>() as u32, self.table.shift);
        let olds = registers.sink::<E::Lane>(olds);
        let (operands, expected) = (registers.source::<E::Lane>(operands), registers.source::<E::Lane>(expected));
        for at in self.lanes.chunks() {
            let (lanes, rows, start) = (self.lanes.of_chunk(at), self.rows(at).ok_or(at)?, self.pointer::<u8>(at, 0));
            // Host and device addresses agree in alignment, or else every lane takes the slow way.
            let misalignments: u32x16<S> = ((rows << shift) + start.addr() as u32) & (size - 1);
            if misalignments.simd_ne(0).to_bitmask() as u16 & lanes != 0 {
                return Err(at);
            }
            let (rows, mut changes) = (Chunk(rows.into()), 0);
            for lane in set_bits(lanes.into()) {
                let pointer = start.wrapping_add((row_of(&rows, lane) as usize) << shift).cast::<E>();
                // SAFETY: a row of the table.
                let old = unsafe { pointer.read_unaligned() }.loaded();
                let (operand, expected) = (operands.lane_at(at, lane).into(), expected.lane_at(at, lane).into());
                let new = op.apply(size as u8, old.into(), operand, expected);
                changes |= new ^ old.into();
                // SAFETY: a row of a writable table.
                unsafe { pointer.write_unaligned(E::stored(Bits::truncated(new))) };
                olds.set_lane(at, lane, old);
            }
            *changed |= changes != 0;
        }
        Ok(())
    }
}

/// What one chunk of lanes stores.
#[inline(always)]
fn pack<E: Element, const N: usize>(sources: &[Source<'_, E::Lane>; N], at: At) -> [[E; N]; CHUNK_LANES] {
    let mut values = [[E::zeroed(); N]; CHUNK_LANES];
    for (element, source) in sources.iter().enumerate() {
        let register = source.at(at);
        for lane in 0..CHUNK_LANES {
            values[lane][element] = E::stored(register[lane]);
        }
    }
    values
}
