//! The types of numbers that a launch can give, and their little-endian bytes.

use std::fmt::{self, Display};
use std::str::FromStr;

use half::{bf16, f16};
use wavetank_frontend::ir::FloatKind;

use crate::sim::little_endian;
use crate::{Error, Result};

/// A type of number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    /// One byte that is 0 or 1.
    Bool,
    /// A signed integer of so many bytes.
    Signed(u8),
    /// An unsigned integer of so many bytes.
    Unsigned(u8),
    /// A floating-point number.
    Float(FloatKind),
}

/// Each type with its name here, in OpenCL C and in NumPy. NumPy has no bfloat16, and stores it as two opaque bytes.
const NAMES: [(Scalar, [&str; 3]); 13] = [
    (Scalar::Bool, ["bool", "bool", "b1"]),
    (Scalar::Signed(1), ["i8", "char", "i1"]),
    (Scalar::Signed(2), ["i16", "short", "i2"]),
    (Scalar::Signed(4), ["i32", "int", "i4"]),
    (Scalar::Signed(8), ["i64", "long", "i8"]),
    (Scalar::Unsigned(1), ["u8", "uchar", "u1"]),
    (Scalar::Unsigned(2), ["u16", "ushort", "u2"]),
    (Scalar::Unsigned(4), ["u32", "uint", "u4"]),
    (Scalar::Unsigned(8), ["u64", "ulong", "u8"]),
    (Scalar::Float(FloatKind::Half), ["f16", "half", "f2"]),
    (Scalar::Float(FloatKind::BFloat), ["bf16", "__bf16", "V2"]),
    (Scalar::Float(FloatKind::Float), ["f32", "float", "f4"]),
    (Scalar::Float(FloatKind::Double), ["f64", "double", "f8"]),
];

/// The columns of [`NAMES`].
#[derive(Clone, Copy)]
pub(super) enum Naming {
    Ours,
    OpenCl,
    NumPy,
}

impl Scalar {
    pub(super) fn named(name: &str, naming: Naming) -> Option<Self> {
        NAMES.iter().find(|(_, names)| names[naming as usize] == name).map(|&(scalar, _)| scalar)
    }

    pub(super) fn name(self, naming: Naming) -> &'static str {
        NAMES.iter().find(|&&(scalar, _)| scalar == self).map_or("bytes", |(_, names)| names[naming as usize])
    }

    /// Its size in bytes.
    pub fn size(self) -> usize {
        match self {
            Self::Bool => 1,
            Self::Signed(bytes) | Self::Unsigned(bytes) => bytes.into(),
            Self::Float(kind) => kind.bits() as usize / 8,
        }
    }

    /// Appends the bytes of the number that `text` spells, which must fit.
    pub(super) fn parse_into(self, text: &str, bytes: &mut Vec<u8>) -> Result<()> {
        let digits = text.trim().replace('_', "").to_lowercase();
        let bits = match (self, digits.as_str()) {
            (Self::Bool, "false" | "0") => Some(0),
            (Self::Bool, "true" | "1") => Some(1),
            (Self::Bool, _) => None,
            (Self::Float(kind), _) => parse_float(kind, &digits),
            _ => parse_integer(&digits).filter(|value| self.range().contains(value)).map(|value| value as u64),
        };
        let bits = bits.ok_or_else(|| {
            let expected = match self {
                Self::Bool => "true or false".into(),
                Self::Float(_) => "a number within its range, inf or nan".into(),
                _ => format!("a whole number from {} to {}", self.range().start(), self.range().end()),
            };
            Error::new(format!("`{}` is no {self}: expected {expected}", text.trim()))
        })?;
        bytes.extend(&bits.to_le_bytes()[..self.size()]);
        Ok(())
    }

    /// The number in `bytes`, if this is a floating-point type.
    pub fn float(self, bytes: &[u8]) -> Option<f64> {
        if let Self::Float(kind) = self { Some(float_value(kind, little_endian(bytes))) } else { None }
    }

    /// The number in `bytes`, in the fewest digits that read back as it.
    pub(crate) fn show(self, bytes: &[u8]) -> String {
        let bits = little_endian(bytes);
        let unused = 64 - 8 * self.size();
        match self {
            Self::Bool => (bits != 0).to_string(),
            Self::Signed(_) => ((bits << unused) as i64 >> unused).to_string(),
            Self::Unsigned(_) => bits.to_string(),
            Self::Float(FloatKind::Double) => format!("{:?}", f64::from_bits(bits)),
            Self::Float(kind) => format!("{:?}", float_value(kind, bits) as f32),
        }
    }

    fn range(self) -> std::ops::RangeInclusive<i128> {
        let values = 1_i128 << (8 * self.size());
        if matches!(self, Self::Signed(_)) { -values / 2..=values / 2 - 1 } else { 0..=values - 1 }
    }
}

