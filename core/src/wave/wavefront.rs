//! The state of one wavefront.

use core::hash::{Hash, Hasher};

use super::waiting::Waiting;
use super::{Active, Parked, Registers, Seat, set_bits};
use crate::kernel::{Chunk, Function, Kernel, Segment};
use crate::launch::Launch;

/// Where a wavefront is in its life.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WaveState {
    /// It can run.
    Running,
    /// It has had its turn, and waits for the next.
    Paused,
    /// It waits for the rest of its workgroup.
    AtBarrier,
    /// It has ended, or its slot was never used.
    Finished,
}

/// What moves a wavefront from one [`WaveState`] to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WaveEvent {
    /// Its turn ran out.
    Preempted,
    /// It was given a turn.
    Scheduled,
    /// It must wait at a barrier.
    ReachedBarrier,
    /// That barrier opened.
    BarrierOpened,
    /// It left the kernel.
    Returned,
}

/// Which waves a wavefront can form a [gang](super::gang) with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Company {
    /// Any others that have not run yet.
    New,
    /// Those of its last turn's gang, which had this first member, if they have taken as many steps.
    Gang { workgroup: u64, wave: u32 },
    /// None. Its scalars are its own.
    Alone,
}

/// A read that a wave may be waiting to see change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Read {
    /// The instruction.
    pub pc: u32,
    /// The segment that it names.
    pub segment: Segment,
    /// The address of its first active lane.
    pub address: u64,
}

/// One call of one function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Frame {
    /// The next instruction.
    pub pc: u32,
    /// The first chunk of its registers.
    pub position: u32,
    /// The private address of its variables.
    pub address: u32,
    /// The first private address that is not in use.
    pub stack_top: u32,
}

impl Frame {
    /// Where a callee keeps its caller's frame.
    fn saved_in(header: &Chunk) -> Self {
        bytemuck::cast::<_, [Self; 4]>(*header)[0]
    }
}

/// A wavefront, less its registers and private memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Wavefront {
    state: WaveState,
    /// The [unit](crate::shape::Shape) that it runs on, counted over the whole device.
    pub(crate) unit: u16,
    pub(crate) frame: Frame,
    pub(crate) active: Active,
    /// No lane is at two places, so there is always room.
    waiting: Waiting<u64, 64>,
    /// Instructions run so far.
    pub(crate) steps: u64,
    /// How many of those the rest of its gang ran without it.
    pub(crate) waited: u64,
    /// The step count at which its turn ends.
    pub(crate) deadline: u64,
    pub(crate) last_read: Option<Read>,
    /// The lanes that have gone round a loop since it was last looked at for being stuck.
    pub(crate) looped: u64,
    /// Where its lanes are in its registers, if those are a gang's.
    pub(super) seat: Seat,
    pub(super) company: Company,
}

impl Default for Wavefront {
    fn default() -> Self {
        Self::VACANT
    }
}

impl Wavefront {
    /// A wave slot that holds nothing.
    pub const VACANT: Self = Self {
        state: WaveState::Finished,
        unit: 0,
        frame: Frame { pc: 0, position: 0, address: 0, stack_top: 0 },
        active: Active::new(1),
        waiting: Waiting(heapless::Vec::new()),
        steps: 0,
        waited: 0,
        deadline: 0,
        last_read: None,
        looped: 0,
        seat: Seat { first: 0, lanes: 64 },
        company: Company::Alone,
    };

    /// Puts a new wave in this slot.
    pub(crate) fn start(&mut self, entry: &Function, active: Active) {
        self.state = WaveState::Paused;
        self.frame = Frame { pc: entry.entry, position: 0, address: 0, stack_top: entry.private_bytes };
        self.active = active;
        self.waiting.0.clear();
        (self.steps, self.waited) = (0, 0);
        (self.last_read, self.looped) = (None, 0);
        self.company = Company::New;
    }

    /// The one place where a started wave changes state.
    #[inline(always)]
    pub(crate) fn handle(&mut self, event: WaveEvent) {
        use {WaveEvent::*, WaveState::*};
        self.state = match (self.state, event) {
            (Running, Preempted) => Paused,
            (Running, ReachedBarrier) => AtBarrier,
            (Running, Returned) => Finished,
            (Paused, Scheduled) | (AtBarrier, BarrierOpened) => Running,
            // A turn does not get a wave past a barrier, and a barrier means nothing to a wave elsewhere.
            (state, _) => state,
        };
    }

    /// Where it is in its life.
    pub fn state(&self) -> WaveState {
        self.state
    }

    /// The next instruction of the active lanes.
    pub fn pc(&self) -> u32 {
        self.frame.pc
    }

    /// The lanes that run it.
    pub fn active(&self) -> Active {
        self.active
    }

    /// The lanes that wait elsewhere, next to run first.
    pub fn parked(&self) -> impl Iterator<Item = &Parked> {
        self.waiting.0.iter().rev()
    }

    /// What it last read while it seemed to be waiting.
    pub fn last_read(&self) -> Option<Read> {
        self.last_read
    }

    /// The active lanes, and where they are.
    #[inline(always)]
    pub(super) fn running(&self) -> Parked {
        Parked { pc: self.frame.pc, frame: self.frame.position, lanes: self.active.mask() }
    }

    #[inline(always)]
    fn go_on_with(&mut self, next: Parked) {
        (self.frame.pc, self.active) = (next.pc, Active::new(next.lanes));
    }

    /// Moves the active lanes to `target`, then makes the earliest lanes active.
    #[inline(always)]
    pub(super) fn go_to(&mut self, target: u32) {
        let next = self.waiting.earliest(Parked { pc: target, ..self.running() });
        self.go_on_with(next);
    }

