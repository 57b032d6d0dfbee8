//! `wavetank profile`: a timed run on each of some devices, explained.

mod text;

use std::path::PathBuf;

use clap::Args;
use serde_json::{Value, json};
use wavetank::device::Device;
use wavetank::launch::{Builds, Launch, Mode, Outputs};
use wavetank::profile::{self, MAX_SPANS};
use wavetank::report::Quotes;
use wavetank::sim::{Outcome, RunOptions};
use wavetank::{Destination, Error, Result};

use super::console::extend;
use super::launch_options::LaunchOptions;
use super::options::{DeviceOptions, Input, device_list, load, prepare, without_effect};
use super::progress::Progress;
use super::run::outcome_json;
use super::skipped::Skipped;
use super::{Console, Status};

#[derive(Args)]
#[command(
    mut_arg("device", device_list),
    mut_args(without_effect(&["mode", "seed", "threads"]))
)]
pub struct Profile {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    device: DeviceOptions,
    /// Write a self-contained page: annotated source, the memory hierarchy, and each bank conflict
    #[arg(long, value_name = "FILE.html")]
    html: Option<PathBuf>,
    /// Write a timeline of the waves, which Perfetto opens
    #[arg(long, value_name = "FILE.json")]
    trace: Option<PathBuf>,
    /// The source lines to list under each heading
    #[arg(long, value_name = "N", default_value_t = 5)]
    top: usize,
    #[command(flatten)]
    launch: LaunchOptions,
}

/// The runs so far.
#[derive(Default)]
struct Runs {
    kernel: String,
    outcomes: Vec<(String, Outcome)>,
    profiles: Vec<profile::Profile>,
    skipped: Skipped,
}

impl Profile {
    pub fn run(self, console: &mut Console) -> Result<Status> {
        let launch = self.launch.apply(Launch { mode: None, ..self.input.open(console)? });
        let devices = self.device.several(&launch)?;
        if launch.mode.is_some_and(|mode| mode != Mode::Timed) {
            return Err(Error::new("a profile is always of a timed run").help("leave out --mode"));
        } else if devices.len() > 1 && !launch.saves.is_empty() {
            return Err(Error::new("the buffers of only one device can be saved"));
        }
        let [html, trace] = [&self.html, &self.trace].map(|path| path.as_deref().map(Destination::new).transpose());
        let (html, trace) = (html?, trace?);
        if html.is_some() && html == trace {
            return Err(Error::new("the page would be overwritten by the timeline").help("name two files"));
        }

        let (builds, mut runs) = (Builds::new(&launch), Runs::default());
        for device in &devices {
            let added = runs.add(&builds, device, self.trace.is_some(), console);
            runs.skipped.unless(device.name(), added);
        }
        runs.skipped.report(devices.len(), console)?;
        let sources = profile::sources(&runs.profiles);
        if let Some(html) = html.filter(|_| !runs.profiles.is_empty()) {
            html.write(|out| out.write_all(profile::page(&runs.kernel, &runs.profiles, &sources).as_bytes()))?;
        }
        if let Some(trace) = trace.filter(|_| !runs.profiles.is_empty()) {
            trace.write(|out| profile::write_trace(&runs.profiles, out))?;
            for profile in runs.profiles.iter().filter(|profile| profile.is_trace_cut()) {
                console.warn(format!("the timeline of {} ends after {MAX_SPANS} slices", profile.device));
            }
        }
        if console.json {
            console.print_json(&runs.json(devices.len() == 1))?;
        } else {
            runs.show(&sources, self.top, console)?;
        }
        Ok(Status::worst(&Vec::from_iter(runs.outcomes.iter().map(|(_, outcome)| outcome.into()))))
    }
}

impl Runs {
    fn add(&mut self, builds: &Builds, device: &Device, traced: bool, console: &Console) -> Result<()> {
        let launch = builds.launch();
        let (program, mut bound) = prepare(launch, &load(builds, device, console)?, device, console)?;
        let outputs = Outputs::plan(&launch.saves, &bound)?;
        bound.memory.populate();

        let progress = Progress::new();
        let update = |done, all| progress.update(done, all);
        let options = RunOptions { max_steps: launch.max_steps, progress: Some(&update), ..RunOptions::default() };
        let (outcome, profile) =
            profile::Profile::take(&program, &bound.dispatch, &mut bound.memory, &options, traced)?;
        drop(progress);
        outcome.warnings.iter().for_each(|warning| console.warn(warning));
        if outcome.succeeded() {
            outputs.write(&bound)?;
        }
        self.kernel = program.source().name(program.function()).into_owned();
        self.outcomes.push((device.name().into(), outcome));
        self.profiles.extend(profile);
        Ok(())
    }

    fn show(&self, sources: &Quotes, top: usize, console: &Console) -> Result<()> {
        console.write(&self.outcomes[0].1.printed)?;
        for (device, outcome) in self.outcomes.iter().filter(|(_, outcome)| !outcome.succeeded()) {
            outcome.findings.iter().chain(&outcome.limit).for_each(|finding| console.report(finding));
            console.remark(format!("`{}` stopped on {device}, so it has no profile there", self.kernel));
        }
        if self.profiles.is_empty() {
            Ok(())
        } else {
            console.print(text::report(&self.kernel, &self.profiles, sources, top))
        }
    }

    /// The object of the one device that was asked for, or else one with a list of those.
    fn json(&self, is_single: bool) -> Value {
        let objects = self.outcomes.iter().map(|(device, outcome)| {
            let mut object = json!({ "kernel": self.kernel, "device": device });
            extend(&mut object, outcome_json(outcome));
            if let Some(profile) = self.profiles.iter().find(|profile| profile.device == *device) {
                extend(&mut object, profile);
                object["bound_by"] = profile.bound().into();
            }
            object
        });
        let (mut objects, outcomes) = (Vec::from_iter(objects), self.outcomes.iter().map(|(_, outcome)| outcome));
        if is_single {
            return objects.swap_remove(0);
        }
        json!({
            "kernel": self.kernel,
            "seconds": outcomes.clone().map(|outcome| outcome.seconds).sum::<f64>(),
            "findings": Vec::from_iter(outcomes.flat_map(|outcome| &outcome.findings)),
            "devices": objects,
            "skipped": self.skipped.json(),
        })
    }
}
