//! The changes that are worth trying.

use wavetank_core::kernel::{Instruction, Kernel, Segment};
use wavetank_core::legalizer::{Hints, MemoryOp, OpKind, Scope, Spaces};

use super::change::{Change, Edit, Strength};
use crate::check::diagnosis::Conflict;
use crate::report::Place;
use crate::sim::Program;

/// How many lines on either side of a racing access a new barrier is tried before.
const LINES_BEFORE: usize = 3;
const LINES_AFTER: usize = 2;

/// A kernel's synchronisation, and the instructions that a barrier could go before, by place.
pub struct Candidates<'a> {
    kernel: Kernel<'a>,
    /// Each access to shared memory, fence and barrier that ran, and each branch, in the order of the code.
    anchors: Vec<Anchor>,
}

struct Anchor {
    pc: u32,
    place: Place,
    /// `None` for a branch.
    op: Option<MemoryOp>,
}

impl<'a> Candidates<'a> {
    pub fn new(program: &'a Program, executed: &[bool]) -> Self {
        let kernel = program.kernel();
        let anchor = |(pc, instruction): (u32, &Instruction)| {
            let order = match *instruction {
                Instruction::Branch { .. } => None,
                _ if !executed[pc as usize] => return None,
                Instruction::Fence { order } | Instruction::Barrier { order, .. } => Some(order),
                Instruction::Access { index } => match kernel.accesses[index as usize] {
                    access if matches!(access.segment, Segment::Private | Segment::Spill | Segment::ReadOnly) => {
                        return None;
                    }
                    access => Some(access.order),
                },
                _ => return None,
            };
            Some(Anchor { pc, place: program.place(pc), op: order.map(|order| kernel.orders[order as usize]) })
        };
        Self { kernel, anchors: (0..).zip(kernel.code).filter_map(anchor).collect() }
    }

    /// Every atomic, fence and barrier made as strong as it can be within `scope`. The least likely come first.
    pub fn strengthenings(&self, scope: Scope) -> Vec<Change> {
        let mut changes: Vec<Change> = Vec::new();
        for anchor in &self.anchors {
            let Some(op) = anchor.op else { continue };
            let full = Strength::full(scope);
            let edit = match op.kind {
                OpKind::Barrier if !self.is_fully_fenced(anchor.pc) => Edit::FenceBarrier,
                // The fences inside a library's barrier are not the user's to change.
                OpKind::Fence if self.at(&anchor.place).any(|(_, op)| op.kind == OpKind::Barrier) => continue,
                _ if op.is_atomic() && full.applied_to(op) != op => Edit::Strengthen(full),
                _ => continue,
            };
            if !changes.iter().any(|change| change.place == anchor.place && change.targets[0].1.kind == op.kind) {
                changes.push(self.change(anchor, edit));
            }
        }
        // A narrow scope, or half of an ordering, shows where the author meant to synchronise.
        changes.sort_by_key(|change| {
            let op = change.targets[0].1;
            (op.kind == OpKind::Barrier, op.scope < scope, op.ordering.acquires() || op.ordering.releases())
        });
        changes
    }

    /// The racing accesses made atomic, if they can be.
    pub fn atomics(&self, conflict: &Conflict, scope: Scope) -> Vec<Change> {
        let is_single = |pc: u32| self.kernel.access_at(pc).is_some_and(|access| access.count == 1);
        let plain = self
            .anchors
            .iter()
            .filter(|anchor| conflict.pcs.contains(&anchor.pc) && anchor.op.is_some_and(|op| !op.is_atomic()));
        let changes: Vec<_> =
            plain.map(|anchor| self.change(anchor, Edit::Strengthen(Strength::full(scope)))).collect();
        if changes.iter().flat_map(|change| &change.targets).all(|&(pc, _)| is_single(pc)) {
            changes
        } else {
            Vec::new()
        }
    }

