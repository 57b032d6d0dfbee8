//! Runs a gang's instructions.

use fearless_simd::Simd;

use super::{Gang, GangFault, Groups, MAX_PLACES, Member, Relay};
use crate::dispatch::Workgroup;
use crate::kernel::{Access, BarrierHalf, Chunk, Instruction, Reg, Special};
use crate::memory::{FlatMemory, Memory, Region, SeatedRegions, Stacks};
use crate::wave::interpreter::{Surroundings, compute, workitem_ids};
use crate::wave::{Active, GANG_CHUNKS, GangMask, Parked, WaveEvent};

/// By axis, the ids of a gang's work-items, which are the same in each workgroup that a relay gives it.
type KnownIds = [Option<[Chunk; GANG_CHUNKS]>; 3];

impl Gang<'_, '_> {
    /// Runs until a member stops, or must go on alone. Returns whether any instruction ran. A gang with a `relay` must
    /// be all the waves of `groups`, and new.
    #[inline(always)]
    pub(super) fn run<S: Simd>(
        &mut self,
        simd: S,
        groups: &mut Groups<'_>,
        memory: &mut FlatMemory<'_>,
        mut relay: Option<&mut impl Relay>,
    ) -> Result<bool, GangFault> {
        let mut can_run = true;
        self.live().for_each(|member| can_run &= groups[member.group].lets_run(member.wave, member.index));
        if !can_run || self.live().next().is_none() {
            return Ok(false);
        }
        let (kernel, turn, started) = (&self.launch.kernel, self.deadline, self.steps);
        let mut ids = [const { None }; 3];
        self.whole = relay.is_some().then_some(self.lanes.mask());
        loop {
            let (pc, instruction) = (self.pc, &kernel.code[self.pc as usize]);
            let goes_on = match *instruction {
                Instruction::Alu { .. } | Instruction::Move { .. } => {
                    self.advance(compute(simd, &kernel.code[pc as usize..], &self.lanes));
                    continue;
                }
                Instruction::Jump { target } => self.jump(target, groups),
                Instruction::Branch { condition, then, otherwise } if self.waiting.0.len() < MAX_PLACES - 1 => {
                    self.branch(simd, condition, [then, otherwise], groups)
                }
                Instruction::Barrier { half, .. } => self.pass_barrier(half, groups),
                Instruction::Return => self.finish(groups, relay.as_deref_mut(), turn),
                Instruction::Branch { .. } | Instruction::Call { .. } | Instruction::Halt => {
                    return Ok(self.steps != started);
                }
                _ => {
                    if !self.step_together(simd, instruction, groups, memory, &mut ids) {
                        self.step_each(simd, instruction, groups, memory)?;
                    }
                    self.advance(1);
                    continue;
                }
            };
            if !goes_on {
                return Ok(true);
            }
        }
    }

    /// Ends the members, or starts them again on workgroups from `relay`. Returns whether it did that.
    #[inline(always)]
    fn finish(&mut self, groups: &mut Groups<'_>, relay: Option<&mut impl Relay>, turn: u64) -> bool {
        self.advance(1);
        if let (Some(whole), Some(relay)) = (self.whole, relay)
            && relay.hand_over(groups, (self.steps - self.waited()) * self.members.len() as u64)
        {
            self.restart(groups, whole, turn);
            return true;
        }
        self.end_members(groups, |_| true);
        false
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
        self.advance(1);
        let goes_back = pc < core::mem::replace(&mut self.pc, pc);
        if goes_back {
            self.served = self.served | self.lanes.mask();
            if self.steps >= self.deadline {
                self.give_way(groups);
                return false;
            }
        }
        true
    }

    /// Pauses the members, but for those that have waited all through the turn for the others to leave a loop. The
    /// others may be waiting for them.
    #[cold]
    fn give_way(&mut self, groups: &mut Groups<'_>) {
        self.end_idle_members(groups);
        let served = self.served;
        let paused = self.live().filter(|member| served.of(member.wave.seat) != 0);
        paused.for_each(|member| member.wave.handle(WaveEvent::Preempted));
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
        let mut goes_on = true;
        for member in self.members.iter_mut().filter(is_here) {
            if half != BarrierHalf::Signal && groups[member.group].barrier.holds(member.index) {
                member.wave.handle(WaveEvent::ReachedBarrier);
                goes_on = false;
            }
        }
        goes_on
    }

    /// Runs an `instruction` that leads to the next, for all members at once. Returns false if each must do it alone.
    #[inline(always)]
    fn step_together<S: Simd>(
        &mut self,
        simd: S,
        instruction: &Instruction,
        groups: &Groups<'_>,
        memory: &mut FlatMemory<'_>,
        ids: &mut KnownIds,
    ) -> bool {
        let (kernel, room) = (&self.launch.kernel, self.room);
        match *instruction {
            Instruction::Fence { order } => memory.fence(&kernel.orders[order as usize]),
            Instruction::Access { index } => {
                let access = &kernel.accesses[index as usize];
                let order = &kernel.orders[access.order as usize];
                return memory.access_together(simd, self.pc, access, order, &self.lanes, &self.lds)
                    || Stacks::suit(access) && self.transfer_private(simd, access);
            }
            Instruction::Special { value: Special::WorkgroupId(axis), dst } => {
                for member in &self.members[..if dst.is_vector() { self.members.len() } else { 1 }] {
                    let (seat, id) = (member.wave.seat, groups[member.group].extent.id[axis as usize]);
                    room.seat(seat).broadcast(dst, seat.all(), id);
                }
            }
            Instruction::Special { value: Special::WorkitemId(axis), dst } if let Some(known) = &ids[axis as usize] => {
                let sink = room.registers().sink(dst);
                self.lanes.chunks().for_each(|at| sink.set(at, known[at.number() % GANG_CHUNKS].0));
            }
            Instruction::Special { value: Special::WorkitemId(axis), dst } => {
                for Member { wave, group, index, .. } in self.members.iter() {
                    let (first, extent) = (index * kernel.wave_size.lanes(), &groups[*group].extent);
                    workitem_ids(room.seat(wave.seat), wave.seat.all(), dst, first, extent.projection(axis));
                }
                if self.whole == Some(self.lanes.mask()) {
                    let (known, source) = (ids[axis as usize].insert(Default::default()), room.registers().source(dst));
                    self.lanes.chunks().for_each(|at| known[at.number() % GANG_CHUNKS].0 = source.at(at));
                }
            }
            _ => return false,
        }
        true
    }

    /// Performs a private load or store for all members at once. Returns false if each must do it alone.
    #[inline(never)]
    fn transfer_private<S: Simd>(&mut self, simd: S, access: &Access) -> bool {
        let mut stacks = self
            .members
            .iter_mut()
            .map(|member| (member.wave.seat, Region::new(0, bytemuck::cast_slice_mut(member.stack))));
        let Some((_, first)) = stacks.next() else { return false };
        let (kernel, mut regions) = (&self.launch.kernel, SeatedRegions::new(first));
        stacks.for_each(|(seat, stack)| regions.set(seat, stack));
        let (top, wave_lanes) = (kernel.functions[0].private_bytes, kernel.wave_size.lanes());
        Stacks { regions, top, wave_lanes, seat_lanes: self.launch.seat_lanes() }.transfer(simd, access, &self.lanes)
    }

    /// Runs such an `instruction` for each member that has an active lane.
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
}
