//! A memory instruction between its issue and its retirement.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::kernel::{AccessOp, Segment};
use crate::legalizer::{CacheOp, Counters};
use crate::plugin::Levels;
use crate::wave::set_bits;

/// A place in the pool of requests. It is reused once the request has retired.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RequestId(pub u32);

/// An optional [`RequestId`], as plain data in which zero is none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Link(u32);

impl Link {
    pub const NONE: Self = Self(0);

    #[inline(always)]
    pub const fn to(id: RequestId) -> Self {
        Self(id.0 + 1)
    }

    #[inline(always)]
    pub fn get(self) -> Option<RequestId> {
        self.0.checked_sub(1).map(RequestId)
    }
}

/// Where a request is in its life.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RequestState {
    /// Its place in the pool is free.
    Vacant,
    /// Some of it has yet to take effect.
    Queued,
    /// It has taken effect, but counters report in order, and an older request has not.
    Done,
}

#[derive(Clone, Copy)]
pub(super) enum RequestEvent {
    Issued,
    /// These lanes took effect.
    Performed(u64),
    Retired,
}

/// What a request asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Work {
    /// A load, store or update.
    Access(Transfer),
    /// A cache instruction. A write-back is queued as lane 0; an invalidation has acted at issue and is only counted.
    Cache(CacheOp),
}

/// A load, store or update in flight.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Transfer {
    /// The instruction.
    pub pc: u32,
    /// What it does.
    pub op: AccessOp,
    /// The segment that it names.
    pub segment: Segment,
    /// Bytes per lane.
    pub bytes: u8,
    /// The caches that it passes by.
    pub skips: Levels,
    /// Whether it is an atomic or volatile read, as a wave uses to wait for another.
    pub polls: bool,
    /// The lanes that take part. One stands for all where they load or store the same bytes.
    pub lanes: u64,
    /// The lanes whose registers get a result.
    pub(super) receivers: u64,
    /// The frame that those registers are in.
    pub(super) frame: u32,
}

impl Transfer {
    #[inline(always)]
    pub(super) fn stride(&self) -> usize {
        stride(self.op, self.bytes.into())
    }
}

/// The bytes that a request carries for each lane. An update has an operand and an expected value.
#[inline(always)]
pub(super) fn stride(op: AccessOp, bytes: usize) -> usize {
    if matches!(op, AccessOp::Update(_)) { 2 * bytes } else { bytes }
}

/// One instruction's request. It takes effect line by line, and counts once.
#[derive(Clone, Copy, Debug)]
pub struct Request {
    state: RequestState,
    /// What it asks for.
    pub work: Work,
    /// Who issued it.
    pub wave: u32,
    /// Its place in the order of issue over all waves, from 1.
    pub ticket: u64,
    /// The lanes that wait in the domain's queue.
    pub vector: u64,
    /// The lanes that wait in the wave's queue for LDS and GDS.
    pub shared: u64,
    /// The first and last byte of `vector` at issue, or of `shared` if that was all.
    pub(super) bounds: [u64; 2],
    /// Whether its lanes follow each other through `bounds` with no gap.
    pub(super) dense: bool,
    /// The counters that it is still on, and those that wait for `vector` and for `shared`.
    pub(super) tokens: Counters,
    pub(super) vector_counters: Counters,
    pub(super) shared_counters: Counters,
    /// The [signature](super::scoreboard::signature) of the registers that it will write.
    pub(super) results: u128,
    pub(super) next_of_wave: Link,
    pub(super) next_in_domain: Link,
    pub(super) previous_in_domain: Link,
}

impl Request {
    /// A free place in the pool.
    pub const VACANT: Self = Self {
        state: RequestState::Vacant,
        work: Work::Cache(CacheOp::at(0)),
        wave: 0,
        ticket: 0,
        vector: 0,
        shared: 0,
        bounds: [0; 2],
        dense: false,
        tokens: Counters::empty(),
        vector_counters: Counters::empty(),
        shared_counters: Counters::empty(),
        results: 0,
        next_of_wave: Link::NONE,
        next_in_domain: Link::NONE,
        previous_in_domain: Link::NONE,
    };

    /// Where it is in its life.
    #[inline(always)]
    pub fn state(&self) -> RequestState {
        self.state
    }

    /// Whether it may change what others read.
    #[inline(always)]
    pub fn writes(&self) -> bool {
        !matches!(self.work, Work::Access(Transfer { op: AccessOp::Load, .. }))
    }

    /// Whether its lanes lie side by side in memory.
    #[inline(always)]
    pub fn is_dense(&self) -> bool {
        self.dense
    }

    /// The addresses that its lanes lie among.
    #[inline(always)]
    pub fn bounds(&self) -> Range<u64> {
        self.bounds[0]..self.bounds[1] + 1
    }

    /// The one place where the state changes.
    #[inline(always)]
    pub(super) fn handle(&mut self, event: RequestEvent) {
        use {RequestEvent::*, RequestState::*};
        if let Performed(lanes) = event {
            self.vector &= !lanes;
            self.shared &= !lanes;
        }
        self.state = match (self.state, event) {
            (Vacant, Issued) | (Queued, Performed(_)) if self.vector | self.shared == 0 => Done,
            (Vacant, Issued) | (Queued, Performed(_)) => Queued,
            (Done, Retired) => Vacant,
            // A request is issued once, and retires only when it is done.
            (state, _) => state,
        };
    }

    /// The counters on which it cannot report yet.
    #[inline(always)]
    pub(super) fn unfinished(&self) -> Counters {
        self.vector_counters.when(self.vector != 0) | self.shared_counters.when(self.shared != 0)
    }
}

/// Those of `lanes` that follow each other in memory too, as ranges of lanes. In a `dense` request all do.
#[inline(always)]
pub(super) fn runs(dense: bool, addresses: &[u64], bytes: u8, mut lanes: u64) -> impl Iterator<Item = Range<usize>> {
    core::iter::from_fn(
        #[inline(always)]
        move || {
            let start = set_bits(lanes).next()?;
            let neighbours = start + (lanes >> start).trailing_ones() as usize;
            let follows = |&lane: &usize| addresses[lane] == addresses[lane - 1] + u64::from(bytes);
            let end = if dense { neighbours } else { start + 1 + (start + 1..neighbours).take_while(follows).count() };
            lanes &= (u64::MAX << 1) << (end - 1);
            Some(start..end)
        },
    )
}
