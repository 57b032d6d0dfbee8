//! Gives a Rust function the C signature of an entry point.
//!
//! OpenCL's functions come in four shapes, each with a trait here. The C types are inferred from the entry's slot in
//! the table, so a function whose parameters do not fit the specification's does not compile. No panic gets past a
//! shim.

use std::ffi::c_void;
use std::panic::{self, AssertUnwindSafe};

use opencl_sys::{
    CL_INVALID_OPERATION, CL_OUT_OF_HOST_MEMORY, CL_SUCCESS, cl_command_queue, cl_event, cl_int, cl_uint,
};

use super::{Class, FromC, Handle, Info, Out, Ref};
use crate::Result;
use crate::api::queue::{Queue, submit};
use crate::schedule::Command;

/// Returns an error code.
pub trait Status<Parameters, C> {
    fn status(self) -> Option<C>;
}

/// Returns a pointer, and its error code through a last argument.
pub trait Create<Parameters, C> {
    fn create(self) -> Option<C>;
}

/// Answers into a buffer that its last three arguments describe.
pub trait Query<Parameters, C> {
    fn query(self) -> Option<C>;
}

/// Makes a command for the queue that is its first argument. The last three are the wait list and the event.
pub trait Enqueue<Parameters, C> {
    fn enqueue(self) -> Option<C>;
}

/// An entry point of a feature that the device reports as absent.
pub trait Absent: Sized {
    fn absent() -> Option<Self>;
}

/// What a function that creates something has to show.
pub trait Created {
    fn into_c(self) -> (Handle, cl_int);
}

impl<T: Class> Created for Ref<T> {
    fn into_c(self) -> (Handle, cl_int) {
        (self.give(), CL_SUCCESS)
    }
}

impl Created for Handle {
    fn into_c(self) -> (Handle, cl_int) {
        (self, CL_SUCCESS)
    }
}

/// An object that the program gets even if the call failed.
impl<T: Class> Created for (Ref<T>, Result) {
    fn into_c(self) -> (Handle, cl_int) {
        (self.0.give(), self.1.err().unwrap_or(CL_SUCCESS))
    }
}

fn guard<T>(call: impl FnOnce() -> Result<T>) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(call)).unwrap_or(Err(CL_OUT_OF_HOST_MEMORY))
}

fn code(call: impl FnOnce() -> Result) -> cl_int {
    guard(call).err().unwrap_or(CL_SUCCESS)
}

/// The function whose type is `F`. A C function has nowhere to keep a value, and a function item needs none.
fn item<F: Copy>() -> F {
    const { assert!(size_of::<F>() == 0) };
    // SAFETY: the type has no bytes, and a value of it was passed when the shim was made.
    unsafe { std::mem::zeroed() }
}

