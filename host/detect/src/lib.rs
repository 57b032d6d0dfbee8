//! Finds races, divergent barriers and uninitialized data in a running kernel.
//!
//! An [`Inspector`] observes one sequentially consistent run and gives its [`Evidence`]. [`Scheduled`] chooses the
//! interleaving, and a [`UsageTracer`] tells the racing reads that matter from those whose values are dropped.

mod barrier;
mod evidence;
mod inspector;
mod lanes;
mod order;
mod race;
mod role;
mod schedule;
mod site;
mod taint;

pub use barrier::BarrierRule;
pub use evidence::{Absence, Actor, Divergence, Evidence, Overrun, Race, Sink, Space, UndefinedUse};
pub use inspector::{Inspector, Rules};
pub use race::{Area, Classes, Needs};
pub use role::Role;
pub use schedule::Scheduled;
pub use site::{SiteId, Sites};
pub use taint::{Usage, UsageTracer};
