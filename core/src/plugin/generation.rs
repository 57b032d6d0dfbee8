//! Writing a plugin in Rust.

use core::mem::MaybeUninit;

use super::{ABI_VERSION, CacheOpList, Description, Name, Support, Table, Target};
use crate::legalizer::{Bits, CacheOp, CacheOps, Counters, MemoryOp, Scope, WaitQuery};

/// A generation, stated as its differences from an ancestor. The functions are the hooks of [`Table`].
pub trait Generation {
    /// Where everything that is not overridden comes from. The first of a line names itself and
    /// overrides everything.
    type Ancestor: Generation;

    /// The name by which a device's config asks for it.
    const NAME: &'static str;

    /// The targets that it has.
    const SUPPORT: Support = Self::Ancestor::SUPPORT;

    /// Its memory system.
    fn describe(target: &Target) -> Description {
        Self::Ancestor::describe(target)
    }

    /// The bits of an atomic access that may touch global memory.
    fn atomic_bits(target: &Target, op: &MemoryOp) -> Bits {
        Self::Ancestor::atomic_bits(target, op)
    }

    /// The bits of a non-atomic vector load or store, from its hints.
    fn hint_bits(target: &Target, op: &MemoryOp) -> Bits {
        Self::Ancestor::hint_bits(target, op)
    }

    /// The counters to drain right before a vector access that has these bits.
    fn access_wait(target: &Target, op: &MemoryOp, bits: Bits) -> Counters {
        Self::Ancestor::access_wait(target, op, bits)
    }

    /// The counters that hold the accesses of `query`.
    fn wait(target: &Target, query: &WaitQuery) -> Counters {
        Self::Ancestor::wait(target, query)
    }

    /// What makes earlier stores to global memory visible at `scope`.
    fn writeback(target: &Target, scope: Scope) -> CacheOps {
        Self::Ancestor::writeback(target, scope)
    }

    /// What keeps later loads from global memory from being stale at `scope`.
    fn invalidate(target: &Target, scope: Scope) -> CacheOps {
        Self::Ancestor::invalidate(target, scope)
    }
}

/// What stands between a hook and its caller. A shared library stops panics here.
pub trait Guard {
    /// The answer of `hook`, or [`FAILED`](super::FAILED).
    fn call(hook: impl FnOnce() -> u32) -> u32;
}

/// Calls hooks directly, as a statically linked plugin does.
#[derive(Debug)]
pub struct Unguarded;

impl Guard for Unguarded {
    fn call(hook: impl FnOnce() -> u32) -> u32 {
        hook()
    }
}

impl Table {
    /// The table of generation `G`, for linking statically.
    pub const fn of<G: Generation>() -> Self {
        Self::guarded::<G, Unguarded>()
    }

    /// The table of generation `G`, with every hook behind the guard `U`.
    pub const fn guarded<G: Generation, U: Guard>() -> Self {
        Self {
            version: ABI_VERSION,
            support: G::SUPPORT,
            name: Name::new(G::NAME),
            describe: Some(describe::<G, U>),
            atomic_bits: Some(atomic_bits::<G, U>),
            hint_bits: Some(hint_bits::<G, U>),
            access_wait: Some(access_wait::<G, U>),
            wait: Some(wait::<G, U>),
            writeback: Some(writeback::<G, U>),
            invalidate: Some(invalidate::<G, U>),
        }
    }
}

extern "C" fn describe<G: Generation, U: Guard>(target: &Target, description: &mut MaybeUninit<Description>) -> u32 {
    U::call(|| {
        description.write(G::describe(target));
        0
    })
}

extern "C" fn atomic_bits<G: Generation, U: Guard>(target: &Target, op: &MemoryOp) -> u32 {
    U::call(|| G::atomic_bits(target, op).bits().into())
}

extern "C" fn hint_bits<G: Generation, U: Guard>(target: &Target, op: &MemoryOp) -> u32 {
    U::call(|| G::hint_bits(target, op).bits().into())
}

extern "C" fn access_wait<G: Generation, U: Guard>(target: &Target, op: &MemoryOp, bits: Bits) -> u32 {
    U::call(|| G::access_wait(target, op, bits).bits().into())
}

extern "C" fn wait<G: Generation, U: Guard>(target: &Target, query: &WaitQuery) -> u32 {
    U::call(|| G::wait(target, query).bits().into())
}

extern "C" fn writeback<G: Generation, U: Guard>(target: &Target, scope: Scope, list: &mut CacheOpList) -> u32 {
    U::call(|| fill(list, &G::writeback(target, scope)))
}

extern "C" fn invalidate<G: Generation, U: Guard>(target: &Target, scope: Scope, list: &mut CacheOpList) -> u32 {
    U::call(|| fill(list, &G::invalidate(target, scope)))
}

fn fill(list: &mut CacheOpList, ops: &[CacheOp]) -> u32 {
    list.ops[..ops.len()].copy_from_slice(ops);
    ops.len() as u32
}
