//! The answers of the `clGet*Info` functions.

use std::ffi::c_void;

use bytemuck::NoUninit;
use opencl_sys::{CL_INVALID_VALUE, CL_NAME_VERSION_MAX_NAME_SIZE, cl_bool, cl_version};

use super::Out;
use crate::{Result, require};

/// An answer to a query.
pub enum Info {
    /// Bytes for the program's buffer.
    Bytes(Vec<u8>),
    /// Bytes for where the pointer in the program's buffer points.
    Indirect(Vec<u8>),
    /// A size in as many dimensions as the program's buffer has room for.
    Sizes([usize; 3]),
}

impl Info {
    pub fn of<T: NoUninit>(value: T) -> Self {
        Self::list(&[value])
    }

    pub fn list<T: NoUninit>(values: &[T]) -> Self {
        Self::Bytes(bytemuck::cast_slice(values).to_vec())
    }

    pub fn empty() -> Self {
        Self::Bytes(Vec::new())
    }

    pub fn flag(value: bool) -> Self {
        Self::of(cl_bool::from(value))
    }

    pub fn text(text: impl AsRef<[u8]>) -> Self {
        Self::Bytes([text.as_ref(), b"\0"].concat())
    }

    /// An array of `cl_name_version`.
    pub fn versions<'a>(entries: impl IntoIterator<Item = (&'a str, cl_version)>) -> Self {
        let entry = |(name, version): (&'a str, cl_version)| {
            let padded = name.bytes().chain(std::iter::repeat(0)).take(CL_NAME_VERSION_MAX_NAME_SIZE);
            version.to_ne_bytes().into_iter().chain(padded)
        };
        Self::Bytes(entries.into_iter().flat_map(entry).collect())
    }

    /// # Safety
    /// The arguments must be the last three of a query.
    pub(super) unsafe fn deliver(self, room: usize, value: *mut c_void, size: *mut usize) -> Result {
        let needed = match &self {
            Self::Bytes(bytes) => bytes.len(),
            Self::Indirect(_) => size_of::<*mut u8>(),
            Self::Sizes(_) => (room / size_of::<usize>()).clamp(1, 3) * size_of::<usize>(),
        };
        require(value.is_null() || room >= needed, CL_INVALID_VALUE)?;
        Out(size).set(needed);
        match self {
            Self::Bytes(bytes) => Out(value.cast()).write(&bytes),
            Self::Sizes(sizes) => Out(value.cast()).write(&sizes[..needed / size_of::<usize>()]),
            Self::Indirect(_) if value.is_null() => {}
            // SAFETY: there is room for a pointer there, which the program has filled in.
            Self::Indirect(bytes) => Out(unsafe { value.cast::<*mut u8>().read_unaligned() }).write(&bytes),
        }
        Ok(())
    }
}
