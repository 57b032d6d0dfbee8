//! Fast mode on one thread, with an observer.

use wavetank_core::dispatch::{Dispatcher, Unit};
use wavetank_core::fast::{Coordinator, Next, Stop, Worker};
use wavetank_core::observe::Observer;

use super::out_of_slots;
use super::slots::GrowingSlots;
use crate::Result;
use crate::sim::{Ending, RunOptions, Stage, Standstill};

impl Stage<'_> {
    /// Runs the launch under `observer` until it ends or `gives_up`, which counts as finishing. Returns how it ended,
    /// and after how many instructions.
    pub fn observe<O: Observer>(
        &self,
        options: &RunOptions<'_>,
        observer: &mut O,
        gives_up: impl Fn(&O) -> bool,
    ) -> Result<(Ending, u64)> {
        let (shape, launch) = (self.program.shape(), &self.launch);
        let mut units = vec![Unit::default(); Dispatcher::units_needed(shape, launch)];
        let mut coordinator = Coordinator::new(Dispatcher::new(shape, launch, &mut units), 1);
        let mut worker = Worker::new(launch, self.space, options.simd.level());
        let mut slots = GrowingSlots::new(launch);
        loop {
            let (next, steps) = (worker.report(&mut coordinator), coordinator.steps());
            let mut standstill = || Standstill::of(launch, coordinator.dispatcher(), slots.running());
            let ending = match next {
                _ if gives_up(observer) => Ending::Finished,
                Next::Done => Ending::Finished,
                Next::Deadlock => Ending::Deadlock(standstill()),
                _ if options.stops_after(steps) => Ending::Limit { steps, waves: standstill() },
                Next::Run | Next::Yield => {
                    if let Some(progress) = options.progress {
                        progress(coordinator.dispatcher().retired(), launch.grid().workgroup_count());
                    }
                    match worker.run_observed(&mut slots, observer) {
                        Ok(()) => continue,
                        Err(Stop::Fault(fault)) => Ending::Fault(fault),
                        Err(Stop::OutOfSlots) => return Err(out_of_slots()),
                    }
                }
            };
            return Ok((ending, steps));
        }
    }
}
