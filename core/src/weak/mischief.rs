//! When requests take effect, and what the caches do meanwhile.
//!
//! A cold cache hides a missing invalidation, so other caches fetch a line just before it is written. Copying lines is
//! what a run spends its time on, so that is paid for from budgets that grow with the turns taken: a small launch
//! gets every prefetch, and a large one a sample.

use super::Run;
use super::random::Chance;
use crate::carve::{Carver, chunks_for};
use crate::hierarchy::{Listener, Request, RequestId, RequestState, Transfer, Transition, Work};
use crate::kernel::AccessOp;
use crate::wave::set_bits;

/// Work that the scheduler may do for its own ends: lines to copy, or turns to waste.
#[derive(Clone, Copy)]
struct Budget {
    spent: u64,
}

impl Budget {
    const AT_START: u64 = 1 << 16;
    const TURNS_PER_UNIT: u64 = 8;
    /// One request gets at most this fraction, so that the first few leave something for the rest.
    const SHARES: u64 = 128;

    /// Grants up to `wanted` at time `now`.
    #[inline]
    fn grant(&mut self, now: u64, wanted: u32) -> u32 {
        let earned = now / Self::TURNS_PER_UNIT;
        // What was not used long ago is lost.
        self.spent = self.spent.max(earned);
        let left = Self::AT_START + earned - self.spent;
        let granted = left.div_ceil(Self::SHARES).min(wanted.into());
        self.spent += granted;
        granted as u32
    }
}

pub(super) struct Mischief<'a> {
    /// For each place in the pool, when its request must take effect.
    deadlines: &'a mut [u64],
    /// For each place, whether it has a load that a younger write of another domain has passed.
    passed: &'a mut [u8],
    /// The place that is looked at next.
    cursor: u32,
    /// An address in each of the lines that were written last.
    recent: heapless::HistoryBuf<u64, 8>,
    fills: Budget,
    prefetches: Budget,
    /// For the prefetches of lines that are aimed at.
    aimed: Budget,
    /// For turns that are spent on not serving a wave.
    snubs: Budget,
    /// For searches of the pool.
    searches: Budget,
}

impl<'a> Mischief<'a> {
    pub fn chunks(requests: usize) -> usize {
        chunks_for::<u64>(requests) + chunks_for::<u8>(requests)
    }

    pub fn new(requests: usize, carver: &mut Carver<'a>) -> Self {
        let budget = Budget { spent: 0 };
        Self {
            deadlines: carver.take(requests),
            passed: carver.take(requests),
            cursor: 0,
            recent: heapless::HistoryBuf::new(),
            fills: budget,
            prefetches: budget,
            aimed: budget,
            snubs: budget,
            searches: budget,
        }
    }

    /// Makes every budget as large as it was at the start.
    pub fn refill(&mut self) {
        for budget in [&mut self.fills, &mut self.prefetches, &mut self.aimed, &mut self.snubs, &mut self.searches] {
            budget.spent = 0;
        }
    }
}

/// A poll is meant to race with a write, and helping it would only hide a stale spin.
fn is_plain_load(request: &Request) -> bool {
    matches!(request.work, Work::Access(Transfer { op: AccessOp::Load, polls: false, .. }))
}

