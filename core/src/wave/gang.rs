//! Runs several waves as one wide wave: with one frame, one mask, and one decoding of each instruction.
//!
//! A gang runs the earliest instruction that any of its lanes has reached, so each wave runs what it would alone,
//! with the same lanes. That is one more way to interleave them, as long as none has to overtake. When one must, to
//! end another's spinning or to reach a barrier, the gang *disbands*: each wave gets a copy of the frame, and goes on
//! alone in its own lanes of that.

use fearless_simd::Simd;

use super::interpreter::{Surroundings, compute, workitem_ids};
use super::registers::Room;
use super::waiting::Waiting;
use super::wavefront::Company;
use super::{Active, GangMask, Lanes, Parked, WaveEvent, WaveState, Wavefront};
use crate::dispatch::Workgroup;
use crate::fault::LaneFault;
use crate::kernel::{Access, BarrierHalf, Chunk, Instruction, Reg, Special};
use crate::launch::Launch;
use crate::memory::{FlatMemory, Memory, Region, SeatedRegions, Stack, Stacks};

/// A gang whose lanes are at nearly this many places disbands.
const MAX_PLACES: usize = 16;

/// A wave of a gang.
pub(super) struct Member<'a> {
    pub wave: &'a mut Wavefront,
    /// Its own frame. The gang uses its first member's.
    pub room: Room<'a>,
    pub stack: &'a mut [Chunk],
    pub lds: Region<'a>,
    /// Its workgroup's place among those that take the turn.
    pub group: usize,
    /// Its number in that workgroup.
    pub index: u32,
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

pub(super) struct Gang<'g, 'a> {
    launch: &'a Launch<'a>,
    members: &'g mut [Member<'a>],
    room: Room<'a>,
    lds: SeatedRegions<'a>,
    pc: u32,
    lanes: Lanes<'a>,
    waiting: Waiting<GangMask, MAX_PLACES>,
    /// The lanes that have gone round a loop in this turn.
    served: GangMask,
    /// What each member's count of steps would be. Waiting for the rest of the gang counts too.
    steps: u64,
    deadline: u64,
    /// Whether the members have ended, or go on alone.
    is_over: bool,
    /// All its lanes, for as long as it is all the waves of its workgroups and no barrier has been met by only some.
    whole: Option<GangMask>,
}

