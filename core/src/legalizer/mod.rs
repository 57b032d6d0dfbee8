//! The memory legalizer: turns an ordering and a scope into waits, cache bits and cache instructions.
//!
//! [`legalize`] knows the order in which things must happen and nothing about any generation. It asks a
//! [`Policy`] for the rest.

mod expand;
mod operation;
mod policy;
mod sequence;

pub use expand::legalize;
pub use operation::{Hints, MemoryOp, OpKind, Ordering, Scope, Spaces};
pub use policy::{Mode, Policy, PolicyError, WaitQuery};
pub use sequence::{Bits, CacheOp, CacheOps, Counters, Explicit, MAX_CACHE_OPS, Sequence, Step, Steps};
