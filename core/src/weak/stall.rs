//! What the scheduler does when waves get nowhere.
//!
//! It first lets go of the requests that it has held back, then starts more workgroups, and then *probes*: it runs
//! every wave in a fixed order with no mischief, so that [`Watch`](crate::fast::Watch) can prove each workgroup stuck.
//! If all are, it empties the caches and probes again. Progress after that is a stale spin, and none is a deadlock.

use super::{Progress, Run};
use crate::fast::Stop;
use crate::hierarchy::{Cause, Event, Listener, Request, Stale, Status, Transition};
use crate::wave::WaveState;

/// The turns per wave, with no write changing anything, after which spinning waves have seen all there is to see.
const SPIN_TURNS: u64 = 12;
/// The same for waves that are not known to spin.
const QUIET_TURNS: u64 = 256;
/// The turns per wave, with no workgroup starting or ending, after which even busy waves may be waiting.
const BUSY_TURNS: u64 = 2048;
/// The rounds of a first probe. Each that proves nothing doubles that, and the time until the next.
const ROUNDS: u64 = 16;
/// After this many such probes the caches are emptied anyway, in case a stale line feeds a loop that never repeats.
const DOUBTS: u32 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phase {
    /// The habits rule.
    Roaming,
    /// Are all workgroups stuck?
    Suspecting,
    /// They were. One's invalidation may have freed another since, so look again, and look for stale reads.
    Confirming,
    /// They are, and the caches have been emptied.
    Flushed,
}

/// How a probe ends.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Verdict {
    Stuck,
    /// Memory changed, or a wave ended.
    Moved,
    /// The rounds ran out.
    Unproven,
}

/// What is known about the progress of a run.
pub(super) struct Vigil {
    phase: Phase,
    changes: (u64, u64),
    /// When a write last changed anything or a wave ended, and when a workgroup last started or ended.
    progressed: u64,
    turned_over: u64,
    /// Whether requests have been let go since the first of those.
    relented: bool,
    /// The probes since the second that proved nothing.
    doubts: u32,
    /// The probe's number, the next wave of its round, its rounds left, and whether the round has found all stuck.
    epoch: u64,
    wave: u32,
    rounds: u64,
    all_stuck: bool,
    /// The read that the waves seem to be stuck on, and whether such a one has been reported.
    suspect: Option<Stale>,
    reported: bool,
}

impl Vigil {
    pub const NEW: Self = Self {
        phase: Phase::Roaming,
        changes: (0, 0),
        progressed: 0,
        turned_over: 0,
        relented: false,
        doubts: 0,
        epoch: 0,
        wave: 0,
        rounds: 0,
        all_stuck: true,
        suspect: None,
        reported: false,
    };

    #[inline(always)]
    pub fn note_progress(&mut self, now: u64) {
        (self.progressed, self.relented) = (now, false);
    }

    #[inline(always)]
    pub fn note_turnover(&mut self, now: u64) {
        (self.progressed, self.turned_over, self.doubts) = (now, now, 0);
    }
}

/// Passes events on, and keeps the first read that a cache made stale.
struct Sleuth<'a> {
    listener: &'a mut dyn Listener,
    searches: bool,
    forwards: bool,
    found: Option<Stale>,
}

impl Listener for Sleuth<'_> {
    fn hear(&mut self, event: &Event<'_>) {
        if let Event::Stale(stale @ Stale { cause: Cause::OldCopy(_) | Cause::Unwritten(_), .. }) = event {
            self.found = self.found.or(self.searches.then_some(**stale));
        }
        if self.forwards || !matches!(event, Event::Stale(_) | Event::Performed(_)) {
            self.listener.hear(event);
        }
    }

    fn follows(&mut self, request: &Request) -> bool {
        self.forwards = self.listener.follows(request);
        self.forwards || self.searches && self.found.is_none()
    }
}

