//! One wave's progress through time.
//!
//! A wave issues in order, but IR is not in the order that a compiler would issue: the scheduler moves loads above
//! the uses of earlier loads. So a wave has two times. The `clock` stalls at each use; the `cursor` counts only
//! issue cycles, and falls in with the clock wherever a scheduler would stop. A plain load leaves at the cursor, or
//! when its address is ready.

use bytemuck::{Pod, Zeroable};

use crate::legalizer::Counters;
use crate::plugin::MAX_COUNTERS;

/// A run stops at this cycle.
pub const MAX_CYCLES: u64 = 1 << 39;
/// The requests that are remembered for each wait counter. A counter that could hold more holds this many.
pub(super) const COUNTER_DEPTH: usize = 64;

/// A cycle, and the instruction to blame for having to wait until then. The later of two is the greater.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Ready(u64);

impl Ready {
    const PC_BITS: u32 = 24;

    #[inline(always)]
    pub const fn new(cycle: u64, pc: u32) -> Self {
        Self(cycle << Self::PC_BITS | (pc % (1 << Self::PC_BITS)) as u64)
    }

    #[inline(always)]
    pub const fn cycle(self) -> u64 {
        self.0 >> Self::PC_BITS
    }

    #[inline(always)]
    pub const fn pc(self) -> u32 {
        self.0 as u32 % (1 << Self::PC_BITS)
    }
}

/// The times of one wave.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Pace {
    /// When its next instruction can issue in order.
    pub clock: u64,
    /// When it could, if nothing since the last scheduling boundary had stalled.
    pub cursor: u64,
    /// When its latest store issued, to vector memory and to LDS. No load of that kind is moved above it.
    pub stored: [u64; 2],
    /// When it started.
    pub started: u64,
    /// One more than the access whose sequence it has yet to finish, or zero.
    pub after: u32,
    /// The steps of the current sequence that it has taken.
    pub steps_done: u32,
    /// The requests that it has put on each counter.
    pub issued: [u32; MAX_COUNTERS],
}

/// The wait counters of one wave: when each of its latest requests reports.
pub(super) struct Reports<'a> {
    pub issued: &'a mut [u32; MAX_COUNTERS],
    /// A row for each request, with a column for each counter, so that a short wave touches few rows.
    pub table: &'a mut [Ready],
}

impl Reports<'_> {
    #[inline(always)]
    fn place(&self, counter: usize, request: u32) -> usize {
        request as usize % COUNTER_DEPTH * (self.table.len() / COUNTER_DEPTH) + counter
    }

    /// When `counter` falls to `limit`.
    #[inline(always)]
    pub fn at_most(&self, counter: usize, limit: u8) -> Ready {
        let request = self.issued[counter].checked_sub(u32::from(limit).min(COUNTER_DEPTH as u32 - 1) + 1);
        request.map_or(Ready::default(), |request| self.table[self.place(counter, request)])
    }

    /// When all of `counters` are zero.
    #[inline(always)]
    pub fn drained(&self, counters: Counters) -> Ready {
        counters.indices().fold(Ready::default(), |latest, counter| latest.max(self.at_most(counter, 0)))
    }

    /// Counts a request that is `done` then. Counters report in order, so the wave may learn of it later.
    #[inline(always)]
    pub fn push(&mut self, counters: Counters, done: Ready) -> Ready {
        let mut reported = done;
        for counter in counters.indices() {
            let (ready, request) = (done.max(self.at_most(counter, 0)), self.issued[counter]);
            self.table[self.place(counter, request)] = ready;
            // Only the position in the table matters, once the table is full.
            self.issued[counter] = request.checked_add(1).unwrap_or(COUNTER_DEPTH as u32);
            reported = reported.max(ready);
        }
        reported
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_counter_reports_in_order_and_blames_the_request_that_held_it() {
        let (mut issued, mut table) = ([0; MAX_COUNTERS], [Ready::default(); 2 * COUNTER_DEPTH]);
        let mut reports = Reports { issued: &mut issued, table: &mut table };
        reports.push(Counters::at(1), Ready::new(20, 1));
        reports.push(Counters::at(1), Ready::new(500, 2));
        assert_eq!(reports.push(Counters::at(1), Ready::new(130, 3)), Ready::new(500, 2));
        assert_eq!([0, 1, 2, 3].map(|limit| reports.at_most(1, limit).cycle()), [500, 500, 20, 0]);
        assert_eq!(reports.drained(Counters::at(0)).cycle(), 0);
    }
}
