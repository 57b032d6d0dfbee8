//! One sequentially consistent run under the detector.

use wavetank_core::kernel::AccessOp;
use wavetank_core::legalizer::Explicit;
use wavetank_core::memory::layout;
use wavetank_core::plugin::{Machine, Part, Traffic};
use wavetank_detect::{Area, BarrierRule, Evidence, Inspector, Needs, Rules, Scheduled, Usage, UsageTracer};

use super::bounds::lds_bounds;
use super::roles::roles;
use super::subject::Subject;
use super::words::Dialect;
use crate::sim::{Outcome, Program, Stage};
use crate::{Result, interrupt};

/// What one interleaving showed.
pub(super) struct Inspection {
    pub seed: u64,
    pub outcome: Outcome,
    /// `None` if the launch could not start.
    pub evidence: Option<Evidence>,
    pub steps: u64,
}

impl Subject<'_> {
    /// Runs the interleaving that `seed` picks, as often as it takes to tell which racing reads matter.
    pub fn inspect(&mut self, program: &Program, seed: u64) -> Result<Inspection> {
        let mut usage = Usage::default();
        let mut inspection = self.detect(program, seed, &usage)?;
        loop {
            let mut suspects =
                inspection.evidence.as_ref().map(|found| racing_loads(program, found)).unwrap_or_default();
            suspects.retain(|&pc| !usage.covers(pc));
            if suspects.is_empty() || interrupt::is_requested() {
                break;
            }
            usage = self.trace(program, seed, &usage, suspects)?;
            if usage.excuses_any() {
                inspection = self.detect(program, seed, &usage)?;
            }
        }
        if inspection.evidence.as_ref().is_some_and(|found| found.forgot_some) {
            self.warn(
                "some locations had too many unordered accesses to remember, so a race there may have been missed",
            );
        }
        if seed != 0 && inspection.outcome.limit.is_some() {
            self.warn("an interleaving ran far longer than the first, and was cut short");
        }
        Ok(inspection)
    }

    /// Runs that interleaving with nothing looking for faults.
    pub fn replay(&mut self, program: &Program, seed: u64) -> Result<Outcome> {
        let (dispatch, run) = (self.dispatch, self.run);
        program.drive(dispatch, self.fresh_memory()?, |stage| {
            let idle = UsageTracer::new(program.kernel(), &Usage::default(), []);
            Ok(stage.observe(&run, &mut Scheduled::new(&stage.launch, seed, idle), |_| false)?.0)
        })
    }

    /// Runs that interleaving under the detector. Of the loads that `usage` covers, only its lanes count.
    pub fn detect(&mut self, program: &Program, seed: u64, usage: &Usage) -> Result<Inspection> {
        let barriers =
            if Dialect::of(program) == Dialect::OpenCl { BarrierRule::Everyone } else { BarrierRule::Survivors };
        let (dispatch, run, lds_bounds) = (self.dispatch, self.run, &lds_bounds(program, self.dispatch));
        let drains_lds =
            &Vec::from_iter(program.explicit().iter().map(|explicit| drains_lds(program.machine(), explicit)));
        // Triton relies on this after an atomic that one lane makes for all, and its users cannot add the fence.
        let barriers_relay = program.source().triton.is_some() && program.machine().workgroup_span <= Part::ComputeUnit;
        let (same_value, roles) = (self.options.same_value, &roles(program));
        let rules = Rules { same_value, barriers, lds_bounds, drains_lds, roles, barriers_relay };
        loop {
            let (mut needs, mut evidence, mut steps) = (self.needs.take(), None, 0);
            let mut must_restart = false;
            let outcome = program.drive(dispatch, self.fresh_memory()?, |stage| {
                let known = needs.take().unwrap_or_else(|| Needs { areas: areas_of(stage), wide_releases: false });
                let mut scheduled =
                    Scheduled::new(&stage.launch, seed, Inspector::new(&stage.launch, rules, known, usage.clone()));
                let ending;
                (ending, steps) = stage.observe(&run, &mut scheduled, |scheduled| scheduled.observer.must_restart())?;
                (needs, must_restart) = (Some(scheduled.observer.needs().clone()), scheduled.observer.must_restart());
                evidence = Some(scheduled.observer.finish());
                Ok(ending)
            })?;
            self.needs = needs;
            if !must_restart {
                return Ok(Inspection { seed, outcome, evidence, steps });
            }
        }
    }

    fn trace(&mut self, program: &Program, seed: u64, earlier: &Usage, suspects: Vec<u32>) -> Result<Usage> {
        let (dispatch, run, mut usage) = (self.dispatch, self.run, Usage::default());
        program.drive(dispatch, self.fresh_memory()?, |stage| {
            let mut scheduled =
                Scheduled::new(&stage.launch, seed, UsageTracer::new(program.kernel(), earlier, suspects));
            let (ending, _) = stage.observe(&run, &mut scheduled, |_| false)?;
            usage = scheduled.observer.finish();
            Ok(ending)
        })?;
        Ok(usage)
    }
}

fn racing_loads(program: &Program, evidence: &Evidence) -> Vec<u32> {
    let kernel = program.kernel();
    let is_load = |&pc: &u32| kernel.access_at(pc).is_some_and(|access| access.op == AccessOp::Load);
    evidence
        .races
        .iter()
        .flat_map(|race| race.accesses)
        .map(|actor| evidence.sites.pc(actor.site))
        .filter(is_load)
        .collect()
}

/// The memory in which a kernel can race.
fn areas_of(stage: &Stage<'_>) -> Vec<Area> {
    let regions = [&stage.space.gds].into_iter().chain(stage.space.regions).filter(|region| region.is_writable());
    let bounds = regions.map(|region| region.addresses()).filter(|bounds| bounds.start != layout::PRINTF);
    bounds.map(|bounds| Area { bounds, classes: Default::default() }).collect()
}

fn drains_lds(machine: &Machine, explicit: &Explicit) -> bool {
    let Explicit::Wait(limits) = explicit else { return false };
    machine
        .counters
        .iter()
        .zip(limits)
        .any(|(counter, &limit)| limit == 0 && counter.counts.contains(Traffic::DATA_SHARE))
}
