//! Which lanes of which loads matter.
//!
//! That is known only after the load, and a race may be seen later still. So it is found in a run of its own, for
//! the loads that are suspected, and the same schedule is then run again with the other lanes left out.

use wavetank_core::dispatch::Workgroup;
use wavetank_core::kernel::{Instruction, Kernel};
use wavetank_core::observe::{Attention, Observer, Step};

use super::{Labels, Mark, Marks};
use crate::Sink;
use crate::site::ends_wave;

/// When a wave's graph has this many nodes it starts afresh, and loads that have not mattered by then never do.
const MOST_NODES: usize = 1 << 20;

/// The lanes that matter, for each time that one of the suspected loads ran in one schedule.
#[derive(Clone, Debug, Default)]
pub struct Usage {
    /// By instruction.
    suspects: Vec<bool>,
    /// The loads that have a lane which does not matter, by their number in the run, descending.
    partial: Vec<(u64, u64)>,
    loads: u64,
}

impl Usage {
    /// Whether the load at `pc` was followed.
    pub fn covers(&self, pc: u32) -> bool {
        self.suspects.get(pc as usize).is_some_and(|&suspect| suspect)
    }

    /// Whether any lane of a load that was followed does not matter.
    pub fn excuses_any(&self) -> bool {
        !self.partial.is_empty()
    }

    /// The lanes that matter in the next access, which is at `pc`.
    #[inline]
    pub(crate) fn next(&mut self, pc: u32) -> u64 {
        if !self.covers(pc) {
            return u64::MAX;
        }
        self.loads += 1;
        self.partial.pop_if(|(load, _)| *load == self.loads).map_or(u64::MAX, |(_, lanes)| lanes)
    }
}

/// How a wave's values came from its suspected loads. A label is an index.
#[derive(Clone, Default)]
struct Graph {
    /// Each with the lanes in which it is known to matter.
    nodes: Vec<(Node, u64)>,
    pending: Vec<Mark>,
}

#[derive(Clone, Copy)]
enum Node {
    Load { number: u64, lanes: u64, is_scalar: bool },
    Join(Mark, Mark),
    Spread(Mark),
}

impl Graph {
    fn add(&mut self, node: Node) -> u32 {
        self.nodes.push((node, 0));
        self.nodes.len() as u32 - 1
    }

    fn settle(&mut self, partial: &mut Vec<(u64, u64)>) {
        partial.extend(self.nodes.drain(..).filter_map(|(node, used)| match node {
            Node::Load { is_scalar: true, .. } if used != 0 => None,
            Node::Load { number, lanes, .. } if lanes & !used != 0 => Some((number, used)),
            _ => None,
        }));
    }
}

impl Labels for Graph {
    fn survives_packing(&self) -> bool {
        true
    }

    fn join(&mut self, a: Mark, b: Mark) -> u32 {
        self.add(Node::Join(a, b))
    }

    fn spread(&mut self, from: Mark) -> u32 {
        self.add(Node::Spread(from))
    }

    fn reach(&mut self, mark: Mark, _: Sink) {
        self.pending.push(mark);
        while let Some(Mark { lanes, label }) = self.pending.pop() {
            let (node, used) = &mut self.nodes[label as usize];
            let news = lanes & !*used;
            *used |= lanes;
            match *node {
                Node::Join(a, b) if news != 0 => self.pending.extend([a.only(news), b.only(news)]),
                Node::Spread(from) if news != 0 => self.pending.push(from),
                _ => {}
            }
        }
    }
}

/// The observer that finds a [`Usage`].
pub struct UsageTracer<'a> {
    kernel: Kernel<'a>,
    usage: Usage,
    groups: Vec<Vec<(Marks, Graph)>>,
    slot: usize,
}

impl<'a> UsageTracer<'a> {
    /// Follows the loads at `suspects`, and those that `earlier` did.
    pub fn new(kernel: Kernel<'a>, earlier: &Usage, suspects: impl IntoIterator<Item = u32>) -> Self {
        let mut usage = Usage { suspects: earlier.suspects.clone(), ..Usage::default() };
        usage.suspects.resize(kernel.code.len(), false);
        suspects.into_iter().for_each(|pc| usage.suspects[pc as usize] = true);
        Self { kernel, usage, groups: Vec::new(), slot: 0 }
    }

    /// What was found.
    pub fn finish(mut self) -> Usage {
        self.groups.iter_mut().flatten().for_each(|(_, graph)| graph.settle(&mut self.usage.partial));
        self.usage.partial.sort_unstable_by(|a, b| b.cmp(a));
        Usage { loads: 0, ..self.usage }
    }
}

impl Observer for UsageTracer<'_> {
    fn start(&mut self, slot: usize, group: &Workgroup) {
        self.groups.resize(self.groups.len().max(slot + 1), Vec::new());
        let waves = group.extent.workitems().div_ceil(self.kernel.wave_size.lanes());
        self.groups[slot].resize(waves as usize, Default::default());
    }

    fn turn(&mut self, slot: usize) -> u32 {
        self.slot = slot;
        self.groups[slot].iter().rfold(0, |traced, (marks, _)| traced << 1 | u32::from(marks.any()))
    }

    fn before(&mut self, step: &Step<'_>) -> Attention {
        let (marks, graph) = &mut self.groups[self.slot][step.wave() as usize];
        if ends_wave(step) || graph.nodes.len() >= MOST_NODES {
            graph.settle(&mut self.usage.partial);
            marks.clear();
        }
        if let Instruction::Access { index } = *step.instruction() {
            let access = &self.kernel.accesses[index as usize];
            marks.follow_access(step, access, 0, graph);
            if self.usage.covers(step.pc()) {
                self.usage.loads += 1;
                let (lanes, is_scalar) = (step.active().mask(), !access.data[0].is_vector());
                let label = graph.add(Node::Load { number: self.usage.loads, lanes, is_scalar });
                access.results().iter().for_each(|&reg| marks.set(step, reg, Mark { lanes, label }));
            }
        } else {
            marks.follow(step, graph);
        }
        if marks.any() { Attention::Trace } else { Attention::Watch }
    }
}
