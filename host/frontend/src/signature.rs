//! Where a kernel's arguments lie in its argument block, as the AMDGPU back end places them.

use crate::Error;
use crate::ir::{AddressSpace, FunctionId, Module, Passing, Type, TypeId};

/// The implicit arguments start at a multiple of this.
const IMPLICIT_ALIGN: u64 = 8;

/// The arguments that a kernel takes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    /// The explicit arguments, in order.
    pub parameters: Vec<Parameter>,
    /// Where the last explicit argument ends.
    pub size: u32,
    /// Where the implicit arguments start.
    pub implicit_offset: u32,
}

/// One explicit argument of a kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// Its name in the source, if the IR has it.
    pub name: Option<String>,
    /// Its type in OpenCL C (`uint*`), if the IR has it.
    pub source_type: Option<String>,
    /// The type of its value; for a `byref` or `byval` pointer, what that points at.
    pub ty: TypeId,
    /// Where it starts in the argument block.
    pub offset: u32,
    /// Its bytes there, with padding: a vector of three elements takes the room of four.
    pub size: u32,
    /// What a launch must supply.
    pub kind: ParameterKind,
}

/// What a launch supplies for a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParameterKind {
    /// The bytes of a scalar, vector or struct.
    Value,
    /// The address of a buffer: a global, constant or flat pointer.
    Buffer,
    /// A size, for which the kernel gets a pointer to that much LDS.
    Local {
        /// The alignment that the kernel expects of that pointer.
        align: u32,
    },
}

impl Signature {
    /// Lays out the arguments of `kernel`.
    ///
    /// # Errors
    /// If an argument's type has no size, or the arguments take 2 GiB or more.
    pub fn of(module: &Module, kernel: FunctionId) -> Result<Self, Error> {
        let (function, types) = (&module.functions[kernel.index()], &module.types);
        let error = |message| Error { line: function.line, location: None, message };
        let mut parameters = Vec::with_capacity(function.params.len());
        let mut end = 0_u64;
        for (position, param) in function.params.iter().enumerate() {
            let (ty, stated_align) = match param.passing {
                Passing::Direct => (param.ty, None),
                Passing::ByValue(ty) | Passing::ByReference(ty) => (ty, param.align),
            };
            if !types.is_sized(ty) {
                return Err(error(format!("argument {position} has the unsupported type `{}`", types.display(ty))));
            }
            let offset = end.next_multiple_of(stated_align.unwrap_or(types.align(ty)));
            end = offset.saturating_add(types.size(ty));
            if end > i32::MAX as u64 {
                return Err(error("the kernel's arguments must take less than 2 GiB".into()));
            }
            let kind = match types[ty] {
                Type::Pointer(AddressSpace::FLAT | AddressSpace::GLOBAL | AddressSpace::CONSTANT) => {
                    ParameterKind::Buffer
                }
                Type::Pointer(AddressSpace::LDS) => {
                    ParameterKind::Local { align: param.align.unwrap_or(1).min(1 << 31) as u32 }
                }
                _ => ParameterKind::Value,
            };
            let (name, source_type) = (param.name.clone(), param.source_type.clone());
            parameters.push(Parameter {
                name,
                source_type,
                ty,
                offset: offset as u32,
                size: types.size(ty) as u32,
                kind,
            });
        }
        Ok(Self { parameters, size: end as u32, implicit_offset: end.next_multiple_of(IMPLICIT_ALIGN) as u32 })
    }
}
