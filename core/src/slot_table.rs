//! The slots of resident workgroups, as parts of flat tables.

use core::ops::Range;

use crate::dispatch::{Slot, Workgroup};
use crate::fast::{Lent, Resident, Slots, Watch};
use crate::kernel::Chunk;
use crate::launch::SlotLayout;
use crate::wave::Wavefront;

/// What a driver keeps of the workgroup in a slot.
pub(crate) trait Occupant {
    fn workgroup(&mut self) -> &mut Workgroup;
}

impl Occupant for Workgroup {
    #[inline(always)]
    fn workgroup(&mut self) -> &mut Workgroup {
        self
    }
}

impl Occupant for Resident {
    #[inline(always)]
    fn workgroup(&mut self) -> &mut Workgroup {
        &mut self.group
    }
}

/// A fixed number of slots. Waves are numbered through all of them.
pub(crate) struct SlotTable<'a, R> {
    pub layout: SlotLayout,
    pub residents: &'a mut [R],
    pub waves: &'a mut [Wavefront],
    pub chunks: &'a mut [Chunk],
}

impl<R: Occupant> SlotTable<'_, R> {
    /// The slot that a wave is in, and its number there.
    #[inline(always)]
    pub fn locate(&self, wave: u32) -> (usize, usize) {
        let waves = self.layout.waves as u32;
        ((wave / waves) as usize, (wave % waves) as usize)
    }

    /// The numbers of the waves in a slot.
    #[inline(always)]
    pub fn waves_of(&self, group: usize) -> Range<usize> {
        group * self.layout.waves..(group + 1) * self.layout.waves
    }

    #[inline(always)]
    pub fn slot(&mut self, group: usize) -> Slot<'_> {
        let (resident, waves, storage) = self.parts(group);
        Slot { group: resident.workgroup(), waves, storage }
    }

    /// Every slot, vacant or not.
    pub fn slots(&mut self) -> impl Iterator<Item = Slot<'_>> {
        let parts = self.waves.chunks_mut(self.layout.waves).zip(self.chunks.chunks_mut(self.layout.chunks()));
        self.residents.iter_mut().zip(parts).map(|(resident, (waves, storage))| Slot {
            group: resident.workgroup(),
            waves,
            storage,
        })
    }

    /// The slots whose workgroups have not ended.
    pub fn running(&mut self) -> impl Iterator<Item = Slot<'_>> {
        self.slots().filter(|slot| slot.group.is_running())
    }

    pub fn lds(&self, group: usize) -> &[u8] {
        &bytemuck::cast_slice(&self.chunks[self.extent(group)])[..self.layout.lds_bytes as usize]
    }

    /// The LDS that `wave` sees.
    #[inline(always)]
    pub fn lds_mut(&mut self, wave: u32) -> &mut [u8] {
        let chunks = self.extent(self.locate(wave).0);
        &mut bytemuck::cast_slice_mut(&mut self.chunks[chunks])[..self.layout.lds_bytes as usize]
    }

    /// The registers of `wave`, and its private stack.
    pub fn private(&self, wave: u32) -> (&[Chunk], &[Chunk]) {
        self.chunks[self.private_extent(wave)].split_at(self.layout.register_chunks)
    }

    #[inline(always)]
    pub fn registers_mut(&mut self, wave: u32) -> &mut [Chunk] {
        let start = self.private_extent(wave).start;
        &mut self.chunks[start..][..self.layout.register_chunks]
    }

    #[inline(always)]
    fn parts(&mut self, group: usize) -> (&mut R, &mut [Wavefront], &mut [Chunk]) {
        let (waves, chunks) = (self.waves_of(group), self.extent(group));
        (&mut self.residents[group], &mut self.waves[waves], &mut self.chunks[chunks])
    }

    #[inline(always)]
    fn extent(&self, group: usize) -> Range<usize> {
        let chunks = self.layout.chunks();
        group * chunks..(group + 1) * chunks
    }

    #[inline(always)]
    fn private_extent(&self, wave: u32) -> Range<usize> {
        let (group, index) = self.locate(wave);
        let (start, within) = (self.extent(group).start, self.layout.wave_chunks(index));
        start + within.start..start + within.end
    }
}

impl SlotTable<'_, Resident> {
    /// A slot, and what is known of its progress.
    #[inline(always)]
    pub fn watched(&mut self, group: usize) -> (&mut Watch, Slot<'_>) {
        let (Resident { group, watch }, waves, storage) = self.parts(group);
        (watch, Slot { group, waves, storage })
    }
}

impl Slots for SlotTable<'_, Resident> {
    fn slot(&mut self, index: usize) -> Option<Lent<'_>> {
        (index < self.residents.len()).then(|| self.parts(index))
    }
}
