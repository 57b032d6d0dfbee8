//! Wavefronts: their state, their registers, and the interpreter that runs them.

mod active;
mod cross_lane;
mod gang;
mod interpreter;
mod registers;
mod wavefront;

pub use active::{Active, set_bits};
pub(crate) use gang::{Crew, GANG_WAVES};
pub(crate) use interpreter::Context;
pub(crate) use registers::{Bits, Lanes, Registers, Source};
pub use wavefront::{Parked, Read, WaveEvent, WaveState, Wavefront};
