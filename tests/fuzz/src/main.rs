//! The libFuzzer target, for the reader that `WAVETANK_READER` names. `tests/fuzz/run` builds and starts it.

#![no_main]

use std::sync::LazyLock;

use wavetank_fuzz::{Reader, reader};

static READER: LazyLock<Reader> = LazyLock::new(|| reader(&std::env::var("WAVETANK_READER").unwrap_or_default()));

libfuzzer_sys::fuzz_target!(|input: &[u8]| drop(READER(input)));
