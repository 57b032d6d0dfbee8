//! What a kernel does on the device's own queues and caches.

mod anomaly;
mod listeners;

use wavetank_core::hierarchy::{Listener, Stale};
use wavetank_core::kernel::AccessOp;
use wavetank_core::legalizer::{MemoryOp, OpKind};
use wavetank_core::weak::Options;
use wavetank_frontend::lower::Amendment;

use anomaly::{Anomaly, Precedence};
use listeners::{Meter, Staleness};

use super::DEFAULT_SEEDS;
use super::diagnosis::{Case, Conflict, Diagnosis, Effect, Replay};
use super::mend::{self, amended};
use super::results::{Difference, Reference};
use super::subject::Subject;
use super::words::{access_at, noun};
use crate::Result;
use crate::report::{Finding, Kind};
use crate::sim::{Outcome, Program};

/// The instructions that weak runs may take for one launch, as counted in its first run.
const WEAK_STEPS: u64 = 20_000_000;

/// The transitions that they may really take. Waves that contend for a lock do far more in a weak run than in the
/// first.
const WEAK_TRANSITIONS: u64 = 20_000_000;

/// Each race takes runs of its own, so only this many get them. The rest are reported with no word on their harm.
const MOST_PROVOKED: usize = 32;

/// The weak runs of one launch.
pub(super) struct Hunt<'a, 'b> {
    subject: &'a mut Subject<'b>,
    program: &'a Program,
    /// The result of the kernel as it is.
    reference: &'a Reference,
    /// The runs so far.
    pub runs: usize,
    /// The transitions of the model in them.
    transitions: u64,
    /// Faults that only weak runs met.
    pub found: Vec<Case>,
}

impl<'a, 'b> Hunt<'a, 'b> {
    pub fn new(subject: &'a mut Subject<'b>, program: &'a Program, reference: &'a Reference) -> Self {
        Self { subject, program, reference, runs: 0, transitions: 0, found: Vec::new() }
    }

    /// Finds out whether each race of `cases` spoils a run.
    pub fn provoke(&mut self, cases: &mut [Case]) -> Result<()> {
        let races = Vec::from_iter(cases.iter_mut().filter(|case| case.conflict.is_some()).take(MOST_PROVOKED));
        let schedules = self.schedules(races.len() as u64);
        for case in races.into_iter().filter(|_| !schedules.is_empty()) {
            let Some(conflict) = &case.conflict else { continue };
            // What the kernel should give is what it gives once it is mended.
            let mended = if case.fix.is_empty() { None } else { self.result_of(&amended(self.program, &case.fix)?)? };
            let (mut harm, runs_before) = (None, self.runs);
            for &replay in &schedules {
                if self.is_spent() {
                    break;
                }
                let mut staleness = Staleness { pcs: &conflict.pcs, first: None };
                let outcome = self.run(self.program, replay, &conflict.pcs, &mut staleness)?;
                harm = harm.or_else(|| {
                    let cause = staleness.first.map(|stale| self.cause(&stale));
                    Some(Effect::GoesWrong { replay, result: self.harm(&outcome, mended.as_ref())?, cause })
                });
                // A racing poll may give a wrong result in one schedule and spin on a stale copy in a later one.
                let has_spun = self.found.iter().any(|case| case.diagnosis.finding.kind == Kind::StaleSpin);
                if harm.is_some() && (has_spun || !conflict.pcs.iter().any(|&pc| self.polls(pc))) {
                    break;
                }
            }
            case.diagnosis.sightings[0].effect = match (harm, self.runs - runs_before) {
                (Some(harm), _) => harm,
                (None, 0) => Effect::Present,
                (None, schedules) => Effect::Latent { schedules },
            };
        }
        Ok(())
    }

    /// Whether `pc` is a read that may be what a loop waits on: it can come round again with no store after it.
    fn polls(&self, pc: u32) -> bool {
        let kernel = self.program.kernel();
        let stores = |pc: u32| kernel.access_at(pc).is_some_and(|access| access.op == AccessOp::Store);
        let mut rest = (pc..kernel.code.len() as u32).take_while(|&later| !stores(later));
        rest.any(|later| kernel.code[later as usize].earliest_target().is_some_and(|head| head <= pc))
    }

    /// Looks for a result that no interleaving explains, in a kernel that has no race.
    pub fn sweep(&mut self, executed: &[bool]) -> Result<()> {
        let kernel = self.program.kernel();
        let is_atomic = |&pc: &u32| {
            executed[pc as usize] && kernel.access_at(pc).is_some_and(|access| kernel.order_of(access).is_atomic())
        };
        let atomics: Vec<u32> = (0..kernel.code.len() as u32).filter(is_atomic).collect();
        for replay in self.schedules(1) {
            if self.is_spent() {
                break;
            }
            let outcome = self.run(self.program, replay, &atomics, &mut ())?;
            let Some(difference) = self.difference(&outcome, self.reference) else { continue };
            let mut precedence = Precedence::new(self.waves_per_group());
            self.runs -= 1;
            self.run(self.program, replay, &atomics, &mut precedence)?;
            if let Some(anomaly) = precedence.anomaly() {
                let case = self.weak_result(replay, &difference, anomaly, executed)?;
                self.found.push(case);
                break;
            }
        }
        Ok(())
    }

    fn is_spent(&self) -> bool {
        self.subject.options.seeds.is_none() && self.transitions > WEAK_TRANSITIONS
    }

    /// The runs to spend on each of so many `targets`: first some that `run` can replay, then aimed ones.
    fn schedules(&self, targets: u64) -> Vec<Replay> {
        if self.subject.options.seeds.is_none() && self.subject.steps > WEAK_STEPS {
            return Vec::new();
        }
        let seeds = self.subject.seeds(WEAK_STEPS / 2 / targets.max(1), DEFAULT_SEEDS as usize);
        [false, true].into_iter().flat_map(|aimed| seeds.iter().map(move |&seed| Replay { seed, aimed })).collect()
    }

