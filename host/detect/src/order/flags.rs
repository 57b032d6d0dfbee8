//! The atomic locations that carry a release.

use std::ops::Range;

use rustc_hash::FxHashMap;
use wavetank_core::legalizer::Scope;

use super::Past;

/// An atomic access, as far as scope inclusion cares.
#[derive(Clone, Copy)]
pub struct Party {
    pub group: u32,
    pub wave: u8,
    pub scope: Scope,
}

impl Party {
    /// Whether the scope of each includes the other.
    pub fn is_inclusive_with(self, other: Self) -> bool {
        let needed = match (self.group == other.group, self.wave == other.wave) {
            (true, true) => Scope::SingleThread,
            (true, false) => Scope::Workgroup,
            (false, _) => Scope::Agent,
        };
        self.scope.min(other.scope) >= needed
    }
}

/// A release sequence that has not ended.
pub struct Flag {
    /// Tells it from earlier sequences at the same address.
    pub sequence: u64,
    /// Its latest write.
    pub writer: Party,
    /// What its releases tell every workgroup, for each space. What they tell only their own is kept there.
    pub wide: [Past; 2],
}

/// The flags in one address space, by address.
#[derive(Default)]
pub struct Flags {
    flags: FxHashMap<u64, Flag>,
    sequences: u64,
    /// Holds every flag, so that a store elsewhere need not look for one.
    bounds: Range<u64>,
    /// The size of the smallest flag.
    grain: u64,
}

impl Flags {
    pub fn is_empty(&self) -> bool {
        self.flags.is_empty()
    }

    pub fn clear(&mut self) {
        self.flags.clear();
    }

    /// The sequence that `reader` hears at `address`.
    pub fn heard_by(&self, reader: Party, address: u64) -> Option<&Flag> {
        self.flags.get(&address).filter(|flag| flag.writer.is_inclusive_with(reader))
    }

    /// Notes an atomic write, which `continues` the sequence if it is a read-modify-write, and may start one if it
    /// `releases`. Returns the sequence that it is part of.
    pub fn write(&mut self, writer: Party, bytes: Range<u64>, continues: bool, releases: bool) -> Option<&mut Flag> {
        if !(continues && self.heard_by(writer, bytes.start).is_some()) {
            if !releases {
                self.flags.remove(&bytes.start);
                return None;
            }
            let size = bytes.end - bytes.start;
            (self.bounds, self.grain) = match self.flags.is_empty() {
                true => (bytes.clone(), size),
                false => (self.bounds.start.min(bytes.start)..self.bounds.end.max(bytes.end), self.grain.min(size)),
            };
            self.sequences += 1;
            self.flags.insert(bytes.start, Flag { sequence: self.sequences, writer, wide: Default::default() });
        }
        let flag = self.flags.get_mut(&bytes.start)?;
        flag.writer = writer;
        Some(flag)
    }

    /// Ends the sequences under a plain store.
    #[inline]
    pub fn overwrite(&mut self, bytes: Range<u64>) {
        if bytes.start < self.bounds.end && self.bounds.start < bytes.end {
            for address in (bytes.start / self.grain * self.grain..bytes.end).step_by(self.grain as usize) {
                self.flags.remove(&address);
            }
        }
    }
}
