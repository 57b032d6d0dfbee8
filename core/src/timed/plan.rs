//! The part of a device that a launch occupies, and the storage that it takes to time it.

use bytemuck::{Pod, Zeroable};

use super::access::Units;
use super::agenda::Agenda;
use super::caches::Caches;
use super::echo::{Echo, Suspect};
use super::pace::{COUNTER_DEPTH, Pace, Ready};
use super::parameters::MAX_CACHES;
use super::{Parameters, Route, Tally, Weight};
use crate::carve::chunks_for;
use crate::dispatch::{Unit, Workgroup};
use crate::hierarchy::Program;
use crate::kernel::Chunk;
use crate::legalizer::Counters;
use crate::plugin::{Machine, Part, Traffic};
use crate::shape::Shape;
use crate::wave::Wavefront;

/// The most dies.
pub const MAX_DIES: usize = 32;
/// The most waves that can be resident at a time.
pub const MAX_WAVES: usize = 1 << 24;

/// What a wave shares with others. Only the parts that the launch occupies have a number.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Seat {
    pub die: u32,
    pub compute_unit: u32,
    pub simd: u32,
    pub simd_pair: u32,
    pub scalar_cache: u32,
    pub caches: [u32; MAX_CACHES],
}

/// The counters that each kind of request is on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Counted {
    pub loads: Counters,
    pub stores: Counters,
    pub shares: Counters,
    pub scalars: Counters,
}

/// A launch on a device.
#[derive(Clone, Copy, Debug)]
pub struct Plan<'a> {
    pub(super) parameters: &'a Parameters,
    pub(super) machine: &'a Machine,
    pub(super) shape: Shape,
    pub(super) program: Program<'a>,
    pub(super) weights: &'a [Weight],
    pub(super) routes: &'a [Route],
    pub(super) counted: Counted,
    /// The units in use on each die.
    pub(super) units_per_die: u32,
    /// The workgroups that a unit holds at a time, or that it is given in all if those are fewer.
    pub(super) groups_per_unit: u32,
}

/// The length of each table of a [`Storage`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Sizes {
    pub units: usize,
    pub groups: usize,
    pub waves: usize,
    pub chunks: usize,
}

/// All that changes in a timed run, but for global memory. At first every record is `VACANT` or its default, and
/// every chunk is zero.
#[derive(Debug)]
pub struct Storage<'a> {
    /// The units that hold workgroups.
    pub units: &'a mut [Unit],
    /// The resident workgroups.
    pub groups: &'a mut [Workgroup],
    /// Their waves.
    pub waves: &'a mut [Wavefront],
    /// Registers, LDS, times and tags.
    pub chunks: &'a mut [Chunk],
    /// One for each instruction of the kernel.
    pub tallies: &'a mut [Tally],
}

impl<'a> Plan<'a> {
    /// `shape` has only the wave slots that the kernel's registers leave. There is a weight for each of the kernel's
    /// instructions, and a route for each of its accesses.
    ///
    /// # Panics
    /// If any of those are missing, if no workgroup fits, or if there are more than [`MAX_DIES`] dies.
    pub fn new(
        parameters: &'a Parameters,
        machine: &'a Machine,
        shape: Shape,
        program: Program<'a>,
        weights: &'a [Weight],
        routes: &'a [Route],
    ) -> Self {
        let (launch, dies) = (&program.launch, parameters.topology.dies);
        assert!(weights.len() == launch.kernel.code.len() && routes.len() == launch.kernel.accesses.len());
        assert!(dies as usize <= MAX_DIES && parameters.caches.len() >= machine.levels.len());
        let groups_per_die = launch.grid.workgroup_count().div_ceil(dies.into());
        let units_per_die = groups_per_die.min((shape.units / dies).into());
        let occupancy = shape.occupancy(launch.slot.waves as u32, launch.slot.lds_bytes).workgroups;
        assert!(occupancy > 0);
        let counted = Counted {
            loads: machine.counters_of(Traffic::LOAD),
            stores: machine.counters_of(Traffic::STORE),
            shares: machine.counters_of(Traffic::DATA_SHARE),
            scalars: machine.counters_of(Traffic::SCALAR),
        };
        let groups_per_unit = groups_per_die.div_ceil(units_per_die).min(occupancy.into()) as u32;
        let units_per_die = units_per_die as u32;
        Self { parameters, machine, shape, program, weights, routes, counted, units_per_die, groups_per_unit }
    }

