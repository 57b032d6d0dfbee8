//! The model, and the one place where transitions are applied.

use super::caches::{Caches, nearer_than};
use super::gate::Gate;
use super::issue::deliver;
use super::queues::{Queues, Stage};
use super::scoreboard::access_at;
use super::{
    CacheId, Event, Line, Listener, Path, Port, Request, RequestId, RequestState, Setup, Storage, Transition, Work,
};
use crate::carve::Carver;
use crate::dispatch::Slot;
use crate::fast::Resident;
use crate::fault::Fault;
use crate::memory::AddressSpace;
use crate::simd::{Level, with_simd};
use crate::slot_table::SlotTable;
use crate::wave::{Registers, WaveEvent, Wavefront};

/// Waves, queues and caches.
pub struct Model<'a> {
    pub(super) groups: SlotTable<'a, Resident>,
    pub(super) queues: Queues<'a>,
    pub(super) caches: Caches<'a>,
    level: Level,
}

/// What a [`Transition::Run`] did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Applied {
    /// The request that the wave queued.
    pub issued: Option<RequestId>,
    /// Whether it invalidated caches.
    pub invalidated: bool,
    /// Whether its workgroup's barrier let waves go.
    pub opened_barrier: bool,
    /// The instructions that it ran.
    pub steps: u32,
}

impl<'a> Model<'a> {
    /// The model whose state is in `storage` and `space`. This changes neither and takes no time to speak of. Waves
    /// use the vector instructions of `level`, which changes no result.
    ///
    /// # Panics
    /// If `storage` lacks the [sizes](Setup::sizes) of `setup`.
    pub fn new(setup: &'a Setup<'a>, storage: Storage<'a>, space: AddressSpace<'a>, level: Level) -> Self {
        let mut carver = Carver(storage.chunks);
        Self {
            queues: Queues::new(setup, storage.ports, storage.requests, &mut carver),
            caches: Caches::new(setup, space, &mut carver),
            groups: SlotTable { layout: setup.slot, residents: storage.groups, waves: storage.waves, chunks: carver.0 },
            level,
        }
    }

    /// Starts a workgroup of one-lane waves in slot `group`, each with its own program and path. The programs must
    /// [share workgroups](super::Program::share_workgroups).
    pub fn start_threads(&mut self, group: u32, threads: &[(u32, Path)]) {
        let (setup, first) = (self.queues.setup, group as usize * self.queues.setup.slot.waves);
        let launches = threads.iter().map(|&(program, _)| &setup.programs[program as usize].launch);
        self.groups.slot(group as usize).start_threads(launches);
        for (port, &(program, path)) in self.queues.ports[first..].iter_mut().zip(threads) {
            *port = Port::VACANT;
            (port.program, port.path) = (program, path);
        }
    }

    /// Says which unit `wave` is to find itself on, should it ask.
    pub(crate) fn set_unit(&mut self, wave: u32, unit: u16) {
        self.groups.waves[wave as usize].unit = unit;
    }

    /// Applies a transition that is enabled. A fault leaves the wave at the instruction that caused it.
    #[inline]
    pub fn apply(&mut self, transition: Transition, listener: &mut dyn Listener) -> Result<Applied, Fault> {
        listener.hear(&Event::Picked(&transition));
        match transition {
            Transition::Start { group, placement } => {
                let launch = &self.queues.setup.programs[0].launch;
                self.groups.slot(group as usize).start(launch, placement);
            }
            Transition::Seat { wave, path } => {
                self.queues.ports[wave as usize] = Port::VACANT;
                self.queues.ports[wave as usize].path = path;
            }
            Transition::Run { wave, issue, steps } => return self.run(wave, issue, steps, listener),
            Transition::Perform { request, lanes, keep } => {
                debug_assert!(
                    lanes & !self.request(request).vector == 0 && self.blockers(request, lanes).next().is_none()
                );
                self.perform(request, lanes, keep, listener);
                self.finish(request, lanes);
            }
            Transition::Share { request } => {
                debug_assert_eq!(self.next_shared(self.request(request).wave), Some(request));
                self.perform_shared(request, listener);
                self.finish(request, self.request(request).shared);
            }
            Transition::Clean { cache, address } | Transition::Evict { cache, address } => {
                match self.caches.lines.find(cache, self.caches.line_of(address)) {
                    Some(slot) if matches!(transition, Transition::Clean { .. }) => self.caches.clean(slot),
                    Some(slot) => self.caches.evict(slot),
                    None => {}
                }
            }
            Transition::Prefetch { path, level, address } => {
                self.caches.fill(self.caches.route(&path, nearer_than(level.into()), address), address);
            }
            Transition::Flush => {
                self.caches.write_back(self.caches.lines.all_slots());
                self.caches.invalidate(self.caches.lines.all_slots());
            }
        }
        Ok(Applied::default())
    }

    #[inline(never)]
    fn run(&mut self, wave: u32, may_issue: bool, steps: u32, listener: &mut dyn Listener) -> Result<Applied, Fault> {
        let (port, (group, index)) = (&mut self.queues.ports[wave as usize], self.groups.locate(wave));
        port.hold = None;
        let program = &self.queues.setup.programs[self.queues.ports[wave as usize].program as usize];
        let (launch, mut slot) = (&program.launch, self.groups.slot(group));
        let (steps_before, arrived) = (slot.waves[index].steps, slot.group.barrier.arrived());
        slot.waves[index].deadline = steps_before + u64::from(steps);
        slot.waves[index].handle(WaveEvent::Scheduled);
        let (queues, caches, applied) = (&mut self.queues, &mut self.caches, Applied::default());
        let mut gate = Gate { queues, caches, listener, program, wave, may_issue, clear: false, applied };
        let outcome = with_simd!(self.level, simd => gate.run(simd, &mut slot, index));
        outcome.map_err(|fault| slot.locate(launch, index, fault))?;

        let steps = (slot.waves[index].steps - steps_before) as u32;
        let opened_barrier = arrived & !slot.group.barrier.arrived() & !(1 << index) != 0;
        let mut applied = Applied { steps, opened_barrier, ..gate.applied };
        if applied.issued.take_if(|&mut id| self.request(id).state() == RequestState::Done).is_some() {
            self.retire(wave);
        }
        Ok(applied)
    }

