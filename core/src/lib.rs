//! The core of wavetank: the state machines of an AMD GPU, with no operating system behind them.
//!
//! The core owns no memory, clock, thread or random number. The caller lends storage and decides when
//! to step.
//!
//! To embed it, [`image`] and [`embed`] are all that is needed. The other modules are the parts that those, the host
//! and the plugins are built from.

#![cfg_attr(not(test), no_std)]

pub mod alu;
mod carve;
pub mod dispatch;
pub mod embed;
pub mod fast;
pub mod fault;
pub mod hierarchy;
pub mod image;
pub mod kernel;
pub mod launch;
pub mod legalizer;
pub mod matrix;
pub mod memory;
pub mod observe;
pub mod plugin;
pub mod shape;
pub mod simd;
mod slot_table;
pub mod timed;
pub mod topology;
pub mod wave;
pub mod weak;
