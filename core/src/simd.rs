//! Choosing the host's vector instructions at run time.
//!
//! Lane loops are plain Rust over [`CHUNK_LANES`] lanes. They are inlined into one function per SIMD level,
//! where the compiler vectorises them.

use bytemuck::Pod;
pub use fearless_simd::Level;
use fearless_simd::prelude::*;
use fearless_simd::{mask32x16, mask64x8, u32x16, u64x8};

use crate::kernel::CHUNK_LANES;

/// Whether the target may have vector instructions. Without them, the shortcuts that are built on them only cost
/// flash, and are left out.
pub(crate) const HAS_VECTORS: bool = cfg!(all(
    any(target_arch = "x86_64", target_arch = "aarch64", target_feature = "simd128"),
    target_endian = "little"
));

/// Evaluates `$body` with `$simd` bound to the token of `$level`. Levels below AVX2 and NEON share the
/// portable code, which keeps the build short.
macro_rules! with_simd {
    ($level:expr, $simd:ident => $body:expr) => {
        match $level {
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Level::Avx512($simd) => $body,
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Level::Avx2($simd) => $body,
            #[cfg(target_arch = "aarch64")]
            $crate::simd::Level::Neon($simd) => $body,
            _ => {
                let $simd = fearless_simd::Fallback::new();
                $body
            }
        }
    };
}
pub(crate) use with_simd;

/// One bit for each lane that is not zero.
#[inline(always)]
pub(crate) fn nonzero_lanes<S: Simd>(simd: S, lanes: [u32; CHUNK_LANES]) -> u16 {
    !u32x16::simd_from(simd, lanes).simd_eq(0).to_bitmask() as u16
}

/// One bit for each of 64 booleans.
#[inline(always)]
pub(crate) fn true_lanes<S: Simd>(simd: S, [a, b, c, d]: [[u32; CHUNK_LANES]; 4]) -> u64 {
    let low = simd.narrow_u32x16(u32x16::simd_from(simd, a), u32x16::simd_from(simd, b));
    let high = simd.narrow_u32x16(u32x16::simd_from(simd, c), u32x16::simd_from(simd, d));
    simd.narrow_u16x32(low, high).simd_ne(0).to_bitmask()
}

/// One bit for each of `lanes` that is `value`.
#[inline(always)]
pub(crate) fn equal_lanes<S: Simd>(simd: S, lanes: &[u64; 64], value: u64) -> u64 {
    let mut mask = 0;
    for (first, &eight) in (0..).step_by(8).zip(lanes.as_chunks().0) {
        mask |= u64x8::simd_from(simd, eight).simd_eq(value).to_bitmask() << first;
    }
    mask
}

/// `new` in the lanes whose bit of `mask` is set, and `old` in the rest.
#[inline(always)]
pub(crate) fn blend<S: Simd, T: Pod>(
    simd: S,
    mask: u16,
    mut new: [T; CHUNK_LANES],
    old: [T; CHUNK_LANES],
) -> [T; CHUNK_LANES] {
    macro_rules! select {
        ($vector:ident, $mask:ident, [$lane:ty; $lanes:literal]) => {
            for first in (0..CHUNK_LANES).step_by($lanes) {
                let [a, b]: [[$lane; $lanes]; 2] = [&new, &old]
                    .map(|lanes| bytemuck::pod_read_unaligned(bytemuck::cast_slice(&lanes[first..][..$lanes])));
                let chosen = $mask::from_bitmask(simd, (mask >> first).into())
                    .select($vector::simd_from(simd, a), $vector::simd_from(simd, b));
                bytemuck::cast_slice_mut::<T, u8>(&mut new[first..][..$lanes])
                    .copy_from_slice(bytemuck::bytes_of(&*chosen));
            }
        };
    }
    match size_of::<T>() {
        4 => select!(u32x16, mask32x16, [u32; 16]),
        8 => select!(u64x8, mask64x8, [u64; 8]),
        _ => (0..CHUNK_LANES).filter(|lane| mask >> lane & 1 == 0).for_each(|lane| new[lane] = old[lane]),
    }
    new
}

/// Calls `body` as a function of its own. That keeps a hot loop's values in registers, and its code out of every
/// copy of the interpreter.
#[inline(always)]
pub(crate) fn apart<S: Simd, R>(simd: S, mut body: impl FnMut() -> R) -> R {
    // By reference, since copying what a closure has just captured stalls on those stores.
    #[inline(never)]
    #[allow(clippy::redundant_closure, reason = "only a closure of our own can be forced inline")]
    fn call<S: Simd, R>(simd: S, body: &mut impl FnMut() -> R) -> R {
        simd.vectorize(
            #[inline(always)]
            move || body(),
        )
    }
    call(simd, &mut body)
}
