//! Timed mode: every resident wave of a device, in the order of simulated time. `docs/timing.md` states the model.
//!
//! Values come from flat memory as an access issues, and time is kept beside them: each register has the cycle at
//! which it is ready, each cache has tags, and each shared resource is a `Pipe`. That lets a wave run
//! past the use of a load to the next load, as the compiler's scheduler would have arranged. Which caches an access
//! skips, and what a fence waits for, writes back and invalidates, are the [`Machine`](crate::plugin::Machine)'s
//! answers, as in the [hierarchy](crate::hierarchy).
//!
//! ```text
//! run ──agenda──▶ turn ──▶ pace                           one wave's cycles
//!                   └────▶ access ──▶ banks               LDS
//!                             └─────▶ coalesce ──▶ caches ──▶ tags
//! ```

mod access;
mod agenda;
mod banks;
mod caches;
mod coalesce;
mod echo;
mod pace;
mod parameters;
mod pipe;
mod plan;
mod run;
mod tags;
mod tally;
mod turn;
mod weights;

pub use banks::Phases;
pub use pace::MAX_CYCLES;
pub use parameters::{Bandwidth, CacheParameters, Floors, LdsParameters, MemoryParameters, Parameters};
pub use plan::{MAX_DIES, MAX_WAVES, Plan, Sizes, Storage};
pub use run::{Progress, Run};
pub use tally::{Conflict, Listener, Stall, Tally, Totals, Traffic};
pub use weights::{Route, Weight};
