//! A module's global variables, which all of its kernels share.

use std::collections::BTreeMap;

use wavetank_frontend::ir::VariableId;
use wavetank_frontend::lower::Globals;

use super::{BufferId, DeviceMemory};
use crate::{Result, Source};

/// The global variables of one [`Source`], each a buffer of a [`DeviceMemory`].
#[derive(Clone, Debug)]
pub struct Variables {
    base: u64,
    buffers: BTreeMap<VariableId, BufferId>,
}

impl Variables {
    /// Gives the variables of `source` their place in `memory` and their initial values.
    pub fn load(source: &Source, memory: &mut DeviceMemory) -> Result<Self> {
        let mut variables = Self { base: memory.reserve_for_module()?, buffers: BTreeMap::new() };
        let globals = Globals::at(&source.module, variables.base);
        for variable in &globals.variables {
            let name = format!("the variable `{}`", source.variable_name(variable.id));
            let buffer = match memory.allocate_at(variable.address, name, variable.size) {
                Ok(buffer) => buffer,
                Err(cause) => {
                    variables.unload(memory);
                    return Err(cause.into());
                }
            };
            // `Program` refuses the kernels that reach a variable whose value cannot be known, and only those.
            _ = globals.initialize(&source.module, variable.id, memory.bytes_mut(buffer));
            if variable.read_only {
                memory.protect(buffer);
            }
            variables.buffers.insert(variable.id, buffer);
        }
        Ok(variables)
    }

    /// The address from which they are laid out.
    pub fn base(&self) -> u64 {
        self.base
    }

    /// The buffer of a variable, unless it is in LDS or only declared.
    pub fn buffer(&self, variable: VariableId) -> Option<BufferId> {
        self.buffers.get(&variable).copied()
    }

    /// Frees them all.
    pub fn unload(self, memory: &mut DeviceMemory) {
        self.buffers.into_values().for_each(|buffer| memory.free(buffer));
    }
}
