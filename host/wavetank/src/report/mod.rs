//! What a run has to tell its user: findings as plain data, and their wording for the terminal.
//!
//! Their JSON form is their [`serde::Serialize`] implementation.

mod finding;
mod place;
mod render;

pub use finding::{Finding, Kind, WorkItem};
pub use place::Place;
pub use render::{Render, printable};
