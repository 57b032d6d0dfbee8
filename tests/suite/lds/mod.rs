//! The layout of LDS, and the command that shows it.

mod command;
mod copy;
mod layout;
