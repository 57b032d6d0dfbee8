//! Where the waves of a stopped launch are, and what each waits for.

use std::collections::BTreeMap;

use wavetank_core::dispatch::{Dispatcher, Slot};
use wavetank_core::fault::Backtrace;
use wavetank_core::kernel::{Instruction, Segment};
use wavetank_core::launch::Launch;
use wavetank_core::wave::{Read, WaveState};

use super::Witness;
use crate::interrupt;
use crate::report::{Finding, Kind, Place, counted};
use crate::sim::little_endian;

/// A report shows at most this many of the places where waves are.
const MAX_PLACES: usize = 6;

/// The waves of a launch that has stopped before its end, grouped by where they are.
#[derive(Clone, Debug)]
pub struct Standstill {
    crowds: BTreeMap<(Activity, u32), Crowd>,
    resident: u64,
    finished: u64,
    undispatched: u64,
}

/// In the order in which a report shows them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Activity {
    Running,
    /// Lanes that wait for the running lanes of their wave.
    Parked,
    AtBarrier,
}

/// The work-items that do the same thing at the same instruction.
#[derive(Clone, Debug)]
struct Crowd {
    waves: u64,
    workitems: u64,
    first: Member,
}

#[derive(Clone, Debug)]
struct Member {
    /// The number of its workgroup in dispatch order, and its own number there.
    order: (u64, u32),
    workgroup: [u32; 3],
    local_id: [u32; 3],
    backtrace: Backtrace,
    read: Option<Read>,
}

impl Standstill {
    /// Looks at the `running` workgroups of a launch.
    pub fn of<'a>(launch: &Launch<'_>, dispatcher: &Dispatcher<'_>, running: impl Iterator<Item = Slot<'a>>) -> Self {
        Self::counting(launch, dispatcher.retired(), dispatcher.undispatched(), running)
    }

    /// The same, given how many workgroups have `finished` and how many are `undispatched`.
    pub fn counting<'a>(
        launch: &Launch<'_>,
        finished: u64,
        undispatched: u64,
        running: impl Iterator<Item = Slot<'a>>,
    ) -> Self {
        let mut all = Self { crowds: BTreeMap::new(), resident: 0, finished, undispatched };
        for mut slot in running {
            all.resident += 1;
            (0..slot.waves.len()).for_each(|index| all.add_wave(launch, &mut slot, index));
        }
        all
    }

    fn add_wave(&mut self, launch: &Launch<'_>, slot: &mut Slot<'_>, index: usize) {
        if slot.waves[index].state() == WaveState::Finished {
            return;
        }
        let (calls, wave, group) = (slot.backtrace(launch, index), &slot.waves[index], &slot.group);
        let mut add = |activity, pc, lanes: u64, read| {
            let number = index as u32 * launch.kernel().wave_size.lanes() + lanes.trailing_zeros();
            let mut backtrace = calls.clone();
            backtrace[0] = pc;
            let (workgroup, local_id) = (group.extent.id, group.extent.workitem(number));
            let member = Member { order: (group.placement.workgroup, number), workgroup, local_id, backtrace, read };
            let crowd =
                self.crowds.entry((activity, pc)).or_insert(Crowd { waves: 0, workitems: 0, first: member.clone() });
            crowd.waves += 1;
            crowd.workitems += u64::from(lanes.count_ones());
            if member.order < crowd.first.order {
                crowd.first = member;
            }
        };
        if wave.state() == WaveState::AtBarrier {
            // It has already moved past the barrier.
            return add(Activity::AtBarrier, wave.pc().saturating_sub(1), wave.active().mask(), None);
        }
        // A turn ends at the top of a loop, so a read before that is not part of the loop.
        let read = wave.last_read().filter(|read| read.pc >= wave.pc());
        add(Activity::Running, read.map_or(wave.pc(), |read| read.pc), wave.active().mask(), read);
        if let Some(parked) = wave.parked().next() {
            add(Activity::Parked, parked.pc, parked.lanes, None);
        }
    }
}

