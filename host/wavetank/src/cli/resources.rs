//! What the command does when the host is short of memory or stack, where Rust would abort.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::{panic, process, thread};

use wavetank::{Error, Result};

use super::Status;

/// What any other thread gets, and enough for input that is nested as deeply as the limits allow.
const STACK_BYTES: usize = 2 << 20;
const NO_MEMORY: &str = "the host has no more memory for wavetank";

static JSON: AtomicBool = AtomicBool::new(false);

#[global_allocator]
static ALLOCATOR: Reporting = Reporting;

/// The system's allocator, which ends the command with an error when it fails.
struct Reporting;

// SAFETY: each method is the system's, or does not return.
unsafe impl GlobalAlloc for Reporting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise, as in each method below.
        granted(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        granted(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above.
        granted(unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}

#[inline]
fn granted(block: *mut u8) -> *mut u8 {
    if block.is_null() { give_up() } else { block }
}

/// Allocates nothing.
#[cold]
fn give_up() -> ! {
    _ = writeln!(io::stderr(), "error: {NO_MEMORY}");
    if JSON.swap(false, Relaxed) {
        _ = writeln!(io::stdout(), r#"{{"error": {{"message": "{NO_MEMORY}"}}}}"#);
    }
    process::exit(Status::BadInput as i32)
}

/// Sets whether running out of memory is also said in JSON.
pub fn report_in_json(json: bool) {
    // Standard output gets its buffer while there is memory for it.
    _ = io::stdout();
    JSON.store(json, Relaxed);
}

/// Runs `command` on this thread, or on another if this one has too little stack.
pub fn with_stack(command: impl FnOnce() -> Status + Send) -> Result<Status> {
    if !is_short_of_stack() {
        return Ok(command());
    }
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, command);
        let thread = thread.map_err(|cause| Error::new(cause).about("`ulimit -s` is too low, and no thread starts"))?;
        Ok(thread.join().unwrap_or_else(|cause| panic::resume_unwind(cause)))
    })
}

#[cfg(unix)]
fn is_short_of_stack() -> bool {
    rustix::process::getrlimit(rustix::process::Resource::Stack).current.is_some_and(|bytes| bytes < STACK_BYTES as u64)
}

/// Windows gives the first thread 1 MiB.
#[cfg(not(unix))]
fn is_short_of_stack() -> bool {
    true
}
