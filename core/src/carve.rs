//! Tables of plain data, cut from the chunks that a caller lends.

use bytemuck::Pod;

use crate::kernel::Chunk;

/// Cuts tables of plain data off the front of some chunks.
pub(crate) struct Carver<'a>(pub &'a mut [Chunk]);

impl<'a> Carver<'a> {
    /// Takes [`chunks_for`]`(len)` chunks.
    #[inline]
    pub fn take<T: Pod>(&mut self, len: usize) -> &'a mut [T] {
        let chunks = self.0.split_off_mut(..chunks_for::<T>(len)).expect("storage has the sizes that were asked for");
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(chunks);
        bytemuck::cast_slice_mut(&mut bytes[..len * size_of::<T>()])
    }
}

/// The chunks that a table of `len` entries takes.
pub(crate) const fn chunks_for<T>(len: usize) -> usize {
    (len * size_of::<T>()).div_ceil(size_of::<Chunk>())
}
