//! Running a kernel on a device.

mod buffers;
mod launch;
mod printf;

pub use buffers::{BufferId, DeviceMemory, OutOfMemory};
pub use launch::{Argument, Dispatch};
