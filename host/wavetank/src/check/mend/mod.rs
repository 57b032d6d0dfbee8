//! Finds a small change that makes a fault go away, by making it and running the kernel again.
//!
//! The search starts from too much: everything strengthened, with a new barrier if that is not enough. It then takes
//! back each part that the kernel can do without. What is left is both the fix and the explanation.

mod advice;
mod candidates;
mod change;

use std::collections::HashSet;

use wavetank_core::legalizer::Scope;

pub(super) use advice::explain;
use candidates::Candidates;
use change::Edit;
pub(super) use change::{Change, amended};

use super::diagnosis::{Case, Conflict, Key};
use super::subject::Subject;
use super::words::line;
use crate::sim::Program;
use crate::{Result, interrupt};

/// The most changes in one suggestion.
const MOST_CHANGES: usize = 3;
/// The interleavings that a fix must hold in, besides the one that showed the fault.
const EXTRA_SEEDS: usize = 2;
/// The instructions that trials may take for one launch, and the trials that there are however long or short they are.
const TRIAL_STEPS: u64 = 100_000_000;
const TRIALS: std::ops::RangeInclusive<u64> = 16..=400;

/// Suggests fixes for the races in `cases`, and folds together those that one fix mends. `known` has every finding
/// of the kernel as it is, and `seeds` the interleavings that a fix must hold in.
pub(super) fn suggest(
    subject: &mut Subject<'_>,
    program: &Program,
    cases: &mut Vec<Case>,
    known: &HashSet<Key>,
    seeds: &[u64],
) -> Result<()> {
    let mut trials = if interrupt::is_requested() { 0 } else { affordable_trials(subject) };
    // A race within a workgroup often causes others between workgroups, and seldom the reverse.
    cases.sort_by_key(|case| case.conflict.as_ref().is_some_and(|conflict| !conflict.same_workgroup));
    let mut index = 0;
    while let Some((case, later)) = cases.get_mut(index..).and_then(<[Case]>::split_first_mut) {
        index += 1;
        let Some(conflict) = case.conflict.as_ref().filter(|_| case.fix.is_empty()) else { continue };
        if trials == 0 {
            case.diagnosis.finding.notes.push(advice::unmended(conflict.same_workgroup, true));
            continue;
        }
        let others = seeds.iter().copied().take(EXTRA_SEEDS).filter(|&other| other != case.seed);
        let (seeds, mut remaining) = (Vec::from_iter([case.seed].into_iter().chain(others)), HashSet::new());
        let is_acceptable = |key: &Key| *key != case.diagnosis.key && known.contains(key);
        let fix = search(program, conflict, &mut |changes| {
            let Some(left) = trials.checked_sub(1) else { return Ok(false) };
            trials = left;
            let found = findings_of(subject, &amended(program, changes)?, &seeds, is_acceptable)?;
            Ok(found.map(|found| remaining = found).is_some())
        })?;
        let Some(fix) = fix else {
            case.diagnosis.finding.notes.push(advice::unmended(conflict.same_workgroup, trials == 0));
            continue;
        };
        explain(&mut case.diagnosis.finding, &fix, program, conflict.same_workgroup);
        case.fix = fix;

        let is_mended = |other: &&mut Case| {
            let is_open = other.conflict.is_some() && other.fix.is_empty();
            is_open && seeds.contains(&other.seed) && !remaining.contains(&other.diagnosis.key)
        };
        let folded = share_fix(case, later.iter_mut().filter(is_mended));
        cases.retain(|case| !folded.contains(&case.diagnosis.key));
    }
    Ok(())
}

/// What is found in `trial` under `seeds`, if every run ends and every finding `is_acceptable`.
fn findings_of(
    subject: &mut Subject<'_>,
    trial: &Program,
    seeds: &[u64],
    is_acceptable: impl Fn(&Key) -> bool,
) -> Result<Option<HashSet<Key>>> {
    let mut found = HashSet::new();
    for &seed in seeds {
        let inspection = subject.inspect(trial, seed)?;
        found.extend(subject.cases(trial, &inspection).into_iter().map(|case| case.diagnosis.key));
        if inspection.outcome.limit.is_some() || !found.iter().all(&is_acceptable) {
            return Ok(None);
        }
    }
    Ok(Some(found))
}

