//! A launch as its user describes it, on the command line or in a launch file.
//!
//! A [`Launch`] is only a description. [`Launch::bind`] checks it against a kernel and makes its buffers, and
//! [`Outputs`] and [`Snapshot`] hand the results back.

mod bind;
mod builds;
mod changes;
mod contents;
mod file;
mod geometry;
mod layout;
mod npy;
mod outputs;
mod parameter;
mod scalar;
mod spec;
pub mod triton;
mod value;

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use wavetank_core::shape::WaveSize;

use crate::compiler::Target;
use crate::device::Device;
use crate::files::has_extension;
use crate::sim::Program;
use crate::{Error, Result, Source};
pub use bind::Bound;
pub use builds::Builds;
pub use changes::{Change, Snapshot};
pub use geometry::{Extent, Grid};
pub(crate) use npy::write_bytes;
pub use outputs::{Outputs, Save};
pub use scalar::Scalar;
use triton::Metadata;
pub use value::{Array, Entry, Fill, Value};

/// The seed of a weak run that is given none.
pub const DEFAULT_SEED: u64 = 1;

/// Everything that can be said about one launch. What is left out has a default.
#[derive(Clone, Debug, Default)]
pub struct Launch {
    /// The file of kernels.
    pub source: PathBuf,
    /// The kernel's name, mangled or not.
    pub kernel: Option<String>,
    /// A config's name, a processor, or the path of a config.
    pub device: Option<String>,
    /// The wave size to compile for.
    pub wave_size: Option<WaveSize>,
    /// Flags for clang.
    pub flags: Vec<String>,
    /// The size of the grid.
    pub grid: Option<Grid>,
    /// Work-items per workgroup.
    pub block: Option<Extent>,
    /// OpenCL's global offset.
    pub offset: [u64; 3],
    /// Whether the kernel may synchronise its grid.
    pub cooperative: bool,
    /// Bytes of dynamic LDS.
    pub lds: Option<u32>,
    /// The kernel's arguments, in order.
    pub arguments: Vec<Entry>,
    /// Buffers that pointers refer to by name.
    pub buffers: Vec<(String, Entry)>,
    /// Where named buffers must lie, if that matters.
    pub addresses: HashMap<String, u64>,
    /// What the module's global variables hold at the start.
    pub variables: Vec<(String, Entry)>,
    /// The buffers to write out afterwards.
    pub saves: Vec<Save>,
    /// Which memory system runs it.
    pub mode: Option<Mode>,
    /// What picks the schedule of a weak run.
    pub seed: Option<u64>,
    /// Host threads.
    pub threads: Option<NonZeroUsize>,
    /// The most instructions that it may take.
    pub max_steps: Option<u64>,
    /// Whether its result is wanted as JSON.
    pub json: bool,
}

impl Launch {
    /// The launch that a `.toml` file describes; for any other file, a launch of its kernel with nothing else said.
    /// A Triton kernel runs by default on the processor that it was compiled for.
    pub fn open(path: &Path) -> Result<Self> {
        let mut launch = match has_extension(path, "toml") {
            true => file::read(path)?,
            false => Self { source: path.into(), ..Self::default() },
        };
        if launch.device.is_none() {
            launch.device = Metadata::beside(&launch.source)?.and_then(|metadata| metadata.processor());
        }
        Ok(launch)
    }

    /// The bytes of dynamic LDS for a kernel of `source`.
    pub fn dynamic_lds(&self, source: &Source) -> u32 {
        self.lds.or(source.triton.as_ref().map(|metadata| metadata.shared)).unwrap_or(0)
    }

    /// The launch that `text` describes. Its paths are relative to `path`, which reports name as its file.
    pub fn from_toml(path: &Path, text: &str) -> Result<Self> {
        file::parse(path, text)
    }

    /// Its kernel in `source`, lowered and legalized for `device`.
    pub fn program(&self, source: &Arc<Source>, device: &Device) -> Result<Program> {
        Program::new(source, source.kernel(self.kernel.as_deref())?, device)
    }

    /// What its source is compiled for, to run on `device`.
    pub fn target(&self, device: &Device) -> Result<Target> {
        let usual = device.compile_target();
        match self.wave_size {
            Some(size) if device.wave_sizes().all(|offered| offered != size) => {
                Err(Error::new(format!("{} has no waves of {} lanes", device.name(), size.lanes())))
            }
            size => Ok(Target { wave_size: size.or(usual.wave_size), ..usual }),
        }
    }
}

/// Which memory system runs a launch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
pub enum Mode {
    /// Flat memory, on all host threads.
    #[default]
    Fast,
    /// Caches and queues, stepped by a seed.
    Weak,
    /// Caches and queues, stepped by latencies.
    Timed,
}

impl FromStr for Mode {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.to_lowercase().as_str() {
            "fast" => Ok(Self::Fast),
            "weak" => Ok(Self::Weak),
            "timed" => Ok(Self::Timed),
            _ => Err(Error::new(format!("`{name}` is not a mode")).suggest(name, ["fast", "weak", "timed"])),
        }
    }
}

/// The wave size that has `lanes` lanes.
pub fn parse_wave_size(lanes: &str) -> Result<WaveSize> {
    match lanes {
        "32" => Ok(WaveSize::Wave32),
        "64" => Ok(WaveSize::Wave64),
        _ => Err(Error::new(format!("a wave has 32 or 64 lanes, not {lanes}"))),
    }
}
