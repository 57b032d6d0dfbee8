//! `wavetank check`: looks for faults in a kernel, on one device or many.

use std::path::PathBuf;

use clap::Args;
use rayon::prelude::*;
use serde_json::{Value, json};
use wavetank::check::{Allow, CheckOptions, Checked, DEFAULT_SEEDS, Diagnosis, Effect, Survey, Tried, Verdict, sarif};
use wavetank::device::Device;
use wavetank::launch::{Builds, Launch};
use wavetank::report::counted;
use wavetank::sim::RunOptions;
use wavetank::{Destination, Result};

use super::launch_options::LaunchOptions;
use super::options::{DeviceOptions, Input, device_list, without_effect};
use super::progress::Progress;
use super::share::{Shard, use_threads};
use super::table::Table;
use super::{Console, Status};

/// The findings that the terminal gets.
const MOST_SHOWN: usize = 100;

#[derive(Args)]
#[command(
    mut_arg("device", device_list),
    mut_arg("seed", |arg| arg.help("Try only this seed, after the first run")),
    mut_arg("threads", |arg| arg.help("Devices that are checked at once [default: one for each core]")),
    mut_args(without_effect(&["mode"]))
)]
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

/// What became of one device: its verdict, or why the kernel cannot run there.
type Row<'a> = (&'a Device, Result<Verdict>);

impl Check {
    pub fn run(self, console: &mut Console) -> Result<Status> {
        let launch = self.launch.apply(self.input.open(console)?);
        let all = self.device.several(&launch)?;
        let log = self.sarif.as_deref().map(Destination::new).transpose()?;
        use_threads(launch.threads)?;

        let seeds = launch.seed.map(|seed| vec![seed]).or(self.schedules.map(|last| (1..=last).collect()));
        let (devices, seeds) = share(self.shard, &all, seeds);
        let run = RunOptions { max_steps: launch.max_steps, ..RunOptions::default() };
        let options =
            CheckOptions { run, seeds, same_value: self.same_value, allow: &self.allow, ..CheckOptions::default() };
        let (diagnoses, rows) = survey(&launch, &all[0], &devices, options, console)?;
        if let [(_, Err(error)), ..] = &rows[..]
            && verdicts(&rows).next().is_none()
        {
            return Err(error.clone());
        }

        if console.json { console.print_json(&to_json(&diagnoses, &rows)) } else { show(&diagnoses, &rows, console) }?;
        let is_complete = verdicts(&rows).all(|verdict| verdict.limit.is_none());
        if let Some(log) = log {
            log.write(|out| writeln!(out, "{:#}", sarif(&diagnoses, is_complete)))?;
        }
        Ok(Status::new(!diagnoses.is_empty(), !is_complete))
    }
}

/// The devices and the seeds of one shard. Devices are shared out if there are enough, and else seeds are.
fn share(shard: Shard, devices: &[Device], seeds: Option<Vec<u64>>) -> (Vec<&Device>, Option<Vec<u64>>) {
    if devices.len() >= shard.count() {
        return (shard.of(devices).collect(), seeds);
    }
    let seeds = seeds.unwrap_or_else(|| (1..=DEFAULT_SEEDS).collect());
    (devices.iter().collect(), Some(shard.of(seeds).collect()))
}

/// Checks `launch` on `devices`, a thread for each. `first` is the first device of all shards: only it is also checked
/// without optimisation, and every shard holds its results against that one's.
fn survey<'a>(
    launch: &Launch,
    first: &Device,
    devices: &[&'a Device],
    options: CheckOptions<'_>,
    console: &Console,
) -> Result<(Vec<Diagnosis>, Vec<Row<'a>>)> {
    let progress = Progress::counting(if devices.len() == 1 { "workgroups" } else { "devices" });
    let update = |done, all| progress.update(done, all);
    let mut options = options.clone();
    if progress.is_visible() && devices.len() == 1 {
        options.run.progress = Some(&update);
    }
    let builds = Builds::new(launch);
    // The inner error is why the kernel cannot run there.
    let check_on = |device: &Device| -> Result<Result<Checked>> {
        let program = match builds.program(device) {
            Ok(program) => program,
            Err(reason) => return Ok(Err(reason)),
        };
        let mut checked = Checked::new(launch, program, &options)?;
        if device.name() == first.name() {
            checked.check_unoptimized(launch, &options)?;
        }
        Ok(Ok(checked))
    };

    let (mut survey, mut rows, mut is_saved) = (Survey::new(options.allow), Vec::new(), false);
    if devices[0].name() != first.name()
        && let Ok(program) = builds.program(first)
    {
        survey.compare(&mut Checked::new(launch, program, &options)?);
    }
    // Each check holds copies of the launch's memory, so only one batch of them is alive at a time.
    for batch in devices.chunks(rayon::current_num_threads()) {
        let results = batch.par_iter().map(|device| check_on(device)).collect::<Vec<_>>();
        for (&device, result) in batch.iter().zip(results) {
            let mut result = result?;
            if let Ok(checked) = &mut result {
                progress.suspend(|| remark_on(checked, console));
                is_saved = is_saved || checked.save(&launch.saves)?;
                survey.compare(checked);
                survey.add(&checked.verdict);
            }
            rows.push((device, result.map(|checked| checked.verdict)));
        }
        progress.update(rows.len() as u64, devices.len() as u64);
    }
    Ok((survey.diagnoses, rows))
}

fn remark_on(Checked { program, bound, verdict }: &Checked, console: &Console) {
    console.remark(&program.source().warnings);
    bound.warnings.iter().chain(&verdict.warnings).for_each(|warning| console.warn(warning));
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
    for finding in diagnoses.iter().take(MOST_SHOWN).map(Diagnosis::report).chain(limit) {
        console.report(&finding);
        console.blank_line();
    }
    if diagnoses.len() > MOST_SHOWN {
        console.remark(format!("{MOST_SHOWN} of {} findings are shown; --json and --sarif have all", diagnoses.len()));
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
