//! Floating-point helpers, written without branches or library calls so that lane loops vectorise.

use core::hint::select_unpredictable;

use num_traits::Float;

/// What the ALUs need of `f32` and `f64` beyond Rust's own operations.
pub(super) trait Real: Sized {
    /// IEEE 754's minimumNumber: a NaN loses, and -0 is less than +0.
    fn min_number(self, other: Self) -> Self;
    /// IEEE 754's maximumNumber.
    fn max_number(self, other: Self) -> Self;
    /// IEEE 754's minimum: a NaN wins.
    fn min_or_nan(self, other: Self) -> Self;
    /// IEEE 754's maximum.
    fn max_or_nan(self, other: Self) -> Self;
    /// The nearest integer, ties to even.
    fn nearest_even(self) -> Self;
    /// C's `ldexp`.
    fn scaled(self, exponent: i32) -> Self;
    /// C's `frexp`; the exponent of zero, infinity and NaN is 0.
    fn split(self) -> (Self, i32);
}

macro_rules! real {
    ($float:ident, $bits:ident) => {
        const _: () = {
            const FRACTION_BITS: u32 = $float::MANTISSA_DIGITS - 1;
            const BIAS: i32 = $float::MAX_EXP - 1;

            #[inline(always)]
            fn power_of_two(exponent: i32) -> $float {
                $float::from_bits(((exponent + BIAS) as $bits) << FRACTION_BITS)
            }

            impl Real for $float {
                #[inline(always)]
                fn min_number(self, other: Self) -> Self {
                    let lesser = if (self < other) | other.is_nan() { self } else { other };
                    if self == other { Self::from_bits(self.to_bits() | other.to_bits()) } else { lesser }
                }

                #[inline(always)]
                fn max_number(self, other: Self) -> Self {
                    let greater = if (self > other) | other.is_nan() { self } else { other };
                    if self == other { Self::from_bits(self.to_bits() & other.to_bits()) } else { greater }
                }

                #[inline(always)]
                fn min_or_nan(self, other: Self) -> Self {
                    select_unpredictable(self.is_nan() | other.is_nan(), Self::NAN, self.min_number(other))
                }

                #[inline(always)]
                fn max_or_nan(self, other: Self) -> Self {
                    select_unpredictable(self.is_nan() | other.is_nan(), Self::NAN, self.max_number(other))
                }

                #[inline(always)]
                fn nearest_even(self) -> Self {
                    // From here up every float is an integer, so the addition does the rounding.
                    let integral = power_of_two(FRACTION_BITS as i32);
                    if self.abs() < integral { (self.abs() + integral - integral).copysign(self) } else { self }
                }

                #[inline(always)]
                fn scaled(self, exponent: i32) -> Self {
                    // Three factors span every useful exponent. The early ones stop short of the subnormal
                    // range unless the result is zero anyway, so only the last one rounds.
                    let (down, up) = (1 - BIAS + Self::MANTISSA_DIGITS as i32, BIAS);
                    let early = |left: i32| {
                        let upward = if left > up { up } else { 0 };
                        if left < 1 - BIAS { down } else { upward }
                    };
                    let first = early(exponent);
                    let second = early(exponent - first);
                    let last = (exponent - first - second).clamp(1 - BIAS, BIAS);
                    self * power_of_two(first) * power_of_two(second) * power_of_two(last)
                }

                #[inline(always)]
                fn split(self) -> (Self, i32) {
                    let boost = i32::from(self.abs() < Self::MIN_POSITIVE) * Self::MANTISSA_DIGITS as i32;
                    let bits = (self * power_of_two(boost)).to_bits();
                    let field = Self::INFINITY.to_bits();
                    let exponent = ((bits & field) >> FRACTION_BITS) as i32 - (BIAS - 1) - boost;
                    let mantissa = Self::from_bits(bits & !field | Self::to_bits(0.5));
                    let has_none = (self == 0.0) | (bits & field == field);
                    (select_unpredictable(has_none, self, mantissa), select_unpredictable(has_none, 0, exponent))
                }
            }
        };
    };
}

real!(f32, u32);
real!(f64, u64);

/// Adding this to a double of magnitude below 2^51 leaves its nearest integer in the low bits.
pub(super) const INTEGER_BIAS: f64 = (3u64 << 51) as f64;

/// The low 32 bits of `value`, rounded towards zero and clamped. NaN gives 0, as on the hardware.
#[inline(always)]
pub(super) fn to_word(value: f64, least: f64, most: f64) -> u32 {
    let raised = if value > least { value } else { least };
    let clamped = if raised < most { raised } else { most };
    if value.is_nan() { 0 } else { (Float::trunc(clamped) + INTEGER_BIAS).to_bits() as u32 }
}

/// The quotient of two 32-bit integers. Doubles are wide enough to make it exact, and have SIMD division.
#[inline(always)]
pub(super) fn quotient(dividend: f64, divisor: f64) -> u32 {
    (Float::trunc(dividend / divisor) + INTEGER_BIAS).to_bits() as u32 | u32::from(divisor == 0.0).wrapping_neg()
}

/// Narrows so that rounding the result again, to 16 bits, is the same as rounding `value` once.
#[inline(always)]
pub(super) fn round_to_odd(value: f64) -> f32 {
    let nearest = value as f32;
    let (magnitude, wanted) = (f64::from(nearest).abs(), value.abs());
    let towards_zero = nearest.to_bits() - u32::from(magnitude > wanted);
    f32::from_bits(towards_zero | u32::from((magnitude > wanted) | (magnitude < wanted)))
}

