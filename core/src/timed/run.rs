//! Dispatches workgroups, and gives each wave its turn when it is due.

use fearless_simd::Simd;
use heapless::Vec;

use super::access::Units;
use super::agenda::Agenda;
use super::caches::Caches;
use super::echo::{Echo, Suspect};
use super::pace::{Pace, Ready};
use super::pipe::{Pipe, Service};
use super::plan::Seat;
use super::turn::{Device, Turn};
use super::{Listener, MAX_CYCLES, MAX_DIES, Plan, Stall, Storage, Totals};
use crate::carve::Carver;
use crate::dispatch::{Dispatcher, Slot, Workgroup};
use crate::fault::Fault;
use crate::launch::Launch;
use crate::memory::{AddressSpace, FlatMemory};
use crate::simd::{Level, with_simd};
use crate::slot_table::SlotTable;
use crate::wave::{WaveEvent, WaveState};

/// The steps in a round, for each resident wave, while waves seem to compute.
const COMPUTING_STEPS: u64 = 1 << 10;
/// The same while some look at a flag.
const POLLING_STEPS: u64 = 1 << 4;
/// The fewest steps in a round.
const MIN_ROUND_STEPS: u64 = 1 << 12;

/// How a run stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// It can go on.
    Running,
    /// Every workgroup has ended.
    Finished,
    /// No workgroup can ever progress.
    Deadlock,
    /// It has reached [`MAX_CYCLES`], or its limit on steps.
    Limit,
}

/// One launch in timed mode.
pub struct Run<'a> {
    device: Device<'a>,
    level: Level,
    groups: SlotTable<'a, Workgroup>,
    /// Workgroup `i` belongs to die `i` modulo their number, and each die dispatches its own.
    dispatchers: Vec<Dispatcher<'a>, MAX_DIES>,
    dispatch_pipes: [Pipe; MAX_DIES],
    agenda: Agenda<'a>,
    /// For each workgroup, the latest cycle at which one of its waves reached a barrier or ended.
    arrivals: &'a mut [u64],
    suspects: &'a mut [Suspect],
    echoes: &'a mut [Echo],
    paces: &'a mut [Pace],
    seats: &'a mut [Seat],
    times: &'a mut [Ready],
    /// The latest cycle at which any wave is due.
    horizon: u64,
    steps: u64,
    /// Counts the rounds in which something happened that other workgroups can tell.
    epoch: u64,
}

impl<'a> Run<'a> {
    /// Starts as many workgroups as fit. Waves use the vector instructions of `level`, which changes no result.
    ///
    /// # Panics
    /// If `storage` lacks the [sizes](Plan::sizes) of `plan`, or has more than [`MAX_WAVES`](super::MAX_WAVES).
    pub fn new(
        plan: Plan<'a>,
        storage: Storage<'a>,
        space: AddressSpace<'a>,
        level: Level,
        listener: Option<&'a mut dyn Listener>,
    ) -> Self {
        let (launch, waves, mut carver) = (&plan.program.launch, storage.waves.len(), Carver(storage.chunks));
        assert!(waves <= super::MAX_WAVES);
        let dies = storage.units.chunks_mut(plan.units_per_die as usize).zip(0..);
        let dispatchers = dies
            .map(|(units, die)| Dispatcher::new(&plan.shape, launch, units).of_die(die, plan.parameters.topology.dies));
        let (caches, units) = (Caches::new(&plan, &mut carver), Units::new(&plan, &mut carver));
        let mut run = Self {
            device: Device { plan, memory: FlatMemory::new(space), caches, units, tallies: storage.tallies, listener },
            level,
            dispatchers: dispatchers.collect(),
            dispatch_pipes: [Pipe::default(); MAX_DIES],
            agenda: Agenda::new(carver.take(Agenda::words(waves))),
            arrivals: carver.take(storage.groups.len()),
            suspects: carver.take(storage.groups.len()),
            echoes: carver.take(waves),
            paces: carver.take(waves),
            seats: carver.take(waves),
            times: carver.take(waves * plan.times_per_wave()),
            groups: SlotTable {
                layout: launch.slot,
                residents: storage.groups,
                waves: storage.waves,
                chunks: carver.0,
            },
            horizon: 0,
            steps: 0,
            epoch: 1,
        };
        run.seats.iter_mut().enumerate().for_each(|(wave, seat)| *seat = plan.seat(wave));
        (0..run.arrivals.len()).for_each(|group| run.dispatch(group, 0));
        run
    }

