//! The integers that lanes load and store.

use bytemuck::Pod;

use crate::wave::Bits;

/// An integer in memory.
pub(super) trait Element: Pod {
    /// What a register holds it as.
    type Lane: Bits;

    fn loaded(self) -> Self::Lane;
    fn stored(lane: Self::Lane) -> Self;
}

macro_rules! elements {
    ($($ty:ty => $lane:ty),*) => {$(
        impl Element for $ty {
            type Lane = $lane;

            #[inline(always)]
            fn loaded(self) -> $lane {
                Self::from_le(self).into()
            }

            #[inline(always)]
            fn stored(lane: $lane) -> Self {
                (lane as Self).to_le()
            }
        }
    )*};
}

elements!(u8 => u32, u16 => u32, u32 => u32, u64 => u64);
