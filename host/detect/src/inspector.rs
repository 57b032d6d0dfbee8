//! The observer that looks for every kind of fault at once.

use std::ops::Range;

use rustc_hash::FxHashMap;
use wavetank_core::alu::atomic::AtomicOp;
use wavetank_core::dispatch::Workgroup;
use wavetank_core::kernel::{Access, AccessOp, BarrierHalf, Instruction, Kernel, Segment};
use wavetank_core::launch::Launch;
use wavetank_core::legalizer::Hints;
use wavetank_core::observe::{Attention, Observer, Step};

use crate::barrier::{Attendance, fence_after};
use crate::lanes::Lanes;
use crate::order::Home;
use crate::race::{Detector, Local};
use crate::site::{Calls, ends_wave};
use crate::taint::{Mark, Undefined};
use crate::{Actor, BarrierRule, Divergence, Evidence, Needs, Overrun, Role, Sink, SiteId, Sites, UndefinedUse, Usage};

/// What counts as a fault.
#[derive(Clone, Copy, Debug)]
pub struct Rules<'a> {
    /// Whether stores race even if they write the same value.
    pub same_value: bool,
    /// Who must reach a barrier.
    pub barriers: BarrierRule,
    /// By instruction, as far as it goes: the LDS variable that an access must stay within, if that is known.
    pub lds_bounds: &'a [Option<Range<u64>>],
    /// By [`Instruction::Explicit`], as far as it goes: whether it waits until all LDS accesses are done.
    pub drains_lds: &'a [bool],
    /// By instruction, as far as it goes: what the source meant by it.
    pub roles: &'a [Role],
    /// Whether any barrier passes on what a wave has acquired from other workgroups, as it does on hardware where a
    /// workgroup shares every cache.
    pub barriers_relay: bool,
}

impl Rules<'_> {
    #[inline]
    fn role(&self, step: &Step<'_>) -> Role {
        self.roles.get(step.pc() as usize).copied().unwrap_or_default()
    }
}

/// Watches one run of a launch that has at most `u32::MAX` workgroups.
pub struct Inspector<'a> {
    kernel: Kernel<'a>,
    rules: Rules<'a>,
    home: Home,
    lds_bytes: u32,
    usage: Usage,
    detector: Detector,
    groups: Vec<Group>,
    slot: usize,
    /// For each load that has read undefined memory, where it first did.
    undefined_reads: FxHashMap<SiteId, (Segment, u64)>,
    first_update: Option<AtomicOp>,
    evidence: Evidence,
}

struct Group {
    races: Local,
    undefined: Undefined,
    attendance: Attendance,
    calls: Vec<Calls>,
}

impl<'a> Inspector<'a> {
    /// `usage` comes from the same schedule, or is the default, by which every lane of every load counts.
    pub fn new(launch: &Launch<'a>, rules: Rules<'a>, needs: Needs, usage: Usage) -> Self {
        let (kernel, layout) = (*launch.kernel(), launch.slot_layout());
        Self {
            kernel,
            rules,
            home: Home { group: 0, groups: launch.grid().workgroup_count() as u32, waves: layout.waves },
            lds_bytes: layout.lds_bytes,
            usage,
            detector: Detector::new(&kernel, needs, rules.same_value),
            groups: Vec::new(),
            slot: 0,
            undefined_reads: FxHashMap::default(),
            first_update: None,
            evidence: Evidence {
                sites: Sites::new(&kernel),
                races: Vec::new(),
                divergences: Vec::new(),
                undefined: Vec::new(),
                overruns: Vec::new(),
                executed: vec![false; kernel.code.len()],
                depends_on_order: false,
                forgot_some: false,
            },
        }
    }

    /// Whether the run must be started again with the [`needs`](Self::needs) as they now are, because
    /// something that seemed safe to ignore is not.
    pub fn must_restart(&self) -> bool {
        self.detector.missed_some
    }

    /// What the launch needs tracked, as far as has been learnt.
    pub fn needs(&self) -> &Needs {
        &self.detector.needs
    }

    /// What was found.
    pub fn finish(self) -> Evidence {
        Evidence { races: self.detector.races().to_vec(), forgot_some: self.detector.forgot_some, ..self.evidence }
    }

    #[inline]
    fn access(&mut self, step: &Step<'_>, access: &Access) {
        let (group, op) = (&mut self.groups[self.slot], &self.kernel.orders[access.order as usize]);
        let site = self.evidence.sites.at(step, &group.calls[step.wave() as usize]);
        let (counted, role) = (self.usage.next(step.pc()), self.rules.role(step));
        Lanes::split(step, access, |lanes| {
            let is_private = matches!(lanes.segment, Segment::Private | Segment::Spill);
            if !is_private {
                self.detector.access(&mut group.races, lanes, op, site, counted, role);
                self.evidence.depends_on_order |= match access.op {
                    AccessOp::Load => op.is_atomic() || op.hints.contains(Hints::VOLATILE),
                    AccessOp::Store => op.is_atomic(),
                    AccessOp::Update(update) => {
                        op.returns_value() || !commute(update, *self.first_update.get_or_insert(update))
                    }
                };
            }
            if let (Segment::Group, Some(Some(bounds))) = (lanes.segment, self.rules.lds_bounds.get(step.pc() as usize))
            {
                let stray = lanes.mask & !lanes.within(lanes.mask, bounds);
                if stray != 0 && self.evidence.overruns.iter().all(|known| known.actor.site != site) {
                    let lane = stray.trailing_zeros() as usize;
                    let actor = Actor::in_step(step, site, group.races.order.group(), lane);
                    self.evidence.overruns.push(Overrun {
                        actor,
                        address: lanes.addresses[lane],
                        variable: bounds.start,
                    });
                }
            }
            if (is_private || lanes.segment == Segment::Group)
                && let Some(address) = group.undefined.access(lanes, site)
            {
                self.undefined_reads.entry(site).or_insert((lanes.segment, address));
            }
        });
        let alarm = alarm(&mut self.evidence, &self.undefined_reads, step, &group.calls, group.races.order.group());
        group.undefined.finish_access(step, access, role, alarm);
    }

