//! Puts the blocks in the order that makes lanes reconverge: each loop is contiguous and ends in its only latch,
//! and every other edge points forwards. A cycle with several entries becomes a loop whose header picks one.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};
use wavetank_core::alu::AluOp;
use wavetank_core::kernel::Width;

use super::Failure;
use super::flatten::join_twin_edges;
use crate::lower::graph::{BlockId, ENTRY, Edge, Exit, Graph, Kind, Loop, Value};
use crate::reach::Worklist;

/// The deepest that loops may nest in one function.
pub const MAX_LOOP_DEPTH: usize = 256;

/// The block of a node that is no longer in any.
const REMOVED: BlockId = BlockId::MAX;

/// An edge, by its block and its place among that block's edges.
type Source = (BlockId, usize);

struct Arranger<'a> {
    graph: &'a mut Graph,
    incoming: Vec<SmallVec<[Source; 2]>>,
    order: Vec<BlockId>,
    /// Each with its preheader's old number, and its blocks' new ones.
    loops: Vec<Loop>,
    open: Vec<usize>,
}

/// Drops unreachable blocks, numbers the rest in order, and finds loops and dominators.
pub fn arrange(graph: &mut Graph) -> Result<(), Failure> {
    let mut reachable = Worklist::new(graph.blocks.len());
    reachable.add(ENTRY as u32);
    while let Some(block) = reachable.next() {
        graph.blocks[block].exit.edges().iter().for_each(|edge| reachable.add(edge.target as u32));
    }
    let (mut blocks, unreachable): (Vec<_>, Vec<_>) =
        (0..graph.blocks.len()).partition(|&block| reachable.contains(block as u32));
    unreachable.into_iter().for_each(|block| graph.blocks[block].exit = Exit::default());
    // A wave leaves its function as a whole, so no lane may be anywhere after the return.
    let last = blocks
        .iter()
        .position(|&block| matches!(graph.blocks[block].exit, Exit::Return(_)))
        .map(|place| blocks.remove(place));

    let incoming = graph.incoming();
    let mut arranger = Arranger { graph, incoming, order: Vec::new(), loops: Vec::new(), open: Vec::new() };
    arranger.region(&blocks, None)?;
    last.into_iter().for_each(|block| arranger.append(block));
    let Arranger { order, loops, .. } = arranger;
    renumber(graph, &order, loops);
    (0..graph.blocks.len()).for_each(|block| _ = join_twin_edges(graph, block));
    find_dominators(graph);
    Ok(())
}

/// Gives each edge that carries values out of a loop a block of its own, so that they are copied only once.
pub fn split_loop_exits(graph: &mut Graph) -> Result<(), Failure> {
    for from in 0..graph.blocks.len() {
        for place in 0..graph.blocks[from].exit.edges().len() {
            let edge = graph.edge((from, place));
            if !edge.arguments.is_empty() && graph.loops_left(from, edge.target).next().is_some() {
                funnel(graph, &[(from, place)]);
            }
        }
    }
    arrange(graph)
}

/// Leads `edges`, which have one target, through a new block.
fn funnel(graph: &mut Graph, edges: &[Source]) -> BlockId {
    graph.site = graph.blocks[edges[0].0].site;
    let (block, mut onward) = (graph.new_block(), graph.edge(edges[0]).clone());
    if let &[only] = edges {
        graph.edge_mut(only).arguments.clear();
    } else {
        onward.arguments.iter_mut().for_each(|value| *value = graph.parameter(block, graph[*value].width.bits()));
    }
    edges.iter().for_each(|&edge| graph.edge_mut(edge).target = block);
    graph.blocks[block].exit = Exit::Jump(onward);
    block
}

