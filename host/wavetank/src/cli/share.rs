//! Sharing work out: among processes with `--shard`, and among this one's threads.

use std::fmt::{self, Display};
use std::num::NonZeroUsize;
use std::str::FromStr;

use wavetank::sim::RunOptions;
use wavetank::{Error, Result};

/// One of several equal parts of a list of jobs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    /// From 1.
    number: usize,
    count: usize,
}

impl Shard {
    /// The only part of one.
    pub const WHOLE: Self = Self { number: 1, count: 1 };

    /// How many parts there are.
    pub fn count(self) -> usize {
        self.count
    }

    /// Its jobs. They are dealt out in turn, so that a list that grows harder still splits evenly.
    pub fn of<T>(self, jobs: impl IntoIterator<Item = T>) -> impl Iterator<Item = T> {
        jobs.into_iter().skip(self.number - 1).step_by(self.count)
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (number, count) = text.split_once('/').unwrap_or_default();
        match (number.trim().parse(), count.trim().parse()) {
            (Ok(number), Ok(count)) if (1..=count).contains(&number) => Ok(Self { number, count }),
            _ => Err("a shard is I/N, with I from 1 to N"),
        }
    }
}

impl Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}

/// Sets how many threads run parallel iterators; one per core unless told of fewer.
pub fn use_threads(threads: Option<NonZeroUsize>) -> Result<()> {
    // Idle threads search each other for work, so thousands would never get to it.
    let cores = RunOptions::default().threads;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.map_or(cores, |asked| asked.min(cores)).get());
    let pool = if threads == Some(NonZeroUsize::MIN) { pool.use_current_thread() } else { pool };
    pool.build_global().map_err(|cause| Error::new(cause).about("cannot start threads").help("give --threads 1"))
}
