//! [`wavetank_core::embed`] for firmware in C. `include/wavetank.h` is generated from this crate.

#![cfg_attr(target_os = "none", no_std)]
#![allow(unsafe_code, reason = "the whole crate is a C interface")]
#![allow(clippy::missing_safety_doc, reason = "the top of the header says what every pointer must be")]

mod device;
mod error;
mod finding;
mod logging;
mod plugins;
mod session;

/// # Safety
/// Unless `bytes` is zero, `start` must point to that many, which last for `'a`.
unsafe fn slice<'a>(start: *const core::ffi::c_void, bytes: usize) -> &'a [u8] {
    // SAFETY: promised by the caller.
    if start.is_null() { &[] } else { unsafe { core::slice::from_raw_parts(start.cast(), bytes) } }
}

/// # Safety
/// As for [`slice`], and nothing else may use the bytes.
unsafe fn slice_mut<'a>(start: *mut core::ffi::c_void, bytes: usize) -> &'a mut [core::mem::MaybeUninit<u8>] {
    // SAFETY: promised by the caller.
    if start.is_null() { &mut [] } else { unsafe { core::slice::from_raw_parts_mut(start.cast(), bytes) } }
}

#[cfg(target_os = "none")]
#[panic_handler]
fn panic(info: &core::panic::PanicInfo<'_>) -> ! {
    unsafe extern "C" {
        safe fn abort() -> !;
    }
    log::error!("{info}");
    abort()
}
