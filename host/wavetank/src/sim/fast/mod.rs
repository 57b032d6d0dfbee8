//! Fast mode on the host's threads.

mod ganged;
mod observed;
mod slots;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use wavetank_core::dispatch::{Dispatcher, Unit};
use wavetank_core::fast::{Coordinator, Next, Stop, Worker};
use wavetank_core::memory::{AddressSpace, Overread};

use super::{DeviceMemory, Dispatch, Ending, Outcome, Program, RunOptions, Stage, Standstill, Witness};
use crate::report::Finding;
use crate::{Error, Result};
pub(super) use ganged::Ganged;
use slots::GrowingSlots;

/// Starting a thread costs about as much as this many instructions, so a launch that is sure to run more starts
/// its threads at once.
const WORTH_A_THREAD: u64 = 50_000;
/// Any other launch starts them when it has lasted this long.
const PATIENCE: Duration = Duration::from_micros(200);

impl Program {
    /// Runs `dispatch` in fast mode. What the kernel does wrong is in the outcome; an error is bad input.
    pub fn run(&self, dispatch: &Dispatch, memory: &mut DeviceMemory, options: &RunOptions<'_>) -> Result<Outcome> {
        self.fastest_for(dispatch).drive(dispatch, memory, |stage| run(stage, options, None))
    }

    /// As [`Self::run`], but a load from the padding after a buffer reads zeros and goes on, as it would on a device.
    /// Such loads are given apart, as they do not stop the launch.
    pub fn run_forgiving(
        &self,
        dispatch: &Dispatch,
        memory: &mut DeviceMemory,
        options: &RunOptions<'_>,
    ) -> Result<(Outcome, Vec<Finding>)> {
        let (program, mut overreads) = (self.fastest_for(dispatch), Vec::new());
        let outcome = program.drive(dispatch, memory, |stage| run(stage, options, Some(&mut overreads)))?;
        overreads.sort_by_key(|overread| (overread.pc, overread.access.address));
        let word = |Overread { pc, access }| {
            let finding = Witness::new(program, dispatch, memory).overrun(access, access.address);
            Finding { places: program.trace(&[pc]), ..finding }
                .note("it stays in the padding that hides it on a device, so it read zeros and the launch went on")
        };
        Ok((outcome, overreads.into_iter().map(word).collect()))
    }
}

fn run(stage: &Stage<'_>, options: &RunOptions<'_>, overreads: Option<&mut Vec<Overread>>) -> Result<Ending> {
    let (shape, launch) = (stage.program.shape(), &stage.launch);
    let mut units = vec![Unit::default(); Dispatcher::units_needed(shape, launch)];
    let dispatcher = Dispatcher::new(shape, launch, &mut units);
    let workgroups = dispatcher.undispatched();
    let threads = (options.threads.get() as u64).min(workgroups).min(dispatcher.capacity()) as u32;

    let contended: Vec<_>;
    let mut space = stage.space;
    if threads > 1 {
        contended = space.regions.iter().map(|region| region.contended()).collect();
        space = AddressSpace { regions: &contended, gds: space.gds.contended() };
    }
    let coordinator = Mutex::new(Coordinator::new(dispatcher, threads));
    let forgiving = overreads.is_some();
    let crew = Crew { forgiving, stage, space, options, workgroups, coordinator, stopped: AtomicBool::new(false) };
    let shares = crew.work_on(threads);
    if let Some(overreads) = overreads {
        overreads.extend(shares.iter().flat_map(|share| &share.overreads));
    }
    crew.ending(shares)
}

fn out_of_slots() -> Error {
    Error::new("the host has no room for the registers and stacks of the workgroups that must run at once")
}

/// What the threads of one launch share.
struct Crew<'a> {
    stage: &'a Stage<'a>,
    space: AddressSpace<'a>,
    options: &'a RunOptions<'a>,
    forgiving: bool,
    workgroups: u64,
    coordinator: Mutex<Coordinator<'a>>,
    stopped: AtomicBool,
}

/// What one thread leaves behind.
struct Share {
    slots: GrowingSlots,
    /// Why it stopped the others, if it did.
    halt: Option<Halt>,
    overreads: Vec<Overread>,
}

