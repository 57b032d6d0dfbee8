//! `wavetank audit`: whether a policy implements the memory model.

mod json;
mod text;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

use clap::Args;
use rayon::prelude::*;
use wavetank::audit::{self, Case, Fate, Mutant, Verdict, llc};
use wavetank::device::{Catalog, DEFAULT_DEVICE, Device};
use wavetank::explore::{Ending, Limit, Platform, Search, Sequences, Trace};
use wavetank::{Error, Result, closest};
use wavetank_litmus::families::Family;

use super::options::DeviceOptions;
use super::search::SearchOptions;
use super::{Console, Status};

#[derive(Args)]
#[command(
    after_help = "Each device is audited in each of its modes, unless its name gives one, as in mi300x+tgsplit.",
    mut_arg("device", |device| device.help("Devices, separated by commas, or `all` [default: one of each generation]"))
)]
pub struct Audit {
    #[command(flatten)]
    devices: DeviceOptions,
    /// Drop each wait, cache bit, invalidate and write-back in turn, and name the test that then fails
    #[arg(long)]
    mutants: bool,
    /// Take the sequences from this compiler instead of the plugin
    #[arg(long, value_name = "PATH")]
    llc: Option<PathBuf>,
    /// Print the generated test of this name, for `wavetank litmus`, and audit nothing
    #[arg(long, value_name = "TEST", conflicts_with_all = ["mutants", "llc"])]
    show: Option<String>,
    #[command(flatten)]
    search: SearchOptions,
}

/// The audit of one device in one mode.
struct Report<'a> {
    platform: &'a Platform,
    /// Whose sequences they are.
    source: String,
    sequences: &'a Sequences,
    /// How many tests of each family were run.
    tests: BTreeMap<Family, usize>,
    /// Smallest first.
    failures: Vec<&'a Case>,
    /// How the first of them fails.
    counterexample: Option<(Ending, Trace)>,
    incomplete: Vec<(&'a Case, Limit)>,
    mutants: Vec<(Mutant, Fate<'a>)>,
}

impl Audit {
    pub fn run(self, console: &Console) -> Result<Status> {
        let platforms = self.platforms()?;
        let search = self.search.start()?;
        let mut suites = Suites::default();
        if let Some(name) = &self.show {
            return show(name, &platforms, &mut suites, console);
        }
        let (mut statuses, mut reports, mut skipped) = (Vec::new(), Vec::new(), Vec::new());
        for platform in &platforms {
            // An older compiler lacks the newer processors.
            if let Some(llc) = &self.llc
                && let Err(reason) = llc::accepts(llc, platform)?
            {
                skipped.push((platform, reason));
                continue;
            }
            let cases = suites.of(platform)?;
            let mut sequences = platform.legalize(audit::operations(&cases))?;
            if let Some(llc) = &self.llc {
                llc::replace(&mut sequences, llc, platform)?;
            }
            let report = self.report(platform, &sequences, &cases, search)?;
            if console.json {
                reports.push(json::report(&report));
            } else {
                console.print(text::report(&report, !statuses.contains(&Status::Fault)))?;
            }
            statuses.push(report.status());
        }
        if statuses.is_empty() {
            return Err(skipped.swap_remove(0).1);
        }
        for (platform, reason) in &skipped {
            console.warn(format!("{} is skipped: {}", title(platform), reason.message));
        }
        let status = Status::worst(&statuses);
        if console.json {
            console.print_json(&json::all(status, reports, &skipped))?;
        } else if status == Status::Success {
            console.print(text::grounds())?;
        }
        Ok(status)
    }

    fn platforms(&self) -> Result<Vec<Platform>> {
        let catalog = self.devices.catalog()?;
        let devices = match &self.devices.device {
            Some(list) => catalog.devices(list)?,
            None => self.typical_devices(&catalog)?,
        };
        // A pass would be taken for the plugin's.
        let is_used =
            |library: &&PathBuf| devices.iter().any(|device| device.generation().library.as_ref() == Some(library));
        if let Some(library) = self.devices.plugin.iter().find(|library| !is_used(library)) {
            let error = Error::new(format!("no device in the audit has the generation of {}", library.display()));
            return Err(error.help("name one that has with --device"));
        }
        let modes = |device: &Device| match device.name().contains('+') {
            true => vec![device.default_mode()],
            false => device.modes().collect(),
        };
        let platforms =
            devices.iter().flat_map(|device| modes(device).into_iter().map(|mode| Platform::new(device, mode)));
        platforms.collect()
    }

    /// For each generation, or each that `--plugin` gives, the default device or else the largest and fastest.
    fn typical_devices(&self, catalog: &Catalog) -> Result<Vec<Device>> {
        let (all, plugins) = (catalog.devices("all")?, &self.devices.plugin);
        let given = |library: &PathBuf| plugins.contains(library);
        let generations = catalog.generations().iter();
        let generations = generations.filter(|known| plugins.is_empty() || known.library.as_ref().is_some_and(given));
        let typical = generations.filter_map(|generation| {
            let devices = all.iter().filter(|device| device.generation().plugin.name() == generation.plugin.name());
            devices.max_by_key(|device| {
                (device.name() == DEFAULT_DEVICE, device.topology().dies, device.config().clock_mhz)
            })
        });
        Ok(typical.cloned().collect())
    }

    fn report<'a>(
        &self,
        platform: &'a Platform,
        sequences: &'a Sequences,
        cases: &'a [Case],
        search: Search,
    ) -> Result<Report<'a>> {
        let audit = audit::Audit { platform, sequences, search };
        let source =
            self.llc.as_ref().map_or(platform.device.generation().to_string(), |llc| llc.display().to_string());
        let (failures, incomplete, mutants) = (Vec::new(), Vec::new(), Vec::new());
        let tests = BTreeMap::new();
        let mut report =
            Report { platform, source, sequences, tests, failures, counterexample: None, incomplete, mutants };

        // A mutant means something only beside a policy that passes every test, so then the mutants are what is shared.
        let ours: Vec<_> = if self.mutants { cases.iter().collect() } else { self.search.shard.of(cases).collect() };
        let verdicts = ours.par_iter().with_max_len(8).map(|case| audit.judge(case)).collect::<Result<Vec<_>>>()?;
        for (case, verdict) in ours.into_iter().zip(verdicts) {
            *report.tests.entry(case.family).or_default() += 1;
            match verdict {
                Verdict::Pass => {}
                Verdict::Incomplete(limit) => report.incomplete.push((case, limit)),
                Verdict::Fail(ending, reproducer) => {
                    if report.failures.is_empty() {
                        report.counterexample = Some((ending.clone(), audit.trial(case).trace(&ending, &reproducer)?));
                    }
                    report.failures.push(case);
                }
            }
        }
        if self.mutants && report.status() == Status::Success {
            let ours: Vec<_> = self.search.shard.of(audit.mutants()).collect();
            let fates = ours.into_par_iter().with_max_len(1).map(|mutant| Ok((mutant, audit.hunt(mutant, cases)?)));
            report.mutants = fates.collect::<Result<_>>()?;
        }
        Ok(report)
    }
}

