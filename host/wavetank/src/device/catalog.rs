//! Finding devices and generations by name.

use std::env::consts::DLL_EXTENSION;
use std::fmt::{self, Display};
use std::fs;
use std::path::{Path, PathBuf};

use wavetank_core::plugin::{Plugin, SYMBOL};

use super::layers::{Layer, Layers};
use super::{Device, Setting, builtin, library, processor};
use crate::files::has_extension;
use crate::{Error, Result, closest};

/// The device of a command that names none.
pub const DEFAULT_DEVICE: &str = "mi300x";

/// What may follow a device's name after a `+`, and the key that each sets.
const SWITCHES: [(&str, &str); 6] = [
    ("tgsplit", "mode.tgsplit = true"),
    ("cumode", "mode.cu_mode = true"),
    ("wgpmode", "mode.cu_mode = false"),
    ("wave32", "mode.wave_size = 32"),
    ("wave64", "mode.wave_size = 64"),
    ("precise-memory", "mode.precise_memory = true"),
];

/// A plugin, and where it came from.
#[derive(Clone, Debug)]
pub struct Generation {
    /// The plugin.
    pub plugin: Plugin,
    /// Its shared library; `None` if it is built in.
    pub library: Option<PathBuf>,
}

impl Display for Generation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "plugin {}", self.plugin.name())?;
        self.library.iter().try_for_each(|library| write!(f, " ({})", library.display()))
    }
}

/// The generations and devices that can be asked for. The default has only the built-in ones.
#[derive(Clone, Debug)]
pub struct Catalog {
    generations: Vec<Generation>,
    /// What overrides every config.
    settings: Vec<Setting>,
}

impl Default for Catalog {
    fn default() -> Self {
        let plugins = builtin::PLUGINS.iter().map(|table| Plugin::new(table).expect("a built-in plugin is complete"));
        Self { generations: plugins.map(|plugin| Generation { plugin, library: None }).collect(), settings: Vec::new() }
    }
}

impl Catalog {
    /// The built-in generations, replaced or joined by those in `search_path` and then by those of `libraries`.
    ///
    /// An entry of `search_path` is a library, or a folder whose libraries are all tried; earlier entries win.
    pub fn new(libraries: &[PathBuf], search_path: &[PathBuf]) -> Result<Self> {
        let mut catalog = Self::default();
        for entry in search_path.iter().rev().filter(|entry| !entry.as_os_str().is_empty()) {
            if entry.is_dir() { catalog.load_folder(entry) } else { catalog.load(entry) }?;
        }
        for library in libraries {
            catalog.load(library)?;
        }
        Ok(catalog)
    }

    /// Has `settings` override the config of every device.
    pub fn with_settings(self, settings: Vec<Setting>) -> Self {
        Self { settings, ..self }
    }

    /// Adds a generation, in place of any of the same name.
    pub fn add(&mut self, generation: Generation) {
        log::debug!("using {generation}");
        match self.generations.iter_mut().find(|known| known.plugin.name() == generation.plugin.name()) {
            Some(known) => *known = generation,
            None => self.generations.push(generation),
        }
    }

    /// Every generation.
    pub fn generations(&self) -> &[Generation] {
        &self.generations
    }

