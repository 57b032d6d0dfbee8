//! The earlier accesses to a cell that a later one could still race with.
//!
//! A history never changes; an access makes a new one from the old. So cells that were accessed together share
//! one, a cell is only its number, and a wave pays once for each different history that its lanes meet.

use super::class::Class;
use crate::order::Clock;
use crate::site::SiteId;

/// How many accesses of other workgroups are looked at in search of one that makes a new record needless.
const WINDOW: usize = 8;
/// One record of a sealed workgroup races with all that a new one would. This many are kept, to name more sites.
const SEALED_SITES: usize = 2;
/// How many records are searched for the twin of a store.
const TWIN_WINDOW: usize = 64;

/// One access of one wave.
#[derive(Clone, Copy, Debug, Default)]
pub struct Record {
    pub group: u32,
    pub time: u32,
    pub site: SiteId,
    pub wave: u8,
    /// The only lane that was active, if only one was.
    pub lane: Option<u8>,
    /// Whether it is a store that another wave has repeated, value and all. It then endangers only what a read does.
    pub repeated: bool,
    /// The next older record of its list, or 0.
    pub(super) next: u32,
}

/// The newest record of each [`Class`], or 0. There is never more than one plain write.
#[derive(Clone, Copy, Default)]
pub(super) struct History {
    pub lists: [u32; Class::ALL.len()],
    /// Whether the reads include [repeated](Record::repeated) stores.
    pub has_repeats: bool,
}

/// An access that is being made.
pub struct Newcomer<'a> {
    pub record: Record,
    pub class: Class,
    pub clock: &'a Clock,
    pub sealed: &'a Sealed,
    /// Whether the kernel has any atomics of a narrow class.
    pub narrow_atomics: bool,
}

impl Newcomer<'_> {
    #[inline]
    fn follows(&self, earlier: &Record) -> bool {
        earlier.time
            <= match earlier.group == self.record.group {
                true => self.clock.near(earlier.wave),
                false => self.clock.far(earlier.group, earlier.wave),
            }
    }
}

/// The workgroups that ended without releasing anything. Their accesses happen before nothing.
#[derive(Default)]
pub struct Sealed(Vec<u64>);

impl Sealed {
    pub fn insert(&mut self, group: u32) {
        let word = group as usize / 64;
        self.0.resize(self.0.len().max(word + 1), 0);
        self.0[word] |= 1 << (group % 64);
    }

    fn contains(&self, group: u32) -> bool {
        self.0.get(group as usize / 64).is_some_and(|word| word >> (group % 64) & 1 != 0)
    }
}

/// Histories by number. History 0 is empty, and record 0 ends a list.
pub struct Histories {
    pub(super) histories: Vec<History>,
    pub(super) records: Vec<Record>,
    /// The size at which what no cell refers to is next thrown away.
    pub(super) collect_at: usize,
    kept: Vec<Record>,
}

impl Default for Histories {
    fn default() -> Self {
        Self { histories: vec![History::default()], records: vec![Record::default()], collect_at: 0, kept: Vec::new() }
    }
}

impl Histories {
    pub fn clear(&mut self) {
        self.histories.truncate(1);
        self.records.truncate(1);
    }

    /// Whether it matters if the plain store `new` changes the value of a cell whose history is `old`.
    #[inline]
    pub fn is_contested(&self, old: u32, new: &Newcomer<'_>) -> bool {
        let history = &self.histories[old as usize];
        history.has_repeats || self.list(history.lists[Class::PlainWrite as usize]).any(|store| !new.follows(store))
    }

