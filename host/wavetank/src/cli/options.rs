//! Groups of options that several commands take.

use std::path::PathBuf;
use std::sync::Arc;

use clap::{Arg, Args};
use wavetank::device::{Catalog, DEFAULT_DEVICE, Device, Setting};
use wavetank::environment::plugin_path;
use wavetank::launch::{Bound, Builds, Launch, parse_wave_size};
use wavetank::sim::Program;
use wavetank::{Error, Result, Source};
use wavetank_core::shape::WaveSize;

use super::Console;

/// Which device to simulate.
#[derive(Args)]
pub struct DeviceOptions {
    /// A config's name (mi300x), a TOML file, or a processor (gfx1151) [default: mi300x]
    #[arg(long, short, value_name = "DEVICE")]
    pub device: Option<String>,
    /// Override a key of the device's config, such as caches.l2.size=2MiB
    #[arg(long = "set", value_name = "KEY=VALUE")]
    pub settings: Vec<Setting>,
    /// Load a generation from a shared library, in place of a built-in one of the same name
    #[arg(long, value_name = "LIBRARY")]
    pub plugin: Vec<PathBuf>,
}

/// The help of `--device`, in a command that compares devices.
pub fn device_list(device: Arg) -> Arg {
    let help = "Configs (mi300x), TOML files or processors (gfx1151), separated by commas, or `all` [default: mi300x]";
    device.value_name("DEVICES").help(help)
}

/// Keeps shared options out of the help of a command on which they have no effect. They are still accepted, so that
/// one launch can be given to any command.
pub fn without_effect(fields: &[&str]) -> impl Fn(Arg) -> Arg {
    |option| if fields.contains(&option.get_id().as_str()) { option.hide(true) } else { option }
}

impl DeviceOptions {
    /// The built-in generations, with those of `WAVETANK_PLUGIN_PATH` and `--plugin`.
    pub fn catalog(&self) -> Result<Catalog> {
        Ok(Catalog::new(&self.plugin, &plugin_path())?.with_settings(self.settings.clone()))
    }

    /// The devices of a comma-separated list, or `all`.
    pub fn several(&self, launch: &Launch) -> Result<Vec<Device>> {
        self.catalog()?.devices(self.name(launch))
    }

    /// What the command line names, or else `launch`.
    fn name<'a>(&'a self, launch: &'a Launch) -> &'a str {
        self.device.as_deref().or(launch.device.as_deref()).unwrap_or(DEFAULT_DEVICE)
    }

    /// The one device to run `launch` on.
    pub fn one(&self, launch: &Launch) -> Result<Device> {
        self.named(self.name(launch))
    }

    /// The device called `name`, which must not be a list.
    pub fn named(&self, name: &str) -> Result<Device> {
        let is_list = name.eq_ignore_ascii_case("all") || name.contains(',');
        self.catalog()?.device(name).map_err(|error| {
            if !is_list {
                return error;
            }
            Error::new(format!("this command takes one device, not `{name}`"))
                .help("`check`, `profile` and `legalize` compare devices")
        })
    }
}

/// A file of kernels and how to compile it.
#[derive(Args)]
pub struct Input {
    /// OpenCL C (.cl), HIP (.hip, .cu), LLVM IR (.ll, .llir, .bc) or a launch file (.toml)
    file: PathBuf,
    /// The kernel, mangled or not; needed only when the file has several
    #[arg(long, short, value_name = "NAME")]
    kernel: Option<String>,
    #[command(flatten)]
    compiler: CompilerOptions,
}

impl Input {
    /// The launch that the file describes, if it is a launch file, overridden by these options.
    pub fn open(&self, console: &mut Console) -> Result<Launch> {
        let mut launch = Launch::open(&self.file)?;
        console.json |= launch.json;
        launch.kernel = self.kernel.clone().or(launch.kernel);
        launch.wave_size = self.compiler.wave_size.or(launch.wave_size);
        launch.flags.extend(self.compiler.flags()?);
        Ok(launch)
    }
}

/// The kernels of a launch as `device` gets them, after showing what the compiler said.
pub fn load(builds: &Builds, device: &Device, console: &Console) -> Result<Arc<Source>> {
    builds.source(device).inspect(|source| console.remark(&source.warnings))
}

/// The kernel of `launch` in `source` and its buffers, after showing what is odd about them.
pub fn prepare(launch: &Launch, source: &Arc<Source>, device: &Device, console: &Console) -> Result<(Program, Bound)> {
    let program = launch.program(source, device)?;
    let bound = launch.bind(source, program.function())?;
    bound.warnings.iter().for_each(|warning| console.warn(warning));
    Ok((program, bound))
}

#[derive(Args)]
struct CompilerOptions {
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]", help_heading = "Compiler")]
    define: Vec<String>,
    /// Look for headers in a folder
    #[arg(short = 'I', value_name = "FOLDER", help_heading = "Compiler")]
    include: Vec<String>,
    /// The optimisation level [default: 2]
    #[arg(short = 'O', value_name = "LEVEL", value_parser = ["0", "1", "2", "3", "s", "z", "g"], help_heading = "Compiler")]
    optimize: Option<String>,
    /// The language standard, such as CL1.2 or c++20 [default for OpenCL C: CL2.0]
    #[arg(long, value_name = "STANDARD", help_heading = "Compiler")]
    std: Option<String>,
    /// Lanes per wave, on a device that offers both sizes
    #[arg(long, value_name = "32|64", value_parser = parse_wave_size, help_heading = "Compiler")]
    wave_size: Option<WaveSize>,
    /// Other flags for clang, split as a shell would
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true, help_heading = "Compiler")]
    cflags: Vec<String>,
    /// Other flags for clang
    #[arg(last = true, value_name = "CLANG_FLAGS")]
    rest: Vec<String>,
}

impl CompilerOptions {
    fn flags(&self) -> Result<Vec<String>> {
        let mut flags = Vec::new();
        flags.extend(self.define.iter().map(|definition| format!("-D{definition}")));
        flags.extend(self.include.iter().map(|folder| format!("-I{folder}")));
        flags.extend(self.optimize.iter().map(|level| format!("-O{level}")));
        flags.extend(self.std.iter().map(|standard| format!("-std={standard}")));
        for line in &self.cflags {
            flags.extend(
                shlex::split(line).ok_or_else(|| Error::new(format!("--cflags {line}: a quote is not closed")))?,
            );
        }
        flags.extend(self.rest.iter().cloned());
        Ok(flags)
    }
}