    /// Whether one side of a race is read as a flag is, on a line that branches and stores nothing.
    pub fn is_polled(&self, conflict: &Conflict) -> bool {
        let on_line_of = |pc: u32| {
            let place = self.anchors.iter().find(|anchor| anchor.pc == pc).map(|anchor| &anchor.place);
            self.anchors.iter().filter(move |other| {
                place.is_some_and(|at| (&at.file, at.line) == (&other.place.file, other.place.line))
            })
        };
        let kind_is = |anchor: &Anchor, kind| anchor.op.is_some_and(|op| op.kind == kind);
        let [a, b] = conflict.pcs;
        [(a, b), (b, a)].into_iter().any(|(reader, writer)| {
            on_line_of(reader).any(|anchor| anchor.op.is_none())
                && !on_line_of(reader).any(|anchor| kind_is(anchor, OpKind::Store))
                && !on_line_of(writer).any(|anchor| anchor.pc == writer && kind_is(anchor, OpKind::Load))
        })
    }

    /// New barriers, likeliest first: near the accesses, and then wherever one wave speaks for its workgroup.
    pub fn barriers(&self, conflict: &Conflict) -> Vec<Change> {
        let same_line = |a: &Anchor, b: &Anchor| (&a.place.file, a.place.line) == (&b.place.file, b.place.line);
        let lines: Vec<&[Anchor]> = self.anchors.chunk_by(same_line).collect();
        let line_of = |pc: u32| lines.iter().position(|line| line.iter().any(|anchor| anchor.pc == pc));
        let before = |line: usize| (line.saturating_sub(LINES_BEFORE)..=line).rev();
        let after = |line: usize| line + 1..=line + LINES_AFTER;

        let racing: Vec<usize> = conflict.pcs.into_iter().rev().filter_map(line_of).collect();
        let mut order: Vec<usize> = racing.iter().flat_map(|&line| before(line)).collect();
        order.extend(racing.iter().flat_map(|&line| after(line)));
        if !conflict.same_workgroup {
            let speaks = |line: &usize| lines[*line].iter().any(|anchor| anchor.op.is_some_and(|op| op.is_atomic()));
            order.extend((0..lines.len()).filter(speaks).flat_map(|line| before(line).take(2).chain(after(line))));
        }
        let mut changes: Vec<Change> = Vec::new();
        for first in order.into_iter().filter_map(|line| lines.get(line)?.first()) {
            if first.place.line > 0 && changes.iter().all(|change| change.place != first.place) {
                changes.push(self.change(first, Edit::NewBarrier));
            }
        }
        changes
    }

    /// `edit` of `anchor`, and of its copies.
    fn change(&self, anchor: &Anchor, edit: Edit) -> Change {
        let kind = |anchor: &Anchor| anchor.op.map(|op| (op.kind, op.is_atomic()));
        let copies = self.anchors.iter().filter(|other| other.place == anchor.place && kind(other) == kind(anchor));
        let targets =
            copies.map(|copy| (copy.pc, copy.op.unwrap_or(MemoryOp::plain(OpKind::Barrier, Spaces::empty()))));
        Change { place: anchor.place.clone(), targets: targets.collect(), edit }
    }

    fn at(&self, place: &Place) -> impl Iterator<Item = (u32, MemoryOp)> {
        self.anchors
            .iter()
            .filter(move |anchor| anchor.place == *place)
            .filter_map(|anchor| Some((anchor.pc, anchor.op?)))
    }

    /// Whether the barrier at `pc` lies between fences that order both shared spaces.
    fn is_fully_fenced(&self, pc: u32) -> bool {
        let index = self.anchors.partition_point(|anchor| anchor.pc < pc);
        let fence = |index: usize| {
            self.anchors.get(index)?.op.filter(|op| {
                let is_whole =
                    op.spaces.contains(Spaces::GLOBAL | Spaces::LDS) && !op.hints.contains(Hints::ONE_ADDRESS_SPACE);
                op.kind == OpKind::Fence && op.scope >= Scope::Workgroup && is_whole
            })
        };
        fence(index.wrapping_sub(1)).is_some_and(|op| op.ordering.releases())
            && fence(index + 1).is_some_and(|op| op.ordering.acquires())
    }
}
