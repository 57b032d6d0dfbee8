//! Objects, and the handles by which a program knows them.
//!
//! A handle is only ever looked up, never followed, so one that is stale or of the wrong kind gives an error code.

use std::any::Any;
use std::collections::VecDeque;
use std::ffi::c_void;
use std::ops::Deref;
use std::ptr;
use std::sync::{Arc, LazyLock, Mutex, Weak};

use opencl_sys::cl_int;
use rustc_hash::FxHashMap;
use wavetank::runtime::lock;

use super::FromC;
use super::table::{TABLE, Table};
use crate::Result;

/// A handle is not given out again until this many others are free, so a stale one stays invalid for long.
const QUARANTINE: usize = 4096;

static REGISTRY: LazyLock<Mutex<Registry>> = LazyLock::new(Mutex::default);

#[derive(Default)]
struct Registry {
    live: FxHashMap<Handle, Entry>,
    free: VecDeque<Handle>,
}

struct Entry {
    object: Weak<dyn Any + Send + Sync>,
    /// The references that the program holds, which share `held`.
    count: u32,
    held: Option<Arc<dyn Any + Send + Sync>>,
}

/// A kind of OpenCL object.
pub trait Class: Send + Sync + 'static {
    /// The error for a handle that is no such object.
    const INVALID: cl_int;
}

/// A pointer that the driver hands out or hands back, and does not follow.
#[derive(Clone, Copy, PartialEq, Eq, Hash, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Handle(usize);

impl Handle {
    pub const NULL: Self = Self(0);

    pub fn from_address(address: usize) -> Self {
        Self(address)
    }

    pub fn to_c(self) -> *mut c_void {
        ptr::with_exposed_provenance_mut(self.0)
    }

    /// The object that it stands for.
    pub fn object<T: Class>(self) -> Result<Ref<T>> {
        let object = lock(&REGISTRY).live.get(&self).and_then(|entry| entry.object.upgrade());
        object.and_then(|object| object.downcast().ok()).ok_or(T::INVALID)
    }
}

impl From<*mut c_void> for Handle {
    fn from(pointer: *mut c_void) -> Self {
        Self(pointer.expose_provenance())
    }
}

impl FromC<*mut c_void> for Handle {
    unsafe fn from_c(pointer: *mut c_void) -> Result<Self> {
        Ok(pointer.into())
    }
}

/// Keeps an object alive, whatever the program does with its own references.
pub type Ref<T> = Arc<Object<T>>;

impl<T: Class> FromC<*mut c_void> for Ref<T> {
    unsafe fn from_c(pointer: *mut c_void) -> Result<Self> {
        Handle::from(pointer).object()
    }
}

/// A value with a handle.
pub struct Object<T> {
    value: T,
    handle: Handle,
}

impl<T: Class> Object<T> {
    /// An object to which the program has no reference yet.
    pub fn new(value: T) -> Ref<T> {
        let mut registry = lock(&REGISTRY);
        let reused = if registry.free.len() > QUARANTINE { registry.free.pop_front() } else { None };
        // The loader finds the driver through the word at a handle, even a stale one, so that word is never freed.
        let fresh = || Handle(Box::into_raw(Box::<&Table>::new(&TABLE)).expose_provenance());
        let object = Arc::new(Self { value, handle: reused.unwrap_or_else(fresh) });
        registry.live.insert(object.handle, Entry { object: Arc::<Self>::downgrade(&object), count: 0, held: None });
        object
    }

    pub fn handle(&self) -> Handle {
        self.handle
    }

    /// Gives the program a reference.
    pub fn give(&self) -> Handle {
        if let Some(entry) = lock(&REGISTRY).live.get_mut(&self.handle) {
            entry.count = entry.count.saturating_add(1);
            entry.held = entry.object.upgrade();
        }
        self.handle
    }

    /// How many references the program holds; 1 while only other objects keep it alive.
    pub fn reference_count(&self) -> u32 {
        lock(&REGISTRY).live.get(&self.handle).map_or(0, |entry| entry.count).max(1)
    }
}

impl<T> Deref for Object<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> Drop for Object<T> {
    fn drop(&mut self) {
        let mut registry = lock(&REGISTRY);
        registry.live.remove(&self.handle);
        registry.free.push_back(self.handle);
    }
}

pub fn retain<T: Class>(object: Ref<T>) -> Result {
    object.give();
    Ok(())
}

/// `object` outlives the lock, so nothing is destroyed while that is held.
pub fn release<T: Class>(object: Ref<T>) -> Result {
    let mut registry = lock(&REGISTRY);
    let entry = registry.live.get_mut(&object.handle).ok_or(T::INVALID)?;
    entry.count = entry.count.checked_sub(1).ok_or(T::INVALID)?;
    if entry.count == 0 {
        entry.held = None;
    }
    Ok(())
}
