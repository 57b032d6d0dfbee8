//! LLVM IR with every name resolved to an index.

mod instruction;
mod module;
mod operands;
mod types;

pub use instruction::*;
pub use module::*;
pub use types::*;
