//! C's format strings, with OpenCL's vector conversions.

use super::numbers::{self, Digits};
use super::{PrintfError, Result, c_string};
use crate::sim::little_endian;

/// The largest width or precision: what C promises. It bounds the text that a small record can ask for.
pub const MAX_FIELD: u32 = 4095;

pub enum Piece<'a> {
    Text(&'a [u8]),
    Conversion(Conversion<'a>),
}

#[derive(Clone, Copy, PartialEq)]
enum Field {
    Absent,
    Stated(u32),
    /// `*`
    Argument,
}

/// `%[flags][width][.precision][vN][length]letter`
pub struct Conversion<'a> {
    spelling: &'a [u8],
    flags: &'a [u8],
    width: Field,
    precision: Field,
    /// The length of a vector; 1 for a scalar.
    elements: usize,
    /// The width of the integer type that the length modifier names.
    bits: Option<u32>,
    letter: u8,
}

fn take_while<'a>(rest: &mut &'a [u8], keep: impl Fn(&u8) -> bool) -> &'a [u8] {
    let taken;
    (taken, *rest) = rest.split_at(rest.iter().take_while(|byte| keep(byte)).count());
    taken
}

fn eat(rest: &mut &[u8], byte: u8) -> bool {
    rest.strip_prefix(&[byte]).map(|after| *rest = after).is_some()
}

fn field(rest: &mut &[u8]) -> Field {
    if eat(rest, b'*') {
        return Field::Argument;
    }
    match take_while(rest, u8::is_ascii_digit) {
        [] => Field::Absent,
        digits => Field::Stated(
            digits.iter().fold(0_u32, |value, digit| value.saturating_mul(10).saturating_add((digit - b'0').into())),
        ),
    }
}

pub fn parse(mut format: &[u8]) -> Result<Vec<Piece<'_>>> {
    let mut pieces = Vec::new();
    while !format.is_empty() {
        pieces.push(match format {
            [b'%', b'%', rest @ ..] => {
                format = rest;
                Piece::Text(b"%")
            }
            [b'%', ..] => Piece::Conversion(Conversion::parse(&mut format)?),
            _ => Piece::Text(take_while(&mut format, |&byte| byte != b'%')),
        });
    }
    Ok(pieces)
}

/// Prints `pieces`. `next_argument` is told whether a string is wanted, and gives the bytes of the argument.
pub fn print<'a>(
    pieces: &[Piece],
    mut next_argument: impl FnMut(bool) -> Result<&'a [u8]>,
    out: &mut Vec<u8>,
) -> Result<()> {
    for piece in pieces {
        match piece {
            Piece::Text(text) => out.extend_from_slice(text),
            Piece::Conversion(conversion) => conversion.print(&mut next_argument, out)?,
        }
    }
    Ok(())
}

impl<'a> Conversion<'a> {
    fn parse(rest: &mut &'a [u8]) -> Result<Self> {
        let start = *rest;
        eat(rest, b'%');
        let flags = take_while(rest, |byte| b"-+ #0'".contains(byte));
        let width = field(rest);
        let precision = match eat(rest, b'.').then(|| field(rest)) {
            Some(Field::Absent) => Field::Stated(0),
            precision => precision.unwrap_or(Field::Absent),
        };
        let elements = match eat(rest, b'v').then(|| field(rest)) {
            None => Some(1),
            Some(Field::Stated(count @ (2 | 3 | 4 | 8 | 16))) => Some(count as usize),
            Some(_) => None,
        };
        let bits = match take_while(rest, |byte| b"hljztL".contains(byte)) {
            b"" => Some(None),
            b"hh" => Some(Some(8)),
            b"h" => Some(Some(16)),
            b"hl" => Some(Some(32)),
            b"l" | b"ll" | b"j" | b"z" | b"t" | b"L" => Some(Some(64)),
            _ => None,
        };
        let letter = rest.split_off_first().copied();
        let spelling = &start[..start.len() - rest.len()];
        match (elements, bits, letter) {
            (Some(elements), Some(bits), Some(letter))
                if b"diouxXfFeEgGaA".contains(&letter) || elements == 1 && b"csp".contains(&letter) =>
            {
                Ok(Self { spelling, flags, width, precision, elements, bits, letter })
            }
            _ => Err(PrintfError::Conversion(spelling.escape_ascii().to_string())),
        }
    }

