//! The program's standard output, which its kernels print to as well.

#![allow(unsafe_code)]

use std::io::{self, Write};

/// Writes what a kernel printed, after whatever the program has printed so far.
pub(super) fn print(text: &[u8]) {
    flush_c_stream();
    let mut stdout = io::stdout().lock();
    // A program may close its output, and `printf` then fails unseen.
    let _ = stdout.write_all(text).and_then(|()| stdout.flush());
}

/// `fflush(NULL)` would also wait for any thread that is reading standard input.
fn flush_c_stream() {
    #[cfg(target_os = "linux")]
    {
        unsafe extern "C" {
            static mut stdout: *mut std::ffi::c_void;
            fn fflush(stream: *mut std::ffi::c_void) -> std::ffi::c_int;
        }
        // SAFETY: the C library's own stream, which locks itself.
        unsafe { fflush(stdout) };
    }
}
