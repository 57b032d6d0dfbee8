//! `wavetank litmus`: every outcome of each litmus test on each device.

mod json;
mod text;

use std::path::{Path, PathBuf};

use clap::Args;
use rayon::prelude::*;
use wavetank::device::DEFAULT_DEVICE;
use wavetank::explore::{Ending, Exploration, Platform, Search, Subject, Trace, Trial, find_tests, read_test};
use wavetank::report::Place;
use wavetank::{Error, Result};
use wavetank_litmus::condition::Quantifier;
use wavetank_litmus::{Allowed, Outcome, State, Test};

use super::options::{DeviceOptions, device_list};
use super::search::SearchOptions;
use super::{Console, Status};

#[derive(Args)]
#[command(mut_arg("device", device_list))]
pub struct Litmus {
    /// Tests in the OpenCL dialect of herd, or folders of .litmus files
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    devices: DeviceOptions,
    /// Show a run that reaches the test's condition, or with a value such as '1:r0=1; [x]=2' that state
    #[arg(long, value_name = "STATE", require_equals = true)]
    trace: Option<Option<String>>,
    #[command(flatten)]
    search: SearchOptions,
}

/// What became of one file.
struct Row {
    test: Test,
    allowed: Allowed,
    /// For each device, its runs or why it cannot run the test.
    cells: Vec<Result<Cell>>,
}

/// One test on one device.
struct Cell {
    exploration: Exploration,
    /// With `--trace`, a run for each ending that was asked about and reached.
    traces: Vec<(Ending, Trace)>,
}

impl Litmus {
    pub fn run(self, console: &Console) -> Result<Status> {
        let devices = self.devices.catalog()?.devices(self.devices.device.as_deref().unwrap_or(DEFAULT_DEVICE))?;
        let platforms = devices.iter().map(|device| Platform::new(device, device.default_mode()));
        let platforms = platforms.collect::<Result<Vec<_>>>()?;
        let files: Vec<_> = self.search.shard.of(find_tests(&self.files)?).collect();
        let search = self.search.start()?;
        let rows: Vec<_> = files.par_iter().with_max_len(1).map(|file| self.row(file, &platforms, search)).collect();

        rows.iter().filter_map(|row| row.as_ref().err()).for_each(|error| console.report(error));
        let good: Vec<_> = rows.iter().flatten().collect();
        if console.json {
            console.print_json(&json::all(&files, &rows, &platforms))?;
        } else if platforms.len() == 1 && !good.is_empty() {
            console.print(text::reports(&good, self.trace.is_some()))?;
        } else if !good.is_empty() {
            console.print(text::table(&good, &platforms))?;
        }
        Ok(if good.len() < rows.len() {
            Status::BadInput
        } else if good.iter().any(|row| row.cells.iter().flatten().any(|cell| row.limit(cell).is_some())) {
            Status::Incomplete
        } else {
            Status::Success
        })
    }

    fn row(&self, file: &Path, platforms: &[Platform], search: Search) -> Result<Row> {
        let (test, in_file) = (read_test(file)?, |error: Error| error.at(Place::new(file, 0, 0)));
        let goal = match &self.trace {
            Some(Some(state)) => {
                Some(test.asking(state).map_err(|error| in_file(Error::new(error.cause).about("--trace")))?)
            }
            _ => None,
        };
        let cells = platforms.par_iter().map(|platform| self.cell(&test, goal.as_ref(), platform, search));
        let (allowed, mut cells) = rayon::join(|| test.allowed(), || cells.collect::<Result<Vec<_>>>());
        if let Ok(cells) = &mut cells
            && cells.iter().all(Result::is_err)
        {
            cells.swap_remove(0).map_err(in_file)?;
        }
        Ok(Row { test, allowed, cells: cells.map_err(in_file)? })
    }

    /// The inner error is why the device cannot run the test.
    fn cell(&self, test: &Test, goal: Option<&Test>, platform: &Platform, search: Search) -> Result<Result<Cell>> {
        let subject = &Subject::new(test.clone(), platform.mode.wave_size)?;
        if let Err(reason) = platform.admit(subject) {
            return Ok(Err(reason));
        }
        let trial = Trial { subject, platform, sequences: &platform.legalize(subject.operations())? };
        let exploration = trial.explore(search)?;
        let mut traces = Vec::new();
        if self.trace.is_some() {
            let state = exploration.finals().find(|state| is_witness(goal.unwrap_or(test), state));
            let wanted = |ending: &Ending| ending.state().map_or(goal.is_none(), |other| Some(other) == state);
            for (ending, reproducer) in exploration.endings.iter().filter(|(ending, _)| wanted(ending)) {
                traces.push((ending.clone(), trial.trace(ending, reproducer)?));
            }
        }
        Ok(Ok(Cell { exploration, traces }))
    }
}

/// Whether `state` settles the test's question: it satisfies an `exists`, or breaks a `forall`.
fn is_witness(test: &Test, state: &State) -> bool {
    test.outcome([state], false).states.iter().any(|&(_, holds)| holds != (test.quantifier == Quantifier::ForAll))
}

impl Row {
    fn outcome(&self, cell: &Cell) -> Outcome<'_> {
        self.test.outcome(cell.exploration.finals(), self.allowed.race.is_some())
    }

    /// Why the states or the verdict on races may not be whole.
    fn limit(&self, cell: &Cell) -> Option<String> {
        let races = self.allowed.cut_short.filter(|_| self.allowed.race.is_none());
        let races = races.map(|reason| format!("no race was found, but {reason}"));
        cell.exploration.cut_short.map(|limit| limit.to_string()).or(races)
    }

    /// The states that the device reaches although the language promises that it will not.
    fn forbidden(&self, cell: &Cell) -> Vec<String> {
        let promised = self.allowed.race.is_none() && self.allowed.cut_short.is_none();
        let states = cell.exploration.finals().filter(|&state| promised && !self.allowed.states.contains(state));
        self.test.outcome(states, false).states.into_iter().map(|(text, _)| text).collect()
    }
}
