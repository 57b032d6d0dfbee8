//! wavetank runs AMD GPU kernels with no GPU.

pub mod sim;