    /// The names of the built-in configs.
    pub fn names() -> impl Iterator<Item = &'static str> {
        builtin::CONFIGS.iter().map(|&(name, _)| name)
    }

    /// The device with this config name, processor name or path. The name may be followed by switches and
    /// settings, as in `mi300x+tgsplit+lds.banks=64`.
    pub fn device(&self, name: &str) -> Result<Device> {
        let name = without_target_id(name.trim());
        let (base, switches) = match name.split_once('+') {
            Some((base, switches)) if !is_path(&name) => (base, switches.split('+').collect()),
            _ => (name.as_str(), Vec::new()),
        };
        let mut layers = Layers::load(layer(base, Path::new(""))?)?;
        let mut name = match Path::new(base).file_stem() {
            Some(stem) if !is_known(base) => stem.to_string_lossy().into_owned(),
            _ => base.to_lowercase(),
        };
        self.settings.iter().for_each(|setting| layers.push(setting.layer("--set")));
        for switch in switches {
            if switch.contains('=') {
                layers.push(switch.parse::<Setting>()?.layer("--device"));
                name = format!("{name}+{switch}");
                continue;
            }
            let Some((switch, setting)) = SWITCHES.iter().find(|(known, _)| known.eq_ignore_ascii_case(switch)) else {
                let error = Error::new(format!("`+{switch}` is no mode of a device"));
                return Err(error.suggest(switch, SWITCHES.map(|(known, _)| known)));
            };
            layers.push(Layer::inline(format!("<+{switch}>"), *setting));
            name = format!("{name}+{switch}");
        }
        Device::assemble(name, &layers, self)
    }

    /// The devices of a comma-separated list, in which `all` stands for every built-in config. Each comes once,
    /// and no two have one name.
    pub fn devices(&self, list: &str) -> Result<Vec<Device>> {
        let entries: Vec<&str> = if Path::new(list).is_file() { vec![list] } else { list.split(',').collect() };
        let mut devices: Vec<Device> = Vec::new();
        for entry in entries.into_iter().map(str::trim) {
            let names = if entry.eq_ignore_ascii_case("all") { Self::names().collect() } else { vec![entry] };
            for name in names {
                let mut device = self.device(name)?;
                match devices.iter().find(|other| other.name == device.name) {
                    Some(other) if other.config == device.config => continue,
                    Some(_) => device.name = name.to_owned(),
                    None => {}
                }
                devices.push(device);
            }
        }
        Ok(devices)
    }

    pub(super) fn generation(&self, name: &str) -> Result<Generation> {
        let names = || self.generations.iter().map(|known| known.plugin.name()).collect::<Vec<_>>().join(", ");
        let found = self.generations.iter().find(|known| known.plugin.name().eq_ignore_ascii_case(name));
        found.cloned().ok_or_else(|| {
            let help = format!("the generations are {}; load another with --plugin", names());
            Error::new(format!("no plugin has the generation `{name}`")).help(help)
        })
    }

    fn load(&mut self, path: &Path) -> Result<()> {
        let plugin = library::load(path)?.ok_or_else(|| {
            Error::new(format!("{} is not a wavetank plugin: it exports no table `{SYMBOL}`", path.display()))
        })?;
        self.add(Generation { plugin, library: Some(path.into()) });
        Ok(())
    }

    fn load_folder(&mut self, folder: &Path) -> Result<()> {
        let entries = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut paths: Vec<PathBuf> = entries.map_err(|cause| Error::io("read", folder, cause))?;
        paths.retain(|path| path.extension().is_some_and(|extension| extension == DLL_EXTENSION));
        paths.sort();
        for path in paths {
            // A folder may hold other libraries too, as cargo's does.
            if let Some(plugin) = library::load(&path)? {
                self.add(Generation { plugin, library: Some(path) });
            }
        }
        Ok(())
    }
}

/// The config that `name` stands for: a built-in one, a processor's typical device, or a file in `folder`.
pub(super) fn layer(name: &str, folder: &Path) -> Result<Layer> {
    if let Some(layer) = Layer::builtin(name) {
        return Ok(layer);
    }
    if let Some((processor, family)) = processor::find(name) {
        let text = format!("extends = \"{}\"\nprocessor = \"{processor}\"\n{}", family.config, family.differences);
        return Ok(Layer::inline(format!("<{processor}>"), text));
    }
    let path = folder.join(name);
    if is_path(name) || name.contains(std::path::is_separator) || path.is_file() {
        return Layer::read(&path);
    }
    let help = match closest(name, Catalog::names().chain(processor::all().map(|(name, _)| name))) {
        Some(likely) => format!("did you mean `{likely}`? `wavetank devices` lists the devices"),
        None => format!("name a processor, a TOML file, or one of {}", Catalog::names().collect::<Vec<_>>().join(", ")),
    };
    Err(Error::new(format!("there is no device `{name}`")).help(help))
}

fn is_known(name: &str) -> bool {
    builtin::config(name).is_some() || processor::find(name).is_some()
}

fn is_path(name: impl AsRef<Path>) -> bool {
    has_extension(name, "toml")
}

/// Drops the parts of a target ID, as `rocminfo` prints it, that do not change how a kernel behaves here.
fn without_target_id(name: &str) -> String {
    ["amdgcn-amd-amdhsa--", ":xnack+", ":xnack-", ":sramecc+", ":sramecc-"]
        .iter()
        .fold(name.into(), |name, part| name.replace(part, ""))
}
