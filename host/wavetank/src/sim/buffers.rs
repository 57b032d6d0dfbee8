//! Global memory: the buffers and variables that kernels read and write.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use wavetank_core::memory::Region;
use wavetank_core::memory::layout::{ARGUMENTS, BUFFERS, GROUP_APERTURE, SPACING, VARIABLES};

use super::storage::{Lent, Storage};

/// Where hosts put their own heaps and maps. No buffer is numbered into this range, so that a runtime can tell
/// a host pointer from a device pointer.
const HOST_ADDRESSES: Range<u64> = 1 << 46..1 << 48;
const END_OF_BUFFERS: u64 = (GROUP_APERTURE as u64) << 32;
/// The largest buffer; the rest of its spacing catches wrong indices.
const MAX_BYTES: u64 = SPACING / 4;
/// Larger buffers are often sparse, and get their pages as they are touched.
const MAX_POPULATED_BYTES: usize = 1 << 30;
/// Atomics need a buffer's host and device addresses to be equal modulo this.
const ATOMIC_ALIGN: u64 = 8;
const PAGE: usize = 4096;
const LONG_RUN: usize = 16 * PAGE;
/// How many freed buffers reports can still name.
const FREED_REMEMBERED: usize = 256;

/// A buffer in a [`DeviceMemory`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BufferId(u64);

/// The host could not provide some memory.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the host has no room for the {bytes} bytes of {name}")]
pub struct OutOfMemory {
    /// What the memory was for.
    pub name: String,
    /// How much was asked for.
    pub bytes: u64,
}

#[derive(Debug)]
struct Buffer {
    name: String,
    storage: Storage,
    writable: bool,
}

impl Buffer {
    fn new(name: String, bytes: u64) -> Result<Self, OutOfMemory> {
        Self::for_address(0, name, bytes)
    }

    fn for_address(address: u64, name: String, bytes: u64) -> Result<Self, OutOfMemory> {
        let storage = |bytes| Storage::skewed((address % ATOMIC_ALIGN) as usize, bytes);
        match usize::try_from(bytes).ok().filter(|_| bytes <= MAX_BYTES).and_then(storage) {
            Some(storage) => Ok(Self { name, storage: storage.dense(), writable: true }),
            None => Err(OutOfMemory { name, bytes }),
        }
    }
}

/// The global memory of one device. Its methods panic if given a buffer that it does not hold.
#[derive(Debug, Default)]
pub struct DeviceMemory {
    /// By address.
    buffers: BTreeMap<u64, Buffer>,
    /// The address given out last. Addresses are not soon reused, so a stale pointer finds nothing.
    latest: Option<u64>,
    has_module: bool,
    freed: VecDeque<(Range<u64>, String)>,
}

impl DeviceMemory {
    /// Adds a zeroed buffer, far from all others. `name` is what reports call it, such as "argument 0 (`out`)".
    pub fn allocate(&mut self, name: impl Into<String>, bytes: u64) -> Result<BufferId, OutOfMemory> {
        let buffer = Buffer::new(name.into(), bytes)?;
        match self.next_address() {
            Some(address) => Ok(self.insert(address, buffer)),
            None => Err(OutOfMemory { name: buffer.name, bytes }),
        }
    }

    /// The address from which to lay out the variables of one more module.
    pub(super) fn reserve_for_module(&mut self) -> Result<u64, OutOfMemory> {
        let address = if std::mem::replace(&mut self.has_module, true) { self.next_address() } else { Some(VARIABLES) };
        address.ok_or_else(|| OutOfMemory { name: "a module's variables".into(), bytes: 0 })
    }

    fn next_address(&mut self) -> Option<u64> {
        let start = self.latest.map_or(BUFFERS, |latest| latest + SPACING);
        let mut all =
            [start..END_OF_BUFFERS, BUFFERS..start].into_iter().flat_map(|part| part.step_by(SPACING as usize));
        self.latest = all.find(|address| !HOST_ADDRESSES.contains(address) && self.is_free(*address, SPACING));
        self.latest
    }

