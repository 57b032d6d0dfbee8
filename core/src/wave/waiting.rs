//! How lanes part and meet again.
//!
//! The front end orders blocks so that each loop is contiguous and every other edge points forwards. A wave
//! always runs the earliest instruction that any of its lanes has reached, and the other lanes are *parked*.
//! So the two sides of a branch meet at the first block they share, and lanes that leave a loop wait for
//! the rest, as on the hardware. A gang does the same with the lanes of all its waves.

use core::cmp::Reverse;
use core::ops::{BitAnd, BitOr, Not};

/// A set of lanes, which by default is empty.
pub(super) trait Mask:
    Copy + Default + Eq + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self>
{
}

impl<M: Copy + Default + Eq + BitAnd<Output = M> + BitOr<Output = M> + Not<Output = M>> Mask for M {}

/// Lanes that wait for the active ones to catch up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Parked<M = u64> {
    /// Where they will go on.
    pub pc: u32,
    /// The call that they are in, by its frame.
    pub(super) frame: u32,
    /// One bit per lane.
    pub lanes: M,
}

/// The parked lanes, at no more than `N` places. The next to run are last.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Waiting<M, const N: usize>(pub heapless::Vec<Parked<M>, N>);

impl<M: Mask, const N: usize> Waiting<M, N> {
    /// The lanes that run next, once the active ones have `moved`.
    #[inline(always)]
    pub fn earliest(&mut self, moved: Parked<M>) -> Parked<M> {
        let Some(next) = self.0.last().filter(|next| next.pc <= moved.pc && next.frame == moved.frame) else {
            return moved;
        };
        let next = *next;
        self.0.pop();
        if next.pc == moved.pc {
            return Parked { lanes: moved.lanes | next.lanes, ..moved };
        }
        self.park(moved);
        next
    }

    /// The lanes that run next, once those of `active` in `taken` have gone to `then` and the others to `otherwise`.
    #[inline(always)]
    pub fn branch(&mut self, active: Parked<M>, taken: M, then: u32, otherwise: u32) -> Parked<M> {
        let (near, far, stay) = if then < otherwise { (then, otherwise, taken) } else { (otherwise, then, !taken) };
        let (stay, leave) = (active.lanes & stay, active.lanes & !stay);
        if stay == M::default() {
            return self.earliest(Parked { pc: far, ..active });
        }
        match self.0.last_mut() {
            // Whether any more lanes leave a loop is hard to predict, and here need not be asked.
            Some(left) if (left.pc, left.frame) == (far, active.frame) => left.lanes = left.lanes | leave,
            _ if leave == M::default() => {}
            _ => self.park(Parked { pc: far, lanes: leave, ..active }),
        }
        self.earliest(Parked { pc: near, lanes: stay, ..active })
    }

    /// Adds lanes, for which there must be room.
    #[inline(always)]
    pub fn park(&mut self, entry: Parked<M>) {
        let urgency = |parked: &Parked<M>| (parked.frame, Reverse(parked.pc));
        let below = self.0.iter().rposition(|parked| urgency(parked) <= urgency(&entry));
        match below.map(|index| &mut self.0[index]) {
            Some(parked) if urgency(parked) == urgency(&entry) => parked.lanes = parked.lanes | entry.lanes,
            _ => {
                _ = self.0.push(entry);
                for index in (below.map_or(0, |index| index + 1)..self.0.len() - 1).rev() {
                    self.0.swap(index, index + 1);
                }
            }
        }
    }
}
