//! Zeroed host memory, aligned for the widest vector instructions.

use memmap2::MmapMut;
use wavetank_core::kernel::Chunk;

/// From this size on, storage is mapped, so that pages which are never touched cost nothing.
const MAPPED_FROM: usize = 64 << 10;
const HUGE_PAGE: usize = 2 << 20;

/// Bytes that start as zeros and never move.
#[derive(Debug)]
pub(super) struct Storage {
    backing: Backing,
    bytes: usize,
}

#[derive(Debug)]
enum Backing {
    Heap(Box<[Chunk]>),
    Map(MmapMut),
}

impl Storage {
    /// `None` if the host has no room.
    pub fn zeroed(bytes: usize) -> Option<Self> {
        let backing = if bytes < MAPPED_FROM {
            // Even empty storage has an address of its own.
            Backing::Heap(bytemuck::try_zeroed_slice_box(bytes.div_ceil(size_of::<Chunk>()).max(1)).ok()?)
        } else {
            // Linux aligns a map to huge pages only if it is a whole number of them.
            let granule = if bytes < HUGE_PAGE { 1 } else { HUGE_PAGE };
            Backing::Map(MmapMut::map_anon(bytes.checked_next_multiple_of(granule)?).ok()?)
        };
        Some(Self { backing, bytes })
    }

    /// Asks for huge pages, which suit storage that will be used throughout.
    pub fn dense(self) -> Self {
        #[cfg(target_os = "linux")]
        if let Backing::Map(map) = &self.backing {
            // Advice changes only speed.
            _ = map.advise_range(memmap2::Advice::HugePage, 0, self.bytes / HUGE_PAGE * HUGE_PAGE);
        }
        self
    }

    /// Has the host provide every page now.
    pub fn populate(&self) {
        #[cfg(target_os = "linux")]
        if let Backing::Map(map) = &self.backing {
            _ = map.advise_range(memmap2::Advice::PopulateWrite, 0, self.bytes);
        }
    }

    pub fn bytes(&self) -> &[u8] {
        match &self.backing {
            Backing::Heap(chunks) => &bytemuck::cast_slice(chunks)[..self.bytes],
            Backing::Map(map) => &map[..self.bytes],
        }
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        match &mut self.backing {
            Backing::Heap(chunks) => &mut bytemuck::cast_slice_mut(chunks)[..self.bytes],
            Backing::Map(map) => &mut map[..self.bytes],
        }
    }

    /// Storage for `count` chunks.
    pub fn of_chunks(count: usize) -> Option<Self> {
        Self::zeroed(count.checked_mul(size_of::<Chunk>())?)
    }

    /// The contents of storage made by [`Self::of_chunks`].
    pub fn chunks_mut(&mut self) -> &mut [Chunk] {
        bytemuck::cast_slice_mut(self.bytes_mut())
    }
}
