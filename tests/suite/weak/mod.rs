//! Weak mode: kernels on the model of queues and caches.

mod command;
mod correct;
mod events;
mod wrong;

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex};

use wavetank::Source;
use wavetank::device::{Catalog, Device};
use wavetank::sim::{Argument, BufferId, DeviceMemory, Dispatch, Outcome, Program, RunOptions};
use wavetank_core::hierarchy::Listener;
use wavetank_core::weak::Options;

use crate::support::{kernel, wavetank};

/// A kernel of `tests/kernels/weak` with its grid, on one device.
struct Trial {
    program: Program,
    groups: u32,
    size: u32,
}

/// What a run left behind.
struct Result {
    outcome: Outcome,
    out: Vec<u32>,
}

fn device(name: &str) -> Device {
    Catalog::new(&[], &[]).unwrap().device(name).unwrap()
}

fn compile(file: &str, device: &str) -> String {
    wavetank(["compile", &kernel(&format!("weak/{file}")), "-d", device]).success().stdout
}

/// A file compiled for a device, once for all tests.
fn source(file: &str, device: &str) -> Arc<Source> {
    static COMPILED: LazyLock<Mutex<HashMap<String, Arc<Source>>>> = LazyLock::new(Mutex::default);
    let compile = || Arc::new(Source::from_ir(file.as_ref(), compile(file, device).as_bytes()).unwrap());
    COMPILED.lock().unwrap().entry(format!("{file} {device}")).or_insert_with(compile).clone()
}

impl Trial {
    fn new(source: &Arc<Source>, name: &str, device: &Device, groups: u32, size: u32) -> Self {
        Self { program: Program::new(source, source.kernel(Some(name)).unwrap(), device).unwrap(), groups, size }
    }

    /// Two workgroups of a kernel of `wrong.cl`.
    fn wrong(name: &str, on: &str) -> Self {
        Self::new(&source("wrong.cl", on), name, &device(on), 2, 128)
    }

    fn with(&self, run: impl FnOnce(&Dispatch, &mut DeviceMemory) -> Outcome) -> Result {
        let (mut memory, items) = (DeviceMemory::default(), u64::from(self.groups * self.size));
        let buffers: Vec<BufferId> = [("out", 4), ("data", 64), ("flags", 8)]
            .map(|(name, bytes)| memory.allocate(name, bytes * items.max(256)).unwrap())
            .into();
        let arguments = buffers.iter().map(|&id| Argument::Value(memory.address(id).to_le_bytes().into())).collect();
        let outcome = run(&Dispatch::linear(self.groups * self.size, self.size, arguments), &mut memory);
        Result {
            outcome,
            out: memory.bytes(buffers[0]).as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect(),
        }
    }

    fn fast(&self) -> Result {
        self.with(|dispatch, memory| self.program.run(dispatch, memory, &RunOptions::default()).unwrap())
    }

    fn weak(&self, schedule: Options<'_>, listener: &mut dyn Listener) -> Result {
        self.with(|dispatch, memory| {
            self.program.run_weak(dispatch, memory, &RunOptions::default(), schedule, listener).unwrap()
        })
    }

    fn seed(&self, seed: u64) -> Result {
        self.weak(Options { seed, ..Options::default() }, &mut ())
    }
}
