//! `wavetank exec`: runs an OpenCL or HIP program on a simulated device.

mod child;
mod drivers;
mod summary;

use std::ffi::OsString;
use std::fs;
use std::io;
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::process::{self, Command};

use clap::{ArgGroup, Args};
use wavetank::check::Allow;
use wavetank::device::DEFAULT_DEVICE;
use wavetank::launch::Mode;
use wavetank::runtime::{Reader, Settings, finish_captures};
use wavetank::{Error, Result, Scratch, absolute};

use super::options::DeviceOptions;
use super::{Console, Status};
pub use drivers::{HIP_RUNTIME, library, own_path};
use summary::Summary;

#[derive(Args)]
#[command(group(ArgGroup::new("examine").args(["check", "capture"]).multiple(true)))]
pub struct Exec {
    #[command(flatten)]
    device: DeviceOptions,
    /// The memory system that gives the program its results [default: fast]
    #[arg(long)]
    mode: Option<Mode>,
    /// What picks the schedule in weak mode
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Check launches for faults, on a copy of their memory
    #[arg(long)]
    check: bool,
    /// Leave out a kind of finding: everywhere (race), or at a line (race@14)
    #[arg(long, value_name = "KIND[@PLACE]")]
    allow: Vec<String>,
    /// Save launches in this folder, as launch files with their memory
    #[arg(long, value_name = "DIR")]
    capture: Option<PathBuf>,
    /// Check or capture only kernels with such a name; `*` and `?` are wildcards. May be repeated.
    #[arg(long = "kernel", short, value_name = "PATTERN", requires = "examine")]
    kernels: Vec<String>,
    /// Check or capture only the first N of those launches, over all processes
    #[arg(long, value_name = "N", requires = "examine")]
    max_launches: Option<NonZeroU64>,
    /// Host threads for each launch [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Fail a launch after about this many instructions of whole waves
    #[arg(long, value_name = "N")]
    max_steps: Option<u64>,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
    program: Vec<OsString>,
}

impl Exec {
    pub fn run(self, console: &Console) -> Result<Status> {
        // The program's status may be any number, which no `Status` can carry.
        process::exit(self.supervise(console)?)
    }

    fn supervise(self, console: &Console) -> Result<i32> {
        let folder = Scratch::new()?;
        let mut command = Command::new(&self.program[0]);
        command.args(&self.program[1..]);
        drivers::offer(&mut command, folder.path())?;
        let settings = self.settings(folder.path())?;
        command.envs([settings.to_variable()?]);
        if console.json {
            command.stdout(io::stderr());
        }

        if self.seed.is_some() && settings.mode != Mode::Weak {
            console.warn("the seed has no effect without --mode weak");
        }

        let mut journal = Reader::create(folder.path())?;
        let mut summary = Summary::default();
        let status = child::watch(command, |is_interrupted| {
            if is_interrupted {
                journal.interrupt()?;
            }
            while let Some(record) = journal.poll()? {
                summary.add(record, console);
            }
            Ok(())
        })?;
        let saved = settings.capture.as_deref().map_or(0, finish_captures);
        journal.finish()?;
        summary.finish(&settings, [journal.picked()?, saved], status, console)
    }

    fn settings(&self, journal: &Path) -> Result<Settings> {
        let name = self.device.device.as_deref().unwrap_or(DEFAULT_DEVICE);
        // A mistake is reported here, and not as a missing platform in the program.
        self.device.named(name)?;
        self.allow.iter().try_for_each(|rule| rule.parse::<Allow>().map(drop))?;
        let usual = Settings::default();
        let absolute_all = |paths: &[PathBuf]| paths.iter().map(|path| absolute(path)).collect::<Result<_>>();
        Ok(Settings {
            device: if Path::new(name).is_file() {
                absolute(name.as_ref())?.display().to_string()
            } else {
                name.into()
            },
            overrides: self.device.settings.clone(),
            plugins: absolute_all(&self.device.plugin)?,
            plugin_path: absolute_all(&usual.plugin_path)?,
            mode: self.mode.unwrap_or_default(),
            seed: self.seed,
            threads: self.threads,
            max_steps: self.max_steps,
            check: self.check,
            allow: self.allow.clone(),
            capture: self.capture.as_deref().map(capture_folder).transpose()?,
            kernels: self.kernels.clone(),
            max_launches: self.max_launches.map(NonZeroU64::get),
            cache: usual.cache.as_deref().map(absolute).transpose()?,
            journal: Some(absolute(journal)?),
        })
    }
}

/// Makes the folder for captures. Launches are numbered from 1, so those of an earlier run would be overwritten.
fn capture_folder(folder: &Path) -> Result<PathBuf> {
    let entries = fs::create_dir_all(folder).and_then(|()| fs::read_dir(folder));
    match entries.map_err(|cause| Error::io("write to", folder, cause))?.next() {
        Some(_) => Err(Error::new(format!("{} is not empty", folder.display())).help("give --capture a new folder")),
        None => absolute(folder),
    }
}