    /// Adds a zeroed buffer that kernels see at its host address, as pinned and shared memory must be.
    pub fn allocate_shared(&mut self, name: impl Into<String>, bytes: u64) -> Result<BufferId, OutOfMemory> {
        let buffer = Buffer::new(name.into(), bytes)?;
        Ok(self.insert(buffer.storage.bytes().as_ptr().addr() as u64, buffer))
    }

    /// Adds a buffer whose storage is the program's own memory, far from all others.
    pub fn borrow(&mut self, name: impl Into<String>, memory: Lent) -> Result<BufferId, OutOfMemory> {
        let buffer = Buffer { name: name.into(), storage: memory.into(), writable: true };
        let bytes = buffer.storage.bytes();
        let (skew, bytes) = (bytes.as_ptr().addr() as u64 % ATOMIC_ALIGN, bytes.len() as u64);
        match self.next_address().filter(|_| bytes <= MAX_BYTES) {
            Some(address) => Ok(self.insert(address + skew, buffer)),
            None => Err(OutOfMemory { name: buffer.name, bytes }),
        }
    }

    /// Adds a buffer that is the program's own memory at its host address, unless that overlaps a buffer.
    pub fn borrow_shared(&mut self, name: impl Into<String>, memory: Lent) -> Option<BufferId> {
        let buffer = Buffer { name: name.into(), storage: memory.into(), writable: true };
        let (address, bytes) = (buffer.storage.bytes().as_ptr().addr() as u64, buffer.storage.bytes().len() as u64);
        self.is_free(address, bytes).then(|| self.insert(address, buffer))
    }

    /// Whether `address` is of the kind that only kernels can use, whether or not a buffer is there now.
    pub fn is_device_address(address: u64) -> bool {
        address >= ARGUMENTS && !HOST_ADDRESSES.contains(&address)
    }

    /// Whether a buffer of `bytes` could lie at `address`: clear of all others, and of what each launch maps.
    pub(crate) fn is_free(&self, address: u64, bytes: u64) -> bool {
        let end = address.saturating_add(bytes.max(1));
        let last = self.buffers.range(..end).next_back();
        last.is_none_or(|(start, buffer)| start + buffer.storage.bytes().len().max(1) as u64 <= address)
            && address > 0
            && (end <= ARGUMENTS || (address >= VARIABLES && end <= END_OF_BUFFERS))
    }

    /// A memory with copies of these buffers, at the same addresses.
    pub fn copy_of(&self, buffers: impl IntoIterator<Item = BufferId>) -> Result<Self, OutOfMemory> {
        let mut copy = Self { buffers: BTreeMap::new(), freed: self.freed.clone(), ..*self };
        for id in buffers {
            let Buffer { name, storage, writable } = &self.buffers[&id.0];
            let mut buffer = Buffer::for_address(id.0, name.clone(), storage.bytes().len() as u64)?;
            copy_pages(storage.bytes(), buffer.storage.bytes_mut(), |page, _| !is_zero(page));
            copy.insert(id.0, Buffer { writable: *writable, ..buffer });
        }
        Ok(copy)
    }

    /// Gives each buffer the contents that it has in `original`, of which this memory is a copy.
    pub fn restore(&mut self, original: &Self) {
        for (address, buffer) in &mut self.buffers {
            copy_pages(original.buffers[address].storage.bytes(), buffer.storage.bytes_mut(), |from, to| from != to);
        }
    }

    /// Adds a zeroed buffer at an address that the caller knows to be free.
    pub(crate) fn allocate_at(&mut self, address: u64, name: String, bytes: u64) -> Result<BufferId, OutOfMemory> {
        Ok(self.insert(address, Buffer::for_address(address, name, bytes)?))
    }

    fn insert(&mut self, address: u64, buffer: Buffer) -> BufferId {
        self.buffers.insert(address, buffer);
        BufferId(address)
    }

    /// Gives a buffer's memory back to the host.
    pub fn free(&mut self, id: BufferId) {
        let Buffer { name, storage, .. } = self.buffers.remove(&id.0).expect("the buffer is in this memory");
        self.freed.truncate(FREED_REMEMBERED - 1);
        self.freed.push_front((id.0..id.0 + storage.bytes().len() as u64, name));
    }

    /// Makes it a fault for a kernel to write to a buffer.
    pub fn protect(&mut self, id: BufferId) {
        self.buffer_mut(id).writable = false;
    }

