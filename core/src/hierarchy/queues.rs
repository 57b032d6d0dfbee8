//! Requests in flight: the queue of each ordering domain, and each wave's counters.

use bytemuck::{Pod, Zeroable};

use super::request::{Link, RequestEvent, runs};
use super::{Next, Path, Request, RequestId, RequestState, Setup, Work};
use crate::carve::{Carver, chunks_for};
use crate::legalizer::Counters;
use crate::plugin::{Features, MAX_COUNTERS, MAX_LEVELS};

/// What a wave has stopped for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hold {
    /// A counter must fall to `limit`: for a wait, for a register, or because the counter is full.
    Counter {
        /// An index into the machine's counters.
        counter: u8,
        /// How many requests may remain on it.
        limit: u8,
    },
    /// A cumulative wait: what its domain had queued must take effect.
    Domain,
    /// The pool of requests is full.
    Storage,
    /// Nothing but its turn, because others can tell when it does this.
    Turn(Next),
}

/// Which list of a [`Sequence`](crate::legalizer::Sequence) a wave is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Stage {
    /// What precedes its next instruction.
    Before,
    /// What follows the access that it has just issued, which had this order.
    After(u32),
}

/// A wave's side of the memory system.
#[derive(Clone, Copy, Debug)]
pub struct Port {
    pub(super) path: Path,
    pub(super) program: u32,
    pub(super) stage: Stage,
    /// The steps of that list that are behind it.
    pub(super) steps_done: u8,
    pub(super) hold: Option<Hold>,
    /// It waits for the requests of its domain up to this ticket.
    pub(super) noted: u64,
    pub(super) counts: [u8; MAX_COUNTERS],
    /// The union of its requests' `results`.
    pub(super) results: u128,
    requests: Ends,
}

impl Port {
    /// That of a wave with nothing in flight.
    pub const VACANT: Self = Self {
        path: Path { domain: 0, caches: [0; MAX_LEVELS] },
        program: 0,
        stage: Stage::Before,
        steps_done: 0,
        hold: None,
        noted: 0,
        counts: [0; _],
        results: 0,
        requests: Ends { oldest: Link::NONE, newest: Link::NONE },
    };
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Ends {
    oldest: Link,
    newest: Link,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Pool {
    pub tickets: u64,
    /// The places that have ever been used, and those of them that are free again.
    pub used: u32,
    free: Link,
}

/// How hard to look for an overlap between two requests.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Precision {
    Exact,
    /// Two wide scatters over the same range are taken to overlap, which only forgoes a reordering.
    Quick,
}

pub(super) struct Queues<'a> {
    pub setup: &'a Setup<'a>,
    pub ports: &'a mut [Port],
    pub requests: &'a mut [Request],
    pub pool: &'a mut Pool,
    domains: &'a mut [Ends],
    /// For each request, the address of each lane and then the data of each.
    payloads: &'a mut [u64],
}

impl<'a> Queues<'a> {
    pub fn chunks(setup: &Setup<'_>) -> usize {
        chunks_for::<Pool>(1)
            + chunks_for::<Ends>(setup.dimensions.parts.domains as usize)
            + chunks_for::<u64>(setup.dimensions.requests * payload_words(setup))
    }

    pub fn new(
        setup: &'a Setup<'a>,
        ports: &'a mut [Port],
        requests: &'a mut [Request],
        carver: &mut Carver<'a>,
    ) -> Self {
        Self {
            setup,
            ports,
            requests,
            pool: &mut carver.take(1)[0],
            domains: carver.take(setup.dimensions.parts.domains as usize),
            payloads: carver.take(setup.dimensions.requests * payload_words(setup)),
        }
    }

    #[inline(always)]
    pub fn request(&self, id: RequestId) -> &Request {
        &self.requests[id.0 as usize]
    }

