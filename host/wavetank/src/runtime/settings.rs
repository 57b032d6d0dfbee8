//! What `wavetank exec` passes down to every process of the program.

use std::env;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use wildmatch::WildMatch;

use crate::device::{DEFAULT_DEVICE, Setting};
use crate::launch::Mode;
use crate::{Error, Result, environment};

const VARIABLE: &str = "WAVETANK_EXEC";

/// How a program's kernels are run. Paths are absolute, as the program may change its folder.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// The device, as `--device` takes it.
    pub device: String,
    /// What overrides its config.
    pub overrides: Vec<Setting>,
    /// Libraries of generations.
    pub plugins: Vec<PathBuf>,
    /// Libraries of generations, and folders of them.
    pub plugin_path: Vec<PathBuf>,
    /// The memory system that gives the program its results.
    pub mode: Mode,
    /// What picks the schedule in weak mode.
    pub seed: Option<u64>,
    /// Host threads; all cores if `None`.
    pub threads: Option<NonZeroUsize>,
    /// The most instructions that one launch may take.
    pub max_steps: Option<u64>,
    /// Whether the picked launches are checked.
    pub check: bool,
    /// Findings to leave out, as `--allow` takes them.
    pub allow: Vec<String>,
    /// Where the picked launches are saved.
    pub capture: Option<PathBuf>,
    /// Patterns for the kernels whose launches are picked; with none, all are.
    pub kernels: Vec<String>,
    /// The most launches to pick, over all processes.
    pub max_launches: Option<u64>,
    /// Where compiled programs are kept.
    pub cache: Option<PathBuf>,
    /// The folder of the [`super::Journal`]. With none, reports go to standard error.
    pub journal: Option<PathBuf>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            device: DEFAULT_DEVICE.into(),
            overrides: Vec::new(),
            plugins: Vec::new(),
            plugin_path: environment::plugin_path(),
            mode: Mode::Fast,
            seed: None,
            threads: None,
            max_steps: None,
            check: false,
            allow: Vec::new(),
            capture: None,
            kernels: Vec::new(),
            max_launches: None,
            cache: environment::cache_folder(),
            journal: None,
        }
    }
}

impl Settings {
    /// The name and value of the environment variable that carries them.
    pub fn to_variable(&self) -> Result<(&'static str, String)> {
        Ok((VARIABLE, serde_json::to_string(self).map_err(Error::new)?))
    }

    /// Those that this process was given, or the defaults outside `exec`.
    pub(super) fn inherited() -> Result<Self> {
        let Some(text) = env::var_os(VARIABLE) else { return Ok(Self::default()) };
        serde_json::from_slice(text.as_encoded_bytes()).map_err(|cause| {
            Error::new(format!("cannot read {VARIABLE}: {cause}"))
                .help("the runtime library and the `wavetank` command must come from the same build")
        })
    }

    /// Whether launches of the kernel with this `symbol` and plain `name` are to be checked or captured.
    pub(super) fn picks(&self, symbol: &str, name: &str) -> bool {
        let untemplated = name.split('<').next().unwrap_or_default();
        let unqualified = untemplated.rsplit("::").next().unwrap_or_default();
        let fits = |pattern: &String| {
            let pattern = WildMatch::new(pattern);
            [symbol, name, untemplated, unqualified].iter().any(|spelling| pattern.matches(spelling))
        };
        (self.check || self.capture.is_some()) && (self.kernels.is_empty() || self.kernels.iter().any(fits))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_fits_any_spelling_of_a_name_but_not_a_part_of_one() {
        let picks = |pattern: &str| {
            let settings = Settings { check: true, kernels: vec![pattern.into()], ..Settings::default() };
            settings.picks("_ZN3lib4scanIiEEvPT_", "lib::scan<int>")
        };
        assert!(["scan", "lib::scan", "*<int>", "_ZN3lib*", "sc?n"].into_iter().all(picks));
        assert!(!["sca", "lib", "*<float>"].into_iter().any(picks));
    }
}
