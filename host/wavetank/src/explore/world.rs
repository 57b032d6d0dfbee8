//! A test on the core's model of the memory system, with its waves in one placement.

use std::hash::Hasher;
use std::ops::Range;

use wavetank_core::fast::Resident;
use wavetank_core::hierarchy::{
    CacheId, Dimensions, Geometry, Model, Path, Port, Program, Request, Router, Seat, Setup, Status, Storage,
};
use wavetank_core::kernel::Chunk;
use wavetank_core::launch::{Grid, Launch};
use wavetank_core::memory::{AddressSpace, Region, layout};
use wavetank_core::simd::Level;
use wavetank_core::wave::Wavefront;
use wavetank_litmus::State;
use wavetank_litmus::ir::{Buffer, Home};

use super::footprint::{Footprint, Variables};
use super::subject::{BUFFERS, WORD};
use super::{Subject, Trial};
use crate::{Error, Result};

/// What a trial's threads run, wherever they sit.
pub struct Cast<'a> {
    pub trial: Trial<'a>,
    programs: Vec<Program<'a>>,
    pub footprints: Vec<Footprint>,
    /// The threads of each workgroup.
    pub workgroups: Vec<Vec<usize>>,
    /// The words of global variables that some thread may touch: each one's variable and address.
    pub cells: Vec<(usize, u64)>,
    /// The variables in global memory.
    pub global: Variables,
    results: Range<u64>,
    /// The results are fine-grained too, which keeps them out of every cache.
    fine: [Range<u64>; 1],
}

impl Cast<'_> {
    /// Calls `with_cast`. The programs borrow storage that lasts no longer.
    pub fn with<T>(trial: Trial, with_cast: impl FnOnce(&Cast) -> T) -> Result<T> {
        let Trial { subject, platform, sequences } = trial;
        let kernels: Vec<_> = subject.kernels.iter().map(|lowered| lowered.kernel()).collect();
        let sequences: Vec<Vec<_>> =
            kernels.iter().map(|kernel| kernel.orders.iter().map(|op| sequences[op].clone()).collect()).collect();
        let mut banks: Vec<_> =
            kernels.iter().map(|kernel| vec![Chunk::default(); Launch::constant_chunks(kernel)]).collect();
        let arguments = BUFFERS.map(|buffer| subject.start(buffer).to_le_bytes());
        let (shape, grid) = (platform.device.shape(platform.mode), Grid { items: [1; 3], workgroup: [1; 3] });
        let lds_bytes = subject.program.size_of(Buffer::Lds { thread: 0 }).into();

        let (mut programs, mut footprints) = (Vec::new(), Vec::new());
        for (thread, (kernel, bank)) in kernels.iter().zip(&mut banks).enumerate() {
            let launch =
                Launch::new(*kernel, &shape, grid, lds_bytes, arguments.as_flattened(), bank).map_err(Error::new)?;
            let program = Program { launch, sequences: &sequences[thread], explicit: &[] };
            footprints.push(Footprint::new(subject, thread, platform.machine(), kernel, &program, launch.constants()));
            programs.push(program);
        }
        let workgroups = workgroups(subject);
        Program::share_workgroups(&mut programs, workgroups.iter().map(Vec::len).max().unwrap_or(1));
        let (cells, fine) = (cells(subject, &footprints), subject.start(Buffer::Fine)..subject.end());
        let results = subject.start(Buffer::Results)..subject.end();
        let global = cells.iter().fold(0, |global, &(variable, _)| global | 1 << variable);
        Ok(with_cast(&Cast { trial, programs, footprints, workgroups, cells, global, results, fine: [fine] }))
    }
}

fn workgroups(Subject { test, .. }: &Subject) -> Vec<Vec<usize>> {
    super::placement::grouped(0..test.threads.len(), |thread| {
        (test.threads[thread].place.device, test.threads[thread].place.workgroup)
    })
}