impl Run<'_> {
    #[inline]
    pub(super) fn set_deadline(&mut self, request: RequestId) {
        self.mischief.deadlines[request.0 as usize] =
            self.now + self.habits.patience * u64::from(self.roster.len() + 2);
    }

    /// What happens to queued requests though no wave waits for them. The deadlines keep the scheduler fair.
    #[inline]
    pub(super) fn stir(&mut self, listener: &mut dyn Listener) {
        let used = self.model.pool_used();
        if used == 0 {
            return;
        }
        self.mischief.cursor = if self.mischief.cursor + 1 < used { self.mischief.cursor + 1 } else { 0 };
        let request = RequestId(self.mischief.cursor);
        if self.mischief.deadlines[request.0 as usize] <= self.now && self.is_queued(request) {
            self.complete(request, listener);
        }
        if self.habits.nudge != Chance::NEVER && self.random.happens(self.habits.nudge) {
            let request = RequestId(self.random.below(used));
            if self.is_queued(request) {
                self.nudge(self.model.first_in_line(request), listener);
            }
        }
    }

    /// Lets the newest request of a wave go before the one that it is waiting for, and then leaves that to its
    /// deadline. Returns whether it did either.
    #[inline]
    pub(super) fn overtake(&mut self, awaited: RequestId, listener: &mut dyn Listener) -> bool {
        let request = self.model.request(awaited);
        let newest = self.model.newest(request.wave).filter(|&newest| newest != awaited && request.vector != 0);
        let Some(newest) = newest else { return false };
        let snubs = self.mischief.snubs.grant(self.now, 1) == 1;
        if snubs {
            self.complete(newest, listener);
        }
        snubs
    }

    /// Whether a new write can pass a load that another domain has queued for the same addresses. Such loads are
    /// marked.
    pub(super) fn races_a_load(&mut self, id: RequestId) -> bool {
        const PLACES_PER_UNIT: u32 = 8;
        let (write, used) = (self.model.request(id), self.model.pool_used());
        let cost = used.div_ceil(PLACES_PER_UNIT);
        let is_vector_write = write.writes() && write.vector != 0 && matches!(write.work, Work::Access(_));
        if !self.habits.overtakes || !is_vector_write || self.mischief.searches.grant(self.now, cost) < cost {
            return false;
        }
        let (written, domain, mut races) = (write.bounds(), self.model.path(write.wave).domain, false);
        for other in self.model.in_flight() {
            let load = self.model.request(other);
            let meets = load.bounds().start < written.end && written.start < load.bounds().end;
            if meets && is_plain_load(load) && load.vector != 0 && self.model.path(load.wave).domain != domain {
                (self.mischief.passed[other.0 as usize], races) = (1, true);
            }
        }
        races
    }

    /// Drops the copies that would keep a load from seeing the write that has passed it.
    #[cold]
    fn clear_the_way(&mut self, request: RequestId, lanes: u64, listener: &mut dyn Listener) {
        let path = self.model.path(self.model.request(request).wave);
        for lane in set_bits(lanes) {
            let address = self.model.addresses(request)[lane];
            for level in 0..self.plan.setup.dimensions().levels.len() {
                self.apply(Transition::Evict { cache: path.cache(level), address }, listener);
            }
        }
    }

    /// Completes some queued request. Returns whether there was one.
    pub(super) fn release_one(&mut self, listener: &mut dyn Listener) -> bool {
        let used = self.model.pool_used();
        let start = self.random.below(used);
        let request = (start..used).chain(0..start).map(RequestId).find(|&request| self.is_queued(request));
        request.map(|request| self.complete(request, listener)).is_some()
    }

    /// Lets `request` take effect, and whatever is in its way.
    #[inline]
    pub(super) fn complete(&mut self, request: RequestId, listener: &mut dyn Listener) {
        while self.is_queued(request) {
            let first = self.model.first_in_line(request);
            self.perform(first, self.model.request(first).vector, listener);
        }
    }

    #[inline(always)]
    fn is_queued(&self, request: RequestId) -> bool {
        self.model.request(request).state() == RequestState::Queued
    }

    /// Lets one line of a request take effect.
    fn nudge(&mut self, request: RequestId, listener: &mut dyn Listener) {
        let queued = self.model.request(request).vector;
        let lane = set_bits(queued).nth(self.random.below(queued.count_ones()) as usize);
        self.perform(request, lane.map_or(0, |lane| self.model.line_mates(request, lane)), listener);
    }

    /// Performs the part of a request that is in a data share, or if it has none, its vector `lanes`.
    #[inline]
    fn perform(&mut self, id: RequestId, lanes: u64, listener: &mut dyn Listener) {
        let request = self.model.request(id);
        let (wave, writes) = (request.wave, request.writes() && matches!(request.work, Work::Access(_)));
        let passed = request.shared == 0 && core::mem::take(&mut self.mischief.passed[id.0 as usize]) != 0;
        if request.shared != 0 {
            self.apply(Transition::Share { request: id }, listener);
        } else if self.is_probing() {
            self.apply(Transition::Perform { request: id, lanes, keep: true }, listener);
        } else {
            let lines = if request.is_dense() { 1 } else { lanes.count_ones() };
            let keep = self.random.happens(self.habits.keep) && (writes || self.may_fill(lines));
            if writes {
                self.before_write(id, lanes, listener);
            } else if passed {
                self.clear_the_way(id, lanes, listener);
            }
            self.apply(Transition::Perform { request: id, lanes, keep }, listener);
            if writes && self.random.happens(self.habits.evict) {
                self.evict(wave, listener);
            }
        }
        self.retire_if_idle(wave);
    }

    #[inline]
    fn may_fill(&mut self, lines: u32) -> bool {
        self.mischief.fills.grant(self.now, lines) == lines
    }

    /// Has other caches fetch the lines that `lanes` are about to write.
    fn before_write(&mut self, request: RequestId, lanes: u64, listener: &mut dyn Listener) {
        let dimensions = self.plan.setup.dimensions();
        if dimensions.levels.is_empty() {
            return;
        }
        let aimed = self.is_aimed_at(self.model.request(request));
        let prefetches = aimed || self.random.happens(self.habits.prefetch);
        let (spots, line) = (self.spots.all, |address: u64| address & !(dimensions.line_bytes as u64 - 1));
        // Starting anywhere lets a short budget reach each line now and then.
        let (turn, mut previous) = (self.random.below(64), None);
        for lane in set_bits(lanes.rotate_right(turn)).map(|bit| (bit + turn as usize) % 64) {
            let address = self.model.addresses(request)[lane];
            if previous.replace(line(address)) == Some(line(address)) {
                continue;
            }
            if !self.mischief.recent.as_slice().iter().any(|&known| line(known) == line(address)) {
                self.mischief.recent.write(address);
            }
            let wanted = if prefetches { spots.len() as u32 } else { 0 };
            let budget = if aimed { &mut self.mischief.aimed } else { &mut self.mischief.prefetches };
            let granted = budget.grant(self.now, wanted);
            if granted == 0 {
                break;
            }
            let start = self.random.below(wanted);
            for index in 0..granted {
                let spot = (u64::from(start) + u64::from(index) * u64::from(wanted / granted)) % u64::from(wanted);
                self.apply(Transition::Prefetch { path: spots[spot as usize].path, level: 0, address }, listener);
            }
        }
    }

    /// Has the caches that `wave` has just invalidated fetch the lines that were written last. An outer cache that
    /// has not been invalidated yet gives them the old values again.
    pub(super) fn refetch(&mut self, wave: u32, listener: &mut dyn Listener) {
        let known = self.mischief.recent.len() as u32;
        if known > 0 && self.random.happens(self.habits.prefetch) {
            let start = self.random.below(known);
            for index in 0..self.mischief.prefetches.grant(self.now, known) {
                let address = self.mischief.recent.as_slice()[((start + index) % known) as usize];
                self.apply(Transition::Prefetch { path: self.model.path(wave), level: 0, address }, listener);
            }
        }
    }

    /// Has a cache of the writer, or of anyone, give up a line that was written lately.
    fn evict(&mut self, writer: u32, listener: &mut dyn Listener) {
        let address = self.random.pick(self.mischief.recent.as_slice());
        let path =
            if self.random.below(2) == 0 { self.model.path(writer) } else { self.random.pick(self.spots.all).path };
        let cache = path.cache(self.random.below(self.plan.setup.dimensions().levels.len() as u32) as usize);
        let transition =
            self.random.pick(&[Transition::Clean { cache, address }, Transition::Evict { cache, address }]);
        self.apply(transition, listener);
    }
}