enum Halt {
    Stop(Stop),
    Deadlock,
    Limit,
}

impl<'a> Crew<'a> {
    /// Runs the launch on this thread, and on more if it lasts.
    fn work_on(&self, threads: u32) -> Vec<Share> {
        let waves = self.workgroups.saturating_mul(self.stage.launch.slot_layout().waves as u64);
        let is_large = waves.saturating_mul(self.stage.launch.kernel().code.len() as u64) >= WORTH_A_THREAD;
        let start = Instant::now();
        thread::scope(|scope| {
            let (mut helpers, mut unstarted) = (Vec::new(), threads - 1);
            let own = self.work(|| {
                while unstarted > 0 && (is_large || start.elapsed() > PATIENCE) {
                    unstarted -= 1;
                    match thread::Builder::new().spawn_scoped(scope, || self.work(|| {})) {
                        Ok(helper) => helpers.push(helper),
                        Err(_) => self.coordinator().dismiss_worker(),
                    }
                }
            });
            let joined = helpers
                .into_iter()
                .map(|helper| helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            joined.chain([own]).collect()
        })
    }

    /// One thread's part, which calls `each_round` before it runs any waves.
    fn work(&self, mut each_round: impl FnMut()) -> Share {
        let launch = &self.stage.launch;
        let mut slots = GrowingSlots::new(launch);
        let mut worker = Worker::new(launch, self.space, self.options.simd.level());
        if self.forgiving {
            worker.forgive_overreads();
        }
        let _alarm = StopOnPanic(&self.stopped);
        let halt = loop {
            let mut coordinator = self.coordinator();
            let next = worker.report(&mut coordinator);
            let (steps, retired) = (coordinator.steps(), coordinator.dispatcher().retired());
            drop(coordinator);
            match next {
                Next::Done => break None,
                Next::Deadlock => break Some(Halt::Deadlock),
                _ if self.stopped.load(Relaxed) => break None,
                _ if self.options.stops_after(steps) => break Some(Halt::Limit),
                Next::Yield => thread::yield_now(),
                Next::Run => {}
            }
            if let Some(progress) = self.options.progress {
                progress(retired, self.workgroups);
            }
            each_round();
            if let Err(stop) = worker.run(&mut slots) {
                break Some(Halt::Stop(stop));
            }
        };
        self.stopped.fetch_or(halt.is_some(), Relaxed);
        Share { slots, halt, overreads: worker.overreads().into() }
    }

    fn coordinator(&self) -> MutexGuard<'_, Coordinator<'a>> {
        self.coordinator.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn ending(&self, mut shares: Vec<Share>) -> Result<Ending> {
        // Of several faults, the one that a single thread would most likely have met first.
        let halt = shares.iter_mut().filter_map(|share| share.halt.take()).min_by_key(|halt| match halt {
            Halt::Stop(Stop::Fault(fault)) => (0, [2, 1, 0].map(|axis| fault.workgroup[axis])),
            Halt::Stop(Stop::OutOfSlots) => (1, [0; 3]),
            Halt::Deadlock => (2, [0; 3]),
            Halt::Limit => (3, [0; 3]),
        });
        let coordinator = self.coordinator();
        let running = shares.iter_mut().flat_map(|share| share.slots.running());
        let standstill = || Standstill::of(&self.stage.launch, coordinator.dispatcher(), running);
        match halt {
            None => Ok(Ending::Finished),
            Some(Halt::Stop(Stop::Fault(fault))) => Ok(Ending::Fault(fault)),
            Some(Halt::Stop(Stop::OutOfSlots)) => Err(out_of_slots()),
            Some(Halt::Deadlock) => Ok(Ending::Deadlock(standstill())),
            Some(Halt::Limit) => Ok(Ending::Limit { steps: coordinator.steps(), waves: standstill() }),
        }
    }
}

/// Keeps the other threads from waiting for ever for one that has panicked.
struct StopOnPanic<'a>(&'a AtomicBool);

impl Drop for StopOnPanic<'_> {
    fn drop(&mut self) {
        self.0.fetch_or(thread::panicking(), Relaxed);
    }
}
