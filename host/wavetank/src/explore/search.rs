//! Visits every state of one world, depth first.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::reduce::{Move, Mover};
use super::world::{Snapshot, World};
use super::{Ending, Exploration, Limit, Reproducer, Search};

/// The most storage for states whose moves have yet to be tried. Of the others only a fingerprint is kept.
pub const MAX_OPEN_BYTES: usize = 128 << 20;

/// Why a search did not finish.
pub enum Interrupted {
    /// The world needs room for more requests.
    PoolFull,
    Limit(Limit),
}

/// States are numbered as they are found.
type Id = u32;

/// A state whose moves have yet to be tried.
#[derive(Default)]
struct Open {
    id: Id,
    snapshot: Snapshot,
    moves: Vec<Move>,
}

/// The state that a move was made in, and which of its moves that was.
type Pick = (Id, u32);

struct Searcher<'a> {
    world: &'a World<'a>,
    search: Search,
    mover: Mover<'a>,
    found: &'a mut Exploration,
    ids: FxHashMap<u64, Id>,
    /// How each state was first reached.
    parents: Vec<Option<Pick>>,
    /// Kept only for a test with loops, since any other always ends.
    graph: Option<Graph>,
}

/// Adds to `found` every ending that `world` can reach.
pub fn run(world: &World, search: Search, found: &mut Exploration) -> Result<(), Interrupted> {
    let graph = world.cast.footprints.iter().any(|footprint| footprint.loops).then(Graph::default);
    let (mover, ids, parents) = (Mover::new(world, search.reduce_moves), FxHashMap::default(), Vec::new());
    let mut searcher = Searcher { world, search, mover, found, ids, parents, graph };
    let most_open = MAX_OPEN_BYTES / world.snapshot_bytes();

    let mut next = Open { snapshot: world.start(), ..Open::default() };
    let (mut open, mut spare) = (Vec::new(), Vec::new());
    if searcher.visit(&mut next, None)? {
        open.push(std::mem::take(&mut next));
    }
    while let Some(state) = open.pop() {
        // Backwards, so that the first move is followed first and a reproducer runs the threads in order where it can.
        for (index, &chosen) in state.moves.iter().enumerate().rev() {
            next.snapshot.copy(&state.snapshot);
            if searcher.visit(&mut next, Some(((state.id, index as u32), chosen)))? {
                open.push(std::mem::replace(&mut next, spare.pop().unwrap_or_default()));
            }
        }
        if open.len() > most_open {
            return Err(Interrupted::Limit(Limit::Memory));
        }
        spare.push(state);
    }
    for (ending, id) in searcher.graph.take().map(|graph| graph.hangs(searcher.parents.len())).into_iter().flatten() {
        searcher.record(ending, searcher.parents[id as usize]);
    }
    Ok(())
}

impl Searcher<'_> {
    /// Makes a move in `state`, if there is one to make. Returns whether that leads to a new state.
    fn visit(&mut self, state: &mut Open, step: Option<(Pick, Move)>) -> Result<bool, Interrupted> {
        let (pick, chosen) = step.unzip();
        let made = self.world.enter(&mut state.snapshot, |scene| {
            let settled = self.mover.make(scene, chosen, &mut state.moves, &mut ()).ok()?;
            let over = scene.is_over();
            Some((over, (over && !settled.dirty).then(|| scene.state()), settled))
        });
        let Some((over, last, settled)) = made else {
            self.graph.iter_mut().for_each(|graph| graph.ends.extend(pick.map(|(id, _)| id)));
            self.record(Ending::OutOfBounds, pick);
            return Ok(false);
        };
        if settled.starved {
            return Err(Interrupted::PoolFull);
        }
        let is_new;
        (state.id, is_new) = match self.ids.entry(settled.fingerprint) {
            Entry::Occupied(known) => (*known.get(), false),
            Entry::Vacant(_) if self.found.states >= self.search.max_states => {
                return Err(Interrupted::Limit(Limit::States(self.search.max_states)));
            }
            Entry::Vacant(new) => (*new.insert(self.parents.len() as Id), true),
        };
        if let (Some(graph), Some(((from, _), chosen))) = (&mut self.graph, step) {
            if chosen.is_accident() { &mut graph.accidents } else { &mut graph.steps }.push((state.id, from));
        }
        if !is_new {
            return Ok(false);
        }
        self.found.states += 1;
        self.parents.push(pick);
        self.graph.iter_mut().for_each(|graph| graph.ends.extend(over.then_some(state.id)));
        let Some(last) = last else { return Ok(true) };
        self.record(Ending::Final(last), pick);
        Ok(false)
    }

    /// Notes an ending, which `last` leads to.
    fn record(&mut self, ending: Ending, last: Option<Pick>) {
        self.found.endings.entry(ending).or_insert_with(|| {
            let backwards = std::iter::successors(last, |&(id, _)| self.parents[id as usize]);
            let mut picks: Vec<_> = backwards.map(|(_, index)| index).collect();
            picks.reverse();
            let (seats, pool) = (self.world.seats.to_vec(), self.world.setup.dimensions().requests);
            Reproducer { seats, pool, reduced: self.search.reduce_moves, picks }
        });
    }
}

/// Which states lead to which. Each edge points backwards: to a state, from one that has a move there.
#[derive(Default)]
struct Graph {
    /// The moves of waves and requests, which a fair schedule makes sooner or later.
    steps: Vec<(Id, Id)>,
    /// Those that caches need never make.
    accidents: Vec<(Id, Id)>,
    /// The states in which a run is over.
    ends: Vec<Id>,
}

impl Graph {
    /// For each way to hang, the first of the `count` states from which a run must.
    fn hangs(mut self, count: usize) -> impl Iterator<Item = (Ending, Id)> {
        let surely = self.leading_to_an_end(count);
        self.steps.append(&mut self.accidents);
        let with_luck = self.leading_to_an_end(count);
        let stale = (0..count).find(|&id| with_luck[id] && !surely[id]).map(|id| (Ending::StaleSpin, id as Id));
        stale.into_iter().chain((0..count).find(|&id| !with_luck[id]).map(|id| (Ending::Deadlock, id as Id)))
    }

    fn leading_to_an_end(&mut self, count: usize) -> Vec<bool> {
        self.steps.sort_unstable();
        let (mut leads, mut open) = (vec![false; count], self.ends.clone());
        while let Some(id) = open.pop() {
            if !std::mem::replace(&mut leads[id as usize], true) {
                let edges = &self.steps[self.steps.partition_point(|&(to, _)| to < id)..];
                open.extend(edges.iter().take_while(|&&(to, _)| to == id).map(|&(_, from)| from));
            }
        }
        leads
    }
}
