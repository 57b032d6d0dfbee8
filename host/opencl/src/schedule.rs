//! When commands run.
//!
//! A command runs as soon as nothing holds it back, on the thread that made that so: nearly always the one that
//! enqueues it. The driver thus has no thread of its own, and a launch costs no hand-over.

use std::collections::VecDeque;
use std::mem::take;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, LazyLock, Mutex, PoisonError, Weak};
use std::time::Instant;

use opencl_sys::*;
use wavetank::runtime::lock;

use crate::api::context::Context;
use crate::api::queue::Queue;
use crate::ffi::{Class, EventNotify, Handle, Object, Ref};
use crate::{Result, require};

/// Nanoseconds on the clock that the host and the device share.
pub fn now() -> u64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    // Programs take a time of zero for a missing one.
    START.elapsed().as_nanos() as u64 + 1
}

/// Work for a queue.
pub struct Command {
    kind: cl_command_type,
    /// Whether the call that enqueues it waits for it.
    pub blocking: bool,
    action: Box<dyn FnOnce() -> Result + Send>,
}

impl Command {
    /// `action` holds whatever it uses, as the program may release that at once.
    pub fn new(kind: cl_command_type, action: impl FnOnce() -> Result + Send + 'static) -> Self {
        Self { kind, blocking: false, action: Box::new(action) }
    }

    /// One that only takes its place in the order.
    pub fn empty(kind: cl_command_type) -> Self {
        Self::new(kind, || Ok(()))
    }

    pub fn blocking(self, blocking: bool) -> Self {
        Self { blocking, ..self }
    }
}

/// The progress of a command, or of something that the program does itself.
pub struct Event {
    pub context: Ref<Context>,
    pub queue: Option<Ref<Queue>>,
    pub kind: cl_command_type,
    state: Mutex<State>,
    ended: Condvar,
}

impl Class for Event {
    const INVALID: cl_int = CL_INVALID_EVENT;
}

#[derive(Default)]
struct State {
    /// Falls from `CL_QUEUED` to `CL_COMPLETE`, or below that to an error code.
    status: cl_int,
    /// When it reached each status, by that status.
    times: [u64; 4],
    callbacks: Vec<(cl_int, EventNotify, Handle)>,
    dependents: Vec<Arc<Pending>>,
    has_waiters: bool,
}

impl Event {
    fn new(context: &Ref<Context>, queue: Option<&Ref<Queue>>, kind: cl_command_type, status: cl_int) -> Ref<Self> {
        let state = Mutex::new(State { status, times: [now(); 4], ..State::default() });
        Object::new(Self { context: context.clone(), queue: queue.cloned(), kind, state, ended: Condvar::new() })
    }

    pub fn user(context: &Ref<Context>) -> Ref<Self> {
        Self::new(context, None, CL_COMMAND_USER, CL_SUBMITTED)
    }

    pub fn status(&self) -> cl_int {
        lock(&self.state).status
    }

    /// When it reached `status`.
    pub fn time(&self, status: cl_int) -> u64 {
        lock(&self.state).times[status as usize]
    }

    /// Waits for its end, and gives its error code if it failed.
    pub fn wait(&self) -> Result {
        let unended = |state: &mut State| {
            state.has_waiters = true;
            state.status > CL_COMPLETE
        };
        let status = self.ended.wait_while(lock(&self.state), unended).unwrap_or_else(PoisonError::into_inner).status;
        require(status == CL_COMPLETE, status)
    }
}

impl Object<Event> {
    /// Has `notify` called once the event has got as far as `status`.
    pub fn on(&self, status: cl_int, notify: EventNotify, data: Handle) {
        let mut state = lock(&self.state);
        let reached = state.status;
        if reached > status {
            return state.callbacks.push((status, notify, data));
        }
        drop(state);
        notify.call(self.handle(), if reached < 0 { reached } else { status }, data);
    }

    /// Ends a user event, and runs what that sets free.
    pub fn end(&self, status: cl_int) -> Result {
        self.advance(status).map(run).ok_or(CL_INVALID_OPERATION)
    }

