//! What the device says of itself, from its config. It has no textures, and every limit of theirs is zero.

use bytemuck::Zeroable;
use wavetank::device::{Device, processor_version};

use super::device::select;
use crate::ffi::{Out, api};
use crate::{Result, Status};

/// The bits of `hipDeviceArch_t`: all but funnel shifts, surfaces and dynamic parallelism.
const FEATURES: u32 = 0xffff & !(1 << 11 | 1 << 14);
/// What `wall_clock64` counts at, in kilohertz.
const WALL_CLOCK_RATE: i32 = 100_000;
/// Configs give only a bandwidth, which is reported as that of a bus this wide at double data rate.
const BUS_BITS: i32 = 4096;
const ALIGNMENT: usize = 256;

/// `hipDeviceProp_t` from HIP 6 on. Fields that start with `_` stand for runs that stay zero.
#[derive(Zeroable)]
#[repr(C)]
struct Properties {
    name: [u8; 256],
    _identifiers: [u32; 7],
    memory: usize,
    lds_per_block: usize,
    registers_per_block: i32,
    warp_size: i32,
    pitch: usize,
    threads_per_block: i32,
    block: [i32; 3],
    grid: [i32; 3],
    clock_rate: i32,
    constant_memory: usize,
    version: [i32; 2],
    alignments: [usize; 2],
    _overlap: i32,
    units: i32,
    _timeout_and_integrated: [i32; 2],
    maps_host_memory: i32,
    _compute_mode: i32,
    _textures_and_surfaces: [i32; 40],
    _surface_alignment: usize,
    _concurrent_kernels_to_engines: [i32; 7],
    unified_addressing: i32,
    memory_clock_and_bus: [i32; 2],
    l2_bytes: i32,
    _persisting_l2: i32,
    threads_per_unit: i32,
    _stream_priorities: i32,
    l1_caches: [i32; 2],
    lds_per_unit: usize,
    registers_per_unit: i32,
    managed_memory: i32,
    _boards_to_preemption: [i32; 7],
    uses_host_pointers: i32,
    cooperative_launch: i32,
    _multi_device_launch: i32,
    lds_per_block_opt_in: usize,
    _pageable_and_direct_access: [i32; 2],
    blocks_per_unit: i32,
    _policy_window: i32,
    _reserved_lds: usize,
    registers_host_memory: i32,
    _later_features_and_reserved: [i32; 12 + 63 + 32],
    processor: [u8; 256],
    most_lds_per_unit: usize,
    instruction_rate: i32,
    features: u32,
    _flush_registers: [usize; 2],
    _multi_device_to_revision: [i32; 6],
}

/// `hipDeviceProp_t` before HIP 6.
#[derive(Zeroable)]
#[repr(C)]
struct OlderProperties {
    name: [u8; 256],
    memory: usize,
    lds_per_block: usize,
    registers_per_block: i32,
    warp_size: i32,
    threads_per_block: i32,
    block: [i32; 3],
    grid: [i32; 3],
    clock_rate: i32,
    memory_clock_and_bus: [i32; 2],
    constant_memory: usize,
    version: [i32; 2],
    units: i32,
    l2_bytes: i32,
    threads_per_unit: i32,
    _compute_mode: i32,
    instruction_rate: i32,
    features: u32,
    _concurrent_kernels_and_pci: [i32; 4],
    most_lds_per_unit: usize,
    _multi_gpu_board: i32,
    maps_host_memory: i32,
    processor_number: i32,
    processor: [u8; 256],
    _integrated: i32,
    cooperative_launch: i32,
    _multi_device_and_textures: [i32; 8],
    _flush_registers: [usize; 2],
    pitch: usize,
    alignments: [usize; 2],
    _timeout_to_revision: [i32; 9],
    managed_memory: i32,
    _kinds_of_access: [i32; 4],
}

fn text(text: &str) -> [u8; 256] {
    let mut bytes = [0; 256];
    bytes.iter_mut().take(255).zip(text.bytes()).for_each(|(byte, letter)| *byte = letter);
    bytes
}

fn int(value: impl TryInto<i32>) -> i32 {
    value.try_into().unwrap_or(i32::MAX)
}

fn version(device: &Device) -> [i32; 2] {
    processor_version(device.config().compiled_for()).unwrap_or_default().map(int)
}

