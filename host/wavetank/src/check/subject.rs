//! The launch that is being checked, and the memory that its runs use up.

use super::{CheckOptions, DEFAULT_SEEDS};
use crate::sim::{DeviceMemory, Dispatch, Program, RunOptions, Witness};
use crate::{Error, Result};
use wavetank_detect::Needs;

/// A later run is given up after this many times the instructions of the first, and this many more.
const PATIENCE_FACTOR: u64 = 20;
const PATIENCE_STEPS: u64 = 200_000_000;

/// Restoring this much memory for a run takes about as long as an instruction.
const BYTES_PER_STEP: usize = 256;
/// The most interleavings besides the first, and the instructions that they may take between them.
const INTERLEAVINGS: usize = 8;
const INTERLEAVING_STEPS: u64 = 30_000_000;

/// One launch, which can be run again and again, with its own program or an amended one.
pub(super) struct Subject<'a> {
    pub dispatch: &'a Dispatch,
    pub options: &'a CheckOptions<'a>,
    /// The limits on each run.
    pub run: RunOptions<'a>,
    /// What runs so far have shown to need tracking.
    pub needs: Option<Needs>,
    /// What a run costs, in instructions.
    pub steps: u64,
    original: &'a DeviceMemory,
    scratch: Option<DeviceMemory>,
    warnings: Vec<String>,
}

impl<'a> Subject<'a> {
    pub fn new(dispatch: &'a Dispatch, original: &'a DeviceMemory, options: &'a CheckOptions<'a>) -> Result<Self> {
        if dispatch.core_grid().workgroup_count() > u32::MAX.into() {
            return Err(Error::new(format!("a launch that is checked may have at most {} workgroups", u32::MAX)));
        }
        let (needs, warnings) = Default::default();
        Ok(Self { dispatch, options, run: options.run, needs, steps: 0, original, scratch: None, warnings })
    }

    /// Sets the limits of later runs by the `steps` that the first took.
    pub fn calibrate(&mut self, steps: u64) {
        let bytes: usize = self.original.buffers().map(|id| self.original.bytes(id).len()).sum();
        self.steps = 1 + steps + (bytes / BYTES_PER_STEP) as u64;
        self.run.max_steps =
            self.options.run.max_steps.or(Some(steps.saturating_mul(PATIENCE_FACTOR) + PATIENCE_STEPS));
    }

    /// The seeds that were asked for, or else as many runs as fit in `steps`: at least one, and at most `most`.
    pub fn seeds(&self, steps: u64, most: usize) -> Vec<u64> {
        let affordable = (steps / self.steps).clamp(1, DEFAULT_SEEDS.min(most as u64));
        self.options.seeds.clone().unwrap_or_else(|| (1..=affordable).collect())
    }

    /// The seeds of the interleavings to try after the first.
    pub fn interleavings(&self) -> Vec<u64> {
        self.seeds(INTERLEAVING_STEPS, INTERLEAVINGS)
    }

    /// Memory as the launch finds it.
    pub fn fresh_memory(&mut self) -> Result<&mut DeviceMemory> {
        let memory = match self.scratch.take() {
            Some(mut used) => {
                used.restore(self.original);
                used
            }
            None => self.original.copy_of(self.original.buffers())?,
        };
        Ok(self.scratch.insert(memory))
    }

    /// Memory as the last run left it.
    pub fn memory(&self) -> &DeviceMemory {
        self.scratch.as_ref().unwrap_or(self.original)
    }

    /// Keeps that from being used again.
    pub fn take_memory(&mut self) -> DeviceMemory {
        self.scratch.take().unwrap_or_default()
    }

    pub fn witness<'b>(&'b self, program: &'b Program) -> Witness<'b> {
        Witness::new(program, self.dispatch, self.original)
    }

    pub fn warn(&mut self, warning: &str) {
        if !self.warnings.iter().any(|known| known == warning) {
            self.warnings.push(warning.into());
        }
    }

    pub fn into_warnings(self) -> Vec<String> {
        self.warnings
    }
}
