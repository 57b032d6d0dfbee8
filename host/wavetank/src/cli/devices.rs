//! `wavetank devices`: the known devices, or some of them in full.

use clap::Args;
use serde_json::{Value, json};
use wavetank::Result;
use wavetank::device::{Cache, Catalog, Config, Device, Size, spelling};
use wavetank::report::counted;
use wavetank_core::legalizer::{Bits, CacheOp, OpKind, Step};
use wavetank_core::plugin::{Carriers, Effect, Features, Levels, Machine, Part, Traffic};

use super::options::DeviceOptions;
use super::table::Table;
use super::{Console, Status};

#[derive(Args)]
#[command(mut_arg("device", |arg| arg.help("The same as NAME")))]
pub struct Devices {
    /// A config's name, a TOML file or a processor, to show in full; or a comma-separated list of them
    #[arg(conflicts_with = "device")]
    name: Option<String>,
    #[command(flatten)]
    options: DeviceOptions,
}

impl Devices {
    pub fn run(self, console: &Console) -> Result<Status> {
        let catalog = self.options.catalog()?;
        let named = self.name.or(self.options.device);
        let devices = catalog.devices(named.as_deref().unwrap_or("all"))?;
        match (&devices[..], named, console.json) {
            ([device], Some(_), true) => console.print_json(&device_json(device)),
            (_, _, true) => console.print_json(&catalog_json(&catalog, &devices)),
            (_, Some(_), false) => console.print(devices.iter().map(details).collect::<Vec<_>>().join("\n")),
            (_, None, false) => console.print(overview(&catalog, &devices)),
        }?;
        Ok(Status::Success)
    }
}

fn overview(catalog: &Catalog, devices: &[Device]) -> Table {
    let mut table = Table::default();
    table.row(["device", "processor", "generation", "CUs", "L2s", "waves", ""]);
    for device in devices {
        let (config, topology) = (device.config(), device.topology());
        let [units, dies] = [Part::ComputeUnit, Part::Die].map(|part| topology.count(part).to_string());
        let waves = wave_sizes(device).iter().map(u32::to_string).collect::<Vec<_>>().join(", ");
        table.row([device.name(), device.processor(), &config.generation, &units, &dies, &waves, &config.description]);
    }
    table.line("");
    for generation in catalog.generations().iter().filter(|generation| generation.library.is_some()) {
        table.line(format!("Loaded {generation}."));
    }
    table.line(
        "--device also takes a TOML file, or any processor that LLVM 22 knows. `wavetank devices NAME` shows one.",
    );
    table
}

const FEATURES: [(Features, &str); 7] = [
    (Features::FLAT, "flat instructions"),
    (Features::SPLIT_BARRIERS, "split barriers"),
    (Features::CLUSTERS, "cluster scope"),
    (Features::SCRATCH_ATOMICS, "atomics on scratch"),
    (Features::MFMA, "MFMA"),
    (Features::WMMA_REPLICATED, "WMMA with replicated factors"),
    (Features::WMMA_SPREAD, "WMMA"),
];

fn details(device: &Device) -> String {
    let Config { description, compute_unit, lds, gds, clock_mhz, .. } = device.config();
    let (topology, machine, mode) = (device.topology(), device.machine(), device.default_mode());
    let mut facts = Table::default();
    facts.line(format!("{}: {description}", device.name()));
    facts.row(["  processor", &format!("{} at {clock_mhz} MHz, {}", device.processor(), device.generation())]);
    facts.row(["  mode", &spelling::mode(mode)]);
    let parts = [Part::Die, Part::ShaderEngine, Part::ShaderArray, Part::WorkgroupProcessor, Part::ComputeUnit];
    let parts =
        parts.into_iter().filter(|&part| part != Part::WorkgroupProcessor || topology.compute_units_per_wgp > 1);
    let counts: Vec<_> = parts.map(|part| counted(topology.count(part), spelling::part(part))).collect();
    facts.row(["  topology", &counts.join(", ")]);
    let (simds, slots) = (counted(compute_unit.simds, "SIMD"), counted(compute_unit.waves_per_simd, "wave slot"));
    facts.row(["  compute unit", &format!("{simds}, each with {slots} and {} of VGPRs", compute_unit.vgprs_per_simd)]);
    let span = spelling::part(machine.workgroup_span);
    let (items, workgroup_lds) = (device.shape(mode).max_workgroup_size, Size(device.shape(mode).lds_per_workgroup));
    facts.row(["  workgroup", &format!("up to {items} work-items and {workgroup_lds} of LDS, on one {span}")]);
    let (size, banks, granule) = (lds.per_compute_unit, counted(lds.banks, "bank"), lds.granule);
    facts.row(["  LDS", &format!("{size} per compute unit in {banks}, reserved {granule} at a time")]);
    if gds.size.bytes() > 0 {
        facts.row(["  GDS", &gds.size.to_string()]);
    }
    let features: Vec<_> = FEATURES.iter().filter(|(flag, _)| machine.features.contains(*flag)).map(|f| f.1).collect();
    if !features.is_empty() {
        facts.row(["  has", &features.join(", ")]);
    }
    format!(
        "{facts}\nCache hierarchy, from the wave outwards\n{}\n{}\n{}",
        hierarchy(device),
        maintenance(machine),
        waits(machine)
    )
}

