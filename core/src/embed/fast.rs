//! Fast mode, with one worker in lent storage.

use core::mem::MaybeUninit;

use super::arena::Arena;
use super::session::Driver;
use super::{Session, StartError, Status, Stuck};
use crate::dispatch::{Dispatcher, Unit};
use crate::fast::{Coordinator, Next, Resident, Worker};
use crate::image::Device;
use crate::kernel::Chunk;
use crate::launch::Launch;
use crate::simd::Level;
use crate::slot_table::SlotTable;
use crate::wave::Wavefront;

/// The instructions after which a wave gives way. It is not the caller's budget, so that this changes no result.
const TURN: u64 = 64;

/// Flat memory, on which every access takes effect at once. It has no waits or caches, so it needs no plugin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fast {
    /// The most workgroups that are resident at a time; by default, as many as the device holds. One is enough for a
    /// kernel whose workgroups never wait for later ones, and takes the least storage.
    pub workgroups: u32,
}

impl Default for Fast {
    fn default() -> Self {
        Self { workgroups: u32::MAX }
    }
}

impl Fast {
    /// The bytes of storage that [`start`](Self::start) needs, at any alignment.
    pub fn storage(self, device: &Device<'_>) -> Result<usize, StartError> {
        let (launch, slots) = (&device.outline, self.slots(device));
        Session::need::<Flat<'_>>(device)
            .with::<Launch<'_>>(1)
            .with::<Unit>(Dispatcher::units_needed(&device.record.shape, launch))
            .with::<Resident>(slots)
            .with::<Wavefront>(slots.saturating_mul(launch.slot.waves))
            .with::<Chunk>(slots.saturating_mul(launch.slot.chunks()))
            .bytes()
    }

    /// Sets up the launch of `device` in `storage`.
    pub fn start<'a>(
        self,
        device: &Device<'a>,
        storage: &'a mut [MaybeUninit<u8>],
    ) -> Result<&'a mut Session<'a>, StartError> {
        let mut arena = Arena::new(storage, self.storage(device)?)?;
        let (launch, space) = Session::stage(device, &mut arena)?;
        let (launch, shape, slots) = (&*arena.place(launch), &device.record.shape, self.slots(device));
        let units = arena.fill(Dispatcher::units_needed(shape, launch), Unit::default());
        let driver = Flat {
            launch,
            worker: Worker::new(launch, space, Level::baseline()).with_turn(TURN),
            coordinator: Coordinator::new(Dispatcher::new(shape, launch, units).holding(slots as u64), 1),
            slots: SlotTable {
                layout: launch.slot,
                residents: arena.fill(slots, Resident::VACANT),
                waves: arena.fill(slots * launch.slot.waves, Wavefront::VACANT),
                chunks: arena.fill(slots * launch.slot.chunks(), Chunk::default()),
            },
            is_cramped: slots < Self::default().slots(device),
        };
        log::info!("{device:?} starts in fast mode, with room for {slots} workgroups");
        Ok(Session::place(device, space, driver, arena))
    }

    fn slots(self, device: &Device<'_>) -> usize {
        Dispatcher::most_resident(&device.record.shape, &device.outline).min(self.workgroups.max(1).into()) as usize
    }
}

struct Flat<'a> {
    launch: &'a Launch<'a>,
    worker: Worker<'a>,
    coordinator: Coordinator<'a>,
    slots: SlotTable<'a, Resident>,
    /// Whether the device would hold more workgroups than `slots` does.
    is_cramped: bool,
}

impl Driver for Flat<'_> {
    fn advance(&mut self) -> Status {
        if let Err(stop) = self.worker.run(&mut self.slots) {
            return stop.into();
        }
        let (next, dispatcher) = (self.worker.report(&mut self.coordinator), self.coordinator.dispatcher());
        log::trace!("{} instructions, {} workgroups finished", self.coordinator.steps(), dispatcher.retired());
        match next {
            Next::Run | Next::Yield => Status::Running,
            Next::Done => Status::Finished,
            Next::Deadlock if self.is_cramped && dispatcher.undispatched() > 0 => Status::OutOfRoom,
            Next::Deadlock => Status::Deadlock(Stuck::among(self.launch, self.slots.running())),
        }
    }

    fn steps(&self) -> u64 {
        self.coordinator.steps()
    }
}
