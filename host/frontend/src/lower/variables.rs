//! Where a module's variables and functions lie. Every kernel of the module sees the same addresses, so one can
//! follow the pointers that another has stored.

use rustc_hash::FxHashMap;
use wavetank_core::memory::layout;

use super::translate::{self, Symbols};
use crate::Error;
use crate::ir::{AddressSpace, FunctionId, Module, VariableId};
use crate::reach::address_taken;

/// The least distance between variables, so that a wrong index finds nothing instead of a neighbour. It is less in a
/// module of so many that they would not fit.
const GAP: u64 = 1 << 24;

/// A variable in global or constant memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GlobalVariable {
    /// The variable.
    pub id: VariableId,
    /// Its device address.
    pub address: u64,
    /// Its bytes.
    pub size: u64,
    /// Whether kernels may only read it.
    pub read_only: bool,
}

/// The addresses that a module's kernels share.
#[derive(Clone, Debug, Default)]
pub struct Globals {
    /// The variables that the module defines in global or constant memory, by rising address. A runtime needs to
    /// provide only those that its kernels [reach](crate::Reach).
    pub variables: Vec<GlobalVariable>,
    /// The bytes that the module's GDS variables take.
    pub gds_bytes: u64,
    addresses: FxHashMap<VariableId, u64>,
    /// The functions whose address is taken. They follow the entry point in every kernel's table.
    pub(super) functions: Vec<FunctionId>,
    function_indices: FxHashMap<FunctionId, usize>,
}

impl Globals {
    /// Lays out `module` from the address `base`. A variable that has no size or finds no room gets no address, and
    /// a kernel that names it is refused.
    pub fn at(module: &Module, base: u64) -> Self {
        let functions: Vec<_> = address_taken(module).collect();
        let function_indices = functions.iter().copied().zip(1..).collect();
        let mut globals = Self { functions, function_indices, ..Self::default() };
        let (mut address, end) = (base, base + layout::SPACING / 2);
        let gap = GAP.min(layout::SPACING / 8 / module.variables.len().next_power_of_two() as u64);
        for (id, variable) in (0..).map(VariableId).zip(&module.variables) {
            let size = module.types.size(variable.ty);
            let is_defined = variable.initializer.is_some() && !variable.name.starts_with("llvm.");
            if !module.types.is_sized(variable.ty) || size > (end - address).saturating_sub(2 * gap) {
                continue;
            }
            match variable.space {
                AddressSpace::FLAT | AddressSpace::GLOBAL | AddressSpace::CONSTANT if is_defined => {
                    let read_only = variable.constant || variable.space == AddressSpace::CONSTANT;
                    globals.variables.push(GlobalVariable { id, address, size, read_only });
                    globals.addresses.insert(id, address);
                    address += size.next_multiple_of(gap) + gap;
                }
                AddressSpace::GDS if globals.gds_bytes.max(size) <= u32::MAX.into() => {
                    let offset =
                        globals.gds_bytes.next_multiple_of(variable.align.unwrap_or(module.types.align(variable.ty)));
                    globals.addresses.insert(id, offset);
                    globals.gds_bytes = offset + size;
                }
                _ => {}
            }
        }
        globals
    }

    /// Writes the initial value of `variable` into `bytes`, which are as many as its size, and zero.
    ///
    /// # Errors
    /// If the value holds an address that is not known before a launch.
    pub fn initialize(&self, module: &Module, variable: VariableId, bytes: &mut [u8]) -> Result<(), Error> {
        let variable = &module.variables[variable.index()];
        let symbols = Symbols { module, globals: self, lds: FxHashMap::default() };
        let Some(initializer) = &variable.initializer else { return Ok(()) };
        translate::write_constant(&symbols, initializer, bytes).map_err(|cause| Error {
            line: variable.line,
            location: None,
            message: format!("in the initial value of `@{}`: {cause}", variable.name.escape_debug()),
        })
    }

    pub(super) fn variable_address(&self, variable: VariableId) -> Option<u64> {
        self.addresses.get(&variable).copied()
    }

    /// The entry of a function in every kernel's table, if its address is taken.
    pub(super) fn function_index(&self, function: FunctionId) -> Option<usize> {
        self.function_indices.get(&function).copied()
    }
}
