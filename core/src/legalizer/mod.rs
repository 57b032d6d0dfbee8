//! The memory legalizer.

mod operation;

pub use operation::{Hints, MemoryOp, OpKind, Ordering, Scope, Spaces};