macro_rules! shims {
    ($($name:ident: $Rust:ident $C:ident),*) => {
        impl<F, $($Rust: FromC<$C>, $C),*> Status<($($Rust,)*), unsafe extern "C" fn($($C),*) -> cl_int> for F
        where
            F: Copy + Fn($($Rust),*) -> Result,
        {
            fn status(self) -> Option<unsafe extern "C" fn($($C),*) -> cl_int> {
                unsafe extern "C" fn shim<F: Copy + Fn($($Rust),*) -> Result, $($Rust: FromC<$C>, $C),*>(
                    $($name: $C),*
                ) -> cl_int {
                    // SAFETY: these are the program's arguments.
                    code(|| item::<F>()($(unsafe { $Rust::from_c($name) }?),*))
                }
                Some(shim::<F, $($Rust, $C),*>)
            }
        }

        impl<F, T: Created, $($Rust: FromC<$C>, $C),*>
            Create<(T, $($Rust,)*), unsafe extern "C" fn($($C,)* *mut cl_int) -> *mut c_void> for F
        where
            F: Copy + Fn($($Rust),*) -> Result<T>,
        {
            fn create(self) -> Option<unsafe extern "C" fn($($C,)* *mut cl_int) -> *mut c_void> {
                unsafe extern "C" fn shim<F: Copy + Fn($($Rust),*) -> Result<T>, T: Created, $($Rust: FromC<$C>, $C),*>(
                    $($name: $C,)* error: *mut cl_int
                ) -> *mut c_void {
                    // SAFETY: these are the program's arguments.
                    let created = guard(|| item::<F>()($(unsafe { $Rust::from_c($name) }?),*).map(T::into_c));
                    let (handle, code) = created.unwrap_or_else(|code| (Handle::NULL, code));
                    Out(error).set(code);
                    handle.to_c()
                }
                Some(shim::<F, T, $($Rust, $C),*>)
            }
        }

        impl<F, $($Rust: FromC<$C>, $C),*>
            Query<($($Rust,)*), unsafe extern "C" fn($($C,)* usize, *mut c_void, *mut usize) -> cl_int> for F
        where
            F: Copy + Fn($($Rust),*) -> Result<Info>,
        {
            fn query(self) -> Option<unsafe extern "C" fn($($C,)* usize, *mut c_void, *mut usize) -> cl_int> {
                unsafe extern "C" fn shim<F: Copy + Fn($($Rust),*) -> Result<Info>, $($Rust: FromC<$C>, $C),*>(
                    $($name: $C,)* room: usize, value: *mut c_void, size: *mut usize
                ) -> cl_int {
                    // SAFETY: these are the program's arguments.
                    code(|| unsafe { item::<F>()($($Rust::from_c($name)?),*)?.deliver(room, value, size) })
                }
                Some(shim::<F, $($Rust, $C),*>)
            }
        }

        impl<F, $($Rust: FromC<$C>, $C),*> Enqueue<
            ($($Rust,)*),
            unsafe extern "C" fn(cl_command_queue, $($C,)* cl_uint, *const cl_event, *mut cl_event) -> cl_int,
        > for F
        where
            F: Copy + Fn(&Queue, $($Rust),*) -> Result<Command>,
        {
            fn enqueue(
                self,
            ) -> Option<unsafe extern "C" fn(cl_command_queue, $($C,)* cl_uint, *const cl_event, *mut cl_event) -> cl_int> {
                unsafe extern "C" fn shim<F: Copy + Fn(&Queue, $($Rust),*) -> Result<Command>, $($Rust: FromC<$C>, $C),*>(
                    queue: cl_command_queue, $($name: $C,)* count: cl_uint, waits: *const cl_event, event: *mut cl_event
                ) -> cl_int {
                    // SAFETY: these are the program's arguments.
                    code(|| unsafe {
                        let queue = Ref::<Queue>::from_c(queue)?;
                        let command = item::<F>()(&queue, $($Rust::from_c($name)?),*)?;
                        submit(&queue, command, count, FromC::from_c(waits)?, Out(event))
                    })
                }
                Some(shim::<F, $($Rust, $C),*>)
            }
        }

        impl<$($C),*> Absent for unsafe extern "C" fn($($C),*) -> cl_int {
            fn absent() -> Option<Self> {
                extern "C" fn shim<$($C),*>($(_: $C),*) -> cl_int {
                    CL_INVALID_OPERATION
                }
                Some(shim::<$($C),*>)
            }
        }

        impl<$($C),*> Absent for unsafe extern "C" fn($($C,)* *mut cl_int) -> *mut c_void {
            fn absent() -> Option<Self> {
                unsafe extern "C" fn shim<$($C),*>($(_: $C,)* error: *mut cl_int) -> *mut c_void {
                    Out(error).set(CL_INVALID_OPERATION);
                    Handle::NULL.to_c()
                }
                Some(shim::<$($C),*>)
            }
        }
    };
}

/// Makes the shims for every tail of the list of parameters.
macro_rules! all_shims {
    () => { shims!(); };
    ($name:ident: $Rust:ident $C:ident $(, $names:ident: $Rusts:ident $Cs:ident)*) => {
        shims!($name: $Rust $C $(, $names: $Rusts $Cs)*);
        all_shims!($($names: $Rusts $Cs),*);
    };
}

all_shims!(a: R0 C0, b: R1 C1, c: R2 C2, d: R3 C3, e: R4 C4, f: R5 C5, g: R6 C6, h: R7 C7, i: R8 C8, j: R9 C9, k: R10 C10);
