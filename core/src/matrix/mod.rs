//! The matrix instruction: a multiply-accumulate whose operands are spread over the lanes of a wave.
//!
//! It stands for MFMA and WMMA alike. Those differ in where each element lies, which is data here, and in their
//! number formats, which the front end widens to `f32`.

mod multiply;

use bytemuck::{Pod, Zeroable};

use crate::kernel::{CHUNK_LANES, Reg};

/// The chunks of lanes in the widest wave.
const CHUNKS: usize = 64 / CHUNK_LANES;

/// Where the elements of `D = A × B + C` are.
///
/// A lane of A holds part of one row, and a lane of B part of one column. A chunk of a register of C or D holds
/// sixteen neighbours in one row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Layout {
    /// By chunk and register of D, the first lane of A that holds its row.
    pub rows: [[u8; Matrix::MAX_REGISTERS]; CHUNKS],
    /// By chunk of D, the first chunk of B that holds its columns.
    pub columns: [u8; CHUNKS],
    /// How many lanes share each row of A, and each column of B.
    pub parts: u8,
    /// The chunks from one of those lanes to the next.
    pub stride: u8,
    /// The registers of A, and of B.
    pub depth: u8,
    /// The registers of C, and of D; a multiple of 4.
    pub results: u8,
}

/// One matrix instruction, on registers of `f32`. It reads every lane, active or not.
///
/// Each product is added to its sum with one rounding, part after part and register after register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Matrix {
    /// The left factor.
    pub a: [Reg; Matrix::MAX_REGISTERS],
    /// The right factor.
    pub b: [Reg; Matrix::MAX_REGISTERS],
    /// The addend.
    pub c: [Reg; Matrix::MAX_REGISTERS],
    /// The result, in registers that no operand has.
    pub d: [Reg; Matrix::MAX_REGISTERS],
    /// Where their elements are.
    pub layout: Layout,
}

impl Layout {
    /// For each part of the sums in `chunk` of register `result`, the lane of A and the chunk of B that it multiplies.
    #[inline(always)]
    pub fn factors(&self, chunk: usize, result: usize) -> impl Iterator<Item = (usize, usize)> {
        (0..self.parts.into()).map(move |part| (self.row(chunk, result, part), self.column(chunk, part)))
    }

    #[inline(always)]
    fn row(&self, chunk: usize, result: usize, part: usize) -> usize {
        (usize::from(self.rows[chunk][result]) + part * usize::from(self.stride) * CHUNK_LANES) % 64
    }

    #[inline(always)]
    fn column(&self, chunk: usize, part: usize) -> usize {
        (usize::from(self.columns[chunk]) + part * usize::from(self.stride)) % CHUNKS
    }
}

impl Matrix {
    /// The most registers of one operand.
    pub const MAX_REGISTERS: usize = 16;

    /// The registers of A, B and C.
    #[inline]
    pub fn operands(&self) -> [&[Reg]; 3] {
        let Layout { depth, results, .. } = self.layout;
        [&self.a[..depth.into()], &self.b[..depth.into()], &self.c[..results.into()]]
    }

    /// The registers of D.
    #[inline]
    pub fn results(&self) -> &[Reg] {
        &self.d[..self.layout.results.into()]
    }

    /// Every register that it reads or writes.
    #[inline]
    pub fn registers(&self) -> impl Iterator<Item = Reg> {
        self.operands().into_iter().chain([self.results()]).flatten().copied()
    }

    pub(crate) fn is_valid(&self) -> bool {
        let Layout { parts, depth, results, .. } = self.layout;
        usize::from(parts) <= CHUNKS
            && usize::from(depth.max(results)) <= Self::MAX_REGISTERS
            && usize::from(results).is_multiple_of(multiply::TILE)
            && self.results().iter().all(|reg| !reg.is_constant())
    }
}
