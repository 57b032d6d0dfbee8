//! Happens-before, kept up to date as waves run. `docs/memory-model.md` has the rules.
//!
//! A wave is one thread. Global memory and LDS each have their own order, so everything here comes in pairs,
//! indexed by [`Space`]. A wave's time advances only at an access that is recorded, so a kernel that shares
//! nothing but atomics has empty clocks, however strong its orderings.

mod clock;
mod flags;
mod past;

use std::ops::Range;

use rustc_hash::FxHashMap;
use wavetank_core::legalizer::{Hints, MemoryOp, OpKind, Ordering, Scope, Spaces};

pub use clock::{Clock, Home};
pub use flags::Flags;
use flags::Party;
use past::Past;

use crate::Space;

/// What links a release to an acquire.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Link {
    Flag(Space),
    Barrier,
}

impl Link {
    const ALL: [Self; 3] = [Self::Flag(Space::Global), Self::Flag(Space::Lds), Self::Barrier];

    fn index(self) -> usize {
        match self {
            Self::Flag(space) => space as usize,
            Self::Barrier => 2,
        }
    }

    /// The spaces that a release or acquire orders through this link.
    fn spaces(self, op: &MemoryOp) -> impl Iterator<Item = usize> + use<> {
        let named = if op.kind == OpKind::Fence { op.spaces } else { Spaces::ORDERABLE };
        let reach = match self {
            _ if op.scope < Scope::Workgroup => Spaces::empty(),
            _ if !op.hints.contains(Hints::ONE_ADDRESS_SPACE) => Spaces::ORDERABLE,
            Self::Flag(space) => space.bit(),
            Self::Barrier => Spaces::GLOBAL,
        };
        Space::ALL.into_iter().filter(move |space| (named & reach).contains(space.bit())).map(|space| space as usize)
    }
}

#[derive(Clone, Default)]
struct Wave {
    clocks: [Clock; 2],
    /// Whether the wave's present time is still its own secret.
    unreleased: [bool; 2],
    /// By link, then space.
    fenced: [[Fenced; 2]; 3],
    /// The message of a barrier that opened before the wave came to wait for it.
    unclaimed: Option<[Clock; 2]>,
    waiting: bool,
    /// Whether it has [drained LDS](Order::drain_lds) since its last barrier.
    drained_lds: bool,
}

/// What fences exchange through one kind of link.
#[derive(Clone, Default)]
struct Fenced {
    /// The wave's clock at its last release fence, and at the last whose scope was the device.
    released: Clock,
    released_wide: Clock,
    /// What the next acquire fence will learn, and what it will if its scope is the device.
    heard: Clock,
    heard_wide: Past,
}

/// The clocks of one workgroup.
pub struct Order {
    home: Home,
    waves: Vec<Wave>,
    /// What flags tell this workgroup alone, with the sequence that it belongs to.
    narrow: FxHashMap<(Space, u64), (u64, [Clock; 2])>,
    /// What has been released into the barrier that is gathering.
    gathered: [Clock; 2],
    /// What has been [relayed](Self::relay) to that barrier.
    relayed: Past,
    /// The spaces that every wave at that barrier will acquire as soon as it opens.
    acquired_by_all: [bool; 2],
    /// What every wave knows or is about to. Without it, each atomic after a barrier would be a release to track.
    common: [Clock; 2],
}

impl Order {
    pub fn new(home: Home) -> Self {
        Self {
            home,
            waves: vec![Wave::default(); home.waves],
            narrow: FxHashMap::default(),
            gathered: Default::default(),
            relayed: Past::default(),
            acquired_by_all: [true; 2],
            common: Default::default(),
        }
    }

    pub fn group(&self) -> u32 {
        self.home.group
    }

    /// The clock of an access that `wave` makes now, and that will be recorded.
    #[inline]
    pub fn stamp(&mut self, wave: u8, space: Space) -> &Clock {
        let Wave { clocks, unreleased, .. } = &mut self.waves[usize::from(wave)];
        if !std::mem::replace(&mut unreleased[space as usize], true) {
            clocks[space as usize].tick(wave);
        }
        &clocks[space as usize]
    }

