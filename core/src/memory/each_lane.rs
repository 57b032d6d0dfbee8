//! What an access to flat memory means, lane by lane. The other ways to perform one are shortcuts to the same result.

use super::issue::Place;
use super::{FlatMemory, Issue};
use crate::alu::atomic::AtomicOp;
use crate::fault::LaneFault;
use crate::kernel::{AccessOp, Segment};
use crate::wave::{Active, set_bits};

impl FlatMemory<'_> {
    /// Performs the access of each of `lanes`, in ascending order. Returns whether an atomic changed anything.
    #[inline(never)]
    pub(super) fn each_lane(&mut self, issue: &mut Issue<'_>, lanes: Active) -> Result<bool, LaneFault> {
        let access = issue.access;
        let (size, count) = (access.size, usize::from(access.count));
        let uniform = !access.address.index.is_vector()
            && !matches!(access.segment, Segment::Private | Segment::Spill | Segment::Flat);
        if let (true, AccessOp::Update(op)) = (uniform, access.op) {
            return self.update_together(issue, op);
        }
        // A scalar result may replace the address, so it is loaded once. Of colliding stores the last wins.
        let lanes = match access.op {
            AccessOp::Load if !access.data[0].is_vector() => lanes.first_only(),
            AccessOp::Store if uniform && issue.place(&self.space, lanes.first()).is_ok() => {
                Active::new(1 << lanes.mask().ilog2())
            }
            _ => lanes,
        };
        let mut any_changed = false;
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
                    (AccessOp::Store, Place::Device(span) | Place::Lds(span)) => {
                        let old = span.read(size, element);
                        span.write(size, element, issue.data(element, lane));
                        self.changed |= matches!(place, Place::Device(_)) && old != span.read(size, element);
                    }
                    (AccessOp::Store, &Place::Stack(address)) => {
                        let value = issue.data(element, lane);
                        issue.stack.write(lane, address + offset, size, value);
                    }
                    (AccessOp::Update(op), Place::Device(span) | Place::Lds(span)) => {
                        let (old, new) =
                            span.update(size, |old| op.apply(size, old, issue.data(1, lane), issue.data(2, lane)));
                        issue.set_data(0, lane, old);
                        any_changed |= old != new;
                        self.changed |= matches!(place, Place::Device(_)) && old != new;
                    }
                    (AccessOp::Update(op), &Place::Stack(address)) => {
                        let old = issue.stack.read(lane, address, size);
                        let new = op.apply(size, old, issue.data(1, lane), issue.data(2, lane));
                        issue.stack.write(lane, address, size, new);
                        issue.set_data(0, lane, old);
                    }
                }
            }
        }
        Ok(any_changed)
    }

    /// An atomic whose lanes share an address, in one step, so that threads contend once per wave.
    fn update_together(&mut self, issue: &Issue<'_>, op: AtomicOp) -> Result<bool, LaneFault> {
        let (size, place) = (issue.access.size, issue.place(&self.space, issue.active.first())?);
        let (Place::Device(span) | Place::Lds(span)) = place else { return Ok(false) };
        let mut olds = [0; 64];
        let (old, new) = span.update(size, |old| {
            issue.active.lanes().fold(old, |old, lane| {
                olds[lane] = old;
                op.apply(size, old, issue.data(1, lane), issue.data(2, lane))
            })
        });
        issue.active.lanes().for_each(|lane| issue.set_data(0, lane, olds[lane]));
        self.changed |= matches!(place, Place::Device(_)) && old != new;
        Ok(old != new)
    }
}
