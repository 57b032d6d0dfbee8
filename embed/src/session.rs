//! Starting and stepping a launch.

use core::ffi::c_void;
use core::mem::MaybeUninit;

use wavetank_core::embed::{self, Fast};
use wavetank_core::plugin::Table;
use wavetank_core::weak::Room;

use crate::device::Device;
use crate::error::{Error, answer};

/// A launch in progress. It lives in the storage that was lent, so to end it just use that storage again.
pub type Session = embed::Session<'static>;

/// The choices of a weak run. With every bound at 0, it is the run of `wavetank run --mode weak --seed`.
#[repr(C)]
pub struct Weak {
    /// The plugin of the device's generation, such as `&wt_gfx942`.
    plugin: Option<&'static Table>,
    /// Stands for every choice of the scheduler.
    seed: u64,
    /// The most resident workgroups; 0 for as many as the device holds.
    workgroups: u32,
    /// The most requests in flight; 0 for the default.
    requests: u32,
    /// The most lines in one cache; 0 for the default.
    cache_lines: u32,
}

impl Weak {
    fn choices(&self) -> Result<(embed::Weak, &'static Table), Error> {
        let room = Room {
            workgroups: or(self.workgroups, Room::default().workgroups),
            requests: or(self.requests, Room::default().requests),
            cache_lines: or(self.cache_lines, Room::default().cache_lines),
        };
        Ok((embed::Weak { seed: self.seed, room }, self.plugin.ok_or(Error::Plugin)?))
    }
}

fn fast(workgroups: u32) -> Fast {
    Fast { workgroups: or(workgroups, Fast::default().workgroups) }
}

fn or(bound: u32, default: u32) -> u32 {
    if bound == 0 { default } else { bound }
}

/// How a session stands. All but `Running` are final.
#[repr(u32)]
pub enum Status {
    /// It has more to do.
    Running,
    /// Every workgroup has ended.
    Finished,
    /// A work-item faulted; see `wt_finding`.
    Fault,
    /// No wave can ever progress; see `wt_finding`.
    Deadlock,
    /// Workgroups wait for others that the device would hold, but that the session was given no room for.
    OutOfRoom,
}

/// The storage that `wt_fast_start` needs, at any alignment.
#[unsafe(no_mangle)]
pub extern "C" fn wt_fast_storage(device: &Device, workgroups: u32, bytes: &mut MaybeUninit<usize>) -> Error {
    answer(fast(workgroups).storage(&device.checked()), bytes)
}

/// Sets up a launch on flat memory, with at most `workgroups` resident; 0 for as many as the device holds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wt_fast_start(
    device: &Device,
    workgroups: u32,
    storage: *mut c_void,
    bytes: usize,
    session: &mut MaybeUninit<&mut Session>,
) -> Error {
    // SAFETY: promised by the caller.
    answer(fast(workgroups).start(&device.checked(), unsafe { crate::slice_mut(storage, bytes) }), session)
}

/// The storage that `wt_weak_start` needs, at any alignment.
#[unsafe(no_mangle)]
pub extern "C" fn wt_weak_storage(device: &Device, weak: &Weak, bytes: &mut MaybeUninit<usize>) -> Error {
    answer(weak.choices().and_then(|(weak, plugin)| Ok(weak.storage(&device.checked(), plugin)?)), bytes)
}

/// Legalizes the kernel, and sets up a launch on the device's queues and caches.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wt_weak_start(
    device: &Device,
    weak: &Weak,
    storage: *mut c_void,
    bytes: usize,
    session: &mut MaybeUninit<&mut Session>,
) -> Error {
    // SAFETY: promised by the caller.
    let storage = unsafe { crate::slice_mut(storage, bytes) };
    answer(weak.choices().and_then(|(weak, plugin)| Ok(weak.start(&device.checked(), plugin, storage)?)), session)
}

/// Runs about `budget` instructions of whole waves. How a run is divided among calls changes no result.
#[unsafe(no_mangle)]
pub extern "C" fn wt_step(session: &mut Session, budget: u32) -> Status {
    match session.step(budget) {
        embed::Status::Running => Status::Running,
        embed::Status::Finished => Status::Finished,
        embed::Status::Fault(_) => Status::Fault,
        embed::Status::Deadlock(_) => Status::Deadlock,
        embed::Status::OutOfRoom => Status::OutOfRoom,
    }
}

/// Copies global memory at `address` to `to`. While a weak run goes on, that lacks what is still in queues and caches.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wt_read(session: &Session, address: u64, to: *mut c_void, bytes: usize) -> Error {
    // SAFETY: promised by the caller.
    let to = unsafe { crate::slice_mut(to, bytes) };
    to.fill(MaybeUninit::new(0));
    // SAFETY: filled just now.
    answer(session.read(address, unsafe { to.assume_init_mut() }), &mut MaybeUninit::uninit())
}

/// Copies `from` to global memory at `address`, before the first step.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wt_write(session: &mut Session, address: u64, from: *const c_void, bytes: usize) -> Error {
    // SAFETY: promised by the caller.
    answer(session.write(address, unsafe { crate::slice(from, bytes) }), &mut MaybeUninit::uninit())
}
