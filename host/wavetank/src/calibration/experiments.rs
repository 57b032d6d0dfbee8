//! How each published figure was measured.

use super::bench::{Session, Shape};
use crate::Result;
use crate::sim::Summary;

const KIB: u32 = 1 << 10;
const MIB: u32 = 1 << 20;
/// The distance between the links of a chain.
const LINK_BYTES: usize = 128;
const TIMED_LINKS: u32 = 1 << 14;

/// A launch or a few, and the figure that they give.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Experiment {
    /// Cycles for each link of a chain that `kernel` follows through `bytes`.
    Chase { kernel: &'static str, bytes: u32 },
    /// Cycles for 64 reads of the LDS, or with `counter` the conflict cycles among them.
    LdsReads { kernel: &'static str, stride: u32, counter: bool },
    /// Conflict cycles when `lanes` read one bank, or else `all` cycles.
    OneBank { lanes: u32, all: bool },
    /// GB/s of a `kernel` that moves `arrays` of doubles, with two workgroups of `threads` on each compute unit.
    Stream { kernel: &'static str, arrays: u32, threads: u32 },
    /// GB/s of reads, from a set of `bytes`.
    Sweep { kernel: &'static str, bytes: u32 },
    /// Cycles for each 32 lanes that load floats at this stride.
    Strided(u32),
    /// Microseconds for a kernel that moves 64 KiB.
    Tiny,
    /// What comes of copying 2²⁰ doubles.
    Copy(Reading),
    /// Microseconds for this many sums.
    VectorAdd(u32),
    /// Microseconds for a filter.
    Fir { outputs: u32, taps: u32 },
    /// Microseconds to transpose a matrix with this side.
    Transpose(u32),
    /// Microseconds to multiply a vector by a matrix with this side, and then by its transpose.
    Atax(u32),
    /// Microseconds for all pairs of this many bodies.
    Nbody(u32),
    /// Microseconds to multiply matrices with this side.
    Multiply(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reading {
    L2Reads,
    L2Writes,
    L2Misses,
    Microseconds,
}

fn microseconds(summary: Summary) -> f64 {
    summary.device_seconds * 1e6
}

impl Experiment {
    /// Whether it was timed after a run that left its buffers in the last-level cache.
    pub fn is_repeated(self) -> bool {
        use Experiment::*;
        matches!(self, Tiny | VectorAdd(_) | Fir { .. } | Transpose(_) | Atax(_) | Nbody(_) | Multiply(_))
    }

    /// Whether simulating it takes about a second or more.
    pub fn is_slow(self) -> bool {
        match self {
            Self::Chase { bytes, .. } => bytes > 64 * MIB,
            Self::VectorAdd(sums) => sums > 1 << 24,
            Self::Transpose(side) | Self::Nbody(side) => side > 4096,
            Self::Atax(side) | Self::Multiply(side) => side > 1024,
            _ => false,
        }
    }

    pub fn run(self, session: &mut Session<'_>) -> Result<f64> {
        match self {
            Self::Chase { kernel, bytes } => chase(session, kernel, bytes),
            Self::LdsReads { kernel, stride, counter } => lds_reads(session, kernel, stride, counter),
            Self::OneBank { lanes, all } => one_bank(session, lanes, all),
            Self::Stream { kernel, arrays, threads } => stream(session, kernel, arrays, threads),
            Self::Sweep { kernel, bytes } => sweep(session, kernel, bytes),
            Self::Strided(stride) => strided(session, stride),
            Self::Tiny => {
                let buffers = session.zeroed(&[32 * KIB; 2])?;
                session.launch("scale", Shape::linear(16, 256), &buffers, &[]).map(microseconds)
            }
            Self::Copy(reading) => copy(session, reading),
            Self::VectorAdd(sums) => {
                let buffers = session.zeroed(&[4 * sums; 3])?;
                session.launch("vector_add", Shape::linear(sums / 256, 256), &buffers, &[sums]).map(microseconds)
            }
            Self::Fir { outputs, taps } => {
                let buffers = session.zeroed(&[4 * outputs, 4 * taps, 4 * outputs, 4 * taps])?;
                session.launch("fir", Shape::linear(outputs / 256, 256), &buffers, &[taps]).map(microseconds)
            }
            Self::Transpose(side) => {
                let buffers = session.zeroed(&[4 * side * side; 2])?;
                let shape = Shape { groups: [side / 64; 2], block: [16; 2], lds: 16 * KIB };
                session.launch("transpose", shape, &buffers, &[side / 4]).map(microseconds)
            }
            Self::Atax(side) => {
                let (buffers, shape) =
                    (session.zeroed(&[4 * side, 4 * side * side, 4 * side])?, Shape::linear(side.div_ceil(256), 256));
                let kernels = ["clear", "clear", "by_rows", "by_columns"];
                kernels
                    .into_iter()
                    .map(|kernel| session.launch(kernel, shape, &buffers, &[side]).map(microseconds))
                    .sum()
            }
            Self::Nbody(bodies) => {
                let buffers = session.zeroed(&[16 * bodies, 16 * bodies, 16 * 256])?;
                session
                    .launch("nbody", Shape::linear(bodies / 256, 256), &buffers, &[bodies, 50f32.to_bits()])
                    .map(microseconds)
            }
            Self::Multiply(side) => {
                let buffers = session.zeroed(&[4 * side * side, 4 * side * side, 4 * side * side, 16 * 256])?;
                let shape = Shape { groups: [side / 32; 2], block: [8; 2], lds: 0 };
                session.launch("multiply", shape, &buffers, &[side / 4]).map(microseconds)
            }
        }
    }
}

/// What doubling the work adds to `measure`. That is the steady state of a far larger run, with no start and no end.
fn added(mut measure: impl FnMut(u32) -> Result<f64>) -> Result<f64> {
    Ok(measure(2)? - measure(1)?)
}

fn chase(session: &mut Session<'_>, kernel: &str, bytes: u32) -> Result<f64> {
    let (out, chain, links) = (session.buffer(16)?, session.buffer(bytes.into())?, bytes as usize / LINK_BYTES);
    let mut order = Vec::from_iter(0..links);
    fastrand::Rng::with_seed(1).shuffle(&mut order);
    let base = session.memory.address(chain);
    let contents = session.memory.bytes_mut(chain);
    for (&link, &next) in order.iter().zip(order.iter().cycle().skip(1)) {
        contents[link * LINK_BYTES..][..8].copy_from_slice(&(base + (next * LINK_BYTES) as u64).to_le_bytes());
    }
    let buffers = [session.pointer(out), session.pointer(chain)];
    session.launch(kernel, Shape::linear(1, 1).with_lds(KIB), &buffers, &[links as u32, TIMED_LINKS])?;
    Ok(mean(&session.memory.bytes(out)[..8]) / f64::from(TIMED_LINKS))
}

fn lds_reads(session: &mut Session<'_>, kernel: &str, stride: u32, counter: bool) -> Result<f64> {
    let (groups, lanes) = (if counter { 1 } else { 4096 }, session.device.default_mode().wave_size.lanes());
    let out = session.buffer(8 * u64::from(groups))?;
    let summary =
        session.launch(kernel, Shape::linear(groups, lanes).with_lds(32 * KIB), &[session.pointer(out)], &[stride])?;
    Ok(if counter { summary.counters.instructions.lds_conflict_cycles as f64 } else { mean(session.memory.bytes(out)) })
}

fn one_bank(session: &mut Session<'_>, lanes: u32, all: bool) -> Result<f64> {
    let out = session.zeroed(&[256])?;
    let summary = session.launch("one_bank", Shape::linear(1, 64).with_lds(8 * KIB), &out, &[lanes])?;
    let counts = summary.counters.instructions;
    Ok(if all { counts.lds_cycles } else { counts.lds_conflict_cycles } as f64)
}

fn stream(session: &mut Session<'_>, kernel: &str, arrays: u32, threads: u32) -> Result<f64> {
    let items = if session.quick { 1 << 20 } else { 1 << 23 };
    let buffers = session.zeroed(&[2 * items * 8; 2])?;
    let shape = |scale| Shape::linear(scale * items / threads, threads).with_lds(32 * KIB);
    let seconds = added(|scale| Ok(session.launch(kernel, shape(scale), &buffers, &[])?.device_seconds))?;
    Ok(f64::from(items * 8 * arrays) / seconds / 1e9)
}

fn sweep(session: &mut Session<'_>, kernel: &str, bytes: u32) -> Result<f64> {
    let topology = session.device.config().topology;
    let (groups, blocks) = (4 * topology.dies * topology.compute_units_per_die, bytes / (16 * KIB));
    let (rounds, buffers) = ((3 * blocks / groups).max(8), session.zeroed(&[8, bytes])?);
    let shape = Shape::linear(groups, 256).with_lds(16 * KIB);
    let seconds =
        added(|scale| Ok(session.launch(kernel, shape, &buffers, &[blocks, scale * rounds])?.device_seconds))?;
    Ok(f64::from(groups * rounds) * f64::from(16 * KIB) / seconds / 1e9)
}

fn strided(session: &mut Session<'_>, stride: u32) -> Result<f64> {
    let (rounds, buffers, shape) = (256, session.zeroed(&[4 * KIB, 256 * stride])?, Shape::linear(1, 1024));
    let cycles =
        added(|scale| Ok(session.launch("strided", shape, &buffers, &[stride, scale * rounds])?.cycles as f64))?;
    Ok(cycles / f64::from(rounds * 1024 / 32))
}

fn copy(session: &mut Session<'_>, reading: Reading) -> Result<f64> {
    let buffers = session.zeroed(&[8 * MIB; 2])?;
    let summary = session.launch("copy", Shape::linear(4096, 256), &buffers, &[])?;
    let l2 = &summary.counters.levels[1].traffic;
    Ok(match reading {
        Reading::L2Reads => l2.reads as f64,
        Reading::L2Writes => l2.writes as f64,
        Reading::L2Misses => l2.misses as f64,
        Reading::Microseconds => microseconds(summary),
    })
}

/// The mean of some 64-bit counts.
fn mean(bytes: &[u8]) -> f64 {
    let counts = bytes.as_chunks().0;
    counts.iter().map(|&count| u64::from_le_bytes(count) as f64).sum::<f64>() / counts.len() as f64
}
