//! A resident workgroup, and the storage that it runs in.

use core::hash::{Hash, Hasher};

use fearless_simd::Simd;

use super::lds::LdsEvent;
use super::{Barrier, Extent, LdsChunk, LdsState, Placement};
use crate::fault::{Backtrace, Fault, LaneFault};
use crate::kernel::Chunk;
use crate::launch::Launch;
use crate::memory::{Memory, Stack};
use crate::wave::{Active, Context, WaveEvent, WaveState, Wavefront};

/// What the waves of a workgroup share, less the bytes of its LDS.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Workgroup {
    /// Where it is resident.
    pub placement: Placement,
    /// The work-items that it covers.
    pub extent: Extent,
    /// Its barrier.
    pub barrier: Barrier,
}

impl Workgroup {
    /// The contents of a slot that holds no workgroup.
    pub const VACANT: Self = Self {
        placement: Placement { workgroup: 0, unit: 0, lds: LdsChunk::NONE },
        extent: Extent::NONE,
        barrier: Barrier::new(0),
    };

    /// Whether any of its waves has yet to end.
    #[inline(always)]
    pub fn is_running(&self) -> bool {
        self.placement.lds.state() != LdsState::Freed
    }

    /// Whether its wave number `index` can run, which it can again once its barrier has opened.
    #[inline(always)]
    pub(crate) fn lets_run(&self, wave: &mut Wavefront, index: u32) -> bool {
        if !self.barrier.holds(index) {
            wave.handle(WaveEvent::BarrierOpened);
        }
        wave.state() == WaveState::Running
    }

    /// Ends all its waves, and becomes the workgroup of `next`, which has as many. Returns what it held.
    #[inline(always)]
    pub(crate) fn replace(&mut self, launch: &Launch<'_>, next: Placement) -> Placement {
        let mut ended = core::mem::replace(&mut self.placement, next);
        let waves = self.barrier.restart();
        ended.lds.handle(LdsEvent::WavesEnded(waves));
        self.placement.lds.handle(LdsEvent::WavesStarted(waves));
        self.extent.id = Extent::id_of(launch, next.workgroup);
        ended
    }

    /// Follows each run of its wave number `index`.
    #[inline(always)]
    pub(crate) fn note_stop(&mut self, wave: &Wavefront, index: u32) {
        if wave.state() == WaveState::Finished {
            self.barrier.leave(index);
            self.placement.lds.handle(LdsEvent::WavesEnded(1));
        }
    }
}

/// Storage for one workgroup, sized by [`Launch::slot_layout`].
#[derive(Debug)]
pub struct Slot<'a> {
    /// The workgroup.
    pub group: &'a mut Workgroup,
    /// Its waves.
    pub waves: &'a mut [Wavefront],
    /// Its LDS, registers and private memory.
    pub storage: &'a mut [Chunk],
}

