//! The front end of wavetank: reads amdgcn LLVM IR and lowers it to the core's kernel format.

mod error;
pub mod ir;
pub mod memory_op;

pub use error::Error;
