//! Timed mode: the core's timed model, with a config's figures and an estimate of what the hardware would issue.

mod counters;
mod parameters;
mod residency;
mod routes;
mod weights;

use wavetank_core::dispatch::{Unit, Workgroup};
use wavetank_core::launch::Launch;
use wavetank_core::plugin::Part;
use wavetank_core::timed::{self, Listener, MAX_WAVES, Parameters, Plan, Progress, Run, Tally, Totals, Weight};
use wavetank_core::wave::Wavefront;

use super::storage::Storage;
use super::{DeviceMemory, Dispatch, Ending, Outcome, Program, RunOptions, Stage, Standstill};
use crate::{Error, Result};
pub use counters::{Counters, LaunchCounters, LevelCounters, StallCycles, Summary};
pub use residency::{Residency, Scarcity};

/// A run of this many waves leaps about its storage, and is faster with huge pages.
const DENSE_WAVES: usize = 1 << 10;
/// Storage of more chunks than these is mostly stacks that are never touched.
const DENSE_CHUNKS: usize = 1 << 22;

/// The time that a launch took on its device, and where that went.
#[derive(Clone, Debug)]
pub struct Timing {
    /// All of it, in shader cycles.
    pub cycles: u64,
    /// Those of them that any launch takes.
    pub launch_cycles: u64,
    /// `cycles`, at the device's clock.
    pub device_seconds: f64,
    /// How many workgroups fit, and why no more.
    pub residency: Residency,
    /// The compute units that it used.
    pub compute_units: u64,
    /// The caches that it used at each level of `parameters`.
    pub caches: Vec<u64>,
    /// The device's figures.
    pub parameters: Parameters,
    /// What belongs to no instruction.
    pub totals: Totals,
    /// What each instruction was taken to cost.
    pub weights: Vec<Weight>,
    /// What each instruction did.
    pub tallies: Vec<Tally>,
    /// Where each resident wave was: its die, compute unit and SIMD. Filled only for a listener.
    pub places: Vec<[u32; 3]>,
}

impl Program {
    /// Runs `dispatch` in timed mode, on one thread. There is a timing if every workgroup ended.
    pub fn run_timed(
        &self,
        dispatch: &Dispatch,
        memory: &mut DeviceMemory,
        options: &RunOptions<'_>,
        listener: Option<&mut dyn Listener>,
    ) -> Result<(Outcome, Option<Timing>)> {
        let mut timing = None;
        let outcome = self.drive(dispatch, memory, |stage| run(stage, options, listener, &mut timing))?;
        Ok((outcome, timing))
    }
}

fn run(
    stage: &Stage<'_>,
    options: &RunOptions<'_>,
    listener: Option<&mut dyn Listener>,
    timing: &mut Option<Timing>,
) -> Result<Ending> {
    let (program, launch, is_followed) = (stage.program, &stage.launch, listener.is_some());
    let footprint = stage.space.regions.iter().map(|region| region.addresses().end - region.addresses().start).sum();
    let parameters = parameters::of(program, footprint);
    let residency = Residency::of(program, &launch.slot_layout());
    let routes = routes::choose(program, launch.kernel());
    let weights = weights::estimate(program, launch.kernel(), &routes);
    let plan =
        Plan::new(&parameters, program.machine(), residency.shape(program), stage.legalized(), &weights, &routes);

    let sizes = plan.sizes();
    let mut chunks = Storage::of_chunks(sizes.chunks).filter(|_| sizes.waves <= MAX_WAVES).ok_or_else(|| {
        Error::new(format!("the host has no room for the {} waves that the device runs at once", sizes.waves))
    })?;
    if sizes.chunks <= DENSE_CHUNKS && sizes.waves >= DENSE_WAVES {
        chunks = chunks.dense();
    }
    let (mut units, mut groups) = (vec![Unit::default(); sizes.units], vec![Workgroup::VACANT; sizes.groups]);
    let (mut waves, mut tallies) = (vec![Wavefront::VACANT; sizes.waves], vec![Tally::default(); weights.len()]);
    let storage = timed::Storage {
        units: &mut units,
        groups: &mut groups,
        waves: &mut waves,
        chunks: chunks.chunks_mut(),
        tallies: &mut tallies,
    };
    let listener = listener.map(|listener| listener as &mut dyn Listener);
    let mut run = Run::new(plan, storage, stage.space, options.simd.level(), listener);
    let ending = advance(&mut run, launch, options);
    if !matches!(ending, Ending::Finished) {
        return Ok(ending);
    }

    let (config, totals) = (program.device().config(), run.totals());
    drop(run);
    let launch_cycles = u64::from(config.timing.launch.nanoseconds) * u64::from(config.clock_mhz) / 1000;
    let cycles = launch_cycles + totals.cycles;
    *timing = Some(Timing {
        cycles,
        launch_cycles,
        device_seconds: cycles as f64 / (f64::from(config.clock_mhz) * 1e6),
        residency,
        compute_units: plan.count(Part::ComputeUnit) as u64,
        caches: (0..parameters.caches.len()).map(|level| plan.caches(level) as u64).collect(),
        places: (0..if is_followed { sizes.waves } else { 0 }).map(|wave| plan.place(wave)).collect(),
        parameters,
        totals,
        weights,
        tallies,
    });
    Ok(Ending::Finished)
}

/// Takes `run` to its end, or to its limit.
fn advance(run: &mut Run<'_>, launch: &Launch<'_>, options: &RunOptions<'_>) -> Ending {
    let standstill = |run: &mut Run<'_>| {
        let (retired, undispatched) = run.workgroups();
        Standstill::counting(launch, retired, undispatched, run.running())
    };
    loop {
        match run.advance(options.max_steps.unwrap_or(u64::MAX)) {
            Ok(Progress::Running) if !options.stops_after(run.steps()) => {}
            Ok(Progress::Finished) => return Ending::Finished,
            Ok(Progress::Deadlock) => return Ending::Deadlock(standstill(run)),
            Ok(Progress::Running | Progress::Limit) => {
                return Ending::Limit { steps: run.steps(), waves: standstill(run) };
            }
            Err(fault) => return Ending::Fault(fault),
        }
        if let Some(progress) = options.progress {
            progress(run.workgroups().0, launch.grid().workgroup_count());
        }
    }
}
