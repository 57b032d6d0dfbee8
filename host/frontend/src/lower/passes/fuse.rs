//! Joins an operation to the only one that uses its result. Running an instruction costs far more than what it
//! computes.

use wavetank_core::alu::AluOp::{self, *};

use crate::lower::graph::{Graph, Kind};

/// The operation that takes the operands of `inner`, then the other one of `outer`, of which `inner` is operand
/// `place`.
fn fused(inner: AluOp, outer: AluOp, place: usize) -> Option<AluOp> {
    Some(match (inner, outer) {
        (Mul, Add) => MulAdd,
        (Add, Add) => AddThree,
        (Shl, Add) => ShlAdd,
        (Add, And) => AddAnd,
        (Shl, Or) => ShlOr,
        (Shl, Xor) => ShlXor,
        (LShr, Xor) => LShrXor,
        (LShr, And) => LShrAnd,
        (And, Eq) => AndEq,
        (And, Ne) => AndNe,
        (SMax, SMin) => SClamp,
        (FSqrt, FDiv) if place == 1 => FOverSqrt,
        _ => return None,
    })
}

pub fn fuse(graph: &mut Graph) {
    let mut uses = vec![0_u32; graph.len()];
    for block in &graph.blocks {
        let arguments = block.exit.edges().iter().flat_map(|edge| &edge.arguments);
        let operands = block.nodes.iter().flat_map(|&node| &graph[node].operands);
        operands.chain(block.exit.operands()).chain(arguments).for_each(|value| uses[value.index()] += 1);
    }
    for block in 0..graph.blocks.len() {
        for node in graph.blocks[block].nodes.clone() {
            let (&Kind::Alu(outer, width), &[a, b]) = (&graph[node].kind, &graph[node].operands[..]) else { continue };
            let pair = [(a, b), (b, a)].into_iter().enumerate().find_map(|(place, (first, other))| {
                let (inner, operands) = graph.as_alu(first)?;
                let op = fused(inner, outer, place)?;
                // A scalar operation costs less than one more operand of a vector one.
                let is_alike = graph[first].block == Some(block) && graph[first].vector == graph[node].vector;
                let joins = uses[first.index()] == 1 && is_alike;
                joins.then(|| (first, op, operands.iter().copied().chain([other]).collect()))
            });
            if let Some((first, op, operands)) = pair {
                (graph[node].kind, graph[node].operands) = (Kind::Alu(op, width), operands);
                uses[first.index()] = 0;
            }
        }
        let mut nodes = std::mem::take(&mut graph.blocks[block].nodes);
        nodes.retain(|&node| uses[node.index()] > 0 || graph[node].kind.has_effect());
        graph.blocks[block].nodes = nodes;
    }
}