    pub fn fence(&mut self, wave: u8, op: &MemoryOp) {
        let (wave, is_wide) = (&mut self.waves[usize::from(wave)], op.scope >= Scope::Agent);
        // A tagged fence does not wait for a flag outside its tags.
        let awaited = |link: &Link| !matches!(link, Link::Flag(space) if !op.spaces.contains(space.bit()));
        for link in Link::ALL.into_iter().filter(|link| op.ordering.acquires() && awaited(link)) {
            for space in link.spaces(op) {
                let fenced = &mut wave.fenced[link.index()][space];
                wave.clocks[space].join(&std::mem::take(&mut fenced.heard));
                if is_wide {
                    wave.clocks[space].learn(&std::mem::take(&mut fenced.heard_wide), self.home);
                }
            }
        }
        for link in Link::ALL.into_iter().filter(|_| op.ordering.releases()) {
            for space in link.spaces(op) {
                let fenced = &mut wave.fenced[link.index()][space];
                wave.unreleased[space] = false;
                fenced.released.clone_from(&wave.clocks[space]);
                if is_wide {
                    fenced.released_wide.clone_from(&wave.clocks[space]);
                }
            }
        }
    }

    /// `wave` waits, in so many words, until its LDS accesses are done. That is all that a release of LDS does. LDS has
    /// no cache to invalidate, so the wave's next barrier is taken to acquire it.
    pub fn drain_lds(&mut self, wave: u8) {
        let fence = MemoryOp::plain(OpKind::Fence, Spaces::LDS);
        self.fence(wave, &MemoryOp { ordering: Ordering::Release, scope: Scope::Workgroup, ..fence });
        self.waves[usize::from(wave)].drained_lds = true;
    }

    /// Has the barrier that is gathering tell every wave what `wave` has acquired from other workgroups.
    pub fn relay(&mut self, wave: u8) {
        self.relayed = self.relayed.join(&self.waves[usize::from(wave)].clocks[Space::Global as usize].learnt());
    }

    /// An atomic read of the flag at `address`.
    pub fn hear(&mut self, wave: u8, op: &MemoryOp, flags: &Flags, space: Space, address: u64) {
        let Some(flag) = flags.heard_by(self.party(wave, op), address) else { return };
        let narrow = self.narrow.get(&(space, address)).filter(|(sequence, _)| *sequence == flag.sequence);
        let (wave, link) = (&mut self.waves[usize::from(wave)], Link::Flag(space));
        for (space, fenced) in wave.fenced[link.index()].iter_mut().enumerate() {
            let acquires = op.ordering.acquires() && link.spaces(op).any(|ordered| ordered == space);
            if let Some((_, clocks)) = narrow {
                if acquires { &mut wave.clocks[space] } else { &mut fenced.heard }.join(&clocks[space]);
            }
            if acquires && op.scope >= Scope::Agent {
                wave.clocks[space].learn(&flag.wide[space], self.home);
            } else {
                fenced.heard_wide = fenced.heard_wide.join(&flag.wide[space]);
            }
        }
    }

    /// What an atomic write in `space` releases, by its own ordering or that of a fence before it.
    pub fn message(&mut self, index: u8, op: &MemoryOp, space: Space) -> Message {
        let (writer, link) = (self.party(index, op), Link::Flag(space));
        let wave = &mut self.waves[usize::from(index)];
        let mut message = Message { writer, space, narrow: Default::default(), wide: Default::default() };
        for (ordered, fenced) in wave.fenced[link.index()].iter().enumerate() {
            let releases = op.ordering.releases() && link.spaces(op).any(|space| space == ordered);
            wave.unreleased[ordered] &= !releases;
            let clock = &wave.clocks[ordered];
            let narrow = if releases { clock } else { &fenced.released };
            if !narrow.is_plainly_within(&self.common[ordered]) {
                message.narrow[ordered].clone_from(narrow);
            }
            if space == Space::Global {
                let wide = if releases && op.scope >= Scope::Agent { clock } else { &fenced.released_wide };
                // Only this workgroup can ever ask about its LDS.
                let known = if ordered == Space::Lds as usize { &self.common[ordered] } else { &Clock::default() };
                message.wide[ordered] = wide.to_past(self.home, known);
            }
        }
        message
    }

