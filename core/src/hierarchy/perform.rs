//! A request takes effect.

use super::issue::{decode, encode};
use super::request::runs;
use super::{Event, Listener, MAX_LINE_BYTES, Model, Performed, RequestId, Transfer, Work};
use crate::alu::atomic::AtomicOp;
use crate::kernel::{AccessOp, Segment};
use crate::legalizer::CacheOp;
use crate::memory::Region;
use crate::wave::set_bits;

impl Model<'_> {
    /// Lets the vector `lanes` of a request take effect.
    pub(super) fn perform(&mut self, id: RequestId, lanes: u64, keep: bool, listener: &mut dyn Listener) {
        let request = self.queues.request(id);
        match request.work {
            Work::Cache(op) => self.write_back(request.wave, op),
            Work::Access(transfer) if listener.follows(request) => {
                self.report_staleness(id, &transfer, lanes, listener);
                self.through_caches(id, &transfer, lanes, keep, |performed| {
                    listener.hear(&Event::Performed(performed))
                });
            }
            Work::Access(transfer) => {
                if !self.read_past_caches(id, &transfer, lanes, keep) {
                    self.through_caches(id, &transfer, lanes, keep, |_| {});
                }
            }
        }
    }

    fn write_back(&mut self, wave: u32, op: CacheOp) {
        let (path, reach) = (self.queues.ports[wave as usize].path, self.queues.setup.machine.reach(op));
        for level in (0..self.caches.levels).filter(|&level| reach.has(level)) {
            self.caches.write_back(self.caches.lines.slots(path.cache(level)));
        }
    }

    /// The shortcut for a load that changes no cache, from a region that nobody has written.
    #[inline(always)]
    fn read_past_caches(&mut self, id: RequestId, transfer: &Transfer, lanes: u64, keep: bool) -> bool {
        let request = self.queues.request(id);
        let ([low, high], dense) = (request.bounds, request.dense);
        let region = self.caches.region(low);
        let applies = transfer.op == AccessOp::Load
            && !keep
            && transfer.skips.is_empty()
            && high < region.addresses().end
            && !self.caches.was_written(region);
        if applies {
            let (addresses, data) = self.queues.payload_mut(id);
            in_region(region, transfer, dense, lanes, addresses, data);
        }
        applies
    }

    #[inline(always)]
    fn through_caches(
        &mut self,
        id: RequestId,
        transfer: &Transfer,
        lanes: u64,
        keep: bool,
        mut tell: impl FnMut(Performed<'_>),
    ) {
        let request = self.queues.request(id);
        let (wave, dense, stride) = (request.wave, request.dense, transfer.stride());
        let (path, caches) = (self.queues.ports[wave as usize].path, &mut self.caches);
        let (addresses, data) = self.queues.payload_mut(id);
        let levels = caches.levels;
        let mut tell = |address, bytes: &[u8], level: usize| {
            let cache = (level < levels).then(|| path.cache(level));
            tell(Performed { wave, transfer, segment: Segment::Global, address, bytes, cache });
        };
        if let AccessOp::Update(op) = transfer.op {
            let size = usize::from(transfer.bytes);
            for lane in set_bits(lanes) {
                let (address, bytes) = (addresses[lane], &mut [0; 8][..size]);
                let route = caches.route(&path, transfer.skips, address);
                let level = caches.read(route, address, bytes, keep);
                tell(address, bytes, level);
                if let Some(new) = update(op, decode(bytes), &mut data[lane * stride..][..stride]) {
                    encode(new, bytes);
                    caches.write(route, address, bytes, keep);
                }
            }
            return;
        }
        for run in runs(dense, addresses, transfer.bytes, lanes) {
            let (mut address, mut rest) = (addresses[run.start], &mut data[run.start * stride..run.end * stride]);
            while !rest.is_empty() {
                let bytes;
                (bytes, rest) = rest.split_at_mut(caches.piece(address, rest.len()));
                let route = caches.route(&path, transfer.skips, address);
                let level = match transfer.op {
                    AccessOp::Load => caches.read(route, address, bytes, keep),
                    _ => caches.write(route, address, bytes, keep),
                };
                tell(address, bytes, level);
                address += bytes.len() as u64;
            }
        }
    }

    /// Lets the part of a request that is in LDS or GDS take effect.
    pub(super) fn perform_shared(&mut self, id: RequestId, listener: &mut dyn Listener) {
        let request = *self.queues.request(id);
        let Work::Access(transfer) = &request.work else { return };
        let follows = listener.follows(&request);
        if follows {
            self.report_staleness(id, transfer, request.shared, listener);
        }
        let (region, segment, changes) = match transfer.segment {
            Segment::Gds => (self.caches.space.gds, Segment::Gds, &mut self.caches.tally.changes),
            _ => {
                (Region::new(0, self.groups.lds_mut(request.wave)), Segment::Group, &mut self.caches.tally.lds_changes)
            }
        };
        let (addresses, data) = self.queues.payload_mut(id);
        *changes += u64::from(in_region(region, transfer, request.dense, request.shared, addresses, data));
        for lane in set_bits(if follows { request.shared } else { 0 }) {
            let (wave, address) = (request.wave, addresses[lane]);
            let bytes = &data[lane * transfer.stride()..][..transfer.bytes.into()];
            listener.hear(&Event::Performed(Performed { wave, transfer, segment, address, bytes, cache: None }));
        }
    }
}

