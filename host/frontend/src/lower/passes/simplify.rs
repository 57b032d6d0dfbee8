//! Folds, shares and hoists pure nodes. Other passes replace a value by making it a copy, which folds away here.

use wavetank_core::alu::AluOp;

use super::prune::retain_parameters;
use crate::lower::graph::{Graph, Kind, Value};

/// Adds every node to its block again, with its operands as they have become. `improve` may change a node that is
/// not pure, or give the values that replace its results.
pub fn rewrite(graph: &mut Graph, mut improve: impl FnMut(&mut Graph, Value) -> Option<Vec<Value>>) {
    graph.forget_nodes();
    let mut replacements: Vec<_> = graph.values().collect();
    for block in 0..graph.blocks.len() {
        graph.at = block;
        for node in std::mem::take(&mut graph.blocks[block].nodes) {
            graph.site = graph[node].site;
            graph[node].operands.iter_mut().for_each(|operand| *operand = replacements[operand.index()]);
            if graph[node].kind.is_pure() {
                replacements[node.index()] = graph.reinsert(node);
            } else if let Some(values) = improve(graph, node) {
                graph.results(node).zip(values).for_each(|(result, value)| replacements[result.index()] = value);
            } else {
                graph.blocks[block].nodes.push(node);
            }
        }
        graph.blocks[block].exit.values_mut().for_each(|value| *value = replacements[value.index()]);
    }
}

/// Makes a copy of each parameter that every edge gives the same value.
pub fn forward_parameters(graph: &mut Graph) {
    let incoming = graph.incoming();
    let original = |graph: &Graph, mut value| {
        while let Some((AluOp::Copy, &[source])) = graph.as_alu(value) {
            value = source;
        }
        value
    };
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (block, sources) in incoming.iter().enumerate().skip(1) {
            let mut copies = Vec::new();
            for (place, parameter) in graph.blocks[block].parameters.clone().into_iter().enumerate() {
                let arguments = sources.iter().map(|&source| original(graph, graph.edge(source).arguments[place]));
                let mut others = arguments.filter(|&argument| argument != parameter);
                if let Some(only) = others.next().filter(|&first| others.all(|other| other == first)) {
                    graph.turn_into_copy(parameter, only);
                    copies.push(parameter);
                }
            }
            if !copies.is_empty() {
                retain_parameters(graph, block, sources, |graph, parameter| graph[parameter].kind == Kind::Parameter);
                graph.blocks[block].nodes.splice(..0, copies);
                changed = true;
            }
        }
    }
}