    /// Whether kernels may write to a buffer.
    pub fn is_writable(&self, id: BufferId) -> bool {
        self.buffers[&id.0].writable
    }

    /// Changes what reports call a buffer.
    pub fn rename(&mut self, id: BufferId, name: impl Into<String>) {
        self.buffer_mut(id).name = name.into();
    }

    /// Every buffer, by rising address.
    pub fn buffers(&self) -> impl DoubleEndedIterator<Item = BufferId> + ExactSizeIterator {
        self.buffers.keys().map(|&address| BufferId(address))
    }

    /// The address at which kernels see a buffer.
    pub fn address(&self, id: BufferId) -> u64 {
        id.0
    }

    /// The buffer that `address` points into or just past, and the offset there.
    pub fn find(&self, address: u64) -> Option<(BufferId, usize)> {
        let (&start, buffer) = self.buffers.range(..=address).next_back()?;
        let offset = usize::try_from(address - start).ok()?;
        (offset <= buffer.storage.bytes().len()).then_some((BufferId(start), offset))
    }

    /// What reports call a buffer.
    pub fn name(&self, id: BufferId) -> &str {
        &self.buffers[&id.0].name
    }

    /// A buffer's contents.
    pub fn bytes(&self, id: BufferId) -> &[u8] {
        self.buffers[&id.0].storage.bytes()
    }

    /// A buffer's contents but for a long run of zeros at their end, such as a heap has. No word is cut in two.
    pub fn used_bytes(&self, id: BufferId) -> &[u8] {
        let bytes = self.bytes(id);
        let pages = bytes.chunks(PAGE).rposition(|page| !is_zero(page)).map_or(0, |last| last + 1);
        let used = if pages == 0 { 0 } else { pages * PAGE + size_of::<u64>() };
        if used + LONG_RUN <= bytes.len() { &bytes[..used] } else { bytes }
    }

    /// A buffer's contents, to change.
    pub fn bytes_mut(&mut self, id: BufferId) -> &mut [u8] {
        self.buffer_mut(id).storage.bytes_mut()
    }

    fn buffer_mut(&mut self, id: BufferId) -> &mut Buffer {
        self.buffers.get_mut(&id.0).expect("the buffer is in this memory")
    }

    /// Has the host provide the buffers' pages now, which is quicker than a fault for each during a run.
    pub fn populate(&self) {
        let storages = self.buffers.values().map(|buffer| &buffer.storage);
        storages.filter(|storage| storage.bytes().len() <= MAX_POPULATED_BYTES).for_each(Storage::populate);
    }

    /// The buffers as the core sees them, by rising address.
    pub(super) fn regions(&mut self) -> impl Iterator<Item = Region<'_>> {
        self.buffers.iter_mut().map(|(&address, buffer)| match buffer.writable {
            true => Region::new(address, buffer.storage.bytes_mut()),
            false => Region::read_only(address, buffer.storage.bytes()),
        })
    }

    /// The buffers on either side of `address`, each with the addresses that it covers.
    pub(super) fn neighbours(&self, address: u64) -> impl Iterator<Item = (Range<u64>, &str)> {
        let (below, above) = (self.buffers.range(..address).next_back(), self.buffers.range(address..).next());
        let buffers = below.into_iter().chain(above);
        buffers.map(|(&start, buffer)| (start..start + buffer.storage.bytes().len() as u64, buffer.name.as_str()))
    }

    /// The name of the buffer that held `address` until it was freed.
    pub(super) fn freed(&self, address: u64) -> Option<&str> {
        self.freed.iter().find(|(range, _)| range.contains(&address)).map(|(_, name)| name.as_str())
    }
}

fn is_zero(page: &[u8]) -> bool {
    page == &[0; PAGE][..page.len()]
}

/// Copies only the pages that `differ`, so that those of a sparse buffer which hold zeros stay unbacked.
fn copy_pages(from: &[u8], to: &mut [u8], differ: impl Fn(&[u8], &[u8]) -> bool) {
    for (from, to) in from.chunks(PAGE).zip(to.chunks_mut(PAGE)).filter(|(from, to)| differ(from, to)) {
        to.copy_from_slice(from);
    }
}