    #[inline]
    fn finish(&mut self, request: RequestId, lanes: u64) {
        self.queues.performed(request, lanes);
        self.retire(self.request(request).wave);
    }

    #[inline(never)]
    fn retire(&mut self, wave: u32) {
        let launch = &self.queues.setup.programs[self.queues.ports[wave as usize].program as usize].launch;
        let registers = self.groups.registers_mut(wave);
        self.queues.retire(wave, |request, data| match &request.work {
            Work::Access(transfer) if transfer.receivers != 0 => {
                let frame = Registers::new(&launch.kernel, &mut registers[transfer.frame as usize..], launch.constants);
                deliver(access_at(&launch.kernel, transfer.pc), transfer, data, frame);
            }
            _ => {}
        });
    }

    /// What it was made from.
    #[inline]
    pub fn setup(&self) -> &'a Setup<'a> {
        self.queues.setup
    }

    /// A wave.
    #[inline]
    pub fn wave(&self, wave: u32) -> &Wavefront {
        &self.groups.waves[wave as usize]
    }

    /// The instruction whose sequence `wave` is in: its next one, or the access that it has just issued.
    pub fn pc(&self, wave: u32) -> u32 {
        self.wave(wave).pc() - u32::from(self.queues.ports[wave as usize].stage != Stage::Before)
    }

    /// A wave's way to memory.
    #[inline]
    pub fn path(&self, wave: u32) -> Path {
        self.queues.ports[wave as usize].path
    }

    /// The position in the grid of a wave's workgroup, and that of one of its lanes in the workgroup.
    pub fn position(&self, wave: u32, lane: usize) -> ([u32; 3], [u32; 3]) {
        let (group, index) = self.groups.locate(wave);
        let extent = &self.groups.residents[group].group.extent;
        let lanes = self.queues.setup.programs[0].launch.kernel.wave_size.lanes();
        (extent.id, extent.workitem(index as u32 * lanes + lane as u32))
    }

    /// The workgroup in slot `group`.
    #[inline]
    pub fn group(&self, group: u32) -> &Resident {
        &self.groups.residents[group as usize]
    }

    /// Its LDS.
    pub fn lds(&self, group: u32) -> &[u8] {
        self.groups.lds(group as usize)
    }

    /// The LDS that `wave` sees, to be given its first values.
    pub fn lds_mut(&mut self, wave: u32) -> &mut [u8] {
        self.groups.lds_mut(wave)
    }

    /// Every slot, whatever it holds.
    pub fn slots(&mut self) -> impl Iterator<Item = Slot<'_>> {
        self.groups.slots()
    }

    /// Looks at the workgroup in slot `group` with its [`Watch`](crate::fast::Watch).
    pub(crate) fn observe(&mut self, group: u32, epoch: u64) -> bool {
        let (watch, mut slot) = self.groups.watched(group as usize);
        watch.observe(epoch, &self.queues.setup.programs[0].launch, &mut slot)
    }

    /// Whether every wave in slot `group` has ended and every request of theirs has retired.
    #[inline]
    pub fn is_idle(&self, group: u32) -> bool {
        let waves = self.queues.setup.slot.waves as u32;
        !self.group(group).group.is_running()
            && (group * waves..(group + 1) * waves).all(|wave| self.requests(wave).next().is_none())
    }

    /// A place in the pool.
    #[inline]
    pub fn request(&self, id: RequestId) -> &Request {
        self.queues.request(id)
    }

    /// The address of each lane of an access, in the segment that it leads to.
    #[inline]
    pub fn addresses(&self, id: RequestId) -> &[u64] {
        self.queues.payload(id).0
    }

    /// The unretired requests of `wave`, oldest first.
    #[inline]
    pub fn requests(&self, wave: u32) -> impl Iterator<Item = RequestId> {
        self.queues.of_wave(wave)
    }

    /// The last of them.
    #[inline]
    pub fn newest(&self, wave: u32) -> Option<RequestId> {
        self.queues.newest(wave)
    }

    /// No request has ever had an id as high as this.
    #[inline]
    pub fn pool_used(&self) -> u32 {
        self.queues.pool.used
    }

    /// The requests that have yet to take effect.
    pub fn in_flight(&self) -> impl Iterator<Item = RequestId> {
        (0..self.pool_used()).map(RequestId).filter(|&id| self.request(id).state() == RequestState::Queued)
    }

    /// Every cache, nearest level first.
    pub fn caches(&self) -> impl Iterator<Item = CacheId> {
        let counts = self.queues.setup.dimensions.parts.caches.into_iter().take(self.caches.levels);
        counts.zip(0..).flat_map(|(count, level)| (0..count).map(move |index| CacheId { level, index }))
    }

    /// What `cache` holds, in no particular order.
    pub fn lines(&self, cache: CacheId) -> impl Iterator<Item = Line<'_>> {
        self.caches.lines.held(cache)
    }

    /// A count that rises whenever a write changes what workgroups share, and one that does so for LDS.
    #[inline]
    pub fn changes(&self) -> (u64, u64) {
        (self.caches.tally.changes, self.caches.tally.lds_changes)
    }
}
