//! Proof that no interleaving explains a weak run.
//!
//! An interleaving would have to keep each wave's accesses in order, keep every barrier, and keep the order in which
//! conflicting accesses took effect. If those demands form a cycle, there is none.

use rustc_hash::FxHashMap;
use wavetank_core::hierarchy::{Cause, Event, Listener, Performed, Request, Stale, Transition};
use wavetank_core::kernel::{AccessOp, BarrierHalf, Segment};

/// The most demands that are kept. Later accesses are ignored.
const MOST_EDGES: usize = 4 << 20;
const WORD: u64 = 4;

/// A read that had to see a write and did not, or two writes that took effect in the wrong order.
#[derive(Clone, Copy, Debug)]
pub struct Anomaly {
    /// The instructions: the one that took effect too early, then the write that came too late.
    pub pcs: [u32; 2],
    /// Why the read missed it, if the model said.
    pub stale: Option<Stale>,
}

/// Listens to one weak run, and builds the graph of what must come before what.
pub struct Precedence {
    waves_per_group: u32,
    /// For each node that is an access: its instruction, and whether it writes.
    nodes: Vec<Option<(u32, bool)>>,
    edges: Vec<(u32, u32)>,
    /// The workgroup in each slot, by the order in which they started.
    groups: FxHashMap<u32, u32>,
    started: u32,
    /// By workgroup and wave: what it did, each with its place in the order of issue.
    threads: FxHashMap<(u32, u32), Vec<(u64, Deed)>>,
    words: FxHashMap<(Option<u32>, Segment, u64), Word>,
    stale: FxHashMap<u32, Stale>,
    ticket: u64,
    /// Set while a request reads from a cache that is behind.
    behind: Option<u64>,
    pending: Option<Stale>,
}

#[derive(Clone, Copy)]
enum Deed {
    Access(u32),
    Barrier(BarrierHalf),
}

#[derive(Default)]
struct Word {
    write: Option<u32>,
    reads: Vec<u32>,
}

impl Precedence {
    pub fn new(waves_per_group: u32) -> Self {
        let (nodes, edges, groups, threads, words, stale) = Default::default();
        Self {
            waves_per_group,
            nodes,
            edges,
            groups,
            started: 0,
            threads,
            words,
            stale,
            ticket: 0,
            behind: None,
            pending: None,
        }
    }

    fn node(&mut self, access: Option<(u32, bool)>) -> u32 {
        self.nodes.push(access);
        self.nodes.len() as u32 - 1
    }

    fn thread(&self, wave: u32) -> (u32, u32) {
        (self.groups[&(wave / self.waves_per_group)], wave)
    }

    fn performed(&mut self, &Performed { wave, transfer, segment, address, bytes, .. }: &Performed<'_>) {
        let (thread, writes) = (self.thread(wave), transfer.op != AccessOp::Load);
        let node = self.node(Some((transfer.pc, writes)));
        self.threads.entry(thread).or_default().push((2 * self.ticket, Deed::Access(node)));
        self.stale.extend(self.pending.map(|stale| (node, stale)));
        let owner = (segment == Segment::Group).then_some(thread.0);
        // Accesses that share a word need not share a byte, so only whole words count.
        for index in address.div_ceil(WORD)..(address + bytes.len() as u64) / WORD {
            let word = self.words.entry((owner, segment, index)).or_default();
            match self.behind {
                // Which write it saw is unknown; it comes before the last.
                Some(stale) => {
                    self.edges.extend(word.write.filter(|_| stale / WORD == index).map(|write| (node, write)))
                }
                None if writes => self
                    .edges
                    .extend(word.write.replace(node).into_iter().chain(word.reads.drain(..)).map(|old| (old, node))),
                None => {
                    self.edges.extend(word.write.map(|write| (write, node)));
                    word.reads.push(node);
                }
            }
        }
    }

