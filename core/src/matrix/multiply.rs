//! Runs a matrix instruction. A chunk of D grows by one element of A times one chunk of B, so nothing is transposed.

use bytemuck::cast;
use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::{CHUNKS, Matrix};
use crate::kernel::CHUNK_LANES;
use crate::simd::apart;
use crate::wave::{Active, Registers};

/// The rows that are summed together. They share each chunk of B, and fit the registers of AVX2.
pub(super) const TILE: usize = 4;

type Lanes = [f32; CHUNK_LANES];

impl Matrix {
    #[inline(always)]
    pub(crate) fn execute<S: Simd>(&self, simd: S, registers: Registers<'_>, active: Active) {
        apart(
            simd,
            #[inline(always)]
            || self.multiply(simd, registers, active.chunks().min(CHUNKS)),
        );
    }

    #[inline(always)]
    fn multiply<S: Simd>(&self, simd: S, registers: Registers<'_>, chunks: usize) {
        let (layout, [a, b, c]) = (&self.layout, self.operands());
        let read = |reg, chunk| -> Lanes { cast(registers.source::<u32>(reg).chunk(chunk)) };
        let mut factors = heapless::Vec::<[[Lanes; CHUNKS]; 2], { Self::MAX_REGISTERS }>::new();
        for (&a, &b) in a.iter().zip(b) {
            _ = factors.push([
                [read(a, 0), read(a, 1), read(a, 2), read(a, 3)],
                [read(b, 0), read(b, 1), read(b, 2), read(b, 3)],
            ]);
        }
        for (tile, (c, d)) in c.chunks_exact(TILE).zip(self.results().chunks_exact(TILE)).enumerate() {
            for chunk in 0..chunks {
                let mut sums = [f32x16::splat(simd, 0.0); TILE];
                for place in 0..TILE {
                    sums[place] = f32x16::simd_from(simd, read(c[place], chunk));
                }
                for part in 0..layout.parts.into() {
                    let (mut rows, column) = ([0; TILE], layout.column(chunk, part));
                    for (place, row) in rows.iter_mut().enumerate() {
                        *row = layout.row(chunk, tile * TILE + place, part);
                    }
                    for [a, b] in &factors {
                        let b = f32x16::simd_from(simd, b[column]);
                        for place in 0..TILE {
                            sums[place] = b.mul_add_precise(a.as_flattened()[rows[place]], sums[place]);
                        }
                    }
                }
                for place in 0..TILE {
                    registers.set_chunk::<u32>(d[place], chunk, cast::<Lanes, _>(sums[place].into()));
                }
            }
        }
    }
}
