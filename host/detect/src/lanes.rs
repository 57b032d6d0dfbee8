//! A wave's access, sorted by where its lanes lead.

use std::cell::OnceCell;
use std::ops::Range;

use wavetank_core::alu::atomic::AtomicOp;
use wavetank_core::kernel::{Access, AccessOp, Segment};
use wavetank_core::observe::{Addresses, Step};
use wavetank_core::wave::set_bits;

/// The lanes of `mask` for which `test` holds.
#[inline]
pub fn those(mask: u64, mut test: impl FnMut(usize) -> bool) -> u64 {
    set_bits(mask).fold(0, |found, lane| found | u64::from(test(lane)) << lane)
}

/// The lanes of one access that lead to one segment.
pub struct Lanes<'a> {
    pub step: &'a Step<'a>,
    pub access: &'a Access,
    /// Never flat.
    pub segment: Segment,
    /// Never empty.
    pub mask: u64,
    /// In `segment`.
    pub addresses: &'a Addresses,
    /// Whether all have one address.
    pub is_uniform: bool,
    data: OnceCell<Vec<[u64; 64]>>,
}

impl<'a> Lanes<'a> {
    /// Calls `visit` for each segment that the access of `step` reaches.
    #[inline]
    pub fn split(step: &Step<'_>, access: &Access, mut visit: impl FnMut(&Lanes<'_>)) {
        let (mut addresses, mut left) = (step.addresses(), step.active().mask());
        let is_uniform = !access.address.index.is_vector();
        while left != 0 {
            let resolve = |address| access.segment.resolve(address);
            let (segment, mut mask) = (resolve(addresses[left.trailing_zeros() as usize]).0, left);
            if access.segment == Segment::Flat {
                mask = those(left, |lane| resolve(addresses[lane]).0 == segment);
                set_bits(mask).for_each(|lane| addresses[lane] = resolve(addresses[lane]).1);
            }
            visit(&Lanes { step, access, segment, mask, addresses: &addresses, is_uniform, data: OnceCell::new() });
            left &= !mask;
        }
    }

    /// The bytes that `lane` touches.
    #[inline]
    pub fn bytes(&self, lane: usize) -> Range<u64> {
        self.addresses[lane]..self.addresses[lane].saturating_add(self.access.bytes() as u64)
    }

    /// The lanes of `mask` whose bytes all lie in `bounds`.
    #[inline]
    pub fn within(&self, mask: u64, bounds: &Range<u64>) -> u64 {
        let Some(last) = (bounds.end - bounds.start).checked_sub(self.access.bytes() as u64) else { return 0 };
        let holds = |address: u64| address.wrapping_sub(bounds.start) <= last;
        let all = match self.is_uniform {
            true => holds(self.addresses[self.mask.trailing_zeros() as usize]),
            // The sign bits say it all, since `last` is small, and these operations vectorise.
            false => {
                let offsets = self.addresses[span(mask)].iter().map(|address| address.wrapping_sub(bounds.start));
                offsets.fold(0, |signs, offset| signs | offset | last.wrapping_sub(offset)) >> 63 == 0
            }
        };
        if all { mask } else { those(mask, |lane| holds(self.addresses[lane])) }
    }

    /// Calls `visit` with runs of bytes that cover what the lanes of `mask` touch, and the first lane of each.
    /// Within a run, each lane's bytes follow those of the lane before.
    #[inline(always)]
    pub fn runs(&self, mask: u64, mut visit: impl FnMut(Range<u64>, usize)) {
        let (span, stride) = (span(mask), self.access.bytes() as u64);
        let is_dense = mask.count_ones() as usize == span.len() && {
            let pairs = self.addresses[span.clone()].windows(2);
            pairs.fold(0, |gaps, pair| gaps | pair[1].wrapping_sub(pair[0]) ^ stride) == 0
        };
        let (firsts, length) = match (self.is_uniform, is_dense) {
            (true, _) => (mask & mask.wrapping_neg(), stride),
            (_, true) => (mask & mask.wrapping_neg(), stride * span.len() as u64),
            _ => (mask, stride),
        };
        let mut previous = None;
        for lane in set_bits(firsts) {
            let start = self.addresses[lane];
            if previous.replace(start) != Some(start) {
                visit(start..start + length, lane);
            }
        }
    }

    /// What each lane has in each data register.
    fn data(&self) -> &[[u64; 64]] {
        let Access { data, count, op, size, .. } = self.access;
        let registers = if *op == AccessOp::Store { &data[..usize::from(*count)] } else { &data[..3] };
        let stored = |reg| self.step.values(reg, self.access.width()).map(|value| value & u64::MAX >> (64 - 8 * size));
        self.data.get_or_init(|| registers.iter().copied().map(stored).collect())
    }

    /// Whether a store leaves `bytes` as they are. They are part of the run that starts with lane `first`.
    pub fn leaves_unchanged(&self, first: usize, mut bytes: Range<u64>) -> bool {
        let (stride, size) = (self.access.bytes(), usize::from(self.access.size));
        bytes.all(|address| {
            let offset = (address - self.addresses[first]) as usize;
            let value = self.data()[offset % stride / size][first + offset / stride];
            self.step.read(self.segment, address, 1) == Some(value >> (offset % size * 8) & 0xff)
        })
    }

    /// The lanes that will write. A compare-exchange that fails does not.
    pub fn writers(&self) -> u64 {
        match self.access.op {
            AccessOp::Load => 0,
            AccessOp::Update(AtomicOp::CompareExchange) => {
                let (data, mut winners) = (self.data(), 0);
                for lane in set_bits(self.mask) {
                    let address = self.addresses[lane];
                    let earlier = set_bits(winners).filter(|&other| self.addresses[other] == address).last();
                    let old = earlier.map(|other| data[1][other]);
                    let old = old.or_else(|| self.step.read(self.segment, address, self.access.size));
                    winners |= u64::from(old == Some(data[2][lane])) << lane;
                }
                winners
            }
            _ => self.mask,
        }
    }

    /// Two lanes that store to one address: different values, unless `even_equal` holds for the later lane.
    pub fn collision(&self, even_equal: impl Fn(usize) -> bool) -> Option<[usize; 2]> {
        let pairs = self.addresses[span(self.mask)].windows(2);
        if pairs.fold(u64::MAX, |signs, pair| signs & pair[0].wrapping_sub(pair[1])) >> 63 != 0 {
            return None;
        }
        const VACANT: u8 = u8::MAX;
        let mut table = [VACANT; 256];
        set_bits(self.mask).find_map(|lane| {
            let address = self.addresses[lane];
            let mut slot = (address.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56) as u8;
            while table[usize::from(slot)] != VACANT && self.addresses[usize::from(table[usize::from(slot)])] != address
            {
                slot = slot.wrapping_add(1);
            }
            let other = std::mem::replace(&mut table[usize::from(slot)], lane as u8);
            let differs =
                |other: usize| even_equal(lane) || self.data().iter().any(|values| values[other] != values[lane]);
            (other != VACANT && differs(other.into())).then_some([other.into(), lane])
        })
    }
}

/// From the lowest lane of `mask` to the highest.
#[inline]
fn span(mask: u64) -> Range<usize> {
    mask.trailing_zeros() as usize..64 - mask.leading_zeros() as usize
}
