//! The words for what the detector found.

mod barrier;
mod overrun;
mod race;
mod undefined;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::rc::Rc;

use wavetank_core::kernel::Access;
use wavetank_core::legalizer::{MemoryOp, OpKind, Scope};
use wavetank_detect::{Actor, Evidence, Race, SiteId};

use super::diagnosis::{Case, Conflict, Diagnosis};
use super::inspect::Inspection;
use super::subject::Subject;
use crate::report::{Place, WorkItem, coordinates};
use crate::sim::{Dispatch, Program, Witness};

/// The language that a kernel was written in, which decides what is a fault and how a fix is spelt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Dialect {
    OpenCl,
    Hip,
    Other,
}

impl Dialect {
    pub fn of(program: &Program) -> Self {
        let function = &program.source().module.functions[program.function().index()];
        let file = program.place(0).file;
        match file.extension().and_then(|extension| extension.to_str()).map(str::to_lowercase).as_deref() {
            _ if function.params.iter().any(|param| param.source_type.is_some()) => Self::OpenCl,
            Some("cl") => Self::OpenCl,
            Some("hip" | "cu" | "cuh" | "cpp" | "cc" | "hpp" | "h") => Self::Hip,
            _ => Self::Other,
        }
    }
}

impl Subject<'_> {
    /// What `inspection` found, causes before their likely consequences.
    pub fn cases(&self, program: &Program, inspection: &Inspection) -> Vec<Case> {
        let seed = inspection.seed;
        let mut cases = inspection.evidence.as_ref().map_or_else(Vec::new, |evidence| {
            Narrator { program, dispatch: self.dispatch, witness: self.witness(program), evidence }.cases(seed)
        });
        for mut finding in inspection.outcome.findings.iter().cloned() {
            if seed != 0 {
                finding = finding.note(format!(
                    "it depends on the order in which waves run; `check --seed {seed}` repeats this one"
                ));
            }
            cases.push(Case::of_ending(finding, program, seed));
        }
        cases
    }
}

fn is_within_workgroup(Race { accesses: [first, second], .. }: &Race) -> bool {
    first.workgroup == second.workgroup
}

/// Whether a race is between the lanes of one store.
fn is_collision(Race { accesses: [first, second], .. }: &Race) -> bool {
    (first.workgroup, first.wave) == (second.workgroup, second.wave)
}

/// Gives the sites of one line one number.
#[derive(Default)]
struct Lines {
    by_site: HashMap<SiteId, usize>,
    by_line: HashMap<(PathBuf, u32), usize>,
}

impl Lines {
    fn number(&mut self, narrator: &Narrator<'_>, site: SiteId) -> usize {
        *self.by_site.entry(site).or_insert_with(|| {
            let (place, next) = (narrator.place(site), self.by_line.len());
            *self.by_line.entry((place.file, place.line)).or_insert(next)
        })
    }
}

/// What it takes to describe the evidence of one run.
struct Narrator<'a> {
    program: &'a Program,
    dispatch: &'a Dispatch,
    witness: Witness<'a>,
    evidence: &'a Evidence,
}

