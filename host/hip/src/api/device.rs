//! The one device: selecting it, its limits and its settings.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use wavetank::runtime::Runtime;
use wavetank_frontend::lower::{MAX_PRIVATE_BYTES, printf};

use super::{memory, stream};
use crate::ffi::{Address, Out, api};
use crate::handle::Handle;
use crate::{Result, Status, require, runtime};

/// HIP 7.1, whose interface this is.
const VERSION: i32 = 70_100_000;
/// The one context of the deprecated context functions.
const CONTEXT: Handle = 1;
/// The heap of `wavetank_prelude.h`.
const HEAP_BYTES: usize = 64 << 20;

static FLAGS: AtomicU32 = AtomicU32::new(0);

/// The runtime of the device with this number.
pub fn select(ordinal: i32) -> Result<&'static Runtime> {
    require(ordinal == 0, Status::InvalidDevice).and_then(|()| runtime())
}

fn limit(which: u32) -> Result<usize> {
    let limits = [MAX_PRIVATE_BYTES as usize, printf::BYTES as usize, HEAP_BYTES];
    limits.get(which as usize).copied().ok_or(Status::UnsupportedLimit)
}

/// Writes as much of `text` as fits in `room` bytes, with its terminator.
fn write_text(text: &str, target: Address, room: i32) -> Result {
    require(room > 0, Status::InvalidValue)?;
    let text = [&text.as_bytes()[..text.len().min(room as usize - 1)], &[0]].concat();
    target.bytes_mut(text.len(), &mut runtime()?.memory())?.copy_from_slice(&text);
    Ok(())
}

api! {
    fn hipInit(flags: u32) {
        require(flags == 0, Status::InvalidValue).and(runtime().map(drop))
    }

    fn hipDriverGetVersion | hipRuntimeGetVersion(version: Out<i32>) {
        version.set(VERSION)
    }

    fn hipGetDeviceCount(count: Out<i32>) {
        count.set(runtime().is_ok().into()).and(runtime().map(drop))
    }

    fn hipGetDevice | hipCtxGetDevice | hipChooseDevice | hipChooseDeviceR0000
        | hipChooseDeviceR0600(device: Out<i32>) {
        device.set(0)
    }

    fn hipSetDevice | hipDevicePrimaryCtxRelease(device: i32) {
        select(device).map(drop)
    }

    fn hipDeviceGet(device: Out<i32>, ordinal: i32) {
        select(ordinal).and_then(|_| device.set(0))
    }

    fn hipDeviceSynchronize | hipCtxSynchronize() {
        stream::take_fault()
    }

    fn hipDeviceReset() {
        _ = stream::take_fault();
        memory::free_all()
    }

    fn hipDeviceGetName(name: Address, room: i32, device: i32) {
        write_text(&select(device)?.device().config().description, name, room)
    }

    fn hipDeviceGetPCIBusId(id: Address, room: i32, device: i32) {
        select(device).and_then(|_| write_text("0000:00:00.0", id, room))
    }

    fn hipDeviceTotalMem(bytes: Out<u64>, device: i32) {
        bytes.set(select(device)?.device().config().memory.bytes())
    }

    fn hipDeviceGetLimit(value: Out<usize>, which: u32) {
        value.set(limit(which)?)
    }

    fn hipDeviceSetLimit(which: u32, value: usize) {
        require(value <= limit(which)?, Status::InvalidValue)
    }

    fn hipSetDeviceFlags(flags: u32) {
        FLAGS.store(flags, Relaxed);
        Ok(())
    }

    fn hipGetDeviceFlags(flags: Out<u32>) {
        flags.set(FLAGS.load(Relaxed))
    }

    // AMD's devices have no such settings, and there is no profiler to start.
    fn hipDeviceSetCacheConfig | hipDeviceSetSharedMemConfig | hipFuncSetCacheConfig | hipFuncSetSharedMemConfig
        | hipProfilerStart | hipProfilerStop()
    {
        Ok(())
    }

    fn hipDeviceGetCacheConfig(config: Out<u32>) {
        config.set(0)
    }

    fn hipDeviceGetSharedMemConfig(config: Out<u32>) {
        const FOUR_BYTE_BANKS: u32 = 1;
        config.set(FOUR_BYTE_BANKS)
    }

    fn hipDeviceCanAccessPeer(can: Out<i32>, device: i32, peer: i32) {
        select(device).and(select(peer)).and_then(|_| can.set(0))
    }

    fn hipDeviceEnablePeerAccess | hipDeviceDisablePeerAccess() {
        Err(Status::InvalidDevice)
    }

    fn hipCtxCreate(context: Out<Handle>, _flags: u32, device: i32) {
        select(device).and_then(|_| context.set(CONTEXT))
    }

    fn hipDevicePrimaryCtxRetain(context: Out<Handle>, device: i32) {
        select(device).and_then(|_| context.set(CONTEXT))
    }

    fn hipCtxGetCurrent | hipCtxPopCurrent(context: Out<Handle>) {
        context.offer(CONTEXT);
        Ok(())
    }

    fn hipCtxSetCurrent | hipCtxPushCurrent | hipCtxDestroy(context: Handle) {
        require(context <= CONTEXT, Status::InvalidHandle)
    }
}
