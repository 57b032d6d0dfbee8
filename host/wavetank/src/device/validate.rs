//! Checks that a config makes sense, in itself and for its generation.

use std::ops::RangeInclusive;

use wavetank_core::plugin::{Features, Machine, Plugin, Support};

use super::layers::{Keys, Layer, Layers};
use super::timing::MAX_LATENCY;
use super::{Cache, Config};
use crate::report::listed;
use crate::{Error, Result};

const MIB: u32 = 1 << 20;

/// Every figure is in a range that keeps the simulator's arithmetic and storage bounded.
pub fn figures(config: &Config, keys: &Keys) -> Result<()> {
    let Config { topology, compute_unit, lds, .. } = config;
    let ranges = [
        ("clock_mhz", config.clock_mhz, 1..=100_000),
        ("topology.dies", topology.dies, 1..=32),
        ("topology.compute_units_per_die", topology.compute_units_per_die, 1..=1024),
        ("topology.shader_engines_per_die", topology.shader_engines_per_die, 1..=64),
        ("topology.shader_arrays_per_engine", topology.shader_arrays_per_engine, 1..=16),
        ("compute_unit.simds", compute_unit.simds, 1..=16),
        ("compute_unit.waves_per_simd", compute_unit.waves_per_simd, 1..=64),
        ("compute_unit.vgprs_per_simd", compute_unit.vgprs_per_simd.bytes(), 1024..=16 * MIB),
        ("compute_unit.vgprs_per_wave", compute_unit.vgprs_per_wave, 4..=4096),
        ("compute_unit.max_workgroup_size", compute_unit.max_workgroup_size, 1..=1024),
        ("lds.per_compute_unit", lds.per_compute_unit.bytes(), 0..=16 * MIB),
        ("lds.granule", lds.granule.bytes(), 1..=MIB),
        ("gds.size", config.gds.size.bytes(), 0..=16 * MIB),
        ("memory.gibibytes", config.memory.gibibytes, 1..=1 << 16),
        ("memory.gigabytes_per_second", config.memory.gigabytes_per_second, 1..=1_000_000),
    ];
    for (key, value, range) in ranges.into_iter().chain(config.timing.figures()) {
        within(keys, key, value, range)?;
    }
    power_of_two(keys, "timing.vector.write_request", config.timing.vector.write_request.bytes(), 0..=u32::MAX)?;
    power_of_two(keys, "timing.tlb.page", config.timing.tlb.page.bytes(), 0..=u32::MAX)?;
    power_of_two(keys, "lds.banks", lds.banks, 1..=256)?;
    if u64::from(lds.per_workgroup.bytes()).next_multiple_of(lds.granule.bytes().into()) > lds.per_compute_unit.0.into()
    {
        let message = format!(
            "`lds.per_workgroup` ({}), in granules of {}, does not fit `lds.per_compute_unit` ({})",
            lds.per_workgroup, lds.granule, lds.per_compute_unit
        );
        let place = keys.latest_place(&["lds.per_workgroup", "lds.granule", "lds.per_compute_unit"]);
        return Err(Error::new(message).at(place));
    }
    for (table, shared) in [("scalar_cache", config.scalar_cache), ("instruction_cache", config.instruction_cache)] {
        if let Some(shared) = shared {
            within(keys, &format!("{table}.size"), shared.size.bytes(), 64..=1024 * MIB)?;
            within(keys, &format!("{table}.compute_units"), shared.compute_units, 1..=1024)?;
        }
    }
    for (key, name) in [("processor", Some(&config.processor)), ("compile_for", config.compile_for.as_ref())] {
        // The name goes on clang's command line.
        let is_word = |name: &String| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
        if !name.is_none_or(is_word) {
            return Err(Error::new(format!("`{key}` must be a name such as `gfx942`")).at(keys.place(key)));
        }
    }
    config.last_level_cache.iter().try_for_each(|last| cache(keys, "last_level_cache", last))
}

/// A config that changes only its processor would keep a policy that LLVM does not give that processor.
pub fn processor(config: &Config, keys: &Keys) -> Result<()> {
    let typical = super::processor::find(&config.processor).and_then(|(_, family)| Layer::builtin(family.config));
    let Some(typical) = typical.filter(|_| keys.predates("generation", "processor")) else { return Ok(()) };
    let (Config { processor, generation, .. }, usual) = (config, Layers::load(typical)?.resolve()?.0.generation);
    if *generation == usual {
        return Ok(());
    }
    let message = format!("{processor} is of generation {usual}, and this config inherits generation {generation}");
    let help = format!("use `extends = \"{processor}\"`, or set `generation` beside `processor`");
    Err(Error::new(message).at(keys.place("processor")).help(help))
}

