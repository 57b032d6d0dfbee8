//! Whether a policy implements the memory model: the generated litmus tests, judged by the language's rules.

pub mod llc;
mod mutant;

use std::collections::BTreeSet;

use rayon::prelude::*;
use wavetank_core::legalizer::MemoryOp;
use wavetank_litmus::State;
use wavetank_litmus::families::{self, Family};

pub use mutant::Mutant;

use crate::Result;
use crate::explore::{Ending, Limit, Platform, Reproducer, Search, Sequences, Subject, Trial};

/// A race-free test, and what the language allows it.
pub struct Case {
    /// Its family.
    pub family: Family,
    /// The test.
    pub subject: Subject,
    allowed: BTreeSet<State>,
}

impl Case {
    /// The test's name.
    pub fn name(&self) -> &str {
        &self.subject.test.name
    }
}

/// The tests for `platform`, smallest first. They suit any other that has the same features and wave size.
pub fn cases(platform: &Platform) -> Result<Vec<Case>> {
    let compile = |families::Case { family, test, allowed }| {
        Ok(Case { family, subject: Subject::new(test, platform.mode.wave_size)?, allowed })
    };
    families::generate(platform.features()).into_par_iter().map(compile).collect()
}

/// Every operation of `cases`, some of them more than once.
pub fn operations(cases: &[Case]) -> impl Iterator<Item = &MemoryOp> {
    cases.iter().flat_map(|case| case.subject.operations())
}

/// How a policy fares in one test.
#[derive(Clone, Debug)]
pub enum Verdict {
    /// Every run ends, in a state that the language allows.
    Pass,
    /// This run does not.
    Fail(Ending, Reproducer),
    /// No bad run was found, but not all were tried.
    Incomplete(Limit),
}

/// What became of a mutant.
pub enum Fate<'a> {
    /// This is the smallest test that it fails.
    Caught(&'a Case),
    /// The machine's tables say that it behaves as the original does, for this reason.
    Inert(&'static str),
    /// It passes all of the tests that it changes, which are this many.
    Survived(usize),
    /// It fails no test, but some search reached a limit.
    Incomplete(Limit),
}

/// A policy, given as its sequences, on the hardware that it is meant for.
#[derive(Clone, Copy)]
pub struct Audit<'a> {
    /// The hardware.
    pub platform: &'a Platform,
    /// A sequence for each of the tests' [`operations`].
    pub sequences: &'a Sequences,
    /// How each test is explored.
    pub search: Search,
}

impl<'a> Audit<'a> {
    /// One test under the policy.
    pub fn trial(self, case: &'a Case) -> Trial<'a> {
        Trial { subject: &case.subject, platform: self.platform, sequences: self.sequences }
    }

    /// Explores one test.
    pub fn judge(self, case: &Case) -> Result<Verdict> {
        let exploration = self.trial(case).explore(self.search)?;
        let allowed = |ending: &Ending| matches!(ending, Ending::Final(state) if case.allowed.contains(state));
        Ok(match exploration.endings.into_iter().find(|(ending, _)| !allowed(ending)) {
            Some((ending, reproducer)) => Verdict::Fail(ending, reproducer),
            None => exploration.cut_short.map_or(Verdict::Pass, Verdict::Incomplete),
        })
    }

    /// Every way to drop one thing from the policy.
    pub fn mutants(self) -> Vec<Mutant> {
        Mutant::all(self.platform.machine(), self.sequences)
    }

    /// Looks among `cases`, all of which the policy passes, for one that `mutant` fails.
    pub fn hunt<'c>(self, mutant: Mutant, cases: &'c [Case]) -> Result<Fate<'c>> {
        let machine = self.platform.machine();
        if let Some(reason) = mutant.inert(machine) {
            return Ok(Fate::Inert(reason));
        }
        let sequences = &mutant.apply(machine, self.sequences);
        let changed = |case: &&Case| case.subject.operations().any(|op| sequences[op] != self.sequences[op]);
        let (mut tried, mut cut_short) = (0, None);
        for case in cases.iter().filter(changed) {
            match (Audit { sequences, ..self }).judge(case)? {
                Verdict::Pass => tried += 1,
                Verdict::Fail(..) => return Ok(Fate::Caught(case)),
                Verdict::Incomplete(limit) => cut_short = Some(limit),
            }
        }
        Ok(cut_short.map_or(Fate::Survived(tried), Fate::Incomplete))
    }
}
