//! The functions that the hardware approximates.
//!
//! Each is a Taylor series in double precision, so a result is the correctly rounded float but for rare
//! near-ties: at least as good as the hardware, the same on every host, and open to the vectoriser.

use core::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E, TAU};

use super::float::{INTEGER_BIAS, Real};

/// Horner's rule, with the constant term first.
#[inline(always)]
fn polynomial<const N: usize>(x: f64, coefficients: [f64; N]) -> f64 {
    let mut sum = coefficients[N - 1];
    for term in (0..N - 1).rev() {
        sum = sum * x + coefficients[term];
    }
    sum
}

/// `scale^n / n!` for n = `first`, `first + step`, and so on.
const fn taylor<const N: usize>(scale: f64, first: usize, step: usize) -> [f64; N] {
    let (mut coefficients, mut term, mut n) = ([0.0; N], 1.0, 0);
    while n < first + N * step {
        if n >= first && (n - first).is_multiple_of(step) {
            coefficients[(n - first) / step] = term;
        }
        n += 1;
        term *= scale / n as f64;
    }
    coefficients
}

#[inline(always)]
pub(super) fn exp2(x: f64) -> f32 {
    // Beyond these bounds the float is zero or infinite. Both comparisons let a NaN through.
    let raised = if x < -160.0 { -160.0 } else { x };
    let x = if raised > 130.0 { 130.0 } else { raised };
    let biased = x + INTEGER_BIAS;
    let power = f64::from_bits(biased.to_bits().wrapping_add(1023) << 52);
    (polynomial(x - (biased - INTEGER_BIAS), const { taylor::<9>(LN_2, 0, 1) }) * power) as f32
}

#[inline(always)]
pub(super) fn log2(value: f32) -> f64 {
    // value = mantissa * 2^exponent, with the mantissa within a factor of the root of 2 from 1.
    let bits = f64::from(value).to_bits();
    let exponent = (bits.wrapping_sub(FRAC_1_SQRT_2.to_bits()) >> 32) as i32 >> 20;
    let mantissa = f64::from_bits(bits.wrapping_sub((exponent as u64) << 52));
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let atanh = ratio * polynomial(ratio * ratio, [1.0, 1.0 / 3.0, 1.0 / 5.0, 1.0 / 7.0, 1.0 / 9.0, 1.0 / 11.0]);
    let finite = f64::from(exponent) + 2.0 * LOG2_E * atanh;
    let positive = if value == f32::INFINITY { f64::INFINITY } else { finite };
    let not_positive = if value == 0.0 { f64::NEG_INFINITY } else { f64::NAN };
    if value > 0.0 { positive } else { not_positive }
}

#[inline(always)]
pub(super) fn sin_turns(turns: f64, phase: f64) -> f32 {
    let within_turn = |turns: f64| turns - turns.nearest_even();
    let angle = within_turn(within_turn(turns) + phase);
    let mirrored = if angle.abs() > 0.25 { 0.5f64.copysign(angle) - angle } else { angle };
    (mirrored * polynomial(-mirrored * mirrored, const { taylor::<8>(TAU, 1, 2) })) as f32
}

/// The binary digits of 2/π after the point.
const TWO_OVER_PI: [u64; 19] = [
    0xa2f9836e4e441529,
    0xfc2757d1f534ddc0,
    0xdb6295993c439041,
    0xfe5163abdebbc561,
    0xb7246e3a424dd2e0,
    0x06492eea09d1921c,
    0xfe1deb1cb129a73e,
    0xe88235f52ebb4484,
    0xe99c7026b45f7e41,
    0x3991d639835339f4,
    0x9c845f8bbdf9283b,
    0x1ff897ffde05980f,
    0xef2f118b5a0a6d1f,
    0x6d367ecf27cb09b7,
    0x4f463f669e5fea2d,
    0x7527bac7ebe5f17b,
    0x3d0739f78a5292ea,
    0x6bfb5fb11f8d5d08,
    0x56033046fc7b6bab,
];

/// `v_trig_preop_f64`: the `segment`th run of 53 digits of 2/π among those that matter for reducing `angle`.
pub(super) fn two_over_pi_segment(angle: f64, segment: u32) -> f64 {
    const DIGITS: u32 = 1201;
    let exponent = (angle.to_bits() >> 52) as u32 & 0x7ff;
    let skipped = segment % 32 * 53 + exponent.saturating_sub(1077);
    let word = |index: u32| TWO_OVER_PI.get(index as usize).map_or(0, |&word| u128::from(word));
    let digits = ((word(skipped / 64) << 64 | word(skipped / 64 + 1)) << (skipped % 64) >> 75) as u64;
    let past_table = (skipped + 53).saturating_sub(DIGITS).min(53);
    let boost = if exponent >= 1968 { 128 } else { 0 };
    ((digits >> past_table << past_table) as f64).scaled(boost - 53 - skipped as i32)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_close(got: f32, want: f64, input: f32) {
        let want = want as f32;
        let close = got.to_bits().abs_diff(want.to_bits()) <= 1 || got.is_nan() && want.is_nan();
        assert!(close, "{input:e}: got {got:e}, want {want:e}");
    }

    #[test]
    fn results_are_within_one_unit_of_libm() {
        let mut rng = fastrand::Rng::with_seed(1);
        let special = [0.0, 1.0, -1.0, 128.0, -149.0, 1e-45, f32::INFINITY, f32::NEG_INFINITY, f32::NAN];
        let random = (0..100_000).flat_map(|_| [f32::from_bits(rng.u32(..)), rng.f32() * 300.0 - 160.0]);
        for x in special.into_iter().chain(random) {
            assert_close(exp2(x.into()), libm::exp2(x.into()), x);
            assert_close(log2(x) as f32, libm::log2(x.into()), x);
            if x.abs() < 200.0 {
                assert_close(sin_turns(f64::from(x) / TAU, 0.0), libm::sin(x.into()), x);
                assert_close(sin_turns(f64::from(x) / TAU, 0.25), libm::cos(x.into()), x);
            }
        }
    }

    #[test]
    fn powers_of_two_are_exact() {
        for n in -149..128 {
            assert_eq!(exp2(n.into()), libm::ldexpf(1.0, n));
            assert_eq!(log2(libm::ldexpf(1.0, n)), f64::from(n));
        }
    }

    #[test]
    fn segments_of_two_over_pi_add_up() {
        assert_eq!(two_over_pi_segment(1.0, 0) + two_over_pi_segment(1.0, 1), core::f64::consts::FRAC_2_PI);
    }
}
