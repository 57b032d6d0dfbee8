//! The two ways in which waves hold each other up: a rate, and a number of places.

use bytemuck::{Pod, Zeroable};

/// A length of time, in fractions of a cycle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Service(pub u64);

impl Service {
    pub const FRACTION_BITS: u32 = 16;

    #[inline(always)]
    pub const fn of(cycles: u64) -> Self {
        Self(cycles << Self::FRACTION_BITS)
    }

    /// The cycles that it reaches into.
    #[inline(always)]
    pub const fn cycles(self) -> u64 {
        self.0.div_ceil(1 << Self::FRACTION_BITS)
    }
}

/// A resource that serves one request at a time, in the order of arrival.
///
/// A request joins every pipe on its way at the moment of issue, and the most crowded decides its delay. So no pipe
/// is reserved for the future, and none idles while something waits for it.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Pipe {
    free: u64,
}

impl Pipe {
    /// Takes on a request that arrives `now`. Returns the cycle in which its service begins.
    #[inline(always)]
    pub fn serve(&mut self, now: u64, service: Service) -> u64 {
        let begins = self.free.max(Service::of(now).0);
        self.free = begins.saturating_add(service.0);
        begins >> Service::FRACTION_BITS
    }

    /// The cycle at which all that it has taken on is done.
    #[inline(always)]
    pub fn drained(&self) -> u64 {
        Service(self.free).cycles()
    }
}

/// A FIFO of requests in flight, which knows when each of the latest completes.
pub(super) struct Fifo<'a> {
    /// The place of the oldest, and the latest completion so far.
    head: &'a mut [u64; 2],
    completions: &'a mut [u64],
}

impl<'a> Fifo<'a> {
    /// The words that a FIFO with this many places takes.
    pub const fn words(places: u32) -> usize {
        2 + places as usize
    }

    #[inline(always)]
    pub fn new(words: &'a mut [u64]) -> Self {
        let (head, completions) = words.split_first_chunk_mut().expect("it has the words that were asked for");
        Self { head, completions }
    }

    /// The cycle from which it has a free place.
    #[inline(always)]
    pub fn has_room_at(&self) -> u64 {
        self.completions[self.head[0] as usize]
    }

    /// Fills that place with a request that is `done` then. Returns when it completes.
    #[inline(always)]
    pub fn push(&mut self, done: u64, in_order: bool) -> u64 {
        let [oldest, latest] = &mut *self.head;
        *latest = done.max(*latest);
        self.completions[*oldest as usize] = *latest;
        *oldest = if *oldest + 1 == self.completions.len() as u64 { 0 } else { *oldest + 1 };
        if in_order { *latest } else { done }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pipe_keeps_its_rate_below_a_cycle_and_does_not_save_up_idle_time() {
        let (mut pipe, quarter) = (Pipe::default(), Service(Service::of(1).0 / 4));
        let begins: [u64; 6] = core::array::from_fn(|_| pipe.serve(10, quarter));
        assert_eq!((begins, pipe.drained()), ([10, 10, 10, 10, 11, 11], 12));
        assert_eq!(pipe.serve(50, quarter), 50);
    }

    #[test]
    fn a_full_fifo_has_room_when_its_oldest_request_completes() {
        let mut words = [0; Fifo::words(2)];
        let mut fifo = Fifo::new(&mut words);
        assert_eq!((fifo.push(100, true), fifo.has_room_at()), (100, 0));
        assert_eq!((fifo.push(30, true), fifo.has_room_at()), (100, 100));
        assert_eq!(fifo.push(40, false), 40);
    }
}