/// Gives the fix of `case` to the `others` that it mends too. Those of its own kind become notes on it instead, and
/// their keys are returned.
fn share_fix<'a>(case: &mut Case, others: impl Iterator<Item = &'a mut Case>) -> HashSet<Key> {
    let (cause, mut folded) = (&mut case.diagnosis.finding, HashSet::new());
    for other in others {
        let finding = &mut other.diagnosis.finding;
        if finding.kind == cause.kind {
            let [a, b] = [0, 1].map(|side| line(&finding.places[side], cause.places.first()));
            let lines = if a == b { format!("on {a}") } else { format!("between {a} and {b}") };
            cause.notes.push(format!("the race {lines} has the same cause"));
            folded.insert(other.diagnosis.key.clone());
        } else {
            (finding.help, other.fix) = (cause.help.clone(), case.fix.clone());
        }
    }
    folded
}

/// The changes that rid `program` of every race, starting from `conflict`.
pub(super) fn order(subject: &mut Subject<'_>, program: &Program, conflict: &Conflict) -> Result<Option<Vec<Change>>> {
    let mut trials = 0..affordable_trials(subject);
    search(program, conflict, &mut |changes| {
        let trial = amended(program, changes)?;
        let mut is_clean =
            || subject.inspect(&trial, 0).map(|run| run.outcome.succeeded() && subject.cases(&trial, &run).is_empty());
        Ok(trials.next().is_some() && is_clean()?)
    })
}

fn affordable_trials(subject: &Subject<'_>) -> u64 {
    (TRIAL_STEPS / subject.steps).clamp(*TRIALS.start(), *TRIALS.end())
}

/// Whether a kernel with these changes is rid of the fault.
type Trial<'a> = dyn FnMut(&[Change]) -> Result<bool> + 'a;

/// The least that `mends` accepts, if that is little enough to suggest.
fn search(program: &Program, conflict: &Conflict, mends: &mut Trial<'_>) -> Result<Option<Vec<Change>>> {
    let candidates = Candidates::new(program, &conflict.executed);
    let scope = if conflict.same_workgroup { Scope::Workgroup } else { Scope::Agent };
    // Two waves of a workgroup may also meet through another, as at a lock.
    let strongest = candidates.strengthenings(Scope::Agent);
    let atomics = candidates.atomics(conflict, scope);
    let barriers = candidates.barriers(conflict).into_iter().map(|barrier| vec![barrier]);
    // Atomics silence any race, but mend it only where the accesses are meant as a flag.
    let is_flag = candidates.is_polled(conflict);
    let extras = [Vec::new()].into_iter().chain(barriers).chain(is_flag.then_some(atomics));
    for extra in extras {
        let changes = [strongest.clone(), extra].concat();
        if !changes.is_empty() && mends(&changes)? {
            let changes = reduce(changes, mends)?;
            return Ok((changes.len() <= MOST_CHANGES).then_some(changes));
        }
    }
    Ok(None)
}

/// Takes back as much of `changes` as `mends` allows: runs of changes, single ones, then parts of each.
fn reduce(mut changes: Vec<Change>, mends: &mut Trial<'_>) -> Result<Vec<Change>> {
    let mut run = changes.len().next_power_of_two() / 2;
    while run > 0 {
        let mut start = 0;
        while start < changes.len() {
            let rest = [&changes[..start], &changes[(start + run).min(changes.len())..]].concat();
            if !rest.is_empty() && mends(&rest)? {
                changes = rest;
            } else {
                start += run;
            }
        }
        run /= 2;
    }
    for (index, part) in (0..changes.len().min(MOST_CHANGES)).flat_map(|index| (0..4).map(move |part| (index, part))) {
        let Edit::Strengthen(strength) = changes[index].edit else { continue };
        let mut lesser = changes.clone();
        lesser[index].edit = Edit::Strengthen(strength.lesser()[part]);
        let ([old, before], [_, after]) = (changes[index].operations(), lesser[index].operations());
        if after == before || after != old && mends(&lesser)? {
            changes = lesser;
        }
    }
    changes.sort_by_key(|change| (!change.operations()[1].ordering.releases(), change.place.line));
    Ok(changes)
}
