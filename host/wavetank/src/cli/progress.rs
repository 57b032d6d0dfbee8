//! A progress bar that appears only on a terminal, and only once a run has taken a while.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const DELAY: Duration = Duration::from_millis(500);

/// Clears itself when dropped.
pub struct Progress(ProgressBar);

impl Progress {
    pub fn new() -> Self {
        Self::counting("workgroups")
    }

    /// A bar that counts other `things` than workgroups.
    pub fn counting(things: &'static str) -> Self {
        let style = ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} {msg}, {eta} left");
        let bar = ProgressBar::no_length().with_style(style.expect("the template is valid"));
        Self(bar.with_message(things).with_finish(ProgressFinish::AndClear))
    }

    pub fn update(&self, done: u64, all: u64) {
        if self.0.elapsed() > DELAY {
            self.0.set_length(all);
            self.0.set_position(done);
        }
    }

    /// Takes the bar away while `write` writes to the terminal.
    pub fn suspend(&self, write: impl FnOnce()) {
        if self.0.elapsed() > DELAY { self.0.suspend(write) } else { write() }
    }

    /// Whether there is a terminal to show it on.
    pub fn is_visible(&self) -> bool {
        !self.0.is_hidden()
    }
}
