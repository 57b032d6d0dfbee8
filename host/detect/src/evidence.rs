//! What a run showed, as plain data. The `wavetank` crate puts it into words.

use wavetank_core::kernel::Segment;
use wavetank_core::legalizer::Spaces;
use wavetank_core::observe::Step;

use crate::{SiteId, Sites};

/// All that an [`Inspector`](crate::Inspector) found.
#[derive(Clone, Debug)]
pub struct Evidence {
    /// The meaning of every [`SiteId`] here.
    pub sites: Sites,
    /// One race for each pair of sites, and another if they race both within and between workgroups. If the run has
    /// a race there is at least one; a race can hide others on the same bytes.
    pub races: Vec<Race>,
    /// One for each barrier that only part of a workgroup reached.
    pub divergences: Vec<Divergence>,
    /// One for each load whose undefined result mattered.
    pub undefined: Vec<UndefinedUse>,
    /// One for each access that left its LDS variable.
    pub overruns: Vec<Overrun>,
    /// For each access, fence and barrier, by instruction: whether it ran.
    pub executed: Vec<bool>,
    /// Whether another schedule might go another way, because a wave read an atomic or volatile value, or made an
    /// atomic write whose order matters.
    pub depends_on_order: bool,
    /// Whether old accesses were forgotten to save memory, so that a race may have been missed.
    pub forgot_some: bool,
}

/// The memories that waves share, each with its own happens-before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    /// Buffers, global variables and the global data share.
    Global,
    /// A workgroup's LDS.
    Lds,
}

impl Space {
    pub(crate) const ALL: [Self; 2] = [Self::Global, Self::Lds];

    pub(crate) fn of(segment: Segment) -> Self {
        if segment == Segment::Group { Self::Lds } else { Self::Global }
    }

    pub(crate) fn bit(self) -> Spaces {
        if self == Self::Lds { Spaces::LDS } else { Spaces::GLOBAL }
    }
}

/// Who did something, and where in the kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Actor {
    /// Where.
    pub site: SiteId,
    /// The workgroup's number in dispatch order.
    pub workgroup: u32,
    /// The wave's number in its workgroup.
    pub wave: u8,
    /// The lane, if it is known.
    pub lane: Option<u8>,
}

impl Actor {
    pub(crate) fn in_step(step: &Step<'_>, site: SiteId, workgroup: u32, lane: usize) -> Self {
        Self { site, workgroup, wave: step.wave() as u8, lane: Some(lane as u8) }
    }
}

/// Two conflicting accesses that nothing orders.
#[derive(Clone, Copy, Debug)]
pub struct Race {
    /// The memory that they share.
    pub space: Space,
    /// A byte that both touch.
    pub address: u64,
    /// In the order in which they ran. They are of one wave only if they are lanes of one store.
    pub accesses: [Actor; 2],
}

/// A barrier that part of a workgroup reached.
#[derive(Clone, Copy, Debug)]
pub struct Divergence {
    /// One that did reach it.
    pub arrival: Actor,
    /// Who did not.
    pub absence: Absence,
}

/// Who missed a barrier.
#[derive(Clone, Copy, Debug)]
pub enum Absence {
    /// These lanes of the same wave.
    Lanes(u64),
    /// A wave that came to another barrier instead.
    Elsewhere(Actor),
    /// A wave that had ended.
    Ended(u8),
}

/// An access that left the LDS variable that it names.
#[derive(Clone, Copy, Debug)]
pub struct Overrun {
    /// Who made it.
    pub actor: Actor,
    /// Where it went.
    pub address: u64,
    /// Where the variable starts.
    pub variable: u64,
}

/// A value that was never written, and mattered.
#[derive(Clone, Copy, Debug)]
pub struct UndefinedUse {
    /// The load that read it.
    pub load: SiteId,
    /// LDS or private memory.
    pub segment: Segment,
    /// An undefined address that the load read.
    pub address: u64,
    /// Where the value ended up.
    pub user: Actor,
    /// As what.
    pub sink: Sink,
}

/// How a value matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sink {
    /// It is written to memory.
    Store,
    /// It is part of an address.
    Address,
    /// It decides a branch or a call.
    Branch,
}