impl Witness<'_> {
    /// The finding that `waves` can never go on.
    pub fn deadlock(&self, waves: &Standstill) -> Finding {
        let doing = |activity| waves.crowds.iter().filter(move |((theirs, _), _)| *theirs == activity);
        let awaited: Vec<_> = doing(Activity::Running).filter_map(|(_, crowd)| crowd.first.read).collect();
        let message = match awaited.first() {
            Some(read) => {
                format!("no wave can make progress: nothing will change {}", self.address(read.segment, read.address))
            }
            None if doing(Activity::Running).next().is_some() => "no wave can make progress: a loop never ends".into(),
            None => "no wave can make progress".into(),
        };
        let finding = self.survey(Finding::new(Kind::Deadlock, message), waves);
        let Standstill { resident, undispatched, finished, .. } = *waves;
        if undispatched > 0 && awaited.iter().any(|read| read.segment != Segment::Group) {
            let device = self.program.device().name();
            finding
                .note(format!(
                    "{device} holds {} of this launch at a time, and {undispatched} more cannot start until one ends",
                    counted(resident, "workgroup")
                ))
                .help(format!("workgroups that wait for each other must all be resident: launch at most {resident}"))
        } else if awaited.is_empty() || doing(Activity::Parked).all(|(&(_, pc), _)| self.leads_straight_out(pc)) {
            finding.note(format!("{finished} of {} ended", counted(resident + undispatched + finished, "workgroup")))
        } else {
            finding.note("lanes that are outside a loop wait until the rest of their wave has left it").help(
                "if the loop waits for a lane of its own wave, as a lock does, let one lane of each wave take the lock",
            )
        }
    }

    /// The notice that `waves` were stopped after `steps` instructions.
    pub fn limit(&self, steps: u64, waves: &Standstill) -> Finding {
        let all = self.dispatch.core_grid().workgroup_count();
        let (what, help) = match interrupt::is_requested() {
            true => ("was interrupted", "--max-steps N stops a kernel without waiting for that"),
            false => ("had not ended", "if it is only slow, raise --max-steps"),
        };
        let finding = Finding::new(Kind::Limit, format!("the kernel {what} after {steps} instructions"));
        self.survey(finding, waves)
            .note(format!("{} of {} ended", waves.finished, counted(all, "workgroup")))
            .help(help)
    }

    /// Adds to `finding` where the waves are.
    fn survey(&self, mut finding: Finding, waves: &Standstill) -> Finding {
        let shown = waves
            .crowds
            .iter()
            .filter(|&(&(activity, pc), _)| activity != Activity::Parked || !self.leads_straight_out(pc));
        for (&(activity, _), crowd) in shown.clone().take(MAX_PLACES) {
            let work_item = self.work_item(crowd.first.workgroup, crowd.first.local_id);
            finding.work_item.get_or_insert(work_item);
            let doing = match (activity, crowd.first.read) {
                (Activity::Running, _) if finding.kind == Kind::Limit => "running here".to_owned(),
                (Activity::Running, Some(read)) => {
                    let who = if finding.places.is_empty() { "it".into() } else { work_item.to_string() };
                    let awaited = self.awaited(read);
                    finding.notes.extend(awaited.map(|awaited| format!("{who} waits for {awaited}")));
                    "spinning on this read".into()
                }
                (Activity::Running, None) => "spinning in this loop".into(),
                (Activity::Parked, _) => "waiting here for the rest of the wave".into(),
                (Activity::AtBarrier, _) => "waiting at this barrier".into(),
            };
            let label =
                format!("{} in {}, {doing}", counted(crowd.workitems, "work-item"), counted(crowd.waves, "wave"));
            let place: Option<Place> = self.program.trace(&crowd.first.backtrace).into_iter().next();
            finding.places.extend(place.map(|place| place.labelled(label)));
        }
        match shown.count().checked_sub(MAX_PLACES + 1) {
            Some(more) => finding.note(format!("waves are at {} besides", counted(more + 1, "place"))),
            None => finding,
        }
    }

    /// What `read` reads, and its value if that is in global memory.
    fn awaited(&self, read: Read) -> Option<String> {
        let size = usize::from(self.program.kernel().access_at(read.pc)?.size);
        let found = self.memory.find(read.address).filter(|_| read.segment == Segment::Global);
        let bytes = found.and_then(|(buffer, offset)| self.memory.bytes(buffer).get(offset..offset + size));
        let value = bytes.map(little_endian);
        let holds = value.map(|value| format!(", which holds {value}")).unwrap_or_default();
        Some(format!("{}{holds}", self.address(read.segment, read.address)))
    }

    /// Whether lanes at `pc` have nothing left to do before a barrier or the end of their function.
    fn leads_straight_out(&self, pc: u32) -> bool {
        let code = &self.program.kernel().code[pc as usize..];
        let next = code.iter().find(|next| !matches!(next, Instruction::Fence { .. } | Instruction::Move { .. }));
        matches!(next, Some(Instruction::Return | Instruction::Halt | Instruction::Barrier { .. }))
    }
}
