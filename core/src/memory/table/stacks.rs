//! Private memory as a table. A lane's word is in a place of its own, so its address becomes a row of one byte.

use core::mem::MaybeUninit;

use fearless_simd::prelude::*;
use fearless_simd::u32x16;

use super::walk::LANE_NUMBERS;
use super::{Request, perform};
use crate::kernel::{Access, AccessOp, CHUNK_LANES, Chunk, IndexKind, Segment};
use crate::memory::SeatedRegions;
use crate::simd::apart;
use crate::wave::{GANG_CHUNKS, Lanes, Source};

/// The [stacks](crate::memory::Stack) of a gang's waves.
pub(crate) struct Stacks<'a> {
    pub regions: SeatedRegions<'a>,
    /// No wave has less in use.
    pub top: u32,
    pub wave_lanes: u32,
    pub seat_lanes: u32,
}

impl Stacks<'_> {
    /// Whether `access` is one for [`transfer`](Self::transfer). Parts of a word at one address are quicker wave by
    /// wave, and so are longs, whose halves lie apart.
    #[inline(always)]
    pub fn suit(access: &Access) -> bool {
        access.segment == Segment::Private
            && !matches!(access.op, AccessOp::Update(_))
            && access.address.kind != IndexKind::Long
            && (access.size == 4 || access.size < 4 && access.address.index.is_vector())
    }

    /// Performs a load or a store. If it returns false it may have done a part, which does no harm when it is done
    /// again.
    #[inline(always)]
    pub fn transfer<S: Simd>(&self, simd: S, access: &Access, lanes: &Lanes<'_>) -> bool {
        let (region, starts) = (&self.regions.first, self.regions.starts());
        (0..access.count).all(|element| {
            let mut rows = [const { MaybeUninit::uninit() }; GANG_CHUNKS];
            apart(
                simd,
                #[inline(always)]
                || self.find_rows(simd, access, element, lanes, &mut rows),
            );
            let access = &Access { data: [access.data[usize::from(element)]; _], count: 1, ..*access };
            // SAFETY: a walk reads only the chunks of its lanes.
            let offsets = Some(unsafe { Source::of(&rows) });
            perform(simd, &Request { access, lanes, region, base: 0, starts, offsets }).stopped.is_none()
        })
    }

    /// A lane that is misaligned, or outside its stack, gets a row past the last.
    #[inline(always)]
    fn find_rows<S: Simd>(
        &self,
        simd: S,
        access: &Access,
        element: u8,
        lanes: &Lanes<'_>,
        rows: &mut [MaybeUninit<Chunk>; GANG_CHUNKS],
    ) {
        let (address, size) = (access.address, u32::from(access.size));
        let (base, indices) = (lanes.registers.source::<u32>(address.base), lanes.registers.source(address.index));
        let start = base.scalar().wrapping_add_signed(address.offset);
        let (end, nowhere) = ((self.top + 1).saturating_sub(access.bytes() as u32), u32x16::splat(simd, u32::MAX));
        for at in lanes.chunks() {
            let first = (u32x16::simd_from(simd, indices.at(at)) << u32::from(address.shift)) + start;
            let own = first + u32::from(element) * size;
            let numbers =
                u32x16::simd_from(simd, LANE_NUMBERS) + ((at.number() * CHUNK_LANES) as u32 & (self.seat_lanes - 1));
            let bytes = ((own & !3) << self.wave_lanes.trailing_zeros()) + (numbers << 2) + (own & 3);
            let fits = first.simd_lt(end) & (first & (size - 1)).simd_eq(0);
            rows[at.number() % GANG_CHUNKS].write(Chunk(fits.select(bytes, nowhere).into()));
        }
    }
}
