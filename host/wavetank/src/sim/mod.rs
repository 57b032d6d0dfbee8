//! Running a kernel on a device.
//!
//! A [`Program`] is a kernel made ready for one device, and [`DeviceMemory`] holds the buffers and
//! [`Variables`] that outlive a launch. [`Program::run`] runs one [`Dispatch`] in fast mode, [`Program::run_weak`] on
//! the model of queues and caches, and [`Program::run_timed`] against a clock.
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
pub use timed::{Counters, LaunchCounters, LevelCounters, Residency, Scarcity, StallCycles, Summary, Timing};
pub use variables::Variables;
pub use weak::Tables;
pub use witness::{Standstill, Witness};

/// The number in up to eight bytes of device memory.
pub(crate) fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |value, &byte| value << 8 | u64::from(byte))
}
