//! The pointers that a program passes.

use std::ffi::{CStr, c_char};
use std::ptr::{self, NonNull};
use std::slice;

use bytemuck::Pod;
use wavetank::Error;
use wavetank::sim::{DeviceMemory, Lent};

use crate::{Result, Status, refuse, require};

/// Where a result goes.
#[repr(transparent)]
pub struct Out<T>(*mut T);

impl<T> Out<T> {
    pub fn set(self, value: T) -> Result {
        self.set_with(|| Ok(value))
    }

    /// Makes the value only if there is somewhere to put it.
    pub fn set_with(self, make: impl FnOnce() -> Result<T>) -> Result {
        require(!self.0.is_null(), Status::InvalidValue)?;
        let value = make()?;
        // SAFETY: not null, so the program's room for a `T`.
        unsafe { self.0.write_unaligned(value) };
        Ok(())
    }

    /// For a result that the program may decline.
    pub fn offer(self, value: T) {
        _ = self.set(value);
    }
}

/// Values to read, as many as the function's contract says.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct In<T>(*const T);

impl<T: Copy> In<T> {
    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    pub fn at(self, index: usize) -> Result<T> {
        require(!self.is_null(), Status::InvalidValue)?;
        // SAFETY: callers stay within what the contract has the program provide.
        Ok(unsafe { self.0.add(index).read_unaligned() })
    }
}

/// A C string.
#[repr(transparent)]
pub struct Text(*const c_char);

impl Text {
    pub fn read(&self) -> Result<String> {
        require(!self.0.is_null(), Status::InvalidValue)?;
        // SAFETY: not null, so the program's string.
        Ok(unsafe { CStr::from_ptr(self.0) }.to_string_lossy().into_owned())
    }
}

/// A pointer to bytes, which are the host's or the device's.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Address(u64);

impl Address {
    /// Stands for a buffer's own address, which is safe to go through while [`DeviceMemory`] has that buffer.
    pub fn of_buffer(address: u64) -> Self {
        Self(address)
    }

    pub fn get(self) -> u64 {
        self.0
    }

    pub fn is_null(self) -> bool {
        self.0 == 0
    }

    pub fn plus(self, offset: usize) -> Self {
        Self(self.0.wrapping_add(offset as u64))
    }

    /// The host's bytes here. The contract says how many there are, and how long they last.
    pub fn host_bytes<'a>(self, bytes: usize) -> Result<&'a [u8]> {
        // SAFETY: the program's promise.
        Ok(unsafe { slice::from_raw_parts(self.on_host()?.as_ptr(), bytes) })
    }

    pub fn read<T: Pod>(self) -> Result<T> {
        self.host_bytes(size_of::<T>()).map(bytemuck::pod_read_unaligned)
    }

    /// The host's bytes here, which the program has registered until further notice.
    pub fn lend(self, bytes: usize) -> Result<Lent> {
        // SAFETY: HIP has the program keep them until it unregisters them, which drops this.
        Ok(unsafe { Lent::new(NonNull::slice_from_raw_parts(self.on_host()?, bytes)) })
    }

    /// Copies `bytes` bytes from `source` to here. The two may overlap.
    pub fn copy_from(self, source: Self, bytes: usize, memory: &mut DeviceMemory) -> Result {
        let (source, target) = (source.locate(bytes, memory)?, self.locate(bytes, memory)?);
        // SAFETY: both are valid for that many bytes, and no kernel runs while the memory is held.
        unsafe { ptr::copy(source.as_ptr(), target.as_ptr(), bytes) };
        Ok(())
    }

    /// The bytes here, wherever they are.
    pub fn bytes_mut(self, bytes: usize, memory: &mut DeviceMemory) -> Result<&mut [u8]> {
        // SAFETY: as in `copy_from`.
        Ok(unsafe { slice::from_raw_parts_mut(self.locate(bytes, memory)?.as_ptr(), bytes) })
    }

    /// Where the host holds the `bytes` bytes here. A range that leaves a buffer is refused.
    pub fn locate(self, bytes: usize, memory: &mut DeviceMemory) -> Result<NonNull<u8>> {
        let is_device = DeviceMemory::is_device_address(self.0);
        let wrong = |reason: String| refuse(Status::InvalidValue, Error::new(format!("a copy or fill {reason}")));
        // What lies just past a buffer of the host's is other memory of the host's.
        match memory.find(self.0).filter(|&(id, offset)| is_device || offset < memory.bytes(id).len()) {
            Some((id, offset)) => match memory.bytes_mut(id)[offset..].get_mut(..bytes) {
                Some(range) => Ok(NonNull::from(range).cast()),
                None => {
                    let (name, size) = (memory.name(id), memory.bytes(id).len());
                    Err(wrong(format!("of {bytes} bytes at offset {offset} overruns the {size} bytes of {name}")))
                }
            },
            None if is_device => Err(wrong("was given a device pointer that is freed or out of bounds".into())),
            None => self.on_host(),
        }
    }

    fn on_host(self) -> Result<NonNull<u8>> {
        require(!DeviceMemory::is_device_address(self.0), Status::InvalidValue)?;
        NonNull::new(ptr::with_exposed_provenance_mut(self.0 as usize)).ok_or(Status::InvalidValue)
    }
}
