//! The border with C.
//!
//! Entry points are written in safe Rust, inside [`api`]. Their pointer parameters have the types of `pointer`, which
//! only a C caller can supply. A value of such a type therefore carries the caller's promise that it is as HIP demands.

#![allow(unsafe_code)]

mod pointer;

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

pub use pointer::{Address, In, Out, Text};

use crate::{Result, Status};

thread_local! {
    /// What `hipGetLastError` gives.
    pub static LAST_ERROR: Cell<i32> = const { Cell::new(0) };
}

/// Carries out one call. No panic gets past this.
pub fn call(body: impl FnOnce() -> Result) -> i32 {
    let Err(status) = panic::catch_unwind(AssertUnwindSafe(body)).unwrap_or(Err(Status::Unknown)) else { return 0 };
    LAST_ERROR.set(status as i32);
    status as i32
}

/// Exports functions as they are written, each under one or more names.
macro_rules! export {
    ($(fn $($name:ident)|+ ($($parameters:tt)*) -> $result:ty $body:block)*) => {
        $($crate::ffi::export! { @each [$($name)+] ($($parameters)*) -> $result $body })*
    };
    (@each [$($name:ident)+] $parameters:tt -> $result:ty $body:block) => {$(
        #[allow(unsafe_code)]
        #[unsafe(no_mangle)]
        extern "C" fn $name $parameters -> $result $body
    )+};
}

/// Exports functions whose body gives a [`Result`], for which the program gets a `hipError_t`.
macro_rules! api {
    ($(fn $($name:ident)|+ ($($parameters:tt)*) $body:block)*) => {
        $crate::ffi::export! {$(
            fn $($name)|+ ($($parameters)*) -> i32 { $crate::ffi::call(|| $body) }
        )*}
    };
}

pub(crate) use {api, export};