    /// The storage that a run needs.
    pub fn sizes(&self) -> Sizes {
        let (slot, units) = (&self.program.launch.slot, self.dies() * self.units_per_die as usize);
        let groups = units * self.groups_per_unit as usize;
        let waves = groups * slot.waves;
        let times = chunks_for::<u64>(Agenda::words(waves))
            + chunks_for::<u64>(groups)
            + chunks_for::<Suspect>(groups)
            + chunks_for::<Echo>(waves)
            + chunks_for::<Pace>(waves)
            + chunks_for::<Seat>(waves)
            + chunks_for::<Ready>(waves * self.times_per_wave());
        let chunks =
            groups.saturating_mul(slot.chunks()).saturating_add(times + Units::chunks(self) + Caches::chunks(self));
        Sizes { units, groups, waves, chunks }
    }

    /// A wave has a time for each register, one for all constants, and a table for its counters.
    pub(super) fn times_per_wave(&self) -> usize {
        self.program.launch.slot.register_chunks + 1 + self.machine.counters.len() * COUNTER_DEPTH
    }

    /// The dies that get a workgroup.
    pub fn dies(&self) -> usize {
        self.program.launch.grid.workgroup_count().min(self.parameters.topology.dies.into()) as usize
    }

    fn compute_units_per_unit(&self) -> u32 {
        self.parameters.topology.count(Part::ComputeUnit) / self.shape.units
    }

    fn compute_units_per_die(&self) -> u32 {
        self.units_per_die * self.compute_units_per_unit()
    }

    /// How many of `part` are in use on each die.
    fn per_die(&self, part: Part) -> u32 {
        let topology = &self.parameters.topology;
        topology.locate(part, self.compute_units_per_die() - 1, topology.simds_per_compute_unit - 1) + 1
    }

    /// How many of `part` are in use.
    pub fn count(&self, part: Part) -> usize {
        self.dies() * self.per_die(part) as usize
    }

    /// The caches in use at one of [`Parameters::caches`].
    pub fn caches(&self, level: usize) -> usize {
        self.machine.levels.get(level).map_or(1, |level| self.count(level.shared_by))
    }

    pub(super) fn scalar_caches(&self) -> usize {
        self.dies() * self.compute_units_per_die().div_ceil(self.parameters.scalar_cache_sharers) as usize
    }

    /// The place of a wave: its die, its compute unit there, and its SIMD in that.
    ///
    /// A die's places for workgroups go round its units, and the waves of a unit go round its SIMDs.
    pub fn place(&self, wave: usize) -> [u32; 3] {
        let (waves, simds) = (self.program.launch.slot.waves, self.parameters.topology.simds_per_compute_unit);
        let (group, groups_per_die) = ((wave / waves) as u32, self.units_per_die * self.groups_per_unit);
        let (die, unit, round) =
            (group / groups_per_die, group % self.units_per_die, group % groups_per_die / self.units_per_die);
        let (turn, span) = (round * waves as u32 + (wave % waves) as u32, self.compute_units_per_unit());
        [die, unit * span + turn % span, turn / span % simds]
    }

    /// The unit of `wave`, counted over the whole device.
    pub(super) fn unit(&self, wave: usize) -> u16 {
        let [die, compute_unit, _] = self.place(wave);
        ((die * self.parameters.topology.compute_units_per_die + compute_unit) / self.compute_units_per_unit()) as u16
    }

    pub(super) fn seat(&self, wave: usize) -> Seat {
        let ([die, compute_unit, simd], topology) = (self.place(wave), &self.parameters.topology);
        let number = |part| die * self.per_die(part) + topology.locate(part, compute_unit, simd);
        let sharers = self.parameters.scalar_cache_sharers;
        Seat {
            die,
            compute_unit: number(Part::ComputeUnit),
            simd: number(Part::ComputeUnit) * topology.simds_per_compute_unit + simd,
            simd_pair: number(Part::SimdPair),
            scalar_cache: die * self.compute_units_per_die().div_ceil(sharers) + compute_unit / sharers,
            caches: core::array::from_fn(|level| {
                self.machine.levels.get(level).map_or(0, |level| number(level.shared_by))
            }),
        }
    }
}
