//! Finds which values can differ between the lanes that compute them together.
//!
//! A value differs if an operand does. So does a block's parameter if lanes that parted at a branch can arrive by
//! different edges, and a value that outlives its loop if lanes can leave that loop at different times.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use wavetank_core::kernel::Breadth;

use crate::lower::graph::{BlockId, ENTRY, Exit, Graph, Kind, Value};

/// Following every branch to where its lanes meet can take quadratic time. After this many steps per block, all
/// control flow is taken to diverge, which is slower to run but right.
const STEPS_PER_BLOCK: usize = 256;

struct Analysis<'a> {
    graph: &'a Graph,
    vector: Vec<bool>,
    pending: Vec<Value>,
    /// By loop, the [`Kind::Keep`] nodes that it makes necessary if it diverges.
    keeps: Vec<Vec<Value>>,
    necessary: Vec<bool>,
    /// By block.
    is_join: Vec<bool>,
    steps_left: usize,
}

/// Sets [`vector`](crate::lower::graph::Node::vector) on every value, and adds the [`Kind::Keep`] nodes.
pub fn analyze(graph: &mut Graph, is_entry: bool) {
    let keeps = add_keeps(graph);
    let all_keeps = keeps.concat();
    let (mut dependents, mut branches) =
        (vec![SmallVec::<[Value; 4]>::new(); graph.len()], FxHashMap::<_, Vec<_>>::default());
    for (id, block) in graph.blocks.iter().enumerate() {
        for &node in &block.nodes {
            dependents[node.index()].extend(graph.results(node));
            // What reads one lane gives a whole wave the same, but not a whole gang.
            if graph.breadth != Breadth::Wave || !matches!(graph[node].kind, Kind::CrossLane(_)) {
                graph[node].operands.iter().for_each(|operand| dependents[operand.index()].push(node));
            }
        }
        for edge in block.exit.edges() {
            let parameters = &graph.blocks[edge.target].parameters;
            edge.arguments
                .iter()
                .zip(parameters)
                .for_each(|(argument, &parameter)| dependents[argument.index()].push(parameter));
        }
        if let Exit::Branch(condition, _) = block.exit {
            branches.entry(condition).or_default().push(id);
        }
    }

    let mut pending: Vec<_> = graph.values().filter(|&value| graph[value].kind.diverges(graph.breadth)).collect();
    pending.extend(graph.blocks[ENTRY].parameters.iter().filter(|_| !is_entry));
    let (vector, necessary, is_join) =
        (vec![false; graph.len()], vec![false; graph.len()], vec![false; graph.blocks.len()]);
    let steps_left = STEPS_PER_BLOCK * graph.blocks.len();
    let mut analysis = Analysis { graph, vector, pending, keeps, necessary, is_join, steps_left };
    while let Some(value) = analysis.pending.pop() {
        if !std::mem::replace(&mut analysis.vector[value.index()], true) {
            analysis.pending.extend(&dependents[value.index()]);
            branches.remove(&value).into_iter().flatten().for_each(|block| analysis.follow(block));
        }
    }

    let Analysis { vector, necessary, .. } = analysis;
    graph.values().zip(vector).for_each(|(value, vector)| graph[value].vector = vector);
    for keep in all_keeps.into_iter().filter(|keep| !necessary[keep.index()]) {
        graph.turn_into_copy(keep, graph[keep].operands[0]);
    }
}

/// Makes every use of a value outside its loop go through a keep. Returns the keeps that leave each loop.
fn add_keeps(graph: &mut Graph) -> Vec<Vec<Value>> {
    let (mut by_loop, mut made) = (vec![Vec::new(); graph.loops.len()], FxHashMap::default());
    let mut keep = |graph: &mut Graph, value: &mut Value, used_in: BlockId| {
        let Some(home) = graph[*value].block else { return };
        let left: SmallVec<[usize; 4]> = graph.loops_left(home, used_in).collect();
        if !left.is_empty() {
            *value = *made.entry((*value, left.len())).or_insert_with(|| {
                (graph.at, graph.site) = (home, graph[*value].site);
                let keep = graph.push(Kind::Keep, graph[*value].width, &[*value]);
                left.iter().for_each(|&around| by_loop[around].push(keep));
                keep
            });
        }
    };
    for block in 0..graph.blocks.len() {
        for node in graph.blocks[block].nodes.clone() {
            let mut operands = graph[node].operands.clone();
            operands.iter_mut().for_each(|operand| keep(graph, operand, block));
            graph[node].operands = operands;
        }
        let mut exit = std::mem::take(&mut graph.blocks[block].exit);
        exit.values_mut().for_each(|value| keep(graph, value, block));
        graph.blocks[block].exit = exit;
    }
    by_loop
}

impl Analysis<'_> {
    /// Follows the lanes that part at the end of `branch` until they are together again.
    fn follow(&mut self, branch: BlockId) {
        let graph = self.graph;
        // Each block that some lanes have reached, with the last place where they and others took different ways.
        let mut frontier = BTreeMap::new();
        graph.blocks[branch].exit.edges().iter().for_each(|edge| self.reach(&mut frontier, edge.target, edge.target));
        while frontier.len() > 1 && self.steps_left > 0 {
            let Some((block, way)) = frontier.pop_first() else { break };
            let mut steps = 1;
            for edge in graph.blocks[block].exit.edges() {
                let around = graph.blocks[block].in_loop.filter(|_| edge.target <= block);
                match around {
                    None => self.reach(&mut frontier, edge.target, way),
                    // Some lanes go round again while others have left, and may yet take any exit.
                    Some(around) if edge.target <= branch => {
                        let blocks = &graph.loops[around].blocks;
                        let edges = graph.blocks[blocks.clone()].iter().flat_map(|block| block.exit.edges());
                        for exit in edges.map(|edge| edge.target).filter(|target| !blocks.contains(target)) {
                            self.reach(&mut frontier, exit, exit);
                        }
                        self.diverge_loop(around);
                        steps += blocks.end() - blocks.start();
                    }
                    Some(_) => {}
                }
            }
            self.steps_left = self.steps_left.saturating_sub(steps);
            if self.steps_left == 0 {
                (0..graph.blocks.len()).for_each(|block| self.join(block));
                (0..graph.loops.len()).for_each(|around| self.diverge_loop(around));
            }
        }
    }

    fn reach(&mut self, frontier: &mut BTreeMap<BlockId, BlockId>, block: BlockId, way: BlockId) {
        let known = frontier.entry(block).or_insert(way);
        if *known != way {
            *known = block;
            self.join(block);
        }
    }

    fn join(&mut self, block: BlockId) {
        if !std::mem::replace(&mut self.is_join[block], true) {
            self.pending.extend(&self.graph.blocks[block].parameters);
        }
    }

    fn diverge_loop(&mut self, around: usize) {
        for keep in std::mem::take(&mut self.keeps[around]) {
            self.necessary[keep.index()] = true;
            self.pending.push(keep);
        }
    }
}