    /// Adds the order of each wave's own deeds. The parts of one instruction are in no order.
    fn add_program_order(&mut self) {
        let mut barriers = FxHashMap::default();
        for ((group, _), mut deeds) in std::mem::take(&mut self.threads) {
            deeds.sort_by_key(|&(position, _)| position);
            let (mut before, mut round) = (self.node(None), 0);
            for step in deeds.chunk_by(|a, b| a.0 == b.0 && matches!(a.1, Deed::Access(_))) {
                let after = self.node(None);
                self.edges.push((before, after));
                for &(_, deed) in step {
                    let (node, enters, leaves) = match deed {
                        Deed::Access(node) => (node, true, true),
                        Deed::Barrier(half) => {
                            round += u32::from(half != BarrierHalf::Wait);
                            let node = *barriers.entry((group, round)).or_insert_with(|| self.node(None));
                            (node, half != BarrierHalf::Wait, half != BarrierHalf::Signal)
                        }
                    };
                    self.edges
                        .extend(enters.then_some((before, node)).into_iter().chain(leaves.then_some((node, after))));
                }
                before = after;
            }
        }
    }

    /// One step of a cycle, if there is a cycle.
    pub fn anomaly(mut self) -> Option<Anomaly> {
        self.add_program_order();
        let cycle = find_cycle(self.nodes.len(), &mut self.edges)?;
        let steps = cycle.iter().zip(cycle.iter().cycle().skip(1));
        let conflicts = steps.filter_map(|(&a, &b)| Some((a, self.nodes[a as usize]?, self.nodes[b as usize]?)));
        let (node, (first, _), (second, _)) = conflicts.min_by_key(|(_, first, second)| (!second.1, first.1))?;
        Some(Anomaly { pcs: [first, second], stale: self.stale.get(&node).copied() })
    }
}

impl Listener for Precedence {
    fn follows(&mut self, request: &Request) -> bool {
        (self.ticket, self.behind, self.pending) = (request.ticket, None, None);
        self.edges.len() + self.nodes.len() < MOST_EDGES
    }

    fn hear(&mut self, event: &Event<'_>) {
        match *event {
            Event::Picked(&Transition::Start { group, .. }) => {
                self.started += 1;
                self.groups.insert(group, self.started);
            }
            Event::Barrier { wave, half, issued } if self.edges.len() + self.nodes.len() < MOST_EDGES => {
                self.threads.entry(self.thread(wave)).or_default().push((2 * issued + 1, Deed::Barrier(half)));
            }
            Event::Stale(&stale) => {
                self.pending = Some(stale);
                self.behind = (!matches!(stale.cause, Cause::Queued { .. })).then_some(stale.address);
            }
            Event::Performed(ref performed) => self.performed(performed),
            _ => {}
        }
    }
}

/// The nodes of some cycle, in order.
fn find_cycle(nodes: usize, edges: &mut [(u32, u32)]) -> Option<Vec<u32>> {
    #[derive(Clone, Copy, PartialEq)]
    enum State {
        Unseen,
        OnPath,
        Done,
    }
    edges.sort_unstable();
    let first_edge = |node: u32| edges.partition_point(|&(from, _)| from < node);
    let mut states = vec![State::Unseen; nodes];
    for root in 0..nodes as u32 {
        let mut path = Vec::from_iter((states[root as usize] == State::Unseen).then(|| (root, first_edge(root))));
        while let Some((node, edge)) = path.last_mut() {
            states[*node as usize] = State::OnPath;
            let Some(&(_, next)) = edges.get(*edge).filter(|(from, _)| from == node) else {
                states[*node as usize] = State::Done;
                path.pop();
                continue;
            };
            *edge += 1;
            match states[next as usize] {
                State::Unseen => path.push((next, first_edge(next))),
                State::OnPath => {
                    return Some(path.iter().map(|&(node, _)| node).skip_while(|&node| node != next).collect());
                }
                State::Done => {}
            }
        }
    }
    None
}