    /// The address and the data of each lane.
    #[inline(always)]
    pub fn payload(&self, id: RequestId) -> (&[u64], &[u8]) {
        let words = payload_words(self.setup);
        let (addresses, data) = self.payloads[id.0 as usize * words..][..words].split_at(self.setup.dimensions.lanes);
        (addresses, bytemuck::cast_slice(data))
    }

    #[inline(always)]
    pub fn payload_mut(&mut self, id: RequestId) -> (&mut [u64], &mut [u8]) {
        let (words, lanes) = (payload_words(self.setup), self.setup.dimensions.lanes);
        let (addresses, data) = self.payloads[id.0 as usize * words..][..words].split_at_mut(lanes);
        (addresses, bytemuck::cast_slice_mut(data))
    }

    /// The unretired requests of a wave, oldest first.
    #[inline(always)]
    pub fn of_wave(&self, wave: u32) -> impl Iterator<Item = RequestId> + Clone {
        core::iter::successors(self.ports[wave as usize].requests.oldest.get(), |&id| {
            self.request(id).next_of_wave.get()
        })
    }

    #[inline(always)]
    pub fn newest(&self, wave: u32) -> Option<RequestId> {
        self.ports[wave as usize].requests.newest.get()
    }

    /// The queue of a wave's domain, oldest first.
    #[inline(always)]
    pub fn of_domain(&self, wave: u32) -> impl Iterator<Item = RequestId> + Clone {
        let oldest = self.domains[self.ports[wave as usize].path.domain as usize].oldest;
        core::iter::successors(oldest.get(), |&id| self.request(id).next_in_domain.get())
    }

    /// The place that the next request takes.
    #[inline(always)]
    pub fn vacancy(&self) -> Option<RequestId> {
        let unused = Some(self.pool.used).filter(|&used| (used as usize) < self.setup.dimensions.requests);
        self.pool.free.get().or(unused.map(RequestId))
    }

    /// Queues `request` in the [`vacancy`](Self::vacancy) `id`.
    #[inline]
    pub fn push(&mut self, id: RequestId, mut request: Request) {
        match self.pool.free.get() {
            Some(_) => self.pool.free = self.request(id).next_of_wave,
            None => self.pool.used += 1,
        }
        self.pool.tickets += 1;
        request.ticket = self.pool.tickets;
        request.tokens = request.vector_counters | request.shared_counters;
        request.handle(RequestEvent::Issued);

        let (port, link) = (&mut self.ports[request.wave as usize], Link::to(id));
        request.tokens.indices().for_each(|counter| port.counts[counter] += 1);
        port.results |= request.results;
        match core::mem::replace(&mut port.requests.newest, link).get() {
            Some(newest) => self.requests[newest.0 as usize].next_of_wave = link,
            None => port.requests.oldest = link,
        }
        if request.vector != 0 {
            let domain = &mut self.domains[port.path.domain as usize];
            request.previous_in_domain = core::mem::replace(&mut domain.newest, link);
            match request.previous_in_domain.get() {
                Some(newest) => self.requests[newest.0 as usize].next_in_domain = link,
                None => domain.oldest = link,
            }
        }
        self.requests[id.0 as usize] = request;
    }

    /// Notes that `lanes` have taken effect.
    #[inline]
    pub fn performed(&mut self, id: RequestId, lanes: u64) {
        let request = &mut self.requests[id.0 as usize];
        let leaves_domain = request.vector != 0 && request.vector & !lanes == 0;
        request.handle(RequestEvent::Performed(lanes));
        if leaves_domain {
            let (previous, next) = (request.previous_in_domain, request.next_in_domain);
            let domain = &mut self.domains[self.ports[request.wave as usize].path.domain as usize];
            *previous.get().map_or(&mut domain.oldest, |id| &mut self.requests[id.0 as usize].next_in_domain) = next;
            *next.get().map_or(&mut domain.newest, |id| &mut self.requests[id.0 as usize].previous_in_domain) =
                previous;
        }
    }

