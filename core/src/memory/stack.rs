//! Private memory. As on the hardware it is interleaved by word: word `w` of lane `l` is at `w * lanes + l`,
//! so no two lanes overlap, and a variable of the whole wave is as contiguous as a register.

use crate::kernel::{CHUNK_LANES, Chunk};
use crate::shape::WaveSize;

/// The private stacks of one wave's lanes.
pub(crate) struct Stack<'a> {
    chunks: &'a mut [Chunk],
    /// Chunks per word.
    row: usize,
    /// The first address that is not in use.
    top: u32,
}

impl<'a> Stack<'a> {
    #[inline(always)]
    pub fn new(chunks: &'a mut [Chunk], wave_size: WaveSize, top: u32) -> Self {
        Self { chunks, row: wave_size.lanes() as usize / CHUNK_LANES, top }
    }

    fn rows_below(&self, address: u32) -> usize {
        address.div_ceil(4) as usize * self.row
    }

    /// Zeroes everything from `address` to the top.
    pub fn clear_from(&mut self, address: u32) {
        let range = self.rows_below(address)..self.rows_below(self.top);
        self.chunks[range].fill(Chunk::default());
    }

    pub fn in_use(&self) -> &[u8] {
        bytemuck::cast_slice(&self.chunks[..self.rows_below(self.top)])
    }

    #[inline(always)]
    pub fn holds(&self, address: u32, bytes: usize) -> bool {
        u64::from(address) + bytes as u64 <= self.top.into()
    }

    /// The word that holds `address`, for one chunk of lanes.
    #[inline(always)]
    pub fn words(&mut self, address: u32, chunk: usize) -> &mut [u32; CHUNK_LANES] {
        &mut self.chunks[address as usize / 4 * self.row + chunk].0
    }

    #[inline(always)]
    fn word(&mut self, lane: usize, address: u32) -> &mut u32 {
        &mut self.words(address, lane / CHUNK_LANES)[lane % CHUNK_LANES]
    }

    /// The `size` bytes at `address`, which may straddle words.
    #[inline(always)]
    pub fn read(&mut self, lane: usize, address: u32, size: u8) -> u64 {
        pieces(address, size).fold(0, |value, piece| {
            value | u64::from((*self.word(lane, piece.address) & piece.mask) >> piece.shift) << piece.position
        })
    }

    /// The counterpart of [`read`](Self::read).
    #[inline(always)]
    pub fn write(&mut self, lane: usize, address: u32, size: u8, value: u64) {
        for piece in pieces(address, size) {
            let word = self.word(lane, piece.address);
            *word = *word & !piece.mask | ((value >> piece.position) as u32) << piece.shift & piece.mask;
        }
    }
}

/// The part of a value that lies in one word.
pub(super) struct Piece {
    pub address: u32,
    /// Its bits in the word.
    pub mask: u32,
    /// The lowest of them.
    pub shift: u32,
    /// Its lowest bit in the value.
    pub position: u32,
}

#[inline(always)]
pub(super) fn pieces(start: u32, size: u8) -> impl Iterator<Item = Piece> {
    let (mut address, end) = (start, start + u32::from(size));
    core::iter::from_fn(
        #[inline(always)]
        move || {
            let bytes = (address < end).then(|| (end - address).min(4 - address % 4))?;
            let shift = address % 4 * 8;
            let piece =
                Piece { address, mask: u32::MAX >> (32 - bytes * 8) << shift, shift, position: (address - start) * 8 };
            address += bytes;
            Some(piece)
        },
    )
}
