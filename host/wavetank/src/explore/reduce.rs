//! Which moves a state offers, once all that needs no choice has been done.
//!
//! The plain search offers every step of a wave or request, every write-back, and every fill and eviction in a cache
//! that the test reads through. The reduced one finds the same final states by these rules:
//!
//! 1. **Dead copies.** A clean copy that no read can reach any more is no part of the state.
//! 2. **Full caches.** A cache that has a copy can still evict it, so it can do all that one without can. Every live
//!    copy is therefore filled at once, and the only eviction on offer is of one that a refill would change.
//! 3. **Unseen steps.** A step is taken at once if doing so only leaves more possible: computing, issuing where no
//!    sibling's order is at stake, an access that conflicts with nothing that is left, and a write-back or an
//!    invalidate that has nothing to do yet, since evictions can stand in for a later one.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::quality::FixedState;
use wavetank_core::fault::Fault;
use wavetank_core::hierarchy::{CacheId, Hold, Listener, Next, Path, Status, Transition, Work};
use wavetank_core::kernel::AccessOp;
use wavetank_core::plugin::{Effect, Features};
use wavetank_core::wave::WaveState;
use wavetank_litmus::ir::Buffer;

use super::footprint::{Touches, Variables};
use super::world::{Actor, Scene, World};

/// How often a wave may go round a loop without a choice. It must stop some time, and once leaves no state between
/// laps.
const FREE_LAPS: u8 = 1;

/// A word of a global variable in a cache on the path of one of its users.
struct Slot {
    variable: Variables,
    address: u64,
    cache: CacheId,
    /// A path through that cache.
    path: Path,
    /// The slot that it is filled from; `None` is memory.
    source: Option<usize>,
    write_back: bool,
}

impl Slot {
    /// Whether one of the reads among `touches` can get its value from here.
    fn serves(&self, actor: &Actor, touches: &Touches) -> bool {
        let level = usize::from(self.cache.level);
        touches.cached[level] & self.variable != 0 && actor.path.cache(level) == self.cache
    }
}

/// Something to do next.
#[derive(Clone, Copy)]
pub struct Move(pub Transition);

impl Move {
    /// Whether a cache does it of its own accord, so that no program can count on it.
    pub fn is_accident(self) -> bool {
        matches!(self.0, Transition::Clean { .. } | Transition::Evict { .. } | Transition::Prefetch { .. })
    }
}

/// What is known of a state that has settled.
pub struct Settled {
    /// Equal for states with the same future.
    pub fingerprint: u64,
    /// Whether some cache has yet to write back.
    pub dirty: bool,
    /// Whether a wave waits for room in the pool of requests.
    pub starved: bool,
}

/// Makes moves in one world.
pub struct Mover<'a> {
    world: &'a World<'a>,
    reduce: bool,
    /// Farthest level first.
    slots: Vec<Slot>,
    /// The rest is scratch space. For each thread, what it may yet touch, with what it has in flight.
    futures: Vec<Touches>,
    laps: Vec<u8>,
    /// What each slot holds, if that matters.
    values: Vec<i32>,
    /// The evictions and write-backs that would make a difference, each with its slot.
    accidents: Vec<(usize, Transition)>,
    enabled: Vec<Transition>,
}

impl<'a> Mover<'a> {
    pub fn new(world: &'a World<'a>, reduce: bool) -> Self {
        let (subject, machine, mut slots) = (world.subject(), world.setup.machine(), Vec::<Slot>::new());
        for &(variable, address) in &world.cast.cells {
            let first = slots.len();
            let fine = subject.program.variables[variable].buffer == Buffer::Fine || !machine.assumptions.stale_l2;
            for path in subject.test.variables[variable].users.iter().map(|&user| world.actors[user].path) {
                let (mut source, levels) = (None, machine.levels.iter().enumerate().rev());
                for (level, write_back) in levels.map(|(level, kind)| (level, kind.write_back)) {
                    let cache = path.cache(level);
                    if let Some(known) = slots[first..].iter().position(|slot| slot.cache == cache) {
                        source = Some(first + known);
                    } else if !(fine && write_back) {
                        slots.push(Slot { variable: 1 << variable, address, cache, path, source, write_back });
                        source = Some(slots.len() - 1);
                    }
                }
            }
        }
        let (threads, values) = (world.actors.len(), vec![0; slots.len()]);
        let (futures, laps) = (vec![Touches::default(); threads], vec![0; threads]);
        Self { world, reduce, slots, futures, laps, values, accidents: Vec::new(), enabled: Vec::new() }
    }