fn cells(subject: &Subject, footprints: &[Footprint]) -> Vec<(usize, u64)> {
    let mut cells = Vec::new();
    for (number, (variable, home)) in subject.test.variables.iter().zip(&subject.program.variables).enumerate() {
        let names =
            |user: usize, address| footprints[user].addresses.as_ref().is_none_or(|named| named.contains(&address));
        let global = (0..variable.initial.len()).filter(|_| BUFFERS.contains(&home.buffer));
        let addresses = global.map(|index| subject.address(home.element(index)));
        cells.extend(addresses.filter(|&at| variable.users.iter().any(|&user| names(user, at))).map(|at| (number, at)));
    }
    cells
}

/// A thread, as the model knows it.
#[derive(Clone, Copy, Default)]
pub struct Actor {
    pub group: u32,
    pub wave: u32,
    pub path: Path,
}

/// Everything about a run that does not change.
pub struct World<'a> {
    pub cast: &'a Cast<'a>,
    pub seats: &'a [Seat],
    /// By thread.
    pub actors: Vec<Actor>,
    pub setup: Setup<'a>,
    level: Level,
}

/// Everything that does.
#[derive(Default)]
pub struct Snapshot {
    groups: Vec<Resident>,
    waves: Vec<Wavefront>,
    ports: Vec<Port>,
    requests: Vec<Request>,
    chunks: Vec<Chunk>,
    memory: Vec<u8>,
}

impl Snapshot {
    /// Becomes a copy of `other`, in the storage that it has.
    pub fn copy(&mut self, other: &Self) {
        self.groups.clone_from(&other.groups);
        self.waves.clone_from(&other.waves);
        self.ports.clone_from(&other.ports);
        self.requests.clone_from(&other.requests);
        self.chunks.clone_from(&other.chunks);
        self.memory.clone_from(&other.memory);
    }
}

/// A snapshot, while it is being looked at or changed.
pub struct Scene<'a> {
    pub world: &'a World<'a>,
    pub model: Model<'a>,
    memory: Region<'a>,
}

impl<'a> World<'a> {
    /// `pool` is how many requests can be in flight.
    ///
    /// Each word is a cache line of its own and every cache has room for all. That allows whatever longer lines or
    /// smaller caches would, since the search may fill or evict any word at any time.
    pub fn new(cast: &'a Cast<'a>, seats: &'a [Seat], pool: usize) -> Self {
        let (platform, mut actors) = (cast.trial.platform, vec![Actor::default(); seats.len()]);
        let mut router = Router::new(platform.machine(), platform.device.topology());
        let mut by_seat: Vec<_> = (0..seats.len()).collect();
        by_seat.sort_by_key(|&thread| seats[thread]);
        by_seat.into_iter().for_each(|thread| actors[thread].path = router.route(seats[thread]));
        let geometry = Geometry { sets: 1, ways: cast.cells.len().max(1) as u32 };
        let dimensions = Dimensions {
            groups: cast.workgroups.len(),
            lanes: 1,
            requests: pool,
            parts: router.parts(),
            line_bytes: WORD,
            levels: platform.machine().levels.iter().map(|_| geometry).collect(),
        };
        let setup = Setup::new(platform.machine(), &cast.programs, &cast.fine, dimensions);
        for (threads, group) in cast.workgroups.iter().zip(0..) {
            for (&thread, wave) in threads.iter().zip(group * setup.waves_per_group() as u32..) {
                (actors[thread].group, actors[thread].wave) = (group, wave);
            }
        }
        Self { cast, seats, actors, setup, level: Level::new() }
    }