impl Run<'_> {
    #[inline(always)]
    pub(super) fn is_probing(&self) -> bool {
        self.vigil.phase != Phase::Roaming
    }

    /// Looks whether the waves have stalled.
    #[inline]
    pub(super) fn keep_vigil(&mut self, listener: &mut dyn Listener) {
        let (vigil, changes) = (&mut self.vigil, self.model.changes());
        if changes != vigil.changes {
            vigil.changes = changes;
            vigil.note_progress(self.now);
        }
        let waves = u64::from(self.roster.len().max(self.running) + 1);
        let quiet = if self.roster.spinning() == self.roster.len() { SPIN_TURNS } else { QUIET_TURNS };
        let is_overdue = self.now - vigil.turned_over > (BUSY_TURNS * waves) << vigil.doubts;
        if is_overdue || self.now - vigil.progressed > (quiet * waves) << vigil.doubts {
            self.relent(is_overdue, listener);
        }
    }

    #[cold]
    fn relent(&mut self, is_overdue: bool, listener: &mut dyn Listener) {
        while self.release_one(listener) {
            if !is_overdue && self.model.changes() != self.vigil.changes {
                return;
            }
        }
        if !is_overdue && !self.vigil.relented {
            // The one wave that can go on may just not have been picked, so it gets as long again.
            (self.vigil.progressed, self.vigil.relented) = (self.now, true);
            if self.vigil.reported {
                self.apply(Transition::Flush, listener);
            }
        } else if self.dispatcher.can_dispatch() && self.has_free_slot() {
            self.needed = 2 * self.running;
            self.vigil.note_turnover(self.now);
        } else if self.vigil.reported {
            self.enter(Phase::Flushed, listener);
        } else {
            self.enter(Phase::Suspecting, listener);
        }
    }

    /// The one place where the phase changes.
    fn enter(&mut self, phase: Phase, listener: &mut dyn Listener) {
        if phase == Phase::Flushed {
            self.apply(Transition::Flush, listener);
        } else {
            self.vigil.suspect = None;
        }
        let vigil = &mut self.vigil;
        (vigil.phase, vigil.changes, vigil.progressed) = (phase, self.model.changes(), self.now);
        (vigil.epoch, vigil.wave, vigil.rounds, vigil.all_stuck) = (vigil.epoch + 1, 0, ROUNDS << vigil.doubts, true);
    }

    /// Takes one step of a probe.
    #[cold]
    pub(super) fn probe(&mut self, listener: &mut dyn Listener) -> Result<Progress, Stop> {
        let searches = self.vigil.phase == Phase::Confirming;
        let mut sleuth = Sleuth { listener, searches, forwards: false, found: self.vigil.suspect };
        let verdict = self.probe_wave(&mut sleuth)?;
        self.vigil.suspect = sleuth.found;
        let Some(verdict) = verdict else { return Ok(Progress::Running) };
        let (phase, progress) = match (self.vigil.phase, verdict, self.vigil.suspect) {
            (Phase::Flushed, Verdict::Stuck, _) if self.dispatcher.can_dispatch() => return Err(Stop::OutOfSlots),
            (Phase::Flushed, Verdict::Stuck, _) => return Ok(Progress::Deadlock),
            (Phase::Flushed, _, Some(stale)) => (Phase::Roaming, Progress::StaleSpin(stale)),
            (Phase::Suspecting, Verdict::Stuck, _) => (Phase::Confirming, Progress::Running),
            (Phase::Confirming, Verdict::Stuck, _) => (Phase::Flushed, Progress::Running),
            _ => (Phase::Roaming, Progress::Running),
        };
        self.vigil.reported |= progress != Progress::Running;
        if phase == Phase::Roaming {
            // Waves that a flush frees will soon need the next one.
            let freed = self.vigil.phase == Phase::Flushed && verdict == Verdict::Moved && self.vigil.reported;
            self.vigil.doubts = (self.vigil.doubts + u32::from(!freed)).min(u32::BITS);
            self.vigil.turned_over = self.now;
            if self.vigil.doubts >= DOUBTS {
                self.apply(Transition::Flush, listener);
            }
        }
        self.enter(phase, listener);
        Ok(progress)
    }

    /// Takes the round's wave one step towards the top of its loop.
    fn probe_wave(&mut self, listener: &mut dyn Listener) -> Result<Option<Verdict>, Stop> {
        let (wave, group) = (self.vigil.wave, self.group_of(self.vigil.wave));
        if self.roster.has(wave) {
            let applied = self.run_wave(wave, 0, listener)?;
            applied.issued.into_iter().for_each(|request| self.complete(request, listener));
            if self.model.status(wave) == Status::Finished || self.model.changes().0 != self.vigil.changes.0 {
                return Ok(Some(Verdict::Moved));
            } else if self.model.wave(wave).state() == WaveState::Running {
                return Ok(None);
            }
        }
        self.vigil.wave += 1;
        if self.vigil.wave == self.waves_of(group).end && self.model.group(group).group.is_running() {
            self.vigil.all_stuck &= self.model.observe(group, self.vigil.epoch);
        }
        if self.vigil.wave < self.waves_of(self.slots_used).start {
            return Ok(None);
        }
        let vigil = &mut self.vigil;
        (vigil.wave, vigil.rounds) = (0, vigil.rounds - 1);
        let all_stuck = core::mem::replace(&mut vigil.all_stuck, true);
        Ok(if all_stuck { Some(Verdict::Stuck) } else { (vigil.rounds == 0).then_some(Verdict::Unproven) })
    }
}
