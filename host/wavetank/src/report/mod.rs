//! What a run has to tell its user: findings as plain data, and their wording for the terminal.
//!
//! Their JSON form is their [`serde::Serialize`] implementation.

mod finding;
mod place;
mod quotes;
mod render;
mod words;

pub use finding::{Finding, Kind, WorkItem};
pub use place::Place;
pub use quotes::Quotes;
pub(crate) use quotes::Text;
pub use render::{Render, printable};
pub use words::{abridged, counted, shell_word};
pub(crate) use words::{coordinates, listed};
