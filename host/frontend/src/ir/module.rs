//! Modules, functions, global variables and source locations.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::{AddressSpace, Instruction, Op, Operand, TypeId, Types, Value};
use crate::{Error, LdsLayout};

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident),* $(,)?) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $name {
            /// The position in its list.
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids! {
    /// An index into [`Module::functions`].
    FunctionId,
    /// An index into [`Module::variables`].
    VariableId,
    /// An index into [`Module::locations`].
    LocationId,
    /// An index into [`Function::blocks`].
    BlockId,
    /// A parameter or an instruction's result. Parameters come first, in order.
    LocalId,
}

/// One IR file. Every id in it is in range, and every operand's type is that of its value.
#[derive(Debug, Default)]
pub struct Module {
    /// The target triple; empty if the file names none.
    pub triple: String,
    /// The code object version (4, 5 or 6), which decides the layout of the implicit arguments.
    pub code_object_version: Option<u32>,
    /// Every type that the module mentions.
    pub types: Types,
    /// Global variables, in every address space. A use of an alias is a use of what it names.
    pub variables: Vec<Variable>,
    /// Definitions and declarations.
    pub functions: Vec<Function>,
    /// The source locations that instructions refer to.
    pub locations: Vec<Location>,
    /// The entries of `!llvm.printf.fmts`, unescaped as LLVM strings.
    pub printf_formats: Vec<Vec<u8>>,
    /// These two take a pass over all the code, and each kernel needs them. They are worked out when first wanted.
    pub(crate) address_taken: OnceLock<Vec<FunctionId>>,
    pub(crate) lds_layouts: OnceLock<FxHashMap<FunctionId, Result<LdsLayout, Error>>>,
}

impl Module {
    /// The name of the function that `op` calls, if it is a direct call.
    pub fn callee(&self, op: &Op) -> Option<&str> {
        let Op::Call { callee: Operand { value: Value::Function(id), .. }, .. } = op else { return None };
        Some(&self.functions[id.index()].name)
    }
}

/// A global variable.
#[derive(Debug)]
pub struct Variable {
    /// Its name, without the `@`.
    pub name: String,
    /// The type of its contents.
    pub ty: TypeId,
    /// Where it lives.
    pub space: AddressSpace,
    /// Its contents at the start; `None` for a declaration.
    pub initializer: Option<Operand>,
    /// Whether it is declared `constant`.
    pub constant: bool,
    /// Its stated alignment.
    pub align: Option<u64>,
    /// Its line in the IR text.
    pub line: u32,
}

/// A function, or the declaration of one.
#[derive(Debug)]
pub struct Function {
    /// Its name, without the `@`.
    pub name: String,
    /// Whether it is an entry point: `amdgpu_kernel` or `spir_kernel`.
    pub is_kernel: bool,
    /// Its parameters, which are its first locals.
    pub params: Vec<Param>,
    /// What it returns.
    pub result: TypeId,
    /// Whether it takes further arguments.
    pub variadic: bool,
    /// Its body, entry first; empty for a declaration.
    pub blocks: Vec<Block>,
    /// How many locals it has, parameters included.
    pub locals: u32,
    /// Its string attributes, such as `target-cpu`, with their values.
    pub attributes: std::sync::Arc<[(String, String)]>,
    /// Its `!reqd_work_group_size`.
    pub required_workgroup_size: Option<[u32; 3]>,
    /// Its `!work_group_size_hint`.
    pub workgroup_size_hint: Option<[u32; 3]>,
    /// Its line in the IR text.
    pub line: u32,
}

impl Function {
    /// A declaration of which only the signature is known.
    pub(crate) fn declared(name: String, params: Vec<Param>, result: TypeId, line: u32) -> Self {
        Self {
            name,
            is_kernel: false,
            locals: params.len() as u32,
            params,
            result,
            variadic: false,
            blocks: Vec::new(),
            attributes: Default::default(),
            required_workgroup_size: None,
            workgroup_size_hint: None,
            line,
        }
    }

    /// The value of a string attribute.
    pub fn attribute(&self, key: &str) -> Option<&str> {
        self.attributes.iter().find(|(name, _)| name == key).map(|(_, value)| value.as_str())
    }

    /// The most work-items per workgroup that it was compiled for.
    pub fn max_workgroup_size(&self) -> u32 {
        let range = self.attribute("amdgpu-flat-work-group-size");
        range.and_then(|range| range.split_once(',')?.1.trim().parse().ok()).unwrap_or(u32::MAX)
    }

    /// The last instruction on a line of the IR text.
    pub fn instruction_at(&self, line: u32) -> Option<&Instruction> {
        let is_reached = |instruction: &Instruction| instruction.line <= line;
        let blocks = self.blocks.partition_point(|block| block.instructions.first().is_some_and(is_reached));
        let instructions = &self.blocks[..blocks].last()?.instructions;
        instructions[..instructions.partition_point(is_reached)].last().filter(|last| last.line == line)
    }

    /// Every instruction, in the order of the text.
    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.blocks.iter().flat_map(|block| &block.instructions)
    }
}

/// A function's parameter.
#[derive(Debug)]
pub struct Param {
    /// Its name in the source, if the IR has it.
    pub name: Option<String>,
    /// Its type.
    pub ty: TypeId,
    /// Its type in OpenCL C (`uint*`), from `!kernel_arg_base_type`.
    pub source_type: Option<String>,
    /// The same with its typedefs kept, from `!kernel_arg_type`.
    pub declared_type: Option<String>,
    /// Words such as `const` and `restrict`, from `!kernel_arg_type_qual`.
    pub qualifiers: Option<String>,
    /// How a pointer stands for a value, if it does.
    pub passing: Passing,
    /// Its `align` attribute.
    pub align: Option<u64>,
    /// Whether it is `noalias`.
    pub restrict: bool,
}

impl Param {
    /// A parameter of which only the type is known.
    pub fn of(ty: TypeId) -> Self {
        let (name, source_type, declared_type, qualifiers) = Default::default();
        Self {
            name,
            ty,
            source_type,
            declared_type,
            qualifiers,
            passing: Passing::Direct,
            align: None,
            restrict: false,
        }
    }
}

/// What a pointer parameter stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    /// Only itself.
    Direct,
    /// `byval`: the callee gets its own copy of a value of this type.
    ByValue(TypeId),
    /// `byref`: it points at a value of this type, which for a kernel lies among the arguments.
    ByReference(TypeId),
}

/// A basic block: phis first, then other instructions, then exactly one terminator.
#[derive(Debug, Default)]
pub struct Block {
    /// Its instructions.
    pub instructions: Vec<Instruction>,
}

/// A place in the kernel's source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// The file, joined to its directory.
    pub file: std::sync::Arc<std::path::Path>,
    /// The line, from 1; 0 if the compiler merged several.
    pub line: u32,
    /// The column, from 1; 0 if unknown.
    pub column: u32,
    /// The function that the line is in.
    pub function: std::sync::Arc<str>,
    /// The call that this code was inlined into. The chain has no cycle.
    pub inlined_at: Option<LocationId>,
}
