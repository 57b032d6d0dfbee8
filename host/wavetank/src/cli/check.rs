//! `wavetank check`: looks for faults in a kernel, on one device or many.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use rayon::prelude::*;
use serde_json::{Value, json};
use wavetank::check::{Allow, CheckOptions, DEFAULT_SEEDS, Diagnosis, Effect, Survey, Tried, Verdict, check, sarif};
use wavetank::compiler::Language;
use wavetank::device::Device;
use wavetank::launch::{Bound, Launch, Outputs};
use wavetank::sim::{Program, RunOptions, counted};
use wavetank::{Destination, Result, Source};

use super::launch_options::LaunchOptions;
use super::options::{DeviceOptions, Input, compiler};
use super::progress::Progress;
use super::share::{Shard, use_threads};
use super::table::Table;
use super::{Console, Status};

/// Unoptimised code runs many times as long, so only a kernel within these instructions is run that way too.
const MOST_UNOPTIMIZED_STEPS: u64 = 1_000_000;

#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    device: DeviceOptions,
    /// Leave out a kind of finding: everywhere (race), or at a place (race@scan.cl:14, race@scan.cl, race@14)
    #[arg(long, value_name = "KIND[@PLACE]")]
    allow: Vec<Allow>,
    /// Also report stores that race but write the same value
    #[arg(long)]
    same_value: bool,
    /// Try seeds 1 to N, however long they take [default: up to 32, fewer for a long kernel]
    #[arg(long, value_name = "N", conflicts_with = "seed", value_parser = clap::value_parser!(u64).range(..=1_000_000))]
    schedules: Option<u64>,
    /// Also write the findings to a file, in SARIF
    #[arg(long, value_name = "FILE")]
    sarif: Option<PathBuf>,
    /// Do part I of N: of the devices if there are at least N, and else of the seeds
    #[arg(long, value_name = "I/N", default_value_t = Shard::WHOLE)]
    shard: Shard,
    #[command(flatten)]
    launch: LaunchOptions,
}

/// A check on one device.
struct Checked {
    program: Program,
    bound: Bound,
    verdict: Verdict,
}

/// What became of one device: its verdict, or why the kernel cannot run there.
type Row<'a> = (&'a Device, Result<Verdict>);

impl Check {
    pub fn run(self, console: &Console) -> Result<Status> {
        let launch = self.launch.apply(self.input.open()?);
        let console = &Console { json: console.json || launch.json };
        let all = self.device.several(&launch)?;
        let log = self.sarif.as_deref().map(Destination::new).transpose()?;
        use_threads(launch.threads)?;

        let by_device = all.len() >= self.shard.count();
        let devices: Vec<&Device> = if by_device { self.shard.of(&all).collect() } else { all.iter().collect() };
        let seeds = launch.seed.map(|seed| vec![seed]).or(self.schedules.map(|last| (1..=last).collect()));
        let seeds = match by_device {
            true => seeds,
            false => Some(self.shard.of(seeds.unwrap_or_else(|| (1..=DEFAULT_SEEDS).collect())).collect()),
        };
        let progress = Progress::new();
        let update = |done, all| progress.update(done, all);
        let options = CheckOptions {
            run: RunOptions {
                max_steps: launch.max_steps,
                progress: if progress.is_visible() && all.len() == 1 { Some(&update) } else { None },
                ..RunOptions::default()
            },
            seeds,
            same_value: self.same_value,
            allow: &self.allow,
            elements: HashMap::new(),
        };

        let (mut survey, mut rows, mut remarks) = (Survey::new(&self.allow), Vec::new(), Vec::new());
        // Every shard holds its devices against the same one.
        if devices.first().is_some_and(|first| first.name() != all[0].name())
            && let Ok(mut standard) = check_on(&launch, &all[0], &options, false)?
        {
            survey.compare(&standard.program, &mut standard.verdict, &standard.bound.elements());
        }
        let mut is_saved = false;
        for batch in devices.chunks(rayon::current_num_threads()) {
            let results: Vec<_> = batch
                .par_iter()
                .map(|device| check_on(&launch, device, &options, std::ptr::eq(*device, &all[0])))
                .collect();
            for (&device, result) in batch.iter().zip(results) {
                let verdict = match result? {
                    Ok(mut checked) => {
                        remarks.extend(checked.remarks());
                        is_saved = is_saved || checked.save(&launch)?;
                        survey.compare(&checked.program, &mut checked.verdict, &checked.bound.elements());
                        survey.add(&checked.verdict);
                        Ok(checked.verdict)
                    }
                    Err(error) => Err(error),
                };
                rows.push((device, verdict));
            }
            if all.len() > 1 {
                progress.update(rows.len() as u64, devices.len() as u64);
            }
        }
        drop(progress);

        if let [(_, Err(error)), ..] = &rows[..]
            && rows.iter().all(|(_, verdict)| verdict.is_err())
        {
            return Err(error.clone());
        }
        for (index, remark) in remarks.iter().enumerate() {
            if !remarks[..index].contains(remark) {
                console.remark(remark);
            }
        }
        let is_complete = verdicts(&rows).all(|verdict| verdict.limit.is_none());
        if console.json {
            console.print_json(&to_json(&survey.diagnoses, &rows))
        } else {
            show(&survey.diagnoses, &rows, console)
        }?;
        if let Some(log) = log {
            log.write(|out| writeln!(out, "{:#}", sarif(&survey.diagnoses, is_complete)))?;
        }
        Ok(match (survey.diagnoses.is_empty(), is_complete) {
            (false, _) => Status::Fault,
            (true, false) => Status::Incomplete,
            (true, true) => Status::Success,
        })
    }
}