/// Performs `lanes` straight on `region`. Returns whether that changed it.
#[inline(never)]
fn in_region(
    region: Region<'_>,
    transfer: &Transfer,
    dense: bool,
    lanes: u64,
    addresses: &[u64],
    data: &mut [u8],
) -> bool {
    let bytes = usize::from(transfer.bytes);
    let mut changed = false;
    match transfer.op {
        AccessOp::Load if dense => {
            for run in runs(dense, addresses, transfer.bytes, lanes) {
                region.copy_out(addresses[run.start], &mut data[run.start * bytes..run.end * bytes]);
            }
        }
        AccessOp::Store if dense => {
            for run in runs(dense, addresses, transfer.bytes, lanes) {
                let pieces = data[run.start * bytes..run.end * bytes].chunks(MAX_LINE_BYTES);
                let starts = (addresses[run.start]..).step_by(MAX_LINE_BYTES);
                pieces.zip(starts).for_each(|(piece, address)| changed |= replace(region, address, piece));
            }
        }
        // A constant size turns each copy into one move.
        _ if bytes == 4 => changed = lane_by_lane(region, transfer.op, 4, lanes, addresses, data),
        _ => changed = lane_by_lane(region, transfer.op, bytes, lanes, addresses, data),
    }
    changed
}

#[inline(always)]
fn lane_by_lane(
    region: Region<'_>,
    op: AccessOp,
    bytes: usize,
    lanes: u64,
    addresses: &[u64],
    data: &mut [u8],
) -> bool {
    let mut changed = false;
    match op {
        AccessOp::Load => {
            for lane in set_bits(lanes) {
                region.copy_out(addresses[lane], &mut data[lane * bytes..][..bytes]);
            }
        }
        AccessOp::Store => {
            for lane in set_bits(lanes) {
                changed |= replace(region, addresses[lane], &data[lane * bytes..][..bytes]);
            }
        }
        AccessOp::Update(op) => {
            for lane in set_bits(lanes) {
                let value = &mut [0; 8][..bytes];
                region.copy_out(addresses[lane], value);
                if let Some(new) = update(op, decode(value), &mut data[lane * 2 * bytes..][..2 * bytes]) {
                    changed |= new != decode(value);
                    encode(new, value);
                    region.copy_in(addresses[lane], value);
                }
            }
        }
    }
    changed
}

/// Writes at most a line's worth of `bytes`. Returns whether they differ from what was there.
#[inline(always)]
pub(super) fn replace(region: Region<'_>, address: u64, bytes: &[u8]) -> bool {
    let old = &mut [0; MAX_LINE_BYTES][..bytes.len()];
    region.copy_out(address, old);
    region.copy_in(address, bytes);
    old != bytes
}

/// Applies an update to `old`. The lane's `data` is its operand, which `old` replaces, and its expected value.
/// Returns what to write; a compare-exchange that fails writes nothing.
#[inline(always)]
pub(super) fn update(op: AtomicOp, old: u64, data: &mut [u8]) -> Option<u64> {
    let (operand, expected) = data.split_at_mut(data.len() / 2);
    let (expected, new) = (decode(expected), op.apply(operand.len() as u8, old, decode(operand), decode(expected)));
    encode(old, operand);
    (op != AtomicOp::CompareExchange || old == expected).then_some(new)
}
