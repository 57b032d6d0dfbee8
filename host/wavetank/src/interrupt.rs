//! Ctrl-C and other requests to end, which wait while there are files to remove or a kernel to report on.
//!
//! Nothing here has any effect in a process that has not called [`listen`].

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicUsize};

use crate::{Error, Result};

/// The signal that is waiting, or 0.
static SIGNAL: AtomicI32 = AtomicI32::new(0);
static STOP: AtomicBool = AtomicBool::new(false);
static DEFERRALS: AtomicUsize = AtomicUsize::new(0);

/// Makes a signal wait for as long as it lives. Work that holds one must be short, or look at [`is_requested`].
#[derive(Debug)]
pub(crate) struct Deferral(());

impl Deferral {
    pub fn new() -> Self {
        DEFERRALS.fetch_add(1, SeqCst);
        Self(())
    }

    /// Leaves the signal to the process's own call of [`obey`], so that it can report first.
    pub fn extend(self) {
        std::mem::forget(self);
    }
}

impl Drop for Deferral {
    fn drop(&mut self) {
        if DEFERRALS.fetch_sub(1, SeqCst) == 1 {
            obey();
        }
    }
}

/// Whether work should stop.
pub(crate) fn is_requested() -> bool {
    STOP.load(Relaxed)
}

/// Fails if work should stop.
pub(crate) fn refuse_if_requested() -> Result<()> {
    if is_requested() { Err(Error::new("interrupted")) } else { Ok(()) }
}

/// Stops work, or lets it go on again, in a process whose signals are not wavetank's to handle.
pub(crate) fn set_requested(stop: bool) {
    STOP.store(stop, Relaxed);
}

/// Ends the process by the signal that is waiting, if one is.
pub fn obey() {
    #[cfg(unix)]
    if let signal @ 1.. = SIGNAL.load(SeqCst) {
        // It returns only for a signal that it does not know.
        _ = signal_hook::low_level::emulate_default_handler(signal);
    }
}

/// Handles the signals that ask a process to end, but for those that it was started to ignore, as by `nohup`.
/// A second Ctrl-C waits for nothing.
pub fn listen() {
    #[cfg(unix)]
    for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGTERM] {
        handle(signal, |signal| {
            let is_repeated = SIGNAL.swap(signal, SeqCst) == libc::SIGINT && signal == libc::SIGINT;
            STOP.store(true, Relaxed);
            if is_repeated || DEFERRALS.load(SeqCst) == 0 {
                obey();
            }
        });
    }
}

/// Makes a write past `ulimit -f` fail as one to a full disk does, where it would have ended the process.
pub fn survive_file_size_limit() {
    #[cfg(unix)]
    handle(libc::SIGXFSZ, |_| {});
}

#[cfg(unix)]
#[allow(unsafe_code)]
fn handle(signal: i32, action: fn(i32)) {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only fills it in.
    let is_ignored = unsafe {
        let mut old: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut old) == 0 && old.sa_sigaction == libc::SIG_IGN
    };
    if !is_ignored {
        // SAFETY: the actions above use only atomics and `emulate_default_handler`, which a handler may call. If this
        // fails, the signal keeps its default.
        _ = unsafe { signal_hook::low_level::register(signal, move || action(signal)) };
    }
}
