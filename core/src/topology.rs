//! How a device's compute units are grouped.

use bytemuck::{Pod, Zeroable};

use crate::plugin::Part;

/// The grouping of a device's compute units, which are numbered die by die. No field is zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Topology {
    /// Dies, each with its own L2.
    pub dies: u32,
    /// Compute units on each die; a multiple of `compute_units_per_wgp`.
    pub compute_units_per_die: u32,
    /// Shader engines on each die.
    pub shader_engines_per_die: u32,
    /// Shader arrays in each engine.
    pub shader_arrays_per_engine: u32,
    /// Two on a device that has workgroup processors, else one.
    pub compute_units_per_wgp: u32,
    /// SIMDs in each compute unit.
    pub simds_per_compute_unit: u32,
}

impl Topology {
    /// How many of `part` the device has. Engines and arrays that would have no compute unit do not count.
    pub fn count(&self, part: Part) -> u32 {
        self.dies * self.per_die(part)
    }

    /// Which of the device's `part`s holds SIMD `simd` of compute unit `compute_unit`. Workgroup processors
    /// are shared out among shader arrays as evenly as their number allows.
    pub fn locate(&self, part: Part, compute_unit: u32, simd: u32) -> u32 {
        let wgp = compute_unit / self.compute_units_per_wgp;
        let array = || wgp * self.per_die(Part::ShaderArray) / self.per_die(Part::WorkgroupProcessor);
        match part {
            Part::SimdPair => compute_unit * self.simds_per_compute_unit.div_ceil(2) + simd / 2,
            Part::ComputeUnit => compute_unit,
            Part::WorkgroupProcessor => wgp,
            Part::ShaderArray => array(),
            Part::ShaderEngine => array() * self.per_die(Part::ShaderEngine) / self.per_die(Part::ShaderArray),
            Part::Die => compute_unit / self.compute_units_per_die,
        }
    }

    fn per_die(&self, part: Part) -> u32 {
        let wgps = self.compute_units_per_die / self.compute_units_per_wgp;
        match part {
            Part::SimdPair => self.compute_units_per_die * self.simds_per_compute_unit.div_ceil(2),
            Part::ComputeUnit => self.compute_units_per_die,
            Part::WorkgroupProcessor => wgps,
            Part::ShaderArray => wgps.min(self.shader_engines_per_die * self.shader_arrays_per_engine),
            Part::ShaderEngine => wgps.min(self.shader_engines_per_die),
            Part::Die => 1,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn every_part_is_used_and_lies_in_one_wider_part() {
        use Part::*;
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let compute_units_per_wgp = random.u32(1..=2);
            let topology = Topology {
                dies: random.u32(1..5),
                compute_units_per_die: random.u32(1..20) * compute_units_per_wgp,
                shader_engines_per_die: random.u32(1..7),
                shader_arrays_per_engine: random.u32(1..4),
                compute_units_per_wgp,
                simds_per_compute_unit: random.u32(1..5),
            };
            for parts in [SimdPair, ComputeUnit, WorkgroupProcessor, ShaderArray, ShaderEngine, Die, Die].windows(2) {
                let mut parents = BTreeMap::new();
                for unit in 0..topology.count(ComputeUnit) {
                    for simd in 0..topology.simds_per_compute_unit {
                        let [child, parent] = [parts[0], parts[1]].map(|part| topology.locate(part, unit, simd));
                        assert_eq!(*parents.entry(child).or_insert(parent), parent, "{parts:?} of {topology:?}");
                    }
                }
                assert!(parents.into_keys().eq(0..topology.count(parts[0])), "{:?} of {topology:?}", parts[0]);
            }
        }
    }
}
