//! The resources of a device that decide what fits on it.

use bytemuck::{Pod, Zeroable};

/// Lanes per wavefront.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum WaveSize {
    /// 32 lanes.
    Wave32 = 32,
    /// 64 lanes.
    Wave64 = 64,
}

impl WaveSize {
    /// The number of lanes.
    pub const fn lanes(self) -> u32 {
        self as u32
    }
}

/// What a device offers to workgroups.
///
/// A *unit* is what holds one whole workgroup and its LDS: a compute unit, or a workgroup processor on
/// a device in WGP mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Shape {
    /// Units on the whole device.
    pub units: u32,
    /// Waves that one unit holds at a time, over all its SIMDs.
    pub waves_per_unit: u32,
    /// Bytes of LDS in one unit.
    pub lds_per_unit: u32,
    /// The most LDS that one workgroup may ask for, in bytes.
    pub lds_per_workgroup: u32,
    /// LDS is reserved in multiples of this many bytes.
    pub lds_granule: u32,
    /// Bytes of GDS; zero on a device that has none.
    pub gds_bytes: u32,
    /// The most work-items in one workgroup.
    pub max_workgroup_size: u32,
    /// The most 32-bit vector registers that one wave may use. Values beyond them are spilled.
    pub registers_per_wave: u32,
}

/// The resource that stops a unit from holding one more workgroup.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bottleneck {
    /// Every wave slot that a whole workgroup could use is taken.
    WaveSlots,
    /// Too little LDS is left.
    Lds,
}

/// How many workgroups of one launch a unit holds at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Occupancy {
    /// Workgroups per unit.
    pub workgroups: u32,
    /// What keeps it from being higher.
    pub bottleneck: Bottleneck,
}

impl Shape {
    /// The LDS that a workgroup asking for `bytes` takes from its unit.
    pub const fn lds_reservation(&self, bytes: u32) -> u32 {
        bytes.div_ceil(self.lds_granule).saturating_mul(self.lds_granule)
    }

    /// The occupancy of workgroups that have `waves` waves and ask for `lds_bytes` of LDS.
    pub fn occupancy(&self, waves: u32, lds_bytes: u32) -> Occupancy {
        let by_slots = self.waves_per_unit / waves.max(1);
        let by_lds = if lds_bytes > self.lds_per_workgroup {
            0
        } else {
            self.lds_per_unit.checked_div(self.lds_reservation(lds_bytes)).unwrap_or(u32::MAX)
        };
        if by_lds < by_slots {
            Occupancy { workgroups: by_lds, bottleneck: Bottleneck::Lds }
        } else {
            Occupancy { workgroups: by_slots, bottleneck: Bottleneck::WaveSlots }
        }
    }
}