impl Properties {
    fn of(device: &Device) -> Self {
        let (config, mode) = (device.config(), device.default_mode());
        let (shape, unit) = (device.shape(mode), config.compute_unit);
        let simds = shape.waves_per_unit / unit.waves_per_simd;
        let registers = int(u64::from(simds) * u64::from(unit.vgprs_per_simd.bytes() / 4));
        let (clock_rate, threads) = (int(u64::from(config.clock_mhz) * 1000), int(shape.max_workgroup_size));
        let memory_clock = u64::from(config.memory.gigabytes_per_second) * 1_000_000 / (BUS_BITS as u64 / 4);
        Self {
            name: text(&config.description),
            processor: text(config.compiled_for()),
            version: version(device),
            features: FEATURES,
            units: int(shape.units),
            clock_rate,
            instruction_rate: clock_rate,
            warp_size: int(mode.wave_size.lanes()),
            threads_per_block: threads,
            threads_per_unit: int(shape.waves_per_unit * mode.wave_size.lanes()),
            blocks_per_unit: int(shape.waves_per_unit),
            block: [threads; 3],
            grid: [i32::MAX, 1 << 16, 1 << 16],
            registers_per_block: registers,
            registers_per_unit: registers,
            lds_per_block: shape.lds_per_workgroup as usize,
            lds_per_block_opt_in: shape.lds_per_workgroup as usize,
            lds_per_unit: shape.lds_per_unit as usize,
            most_lds_per_unit: shape.lds_per_unit as usize,
            memory: config.memory.bytes() as usize,
            constant_memory: i32::MAX as usize,
            pitch: i32::MAX as usize,
            alignments: [ALIGNMENT; 2],
            memory_clock_and_bus: [int(memory_clock), BUS_BITS],
            l2_bytes: device.caches().last().map_or(0, |(_, cache)| int(cache.size.bytes())),
            l1_caches: [1; 2],
            maps_host_memory: 1,
            registers_host_memory: 1,
            uses_host_pointers: 1,
            unified_addressing: 1,
            managed_memory: 1,
            cooperative_launch: 1,
            ..Self::zeroed()
        }
    }

    fn older(&self, device: &Device) -> OlderProperties {
        let digits = device.config().compiled_for().trim_start_matches("gfx");
        // HIP spells gfx90a as 910.
        let processor_number = digits.replace("0a", "10").parse().unwrap_or(0);
        macro_rules! copied {
            ($($field:ident)*) => {
                OlderProperties { $($field: self.$field,)* processor_number, ..OlderProperties::zeroed() }
            };
        }
        copied!(
            name memory lds_per_block registers_per_block warp_size threads_per_block block grid clock_rate
            memory_clock_and_bus constant_memory version units l2_bytes threads_per_unit instruction_rate features
            most_lds_per_unit maps_host_memory processor cooperative_launch pitch alignments managed_memory
        )
    }

    /// The value of a `hipDeviceAttribute_t`.
    fn attribute(&self, which: usize, device: &Device) -> Result<i32> {
        Ok(match which {
            3 => self.maps_host_memory,
            4 => self.uses_host_pointers,
            5 => self.clock_rate,
            10 => self.cooperative_launch,
            14 | 20 => self.l1_caches[0],
            19 => self.l2_bytes,
            23 => self.version[0],
            24 => self.managed_memory,
            25 => self.blocks_per_unit,
            26..=28 => self.block[which - 26],
            29..=31 => self.grid[which - 29],
            55 | 56 => self.threads_per_block,
            57 => self.threads_per_unit,
            58 => int(self.pitch),
            59 => self.memory_clock_and_bus[1],
            60 => self.memory_clock_and_bus[0],
            61 => self.version[1],
            63 => self.units,
            71 => self.registers_per_block,
            72 => self.registers_per_unit,
            74 | 75 => int(self.lds_per_block),
            76 | 10002 => int(self.lds_per_unit),
            81 | 82 => int(ALIGNMENT),
            83 => int(self.constant_memory),
            84 => int(self.memory),
            85 => self.unified_addressing,
            87 => self.warp_size,
            90 => self.registers_host_memory,
            10000 => self.instruction_rate,
            10015 => self.units,
            10017 => WALL_CLOCK_RATE,
            10018 => int(device.topology().dies),
            10019 => int(device.config().compute_unit.vgprs_per_wave),
            ..=91 | 10001..=10020 => 0,
            _ => return Err(Status::InvalidValue),
        })
    }
}

api! {
    fn hipGetDevicePropertiesR0600(properties: Out<Properties>, device: i32) {
        properties.set(Properties::of(select(device)?.device()))
    }

    fn hipGetDeviceProperties | hipGetDevicePropertiesR0000(properties: Out<OlderProperties>, device: i32) {
        let device = select(device)?.device();
        properties.set(Properties::of(device).older(device))
    }

    fn hipDeviceGetAttribute(value: Out<i32>, which: u32, device: i32) {
        let device = select(device)?.device();
        value.set(Properties::of(device).attribute(which as usize, device)?)
    }

    fn hipDeviceComputeCapability(major: Out<i32>, minor: Out<i32>, device: i32) {
        let version = version(select(device)?.device());
        major.set(version[0]).and(minor.set(version[1]))
    }
}