/// The generation has the wave size, the modes and the number of L2s that the config asks for.
pub fn modes(config: &Config, keys: &Keys, plugin: Plugin) -> Result<()> {
    let Config { mode, topology, .. } = config;
    if mode.wave_size.is_some_and(|lanes| lanes != 32 && lanes != 64) {
        return Err(Error::new("`mode.wave_size` must be 32 or 64").at(keys.place("mode.wave_size")));
    }
    let needs = [
        ("mode.wave_size", mode.wave_size == Some(32), Support::WAVE32, "wave32"),
        ("mode.wave_size", mode.wave_size == Some(64), Support::WAVE64, "wave64"),
        ("mode.tgsplit", mode.tgsplit, Support::TGSPLIT, "thread-group split"),
        ("mode.cu_mode", mode.cu_mode == Some(false), Support::WGP_MODE, "WGP mode"),
        ("topology.dies", topology.dies > 1, Support::SEVERAL_L2S, "devices with several dies"),
    ];
    for (key, asked, support, what) in needs {
        if asked && !plugin.support().contains(support) {
            let message = format!("generation {} has no {what}, which `{key}` asks for", plugin.name());
            return Err(Error::new(message).at(keys.latest_place(&[key, "generation"])));
        }
    }
    let (wave_size, processor) = (super::mode::default(config, plugin).wave_size, config.compiled_for());
    if super::processor::wave_sizes(processor).is_some_and(|sizes| !sizes.contains(&wave_size)) {
        let message = format!("the device runs wave{}, which processor {processor} lacks", wave_size.lanes());
        let place = keys.latest_place(&["generation", "processor", "compile_for", "mode.wave_size"]);
        return Err(Error::new(message).at(place).help("set `processor` or `compile_for` to one that has it"));
    }
    let key = "topology.compute_units_per_die";
    if plugin.support().contains(Support::WGP_MODE) && topology.compute_units_per_die % 2 == 1 {
        let message = format!("`{key}` must be even: generation {} pairs its compute units", plugin.name());
        return Err(Error::new(message).at(keys.latest_place(&[key, "generation"])));
    }
    Ok(())
}

/// The config sizes exactly the caches and the GDS that the generation has. Any others that it inherits from a
/// config of another generation are dropped.
pub fn hardware(config: &mut Config, keys: &Keys, machine: &Machine) -> Result<()> {
    let levels: Vec<&str> = machine.levels.iter().map(|level| level.name.as_str()).collect();
    let generation = &config.generation;
    let table = |level: &str| format!("caches.{level}");
    config.caches.retain(|name, _| levels.contains(&name.as_str()) || !keys.predates(&table(name), "generation"));
    for (name, level) in &config.caches {
        if !levels.contains(&name.as_str()) {
            let message = format!("generation {generation} has no cache `{name}`; its levels are {}", listed(&levels));
            return Err(Error::new(message).at(keys.place(&table(name))));
        }
        cache(keys, &table(name), level)?;
    }
    if let Some(missing) = levels.iter().find(|&&level| !config.caches.contains_key(level)) {
        let error = Error::new(format!("generation {generation} has a cache `{missing}`, which the config lacks"));
        return Err(error
            .at(keys.place("generation"))
            .help(format!("add `[caches.{missing}]` with a `size` and a `line`")));
    }
    if !machine.features.contains(Features::GDS) {
        if config.gds.size.bytes() > 0 && !keys.predates("gds.size", "generation") {
            return Err(Error::new(format!("generation {generation} has no GDS")).at(keys.place("gds.size")));
        }
        config.gds = Default::default();
    }
    Ok(())
}

fn cache(keys: &Keys, table: &str, cache: &Cache) -> Result<()> {
    let [size, line, ways] = ["size", "line", "ways"].map(|key| format!("{table}.{key}"));
    power_of_two(keys, &line, cache.line.bytes(), 16..=256)?;
    within(keys, &ways, cache.ways.unwrap_or(1), 1..=1024)?;
    within(keys, &format!("{table}.latency"), cache.latency.unwrap_or(0), 0..=MAX_LATENCY)?;
    within(keys, &format!("{table}.bytes_per_cycle"), cache.bytes_per_cycle.unwrap_or(1), 1..=MIB)?;
    let set = cache.line.bytes() * cache.ways.unwrap_or(1);
    if cache.size.bytes() == 0 || !cache.size.bytes().is_multiple_of(set) {
        let message = format!("`{size}` is {}, and must be a positive multiple of `line` x `ways` ({set})", cache.size);
        return Err(Error::new(message).at(keys.latest_place(&[&size, &line, &ways])));
    }
    Ok(())
}

fn within(keys: &Keys, key: &str, value: u32, range: RangeInclusive<u32>) -> Result<()> {
    if range.contains(&value) {
        return Ok(());
    }
    let message = format!("`{key}` is {value}, and must be from {} to {}", range.start(), range.end());
    Err(Error::new(message).at(keys.place(key)))
}

fn power_of_two(keys: &Keys, key: &str, value: u32, range: RangeInclusive<u32>) -> Result<()> {
    within(keys, key, value, range)?;
    if value.is_power_of_two() {
        return Ok(());
    }
    Err(Error::new(format!("`{key}` is {value}, and must be a power of two")).at(keys.place(key)))
}