impl Narrator<'_> {
    fn cases(&self, seed: u64) -> Vec<Case> {
        let Evidence { divergences, overruns, undefined, executed, sites, .. } = self.evidence;
        let case = |finding, lines| Case::new(Diagnosis::new(finding, lines, self.program.device().name()), seed);
        let mut cases = Vec::from_iter(divergences.iter().map(|divergence| case(self.divergence(divergence), 1)));
        cases.extend(overruns.iter().map(|overrun| case(self.overrun(overrun), 1)));

        let (mut lines, executed) = (Lines::default(), Rc::<[bool]>::from(executed.as_slice()));
        let races = self.distinct_races(&mut lines);
        for race in &races {
            let (pcs, same_workgroup) = (race.accesses.map(|actor| sites.pc(actor.site)), is_within_workgroup(race));
            let conflict = (!is_collision(race)).then(|| Conflict { pcs, same_workgroup, executed: executed.clone() });
            cases.push(Case { conflict, ..case(self.race(race), 2) });
        }

        // A read that came before the write that it races with is that race again, and so with a stray read.
        let blamed = races.iter().flat_map(|race| race.accesses).chain(overruns.iter().map(|overrun| overrun.actor));
        let blamed: HashSet<_> = blamed.map(|actor| lines.number(self, actor.site)).collect();
        let unexplained = undefined.iter().filter(|found| !blamed.contains(&lines.number(self, found.load)));
        cases.extend(unexplained.map(|found| case(self.undefined(found), 1)));
        cases
    }

    /// Unrolling makes many races of one, and only one for each pair of lines is worth putting into words.
    fn distinct_races(&self, lines: &mut Lines) -> Vec<Race> {
        let (mut races, mut pairs) = (self.evidence.races.clone(), HashSet::new());
        // Of two races between the same lines, the one between workgroups needs the stronger fix.
        races.sort_by_key(is_within_workgroup);
        races.retain(|race| {
            let [a, b] = race.accesses.map(|actor| lines.number(self, actor.site));
            pairs.insert((race.space, a.min(b), a.max(b), is_collision(race)))
        });
        races
    }

    /// The user's line, then the calls that lead there.
    fn trace(&self, site: SiteId) -> Vec<Place> {
        self.program.trace(&self.evidence.sites.backtrace(site))
    }

    fn place(&self, site: SiteId) -> Place {
        self.trace(site).swap_remove(0)
    }

    fn access(&self, site: SiteId) -> (Access, MemoryOp) {
        access_at(self.program, self.evidence.sites.pc(site)).expect("only accesses race or read memory")
    }

    fn lanes(&self) -> u32 {
        self.program.mode().wave_size.lanes()
    }

    fn work_item(&self, actor: Actor) -> WorkItem {
        let Dispatch { grid, block, .. } = self.dispatch;
        let workgroup = unflatten(actor.workgroup, self.dispatch.core_grid().workgroups());
        let size = [0, 1, 2].map(|axis| block[axis].min(grid[axis] - workgroup[axis] * block[axis]));
        let number = u32::from(actor.wave) * self.lanes() + u32::from(actor.lane.unwrap_or(0));
        self.witness.work_item(workgroup, unflatten(number, size))
    }

    /// "work-item 3 of workgroup 1", or if the lane is not known, "wave 0 of workgroup 1".
    fn who(&self, actor: Actor) -> String {
        let WorkItem { workgroup, local_id, .. } = self.work_item(actor);
        let [workgroup, local_id] = [workgroup, local_id].map(|id| coordinates(id, self.dispatch.dimensions.into()));
        match actor.lane {
            Some(_) => format!("work-item {local_id} of workgroup {workgroup}"),
            None => format!("wave {} of workgroup {workgroup}", actor.wave),
        }
    }
}

fn unflatten(number: u32, size: [u32; 3]) -> [u32; 3] {
    [number % size[0], number / size[0] % size[1], number / size[0] / size[1]]
}

/// The access at `pc`, if that is one.
pub(super) fn access_at(program: &Program, pc: u32) -> Option<(Access, MemoryOp)> {
    let kernel = program.kernel();
    kernel.access_at(pc).map(|access| (*access, *kernel.order_of(access)))
}

/// "read", "atomic write", "fence".
pub(super) fn noun(op: &MemoryOp) -> &'static str {
    match (op.kind, op.is_atomic()) {
        (OpKind::Load, false) => "read",
        (OpKind::Store, false) => "write",
        (OpKind::Load, true) => "atomic load",
        (OpKind::Store, true) => "atomic store",
        (OpKind::Rmw | OpKind::CompareExchange, _) => "atomic update",
        (OpKind::Fence, _) => "fence",
        (OpKind::Barrier, _) => "barrier",
    }
}

pub(super) fn scope_name(scope: Scope) -> &'static str {
    match scope {
        Scope::SingleThread => "work-item",
        Scope::Wavefront => "wave",
        Scope::Workgroup => "workgroup",
        Scope::Cluster => "cluster",
        Scope::Agent => "device",
        Scope::System => "system",
    }
}

/// "line 14", or with its file if that is not the file of `beside`.
pub(super) fn line(place: &Place, beside: Option<&Place>) -> String {
    match beside {
        Some(beside) if beside.file == place.file => format!("line {}", place.line),
        _ => format!("line {} of {}", place.line, place.file.display()),
    }
}
