//! A function's blocks, and the branches between them.

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{DfsPostOrder, Walker};
use rustc_hash::FxHashMap;
use wavetank_core::alu::AluOp;
use wavetank_core::kernel::{Instruction as Lowered, TrapCause};

use super::{MAX_OPERATIONS, Result, Scalars, Translator};
use crate::ir::{self, Function, FunctionId, Instruction, IntPredicate, Op, Operand};
use crate::lower::expand::Scalar;
use crate::lower::graph::{BlockId, Edge, Exit};
use crate::lower::{Origin, Site, SiteId};
use crate::memory_op::Describer;

/// A switch with more cases than this is first split in half.
const LINEAR_CASES: usize = 4;

/// Where the branches of one function's body lead.
struct Targets<'a> {
    /// The graph's block for the IR's first; the others follow it.
    first: BlockId,
    /// The block that returns go to.
    after: BlockId,
    /// For each edge of the IR, what its target's phis take from it.
    incoming: FxHashMap<(ir::BlockId, ir::BlockId), Vec<&'a Operand>>,
}

impl<'a> Translator<'a> {
    /// Translates the body of `id` at the current place, and returns its result.
    pub(super) fn body(&mut self, id: FunctionId, arguments: Vec<Scalars>, caller: Option<SiteId>) -> Result<Scalars> {
        let function = &self.module.functions[id.index()];
        let after = self.graph().new_block();
        let results = self.values.parameters(after, function.result)?;
        let mut locals: Vec<_> = arguments.into_iter().map(Some).collect();
        locals.resize(function.locals as usize, None);
        let callers_locals = std::mem::replace(&mut self.values.locals, locals);
        self.active.push((id, Describer::new(self.module, function)));

        let targets = self.declare_blocks(function, after);
        self.graph().finish(Exit::Jump(Edge::to(targets.first)), after);
        'blocks: for block in reverse_postorder(function) {
            self.graph().at = targets.first + block.index();
            for instruction in &function.blocks[block.index()].instructions {
                let origin = Origin { function: id, line: instruction.line, location: instruction.location };
                self.graph().site = self.sites.len() as SiteId;
                self.sites.push(Site { origin, caller });
                if self.graph().len() > MAX_OPERATIONS {
                    break 'blocks;
                }
                self.step(instruction, block, &targets);
            }
        }

