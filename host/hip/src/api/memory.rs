//! Allocations. Device memory has addresses that the host cannot use; the other kinds are at their host address.

use std::collections::BTreeMap;
use std::sync::Mutex;

use wavetank::Error;
use wavetank::runtime::{BUFFER, lock};
use wavetank::sim::{BufferId, DeviceMemory};

use super::stream;
use crate::ffi::{Address, Out, api};
use crate::handle::Handle;
use crate::{Result, Status, refuse, require, runtime};

const PITCH_ALIGNMENT: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Device,
    Pinned,
    Registered,
    Managed,
    /// The value of a `__managed__` variable, which is never freed.
    ManagedVariable,
}

#[derive(Clone, Copy)]
struct Allocation {
    buffer: BufferId,
    kind: Kind,
    flags: u32,
}

/// Locked after the device's memory.
static HEAP: Mutex<Heap> = Mutex::new(Heap { allocations: BTreeMap::new(), device_bytes: 0 });

struct Heap {
    /// By address.
    allocations: BTreeMap<u64, Allocation>,
    device_bytes: u64,
}

impl Heap {
    fn add(&mut self, allocation: Allocation, memory: &DeviceMemory) -> u64 {
        let address = memory.address(allocation.buffer);
        self.device_bytes += allocation.device_bytes(memory);
        self.allocations.insert(address, allocation);
        address
    }

    /// Frees the allocation that starts at `address`, if it is of one of `kinds`.
    fn free(&mut self, address: u64, kinds: &[Kind], memory: &mut DeviceMemory) -> bool {
        let found = self.allocations.get(&address).copied().filter(|allocation| kinds.contains(&allocation.kind));
        let Some(allocation) = found else { return false };
        self.allocations.remove(&address);
        self.device_bytes -= allocation.device_bytes(memory);
        memory.free(allocation.buffer);
        true
    }
}

impl Allocation {
    fn device_bytes(&self, memory: &DeviceMemory) -> u64 {
        if self.kind == Kind::Device { memory.bytes(self.buffer).len() as u64 } else { 0 }
    }
}

pub fn allocate(kind: Kind, name: &str, bytes: usize, flags: u32) -> Result<u64> {
    if bytes == 0 {
        return Ok(0);
    }
    let (runtime, bytes) = (runtime()?, bytes as u64);
    let (mut memory, mut heap) = (runtime.memory(), lock(&HEAP));
    let buffer = if kind == Kind::Device {
        require(bytes <= runtime.device().config().memory.bytes() - heap.device_bytes, Status::OutOfMemory)?;
        memory.allocate(name, bytes)
    } else {
        memory.allocate_shared(name, bytes)
    };
    let buffer = buffer.map_err(|cause| refuse(Status::OutOfMemory, cause.into()))?;
    Ok(heap.add(Allocation { buffer, kind, flags }, &memory))
}

fn free(pointer: Address) -> Result {
    let kinds = [Kind::Device, Kind::Pinned, Kind::Managed];
    let mut memory = runtime()?.memory();
    if pointer.is_null() || lock(&HEAP).free(pointer.get(), &kinds, &mut memory) {
        return Ok(());
    }
    Err(refuse(Status::InvalidValue, Error::new("the program frees a pointer that is not the start of an allocation")))
}

pub fn free_all() -> Result {
    let (mut memory, mut heap) = (runtime()?.memory(), lock(&HEAP));
    for address in Vec::from_iter(heap.allocations.keys().copied()) {
        heap.free(address, &[Kind::Device, Kind::Pinned, Kind::Registered, Kind::Managed], &mut memory);
    }
    Ok(())
}

/// The buffer that `pointer` points into, with its start and its size. A module's variables count as device memory.
fn holder(pointer: Address) -> Result<(Allocation, u64, usize)> {
    let memory = runtime()?.memory();
    let inside = memory.find(pointer.get()).filter(|&(buffer, offset)| offset < memory.bytes(buffer).len());
    let (buffer, _) = inside.ok_or(Status::InvalidValue)?;
    let start = memory.address(buffer);
    let allocation = lock(&HEAP).allocations.get(&start).copied();
    Ok((allocation.unwrap_or(Allocation { buffer, kind: Kind::Device, flags: 0 }), start, memory.bytes(buffer).len()))
}

/// Allocates `rows` rows of `width` bytes, and gives the address and the pitch.
fn allocate_rows(width: usize, rows: Option<usize>) -> Result<(u64, usize)> {
    let pitch = width.checked_next_multiple_of(PITCH_ALIGNMENT).ok_or(Status::OutOfMemory)?;
    let bytes = rows.and_then(|rows| rows.checked_mul(pitch)).ok_or(Status::OutOfMemory)?;
    Ok((allocate(Kind::Device, BUFFER, bytes, 0)?, pitch))
}

