//! The bits of integer and floating-point literals.

use super::MAX_INTEGER_BITS;
use super::lexer::decimal;
use crate::ir::{FloatKind, Value};

/// An integer literal, wrapped to `bits` as LLVM wraps it.
pub fn integer(word: &[u8], bits: u32) -> Option<Value> {
    let (negative, radix, digits) = match word {
        b"true" if bits == 1 => return Some(Value::Bits(1)),
        b"false" if bits == 1 => return Some(Value::Bits(0)),
        [b'u' | b's', b'0', b'x', digits @ ..] => (false, 16, digits),
        [b'-', digits @ ..] => (true, 10, digits),
        _ => (false, 10, word),
    };
    let top_mask = u64::MAX >> (bits.wrapping_neg() % 64);
    if let (..=64, 10, Some(magnitude)) = (bits, radix, decimal(digits)) {
        return Some(Value::Bits(if negative { magnitude.wrapping_neg() } else { magnitude } & top_mask));
    }
    if digits.is_empty() || digits.len() > MAX_INTEGER_BITS as usize {
        return None;
    }
    let mut words = vec![0_u64; bits.div_ceil(64) as usize];
    for &digit in digits {
        multiply_add(&mut words, radix, char::from(digit).to_digit(radix)?);
    }
    if negative {
        words.iter_mut().for_each(|word| *word = !*word);
        multiply_add(&mut words, 1, 1);
    }
    if word[0] == b's' {
        extend_highest_one(&mut words);
    }
    *words.last_mut()? &= top_mask;
    Some(if bits <= 64 { Value::Bits(words[0]) } else { Value::WideBits(words.into()) })
}

fn multiply_add(words: &mut [u64], factor: u32, addend: u32) {
    let mut carry = u64::from(addend);
    for word in words {
        (*word, carry) = word.carrying_mul(factor.into(), carry);
    }
}

/// LLVM takes the highest set bit of an `s0x` literal for its sign.
fn extend_highest_one(words: &mut [u64]) {
    if let Some(top) = words.iter().rposition(|&word| word != 0) {
        words[top] |= u64::MAX << words[top].ilog2();
        words[top + 1..].fill(u64::MAX);
    }
}

pub fn hexadecimal(digits: &[u8]) -> Option<u64> {
    u64::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
}

fn fraction_bits(kind: FloatKind) -> u32 {
    match kind {
        FloatKind::Half => 10,
        FloatKind::BFloat => 7,
        FloatKind::Float => 23,
        FloatKind::Double => 52,
    }
}

/// An infinity if `fraction` is zero, and otherwise a NaN.
fn non_finite(kind: FloatKind, negative: bool, fraction: u64) -> u64 {
    let sign = 1 << (kind.bits() - 1);
    (if negative { sign } else { 0 }) | (sign - (1 << fraction_bits(kind))) | fraction
}

/// A floating-point literal. `payload` is the number in `+nan(0x1)`.
pub fn float(word: &[u8], payload: Option<u64>, kind: FloatKind) -> Option<u64> {
    let raw = |digits| hexadecimal(digits).filter(|bits| bits.unbounded_shr(kind.bits()) == 0);
    let quiet = 1 << (fraction_bits(kind) - 1);
    let negative = word.starts_with(b"-");
    let unsigned = word.strip_prefix(b"-").or(word.strip_prefix(b"+")).unwrap_or(word);
    match (unsigned, payload) {
        (b"nan", Some(payload)) if payload < quiet => Some(non_finite(kind, negative, quiet | payload)),
        (b"snan", Some(payload @ 1..)) if payload < quiet => Some(non_finite(kind, negative, payload)),
        (_, Some(_)) => None,
        (b"inf", _) => Some(non_finite(kind, negative, 0)),
        (b"qnan", _) => Some(non_finite(kind, negative, quiet)),
        _ => match word {
            [b'f', b'0', b'x', digits @ ..] => raw(digits),
            [b'0', b'x', b'H', digits @ ..] if kind == FloatKind::Half => raw(digits),
            [b'0', b'x', b'R', digits @ ..] if kind == FloatKind::BFloat => raw(digits),
            [b'0', b'x', digits @ ..] => exactly(f64::from_bits(hexadecimal(digits)?), kind),
            _ if !word.contains(&b'.') => None,
            _ if kind == FloatKind::Float => Some(str::from_utf8(word).ok()?.parse::<f32>().ok()?.to_bits().into()),
            _ => Some(nearest(str::from_utf8(word).ok()?.parse().ok()?, kind).0),
        },
    }
}

/// The bits and the value of the number of `kind` that is nearest to `value`.
fn nearest(value: f64, kind: FloatKind) -> (u64, f64) {
    match kind {
        FloatKind::Half => (half::f16::from_f64(value).to_bits().into(), half::f16::from_f64(value).into()),
        FloatKind::BFloat => (half::bf16::from_f64(value).to_bits().into(), half::bf16::from_f64(value).into()),
        FloatKind::Float => ((value as f32).to_bits().into(), (value as f32).into()),
        FloatKind::Double => (value.to_bits(), value),
    }
}

/// `0x...` spells a double whatever the type is, so one that the type cannot hold is a mistake.
fn exactly(value: f64, kind: FloatKind) -> Option<u64> {
    if value.is_nan() {
        // By hand, as the host's conversion would quieten a signalling NaN.
        let (fraction, dropped) = (value.to_bits() & ((1 << 52) - 1), 52 - fraction_bits(kind));
        let bits = non_finite(kind, value.is_sign_negative(), fraction >> dropped);
        return (fraction.trailing_zeros() >= dropped).then_some(bits);
    }
    let (bits, rounded) = nearest(value, kind);
    (rounded == value).then_some(bits)
}
