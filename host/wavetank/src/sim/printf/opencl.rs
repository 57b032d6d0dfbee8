//! Records of OpenCL's `printf`: the id of a format, then the arguments, strings by value. A format's entry is
//! `ID:COUNT:SIZE:...:SIZE:FORMAT`.

use std::collections::HashSet;

use super::format::{self, Piece};
use super::{PrintfError, Result, UNWRITTEN, c_string};

/// Twice what C promises.
pub const MAX_ARGUMENTS: usize = 255;
const WORD: usize = 4;

/// The entry for `id`, from its count on.
pub fn entry(formats: &[Vec<u8>], id: u32) -> Option<&[u8]> {
    let prefix = format!("{id}:");
    formats.iter().find_map(|entry| entry.strip_prefix(prefix.as_bytes())).filter(|_| id != 0)
}

pub fn render(mut entry: &[u8], record: &[u8], out: &mut Vec<u8>) -> Result<()> {
    // The count includes arguments that the format has no use for, which get no size.
    let sizes: Vec<usize> = std::iter::from_fn(|| leading_number(&mut entry)).skip(1).collect();
    if sizes.len() > MAX_ARGUMENTS {
        return Err(PrintfError::TooManyArguments);
    }
    let format = unescape(entry);
    let pieces = format::parse(&format)?;
    let wanted = pieces.iter().filter_map(|piece| match piece {
        Piece::Conversion(conversion) => Some(conversion.arguments()),
        Piece::Text(_) => None,
    });
    let slots = sizes.into_iter().zip(wanted.flatten());
    let slots: Vec<_> = slots.map(|(size, (is_string, elements))| Slot { size, is_string, elements }).collect();
    let mut arguments = split(&slots, record).ok_or(PrintfError::MissingArgument)?.into_iter();
    format::print(&pieces, |_| arguments.next().ok_or(PrintfError::MissingArgument), out)
}

fn leading_number(entry: &mut &[u8]) -> Option<usize> {
    let colon = entry.iter().position(|byte| !byte.is_ascii_digit()).filter(|&end| entry[end] == b':')?;
    let number: u32 = str::from_utf8(&entry[..colon]).ok()?.parse().ok()?;
    *entry = &entry[colon + 1..];
    Some(number as usize)
}

/// The compiler escapes colons and most control characters, but not the backslash itself.
fn unescape(mut escaped: &[u8]) -> Vec<u8> {
    let mut text = Vec::with_capacity(escaped.len());
    while let Some(&first) = escaped.first() {
        let (byte, length) = match escaped {
            [b'\\', b'7', b'2', ..] => (b':', 3),
            [b'\\', letter, ..] if let Some(index) = b"abfnrv".iter().position(|known| known == letter) => {
                (b"\x07\x08\x0c\n\r\x0b"[index], 2)
            }
            _ => (first, 1),
        };
        text.push(byte);
        escaped = &escaped[length..];
    }
    text
}

/// An argument as the entry describes it.
struct Slot {
    size: usize,
    is_string: bool,
    elements: usize,
}

/// Cuts `record` into arguments.
///
/// When a string fills whole words, clang 19 and 22 count a word for its NUL but do not write it, so that every
/// later argument comes a word early. `"even", 65` then starts as `"evenA", 0` does. The unwritten words at the end
/// of the record say how many strings are short, and their shapes say which.
fn split<'a>(slots: &[Slot], record: &'a [u8]) -> Option<Vec<&'a [u8]>> {
    let unwritten = record.rchunks(WORD).take_while(|&word| word == [UNWRITTEN; WORD]).count();
    let padding = slots.last().filter(|slot| slot.elements == 3).map_or(0, |slot| slot.size / 4 / WORD);
    let strings = slots.iter().filter(|slot| slot.is_string).count();
    let mut dead_ends = HashSet::new();
    // An undefined argument is not written either, so there may be fewer.
    let mut counts = (0..=unwritten.saturating_sub(padding).min(strings)).rev();
    let mut arguments = counts.find_map(|short| {
        dead_ends.clear();
        split_backwards(slots, record, short, &mut dead_ends)
    })?;
    arguments.reverse();
    Some(arguments)
}

/// The arguments, last first, if `record` can be read with exactly `short` short strings.
fn split_backwards<'a>(
    slots: &[Slot],
    record: &'a [u8],
    short: usize,
    dead_ends: &mut HashSet<(usize, usize)>,
) -> Option<Vec<&'a [u8]>> {
    let Some((slot, later)) = slots.split_first() else { return (short == 0).then(Vec::new) };
    if !dead_ends.insert((slots.len(), short)) {
        return None;
    }
    let whole = record.get(..slot.size)?;
    let (length, body) = (c_string(whole).len(), slot.size.saturating_sub(WORD));
    let ends_in_last_word = (body..slot.size).contains(&length);
    let as_whole =
        !slot.is_string || ends_in_last_word && (length == 0 || whole[length..].iter().all(|&byte| byte == 0));
    let as_short = slot.is_string && short > 0 && body > 0 && length >= body;
    let readings = [as_whole.then_some((slot.size, short)), as_short.then(|| (body, short - 1))];
    readings.into_iter().flatten().find_map(|(size, short)| {
        let mut arguments = split_backwards(later, &record[size..], short, dead_ends)?;
        arguments.push(&record[..size]);
        Some(arguments)
    })
}
