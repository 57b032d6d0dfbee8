//! A launch in progress, whichever mode runs it.

use super::StartError;
use super::arena::{Arena, Need};
use crate::dispatch::Slot;
use crate::fast::Stop;
use crate::fault::Fault;
use crate::hierarchy::Stale;
use crate::image::Device;
use crate::kernel::Chunk;
use crate::launch::Launch;
use crate::memory::{AddressSpace, Region};
use crate::wave::{Read, WaveState};

/// How a [`Session`] stands. All but `Running` are final.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    /// It has more to do.
    Running,
    /// Every workgroup has ended.
    Finished,
    /// A work-item faulted.
    Fault(Fault),
    /// No wave can ever progress.
    Deadlock(Stuck),
    /// Workgroups wait for others that the device would hold, but that the session was given no room for.
    OutOfRoom,
}

impl From<Stop> for Status {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Fault(fault) => Self::Fault(fault),
            Stop::OutOfSlots => Self::OutOfRoom,
        }
    }
}

/// One wave of a deadlock: one that spins, if any does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stuck {
    /// Its workgroup's position in the grid.
    pub workgroup: [u32; 3],
    /// The position of its first active work-item in the workgroup.
    pub workitem: [u32; 3],
    /// Its next instruction.
    pub pc: u32,
    /// What it keeps reading.
    pub read: Option<Read>,
}

impl Stuck {
    pub(super) fn among<'a>(launch: &Launch<'_>, running: impl Iterator<Item = Slot<'a>>) -> Self {
        let in_slot = |slot: Slot<'_>| {
            let live = slot.waves.iter().zip(0..).filter(|(wave, _)| wave.state() != WaveState::Finished);
            let (wave, index) = live.min_by_key(|(wave, _)| wave.state() == WaveState::AtBarrier)?;
            let (extent, first) = (slot.group.extent, index * launch.kernel.wave_size.lanes());
            let workitem = extent.workitem(first + wave.active().first() as u32);
            Some(Self { workgroup: extent.id, workitem, pc: wave.pc(), read: wave.last_read() })
        };
        running.filter_map(in_slot).next().unwrap_or_default()
    }
}

/// Why a [`Session`] cannot read or write some global memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum AccessError {
    #[error("the bytes do not lie in one buffer")]
    OutOfBounds,
    #[error("the buffer is read-only")]
    ReadOnly,
    #[error("buffers can be written only before the first step")]
    Started,
}

/// What a mode does for a session.
pub(super) trait Driver {
    /// Does the least work that it can.
    fn advance(&mut self) -> Status;

    /// The instructions that waves have run.
    fn steps(&self) -> u64;

    fn staleness(&self) -> Staleness {
        Staleness::default()
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Staleness {
    pub read: Option<Stale>,
    pub spin: Option<Stale>,
}

/// A launch in progress. It lives in the storage that was lent, and holds nothing else, so to end it early just
/// use that storage again.
pub struct Session<'a> {
    device: Device<'a>,
    space: AddressSpace<'a>,
    driver: &'a mut (dyn Driver + Send + 'a),
    status: Status,
    started: bool,
}

impl<'a> Session<'a> {
    /// Runs about `budget` instructions of whole waves. How a run is divided among calls changes no result.
    ///
    /// A call ends with the turn that uses up the budget: that of one wave in weak mode, and that of each resident
    /// wave in fast mode. A wave's turn ends at its first loop or call after a few dozen instructions.
    pub fn step(&mut self, budget: u32) -> Status {
        let mut spent = 0;
        while self.status == Status::Running && spent < u64::from(budget) {
            let before = self.driver.steps();
            (self.status, self.started) = (self.driver.advance(), true);
            spent += (self.driver.steps() - before).max(1);
            if self.status != Status::Running {
                log::info!("after {} instructions: {:?}", self.steps(), self.status);
            }
        }
        self.status.clone()
    }

    /// What the last [`step`](Self::step) returned.
    pub fn status(&self) -> &Status {
        &self.status
    }

    /// The instructions that waves have run.
    pub fn steps(&self) -> u64 {
        self.driver.steps()
    }

    /// What it runs.
    pub fn device(&self) -> &Device<'a> {
        &self.device
    }

    /// In weak mode, the first load, neither atomic nor volatile, that missed a write which a wave had already issued.
    pub fn stale_read(&self) -> Option<Stale> {
        self.driver.staleness().read
    }

    /// In weak mode, a read on which waves spun until the caches were emptied for them.
    pub fn stale_spin(&self) -> Option<Stale> {
        self.driver.staleness().spin
    }

    /// Copies global memory at `address` to `bytes`. While a weak run goes on, that lacks what is still in queues and
    /// caches.
    pub fn read(&self, address: u64, bytes: &mut [u8]) -> Result<(), AccessError> {
        self.region(address, bytes.len()).map(|region| region.copy_out(address, bytes))
    }

    /// Copies `bytes` to global memory at `address`, before the first step.
    pub fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), AccessError> {
        let region = self.region(address, bytes.len())?;
        if !region.is_writable() {
            return Err(AccessError::ReadOnly);
        } else if self.started {
            return Err(AccessError::Started);
        }
        region.copy_in(address, bytes);
        Ok(())
    }

    fn region(&self, address: u64, bytes: usize) -> Result<Region<'a>, AccessError> {
        let holds = |region: &Region<'_>| address.saturating_add(bytes as u64) <= region.addresses().end;
        self.space.region(address).filter(holds).ok_or(AccessError::OutOfBounds)
    }

    /// What [`stage`](Self::stage) and [`place`](Self::place) take, with a driver `D`.
    pub(super) fn need<D>(device: &Device<'_>) -> Need {
        let writable = device.buffers().filter(|buffer| buffer.writable);
        writable
            .fold(Need::NOTHING, |need, buffer| need.with::<u8>(buffer.bytes))
            .with::<Region<'_>>(device.buffers().count())
            .with::<u8>(device.record.gds_bytes as usize)
            .with::<Chunk>(Launch::constant_chunks(&device.outline.kernel))
            .with::<D>(1)
            .with::<Self>(1)
    }

    /// Fills global memory and computes the kernel's constants.
    pub(super) fn stage(
        device: &Device<'a>,
        arena: &mut Arena<'a>,
    ) -> Result<(Launch<'a>, AddressSpace<'a>), StartError> {
        let regions = arena.fill(device.buffers().count(), Region::read_only(0, &[]));
        for (region, buffer) in regions.iter_mut().zip(device.buffers()) {
            *region = if buffer.writable {
                let bytes = arena.fill(buffer.bytes, 0);
                bytes[..buffer.contents.len()].copy_from_slice(buffer.contents);
                Region::new(buffer.address, bytes)
            } else {
                Region::read_only(buffer.address, buffer.contents)
            };
        }
        let gds = Region::new(0, arena.fill(device.record.gds_bytes as usize, 0));
        let bank = arena.fill(Launch::constant_chunks(&device.outline.kernel), Chunk::default());
        Ok((device.outline.with_constants(device.argument_block, bank)?, AddressSpace { regions, gds }))
    }

    pub(super) fn place(
        device: &Device<'a>,
        space: AddressSpace<'a>,
        driver: impl Driver + Send + 'a,
        mut arena: Arena<'a>,
    ) -> &'a mut Self {
        let driver = arena.place(driver);
        let session = arena.place(Self { device: *device, space, driver, status: Status::Running, started: false });
        debug_assert!(arena.is_used_up());
        session
    }
}

impl core::fmt::Debug for Session<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        write!(f, "{:?}: {:?}", self.device, self.status)
    }
}
