//! Fast mode: workgroups on flat memory, on any number of threads.
//!
//! Each thread has a [`Worker`], and all share a [`Coordinator`] behind the caller's lock. A thread
//! alternates [`Worker::report`], under the lock, with [`Worker::run`], outside it.
//!
//! A worker runs one workgroup at a time, to its end if it can, so a launch usually needs one
//! [`Slot`](crate::dispatch::Slot) per thread however large the device is. Only when its workgroups wait for
//! something does a worker start more of them, up to what the device holds.

mod batch;
mod coordinator;
mod slots;
mod turn;
mod watch;
mod worker;

pub use coordinator::Coordinator;
pub use slots::{Lent, Resident, Several, Slots};
pub(crate) use watch::{CloseLook, Watch};
pub use worker::{Next, Stop, Worker};
