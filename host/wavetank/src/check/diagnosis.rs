//! A finding, with the devices that it was seen on and what it did there.

use std::collections::HashSet;
use std::fmt::{self, Display};
use std::path::PathBuf;

use serde::Serialize;

use super::mend::Change;
use crate::report::{Finding, Kind, counted};
use crate::sim::Program;

/// One fault, on however many devices.
#[derive(Clone, Debug)]
pub struct Diagnosis {
    /// What is wrong, where, and what would mend it.
    pub finding: Finding,
    /// Each device that has the fault.
    pub sightings: Vec<Sighting>,
    pub(super) key: Key,
}

/// A fault on one device.
#[derive(Clone, Debug, Serialize)]
pub struct Sighting {
    /// The device's name.
    pub device: String,
    /// What the fault did there.
    #[serde(flatten)]
    pub effect: Effect,
}

/// What a fault did on a device.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "effect", rename_all = "kebab-case")]
pub enum Effect {
    /// It is there, and that is all there is to say.
    Present,
    /// It spoilt a weak run.
    GoesWrong {
        /// That run.
        #[serde(flatten)]
        replay: Replay,
        /// What came of it.
        result: String,
        /// What a read missed, and where that was.
        cause: Option<String>,
    },
    /// No weak run that was aimed at it went wrong.
    Latent {
        /// How many there were.
        schedules: usize,
    },
}

/// A weak schedule. It displays as the command that runs it again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Replay {
    /// Its seed.
    pub seed: u64,
    /// Whether it was aimed at the accesses under suspicion, as only `check` can.
    pub aimed: bool,
}

impl Display for Replay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{} --seed {}`", if self.aimed { "check" } else { "run --mode weak" }, self.seed)
    }
}

/// What makes two findings one: their kind and their lines. Unrolling, inlining and devices change neither.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Key(Kind, Vec<(PathBuf, u32)>);

impl Diagnosis {
    /// Its first `lines` places identify it.
    pub(super) fn new(finding: Finding, lines: usize, device: &str) -> Self {
        let mut places: Vec<_> =
            finding.places.iter().take(lines).map(|place| (place.file.clone(), place.line)).collect();
        places.sort();
        let sightings = vec![Sighting { device: device.into(), effect: Effect::Present }];
        Self { key: Key(finding.kind, places), finding, sightings }
    }

    /// The finding, with notes on where it goes wrong and where it does not.
    pub fn report(&self) -> Finding {
        let (mut finding, mut wrong, mut latent, mut fewest) =
            (self.finding.clone(), Vec::new(), Vec::new(), usize::MAX);
        for Sighting { device, effect } in &self.sightings {
            match effect {
                Effect::Present => {}
                Effect::GoesWrong { replay, result, cause } if wrong.is_empty() => {
                    finding.notes.push(format!("it goes wrong on {device} under {replay}: {result}"));
                    finding.notes.extend(cause.clone());
                    wrong.push(device.as_str());
                }
                Effect::GoesWrong { .. } => wrong.push(device.as_str()),
                Effect::Latent { schedules } => {
                    latent.push(device.as_str());
                    fewest = fewest.min(*schedules);
                }
            }
        }
        if wrong.len() > 1 {
            finding.notes.push(format!("it also goes wrong on {}", wrong[1..].join(", ")));
        }
        if !latent.is_empty() {
            finding.notes.push(format!(
                "it did no harm in {} on {}",
                counted(fewest, "weak schedule"),
                latent.join(", ")
            ));
        }
        finding
    }
}

/// A diagnosis that is being worked on.
#[derive(Clone)]
pub(super) struct Case {
    pub diagnosis: Diagnosis,
    /// The interleaving that showed it.
    pub seed: u64,
    /// For a race, what it takes to aim at it and to mend it.
    pub conflict: Option<Conflict>,
    /// The changes that mend it, if any were found.
    pub fix: Vec<Change>,
}

/// The two sides of a race.
#[derive(Clone)]
pub(super) struct Conflict {
    /// The instructions, in the order in which they ran.
    pub pcs: [u32; 2],
    pub same_workgroup: bool,
    /// For each instruction of the kernel, whether it is an access, fence or barrier that ran.
    pub executed: std::rc::Rc<[bool]>,
}

impl Case {
    pub fn new(diagnosis: Diagnosis, seed: u64) -> Self {
        Self { diagnosis, seed, conflict: None, fix: Vec::new() }
    }

    /// The case of a fault that ended a run. A deadlock has many places and any may come first, so all are one.
    pub fn of_ending(finding: Finding, program: &Program, seed: u64) -> Self {
        let lines = usize::from(finding.kind != Kind::Deadlock);
        Self::new(Diagnosis::new(finding, lines, program.device().name()), seed)
    }

    /// The first of `found` with each key.
    pub fn distinct(found: Vec<Self>) -> Vec<Self> {
        let mut cases = Vec::new();
        Self::gather(&mut cases, found);
        cases
    }

    /// Adds those of `found` that are not in `cases` yet.
    pub fn gather(cases: &mut Vec<Self>, found: impl IntoIterator<Item = Self>) {
        let mut known: HashSet<_> = cases.iter().map(|case| case.diagnosis.key.clone()).collect();
        cases.extend(found.into_iter().filter(|case| known.insert(case.diagnosis.key.clone())));
    }
}
