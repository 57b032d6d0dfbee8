//! Removes what nothing depends on.

use crate::lower::graph::{BlockId, Graph, Value};

/// By value, whether any of `roots` is or depends on it.
pub fn dependencies(graph: &Graph, roots: impl IntoIterator<Item = Value>) -> Vec<bool> {
    let incoming = graph.incoming();
    let mut places = vec![None; graph.len()];
    for (block, sources) in graph.blocks.iter().zip(&incoming) {
        block
            .parameters
            .iter()
            .enumerate()
            .for_each(|(place, parameter)| places[parameter.index()] = Some((place, sources)));
    }
    let (mut needed, mut pending) = (vec![false; graph.len()], Vec::from_iter(roots));
    while let Some(value) = pending.pop() {
        if !std::mem::replace(&mut needed[value.index()], true) {
            pending.extend(&graph[value].operands);
            if let Some((place, sources)) = places[value.index()] {
                pending.extend(sources.iter().map(|&source| graph.edge(source).arguments[place]));
            }
        }
    }
    needed
}

pub fn prune(graph: &mut Graph) {
    let needed = dependencies(graph, (0..graph.blocks.len()).flat_map(|block| graph.effects(block)));
    for (block, sources) in graph.incoming().into_iter().enumerate() {
        graph.blocks[block].nodes.retain(|node| needed[node.index()]);
        if !sources.is_empty() {
            retain_parameters(graph, block, &sources, |_, parameter| needed[parameter.index()]);
        }
    }
}

/// Removes some parameters of `block`, and their arguments from `sources`, its incoming edges.
pub fn retain_parameters(
    graph: &mut Graph,
    block: BlockId,
    sources: &[(BlockId, usize)],
    keeps: impl Fn(&Graph, Value) -> bool,
) {
    let kept: Vec<_> = graph.blocks[block].parameters.iter().map(|&parameter| keeps(graph, parameter)).collect();
    let retain = |values: &mut Vec<Value>| {
        let mut kept = kept.iter();
        values.retain(|_| kept.next() == Some(&true));
    };
    retain(&mut graph.blocks[block].parameters);
    sources.iter().for_each(|&source| retain(&mut graph.edge_mut(source).arguments));
}
