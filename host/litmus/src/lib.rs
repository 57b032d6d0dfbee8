//! Litmus tests, and what LLVM's scoped AMDGPU memory model allows them to do.
//!
//! Nothing here knows about caches or generations, so its verdicts can judge a simulator.
//!
//! ```
//! let test: wavetank_litmus::Test = "OPENCL SB
//!     { x = 0; y = 0; }
//!     P0@wg 0, dev 0 (global atomic_int* x, global atomic_int* y) { atomic_store(x, 1); int r = atomic_load(y); }
//!     P1@wg 1, dev 0 (global atomic_int* x, global atomic_int* y) { atomic_store(y, 1); int r = atomic_load(x); }
//!     exists (0:r=0 /\\ 1:r=0)"
//!     .parse()?;
//! let allowed = test.allowed();
//! assert_eq!(Vec::from_iter(allowed.states), [[0, 1], [1, 0], [1, 1]]);
//! assert_eq!(allowed.race, None);
//! # Ok::<(), wavetank_litmus::ParseError>(())
//! ```

mod allowed;
pub mod code;
pub mod condition;
pub mod families;
pub mod ir;
mod outcome;
mod parse;
mod print;
pub mod rules;
mod spelling;
mod test;

pub use allowed::{Allowed, CutShort, Race, Site};
pub use outcome::{Outcome, State};
pub use parse::{MAX_BYTES, ParseError};
pub use test::{Aside, Note, Parameter, Place, Test, Thread, Variable};
