//! The tests that cross crates, as one binary. `tests/run` installs the tools that they need.

mod command_line;
mod compiler;
mod doctor;
mod launch;
mod lds;
mod npy;
mod parser;
mod support;
