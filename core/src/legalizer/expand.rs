//! The expansion that all generations share. It follows LLVM 22's `SIMemoryLegalizer`, and adds the two
//! waits that LLVM leaves to a later pass: before a barrier, and after each access under precise memory.

use super::{
    CacheOps, Counters, Hints, MemoryOp, OpKind, Ordering, Policy, PolicyError, Scope, Sequence, Spaces, Step, Steps,
    WaitQuery,
};
use crate::plugin::{Features, Traffic};

/// The waits, cache bits and cache instructions that `op` gets under `policy`.
pub fn legalize<P: Policy + ?Sized>(op: &MemoryOp, policy: &P) -> Result<Sequence, PolicyError> {
    let expansion = Expansion::new(op, policy);
    let mut sequence = Sequence { bits: op.bits, ..Sequence::default() };
    match op.kind {
        OpKind::Barrier => push_wait(&mut sequence.before, policy.machine().barrier_wait),
        OpKind::Fence => expansion.fence(&mut sequence.before)?,
        OpKind::Load | OpKind::Store | OpKind::Rmw | OpKind::CompareExchange => expansion.access(&mut sequence)?,
    }
    Ok(sequence)
}

struct Expansion<'a, P: ?Sized> {
    policy: &'a P,
    /// The operation, with the scope that it really has.
    op: MemoryOp,
    /// The spaces whose other accesses it orders.
    orders: Spaces,
}

impl<'a, P: Policy + ?Sized> Expansion<'a, P> {
    fn new(op: &MemoryOp, policy: &'a P) -> Self {
        let features = policy.machine().features;
        let op = &selected(op, features);
        let scope = match op.scope.min(widest_scope(op)) {
            Scope::Cluster if !features.contains(Features::CLUSTERS) => Scope::Agent,
            scope => scope,
        };
        let own_spaces_only = op.kind == OpKind::Fence || op.hints.contains(Hints::ONE_ADDRESS_SPACE);
        let orders = if own_spaces_only { op.spaces & Spaces::ORDERABLE } else { Spaces::ORDERABLE };
        Self { policy, op: MemoryOp { scope, ..*op }, orders }
    }

    fn fence(&self, steps: &mut Steps) -> Result<(), PolicyError> {
        if self.op.ordering.releases() {
            self.release(steps)?;
        } else {
            // The atomic that this fence pairs with may be a read-modify-write that counts as a store.
            self.wait(steps, WaitQuery { atomics_only: true, ..self.earlier_accesses() })?;
        }
        if self.op.ordering.acquires() {
            self.invalidate(steps)?;
        }
        Ok(())
    }

    fn access(&self, sequence: &mut Sequence) -> Result<(), PolicyError> {
        let op = &self.op;
        if self.policy.mode().precise_memory {
            push_wait(&mut sequence.after, self.policy.machine().counters_of(Traffic::of(op)));
        }
        match op.ordering {
            Ordering::NotAtomic if matches!(op.kind, OpKind::Load | OpKind::Store) => self.hinted(sequence)?,
            Ordering::NotAtomic | Ordering::Unordered => {}
            _ => self.atomic(sequence)?,
        }
        if op.uses_vector_memory() {
            push_wait(&mut sequence.before, self.policy.access_wait(op, sequence.bits)?);
        }
        Ok(())
    }

    fn hinted(&self, sequence: &mut Sequence) -> Result<(), PolicyError> {
        if self.op.uses_vector_memory() {
            sequence.bits |= self.policy.hint_bits(&self.op)?;
        }
        if self.op.hints.contains(Hints::VOLATILE) {
            // Volatile accesses become visible outside the device in program order.
            let query = WaitQuery { scope: Scope::System, across_spaces: false, ..self.own_access() };
            self.wait(&mut sequence.after, query)?;
        }
        Ok(())
    }

    fn atomic(&self, sequence: &mut Sequence) -> Result<(), PolicyError> {
        let op = &self.op;
        if op.kind == OpKind::Load {
            if op.ordering == Ordering::SequentiallyConsistent {
                self.wait(&mut sequence.before, self.earlier_accesses())?;
            }
        } else if op.ordering.releases() || op.failure.releases() {
            self.release(&mut sequence.before)?;
        }
        if op.spaces.contains(Spaces::GLOBAL) {
            sequence.bits |= self.policy.atomic_bits(op)?;
        }
        if op.kind != OpKind::Store && (op.ordering.acquires() || op.failure.acquires()) {
            self.wait(&mut sequence.after, self.own_access())?;
            self.invalidate(&mut sequence.after)?;
        }
        Ok(())
    }

    fn release(&self, steps: &mut Steps) -> Result<(), PolicyError> {
        if self.orders.contains(Spaces::GLOBAL) {
            push_cache_ops(steps, &self.policy.writeback(self.op.scope)?);
        }
        self.wait(steps, WaitQuery { ordering: Ordering::Release, ..self.earlier_accesses() })
    }

    fn invalidate(&self, steps: &mut Steps) -> Result<(), PolicyError> {
        if self.orders.contains(Spaces::GLOBAL) {
            push_cache_ops(steps, &self.policy.invalidate(self.op.scope)?);
        }
        Ok(())
    }

    fn wait(&self, steps: &mut Steps, query: WaitQuery) -> Result<(), PolicyError> {
        push_wait(steps, self.policy.wait(&query)?);
        Ok(())
    }

    fn earlier_accesses(&self) -> WaitQuery {
        WaitQuery {
            scope: self.op.scope,
            ordering: self.op.ordering,
            spaces: self.orders,
            loads: true,
            stores: true,
            across_spaces: !self.op.hints.contains(Hints::ONE_ADDRESS_SPACE),
            atomics_only: false,
        }
    }

    fn own_access(&self) -> WaitQuery {
        let loads = self.op.returns_value();
        let atomics_only = self.op.is_atomic();
        WaitQuery { spaces: self.op.spaces, loads, stores: !loads, atomics_only, ..self.earlier_accesses() }
    }
}

/// The access that reaches LLVM's legalizer. An atomic on scratch is by then a flat atomic or a plain access.
fn selected(op: &MemoryOp, features: Features) -> MemoryOp {
    if op.spaces != Spaces::SCRATCH || !op.is_atomic() {
        *op
    } else if features.contains(Features::SCRATCH_ATOMICS) {
        MemoryOp { spaces: Spaces::FLAT, ..*op }
    } else {
        MemoryOp { hints: op.hints, ..MemoryOp::plain(op.kind, op.spaces) }
    }
}

/// Nobody outside this scope can reach the memory that `op` touches.
fn widest_scope(op: &MemoryOp) -> Scope {
    if op.kind == OpKind::Fence || op.spaces.intersects(Spaces::GLOBAL | Spaces::OTHER) {
        Scope::System
    } else if op.spaces.contains(Spaces::GDS) {
        Scope::Agent
    } else if op.spaces.contains(Spaces::LDS) {
        Scope::Workgroup
    } else {
        Scope::SingleThread
    }
}

fn push_wait(steps: &mut Steps, counters: Counters) {
    match steps.last_mut() {
        Some(Step::Wait(earlier)) => *earlier |= counters,
        _ => steps.extend((!counters.is_empty()).then_some(Step::Wait(counters))),
    }
}

fn push_cache_ops(steps: &mut Steps, ops: &CacheOps) {
    steps.extend(ops.iter().copied().map(Step::Cache));
}
