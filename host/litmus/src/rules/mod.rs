//! The rules of LLVM's scoped AMDGPU memory model, over one execution. `docs/memory-model.md` states them in words.
//!
//! They are written for plainness, not speed: [`races_in`] is the reference that faster detectors are tested against.

mod consistency;
mod happens_before;
mod relation;

use std::collections::HashMap;

use wavetank_core::legalizer::{MemoryOp, OpKind, Scope, Spaces};

use crate::Place;
pub(crate) use happens_before::HappensBefore;
pub(crate) use relation::Relation;

/// One memory operation that a thread performed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Event {
    /// Who performed it. One thread's events are in program order, so lanes that run in step are one thread.
    pub thread: usize,
    /// Where that thread runs.
    pub place: Place,
    /// The operation. A compare-exchange that failed is [`failed`] of it.
    pub op: MemoryOp,
    /// What it accessed; `None` for a fence or barrier.
    pub cell: Option<Cell>,
}

/// A unit of memory that is accessed whole or not at all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cell {
    /// [`Spaces::GLOBAL`] or [`Spaces::LDS`], even for a flat access. Each workgroup has its own LDS.
    pub space: Spaces,
    /// Tells cells of one space apart.
    pub address: u64,
}

/// The load that a compare-exchange amounts to when it fails.
pub fn failed(compare_exchange: MemoryOp) -> MemoryOp {
    MemoryOp { kind: OpKind::Load, ordering: compare_exchange.failure, ..compare_exchange }
}

/// The pairs of events that race in one sequentially consistent run, as indices into it, earlier first, sorted.
///
/// Each read takes its value from the last write before it in `trace`.
pub fn races_in(trace: &[Event]) -> Vec<(usize, usize)> {
    let mut last_writes = HashMap::new();
    let mut reads_from = Vec::new();
    for (index, event) in trace.iter().enumerate() {
        reads_from.push(last_writes.get(&event.memory()).copied().filter(|_| event.reads()));
        if event.writes() {
            last_writes.insert(event.memory(), index);
        }
    }
    HappensBefore::new(trace, &reads_from).races().collect()
}

impl Event {
    pub(crate) fn reads(&self) -> bool {
        matches!(self.op.kind, OpKind::Load | OpKind::Rmw | OpKind::CompareExchange)
    }

    pub(crate) fn writes(&self) -> bool {
        matches!(self.op.kind, OpKind::Store | OpKind::Rmw | OpKind::CompareExchange)
    }

    fn is_fence(&self) -> bool {
        self.op.kind == OpKind::Fence
    }

    /// The cell, and for LDS whose it is.
    fn memory(&self) -> Option<(Cell, Option<(u32, u32)>)> {
        self.cell.map(|cell| (cell, (cell.space == Spaces::LDS).then_some((self.place.device, self.place.workgroup))))
    }

    fn same_cell(&self, other: &Self) -> bool {
        self.cell.is_some() && self.memory() == other.memory()
    }

    /// The space that it accessed; empty for a fence or barrier.
    fn space(&self) -> Spaces {
        self.cell.map_or(Spaces::empty(), |cell| cell.space)
    }

    /// Whether both are atomic, and the scope of each includes the other's thread.
    fn inclusive(&self, other: &Self) -> bool {
        let needed =
            if self.thread == other.thread { Scope::SingleThread } else { self.place.common_scope(other.place) };
        [self, other].iter().all(|event| event.op.is_atomic() && event.op.scope >= needed)
    }
}
