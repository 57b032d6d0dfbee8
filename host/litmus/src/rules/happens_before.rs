//! Synchronises-with, happens-before and races.

use wavetank_core::legalizer::{OpKind, Spaces};

use super::Event;
use super::relation::{Relation, pairs};
use crate::spelling::is_one_as;

/// The spaces that threads share.
pub const SHARED: Spaces = Spaces::GLOBAL.union(Spaces::LDS);

/// Happens-before in one execution. Each address space has its own, since a release may order only one.
pub struct HappensBefore<'a> {
    pub(super) events: &'a [Event],
    /// Synchronises-with: a release, an acquire, and the spaces that the pair orders.
    edges: Vec<(usize, usize, Spaces)>,
    global: Relation,
    lds: Relation,
}

impl<'a> HappensBefore<'a> {
    /// `reads_from` gives each read's write: `None` for the initial value, and for events that do not read.
    pub fn new(events: &'a [Event], reads_from: &[Option<usize>]) -> Self {
        let mut this = Self { events, edges: Vec::new(), global: Relation::empty(0), lds: Relation::empty(0) };
        for (index, event) in events.iter().enumerate() {
            if event.op.kind == OpKind::Barrier {
                this.meet_at(index);
            } else {
                this.follow_release_sequence(index, reads_from);
            }
        }
        this.global = this.ordering_all_of(Spaces::GLOBAL);
        this.lds = this.ordering_all_of(Spaces::LDS);
        this
    }

    /// Pairs of accesses that race, lower index first.
    pub fn races(&self) -> impl Iterator<Item = (usize, usize)> {
        pairs(self.events.len()).filter(|&(a, b)| {
            let (first, second) = (&self.events[a], &self.events[b]);
            let conflict = a < b && first.same_cell(second) && (first.writes() || second.writes());
            conflict && !first.inclusive(second) && !self.orders(a, b) && !self.orders(b, a)
        })
    }

    /// Whether access `a` happens before event `b`, in the space that `a` accesses.
    pub(super) fn orders(&self, a: usize, b: usize) -> bool {
        if self.events[a].space() == Spaces::LDS { self.lds.has(a, b) } else { self.global.has(a, b) }
    }

    pub(super) fn in_program_order(&self, a: usize, b: usize) -> bool {
        a < b && self.events[a].thread == self.events[b].thread
    }

    /// Program order, joined by the synchronisation that orders every one of these spaces.
    pub(super) fn ordering_all_of(&self, spaces: Spaces) -> Relation {
        let mut order = Relation::of(self.events.len(), |a, b| self.in_program_order(a, b));
        self.edges.iter().filter(|edge| edge.2.contains(spaces)).for_each(|edge| order.add(edge.0, edge.1));
        order.closure()
    }

    /// A read hears from the write that it reads, and through read-modify-writes from the writes before that.
    fn follow_release_sequence(&mut self, read: usize, reads_from: &[Option<usize>]) {
        let mut reader = read;
        while let Some(write) = reads_from[reader]
            && self.events[write].inclusive(&self.events[reader])
        {
            self.synchronise(write, read, self.events[read].space());
            reader = write;
        }
    }

    /// A thread's nth barrier hears from the nth of every other thread in its workgroup.
    fn meet_at(&mut self, barrier: usize) {
        let events = self.events;
        let is_barrier = |index: usize| events[index].op.kind == OpKind::Barrier;
        let round =
            |index| (0..index).filter(|&other| is_barrier(other) && self.in_program_order(other, index)).count();
        let (ours, place) = (round(barrier), events[barrier].place);
        let siblings =
            (0..events.len()).filter(|&other| is_barrier(other) && events[other].place.same_workgroup(place));
        for other in siblings.filter(|&other| other != barrier && round(other) == ours).collect::<Vec<_>>() {
            self.synchronise(other, barrier, Spaces::empty());
        }
    }

    /// Joins the releases at or before `sender` to the acquires at or after `receiver`, which heard from it through
    /// a flag in `flag`, or through a barrier if that is empty.
    fn synchronise(&mut self, sender: usize, receiver: usize, flag: Spaces) {
        let events = self.events;
        let fence_beside =
            |index: usize, end: usize| events[index].is_fence() && events[index].thread == events[end].thread;
        let releases = (0..=sender).filter(|&index| index == sender || fence_beside(index, sender));
        for release in releases.filter(|&index| events[index].op.ordering.releases()) {
            let acquires = (receiver..events.len()).filter(|&index| index == receiver || fence_beside(index, receiver));
            for acquire in acquires.filter(|&index| events[index].op.ordering.acquires()) {
                // A tagged fence does not wait for a flag outside its tags.
                let awaits_flag = named_spaces(&events[acquire]).contains(flag);
                if awaits_flag && events[release].inclusive(&events[acquire]) {
                    let spaces = ordered_spaces(&events[release], flag) & ordered_spaces(&events[acquire], flag);
                    self.edges.push((release, acquire, spaces));
                }
            }
        }
    }
}

/// The spaces that an operation can order at all.
pub(super) fn named_spaces(event: &Event) -> Spaces {
    match (event.is_fence(), is_one_as(event.op)) {
        (true, _) => event.op.spaces & SHARED,
        (false, true) => event.space(),
        (false, false) => SHARED,
    }
}

/// The spaces that it orders against a flag in `flag`, or against a barrier if that is empty.
fn ordered_spaces(event: &Event, flag: Spaces) -> Spaces {
    match (is_one_as(event.op), flag.is_empty()) {
        (false, _) => named_spaces(event),
        (true, false) => named_spaces(event) & flag,
        // LLVM gives a `-one-as` fence no LDS wait, and a barrier is no LDS access to queue behind.
        (true, true) => named_spaces(event) & Spaces::GLOBAL,
    }
}
