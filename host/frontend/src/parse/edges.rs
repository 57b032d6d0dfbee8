//! Turns labels into block positions, and holds each phi to the predecessors of its block.

use super::lexer::Name;
use super::{Result, error_at};
use crate::ir::{Block, BlockId, Op, Operand};

pub struct Edges<'a> {
    labels: &'a [(BlockId, Name<'a>)],
    /// The position of a block and the label of one of its predecessors; sorted, without repeats.
    incoming: Vec<(BlockId, BlockId)>,
}

impl<'a> Edges<'a> {
    /// `labels` gives each label's position and name, and `branches` go from label to label.
    pub fn new(labels: &'a [(BlockId, Name<'a>)], branches: &[(BlockId, BlockId)]) -> Self {
        let mut incoming: Vec<_> = branches.iter().map(|&(from, to)| (labels[to.index()].0, from)).collect();
        incoming.sort_unstable();
        incoming.dedup();
        Self { labels, incoming }
    }

    pub fn resolve(&self, blocks: &mut [Block]) -> Result<()> {
        let place = |label: &mut BlockId| *label = self.labels[label.index()].0;
        let mut incoming = &self.incoming[..];
        for (position, block) in blocks.iter_mut().enumerate() {
            let predecessors;
            (predecessors, incoming) = incoming.split_at(incoming.partition_point(|(to, _)| to.index() == position));
            for instruction in &mut block.instructions {
                match &mut instruction.op {
                    Op::Phi(entries) => {
                        self.check_phi(entries, predecessors).map_err(|problem| error_at(instruction.line, problem))?;
                        entries.iter_mut().for_each(|(_, from)| place(from));
                    }
                    Op::Jump(target) => place(target),
                    Op::Branch { then, otherwise, .. } => [then, otherwise].into_iter().for_each(place),
                    Op::Switch { default, cases, .. } => {
                        cases.iter_mut().map(|(_, target)| target).chain([default]).for_each(place);
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    /// Leaves one entry for each predecessor, where LLVM repeats it for each branch.
    fn check_phi(
        &self,
        entries: &mut Box<[(Operand, BlockId)]>,
        predecessors: &[(BlockId, BlockId)],
    ) -> std::result::Result<(), String> {
        let name = |label: BlockId| &self.labels[label.index()].1;
        let mut kept: Vec<(Operand, BlockId)> = Vec::with_capacity(predecessors.len());
        let mut entry_of: Vec<Option<usize>> = vec![None; predecessors.len()];
        for (value, from) in std::mem::take(entries) {
            let Ok(predecessor) = predecessors.binary_search_by_key(&from, |&(_, from)| from) else {
                return Err(format!("this `phi` has an entry for `%{}`, which does not branch here", name(from)));
            };
            match entry_of[predecessor] {
                Some(earlier) if kept[earlier].0 == value => {}
                Some(_) => return Err(format!("this `phi` has two different values for `%{}`", name(from))),
                None => {
                    entry_of[predecessor] = Some(kept.len());
                    kept.push((value, from));
                }
            }
        }
        if let Some(missing) = entry_of.iter().position(Option::is_none) {
            return Err(format!(
                "this `phi` has no entry for `%{}`, which branches here",
                name(predecessors[missing].1)
            ));
        }
        *entries = kept.into();
        Ok(())
    }
}
