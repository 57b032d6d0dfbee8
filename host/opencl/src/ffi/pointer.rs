//! Pointers into the program's memory. A length given to any of them must be the one that the specification pairs
//! with that argument.

use std::ffi::{CStr, c_char, c_void};
use std::ptr::{self, NonNull};

use opencl_sys::CL_INVALID_VALUE;
use wavetank::sim::{BufferId, DeviceMemory, Lent};

use super::{Class, FromC, Handle, Ref};
use crate::{Result, require};

/// Values that the program passes in, or null.
pub struct In<T>(*const T);

impl<T> Clone for In<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for In<T> {}

impl<T> FromC<*const T> for In<T> {
    unsafe fn from_c(pointer: *const T) -> Result<Self> {
        Ok(Self(pointer))
    }
}

impl<T> FromC<*mut T> for In<T> {
    unsafe fn from_c(pointer: *mut T) -> Result<Self> {
        Ok(Self(pointer))
    }
}

impl<T> In<T> {
    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    /// The same bytes as values of another type.
    pub fn cast<U: bytemuck::AnyBitPattern>(self) -> In<U> {
        In(self.0.cast())
    }
}

impl<T: Copy> In<T> {
    /// Its first `count` values, unless it is null.
    pub fn read(self, count: usize) -> Option<Vec<T>> {
        (!self.is_null()).then(|| (0..count).map(|index| self.at(index)).collect())
    }

    /// A list that is null just when it is empty.
    pub fn list(self, count: u32) -> Option<Vec<T>> {
        (self.is_null() == (count == 0)).then(|| self.read(count as usize).unwrap_or_default())
    }

    /// Names and values in turn, up to and with the zero that ends them; nothing if it is null.
    pub fn properties(self) -> Vec<T>
    where
        T: Default + PartialEq,
    {
        let end = || (0..).step_by(2).find(|&index| self.at(index) == T::default());
        (!self.is_null()).then(end).flatten().and_then(|end| self.read(end + 1)).unwrap_or_default()
    }

    fn at(self, index: usize) -> T {
        // SAFETY: the pointer is not null, and the program promises this many values.
        unsafe { self.0.add(index).read_unaligned() }
    }
}

impl In<*mut c_void> {
    /// The objects of a [`Self::list`] of handles.
    pub fn objects<T: Class>(self, count: u32) -> Result<Vec<Ref<T>>> {
        self.list(count).ok_or(CL_INVALID_VALUE)?.into_iter().map(|handle| Handle::from(handle).object()).collect()
    }
}

impl<T> In<*const T> {
    /// The `count` pointers that it points at, unless it is null.
    pub fn pointers(self, count: u32) -> Option<Vec<In<T>>> {
        Some(self.read(count as usize)?.into_iter().map(In).collect())
    }
}

/// A string that ends in a NUL, or null.
pub type Text = In<c_char>;

impl Text {
    pub fn bytes(self) -> Option<Vec<u8>> {
        // SAFETY: the pointer is not null, and the program promises the NUL.
        (!self.is_null()).then(|| unsafe { CStr::from_ptr(self.0) }.to_bytes().to_vec())
    }

    pub fn string(self) -> Option<String> {
        Some(String::from_utf8_lossy(&self.bytes()?).into_owned())
    }
}

/// Where the program wants results, or null.
#[derive(Clone, Copy)]
pub struct Out<T>(pub(super) *mut T);

impl<T> FromC<*mut T> for Out<T> {
    unsafe fn from_c(pointer: *mut T) -> Result<Self> {
        Ok(Self(pointer))
    }
}

impl<T: Copy> Out<T> {
    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    /// Writes `values`, unless it is null.
    pub fn write(self, values: &[T]) {
        if !self.is_null() {
            // SAFETY: the program promises room for them.
            unsafe { ptr::copy_nonoverlapping(values.as_ptr().cast::<u8>(), self.0.cast(), size_of_val(values)) };
        }
    }

    pub fn set(self, value: T) {
        self.write(&[value]);
    }
}

/// Memory that the program lends for as long as a command or a buffer needs it, or null.
#[derive(Clone, Copy)]
pub struct HostPointer(*mut u8);

impl FromC<*mut c_void> for HostPointer {
    unsafe fn from_c(pointer: *mut c_void) -> Result<Self> {
        Ok(Self(pointer.cast()))
    }
}

impl FromC<*const c_void> for HostPointer {
    unsafe fn from_c(pointer: *const c_void) -> Result<Self> {
        Ok(Self(pointer.cast_mut().cast()))
    }
}

impl HostPointer {
    /// Its first `len` bytes, unless it is null.
    pub fn span(self, len: usize) -> Option<Span> {
        Some(Span(NonNull::slice_from_raw_parts(NonNull::new(self.0)?, len)))
    }
}

/// Bytes of the program or of a buffer. Whoever uses a buffer's span holds that buffer.
#[derive(Clone, Copy)]
pub struct Span(NonNull<[u8]>);

// SAFETY: commands run on any thread, and OpenCL leaves it to the program to order those that share bytes.
unsafe impl Send for Span {}
// SAFETY: as for `Send`.
unsafe impl Sync for Span {}

impl Span {
    /// The storage of a buffer, which never moves.
    pub fn of_buffer(memory: &mut DeviceMemory, id: BufferId) -> Self {
        Self(memory.bytes_mut(id).into())
    }

    /// Makes these bytes the storage of a new buffer.
    pub fn lend(self, memory: &mut DeviceMemory, name: &str) -> Option<BufferId> {
        // SAFETY: the program promises them until the buffer is destroyed.
        memory.borrow(name, unsafe { Lent::new(self.0) }).ok()
    }

    pub fn len(self) -> usize {
        self.0.len()
    }

    pub fn start(self) -> Handle {
        self.0.as_ptr().cast::<c_void>().into()
    }

    /// Its `len` bytes at `offset`.
    pub fn part(self, offset: usize, len: usize) -> Result<Self> {
        require(offset.checked_add(len).is_some_and(|end| end <= self.len()), CL_INVALID_VALUE)?;
        // SAFETY: within the span.
        Ok(Self(NonNull::slice_from_raw_parts(unsafe { self.0.cast::<u8>().add(offset) }, len)))
    }

    pub fn overlaps(self, other: Self) -> bool {
        let (start, other_start) = (self.0.addr().get(), other.0.addr().get());
        start < other_start + other.len() && other_start < start + self.len()
    }

    /// Copies `source`, which is as long and may overlap it.
    pub fn copy_from(self, source: Self) {
        assert_eq!(self.len(), source.len());
        // SAFETY: both spans are that long.
        unsafe { self.0.cast::<u8>().copy_from(source.0.cast(), self.len()) };
    }

    pub fn fill(mut self, pattern: &[u8]) {
        // SAFETY: the program lets no other command use these bytes meanwhile.
        wavetank::runtime::fill(unsafe { self.0.as_mut() }, pattern);
    }
}
