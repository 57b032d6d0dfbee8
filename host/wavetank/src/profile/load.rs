//! How busy each of a device's resources was.

use serde::Serialize;

use crate::sim::{Summary, Timing};

/// The share of a launch for which a resource was busy, where the launch used it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Load {
    /// What it is called.
    pub resource: String,
    /// From 0 to 1.
    pub busy: f64,
}

/// Each resource that did anything, busiest first.
pub(super) fn of(timing: &Timing, summary: &Summary) -> Vec<Load> {
    let (parameters, totals, counters) = (&timing.parameters, &timing.totals, &summary.counters.instructions);
    let (units, topology) = (timing.compute_units, &parameters.topology);
    let simds = units * u64::from(topology.simds_per_compute_unit);
    let pairs = units * u64::from(topology.simds_per_compute_unit.div_ceil(2));
    let levels = &summary.counters.levels;
    let bytes = |level: usize| levels[level].traffic.read_bytes + levels[level].traffic.written_bytes;
    let mut cycles = vec![
        ("vector ALU", counters.vector_cycles, simds),
        ("scalar ALU", counters.scalar_cycles, simds),
        ("LDS banks", counters.lds_cycles, units),
        ("LDS ports", totals.lds_port_cycles, pairs),
        ("busiest atomic unit", totals.atomic_cycles, 1),
        (
            "dispatch",
            totals.waves * u64::from(parameters.dispatch_interval),
            (topology.dies * topology.shader_engines_per_die).into(),
        ),
        (&levels[0].name, totals.first_level_cycles, timing.caches[0]),
        ("memory", parameters.memory.bandwidth.cycles(bytes(levels.len() - 1)), 1),
    ];
    for (level, cache) in parameters.caches.iter().enumerate().skip(1) {
        cycles.push((&levels[level].name, cache.bandwidth.cycles(bytes(level)), timing.caches[level]));
    }
    let load = |(resource, cycles, count): (&str, u64, u64)| Load {
        resource: resource.into(),
        busy: (cycles as f64 / (count as f64 * totals.cycles.max(1) as f64)).min(1.0),
    };
    let mut loads: Vec<_> = cycles.into_iter().filter(|&(_, cycles, _)| cycles > 0).map(load).collect();
    loads.sort_by(|a, b| b.busy.total_cmp(&a.busy));
    loads
}
