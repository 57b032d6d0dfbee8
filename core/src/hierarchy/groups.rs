//! The slots of resident workgroups, as parts of flat tables.

use core::ops::Range;

use super::Setup;
use crate::dispatch::Slot;
use crate::fast::{Resident, Watch};
use crate::kernel::Chunk;
use crate::wave::Wavefront;

pub(super) struct Groups<'a> {
    pub setup: &'a Setup<'a>,
    pub residents: &'a mut [Resident],
    pub waves: &'a mut [Wavefront],
    pub chunks: &'a mut [Chunk],
}

impl Groups<'_> {
    /// The slot that a wave is in, and its number there.
    #[inline(always)]
    pub fn locate(&self, wave: u32) -> (usize, usize) {
        let waves = self.setup.slot.waves as u32;
        ((wave / waves) as usize, (wave % waves) as usize)
    }

    #[inline(always)]
    pub fn slot(&mut self, group: usize) -> (&mut Watch, Slot<'_>) {
        let (waves, chunks) = (self.setup.slot.waves, self.extent(group));
        let Resident { group: workgroup, watch } = &mut self.residents[group];
        (
            watch,
            Slot {
                group: workgroup,
                waves: &mut self.waves[group * waves..][..waves],
                storage: &mut self.chunks[chunks],
            },
        )
    }

    pub fn slots(&mut self) -> impl Iterator<Item = Slot<'_>> {
        let parts = self.waves.chunks_mut(self.setup.slot.waves).zip(self.chunks.chunks_mut(self.setup.slot.chunks()));
        self.residents.iter_mut().zip(parts).map(|(resident, (waves, storage))| Slot {
            group: &mut resident.group,
            waves,
            storage,
        })
    }

    pub fn lds(&self, group: usize) -> &[u8] {
        &bytemuck::cast_slice(&self.chunks[self.extent(group)])[..self.setup.slot.lds_bytes as usize]
    }

    /// The LDS that `wave` sees.
    #[inline(always)]
    pub fn lds_mut(&mut self, wave: u32) -> &mut [u8] {
        let chunks = self.extent(self.locate(wave).0);
        &mut bytemuck::cast_slice_mut(&mut self.chunks[chunks])[..self.setup.slot.lds_bytes as usize]
    }

    /// The registers of `wave`, and its private stack.
    pub fn private(&self, wave: u32) -> (&[Chunk], &[Chunk]) {
        self.chunks[self.private_extent(wave)].split_at(self.setup.slot.register_chunks)
    }

    #[inline(always)]
    pub fn registers_mut(&mut self, wave: u32) -> &mut [Chunk] {
        let start = self.private_extent(wave).start;
        &mut self.chunks[start..][..self.setup.slot.register_chunks]
    }

    #[inline(always)]
    fn extent(&self, group: usize) -> Range<usize> {
        let chunks = self.setup.slot.chunks();
        group * chunks..(group + 1) * chunks
    }

    #[inline(always)]
    fn private_extent(&self, wave: u32) -> Range<usize> {
        let (group, index) = self.locate(wave);
        let (start, within) = (self.extent(group).start, self.setup.slot.wave_chunks(index));
        start + within.start..start + within.end
    }
}
