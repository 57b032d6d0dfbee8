//! Which parts of the device a launch gets, and where each wave sits among them.

use bytemuck::{Pod, Zeroable};

use super::Hardware;
use super::habits::{Habits, Layout};
use super::random::Random;
use crate::dispatch::Dispatcher;
use crate::hierarchy::{Parts, Path, Router, Seat};
use crate::launch::Launch;
use crate::plugin::Part;

/// One ordering domain that waves may be put in.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Spot {
    pub path: Path,
    /// The part of the device that a workgroup with a wave here keeps to.
    span: u16,
    /// Its unit, counted over the whole device.
    pub unit: u16,
}

/// How much of a device a launch can use. A *unit* is as in [`Shape`](crate::shape::Shape).
#[derive(Clone, Copy, Debug)]
pub(super) struct Seating {
    /// The workgroups that can be resident.
    pub resident: u64,
    /// The units that can hold them all, at the fewest and at the most.
    fewest_units: u32,
    most_units: u32,
    /// The units that the waves of one workgroup can use: several if it is split.
    units_per_group: u32,
    compute_units_per_unit: u32,
    domains_per_compute_unit: u32,
}

/// The spots that one run has chosen, in the order of the device.
pub(super) struct Spots<'a> {
    pub all: &'a [Spot],
    /// How many units the dispatcher has.
    pub units: u32,
    per_unit: u32,
    /// Its unit `u` is the chosen one with the number `first + u * stride`, wrapped round.
    first: u32,
    stride: u32,
}

impl Seating {
    pub fn new(hardware: &Hardware<'_>, launch: &Launch<'_>) -> Self {
        let Hardware { machine, shape, topology, .. } = hardware;
        let per_unit = u64::from(shape.occupancy(launch.slot.waves as u32, launch.slot.lds_bytes).workgroups);
        let most_units = Dispatcher::units_needed(shape, launch) as u32;
        let resident = Dispatcher::most_resident(shape, launch);
        let is_split = topology.count(machine.workgroup_span) < shape.units;
        let compute_units = topology.count(Part::ComputeUnit);
        Self {
            resident,
            fewest_units: resident.div_ceil(per_unit) as u32,
            most_units,
            units_per_group: if is_split { launch.slot.waves as u32 } else { 1 },
            compute_units_per_unit: compute_units / shape.units,
            domains_per_compute_unit: topology.count(machine.ordering_domain).div_ceil(compute_units),
        }
    }

    pub fn most_spots(&self, hardware: &Hardware<'_>) -> u32 {
        self.chosen_units(hardware, self.most_units) * self.spots_per_unit()
    }

    pub fn most_parts(&self, hardware: &Hardware<'_>) -> Parts {
        let most = |part| hardware.topology.count(part).min(self.most_spots(hardware));
        let mut parts = Parts { domains: most(hardware.machine.ordering_domain), ..Parts::default() };
        for (count, level) in parts.caches.iter_mut().zip(&hardware.machine.levels) {
            *count = most(level.shared_by);
        }
        parts
    }

    /// Chooses units, and writes their spots to `table`.
    pub fn choose<'a>(
        &self,
        hardware: &Hardware<'_>,
        habits: &Habits,
        random: &mut Random,
        table: &'a mut [Spot],
    ) -> Spots<'a> {
        let spare = self.most_units - self.fewest_units;
        let units = if habits.crowded { self.fewest_units + random.below(spare / 2 + 1) } else { self.most_units };
        let (all, wanted, per_unit) = (hardware.shape.units, self.chosen_units(hardware, units), self.spots_per_unit());
        let layout = if self.units_per_group > 1 && units == 1 { Layout::Together } else { habits.layout };
        let offset = match layout {
            Layout::Apart => random.below(all / wanted),
            Layout::Together => random.below(all - wanted + 1),
            Layout::Scattered => 0,
        };
        let (mut router, mut next) = (Router::new(hardware.machine, hardware.topology), 0);
        let table = &mut table[..(wanted * per_unit) as usize];
        for (spots, index) in table.chunks_mut(per_unit as usize).zip(0..) {
            let unit = match layout {
                Layout::Apart => offset + (u64::from(index) * u64::from(all) / u64::from(wanted)) as u32,
                Layout::Together => offset + index,
                Layout::Scattered => (next..all).find(|unit| random.below(all - unit) < wanted - index).unwrap_or(next),
            };
            next = unit + 1;
            for (spot, index) in spots.iter_mut().zip(0..) {
                let compute_unit = unit * self.compute_units_per_unit + index / self.domains_per_compute_unit;
                let simd = index % self.domains_per_compute_unit * 2;
                let span = hardware.topology.locate(hardware.machine.workgroup_span, compute_unit, simd) as u16;
                *spot = Spot { path: router.route(Seat { device: 0, compute_unit, simd }), span, unit: unit as u16 };
            }
        }
        let start = if habits.shuffled { 1 + random.below(wanted) } else { 1 };
        let stride = (start..).find(|&stride| coprime(stride, wanted)).unwrap_or(1);
        Spots { all: table, units, per_unit, first: random.below(wanted), stride }
    }

    fn chosen_units(&self, hardware: &Hardware<'_>, units: u32) -> u32 {
        units.saturating_mul(self.units_per_group).min(hardware.shape.units)
    }

    fn spots_per_unit(&self) -> u32 {
        self.compute_units_per_unit * self.domains_per_compute_unit
    }
}

impl<'a> Spots<'a> {
    /// The spots that the waves of a workgroup may have, if the dispatcher has put it on `unit`.
    pub fn around(&self, unit: u32, random: &mut Random) -> &'a [Spot] {
        let chosen = self.all.len() as u64 / u64::from(self.per_unit);
        let unit = ((u64::from(self.first) + u64::from(unit) * u64::from(self.stride)) % chosen) as u32;
        let span = self.all[(unit * self.per_unit + random.below(self.per_unit)) as usize].span;
        let start = self.all.partition_point(|spot| spot.span < span);
        &self.all[start..self.all.partition_point(|spot| spot.span <= span)]
    }
}

fn coprime(a: u32, b: u32) -> bool {
    if b == 0 { a == 1 } else { coprime(b, a % b) }
}