impl FromStr for Scalar {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let lower = name.trim().to_lowercase();
        Self::named(&lower, Naming::Ours).ok_or_else(|| {
            let error = Error::new(format!("`{name}` is not a type"));
            match Self::named(&lower, Naming::OpenCl) {
                Some(scalar) => error.help(format!("did you mean `{scalar}`?")),
                None => error.help(format!("the types are {}", NAMES.map(|(_, names)| names[0]).join(", "))),
            }
        })
    }
}

impl Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name(Naming::Ours))
    }
}

/// A count, size or offset, in decimal or hexadecimal.
pub(super) fn parse_count<T: TryFrom<i128>>(text: &str) -> Result<T> {
    let value = parse_integer(&text.trim().replace('_', "").to_lowercase()).filter(|&value| value >= 0);
    let value = value.ok_or_else(|| Error::new(format!("expected a whole number, not `{}`", text.trim())))?;
    T::try_from(value).map_err(|_| Error::new(format!("{value} is too large")))
}

fn parse_integer(text: &str) -> Option<i128> {
    match text.split_once("0x") {
        Some((sign @ ("" | "-"), digits)) => i128::from_str_radix(&format!("{sign}{digits}"), 16).ok(),
        _ => text.parse().ok(),
    }
}

fn parse_float(kind: FloatKind, text: &str) -> Option<u64> {
    // Going through a double would round a float twice.
    let value = if kind == FloatKind::Float { text.parse::<f32>().ok()?.into() } else { text.parse().ok()? };
    let bits = float_bits(kind, value);
    (!float_value(kind, bits).is_infinite() || text.contains("inf")).then_some(bits)
}

fn float_bits(kind: FloatKind, value: f64) -> u64 {
    match kind {
        FloatKind::Half => f16::from_f64_const(value).to_bits().into(),
        FloatKind::BFloat => bf16::from_f64(value).to_bits().into(),
        FloatKind::Float => (value as f32).to_bits().into(),
        FloatKind::Double => value.to_bits(),
    }
}

fn float_value(kind: FloatKind, bits: u64) -> f64 {
    match kind {
        FloatKind::Half => f16::from_bits(bits as u16).into(),
        FloatKind::BFloat => bf16::from_bits(bits as u16).into(),
        FloatKind::Float => f32::from_bits(bits as u32).into(),
        FloatKind::Double => f64::from_bits(bits),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bytes(scalar: &str, text: &str) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        scalar.parse::<Scalar>()?.parse_into(text, &mut bytes).map(|()| bytes)
    }

    #[test]
    fn numbers_get_their_standard_encodings() {
        assert_eq!(bytes("f16", "1.5").unwrap(), [0x00, 0x3e]);
        assert_eq!(bytes("bf16", "-2").unwrap(), [0x00, 0xc0]);
        assert_eq!(bytes("F32", "-inf").unwrap(), f32::NEG_INFINITY.to_le_bytes());
        assert_eq!(bytes("i16", "-0x8000").unwrap(), i16::MIN.to_le_bytes());
        assert_eq!(bytes("u64", "18_446_744_073_709_551_615").unwrap(), [0xff; 8]);
        assert_eq!(bytes("bool", "True").unwrap(), [1]);
    }

    #[test]
    fn a_number_that_does_not_fit_is_refused() {
        for (scalar, text) in
            [("u8", "256"), ("u32", "-1"), ("i8", "128"), ("i32", "1.5"), ("f16", "1e5"), ("bool", "2")]
        {
            assert!(bytes(scalar, text).is_err(), "{scalar}:{text}");
        }
    }

    #[test]
    fn what_is_shown_reads_back_as_the_same_bits() {
        let mut random = fastrand::Rng::with_seed(1);
        for (scalar, [name, ..]) in &NAMES[1..] {
            for _ in 0..500 {
                let bits = &random.u64(..).to_le_bytes()[..scalar.size()];
                let shown = scalar.show(bits);
                assert!(shown == "NaN" || bytes(name, &shown).unwrap() == bits, "{name}:{shown}");
            }
        }
    }
}
