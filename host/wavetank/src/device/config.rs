//! The keys of a device's TOML file. `docs/devices.md` is their manual.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Size, Timing};

/// A device's parameters.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct Config {
    /// The config or file that this one starts from.
    #[serde(default, skip_serializing)]
    pub extends: Option<String>,
    /// One line for people.
    #[serde(default)]
    pub description: String,
    /// The name of its plugin.
    pub generation: String,
    /// LLVM's name for its processor.
    pub processor: String,
    /// The processor that source is compiled for, if clang or the device libraries lack the real one.
    pub compile_for: Option<String>,
    /// The shader clock.
    pub clock_mhz: u32,
    /// How its compute units are grouped.
    pub topology: TopologyConfig,
    /// What each of them holds.
    pub compute_unit: ComputeUnit,
    /// The local data share.
    pub lds: Lds,
    /// The global data share.
    #[serde(default)]
    pub gds: Gds,
    /// The vector caches, under the names that the plugin gives its levels.
    pub caches: BTreeMap<String, Cache>,
    /// The cache for scalar loads.
    pub scalar_cache: Option<SharedCache>,
    /// The cache for code.
    pub instruction_cache: Option<SharedCache>,
    /// The cache in front of memory, which is coherent.
    pub last_level_cache: Option<Cache>,
    /// Device memory.
    pub memory: Memory,
    /// The mode of functions whose attributes do not say.
    #[serde(default)]
    pub mode: ModeConfig,
    /// What the model may assume where AMD's documents are silent.
    #[serde(default)]
    pub assumptions: Assumptions,
    /// What only timed mode needs to know.
    #[serde(default)]
    pub timing: Timing,
}

impl Config {
    /// The processor that source is compiled for.
    pub fn compiled_for(&self) -> &str {
        self.compile_for.as_ref().unwrap_or(&self.processor)
    }
}

/// The `[topology]` table.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct TopologyConfig {
    /// Dies, each with its own L2.
    pub dies: u32,
    /// Compute units on each die.
    pub compute_units_per_die: u32,
    /// Shader engines on each die.
    pub shader_engines_per_die: u32,
    /// Shader arrays in each engine.
    pub shader_arrays_per_engine: u32,
}

/// The `[compute_unit]` table.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct ComputeUnit {
    /// SIMDs in it.
    pub simds: u32,
    /// Wave slots in each SIMD.
    pub waves_per_simd: u32,
    /// The vector register file of each SIMD.
    pub vgprs_per_simd: Size,
    /// The most vector registers that a wave can address.
    pub vgprs_per_wave: u32,
    /// The most work-items in a workgroup.
    pub max_workgroup_size: u32,
}

/// The `[lds]` table.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct Lds {
    /// What a compute unit has. A workgroup processor has twice as much.
    pub per_compute_unit: Size,
    /// The most that a workgroup may ask for.
    pub per_workgroup: Size,
    /// It is reserved in multiples of this.
    pub granule: Size,
    /// Banks, each four bytes wide.
    pub banks: u32,
}

/// The `[gds]` table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct Gds {
    /// Its capacity.
    pub size: Size,
}

/// One cache of a level.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct Cache {
    /// Its capacity.
    pub size: Size,
    /// The size of a line.
    pub line: Size,
    /// Its associativity, where that is known.
    pub ways: Option<u32>,
    /// The cycles from the issue of a load that hits here to the use of its result.
    pub latency: Option<u32>,
    /// What it delivers.
    pub bytes_per_cycle: Option<u32>,
}

/// A read-only cache that neighbouring compute units share.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct SharedCache {
    /// Its capacity.
    pub size: Size,
    /// How many compute units share it.
    pub compute_units: u32,
}

/// The `[memory]` table.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct Memory {
    /// The capacity that programs are told of. The host's own memory is the real limit.
    #[serde(default = "Memory::usual_gibibytes")]
    pub gibibytes: u32,
    /// Peak bandwidth.
    pub gigabytes_per_second: u32,
}

impl Memory {
    /// Its capacity in bytes.
    pub fn bytes(&self) -> u64 {
        u64::from(self.gibibytes) << 30
    }

    fn usual_gibibytes() -> u32 {
        8
    }
}

/// The `[mode]` table. What it leaves out is as LLVM's default for the generation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct ModeConfig {
    /// Lanes per wave: 32 or 64.
    pub wave_size: Option<u32>,
    /// Whether a workgroup keeps to one compute unit of a workgroup processor.
    pub cu_mode: Option<bool>,
    /// Whether a workgroup's waves may run on different compute units.
    pub tgsplit: bool,
    /// Whether a wave waits for each access to complete.
    pub precise_memory: bool,
}

/// The `[assumptions]` table. The first two apply only on generations whose plugin makes them.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct Assumptions {
    /// See [`Features::CUMULATIVE_WAIT`](wavetank_core::plugin::Features::CUMULATIVE_WAIT).
    pub cumulative_wait: bool,
    /// See [`Features::CUMULATIVE_WRITEBACK`](wavetank_core::plugin::Features::CUMULATIVE_WRITEBACK).
    pub cumulative_writeback: bool,
    /// See [`Assumptions::domain_order`](wavetank_core::plugin::Assumptions::domain_order).
    pub domain_order: bool,
    /// See [`Assumptions::skipping_drops_copy`](wavetank_core::plugin::Assumptions::skipping_drops_copy).
    pub skipping_drops_copy: bool,
    /// See [`Assumptions::writeback_waits_for_lds`](wavetank_core::plugin::Assumptions::writeback_waits_for_lds).
    pub writeback_waits_for_lds: bool,
    /// See [`Assumptions::stale_l2`](wavetank_core::plugin::Assumptions::stale_l2).
    pub stale_l2: bool,
}

impl Default for Assumptions {
    fn default() -> Self {
        Self {
            cumulative_wait: true,
            cumulative_writeback: true,
            domain_order: true,
            skipping_drops_copy: true,
            writeback_waits_for_lds: true,
            stale_l2: true,
        }
    }
}
