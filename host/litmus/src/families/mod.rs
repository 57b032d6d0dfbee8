//! The tests that an audit runs: classic shapes, written in every way that the language says must work.
//!
//! Each shape is crossed with scopes and placements, address spaces and forms of synchronisation. The language's
//! rules then sift the results: a test stays only if it is race-free and its weak outcome is forbidden.

mod setting;
mod shapes;

use std::collections::{BTreeSet, HashSet};

use crate::{State, Test};
use setting::Setting;
use shapes::SHAPES;

/// What a device, in one of its modes, offers a test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Features {
    /// LDS, which tgsplit mode lacks.
    pub lds: bool,
    /// Flat instructions, which gfx6 lacks.
    pub flat: bool,
    /// Clusters of workgroups.
    pub clusters: bool,
    /// What it can share with another device in coarse-grained memory.
    pub coarse: Coarse,
}

/// What devices can share in coarse-grained memory, which their L2s hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coarse {
    /// Nothing: no instruction maintains the L2.
    Nothing,
    /// Plain data, as long as the flag is fine-grained.
    Data,
    /// Atomics too.
    Everything,
}

/// A group of related shapes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub enum Family {
    MessagePassing,
    StoreBuffering,
    LoadBuffering,
    Coherence,
    Wrc,
    Isa2,
    Iriw,
    TwoPlusTwoWrites,
    ReadModifyWrite,
    Barrier,
    /// Every loop here must end under a fair schedule, with no help from evictions.
    Spin,
}

impl Family {
    /// Its name in a report.
    pub fn name(self) -> &'static str {
        match self {
            Self::MessagePassing => "message passing",
            Self::StoreBuffering => "store buffering",
            Self::LoadBuffering => "load buffering",
            Self::Coherence => "coherence",
            Self::Wrc => "WRC",
            Self::Isa2 => "ISA2",
            Self::Iriw => "IRIW",
            Self::TwoPlusTwoWrites => "2+2W",
            Self::ReadModifyWrite => "read-modify-writes",
            Self::Barrier => "barriers",
            Self::Spin => "spin loops",
        }
    }
}

/// A race-free test and its verdict.
#[derive(Clone, Debug)]
pub struct Case {
    /// Its family.
    pub family: Family,
    /// The test, named `shape+form+scope+placement+spaces`. Its lines are those of its printed text.
    pub test: Test,
    /// Every final state that the language allows. None satisfies the test's condition.
    pub allowed: BTreeSet<State>,
}

/// The tests for a device, smallest first.
pub fn generate(features: Features) -> Vec<Case> {
    let mut seen = HashSet::new();
    let mut cases = Vec::new();
    for shape in SHAPES {
        for setting in Setting::all(shape, features) {
            let test = parse(&setting.text(shape));
            // The only note that these can get is that LDS does not reach across workgroups.
            if !test.notes.is_empty() || !seen.insert((test.threads.clone(), test.variables.clone())) {
                continue;
            }
            let allowed = test.allowed();
            assert_eq!(allowed.cut_short, None, "{}", test.name);
            if allowed.race.is_none() && !allowed.states.iter().any(|state| test.satisfies(state)) {
                let text = test.to_string();
                let size = (test.threads.len(), text.lines().count());
                cases.push((size, Case { family: shape.family, test: parse(&text), allowed: allowed.states }));
            }
        }
    }
    cases.sort_by_key(|&(size, _)| size);
    cases.into_iter().map(|(_, case)| case).collect()
}

fn parse(text: &str) -> Test {
    text.parse().unwrap_or_else(|error| panic!("a generated test does not parse: {error}\n{text}"))
}
