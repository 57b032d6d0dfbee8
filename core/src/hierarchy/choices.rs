//! The transitions of a model, and which of them are enabled.

use super::{CacheId, Hold, Model, Path, Precision, RequestId, RequestState, Work};
use crate::dispatch::Placement;
use crate::legalizer::{CacheOp, Counters};
use crate::plugin::Levels;
use crate::wave::{WaveState, set_bits};

/// One step of a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "each variant's comment covers its fields")]
pub enum Transition {
    /// Starts a workgroup of the first program in slot `group`, which must be [idle](Model::is_idle).
    Start { group: u32, placement: Placement },
    /// Puts a wave that has not run yet on `path`.
    Seat { wave: u32, path: Path },
    /// Runs a wave until it is held back, or until the first loop or call after `steps` instructions. If `issue`, it
    /// may do one thing that other waves can tell.
    Run { wave: u32, issue: bool, steps: u32 },
    /// Lets vector `lanes` of a request take effect: those of one line, or of several at once. Unless `keep`, a read
    /// leaves no new copy behind, and a store drops the copies on its path that it would have updated.
    Perform { request: RequestId, lanes: u64, keep: bool },
    /// Lets the part of a request that is in LDS or GDS take effect.
    Share { request: RequestId },
    /// Writes back the line of `address`, if `cache` holds it.
    Clean { cache: CacheId, address: u64 },
    /// Also drops it.
    Evict { cache: CacheId, address: u64 },
    /// Fills the line of `address` as a load on `path` would, from `level` outwards. Stands for neighbouring waves.
    Prefetch { path: Path, level: u8, address: u64 },
    /// Writes back and drops every line, as the end of a kernel does.
    Flush,
}

/// What a wave can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It can compute, which no other wave can tell.
    Ready,
    /// It can run, and the first thing that it does is this.
    Poised(Next),
    /// It waits for requests to take effect; never for [`Hold::Turn`].
    Held(Hold),
    /// It waits for the rest of its workgroup.
    AtBarrier,
    /// It has ended. Its requests may still be queued.
    Finished,
}

/// Something that a wave does which other waves can tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Next {
    /// It issues the access at its pc.
    Access,
    /// It issues a cache instruction.
    Cache(CacheOp),
}

impl Transition {
    /// The instructions in a turn that [`Model::transitions`] offers.
    pub const TURN: u32 = 1024;
}

impl Model<'_> {
    /// What `wave` can do.
    #[inline]
    pub fn status(&self, wave: u32) -> Status {
        let ((group, index), port) = (self.groups.locate(wave), &self.queues.ports[wave as usize]);
        match (self.groups.waves[wave as usize].state(), port.hold) {
            (WaveState::Finished, _) => Status::Finished,
            (WaveState::AtBarrier, _) if self.groups.residents[group].group.barrier.holds(index as u32) => {
                Status::AtBarrier
            }
            (_, Some(Hold::Turn(next))) => Status::Poised(next),
            (_, Some(hold @ Hold::Counter { counter, limit })) if port.counts[usize::from(counter)] > limit => {
                Status::Held(hold)
            }
            (_, Some(Hold::Domain)) if self.queues.oldest_noted(wave).is_some() => Status::Held(Hold::Domain),
            (_, Some(Hold::Storage)) if self.queues.vacancy().is_none() => Status::Held(Hold::Storage),
            _ => Status::Ready,
        }
    }

    /// Calls `visit` with each enabled transition of a wave or a request: those that must happen sooner or later.
    /// There is none only when every wave has ended and every request has retired.
    pub fn transitions(&self, mut visit: impl FnMut(Transition)) {
        for wave in 0..self.groups.waves.len() as u32 {
            if matches!(self.status(wave), Status::Ready | Status::Poised(_)) {
                visit(Transition::Run { wave, issue: true, steps: Transition::TURN });
            }
            self.next_shared(wave).into_iter().for_each(|request| visit(Transition::Share { request }));
            for request in self.queues.of_wave(wave) {
                let mut left = self.queues.request(request).vector;
                while left != 0 {
                    let lanes = self.line_mates(request, left.trailing_zeros() as usize);
                    left &= !lanes;
                    if self.blockers(request, lanes).next().is_none() {
                        visit(Transition::Perform { request, lanes, keep: true });
                    }
                }
            }
        }
    }

    /// Calls `visit` with each transition that a cache may make of its own accord, on the line of `address`, and that
    /// would change something.
    pub fn accidents(&self, address: u64, mut visit: impl FnMut(Transition)) {
        let (caches, ports) = (&self.caches, &*self.queues.ports);
        for (wave, port) in ports.iter().enumerate() {
            let (path, skips) = (port.path, caches.route(&port.path, Levels::empty(), address).skips);
            for level in (0..caches.levels).filter(|&level| !skips.has(level)) {
                let cache = path.cache(level);
                if ports[..wave].iter().any(|earlier| earlier.path.cache(level) == cache) {
                    continue;
                }
                if let Some(slot) = caches.lines.find(cache, caches.line_of(address)) {
                    if caches.lines.line(slot).dirty != 0 {
                        visit(Transition::Clean { cache, address });
                    }
                    visit(Transition::Evict { cache, address });
                }
                if !caches.is_filled(cache, address) {
                    visit(Transition::Prefetch { path, level: level as u8, address });
                }
            }
        }
    }

    /// The requests that must take effect before the vector `lanes` of `request` may, oldest first.
    pub fn blockers(&self, request: RequestId, lanes: u64) -> impl Iterator<Item = RequestId> {
        self.queues.blockers(request, lanes, Precision::Exact)
    }

    /// The queued vector lanes of `request` that start in the same line as `lane`.
    pub fn line_mates(&self, request: RequestId, lane: usize) -> u64 {
        let (queued, addresses) = (self.queues.request(request), self.queues.payload(request).0);
        let line = |lane: usize| self.caches.line_of(addresses[lane]);
        match queued.work {
            Work::Cache(_) => queued.vector,
            Work::Access(_) => {
                set_bits(queued.vector).filter(|&other| line(other) == line(lane)).map(|lane| 1 << lane).sum()
            }
        }
    }

    /// The request at the head of a wave's queue for LDS and GDS.
    #[inline]
    pub fn next_shared(&self, wave: u32) -> Option<RequestId> {
        self.queues.of_wave(wave).find(|&id| self.queues.request(id).shared != 0)
    }

    /// A request that `wave` is waiting for, if it waits for one in particular.
    #[inline]
    pub fn obstacle(&self, wave: u32, hold: Hold) -> Option<RequestId> {
        match hold {
            Hold::Counter { counter, .. } => self
                .queues
                .of_wave(wave)
                .find(|&id| self.queues.request(id).tokens.contains(Counters::at(counter.into()))),
            Hold::Domain => self.queues.oldest_noted(wave),
            Hold::Storage | Hold::Turn(_) => None,
        }
    }

    /// A request that may take effect as a whole and brings `request` closer to doing so: itself, or one that is
    /// ahead of it. Its part in a data share goes first.
    #[inline]
    pub(crate) fn first_in_line(&self, mut request: RequestId) -> RequestId {
        loop {
            let queued = self.queues.request(request);
            debug_assert_eq!(queued.state(), RequestState::Queued);
            let ahead = match queued.shared {
                0 => self.queues.blockers(request, queued.vector, Precision::Quick).next(),
                _ => self.next_shared(queued.wave).filter(|&head| head != request),
            };
            let Some(ahead) = ahead else { return request };
            request = ahead;
        }
    }
}
