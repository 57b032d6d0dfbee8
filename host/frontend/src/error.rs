//! Why IR was refused.

use crate::ir::LocationId;

/// IR that is malformed, or that uses something wavetank does not simulate.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct Error {
    /// The line of the IR text, from 1.
    pub line: u32,
    /// The place in the kernel's source, if the IR says.
    pub location: Option<LocationId>,
    /// The cause.
    pub message: String,
}