fn hierarchy(device: &Device) -> Table {
    let (config, topology) = (device.config(), device.topology());
    let lines = |cache: &Cache| {
        format!("{} lines{}", cache.line, cache.ways.map(|ways| format!(", {ways}-way")).unwrap_or_default())
    };
    let mut table = Table::default();
    for (level, cache) in device.caches() {
        let count = topology.count(level.shared_by);
        let owner = if count == 1 { "device" } else { spelling::part(level.shared_by) };
        let writes = if level.write_back { "write-back" } else { "write-through" };
        let size = format!("{count} x {}", cache.size);
        table.row([format!("  {}", level.name), size, format!("per {owner}"), format!("{}, {writes}", lines(cache))]);
    }
    if let Some(cache) = &config.last_level_cache {
        table.row([
            "  last level",
            &format!("1 x {}", cache.size),
            "per device",
            &format!("{}, coherent", lines(cache)),
        ]);
    }
    table.row(["  memory", &format!("{} GB/s", config.memory.gigabytes_per_second)]);
    for (name, cache) in [("  scalar", config.scalar_cache), ("  instruction", config.instruction_cache)] {
        if let Some(cache) = cache {
            let owner = format!("per {}", counted(cache.compute_units, "compute unit"));
            table.row([name, &cache.size.to_string(), &owner, "read-only, beside the vector caches"]);
        }
    }
    table
}

/// What each cache bit and cache instruction does, leaving out bits that change nothing.
fn maintenance(machine: &Machine) -> Table {
    let named = |levels: Levels| {
        let chosen = machine.levels.iter().enumerate().filter(|&(index, _)| levels.has(index));
        chosen.map(|(_, level)| level.name.as_str()).collect::<Vec<_>>().join(", ")
    };
    let mut table = Table::default();
    table.line("Cache bits and instructions");
    for (kind, name) in [(OpKind::Load, "load"), (OpKind::Store, "store"), (OpKind::Rmw, "rmw")] {
        for (bits, levels) in telling_bits(|bits| machine.skips(kind, bits)) {
            let text = spelling::with_bits(machine, name, Carriers::of(kind), bits);
            table.row([format!("  {text}"), format!("skips {}", named(levels))]);
        }
    }
    for (instruction, entry) in (0..).zip(&machine.cache_instructions) {
        let verb = match entry.effect {
            Effect::WRITE_BACK => "writes back",
            Effect::INVALIDATE => "invalidates",
            _ => "writes back and invalidates",
        };
        for (bits, levels) in telling_bits(|bits| machine.reach(CacheOp { instruction, bits })) {
            let text = spelling::step(machine, Step::Cache(CacheOp { instruction, bits }));
            table.row([format!("  {text}"), format!("{verb} {}", named(levels))]);
        }
    }
    table
}

/// The combinations of bits that select some levels, and would select others with any one bit less.
fn telling_bits(select: impl Fn(Bits) -> Levels) -> impl Iterator<Item = (Bits, Levels)> {
    (0..=u8::MAX).filter_map(move |bits| {
        let levels = select(Bits::new(bits));
        let mut fewer = (0..u8::BITS).map(|bit| bits & !(1 << bit)).filter(|&fewer| fewer != bits);
        (!levels.is_empty() && fewer.all(|fewer| select(Bits::new(fewer)) != levels))
            .then_some((Bits::new(bits), levels))
    })
}

fn waits(machine: &Machine) -> Table {
    const TRAFFIC: [(Traffic, &str); 6] = [
        (Traffic::LOAD, "vector loads"),
        (Traffic::STORE, "vector stores"),
        (Traffic::DATA_SHARE, "data-share accesses"),
        (Traffic::SCALAR, "scalar loads"),
        (Traffic::LDS_DMA, "loads into LDS"),
        (Traffic::ASYNC_COPY, "asynchronous copies"),
    ];
    let mut table = Table::default();
    table.line("Wait counters");
    for counter in machine.counters.iter().filter(|counter| !counter.counts.is_empty()) {
        let counted: Vec<_> = TRAFFIC.iter().filter(|(kind, _)| counter.counts.contains(*kind)).map(|t| t.1).collect();
        table.row([format!("  {}", counter.name), format!("up to {} {}", counter.max, counted.join(" and "))]);
    }
    table.line(match spelling::counters(machine, machine.barrier_wait).as_str() {
        "" => "  A barrier drains none of them.".into(),
        drained => format!("  A barrier drains {drained}."),
    });
    table
}

fn wave_sizes(device: &Device) -> Vec<u32> {
    device.wave_sizes().map(|size| size.lanes()).collect()
}

fn catalog_json(catalog: &Catalog, devices: &[Device]) -> Value {
    let generations = catalog.generations().iter().map(|generation| {
        json!({ "name": generation.plugin.name(), "library": generation.library.as_ref().map(|path| path.to_string_lossy()) })
    });
    json!({ "devices": devices.iter().map(device_json).collect::<Value>(), "generations": generations.collect::<Value>() })
}

fn device_json(device: &Device) -> Value {
    let (topology, mode) = (device.topology(), device.default_mode());
    let caches = device.caches().map(|(level, cache)| {
        json!({
            "name": level.name.as_str(),
            "shared_by": spelling::part(level.shared_by),
            "count": topology.count(level.shared_by),
            "size": cache.size,
            "line": cache.line,
            "write_back": level.write_back,
        })
    });
    json!({
        "name": device.name(),
        "processor": device.processor(),
        "generation": device.generation().plugin.name(),
        "compute_units": topology.count(Part::ComputeUnit),
        "wave_sizes": wave_sizes(device),
        "mode": {
            "wave_size": mode.wave_size.lanes(),
            "cu_mode": mode.cu_mode,
            "tgsplit": mode.tgsplit,
            "precise_memory": mode.precise_memory,
        },
        "caches": caches.collect::<Value>(),
        "config": device.config(),
    })
}