    /// For each argument that it takes, whether that is a string, and the length of its vector.
    pub fn arguments(&self) -> impl Iterator<Item = (bool, usize)> {
        let stars = [self.width, self.precision].into_iter().filter(|&field| field == Field::Argument);
        stars.map(|_| (false, 1)).chain([(self.letter == b's', self.elements)])
    }

    fn mismatch(&self) -> PrintfError {
        PrintfError::Mismatch(self.spelling.escape_ascii().to_string())
    }

    fn print<'b>(&self, next_argument: &mut impl FnMut(bool) -> Result<&'b [u8]>, out: &mut Vec<u8>) -> Result<()> {
        let mut resolve = |field| match field {
            Field::Absent => Ok(None),
            Field::Stated(value) => Ok(Some(i64::from(value))),
            Field::Argument => next_argument(false).map(|bytes| Some((little_endian(bytes) as i32).into())),
        };
        let width = resolve(self.width)?.unwrap_or(0);
        let precision = resolve(self.precision)?.filter(|&precision| precision >= 0);
        if width.abs().max(precision.unwrap_or(0)) > MAX_FIELD.into() {
            return Err(PrintfError::FieldTooWide);
        }
        let layout = Layout {
            left: width < 0 || self.flags.contains(&b'-'),
            width: width.unsigned_abs() as usize,
            precision: precision.map(|precision| precision as usize),
        };
        let argument = next_argument(self.letter == b's')?;
        if self.letter == b's' {
            let text = c_string(argument);
            layout.pad(&text[..text.len().min(layout.precision.unwrap_or(usize::MAX))], out);
            return Ok(());
        }
        // A vector of three takes the room of four.
        let size = argument.len() / self.elements.next_power_of_two();
        if !matches!(size, 1 | 2 | 4 | 8) {
            return Err(self.mismatch());
        }
        for (position, element) in argument.chunks(size).take(self.elements).enumerate() {
            out.extend((position > 0).then_some(b','));
            match (self.letter, little_endian(element)) {
                (b'c', value) => layout.pad(&[value as u8], out),
                (b'p', 0) => layout.pad(b"(nil)", out),
                (b'p', address) => layout.pad(format!("{address:#x}").as_bytes(), out),
                (_, value) => self.print_number(value, size as u32 * 8, &layout, out)?,
            }
        }
        Ok(())
    }

    fn print_number(&self, value: u64, stored_bits: u32, layout: &Layout, out: &mut Vec<u8>) -> Result<()> {
        let unused = 64 - self.bits.unwrap_or(if self.elements == 1 { 32 } else { stored_bits }).min(stored_bits);
        let (letter, alternate) = (self.letter.to_ascii_lowercase(), self.flags.contains(&b'#'));
        let integer = |magnitude| numbers::integer(magnitude, letter, layout.precision, alternate);
        // Unsigned conversions have no sign at all.
        let (negative, Digits { prefix, body }, takes_zeros) = match letter {
            b'd' | b'i' => {
                let value = (value << unused) as i64 >> unused;
                (Some(value < 0), integer(value.unsigned_abs()), layout.precision.is_none())
            }
            b'o' | b'u' | b'x' => (None, integer(value << unused >> unused), layout.precision.is_none()),
            _ => {
                let value = match stored_bits {
                    16 => half::f16::from_bits(value as u16).into(),
                    32 => f32::from_bits(value as u32).into(),
                    64 => f64::from_bits(value),
                    _ => return Err(self.mismatch()),
                };
                let digits = numbers::float(value.abs(), letter, layout.precision, alternate);
                (Some(value.is_sign_negative()), digits, value.is_finite())
            }
        };
        let sign = match negative {
            Some(true) => "-",
            Some(false) if self.flags.contains(&b'+') => "+",
            Some(false) if self.flags.contains(&b' ') => " ",
            _ => "",
        };
        let width = if takes_zeros && !layout.left && self.flags.contains(&b'0') { layout.width } else { 0 };
        let mut text = format!("{sign}{prefix}{body:0>0$}", width.saturating_sub(sign.len() + prefix.len()));
        if self.letter.is_ascii_uppercase() {
            text.make_ascii_uppercase();
        }
        layout.pad(text.as_bytes(), out);
        Ok(())
    }
}

/// A conversion's width and precision, once any `*` has its argument.
struct Layout {
    left: bool,
    width: usize,
    precision: Option<usize>,
}

impl Layout {
    fn pad(&self, text: &[u8], out: &mut Vec<u8>) {
        let spaces = &b" ".repeat(self.width.saturating_sub(text.len()))[..];
        out.extend(if self.left { [text, spaces] } else { [spaces, text] }.concat());
    }
}
