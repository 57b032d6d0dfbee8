//! The core of wavetank: the state machines of an AMD GPU, with no operating system behind them.
//!
//! The core owns no memory, clock, thread or random number. The caller lends storage and decides when
//! to step.

#![cfg_attr(not(test), no_std)]

pub mod legalizer;
pub mod plugin;
pub mod shape;
pub mod topology;
