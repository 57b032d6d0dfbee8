//! Running a kernel on a device.

mod buffers;
mod launch;
mod lds;
mod printf;
mod simd;
mod storage;

pub use buffers::{BufferId, DeviceMemory, OutOfMemory};
pub use launch::{Argument, Dispatch, Outcome, RunOptions, argument_label};
pub use lds::{LdsMap, lds_overflow};
pub use simd::Simd;
pub use storage::Lent;
