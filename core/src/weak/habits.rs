//! What kind of adversary a seed is.

use super::random::{Chance, Random};

/// Which of a device's units a launch gets, when it needs only some.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Layout {
    /// At equal distances, so that they share as few caches as they can.
    Apart,
    Scattered,
    /// Side by side.
    Together,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Habits {
    pub layout: Layout,
    /// Whether workgroups share units even though others are free.
    pub crowded: bool,
    /// Whether consecutive workgroups go to distant units.
    pub shuffled: bool,
    /// How many waves are started before any has to end, unless they wait for more.
    pub window: u32,
    /// The chance per turn that a workgroup starts, if the window has room.
    pub start: Chance,

    /// The chance that a wave starts among the slow ones, and that a turn goes to one of those.
    pub slow: Chance,
    pub slow_share: Chance,
    /// A wave keeps running for up to two to the power of this many turns.
    pub stickiness: u32,

    /// The chance that a vector load, a vector write, or an LDS access stays queued until something needs it.
    pub hold_loads: Chance,
    pub hold_writes: Chance,
    pub hold_shared: Chance,
    /// Whether that is decided once for each instruction, rather than for each request.
    pub by_instruction: bool,
    /// What an instruction's fate is drawn from.
    pub salt: u64,
    /// The turns for each running wave that a request may stay queued.
    pub patience: u64,
    /// Whether the vector access that a wave waits for goes last of its requests, with turns for other waves in
    /// between, and whether a write hurries to pass the loads that other domains have queued.
    pub overtakes: bool,
    /// The chance per turn that some queued line takes effect though nothing needs it.
    pub nudge: Chance,

    /// The chance that an access leaves copies behind.
    pub keep: Chance,
    /// The chance that other caches fetch a line just before it is written, and again just after they drop it.
    pub prefetch: Chance,
    /// The chance per write that some cache gives up a line.
    pub evict: Chance,
}

impl Habits {
    pub fn draw(random: &mut Random) -> Self {
        use Chance as C;
        const HOLDS: [Chance; 6] = [C::of(1, 8), C::of(1, 2), C::of(1, 2), C::of(1, 2), C::of(7, 8), C::ALWAYS];
        Self {
            layout: random.pick(&[Layout::Apart, Layout::Apart, Layout::Scattered, Layout::Together]),
            crowded: random.happens(C::of(1, 6)),
            shuffled: random.happens(C::of(3, 4)),
            window: random.pick(&[16, 64, 256, 256, 512, 512]),
            start: random.pick(&[C::ALWAYS, C::ALWAYS, C::ALWAYS, C::of(1, 8)]),
            slow: random.pick(&[C::NEVER, C::of(1, 8), C::of(1, 2)]),
            slow_share: random.pick(&[C::of(1, 8), C::of(1, 32)]),
            stickiness: random.pick(&[0, 2, 4, 6, 8]),
            hold_loads: random.pick(&HOLDS),
            hold_writes: random.pick(&HOLDS),
            hold_shared: random.pick(&HOLDS),
            by_instruction: random.happens(C::of(1, 2)),
            salt: random.next(),
            patience: random.pick(&[8, 64, 64, 256]),
            overtakes: random.happens(C::of(2, 3)),
            nudge: random.pick(&[C::NEVER, C::NEVER, C::of(1, 64), C::of(1, 8)]),
            keep: random.pick(&[C::of(1, 2), C::ALWAYS, C::ALWAYS, C::ALWAYS]),
            prefetch: random.pick(&[C::of(1, 16), C::of(1, 2), C::ALWAYS, C::ALWAYS]),
            evict: random.pick(&[C::NEVER, C::NEVER, C::of(1, 32), C::of(1, 2)]),
        }
    }

    /// The same way of choosing waves, with every request taking effect as it is issued.
    pub fn sequential(self) -> Self {
        let never = Chance::NEVER;
        Self { hold_loads: never, hold_writes: never, hold_shared: never, prefetch: never, evict: never, ..self }
    }
}
