//! Exports a [`Generation`](wavetank_core::plugin::Generation) from a shared library.
//!
//! A generation's own crate is `no_std`, so it can neither be a `cdylib` nor catch a panic. A second crate
//! that holds one call of [`export!`] does both.

use std::panic::{AssertUnwindSafe, catch_unwind};

#[doc(hidden)]
pub use wavetank_core::plugin::Table;
use wavetank_core::plugin::{FAILED, Guard};

/// Turns a hook's panic into a failed answer.
#[derive(Debug)]
pub struct CatchPanics;

impl Guard for CatchPanics {
    fn call(hook: impl FnOnce() -> u32) -> u32 {
        // The host reads nothing that a failed hook wrote.
        catch_unwind(AssertUnwindSafe(hook)).unwrap_or(FAILED)
    }
}

/// Exports the table of a generation under the name that wavetank looks for. Use it once per library.
#[macro_export]
macro_rules! export {
    ($generation:ty) => {
        #[unsafe(export_name = "wavetank_plugin")]
        static WAVETANK_PLUGIN: $crate::Table = $crate::Table::guarded::<$generation, $crate::CatchPanics>();
    };
}
