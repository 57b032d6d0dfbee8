//! Which wave is due next.

/// A tournament over the waves' due cycles. Rescheduling one wave replays its matches, with no branch to mispredict.
pub(super) struct Agenda<'a> {
    /// Node `n` holds the winner of nodes `2n` and `2n + 1`, and the waves are the upper half. A key is a cycle and a
    /// wave, inverted, so that zeroed storage is an empty agenda.
    nodes: &'a mut [u64],
}

const WAVE_BITS: u32 = super::MAX_WAVES.ilog2();

impl<'a> Agenda<'a> {
    pub const fn words(waves: usize) -> usize {
        2 * waves
    }

    pub fn new(nodes: &'a mut [u64]) -> Self {
        Self { nodes }
    }

    /// The earliest cycle and its wave; of several, the lowest.
    #[inline(always)]
    pub fn first(&self) -> Option<(u64, usize)> {
        let key = Some(!self.nodes[1]).filter(|&key| key != u64::MAX)?;
        Some((key >> WAVE_BITS, (key % (1 << WAVE_BITS)) as usize))
    }

    /// Makes `wave` due at `cycle`, or never.
    #[inline]
    pub fn set(&mut self, wave: usize, cycle: Option<u64>) {
        let mut key = cycle.map_or(0, |cycle| !(cycle.min(super::MAX_CYCLES) << WAVE_BITS | wave as u64));
        let mut node = self.nodes.len() / 2 + wave;
        while node > 1 {
            self.nodes[node] = key;
            key = key.max(self.nodes[node ^ 1]);
            node /= 2;
        }
        self.nodes[1] = key;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_is_the_earliest_and_then_the_lowest() {
        let mut random = fastrand::Rng::with_seed(1);
        for waves in 1..40 {
            let (mut nodes, mut due) = (vec![0; Agenda::words(waves)], vec![None; waves]);
            let mut agenda = Agenda::new(&mut nodes);
            for _ in 0..200 {
                let wave = random.usize(..waves);
                due[wave] = random.bool().then(|| random.u64(..20));
                agenda.set(wave, due[wave]);
                assert_eq!(agenda.first(), due.iter().zip(0..).filter_map(|(due, wave)| Some(((*due)?, wave))).min());
            }
        }
    }
}
