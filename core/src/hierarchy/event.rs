//! What a model tells whoever listens.

use super::{CacheId, Request, Transfer, Transition};
use crate::kernel::{BarrierHalf, Segment};
use crate::legalizer::CacheOp;

/// Hears what happens in a model. `()` hears nothing.
pub trait Listener {
    /// Something happened.
    fn hear(&mut self, event: &Event<'_>);

    /// Whether to hear [`Event::Performed`] and [`Event::Stale`] for an access that is about to take effect. They
    /// cost a search of the queues.
    fn follows(&mut self, request: &Request) -> bool;
}

impl Listener for () {
    fn hear(&mut self, _: &Event<'_>) {}

    fn follows(&mut self, _: &Request) -> bool {
        false
    }
}

/// Something that happened.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    /// A transition is about to be applied. Applying the same ones to a new model repeats the run.
    Picked(&'a Transition),
    /// A wave issued a cache instruction.
    Cache {
        /// The wave.
        wave: u32,
        /// The instruction.
        op: CacheOp,
    },
    /// A wave is about to run a barrier, or one half of it.
    Barrier {
        /// The wave.
        wave: u32,
        /// The half.
        half: BarrierHalf,
        /// The [ticket](Request::ticket) of the last request that any wave issued before it.
        issued: u64,
    },
    /// Some bytes of an access took effect.
    Performed(Performed<'a>),
    /// A read is about to return something other than the newest value.
    Stale(&'a Stale),
}

/// Bytes that an access read or wrote. In global memory they lie in one line.
#[derive(Clone, Copy, Debug)]
pub struct Performed<'a> {
    /// Whose access it is.
    pub wave: u32,
    /// The access.
    pub transfer: &'a Transfer,
    /// The segment that the address is in.
    pub segment: Segment,
    /// The address of the first.
    pub address: u64,
    /// What a store wrote, or what a load or update found.
    pub bytes: &'a [u8],
    /// The cache that a store stopped in, or the farthest that a read needed; none for memory or a data share.
    pub cache: Option<CacheId>,
}

/// A read that misses a write which some wave has already issued. Only the first such lane of a request is reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stale {
    /// The reading wave.
    pub wave: u32,
    /// Its workgroup's position in the grid.
    pub workgroup: [u32; 3],
    /// The reading work-item's position in that.
    pub workitem: [u32; 3],
    /// The instruction.
    pub pc: u32,
    /// The segment that the address is in.
    pub segment: Segment,
    /// The address of the lane's first byte.
    pub address: u64,
    /// Where the write is stuck.
    pub cause: Cause,
}

/// Why a read misses a write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cause {
    /// This cache on the reader's path holds an old copy.
    OldCopy(CacheId),
    /// This cache, which is not on the reader's path, has not written the new value back.
    Unwritten(CacheId),
    /// A store or update is still in its queue.
    Queued {
        /// Its wave.
        wave: u32,
        /// Its instruction.
        pc: u32,
    },
}
