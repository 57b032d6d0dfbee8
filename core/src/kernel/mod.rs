//! The kernel format: what the front end makes of LLVM IR, and what a wavefront runs.
//!
//! A kernel is a handful of flat tables that refer to each other by index. It has no waits or cache bits;
//! the [legalizer](crate::legalizer) derives those from [`KernelParts::orders`].

mod access;
mod constant;
mod instruction;
mod operands;
mod register;
mod validate;

use bytemuck::{Pod, Zeroable};

pub use access::{Access, AccessOp, Address, IndexKind, Segment};
pub use constant::{Constant, ConstantValue};
pub use instruction::{Axis, BarrierHalf, CrossLaneOp, Instruction, Special, TrapCause};
pub use register::{Breadth, CHUNK_LANES, Chunk, Reg, Width};
pub use validate::InvalidKernel;

use crate::legalizer::MemoryOp;
use crate::matrix::Matrix;
use crate::shape::WaveSize;

/// A kernel's tables, not yet checked.
#[derive(Clone, Copy, Debug)]
pub struct KernelParts<'a> {
    /// The wave size that the code was made for.
    pub wave_size: WaveSize,
    /// The lanes that its registers serve.
    pub breadth: Breadth,
    /// The code of every function. Within a function, each loop is contiguous and only a loop's last
    /// blocks jump backwards.
    pub code: &'a [Instruction],
    /// The functions; the first is the entry point.
    pub functions: &'a [Function],
    /// The memory instructions.
    pub accesses: &'a [Access],
    /// The matrix instructions.
    pub matrices: &'a [Matrix],
    /// The distinct memory operations, for the legalizer.
    pub orders: &'a [MemoryOp],
    /// How to fill the constant bank, in order, once per launch.
    pub constants: &'a [Constant],
    /// The lane tables that [`ConstantValue::Lanes`] refers to.
    pub lane_tables: &'a [[u8; 64]],
    /// What the code needs.
    pub needs: Needs,
}

/// The storage that a kernel's code needs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Needs {
    /// Chunks in the constant bank.
    pub constant_chunks: u32,
    /// Chunks in the largest frame, with the arguments of the calls it makes.
    pub frame_chunks: u32,
    /// The highest position at which a frame may start; zero for a kernel with no calls.
    pub deepest_frame: u32,
    /// Bytes of private stack per lane; a multiple of 4.
    pub private_bytes: u32,
}

/// One function of a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Function {
    /// Its first instruction.
    pub entry: u32,
    /// Bytes of private stack that each call of it takes.
    pub private_bytes: u32,
    /// The alignment of those bytes; a power of two.
    pub private_align: u32,
    /// Chunks at the start of its frame that can steer it. The rest hold only running totals that no
    /// branch, address or store in a loop depends on, so a spinning wave may change them and still be stuck.
    pub steering_chunks: u32,
}

impl Function {
    /// Chunks at the start of a called function's frame that say where to return to. Arguments and results
    /// follow them.
    pub const HEADER_CHUNKS: u32 = 1;
}

/// A kernel whose every index is in range. The interpreter relies on that instead of checking again.
#[derive(Clone, Copy, Debug)]
pub struct Kernel<'a>(KernelParts<'a>);

impl<'a> Kernel<'a> {
    /// Checks `parts`.
    pub fn new(parts: KernelParts<'a>) -> Result<Self, InvalidKernel> {
        validate::check(&parts).map(|()| Self(parts))
    }

    /// Spares a host that keeps a kernel's tables from checking them each time that it lends them.
    ///
    /// # Safety
    /// [`Self::new`] must have accepted equal `parts`.
    #[allow(unsafe_code)]
    pub unsafe fn checked_before(parts: KernelParts<'a>) -> Self {
        Self(parts)
    }

    /// Whether `reg` lies in the kernel's frame or constant bank.
    #[inline]
    pub(crate) fn has_register(&self, reg: Reg) -> bool {
        validate::readable(&self.0, reg)
    }

    /// The access that instruction `pc` makes, if it is one.
    #[inline(always)]
    pub fn access_at(&self, pc: u32) -> Option<&'a Access> {
        let Instruction::Access { index } = self.0.code[pc as usize] else { return None };
        Some(&self.0.accesses[index as usize])
    }

    /// The ordering, scope and hints of `access`.
    #[inline(always)]
    pub fn order_of(&self, access: &Access) -> &'a MemoryOp {
        &self.0.orders[access.order as usize]
    }

    /// The function that holds instruction `pc`.
    pub fn function_at(&self, pc: u32) -> &'a Function {
        &self.0.functions[self.0.functions.partition_point(|function| function.entry <= pc).saturating_sub(1)]
    }
}

impl<'a> core::ops::Deref for Kernel<'a> {
    type Target = KernelParts<'a>;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}