    /// Runs a round, in which every wave that can has a turn. The time that takes is bounded. It is cut short once
    /// waves have run more than `max_steps` instructions in all.
    pub fn advance(&mut self, max_steps: u64) -> Result<Progress, Fault> {
        let per_wave = if self.device.memory.polled { POLLING_STEPS } else { COMPUTING_STEPS };
        let (steps, horizon) = (self.steps + MIN_ROUND_STEPS.max(per_wave * self.paces.len() as u64), self.horizon);
        (self.device.memory.changed, self.device.memory.polled) = (self.steps == 0, false);
        while let Some((now, wave)) = self.agenda.first() {
            if now >= MAX_CYCLES || self.steps > max_steps {
                return Ok(Progress::Limit);
            } else if self.steps >= steps && now > horizon {
                return Ok(if self.is_stuck() { Progress::Deadlock } else { Progress::Running });
            }
            let group = wave / self.groups.layout.waves;
            if self.groups.residents[group].is_running() {
                with_simd!(self.level, simd => self.take_turn(simd, group, wave, now))?;
            } else {
                self.agenda.set(wave, None);
                self.dispatchers[self.seats[wave].die as usize].retire(self.groups.residents[group].placement);
                self.device.caches.totals.cycles = now;
                self.dispatch(group, now);
            }
        }
        let finished = self.groups.residents.iter().all(|resident| !resident.is_running());
        Ok(if finished { Progress::Finished } else { Progress::Deadlock })
    }

    /// Whether every workgroup has come round to where it was, with nothing changed in between.
    fn is_stuck(&mut self) -> bool {
        if self.device.memory.changed {
            self.epoch += 1;
            return false;
        }
        let (launch, mut all) = (&self.device.plan.program.launch, true);
        for (group, (suspect, echoes)) in
            self.suspects.iter_mut().zip(self.echoes.chunks_mut(launch.slot.waves)).enumerate()
        {
            let mut slot = self.groups.slot(group);
            all &= !slot.group.is_running() || suspect.observe(self.epoch, launch, &mut slot, echoes);
        }
        all
    }

    /// Starts the next workgroup of a die, if it has one, in its vacant place `group`.
    fn dispatch(&mut self, group: usize, now: u64) {
        let (waves, Plan { parameters, program, .. }) = (self.groups.waves_of(group), self.device.plan);
        let die = self.seats[waves.start].die as usize;
        // Other workgroups can tell that one has ended.
        self.device.memory.changed = true;
        let Some(placement) = self.dispatchers[die].dispatch() else { return };
        self.groups.slot(group).start(&program.launch, placement);
        let engines = parameters.topology.shader_engines_per_die;
        let interval = Service(Service::of(parameters.dispatch_interval.into()).0 / u64::from(engines));
        for wave in waves {
            if self.groups.waves[wave].state() != WaveState::Finished {
                self.groups.waves[wave].unit = self.device.plan.unit(wave);
                let begins = self.dispatch_pipes[die].serve(now, interval);
                let started = begins + u64::from(parameters.dispatch_latency);
                self.paces[wave] = Pace { clock: started, cursor: started, started, ..Pace::default() };
                self.device.caches.totals.waves += 1;
                self.schedule(wave, Some(started));
            }
        }
    }

    #[inline(always)]
    fn schedule(&mut self, wave: usize, cycle: Option<u64>) {
        self.horizon = self.horizon.max(cycle.unwrap_or(0));
        self.agenda.set(wave, cycle);
    }

