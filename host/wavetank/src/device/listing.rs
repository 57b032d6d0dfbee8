//! The memory operations of a file, each with the sequence that it gets on one device.

use std::collections::hash_map;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use wavetank_core::legalizer::{MemoryOp, Mode, Policy, Spaces, legalize};
use wavetank_core::plugin::{Features, PluginPolicy};
use wavetank_frontend::ir::{FunctionId, LocationId};
use wavetank_frontend::memory_op::Describer;

use super::{Device, spelling};
use crate::{Error, Result, Source};

/// Some functions of a file, legalized.
#[derive(Debug)]
pub struct Listing {
    /// The functions, in the order that they were asked for.
    pub functions: Vec<FunctionListing>,
}

/// One function's memory operations.
#[derive(Debug)]
pub struct FunctionListing {
    /// The function.
    pub function: FunctionId,
    /// The mode that it is legalized in.
    pub mode: Mode,
    /// Its operations, in the order of the IR.
    pub entries: Vec<Entry>,
}

/// One memory operation.
#[derive(Debug)]
pub struct Entry {
    /// Its line in the IR.
    pub line: u32,
    /// Its place in the source, if the IR says.
    pub location: Option<LocationId>,
    /// What it is and what it becomes. Equal operations share one.
    pub expansion: Rc<Expansion>,
}

/// An operation and its sequence, in words.
#[derive(Debug, PartialEq, Eq)]
pub struct Expansion {
    /// See [`spelling::operation`].
    pub operation: String,
    /// See [`spelling::sequence`].
    pub steps: Vec<String>,
}

impl Device {
    /// Legalizes `functions` of `source`. The inner error says why the code cannot run on this device; the
    /// outer one is the plugin's fault.
    pub fn listing(&self, source: &Source, functions: &[FunctionId]) -> Result<Result<Listing>> {
        let module = &source.module;
        let mut expanders: FxHashMap<Mode, Expander> = FxHashMap::default();
        let mut listing = Listing { functions: Vec::with_capacity(functions.len()) };
        for &id in functions {
            let function = &module.functions[id.index()];
            let mode = match self.mode_in(module, function) {
                Ok(mode) => mode,
                Err(reason) => return Ok(Err(reason.at(source.place(function.line, None)))),
            };
            let expander = match expanders.entry(mode) {
                hash_map::Entry::Occupied(known) => known.into_mut(),
                hash_map::Entry::Vacant(new) => new.insert(Expander::new(self, mode)?),
            };
            let describer = Describer::new(module, function);
            let mut entries = Vec::new();
            for instruction in function.instructions() {
                let (line, location) = (instruction.line, instruction.location);
                for access in describer.accesses(instruction) {
                    if access.spaces == Spaces::GDS && !self.machine.features.contains(Features::GDS) {
                        return Ok(Err(
                            Error::new(format!("{} has no GDS", self.name)).at(source.place(line, location))
                        ));
                    }
                    entries.push(Entry { line, location, expansion: expander.expand(access)? });
                }
            }
            listing.functions.push(FunctionListing { function: id, mode, entries });
        }
        Ok(Ok(listing))
    }
}

/// Asks the plugin once about each distinct operation.
struct Expander<'a> {
    device: &'a Device,
    policy: PluginPolicy,
    known: FxHashMap<MemoryOp, Rc<Expansion>>,
}

impl<'a> Expander<'a> {
    fn new(device: &'a Device, mode: Mode) -> Result<Self> {
        Ok(Self { device, policy: device.policy(mode)?, known: FxHashMap::default() })
    }

    fn expand(&mut self, access: MemoryOp) -> Result<Rc<Expansion>> {
        if let Some(known) = self.known.get(&access) {
            return Ok(known.clone());
        }
        let sequence = legalize(&access, &self.policy).map_err(|cause| self.device.blame_plugin(cause))?;
        let steps = spelling::sequence(self.policy.machine(), &access, &sequence);
        let expansion = Rc::new(Expansion { operation: spelling::operation(&access), steps });
        self.known.insert(access, expansion.clone());
        Ok(expansion)
    }
}
