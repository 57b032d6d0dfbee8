//! The execution mask.

use crate::kernel::CHUNK_LANES;

/// The lanes that take part in an instruction. There is always at least one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Active {
    mask: u64,
    chunks: u8,
}

impl Active {
    /// The lanes whose bits are set in `mask`, which must not be zero.
    #[inline(always)]
    pub const fn new(mask: u64) -> Self {
        debug_assert!(mask != 0);
        Self { mask, chunks: ((mask | 1).ilog2() as usize / CHUNK_LANES + 1) as u8 }
    }

    /// One bit per lane.
    #[inline(always)]
    pub const fn mask(self) -> u64 {
        self.mask
    }

    /// The lowest lane.
    #[inline(always)]
    pub const fn first(self) -> usize {
        self.mask.trailing_zeros() as usize % 64
    }

    /// The lanes in ascending order.
    #[inline(always)]
    pub fn lanes(self) -> impl Iterator<Item = usize> + Clone {
        set_bits(self.mask)
    }

    #[inline(always)]
    pub(crate) const fn first_only(self) -> Self {
        Self::new(1 << self.first())
    }

    /// How many chunks it takes to reach the highest lane.
    #[inline(always)]
    pub(crate) const fn chunks(self) -> usize {
        self.chunks as usize
    }

    /// The bits of one chunk.
    #[inline(always)]
    pub(crate) const fn chunk(self, chunk: usize) -> u16 {
        (self.mask >> (chunk * CHUNK_LANES)) as u16
    }
}

/// The positions of the set bits, lowest first.
#[inline(always)]
pub fn set_bits(mut mask: u64) -> impl Iterator<Item = usize> + Clone {
    core::iter::from_fn(
        #[inline(always)]
        move || {
            let bit = (mask != 0).then_some(mask.trailing_zeros() as usize)?;
            mask &= mask - 1;
            Some(bit)
        },
    )
}