    /// The one place where a status changes. Gives the commands that this sets free, or `None` if it had ended.
    fn advance(&self, status: cl_int) -> Option<VecDeque<Arc<Pending>>> {
        let mut state = Some(lock(&self.state)).filter(|state| state.status > CL_COMPLETE)?;
        state.status = status;
        state.times[status.max(CL_COMPLETE) as usize] = now();
        let due: Vec<_> = state.callbacks.extract_if(.., |&mut (awaited, ..)| awaited >= status).collect();
        let dependents = if status <= CL_COMPLETE { take(&mut state.dependents) } else { Vec::new() };
        if state.has_waiters {
            self.ended.notify_all();
        }
        drop(state);
        for (awaited, notify, data) in due {
            notify.call(self.handle(), if status < 0 { status } else { awaited }, data);
        }
        Some(dependents.into_iter().filter(|pending| pending.unblock()).collect())
    }
}

/// A command that has yet to run.
struct Pending {
    event: Ref<Event>,
    /// The command, and its wait list.
    work: Mutex<Option<(Command, Vec<Ref<Event>>)>>,
    /// The events that it still waits for, and one more until it has been entered with them all.
    blockers: AtomicUsize,
}

impl Pending {
    /// Whether that was the last.
    fn unblock(&self) -> bool {
        self.blockers.fetch_sub(1, Ordering::AcqRel) == 1
    }
}

/// Runs commands that are free, and those that they set free in turn.
fn run(mut free: VecDeque<Arc<Pending>>) {
    while let Some(pending) = free.pop_front() {
        let Some((command, waits)) = lock(&pending.work).take() else { continue };
        let event = &pending.event;
        let result = if waits.iter().any(|awaited| awaited.status() < 0) {
            Err(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
        } else {
            event.advance(CL_SUBMITTED);
            event.advance(CL_RUNNING);
            let result = panic::catch_unwind(AssertUnwindSafe(command.action)).unwrap_or(Err(CL_OUT_OF_HOST_MEMORY));
            result.inspect_err(|&code| event.queue.iter().for_each(|queue| queue.note_failure(code)))
        };
        free.extend(event.advance(result.err().unwrap_or(CL_COMPLETE)).unwrap_or_default());
    }
}

/// The commands of one queue that a new one may have to follow. An event that is gone has ended.
#[derive(Default)]
pub struct Order {
    /// What every later command follows. In an in-order queue, every command is such a barrier.
    barrier: Weak<Object<Event>>,
    since_barrier: Vec<Weak<Object<Event>>>,
}

impl Order {
    /// Events that together end when the queue is empty.
    pub fn outstanding(&self) -> Vec<Ref<Event>> {
        self.since_barrier.iter().chain([&self.barrier]).filter_map(Weak::upgrade).collect()
    }

    /// Adds `event`, and gives those that it follows besides its wait list.
    fn add(&mut self, event: &Ref<Event>, in_order: bool, has_wait_list: bool) -> Vec<Ref<Event>> {
        let follows_all = matches!(event.kind, CL_COMMAND_MARKER | CL_COMMAND_BARRIER) && !has_wait_list;
        let earlier = if follows_all { self.outstanding() } else { self.barrier.upgrade().into_iter().collect() };
        if in_order || event.kind == CL_COMMAND_BARRIER {
            self.barrier = Arc::downgrade(event);
        } else {
            if self.since_barrier.len() == self.since_barrier.capacity() {
                self.since_barrier.retain(|earlier| earlier.strong_count() > 0);
                self.since_barrier.reserve(self.since_barrier.len());
            }
            self.since_barrier.push(Arc::downgrade(event));
        }
        earlier
    }
}

/// Puts `command` in `queue`, and runs it now if nothing holds it back.
pub fn enqueue(queue: &Ref<Queue>, command: Command, waits: Vec<Ref<Event>>) -> Ref<Event> {
    let event = Event::new(&queue.context, Some(queue), command.kind, CL_QUEUED);
    let mut blockers = lock(&queue.order).add(&event, queue.is_in_order(), !waits.is_empty());
    blockers.extend(waits.iter().cloned());
    let pending = Arc::new(Pending { event: event.clone(), work: Some((command, waits)).into(), blockers: 1.into() });
    for blocker in blockers {
        let mut state = lock(&blocker.state);
        if state.status > CL_COMPLETE {
            pending.blockers.fetch_add(1, Ordering::Relaxed);
            state.dependents.push(pending.clone());
        }
    }
    if pending.unblock() {
        run([pending].into());
    }
    event
}
