//! Weak mode: a whole launch on the [`hierarchy`](crate::hierarchy), with a seed that picks every step.
//!
//! The scheduler is an adversary with habits. Each seed draws its own: where workgroups sit, which requests it holds
//! back and for how long, how long a wave keeps running, and how eagerly caches fill and evict. One run therefore
//! goes to a few extremes, where fair coins would stay near the average and find nothing. Whatever its habits, it
//! ends up running every wave and performing every request, so a correct kernel always ends.
//!
//! A [`Plan`] says how much storage a launch needs, and a [`Run`] steps it. The same plan gives the same run on any
//! machine and at any SIMD level.

mod habits;
mod mischief;
mod plan;
mod random;
mod roster;
mod run;
mod seating;
mod stall;
mod turn;

pub use plan::{Hardware, Memory, Options, Plan, Room};
pub use run::{Progress, Run};
