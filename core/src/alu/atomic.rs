//! The atomic ALU that LDS, GDS and global memory share.

#![allow(missing_docs, reason = "the operations and types of LLVM's `atomicrmw` and `cmpxchg`")]

use bytemuck::CheckedBitPattern;

use super::float::{self, Real};

/// What an atomic read-modify-write does to the old value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, CheckedBitPattern)]
#[repr(u8)]
pub enum AtomicOp {
    Exchange,
    CompareExchange,
    Add,
    Sub,
    And,
    Nand,
    Or,
    Xor,
    SMin,
    SMax,
    UMin,
    UMax,
    IncrementWrap,
    DecrementWrap,
    SubIfNoBorrow,
    SubSaturating,
    /// Acts on each element, if several are packed into the value.
    Float(FloatOp, FloatFormat),
}

/// The floating-point read-modify-writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, CheckedBitPattern)]
#[repr(u8)]
pub enum FloatOp {
    Add,
    Sub,
    Min,
    Max,
    Minimum,
    Maximum,
}

/// The floating-point formats that the hardware has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, CheckedBitPattern)]
#[repr(u8)]
pub enum FloatFormat {
    Half,
    BFloat,
    Float,
    Double,
}

impl AtomicOp {
    /// The new value of `size` bytes that held `old`. Values are zero-extended, and only a compare-exchange
    /// looks at `expected`.
    #[inline(always)]
    pub fn apply(self, size: u8, old: u64, operand: u64, expected: u64) -> u64 {
        let spare = 64 - 8 * u32::from(size);
        let less = |a: u64, b: u64| ((a << spare) as i64) < (b << spare) as i64;
        let new = match self {
            Self::Exchange => operand,
            Self::CompareExchange if old == expected => operand,
            Self::CompareExchange => old,
            Self::Add => old.wrapping_add(operand),
            Self::Sub => old.wrapping_sub(operand),
            Self::And => old & operand,
            Self::Nand => !(old & operand),
            Self::Or => old | operand,
            Self::Xor => old ^ operand,
            Self::SMin if less(operand, old) => operand,
            Self::SMax if less(old, operand) => operand,
            Self::SMin | Self::SMax => old,
            Self::UMin => old.min(operand),
            Self::UMax => old.max(operand),
            Self::IncrementWrap if old >= operand => 0,
            Self::IncrementWrap => old + 1,
            Self::DecrementWrap if old == 0 || old > operand => operand,
            Self::DecrementWrap => old - 1,
            Self::SubIfNoBorrow => old.checked_sub(operand).unwrap_or(old),
            Self::SubSaturating => old.saturating_sub(operand),
            Self::Float(op, format) => format.apply_packed(op, 64 - spare, old, operand),
        };
        new << spare >> spare
    }
}

impl FloatOp {
    #[inline(always)]
    fn apply<F: Real + num_traits::Float>(self, old: F, operand: F) -> F {
        match self {
            Self::Add => old + operand,
            Self::Sub => old - operand,
            Self::Min => old.min_number(operand),
            Self::Max => old.max_number(operand),
            Self::Minimum => old.min_or_nan(operand),
            Self::Maximum => old.max_or_nan(operand),
        }
    }
}

impl FloatFormat {
    /// The width of the format.
    pub const fn bits(self) -> u32 {
        match self {
            Self::Half | Self::BFloat => 16,
            Self::Float => 32,
            Self::Double => 64,
        }
    }

    fn apply_packed(self, op: FloatOp, bits: u32, old: u64, operand: u64) -> u64 {
        (0..bits).step_by(self.bits() as usize).fold(0, |packed, shift| {
            let (a, b) = ((old >> shift) as u32, (operand >> shift) as u32);
            let element = match self {
                Self::Half => float::to_half(op.apply(float::from_half(a), float::from_half(b))).into(),
                Self::BFloat => float::to_bfloat(op.apply(float::from_bfloat(a), float::from_bfloat(b))).into(),
                Self::Float => op.apply(f32::from_bits(a), f32::from_bits(b)).to_bits().into(),
                Self::Double => op.apply(f64::from_bits(old), f64::from_bits(operand)).to_bits(),
            };
            packed | element << shift
        })
    }
}

#[cfg(test)]
mod tests {
    use super::AtomicOp::*;
    use super::*;

    #[test]
    fn increment_and_decrement_wrap_at_the_operand() {
        assert_eq!([0, 4, 5, 9].map(|old| IncrementWrap.apply(4, old, 5, 0)), [1, 5, 0, 0]);
        assert_eq!([0, 1, 5, 9].map(|old| DecrementWrap.apply(4, old, 5, 0)), [5, 0, 4, 5]);
    }

    #[test]
    fn narrow_values_wrap_and_keep_their_sign() {
        assert_eq!(Add.apply(1, 0xff, 2, 0), 1);
        assert_eq!(Nand.apply(2, 0xff00, 0x0ff0, 0), 0xf0ff);
        assert_eq!((SMin.apply(1, 0x80, 1, 0), SMin.apply(2, 0x80, 1, 0)), (0x80, 1));
        assert_eq!((SMax.apply(8, u64::MAX, 1, 0), UMax.apply(8, u64::MAX, 1, 0)), (1, u64::MAX));
    }

    #[test]
    fn packed_floats_change_element_by_element() {
        // (1, 2) + (0.5, -2) in halves; max of (1, NaN) and (2, 3) in bfloats.
        assert_eq!(Float(FloatOp::Add, FloatFormat::Half).apply(4, 0x4000_3c00, 0xc000_3800, 0), 0x0000_3e00);
        assert_eq!(Float(FloatOp::Max, FloatFormat::BFloat).apply(4, 0x7fc0_3f80, 0x4040_4000, 0), 0x4040_4000);
    }
}
