//! LLVM's arithmetic, at any width and in any format, spelled in the core's operations.

mod bits;
mod float;
mod integer;

use smallvec::{SmallVec, smallvec};
use wavetank_core::kernel::Width;

pub(super) use float::Rounding;

use super::graph::{Graph, Value, low_bits};

/// An integer, float or pointer: a word, or one or more longs, least significant first. Spare bits are zero.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Scalar {
    pub bits: u32,
    pub limbs: SmallVec<[Value; 2]>,
}

impl Scalar {
    /// A scalar of up to 64 bits.
    pub fn new(bits: u32, value: Value) -> Self {
        Self { bits, limbs: smallvec![value] }
    }

    pub fn bool(value: Value) -> Self {
        Self::new(1, value)
    }

    pub fn word(value: Value) -> Self {
        Self::new(32, value)
    }

    pub fn long(value: Value) -> Self {
        Self::new(64, value)
    }

    /// A scalar whose limbs `limb` makes, given the bits that the register of each must hold.
    pub fn from_fn(bits: u32, mut limb: impl FnMut(u32) -> Value) -> Self {
        Self { bits, limbs: Self::limb_bits(bits).map(&mut limb).collect() }
    }

    /// For each limb of a scalar of `bits` bits, the bits that its register must hold.
    pub fn limb_bits(bits: u32) -> impl Iterator<Item = u32> + Clone {
        std::iter::repeat_n(bits.min(64), bits.div_ceil(64) as usize)
    }

    /// The least significant limb: all of a scalar of up to 64 bits.
    pub fn low(&self) -> Value {
        self.limbs[0]
    }

    fn top(&self) -> Value {
        self.limbs[self.limbs.len() - 1]
    }

    pub fn width(&self) -> Width {
        Width::holding(self.bits)
    }

    /// The bits of the top limb that are not part of it.
    fn spare(&self) -> u32 {
        self.bits.next_multiple_of(self.width().bits()) - self.bits
    }

    /// Whether it fills exactly one register.
    pub fn is_native(&self) -> bool {
        matches!(self.bits, 32 | 64)
    }
}

impl Graph {
    /// The scalar with these words, zero-extended.
    pub fn constant(&mut self, bits: u32, words: &[u64]) -> Scalar {
        let limb = |place| {
            let word = words.get(place as usize).map_or(0, |word| word & low_bits(bits - 64 * place));
            self.literal(Width::holding(bits), word)
        };
        Scalar { bits, limbs: (0..bits.div_ceil(64)).map(limb).collect() }
    }

    /// The scalar whose low `ones` bits are set.
    pub fn ones(&mut self, bits: u32, ones: u32) -> Scalar {
        let words: Vec<_> = (0..ones).step_by(64).map(|below| low_bits(ones - below)).collect();
        self.constant(bits, &words)
    }

    /// `then` or `otherwise`, lane by lane.
    pub fn choose(&mut self, condition: Value, then: &Scalar, otherwise: &Scalar) -> Scalar {
        let limbs = then.limbs.iter().zip(&otherwise.limbs).map(|(&a, &b)| self.select(condition, a, b)).collect();
        Scalar { bits: then.bits, limbs }
    }
}
