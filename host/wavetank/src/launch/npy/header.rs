//! The header of a `.npy` file: a Python literal such as `{'descr': '<f4', 'fortran_order': False, 'shape': (3,)}`.

use std::io::{self, ErrorKind, Read};

use super::Format;
use crate::launch::Scalar;
use crate::launch::scalar::Naming;

const MAGIC: &[u8] = b"\x93NUMPY";
/// The data starts at a multiple of this.
const ALIGN: usize = 64;
const MAX_BYTES: u32 = 1 << 20;
/// As in NumPy.
const MAX_DIMENSIONS: usize = 64;
/// How deeply records may nest.
const MAX_DEPTH: u32 = 32;

pub(super) struct Header {
    pub format: Format,
    pub fortran_order: bool,
    /// Its own length.
    pub bytes: u64,
}

impl Header {
    pub fn read(file: &mut impl Read) -> io::Result<Self> {
        let mut fill = |bytes: &mut [u8]| {
            let too_short = |cause: &io::Error| cause.kind() == ErrorKind::UnexpectedEof;
            file.read_exact(bytes).map_err(|cause| if too_short(&cause) { not_npy() } else { cause })
        };
        let (mut start, mut length) = ([0; 8], [0; 4]);
        fill(&mut start)?;
        let length_bytes = match start.strip_prefix(MAGIC) {
            Some([1, _]) => 2,
            Some([2 | 3, _]) => 4,
            _ => return Err(not_npy()),
        };
        fill(&mut length[..length_bytes])?;
        let length = Some(u32::from_le_bytes(length)).filter(|&length| length <= MAX_BYTES).ok_or_else(malformed)?;
        let mut text = vec![0; length as usize];
        fill(&mut text)?;
        // Before version 3 the text is Latin-1.
        let text = match start[6] {
            3 => String::from_utf8_lossy(&text).into_owned(),
            _ => text.into_iter().map(char::from).collect(),
        };

        let entries = items(text.trim(), "{}").ok_or_else(malformed)?;
        let entry = |key: &str| {
            let mut pairs = entries.iter().filter_map(|entry| entry.split_once(':'));
            pairs
                .find(|(name, _)| unquoted(name.trim()) == Some(key))
                .map(|(_, value)| value.trim())
                .ok_or_else(malformed)
        };
        let format = element(entry("descr")?, MAX_DEPTH)?;
        let format = Format { shape: shape(entry("shape")?)?, ..format };
        let bytes = (start.len() + length_bytes) as u64 + u64::from(length);
        Ok(Self { format, fortran_order: entry("fortran_order")? == "True", bytes })
    }
}

/// The header of a C-order file of `format`, in the oldest version that can hold it.
pub(super) fn encode(format: &Format) -> Vec<u8> {
    let shape: String = format.shape.iter().map(|length| format!("{length}, ")).collect();
    let text = format!("{{'descr': {}, 'fortran_order': False, 'shape': ({}), }}", format.descr, shape.trim_end());
    let (version, length_bytes) = if text.is_ascii() && text.len() + ALIGN < 1 << 16 { (1, 2) } else { (3, 4) };
    let start = MAGIC.len() + 2 + length_bytes;
    let end = (start + text.len() + 1).next_multiple_of(ALIGN);
    let length = ((end - start) as u32).to_le_bytes();
    let mut bytes = [MAGIC, &[version, 0], &length[..length_bytes], text.as_bytes()].concat();
    bytes.resize(end - 1, b' ');
    bytes.push(b'\n');
    bytes
}

/// The format of a single element of the type `descr`: a quoted code, or a record's list of fields.
fn element(descr: &str, depth: u32) -> io::Result<Format> {
    let single =
        |element_bytes, swap, scalar| Format { descr: descr.into(), element_bytes, swap, scalar, shape: vec![] };
    let Some(code) = unquoted(descr) else {
        let fields = items(descr, "[]").filter(|_| depth > 0).ok_or_else(malformed)?;
        let add = |size: u64, field: &&str| field_bytes(field, depth - 1).map(|bytes| size.saturating_add(bytes));
        return Ok(single(fields.iter().try_fold(0, add)?, 1, None));
    };
    let unordered = code.trim_start_matches(['<', '>', '|', '=']);
    let scalar = Scalar::named(unordered, Naming::NumPy);
    let sized = unordered.split_at_checked(1).and_then(|(kind, size)| Some((kind, size.parse::<u64>().ok()?)));
    let (size, piece) = match (scalar, sized) {
        (Some(_), Some((_, size))) => (size, size),
        (_, Some(("c", size @ (8 | 16)))) => (size, size / 2),
        (_, Some(("V" | "S", size))) => (size, 1),
        _ => return Err(io::Error::other(format!("a GPU has no type like its dtype, {descr}"))),
    };
    Ok(single(size, if code.starts_with('>') { piece as usize } else { 1 }, scalar))
}

/// The size of a record's field: `(name, type)` or `(name, type, shape)`.
fn field_bytes(field: &str, depth: u32) -> io::Result<u64> {
    let (descr, lengths) = match items(field, "()").as_deref() {
        Some(&[_, descr]) => (descr, Vec::new()),
        Some(&[_, descr, lengths]) => (descr, shape(lengths)?),
        _ => return Err(malformed()),
    };
    let format = Format { shape: lengths, ..element(descr, depth)? };
    if format.swap > 1 {
        return Err(io::Error::other("its records have big-endian fields; save them little-endian"));
    }
    Ok(format.bytes())
}

fn shape(tuple: &str) -> io::Result<Vec<u64>> {
    let lengths = items(tuple, "()").filter(|lengths| lengths.len() <= MAX_DIMENSIONS).ok_or_else(malformed)?;
    // Python 2 wrote long integers with an L.
    lengths.iter().map(|length| length.trim_end_matches('L').parse().map_err(|_| malformed())).collect()
}

/// The comma-separated items between a pair of `brackets`.
fn items<'a>(text: &'a str, brackets: &str) -> Option<Vec<&'a str>> {
    let inside = text.strip_prefix(&brackets[..1])?.strip_suffix(&brackets[1..])?;
    let (mut depth, mut quote, mut escaped) = (0, None, false);
    let separates = |character| {
        match (quote, character) {
            _ if escaped => escaped = false,
            (Some(_), '\\') => escaped = true,
            (Some(open), _) => quote = quote.filter(|_| character != open),
            (None, '\'' | '"') => quote = Some(character),
            (None, '(' | '[') => depth += 1,
            (None, ')' | ']') => depth -= 1,
            (None, _) => return character == ',' && depth == 0,
        }
        false
    };
    Some(inside.split(separates).map(str::trim).filter(|item| !item.is_empty()).collect())
}

fn unquoted(text: &str) -> Option<&str> {
    text.strip_prefix(['\'', '"'])?.strip_suffix(['\'', '"'])
}

fn not_npy() -> io::Error {
    io::Error::other("it is not a .npy file, as numpy.save writes them")
}

fn malformed() -> io::Error {
    io::Error::other("its .npy header is malformed")
}