impl Report<'_> {
    fn status(&self) -> Status {
        let undecided = self.mutants.iter().any(|(_, fate)| matches!(fate, Fate::Incomplete(_)));
        Status::new(!self.failures.is_empty(), undecided || !self.incomplete.is_empty())
    }
}

/// The tests made so far, each list with a platform that it suits.
#[derive(Default)]
struct Suites<'a>(Vec<(&'a Platform, Rc<[Case]>)>);

impl<'a> Suites<'a> {
    fn of(&mut self, platform: &'a Platform) -> Result<Rc<[Case]>> {
        let needs = |platform: &Platform| (platform.features(), platform.mode.wave_size);
        Ok(match self.0.iter().find(|(other, _)| needs(other) == needs(platform)) {
            Some((_, cases)) => cases.clone(),
            None => self.0.push_mut((platform, audit::cases(platform)?.into())).1.clone(),
        })
    }
}

fn show<'a>(name: &str, platforms: &'a [Platform], suites: &mut Suites<'a>, console: &Console) -> Result<Status> {
    for platform in platforms {
        if let Some(case) = suites.of(platform)?.iter().find(|case| case.name().eq_ignore_ascii_case(name)) {
            let text = case.subject.test.to_string();
            if console.json { console.print_json(&serde_json::json!({ "text": text })) } else { console.print(text) }?;
            return Ok(Status::Success);
        }
    }
    let names = suites.0.iter().flat_map(|(_, cases)| cases.iter().map(Case::name));
    Err(Error::new(format!("the audit has no test `{name}`")).suggest(name, closest(name, names)))
}

/// The device and its mode, such as `rx6900xt (wave32, CU mode)`.
fn title(platform: &Platform) -> String {
    format!("{} ({})", platform.device.name(), platform.mode_name())
}
