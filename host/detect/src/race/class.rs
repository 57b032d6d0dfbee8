//! The kinds of access that differ in what they can race with.

use wavetank_core::legalizer::{MemoryOp, Scope};

use crate::Space;

/// How far an access is atomic, and whether it writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Not atomic, or atomic only within its wave.
    PlainRead,
    PlainWrite,
    /// Atomic within its workgroup, in memory that others can reach.
    NarrowRead,
    NarrowWrite,
    /// Atomic with every wave that can reach it.
    WideRead,
    WideWrite,
}

use Class::*;

impl Class {
    pub const ALL: [Self; 6] = [PlainRead, PlainWrite, NarrowRead, NarrowWrite, WideRead, WideWrite];

    pub fn of(op: &MemoryOp, space: Space, writes: bool) -> Self {
        let reach = match op.scope {
            _ if !op.is_atomic() => 0,
            Scope::SingleThread | Scope::Wavefront => 0,
            Scope::Workgroup | Scope::Cluster if space == Space::Global => 1,
            _ => 2,
        };
        Self::ALL[2 * reach + usize::from(writes)]
    }

    pub fn writes(self) -> bool {
        matches!(self, PlainWrite | NarrowWrite | WideWrite)
    }

    pub fn is_plain(self) -> bool {
        matches!(self, PlainRead | PlainWrite)
    }

    /// Whether two such accesses by different waves race unless something orders them.
    #[inline]
    pub fn conflicts(self, other: Self, same_workgroup: bool) -> bool {
        let wide = |class| matches!(class, WideRead | WideWrite);
        let inclusive = !self.is_plain() && !other.is_plain() && (same_workgroup || wide(self) && wide(other));
        (self.writes() || other.writes()) && !inclusive
    }
}

/// The classes of access that some memory has met.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Classes(u8);

impl Classes {
    pub(crate) fn with(self, class: Class) -> Self {
        Self(self.0 | 1 << class as u8)
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = Class> {
        Class::ALL.into_iter().filter(move |&class| self.with(class) == self)
    }

    /// Whether `class` could race with any of these.
    #[inline]
    pub(crate) fn threaten(self, class: Class) -> bool {
        self.iter().any(|other| class.conflicts(other, false))
    }
}
