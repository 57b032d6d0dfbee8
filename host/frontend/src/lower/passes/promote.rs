//! Keeps private variables in registers. That is every variable of unoptimised code.
//!
//! A variable qualifies if its address goes nowhere but to loads and stores at fixed offsets. It is cut into cells
//! of a word, or of a long where it is only ever accessed so.

use rustc_hash::{FxHashMap, FxHashSet};
use wavetank_core::alu::AluOp::Add;
use wavetank_core::kernel::{Access, AccessOp, Segment};

use crate::lower::expand::Scalar;
use crate::lower::graph::{BlockId, ENTRY, Graph, Kind, Value};

/// Each variable may have to be followed through each block. Beyond this many pairs, all stay on the stack.
const MAX_WORK: usize = 1 << 26;

/// A variable, and a byte in it.
type Spot = (usize, u32);

/// The variable and offset that `address` is, if it is one.
fn spot(graph: &Graph, address: Value) -> Option<Spot> {
    let (base, offset) = graph
        .with_literal(address)
        .filter(|&(op, ..)| op == Add)
        .map_or((address, 0), |(_, base, offset)| (base, offset));
    match graph[base].kind {
        Kind::Variable(variable) => Some((variable, offset as u32)),
        _ => None,
    }
}

/// Where each element of an access is, if it is a load or store inside a variable that straddles no cells.
fn elements(graph: &Graph, node: Value) -> Option<(Access<()>, impl Iterator<Item = Spot> + use<>)> {
    let Kind::Access(access, _) = graph[node].kind else { return None };
    let (variable, start) = spot(graph, graph[node].operands[0])?;
    let fits = u64::from(start) + access.bytes() as u64 <= graph.variables[variable].size.into();
    let is_simple = access.segment == Segment::Private && !matches!(access.op, AccessOp::Update(_));
    let spots = (0..u32::from(access.count)).map(move |element| (variable, start + element * u32::from(access.size)));
    (fits && is_simple && start.is_multiple_of(access.size.min(4).into())).then_some((access, spots))
}

struct Promoter {
    escapes: Vec<bool>,
    /// By variable, the blocks that store to it, in order.
    stores: Vec<Vec<BlockId>>,
    /// The 8-byte-aligned spots whose long is accessed other than as a whole.
    split: FxHashSet<Spot>,
    /// What each cell holds at the end of a block, or at the point reached in the block being changed.
    contents: FxHashMap<(BlockId, Spot), Value>,
    /// Parameters that stand for a cell, and whose edges do not carry it yet.
    pending: Vec<(BlockId, Spot)>,
    incoming: Vec<smallvec::SmallVec<[(BlockId, usize); 2]>>,
}

/// Returns whether any variable qualified.
pub fn promote(graph: &mut Graph) -> bool {
    if graph.variables.len() * graph.blocks.len() > MAX_WORK {
        return false;
    }
    let (escapes, split) = survey(graph);
    let is_promoted = |&node: &Value| matches!(graph[node].kind, Kind::Variable(variable) if !escapes[variable]);
    if !graph.blocks[ENTRY].nodes.iter().any(is_promoted) {
        return false;
    }
    let mut stores = vec![Vec::new(); graph.variables.len()];
    for (block, &node) in
        graph.blocks.iter().enumerate().flat_map(|(id, block)| std::iter::repeat(id).zip(&block.nodes))
    {
        let spots = elements(graph, node).filter(|(access, _)| access.op == AccessOp::Store).map(|(_, spots)| spots);
        spots.into_iter().flatten().for_each(|(variable, _)| stores[variable].push(block));
    }
    graph.forget_nodes();
    let mut promoter = Promoter {
        escapes,
        stores,
        split,
        contents: FxHashMap::default(),
        pending: Vec::new(),
        incoming: graph.incoming(),
    };
    for block in 0..graph.blocks.len() {
        graph.at = block;
        for node in std::mem::take(&mut graph.blocks[block].nodes) {
            graph.site = graph[node].site;
            if !promoter.replace(graph, node) {
                graph.blocks[block].nodes.push(node);
            }
        }
    }
    // A block's parameters are served in the order in which they were made, so arguments line up with them.
    let mut served = 0;
    while let Some(&(block, cell)) = promoter.pending.get(served) {
        served += 1;
        for source in promoter.incoming[block].clone() {
            let argument = promoter.read(graph, source.0, cell);
            graph.edge_mut(source).arguments.push(argument);
        }
    }
    true
}