/// Checks `launch` on `device`. If `thorough`, a short kernel is also run as its source has it, unoptimised.
/// The inner error is why the kernel cannot run there.
fn check_on(launch: &Launch, device: &Device, options: &CheckOptions<'_>, thorough: bool) -> Result<Result<Checked>> {
    let program = match compile(launch, device) {
        Ok(program) => program,
        Err(reason) => return Ok(Err(reason)),
    };
    let bound = launch.bind(program.source(), program.function())?;
    Outputs::plan(&launch.saves, &bound)?;
    let options = CheckOptions { elements: bound.elements(), ..options.clone() };
    let mut verdict = check(&program, &bound.dispatch, &bound.memory, &options)?;

    let is_source = matches!(Language::of(&launch.source)?, Language::OpenCl | Language::Hip);
    let is_optimized = launch.flags.iter().rfind(|flag| flag.starts_with("-O")).is_none_or(|level| level != "-O0");
    if thorough && is_source && is_optimized && verdict.steps <= MOST_UNOPTIMIZED_STEPS && verdict.limit.is_none() {
        let literal = Launch { flags: [&launch.flags[..], &["-O0".into()]].concat(), ..launch.clone() };
        // Some builtins and inline assembly compile only once they are optimised. The verdict says if this ran.
        if let Ok(program) = compile(&literal, device) {
            let bound = launch.bind(program.source(), program.function())?;
            verdict.add_unoptimized(&program, &bound.dispatch, &bound.memory, &options)?;
        }
    }
    Ok(Ok(Checked { program, bound, verdict }))
}

fn compile(launch: &Launch, device: &Device) -> Result<Program> {
    let source = Arc::new(Source::load(&launch.source, &compiler(launch), &launch.target(device)?)?);
    let kernel = source.kernel(launch.kernel.as_deref())?;
    Program::new(&source, kernel, device)
}

impl Checked {
    fn remarks(&self) -> impl Iterator<Item = String> {
        let warnings =
            self.bound.warnings.iter().chain(&self.verdict.warnings).map(|warning| format!("warning: {warning}"));
        [self.program.source().warnings.clone()].into_iter().chain(warnings)
    }

