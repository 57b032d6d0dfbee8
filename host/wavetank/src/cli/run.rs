//! `wavetank run`: runs a kernel, and shows or saves its results.

use std::sync::Arc;
use std::time::Duration;

use clap::Args;
use serde::Serialize;
use serde_json::{Value, json};
use wavetank::device::Device;
use wavetank::launch::{Change, DEFAULT_SEED, Launch, Mode, Outputs, Snapshot};
use wavetank::sim::{Dispatch, Outcome, Program, RunOptions, Simd, Summary};
use wavetank::{Result, Source};
use wavetank_core::weak;

use super::launch_options::LaunchOptions;
use super::options::{DeviceOptions, Input, load};
use super::progress::Progress;
use super::{Console, Status};

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    settings: Settings,
}

impl Run {
    pub fn run(self, console: &Console) -> Result<Status> {
        self.settings.run(self.input.open()?, console, load)
    }
}

/// The options of `run` that do not depend on where its kernel comes from.
#[derive(Args)]
pub struct Settings {
    #[command(flatten)]
    device: DeviceOptions,
    /// The host's vector instructions to use; results are the same with any [default: the best]
    #[arg(long, value_name = "LEVEL")]
    simd: Option<Simd>,
    #[command(flatten)]
    launch: LaunchOptions,
}

impl Settings {
    /// Runs `launch` as these options amend it, with the kernels that `load` reads.
    pub fn run(
        self,
        launch: Launch,
        console: &Console,
        load: impl FnOnce(&Launch, &Device, &Console) -> Result<Source>,
    ) -> Result<Status> {
        let launch = self.launch.apply(launch);
        let console = &Console { json: console.json || launch.json };
        if launch.seed.is_some() && launch.mode != Some(Mode::Weak) {
            console.remark("warning: the seed has no effect without --mode weak");
        }
        let device = self.device.one(&launch)?;
        let source = Arc::new(load(&launch, &device, console)?);
        execute(&launch, &source, &device, self.simd.unwrap_or_default(), console)?.show(console)
    }
}

/// A run that has ended.
struct Report<'a> {
    kernel: String,
    device: &'a Device,
    dispatch: Dispatch,
    mode: Mode,
    /// The seed of a weak run.
    seed: Option<u64>,
    /// The time of a timed run that finished.
    timing: Option<Summary>,
    outcome: Outcome,
    /// The buffers that changed, if the run succeeded and saved none.
    changes: Option<Vec<Change>>,
}

fn execute<'a>(
    launch: &Launch,
    source: &Arc<Source>,
    device: &'a Device,
    simd: Simd,
    console: &Console,
) -> Result<Report<'a>> {
    let kernel = source.kernel(launch.kernel.as_deref())?;
    let program = Program::new(source, kernel, device)?;
    let mut bound = launch.bind(source, kernel)?;
    bound.warnings.iter().for_each(|warning| console.remark(format!("warning: {warning}")));
    let outputs = Outputs::plan(&launch.saves, &bound)?;
    bound.memory.populate();
    let before = launch.saves.is_empty().then(|| Snapshot::of(&bound));

    let progress = Progress::new();
    let update = |done, all| progress.update(done, all);
    let options = RunOptions {
        threads: launch.threads.unwrap_or_else(|| RunOptions::default().threads),
        simd,
        max_steps: launch.max_steps,
        progress: if progress.is_visible() { Some(&update) } else { None },
    };
    let (mode, seed) = (launch.mode.unwrap_or_default(), launch.seed.unwrap_or(DEFAULT_SEED));
    let (outcome, timing) = match mode {
        Mode::Fast => (program.run(&bound.dispatch, &mut bound.memory, &options)?, None),
        Mode::Weak => {
            let schedule = weak::Options { seed, ..weak::Options::default() };
            (program.run_weak(&bound.dispatch, &mut bound.memory, &options, schedule, &mut ())?, None)
        }
        Mode::Timed => program.run_timed(&bound.dispatch, &mut bound.memory, &options, None)?,
    };
    drop(progress);
    outcome.warnings.iter().for_each(|warning| console.remark(format!("warning: {warning}")));

    let mut changes = None;
    if outcome.succeeded() {
        outputs.write(&bound)?;
        changes = before.map(|before| before.changes(&bound));
    }
    let (seed, timing) = ((mode == Mode::Weak).then_some(seed), timing.map(|timing| timing.summary(&program)));
    let kernel = source.name(kernel).into_owned();
    Ok(Report { kernel, device, dispatch: bound.dispatch, mode, seed, timing, outcome, changes })
}

/// Adds the keys of `more`, if it has any, to `object`.
pub(super) fn extend(object: &mut Value, more: impl Serialize) {
    if let (Value::Object(object), Value::Object(more)) = (object, json!(more)) {
        object.extend(more);
    }
}

pub(super) fn status(outcome: &Outcome) -> Status {
    match (outcome.findings.is_empty(), &outcome.limit) {
        (false, _) => Status::Fault,
        (true, Some(_)) => Status::Incomplete,
        (true, None) => Status::Success,
    }
}

impl Report<'_> {
    fn show(&self, console: &Console) -> Result<Status> {
        let Outcome { seconds, printed, findings, limit, .. } = &self.outcome;
        let Dispatch { grid, block, dimensions, .. } = &self.dispatch;
        let [grid, block] = [grid, block].map(|sizes| &sizes[..usize::from(*dimensions)]);
        if console.json {
            let mut object = json!({
                "kernel": self.kernel,
                "device": self.device.name(),
                "grid": grid,
                "block": block,
                "mode": format!("{:?}", self.mode).to_lowercase(),
                "seed": self.seed,
                "seconds": seconds,
                "findings": findings,
                "limit": limit,
                "printed": String::from_utf8_lossy(printed),
                "changed": self.changes,
            });
            extend(&mut object, &self.timing);
            console.print_json(&object)?;
            return Ok(status(&self.outcome));
        }
        console.write(printed)?;
        findings.iter().chain(limit).for_each(|finding| console.report(finding));
        if !printed.ends_with(b"\n") && !printed.is_empty() && self.changes.as_ref().is_some_and(|all| !all.is_empty())
        {
            console.print("")?;
        }
        self.changes.iter().flatten().try_for_each(|change| console.print(change))?;
        if let Some(timing) = &self.timing {
            console.print(format!("{}: {}; {}", self.device.name(), timing.time(), timing.trust()))?;
        }
        let [grid, block] = [grid, block].map(|sizes| sizes.iter().map(u32::to_string).collect::<Vec<_>>().join(","));
        let ending = match status(&self.outcome) {
            Status::Success if self.changes.as_ref().is_some_and(Vec::is_empty) => "changed no buffer",
            Status::Success => "ran",
            _ => "stopped",
        };
        let (kernel, device, time) = (&self.kernel, self.device.name(), Duration::from_secs_f64(*seconds));
        let seed = self.seed.map(|seed| format!(", weak mode with seed {seed}")).unwrap_or_default();
        console.remark(format!("`{kernel}` {ending} on {device}: grid {grid}, block {block}{seed}, {time:.1?}"));
        Ok(status(&self.outcome))
    }
}
