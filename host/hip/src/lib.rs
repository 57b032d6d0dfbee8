//! A stand-in for `libamdhip64`, over [`wavetank::runtime`].
//!
//! `ffi` is the border with C and holds all that is unsafe. `api` has HIP's functions, a module for each subject.
//! `binary` turns what a program carries into a loaded module, and `status` has the error codes.

mod api;
mod binary;
mod ffi;
mod handle;
mod status;

use status::Status;
use wavetank::Error;
use wavetank::runtime::Runtime;

/// A value, or one of HIP's error codes.
type Result<T = ()> = std::result::Result<T, Status>;

fn require(condition: bool, otherwise: Status) -> Result {
    if condition { Ok(()) } else { Err(otherwise) }
}

fn runtime() -> Result<&'static Runtime> {
    Runtime::global().ok_or(Status::NoDevice)
}

/// Gives the user `reason`, as the program gets only `status` and may well ignore it.
fn refuse(status: Status, reason: Error) -> Status {
    if let Some(runtime) = Runtime::global() {
        runtime.explain(&reason);
    }
    status
}