    fn take_turn<S: Simd>(&mut self, simd: S, group: usize, wave: usize, now: u64) -> Result<(), Fault> {
        let (index, plan) = (wave % self.groups.layout.waves, &self.device.plan);
        let (launch, all_counters): (Launch<'_>, _) = (plan.program.launch, plan.machine.all_counters());
        let times = &mut self.times[wave * plan.times_per_wave()..][..plan.times_per_wave()];
        let (registers, reports) = times.split_at_mut(launch.slot.register_chunks + 1);
        let (device, seat, pace) = (&mut self.device, self.seats[wave], self.paces[wave]);
        let mut turn = Turn {
            device,
            wave,
            seat,
            pace,
            registers,
            reports,
            now,
            earliest: now,
            leaves: 0,
            work: [0; 2],
            resumes: 0,
        };

        let mut slot = self.groups.slot(group);
        let (steps, arrived) = (slot.waves[index].steps, slot.group.barrier.arrived());
        slot.waves[index].deadline = u64::MAX;
        slot.waves[index].handle(WaveEvent::Scheduled);
        let outcome = simd.vectorize(
            #[inline(always)]
            || slot.run_wave(simd, &launch, index, &mut turn),
        );
        outcome.map_err(|fault| slot.locate(&launch, index, fault))?;
        self.steps += slot.waves[index].steps - steps;

        let (state, barrier, workgroup) =
            (slot.waves[index].state(), slot.group.barrier, slot.group.placement.workgroup);
        let delay = turn.settle(slot.waves[index].pc().saturating_sub((state == WaveState::AtBarrier).into()));
        let arrival = &mut self.arrivals[group];
        if state != WaveState::Paused || barrier.arrived() != arrived {
            *arrival = (*arrival).max(turn.pace.clock);
        }
        let mut due = (state == WaveState::Paused).then_some(turn.resumes + delay);
        let opens = *arrival + u64::from(turn.device.plan.parameters.barrier_latency);
        if state == WaveState::Finished {
            let reported = turn.reports().drained(all_counters);
            turn.await_result(reported);
            let ended = turn.pace.clock;
            turn.device.caches.totals.wave_cycles += ended - turn.pace.started;
            if let Some(listener) = &mut turn.device.listener {
                listener.lived(wave, workgroup, turn.pace.started..ended);
            }
        }
        self.paces[wave] = turn.pace;
        if !self.groups.residents[group].is_running() {
            due = self.paces[self.groups.waves_of(group)].iter().map(|pace| pace.clock).max();
        }
        self.schedule(wave, due);
        if (arrived | u32::from(state == WaveState::AtBarrier) << index) & !barrier.arrived() != 0 {
            self.open_barrier(group, opens);
        }
        Ok(())
    }

    /// Lets the waves that the barrier of `group` no longer holds go on at cycle `opens`.
    fn open_barrier(&mut self, group: usize, opens: u64) {
        for (wave, index) in self.groups.waves_of(group).zip(0..) {
            let (wavefront, pace) = (&mut self.groups.waves[wave], &mut self.paces[wave]);
            if wavefront.state() == WaveState::AtBarrier && !self.groups.residents[group].barrier.holds(index) {
                wavefront.handle(WaveEvent::BarrierOpened);
                self.device.stall(wave, &mut pace.clock, opens, wavefront.pc() - 1, Stall::Barrier);
                pace.cursor = pace.clock;
                self.schedule(wave, Some(self.paces[wave].clock));
            }
        }
    }

    /// The instructions that waves have run.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// The workgroups that have finished, and those that have not been placed yet.
    pub fn workgroups(&self) -> (u64, u64) {
        let dies = self.dispatchers.iter();
        (dies.clone().map(Dispatcher::retired).sum(), dies.map(Dispatcher::undispatched).sum())
    }

    /// The workgroups that have not ended.
    pub fn running(&mut self) -> impl Iterator<Item = Slot<'_>> {
        self.groups.running()
    }

    /// The counts so far.
    pub fn totals(&self) -> Totals {
        let totals = self.device.caches.totals;
        let now = self.agenda.first().map_or(totals.cycles, |(now, _)| now);
        Totals { cycles: now.max(self.device.caches.drained()), ..totals }
    }
}
