//! A workgroup's barrier.

/// The barrier of one workgroup. Sets of waves have one bit per wave.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Barrier {
    /// The waves that have not ended. As on the hardware, only they are waited for.
    live: u32,
    state: State,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum State {
    Open,
    Gathering { arrived: u32 },
}

impl Barrier {
    /// The barrier of a workgroup that has `waves` waves, at most 32.
    pub(super) const fn new(waves: u32) -> Self {
        Self { live: ((1u64 << waves) - 1) as u32, state: State::Open }
    }

    /// Whether `wave` has arrived and must wait for others.
    #[inline(always)]
    pub fn holds(&self, wave: u32) -> bool {
        self.arrived() >> wave & 1 != 0
    }

    #[inline(always)]
    pub(crate) fn arrive(&mut self, wave: u32) {
        self.settle(self.arrived() | 1 << wave);
    }

    /// Forgets who has arrived. Returns how many waves it waits for.
    #[inline(always)]
    pub(super) fn restart(&mut self) -> u32 {
        self.settle(0);
        self.live.count_ones()
    }

    /// Stops waiting for a wave that has ended.
    #[inline(always)]
    pub(super) fn leave(&mut self, wave: u32) {
        self.live &= !(1 << wave);
        self.settle(self.arrived() & self.live);
    }

    /// The waves that it holds.
    #[inline(always)]
    pub(crate) fn arrived(&self) -> u32 {
        match self.state {
            State::Open => 0,
            State::Gathering { arrived } => arrived,
        }
    }

    /// The one place where the state changes.
    #[inline(always)]
    fn settle(&mut self, arrived: u32) {
        self.state = if arrived == 0 || arrived == self.live { State::Open } else { State::Gathering { arrived } };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gathering_opens_when_the_last_wave_arrives() {
        let mut barrier = Barrier::new(32);
        (0..31).for_each(|wave| barrier.arrive(wave));
        assert!(barrier.holds(0) && !barrier.holds(31));
        barrier.arrive(31);
        assert_eq!(barrier, Barrier::new(32));
    }

    #[test]
    fn gathering_opens_when_the_missing_wave_ends() {
        let mut barrier = Barrier::new(2);
        barrier.arrive(0);
        barrier.leave(1);
        assert!(!barrier.holds(0));
    }
}
