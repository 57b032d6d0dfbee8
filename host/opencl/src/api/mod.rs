//! The functions of the specification, with their arguments checked and typed.

#![allow(clippy::too_many_arguments, reason = "the specification sets the parameters")]

pub mod absent;
pub mod buffer;
pub mod build;
pub mod context;
pub mod device;
pub mod event;
pub mod kernel;
pub mod kernel_info;
pub mod launch;
pub mod platform;
pub mod program;
pub mod queue;
pub mod rectangle;
pub mod transfer;