    pub fn subject(&self) -> &'a Subject {
        self.cast.trial.subject
    }

    /// The state before any thread has run.
    pub fn start(&self) -> Snapshot {
        let (subject, sizes) = (self.subject(), self.setup.sizes());
        let mut snapshot = Snapshot {
            groups: vec![Resident::VACANT; sizes.groups],
            waves: vec![Wavefront::VACANT; sizes.waves],
            ports: vec![Port::VACANT; sizes.waves],
            requests: vec![Request::VACANT; sizes.requests],
            chunks: vec![Chunk::default(); sizes.chunks],
            memory: vec![0; (subject.end() - layout::BUFFERS) as usize],
        };
        self.enter(&mut snapshot, |scene| {
            for (threads, group) in self.cast.workgroups.iter().zip(0..) {
                let threads: Vec<_> = threads.iter().map(|&thread| (thread as u32, self.actors[thread].path)).collect();
                scene.model.start_threads(group, &threads);
            }
            for (variable, &home) in subject.test.variables.iter().zip(&subject.program.variables) {
                let bytes: Vec<u8> = variable.initial.iter().flat_map(|value| value.to_le_bytes()).collect();
                match home.buffer {
                    Buffer::Lds { thread } => {
                        let lds = scene.model.lds_mut(self.actors[thread].wave);
                        lds[home.offset as usize..][..bytes.len()].copy_from_slice(&bytes);
                    }
                    _ => scene.memory.copy_in(subject.address(home), &bytes),
                }
            }
        });
        snapshot
    }

    /// The bytes of a snapshot.
    pub fn snapshot_bytes(&self) -> usize {
        self.setup.sizes().bytes() + (self.subject().end() - layout::BUFFERS) as usize
    }

    /// Lets `act` see and change `snapshot`.
    pub fn enter<T>(&self, snapshot: &mut Snapshot, act: impl FnOnce(&mut Scene) -> T) -> T {
        let Snapshot { groups, waves, ports, requests, chunks, memory } = snapshot;
        let memory = Region::new(layout::BUFFERS, memory);
        let space = AddressSpace { regions: &[memory], gds: Region::new(0, &mut []) };
        let model = Model::new(&self.setup, Storage { groups, waves, ports, requests, chunks }, space, self.level);
        act(&mut Scene { world: self, model, memory })
    }

    /// The thread that `wave` runs.
    pub fn thread_of(&self, wave: u32) -> usize {
        self.actors.iter().position(|actor| actor.wave == wave).expect("only the threads' waves run")
    }
}

/// A word that a cache holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Held {
    pub value: i32,
    pub dirty: bool,
}

impl Scene<'_> {
    /// The word at `address` in global memory itself.
    pub fn in_memory(&self, address: u64) -> i32 {
        let mut bytes = [0; WORD];
        self.memory.copy_out(address, &mut bytes);
        i32::from_le_bytes(bytes)
    }

    /// Hashes all of global memory that can change.
    pub fn hash_memory(&self, hasher: &mut impl Hasher) {
        let cells = self.world.cast.cells.iter().map(|&(_, address)| address);
        let results = self.world.cast.results.clone().step_by(WORD);
        cells.chain(results).for_each(|address| hasher.write_i32(self.in_memory(address)));
    }

    /// The word at `home`, in global memory itself or in LDS.
    pub fn at_home(&self, home: Home) -> i32 {
        match home.buffer {
            Buffer::Lds { thread } => word(&self.model.lds(self.world.actors[thread].group)[home.offset as usize..]),
            _ => self.in_memory(self.world.subject().address(home)),
        }
    }

    /// The copy that `cache` has of the word at `address`.
    pub fn in_cache(&self, cache: CacheId, address: u64) -> Option<Held> {
        let line = self.model.lines(cache).find(|line| line.address == address)?;
        Some(Held { value: word(line.data), dirty: line.dirty != 0 })
    }

    /// Whether every thread has ended, and all that they asked for has taken effect.
    pub fn is_over(&self) -> bool {
        let ended = |actor: &Actor| self.model.status(actor.wave) == Status::Finished;
        self.world.actors.iter().all(|actor| ended(actor) && self.model.requests(actor.wave).next().is_none())
    }

    /// What the test observes, once no cache is dirty.
    pub fn state(&self) -> State {
        self.world.subject().program.state(|home| self.at_home(home))
    }
}

/// The value at the start of `bytes`.
pub fn word(bytes: &[u8]) -> i32 {
    i32::from_le_bytes(*bytes.first_chunk().expect("a test's accesses are of whole words"))
}
