//! A memory system whose caches really go stale. `docs/model.md` states its rules and what they rest on.
//!
//! A request is queued when a wave issues it, and later takes effect in one step. Reordering comes from the gap
//! between the two, and staleness from cached copies. The [`Model`] lists the [`Transition`]s that are enabled
//! and applies one; it never chooses. A seed does that in [`weak`](crate::weak), and the litmus explorer tries
//! them all.
//!
//! A model is only a view: all of its state is in the [`Storage`] that the caller lends and in the global memory
//! behind it, so copying those copies the state.

mod caches;
mod choices;
mod event;
mod fingerprint;
mod gate;
mod issue;
mod lines;
mod model;
mod path;
mod perform;
mod queues;
mod request;
mod scoreboard;
mod setup;
mod staleness;
mod storage;

pub use choices::{Next, Status, Transition};
pub use event::{Cause, Event, Listener, Performed, Stale};
pub use lines::{Geometry, Line, MAX_LINE_BYTES};
pub use model::{Applied, Model};
pub use path::{CacheId, Parts, Path, Router, Seat};
pub(crate) use queues::Precision;
pub use queues::{Hold, Port};
pub use request::{Request, RequestId, RequestState, Transfer, Work};
pub use setup::{Dimensions, Program, Setup};
pub use storage::{Sizes, Storage};
