//! Every way that a litmus test can run on a device.
//!
//! A [`Subject`] is a test, lowered as any kernel is. For each placement of its waves, a `World` puts it on the
//! core's model of the memory system, and `search` tries every transition that the reductions in `reduce` leave.

mod files;
mod footprint;
mod narrate;
mod placement;
mod platform;
mod reduce;
mod search;
mod subject;
mod trace;
mod world;

use std::collections::BTreeMap;

use wavetank_core::hierarchy::Seat;
use wavetank_litmus::{State, Test};

pub use files::{find_tests, read_test};
pub use narrate::{Trace, TraceStep};
pub use platform::{Platform, Sequences};
pub use subject::Subject;

use placement::MAX_PLACEMENTS;
use search::Interrupted;
use world::{Cast, World};

use crate::Result;

/// Room for requests in flight that a search starts with. It starts again with more if a wave finds none.
const FIRST_POOL: usize = 8;

/// How to search.
#[derive(Clone, Copy, Debug)]
pub struct Search {
    /// The most states to visit, over all placements.
    pub max_states: u32,
    /// Whether to leave out moves that cannot lead to a new outcome. The plain search exists to test that against.
    pub reduce_moves: bool,
    /// The same for placements.
    pub reduce_placements: bool,
}

impl Default for Search {
    fn default() -> Self {
        Self { max_states: 2_000_000, reduce_moves: true, reduce_placements: true }
    }
}

/// How a run turns out.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ending {
    /// Every thread ends, and leaves this behind.
    Final(State),
    /// A thread indexes outside an array.
    OutOfBounds,
    /// A thread spins until some cache happens to evict a line.
    StaleSpin,
    /// A thread spins whatever the caches do.
    Deadlock,
}

impl Ending {
    /// The final state, if it has one.
    pub fn state(&self) -> Option<&State> {
        if let Self::Final(state) = self { Some(state) } else { None }
    }

    /// Its name in JSON.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Final(_) => "state",
            Self::OutOfBounds => "out-of-bounds",
            Self::StaleSpin => "stale-spin",
            Self::Deadlock => "deadlock",
        }
    }

    /// In words.
    pub fn text(&self, test: &Test) -> String {
        match self {
            Self::Final(state) => test.state_text(state),
            Self::OutOfBounds => "a thread can index outside an array".to_owned(),
            Self::StaleSpin => "a thread can spin on a stale value until a cache happens to evict a line".to_owned(),
            Self::Deadlock => "a thread can spin for ever".to_owned(),
        }
    }
}

/// Why a search stopped before it had tried everything.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Limit {
    #[error("it reached the limit of {0} states, which --max-states sets")]
    States(u32),
    #[error("the states that are still to be tried need more than {} MiB", search::MAX_OPEN_BYTES >> 20)]
    Memory,
    #[error("the threads have more than {MAX_PLACEMENTS} placements")]
    Placements,
}

/// What it takes to repeat one run.
#[derive(Clone, Debug)]
pub struct Reproducer {
    seats: Vec<Seat>,
    pool: usize,
    reduced: bool,
    /// Which of its moves was taken in each state.
    picks: Vec<u32>,
}

/// What a search found.
#[derive(Clone, Debug, Default)]
pub struct Exploration {
    /// Each way that a run can turn out, and one run that does.
    pub endings: BTreeMap<Ending, Reproducer>,
    /// Why there may be more.
    pub cut_short: Option<Limit>,
    /// How many placements were tried.
    pub placements: usize,
    /// How many states were visited.
    pub states: u32,
}

impl Exploration {
    /// The final states.
    pub fn finals(&self) -> impl Iterator<Item = &State> {
        self.endings.keys().filter_map(Ending::state)
    }

    /// The other endings.
    pub fn mishaps(&self) -> impl Iterator<Item = &Ending> {
        self.endings.keys().filter(|ending| ending.state().is_none())
    }
}

/// One test on one device, under one policy.
#[derive(Clone, Copy)]
pub struct Trial<'a> {
    /// The test, which `platform` must [admit](Platform::admit).
    pub subject: &'a Subject,
    /// The hardware.
    pub platform: &'a Platform,
    /// A sequence for each of the test's operations.
    pub sequences: &'a Sequences,
}

impl Trial<'_> {
    /// Tries every placement, schedule, fill and eviction.
    pub fn explore(self, search: Search) -> Result<Exploration> {
        let placements = self.platform.seats.placements(&self.subject.test, search.reduce_placements);
        let cut_short = (placements.len() > MAX_PLACEMENTS).then_some(Limit::Placements);
        let (mut found, mut pool) = (Exploration { cut_short, ..Exploration::default() }, FIRST_POOL);
        Cast::with(self, |cast| {
            for seats in &placements {
                found.placements += 1;
                while let Err(interrupted) = search::run(&World::new(cast, seats, pool), search, &mut found) {
                    match interrupted {
                        Interrupted::PoolFull => pool *= 2,
                        Interrupted::Limit(limit) => return found.cut_short = Some(limit),
                    }
                }
            }
        })?;
        Ok(found)
    }

    /// The run of `reproducer`, step by step, less the fills and evictions that make no difference to it.
    pub fn trace(self, ending: &Ending, reproducer: &Reproducer) -> Result<Trace> {
        Cast::with(self, |cast| {
            let world = World::new(cast, &reproducer.seats, reproducer.pool);
            narrate::run(&world, &trace::shortened(&world, trace::replay(&world, ending, reproducer)))
        })
    }
}
