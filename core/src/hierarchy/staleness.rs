//! Finding out that a read is stale, and why.

use super::caches::{Route, nearer_than};
use super::lines::byte_mask;
use super::{CacheId, Cause, Event, Listener, Model, RequestId, RequestState, Stale, Transfer, Work};
use crate::kernel::{Access, AccessOp, Segment};
use crate::wave::set_bits;

impl Model<'_> {
    /// Tells `listener` of the first of `lanes` that is about to miss a write.
    #[cold]
    pub(super) fn report_staleness(&self, id: RequestId, transfer: &Transfer, lanes: u64, listener: &mut dyn Listener) {
        if transfer.op == AccessOp::Store {
            return;
        }
        let (request, addresses) = (self.queues.request(id), self.queues.payload(id).0);
        let segment = match transfer.segment {
            _ if lanes & request.vector != 0 => Segment::Global,
            Segment::Gds => Segment::Gds,
            _ => Segment::Group,
        };
        let mut cached = set_bits(lanes & request.vector)
            .filter_map(|lane| Some((lane, self.stale_copy(request.wave, transfer, addresses[lane])?)));
        let Some((lane, cause)) = cached.next().or_else(|| self.queued_write(id, transfer, segment, lanes)) else {
            return;
        };
        let (wave, (workgroup, workitem)) = (request.wave, self.position(request.wave, lane));
        let stale = Stale { wave, workgroup, workitem, pc: transfer.pc, segment, address: addresses[lane], cause };
        listener.hear(&Event::Stale(&stale));
    }

    /// The cache that keeps one lane from reading the newest value that has taken effect.
    fn stale_copy(&self, wave: u32, transfer: &Transfer, mut address: u64) -> Option<Cause> {
        let (caches, end) = (&self.caches, address + u64::from(transfer.bytes));
        while address < end && caches.levels > 0 && caches.was_written(caches.region(address)) {
            let len = caches.piece(address, (end - address) as usize);
            let route = caches.route(&self.queues.ports[wave as usize].path, transfer.skips, address);
            let cause = self.stale_piece(route, address, len);
            if cause.is_some() {
                return cause;
            }
            address += len as u64;
        }
        None
    }

    fn stale_piece(&self, route: Route<'_>, address: u64, len: usize) -> Option<Cause> {
        let (caches, last) = (&self.caches, self.caches.levels - 1);
        let line = caches.line_of(address);
        let offset = (address - line) as usize;
        let (seen, memory) = (&mut [0; Access::MAX_BYTES][..len], &mut [0; Access::MAX_BYTES][..len]);
        caches.peek(route, address, seen);
        caches.peek(Route { skips: nearer_than(caches.levels), ..route }, address, memory);
        let own = route.path.cache(last);
        let others = (0..self.queues.setup.dimensions.parts.caches[last]).map(|index| CacheId { index, ..own });
        (0..len).find_map(|byte| {
            let bit = byte_mask(offset + byte, 1);
            let dirty_in = |cache| {
                let held = caches.lines.line(caches.lines.find(cache, line)?);
                (held.dirty & bit != 0).then(|| (cache, held.data[offset + byte]))
            };
            let holder = caches.holders(route, line).find(|&(_, slot)| caches.lines.line(slot).valid & bit != 0);
            let old_copy = holder.map(|(level, _)| Cause::OldCopy(route.path.cache(level)));
            match dirty_in(own).or_else(|| others.clone().find_map(dirty_in)) {
                Some((_, newest)) if newest == seen[byte] => None,
                // A read that skips its own write-back cache has that written back first.
                Some((cache, _)) if cache == own => old_copy,
                Some((cache, _)) => Some(Cause::Unwritten(cache)),
                None => old_copy.filter(|_| memory[byte] != seen[byte]),
            }
        })
    }

    /// One of `lanes` that an older write of another wave is on its way to, and that write.
    fn queued_write(&self, id: RequestId, reader: &Transfer, segment: Segment, lanes: u64) -> Option<(usize, Cause)> {
        let (request, addresses) = (self.queues.request(id), self.queues.payload(id).0);
        let group = |wave| self.groups.locate(wave).0;
        self.in_flight().find_map(|other| {
            let write = self.queues.request(other);
            let Work::Access(writer) = write.work else { return None };
            let written = match segment {
                Segment::Global => write.vector,
                Segment::Gds if writer.segment == Segment::Gds => write.shared,
                Segment::Group if writer.segment != Segment::Gds && group(write.wave) == group(request.wave) => {
                    write.shared
                }
                _ => 0,
            };
            let older = write.state() == RequestState::Queued && write.writes() && write.ticket < request.ticket;
            let theirs = set_bits(if older { written } else { 0 }).map(|lane| self.queues.payload(other).0[lane]);
            let meets = |ours: u64| {
                theirs.clone().any(|at| at < ours + u64::from(reader.bytes) && ours < at + u64::from(writer.bytes))
            };
            let apart = segment == Segment::Global
                && (write.bounds[1] < request.bounds[0] || request.bounds[1] < write.bounds[0]);
            let lane = set_bits(if older && !apart { lanes } else { 0 }).find(|&lane| meets(addresses[lane]))?;
            Some((lane, Cause::Queued { wave: write.wave, pc: writer.pc }))
        })
    }
}
