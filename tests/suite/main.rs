//! The tests that cross crates, as one binary. `tests/run` installs the tools that they need.

mod check;
mod command_line;
mod compiler;
mod devices;
mod doctor;
mod embed;
mod examples;
mod exec;
mod explore;
mod faults;
mod hip;
mod launch;
mod lds;
mod legalize;
mod llc;
mod lowering;
mod manual;
mod npy;
mod parser;
mod plugins;
mod run;
mod sim;
mod support;
mod timed;
mod triton;
mod weak;
