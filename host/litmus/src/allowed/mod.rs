//! Every outcome that the language allows a test.
//!
//! Each thread is unfolded into its paths, whose loaded values are unknowns. For every choice of one path per thread,
//! a search picks the order of writes and what each read sees, and [`crate::rules`] judges the result.

mod paths;
mod search;
mod terms;

use std::collections::BTreeSet;

use crate::{State, Test};
use paths::{End, Path};

/// Loops are unrolled further, one round at a time, while that can still show something new.
const ROUNDS: std::ops::RangeInclusive<usize> = 2..=8;
/// The work allowed for one test, in rough units of one event or term looked at.
const WORK: usize = 50_000_000;

/// What the language allows a test to do.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Allowed {
    /// The final states, before the filter. If the test races, they are those of a compiler that changes nothing.
    pub states: BTreeSet<State>,
    /// A race in some allowed execution that the filter keeps.
    pub race: Option<Race>,
    /// An access that some allowed execution makes outside its array, which ends that execution.
    pub out_of_bounds: Option<Site>,
    /// Why there may be more states or races than these.
    pub cut_short: Option<CutShort>,
}

/// Two accesses that race.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Race {
    /// What they access, as an index into [`Test::variables`].
    pub variable: usize,
    /// Where they are.
    pub sites: [Site; 2],
}

/// A place in a test's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Site {
    /// The thread's number.
    pub thread: usize,
    /// The line of the test's text.
    pub line: u32,
}

/// Why not every execution was looked at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CutShort {
    /// Loops that only spin are never cut short: a round that changes nothing adds no outcome.
    #[error("a loop in P{thread} was still changing something after {rounds} rounds")]
    Loop {
        /// The thread's number.
        thread: usize,
        /// How often it had gone round.
        rounds: usize,
    },
    /// There were too many executions, or too long a path.
    #[error("the test is too large to look at every execution")]
    TooLarge,
}

/// What is left of [`WORK`].
struct Budget(usize);

impl Budget {
    fn spend(&mut self, work: usize) -> Result<(), CutShort> {
        self.0 = self.0.checked_sub(work).ok_or(CutShort::TooLarge)?;
        Ok(())
    }
}

impl Test {
    /// The outcomes that LLVM's scoped AMDGPU model allows, and whether the test races.
    pub fn allowed(&self) -> Allowed {
        let (mut allowed, mut budget) = (Allowed::default(), Budget(WORK));
        for rounds in ROUNDS {
            let earlier = allowed.cut_short.take();
            if let Err(reason) = self.search(rounds, &mut allowed, &mut budget) {
                allowed.cut_short = earlier.or(Some(reason));
                break;
            } else if allowed.cut_short.is_none() {
                break;
            }
        }
        allowed
    }

    fn search(&self, rounds: usize, allowed: &mut Allowed, budget: &mut Budget) -> Result<(), CutShort> {
        let unfolded = self.unfold(rounds, budget)?;
        let mut picks = vec![0; unfolded.len()];
        loop {
            budget.spend(picks.len() * picks.len())?;
            let paths: Vec<_> = unfolded.iter().zip(&picks).map(|(paths, &pick)| &paths[pick]).collect();
            if self.barriers_agree(&paths) {
                search::executions(self, &paths, allowed, budget)?;
            }
            let Some(next) = (0..picks.len()).find(|&thread| picks[thread] + 1 < unfolded[thread].len()) else {
                return Ok(());
            };
            picks[next] += 1;
            picks[..next].fill(0);
        }
    }

    /// Each thread's paths, less those that wait at a barrier for a sibling that always gets there.
    fn unfold(&self, rounds: usize, budget: &mut Budget) -> Result<Vec<Vec<Path>>, CutShort> {
        let unfolded = (0..self.threads.len()).map(|thread| paths::unfold(self, thread, rounds, budget));
        let mut unfolded = unfolded.collect::<Result<Vec<_>, _>>()?;
        let mut stops = Vec::new();
        for (paths, thread) in unfolded.iter().zip(&self.threads) {
            stops.extend(paths.iter().filter(|path| path.stops_short()).map(|path| (thread.place, path.barriers)));
        }
        for (paths, thread) in unfolded.iter_mut().zip(&self.threads) {
            let siblings = stops.iter().filter(|(place, _)| place.same_workgroup(thread.place));
            let holding: BTreeSet<_> = siblings.map(|&(_, barriers)| barriers).collect();
            paths.retain(|path| !matches!(path.end, End::AtBarrier) || holding.contains(&path.barriers));
        }
        Ok(unfolded)
    }

    /// A barrier holds a thread just when a sibling has stopped short of it without finishing.
    fn barriers_agree(&self, paths: &[&Path]) -> bool {
        paths.iter().zip(&self.threads).all(|(path, thread)| {
            let siblings =
                paths.iter().zip(&self.threads).filter(|(_, other)| other.place.same_workgroup(thread.place));
            let stopped = siblings.filter(|(sibling, _)| sibling.stops_short());
            let passable = stopped.map(|(sibling, _)| sibling.barriers).min().unwrap_or(usize::MAX);
            if matches!(path.end, End::AtBarrier) { path.barriers == passable } else { path.barriers <= passable }
        })
    }
}
