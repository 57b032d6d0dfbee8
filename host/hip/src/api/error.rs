//! Asking about errors.

use std::ffi::c_char;

use crate::ffi::{LAST_ERROR, Out, api, export};
use crate::status::describe;

export! {
    fn hipGetLastError | hipExtGetLastError() -> i32 {
        LAST_ERROR.take()
    }

    fn hipPeekAtLastError() -> i32 {
        LAST_ERROR.get()
    }

    fn hipGetErrorName(code: i32) -> *const c_char {
        describe(code).0.as_ptr()
    }

    fn hipGetErrorString(code: i32) -> *const c_char {
        describe(code).1.as_ptr()
    }
}

api! {
    fn hipDrvGetErrorName(code: i32, name: Out<*const c_char>) {
        name.set(describe(code).0.as_ptr())
    }

    fn hipDrvGetErrorString(code: i32, text: Out<*const c_char>) {
        text.set(describe(code).1.as_ptr())
    }
}
