//! Workgroups: how they get onto a compute unit, and what their waves share there.

mod barrier;
mod dispatcher;
mod extent;
mod lds;
mod workgroup;

pub use barrier::Barrier;
pub use dispatcher::{Dispatcher, Placement, Unit};
pub use extent::Extent;
pub use lds::{LdsChunk, LdsPool, LdsState};
pub use workgroup::{Slot, Workgroup};
