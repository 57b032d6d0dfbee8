//! Judges final states by a test's condition, and prints them as herd7 does.

use std::collections::BTreeSet;
use std::fmt::{self, Display, Formatter};

use crate::Test;
use crate::condition::{Location, Proposition, Quantifier};
use crate::print::join;

/// A final state: the value of each of [`Test::observed`].
pub type State = Vec<i32>;

/// What a set of final states says about a test. `Display` gives herd7's report, counting states where herd7 counts
/// executions.
#[derive(Clone, Debug)]
pub struct Outcome<'a> {
    test: &'a Test,
    race: bool,
    /// Each distinct state that passes the filter, as text, and whether it satisfies the condition.
    pub states: Vec<(String, bool)>,
}

impl Test {
    /// Whether a state passes the filter and satisfies the condition, whatever the quantifier.
    pub fn satisfies(&self, state: &[i32]) -> bool {
        self.passes_filter(state) && self.holds(&self.condition, state)
    }

    /// A state as herd7 prints it: `0:r0=1; [x]=2;`.
    pub fn state_text(&self, state: &[i32]) -> String {
        let shown = self.shown();
        let bindings = self.observed.iter().zip(state).filter(|(location, _)| shown.contains(location));
        join(bindings.map(|(&location, &value)| self.binding_text(location, value) + ";"), " ")
    }

    /// Judges the final states that were reached, in a test that does or does not race.
    pub fn outcome<'s>(&self, states: impl IntoIterator<Item = &'s State>, race: bool) -> Outcome<'_> {
        let kept: BTreeSet<_> = states.into_iter().filter(|state| self.passes_filter(state)).collect();
        let mut seen = BTreeSet::new();
        let judged = kept.into_iter().map(|state| (self.state_text(state), self.satisfies(state)));
        Outcome { test: self, race, states: judged.filter(|(text, _)| seen.insert(text.clone())).collect() }
    }

    /// The observed locations, less those that only the filter names.
    pub(crate) fn shown(&self) -> Vec<Location> {
        [self.listed.clone(), self.condition.locations()].concat()
    }

    pub(crate) fn passes_filter(&self, state: &[i32]) -> bool {
        self.filter.as_ref().is_none_or(|filter| self.holds(filter, state))
    }

    fn holds(&self, proposition: &Proposition, state: &[i32]) -> bool {
        let position = |location| self.observed.iter().position(|&observed| observed == location);
        proposition.holds(&|location| state[position(location).expect("whatever is named is observed")])
    }
}

impl Outcome<'_> {
    /// Whether some state satisfies the condition, whatever the quantifier.
    pub fn reachable(&self) -> bool {
        self.count(true) > 0
    }

    /// Whether the quantified condition is true: herd7's `Ok`.
    pub fn ok(&self) -> bool {
        match self.test.quantifier {
            Quantifier::Exists => self.reachable(),
            Quantifier::NotExists => !self.reachable(),
            Quantifier::ForAll => self.count(false) == 0,
        }
    }

    /// `Never`, `Sometimes` or `Always`.
    pub fn observation(&self) -> &'static str {
        match (self.count(true), self.count(false)) {
            (0, _) => "Never",
            (_, 0) => "Always",
            _ => "Sometimes",
        }
    }

    fn count(&self, satisfied: bool) -> usize {
        self.states.iter().filter(|state| state.1 == satisfied).count()
    }
}

impl Display for Outcome<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let (name, satisfying, others) = (&self.test.name, self.count(true), self.count(false));
        let (kind, positive, negative) = match self.test.quantifier {
            Quantifier::Exists => ("Allowed", satisfying, others),
            Quantifier::NotExists => ("Forbidden", others, satisfying),
            Quantifier::ForAll => ("Required", satisfying, others),
        };
        writeln!(f, "Test {name} {kind}\nStates {}", self.states.len())?;
        self.states.iter().try_for_each(|(state, _)| writeln!(f, "{state}"))?;
        writeln!(f, "{}\nWitnesses\nPositive: {positive} Negative: {negative}", if self.ok() { "Ok" } else { "No" })?;
        if self.race {
            writeln!(f, "Flag data-race")?;
        }
        writeln!(f, "Condition {}", self.test.condition_text())?;
        writeln!(f, "Observation {name} {} {satisfying} {others}", self.observation())
    }
}
