//! Looks for faults in a launch, explains them, and tries out fixes. `docs/check.md` describes it for users.
//!
//! ```text
//! one run, inspected ──▶ other interleavings ──▶ trial fixes ──▶ weak schedules ──▶ Verdict
//! ```
//!
//! The later stages run only if the first finds a fault, or waves that talk to each other. [`check`] is the entry
//! point for a launch that is ready to run, and [`Checked`] for one that is only described. [`Survey`] puts the
//! verdicts of several devices together.

mod allow;
mod bounds;
mod definitions;
mod diagnosis;
mod inspect;
mod launch;
mod mend;
mod results;
mod roles;
mod sarif;
mod subject;
mod survey;
mod unoptimized;
mod weak;
mod words;

use std::collections::{HashMap, HashSet};
use std::time::Instant;

pub use allow::Allow;
pub use diagnosis::{Diagnosis, Effect, Replay, Sighting};
pub use launch::Checked;
pub use results::Reference;
pub use sarif::sarif;
pub use survey::Survey;

use crate::launch::Scalar;
use crate::report::Finding;
use crate::sim::{BufferId, DeviceMemory, Dispatch, Outcome, Program, RunOptions};
use crate::{Result, interrupt};
use diagnosis::Case;
use inspect::Inspection;
use subject::Subject;
use weak::Hunt;

/// The seeds that are tried unless others are asked for.
pub const DEFAULT_SEEDS: u64 = 32;

/// What to look for, and how hard.
#[derive(Clone, Default)]
pub struct CheckOptions<'a> {
    /// Limits and progress, for each run. A check uses one thread.
    pub run: RunOptions<'a>,
    /// The seeds of the schedules to try. By default they are as many of the first
    /// [`DEFAULT_SEEDS`] as take a few seconds.
    pub seeds: Option<Vec<u64>>,
    /// Whether stores of one value to one place are a race.
    pub same_value: bool,
    /// Findings to leave out.
    pub allow: &'a [Allow],
    /// The types of the buffers' elements, where known. Floats are compared with room for rounding.
    pub elements: HashMap<BufferId, Scalar>,
}

impl CheckOptions<'_> {
    fn allows(&self, case: &Case) -> bool {
        self.allow.iter().any(|allow| allow.covers(&case.diagnosis.finding))
    }
}

/// What a check of one launch on one device found, and what it tried.
#[derive(Debug)]
pub struct Verdict {
    /// The faults.
    pub diagnoses: Vec<Diagnosis>,
    /// Where the kernel was, if a limit stopped its first run.
    pub limit: Option<Finding>,
    /// What the user should know, though the kernel is not at fault.
    pub warnings: Vec<String>,
    /// What was tried.
    pub tried: Tried,
    /// The instructions of whole waves that the first run took.
    pub steps: u64,
    /// Host time.
    pub seconds: f64,
    /// Memory as the first run left it, if that came to its end.
    pub result: Option<Reference>,
}

/// How much a check covered.
#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
pub struct Tried {
    /// Sequentially consistent runs, each inspected for races.
    pub interleavings: usize,
    /// Runs on the device's caches and queues.
    pub weak_schedules: usize,
    /// Whether no schedule could have given another result, so that one run was enough.
    pub one_run_suffices: bool,
    /// Whether the source was also run without optimisation, for what an optimiser hides.
    pub unoptimized: bool,
    /// Findings that were left out as allowed.
    pub allowed: usize,
}

impl Verdict {
    /// The faults, each with a note on what it did on the device.
    pub fn findings(&self) -> Vec<Finding> {
        self.diagnoses.iter().map(Diagnosis::report).collect()
    }
}

/// Checks one launch of `program`. It runs on copies of `memory`, and what it prints is dropped.
pub fn check(
    program: &Program,
    dispatch: &Dispatch,
    memory: &DeviceMemory,
    options: &CheckOptions<'_>,
) -> Result<Verdict> {
    let start = Instant::now();
    let mut subject = Subject::new(dispatch, memory, options)?;
    let first = subject.inspect(program, 0)?;
    let Outcome { limit, warnings, .. } = first.outcome.clone();
    let mut reference = first.outcome.succeeded().then(|| Reference::new(subject.take_memory()));
    let mut cases = Case::distinct(subject.cases(program, &first));
    subject.calibrate(first.steps);
    Case::gather(&mut cases, subject.hidden_variables(program)?);

    let one_run_suffices = reference.is_some() && !schedule_matters(program, dispatch, &first);
    let mut seeds = Vec::new();
    if let Some(reference) = reference.as_mut().filter(|_| !one_run_suffices) {
        seeds = subject.interleavings();
        for &seed in &seeds {
            let inspection = subject.inspect(program, seed)?;
            Case::gather(&mut cases, subject.cases(program, &inspection));
            if inspection.outcome.succeeded() {
                reference.admit(subject.memory());
            }
        }
    }

    let mut tried = Tried { interleavings: 1 + seeds.len(), one_run_suffices, ..Tried::default() };
    let known: HashSet<_> = cases.iter().map(|case| case.diagnosis.key.clone()).collect();
    let is_allowed = |case: &mut Case| options.allows(case);
    tried.allowed = cases.extract_if(.., is_allowed).count();
    mend::suggest(&mut subject, program, &mut cases, &known, &seeds)?;

    if let (Some(reference), Some(evidence), false) = (&reference, &first.evidence, one_run_suffices) {
        let mut hunt = Hunt::new(&mut subject, program, reference);
        if known.is_empty() { hunt.sweep(&evidence.executed) } else { hunt.provoke(&mut cases) }?;
        hunt.found.retain(|case| !known.contains(&case.diagnosis.key));
        tried.allowed += hunt.found.extract_if(.., is_allowed).count();
        tried.weak_schedules = hunt.runs;
        cases.extend(hunt.found);
    }

    if limit.is_none() {
        // The later runs were cut short, and say nothing of the kernel.
        interrupt::refuse_if_requested()?;
    }
    let diagnoses = cases.into_iter().map(|case| case.diagnosis).collect();
    let warnings = [warnings, subject.into_warnings()].concat();
    let (steps, seconds) = (first.steps, start.elapsed().as_secs_f64());
    Ok(Verdict { diagnoses, limit, warnings, tried, steps, seconds, result: reference })
}

/// Whether another schedule could go another way: there are several waves, and they race or talk to each other.
fn schedule_matters(program: &Program, dispatch: &Dispatch, first: &Inspection) -> bool {
    let (grid, lanes) = (dispatch.core_grid(), program.mode().wave_size.lanes());
    let has_company = grid.workgroup_count() > 1 || grid.workgroup_size() > lanes.into();
    has_company && first.evidence.as_ref().is_some_and(|found| found.depends_on_order || !found.races.is_empty())
}
