//! Which executions are allowed: the axioms of RC11 (Lahav and others, PLDI 2017), with scopes and address spaces.

use wavetank_core::legalizer::{Ordering, Spaces};

use super::happens_before::{HappensBefore, SHARED, named_spaces};
use super::relation::{Relation, pairs};
use crate::spelling::is_one_as;

impl HappensBefore<'_> {
    /// Whether the execution is allowed.
    ///
    /// `ranks` orders the accesses to each cell: its nth write has rank 2n and the loads of that write 2n + 1. One
    /// access then has a lower rank than another just when RC11's `eco` relates them.
    pub fn is_consistent(&self, ranks: &[usize]) -> bool {
        let size = self.events.len();
        let precedes = |a: usize, b: usize| ranks[a] < ranks[b] && self.events[a].same_cell(&self.events[b]);
        let incoherent = |(a, b)| self.orders(a, b) && (a == b || precedes(b, a));
        let accessed = self.events.iter().fold(Spaces::empty(), |spaces, event| spaces | event.space());
        let mut views = [Spaces::GLOBAL, Spaces::LDS, SHARED].into_iter().filter(|&view| accessed.contains(view));
        !pairs(size).any(incoherent) && views.all(|view| self.has_seq_cst_order(view, &precedes))
    }

    /// Whether the seq_cst operations that order all of `view` can be put in one order that its accesses respect.
    fn has_seq_cst_order(&self, view: Spaces, precedes: &impl Fn(usize, usize) -> bool) -> bool {
        let (events, size) = (self.events, self.events.len());
        let seq_cst = |a: usize| {
            let crosses = view != SHARED || !is_one_as(events[a].op);
            events[a].op.ordering == Ordering::SequentiallyConsistent
                && named_spaces(&events[a]).contains(view)
                && crosses
        };
        if (0..size).filter(|&a| seq_cst(a)).count() < 2 {
            return true;
        }
        let hb = self.ordering_all_of(view);
        let same_cell = |a: usize, b: usize| view.contains(events[a].space()) && events[a].same_cell(&events[b]);
        let eco = Relation::of(size, |a, b| same_cell(a, b) && precedes(a, b));

        let to_other_cell = Relation::of(size, |a, b| self.in_program_order(a, b) && !same_cell(a, b));
        let across_cells = to_other_cell.then(&hb).then(&to_other_cell);
        let scb = Relation::of(size, |a, b| {
            let overwrites = eco.has(a, b) && events[b].writes();
            self.in_program_order(a, b) || across_cells.has(a, b) || hb.has(a, b) && same_cell(a, b) || overwrites
        });
        let from_fence = Relation::of(size, |a, b| a == b || events[a].is_fence() && hb.has(a, b));
        let to_fence = Relation::of(size, |a, b| a == b || events[b].is_fence() && hb.has(a, b));
        let base = from_fence.then(&scb).then(&to_fence);
        let through_memory = hb.then(&eco).then(&hb);

        let psc = Relation::of(size, |a, b| {
            let fenced = events[a].is_fence() && events[b].is_fence() && (hb.has(a, b) || through_memory.has(a, b));
            (base.has(a, b) || fenced) && seq_cst(a) && seq_cst(b) && events[a].inclusive(&events[b])
        });
        psc.is_acyclic()
    }
}
