//! Running a kernel on a device.
//!
//! A [`Program`] is a kernel made ready for one device, and [`DeviceMemory`] holds the buffers and
//! [`Variables`] that outlive a launch. [`Program::run`] runs one [`Dispatch`] in fast mode, and [`Program::run_weak`] on the
//! model of queues and caches.
//!
//! Every mode is a driver given to [`Program::drive`]. That prepares a [`Stage`], on which the driver runs waves
//! until some [`Ending`], and then has a [`Witness`] put the ending into words.

mod buffers;
mod fast;
mod launch;
mod lds;
mod printf;
mod program;
mod simd;
mod stage;
mod storage;
mod timed;
mod variables;
mod weak;
mod witness;

pub use buffers::{BufferId, DeviceMemory, OutOfMemory};
pub use launch::{Argument, Dispatch, Outcome, RunOptions, argument_label};
pub use lds::{LdsMap, lds_overflow};
pub use program::Program;
pub use simd::Simd;
pub use stage::{Ending, Stage};
pub use storage::Lent;
pub use timed::{Counters, LaunchCounters, LevelCounters, Limit, Residency, StallCycles, Summary, Timing};
pub use variables::Variables;
pub use weak::Tables;
pub use witness::{Standstill, Witness};
