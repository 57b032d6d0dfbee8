//! From a config to the figures that the core takes.

use wavetank_core::shape::WaveSize;
use wavetank_core::timed::{Bandwidth, CacheParameters, Floors, LdsParameters, MemoryParameters, Parameters};

use crate::device::{Cache, Config, LaneGroups};
use crate::sim::Program;

const SCALAR_LINE_BYTES: u32 = 64;
const SCALAR_WAYS: u32 = 4;
/// For a cache whose config does not say.
const USUAL_WAYS: u32 = 16;
const MAX_MEMORY_BANKS: u64 = 1 << 16;

/// The figures for a launch of `program` that can touch `footprint` bytes.
pub fn of(program: &Program, footprint: u64) -> Parameters {
    let (device, config) = (program.device(), program.device().config());
    let timing = &config.timing;
    let mut line_bytes = 0;
    let levels = device.caches().map(|(_, cache)| cache).chain(&config.last_level_cache).enumerate();
    let caches = levels.map(|(level, cache)| {
        line_bytes = cache.line.bytes().max(line_bytes);
        cache_parameters(cache, line_bytes, usual_speed(config, level))
    });
    let caches = caches.collect();

    let (floors, tlb) = (&timing.floors, &timing.tlb);
    Parameters {
        topology: device.topology(),
        issue_period: timing.issue.period,
        dispatch_interval: timing.launch.wave_interval,
        dispatch_latency: timing.launch.workgroup_latency,
        barrier_latency: timing.issue.barrier,
        gather_lanes: timing.vector.gather_lanes,
        write_bytes: timing.vector.write_request.bytes(),
        store_latency: timing.vector.store_latency,
        in_flight: timing.vector.in_flight,
        in_order: timing.vector.in_order,
        invalidate_cycles: timing.vector.invalidate,
        atomic_units: timing.atomics.units,
        atomic_interval: timing.atomics.interval,
        floors: Floors {
            global: floors.global,
            private: floors.private,
            spill: floors.spill,
            read_only: floors.read_only,
            lds: floors.lds,
            global_atomic: floors.global_atomic,
        },
        lds: lds(config, program.mode().wave_size),
        caches,
        warm: timing.launch.warm && config.last_level_cache.is_some_and(|last| footprint <= last.size.bytes().into()),
        scalar_cache: scalar_cache(config),
        scalar_cache_sharers: config.scalar_cache.map_or(1, |cache| cache.compute_units),
        tlb: (tlb.entries > 0)
            .then(|| sized(tlb.entries, tlb.page.bytes(), u32::MAX, tlb.latency, Bandwidth::new(1, 1))),
        memory: memory(config, line_bytes),
    }
}

fn lds(config: &Config, wave_size: WaveSize) -> LdsParameters {
    let (timing, banks) = (&config.timing.lds, config.lds.banks);
    let phases = |groups: [&Option<LaneGroups>; 4]| {
        std::array::from_fn(|index| {
            let usual = LaneGroups::filling(banks, 4 * (index as u32 + 1));
            groups[index].as_ref().unwrap_or(&usual).phases(wave_size, banks)
        })
    };
    LdsParameters {
        latency: timing.latency,
        port_bytes: timing.bytes_per_cycle,
        reads: phases([&timing.read_b32, &timing.read_b64, &timing.read_b96, &timing.read_b128]),
        writes: phases([&timing.write_b32, &timing.write_b64, &timing.write_b96, &timing.write_b128]),
    }
}

fn scalar_cache(config: &Config) -> CacheParameters {
    let (timing, lines) =
        (&config.timing.scalar, config.scalar_cache.map_or(0, |cache| cache.size.bytes() / SCALAR_LINE_BYTES));
    sized(lines, SCALAR_LINE_BYTES, SCALAR_WAYS, timing.latency, Bandwidth::new(timing.bytes_per_cycle.into(), 1))
}

/// The latency and bytes per cycle of the cache at `level`, if its config does not say.
fn usual_speed(config: &Config, level: usize) -> (u32, u32) {
    let units = config.topology.compute_units_per_die;
    match level {
        _ if level == config.caches.len() => (450, 24 * units * config.topology.dies),
        _ if level == config.caches.len() - 1 && level > 0 => (250, 24 * units),
        0 => (120, 64),
        _ => (170, 512),
    }
}

fn cache_parameters(cache: &Cache, line_bytes: u32, (latency, bytes_per_cycle): (u32, u32)) -> CacheParameters {
    let bandwidth = Bandwidth::new(cache.bytes_per_cycle.unwrap_or(bytes_per_cycle).into(), 1);
    let (lines, ways) = (cache.size.bytes() / line_bytes, cache.ways.unwrap_or(USUAL_WAYS));
    sized(lines, line_bytes, ways, cache.latency.unwrap_or(latency), bandwidth)
}

fn sized(lines: u32, line_bytes: u32, ways: u32, latency: u32, bandwidth: Bandwidth) -> CacheParameters {
    let lines = lines.max(1);
    CacheParameters { lines, line_bytes, ways: ways.min(lines).min(CacheParameters::MAX_WAYS), latency, bandwidth }
}

fn memory(config: &Config, line_bytes: u32) -> MemoryParameters {
    let timing = &config.timing.memory;
    let bytes_per_microsecond =
        u64::from(config.memory.gigabytes_per_second) * 10 * u64::from(timing.efficiency_percent);
    // It takes this many banks to sustain that.
    let banks = bytes_per_microsecond * u64::from(timing.bank_nanoseconds) / (1000 * u64::from(line_bytes));
    MemoryParameters {
        latency: timing.latency,
        bandwidth: Bandwidth::new(bytes_per_microsecond, config.clock_mhz),
        banks: banks.clamp(1, MAX_MEMORY_BANKS) as u32,
    }
}