    /// Lets each counter of `wave` report what is done at its head, and frees the requests that are on none, after
    /// showing each with its data to `deliver`. Doing so at once loses no behaviour: the wave can still be slow.
    #[inline]
    pub fn retire(&mut self, wave: u32, mut deliver: impl FnMut(&Request, &[u8])) {
        let (mut held, mut results) = (Counters::empty(), 0);
        let (mut kept, mut next) = (Link::NONE, self.ports[wave as usize].requests.oldest);
        while let Some(id) = next.get() {
            let (port, request) = (&mut self.ports[wave as usize], &mut self.requests[id.0 as usize]);
            let reported = request.tokens - request.unfinished() - held;
            reported.indices().for_each(|counter| port.counts[counter] -= 1);
            request.tokens -= reported;
            held |= request.tokens;
            next = request.next_of_wave;
            if !request.tokens.is_empty() || request.state() != RequestState::Done {
                results |= request.results;
                kept = Link::to(id);
                continue;
            }
            request.handle(RequestEvent::Retired);
            request.next_of_wave = core::mem::replace(&mut self.pool.free, Link::to(id));
            *kept.get().map_or(&mut port.requests.oldest, |id| &mut self.requests[id.0 as usize].next_of_wave) = next;
            deliver(self.request(id), self.payload(id).1);
        }
        let port = &mut self.ports[wave as usize];
        (port.requests.newest, port.results) = (kept, results);
    }

    /// The requests that must take effect before the vector `lanes` of `id` may, oldest first.
    #[inline]
    pub fn blockers(&self, id: RequestId, lanes: u64, precision: Precision) -> impl Iterator<Item = RequestId> {
        let request = self.request(id);
        let machine = self.setup.machine;
        let heeds_neighbours = match request.work {
            Work::Cache(_) => machine.features.contains(Features::CUMULATIVE_WRITEBACK),
            Work::Access(_) => machine.assumptions.domain_order,
        };
        let older = self.of_domain(request.wave).take_while(move |&older| older != id);
        older.filter(move |&older| {
            let ahead = self.request(older);
            (heeds_neighbours || ahead.wave == request.wave)
                && (matches!(request.work, Work::Cache(_)) || self.overlap(id, lanes, older, ahead.vector, precision))
        })
    }

    /// Whether some lanes of one request share a byte with some of another.
    #[inline]
    pub fn overlap(&self, a: RequestId, a_lanes: u64, b: RequestId, b_lanes: u64, precision: Precision) -> bool {
        const WIDE: u32 = 8;
        let (first, second) = (self.request(a), self.request(b));
        if first.bounds[1] < second.bounds[0] || second.bounds[1] < first.bounds[0] {
            return false;
        }
        let (Work::Access(one), Work::Access(other)) = (first.work, second.work) else { return false };
        let scatters = |request: &Request, lanes: u64| !request.dense && lanes.count_ones() > WIDE;
        if precision == Precision::Quick && scatters(first, a_lanes) && scatters(second, b_lanes) {
            return true;
        }
        let extents = |dense, id, bytes: u8, lanes| {
            let addresses = self.payload(id).0;
            let runs = runs(dense, addresses, bytes, lanes);
            runs.map(move |run| (addresses[run.start], addresses[run.end - 1] + u64::from(bytes)))
        };
        extents(first.dense, a, one.bytes, a_lanes).any(|(start, end)| {
            extents(second.dense, b, other.bytes, b_lanes)
                .any(|(other_start, other_end)| start < other_end && other_start < end)
        })
    }

    /// The oldest request of the wave's domain, if a cumulative wait of the wave covers it.
    #[inline]
    pub fn oldest_noted(&self, wave: u32) -> Option<RequestId> {
        self.of_domain(wave).next().filter(|&id| self.request(id).ticket <= self.ports[wave as usize].noted)
    }
}

#[inline(always)]
fn payload_words(setup: &Setup<'_>) -> usize {
    let lanes = setup.dimensions.lanes;
    lanes + (lanes * setup.lane_bytes).div_ceil(8)
}
