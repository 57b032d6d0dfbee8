//! Zeroed host memory, aligned for the widest vector instructions.

#![allow(unsafe_code)]

use std::ptr::NonNull;

use memmap2::MmapMut;
use wavetank_core::kernel::Chunk;

/// From this size on, storage is mapped, so that pages which are never touched cost nothing.
const MAPPED_FROM: usize = 64 << 10;
const HUGE_PAGE: usize = 2 << 20;

/// Bytes that never move, and start as zeros unless they are lent.
#[derive(Debug)]
pub(super) struct Storage {
    backing: Backing,
    bytes: usize,
    /// How many of those, at the start, are not used.
    skipped: usize,
}

#[derive(Debug)]
enum Backing {
    Heap(Box<[Chunk]>),
    Map(MmapMut),
    Lent(Lent),
}

/// Memory of the program that wavetank runs inside, which may be a buffer's storage.
#[derive(Debug)]
pub struct Lent(NonNull<[u8]>);

// SAFETY: plain bytes, which `new`'s caller has promised to any thread.
unsafe impl Send for Lent {}
// SAFETY: as for `Send`.
unsafe impl Sync for Lent {}

impl Lent {
    /// # Safety
    /// Until it is dropped, the bytes must be readable, and writable if any kernel writes to them.
    pub unsafe fn new(bytes: NonNull<[u8]>) -> Self {
        Self(bytes)
    }
}

impl From<Lent> for Storage {
    fn from(lent: Lent) -> Self {
        Self { bytes: lent.0.len(), skipped: 0, backing: Backing::Lent(lent) }
    }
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
        Some(Self { backing, bytes, skipped: 0 })
    }

    /// Zeroed storage that starts `skew` bytes past an aligned address.
    pub fn skewed(skew: usize, bytes: usize) -> Option<Self> {
        Some(Self { skipped: skew, ..Self::zeroed(bytes.checked_add(skew)?)? })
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
            Backing::Heap(chunks) => &bytemuck::cast_slice(chunks)[self.skipped..self.bytes],
            Backing::Map(map) => &map[self.skipped..self.bytes],
            // SAFETY: promised to `Lent::new`.
            Backing::Lent(lent) => unsafe { lent.0.as_ref() },
        }
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        match &mut self.backing {
            Backing::Heap(chunks) => &mut bytemuck::cast_slice_mut(chunks)[self.skipped..self.bytes],
            Backing::Map(map) => &mut map[self.skipped..self.bytes],
            // SAFETY: promised to `Lent::new`.
            Backing::Lent(lent) => unsafe { lent.0.as_mut() },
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
