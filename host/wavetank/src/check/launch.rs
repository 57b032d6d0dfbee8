//! The whole check of a described launch on one device, from its source.

use super::{CheckOptions, Verdict, check};
use crate::Result;
use crate::compiler::Language;
use crate::launch::{Bound, Builds, Launch, Outputs, Save};
use crate::sim::Program;

/// Unoptimised code runs many times as long, so only a kernel within these instructions is run that way too.
const MOST_UNOPTIMIZED_STEPS: u64 = 1_000_000;

/// A launch that has been checked on one device.
pub struct Checked {
    /// Its kernel.
    pub program: Program,
    /// Its grid, and its memory as it was at the start.
    pub bound: Bound,
    /// What was found.
    pub verdict: Verdict,
}

impl Checked {
    /// Checks `program` as `launch` describes it.
    pub fn new(launch: &Launch, program: Program, options: &CheckOptions<'_>) -> Result<Self> {
        let bound = launch.bind(program.source(), program.function())?;
        Outputs::plan(&launch.saves, &bound)?;
        let options = CheckOptions { elements: bound.elements(), ..options.clone() };
        let verdict = check(&program, &bound.dispatch, &bound.memory, &options)?;
        Ok(Self { program, bound, verdict })
    }

    /// Also checks the kernel as its source has it, if it was optimised and is short.
    pub fn check_unoptimized(&mut self, launch: &Launch, options: &CheckOptions<'_>) -> Result<()> {
        let level = launch.flags.iter().rfind(|flag| flag.starts_with("-O"));
        let is_optimized = Language::of(&launch.source)?.is_source() && level.is_none_or(|level| level != "-O0");
        if !is_optimized || self.verdict.steps > MOST_UNOPTIMIZED_STEPS || self.verdict.limit.is_some() {
            return Ok(());
        }
        let literal = Launch { flags: [&launch.flags[..], &["-O0".into()]].concat(), ..launch.clone() };
        // Some builtins and inline assembly compile only once they are optimised. The verdict says if this ran.
        let Ok(program) = Builds::new(&literal).program(self.program.device()) else { return Ok(()) };
        let bound = launch.bind(program.source(), program.function())?;
        self.verdict.add_unoptimized(&program, &bound.dispatch, &bound.memory, options)
    }

    /// Writes buffers as the first run left them, if it came to its end. Returns whether it did.
    pub fn save(&mut self, saves: &[Save]) -> Result<bool> {
        let Some(result) = &mut self.verdict.result else { return Ok(false) };
        std::mem::swap(&mut self.bound.memory, &mut result.memory);
        let written = Outputs::plan(saves, &self.bound).and_then(|outputs| outputs.write(&self.bound));
        std::mem::swap(&mut self.bound.memory, &mut result.memory);
        written.map(|()| true)
    }
}
