//! HIP's functions. Each piece of work is done inside the call that asks for it, whatever its stream.

mod absent;
mod device;
mod error;
mod graph;
mod launch;
mod memory;
mod module;
mod occupancy;
mod properties;
mod stream;
mod transfer;
