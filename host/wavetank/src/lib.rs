//! wavetank runs AMD GPU kernels with no GPU.

pub mod audit;
pub mod calibration;
pub mod check;
pub mod compiler;
pub mod device;
pub mod environment;
mod error;
pub mod examples;
pub mod explore;
mod files;
pub mod launch;
pub mod pack;
pub mod profile;
pub mod report;
pub mod runtime;
mod scratch;
pub mod sdk;
pub mod sim;
mod source;

pub use error::{Error, Result, closest};
pub use files::Destination;
pub use scratch::Scratch;
pub use source::{Source, plain_name};
