//! Waiting for events, and asking about them.

use opencl_sys::*;

use super::context::{self, Context};
use crate::ffi::{EventNotify, Handle, In, Info, Ref};
use crate::schedule::Event;
use crate::{Result, require};

pub fn create(context: Ref<Context>) -> Result<Ref<Event>> {
    Ok(Event::user(&context))
}

pub fn set_status(event: Ref<Event>, status: cl_int) -> Result {
    require(event.kind == CL_COMMAND_USER, CL_INVALID_EVENT)?;
    require(status <= CL_COMPLETE, CL_INVALID_VALUE)?;
    event.end(status)
}

pub fn set_callback(event: Ref<Event>, status: cl_int, notify: EventNotify, data: Handle) -> Result {
    require(matches!(status, CL_SUBMITTED | CL_RUNNING | CL_COMPLETE), CL_INVALID_VALUE)?;
    notify.required().map(|()| event.on(status, notify, data))
}

pub fn wait(count: cl_uint, events: In<cl_event>) -> Result {
    let events = events.objects::<Event>(count)?;
    let first = events.first().ok_or(CL_INVALID_VALUE)?;
    events.iter().try_for_each(|event| context::same(&event.context, &first.context))?;
    let failures = events.iter().filter(|event| event.wait().is_err()).count();
    let queues = events.iter().filter_map(|event| event.queue.as_ref());
    let earlier = queues.map(|queue| queue.take_failure()).fold(Ok(()), Result::and);
    require(failures == 0, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST).and(earlier)
}

pub fn info(event: Ref<Event>, name: cl_event_info) -> Result<Info> {
    Ok(match name {
        CL_EVENT_COMMAND_QUEUE => Info::of(event.queue.as_ref().map_or(Handle::NULL, |queue| queue.handle())),
        CL_EVENT_CONTEXT => Info::of(event.context.handle()),
        CL_EVENT_COMMAND_TYPE => Info::of(event.kind),
        CL_EVENT_COMMAND_EXECUTION_STATUS => Info::of(event.status()),
        CL_EVENT_REFERENCE_COUNT => Info::of(event.reference_count()),
        _ => return Err(CL_INVALID_VALUE),
    })
}

pub fn profiling_info(event: Ref<Event>, name: cl_profiling_info) -> Result<Info> {
    let is_profiled = event.queue.as_ref().is_some_and(|queue| queue.is_profiled());
    require(is_profiled && event.status() == CL_COMPLETE, CL_PROFILING_INFO_NOT_AVAILABLE)?;
    Ok(Info::of(event.time(match name {
        CL_PROFILING_COMMAND_QUEUED => CL_QUEUED,
        CL_PROFILING_COMMAND_SUBMIT => CL_SUBMITTED,
        CL_PROFILING_COMMAND_START => CL_RUNNING,
        CL_PROFILING_COMMAND_END | CL_PROFILING_COMMAND_COMPLETE => CL_COMPLETE,
        _ => return Err(CL_INVALID_VALUE),
    })))
}
