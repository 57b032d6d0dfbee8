//! Reruns published microbenchmarks in timed mode. `docs/calibration.md` has the results and the sources.

mod bench;
mod experiments;
mod published;

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use serde::Serialize;

use crate::Result;
use crate::compiler::Compiler;
use crate::device::Catalog;
use bench::Bench;
use experiments::Experiment;

/// Published figures of one kind.
#[derive(Clone, Debug, Serialize)]
pub struct Table {
    /// What was measured, and in what unit.
    pub title: &'static str,
    /// The figures.
    pub points: Vec<Point>,
}

/// One published figure.
#[derive(Clone, Debug, Serialize)]
pub struct Point {
    /// The config that stands for the measured device.
    pub device: &'static str,
    /// What was run.
    pub name: String,
    /// What the hardware gave.
    pub published: f64,
    /// What timed mode gives.
    pub simulated: f64,
    /// Whether a figure of a config was taken from this one, so that agreement shows only that the model adds up.
    pub is_input: bool,
    /// The clock that it was measured at, if that is not the config's.
    #[serde(skip)]
    clock_mhz: Option<u32>,
    #[serde(skip)]
    experiment: Experiment,
}

impl Point {
    /// How far the simulation is off, as a share of the published figure.
    pub fn error(&self) -> f64 {
        if self.simulated == self.published { 0.0 } else { (self.simulated - self.published) / self.published.max(1.0) }
    }
}

impl Table {
    /// The median and the largest size of the errors of the points that `counts` accepts, if there are any.
    pub fn errors(&self, counts: impl Fn(&Point) -> bool) -> Option<(f64, f64)> {
        let mut errors: Vec<_> =
            self.points.iter().filter(|point| counts(point)).map(|point| point.error().abs()).collect();
        errors.sort_by(f64::total_cmp);
        let worst = *errors.last()?;
        Some(((errors[errors.len() / 2] + errors[(errors.len() - 1) / 2]) / 2.0, worst))
    }
}

/// Which points to rerun.
#[derive(Clone, Copy, Debug, Default)]
pub struct Selection<'a> {
    /// Only those of these configs, if there are any.
    pub devices: &'a [String],
    /// Leave out those that take seconds, and shorten the streams.
    pub quick: bool,
}

/// Simulates the selected points on the devices of `catalog`. `progress` is told how many are done, and of how many.
pub fn calibrate(
    catalog: &Catalog,
    compiler: &Compiler,
    selection: Selection<'_>,
    progress: impl Fn(u64, u64),
) -> Result<Vec<Table>> {
    let mut tables = published::tables();
    let is_selected =
        |point: &Point| selection.devices.is_empty() || selection.devices.iter().any(|name| name == point.device);
    for table in &mut tables {
        table.points.retain(|point| is_selected(point) && !(selection.quick && point.experiment.is_slow()));
    }
    tables.retain(|table| !table.points.is_empty());

    let all = tables.iter().map(|table| table.points.len() as u64).sum();
    let (mut benches, mut results) = (HashMap::new(), HashMap::new());
    for (point, done) in tables.iter_mut().flat_map(|table| &mut table.points).zip(0..) {
        progress(done, all);
        let bench = match benches.entry(point.device) {
            Entry::Occupied(bench) => bench.into_mut(),
            Entry::Vacant(place) => place.insert(Bench::new(catalog, compiler, point.device, selection.quick)?),
        };
        point.simulated = match results.entry((point.device, point.clock_mhz, point.experiment)) {
            Entry::Occupied(result) => *result.get(),
            Entry::Vacant(place) => *place
                .insert(point.experiment.run(&mut bench.session(point.clock_mhz, point.experiment.is_repeated())?)?),
        };
    }
    Ok(tables)
}
