//! What the workers of one launch share.

use crate::dispatch::Dispatcher;

/// The dispatcher, and the questions that take every worker to answer.
#[derive(Debug)]
pub struct Coordinator<'a> {
    pub(super) dispatcher: Dispatcher<'a>,
    pub(super) workers: u32,
    pub(super) steps: u64,
    /// Whether all workgroups wait for something. Reset when one starts or ends.
    pub(super) all_waiting: Poll,
    /// Whether all workgroups are stuck. Also reset when shared memory changes.
    pub(super) all_stuck: Poll,
}

impl<'a> Coordinator<'a> {
    /// The coordinator of `workers` workers, each of which must report until it is told to stop.
    pub fn new(dispatcher: Dispatcher<'a>, workers: u32) -> Self {
        Self { dispatcher, workers, steps: 0, all_waiting: Poll::default(), all_stuck: Poll::default() }
    }

    /// How far the launch has come.
    pub fn dispatcher(&self) -> &Dispatcher<'a> {
        &self.dispatcher
    }

    /// The instructions that waves have run, as far as workers have reported.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// Goes on without a worker that holds no workgroup.
    pub fn dismiss_worker(&mut self) {
        self.workers -= 1;
        self.reset_polls();
    }

    pub(super) fn reset_polls(&mut self) {
        self.all_waiting.reset();
        self.all_stuck.reset();
    }
}

/// Counts the workers that agree to something, since the last event that could have changed their minds.
#[derive(Debug, Default)]
pub(super) struct Poll {
    epoch: u64,
    votes: u32,
}

/// One worker's part in a [`Poll`].
#[derive(Debug, Default)]
pub(super) struct Ballot {
    pub epoch: u64,
    cast: bool,
}

impl Poll {
    pub fn reset(&mut self) {
        *self = Self { epoch: self.epoch + 1, votes: 0 };
    }

    /// Returns the votes so far. An opinion counts only if it was formed wholly after the last reset.
    pub fn vote(&mut self, ballot: &mut Ballot, agrees: bool) -> u32 {
        if ballot.epoch != self.epoch {
            *ballot = Ballot { epoch: self.epoch, cast: false };
        } else if agrees && !ballot.cast {
            ballot.cast = true;
            self.votes += 1;
        }
        self.votes
    }
}
