//! A run in words, with what each cache held after each step.

use serde::Serialize;
use wavetank_core::hierarchy::{CacheId, Event, Listener, Request, RequestId, Seat, Transition, Work};
use wavetank_core::kernel::{AccessOp, Segment};
use wavetank_core::legalizer::{CacheOp, Step};
use wavetank_core::plugin::{Effect, Part};
use wavetank_core::wave::WaveState;
use wavetank_litmus::ir::Buffer;

use super::world::{Scene, World, word};
use crate::device::spelling;

/// One run, for people.
#[derive(Clone, Debug, Serialize)]
pub struct Trace {
    /// Where each thread runs.
    pub seats: Vec<String>,
    /// The caches that ever hold something, then memory and LDS.
    pub stores: Vec<String>,
    /// The start, and each step that does something to those.
    pub steps: Vec<TraceStep>,
}

/// A step of a [`Trace`].
#[derive(Clone, Debug, Serialize)]
pub struct TraceStep {
    /// The thread that takes it; `None` if a cache acts of its own accord.
    pub thread: Option<usize>,
    /// Its line in the test.
    pub line: Option<u32>,
    /// What happens.
    pub action: String,
    /// What each of [`Trace::stores`] then holds, such as `x=1* y=0`. A star marks a dirty value.
    pub held: Vec<String>,
}

/// Something that holds values.
#[derive(Clone, Copy)]
enum Store {
    Cache(CacheId),
    Memory,
    Lds { group: u32 },
}

/// What one transition was heard to do.
#[derive(Default)]
struct Heard {
    access: Option<(u64, i32, Store)>,
    instruction: Option<CacheOp>,
    group: u32,
}

impl Listener for Heard {
    fn hear(&mut self, event: &Event<'_>) {
        match *event {
            Event::Performed(performed) => {
                let store = match performed.segment {
                    Segment::Group => Store::Lds { group: self.group },
                    _ => performed.cache.map_or(Store::Memory, Store::Cache),
                };
                self.access = Some((performed.address, word(performed.bytes), store));
            }
            Event::Cache { op, .. } => self.instruction = Some(op),
            _ => {}
        }
    }

    fn follows(&mut self, _: &Request) -> bool {
        true
    }
}

/// Tells the story of `transitions`.
pub fn run(world: &World, transitions: &[Transition]) -> Trace {
    world.enter(&mut world.start(), |scene| {
        let groups = (0..world.cast.workgroups.len() as u32).map(|group| Store::Lds { group });
        let stores: Vec<_> = scene.model.caches().map(Store::Cache).chain([Store::Memory]).chain(groups).collect();
        let held = |scene: &Scene| stores.iter().map(|&store| contents(scene, store)).collect::<Vec<_>>();
        let mut steps = vec![TraceStep { thread: None, line: None, action: "at the start".into(), held: held(scene) }];
        // A write-back has lost its line by the time that it takes effect.
        let mut lines = vec![0; world.setup.dimensions().requests];
        for &transition in transitions {
            let told = tell(scene, transition, &mut lines);
            let step = told.map(|(thread, line, action)| TraceStep { thread, line, action, held: held(scene) });
            steps.extend(step.filter(|step| step.thread.is_some() || steps[steps.len() - 1].held != step.held));
        }
        let used: Vec<_> = (0..stores.len()).filter(|&at| steps.iter().any(|step| !step.held[at].is_empty())).collect();
        steps.iter_mut().for_each(|step| step.held = used.iter().map(|&at| step.held[at].clone()).collect());
        let seats = world.seats.iter().map(|&seat| seat_name(world, seat)).collect();
        Trace { seats, stores: used.iter().map(|&at| store_name(world, stores[at], true)).collect(), steps }
    })
}

/// Applies `transition`. Returns its thread, its line and its words, if it is worth telling.
fn tell(scene: &mut Scene, transition: Transition, lines: &mut [u32]) -> Option<(Option<usize>, Option<u32>, String)> {
    let world = scene.world;
    let (thread, line, action) = match transition {
        Transition::Run { wave, .. } => tell_wave(scene, wave, transition, lines)?,
        Transition::Perform { request, .. } | Transition::Share { request } => {
            tell_request(scene, request, transition, lines)?
        }
        _ => {
            let held = |scene: &Scene| {
                scene.model.caches().map(|cache| contents(scene, Store::Cache(cache))).collect::<String>()
            };
            let name = |cache| store_name(world, Store::Cache(cache), true);
            let action = match transition {
                Transition::Clean { cache, address } => {
                    format!("{} writes {} back", name(cache), element(world, address)?)
                }
                Transition::Evict { cache, address } => format!("{} evicts {}", name(cache), element(world, address)?),
                Transition::Prefetch { path, level, address } => {
                    format!("{} fetches {}", name(path.cache(level.into())), element(world, address)?)
                }
                _ if held(scene).contains(DIRTY) => "the kernel ends, and caches write back".to_owned(),
                _ => return None,
            };
            scene.model.apply(transition, &mut ()).ok()?;
            return Some((None, None, action));
        }
    };
    Some((Some(thread), (line != 0).then_some(line), action))
}

const DIRTY: &str = "*";

