//! A vector clock over every wave of a grid, as a persistent trie.
//!
//! In a scan, workgroup n has heard from all n before it. Flat clocks would make that quadratic; here each new
//! version copies one path and shares the rest, and a join looks only where its operands differ.

use std::rc::Rc;

const BITS: u32 = 3;
const FAN: usize = 1 << BITS;

/// For each workgroup, the latest time of each of its waves that is known.
#[derive(Clone, Default)]
pub struct Past(Option<Rc<Node>>);

enum Node {
    Workgroup(Box<[u32]>),
    /// Each child covers `1 << shift` workgroups.
    Branch {
        shift: u32,
        children: [Past; FAN],
    },
}

impl Past {
    /// Knows `times` of workgroup `group`, which is one of `groups`, and nothing else.
    pub fn of(group: u32, groups: u32, times: &[u32]) -> Self {
        let mut past = Self(Some(Rc::new(Node::Workgroup(times.into()))));
        for shift in (0..u32::BITS - (groups - 1).leading_zeros()).step_by(BITS as usize) {
            let mut children: [Self; FAN] = Default::default();
            children[(group >> shift) as usize % FAN] = past;
            past = Self(Some(Rc::new(Node::Branch { shift, children })));
        }
        past
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// Whether the two are one object. Equal clocks need not be.
    pub fn is(&self, other: &Self) -> bool {
        self.0.as_ref().map(Rc::as_ptr) == other.0.as_ref().map(Rc::as_ptr)
    }

    /// The times of the waves of `group`; empty if none is known.
    pub fn times(&self, group: u32) -> &[u32] {
        let mut past = self;
        loop {
            match past.0.as_deref() {
                None => return &[],
                Some(Node::Workgroup(times)) => return times,
                Some(Node::Branch { shift, children }) => past = &children[(group >> shift) as usize % FAN],
            }
        }
    }

    /// All that either knows. Where `other` knows everything, the result shares its nodes, so that clocks which
    /// listen to one flag converge on one copy.
    pub fn join(&self, other: &Self) -> Self {
        let (Some(ours), Some(theirs)) = (&self.0, &other.0) else {
            return if self.is_empty() { other.clone() } else { self.clone() };
        };
        let node = match (&**ours, &**theirs) {
            _ if self.is(other) => return other.clone(),
            (Node::Workgroup(ours), Node::Workgroup(theirs)) => {
                let pairs = || ours.iter().zip(theirs);
                if pairs().all(|(ours, theirs)| ours <= theirs) {
                    return other.clone();
                } else if pairs().all(|(ours, theirs)| ours >= theirs) {
                    return self.clone();
                }
                Node::Workgroup(pairs().map(|(&ours, &theirs)| ours.max(theirs)).collect())
            }
            (Node::Branch { shift, children: ours }, Node::Branch { children: theirs, .. }) => {
                let children: [Self; FAN] = std::array::from_fn(|index| ours[index].join(&theirs[index]));
                let are = |original: &[Self; FAN]| children.iter().zip(original).all(|(a, b)| a.is(b));
                if are(theirs) {
                    return other.clone();
                } else if are(ours) {
                    return self.clone();
                }
                Node::Branch { shift: *shift, children }
            }
            _ => unreachable!("the clocks of one grid have one depth"),
        };
        Self(Some(Rc::new(node)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn joins_agree_with_flat_clocks() {
        let mut rng = fastrand::Rng::with_seed(1);
        for groups in [1, 2, 8, 9, 70] {
            let mut clocks = vec![(Past::default(), vec![[0; 2]; groups as usize])];
            for _ in 0..300 {
                let (group, times) = (rng.u32(..groups), [rng.u32(..9), rng.u32(..9)]);
                let [(a, a_flat), (b, b_flat)] = [(); 2].map(|()| &clocks[rng.usize(..clocks.len())]);
                let past = a.join(b).join(&Past::of(group, groups, &times));
                let max = |a: [u32; 2], b: [u32; 2]| [a[0].max(b[0]), a[1].max(b[1])];
                let mut flat: Vec<_> = a_flat.iter().zip(b_flat).map(|(&a, &b)| max(a, b)).collect();
                flat[group as usize] = max(flat[group as usize], times);
                for (group, expected) in flat.iter().enumerate() {
                    assert_eq!(past.times(group as u32).first_chunk().unwrap_or(&[0; 2]), expected);
                }
                clocks.push((past, flat));
            }
        }
    }

    #[test]
    fn a_join_that_learns_nothing_makes_no_copy() {
        let early = Past::of(3, 1000, &[1]);
        let late = early.join(&Past::of(900, 1000, &[1]));
        assert!(early.join(&late).is(&late) && late.join(&early).is(&late));
    }
}
