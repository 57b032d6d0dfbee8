//! Streams, events and their like, which a program knows by number. A stale handle is an error and never a crash.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use wavetank::runtime::lock;

use crate::{Result, Status};

/// What a program holds of an object.
pub type Handle = u64;

/// A number that is no other handle, and no address of the host's.
fn fresh() -> Handle {
    static NEXT: AtomicU64 = AtomicU64::new(1 << 60);
    NEXT.fetch_add(8, Relaxed)
}

/// The objects of one kind.
pub struct Table<T>(Mutex<BTreeMap<Handle, T>>);

impl<T: Clone> Table<T> {
    pub const fn new() -> Self {
        Self(Mutex::new(BTreeMap::new()))
    }

    pub fn add(&self, object: T) -> Handle {
        let handle = fresh();
        self.offer(handle, object);
        handle
    }

    /// Adds an object that the program knows by a host address, unless one has that address.
    pub fn offer(&self, address: Handle, object: T) {
        lock(&self.0).entry(address).or_insert(object);
    }

    pub fn get(&self, handle: Handle) -> Result<T> {
        self.update(handle, |object| object.clone())
    }

    pub fn update<R>(&self, handle: Handle, change: impl FnOnce(&mut T) -> R) -> Result<R> {
        lock(&self.0).get_mut(&handle).map(change).ok_or(Status::InvalidHandle)
    }

    pub fn remove(&self, handle: Handle) -> Result<T> {
        lock(&self.0).remove(&handle).ok_or(Status::InvalidHandle)
    }

    pub fn retain(&self, mut keep: impl FnMut(&mut T) -> bool) {
        lock(&self.0).retain(|_, object| keep(object));
    }
}
