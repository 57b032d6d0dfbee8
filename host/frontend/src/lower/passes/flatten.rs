//! Makes fewer, longer blocks. A branch costs a wave more than a few operations that no lane needs.

use wavetank_core::alu::AluOp::{self, *};

use crate::lower::graph::{BlockId, Exit, Graph, Kind};

/// The most operations of one side of a branch that are run for the lanes of the other too.
const MAX_SPECULATED: usize = 6;

/// Leaves the graph to be arranged.
pub fn flatten(graph: &mut Graph) {
    // Blocks are in order, so a block's count is final by the time that it is reached.
    let mut entries = vec![0; graph.blocks.len()];
    entries[0] = 1;
    for block in 0..graph.blocks.len() {
        match entries[block] {
            0 => graph.blocks[block].exit = Exit::default(),
            _ => decide_branch(graph, block),
        }
        graph.blocks[block].exit.edges().iter().for_each(|edge| entries[edge.target] += 1);
    }
    for block in 0..graph.blocks.len() {
        while entries[block] > 0
            && (merge_successor(graph, block, &mut entries) || remove_branch(graph, block, &mut entries))
        {}
    }
}

fn decide_branch(graph: &mut Graph, block: BlockId) {
    let Exit::Branch(condition, [then, otherwise]) = graph.blocks[block].exit.clone() else { return };
    graph.blocks[block].exit = match (graph.as_literal(condition), graph.with_literal(condition)) {
        (Some(0), _) => Exit::Jump(otherwise),
        (Some(_), _) => Exit::Jump(then),
        (_, Some((Xor, negated, 1))) => Exit::Branch(negated, [otherwise, then]),
        _ => return,
    };
}

/// Moves the nodes of the block that edge `place` of `block` leads to into `block`. Returns that block's exit.
fn absorb(graph: &mut Graph, block: BlockId, place: usize, entries: &mut [usize]) -> Exit {
    let edge = graph.edge((block, place)).clone();
    let absorbed = std::mem::take(&mut graph.blocks[edge.target]);
    entries[edge.target] = 0;
    absorbed
        .parameters
        .iter()
        .zip(edge.arguments)
        .for_each(|(&parameter, argument)| graph.turn_into_copy(parameter, argument));
    graph.blocks[block].nodes.extend(absorbed.parameters.into_iter().chain(absorbed.nodes));
    absorbed.exit
}

fn merge_successor(graph: &mut Graph, block: BlockId, entries: &mut [usize]) -> bool {
    let Exit::Jump(ref edge) = graph.blocks[block].exit else { return false };
    let (merges, site) = (entries[edge.target] == 1, graph.blocks[edge.target].site);
    if merges {
        let exit = absorb(graph, block, 0, entries);
        (graph.blocks[block].exit, graph.blocks[block].site) = (exit, site);
    }
    merges
}

/// Turns a branch whose sides soon meet into selects.
fn remove_branch(graph: &mut Graph, block: BlockId, entries: &mut [usize]) -> bool {
    let Exit::Branch(_, edges) = &graph.blocks[block].exit else { return false };
    let is_cheap = |kind: &Kind| matches!(*kind, Kind::Alu(op, _) if !is_slow(op));
    let beyond = |side: BlockId| match &graph.blocks[side] {
        side_block if entries[side] != 1 || side_block.nodes.len() > MAX_SPECULATED => None,
        side_block => match &side_block.exit {
            Exit::Jump(edge) if side_block.nodes.iter().all(|&node| is_cheap(&graph[node].kind)) => Some(edge.target),
            _ => None,
        },
    };
    let sides = [0, 1].map(|place| edges[place].target);
    let (join, absorbed): (_, &[usize]) = match sides.map(beyond) {
        [Some(a), Some(b)] if a == b => (a, &[0, 1]),
        [Some(join), _] if join == sides[1] => (join, &[0]),
        [_, Some(join)] if join == sides[0] => (join, &[1]),
        _ => return false,
    };
    for &place in absorbed {
        if let Exit::Jump(onward) = absorb(graph, block, place, entries) {
            *graph.edge_mut((block, place)) = onward;
        }
    }
    entries[join] -= 1;
    join_twin_edges(graph, block)
}

fn is_slow(op: AluOp) -> bool {
    op.is_serial()
        || matches!(op, FDiv | FSqrt | UDiv32 | SDiv32 | URem32 | SRem32 | Exp2Scaled | Log2Scaled | SinTurns)
}

/// Turns a branch whose edges have one target into a jump. Returns whether `block` ended in one.
pub fn join_twin_edges(graph: &mut Graph, block: BlockId) -> bool {
    let (condition, mut edge, others) = match &graph.blocks[block].exit {
        Exit::Branch(condition, [a, b]) if a.target == b.target => (*condition, a.clone(), b.arguments.clone()),
        _ => return false,
    };
    (graph.at, graph.site) = (block, graph.blocks[block].site);
    for (argument, other) in edge.arguments.iter_mut().zip(others) {
        let width = graph[other].width;
        *argument = graph.push(Kind::Alu(Select, width), width, &[condition, *argument, other]);
    }
    graph.blocks[block].exit = Exit::Jump(edge);
    true
}
