//! The values that an instruction reads.

use super::{Op, Operand};

impl Op {
    /// Calls `visit` with each operand, in the order of the text.
    pub fn for_each_operand<'a>(&'a self, mut visit: impl FnMut(&'a Operand)) {
        match self {
            Self::FNeg(a)
            | Self::Cast(_, a)
            | Self::Freeze(a)
            | Self::ExtractValue { aggregate: a, .. }
            | Self::Load { address: a, .. }
            | Self::Branch { condition: a, .. } => visit(a),
            Self::Binary(_, a, b)
            | Self::ICmp(_, a, b)
            | Self::FCmp(_, a, b)
            | Self::ExtractElement { vector: a, index: b }
            | Self::ShuffleVector { first: a, second: b, .. }
            | Self::InsertValue { aggregate: a, element: b, .. }
            | Self::Store { value: a, address: b, .. }
            | Self::AtomicRmw { address: a, value: b, .. } => [a, b].into_iter().for_each(visit),
            Self::Select { condition: a, then: b, otherwise: c }
            | Self::InsertElement { vector: a, element: b, index: c }
            | Self::CmpXchg { address: a, expected: b, new: c, .. } => [a, b, c].into_iter().for_each(visit),
            Self::GetElementPtr { base: first, indices: rest, .. } | Self::Call { callee: first, arguments: rest } => {
                std::iter::once(first).chain(rest).for_each(visit);
            }
            Self::InlineAsm { arguments, .. } => arguments.iter().for_each(visit),
            Self::Phi(incoming) => incoming.iter().map(|(value, _)| value).for_each(visit),
            Self::Switch { value, cases, .. } => {
                std::iter::once(value).chain(cases.iter().map(|(case, _)| case)).for_each(visit);
            }
            Self::Alloca { count: optional, .. } | Self::Return(optional) => optional.iter().for_each(visit),
            Self::Fence { .. } | Self::Jump(_) | Self::Unreachable | Self::Unsupported(_) => {}
        }
    }
}
