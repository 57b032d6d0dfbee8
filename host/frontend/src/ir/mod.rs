//! LLVM IR with every name resolved to an index.

mod display;
mod instruction;
mod module;
mod types;
mod walk;

pub use instruction::*;
pub use module::*;
pub use types::*;
