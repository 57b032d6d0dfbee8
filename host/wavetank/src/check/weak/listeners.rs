//! Small listeners to weak runs.

use wavetank_core::hierarchy::{Cause, Event, Listener, Request, Stale, Work};

/// Counts transitions for another listener.
pub struct Meter<'a> {
    pub listener: &'a mut dyn Listener,
    pub transitions: &'a mut u64,
}

impl Listener for Meter<'_> {
    fn follows(&mut self, request: &Request) -> bool {
        self.listener.follows(request)
    }

    fn hear(&mut self, event: &Event<'_>) {
        *self.transitions += u64::from(matches!(event, Event::Picked(_)));
        self.listener.hear(event);
    }
}

/// Keeps the first stale read of some instructions; the first that a cache is to blame for, if there is one.
pub struct Staleness<'a> {
    pub pcs: &'a [u32],
    pub first: Option<Stale>,
}

impl Listener for Staleness<'_> {
    fn follows(&mut self, request: &Request) -> bool {
        !self.first.is_some_and(blames_cache)
            && matches!(request.work, Work::Access(transfer) if self.pcs.contains(&transfer.pc))
    }

    fn hear(&mut self, event: &Event<'_>) {
        if let Event::Stale(&stale) = *event
            && (self.first.is_none() || blames_cache(stale))
        {
            self.first = Some(stale);
        }
    }
}

fn blames_cache(stale: Stale) -> bool {
    !matches!(stale.cause, Cause::Queued { .. })
}
