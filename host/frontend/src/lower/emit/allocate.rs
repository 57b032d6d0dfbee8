//! Gives each value a register, by linear scan.
//!
//! Most instructions write every lane, active or not. That is safe because waiting lanes are always further on in
//! the code: whatever they still need has a span that covers the running instruction.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;
use wavetank_core::kernel::{Reg, Width};

use super::spans::Spans;
use crate::lower::Options;
use crate::lower::graph::{Graph, Kind, Value};
use crate::lower::passes::dependencies;

/// Where a value lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Home {
    Register(Reg),
    /// At this offset of the function's stack frame.
    Spilled(u32),
}

/// Values of one class can take over each other's registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Class {
    /// See [`Function::steering_chunks`](wavetank_core::kernel::Function::steering_chunks).
    steers: bool,
    vector: bool,
    width: Width,
}

#[derive(Debug)]
pub struct Allocation {
    /// By value; `None` for the constants of the launch and the function's parameters.
    pub homes: Vec<Option<Home>>,
    pub steering_chunks: u32,
    /// The first chunk that no register takes.
    pub end: u32,
    pub spill_bytes: u32,
    /// 32-bit vector registers.
    pub registers: u32,
}

impl Options {
    pub(super) fn chunks(&self, width: Width, vector: bool) -> u32 {
        if vector && !self.single_lane {
            width.vector_chunks(self.breadth.lanes(self.wave_size))
        } else {
            width.scalar_chunks()
        }
    }

    pub(super) fn register(&self, position: u32, vector: bool) -> Reg {
        Reg::frame(position, vector && !self.single_lane)
    }
}

/// Allocates from chunk `start` of the frame.
pub fn allocate(graph: &Graph, options: &Options, start: u32, is_entry: bool) -> Allocation {
    // A function may be called in a loop, so all that it does counts as being in one.
    let in_loop = |block: usize| !is_entry || graph.blocks[block].in_loop.is_some();
    let steering = dependencies(
        graph,
        (0..graph.blocks.len()).filter(|&block| in_loop(block)).flat_map(|block| graph.effects(block)),
    );
    let class = |value: Value| {
        let node = &graph[value];
        let only_counts = node.block.is_some_and(in_loop) && !steering[value.index()];
        Class { steers: !only_counts, vector: node.vector, width: node.width }
    };
    let spans = Spans::of(graph, class);
    // The factors of a matrix instruction are widened here, and packed on the hardware, so their registers say little
    // about what a compiler would spill.
    let mut nodes = graph.blocks.iter().flat_map(|block| &block.nodes);
    let limit =
        if nodes.any(|&node| matches!(graph[node].kind, Kind::Matrix(_))) { u32::MAX } else { options.registers };

    let mut places = vec![None; graph.len()];
    let mut free = FxHashMap::<(Class, bool), Vec<u32>>::default();
    let mut active = BinaryHeap::<Reverse<(u32, Value)>>::new();
    // The chunks that steer, those that do not, and bytes of stack.
    let (mut ends, mut spill_bytes, mut registers) = ([start, 0], 0, 0);
    for (value, span) in spans.in_order() {
        while let Some(&Reverse((_, ended))) = active.peek().filter(|Reverse((end, _))| *end <= span.start) {
            active.pop();
            places[ended.index()]
                .into_iter()
                .for_each(|(spilled, place)| free.entry((class(ended), spilled)).or_default().push(place));
        }
        let class = class(value);
        let words = if class.vector && !options.single_lane { class.width.bits() / 32 } else { 0 };
        let mut reuse = |spilled| free.get_mut(&(class, spilled)).and_then(Vec::pop);
        let take = |end: &mut u32, size| std::mem::replace(end, *end + size);
        places[value.index()] = Some(match reuse(false) {
            Some(position) => (false, position),
            None if words > limit - registers => {
                (true, reuse(true).unwrap_or_else(|| take(&mut spill_bytes, 4 * words)))
            }
            None => {
                registers += words;
                (false, take(&mut ends[usize::from(!class.steers)], options.chunks(class.width, class.vector)))
            }
        });
        active.push(Reverse((span.end, value)));
    }

    let home = |value: Value| {
        let ((spilled, place), class) = (places[spans.leader(value).index()]?, class(value));
        let position = if class.steers { place } else { ends[0] + place };
        Some(if spilled { Home::Spilled(place) } else { Home::Register(options.register(position, class.vector)) })
    };
    let homes = graph.values().map(home).collect();
    Allocation {
        homes,
        steering_chunks: ends[0],
        end: ends[0] + ends[1],
        spill_bytes,
        registers: registers.min(options.registers),
    }
}
