//! Command queues, markers and barriers.

use std::sync::Mutex;
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

use opencl_sys::*;
use wavetank::runtime::lock;

use super::context::{self, Context};
use super::device::{DEVICE, Device};
use crate::ffi::{Class, Handle, In, Info, Object, Out, Ref};
use crate::schedule::{Command, Event, Order, enqueue};
use crate::{Result, require};

/// The properties that a queue may have.
pub const PROPERTIES: cl_command_queue_properties = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

pub struct Queue {
    pub context: Ref<Context>,
    pub order: Mutex<Order>,
    properties: cl_command_queue_properties,
    /// The properties as the program listed them.
    listed: Vec<cl_queue_properties>,
    /// The error of a command, until a call that waits has returned it.
    failure: AtomicI32,
}

impl Class for Queue {
    const INVALID: cl_int = CL_INVALID_COMMAND_QUEUE;
}

impl Queue {
    pub fn is_in_order(&self) -> bool {
        self.properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0
    }

    pub fn is_profiled(&self) -> bool {
        self.properties & CL_QUEUE_PROFILING_ENABLE != 0
    }

    /// Most programs never look at a launch's event, so its failure is kept for the next call that waits.
    pub fn note_failure(&self, code: cl_int) {
        self.failure.store(code, Relaxed);
    }

    pub fn take_failure(&self) -> Result {
        let code = self.failure.swap(CL_SUCCESS, Relaxed);
        require(code == CL_SUCCESS, code)
    }
}

pub fn create(context: Ref<Context>, _: Ref<Device>, properties: cl_command_queue_properties) -> Result<Ref<Queue>> {
    new(context, properties, Vec::new())
}

pub fn create_with_properties(context: Ref<Context>, _: Ref<Device>, list: In<cl_ulong>) -> Result<Ref<Queue>> {
    let (listed, mut properties) = (list.properties(), 0);
    for &[name, value] in listed.as_chunks().0 {
        match name.try_into() {
            Ok(CL_QUEUE_PROPERTIES) => properties = value,
            Ok(CL_QUEUE_SIZE) => return Err(CL_INVALID_QUEUE_PROPERTIES),
            _ => return Err(CL_INVALID_VALUE),
        }
    }
    new(context, properties, listed)
}

fn new(context: Ref<Context>, properties: cl_command_queue_properties, listed: Vec<cl_ulong>) -> Result<Ref<Queue>> {
    require(properties & !(PROPERTIES | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT) == 0, CL_INVALID_VALUE)?;
    require(properties & !PROPERTIES == 0, CL_INVALID_QUEUE_PROPERTIES)?;
    Ok(Object::new(Queue { context, order: Mutex::default(), properties, listed, failure: CL_SUCCESS.into() }))
}

/// What every `clEnqueue` function does with its command and its last three arguments.
pub fn submit(queue: &Ref<Queue>, command: Command, count: u32, waits: In<cl_event>, out: Out<cl_event>) -> Result {
    let waits = waits.objects::<Event>(count).map_err(|_| CL_INVALID_EVENT_WAIT_LIST)?;
    waits.iter().try_for_each(|awaited| context::same(&awaited.context, &queue.context))?;
    let blocking = command.blocking;
    let event = enqueue(queue, command, waits);
    if blocking {
        // Not the launch's own code, which clients take for a lack of memory, and answer by quietly trying again.
        event.wait().and(queue.take_failure().or(Err(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)))?;
    }
    if !out.is_null() {
        out.set(event.give().to_c());
    }
    Ok(())
}

pub fn finish(queue: Ref<Queue>) -> Result {
    let outstanding = lock(&queue.order).outstanding();
    for event in outstanding {
        // An event outlives its failure, which is returned only once.
        let _ = event.wait();
    }
    queue.take_failure()
}

pub fn marker(_: &Queue) -> Result<Command> {
    Ok(Command::empty(CL_COMMAND_MARKER))
}

pub fn barrier(_: &Queue) -> Result<Command> {
    Ok(Command::empty(CL_COMMAND_BARRIER))
}

pub fn plain_marker(queue: Ref<Queue>, out: Out<cl_event>) -> Result {
    require(!out.is_null(), CL_INVALID_VALUE)?;
    out.set(enqueue(&queue, marker(&queue)?, Vec::new()).give().to_c());
    Ok(())
}

pub fn plain_barrier(queue: Ref<Queue>) -> Result {
    enqueue(&queue, barrier(&queue)?, Vec::new());
    Ok(())
}

pub fn wait_for_events(queue: Ref<Queue>, count: cl_uint, events: In<cl_event>) -> Result {
    let events = events.objects::<Event>(count)?;
    context::same(&events.first().ok_or(CL_INVALID_VALUE)?.context, &queue.context)?;
    enqueue(&queue, barrier(&queue)?, events);
    Ok(())
}

pub fn info(queue: Ref<Queue>, name: cl_command_queue_info) -> Result<Info> {
    Ok(match name {
        CL_QUEUE_CONTEXT => Info::of(queue.context.handle()),
        CL_QUEUE_DEVICE => Info::of(DEVICE.handle()),
        CL_QUEUE_REFERENCE_COUNT => Info::of(queue.reference_count()),
        CL_QUEUE_PROPERTIES => Info::of(queue.properties),
        CL_QUEUE_PROPERTIES_ARRAY => Info::list(&queue.listed),
        CL_QUEUE_DEVICE_DEFAULT => Info::of(Handle::NULL),
        CL_QUEUE_SIZE => return Err(CL_INVALID_COMMAND_QUEUE),
        _ => return Err(CL_INVALID_VALUE),
    })
}