impl<'g, 'a> Gang<'g, 'a> {
    /// A gang of waves that are new, or that left one gang together.
    #[inline(always)]
    pub fn muster(launch: &'a Launch<'a>, members: &'g mut [Member<'a>]) -> Self {
        let Member { room, lds, .. } = members[0];
        let pc = members.iter().map(|member| member.wave.pc()).min().unwrap_or(0);
        let (mut active, mut lds) = (GangMask::default(), SeatedRegions::new(lds));
        let mut waiting = Waiting(heapless::Vec::new());
        for Member { wave, lds: own_lds, .. } in members.iter() {
            let seated = |Parked { pc, frame, lanes }| Parked { pc, frame, lanes: GangMask::new(wave.seat, lanes) };
            match seated(wave.running()) {
                running if running.pc == pc => active = active | running.lanes,
                running => waiting.park(running),
            }
            wave.parked().for_each(|&parked| waiting.park(seated(parked)));
            lds.set(wave.seat, *own_lds);
        }
        let (lanes, served) = (Lanes::of_gang(room, active), GangMask::default());
        let Wavefront { steps, deadline, .. } = *members[0].wave;
        Self { launch, members, room, lds, pc, lanes, waiting, served, steps, deadline, is_over: false, whole: None }
    }

    /// Runs until the members stop, if they can run at all. Returns whether they could. A gang with a `relay` must be
    /// all the waves of `groups`, and new.
    #[inline(always)]
    pub fn run<S: Simd>(
        &mut self,
        simd: S,
        groups: &mut Groups<'_>,
        memory: &mut FlatMemory<'_>,
        mut relay: Option<&mut impl Relay>,
    ) -> Result<bool, GangFault> {
        // They stop together, and at one barrier.
        if self.is_over
            || self
                .live()
                .fold(false, |stopped, member| stopped | !groups[member.group].lets_run(member.wave, member.index))
        {
            return Ok(false);
        }
        let (kernel, turn) = (&self.launch.kernel, self.deadline);
        self.whole = relay.is_some().then_some(self.lanes.mask());
        loop {
            let (pc, instruction) = (self.pc, &kernel.code[self.pc as usize]);
            match *instruction {
                Instruction::Alu { .. } | Instruction::Move { .. } => {
                    self.advance(compute(simd, &kernel.code[pc as usize..], &self.lanes));
                    continue;
                }
                Instruction::Jump { target } => match self.jump(target, groups) {
                    true => continue,
                    false => return Ok(true),
                },
                Instruction::Branch { condition, then, otherwise } if self.waiting.0.len() < MAX_PLACES - 1 => {
                    match self.branch(simd, condition, [then, otherwise], groups) {
                        true => continue,
                        false => return Ok(true),
                    }
                }
                Instruction::Barrier { half, .. } => match self.pass_barrier(half, groups) {
                    true => continue,
                    false => return Ok(true),
                },
                Instruction::Return => {
                    self.advance(1);
                    let steps = self.steps * self.members.len() as u64;
                    if let Some(whole) = self.whole
                        && relay.as_mut().is_some_and(|relay| relay.hand_over(groups, steps))
                    {
                        self.restart(groups, whole, turn);
                        continue;
                    }
                    self.end_members(groups, |_| true);
                    self.is_over = true;
                    return Ok(true);
                }
                Instruction::Branch { .. } | Instruction::Call { .. } | Instruction::Halt => {
                    self.disband();
                    return Ok(true);
                }
                Instruction::Fence { order } => memory.fence(&kernel.orders[order as usize]),
                Instruction::Access { index }
                    if memory.access_together(simd, pc, kernel, index, &self.lanes, &self.lds) => {}
                Instruction::Access { index } if self.transfer_private(simd, &kernel.accesses[index as usize]) => {}
                // Every workgroup asks for its ids, so they take no detour through the members' own states.
                Instruction::Special { value: Special::WorkgroupId(axis), dst } => {
                    for Member { wave, group, .. } in
                        self.members.iter().take(if dst.is_vector() { usize::MAX } else { 1 })
                    {
                        self.room.seat(wave.seat).broadcast(
                            dst,
                            wave.seat.all(),
                            groups[*group].extent.id[axis as usize],
                        );
                    }
                }
                Instruction::Special { value: Special::WorkitemId(axis), dst } => {
                    for Member { wave, group, index, .. } in self.members.iter() {
                        let (first, extent) = (index * kernel.wave_size.lanes(), &groups[*group].extent);
                        workitem_ids(self.room.seat(wave.seat), wave.seat.all(), dst, first, extent.projection(axis));
                    }
                }
                _ => self.step_each(simd, instruction, groups, memory)?,
            }
            self.advance(1);
        }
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
        self.lanes.switch_to(self.room, whole);
    }

    /// Ends the turn. Members that have not ended can form the same gang in the next.
    #[inline(always)]
    pub fn adjourn(&mut self, groups: &Groups<'_>) {
        if !self.is_over {
            let Member { group, index, .. } = self.members[0];
            self.part(Company::Gang { workgroup: groups[group].placement.workgroup, wave: index });
        }
    }

    #[inline(always)]
    fn live(&mut self) -> impl Iterator<Item = &mut Member<'a>> {
        self.members.iter_mut().filter(|member| member.wave.state() != WaveState::Finished)
    }

    #[inline(always)]
    fn running(&self) -> Parked<GangMask> {
        Parked { pc: self.pc, frame: 0, lanes: self.lanes.mask() }
    }

    #[inline(always)]
    fn advance(&mut self, count: u32) {
        self.pc += count;
        self.steps += u64::from(count);
    }

    /// Sends the active lanes to `target`. Returns false if that ends the turn.
    #[inline(always)]
    fn jump(&mut self, target: u32, groups: &mut Groups<'_>) -> bool {
        if self.waiting.0.last().is_none_or(|next| next.pc > target) {
            return self.go_to(target, groups);
        }
        let next = self.waiting.earliest(Parked { pc: target, ..self.running() });
        self.lanes.switch_to(self.room, next.lanes);
        self.go_to(next.pc, groups)
    }

    /// Like [`jump`](Self::jump), with a target for each side of `condition`.
    #[inline(always)]
    fn branch<S: Simd>(
        &mut self,
        simd: S,
        condition: Reg,
        [then, otherwise]: [u32; 2],
        groups: &mut Groups<'_>,
    ) -> bool {
        if !condition.is_vector() {
            let taken = self.room.registers().source::<u32>(condition).scalar() != 0;
            return if taken { self.jump(then, groups) } else { self.jump(otherwise, groups) };
        }
        let next = self.waiting.branch(self.running(), GangMask::ballot(simd, self.room, condition), then, otherwise);
        self.lanes.switch_to(self.room, next.lanes);
        self.go_to(next.pc, groups)
    }

    /// Completes a jump or a branch, whose next lanes are at `pc`.
    #[inline(always)]
    fn go_to(&mut self, pc: u32, groups: &mut Groups<'_>) -> bool {
        let goes_back = pc <= core::mem::replace(&mut self.pc, pc);
        self.steps += 1;
        if goes_back {
            self.served = self.served | self.lanes.mask();
            if self.steps >= self.deadline {
                self.give_way(groups);
                return false;
            }
        }
        true
    }

    /// Pauses the members, unless one has waited all through the turn for the others to leave a loop. They may be
    /// waiting for it.
    #[cold]
    fn give_way(&mut self, groups: &mut Groups<'_>) {
        self.end_idle_members(groups);
        let served = self.served;
        if self.live().any(|member| served.of(member.wave.seat) == 0) {
            self.disband();
        } else {
            self.live().for_each(|member| member.wave.handle(WaveEvent::Preempted));
        }
    }

    /// Has each member with an active lane arrive at its barrier. Returns whether the gang can go on.
    #[inline(always)]
    fn pass_barrier(&mut self, half: BarrierHalf, groups: &mut Groups<'_>) -> bool {
        self.advance(1);
        if self.whole.is_some() && self.waiting.0.is_empty() {
            return true;
        }
        self.whole = None;
        self.end_idle_members(groups);
        let active = self.lanes.mask();
        let is_here = |member: &&mut Member<'_>| active.of(member.wave.seat) != 0;
        if half != BarrierHalf::Wait {
            self.members
                .iter_mut()
                .filter(is_here)
                .for_each(|member| groups[member.group].barrier.arrive(member.index));
        }
        let mut held = 0;
        for member in self.members.iter_mut().filter(is_here) {
            if half != BarrierHalf::Signal && groups[member.group].barrier.holds(member.index) {
                member.wave.handle(WaveEvent::ReachedBarrier);
                held += 1;
            }
        }
        let has_one_barrier = self.members[0].group == self.members[self.members.len() - 1].group;
        if held > 0 && !(has_one_barrier && held == self.live().count()) {
            self.disband();
        }
        held == 0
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
        let is_live = |wave: &Wavefront| wave.state() != WaveState::Finished;
        for member in self.members.iter_mut().filter(|member| is_live(member.wave) && ends(member.wave)) {
            member.wave.steps = self.steps;
            member.wave.handle(WaveEvent::Returned);
            groups[member.group].note_stop(member.wave, member.index);
        }
    }

    /// Performs a private load or store for all members at once. Returns false if each must do it alone.
    #[inline(never)]
    fn transfer_private<S: Simd>(&mut self, simd: S, access: &Access) -> bool {
        let mut stacks = self
            .members
            .iter_mut()
            .map(|member| (member.wave.seat, Region::new(0, bytemuck::cast_slice_mut(member.stack))));
        let Some((_, first)) = stacks.next().filter(|_| Stacks::suit(access)) else { return false };
        let (kernel, mut regions) = (&self.launch.kernel, SeatedRegions::new(first));
        stacks.for_each(|(seat, stack)| regions.set(seat, stack));
        let (top, wave_lanes) = (kernel.functions[0].private_bytes, kernel.wave_size.lanes());
        Stacks { regions, top, wave_lanes, seat_lanes: self.launch.seat_lanes() }.transfer(simd, access, &self.lanes)
    }

    /// Runs an `instruction` that leads to the next, for each member that has an active lane.
    #[inline(always)]
    fn step_each<S: Simd>(
        &mut self,
        simd: S,
        instruction: &Instruction,
        groups: &mut Groups<'_>,
        memory: &mut FlatMemory<'_>,
    ) -> Result<(), GangFault> {
        let active = self.lanes.mask();
        for member in self.members.iter_mut().filter(|member| active.of(member.wave.seat) != 0) {
            let Member { ref mut wave, ref mut stack, lds, group, index, .. } = *member;
            (wave.frame.pc, wave.active, wave.steps) = (self.pc, Active::new(active.of(wave.seat)), self.steps);
            let (Workgroup { extent, barrier, .. }, registers) = (&mut *groups[group], self.room.seat(wave.seat));
            let around = Surroundings { launch: self.launch, extent, barrier, index, registers, stack, lds };
            wave.step(simd, instruction, around, memory).map_err(|fault| (group, index as usize, fault))?;
            self.deadline = self.deadline.min(wave.deadline);
        }
        Ok(())
    }

    #[cold]
    fn disband(&mut self) {
        self.part(Company::Alone);
        self.is_over = true;
    }

    /// Gives each member what the gang has held for it.
    #[cold]
    fn part(&mut self, company: Company) {
        let (room, steps, running) = (self.room, self.steps, self.running());
        for member in self.members.iter_mut().filter(|member| member.wave.state() != WaveState::Finished) {
            let seat = member.wave.seat;
            let places = self.waiting.0.iter().chain([&running]);
            member.wave.resume(places.map(|&Parked { pc, frame, lanes }| Parked { pc, frame, lanes: lanes.of(seat) }));
            (member.wave.steps, member.wave.company) = (steps, company);
            member.room.copy_from(&self.launch.kernel, room);
        }
    }
}
