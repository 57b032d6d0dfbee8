//! A timed run, explained: what held the launch back, and which source lines did.

mod load;
mod page;
mod recorder;
mod trace;
pub mod words;

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::Result;
use crate::report::{Place, Quotes};
use crate::sim::{Counters, DeviceMemory, Dispatch, Outcome, Program, RunOptions, Summary, Timing};
pub use load::Load;
pub use page::page;
pub use recorder::{BankConflict, MAX_SPANS};
use recorder::{Recorder, Timeline};
pub use trace::write_trace;

/// Debug information can name any file, and a page is made to be passed on. So only files named like source are quoted.
const SOURCE_EXTENSIONS: &str = "c cc cl clcpp cpp cu cuh cxx h hh hip hpp hxx inc inl ll llir mlir py rs";

/// One launch on one device.
#[derive(Debug, Serialize)]
pub struct Profile {
    /// The device's name.
    #[serde(skip)]
    pub device: String,
    /// Its time and counts.
    #[serde(flatten)]
    pub summary: Summary,
    /// The share of the wave slots that held a wave, on the compute units that it used.
    pub achieved_occupancy: f64,
    /// The share of the lanes that were active in vector arithmetic, if there was any.
    pub lane_utilisation: Option<f64>,
    /// The compute units that it used, and those that the device has.
    pub compute_units: [u64; 2],
    /// Whether its buffers started in the last-level cache.
    pub warm: bool,
    /// How busy each resource was, busiest first.
    pub loads: Vec<Load>,
    /// The source lines that ran, in the order of their files.
    pub lines: Vec<Line>,
    #[serde(skip)]
    timeline: Option<Timeline>,
}

/// What one line of source did.
#[derive(Debug, Serialize)]
pub struct Line {
    /// The line, with no column.
    pub place: Place,
    /// The counts of its instructions.
    #[serde(flatten)]
    pub counters: Counters,
    /// The worst bank conflict of each of its instructions, without repeats, worst first.
    pub conflicts: Vec<BankConflict>,
}

impl Profile {
    /// Runs `dispatch` in timed mode. There is a profile if every workgroup ended; it has a timeline if `traced`.
    pub fn take(
        program: &Program,
        dispatch: &Dispatch,
        memory: &mut DeviceMemory,
        options: &RunOptions<'_>,
        traced: bool,
    ) -> Result<(Outcome, Option<Self>)> {
        let mut recorder = Recorder::new(traced);
        let (outcome, timing) = program.run_timed(dispatch, memory, options, Some(&mut recorder))?;
        Ok((outcome, timing.map(|timing| Self::new(program, &timing, recorder))))
    }

    fn new(program: &Program, timing: &Timing, mut recorder: Recorder) -> Self {
        let (kernel, summary, config) = (program.kernel(), timing.summary(program), program.device().config());
        let (lines, line_of) = lines(program, timing, &mut recorder);
        let Counters { vector_cycles, vector_lane_cycles, .. } = summary.counters.instructions;
        let slots = timing.compute_units * u64::from(config.compute_unit.simds * config.compute_unit.waves_per_simd);
        let all_lanes = vector_cycles as f64 * f64::from(kernel.wave_size.lanes());
        Self {
            device: program.device().name().into(),
            achieved_occupancy: timing.totals.wave_cycles as f64 / (slots as f64 * timing.totals.cycles.max(1) as f64),
            lane_utilisation: (vector_cycles > 0).then(|| vector_lane_cycles as f64 / all_lanes),
            compute_units: [
                timing.compute_units,
                (config.topology.dies * config.topology.compute_units_per_die).into(),
            ],
            warm: timing.parameters.warm,
            loads: load::of(timing, &summary),
            timeline: recorder.timeline(program, timing, &line_of),
            summary,
            lines,
        }
    }

    /// The lines for which `measure` is above zero, highest first.
    pub fn worst(&self, measure: impl Fn(&Counters) -> u64) -> Vec<&Line> {
        let mut lines: Vec<_> = self.lines.iter().filter(|line| measure(&line.counters) > 0).collect();
        lines.sort_by_key(|line| std::cmp::Reverse(measure(&line.counters)));
        lines
    }

    /// Whether its timeline ends early, at [`MAX_SPANS`].
    pub fn is_trace_cut(&self) -> bool {
        self.timeline.as_ref().is_some_and(|timeline| timeline.spans.len() >= MAX_SPANS)
    }
}

/// The source files that `profiles` refer to.
pub fn sources(profiles: &[Profile]) -> Quotes {
    let mut quotes = Quotes::default();
    for Line { place: Place { file, .. }, .. } in profiles.iter().flat_map(|profile| &profile.lines) {
        let extension = file.extension().unwrap_or_default();
        if SOURCE_EXTENSIONS.split(' ').any(|known| extension.eq_ignore_ascii_case(known)) {
            quotes.add(file);
        }
    }
    quotes
}

/// The lines that ran, and for each instruction that ran its line among them.
fn lines(program: &Program, timing: &Timing, recorder: &mut Recorder) -> (Vec<Line>, Vec<usize>) {
    let (kernel, mut by_origin) = (program.kernel(), FxHashMap::default());
    let ran = (0..timing.tallies.len()).filter(|&pc| timing.tallies[pc].runs > 0);
    let mut placed: Vec<(Place, usize)> = ran
        .map(|pc| {
            let origins: Vec<_> = program.lowered().origins(pc as u32).collect();
            (by_origin.entry(origins).or_insert_with(|| Place { column: 0, ..program.place(pc as u32) }).clone(), pc)
        })
        .collect();
    placed.sort_by(|(a, _), (b, _)| (&a.file, a.line).cmp(&(&b.file, b.line)));

    let (mut lines, mut line_of) = (Vec::new(), vec![0; timing.tallies.len()]);
    for same in placed.chunk_by(|(a, _), (b, _)| (&a.file, a.line) == (&b.file, b.line)) {
        let mut line = Line { place: same[0].0.clone(), counters: Counters::default(), conflicts: Vec::new() };
        for &(_, pc) in same {
            line.counters.add(timing, &kernel, pc);
            let conflict = recorder.take_conflict(pc as u32);
            line.conflicts.extend(conflict.filter(|new| !line.conflicts.iter().any(|old| old.is_like(new))));
            line_of[pc] = lines.len();
        }
        line.conflicts.sort_by_key(|conflict| std::cmp::Reverse(conflict.cycles));
        lines.push(line);
    }
    (lines, line_of)
}