    /// Makes `chosen`, then all that needs no choice, and lists in `moves` what can be done next.
    pub fn make(
        &mut self,
        scene: &mut Scene,
        chosen: Option<Move>,
        moves: &mut Vec<Move>,
        listener: &mut dyn Listener,
    ) -> Result<Settled, Fault> {
        if let Some(Move(transition)) = chosen {
            scene.model.apply(transition, listener)?;
        }
        let mut hasher = FixedState::default().build_hasher();
        moves.clear();
        if self.reduce {
            self.settle(scene, listener)?;
            self.values.hash(&mut hasher);
            self.accidents
                .iter()
                .for_each(|&(slot, accident)| (slot, std::mem::discriminant(&accident)).hash(&mut hasher));
            moves.extend(
                self.enabled.iter().chain(self.accidents.iter().map(|(_, accident)| accident)).copied().map(Move),
            );
        } else {
            scene.model.fingerprint_caches(&mut hasher);
            self.list_all(scene, moves);
        }
        scene.model.fingerprint_waves(&mut hasher);
        scene.hash_memory(&mut hasher);
        let starved =
            self.world.actors.iter().any(|actor| scene.model.status(actor.wave) == Status::Held(Hold::Storage));
        let dirty = moves.iter().any(|each| matches!(each.0, Transition::Clean { .. }));
        Ok(Settled { fingerprint: hasher.finish(), dirty, starved })
    }

    fn list_all(&mut self, scene: &Scene, moves: &mut Vec<Move>) {
        self.list_enabled(scene);
        moves.extend(self.enabled.iter().copied().map(Move));
        let World { actors, cast, .. } = self.world;
        for slot @ &Slot { address, cache, path, .. } in &self.slots {
            let held = scene.in_cache(cache, address);
            moves.extend(held.filter(|held| held.dirty).map(|_| Move(Transition::Clean { cache, address })));
            if actors.iter().zip(&cast.footprints).any(|(actor, footprint)| slot.serves(actor, &footprint.from[0])) {
                moves.push(Move(match held {
                    Some(_) => Transition::Evict { cache, address },
                    None => Transition::Prefetch { path, level: cache.level, address },
                }));
            }
        }
    }

    fn list_enabled(&mut self, scene: &Scene) {
        self.enabled.clear();
        scene.model.transitions(|transition| {
            self.enabled.push(match transition {
                Transition::Run { wave, issue, .. } => Transition::Run { wave, issue, steps: 0 },
                other => other,
            });
        });
    }

    fn settle(&mut self, scene: &mut Scene, listener: &mut dyn Listener) -> Result<(), Fault> {
        self.laps.fill(0);
        loop {
            while self.run_waves(scene, listener)? {}
            self.look_ahead(scene);
            self.tidy_caches(scene, listener)?;
            self.list_enabled(scene);
            match self.enabled.iter().find(|&&transition| self.is_unseen(scene, transition)) {
                Some(&Transition::Run { wave, .. }) => self.run(scene, self.world.thread_of(wave), true, listener)?,
                Some(&transition) => drop(scene.model.apply(transition, listener)?),
                None => return Ok(()),
            }
        }
    }

    /// Lets each wave compute, and issue what no sibling cares about. Returns whether any did.
    fn run_waves(&mut self, scene: &mut Scene, listener: &mut dyn Listener) -> Result<bool, Fault> {
        let mut ran = false;
        for (thread, actor) in self.world.actors.iter().enumerate() {
            while self.laps[thread] <= FREE_LAPS {
                match scene.model.status(actor.wave) {
                    Status::Ready => self.run(scene, thread, false, listener)?,
                    Status::Poised(next) if self.queues_unseen(scene, thread, next) => {
                        self.run(scene, thread, true, listener)?
                    }
                    _ => break,
                }
                ran = true;
            }
        }
        Ok(ran)
    }

    fn run(&mut self, scene: &mut Scene, thread: usize, issue: bool, listener: &mut dyn Listener) -> Result<(), Fault> {
        let wave = self.world.actors[thread].wave;
        scene.model.apply(Transition::Run { wave, issue, steps: 0 }, listener)?;
        self.laps[thread] += u8::from(scene.model.wave(wave).state() == WaveState::Paused);
        Ok(())
    }

    /// Whether `next` only joins a queue, where its place among the siblings' requests makes no difference.
    fn queues_unseen(&self, scene: &Scene, thread: usize, next: Next) -> bool {
        let World { actors, cast, setup, .. } = self.world;
        let pc = |thread: usize| scene.model.wave(actors[thread].wave).pc() as usize;
        let touched = match next {
            Next::Access => cast.footprints[thread].at[pc(thread)].any & cast.global,
            Next::Cache(op) => match setup.machine().cache_instructions[usize::from(op.instruction)].effect {
                Effect::WRITE_BACK => Variables::MAX,
                _ => return false,
            },
        };
        let cumulative =
            setup.machine().features.intersects(Features::CUMULATIVE_WAIT | Features::CUMULATIVE_WRITEBACK);
        let mut siblings = (0..actors.len()).filter(|&other| {
            other != thread
                && actors[other].path.domain == actors[thread].path.domain
                && scene.model.status(actors[other].wave) != Status::Finished
        });
        touched == 0 || siblings.all(|other| !cumulative && cast.footprints[other].from[pc(other)].any & touched == 0)
    }

