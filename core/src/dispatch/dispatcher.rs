//! Hands out workgroups in order, as wave slots and LDS allow.

use super::{LdsChunk, LdsPool};
use crate::launch::Launch;
use crate::shape::Shape;

/// What is in use on one compute unit, or workgroup processor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Unit {
    waves: u32,
    lds: LdsPool,
}

/// A workgroup's claim on a unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Placement {
    /// The workgroup's number in dispatch order, in which x varies fastest.
    pub workgroup: u64,
    /// The unit.
    pub unit: u32,
    /// Its LDS there.
    pub lds: LdsChunk,
}

/// The dispatcher of one launch.
#[derive(Debug)]
pub struct Dispatcher<'a> {
    shape: Shape,
    units: &'a mut [Unit],
    waves: u32,
    lds_bytes: u32,
    workgroups: u64,
    capacity: u64,
    dispatched: u64,
    retired: u64,
    /// The unit to try first.
    cursor: usize,
    /// The first workgroup that it hands out, and the distance to each next one.
    sequence: (u64, u64),
}

impl<'a> Dispatcher<'a> {
    /// The units that `launch` can occupy.
    pub fn units_needed(shape: &Shape, launch: &Launch<'_>) -> usize {
        launch.grid.workgroup_count().min(shape.units.into()) as usize
    }

    /// The most workgroups of `launch` that are ever resident at a time.
    pub fn most_resident(shape: &Shape, launch: &Launch<'_>) -> u64 {
        let per_unit = shape.occupancy(launch.slot.waves as u32, launch.slot.lds_bytes).workgroups;
        launch.grid.workgroup_count().min(u64::from(per_unit) * u64::from(shape.units))
    }

    /// A dispatcher for a device made of `units`.
    pub fn new(shape: &Shape, launch: &Launch<'_>, units: &'a mut [Unit]) -> Self {
        units.fill(Unit::default());
        let (waves, lds_bytes) = (launch.slot.waves as u32, launch.slot.lds_bytes);
        let capacity = units.len() as u64 * u64::from(shape.occupancy(waves, lds_bytes).workgroups);
        let (workgroups, lds_bytes) = (launch.grid.workgroup_count(), shape.lds_reservation(lds_bytes));
        let (dispatched, retired, cursor, sequence) = (0, 0, 0, (0, 1));
        Self { shape: *shape, units, waves, lds_bytes, workgroups, capacity, dispatched, retired, cursor, sequence }
    }

    /// Makes a new dispatcher that of one of several `dies`, which are dealt the workgroups in turn.
    pub fn of_die(self, die: u32, dies: u32) -> Self {
        let workgroups = self.workgroups.saturating_sub(die.into()).div_ceil(dies.into());
        Self { workgroups, sequence: (die.into(), dies.into()), ..self }
    }

    /// Makes a new dispatcher keep at most `workgroups` resident.
    pub fn holding(self, workgroups: u64) -> Self {
        Self { capacity: self.capacity.min(workgroups), ..self }
    }

    /// Places the next workgroup on the next unit, round-robin, that has room for it.
    #[inline]
    pub fn dispatch(&mut self) -> Option<Placement> {
        if !self.can_dispatch() {
            return None;
        }
        let count = self.units.len();
        let (index, lds) = (self.cursor..self.cursor + count).find_map(|index| {
            let index = if index < count { index } else { index - count };
            let unit = &mut self.units[index];
            let waves = Some(unit.waves + self.waves).filter(|&waves| waves <= self.shape.waves_per_unit)?;
            let lds = unit.lds.reserve(&self.shape, self.lds_bytes)?;
            unit.waves = waves;
            Some((index, lds))
        })?;
        self.cursor = index + 1;
        let workgroup = self.sequence.0 + self.dispatched * self.sequence.1;
        self.dispatched += 1;
        Some(Placement { workgroup, unit: index as u32, lds })
    }

    /// Takes back what a finished workgroup held.
    #[inline]
    pub fn retire(&mut self, placement: Placement) {
        let unit = &mut self.units[placement.unit as usize];
        unit.waves -= self.waves;
        unit.lds.reclaim(placement.lds);
        self.retired += 1;
    }

    /// Whether a workgroup is left and there is room for it.
    pub fn can_dispatch(&self) -> bool {
        self.undispatched() > 0 && self.dispatched - self.retired < self.capacity
    }

    /// The workgroups that the device holds at a time.
    pub fn capacity(&self) -> u64 {
        self.capacity
    }

    /// The workgroups that have not been placed yet.
    pub fn undispatched(&self) -> u64 {
        self.workgroups - self.dispatched
    }

    /// The workgroups that have finished.
    pub fn retired(&self) -> u64 {
        self.retired
    }
}
