//! The choices that a seed stands for. They are part of what a seed means, so they depend on no library's version
//! and on no host's word size.

/// A probability, in 256ths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Chance(u32);

impl Chance {
    pub const NEVER: Self = Self(0);
    pub const ALWAYS: Self = Self(256);

    pub const fn of(times: u32, out_of: u32) -> Self {
        Self(256 * times / out_of)
    }

    #[inline(always)]
    pub fn holds_for(self, random: u64) -> bool {
        ((random >> 56) as u32) < self.0
    }
}

/// The SplitMix64 generator.
#[derive(Clone, Debug)]
pub(super) struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(mix(seed))
    }

    #[inline(always)]
    pub fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        mix(self.0)
    }

    #[inline(always)]
    pub fn below(&mut self, bound: u32) -> u32 {
        (((self.next() >> 32) * u64::from(bound)) >> 32) as u32
    }

    #[inline(always)]
    pub fn happens(&mut self, chance: Chance) -> bool {
        chance.holds_for(self.next())
    }

    #[inline(always)]
    pub fn pick<T: Copy>(&mut self, among: &[T]) -> T {
        among[self.below(among.len() as u32) as usize]
    }
}

/// Scatters the bits of `value`.
#[inline(always)]
pub(super) fn mix(mut value: u64) -> u64 {
    value = (value ^ value >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    value = (value ^ value >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ value >> 31
}