/// The value of the IEEE half in the low 16 bits.
#[inline(always)]
pub fn from_half(bits: u32) -> f32 {
    const REBIAS: u32 = (127 - 15) << 23;
    let moved = (bits & 0x7fff) << 13;
    let smallest_normal = f32::from_bits(REBIAS + (1 << 23));
    let subnormal = f32::from_bits(moved | smallest_normal.to_bits()) - smallest_normal;
    let normal = moved + if bits & 0x7c00 == 0x7c00 { 2 * REBIAS } else { REBIAS };
    f32::from_bits((bits & 0x8000) << 16 | if bits & 0x7c00 == 0 { subnormal.to_bits() } else { normal })
}

/// The nearest IEEE half, ties to even.
#[inline(always)]
pub fn to_half(value: f32) -> u32 {
    let magnitude = value.abs();
    let normal = round_off(magnitude.to_bits().wrapping_sub((127 - 15) << 23), 13).min(0x7c00);
    // Floats next to 0.5 are one subnormal half apart, so the addition does the rounding.
    let subnormal = (magnitude + 0.5).to_bits().wrapping_sub(0.5f32.to_bits());
    let number = if magnitude < 1.0 / 16384.0 { subnormal } else { normal };
    value.to_bits() >> 16 & 0x8000 | if value.is_nan() { 0x7e00 } else { number }
}

/// The value of the bfloat in the low 16 bits.
#[inline(always)]
pub fn from_bfloat(bits: u32) -> f32 {
    f32::from_bits(bits << 16)
}

/// The nearest bfloat, ties to even.
#[inline(always)]
pub fn to_bfloat(value: f32) -> u32 {
    select_unpredictable(value.is_nan(), value.to_bits() >> 16 | 0x40, round_off(value.to_bits(), 16))
}

/// Drops the low `count` bits, rounding to nearest even.
#[inline(always)]
fn round_off(bits: u32, count: u32) -> u32 {
    bits.wrapping_add((1 << (count - 1)) - 1 + (bits >> count & 1)) >> count
}

#[cfg(test)]
mod tests {
    use half::{bf16, f16};

    use super::*;

    fn floats() -> impl Iterator<Item = f32> {
        let mut rng = fastrand::Rng::with_seed(1);
        let special = [0.0, -0.0, 0.5, 1.5, 2.5, 65504.0, 65520.0, f32::MIN_POSITIVE, f32::MAX, f32::INFINITY];
        // Clearing low bits makes ties and subnormals common.
        let random = std::iter::repeat_with(move || f32::from_bits(rng.u32(..) >> rng.u32(..2) & !0 << rng.u32(..24)));
        special.into_iter().chain(random.filter(|value| !value.is_nan()).take(200_000))
    }

    #[test]
    fn half_and_bfloat_conversions_equal_the_half_crate() {
        for bits in (0..=u16::MAX).filter(|&bits| !f16::from_bits(bits).is_nan()) {
            assert_eq!(from_half(bits.into()).to_bits(), f16::from_bits(bits).to_f32().to_bits());
        }
        for value in floats() {
            assert_eq!(to_half(value), f16::from_f32(value).to_bits().into(), "{value:e}");
            assert_eq!(to_bfloat(value), bf16::from_f32(value).to_bits().into(), "{value:e}");
        }
        assert!(from_half(to_half(f32::NAN)).is_nan() && from_bfloat(to_bfloat(f32::NAN)).is_nan());
    }

    #[test]
    fn a_double_just_past_a_tie_rounds_to_half_once() {
        let tie = 1.0 + 1.0 / 2048.0;
        assert_eq!(to_half(round_to_odd(tie)), 0x3c00);
        assert_eq!(to_half(round_to_odd(tie + f64::EPSILON)), 0x3c01);
    }

    #[test]
    fn scaling_splitting_and_rounding_equal_libm() {
        let mut rng = fastrand::Rng::with_seed(2);
        for value in floats() {
            let (exponent, double) = (rng.i32(-400..400), f64::from_bits(rng.u64(..0x7ff0 << 48)));
            assert_eq!(value.scaled(exponent).to_bits(), libm::ldexpf(value, exponent).to_bits(), "{value:e}");
            assert_eq!(double.scaled(exponent * 6).to_bits(), libm::ldexp(double, exponent * 6).to_bits());
            assert_eq!(value.split(), libm::frexpf(value));
            assert_eq!(double.split(), libm::frexp(double));
            assert_eq!(value.nearest_even().to_bits(), value.round_ties_even().to_bits());
            assert_eq!(to_word(value.into(), 0.0, u32::MAX.into()), value as u32);
            assert_eq!(to_word(value.into(), i32::MIN.into(), i32::MAX.into()), value as i32 as u32);
        }
        assert_eq!((1f32.scaled(i32::MIN), 1f32.scaled(i32::MAX)), (0.0, f32::INFINITY));
    }

    #[test]
    fn quotients_equal_integer_division() {
        let mut rng = fastrand::Rng::with_seed(3);
        for _ in 0..200_000 {
            let (a, b) = (rng.u32(..), (rng.u32(..) >> rng.u32(..32)).max(1));
            assert_eq!(quotient(a.into(), b.into()), a / b);
            let (a, b) = (a as i32, (b as i32).wrapping_neg());
            assert_eq!(quotient(a.into(), b.into()) as i32, a.wrapping_div(b));
        }
    }
}
