//! Loads, stores and atomics of many lanes at a time.
//!
//! The lanes of an access nearly always stay within the region of the first one. A [`Table`] turns that
//! region into the range of indices that fall inside it, so checking sixteen lanes is one comparison, and
//! consecutive or equal addresses become one copy.

#![allow(unsafe_code)]

mod load;
mod stacks;
mod store;
mod walk;

use core::mem::MaybeUninit;

use fearless_simd::prelude::*;
use fearless_simd::u64x8;

use super::Region;
use crate::alu::atomic::AtomicOp;
use crate::kernel::{Access, AccessOp, Chunk, IndexKind, Width};
use crate::simd::apart;
use crate::wave::{GANG_CHUNKS, GANG_WAVES, Lanes, Source};
pub(crate) use stacks::Stacks;
use walk::Walk;

/// For each 32 lanes, where their region starts.
pub(super) type Starts = [*mut u8; GANG_WAVES];

/// An access, and the region that its first lane is in.
pub(super) struct Request<'a> {
    pub access: &'a Access,
    pub lanes: &'a Lanes<'a>,
    pub region: &'a Region<'a>,
    /// The address at which the access sees that region.
    pub base: u64,
    /// Given if lanes have regions of their own, which are all like that one.
    pub starts: Option<&'a Starts>,
    /// Given if it stands in for the address: each lane's place in its region, in bytes.
    pub offsets: Option<Source<'a, u32>>,
}

/// How far an access got.
#[derive(Clone, Copy)]
pub(super) struct Done {
    /// The first chunk that is still to do, if any is.
    pub stopped: Option<u8>,
    /// Whether an atomic changed anything.
    pub changed: bool,
}

impl Done {
    pub const NOTHING: Self = Self { stopped: Some(0), changed: false };
}

/// Performs chunk after chunk, for as long as their active lanes are in the region.
#[inline(always)]
pub(super) fn perform<S: Simd>(simd: S, request: &Request<'_>) -> Done {
    // Each shape is a function of its own, small enough to keep its values in registers.
    macro_rules! walk {
        ($bytes:expr, $walk:ident, $changed:ident => $body:expr) => {
            apart(
                simd,
                #[inline(always)]
                move || {
                    let (&Request { access, lanes, region, .. }, mut $changed) = (request, false);
                    let Some(mut table) = Table::new(request, $bytes) else { return Done::NOTHING };
                    let mut indices = request.offsets.unwrap_or(lanes.registers.source(access.address.index));
                    let mut starts = request.starts.copied().unwrap_or([region.start; _]);
                    starts.iter_mut().for_each(|start| *start = start.wrapping_add(table.skipped));
                    let mut rows = [const { MaybeUninit::uninit() }; _];
                    if access.address.kind == IndexKind::Long {
                        indices =
                            table.rows_of_longs(simd, lanes.registers.source(access.address.index), lanes, &mut rows);
                        table.origin = 0;
                    }
                    let $walk = Walk { simd, request, lanes, table, indices, starts: &starts };
                    let stopped = $body.err().map(|at| at.number() as u8);
                    Done { stopped, changed: core::mem::take(&mut $changed) }
                },
            )
        };
    }
    // The front end packs narrow elements into words, so only the other sizes come in numbers.
    macro_rules! by_shape {
        ($method:ident) => {
            by_shape!($method, 4 1 u32, 1 1 u8, 2 1 u16, 4 2 u32, 4 3 u32, 4 4 u32, 8 1 u64, 8 2 u64)
        };
        ($method:ident, $($size:literal $count:literal $element:ty),*) => {
            match (request.access.size, request.access.count) {
                $(($size, $count) => walk!($size * $count, walk, changed => walk.$method::<$element, $count>()),)*
                _ => Done::NOTHING,
            }
        };
    }
    match (request.access.op, request.access.size) {
        (AccessOp::Load, _) => by_shape!(load),
        (AccessOp::Store, _) => by_shape!(store),
        (AccessOp::Update(AtomicOp::Add), 4) => {
            walk!(4, walk, changed => walk.update::<u32>(AtomicOp::Add, &mut changed))
        }
        (AccessOp::Update(op), 4) => walk!(4, walk, changed => walk.update::<u32>(op, &mut changed)),
        (AccessOp::Update(op), 8) => walk!(8, walk, changed => walk.update::<u64>(op, &mut changed)),
        (AccessOp::Update(_), _) => Done::NOTHING,
    }
}

/// A region, as the rows that the indices of one access select.
///
/// Row `r` starts `skipped + (r << shift)` bytes into it. Rows `0..=last` have all the bytes of a lane's access
/// inside the region, which is writable if the access writes.
#[derive(Clone, Copy)]
struct Table {
    skipped: usize,
    shift: u32,
    last: u32,
    /// The index that selects row 0.
    origin: u64,
}

impl Table {
    /// For `bytes` bytes in each lane. `None` if no index leads into the region, or the access may not change it.
    #[inline(always)]
    fn new(&Request { access, lanes, region, base, offsets, .. }: &Request<'_>, bytes: usize) -> Option<Self> {
        if offsets.is_some() {
            let last = u32::try_from(region.len.checked_sub(bytes)?).ok().filter(|&last| last < u32::MAX)?;
            return region.writable.then_some(Self { skipped: 0, shift: 0, last, origin: 0 });
        }
        let (address, shift, registers) = (&access.address, u32::from(access.address.shift), lanes.registers);
        let at_zero = match access.segment.address_width() {
            Width::Word => (registers.source::<u32>(address.base).scalar() as i32).wrapping_add(address.offset).into(),
            Width::Long => (registers.source::<u64>(address.base).scalar() as i64).wrapping_add(address.offset.into()),
        };
        // The least and the most that an index may add to the address.
        let near = (base as i64).wrapping_sub(at_zero);
        let far = near.checked_add(region.len.checked_sub(bytes)? as i64)?;
        let (least, most) = match address.kind {
            IndexKind::Unsigned => (0, u32::MAX.into()),
            IndexKind::Signed => (i32::MIN.into(), i32::MAX.into()),
            IndexKind::Long => (i64::MIN, i64::MAX),
        };
        let origin = (near.checked_add((1 << shift) - 1)? >> shift).max(least);
        let last = u64::try_from((far >> shift).min(most) - origin).ok()?.min(u64::from(u32::MAX) - 1) as u32;
        let table = Self { skipped: ((origin << shift) - near) as usize, shift, last, origin: origin as u64 };
        (region.writable || access.op == AccessOp::Load).then_some(table)
    }

    /// The rows that the 64-bit `indices` of `lanes` select. One that is outside the table gets a row past the last.
    #[inline(always)]
    fn rows_of_longs<'r, S: Simd>(
        &self,
        simd: S,
        indices: Source<'_, u64>,
        lanes: &Lanes<'_>,
        rows: &'r mut [MaybeUninit<Chunk>; GANG_CHUNKS],
    ) -> Source<'r, u32> {
        for at in lanes.chunks() {
            let [low, high] = bytemuck::cast::<_, [[u64; 8]; 2]>(indices.at(at));
            let (low, high) = (u64x8::simd_from(simd, low) - self.origin, u64x8::simd_from(simd, high) - self.origin);
            rows[at.number() % GANG_CHUNKS].write(Chunk(simd.saturating_narrow_u64x8(low, high).into()));
        }
        // SAFETY: a walk reads only the chunks of its lanes.
        unsafe { Source::of(rows) }
    }
}
