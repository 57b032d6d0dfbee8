//! The checks that turn raw tables into a [`Kernel`](super::Kernel).

use super::{Access, AccessOp, Address, Constant, ConstantValue, Instruction, KernelParts, Needs, Reg};
use crate::matrix::Matrix;

/// The table entry that made a kernel invalid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum InvalidKernel {
    #[error("the kernel's storage needs are out of range")]
    Needs,
    #[error("function {0} of the kernel is malformed")]
    Function(usize),
    #[error("instruction {0} of the kernel is malformed")]
    Instruction(usize),
    #[error("memory access {0} of the kernel is malformed")]
    Access(usize),
    #[error("matrix instruction {0} of the kernel is malformed")]
    Matrix(usize),
    #[error("constant {0} of the kernel is malformed")]
    Constant(usize),
}

pub(super) fn check(kernel: &KernelParts<'_>) -> Result<(), InvalidKernel> {
    fn all<T>(table: &[T], valid: impl Fn(&T) -> bool, error: fn(usize) -> InvalidKernel) -> Result<(), InvalidKernel> {
        table.iter().position(|entry| !valid(entry)).map_or(Ok(()), |index| Err(error(index)))
    }

    let Needs { constant_chunks, frame_chunks, deepest_frame, private_bytes } = kernel.needs;
    let addressable = [constant_chunks, frame_chunks, deepest_frame, private_bytes].iter().all(|&n| n < Reg::POSITIONS);
    if !addressable || !private_bytes.is_multiple_of(4) {
        return Err(InvalidKernel::Needs);
    }
    if kernel.functions.first().is_none_or(|entry| entry.private_bytes > private_bytes) {
        return Err(InvalidKernel::Function(0));
    }
    all(
        kernel.functions,
        |function| {
            (function.entry as usize) < kernel.code.len()
                && function.private_align.is_power_of_two()
                && function.steering_chunks <= frame_chunks
        },
        InvalidKernel::Function,
    )?;
    all(kernel.accesses, |access| valid_access(kernel, access), InvalidKernel::Access)?;
    all(kernel.matrices, Matrix::is_valid, InvalidKernel::Matrix)?;
    all(kernel.constants, |constant| valid_constant(kernel, constant), InvalidKernel::Constant)?;
    all(kernel.code, |instruction| valid_instruction(kernel, instruction), InvalidKernel::Instruction)?;
    match kernel.code.last() {
        Some(Instruction::Return) => Ok(()),
        _ => Err(InvalidKernel::Instruction(kernel.code.len() - 1)),
    }
}

#[inline]
pub(super) fn readable(kernel: &KernelParts<'_>, reg: Reg) -> bool {
    reg.position() <= if reg.is_constant() { kernel.needs.constant_chunks } else { kernel.needs.frame_chunks }
}

fn valid_access(kernel: &KernelParts<'_>, access: &Access) -> bool {
    let most = if matches!(access.op, AccessOp::Update(_)) { 1 } else { Access::MAX_ELEMENTS };
    matches!(access.size, 1 | 2 | 4 | 8)
        && (1..=most).contains(&access.count.into())
        && access.address.shift <= Address::MAX_SHIFT
        && (access.order as usize) < kernel.orders.len()
        && access.results().iter().all(|reg| !reg.is_constant())
}

fn valid_constant(kernel: &KernelParts<'_>, constant: &Constant) -> bool {
    let in_bank = |reg: &Reg| reg.is_constant() && readable(kernel, *reg);
    in_bank(&constant.dst)
        && match constant.value {
            ConstantValue::Literal(_) => true,
            ConstantValue::Argument { size, .. } => size <= 8,
            ConstantValue::Lanes { table } => (table as usize) < kernel.lane_tables.len(),
            ConstantValue::Computed { src, .. } => src.iter().all(in_bank),
        }
}

fn valid_instruction(kernel: &KernelParts<'_>, instruction: &Instruction) -> bool {
    let in_code = |pc: u32| (pc as usize) < kernel.code.len();
    let mut valid = match *instruction {
        Instruction::Alu { dst, .. }
        | Instruction::Move { dst, .. }
        | Instruction::CrossLane { dst, .. }
        | Instruction::Special { dst, .. } => !dst.is_constant(),
        Instruction::Matrix { index } => (index as usize) < kernel.matrices.len(),
        Instruction::Access { index } => (index as usize) < kernel.accesses.len(),
        Instruction::Fence { order } | Instruction::Barrier { order, .. } => (order as usize) < kernel.orders.len(),
        Instruction::Jump { target } => in_code(target),
        Instruction::Branch { then, otherwise, .. } => in_code(then) && in_code(otherwise),
        Instruction::Call { frame, .. } => (1..=kernel.needs.frame_chunks).contains(&frame),
        Instruction::Explicit { .. }
        | Instruction::Return
        | Instruction::ResizeStack { .. }
        | Instruction::Halt
        | Instruction::Trap { .. } => true,
    };
    if valid {
        instruction.visit_registers(kernel, |reg| valid &= readable(kernel, reg));
    }
    valid
}
