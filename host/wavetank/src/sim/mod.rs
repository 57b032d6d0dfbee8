//! Running a kernel on a device.

mod buffers;

pub use buffers::{BufferId, DeviceMemory, OutOfMemory};
