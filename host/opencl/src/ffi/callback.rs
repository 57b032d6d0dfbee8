//! Functions that the program wants called.

use std::ffi::{CString, c_char, c_void};
use std::ptr;
use std::sync::Mutex;

use opencl_sys::{CL_INVALID_VALUE, cl_int};
use wavetank::runtime::lock;

use super::{FromC, Handle};
use crate::{Result, require};

/// A function of the program, or null.
#[derive(Clone, Copy)]
pub struct Callback<F>(Option<F>);

/// Told of an object.
pub type Notify = Callback<unsafe extern "C" fn(*mut c_void, *mut c_void)>;
/// Told of an event's status.
pub type EventNotify = Callback<unsafe extern "C" fn(*mut c_void, cl_int, *mut c_void)>;
/// Told of an error in a context.
pub type ContextNotify = Callback<unsafe extern "C" fn(*const c_char, *const c_void, usize, *mut c_void)>;

impl<F> FromC<Option<F>> for Callback<F> {
    unsafe fn from_c(function: Option<F>) -> Result<Self> {
        Ok(Self(function))
    }
}

impl<F> Callback<F> {
    /// Fails if there is no function.
    pub fn required(&self) -> Result {
        require(self.0.is_some(), CL_INVALID_VALUE)
    }

    /// Fails if there is `data` but no function to give it to.
    pub fn accepts(&self, data: Handle) -> Result {
        if data == Handle::NULL { Ok(()) } else { self.required() }
    }
}

impl Notify {
    pub fn call(self, object: Handle, data: Handle) {
        // SAFETY: the program gave the function for this purpose.
        self.0.into_iter().for_each(|function| unsafe { function(object.to_c(), data.to_c()) });
    }
}

impl EventNotify {
    pub fn call(self, event: Handle, status: cl_int, data: Handle) {
        // SAFETY: the program gave the function for this purpose.
        self.0.into_iter().for_each(|function| unsafe { function(event.to_c(), status, data.to_c()) });
    }
}

impl ContextNotify {
    pub fn call(self, message: &str, data: Handle) {
        let message = CString::new(message).unwrap_or_default();
        // SAFETY: the program gave the function for this purpose.
        self.0.into_iter().for_each(|function| unsafe { function(message.as_ptr(), ptr::null(), 0, data.to_c()) });
    }
}

/// Callbacks that run, last first, when their owner is destroyed.
#[derive(Default)]
pub struct Destructors(Mutex<Vec<(Notify, Handle, Handle)>>);

impl Destructors {
    pub fn add(&self, notify: Notify, owner: Handle, data: Handle) -> Result {
        notify.required().map(|()| lock(&self.0).push((notify, owner, data)))
    }
}

impl Drop for Destructors {
    fn drop(&mut self) {
        lock(&self.0).drain(..).rev().for_each(|(notify, owner, data)| notify.call(owner, data));
    }
}