    fn look_ahead(&mut self, scene: &Scene) {
        for ((future, actor), footprint) in
            self.futures.iter_mut().zip(&self.world.actors).zip(&self.world.cast.footprints)
        {
            *future = match scene.model.status(actor.wave) {
                Status::Finished => Touches::default(),
                _ => footprint.from[scene.model.wave(actor.wave).pc() as usize],
            };
            for request in scene.model.requests(actor.wave).map(|id| scene.model.request(id)) {
                match request.work {
                    Work::Access(transfer) if request.vector | request.shared != 0 => {
                        *future |= footprint.at[transfer.pc as usize]
                    }
                    _ => {}
                }
            }
        }
    }

    /// Fills each live slot, writes back what nobody could miss, and lists the accidents that are left.
    fn tidy_caches(&mut self, scene: &mut Scene, listener: &mut dyn Listener) -> Result<(), Fault> {
        self.accidents.clear();
        for (index, slot @ &Slot { variable, address, cache, path, source, write_back }) in
            self.slots.iter().enumerate()
        {
            let (level, threads) = (usize::from(cache.level), || self.world.actors.iter().zip(&self.futures));
            let live = threads().any(|(actor, future)| slot.serves(actor, future));
            let held = (live || write_back).then(|| scene.in_cache(cache, address)).flatten();
            let behind = |scene: &Scene| source.map_or_else(|| scene.in_memory(address), |source| self.values[source]);
            let value = match held {
                Some(held) if held.dirty => {
                    let awaited =
                        threads().any(|(actor, future)| future.any & variable != 0 && actor.path.cache(level) != cache);
                    let mut rivals = self.slots.iter().filter(|other| other.address == address && other.cache != cache);
                    if awaited
                        || rivals.any(|other| scene.in_cache(other.cache, address).is_some_and(|held| held.dirty))
                    {
                        self.accidents.push((index, Transition::Clean { cache, address }));
                        self.values[index] = held.value;
                        continue;
                    }
                    scene.model.apply(Transition::Clean { cache, address }, listener)?;
                    held.value
                }
                Some(held) if live => {
                    self.accidents
                        .extend((held.value != behind(scene)).then_some((index, Transition::Evict { cache, address })));
                    held.value
                }
                None if live => {
                    scene.model.apply(Transition::Prefetch { path, level: cache.level, address }, listener)?;
                    behind(scene)
                }
                _ => 0,
            };
            self.values[index] = if live { value } else { 0 };
        }
        Ok(())
    }

    /// Whether taking an enabled transition now loses nothing. The caches are tidy.
    fn is_unseen(&self, scene: &Scene, transition: Transition) -> bool {
        let (machine, accidents) =
            (self.world.setup.machine(), || self.accidents.iter().map(|&(slot, what)| (&self.slots[slot], what)));
        let idle = |wave, op, effect| {
            let (path, reach) = (scene.model.path(wave), machine.reach(op));
            let reached = |cache: CacheId| reach.has(cache.level.into()) && path.cache(cache.level.into()) == cache;
            let acts = |accident| matches!(accident, Transition::Clean { .. }) == (effect == Effect::WRITE_BACK);
            !accidents().any(|(slot, accident)| reached(slot.cache) && acts(accident))
        };
        let request = match transition {
            Transition::Perform { request, .. } | Transition::Share { request } => scene.model.request(request),
            Transition::Run { wave, .. } => {
                let Status::Poised(Next::Cache(op)) = scene.model.status(wave) else { return false };
                let effect = machine.cache_instructions[usize::from(op.instruction)].effect;
                return self.laps[self.world.thread_of(wave)] <= FREE_LAPS
                    && effect == Effect::INVALIDATE
                    && idle(wave, op, effect);
            }
            _ => return false,
        };
        let transfer = match request.work {
            Work::Cache(op) => return idle(request.wave, op, Effect::WRITE_BACK),
            Work::Access(transfer) => transfer,
        };
        let thread = self.world.thread_of(request.wave);
        let touched = self.world.cast.footprints[thread].at[transfer.pc as usize].any;
        let conflicts = |future: &Touches| if transfer.op == AccessOp::Load { future.writes } else { future.any };
        let mut others = self.futures.iter().enumerate().filter(|&(other, _)| other != thread);
        others.all(|(_, future)| conflicts(future) & touched == 0)
            && accidents().all(|(slot, _)| slot.variable & touched == 0)
    }
}
