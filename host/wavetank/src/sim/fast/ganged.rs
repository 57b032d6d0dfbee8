//! The forms of a kernel whose waves run in gangs, and which of them suits a launch.

use std::sync::OnceLock;

use wavetank_core::kernel::{Breadth, Instruction, Kernel};
use wavetank_frontend::lower::Options;

use crate::sim::{Dispatch, Program};

/// How often a loop is taken to go round.
const ROUNDS: f64 = 8.0;
/// Starting an instruction takes about as long as running it for this many lanes.
const LANES_PER_START: f64 = 120.0;

/// A kernel lowered again for gangs, when a launch first needs that.
#[derive(Debug, Default)]
pub(in crate::sim) struct Ganged {
    of_one_workgroup: OnceLock<Option<Program>>,
    /// With the work of the original, and its own.
    of_several: OnceLock<Option<(Program, [Work; 2])>>,
}

impl Ganged {
    /// The form of `program` that is likely to finish `dispatch` first.
    pub fn fastest<'a>(&'a self, program: &'a Program, dispatch: &Dispatch) -> &'a Program {
        let (grid, wave_lanes) = (dispatch.core_grid(), u64::from(program.mode().wave_size.lanes()));
        let lanes = grid.workgroup_size().next_multiple_of(wave_lanes);
        let sharing = (u64::from(Breadth::GANG_LANES) / lanes.max(1)).min(grid.workgroup_count());
        let lower = |breadth| {
            // Spills change no result.
            let options = |options| Options { breadth, registers: u32::MAX, ..options };
            // Broader registers can take a kernel past a limit, and then its waves run one by one.
            program.relowered(options).ok()
        };
        let measured = |shared: Program| {
            let work = [program, &shared].map(|form| Work::of(&form.kernel()));
            (shared, work)
        };
        // Workgroups that share a gang share the start of each instruction, but no scalar that depends on them.
        if sharing > 1
            && let Some((shared, [own, with_others])) =
                self.of_several.get_or_init(|| lower(Breadth::Workgroups).map(measured))
            && with_others.time(lanes * sharing) <= own.time(lanes) * sharing as f64
        {
            shared
        } else if lanes > wave_lanes {
            self.of_one_workgroup.get_or_init(|| lower(Breadth::Workgroup)).as_ref().unwrap_or(program)
        } else {
            program
        }
    }
}

/// A guess at what a wave runs.
#[derive(Debug, Default)]
struct Work {
    instructions: f64,
    /// The vector registers that those read from memory or write, in words.
    vectors: f64,
}

impl Work {
    fn of(kernel: &Kernel<'_>) -> Self {
        let (mut work, mut headers) = (Self::default(), Vec::new());
        for (pc, instruction) in kernel.code.iter().enumerate().rev() {
            let target = match *instruction {
                Instruction::Jump { target } => target,
                Instruction::Branch { then, otherwise, .. } => then.min(otherwise),
                _ => u32::MAX,
            } as usize;
            while headers.pop_if(|header| *header > pc).is_some() {}
            if target <= pc && headers.last() != Some(&target) {
                headers.push(target);
            }
            let vectors = match *instruction {
                Instruction::Alu { width, dst, .. } | Instruction::Move { width, dst, .. } => {
                    u32::from(dst.is_vector()) * width as u32
                }
                Instruction::Access { index } => {
                    let access = &kernel.accesses[index as usize];
                    let data = access.data.iter().filter(|reg| reg.is_vector()).count() as u32;
                    data * access.width() as u32 + u32::from(data > 0)
                }
                Instruction::Branch { condition, .. } => 2 * u32::from(condition.is_vector()),
                _ => 0,
            };
            let runs = ROUNDS.powi(headers.len() as i32);
            work.instructions += runs;
            work.vectors += runs * f64::from(vectors);
        }
        work
    }

    /// For a gang of `lanes` lanes, in no particular unit.
    fn time(&self, lanes: u64) -> f64 {
        self.instructions * LANES_PER_START + self.vectors * lanes as f64
    }
}
