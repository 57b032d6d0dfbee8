//! Refuses the invalid IR that takes more than a parser to notice.

use super::Failure;
use crate::lower::graph::{BlockId, Graph, Kind, Value};

pub fn verify(graph: &Graph) -> Result<(), Failure> {
    let reaches = |values: &[Value], at: BlockId| {
        values.iter().filter_map(|&value| graph[value].block).all(|home| home <= at && graph.dominates(home, at))
    };
    let undefined = |site| Err((site, "a value is used on a path that does not define it".into()));
    for (at, block) in graph.blocks.iter().enumerate() {
        for node in block.nodes.iter().map(|&node| &graph[node]) {
            if !reaches(&node.operands, at) {
                return undefined(node.site);
            }
            if let Kind::Alu(op, width) = node.kind
                && !node.operands.iter().map(|&operand| &graph[operand].width).eq(op.signature(width).operands)
            {
                return Err((node.site, "an intrinsic has an argument of the wrong type".into()));
            }
        }
        if !reaches(block.exit.operands(), at) || !block.exit.edges().iter().all(|edge| reaches(&edge.arguments, at)) {
            return undefined(block.site);
        }
    }
    Ok(())
}
