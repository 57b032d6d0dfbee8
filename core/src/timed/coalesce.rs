//! Turns the addresses of a wave into requests.

use crate::observe::Addresses;
use crate::wave::set_bits;

/// Lanes whose addresses the hardware takes together when they are neighbours.
const QUAD: usize = 4;
/// Each lane can reach into three of the shortest lines.
const MAX_PIECES: usize = 64 * 3;

/// The aligned pieces of memory that an access touches, in the order of their first lanes.
pub(super) struct Pieces {
    numbers: heapless::Vec<u64, MAX_PIECES>,
    shift: u32,
    /// The lanes that do not repeat the address of the lane before them.
    distinct: u32,
    /// Whether, in each quad, every lane has its neighbour's address or the next one.
    pub regular: bool,
}

impl Pieces {
    /// None yet, of `bytes` each; a power of two, and at least 16.
    #[inline(always)]
    pub fn new(bytes: u32) -> Self {
        Self { numbers: heapless::Vec::new(), shift: bytes.ilog2(), distinct: 0, regular: true }
    }

    /// Finds the pieces in which `lanes` access `bytes` each, at `offset` from their addresses.
    #[inline(always)]
    pub fn gather(&mut self, addresses: &Addresses, lanes: u64, offset: i8, bytes: u32) {
        let (shift, first) = (self.shift, lanes.trailing_zeros() as usize % 64);
        let covering = |address: u64, bytes: u32| {
            let start = address.wrapping_add_signed(offset.into());
            start >> shift..(start.wrapping_add(u64::from(bytes) - 1) >> shift) + 1
        };
        let (dense, uniform) = shape(addresses, lanes, bytes);
        if dense | uniform {
            self.distinct = if uniform { 1 } else { lanes.count_ones() };
            return self.numbers.extend(covering(addresses[first], self.distinct * bytes));
        }
        // A bit for each piece so far, by a hash, spares most lanes the search.
        let (mut seen, mut previous) = ([0u64; 16], (usize::MAX, u64::MAX));
        for lane in set_bits(lanes) {
            let address = addresses[lane];
            let (quad, step) = (previous.0, address.wrapping_sub(previous.1));
            previous = (lane / QUAD, address);
            self.regular &= (quad != lane / QUAD) | (step == 0) | (step == bytes.into());
            self.distinct += u32::from(step != 0);
            for number in covering(address, bytes) {
                let hash = number.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 54;
                let (word, bit) = (&mut seen[hash as usize / 64], 1 << (hash % 64));
                if *word & bit == 0 || !self.numbers.iter().rev().any(|&other| other == number) {
                    *word |= bit;
                    _ = self.numbers.push(number);
                }
            }
        }
    }

    #[inline(always)]
    pub fn count(&self) -> u32 {
        self.numbers.len() as u32
    }

    /// How many there would be if the lanes' `bytes` lay side by side.
    #[inline(always)]
    pub fn least(&self, bytes: u32) -> u32 {
        (((self.distinct * bytes - 1) >> self.shift) + 1).min(self.count())
    }

    /// Where each starts.
    #[inline(always)]
    pub fn addresses(&self) -> impl Iterator<Item = u64> {
        self.numbers.iter().map(|number| number << self.shift)
    }
}

/// Whether `lanes` access one unbroken run of bytes in order, and whether they all have one address.
#[inline(always)]
fn shape(addresses: &Addresses, lanes: u64, bytes: u32) -> (bool, bool) {
    let first = lanes.trailing_zeros() as usize % 64;
    let origin = addresses[first].wrapping_sub(first as u64 * u64::from(bytes));
    let (mut strays, mut others) = (0, 0);
    for (lane, &address) in addresses.iter().enumerate() {
        let active = (lanes >> lane & 1).wrapping_neg();
        strays |= (address ^ origin.wrapping_add(u64::from(lane as u32 * bytes))) & active;
        others |= (address ^ addresses[first]) & active;
    }
    (strays == 0 && (lanes >> first).wrapping_add(1) & lanes >> first == 0, others == 0)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn pieces_cover_each_byte_once() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let (size, bytes) = (16 << random.u32(..5), [1, 4, 8, 12, 16, 32][random.usize(..6)]);
            let (base, noise) = (random.u64(64..1 << 45), [1, 1, 300, 1 << 20][random.usize(..4)]);
            let stride = [0, bytes.into(), random.u64(..200)][random.usize(..3)];
            let addresses: Addresses = core::array::from_fn(|lane| base + lane as u64 * stride + random.u64(..noise));
            let (lanes, offset) = ([u64::MAX, 0xff0, random.u64(1..)][random.usize(..3)], random.i8(-12..=0));
            let mut pieces = Pieces::new(size);
            pieces.gather(&addresses, lanes, offset, bytes);

            let starts = set_bits(lanes).map(|lane| addresses[lane].wrapping_add_signed(offset.into()));
            let touched = starts.flat_map(|start| start..start + u64::from(bytes));
            let expected: BTreeSet<u64> = touched.map(|byte| byte & !(u64::from(size) - 1)).collect();
            assert_eq!(pieces.count() as usize, expected.len());
            assert_eq!(pieces.addresses().collect::<BTreeSet<_>>(), expected);
        }
    }
}
