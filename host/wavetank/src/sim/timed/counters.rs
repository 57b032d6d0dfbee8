//! A timed run's counts, summed over the launch and named for people and for JSON.

use serde::Serialize;
use wavetank_core::kernel::{Instruction, Kernel, Segment};
use wavetank_core::timed::{Stall, Tally, Traffic};

use super::Timing;
use crate::sim::Program;

/// Cycles in which waves did not issue, by what they waited for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct StallCycles {
    /// An access to global or private memory.
    pub memory: u64,
    /// An access to LDS.
    pub lds: u64,
    /// A wait or cache instruction of a fence or an atomic.
    pub fence: u64,
    /// The rest of the workgroup.
    pub barrier: u64,
    /// Their SIMD, which other waves had.
    pub issue: u64,
    /// The result of arithmetic.
    pub dependency: u64,
}

impl StallCycles {
    /// What each is called, in the order of [`Self::all`].
    pub const NAMES: [&str; 6] = ["memory", "LDS", "fence", "barrier", "SIMD busy", "dependency"];

    /// The cycles of each.
    pub fn all(&self) -> [u64; 6] {
        [self.memory, self.lds, self.fence, self.barrier, self.issue, self.dependency]
    }

    /// The name and the cycles of the largest.
    pub fn largest(&self) -> (&'static str, u64) {
        Self::NAMES.into_iter().zip(self.all()).max_by_key(|&(_, cycles)| cycles).unwrap_or_default()
    }

    /// Their sum.
    pub fn total(&self) -> u64 {
        self.all().iter().sum()
    }

    /// Counts `cycles` for which instruction `pc` is blamed.
    pub fn add(&mut self, kernel: &Kernel<'_>, pc: usize, why: Stall, cycles: u64) {
        *match (why, kernel.code[pc]) {
            (Stall::Barrier, _) => &mut self.barrier,
            (Stall::Issue, _) => &mut self.issue,
            (Stall::Fence, _) | (_, Instruction::Fence { .. } | Instruction::Explicit { .. }) => &mut self.fence,
            (_, Instruction::Access { index }) => match kernel.accesses[index as usize].segment {
                Segment::Group | Segment::Gds => &mut self.lds,
                _ => &mut self.memory,
            },
            _ => &mut self.dependency,
        } += cycles;
    }
}

/// What some instructions did, summed over waves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Counters {
    /// The cycles in which waves issued them.
    pub issue_cycles: u64,
    /// Those for which they occupied vector ALUs.
    pub vector_cycles: u64,
    /// Those of `vector_cycles`, each counted once for every active lane.
    pub vector_lane_cycles: u64,
    /// The cycles for which they occupied scalar ALUs.
    pub scalar_cycles: u64,
    /// The cycles that they kept waves waiting.
    pub stall_cycles: StallCycles,
    /// Memory instructions of any segment.
    pub accesses: u64,
    /// The cycles from issue to completion of those.
    pub access_cycles: u64,
    /// The pieces of vector memory that they touched.
    pub requests: u64,
    /// Those that would not have been needed if the lanes' bytes lay side by side.
    pub uncoalesced_requests: u64,
    /// The cycles for which they held LDS banks.
    pub lds_cycles: u64,
    /// Those of them that bank conflicts added.
    pub lds_conflict_cycles: u64,
    /// The cycles that global atomics waited for each other.
    pub atomic_contention_cycles: u64,
}

impl Counters {
    /// Counts instruction `pc` of a run.
    pub fn add(&mut self, timing: &Timing, kernel: &Kernel<'_>, pc: usize) {
        let (tally @ Tally { runs, lanes, .. }, weight) = (timing.tallies[pc], timing.weights[pc]);
        self.issue_cycles += runs * u64::from(weight.issue);
        self.vector_cycles += runs * u64::from(weight.vector);
        self.vector_lane_cycles += lanes * u64::from(weight.vector);
        self.scalar_cycles += runs * u64::from(weight.scalar);
        Stall::ALL
            .into_iter()
            .zip(tally.stalls)
            .for_each(|(why, cycles)| self.stall_cycles.add(kernel, pc, why, cycles));
        self.accesses += if tally.latency > 0 { runs } else { 0 };
        self.access_cycles += tally.latency;
        self.requests += tally.requests;
        self.uncoalesced_requests += tally.requests - tally.least_requests;
        self.lds_cycles += tally.lds_cycles;
        self.lds_conflict_cycles += tally.conflict_cycles;
        self.atomic_contention_cycles += tally.contention_cycles;
    }
}

/// What reached the caches of one level, or memory.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct LevelCounters {
    /// The level's name.
    pub name: String,
    /// Its counts.
    #[serde(flatten)]
    pub traffic: Traffic,
}

/// The keys that a timed run adds to its JSON.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    /// See [`Timing::cycles`].
    pub cycles: u64,
    /// See [`Timing::device_seconds`].
    pub device_seconds: f64,
    /// What the device's figures have been compared with; nothing, if it is uncalibrated.
    pub calibration: Option<String>,
    /// See [`Timing::residency`].
    pub occupancy: super::Residency,
    /// The counts.
    pub counters: LaunchCounters,
}

/// The counts of a whole launch.
#[derive(Clone, Debug, Serialize)]
pub struct LaunchCounters {
    /// See [`Timing::launch_cycles`].
    pub launch_cycles: u64,
    /// The waves that ran.
    pub waves: u64,
    /// The sum of their lifetimes.
    pub wave_cycles: u64,
    /// Those of all instructions.
    #[serde(flatten)]
    pub instructions: Counters,
    /// The vector caches from the nearest, the last-level cache if there is one, and memory.
    pub levels: Vec<LevelCounters>,
    /// The scalar caches.
    pub scalar_cache: LevelCounters,
    /// Translations that missed.
    pub tlb_misses: u64,
}

impl Timing {
    /// The run of `program` in short.
    pub fn summary(&self, program: &Program) -> Summary {
        let (kernel, totals, mut instructions) = (program.kernel(), &self.totals, Counters::default());
        (0..self.tallies.len()).for_each(|pc| instructions.add(self, &kernel, pc));
        let names = program.machine().levels.iter().map(|level| level.name.as_str()).chain(["last level"]);
        let caches = names.zip(totals.caches).take(self.caches.len());
        let levels = caches
            .chain([("memory", totals.memory)])
            .map(|(name, traffic)| LevelCounters { name: name.into(), traffic });
        Summary {
            cycles: self.cycles,
            device_seconds: self.device_seconds,
            calibration: program.device().config().timing.calibration.clone(),
            occupancy: self.residency,
            counters: LaunchCounters {
                launch_cycles: self.launch_cycles,
                waves: totals.waves,
                wave_cycles: totals.wave_cycles,
                instructions,
                levels: levels.collect(),
                scalar_cache: LevelCounters { name: "scalar".into(), traffic: totals.scalar_cache },
                tlb_misses: totals.tlb.misses,
            },
        }
    }
}
