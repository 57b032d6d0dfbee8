//! The front end of wavetank: reads amdgcn LLVM IR and lowers it to the core's kernel format.

mod error;
pub mod ir;
mod lds;
pub mod lower;
pub mod memory_op;
mod parse;
mod reach;
mod signature;

pub use error::Error;
pub use lds::{LdsLayout, LdsVariable};
pub use lower::lower;
pub use parse::{MAX_INTEGER_BITS, MAX_NESTING, MAX_VECTOR_LENGTH, parse};
pub use reach::Reach;
pub use signature::{Parameter, ParameterKind, Signature};
