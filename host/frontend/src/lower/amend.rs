//! Changing the synchronisation of a kernel that is already lowered, to try out a fix.

use wavetank_core::kernel::{BarrierHalf, Instruction, Kernel};
use wavetank_core::legalizer::{MemoryOp, OpKind};

use super::Lowered;

/// A change at one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Amendment {
    /// The access or fence becomes this operation, which is of its own kind.
    Replace(MemoryOp),
    /// This fence or barrier comes first, whichever way the instruction is reached.
    Precede(MemoryOp),
}

impl Lowered {
    /// A copy with each amendment made at its instruction, in order. What is added has that instruction's origin.
    pub fn amended(&self, amendments: &[(u32, Amendment)]) -> Self {
        let mut amendments = amendments.to_vec();
        amendments.sort_by_key(|&(pc, _)| pc);
        let mut amendments = amendments.into_iter().peekable();
        let mut copy = self.clone();
        let tables = &mut copy.tables;
        let (code, sites) = (std::mem::take(&mut tables.code), std::mem::take(&mut tables.sites));
        let mut moved = Vec::with_capacity(code.len());
        for ((pc, mut instruction), site) in (0..).zip(code).zip(sites) {
            moved.push(tables.code.len() as u32);
            while let Some((_, amendment)) = amendments.next_if(|&(at, _)| at == pc) {
                let (order, Amendment::Replace(op) | Amendment::Precede(op)) = (tables.orders.len() as u32, amendment);
                tables.orders.push(op);
                match (amendment, &mut instruction) {
                    (Amendment::Precede(_), _) if op.kind == OpKind::Barrier => {
                        tables.code.push(Instruction::Barrier { half: BarrierHalf::Both, order });
                    }
                    (Amendment::Precede(_), _) => tables.code.push(Instruction::Fence { order }),
                    (_, Instruction::Access { index }) => tables.accesses[*index as usize].order = order,
                    (_, Instruction::Fence { order: old }) => *old = order,
                    _ => {}
                }
            }
            tables.code.push(instruction);
            tables.sites.resize(tables.code.len(), site);
        }
        let follow = |pc: &mut u32| *pc = moved[*pc as usize];
        tables.functions.iter_mut().for_each(|function| follow(&mut function.entry));
        for instruction in &mut tables.code {
            match instruction {
                Instruction::Jump { target } => follow(target),
                Instruction::Branch { then, otherwise, .. } => [then, otherwise].into_iter().for_each(follow),
                _ => {}
            }
        }
        Kernel::new(copy.parts()).expect("amendments keep every index in range");
        copy
    }
}