impl Arranger<'_> {
    fn append(&mut self, block: BlockId) {
        self.graph.blocks[block].in_loop = self.open.last().copied();
        self.order.push(block);
    }

    /// Orders `blocks`, ignoring the edges to `header` and to blocks elsewhere.
    fn region(&mut self, blocks: &[BlockId], header: Option<BlockId>) -> Result<(), Failure> {
        let mut flow = DiGraph::<BlockId, ()>::new();
        let nodes: FxHashMap<_, _> = blocks.iter().map(|&block| (block, flow.add_node(block))).collect();
        for block in blocks {
            let edges = self.graph.blocks[*block].exit.edges().iter().filter(|edge| Some(edge.target) != header);
            edges.filter_map(|edge| nodes.get(&edge.target)).for_each(|&to| _ = flow.add_edge(nodes[block], to, ()));
        }
        for component in kosaraju_scc(&flow).into_iter().rev() {
            match component[..] {
                [only] if !flow.contains_edge(only, only) => self.append(flow[only]),
                _ => self.cycle(component.into_iter().map(|node| flow[node]).collect())?,
            }
        }
        Ok(())
    }

    fn cycle(&mut self, mut blocks: Vec<BlockId>) -> Result<(), Failure> {
        blocks.sort_unstable();
        if self.open.len() == MAX_LOOP_DEPTH {
            return Err((self.graph.blocks[blocks[0]].site, format!("loops may nest at most {MAX_LOOP_DEPTH} deep")));
        }
        let members: FxHashSet<_> = blocks.iter().copied().collect();
        let is_entry = |block: &BlockId| self.incoming[*block].iter().any(|(from, _)| !members.contains(from));
        let header = match blocks.iter().copied().filter(is_entry).collect::<Vec<_>>()[..] {
            [only] => only,
            ref entries => self.add_switch(entries, &mut blocks),
        };
        let (back, forward): (Vec<_>, Vec<_>) =
            self.incoming[header].iter().partition(|(from, _)| members.contains(from));
        let preheader = self.sole_jump(&forward).unwrap_or_else(|| {
            let added = self.funnel(&forward);
            self.append(added);
            added
        });
        if self.sole_jump(&back).is_none() {
            blocks.push(self.funnel(&back));
        }

        let (id, first) = (self.loops.len(), self.order.len());
        self.loops.push(Loop { preheader, blocks: first..=first, parent: self.open.last().copied() });
        self.open.push(id);
        self.region(&blocks, Some(header))?;
        self.open.pop();
        self.loops[id].blocks = first..=self.order.len() - 1;
        Ok(())
    }

    /// The block that `edges` come from, if they are one jump.
    fn sole_jump(&self, edges: &[Source]) -> Option<BlockId> {
        (edges.len() == 1 && matches!(self.graph.blocks[edges[0].0].exit, Exit::Jump(_))).then(|| edges[0].0)
    }

    fn funnel(&mut self, edges: &[Source]) -> BlockId {
        self.incoming.push(edges.into());
        funnel(self.graph, edges)
    }

    /// Leads every edge to one of `entries` through a new block, which it tells where it was going. Adds the blocks
    /// that this takes to `blocks`, and returns that one.
    fn add_switch(&mut self, entries: &[BlockId], blocks: &mut Vec<BlockId>) -> BlockId {
        let graph = &mut *self.graph;
        graph.site = graph.blocks[entries[0]].site;
        let tests: Vec<_> = entries.iter().map(|_| graph.new_block()).collect();
        let header = tests[0];
        self.incoming.resize(graph.blocks.len(), SmallVec::new());
        let selector = graph.parameter(header, 32);
        // Only one entry is meant at a time, so all share the parameters of each width.
        let mut shared = FxHashMap::default();
        let mut places_for = |entry: BlockId| {
            let (models, mut counts) = (graph.blocks[entry].parameters.clone(), FxHashMap::<Width, usize>::default());
            let place = |model: Value| {
                let width = graph[model].width;
                let count = *counts.entry(width).and_modify(|count| *count += 1).or_default();
                *shared.entry((width, count)).or_insert_with(|| {
                    graph.parameter(header, width.bits());
                    graph.blocks[header].parameters.len() - 1
                })
            };
            models.into_iter().map(place).collect::<Vec<_>>()
        };
        let places: Vec<_> = entries.iter().map(|&entry| places_for(entry)).collect();
        let parameters = graph.blocks[header].parameters.clone();
        let unused: Vec<_> = parameters.iter().map(|&value| graph.literal(graph[value].width, 0)).collect();

        for (number, (&entry, places)) in entries.iter().zip(places).enumerate() {
            let label = graph.word(number as u32);
            for source in std::mem::replace(&mut self.incoming[entry], smallvec![(tests[number], 0)]) {
                let edge = graph.edge_mut(source);
                let own = std::mem::replace(edge, Edge { target: header, arguments: unused.clone() }).arguments;
                edge.arguments[0] = label;
                places.iter().zip(own).for_each(|(&place, argument)| edge.arguments[place] = argument);
                self.incoming[header].push(source);
            }
            let edge = Edge { target: entry, arguments: places.into_iter().map(|place| parameters[place]).collect() };
            graph.at = tests[number];
            graph.blocks[tests[number]].exit = match tests.get(number + 1) {
                Some(&next) => {
                    self.incoming[next].push((tests[number], 1));
                    let chosen = graph.push(Kind::Alu(AluOp::Eq, Width::Word), Width::Word, &[selector, label]);
                    Exit::Branch(chosen, [edge, Edge::to(next)])
                }
                None => Exit::Jump(edge),
            };
        }
        blocks.extend(tests);
        header
    }
}

fn renumber(graph: &mut Graph, order: &[BlockId], mut loops: Vec<Loop>) {
    let mut numbers = vec![REMOVED; graph.blocks.len()];
    order.iter().enumerate().for_each(|(number, &block)| numbers[block] = number);
    let mut blocks = std::mem::take(&mut graph.blocks);
    for (block, &number) in blocks.iter_mut().zip(&numbers) {
        block.parameters.iter().chain(&block.nodes).for_each(|&node| graph.relocate(node, number));
        block.exit.edges_mut().iter_mut().for_each(|edge| edge.target = numbers[edge.target]);
    }
    loops.iter_mut().for_each(|each| each.preheader = numbers[each.preheader]);
    graph.blocks = order.iter().map(|&block| std::mem::take(&mut blocks[block])).collect();
    graph.loops = loops;
}

/// With every cycle a loop, the edges that point forwards decide dominance, and one pass finds it.
fn find_dominators(graph: &mut Graph) {
    let count = graph.blocks.len();
    let mut parents = vec![ENTRY; count];
    for (block, sources) in graph.incoming().into_iter().enumerate() {
        let common = |mut a: BlockId, mut b: BlockId| {
            while a != b {
                (a, b) = (a.min(b), parents[a.max(b)]);
            }
            a
        };
        parents[block] =
            sources.iter().rev().map(|&(from, _)| from).filter(|&from| from < block).reduce(common).unwrap_or(ENTRY);
    }
    let mut sizes = vec![1; count];
    (1..count).rev().for_each(|block| sizes[parents[block]] += sizes[block]);
    let mut next_free = vec![0; count];
    for block in 0..count {
        let start = next_free[parents[block]];
        next_free[parents[block]] += sizes[block];
        next_free[block] = start + 1;
        (graph.blocks[block].dominator, graph.blocks[block].dominated) = (parents[block], start..start + sizes[block]);
    }
}
