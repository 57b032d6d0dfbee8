//! Sizes as configs write them.

use std::fmt::{self, Display};

use serde::de::{self, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

const UNITS: [(&str, u32); 4] = [("GiB", 1 << 30), ("MiB", 1 << 20), ("KiB", 1 << 10), ("B", 1)];

/// A number of bytes, written as `65536` or `"64 KiB"`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Size(pub u32);

impl Size {
    /// The number of bytes.
    pub fn bytes(self) -> u32 {
        self.0
    }

    fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let (digits, unit) = text.find(|c: char| !c.is_ascii_digit()).map_or((text, "B"), |end| text.split_at(end));
        let (_, scale) = UNITS.iter().find(|(name, _)| name.eq_ignore_ascii_case(unit.trim()))?;
        digits.parse::<u32>().ok()?.checked_mul(*scale).map(Self)
    }
}

impl From<Size> for u32 {
    fn from(size: Size) -> Self {
        size.0
    }
}

impl Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let whole = UNITS.into_iter().find(|&(_, scale)| self.0 >= scale && self.0.is_multiple_of(scale));
        let (unit, scale) = whole.unwrap_or(("B", 1));
        write!(f, "{} {unit}", self.0 / scale)
    }
}

impl<'de> Deserialize<'de> for Size {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(SizeVisitor)
    }
}

struct SizeVisitor;

impl Visitor<'_> for SizeVisitor {
    type Value = Size;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a size below 4 GiB: a number of bytes, or a whole number with B, KiB, MiB or GiB (\"64 KiB\")")
    }

    fn visit_i64<E: de::Error>(self, bytes: i64) -> Result<Size, E> {
        u32::try_from(bytes).map(Size).map_err(|_| E::invalid_value(Unexpected::Signed(bytes), &self))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Size, E> {
        Size::parse(text).ok_or_else(|| E::invalid_value(Unexpected::Str(text), &self))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_reads_back_as_it_prints() {
        for bytes in [0, 1, 1280, 1 << 10, 160 << 10, 3 << 30, u32::MAX] {
            assert_eq!(Size::parse(&Size(bytes).to_string()), Some(Size(bytes)));
        }
        assert_eq!(Size::parse(" 2mib "), Some(Size(2 << 20)));
        assert_eq!(Size::parse("128"), Some(Size(128)));
        for text in ["", "KiB", "64 KB", "4 GiB", "1.5 MiB", "-1 B"] {
            assert_eq!(Size::parse(text), None, "{text}");
        }
    }
}