/// `hipPointerAttribute_t`.
#[derive(Default)]
#[repr(C)]
struct Attributes {
    memory_type: u32,
    device: i32,
    device_pointer: u64,
    host_pointer: u64,
    is_managed: i32,
    flags: u32,
}

api! {
    fn hipMalloc | hipExtMallocWithFlags | hipMallocAsync(pointer: Out<u64>, bytes: usize) {
        pointer.set_with(|| allocate(Kind::Device, BUFFER, bytes, 0))
    }

    fn hipHostMalloc | hipHostAlloc(pointer: Out<u64>, bytes: usize, flags: u32) {
        pointer.set_with(|| allocate(Kind::Pinned, BUFFER, bytes, flags))
    }

    fn hipMallocHost | hipMemAllocHost(pointer: Out<u64>, bytes: usize) {
        pointer.set_with(|| allocate(Kind::Pinned, BUFFER, bytes, 0))
    }

    fn hipMallocManaged(pointer: Out<u64>, bytes: usize, flags: u32) {
        pointer.set_with(|| allocate(Kind::Managed, BUFFER, bytes, flags))
    }

    fn hipMallocPitch | hipMemAllocPitch(pointer: Out<u64>, pitch: Out<usize>, width: usize, height: usize) {
        pointer.set_with(|| {
            let (address, row) = allocate_rows(width, Some(height))?;
            pitch.set(row).map(|()| address)
        })
    }

    fn hipMalloc3D(pitched: Out<[usize; 4]>, extent: super::transfer::Extent) {
        let (width, height) = (extent.width, extent.height);
        pitched.set_with(|| {
            let (address, pitch) = allocate_rows(width, height.checked_mul(extent.depth))?;
            Ok([address as usize, pitch, width, height])
        })
    }

    fn hipFree | hipHostFree | hipFreeHost(pointer: Address) {
        free(pointer)
    }

    fn hipFreeAsync(pointer: Address, stream: Handle) {
        // The graph would use the memory after this.
        stream::require_not_capturing(stream).and_then(|()| free(pointer))
    }

    fn hipHostRegister(pointer: Address, bytes: usize, flags: u32) {
        require(bytes > 0, Status::InvalidValue)?;
        let mut memory = runtime()?.memory();
        let buffer = memory.borrow_shared(BUFFER, pointer.lend(bytes)?).ok_or(Status::HostMemoryAlreadyRegistered)?;
        lock(&HEAP).add(Allocation { buffer, kind: Kind::Registered, flags }, &memory);
        Ok(())
    }

    fn hipHostUnregister(pointer: Address) {
        let mut memory = runtime()?.memory();
        require(lock(&HEAP).free(pointer.get(), &[Kind::Registered], &mut memory), Status::HostMemoryNotRegistered)
    }

    fn hipHostGetDevicePointer(device_pointer: Out<u64>, pointer: Address) {
        require(holder(pointer)?.0.kind != Kind::Device, Status::InvalidValue)?;
        device_pointer.set(pointer.get())
    }

    fn hipHostGetFlags(flags: Out<u32>, pointer: Address) {
        flags.set(holder(pointer)?.0.flags)
    }

    fn hipMemGetAddressRange(base: Out<u64>, size: Out<usize>, pointer: Address) {
        let (_, start, bytes) = holder(pointer).map_err(|_| Status::NotFound)?;
        base.offer(start);
        size.offer(bytes);
        Ok(())
    }

    fn hipMemPtrGetInfo(pointer: Address, size: Out<usize>) {
        size.set(holder(pointer)?.2)
    }

    fn hipPointerGetAttributes(attributes: Out<Attributes>, pointer: Address) {
        let Ok((Allocation { kind, flags, .. }, ..)) = holder(pointer) else {
            return attributes.set(Attributes { device: -2, ..Attributes::default() });
        };
        let (memory_type, host_pointer) = match kind {
            Kind::Pinned | Kind::Registered => (1, pointer.get()),
            Kind::Device => (2, 0),
            Kind::Managed | Kind::ManagedVariable => (3, pointer.get()),
        };
        let (device_pointer, is_managed) = (pointer.get(), (memory_type == 3).into());
        attributes.set(Attributes { memory_type, device: 0, device_pointer, host_pointer, is_managed, flags })
    }

    fn hipMemGetInfo(free: Out<u64>, total: Out<u64>) {
        let capacity = runtime()?.device().config().memory.bytes();
        free.offer(capacity - lock(&HEAP).device_bytes);
        total.offer(capacity);
        Ok(())
    }

    // Managed memory never moves.
    fn hipMemPrefetchAsync | hipMemAdvise(pointer: Address) {
        require(!pointer.is_null(), Status::InvalidValue)
    }

    fn hipStreamAttachMemAsync(stream: Handle) {
        stream::validate(stream)
    }
}
