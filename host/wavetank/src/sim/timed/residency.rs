//! How many workgroups a unit holds, once registers count too.

use std::fmt::{self, Display};

use serde::Serialize;
use wavetank_core::launch::SlotLayout;
use wavetank_core::shape::{Bottleneck, Shape};

use crate::sim::Program;

/// What keeps a unit from holding one more workgroup.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs)]
pub enum Scarcity {
    WaveSlots,
    Lds,
    Registers,
}

impl Display for Scarcity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::WaveSlots => "wave slots",
            Self::Lds => "LDS",
            Self::Registers => "registers",
        })
    }
}

/// What fits on a compute unit, or on a workgroup processor in WGP mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Residency {
    /// Workgroups at a time.
    pub workgroups: u32,
    /// Their waves.
    pub waves: u32,
    /// The waves that it has slots for.
    pub wave_slots: u32,
    /// What keeps `workgroups` from being higher.
    pub limit: Scarcity,
    /// The vector registers that each wave reserves.
    pub registers: u32,
    /// The LDS that each workgroup reserves.
    pub lds_bytes: u32,
}

impl Residency {
    pub(super) fn of(program: &Program, slot: &SlotLayout) -> Self {
        let (config, shape, waves) = (program.device().config(), program.shape(), slot.waves as u32);
        let (stated, granule) = (config.timing.registers.per_wave, config.timing.registers.granule);
        let used = if stated > 0 { stated } else { program.lowered().registers };
        let registers = used.max(1).next_multiple_of(granule);
        let per_simd = config.compute_unit.vgprs_per_simd.bytes() / (registers * 4 * program.mode().wave_size.lanes());
        let simds = shape.waves_per_unit / config.compute_unit.waves_per_simd;
        // A compiler keeps to the registers that let one workgroup run.
        let by_registers = (per_simd * simds / waves).max(1);
        let others = shape.occupancy(waves, slot.lds_bytes);
        let (workgroups, limit) = match others.bottleneck {
            _ if by_registers < others.workgroups => (by_registers, Scarcity::Registers),
            Bottleneck::Lds => (others.workgroups, Scarcity::Lds),
            Bottleneck::WaveSlots => (others.workgroups, Scarcity::WaveSlots),
        };
        let (wave_slots, lds_bytes) = (shape.waves_per_unit, shape.lds_reservation(slot.lds_bytes));
        Self { workgroups, waves: workgroups * waves, wave_slots, limit, registers, lds_bytes }
    }

    /// The device's shape, with only the wave slots that can be used.
    pub(super) fn shape(&self, program: &Program) -> Shape {
        Shape { waves_per_unit: self.waves, ..*program.shape() }
    }
}
