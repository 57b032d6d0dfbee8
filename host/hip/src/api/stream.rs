//! Streams and events. Work is done as it is submitted, unless its stream is being captured into a graph.

use std::sync::{Arc, Mutex};
use std::time::Instant;

use wavetank::runtime::lock;

use crate::ffi::{Out, api, export};
use crate::handle::{Handle, Table};
use crate::{Result, Status, require};

pub const DEFAULT: Handle = 0;
/// The handles up to this one, `hipStreamPerThread`, stand for a default stream.
const LAST_DEFAULT: Handle = 2;
const DISABLE_TIMING: u32 = 2;

/// A copy, a launch or their like.
pub type Work = Arc<dyn Fn() -> Result + Send + Sync>;
/// The work that some streams have been given since their capture began.
pub type Capture = Arc<Mutex<Vec<Work>>>;

#[derive(Clone, Default)]
pub struct Stream {
    flags: u32,
    priority: i32,
    pub capture: Option<Capture>,
}

#[derive(Clone, Default)]
struct Event {
    flags: u32,
    recorded: Arc<Mutex<Option<Instant>>>,
    /// The capture that a stream joins by waiting for it.
    capture: std::sync::Weak<Mutex<Vec<Work>>>,
}

pub static STREAMS: Table<Stream> = Table::new();
static EVENTS: Table<Event> = Table::new();
static FAULT: Mutex<Option<Status>> = Mutex::new(None);

pub fn get(stream: Handle) -> Result<Stream> {
    if stream <= LAST_DEFAULT { Ok(Stream::default()) } else { STREAMS.get(stream) }
}

pub fn validate(stream: Handle) -> Result {
    get(stream).map(drop)
}

pub fn require_not_capturing(stream: Handle) -> Result {
    require(get(stream)?.capture.is_none(), Status::StreamCaptureUnsupported)
}

pub fn submit(stream: Handle, work: impl Fn() -> Result + Send + Sync + 'static) -> Result {
    let Some(capture) = get(stream)?.capture else { return work() };
    lock(&capture).push(Arc::new(work));
    Ok(())
}

/// Notes that a kernel was stopped. On a device that happens after the launch returns, so the next wait tells of it.
pub fn note_fault(status: Status) {
    lock(&FAULT).get_or_insert(status);
}

pub fn take_fault() -> Result {
    lock(&FAULT).take().map_or(Ok(()), Err)
}

export! {
    fn hipGetStreamDeviceId(stream: Handle) -> i32 {
        validate(stream).map_or(-1, |()| 0)
    }
}

api! {
    fn hipStreamCreate | hipExtStreamCreateWithCUMask(stream: Out<Handle>) {
        stream.set_with(|| Ok(STREAMS.add(Stream::default())))
    }

    fn hipStreamCreateWithFlags(stream: Out<Handle>, flags: u32) {
        stream.set_with(|| Ok(STREAMS.add(Stream { flags, ..Stream::default() })))
    }

    fn hipStreamCreateWithPriority(stream: Out<Handle>, flags: u32, priority: i32) {
        stream.set_with(|| Ok(STREAMS.add(Stream { flags, priority: priority.clamp(-1, 1), capture: None })))
    }

    fn hipDeviceGetStreamPriorityRange(least: Out<i32>, greatest: Out<i32>) {
        least.offer(1);
        greatest.offer(-1);
        Ok(())
    }

    fn hipStreamDestroy(stream: Handle) {
        STREAMS.remove(stream).map(drop)
    }

    fn hipStreamGetFlags | hipStreamGetFlags_spt(stream: Handle, flags: Out<u32>) {
        flags.set(get(stream)?.flags)
    }

    fn hipStreamGetPriority | hipStreamGetPriority_spt(stream: Handle, priority: Out<i32>) {
        priority.set(get(stream)?.priority)
    }

    fn hipStreamGetDevice(stream: Handle, device: Out<i32>) {
        validate(stream).and_then(|()| device.set(0))
    }

    fn hipStreamSynchronize | hipStreamSynchronize_spt | hipStreamQuery | hipStreamQuery_spt(stream: Handle) {
        require_not_capturing(stream).and_then(|()| take_fault())
    }

    fn hipStreamWaitEvent | hipStreamWaitEvent_spt(stream: Handle, event: Handle) {
        match EVENTS.get(event)?.capture.upgrade() {
            Some(capture) => STREAMS.update(stream, |stream| _ = stream.capture.get_or_insert(capture)),
            None => validate(stream),
        }
    }

    fn hipStreamAddCallback | hipStreamAddCallback_spt(
        stream: Handle, callback: Option<extern "C" fn(Handle, i32, usize)>, data: usize
    ) {
        let callback = callback.ok_or(Status::InvalidValue)?;
        submit(stream, move || {
            let status = lock(&FAULT).map_or(0, |status| status as i32);
            callback(stream, status, data);
            Ok(())
        })
    }

    fn hipLaunchHostFunc | hipLaunchHostFunc_spt(stream: Handle, function: Option<extern "C" fn(usize)>, data: usize) {
        let function = function.ok_or(Status::InvalidValue)?;
        submit(stream, move || {
            function(data);
            Ok(())
        })
    }

    fn hipEventCreate(event: Out<Handle>) {
        event.set_with(|| Ok(EVENTS.add(Event::default())))
    }

    fn hipEventCreateWithFlags(event: Out<Handle>, flags: u32) {
        event.set_with(|| Ok(EVENTS.add(Event { flags, ..Event::default() })))
    }

    fn hipEventDestroy(event: Handle) {
        EVENTS.remove(event).map(drop)
    }

    fn hipEventRecord | hipEventRecord_spt | hipEventRecordWithFlags(event: Handle, stream: Handle) {
        record(event, stream)
    }

    fn hipEventSynchronize | hipEventQuery(event: Handle) {
        EVENTS.get(event).and_then(|_| take_fault())
    }

    fn hipEventElapsedTime(milliseconds: Out<f32>, start: Handle, stop: Handle) {
        let time = |event| {
            let Event { flags, recorded, .. } = EVENTS.get(event)?;
            lock(&recorded).filter(|_| flags & DISABLE_TIMING == 0).ok_or(Status::InvalidHandle)
        };
        let (start, stop) = (time(start)?, time(stop)?);
        milliseconds.set(((stop - start).as_secs_f32() - (start - stop).as_secs_f32()) * 1000.0)
    }
}

pub fn record(event: Handle, stream: Handle) -> Result {
    let capture = get(stream)?.capture.as_ref().map(Arc::downgrade).unwrap_or_default();
    let recorded = EVENTS.update(event, |event| {
        event.capture = capture;
        event.recorded.clone()
    })?;
    submit(stream, move || {
        *lock(&recorded) = Some(Instant::now());
        Ok(())
    })
}