    fn barrier(&mut self, step: &Step<'_>, half: BarrierHalf) {
        let (group, wave) = (&mut self.groups[self.slot], step.wave() as u8);
        if half != BarrierHalf::Wait {
            let site = self.evidence.sites.at(step, &group.calls[usize::from(wave)]);
            let actor = Actor::in_step(step, site, group.races.order.group(), step.active().first());
            note(&mut self.evidence, group.attendance.arrive(&self.kernel, step, actor, self.rules.barriers));
            if self.rules.barriers_relay {
                group.races.order.relay(wave);
            }
            group.races.order.arrive(wave, fence_after(&self.kernel, step.pc()));
        }
        if half != BarrierHalf::Signal {
            group.races.order.wait(wave);
        }
        self.open_barrier();
    }

    fn open_barrier(&mut self) {
        let group = &mut self.groups[self.slot];
        if let Some((arrived, divergence)) = group.attendance.open(self.rules.barriers) {
            group.races.order.open(arrived);
            note(&mut self.evidence, divergence);
        }
    }

    fn other(&mut self, step: &Step<'_>) {
        let (group, wave) = (&mut self.groups[self.slot], step.wave() as usize);
        if group.undefined.is_held_by(wave) {
            let alarm = alarm(&mut self.evidence, &self.undefined_reads, step, &group.calls, group.races.order.group());
            group.undefined.follow(step, self.rules.role(step), alarm);
        }
        match *step.instruction() {
            Instruction::Fence { order } => group.races.order.fence(wave as u8, &self.kernel.orders[order as usize]),
            Instruction::Explicit { index } if self.rules.drains_lds.get(index as usize) == Some(&true) => {
                group.races.order.drain_lds(wave as u8);
            }
            Instruction::Barrier { half, .. } => self.barrier(step, half),
            Instruction::Call { .. } => {
                group.calls[wave].note(step);
                group.undefined.grow_stack(step);
            }
            Instruction::ResizeStack { .. } => group.undefined.grow_stack(step),
            _ if ends_wave(step) => {
                group.attendance.leave(wave as u8);
                if group.attendance.is_over() {
                    self.detector.retire(&group.races);
                }
                self.open_barrier();
            }
            _ => {}
        }
    }
}

impl Observer for Inspector<'_> {
    fn start(&mut self, slot: usize, workgroup: &Workgroup) {
        let home = Home { group: workgroup.placement.workgroup as u32, ..self.home };
        if slot == self.groups.len() {
            let (races, calls) = (Local::new(home, self.lds_bytes.into()), vec![Calls::default(); home.waves]);
            self.groups.push(Group {
                races,
                undefined: Undefined::default(),
                attendance: Attendance::default(),
                calls,
            });
        }
        let group = &mut self.groups[slot];
        group.races.reuse(home);
        group.undefined.reset(home.waves, self.lds_bytes);
        group.attendance = Attendance::new(workgroup.extent.workitems().div_ceil(self.kernel.wave_size.lanes()));
    }

    fn turn(&mut self, slot: usize) -> u32 {
        self.slot = slot;
        (0..self.home.waves)
            .rfold(0, |traced, wave| traced << 1 | u32::from(self.groups[slot].undefined.is_held_by(wave)))
    }

    fn before(&mut self, step: &Step<'_>) -> Attention {
        self.evidence.executed[step.pc() as usize] = true;
        match *step.instruction() {
            Instruction::Access { index } => self.access(step, &self.kernel.accesses[index as usize]),
            _ => self.other(step),
        }
        if self.groups[self.slot].undefined.is_held_by(step.wave() as usize) {
            Attention::Trace
        } else {
            Attention::Watch
        }
    }
}

/// Whether any number of these updates give one result in any order, but for the rounding of floats.
fn commute(a: AtomicOp, b: AtomicOp) -> bool {
    use AtomicOp::*;
    matches!((a, b), (Add | Sub, Add | Sub))
        || a == b && matches!(a, And | Or | Xor | SMin | SMax | UMin | UMax | Float(..))
}

/// Keeps the first divergence of each barrier.
fn note(evidence: &mut Evidence, divergence: Option<Divergence>) {
    let is_new = |new: &Divergence| evidence.divergences.iter().all(|old| old.arrival.site != new.arrival.site);
    evidence.divergences.extend(divergence.filter(is_new));
}

/// Keeps the first use of what each load read.
fn alarm<'a>(
    evidence: &'a mut Evidence,
    reads: &'a FxHashMap<SiteId, (Segment, u64)>,
    step: &'a Step<'_>,
    calls: &'a [Calls],
    workgroup: u32,
) -> impl FnMut(Mark, Sink) {
    move |Mark { lanes, label: load }, sink| {
        if evidence.undefined.iter().all(|known| known.load != load) {
            let site = evidence.sites.at(step, &calls[step.wave() as usize]);
            let user = Actor::in_step(step, site, workgroup, lanes.trailing_zeros() as usize);
            let (segment, address) = reads[&load];
            evidence.undefined.push(UndefinedUse { load, segment, address, user, sink });
        }
    }
}
