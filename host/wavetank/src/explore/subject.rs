//! A litmus test as kernels, and where its variables are.

use wavetank_core::legalizer::MemoryOp;
use wavetank_core::memory::layout;
use wavetank_core::shape::WaveSize;
use wavetank_frontend::ir::{FunctionId, Module};
use wavetank_frontend::lower::{Lowered, Options, lower};
use wavetank_litmus::Test;
use wavetank_litmus::ir::{Buffer, Home, Program};

use crate::{Error, Result};

/// The bytes of every value in a test.
pub(super) const WORD: usize = size_of::<i32>();
/// The blocks of global memory, which are the kernels' arguments. They lie back to back in this order.
pub(super) const BUFFERS: [Buffer; 3] = [Buffer::Coarse, Buffer::Fine, Buffer::Results];

/// A test, ready to run on any device that has its wave size.
pub struct Subject {
    /// The test.
    pub test: Test,
    pub(super) program: Program,
    /// One for each thread.
    pub(super) kernels: Vec<Lowered>,
    /// For each instruction of each, its line in the test; 0 if it has none.
    pub(super) lines: Vec<Vec<u32>>,
    operations: Vec<MemoryOp>,
}

impl Subject {
    /// Compiles `test`.
    pub fn new(test: Test, wave_size: WaveSize) -> Result<Self> {
        let failed = |error: wavetank_frontend::Error| Error::new(error.message).about("cannot compile the test");
        let mut program = test.to_ir();
        let module: Module = wavetank_frontend::parse(std::mem::take(&mut program.text).as_bytes()).map_err(failed)?;
        // Without `optimize` each access stays as the test wrote it.
        let options = Options { single_lane: true, optimize: false, ..Options::new(wave_size) };
        let (mut kernels, mut lines, mut operations) = (Vec::new(), Vec::new(), Vec::new());
        for thread in 0..test.threads.len() {
            let name = format!("P{thread}");
            let id = module.functions.iter().position(|function| function.name == name).expect("each thread has one");
            let lowered = lower(&module, FunctionId(id as u32), &options).map_err(failed)?;
            let kernel = lowered.kernel();
            let line = |pc| lowered.origin(pc).location.map_or(0, |location| module.locations[location.index()].line);
            lines.push((0..kernel.code.len() as u32).map(line).collect());
            for op in kernel.orders {
                if !operations.contains(op) {
                    operations.push(*op);
                }
            }
            kernels.push(lowered);
        }
        Ok(Self { test, program, kernels, lines, operations })
    }

    /// Its distinct memory operations, thread by thread.
    pub fn operations(&self) -> impl Iterator<Item = &MemoryOp> {
        self.operations.iter()
    }

    /// The address of `home`, in global memory or in LDS.
    pub(super) fn address(&self, Home { buffer, offset }: Home) -> u64 {
        let Some(position) = BUFFERS.iter().position(|&other| other == buffer) else { return offset.into() };
        let before: u32 = BUFFERS[..position].iter().map(|&other| self.program.size_of(other)).sum();
        layout::BUFFERS + u64::from(before + offset)
    }

    /// The address at which `buffer` starts.
    pub(super) fn start(&self, buffer: Buffer) -> u64 {
        self.address(Home { buffer, offset: 0 })
    }

    /// The end of global memory.
    pub(super) fn end(&self) -> u64 {
        self.start(Buffer::Results) + u64::from(self.program.size_of(Buffer::Results))
    }

    /// The variable and the element at an address in global memory or in LDS. The results are in none.
    pub(super) fn element_at(&self, address: u64) -> Option<(usize, usize)> {
        self.program.variables.iter().zip(&self.test.variables).enumerate().find_map(|(number, (&home, variable))| {
            let index = address.checked_sub(self.address(home))? / WORD as u64;
            (index < variable.initial.len() as u64).then_some((number, index as usize))
        })
    }
}
