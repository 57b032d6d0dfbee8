//! The mode that a function runs in: from its attributes, else from the config.

use wavetank_core::legalizer::Mode;
use wavetank_core::plugin::{Plugin, Support};
use wavetank_core::shape::WaveSize;
use wavetank_frontend::ir::{Function, Module};

use super::{Config, Device, processor};
use crate::{Error, Result};

impl Device {
    /// The mode of a function that has no attributes.
    pub fn default_mode(&self) -> Mode {
        default(&self.config, self.generation.plugin)
    }

    /// Its modes that differ in where a workgroup's waves run: CU and WGP mode, split or not.
    pub fn modes(&self) -> impl Iterator<Item = Mode> {
        all(&self.config, self.generation.plugin)
    }

    /// The [mode](Self::mode) of `function`, under the runtime that its `module` is for.
    pub fn mode_in(&self, module: &Module, function: &Function) -> Result<Mode> {
        let graphics_runtime = ["mesa3d", "amdpal"].iter().any(|system| module.triple.contains(system));
        Ok(Mode { graphics_runtime, ..self.mode(function)? })
    }

    /// The mode of `function`, or why it cannot run here.
    ///
    /// The wave size is folded into IR, so the device must have it. The other attributes only steer the
    /// legalizer, and one that belongs to another generation is ignored.
    pub fn mode(&self, function: &Function) -> Result<Mode> {
        let features = function.attribute("target-features").unwrap_or_default();
        // The last mention wins, as in LLVM.
        let feature = |name: &str| {
            let mut mentions = features.rsplit(',').filter_map(|mention| mention.trim().split_at_checked(1));
            mentions.find(|&(_, mentioned)| mentioned == name).map(|(sign, _)| sign == "+")
        };
        let compiled_for = function.attribute("target-cpu").unwrap_or_default();
        let default = self.default_mode();

        let wave_size = if feature("wavefrontsize64") == Some(true) {
            WaveSize::Wave64
        } else if feature("wavefrontsize32") == Some(true) {
            WaveSize::Wave32
        } else {
            let sizes = processor::wave_sizes(compiled_for).filter(|_| !compiled_for.starts_with("generic"));
            sizes.map_or(default.wave_size, |sizes| sizes[0])
        };
        if !self.generation.plugin.runs(wave_size) {
            let (name, lanes) = (&function.name, wave_size.lanes());
            return Err(Error::new(format!("`{name}` is compiled for wave{lanes}, which {} does not run", self.name))
                .help(format!("compile it for {}, or pick another --device", self.compile_target().processor)));
        }

        let cu_mode = feature("cumode").unwrap_or(default.cu_mode);
        let has_wgp_mode = self.supports(Support::WGP_MODE);
        // LLVM tells CU from WGP mode on the processors that have wave32, gfx1250 among them.
        if !cu_mode && !has_wgp_mode && compiled_for == self.processor() && wave_size == WaveSize::Wave32 {
            let message = format!("`{}` is compiled for WGP mode, which {} does not have", function.name, self.name);
            return Err(Error::new(message).help("compile it without -mno-cumode"));
        }
        Ok(Mode {
            wave_size,
            cu_mode: cu_mode || !has_wgp_mode,
            tgsplit: feature("tgsplit").unwrap_or(default.tgsplit) && self.supports(Support::TGSPLIT),
            precise_memory: feature("precise-memory").unwrap_or(default.precise_memory),
            ..default
        })
    }
}

pub(super) fn default(config: &Config, plugin: Plugin) -> Mode {
    let compilable = processor::wave_sizes(config.compiled_for()).is_none_or(|sizes| sizes.contains(&WaveSize::Wave32));
    let usually_wave32 = plugin.runs(WaveSize::Wave32) && (compilable || !plugin.runs(WaveSize::Wave64));
    let wave32 = config.mode.wave_size.map_or(usually_wave32, |lanes| lanes == 32);
    Mode {
        cu_mode: config.mode.cu_mode.unwrap_or(!plugin.support().contains(Support::WGP_MODE)),
        tgsplit: config.mode.tgsplit,
        precise_memory: config.mode.precise_memory,
        ..Mode::new(if wave32 { WaveSize::Wave32 } else { WaveSize::Wave64 })
    }
}

pub(super) fn all(config: &Config, plugin: Plugin) -> impl Iterator<Item = Mode> + use<> {
    let default = default(config, plugin);
    let has = move |support| plugin.support().contains(support);
    [(false, false), (true, false), (false, true), (true, true)]
        .into_iter()
        .filter(move |&(cu_mode, tgsplit)| (cu_mode || has(Support::WGP_MODE)) && (!tgsplit || has(Support::TGSPLIT)))
        .map(move |(cu_mode, tgsplit)| Mode { cu_mode, tgsplit, ..default })
}
