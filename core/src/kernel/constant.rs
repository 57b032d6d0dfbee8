//! What a kernel's constant bank is filled with.

use bytemuck::CheckedBitPattern;

use super::{Reg, Width};

/// A register of the constant bank, which holds what is the same for every wave of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, CheckedBitPattern)]
#[repr(C)]
pub struct Constant {
    /// Where it goes.
    pub dst: Reg,
    /// The width of the register.
    pub width: Width,
    /// Where it comes from.
    pub value: ConstantValue,
}

/// The origin of a [`Constant`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, CheckedBitPattern)]
#[repr(u8)]
#[allow(missing_docs, reason = "each variant's comment covers its fields")]
pub enum ConstantValue {
    /// These bits.
    Literal(u64),
    /// `size` bytes at `offset` of the launch's argument block.
    Argument { offset: u32, size: u8 },
    /// For each lane, its entry of one of [`KernelParts::lane_tables`](super::KernelParts::lane_tables).
    Lanes { table: u32 },
    /// An operation on earlier scalar constants.
    Computed { op: crate::alu::AluOp, width: Width, src: [Reg; 3] },
}