/// Which variables escape, and which longs are split.
fn survey(graph: &Graph) -> (Vec<bool>, FxHashSet<Spot>) {
    let (mut escapes, mut split) = (vec![false; graph.variables.len()], FxHashSet::default());
    let mut escape = |values: &[Value]| {
        values.iter().filter_map(|&value| spot(graph, value)).for_each(|(variable, _)| escapes[variable] = true)
    };
    for block in &graph.blocks {
        for &node in &block.nodes {
            if let Some((access, spots)) = elements(graph, node) {
                for (variable, at) in spots.filter(|(_, at)| access.size < 8 || !at.is_multiple_of(8)) {
                    split.extend([at, at + u32::from(access.size) - 1].map(|byte| (variable, byte / 8 * 8)));
                }
                escape(&graph[node].operands[1..]);
            } else if spot(graph, node).is_none() {
                escape(&graph[node].operands);
            }
        }
        escape(block.exit.operands());
        block.exit.edges().iter().for_each(|edge| escape(&edge.arguments));
    }
    (escapes, split)
}

impl Promoter {
    fn cell_bytes(&self, (variable, at): Spot) -> u32 {
        if self.split.contains(&(variable, at / 8 * 8)) { 4 } else { 8 }
    }

    /// Replaces `node` if it accesses a promoted variable.
    fn replace(&mut self, graph: &mut Graph, node: Value) -> bool {
        let Some((access, spots)) = elements(graph, node) else { return false };
        let (block, bits, mut results) = (graph.at, 8 * u32::from(access.size), graph.results(node));
        for (element, (variable, at)) in spots.enumerate() {
            if self.escapes[variable] {
                return false;
            }
            let bytes = self.cell_bytes((variable, at));
            let cells: Vec<_> =
                (at / bytes * bytes..at + bits / 8).step_by(bytes as usize).map(|at| (variable, at)).collect();
            let (before, total) = (8 * (at % bytes), 8 * bytes * cells.len() as u32);
            let is_overwritten = access.op == AccessOp::Store && bits == total;
            let old: Vec<_> = cells
                .iter()
                .filter(|_| !is_overwritten)
                .map(|&cell| Scalar::new(8 * bytes, self.read(graph, block, cell)))
                .collect();
            let widths: Vec<_> = [before, bits, total - before - bits].into_iter().filter(|&bits| bits > 0).collect();
            let (mut pieces, own) = (graph.regroup(&old, &widths), usize::from(before > 0));
            if let Some(result) = results.next() {
                graph.turn_into_copy(result, pieces[own].low());
                graph.blocks[block].nodes.push(result);
            } else {
                pieces[own] = Scalar::new(bits, graph[node].operands[2 + element]);
                let new = graph.regroup(&pieces, &vec![8 * bytes; cells.len()]);
                self.contents.extend(cells.into_iter().zip(new).map(|(cell, new)| ((block, cell), new.low())));
            }
        }
        true
    }

    /// Whether `variable` may be stored to on the way from the dominator of `join` to there.
    fn may_change(&self, graph: &Graph, variable: usize, join: BlockId) -> bool {
        let (stores, dominator) = (&self.stores[variable], graph.blocks[join].dominator);
        let last =
            graph.loops_left(join, dominator).last().map_or(join - 1, |around| *graph.loops[around].blocks.end());
        stores.get(stores.partition_point(|&block| block <= dominator)).is_some_and(|&block| block <= last)
    }

    /// What `cell` holds at the end of `block`, as far as that has been changed. A stack starts as zeros.
    fn read(&mut self, graph: &mut Graph, block: BlockId, cell: Spot) -> Value {
        let (mut at, bits) = (block, 8 * self.cell_bytes(cell));
        let value = loop {
            match (self.contents.get(&(at, cell)), &self.incoming[at][..]) {
                (Some(&value), _) => break value,
                (None, []) => break graph.constant(bits, &[]).low(),
                (None, sources) if sources.len() == 1 || !self.may_change(graph, cell.0, at) => {
                    at = graph.blocks[at].dominator
                }
                (None, _) => {
                    self.pending.push((at, cell));
                    break graph.parameter(at, bits);
                }
            }
        };
        self.contents.extend([at, block].map(|block| ((block, cell), value)));
        value
    }
}
