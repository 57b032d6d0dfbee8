//! The microbenchmarks' kernels, compiled for one device, and a way to launch them.

use std::sync::Arc;

use crate::compiler::Compiler;
use crate::device::{Catalog, Device};
use crate::sim::{Argument, BufferId, DeviceMemory, Dispatch, Program, RunOptions, Summary};
use crate::{Error, Result, Scratch, Source};

pub struct Bench<'a> {
    catalog: &'a Catalog,
    device: &'static str,
    source: Arc<Source>,
    quick: bool,
}

impl<'a> Bench<'a> {
    pub fn new(catalog: &'a Catalog, compiler: &Compiler, device: &'static str, quick: bool) -> Result<Self> {
        let folder = Scratch::new()?;
        let path = folder.write("kernels.hip", include_str!("kernels.hip"))?;
        let source = Arc::new(Source::load(&path, compiler, &catalog.device(device)?.compile_target())?);
        Ok(Self { catalog, device, source, quick })
    }

    /// The device with no buffers, at `clock_mhz`. Unless launches are `repeated`, they start with empty caches.
    pub fn session(&self, clock_mhz: Option<u32>, repeated: bool) -> Result<Session<'_>> {
        let clock = clock_mhz.map_or(String::new(), |mhz| format!("+clock_mhz={mhz}"));
        let device = self.catalog.device(&format!("{}{clock}+timing.launch.warm={repeated}", self.device))?;
        Ok(Session { source: &self.source, device, memory: DeviceMemory::default(), quick: self.quick })
    }
}

/// A device and its buffers, for one experiment.
pub struct Session<'a> {
    source: &'a Arc<Source>,
    pub device: Device,
    pub memory: DeviceMemory,
    pub quick: bool,
}

/// The workgroups of a launch along x and y, the work-items of each, and its dynamic LDS.
#[derive(Clone, Copy)]
pub struct Shape {
    pub groups: [u32; 2],
    pub block: [u32; 2],
    pub lds: u32,
}

impl Shape {
    pub fn linear(groups: u32, block: u32) -> Self {
        Self { groups: [groups, 1], block: [block, 1], lds: 0 }
    }

    pub fn with_lds(self, lds: u32) -> Self {
        Self { lds, ..self }
    }
}

/// A 32-bit argument.
pub fn word(value: u32) -> Argument {
    Argument::Value(value.to_le_bytes().into())
}

impl Session<'_> {
    pub fn buffer(&mut self, bytes: u64) -> Result<BufferId> {
        Ok(self.memory.allocate("a buffer", bytes)?)
    }

    pub fn pointer(&self, buffer: BufferId) -> Argument {
        Argument::Value(self.memory.address(buffer).to_le_bytes().into())
    }

    /// Pointers to new buffers of these sizes.
    pub fn zeroed(&mut self, sizes: &[u32]) -> Result<Vec<Argument>> {
        sizes.iter().map(|&bytes| self.buffer(bytes.into()).map(|buffer| self.pointer(buffer))).collect()
    }

    /// Times `kernel`, whose arguments are `buffers` and then `words`.
    pub fn launch(&mut self, kernel: &str, shape: Shape, buffers: &[Argument], words: &[u32]) -> Result<Summary> {
        let program = Program::new(self.source, self.source.kernel(Some(kernel))?, &self.device)?;
        let Shape { groups, block: [x, y], lds } = shape;
        let arguments = buffers.iter().cloned().chain(words.iter().copied().map(word)).collect();
        let dispatch = Dispatch {
            grid: [groups[0] * x, groups[1] * y, 1],
            block: [x, y, 1],
            dimensions: 2,
            dynamic_lds: lds,
            ..Dispatch::linear(0, 0, arguments)
        };
        let (outcome, timing) = program.run_timed(&dispatch, &mut self.memory, &RunOptions::default(), None)?;
        let cause =
            || outcome.findings.iter().chain(&outcome.limit).map(|finding| &*finding.message).collect::<String>();
        let timing =
            timing.ok_or_else(|| Error::new(format!("`{kernel}` stopped on {}: {}", self.device.name(), cause())))?;
        Ok(timing.summary(&program))
    }
}
