//! Runs several waves as one wide wave: with one frame, one mask, and one decoding of each instruction.
//!
//! A gang runs the earliest instruction that any of its lanes has reached, so each wave runs what it would alone,
//! with the same lanes. That is one more way to interleave them, as long as none has to overtake. When one must, to
//! end another's spinning or to reach a barrier, the gang stops. Each wave gets a copy of the frame, and can go on
//! alone in its own lanes of that.

mod crew;
mod run;

use super::registers::Room;
use super::waiting::Waiting;
use super::wavefront::Company;
use super::{GangMask, Lanes, Parked, WaveEvent, WaveState, Wavefront};
use crate::dispatch::Workgroup;
use crate::fault::LaneFault;
use crate::kernel::{Chunk, Instruction};
use crate::launch::Launch;
use crate::memory::{Region, SeatedRegions, Stack};
pub(crate) use crew::{GANG_WAVES, run_gangs};

/// A gang whose lanes are at nearly this many places stops.
const MAX_PLACES: usize = 16;

/// A wave of a gang.
struct Member<'a> {
    wave: &'a mut Wavefront,
    /// Its own frame. The gang uses its first member's.
    room: Room<'a>,
    stack: &'a mut [Chunk],
    lds: Region<'a>,
    /// Its workgroup's place among those that take the turn.
    group: usize,
    /// Its number in that workgroup.
    index: u32,
}

impl Member<'_> {
    #[inline(always)]
    fn is_live(&self) -> bool {
        self.wave.state() != WaveState::Finished
    }
}

/// A fault, with the [`group`](Member::group) and the [`index`](Member::index) of its wave.
pub(crate) type GangFault = (usize, usize, LaneFault);

type Groups<'g> = [&'g mut Workgroup];

/// Has more workgroups for a gang that has finished its own, which saves mustering another.
pub(crate) trait Relay {
    /// Ends `groups`, whose waves have taken `steps` in all, and puts as many of the same size in their places.
    /// Returns false, having done nothing, if there are no such.
    fn hand_over(&mut self, groups: &mut Groups<'_>, steps: u64) -> bool;
}

struct Gang<'g, 'a> {
    launch: &'a Launch<'a>,
    members: &'g mut [Member<'a>],
    room: Room<'a>,
    lds: SeatedRegions<'a>,
    pc: u32,
    lanes: Lanes<'a>,
    waiting: Waiting<GangMask, MAX_PLACES>,
    /// The lanes that have gone round a loop in this turn.
    served: GangMask,
    /// What each member's count of steps would be.
    steps: u64,
    deadline: u64,
    /// The words of the mask that members have, and the sum over this turn's steps of those with no active lane.
    words: u32,
    idle_words: u64,
    /// All its lanes, for as long as it is all the waves of its workgroups and no barrier has been met by only some.
    whole: Option<GangMask>,
}

