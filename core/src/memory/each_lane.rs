//! What an access to flat memory means, lane by lane. The other ways to perform one are shortcuts to the same result.

use fearless_simd::Simd;

use super::issue::Place;
use super::{FlatMemory, Issue, lane_addresses};
use crate::alu::atomic::AtomicOp;
use crate::fault::LaneFault;
use crate::kernel::{AccessOp, Segment, Width};
use crate::legalizer::Ordering;
use crate::simd::equal_lanes;
use crate::wave::{Active, set_bits};

/// After this many lanes in a row whose atomics had an address to themselves, the rest are taken to have one too.
const MAX_LONERS: u32 = 4;

impl FlatMemory<'_> {
    /// Performs the load or store of each of `lanes`, in ascending order.
    #[inline(never)]
    pub(super) fn each_lane(&mut self, issue: &mut Issue<'_>, lanes: Active) -> Result<(), LaneFault> {
        let access = issue.access;
        let (size, count) = (access.size, usize::from(access.count));
        let uniform = !access.address.index.is_vector()
            && !matches!(access.segment, Segment::Private | Segment::Spill | Segment::Flat);
        // A scalar result may replace the address, so it is loaded once. Of colliding stores the last wins.
        let lanes = match access.op {
            AccessOp::Load if !access.data[0].is_vector() => lanes.first_only(),
            AccessOp::Store if uniform && issue.place(&self.space, lanes.first()).is_ok() => {
                Active::new(1 << lanes.mask().ilog2())
            }
            _ => lanes,
        };
        for lane in set_bits(lanes.mask()) {
            let place = match issue.place(&self.space, lane) {
                Ok(place) => place,
                Err(fault) => {
                    self.forgive(issue, fault)?;
                    continue;
                }
            };
            for element in 0..count {
                let offset = element as u32 * u32::from(size);
                match (access.op, &place) {
                    (AccessOp::Load, Place::Device(span) | Place::Lds(span)) => {
                        issue.set_data(element, lane, span.read(size, element))
                    }
                    (AccessOp::Load, &Place::Stack(address)) => {
                        let value = issue.stack.read(lane, address + offset, size);
                        issue.set_data(element, lane, value);
                    }
                    (_, Place::Device(span) | Place::Lds(span)) => {
                        let old = span.read(size, element);
                        span.write(size, element, issue.data(element, lane));
                        self.changed |= matches!(place, Place::Device(_)) && old != span.read(size, element);
                    }
                    (_, &Place::Stack(address)) => {
                        let value = issue.data(element, lane);
                        issue.stack.write(lane, address + offset, size, value);
                    }
                }
            }
        }
        Ok(())
    }

    /// Performs the atomic of each of `lanes`. Those that share an address take it in ascending order, and mostly in
    /// one step, so that threads contend once for them all. Returns whether anything changed.
    #[inline(always)]
    pub(super) fn update_lanes<S: Simd>(
        &mut self,
        simd: S,
        issue: &mut Issue<'_>,
        op: AtomicOp,
        lanes: Active,
    ) -> Result<bool, LaneFault> {
        let (size, addresses) = (issue.access.size, lane_addresses(issue.access, issue.registers, lanes));
        let values = |reg| match issue.access.width() {
            Width::Word => issue.registers.map(reg, lanes, |word: u32| word.into()),
            Width::Long => issue.registers.map(reg, lanes, |long: u64| long),
        };
        let (operands, expected) = (values(issue.access.data[1]), values(issue.access.data[2]));
        let is_relaxed = issue.order.ordering == Ordering::Monotonic;
        let (mut left, mut loners, mut any_changed, mut olds) = (lanes.mask(), 0, false, [0; 64]);
        while let Some(first) = set_bits(left).next() {
            let place = issue.place(&self.space, first)?;
            let sharers = match place {
                Place::Device(span) | Place::Lds(span) => {
                    let mut sharers = 1 << first;
                    if loners < MAX_LONERS {
                        sharers = left & equal_lanes(simd, &addresses, addresses[first]);
                        loners = if sharers.is_power_of_two() { loners + 1 } else { 0 };
                    }
                    let (old, new) = span.update(
                        size,
                        is_relaxed,
                        #[inline(always)]
                        |old| {
                            let mut value = old;
                            for lane in set_bits(sharers) {
                                olds[lane] = value;
                                value = op.apply(size, value, operands[lane], expected[lane]);
                            }
                            value
                        },
                    );
                    any_changed |= old != new;
                    self.changed |= matches!(place, Place::Device(_)) && old != new;
                    sharers
                }
                Place::Stack(address) => {
                    olds[first] = issue.stack.read(first, address, size);
                    issue.stack.write(
                        first,
                        address,
                        size,
                        op.apply(size, olds[first], operands[first], expected[first]),
                    );
                    1 << first
                }
            };
            set_bits(sharers).for_each(|lane| issue.set_data(0, lane, olds[lane]));
            left &= !sharers;
        }
        Ok(any_changed)
    }
}
