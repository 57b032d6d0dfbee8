//! The storage that a model borrows.

use super::caches::Caches;
use super::queues::Queues;
use super::{Port, Request, Setup};
use crate::fast::Resident;
use crate::kernel::Chunk;
use crate::wave::Wavefront;

/// The length of each table of a [`Storage`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sizes {
    /// Of `groups`.
    pub groups: usize,
    /// Of `waves` and of `ports`.
    pub waves: usize,
    /// Of `requests`.
    pub requests: usize,
    /// Of `chunks`.
    pub chunks: usize,
}

impl Sizes {
    /// The bytes of all tables.
    pub const fn bytes(&self) -> usize {
        let records = self.groups * size_of::<Resident>()
            + self.waves * (size_of::<Wavefront>() + size_of::<Port>())
            + self.requests * size_of::<Request>();
        self.chunks.saturating_mul(size_of::<Chunk>()).saturating_add(records)
    }
}

/// All that changes in a model, but for global memory. At first every record is `VACANT` and every chunk zero.
#[derive(Debug)]
pub struct Storage<'a> {
    /// The resident workgroups.
    pub groups: &'a mut [Resident],
    /// Their waves.
    pub waves: &'a mut [Wavefront],
    /// What each wave has in flight.
    pub ports: &'a mut [Port],
    /// The pool of requests.
    pub requests: &'a mut [Request],
    /// Registers, LDS, the data of requests, and the caches.
    pub chunks: &'a mut [Chunk],
}

impl Setup<'_> {
    /// The storage that a model needs.
    pub fn sizes(&self) -> Sizes {
        let groups = self.dimensions.groups;
        Sizes {
            groups,
            waves: groups * self.slot.waves,
            requests: self.dimensions.requests,
            chunks: groups
                .saturating_mul(self.slot.chunks())
                .saturating_add(Queues::chunks(self) + Caches::chunks(self)),
        }
    }
}
