//! Keeping `wavetank exec` told of a launch that lasts, and stopping it at Ctrl-C.
//!
//! The program's signals are its own. If Ctrl-C ends it, `exec` can still name the kernel. If it has a handler, as
//! Python does, that cannot act until the launch returns, so `exec` passes the interrupt on through the journal.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::{Journal, lock};
use crate::interrupt;

/// How long a launch goes unwatched, and the time between two looks.
const INTERVAL: Duration = Duration::from_millis(200);

/// Lasts as long as one launch.
pub(super) struct Vigil<'a> {
    journal: &'a Journal,
    kernel: &'a str,
    state: Mutex<State>,
}

struct State {
    next_look: Instant,
    /// How many interrupts there had been at the first look.
    interrupts: Option<u64>,
}

impl<'a> Vigil<'a> {
    pub fn new(journal: &'a Journal, kernel: &'a str) -> Self {
        Self { journal, kernel, state: Mutex::new(State { next_look: Instant::now() + INTERVAL, interrupts: None }) }
    }

    /// To be called often while the kernel runs, from any thread.
    pub fn look(&self) {
        let now = Instant::now();
        let Some(mut state) = self.state.try_lock().ok().filter(|state| now >= state.next_look) else { return };
        state.next_look = now + INTERVAL;
        let interrupts = self.journal.interrupts();
        match state.interrupts {
            Some(before) => interrupt::set_requested(interrupts > before),
            None => {
                state.interrupts = Some(interrupts);
                self.journal.note_running(Some(self.kernel));
            }
        }
    }
}

impl Drop for Vigil<'_> {
    fn drop(&mut self) {
        if lock(&self.state).interrupts.is_some() {
            interrupt::set_requested(false);
            self.journal.note_running(None);
        }
    }
}
