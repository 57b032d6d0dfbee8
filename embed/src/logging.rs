//! Passing [`log`] on to a function in C.

use core::ffi::c_char;
use core::fmt::{self, Write};
use core::sync::atomic::{AtomicPtr, Ordering};

use log::{LevelFilter, Log, Metadata, Record};

/// Gets each line of the log, cut to 255 bytes. `level` is 1 for an error, 2 for a stale read, 3 for the start and end
/// of a session, 4 for each legalized operation and 5 for each turn.
pub type Logger = Option<extern "C" fn(level: u32, line: *const c_char)>;

/// Holds a [`Logger`].
struct Forwarder(AtomicPtr<()>);

static FORWARDER: Forwarder = Forwarder(AtomicPtr::new(core::ptr::null_mut()));

impl Log for Forwarder {
    fn enabled(&self, _: &Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &Record<'_>) {
        // SAFETY: only `wt_set_log` stores the pointer, and it stores a `Logger`.
        let Some(logger) = (unsafe { core::mem::transmute::<*mut (), Logger>(self.0.load(Ordering::Acquire)) }) else {
            return;
        };
        let mut line = Line([0; _], 0);
        _ = line.write_fmt(*record.args());
        logger(record.level() as u32, line.0.as_ptr().cast());
    }

    fn flush(&self) {}
}

/// Text that always ends with a zero, and its length.
struct Line([u8; 256], usize);

impl Write for Line {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let fits = text.floor_char_boundary(self.0.len() - 1 - self.1);
        self.0[self.1..][..fits].copy_from_slice(&text.as_bytes()[..fits]);
        self.1 += fits;
        if fits == text.len() { Ok(()) } else { Err(fmt::Error) }
    }
}

/// Sends the log, up to `level`, to `logger`, which may be null.
#[unsafe(no_mangle)]
pub extern "C" fn wt_set_log(logger: Logger, level: u32) {
    FORWARDER.0.store(logger.map_or(core::ptr::null_mut(), |logger| logger as *mut ()), Ordering::Release);
    // It fails only if this function has been called before.
    _ = log::set_logger(&FORWARDER);
    log::set_max_level(LevelFilter::iter().nth(level as usize).unwrap_or(LevelFilter::Trace));
}