    /// Calls `report` with accesses in `old` that race with `new`: at least one, if any does.
    #[inline]
    pub fn find_races(&self, old: u32, new: &Newcomer<'_>, mut report: impl FnMut(&Record)) {
        let history = &self.histories[old as usize];
        for class in Class::ALL {
            let head = history.lists[class as usize];
            if head == 0 || !new.class.conflicts(class, false) {
                continue;
            }
            // A read is safe if it follows any of the stores that wrote its value.
            if class == Class::PlainWrite && history.has_repeats && !new.class.writes() {
                let mut records = self.list(history.lists[Class::PlainRead as usize]).take(TWIN_WINDOW);
                if records.any(|record| record.repeated && new.follows(record)) {
                    continue;
                }
            }
            let races = |old: &&Record| new.class.conflicts(class, old.group == new.record.group) && !new.follows(old);
            // A plain write ends the lists, so only it can afford to go through them once there is a race.
            let most = if new.class == Class::PlainWrite { usize::MAX } else { 1 };
            self.list(head).filter(races).take(most).for_each(&mut report);
        }
    }

    /// The history of any cell after the plain write `new`.
    pub fn overwritten(&mut self, new: &Newcomer<'_>) -> u32 {
        let mut history = History::default();
        history.lists[Class::PlainWrite as usize] = self.link(new.record, 0);
        self.add(history)
    }

    /// The history after a plain store that repeats the contested store of `old`. `None` if an atomic has written
    /// since, so that the value is not that store's.
    pub fn repeated(&mut self, old: u32, new: &Newcomer<'_>) -> Option<u32> {
        let mut history = History { has_repeats: true, ..self.histories[old as usize] };
        let [reads, store, _, 0, _, 0] = &mut history.lists else { return None };
        let earlier = Record { repeated: true, ..self.records[*store as usize] };
        let is_settled = |record: &Record| record.repeated && new.sealed.contains(record.group);
        let is_own = (earlier.group, earlier.wave) == (new.record.group, new.record.wave);
        let is_needless = new.sealed.contains(earlier.group) && self.list(*reads).take(TWIN_WINDOW).any(is_settled);
        if !is_own && !is_needless {
            *reads = self.link(earlier, *reads);
        }
        *store = self.link(new.record, 0);
        Some(self.add(history))
    }

    /// The history after `new`, which is not a plain write.
    #[inline]
    pub fn extended(&mut self, old: u32, new: &Newcomer<'_>) -> u32 {
        let mut history = self.histories[old as usize];
        let head = history.lists[new.class as usize];
        // A record is needless once a later one would race with all that it would. That is not so of a later atomic
        // in another workgroup, which is inclusive with other narrow atomics.
        let replaces_far = new.class.is_plain() || !new.narrow_atomics;
        let (mut next, mut rest, mut copied, mut strangers, mut sealed) = (head, head, 0, 0, 0);
        self.kept.clear();
        let window = if new.sealed.0.is_empty() { 1 } else { WINDOW };
        while next != 0 && strangers < window {
            let record = self.records[next as usize];
            let is_near = record.group == new.record.group;
            let is_sealed = !is_near && !record.repeated && new.sealed.contains(record.group);
            let is_twin = is_near && (record.wave, record.time) == (new.record.wave, new.record.time);
            sealed += usize::from(is_sealed);
            if is_twin && !record.repeated || is_sealed && (record.site == new.record.site || sealed == SEALED_SITES) {
                return old;
            }
            next = record.next;
            strangers += usize::from(!is_near || record.repeated);
            if !is_sealed && !record.repeated && (is_near || replaces_far) && new.follows(&record) {
                (rest, copied) = (next, self.kept.len());
            } else {
                self.kept.push(record);
            }
        }
        if sealed > 0 && strangers == WINDOW {
            return old;
        }
        for index in (0..copied).rev() {
            rest = self.link(self.kept[index], rest);
        }
        history.lists[new.class as usize] = self.link(new.record, rest);
        self.add(history)
    }

    pub(super) fn list(&self, head: u32) -> impl Iterator<Item = &Record> {
        let at = |index: u32| (index != 0).then(|| &self.records[index as usize]);
        std::iter::successors(at(head), move |record| at(record.next))
    }

    pub(super) fn link(&mut self, record: Record, next: u32) -> u32 {
        self.records.push(Record { next, ..record });
        self.records.len() as u32 - 1
    }

    pub(super) fn add(&mut self, history: History) -> u32 {
        self.histories.push(history);
        self.histories.len() as u32 - 1
    }
}
