//! One change that a user could make to a kernel's synchronisation.

use wavetank_core::kernel::{BarrierHalf, Instruction};
use wavetank_core::legalizer::{Hints, MemoryOp, OpKind, Ordering, Scope, Spaces};
use wavetank_frontend::lower::Amendment;

use crate::Result;
use crate::report::Place;
use crate::sim::Program;

/// A change at one place of the source, which may have become several instructions.
#[derive(Clone, Debug)]
pub struct Change {
    pub place: Place,
    /// Each instruction with its operation; for [`Edit::NewBarrier`], the operation is unused.
    pub targets: Vec<(u32, MemoryOp)>,
    pub edit: Edit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit {
    /// Makes an access or fence stronger. A plain access becomes atomic.
    Strengthen(Strength),
    /// Has a barrier order both global memory and LDS. The targets are the barrier and any fences that it has.
    FenceBarrier,
    /// Puts such a barrier before the instruction.
    NewBarrier,
}

/// What an operation gains.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Strength {
    pub release: bool,
    pub acquire: bool,
    /// At least this scope.
    pub scope: Scope,
    pub all_spaces: bool,
}

impl Strength {
    /// All that an operation can gain within `scope`.
    pub fn full(scope: Scope) -> Self {
        Self { release: true, acquire: true, scope, all_spaces: true }
    }

    /// Each way to gain one thing less.
    pub fn lesser(self) -> [Self; 4] {
        [
            Self { all_spaces: false, ..self },
            Self { scope: Scope::SingleThread, ..self },
            Self { acquire: false, ..self },
            Self { release: false, ..self },
        ]
    }

    pub fn applied_to(self, op: MemoryOp) -> MemoryOp {
        let release = op.ordering.releases() || self.release && op.kind != OpKind::Load;
        let acquire = op.ordering.acquires() || self.acquire && op.kind != OpKind::Store;
        let ordering = match (release, acquire) {
            _ if op.ordering == Ordering::SequentiallyConsistent => op.ordering,
            (true, true) => Ordering::AcquireRelease,
            (true, false) => Ordering::Release,
            (false, true) => Ordering::Acquire,
            (false, false) => Ordering::Monotonic,
        };
        let gains_on_failure = op.kind == OpKind::CompareExchange && self.acquire && !op.failure.acquires();
        let mut new = MemoryOp {
            ordering,
            failure: if gains_on_failure { Ordering::Acquire } else { op.failure },
            scope: if op.is_atomic() { op.scope.max(self.scope) } else { self.scope },
            ..op
        };
        if self.all_spaces && (release || acquire) {
            new.hints -= Hints::ONE_ADDRESS_SPACE;
            new.spaces = if op.kind == OpKind::Fence { Spaces::ORDERABLE } else { op.spaces };
        }
        new
    }
}

impl Change {
    /// Its first operation before and after.
    pub fn operations(&self) -> [MemoryOp; 2] {
        let old = self.targets[0].1;
        [old, if let Edit::Strengthen(strength) = self.edit { strength.applied_to(old) } else { old }]
    }

    fn amendments(&self, code: &[Instruction]) -> Vec<(u32, Amendment)> {
        let fence = |ordering| {
            let op =
                MemoryOp { ordering, scope: Scope::Workgroup, ..MemoryOp::plain(OpKind::Fence, Spaces::ORDERABLE) };
            Amendment::Precede(op)
        };
        let barrier = Amendment::Precede(MemoryOp::plain(OpKind::Barrier, Spaces::empty()));
        let mut all = Vec::new();
        for &(pc, op) in &self.targets {
            match (self.edit, code[pc as usize]) {
                (Edit::Strengthen(strength), _) => all.push((pc, Amendment::Replace(strength.applied_to(op)))),
                (Edit::NewBarrier, _) => {
                    all.extend([fence(Ordering::Release), barrier, fence(Ordering::Acquire)].map(|new| (pc, new)))
                }
                (Edit::FenceBarrier, Instruction::Barrier { half, .. }) => {
                    all.extend((half != BarrierHalf::Wait).then(|| (pc, fence(Ordering::Release))));
                    all.extend((half != BarrierHalf::Signal).then(|| (pc + 1, fence(Ordering::Acquire))));
                }
                (Edit::FenceBarrier, _) => {}
            }
        }
        all
    }
}

/// `program` with `changes` made.
pub fn amended(program: &Program, changes: &[Change]) -> Result<Program> {
    let code = program.kernel().code;
    program.amended(&changes.iter().flat_map(|change| change.amendments(code)).collect::<Vec<_>>())
}
