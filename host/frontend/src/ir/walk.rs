//! What instructions and constants refer to.

use super::{BlockId, Op, Operand, Value};

impl Op {
    /// Its operands, in the order of its fields. A callee, a phi's values and a switch's cases count.
    pub fn operands(&self) -> impl Iterator<Item = &Operand> {
        let mut listed: &[Operand] = &[];
        let mut paired: &[(Operand, BlockId)] = &[];
        let fixed = match self {
            Self::FNeg(a)
            | Self::Cast(_, a)
            | Self::Freeze(a)
            | Self::ExtractValue { aggregate: a, .. }
            | Self::Load { address: a, .. }
            | Self::Branch { condition: a, .. } => [Some(a), None, None],
            Self::Binary(_, a, b)
            | Self::ICmp(_, a, b)
            | Self::FCmp(_, a, b)
            | Self::ExtractElement { vector: a, index: b }
            | Self::ShuffleVector { first: a, second: b, .. }
            | Self::InsertValue { aggregate: a, element: b, .. }
            | Self::Store { address: a, value: b, .. }
            | Self::AtomicRmw { address: a, value: b, .. } => [Some(a), Some(b), None],
            Self::Select { condition: a, then: b, otherwise: c }
            | Self::InsertElement { vector: a, element: b, index: c }
            | Self::CmpXchg { address: a, expected: b, new: c, .. } => [Some(a), Some(b), Some(c)],
            Self::Alloca { count: a, .. } | Self::Return(a) => [a.as_ref(), None, None],
            Self::GetElementPtr { base: a, indices: rest, .. } | Self::Call { callee: a, arguments: rest } => {
                listed = rest;
                [Some(a), None, None]
            }
            Self::InlineAsm { arguments, .. } => {
                listed = arguments;
                [None; 3]
            }
            Self::Switch { value, cases, .. } => {
                paired = cases;
                [Some(value), None, None]
            }
            Self::Phi(entries) => {
                paired = entries;
                [None; 3]
            }
            Self::Fence { .. } | Self::Jump(_) | Self::Unreachable | Self::Unsupported(_) => [None; 3],
        };
        fixed.into_iter().flatten().chain(listed).chain(paired.iter().map(|(value, _)| value))
    }

    /// The blocks that it may branch to, with repeats: `then` before `otherwise`, `default` before the cases.
    pub fn successors(&self) -> impl Iterator<Item = BlockId> {
        let (fixed, cases): (_, &[_]) = match self {
            Self::Jump(target) => ([Some(*target), None], &[]),
            Self::Branch { then, otherwise, .. } => ([Some(*then), Some(*otherwise)], &[]),
            Self::Switch { default, cases, .. } => ([Some(*default), None], cases),
            _ => ([None; 2], &[]),
        };
        fixed.into_iter().flatten().chain(cases.iter().map(|&(_, target)| target))
    }
}

impl Operand {
    /// Calls `visit` on this operand, then on every operand nested in it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Operand)) {
        visit(self);
        match &self.value {
            Value::Aggregate(elements) => elements.iter().for_each(|element| element.walk(visit)),
            Value::Splat(element) => element.walk(visit),
            Value::Expression(op) => op.operands().for_each(|operand| operand.walk(visit)),
            _ => {}
        }
    }
}
