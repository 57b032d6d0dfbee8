//! The border with C.
//!
//! Entry points are plain Rust functions. `shim` gives each the C signature that the specification has for it, and
//! turns the arguments into the types of `pointer`, `callback` and `object`, which only it can make from a raw pointer.
//! A value of such a type therefore carries the caller's promise that the pointer is as the specification demands.

#![allow(unsafe_code)]

mod callback;
mod info;
mod object;
mod pointer;
mod shim;
mod table;

pub use callback::{ContextNotify, Destructors, EventNotify, Notify};
pub use info::Info;
pub use object::{Class, Handle, Object, Ref, release, retain};
pub use pointer::{HostPointer, In, Out, Span, Text};

use crate::Result;

/// What an entry point can take for an argument of the type `C`.
pub trait FromC<C>: Sized {
    /// # Safety
    /// `value` must be an argument that the program passed to an OpenCL function.
    unsafe fn from_c(value: C) -> Result<Self>;
}

macro_rules! numbers {
    ($($number:ty),*) => {$(
        impl FromC<$number> for $number {
            unsafe fn from_c(value: $number) -> Result<Self> {
                Ok(value)
            }
        }
    )*};
}

numbers!(i32, u32, u64, usize);

impl FromC<opencl_sys::cl_bool> for bool {
    unsafe fn from_c(value: opencl_sys::cl_bool) -> Result<Self> {
        Ok(value != 0)
    }
}

/// An argument that is not looked at.
pub struct Unused;

impl<C> FromC<C> for Unused {
    unsafe fn from_c(_: C) -> Result<Self> {
        Ok(Self)
    }
}