fn tell_wave(scene: &mut Scene, wave: u32, transition: Transition, lines: &mut [u32]) -> Option<(usize, u32, String)> {
    let (world, mut heard) = (scene.world, Heard::default());
    let (thread, machine) = (world.thread_of(wave), world.setup.machine());
    let line_of = |pc: u32| world.subject().lines[thread][pc as usize];
    let line = line_of(scene.model.pc(wave));
    let Ok(applied) = scene.model.apply(transition, &mut heard) else {
        return Some((thread, line_of(scene.model.wave(wave).pc()), "indexes outside the array".into()));
    };
    applied.issued.into_iter().for_each(|request| lines[request.0 as usize] = line);
    match heard.instruction {
        Some(op) if machine.cache_instructions[usize::from(op.instruction)].effect.contains(Effect::INVALIDATE) => {
            Some((thread, line, spelling::step(machine, Step::Cache(op))))
        }
        _ => {
            let front = scene.model.wave(wave);
            let arrives = applied.steps > 0 && front.state() == WaveState::AtBarrier;
            arrives.then(|| (thread, line_of(front.pc() - 1), "arrives at the barrier".into()))
        }
    }
}

fn tell_request(
    scene: &mut Scene,
    id: RequestId,
    transition: Transition,
    lines: &[u32],
) -> Option<(usize, u32, String)> {
    let (world, request) = (scene.world, *scene.model.request(id));
    let thread = world.thread_of(request.wave);
    let line_of = |id: RequestId, request: &Request| match request.work {
        Work::Access(transfer) => world.subject().lines[thread][transfer.pc as usize],
        Work::Cache(_) => lines[id.0 as usize],
    };
    let older = scene.model.requests(request.wave).take_while(|&other| other != id);
    let overtaken = older
        .map(|id| (id, scene.model.request(id)))
        .find(|(_, other)| other.vector | other.shared != 0)
        .map(|(id, other)| match other.work {
            Work::Access(_) => format!(", ahead of line {}", line_of(id, other)),
            Work::Cache(_) => ", ahead of the write-back".to_owned(),
        });
    let mut heard = Heard { group: world.actors[thread].group, ..Heard::default() };
    scene.model.apply(transition, &mut heard).ok()?;
    let action = match request.work {
        Work::Cache(op) => spelling::step(world.setup.machine(), Step::Cache(op)),
        Work::Access(transfer) => {
            let (address, value, store) = heard.access?;
            let (name, store) = (element(world, address)?, store_name(world, store, false));
            match transfer.op {
                AccessOp::Load => format!("loads {name}={value} from {store}"),
                AccessOp::Store => format!("stores {name}={value} to {store}"),
                AccessOp::Update(_) => format!("updates {name}, and finds {value} in {store}"),
            }
        }
    };
    Some((thread, line_of(id, &request), action + &overtaken.unwrap_or_default()))
}

/// The name of the word at `address`, unless it is one of the results.
fn element(world: &World, address: u64) -> Option<String> {
    let (variable, index) = world.subject().element_at(address)?;
    let variable = &world.subject().test.variables[variable];
    Some(if variable.initial.len() == 1 { variable.name.clone() } else { format!("{}[{index}]", variable.name) })
}

fn contents(scene: &Scene, store: Store) -> String {
    let (world, subject) = (scene.world, scene.world.subject());
    let entry = |address, value: i32, dirty| {
        Some(format!("{}={value}{}", element(world, address)?, if dirty { DIRTY } else { "" }))
    };
    let cells = world.cast.cells.iter().map(|&(_, address)| address);
    let entries: Vec<_> = match store {
        Store::Cache(cache) => cells
            .filter_map(|at| scene.in_cache(cache, at).and_then(|held| entry(at, held.value, held.dirty)))
            .collect(),
        Store::Memory => cells.filter_map(|at| entry(at, scene.in_memory(at), false)).collect(),
        Store::Lds { group } => {
            let variables = subject.test.variables.iter().zip(&subject.program.variables);
            let ours = variables.filter(
                |(_, home)| matches!(home.buffer, Buffer::Lds { thread } if world.actors[thread].group == group),
            );
            let homes = ours.flat_map(|(variable, home)| (0..variable.initial.len()).map(|index| home.element(index)));
            homes.filter_map(|home| entry(subject.address(home), scene.at_home(home), false)).collect()
        }
    };
    entries.join(" ")
}

/// Such as `L1`, or with its `owners` `L1(P0,P2)`. One that every thread uses needs none.
fn store_name(world: &World, store: Store, owners: bool) -> String {
    let (name, uses): (_, Vec<_>) = match store {
        Store::Memory => return "memory".to_owned(),
        Store::Lds { group } => ("LDS", world.actors.iter().map(|actor| actor.group == group).collect()),
        Store::Cache(cache) => {
            let level = usize::from(cache.level);
            let name = world.setup.machine().levels[level].name.as_str();
            (name, world.actors.iter().map(|actor| actor.path.cache(level) == cache).collect())
        }
    };
    let threads: Vec<_> = (0..uses.len()).filter(|&thread| uses[thread]).map(|thread| format!("P{thread}")).collect();
    let name = name.to_uppercase();
    if owners && threads.len() < uses.len() { format!("{name}({})", threads.join(",")) } else { name }
}

/// Names the parts that matter to the memory system, widest first.
fn seat_name(world: &World, seat: Seat) -> String {
    let (machine, topology) = (world.setup.machine(), world.cast.trial.platform.device.topology());
    let mut parts: Vec<_> = machine.levels.iter().map(|level| level.shared_by).collect();
    parts.extend([Part::ComputeUnit, machine.ordering_domain]);
    parts.sort_by(|a, b| b.cmp(a));
    parts.dedup();
    let number = |part| format!("{} {}", spelling::part(part), topology.locate(part, seat.compute_unit, seat.simd));
    let device = world.seats.iter().any(|other| other.device != 0).then(|| format!("device {}", seat.device));
    let parts = parts.into_iter().filter(|&part| part == Part::ComputeUnit || topology.count(part) > 1).map(number);
    device.into_iter().chain(parts).collect::<Vec<_>>().join(", ")
}
