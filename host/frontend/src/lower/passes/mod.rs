//! What happens to a graph between translation and emission.

mod addresses;
mod arrange;
mod divergence;
mod flatten;
mod fuse;
mod promote;
mod prune;
mod segments;
mod simplify;
mod verify;

pub use arrange::MAX_LOOP_DEPTH;
pub(super) use prune::dependencies;

use super::SiteId;
use super::graph::{Graph, Kind};
use super::translate::Unit;

/// Why a function cannot be lowered, and where.
pub(super) type Failure = (SiteId, String);

/// Each round of simplifying can show more to the next, but a few take nearly all that there is.
const MAX_ROUNDS: usize = 8;

/// Makes `graph` ready to emit: arranged, simplified, with every value known to be a scalar or a vector.
pub(super) fn run(graph: &mut Graph, unit: &Unit<'_>, is_entry: bool) -> Result<(), Failure> {
    arrange::arrange(graph)?;
    verify::verify(graph)?;
    let size =
        |graph: &Graph| graph.blocks.iter().map(|block| 1 + block.parameters.len() + block.nodes.len()).sum::<usize>();
    for _ in 0..MAX_ROUNDS {
        let before = size(graph);
        simplify::forward_parameters(graph);
        simplify::rewrite(graph, |graph, access| segments::resolve(graph, access, unit));
        prune::prune(graph);
        let promoted = unit.options.optimize && promote::promote(graph);
        flatten::flatten(graph);
        arrange::arrange(graph)?;
        if size(graph) == before && !promoted {
            break;
        }
    }
    for node in graph.blocks.iter().flat_map(|block| &block.nodes).map(|&node| &graph[node]) {
        if let Kind::Refused(cause) = &node.kind {
            return Err((node.site, cause.to_string()));
        }
    }

    arrange::split_loop_exits(graph)?;
    divergence::analyze(graph, is_entry);
    simplify::rewrite(graph, addresses::select);
    prune::prune(graph);
    if unit.options.optimize {
        fuse::fuse(graph);
    }
    Ok(())
}
