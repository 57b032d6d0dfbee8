//! What stays the same while a model runs.

use core::ops::Range;

use heapless::Vec;

use super::request::stride;
use super::{Geometry, MAX_LINE_BYTES, Parts};
use crate::launch::{Launch, SlotLayout};
use crate::legalizer::{Counters, Explicit, Sequence};
use crate::plugin::{MAX_LEVELS, Machine, Traffic};

/// A launch, with what its memory operations have become.
#[derive(Clone, Copy, Debug)]
pub struct Program<'a> {
    /// The kernel and its arguments.
    pub launch: Launch<'a>,
    /// One for each of the kernel's [`orders`](crate::kernel::KernelParts::orders). They need not come from the
    /// legalizer.
    pub sequences: &'a [Sequence],
    /// What each [`Instruction::Explicit`](crate::kernel::Instruction::Explicit) does.
    pub explicit: &'a [Explicit],
}

impl Program<'_> {
    /// Lets `programs` be mixed in workgroups of up to `waves` waves, as
    /// [`Model::start_threads`](super::Model::start_threads) does.
    pub fn share_workgroups(programs: &mut [Self], waves: usize) {
        let widest = |size: fn(&SlotLayout) -> usize| programs.iter().map(|p| size(&p.launch.slot)).max().unwrap_or(0);
        let slot = SlotLayout {
            waves,
            lds_bytes: widest(|slot| slot.lds_bytes as usize) as u32,
            register_chunks: widest(|slot| slot.register_chunks),
            stack_chunks: widest(|slot| slot.stack_chunks),
        };
        programs.iter_mut().for_each(|program| program.launch.slot = slot);
    }
}

/// How much a model holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dimensions {
    /// Workgroups at a time.
    pub groups: usize,
    /// The lanes that a wave may have.
    pub lanes: usize,
    /// Requests in flight, over all waves. A wave that finds no room [waits](super::Hold::Storage).
    pub requests: usize,
    /// The queues and caches that waves use.
    pub parts: Parts,
    /// The size of a line at every level: a power of two, at most [`MAX_LINE_BYTES`].
    pub line_bytes: usize,
    /// The caches of each of the machine's levels. With none at all, nothing is ever stale.
    pub levels: Vec<Geometry, MAX_LEVELS>,
}

/// A machine, and the programs that run on it.
#[derive(Clone, Debug)]
pub struct Setup<'a> {
    pub(super) machine: &'a Machine,
    pub(super) programs: &'a [Program<'a>],
    pub(super) fine: &'a [Range<u64>],
    pub(super) dimensions: Dimensions,
    pub(super) slot: SlotLayout,
    /// The most bytes that a request carries for one lane.
    pub(super) lane_bytes: usize,
    pub(super) load_counters: Counters,
    pub(super) store_counters: Counters,
    pub(super) share_counters: Counters,
}

impl<'a> Setup<'a> {
    /// `fine` lists the addresses of fine-grained memory, which no write-back cache holds.
    ///
    /// # Panics
    /// If there is no program, if programs differ in their [`SlotLayout`], or if `dimensions` breaks its own rules.
    pub fn new(
        machine: &'a Machine,
        programs: &'a [Program<'a>],
        fine: &'a [Range<u64>],
        dimensions: Dimensions,
    ) -> Self {
        let slot = programs[0].launch.slot;
        assert!(programs.iter().all(|p| p.launch.slot == slot));
        assert!(dimensions.line_bytes.is_power_of_two() && dimensions.line_bytes <= MAX_LINE_BYTES);
        assert!(dimensions.levels.is_empty() || dimensions.levels.len() == machine.levels.len());
        assert!(dimensions.levels.iter().all(|level| level.sets > 0 && level.ways > 0) && dimensions.requests > 0);
        let accesses = programs.iter().flat_map(|program| program.launch.kernel.accesses);
        Self {
            machine,
            programs,
            fine,
            dimensions,
            slot,
            lane_bytes: accesses.map(|access| stride(access.op, access.bytes())).max().unwrap_or(0),
            load_counters: machine.counters_of(Traffic::LOAD),
            store_counters: machine.counters_of(Traffic::STORE),
            share_counters: machine.counters_of(Traffic::DATA_SHARE),
        }
    }

    /// The hardware.
    pub fn machine(&self) -> &'a Machine {
        self.machine
    }

    /// How much the model holds.
    pub fn dimensions(&self) -> &Dimensions {
        &self.dimensions
    }

    /// Wave `index` of the workgroup in slot `group` has the number `group * waves_per_group + index`.
    pub fn waves_per_group(&self) -> usize {
        self.slot.waves
    }
}