    /// An atomic write of `bytes`, which `continues` a release sequence if it is a read-modify-write.
    pub fn tell(&mut self, message: &Message, flags: &mut Flags, bytes: Range<u64>, continues: bool) {
        let key = (message.space, bytes.start);
        let Some(flag) = flags.write(message.writer, bytes, continues, !message.is_empty()) else { return };
        flag.wide = [0, 1].map(|space| message.wide[space].join(&flag.wide[space]));
        if !message.narrow.iter().all(Clock::is_empty) {
            let (sequence, clocks) = self.narrow.entry(key).or_default();
            if std::mem::replace(sequence, flag.sequence) != flag.sequence {
                *clocks = Default::default();
            }
            clocks.iter_mut().zip(&message.narrow).for_each(|(clock, told)| clock.join(told));
        }
    }

    /// `wave` arrives at the barrier. `next` is the fence that it will run straight after, if any.
    pub fn arrive(&mut self, wave: u8, next: Option<&MemoryOp>) {
        let wave = &mut self.waves[usize::from(wave)];
        wave.unclaimed = None;
        for (space, fenced) in wave.fenced[Link::Barrier.index()].iter().enumerate() {
            self.gathered[space].join(&fenced.released);
            let acquires = |op: &MemoryOp| op.ordering.acquires() && Link::Barrier.spaces(op).any(|it| it == space);
            self.acquired_by_all[space] &= next.is_some_and(acquires);
        }
    }

    /// `wave` waits for the barrier that it has arrived at, which may have opened already.
    pub fn wait(&mut self, wave: u8) {
        let wave = &mut self.waves[usize::from(wave)];
        wave.waiting = true;
        wave.claim_barrier();
    }

    /// The barrier opens for the waves in `arrived`.
    pub fn open(&mut self, arrived: u32) {
        let (gathered, relayed) = (std::mem::take(&mut self.gathered), std::mem::take(&mut self.relayed));
        for (_, wave) in self.waves.iter_mut().enumerate().filter(|(index, _)| arrived >> index & 1 != 0) {
            wave.clocks[Space::Global as usize].learn(&relayed, self.home);
            wave.unclaimed = Some(gathered.clone());
            wave.claim_barrier();
        }
        for (space, acquired) in std::mem::replace(&mut self.acquired_by_all, [true; 2]).into_iter().enumerate() {
            if acquired {
                self.common[space].join(&gathered[space]);
            }
        }
    }

    fn party(&self, wave: u8, op: &MemoryOp) -> Party {
        Party { group: self.home.group, wave, scope: op.scope }
    }
}

impl Wave {
    fn claim_barrier(&mut self) {
        if let Some(message) = self.unclaimed.take_if(|_| self.waiting) {
            self.waiting = false;
            let fenced = &mut self.fenced[Link::Barrier.index()];
            fenced.iter_mut().zip(&message).for_each(|(fenced, clock)| fenced.heard.join(clock));
            if std::mem::take(&mut self.drained_lds) {
                self.clocks[Space::Lds as usize].join(&message[Space::Lds as usize]);
            }
        }
    }
}

/// What one atomic write releases, for each space.
pub struct Message {
    writer: Party,
    space: Space,
    narrow: [Clock; 2],
    wide: [Past; 2],
}

impl Message {
    pub fn is_empty(&self) -> bool {
        self.narrow.iter().all(Clock::is_empty) && self.wide.iter().all(Past::is_empty)
    }

    /// Whether other workgroups may learn of global accesses from it.
    pub fn leaves_workgroup(&self) -> bool {
        !self.wide[Space::Global as usize].is_empty()
    }

    /// Keeps it from other workgroups. Returns whether it had anything to tell them.
    pub fn withhold(&mut self) -> bool {
        !std::mem::take(&mut self.wide).iter().all(Past::is_empty)
    }
}
