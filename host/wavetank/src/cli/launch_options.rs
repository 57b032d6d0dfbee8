//! The options that describe a launch, each of which overrides its key in a launch file.

use std::num::NonZeroUsize;

use clap::Args;
use wavetank::launch::{Entry, Extent, Grid, Launch, Mode, Save, Value};

const ARG_HELP: &str = "\
One argument of the kernel; give it once for each, in order
  u32:5  f32:1.5  f32x4:1,2,3,4    a number or a vector (bool, i8 to u64, f16, bf16, f32, f64)
  f32[1024]  f32[32,32]            a zeroed buffer
  f32[1024]:1.5  u32[3]:7,8,9      a buffer of one value, or of these
  u32[1024]:iota                   a buffer of 0, 1, 2, ...
  in.npy                           a buffer from a NumPy file
  local:BYTES                      a pointer to LDS
  null  bytes:0a000000             a null pointer; bytes of any type";

#[derive(Args)]
#[command(next_help_heading = "Launch")]
pub struct LaunchOptions {
    /// Work-items in all [default: one workgroup of a given size, or else the length of the first buffer]
    #[arg(long, value_name = "X[,Y,Z]")]
    grid: Option<Extent>,
    /// The grid in workgroups
    #[arg(long, value_name = "X[,Y,Z]", conflicts_with = "grid")]
    groups: Option<Extent>,
    /// Work-items per workgroup [default: what the kernel requires, or else up to 256]
    #[arg(long, value_name = "X[,Y,Z]")]
    block: Option<Extent>,
    #[arg(long = "arg", short, value_name = "SPEC", help = ARG_HELP)]
    arguments: Vec<Value>,
    /// Dynamic LDS for each workgroup
    #[arg(long, value_name = "BYTES")]
    lds: Option<u32>,
    /// Launch cooperatively, so that the kernel can synchronise its grid
    #[arg(long)]
    cooperative: bool,
    /// Write argument N (from 0), or a launch file's named buffer, after the run
    #[arg(long = "save", value_name = "N=FILE.npy")]
    saves: Vec<Save>,
    /// The memory system: fast (flat), weak (caches that go stale) or timed (counts cycles) [default: fast]
    #[arg(long)]
    mode: Option<Mode>,
    /// What picks the schedule in weak mode [default: 1]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Host threads [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Stop, with exit status 3, after about this many instructions of whole waves
    #[arg(long, value_name = "N")]
    max_steps: Option<u64>,
}

impl LaunchOptions {
    /// `launch`, with what these options say in place of what it says.
    pub fn apply(self, launch: Launch) -> Launch {
        fn or<T>(given: Vec<T>, otherwise: Vec<T>) -> Vec<T> {
            if given.is_empty() { otherwise } else { given }
        }
        Launch {
            grid: self.grid.map(Grid::WorkItems).or(self.groups.map(Grid::Workgroups)).or(launch.grid),
            block: self.block.or(launch.block),
            arguments: or(self.arguments.into_iter().map(Entry::from).collect(), launch.arguments),
            lds: self.lds.or(launch.lds),
            cooperative: self.cooperative || launch.cooperative,
            saves: or(self.saves, launch.saves),
            mode: self.mode.or(launch.mode),
            seed: self.seed.or(launch.seed),
            threads: self.threads.or(launch.threads),
            max_steps: self.max_steps.or(launch.max_steps),
            ..launch
        }
    }
}
