//! Wavefronts: their state, their registers, and the interpreter that runs them.

mod active;
mod cross_lane;
mod gang;
mod interpreter;
mod lanes;
mod located;
mod operands;
mod registers;
mod waiting;
mod wavefront;

pub use active::{Active, set_bits};
pub(crate) use gang::{GANG_WAVES, Relay, run_gangs};
pub(crate) use interpreter::Context;
pub(crate) use lanes::{GangMask, Lanes, Seat};
pub(crate) use located::{At, Bits, GANG_CHUNKS, Sink, Source};
pub(crate) use operands::Fixed;
pub(crate) use registers::Registers;
pub use waiting::Parked;
pub use wavefront::{Read, WaveEvent, WaveState, Wavefront};
