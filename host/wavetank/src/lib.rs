//! wavetank runs AMD GPU kernels with no GPU.
//!
//! A [`launch::Launch`] describes a kernel's file, grid and arguments, and a [`device::Catalog`] has the devices. The
//! two make a [`sim::Program`], which can be run, or given to [`check::check`].
//!
//! ```
//! use std::sync::Arc;
//!
//! use wavetank::{device::Catalog, examples::Example, sim::RunOptions};
//!
//! // `Launch::open` and `Builds::program` do the same for files of your own.
//! let example = Example::named("saxpy")?;
//! let launch = example.launch()?;
//! let program = launch.program(&Arc::new(example.source()?), &Catalog::default().device("mi300x")?)?;
//!
//! let mut bound = launch.bind(program.source(), program.function())?;
//! let outcome = program.run(&bound.dispatch, &mut bound.memory, &RunOptions::default())?;
//! assert!(outcome.succeeded());
//! assert_eq!(bound.memory.bytes(bound.buffer("0")?)[4..8], 3_f32.to_le_bytes());
//! # Ok::<(), wavetank::Error>(())
//! ```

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
pub mod interrupt;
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
pub use files::{Destination, absolute};
pub use scratch::Scratch;
pub use source::{Source, plain_name};
