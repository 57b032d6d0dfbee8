//! The waves that may get a turn.

use bytemuck::{Pod, Zeroable};

use super::random::{Chance, Random};
use crate::carve::{Carver, chunks_for};

/// A wave that has looked at the same flags this often is taken to be spinning.
const SPINNING: u32 = 2;

/// Where a wave stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Rank {
    /// It gets most turns.
    Quick,
    /// It gets few: it is slow by chance, or it spins.
    Slow,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Entry {
    /// Zero while it is off the roster; else its rank, from 1, and its place among those of that rank.
    list: u32,
    place: u32,
    /// Whether it is slow by chance.
    slow: u32,
    /// How often it has polled, with no other access between, at or before the instruction `frontier`.
    polls: u32,
    frontier: u32,
}

pub(super) struct Roster<'a> {
    entries: &'a mut [Entry],
    lists: [&'a mut [u32]; 2],
    lens: [u32; 2],
    spinning: u32,
}

impl<'a> Roster<'a> {
    pub fn chunks(waves: usize) -> usize {
        chunks_for::<Entry>(waves) + 2 * chunks_for::<u32>(waves)
    }

    pub fn new(waves: usize, carver: &mut Carver<'a>) -> Self {
        Self { entries: carver.take(waves), lists: [carver.take(waves), carver.take(waves)], lens: [0; 2], spinning: 0 }
    }

    #[inline(always)]
    pub fn len(&self) -> u32 {
        self.lens[0] + self.lens[1]
    }

    #[inline(always)]
    pub fn spinning(&self) -> u32 {
        self.spinning
    }

    #[inline(always)]
    pub fn has(&self, wave: u32) -> bool {
        self.entries[wave as usize].list != 0
    }

    #[inline(always)]
    pub fn spins(&self, wave: u32) -> bool {
        self.entries[wave as usize].polls >= SPINNING
    }

    /// A wave, which is a slow one with the chance `slow_share` if there is a choice.
    #[inline]
    pub fn pick(&self, random: &mut Random, slow_share: Chance) -> Option<u32> {
        let list = usize::from(self.lens[0] == 0 || self.lens[1] != 0 && random.happens(slow_share));
        (self.lens[list] != 0).then(|| random.pick(&self.lists[list][..self.lens[list] as usize]))
    }

    /// Adds a new wave.
    pub fn enrol(&mut self, wave: u32, rank: Rank) {
        self.entries[wave as usize] = Entry { slow: (rank == Rank::Slow).into(), ..Entry::zeroed() };
        self.add(wave);
    }

    #[inline]
    pub fn add(&mut self, wave: u32) {
        let spins = self.spins(wave);
        let entry = &mut self.entries[wave as usize];
        let list = usize::from(spins || entry.slow != 0);
        (entry.list, entry.place) = (list as u32 + 1, self.lens[list]);
        self.lists[list][entry.place as usize] = wave;
        self.lens[list] += 1;
        self.spinning += u32::from(spins);
    }

    #[inline]
    pub fn remove(&mut self, wave: u32) {
        let Entry { list, place, .. } = self.entries[wave as usize];
        let list = list as usize - 1;
        self.lens[list] -= 1;
        let last = self.lists[list][self.lens[list] as usize];
        self.lists[list][place as usize] = last;
        self.entries[last as usize].place = place;
        self.entries[wave as usize].list = 0;
        self.spinning -= u32::from(self.spins(wave));
    }

    /// Changes the rank that a wave on the roster has while it does not spin.
    pub fn rank(&mut self, wave: u32, rank: Rank) {
        self.remove(wave);
        self.entries[wave as usize].slow = (rank == Rank::Slow).into();
        self.add(wave);
    }

    /// Notes that a wave on the roster has issued the access at `pc`.
    #[inline]
    pub fn note_access(&mut self, wave: u32, pc: u32, polls: bool) {
        let old = self.entries[wave as usize];
        let (polls, frontier) =
            if polls && pc <= old.frontier { (SPINNING.min(old.polls + 1), old.frontier) } else { (0, pc) };
        let moves = (polls >= SPINNING) != (old.polls >= SPINNING);
        if moves {
            self.remove(wave);
        }
        let entry = &mut self.entries[wave as usize];
        (entry.polls, entry.frontier) = (polls, frontier);
        if moves {
            self.add(wave);
        }
    }
}
