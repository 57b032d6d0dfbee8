//! What each ALU operation means. Adding one is a row here and a use in the front end. Images name an operation
//! by its place in the table, so a new one goes last.

use num_traits::Float;

use super::define::{Lane, Signature, at_width, operations, over_lanes};
use super::float::{self, Real};
use super::transcendental;
use crate::kernel::{CHUNK_LANES, Reg, Width};
use crate::simd::HAS_VECTORS;
use crate::wave::{Fixed, Lanes};

operations! {
    simd both {
        Copy(a: U) -> U = a;
        Select(condition: bool, a: U, b: U) -> U = if condition { a } else { b };

        Add(a: U, b: U) -> U = a.wrapping_add(b);
        Sub(a: U, b: U) -> U = a.wrapping_sub(b);
        Mul(a: U, b: U) -> U = a.wrapping_mul(b);
        And(a: U, b: U) -> U = a & b;
        Or(a: U, b: U) -> U = a | b;
        Xor(a: U, b: U) -> U = a ^ b;
        Shl(a: U, by: U) -> U = a << (by % U::BITS as U);
        LShr(a: U, by: U) -> U = a >> (by % U::BITS as U);
        AShr(a: I, by: U) -> I = a >> (by % U::BITS as U);
        FunnelLeft(high: U, low: U, by: U) -> U = high << (by % U::BITS as U) | low >> 1 >> (!by % U::BITS as U);
        FunnelRight(high: U, low: U, by: U) -> U = high << 1 << (!by % U::BITS as U) | low >> (by % U::BITS as U);
        UMin(a: U, b: U) -> U = a.min(b);
        UMax(a: U, b: U) -> U = a.max(b);
        SMin(a: I, b: I) -> I = a.min(b);
        SMax(a: I, b: I) -> I = a.max(b);
        CountOnes(a: U) -> U = a.count_ones() as U;
        LeadingZeros(a: U) -> U = a.leading_zeros() as U;
        TrailingZeros(a: U) -> U = a.trailing_zeros() as U;
        ReverseBits(a: U) -> U = a.reverse_bits();
        SwapBytes(a: U) -> U = a.swap_bytes();

        Eq(a: U, b: U) -> bool = a == b;
        Ne(a: U, b: U) -> bool = a != b;
        ULt(a: U, b: U) -> bool = a < b;
        ULe(a: U, b: U) -> bool = a <= b;
        SLt(a: I, b: I) -> bool = a < b;
        SLe(a: I, b: I) -> bool = a <= b;

        FAdd(a: F, b: F) -> F = a + b;
        FSub(a: F, b: F) -> F = a - b;
        FMul(a: F, b: F) -> F = a * b;
        FDiv(a: F, b: F) -> F = a / b;
        FMulAdd(a: F, b: F, c: F) -> F = Float::mul_add(a, b, c);
        FMulSub(a: F, b: F, c: F) -> F = Float::mul_add(a, b, -c);
        FNegMulAdd(a: F, b: F, c: F) -> F = Float::mul_add(-a, b, c);
        FSqrt(a: F) -> F = Float::sqrt(a);
        FMin(a: F, b: F) -> F = a.min_number(b);
        FMax(a: F, b: F) -> F = a.max_number(b);
        FMinimum(a: F, b: F) -> F = a.min_or_nan(b);
        FMaximum(a: F, b: F) -> F = a.max_or_nan(b);
        Floor(a: F) -> F = Float::floor(a);
        Ceil(a: F) -> F = Float::ceil(a);
        Trunc(a: F) -> F = Float::trunc(a);
        Round(a: F) -> F = Float::round(a);
        RoundEven(a: F) -> F = a.nearest_even();
        Ldexp(a: F, exponent: i32) -> F = a.scaled(exponent);
        FrexpMantissa(a: F) -> F = a.split().0;
        FrexpExponent(a: F) -> i32 = a.split().1;

        FEq(a: F, b: F) -> bool = a == b;
        FLt(a: F, b: F) -> bool = a < b;
        FLe(a: F, b: F) -> bool = a <= b;
        FOrderedNe(a: F, b: F) -> bool = (a < b) | (b < a);
        FUnordered(a: F, b: F) -> bool = a.is_nan() | b.is_nan();
        FUnorderedNe(a: F, b: F) -> bool = a != b;
        FUnorderedLt(a: F, b: F) -> bool = (a < b) | a.is_nan() | b.is_nan();
        FUnorderedLe(a: F, b: F) -> bool = (a <= b) | a.is_nan() | b.is_nan();

        // Common pairs of operations.
        MulAdd(a: U, b: U, c: U) -> U = a.wrapping_mul(b).wrapping_add(c);
        AddThree(a: U, b: U, c: U) -> U = a.wrapping_add(b).wrapping_add(c);
        ShlAdd(a: U, by: U, c: U) -> U = (a << (by % U::BITS as U)).wrapping_add(c);
        AddAnd(a: U, b: U, c: U) -> U = a.wrapping_add(b) & c;
        ShlOr(a: U, by: U, c: U) -> U = a << (by % U::BITS as U) | c;
        ShlXor(a: U, by: U, c: U) -> U = a << (by % U::BITS as U) ^ c;
        LShrXor(a: U, by: U, c: U) -> U = a >> (by % U::BITS as U) ^ c;
        LShrAnd(a: U, by: U, c: U) -> U = a >> (by % U::BITS as U) & c;
        AndEq(a: U, b: U, c: U) -> bool = a & b == c;
        AndNe(a: U, b: U, c: U) -> bool = a & b != c;
        SClamp(a: I, least: I, most: I) -> I = a.max(least).min(most);
        FOverSqrt(a: F, dividend: F) -> F = dividend / Float::sqrt(a);

        FromI32(a: i32) -> F = a as F;
        FromU32(a: u32) -> F = a as F;
        FromI64(a: i64) -> F = a as F;
        FromU64(a: u64) -> F = a as F;
        ToI32(a: F) -> u32 = float::to_word(a as f64, i32::MIN.into(), i32::MAX.into());
        ToU32(a: F) -> u32 = float::to_word(a as f64, 0.0, u32::MAX.into());
    }

    simd fixed {
        ZeroExtend(a: u32) -> u64 = a.into();
        SignExtend(a: i32) -> i64 = a.into();
        Low(a: u64) -> u32 = a as u32;
        High(a: u64) -> u32 = (a >> 32) as u32;
        Pair(low: u32, high: u32) -> u64 = u64::from(high) << 32 | u64::from(low);
        /// Fills the top `spare` bits with the sign of the rest.
        SpreadSign(a: i32, spare: u32) -> i32 = a << (spare % 32) >> (spare % 32);
        UMulWide(a: u32, b: u32) -> u64 = u64::from(a) * u64::from(b);
        SMulWide(a: i32, b: i32) -> i64 = i64::from(a) * i64::from(b);
        UDiv32(a: u32, b: u32) -> u32 = float::quotient(a.into(), b.into());
        SDiv32(a: i32, b: i32) -> u32 = float::quotient(a.into(), b.into());
        URem32(a: u32, b: u32) -> u32 = a.wrapping_sub(float::quotient(a.into(), b.into()).wrapping_mul(b));
        SRem32(a: i32, b: i32) -> i32 = a.wrapping_sub((float::quotient(a.into(), b.into()) as i32).wrapping_mul(b));

        /// Makes a subnormal float a zero of the same sign.
        FlushSubnormal(a: u32) -> u32 = if a & 0x7f80_0000 == 0 { a & 0x8000_0000 } else { a };
        FloatToDouble(a: f32) -> f64 = a.into();
        DoubleToFloat(a: f64) -> f32 = a as f32;
        DoubleToOddFloat(a: f64) -> f32 = float::round_to_odd(a);
        HalfToFloat(a: u32) -> f32 = float::from_half(a);
        FloatToHalf(a: f32) -> u32 = float::to_half(a);
        FloatToBFloat(a: f32) -> u32 = float::to_bfloat(a);
        /// With `scale` = log2(b), this is b to the power `a`.
        Exp2Scaled(a: f32, scale: f64) -> f32 = transcendental::exp2(f64::from(a) * scale);
        /// With `scale` = 1 / log2(b), this is the logarithm to base b.
        Log2Scaled(a: f32, scale: f64) -> f32 = (transcendental::log2(a) * scale) as f32;
        /// The sine of `a * scale + phase` whole turns.
        SinTurns(a: f32, scale: f64, phase: f64) -> f32 = transcendental::sin_turns(f64::from(a) * scale, phase);
    }

    serial both {
        FRem(a: F, b: F) -> F = a % b;
        ToI64(a: F) -> i64 = a as i64;
        ToU64(a: F) -> u64 = a as u64;
        Pow(a: F, b: F) -> F = libm::pow(a as f64, b as f64) as F;
    }

    serial fixed {
        UDiv64(a: u64, b: u64) -> u64 = a.checked_div(b).unwrap_or(u64::MAX);
        SDiv64(a: i64, b: i64) -> i64 = if b == 0 { -1 } else { a.wrapping_div(b) };
    }

    simd fixed {
        UMulHigh64(a: u64, b: u64) -> u64 = high_product(a, b);
    }

    serial fixed {
        TrigPreop(a: f64, segment: u32) -> f64 = transcendental::two_over_pi_segment(a, segment);
    }
}

/// The high half of a 128-bit product, from the 32-bit products that vector instructions have.
#[inline(always)]
fn high_product(a: u64, b: u64) -> u64 {
    let [(a_low, a_high), (b_low, b_high)] = [(a & 0xffff_ffff, a >> 32), (b & 0xffff_ffff, b >> 32)];
    let middle = a_high * b_low + ((a_low * b_low) >> 32);
    a_high * b_high + (middle >> 32) + ((a_low * b_high + (middle & 0xffff_ffff)) >> 32)
}
