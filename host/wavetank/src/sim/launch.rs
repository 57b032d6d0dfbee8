//! What one launch of a kernel is given, and what comes of it.

use std::num::NonZeroUsize;
use std::sync::LazyLock;
use std::thread::available_parallelism;

use wavetank_core::launch::Grid;
use wavetank_frontend::Parameter;

use super::{BufferId, DeviceMemory, OutOfMemory, Simd};
use crate::interrupt;
use crate::report::Finding;

/// The value of one kernel argument.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Argument {
    /// Its little-endian bytes. A buffer is the eight bytes of its [`super::DeviceMemory::address`].
    Value(Vec<u8>),
    /// A pointer to this many bytes of each workgroup's LDS.
    Local(u32),
}

/// The grid and the arguments of a launch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dispatch {
    /// Work-items in all, in each dimension.
    pub grid: [u32; 3],
    /// Work-items per workgroup, in each dimension.
    pub block: [u32; 3],
    /// How many dimensions the launch has: 1 to 3.
    pub dimensions: u8,
    /// Bytes of dynamic LDS, besides those of [`Argument::Local`] arguments.
    pub dynamic_lds: u32,
    /// One value for each of the kernel's parameters.
    pub arguments: Vec<Argument>,
    /// OpenCL's global offset.
    pub offset: [u64; 3],
    /// The address of what a cooperative launch synchronises its grid through, or 0.
    pub grid_sync: u64,
}

impl Dispatch {
    /// A launch in one dimension, with nothing else said.
    pub fn linear(grid: u32, block: u32, arguments: Vec<Argument>) -> Self {
        let [grid, block] = [grid, block].map(|size| [size, 1, 1]);
        Self { grid, block, dimensions: 1, dynamic_lds: 0, arguments, offset: [0; 3], grid_sync: 0 }
    }

    /// Lets the launch synchronise its grid, through a buffer that this adds to `memory`.
    pub fn make_cooperative(&mut self, memory: &mut DeviceMemory) -> Result<BufferId, OutOfMemory> {
        // The device libraries' layout: 12 words, of which the eleventh is the number of workgroups.
        let mut words = [0; 12];
        words[10] = self.core_grid().workgroup_count() as u32;
        let buffer = memory.allocate("the grid's barrier", size_of_val(&words) as u64)?;
        memory.bytes_mut(buffer).copy_from_slice(bytemuck::bytes_of(&words));
        self.grid_sync = memory.address(buffer);
        Ok(buffer)
    }

    /// The grid, as the core knows it.
    pub fn core_grid(&self) -> Grid {
        Grid { items: self.grid, workgroup: self.block }
    }
}

/// How the host carries out a launch.
#[derive(Clone, Copy)]
pub struct RunOptions<'a> {
    /// The most host threads to use. A short launch stays on the caller's.
    pub threads: NonZeroUsize,
    /// The host's vector instructions.
    pub simd: Simd,
    /// Stop after about this many instructions of whole waves.
    pub max_steps: Option<u64>,
    /// Told often, from any thread, how many workgroups have finished and how many there are.
    pub progress: Option<&'a (dyn Fn(u64, u64) + Sync)>,
}

impl RunOptions<'_> {
    /// Whether a run must stop after `steps` instructions, at its limit or at Ctrl-C.
    pub(super) fn stops_after(&self, steps: u64) -> bool {
        self.max_steps.is_some_and(|most| steps > most) || interrupt::is_requested()
    }
}

impl Default for RunOptions<'_> {
    /// All cores, the best vector instructions, and no limit.
    fn default() -> Self {
        // Counting cores reads several files, which takes longer than a small launch.
        static CORES: LazyLock<NonZeroUsize> = LazyLock::new(|| available_parallelism().unwrap_or(NonZeroUsize::MIN));
        Self { threads: *CORES, simd: Simd::default(), max_steps: None, progress: None }
    }
}

/// How a launch went.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// Host time spent simulating.
    pub seconds: f64,
    /// What the kernel's `printf` wrote.
    pub printed: Vec<u8>,
    /// What was wrong with the kernel.
    pub findings: Vec<Finding>,
    /// Where the kernel was, if a limit stopped it.
    pub limit: Option<Finding>,
    /// What the user should know, though the kernel is not at fault.
    pub warnings: Vec<String>,
}

impl Outcome {
    /// Whether the kernel ran to its end with nothing wrong.
    pub fn succeeded(&self) -> bool {
        self.findings.is_empty() && self.limit.is_none()
    }
}

/// What reports call the argument at `position`.
pub fn argument_label(position: usize, parameter: &Parameter) -> String {
    match &parameter.name {
        Some(name) => format!("argument {position} (`{name}`)"),
        None => format!("argument {position}"),
    }
}
