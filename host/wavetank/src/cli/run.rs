//! `wavetank run`: runs a kernel, and shows or saves its results.

use std::sync::Arc;
use std::time::Duration;

use clap::Args;
use serde_json::{Value, json};
use wavetank::device::Device;
use wavetank::launch::{Builds, Change, DEFAULT_SEED, Launch, Mode, Outputs, Snapshot};
use wavetank::sim::{Dispatch, Outcome, RunOptions, Simd, Summary};
use wavetank::{Result, Source};
use wavetank_core::weak;

use super::console::extend;
use super::launch_options::LaunchOptions;
use super::options::{DeviceOptions, Input, load, prepare};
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
    pub fn run(self, console: &mut Console) -> Result<Status> {
        let launch = self.input.open(console)?;
        self.settings.run(launch, console, |launch, device| load(&Builds::new(launch), device, console))
    }
}

/// The options of `run` that do not depend on where its kernel comes from.
#[derive(Args)]
pub struct Settings {
    #[command(flatten)]
    device: DeviceOptions,
    /// The host's vector instructions (baseline, avx2, avx512, neon); results are the same with any [default: the best]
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
        load: impl FnOnce(&Launch, &Device) -> Result<Arc<Source>>,
    ) -> Result<Status> {
        let launch = self.launch.apply(launch);
        if launch.seed.is_some() && launch.mode != Some(Mode::Weak) {
            console.warn("the seed has no effect without --mode weak");
        }
        let device = self.device.one(&launch)?;
        let source = load(&launch, &device)?;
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
    let (program, mut bound) = prepare(launch, source, device, console)?;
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
    outcome.warnings.iter().for_each(|warning| console.warn(warning));

    let mut changes = None;
    if outcome.succeeded() {
        outputs.write(&bound)?;
        changes = before.map(|before| before.changes(&bound));
    }
    let (seed, timing) = ((mode == Mode::Weak).then_some(seed), timing.map(|timing| timing.summary(&program)));
    let kernel = source.name(program.function()).into_owned();
    Ok(Report { kernel, device, dispatch: bound.dispatch, mode, seed, timing, outcome, changes })
}

impl Report<'_> {
    fn show(&self, console: &Console) -> Result<Status> {
        if console.json { console.print_json(&self.json()) } else { self.tell(console) }?;
        Ok(Status::from(&self.outcome))
    }

    /// The grid and the block, in the dimensions that the launch has.
    fn sizes(&self) -> [&[u32]; 2] {
        let Dispatch { grid, block, dimensions, .. } = &self.dispatch;
        [grid, block].map(|sizes| &sizes[..usize::from(*dimensions)])
    }

    fn json(&self) -> Value {
        let [grid, block] = self.sizes();
        let mut object = json!({
            "kernel": self.kernel,
            "device": self.device.name(),
            "grid": grid,
            "block": block,
            "mode": format!("{:?}", self.mode).to_lowercase(),
            "seed": self.seed,
            "changed": self.changes,
        });
        extend(&mut object, outcome_json(&self.outcome));
        extend(&mut object, &self.timing);
        object
    }

    fn tell(&self, console: &Console) -> Result<()> {
        let Outcome { seconds, printed, findings, limit, .. } = &self.outcome;
        console.write(printed)?;
        findings.iter().chain(limit).for_each(|finding| console.report(finding));
        let changes = self.changes.as_deref().unwrap_or_default();
        if printed.last().is_some_and(|&last| last != b'\n') && (!changes.is_empty() || self.timing.is_some()) {
            console.print("")?;
        }
        changes.iter().try_for_each(|change| console.print(change))?;
        if let Some(timing) = &self.timing {
            console.print(format!("{}: {}; {}", self.device.name(), timing.time(), timing.trust()))?;
        }
        let [grid, block] = self.sizes().map(|sizes| sizes.iter().map(u32::to_string).collect::<Vec<_>>().join(","));
        let ending = match &self.changes {
            _ if !self.outcome.succeeded() => "stopped",
            Some(changes) if changes.is_empty() => "changed no buffer",
            _ => "ran",
        };
        let (kernel, device, time) = (&self.kernel, self.device.name(), Duration::from_secs_f64(*seconds));
        let seed = self.seed.map(|seed| format!(", weak mode with seed {seed}")).unwrap_or_default();
        console.remark(format!("`{kernel}` {ending} on {device}: grid {grid}, block {block}{seed}, {time:.1?}"));
        Ok(())
    }
}

/// The keys that the JSON of every run has.
pub fn outcome_json(Outcome { seconds, findings, limit, printed, .. }: &Outcome) -> Value {
    json!({ "seconds": seconds, "findings": findings, "limit": limit, "printed": String::from_utf8_lossy(printed) })
}
