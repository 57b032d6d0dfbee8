//! The stretch of code over which each value needs its register, and which values can share one to save a copy.

use std::ops::Range;

use petgraph::unionfind::UnionFind;
use smallvec::SmallVec;

use super::allocate::Class;
use crate::lower::graph::{BlockId, ENTRY, Graph, Kind, Value};

/// Moments lie this far apart, which leaves room for "just after".
const STEP: u32 = 2;

pub struct Spans<'a> {
    graph: &'a Graph,
    /// By block: the moment of its first node, and that of its exit. Its edges' copies come just before the exit.
    blocks: Vec<Range<u32>>,
    /// By value. A span may end where another in its register starts.
    spans: Vec<Range<u32>>,
    /// By block, the edges that lead to it.
    incoming: Vec<SmallVec<[(BlockId, usize); 2]>>,
    sharing: UnionFind<usize>,
    values: Vec<Value>,
}

impl<'a> Spans<'a> {
    pub fn of(graph: &'a Graph, class: impl Fn(Value) -> Class) -> Self {
        let mut next = 0;
        let blocks = graph.blocks.iter().map(|block| {
            let start = next;
            next += STEP * (block.nodes.len() as u32 + 2);
            start..next - STEP
        });
        let (blocks, unused) = (blocks.collect(), Range { start: u32::MAX, end: 0 });
        let (spans, sharing) = (vec![unused; graph.len()], UnionFind::new(graph.len()));
        let mut this =
            Self { graph, blocks, spans, incoming: graph.incoming(), sharing, values: graph.values().collect() };
        (0..graph.blocks.len()).for_each(|block| this.measure(block));
        let ends: Vec<_> = this.spans.iter().map(|span| span.end).collect();
        (0..graph.blocks.len()).for_each(|block| this.share(block, &class, &ends));
        this
    }

    /// The value that stands for all those in the register of `value`.
    pub fn leader(&self, value: Value) -> Value {
        self.values[self.sharing.find(value.index())]
    }

    /// The leaders that need a register, by the start of their spans.
    pub fn in_order(&self) -> Vec<(Value, Range<u32>)> {
        let leaders = self.graph.values().filter(|&value| self.leader(value) == value);
        let mut spans: Vec<_> = leaders
            .map(|value| (value, self.spans[value.index()].clone()))
            .filter(|(_, span)| !span.is_empty())
            .collect();
        spans.sort_by_key(|(_, span)| span.start);
        spans
    }

    /// Each parameter that the edges of `block` set, its argument, and whether the edge goes backwards.
    fn copies(&self, block: BlockId) -> impl Iterator<Item = (Value, Value, bool)> + use<'a> {
        let graph = self.graph;
        graph.blocks[block].exit.edges().iter().flat_map(move |edge| {
            graph.blocks[edge.target]
                .parameters
                .iter()
                .zip(&edge.arguments)
                .map(move |(&to, &from)| (to, from, edge.target <= block))
        })
    }

    fn measure(&mut self, block: BlockId) {
        let (graph, moments) = (self.graph, self.blocks[block].clone());
        for (&node, now) in graph.blocks[block].nodes.iter().zip((moments.start..).step_by(STEP as usize)) {
            // An access reads and writes lane by lane, and may finish later, so it never works in place.
            let last_read = now + u32::from(graph[node].kind.has_effect());
            graph[node].operands.iter().for_each(|&operand| self.read(operand, block, last_read));
            graph.definitions(node).for_each(|value| self.cover(value, now..now + 1));
        }
        let now = moments.end - STEP;
        for (parameter, argument, backwards) in self.copies(block) {
            self.read(argument, block, now);
            if !backwards {
                self.cover(parameter, now..now + 1);
            }
        }
        graph.blocks[block].exit.operands().iter().for_each(|&operand| self.read(operand, block, moments.end));
    }

    fn cover(&mut self, value: Value, moments: Range<u32>) {
        let span = &mut self.spans[value.index()];
        *span = span.start.min(moments.start)..span.end.max(moments.end);
    }

    fn read(&mut self, value: Value, block: BlockId, now: u32) {
        let (graph, node) = (self.graph, &self.graph[value]);
        let Some(home) = node.block.filter(|&home| home != ENTRY || node.kind != Kind::Parameter) else { return };
        // A loop reads it again each time round. And lanes that have left a loop need what they keep all through it.
        let entered = graph.loops_left(block, home).last().map(|around| *graph.loops[around].blocks.end());
        let left = graph
            .loops_left(home, block)
            .last()
            .filter(|_| node.kind == Kind::Keep)
            .map(|around| *graph.loops[around].blocks.start());
        self.cover(
            value,
            left.map_or(now, |header| self.blocks[header].start)..entered.map_or(now, |latch| self.blocks[latch].end),
        );
    }

    /// Whether no edge but that from `first` sets `parameter` before `moment`. Until then the lanes that have not taken
    /// that edge can still find its argument in the same register, as the two sides of an `if` that changes it do.
    fn is_replaced_after(&self, parameter: Value, first: BlockId, moment: u32) -> bool {
        let Some(join) = self.graph[parameter].block else { return false };
        let mut others = self.incoming[join].iter().map(|&(from, _)| from).filter(|&from| from != first);
        // Edges are in the order of their blocks, and one that comes from later on is a loop's.
        self.incoming[join].last().is_some_and(|&(from, _)| from < join)
            && others.next().is_some_and(|next| self.blocks[next].end - STEP >= moment)
    }

    /// Gives a parameter its argument's register if one of them is done with it before the other needs it.
    /// `ends` has the end of each value's own span.
    fn share(&mut self, block: BlockId, class: &impl Fn(Value) -> Class, ends: &[u32]) {
        let now = self.blocks[block].end - STEP;
        for (parameter, argument, backwards) in self.copies(block) {
            let leaders = [parameter, argument].map(|value| self.leader(value));
            let [to, from] = leaders.map(|leader| self.spans[leader.index()].clone());
            let in_turn = if backwards {
                to.end <= from.start
            } else {
                let is_last_in_register = from.end == ends[argument.index()];
                to.start == now
                    && (from.end == now || is_last_in_register && self.is_replaced_after(parameter, block, from.end))
            };
            if in_turn && !from.is_empty() && class(parameter) == class(argument) {
                self.sharing.union(parameter.index(), argument.index());
                self.cover(self.leader(parameter), to.start.min(from.start)..to.end.max(from.end));
            }
            if backwards {
                self.cover(self.leader(parameter), now..now + 1);
            }
        }
    }
}
