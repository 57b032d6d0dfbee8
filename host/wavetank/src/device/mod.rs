//! Devices: a config, checked against the plugin of its generation.

mod builtin;
mod catalog;
mod config;
mod explicit;
mod lane_groups;
mod layers;
mod library;
mod listing;
mod mode;
pub(crate) mod processor;
mod setting;
mod size;
pub mod spelling;
mod timing;
mod validate;

use wavetank_core::legalizer::{Mode, Policy};
use wavetank_core::plugin::{Features, Level, Machine, Part, Plugin, PluginPolicy, Support, Target};
use wavetank_core::shape::{Shape, WaveSize};
use wavetank_core::topology::Topology;

pub use catalog::{Catalog, DEFAULT_DEVICE, Generation};
pub use config::*;
pub use lane_groups::{LaneGroups, Lanes};
pub use listing::{Entry, Expansion, FunctionListing, Listing};
pub use processor::version as processor_version;
pub use setting::Setting;
pub use size::Size;
pub use timing::*;

use crate::{Error, Result, compiler};

/// A device that can run kernels. [`Catalog::device`] assembles one.
#[derive(Clone, Debug)]
pub struct Device {
    name: String,
    config: Config,
    generation: Generation,
    /// The hardware in the config's own mode.
    machine: Machine,
}

impl Device {
    /// The name that it was asked for by; for a file, its stem.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// LLVM's name for its processor.
    pub fn processor(&self) -> &str {
        &self.config.processor
    }

    /// Its config, with everything that it inherits.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// Its generation.
    pub fn generation(&self) -> &Generation {
        &self.generation
    }

    /// What source is compiled for, to run on it.
    pub fn compile_target(&self) -> compiler::Target {
        let processor = self.config.compiled_for();
        let wave_size = self.default_mode().wave_size;
        let usual = processor::wave_sizes(processor).is_none_or(|sizes| sizes[0] == wave_size);
        compiler::Target { processor: processor.into(), wave_size: (!usual).then_some(wave_size) }
    }

    /// The wave sizes that it runs, narrowest first.
    pub fn wave_sizes(&self) -> impl Iterator<Item = WaveSize> {
        [WaveSize::Wave32, WaveSize::Wave64].into_iter().filter(|&size| self.generation.plugin.runs(size))
    }

    /// What it offers to workgroups in `mode`.
    pub fn shape(&self, mode: Mode) -> Shape {
        let Config { compute_unit, lds, gds, .. } = &self.config;
        let compute_units = if mode.cu_mode { 1 } else { 2 };
        let waves_per_unit = compute_units * compute_unit.simds * compute_unit.waves_per_simd;
        Shape {
            units: self.topology().count(Part::ComputeUnit) / compute_units,
            waves_per_unit,
            lds_per_unit: compute_units * lds.per_compute_unit.bytes(),
            lds_per_workgroup: if mode.tgsplit { 0 } else { lds.per_workgroup.bytes() },
            lds_granule: lds.granule.bytes(),
            gds_bytes: gds.size.bytes(),
            max_workgroup_size: compute_unit.max_workgroup_size.min(waves_per_unit * mode.wave_size.lanes()),
            registers_per_wave: compute_unit.vgprs_per_wave,
        }
    }

    /// Its cache policy in `mode`, which also holds the [`Machine`] for that mode.
    pub fn policy(&self, mode: Mode) -> Result<PluginPolicy> {
        policy(self.generation.plugin, &self.config, mode).map_err(|cause| self.blame_plugin(cause))
    }

    /// An error that names the plugin behind a bad answer.
    pub fn blame_plugin(&self, cause: wavetank_core::legalizer::PolicyError) -> Error {
        Error::new(cause).about(&self.generation)
    }

    /// Its memory system in its default mode.
    pub fn machine(&self) -> &Machine {
        &self.machine
    }

    /// How its compute units are grouped.
    pub fn topology(&self) -> Topology {
        let topology = &self.config.topology;
        Topology {
            dies: topology.dies,
            compute_units_per_die: topology.compute_units_per_die,
            shader_engines_per_die: topology.shader_engines_per_die,
            shader_arrays_per_engine: topology.shader_arrays_per_engine,
            compute_units_per_wgp: if self.supports(Support::WGP_MODE) { 2 } else { 1 },
            simds_per_compute_unit: self.config.compute_unit.simds,
        }
    }

    /// Its vector caches, nearest first. They are the same in every mode.
    pub fn caches(&self) -> impl Iterator<Item = (&Level, &Cache)> {
        self.machine.levels.iter().map(|level| (level, &self.config.caches[level.name.as_str()]))
    }

    fn supports(&self, support: Support) -> bool {
        self.generation.plugin.support().contains(support)
    }

    fn assemble(name: String, layers: &layers::Layers, catalog: &Catalog) -> Result<Self> {
        let (mut config, keys) = layers.resolve()?;
        let generation = catalog.generation(&config.generation).map_err(|error| error.at(keys.place("generation")))?;
        config.generation = generation.plugin.name().into();
        for name in [Some(&mut config.processor), config.compile_for.as_mut()].into_iter().flatten() {
            *name = processor::find(name).map_or(name.as_str(), |(known, _)| known).into();
        }
        validate::figures(&config, &keys)?;
        validate::processor(&config, &keys)?;
        validate::modes(&config, &keys, generation.plugin)?;
        let policy_in = |mode| policy(generation.plugin, &config, mode).map_err(|e| Error::new(e).about(&generation));
        let machine = policy_in(mode::default(&config, generation.plugin))?.machine().clone();
        for mode in mode::all(&config, generation.plugin) {
            if policy_in(mode)?.machine().levels != machine.levels {
                return Err(Error::new("its cache levels differ from one mode to another").about(&generation));
            }
        }
        validate::hardware(&mut config, &keys, &machine)?;
        if keys.is_inherited("description") {
            config.description.insert_str(0, "based on ");
        }
        config.timing.calibration.take_if(|_| keys.is_inherited("timing.calibration"));
        Ok(Self { name, config, generation, machine })
    }
}

fn policy(plugin: Plugin, config: &Config, mode: Mode) -> Result<PluginPolicy, wavetank_core::legalizer::PolicyError> {
    let target = Target { processor: processor::number(&config.processor), l2_count: config.topology.dies, mode };
    let mut denied = Features::empty();
    denied.set(Features::CUMULATIVE_WAIT, !config.assumptions.cumulative_wait);
    denied.set(Features::CUMULATIVE_WRITEBACK, !config.assumptions.cumulative_writeback);
    let Assumptions { domain_order, skipping_drops_copy, writeback_waits_for_lds, stale_l2, .. } = config.assumptions;
    let assumptions =
        wavetank_core::plugin::Assumptions { domain_order, skipping_drops_copy, writeback_waits_for_lds, stale_l2 };
    Ok(plugin.policy(target)?.assuming(assumptions, denied))
}
