//! GPU generations as plugins: the C table that they export, and the hardware that they describe.
//!
//! An author implements [`Generation`], or fills in a [`Table`] in C. A user checks the table with
//! [`Plugin::new`] and binds it to a [`Target`], which gives a [`Policy`](crate::legalizer::Policy) and its
//! [`Machine`].

mod checked;
mod description;
mod generation;
mod machine;
mod name;
mod table;

pub use checked::{Plugin, PluginPolicy, TableError};
pub use description::*;
pub use generation::{Generation, Guard, Unguarded};
pub use machine::{Assumptions, ExplicitWait, Machine};
pub use name::{NAME_BYTES, Name};
pub use table::{ABI_VERSION, CacheOpList, FAILED, SYMBOL, Support, Table, Target};

/// Everything that the author of a generation needs.
pub mod prelude {
    pub use super::description::*;
    pub use super::{Generation, Support, Table, Target};
    pub use crate::legalizer::{
        Bits, CacheOp, CacheOps, Counters, Hints, MemoryOp, OpKind, Ordering, Scope, Spaces, WaitQuery,
    };
}
