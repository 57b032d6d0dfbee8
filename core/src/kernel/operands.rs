//! The registers that an instruction uses.

use super::{Access, AccessOp, CrossLaneOp, Function, IndexKind, Instruction, Kernel, Reg, Special, Width};
use crate::legalizer::Hints;

impl Access {
    /// Whether the wave gets a result from it.
    #[inline(always)]
    pub(crate) fn returns(&self, kernel: &Kernel<'_>) -> bool {
        match self.op {
            AccessOp::Load => true,
            AccessOp::Store => false,
            AccessOp::Update(_) => kernel.order_of(self).hints.contains(Hints::RESULT_USED),
        }
    }
}

impl Instruction {
    /// Calls `visit` with each register that it reads or writes, and its width.
    #[inline(always)]
    pub(crate) fn visit_operands(&self, kernel: &Kernel<'_>, mut visit: impl FnMut(Reg, Width)) {
        let wide_if = |wide| if wide { Width::Long } else { Width::Word };
        match *self {
            Self::Alu { op, width, dst, src } => {
                let signature = op.signature(width);
                src.into_iter().zip(signature.operands).for_each(|(reg, &width)| visit(reg, width));
                visit(dst, signature.result);
            }
            Self::Move { width, dst, src } => [dst, src].into_iter().for_each(|reg| visit(reg, width)),
            Self::CrossLane { op, dst, src } => {
                src.into_iter().for_each(|reg| visit(reg, Width::Word));
                visit(dst, wide_if(op == CrossLaneOp::Ballot));
            }
            Self::Matrix { index } => {
                kernel.matrices[index as usize].registers().for_each(|reg| visit(reg, Width::Word));
            }
            Self::Special { value, dst } => visit(dst, wide_if(value == Special::Clock)),
            Self::Access { index } => {
                let access = &kernel.accesses[index as usize];
                visit(access.address.base, access.segment.address_width());
                visit(access.address.index, wide_if(access.address.kind == IndexKind::Long));
                let data = match access.op {
                    AccessOp::Load | AccessOp::Store => &access.data[..access.count.into()],
                    AccessOp::Update(_) => &access.data[usize::from(!access.returns(kernel))..3],
                };
                data.iter().for_each(|&reg| visit(reg, access.width()));
            }
            Self::Branch { condition: reg, .. } | Self::ResizeStack { top: reg } => visit(reg, Width::Word),
            Self::Call { callee, frame } => {
                visit(callee, Width::Long);
                (0..Function::HEADER_CHUNKS).for_each(|chunk| visit(Reg::frame(frame + chunk, false), Width::Word));
            }
            Self::Fence { .. }
            | Self::Explicit { .. }
            | Self::Barrier { .. }
            | Self::Jump { .. }
            | Self::Return
            | Self::Halt
            | Self::Trap { .. } => {}
        }
    }
}
