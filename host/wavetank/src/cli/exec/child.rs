//! Running the user's program to its end.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::Command;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use wavetank::{Error, Result};

/// How soon a finding is shown, or a signal passed on.
const POLL: Duration = Duration::from_millis(100);

/// Runs `command`, calling `look` now and then and once more at its end, with whether the user has pressed
/// Ctrl-C since. Gives its status as a shell would.
pub fn watch(mut command: Command, mut look: impl FnMut(bool) -> Result<()>) -> Result<i32> {
    let program = PathBuf::from(command.get_program());
    let failed = |cause| Error::io("run", &program, cause);
    let mut child = command.spawn().map_err(failed)?;
    let (id, (sender, ending)) = (Pid::from_child(&child), mpsc::channel());
    let abandon = |what: &str, cause: io::Error| {
        _ = kill_process(id, Signal::KILL);
        Error::new(cause).about(what)
    };
    // The program decides whether a signal ends the run, so that the verdict is still given.
    let mut signals = Signals::new([SIGHUP, SIGINT, SIGTERM]).map_err(|cause| abandon("cannot hear signals", cause))?;
    let waiter = thread::Builder::new().spawn(move || sender.send(child.wait()));
    waiter.map_err(|cause| abandon("cannot start a thread", cause))?;
    loop {
        let ended = ending.recv_timeout(POLL);
        let pending = Vec::from_iter(signals.pending());
        look(pending.contains(&SIGINT))?;
        if !matches!(ended, Err(RecvTimeoutError::Timeout)) {
            let status = ended.map_err(Error::new)?.map_err(failed)?;
            return Ok(status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or_default()));
        }
        // A terminal sends its interrupt to the program too.
        for signal in pending.into_iter().filter(|&signal| signal != SIGINT).filter_map(Signal::from_named_raw) {
            // It may have just ended.
            _ = kill_process(id, signal);
        }
    }
}
