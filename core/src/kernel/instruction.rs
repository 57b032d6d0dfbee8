//! The instructions that a wavefront runs.

use bytemuck::CheckedBitPattern;

use super::{Access, KernelParts, Reg, Width};
use crate::alu::AluOp;

/// One instruction, run once for a whole wave.
///
/// Only [`Move`](Self::Move) promises to leave the inactive lanes of its result alone. Everything else
/// may write rubbish there, which saves a blend on nearly every instruction; the front end inserts a move
/// wherever a waiting lane still needs its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, CheckedBitPattern)]
#[repr(u8)]
#[allow(missing_docs, reason = "each variant's comment covers its fields")]
pub enum Instruction {
    /// `dst = op(src)`, lane by lane.
    Alu { op: AluOp, width: Width, dst: Reg, src: [Reg; 3] },
    /// Copies the active lanes of `src` to the vector register `dst`.
    Move { width: Width, dst: Reg, src: Reg },
    /// An operation in which lanes read each other's 32-bit values.
    CrossLane { op: CrossLaneOp, dst: Reg, src: [Reg; 3] },
    /// Runs an entry of [`KernelParts::matrices`].
    Matrix { index: u32 },
    /// Reads something that the hardware knows about the wave.
    Special { value: Special, dst: Reg },

    /// Runs an entry of [`KernelParts::accesses`].
    Access { index: u32 },
    /// A fence, described by an entry of [`KernelParts::orders`].
    Fence { order: u32 },
    /// A wait or cache instruction that the kernel spells out itself, numbered by the front end.
    Explicit { index: u32 },
    /// A workgroup barrier or one half of it. The wave takes part as a whole, whatever its mask.
    Barrier { half: BarrierHalf, order: u32 },

    /// Sends the active lanes to `target`.
    Jump { target: u32 },
    /// Sends the lanes whose `condition` is 1 to `then` and the rest to `otherwise`.
    Branch { condition: Reg, then: u32, otherwise: u32 },
    /// Calls the function whose address is in `callee`, with a frame that starts `frame` chunks above the
    /// caller's. Lanes that disagree on the function take turns.
    Call { callee: Reg, frame: u32 },
    /// Leaves the function. It is a function's last instruction, so all lanes leave together.
    Return,
    /// Moves the top of the private stack to the largest `top` of any active lane.
    ResizeStack { top: Reg },
    /// Ends the wave at once, waiting lanes included.
    Halt,
    /// Ends the run with a fault.
    Trap { cause: TrapCause },
}

/// What a [`Instruction::CrossLane`] computes from its sources `a`, `b` and `c`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, CheckedBitPattern)]
#[repr(u8)]
pub enum CrossLaneOp {
    /// The 64-bit mask of the active lanes in which `a` is 1.
    Ballot,
    /// The `a` of the first active lane.
    ReadFirst,
    /// The `a` of lane `b`, active or not.
    ReadLane,
    /// For each lane, the `a` of lane `b` if there is such a lane and it is active, else its own `c`.
    Gather,
    /// Each active lane sends its `a` to lane `b`. The highest sender wins; a lane with none gets 0.
    Scatter,
}

/// What a [`Instruction::Special`] reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, CheckedBitPattern)]
#[repr(u8)]
pub enum Special {
    /// The lane's position in its workgroup along one axis. The only one that is a vector.
    WorkitemId(Axis),
    /// The workgroup's position in the grid along one axis.
    WorkgroupId(Axis),
    /// The wave's number in its workgroup.
    WaveId,
    /// A 64-bit count that rises as the wave runs.
    Clock,
    /// The private address of the running function's variables.
    FrameAddress,
    /// The first private address that is not in use.
    StackTop,
    /// The [unit](crate::shape::Shape) that the wave runs on. Units are numbered die by die.
    Unit,
}

/// A dimension of the grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, CheckedBitPattern)]
#[repr(u8)]
#[allow(missing_docs)]
pub enum Axis {
    X,
    Y,
    Z,
}

/// The part of a barrier that an instruction performs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, CheckedBitPattern)]
#[repr(u8)]
pub enum BarrierHalf {
    /// Arrives and goes on.
    Signal,
    /// Waits for the barrier that the wave last arrived at to open.
    Wait,
    /// Arrives and waits.
    Both,
}

/// Why a kernel stopped itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, CheckedBitPattern)]
#[repr(u8)]
pub enum TrapCause {
    /// It called `llvm.trap`.
    Trap,
    /// It reached code that the compiler took to be unreachable.
    Unreachable,
    /// An `assert` failed.
    Assertion,
}

impl Instruction {
    /// The earliest instruction that a jump or branch may go to. If that is not a later one, it is the head of a loop.
    pub fn earliest_target(&self) -> Option<u32> {
        match *self {
            Self::Jump { target } => Some(target),
            Self::Branch { then, otherwise, .. } => Some(then.min(otherwise)),
            _ => None,
        }
    }

    /// Calls `visit` with each register that the instruction reads or writes.
    ///
    /// # Panics
    /// If it names a table entry that `kernel` lacks.
    #[inline]
    pub fn visit_registers(&self, kernel: &KernelParts<'_>, visit: impl FnMut(Reg)) {
        let registers: &[Reg] = match *self {
            Self::Alu { dst, src: [a, b, c], .. } | Self::CrossLane { dst, src: [a, b, c], .. } => &[dst, a, b, c],
            Self::Move { dst, src, .. } => &[dst, src],
            Self::Special { dst: reg, .. }
            | Self::Branch { condition: reg, .. }
            | Self::Call { callee: reg, .. }
            | Self::ResizeStack { top: reg } => &[reg],
            Self::Matrix { index } => return kernel.matrices[index as usize].registers().for_each(visit),
            Self::Access { index } => {
                let Access { address, data: [a, b, c, d], .. } = kernel.accesses[index as usize];
                &[address.base, address.index, a, b, c, d]
            }
            Self::Fence { .. }
            | Self::Explicit { .. }
            | Self::Barrier { .. }
            | Self::Jump { .. }
            | Self::Return
            | Self::Halt
            | Self::Trap { .. } => &[],
        };
        registers.iter().copied().for_each(visit);
    }
}
