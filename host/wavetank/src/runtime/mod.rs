//! The host layer under the OpenCL and HIP runtimes, which are only C interfaces over it.
//!
//! A [`Runtime`] is one simulated device inside the user's program. It holds the device's memory, loads
//! [`Module`]s and runs their [`Kernel`]s, one at a time, on the thread that asks. `wavetank exec` hands each process
//! its [`Settings`], and hears of findings through a [`Journal`] that all the processes share.

mod cache;
mod capture;
mod code;
mod journal;
mod launch;
mod module;
mod output;
mod settings;
mod vigil;

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use crate::check::Allow;
use crate::compiler::{Compiler, Search};
use crate::device::{Catalog, Device};
use crate::report::Render;
use crate::sim::DeviceMemory;
use crate::{Error, Result, Scratch, environment};
use cache::Cache;
pub use capture::finish_captures;
pub use code::{Code, Stage, Text};
pub use journal::{Journal, Reader, Record, Report, Severity};
pub use launch::Failure;
pub use module::{Kernel, Module};
pub use settings::Settings;

/// The name to allocate a buffer under, so that reports call it after the argument that it was last passed as.
pub const BUFFER: &str = "the buffer";

/// One simulated device, which any thread may use.
pub struct Runtime {
    device: Device,
    settings: Settings,
    allowed: Vec<Allow>,
    search: Search,
    cache: Cache,
    journal: Journal,
    memory: Mutex<DeviceMemory>,
}

impl Runtime {
    /// The runtime of this process, set up as `wavetank exec` asked. If that fails, the user has been told why.
    pub fn global() -> Option<&'static Self> {
        static RUNTIME: LazyLock<Option<Runtime>> = LazyLock::new(|| {
            let runtime = Settings::inherited().and_then(|settings| Runtime::new(settings, environment::tool_search()));
            runtime.inspect_err(|error| journal::show(&error.render(true))).ok()
        });
        RUNTIME.as_ref()
    }

    /// A runtime that compiles with the tools of `search`.
    pub fn new(settings: Settings, search: Search) -> Result<Self> {
        let catalog = Catalog::new(&settings.plugins, &settings.plugin_path)?;
        let device = catalog.with_settings(settings.overrides.clone()).device(&settings.device)?;
        let (cache, journal) = (Cache::new(settings.cache.clone()), Journal::new(settings.journal.clone()));
        let allowed = settings.allow.iter().map(|rule| rule.parse()).collect::<Result<_>>()?;
        settings.journal.iter().for_each(|folder| Scratch::keep_in(folder));
        Ok(Self { device, settings, allowed, search, cache, journal, memory: Mutex::default() })
    }

    /// The device, which answers queries.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The device's memory. No kernel runs while it is held.
    pub fn memory(&self) -> MutexGuard<'_, DeviceMemory> {
        lock(&self.memory)
    }

    /// Tells the user that wavetank cannot run, check or save a kernel, once however often it happens.
    pub fn complain(&self, error: &Error) {
        self.journal.report(Report::of_error(error, Severity::Error));
    }

    /// Likewise, what an error code cannot say about a call that the program may have expected to fail.
    pub fn explain(&self, error: &Error) {
        self.journal.report(Report::of_error(error, Severity::Declined));
    }

    fn compiler(&self, flags: &[String]) -> Compiler {
        Compiler { search: self.search.clone(), flags: flags.to_vec() }
    }
}

/// Locks `mutex` even after a panic, which the C interfaces turn into an error code of that one call.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Fills `bytes` with copies of `pattern`, the last of which may be cut short.
pub fn fill(bytes: &mut [u8], pattern: &[u8]) {
    let mut done = pattern.len().min(bytes.len());
    bytes[..done].copy_from_slice(&pattern[..done]);
    while 0 < done && done < bytes.len() {
        let more = done.min(bytes.len() - done);
        bytes.copy_within(..more, done);
        done += more;
    }
}
