//! Where a wave sits, and the queue and caches that this puts between it and memory.

use bytemuck::{Pod, Zeroable};

use crate::plugin::{MAX_LEVELS, Machine};
use crate::topology::Topology;

/// Where one wave runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Seat {
    /// The device, counted from 0.
    pub device: u32,
    /// The compute unit of that device.
    pub compute_unit: u32,
    /// The SIMD of that compute unit.
    pub simd: u32,
}

/// A wave's way to memory. Only the parts that a launch occupies have a number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Path {
    /// The ordering domain, whose queue it shares.
    pub domain: u32,
    /// Its cache at each level.
    pub caches: [u32; MAX_LEVELS],
}

impl Path {
    /// Its cache at `level`.
    #[inline(always)]
    pub fn cache(&self, level: usize) -> CacheId {
        CacheId { level: level as u8, index: self.caches[level] }
    }
}

/// One cache.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CacheId {
    /// An index into [`Machine::levels`].
    pub level: u8,
    /// Its number in that level, as in a [`Path`].
    pub index: u32,
}

/// How many queues and caches there are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Parts {
    /// Ordering domains.
    pub domains: u32,
    /// Caches at each level.
    pub caches: [u32; MAX_LEVELS],
}

/// Numbers the parts that some seats occupy.
#[derive(Clone, Debug)]
pub struct Router<'a> {
    machine: &'a Machine,
    topology: Topology,
    last: Option<Seat>,
    parts: Parts,
}

impl<'a> Router<'a> {
    /// A router for any number of equal devices.
    pub fn new(machine: &'a Machine, topology: Topology) -> Self {
        Self { machine, topology, last: None, parts: Parts::default() }
    }

    /// The path from `seat`.
    ///
    /// # Panics
    /// If seats do not come in ascending order. They may repeat.
    pub fn route(&mut self, seat: Seat) -> Path {
        let last = self.last.replace(seat);
        assert!(last <= Some(seat), "seats must ascend");
        let number = |part, count: &mut u32| {
            let locate = |seat: Seat| (seat.device, self.topology.locate(part, seat.compute_unit, seat.simd));
            *count += u32::from(last.map(locate) != Some(locate(seat)));
            *count - 1
        };
        let domain = number(self.machine.ordering_domain, &mut self.parts.domains);
        let mut caches = [0; MAX_LEVELS];
        for (index, level) in self.machine.levels.iter().enumerate() {
            caches[index] = number(level.shared_by, &mut self.parts.caches[index]);
        }
        Path { domain, caches }
    }

    /// The parts on all paths so far.
    pub fn parts(&self) -> Parts {
        self.parts
    }
}
