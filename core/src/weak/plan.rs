//! What a weak run is asked to do, and the storage that this takes.

use core::ops::Range;

use super::run::Run;
use super::seating::Seating;
use crate::dispatch::Dispatcher;
use crate::hierarchy::{Dimensions, Geometry, MAX_LINE_BYTES, Program, Setup, Sizes};
use crate::memory::AddressSpace;
use crate::plugin::{MAX_LEVELS, Machine};
use crate::shape::Shape;
use crate::topology::Topology;

/// A device, in the mode of one kernel.
#[derive(Clone, Copy, Debug)]
pub struct Hardware<'a> {
    /// Its memory system.
    pub machine: &'a Machine,
    /// What it offers to workgroups.
    pub shape: Shape,
    /// How its compute units are grouped.
    pub topology: Topology,
    /// The capacity of one cache at each level.
    pub cache_bytes: [u32; MAX_LEVELS],
    /// The longest line of any level; a power of two.
    pub line_bytes: u32,
}

/// How much reordering the memory system does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Memory {
    /// All that the model allows.
    #[default]
    Weak,
    /// None: there are no caches, and requests take effect as they are issued. Only the order of waves varies.
    Sequential,
}

/// Bounds on the storage of a run. Smaller ones give another run, which is as legal but finds less.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Room {
    /// Resident workgroups. If workgroups wait for more than these, the run ends with
    /// [`Stop::OutOfSlots`](crate::fast::Stop::OutOfSlots).
    pub workgroups: u32,
    /// Requests in flight.
    pub requests: u32,
    /// Lines in one cache.
    pub cache_lines: u32,
}

impl Default for Room {
    fn default() -> Self {
        Self { workgroups: u32::MAX, requests: 1024, cache_lines: 4096 }
    }
}

/// The choices of a weak run.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// Stands for every choice of the scheduler.
    pub seed: u64,
    /// How weak the memory system is.
    pub memory: Memory,
    /// The instructions whose accesses the scheduler should concentrate on.
    ///
    /// Each seed holds some of them back for as long as it can, makes the waves late that are about to issue some, and
    /// has every cache fetch their lines before they are written. Half of all seeds let every other request through.
    pub aim: &'a [u32],
    /// How much storage to use.
    pub room: Room,
    /// The addresses of fine-grained memory.
    pub fine: &'a [Range<u64>],
}

/// A launch, sized for a weak run.
#[derive(Clone, Debug)]
pub struct Plan<'a> {
    pub(super) hardware: Hardware<'a>,
    pub(super) program: &'a Program<'a>,
    pub(super) options: Options<'a>,
    pub(super) seating: Seating,
    pub(super) setup: Setup<'a>,
}

impl<'a> Plan<'a> {
    /// Sizes the model from the units that the launch can occupy and the lines that `space` has. The seed and the
    /// aim make no difference to the storage.
    pub fn new(
        hardware: Hardware<'a>,
        program: &'a Program<'a>,
        space: &AddressSpace<'_>,
        options: Options<'a>,
    ) -> Self {
        Self::for_addresses(hardware, program, space.regions.iter().map(|region| region.addresses()), options)
    }

    /// The same for a space that has yet to be made, whose regions will have these `addresses`.
    pub(crate) fn for_addresses(
        hardware: Hardware<'a>,
        program: &'a Program<'a>,
        addresses: impl Iterator<Item = Range<u64>>,
        options: Options<'a>,
    ) -> Self {
        const WAYS: u32 = 4;
        /// Enough for one wave to fill a counter.
        const REQUESTS_PER_WAVE: u64 = 64;
        /// The lines of all caches of a level, and of one at the least. More would outgrow the host's own caches.
        const LINES_PER_LEVEL: u32 = 8192;
        const FEWEST_LINES: u32 = 32;
        let (launch, room) = (&program.launch, options.room);
        let seating = Seating::new(&hardware, launch);
        let groups = seating.resident.min(room.workgroups.max(1).into());

        let line_bytes = hardware.line_bytes.min(MAX_LINE_BYTES as u32);
        let lines_of =
            |addresses: Range<u64>| addresses.end.div_ceil(line_bytes.into()) - addresses.start / u64::from(line_bytes);
        let reachable: u64 = addresses.map(lines_of).sum();
        let parts = seating.most_parts(&hardware);
        let geometry = |(bytes, caches): (u32, u32)| {
            let share = (LINES_PER_LEVEL / caches).max(FEWEST_LINES);
            // Twice the lines that there are keep sets from overflowing by chance.
            let lines = (2 * reachable).min((bytes / line_bytes).min(room.cache_lines).min(share).into());
            Geometry { sets: (lines as u32).div_ceil(WAYS).max(1), ways: WAYS }
        };
        let levels = if options.memory == Memory::Weak { hardware.machine.levels.len() } else { 0 };
        let dimensions = Dimensions {
            groups: groups as usize,
            lanes: launch.grid().workgroup_size().min(launch.kernel.wave_size.lanes().into()) as usize,
            requests: (groups * launch.slot.waves as u64 * REQUESTS_PER_WAVE).min(room.requests.max(1).into()) as usize,
            parts,
            line_bytes: line_bytes as usize,
            levels: hardware.cache_bytes.into_iter().zip(parts.caches).take(levels).map(geometry).collect(),
        };
        let setup = Setup::new(hardware.machine, core::slice::from_ref(program), options.fine, dimensions);
        Self { hardware, program, options, seating, setup }
    }

    /// The storage that a run needs, besides its [`units`](Self::units).
    pub fn sizes(&self) -> Sizes {
        let sizes = self.setup.sizes();
        Sizes { chunks: sizes.chunks.saturating_add(Run::chunks(self)), ..sizes }
    }

    /// How many [`Unit`](crate::dispatch::Unit)s it needs.
    pub fn units(&self) -> usize {
        Dispatcher::units_needed(&self.hardware.shape, &self.program.launch)
    }

    /// The model that it runs on, to replay a run's transitions.
    pub fn setup(&self) -> &Setup<'a> {
        &self.setup
    }
}