        self.active.pop();
        self.values.locals = callers_locals;
        self.graph().at = after;
        self.graph().site = caller.unwrap_or(self.graph().site);
        Ok(results)
    }

    fn declare_blocks(&mut self, function: &'a Function, after: BlockId) -> Targets<'a> {
        let mut targets = Targets { first: self.graph().blocks.len(), after, incoming: FxHashMap::default() };
        for (to, block) in (0..).map(ir::BlockId).zip(&function.blocks) {
            let declared = self.graph().new_block();
            for instruction in &block.instructions {
                let (Op::Phi(entries), Some(local)) = (&instruction.op, instruction.result) else { break };
                // A phi of an unsupported type is refused in its turn.
                let Ok(parameters) = self.values.parameters(declared, instruction.ty) else { continue };
                self.values.locals[local.index()] = Some(parameters);
                entries.iter().for_each(|(value, from)| targets.incoming.entry((*from, to)).or_default().push(value));
            }
        }
        targets
    }

    fn step(&mut self, instruction: &Instruction, block: ir::BlockId, targets: &Targets<'_>) {
        let outcome = match &instruction.op {
            Op::Phi(_) => self.values.leaves(instruction.ty).map(|_| None),
            Op::Jump(_) | Op::Branch { .. } | Op::Switch { .. } | Op::Return(_) | Op::Unreachable => {
                self.terminator(&instruction.op, block, targets).map(|()| None)
            }
            Op::Alloca { ty, count, align } => {
                self.allocate(*ty, count.as_ref(), *align, instruction, block.0 == 0).map(Some)
            }
            Op::Load { .. } | Op::Store { .. } | Op::AtomicRmw { .. } | Op::CmpXchg { .. } | Op::Fence { .. } => {
                self.memory(instruction).map(Some)
            }
            Op::Call { callee, arguments } => self.call(callee, arguments, instruction).map(Some),
            Op::InlineAsm { text, constraints, arguments } => {
                self.assembly(text, constraints, arguments, instruction.ty).map(Some)
            }
            op => self.values.compute(op, instruction.ty).map(Some),
        };
        let result = outcome.unwrap_or_else(|cause| {
            self.refuse(cause);
            self.values.zero(instruction.ty).ok()
        });
        if let (Some(local), Some(result)) = (instruction.result, result) {
            self.values.locals[local.index()] = Some(result);
        }
    }

    fn terminator(&mut self, op: &Op, from: ir::BlockId, targets: &Targets<'_>) -> Result<()> {
        if std::mem::take(&mut self.rounding) != [None; 2] {
            return Err("a rounding mode that stays set across a branch is not supported".into());
        }
        let mut edge = |to: &ir::BlockId| {
            let operands = targets.incoming.get(&(from, *to)).map_or(&[][..], Vec::as_slice);
            self.edge(targets.first + to.index(), operands)
        };
        let exit = match op {
            Op::Jump(to) => Exit::Jump(edge(to)?),
            Op::Branch { condition, then, otherwise } => {
                let edges = [edge(then)?, edge(otherwise)?];
                Exit::Branch(self.values.value(condition)?, edges)
            }
            Op::Switch { value, default, cases } => {
                let (default, edges) =
                    (edge(default)?, cases.iter().map(|(_, to)| edge(to)).collect::<Result<Vec<_>>>()?);
                let labels = cases.iter().map(|(label, _)| self.values.scalar(label)).collect::<Result<Vec<_>>>()?;
                let (value, graph) = (self.values.scalar(value)?, &self.values.graph);
                let mut cases: Vec<_> = labels.into_iter().zip(edges).collect();
                cases.sort_by_cached_key(|(label, _)| {
                    label.limbs.iter().rev().map(|&limb| graph.as_literal(limb)).collect::<Vec<_>>()
                });
                self.switch(&value, &cases, &default);
                return Ok(());
            }
            Op::Return(value) => Exit::Jump(self.edge(targets.after, value.as_ref().as_slice())?),
            _ => Exit::Stop(Lowered::Trap { cause: TrapCause::Unreachable }),
        };
        self.graph().finish(exit, targets.after);
        Ok(())
    }

    fn edge(&mut self, target: BlockId, operands: &[&Operand]) -> Result<Edge> {
        let scalars = operands.iter().map(|operand| self.values.operand(operand)).collect::<Result<Vec<_>>>()?;
        Ok(Edge { target, arguments: scalars.into_iter().flatten().flat_map(|scalar| scalar.limbs).collect() })
    }

    /// Ends the current block with a search of `cases`, which are sorted.
    fn switch(&mut self, value: &Scalar, cases: &[(Scalar, Edge)], default: &Edge) {
        let graph = self.graph();
        if cases.len() > LINEAR_CASES {
            let ((low, high), halves) = (cases.split_at(cases.len() / 2), [(); 2].map(|()| graph.new_block()));
            let is_low = graph.compare(IntPredicate::Ult, value, &high[0].0);
            graph.finish(Exit::Branch(is_low, halves.map(Edge::to)), halves[0]);
            self.switch(value, low, default);
            self.graph().at = halves[1];
            return self.switch(value, high, default);
        }
        for same in cases.chunk_by(|(_, a), (_, b)| a.target == b.target) {
            let matches = same.iter().fold(graph.word(0), |any, (label, _)| {
                let equal = graph.compare(IntPredicate::Eq, value, label);
                graph.alu(AluOp::Or, [any, equal])
            });
            let next = graph.new_block();
            graph.finish(Exit::Branch(matches, [same[0].1.clone(), Edge::to(next)]), next);
        }
        graph.finish(Exit::Jump(default.clone()), graph.at);
    }

    /// Ends the current block with a trap or a halt. What follows is unreachable.
    pub(super) fn stop(&mut self, instruction: Lowered) -> Scalars {
        let unreachable = self.graph().new_block();
        self.graph().finish(Exit::Stop(instruction), unreachable);
        Vec::new()
    }
}

/// The reachable blocks, each after those that dominate it.
fn reverse_postorder(function: &Function) -> impl Iterator<Item = ir::BlockId> + use<> {
    let edges = (0..).zip(&function.blocks).flat_map(|(from, block)| {
        block.instructions.last().into_iter().flat_map(|last| last.op.successors()).map(move |to| (from, to.0))
    });
    let mut flow = DiGraph::<(), ()>::from_edges(edges);
    flow.add_node(());
    let postorder: Vec<_> = DfsPostOrder::new(&flow, NodeIndex::new(0)).iter(&flow).collect();
    postorder.into_iter().rev().map(|node| ir::BlockId(node.index() as u32))
}