    fn run(
        &mut self,
        program: &Program,
        replay: Replay,
        targets: &[u32],
        listener: &mut dyn Listener,
    ) -> Result<Outcome> {
        let aim = if replay.aimed { targets } else { &[] };
        let (dispatch, mut run) = (self.subject.dispatch, self.subject.run);
        if self.subject.options.seeds.is_none() {
            run.max_steps = run.max_steps.min(Some(2 * WEAK_STEPS));
        }
        let listener = &mut Meter { listener, transitions: &mut self.transitions };
        let schedule = Options { seed: replay.seed, aim, ..Options::default() };
        let outcome = program.run_weak(dispatch, self.subject.fresh_memory()?, &run, schedule, listener)?;
        self.runs += usize::from(outcome.limit.is_none());
        if outcome.limit.is_some() {
            self.transitions += WEAK_TRANSITIONS;
            self.subject.warn("a weak schedule ran far longer than the first run, and was cut short");
        }
        let noted =
            |finding: &Finding| finding.clone().note(format!("it happens in a weak schedule; {replay} repeats it"));
        let cases = outcome.findings.iter().map(|finding| Case::of_ending(noted(finding), program, replay.seed));
        Case::gather(&mut self.found, cases);
        Ok(outcome)
    }

    /// The result of `program`, if every interleaving comes to its end.
    fn result_of(&mut self, program: &Program) -> Result<Option<Reference>> {
        if !self.subject.replay(program, 0)?.succeeded() {
            return Ok(None);
        }
        let mut reference = Reference::new(self.subject.take_memory());
        for seed in self.subject.interleavings() {
            if !self.subject.replay(program, seed)?.succeeded() {
                return Ok(None);
            }
            reference.admit(self.subject.memory());
        }
        Ok(Some(reference))
    }

    fn difference(&self, outcome: &Outcome, reference: &Reference) -> Option<Difference> {
        outcome.succeeded().then(|| reference.difference(self.subject.memory(), &self.subject.options.elements))?
    }

    /// What was wrong with the last run, if anything was.
    fn harm(&self, outcome: &Outcome, mended: Option<&Reference>) -> Option<String> {
        if let Some(finding) = outcome.findings.first() {
            return Some(finding.message.clone());
        }
        let elements = &self.subject.options.elements;
        match mended {
            Some(mended) => self.difference(outcome, mended).map(|difference| difference.to_string()),
            None => {
                let difference =
                    outcome.succeeded().then(|| self.reference.any_difference(self.subject.memory(), elements))??;
                Some(format!(
                    "{} is {}, and in another schedule {}",
                    difference.element, difference.found, difference.expected
                ))
            }
        }
    }

    fn cause(&self, stale: &Stale) -> String {
        let witness = self.subject.witness(self.program);
        format!(
            "the read on line {} misses a write: {}",
            self.program.place(stale.pc).line,
            witness.staleness(stale.cause)
        )
    }

    fn waves_per_group(&self) -> u32 {
        self.subject.dispatch.core_grid().workgroup_size().div_ceil(self.program.mode().wave_size.lanes().into()) as u32
    }

    fn weak_result(
        &mut self,
        replay: Replay,
        difference: &Difference,
        anomaly: Anomaly,
        executed: &[bool],
    ) -> Result<Case> {
        let (program, device) = (self.program, self.program.device().name());
        let operations = anomaly.pcs.map(|pc| access_at(program, pc).expect("only accesses conflict").1);
        let [early, late] = [0, 1].map(|side| (program.place(anomaly.pcs[side]), noun(&operations[side])));
        let mut finding = Finding::new(Kind::WeakResult, "a result that no interleaving of the waves explains")
            .at(early.0.labelled(format!("this {} took effect too early", early.1)))
            .at(late.0.labelled(format!("and this {} too late", late.1)));

        // Data that is handed over in atomics races once they are plain, and what mends that race is the fix.
        let plain = |op: MemoryOp| MemoryOp::plain(op.kind, op.spaces);
        if operations.iter().all(|op| matches!(op.kind, OpKind::Load | OpKind::Store)) {
            let demoted = program
                .amended(&[0, 1].map(|side| (anomaly.pcs[side], Amendment::Replace(plain(operations[side])))))?;
            let same_workgroup = self.subject.dispatch.core_grid().workgroup_count() == 1;
            let conflict = Conflict { pcs: anomaly.pcs, same_workgroup, executed: executed.into() };
            if let Some(fix) = mend::order(self.subject, &demoted, &conflict)?
                && self.holds(&amended(program, &fix)?)?
            {
                mend::explain(&mut finding, &fix, program, same_workgroup);
            }
        }
        let mut diagnosis = Diagnosis::new(finding, 2, device);
        let cause = anomaly.stale.map(|stale| self.cause(&stale));
        diagnosis.sightings[0].effect = Effect::GoesWrong { replay, result: difference.to_string(), cause };
        Ok(Case::new(diagnosis, 0))
    }

    /// Whether `trial` gives the agreed result in every weak schedule.
    fn holds(&mut self, trial: &Program) -> Result<bool> {
        let mut hunt = Hunt::new(self.subject, trial, self.reference);
        let kernel = trial.kernel();
        let accesses = Vec::from_iter((0..kernel.code.len() as u32).filter(|&pc| kernel.access_at(pc).is_some()));
        for replay in hunt.schedules(1) {
            let outcome = hunt.run(trial, replay, &accesses, &mut ())?;
            if !outcome.succeeded() || hunt.difference(&outcome, hunt.reference).is_some() {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