impl Slot<'_> {
    /// Starts a workgroup here. Its LDS and stacks start as zeros, whatever ran in the slot before.
    pub(crate) fn start(&mut self, launch: &Launch<'_>, placement: Placement) {
        let (kernel, group) = (&launch.kernel, &mut *self.group);
        group.placement = placement;
        group.extent.move_to(launch, placement.workgroup);
        let (lanes, workitems) = (kernel.wave_size.lanes(), group.extent.workitems());
        group.barrier = Barrier::new(workitems.div_ceil(lanes));
        self.storage[..launch.slot.lds_chunks()].fill(Chunk::default());
        for (index, first) in (0..workitems).step_by(lanes as usize).enumerate() {
            let entry = &kernel.functions[0];
            self.waves[index].start(entry, Active::new(u64::MAX >> (64 - lanes.min(workitems - first))));
            self.waves[index].unit = placement.unit as u16;
            if entry.private_bytes > 0 {
                Stack::new(divide(self.storage, launch, index).2, kernel.wave_size, entry.private_bytes).clear_from(0);
            }
            group.placement.lds.handle(LdsEvent::WavesStarted(1));
        }
    }

    /// Starts a workgroup in a slot that was never used, with one wave of one lane for each of `launches`.
    pub(crate) fn start_threads<'l>(&mut self, launches: impl ExactSizeIterator<Item = &'l Launch<'l>>) {
        self.group.barrier = Barrier::new(launches.len() as u32);
        self.group.placement.lds = LdsChunk::UNCOUNTED;
        for (wave, launch) in self.waves.iter_mut().zip(launches) {
            self.group.extent.move_to(launch, 0);
            wave.start(&launch.kernel.functions[0], Active::new(1));
            self.group.placement.lds.handle(LdsEvent::WavesStarted(1));
        }
    }

    /// Runs wave `index` until it stops, if it can run at all. Returns whether it could.
    #[inline(always)]
    pub(crate) fn run_wave<S: Simd, M: Memory>(
        &mut self,
        simd: S,
        launch: &Launch<'_>,
        index: usize,
        memory: &mut M,
    ) -> Result<bool, LaneFault> {
        let wave = &mut self.waves[index];
        if !self.group.lets_run(wave, index as u32) {
            return Ok(false);
        }
        let ((lds, registers, stack), Workgroup { extent, barrier, .. }) =
            (divide(self.storage, launch, index), &mut *self.group);
        wave.run(simd, Context { launch, extent, barrier, index: index as u32, registers, stack, lds }, memory)?;
        self.group.note_stop(wave, index as u32);
        Ok(true)
    }

    /// Says where a fault of wave `index` happened.
    #[cold]
    pub(crate) fn locate(&mut self, launch: &Launch<'_>, index: usize, fault: LaneFault) -> Fault {
        let extent = self.group.extent;
        let workitem = extent.workitem(index as u32 * launch.kernel.wave_size.lanes() + fault.lane as u32);
        Fault { kind: fault.kind, backtrace: self.backtrace(launch, index), workgroup: extent.id, workitem }
    }

    /// The next instruction of wave `index`, and the calls that led there.
    pub fn backtrace(&mut self, launch: &Launch<'_>, index: usize) -> Backtrace {
        let frames = self.waves[index].frames(&launch.kernel, divide(self.storage, launch, index).1);
        // A caller has already moved past its call.
        let pcs = frames.enumerate().map(|(depth, frame)| frame.pc.saturating_sub((depth > 0).into()));
        pcs.take(Backtrace::new().capacity()).collect()
    }

    /// Hashes the waves and their registers.
    pub(crate) fn fingerprint_waves(&mut self, launch: &Launch<'_>, hasher: &mut impl Hasher) {
        self.group.barrier.hash(hasher);
        for (index, wave) in self.waves.iter().enumerate().filter(|(_, wave)| wave.state() != WaveState::Finished) {
            wave.fingerprint(&launch.kernel, divide(self.storage, launch, index).1, hasher);
        }
    }

    /// The same, with only the lanes that have gone round a loop.
    pub(crate) fn fingerprint_looping(&mut self, launch: &Launch<'_>, hasher: &mut impl Hasher) {
        self.group.barrier.hash(hasher);
        for (index, wave) in self.waves.iter().enumerate().filter(|(_, wave)| wave.state() != WaveState::Finished) {
            wave.fingerprint_looping(launch, divide(self.storage, launch, index).1, hasher);
        }
    }

    /// Hashes the LDS and the private stacks.
    pub(crate) fn fingerprint_memory(&mut self, launch: &Launch<'_>, hasher: &mut impl Hasher) {
        hasher.write(divide(self.storage, launch, 0).0);
        for (index, wave) in self.waves.iter().enumerate() {
            let stack = divide(self.storage, launch, index).2;
            hasher.write(Stack::new(stack, launch.kernel.wave_size, wave.frame.stack_top).in_use());
        }
    }
}

/// The LDS, and the registers and stack of wave `index`.
#[inline(always)]
fn divide<'a>(
    storage: &'a mut [Chunk],
    launch: &Launch<'_>,
    index: usize,
) -> (&'a mut [u8], &'a mut [Chunk], &'a mut [Chunk]) {
    let layout = &launch.slot;
    let (lds, waves) = layout.divide_lds(storage);
    let (registers, stack, _) =
        layout.divide_wave(&mut waves[index * (layout.register_chunks + layout.stack_chunks)..]);
    (lds, registers, stack)
}