impl<'g, 'a> Gang<'g, 'a> {
    /// A gang of waves that are new, or that left one gang together.
    #[inline(always)]
    fn muster(launch: &'a Launch<'a>, members: &'g mut [Member<'a>]) -> Self {
        let Member { room, lds, .. } = members[0];
        let pc = members.iter().map(|member| member.wave.pc()).min().unwrap_or(0);
        let (mut active, mut lds) = (GangMask::default(), SeatedRegions::new(lds));
        let mut all = GangMask::default();
        let mut waiting = Waiting(heapless::Vec::new());
        for Member { wave, lds: own_lds, .. } in members.iter() {
            let seated = |Parked { pc, frame, lanes }| Parked { pc, frame, lanes: GangMask::new(wave.seat, lanes) };
            match seated(wave.running()) {
                running if running.pc == pc => active = active | running.lanes,
                running => waiting.park(running),
            }
            wave.parked().for_each(|&parked| waiting.park(seated(parked)));
            all = all | GangMask::new(wave.seat, 1);
            lds.set(wave.seat, *own_lds);
        }
        let (lanes, served) = (Lanes::of_gang(room, active), GangMask::default());
        let Wavefront { steps, deadline, .. } = *members[0].wave;
        let (words, idle_words, whole) = (Lanes::of_gang(room, all).words(), 0, None);
        Self { launch, members, room, lds, pc, lanes, waiting, served, steps, deadline, words, idle_words, whole }
    }

    /// Starts again with the lanes of `whole`, as new waves that may take `turn` steps.
    #[inline(always)]
    fn restart(&mut self, groups: &Groups<'_>, whole: GangMask, turn: u64) {
        let (kernel, entry) = (&self.launch.kernel, &self.launch.kernel.functions[0]);
        for Member { wave, stack, lds, group, index, .. } in self.members.iter_mut() {
            wave.unit = groups[*group].placement.unit as u16;
            (wave.frame.stack_top, wave.last_read, wave.deadline) = (entry.private_bytes, None, turn);
            if entry.private_bytes > 0 {
                Stack::new(stack, kernel.wave_size, entry.private_bytes).clear_from(0);
            }
            if *index == 0 && self.launch.slot.lds_bytes > 0 {
                lds.clear();
            }
        }
        (self.pc, self.steps, self.deadline, self.served) = (entry.entry, 0, turn, GangMask::default());
        self.idle_words = 0;
        self.lanes.switch_to(self.room, whole);
    }

    /// Ends the turn, giving each member what the gang has held for it. Those that do not run alone before the next
    /// turn form a gang again.
    fn adjourn(&mut self, groups: &Groups<'_>) {
        let Member { group, index, .. } = self.members[0];
        let company = Company::Gang { workgroup: groups[group].placement.workgroup, wave: index };
        let (running, waited) = (self.running(), self.waited());
        for Member { wave, room, .. } in self.members.iter_mut().filter(|member| member.is_live()) {
            let (seat, places) = (wave.seat, self.waiting.0.iter().chain([&running]));
            wave.resume(places.map(|&Parked { pc, frame, lanes }| Parked { pc, frame, lanes: lanes.of(seat) }));
            (wave.steps, wave.waited, wave.company) = (self.steps, wave.waited + waited, company);
            wave.looped |= self.served.of(seat);
            room.copy_from(&self.launch.kernel, self.room);
        }
    }

    /// The steps of this turn that a member has spent waiting for the others, on average.
    #[inline(always)]
    fn waited(&self) -> u64 {
        self.idle_words / u64::from(self.words)
    }

    #[inline(always)]
    fn live(&mut self) -> impl Iterator<Item = &mut Member<'a>> {
        self.members.iter_mut().filter(|member| member.is_live())
    }

    #[inline(always)]
    fn running(&self) -> Parked<GangMask> {
        Parked { pc: self.pc, frame: 0, lanes: self.lanes.mask() }
    }

    #[inline(always)]
    fn advance(&mut self, count: u32) {
        self.pc += count;
        self.steps += u64::from(count);
        self.idle_words += u64::from(count) * u64::from(self.words - self.lanes.words());
    }

    /// Ends the members that have nothing left to run but the return, so that no one waits for them.
    #[inline(always)]
    fn end_idle_members(&mut self, groups: &mut Groups<'_>) {
        let code = self.launch.kernel.code;
        let Some((_, earlier)) =
            self.waiting.0.split_first().filter(|(last, _)| code[last.pc as usize] == Instruction::Return)
        else {
            return;
        };
        let busy = earlier.iter().fold(self.lanes.mask(), |busy, parked| busy | parked.lanes);
        self.end_members(groups, |wave| busy.of(wave.seat) == 0);
    }

    #[inline(always)]
    fn end_members(&mut self, groups: &mut Groups<'_>, ends: impl Fn(&Wavefront) -> bool) {
        let waited = self.waited();
        for member in self.members.iter_mut().filter(|member| member.is_live() && ends(member.wave)) {
            (member.wave.steps, member.wave.waited) = (self.steps, member.wave.waited + waited);
            member.wave.handle(WaveEvent::Returned);
            groups[member.group].note_stop(member.wave, member.index);
        }
    }
}
