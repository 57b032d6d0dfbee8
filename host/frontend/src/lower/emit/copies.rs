//! Orders copies that are meant to happen at once.

use std::hash::Hash;

use rustc_hash::FxHashMap;

/// Sets `to` to what `from` holds.
#[derive(Clone, Copy, Debug)]
pub struct Transfer<Home, Detail> {
    pub to: Home,
    pub from: Home,
    pub detail: Detail,
}

/// The transfers one after another, none overwriting what a later one reads. No two may have the same `to`. A cycle
/// is broken through the home that `spare` gives for one of its transfers.
pub fn in_sequence<Home: Copy + Eq + Hash, Detail: Copy>(
    mut transfers: Vec<Transfer<Home, Detail>>,
    spare: impl Fn(Detail) -> Home,
) -> Vec<Transfer<Home, Detail>> {
    transfers.retain(|transfer| transfer.to != transfer.from);
    let mut readers = FxHashMap::<Home, usize>::default();
    transfers.iter().for_each(|transfer| *readers.entry(transfer.from).or_default() += 1);
    let mut waiting: FxHashMap<_, _> = transfers.iter().map(|&transfer| (transfer.to, transfer)).collect();
    let mut sequence = Vec::new();
    for in_cycles in [false, true] {
        for first in &transfers {
            let (mut next, mut last) = (first.to, None);
            if in_cycles && let Some(broken) = waiting.remove(&first.to) {
                let spare = spare(broken.detail);
                sequence.push(Transfer { to: spare, ..broken });
                readers.entry(broken.from).and_modify(|count| *count -= 1);
                (next, last) = (broken.from, Some(Transfer { from: spare, ..broken }));
            }
            while let Some(&transfer) =
                waiting.get(&next).filter(|_| readers.get(&next).is_none_or(|&count| count == 0))
            {
                waiting.remove(&next);
                readers.entry(transfer.from).and_modify(|count| *count -= 1);
                sequence.push(transfer);
                next = transfer.from;
            }
            sequence.extend(last);
        }
    }
    sequence
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sequence_has_the_effect_of_copying_at_once() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let sources: Vec<usize> = (0..8).map(|_| rng.usize(..8)).collect();
            let transfers = sources.iter().enumerate().map(|(to, &from)| Transfer { to, from, detail: () }).collect();
            let mut homes: Vec<usize> = (0..9).collect();
            in_sequence(transfers, |()| 8).iter().for_each(|transfer| homes[transfer.to] = homes[transfer.from]);
            assert_eq!(homes[..8], sources);
        }
    }
}
