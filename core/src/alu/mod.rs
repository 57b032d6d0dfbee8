//! Arithmetic: pure functions of lane values.
//!
//! Every result is defined for every input, because inactive lanes compute too, and is the same on every
//! host, NaN payloads aside.

pub mod atomic;
mod define;
pub mod float;
mod operations;
mod transcendental;

pub use define::{Lane, Signature};
pub use operations::AluOp;
