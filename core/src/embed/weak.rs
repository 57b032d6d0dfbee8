//! Weak mode: the kernel is legalized here, by the embedder's plugin.

use core::mem::MaybeUninit;

use super::arena::{Arena, Need};
use super::session::{Driver, Staleness};
use super::{Session, StartError, Status, Stuck};
use crate::dispatch::Unit;
use crate::fast::Resident;
use crate::hierarchy::{Dimensions, Event, Listener, Port, Program, Request, Storage, Work};
use crate::image::Device;
use crate::image::format::DeviceRecord;
use crate::kernel::{AccessOp, Chunk};
use crate::launch::Launch;
use crate::legalizer::{Explicit, Policy, Sequence, legalize};
use crate::plugin::{Features, Machine, Plugin, PluginPolicy, Support, Table, Target};
use crate::simd::Level;
use crate::wave::Wavefront;
use crate::weak::{Hardware, Options, Plan, Progress, Room, Run};

/// The device's queues and caches, with a seed that picks every step.
///
/// With the default `room`, a seed gives the same run as `wavetank run --mode weak --seed` does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Weak {
    /// Stands for every choice of the scheduler. It makes no difference to the storage.
    pub seed: u64,
    /// Bounds on the storage.
    pub room: Room,
}

impl Weak {
    /// The run that `seed` stands for, with the default room.
    pub fn seeded(seed: u64) -> Self {
        Self { seed, room: Room::default() }
    }

    /// The bytes of storage that [`start`](Self::start) needs, at any alignment.
    pub fn storage(self, device: &Device<'_>, plugin: &'static Table) -> Result<usize, StartError> {
        self.storage_on(device, policy(device, plugin)?.machine())
    }

    /// Legalizes the kernel of `device` with `plugin`, which must be that of its
    /// [generation](Device::generation), and sets up its launch in `storage`.
    pub fn start<'a>(
        self,
        device: &Device<'a>,
        plugin: &'static Table,
        storage: &'a mut [MaybeUninit<u8>],
    ) -> Result<&'a mut Session<'a>, StartError> {
        let policy = policy(device, plugin)?;
        let mut arena = Arena::new(storage, self.storage_on(device, policy.machine())?)?;
        let policy = &*arena.place(policy);
        let (launch, space) = Session::stage(device, &mut arena)?;
        let sequences = arena.fill(launch.kernel.orders.len(), Sequence::default());
        for (sequence, op) in sequences.iter_mut().zip(launch.kernel.orders) {
            *sequence = legalize(op, policy)?;
            log::debug!("{op:?} becomes {sequence:?}");
        }
        let program = &*arena.place(Program { launch, sequences, explicit: device.explicit });
        let plan = &*arena.place(self.plan(device, policy.machine(), program));
        let sizes = plan.sizes();
        let tables = Storage {
            groups: arena.fill(sizes.groups, Resident::VACANT),
            waves: arena.fill(sizes.waves, Wavefront::VACANT),
            ports: arena.fill(sizes.waves, Port::VACANT),
            requests: arena.fill(sizes.requests, Request::VACANT),
            chunks: arena.fill(sizes.chunks, Chunk::default()),
        };
        let run = Run::new(plan, tables, arena.fill(plan.units(), Unit::default()), space, Level::baseline());
        log::info!("{device:?} starts in weak mode, with seed {}", self.seed);
        let driver = Seeded { launch: &program.launch, run, staleness: Staleness::default() };
        Ok(Session::place(device, space, driver, arena))
    }

    fn storage_on(self, device: &Device<'_>, machine: &Machine) -> Result<usize, StartError> {
        let program = Program { launch: device.outline, sequences: &[], explicit: &[] };
        let plan = self.plan(device, machine, &program);
        check_addressable(plan.setup().dimensions(), &program.launch)?;
        let sizes = plan.sizes();
        Session::need::<Seeded<'_>>(device)
            .with::<PluginPolicy>(1)
            .with::<Sequence>(program.launch.kernel.orders.len())
            .with::<Program<'_>>(1)
            .with::<Plan<'_>>(1)
            .with::<Resident>(sizes.groups)
            .with::<Wavefront>(sizes.waves)
            .with::<Port>(sizes.waves)
            .with::<Request>(sizes.requests)
            .with::<Chunk>(sizes.chunks)
            .with::<Unit>(plan.units())
            .bytes()
    }

    fn plan<'a>(self, device: &Device<'_>, machine: &'a Machine, program: &'a Program<'a>) -> Plan<'a> {
        let DeviceRecord { shape, topology, cache_bytes, line_bytes, .. } = *device.record;
        let addresses = device.buffers().map(|buffer| buffer.address..buffer.address + buffer.bytes as u64);
        let options = Options { seed: self.seed, room: self.room, ..Options::default() };
        Plan::for_addresses(Hardware { machine, shape, topology, cache_bytes, line_bytes }, program, addresses, options)
    }
}