    /// Sends the active lanes in `taken` to `then` and the others to `otherwise`.
    #[inline(always)]
    pub(super) fn branch(&mut self, taken: u64, then: u32, otherwise: u32) {
        let next = self.waiting.branch(self.running(), taken, then, otherwise);
        self.go_on_with(next);
    }

    /// Parks some of the active lanes, but not all, where they are.
    #[inline(always)]
    pub(super) fn set_aside(&mut self, lanes: u64) {
        self.waiting.park(Parked { lanes, ..self.running() });
        self.active = Active::new(self.active.mask() & !lanes);
    }

    /// Puts its lanes at `places`, of which the earliest is last.
    pub(super) fn resume(&mut self, places: impl Iterator<Item = Parked>) {
        self.waiting.0 = places.filter(|place| place.lanes != 0).collect();
        if let Some(earliest) = self.waiting.0.pop() {
            self.go_on_with(earliest);
        }
    }

    /// Enters `callee`, keeping the current frame in the callee's header.
    pub(super) fn call(&mut self, callee: Frame, registers: &mut [Chunk]) {
        registers[callee.position as usize] = bytemuck::cast([self.frame; 4]);
        self.frame = callee;
    }

    /// Goes back to the caller. Returns false if there is none.
    pub(super) fn leave(&mut self, kernel: &Kernel<'_>, registers: &[Chunk]) -> bool {
        let Some(caller) = self.frames(kernel, registers).nth(1) else { return false };
        self.frame = caller;
        self.go_to(caller.pc);
        true
    }

    /// The calls in progress, innermost first.
    pub(crate) fn frames<'a>(
        &self,
        kernel: &'a Kernel<'_>,
        registers: &'a [Chunk],
    ) -> impl Iterator<Item = Frame> + use<'a> {
        let (code, private_bytes) = (kernel.code.len(), kernel.needs.private_bytes);
        core::iter::successors(Some(self.frame), move |frame| {
            // A hand-made kernel can overwrite a header, so it is checked like any other input.
            let caller = Frame::saved_in(&registers[frame.position as usize]);
            (caller.position < frame.position && (caller.pc as usize) < code && caller.stack_top <= private_bytes)
                .then_some(caller)
        })
    }

    /// Hashes all that decides what the wave does next, but for memory.
    pub(crate) fn fingerprint(&self, kernel: &Kernel<'_>, registers: &[Chunk], hasher: &mut impl Hasher) {
        (self.state, self.active, &self.waiting).hash(hasher);
        for frame in self.frames(kernel, registers) {
            frame.hash(hasher);
            let steering = kernel.function_at(frame.pc).steering_chunks as usize;
            hasher.write(bytemuck::cast_slice(&registers[frame.position as usize..][..steering]));
        }
    }

    /// The same for only the lanes that have [looped](Self::looped). The others get results too, which mean nothing
    /// and may count up for ever. This is slow, since only the code says which lane is where in a frame.
    pub(crate) fn fingerprint_looping(&self, launch: &Launch<'_>, registers: &mut [Chunk], hasher: &mut impl Hasher) {
        let kernel = &launch.kernel;
        if self.frame.position != 0 {
            return self.fingerprint(kernel, registers, hasher);
        }
        (self.state, self.active, &self.waiting, self.frame, self.looped).hash(hasher);
        let registers = Registers::new(kernel, registers, launch.constants).in_seat(kernel, self.seat);
        let end = kernel.functions.get(1).map_or(kernel.code.len(), |next| next.entry as usize);
        for instruction in &kernel.code[..end] {
            instruction.visit_operands(kernel, |reg, width| {
                if !reg.is_constant() && reg.position() < kernel.functions[0].steering_chunks {
                    set_bits(self.looped).for_each(|lane| registers.read(reg, width, lane).hash(hasher));
                }
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wave(lanes: u64) -> Wavefront {
        let mut wave = Wavefront::VACANT;
        wave.start(&Function { entry: 0, private_bytes: 0, private_align: 4, steering_chunks: 0 }, Active::new(lanes));
        wave
    }

    fn position(wave: &Wavefront) -> (u32, u64) {
        (wave.pc(), wave.active().mask())
    }

    #[test]
    fn the_sides_of_a_branch_run_in_order_and_meet() {
        let mut wave = wave(0b1111);
        wave.branch(0b0011, 20, 10);
        assert_eq!(position(&wave), (10, 0b1100));
        wave.go_to(30);
        assert_eq!(position(&wave), (20, 0b0011));
        wave.go_to(30);
        assert_eq!(position(&wave), (30, 0b1111));
    }

    #[test]
    fn lanes_that_leave_a_loop_wait_for_the_rest() {
        let mut wave = wave(0b111);
        wave.branch(0b110, 0, 9);
        wave.branch(0b100, 0, 9);
        assert_eq!(position(&wave), (0, 0b100));
        wave.branch(0, 0, 9);
        assert_eq!(position(&wave), (9, 0b111));
    }

    #[test]
    fn the_earliest_lanes_always_run() {
        let mut rng = fastrand::Rng::with_seed(1);
        let (mut wave, mut pcs) = (wave(u64::MAX), [0; 64]);
        for _ in 0..10_000 {
            let taken = rng.u64(..) & wave.active().mask();
            let [then, otherwise] = [(); 2].map(|()| wave.pc().saturating_add_signed(rng.i32(-2..40)));
            for lane in wave.active().lanes() {
                pcs[lane] = if taken >> lane & 1 == 1 { then } else { otherwise };
            }
            wave.branch(taken, then, otherwise);
            let earliest = *pcs.iter().min().unwrap();
            let lanes = (0..64).filter(|&lane| pcs[lane] == earliest).fold(0, |mask, lane| mask | 1 << lane);
            assert_eq!(position(&wave), (earliest, lanes));
        }
    }
}