    /// Writes the buffers that the launch saves, if the first run came to its end. Returns whether it did.
    fn save(&mut self, launch: &Launch) -> Result<bool> {
        let Some(result) = &mut self.verdict.result else { return Ok(false) };
        std::mem::swap(&mut self.bound.memory, &mut result.memory);
        Outputs::plan(&launch.saves, &self.bound)?.write(&self.bound)?;
        std::mem::swap(&mut self.bound.memory, &mut result.memory);
        Ok(true)
    }
}

fn verdicts<'a>(rows: &'a [Row<'_>]) -> impl Iterator<Item = &'a Verdict> {
    rows.iter().filter_map(|(_, verdict)| verdict.as_ref().ok())
}

fn to_json(diagnoses: &[Diagnosis], rows: &[Row<'_>]) -> Value {
    let finding = |diagnosis: &Diagnosis| {
        let mut finding = json!(diagnosis.report());
        finding["devices"] = json!(diagnosis.sightings);
        finding
    };
    let device = |(device, verdict): &Row<'_>| match verdict {
        Ok(verdict) => {
            let kinds: Vec<_> = verdict.diagnoses.iter().map(|diagnosis| diagnosis.finding.kind).collect();
            json!({ "device": device.name(), "verdict": summary(verdict), "kinds": kinds, "tried": verdict.tried })
        }
        Err(error) => json!({ "device": device.name(), "verdict": "skipped", "reason": error.message }),
    };
    json!({
        "seconds": verdicts(rows).map(|verdict| verdict.seconds).sum::<f64>(),
        "findings": diagnoses.iter().map(finding).collect::<Vec<_>>(),
        "limit": verdicts(rows).find_map(|verdict| verdict.limit.as_ref()),
        "devices": rows.iter().map(device).collect::<Vec<_>>(),
    })
}

fn show(diagnoses: &[Diagnosis], rows: &[Row<'_>], console: &Console) -> Result<()> {
    let limit = verdicts(rows).find_map(|verdict| verdict.limit.clone());
    for finding in diagnoses.iter().map(Diagnosis::report).chain(limit) {
        console.report(&finding);
        console.blank_line();
    }
    if let [(device, Ok(verdict))] = rows {
        return console.print(format!("{}: {} ({})", device.name(), summary(verdict), effort(verdict.tried)));
    }
    let mut table = Table::default();
    table.row(["device", "verdict", "tried"]);
    for (device, verdict) in rows {
        table.row(match verdict {
            Ok(verdict) => [device.name().into(), summary(verdict), effort(verdict.tried)],
            Err(error) => [device.name().into(), "skipped".into(), error.message.clone()],
        });
    }
    console.print(table)
}

/// "no faults", or each kind of fault with the worst that it did.
fn summary(verdict: &Verdict) -> String {
    let mut parts: Vec<String> = Vec::new();
    for Diagnosis { finding, sightings, .. } in &verdict.diagnoses {
        let part = match sightings[0].effect {
            Effect::Present => finding.kind.name().into(),
            Effect::GoesWrong { .. } => format!("{}, goes wrong", finding.kind.name()),
            Effect::Latent { .. } => format!("{}, right result", finding.kind.name()),
        };
        if !parts.contains(&part) {
            parts.push(part);
        }
    }
    parts.extend(verdict.limit.as_ref().map(|_| "stopped at the limit".into()));
    if parts.is_empty() { "no faults".into() } else { parts.join("; ") }
}

fn effort(Tried { interleavings, weak_schedules, one_run_suffices, unoptimized, allowed }: Tried) -> String {
    let runs = match (one_run_suffices, interleavings + weak_schedules) {
        (true, _) => "1 run, since no schedule can change the result".into(),
        (false, 1) => "1 run".into(),
        _ => format!("{}, {}", counted(interleavings, "interleaving"), counted(weak_schedules, "weak schedule")),
    };
    let runs = if unoptimized { format!("{runs}; also at -O0") } else { runs };
    if allowed == 0 { runs } else { format!("{runs}; {} allowed", counted(allowed, "finding")) }
}
