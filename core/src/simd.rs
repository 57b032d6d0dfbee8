//! Choosing the host's vector instructions at run time.
//!
//! Lane loops are plain Rust over [`CHUNK_LANES`] lanes. They are inlined into one function per SIMD level,
//! where the compiler vectorises them.

pub use fearless_simd::Level;
use fearless_simd::prelude::*;
use fearless_simd::{mask32x16, u32x16};

use crate::kernel::CHUNK_LANES;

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

/// All ones in the lanes whose bit is set, and zero elsewhere.
#[inline(always)]
pub(crate) fn lane_mask<S: Simd>(simd: S, bits: u16) -> [i32; CHUNK_LANES] {
    mask32x16::from_bitmask(simd, bits.into()).into()
}
