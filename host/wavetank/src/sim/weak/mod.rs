//! Weak mode: a launch on the model of the device's queues and caches, with a seed that picks every step.

mod tables;

use wavetank_core::dispatch::Unit;
use wavetank_core::fast::Stop;
use wavetank_core::hierarchy::{self, Listener, Stale};
use wavetank_core::kernel::Chunk;
use wavetank_core::plugin::MAX_LEVELS;
use wavetank_core::weak::{Hardware, Options, Plan, Progress, Run};

use super::{DeviceMemory, Dispatch, Ending, Outcome, Program, RunOptions, Stage, Standstill, Witness};
use crate::{Error, Result};
pub use tables::Tables;

/// The turns between two looks at the limit on steps.
const TURNS: u32 = 1 << 12;
/// The most address space that a run reserves. It is a constant so that a seed means the same on every host.
const MAX_STORAGE: u64 = 8 << 30;

impl Program {
    /// Runs `dispatch` in weak mode, on one thread. What the kernel does wrong is in the outcome; an error is bad
    /// input.
    pub fn run_weak(
        &self,
        dispatch: &Dispatch,
        memory: &mut DeviceMemory,
        options: &RunOptions<'_>,
        schedule: Options<'_>,
        listener: &mut dyn Listener,
    ) -> Result<Outcome> {
        let mut stale_spin = None;
        let mut outcome =
            self.drive(dispatch, memory, |stage| run(stage, options, schedule, listener, &mut stale_spin))?;
        let finding = stale_spin.map(|stale| Witness::new(self, dispatch, memory).stale_spin(&stale));
        outcome.findings.splice(..0, finding);
        Ok(outcome)
    }

    /// The device, as the core's model takes it.
    pub fn hardware(&self) -> Hardware<'_> {
        let (mut cache_bytes, mut line_bytes) = ([0; MAX_LEVELS], 0);
        for (bytes, (_, cache)) in cache_bytes.iter_mut().zip(self.device().caches()) {
            (*bytes, line_bytes) = (cache.size.bytes(), cache.line.bytes().max(line_bytes));
        }
        Hardware {
            machine: self.machine(),
            shape: *self.shape(),
            topology: self.device().topology(),
            cache_bytes,
            line_bytes,
        }
    }
}

impl<'a> Stage<'a> {
    /// The launch, with the waits and cache instructions that the model acts on.
    pub fn legalized(&self) -> hierarchy::Program<'a> {
        hierarchy::Program {
            launch: self.launch,
            sequences: self.program.sequences(),
            explicit: self.program.explicit(),
        }
    }
}

fn run(
    stage: &Stage<'_>,
    options: &RunOptions<'_>,
    mut schedule: Options<'_>,
    listener: &mut dyn Listener,
    stale_spin: &mut Option<Stale>,
) -> Result<Ending> {
    let no_room =
        || Error::new("the host has no room for the registers and stacks of the workgroups that must run at once");
    let (program, workgroups) = (stage.legalized(), stage.launch.grid().workgroup_count());
    let slot_bytes = (stage.launch.slot_layout().chunks() as u64).saturating_mul(size_of::<Chunk>() as u64);
    schedule.room.workgroups = (MAX_STORAGE / slot_bytes).min(schedule.room.workgroups.into()) as u32;
    let plan = Plan::new(stage.program.hardware(), &program, &stage.space, schedule);
    let (mut tables, mut units) = (Tables::new(plan.sizes()).ok_or_else(no_room)?, vec![Unit::default(); plan.units()]);
    let mut run = Run::new(&plan, tables.lend(), &mut units, stage.space, options.simd.level());
    let standstill = |run: &mut Run<'_>| {
        let (dispatcher, running) = run.residents();
        Standstill::of(&stage.launch, dispatcher, running)
    };
    loop {
        match run.step(TURNS, listener) {
            Ok(Progress::Running) => {}
            Ok(Progress::StaleSpin(stale)) => *stale_spin = Some(stale),
            Ok(Progress::Finished) => return Ok(Ending::Finished),
            Ok(Progress::Deadlock) => return Ok(Ending::Deadlock(standstill(&mut run))),
            Err(Stop::Fault(fault)) => return Ok(Ending::Fault(fault)),
            Err(Stop::OutOfSlots) => return Err(no_room()),
        }
        if options.stops_after(run.steps()) {
            run.settle(listener);
            return Ok(Ending::Limit { steps: run.steps(), waves: standstill(&mut run) });
        }
        if let Some(progress) = options.progress {
            progress(run.residents().0.retired(), workgroups);
        }
    }
}
