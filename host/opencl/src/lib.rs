//! An installable client driver for OpenCL 3.0, over [`wavetank::runtime`].
//!
//! `ffi` is the border with C and holds all that is unsafe. `api` has the functions of the specification, a module
//! for each kind of object, and `schedule` decides when commands run.

mod api;
mod ffi;
mod schedule;

use opencl_sys::{CL_PLATFORM_NOT_FOUND_KHR, cl_int};
use wavetank::runtime::Runtime;

/// A value, or one of the specification's error codes.
type Result<T = ()> = std::result::Result<T, cl_int>;

fn require(condition: bool, otherwise: cl_int) -> Result {
    if condition { Ok(()) } else { Err(otherwise) }
}

fn runtime() -> Result<&'static Runtime> {
    Runtime::global().ok_or(CL_PLATFORM_NOT_FOUND_KHR)
}
