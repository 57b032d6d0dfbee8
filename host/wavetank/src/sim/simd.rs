//! Which of the host's vector instructions a run uses.

use std::fmt::{self, Display};
use std::str::FromStr;

use wavetank_core::simd::Level;

use crate::{Error, Result};

/// A set of vector instructions that this host has. Results are the same with any; the default is the best.
#[derive(Clone, Copy, Debug)]
pub struct Simd {
    name: &'static str,
    level: Level,
}

impl Simd {
    /// What this host has, best first.
    pub fn available() -> impl Iterator<Item = Self> {
        [
            #[cfg(target_arch = "x86_64")]
            ("avx512", Level::new().as_avx512().map(Level::Avx512)),
            #[cfg(target_arch = "x86_64")]
            ("avx2", Level::new().as_avx2().map(Level::Avx2)),
            #[cfg(target_arch = "aarch64")]
            ("neon", Level::new().as_neon().map(Level::Neon)),
            ("baseline", Some(Level::fallback())),
        ]
        .into_iter()
        .filter_map(|(name, level)| Some(Self { name, level: level? }))
    }

    /// The same, as the core knows it.
    pub fn level(self) -> Level {
        self.level
    }
}

impl Default for Simd {
    fn default() -> Self {
        Self::available().next().expect("every host has the baseline")
    }
}

impl FromStr for Simd {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::available().find(|simd| simd.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
            Error::new(format!("this host has no `{name}`")).suggest(name, Self::available().map(|simd| simd.name))
        })
    }
}

impl Display for Simd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