/// The policy of `table` for `device`, if that is what the image was packed with.
fn policy(device: &Device<'_>, table: &'static Table) -> Result<PluginPolicy, StartError> {
    let (plugin, record) = (Plugin::new(table)?, device.record);
    if plugin.name() != device.generation() {
        return Err(StartError::WrongPlugin { needed: record.generation, given: table.name });
    }
    let target = Target { processor: record.processor, l2_count: record.topology.dies, mode: record.switches.mode() };
    let policy = plugin.policy(target)?.assuming(record.switches.assumptions(), Features::all() - record.features);
    let machine = policy.machine();
    let is_unknown = |explicit: &Explicit| match explicit {
        Explicit::Cache(op) => usize::from(op.instruction) >= machine.cache_instructions.len(),
        Explicit::Wait(_) => false,
    };
    let pairs_units = plugin.support().contains(Support::WGP_MODE);
    if machine.features != record.features
        || pairs_units != (record.topology.compute_units_per_wgp == 2)
        || device.explicit.iter().any(is_unknown)
    {
        return Err(StartError::ChangedPlugin);
    }
    Ok(policy)
}

/// The model adds up its tables in a `usize`, so this generous estimate of them must fit one.
fn check_addressable(dimensions: &Dimensions, launch: &Launch<'_>) -> Result<(), StartError> {
    let levels = dimensions.levels.iter().zip(dimensions.parts.caches);
    let lines =
        levels.map(|(level, caches)| (level.sets as usize * level.ways as usize).saturating_mul(caches as usize));
    lines
        .fold(Need::NOTHING, Need::with::<[Chunk; 8]>)
        .with::<[Chunk; 64]>(dimensions.requests)
        .with::<Wavefront>(dimensions.groups.saturating_mul(launch.slot.waves))
        .bytes()
        .map(drop)
}

struct Seeded<'a> {
    launch: &'a Launch<'a>,
    run: Run<'a>,
    staleness: Staleness,
}

impl Driver for Seeded<'_> {
    fn advance(&mut self) -> Status {
        match self.run.step(1, &mut self.staleness) {
            Ok(Progress::Running) => Status::Running,
            Ok(Progress::StaleSpin(stale)) => {
                log::warn!("waves spin on {stale:?}");
                self.staleness.spin = Some(stale);
                Status::Running
            }
            Ok(Progress::Finished) => Status::Finished,
            Ok(Progress::Deadlock) => Status::Deadlock(Stuck::among(self.launch, self.run.residents().1)),
            Err(stop) => stop.into(),
        }
    }

    fn steps(&self) -> u64 {
        self.run.steps()
    }

    fn staleness(&self) -> Staleness {
        self.staleness
    }
}

impl Listener for Staleness {
    fn hear(&mut self, event: &Event<'_>) {
        match event {
            Event::Picked(transition) => log::trace!("{transition:?}"),
            Event::Stale(stale) if self.read.is_none() => {
                log::warn!("{stale:?}");
                self.read = Some(**stale);
            }
            _ => {}
        }
    }

    fn follows(&mut self, request: &Request) -> bool {
        self.read.is_none()
            && matches!(request.work, Work::Access(access) if access.op == AccessOp::Load && !access.polls)
    }
}
