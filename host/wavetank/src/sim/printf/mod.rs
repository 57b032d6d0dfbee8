//! Turns what a kernel's `printf` wrote into `__printf_alloc` memory into text.

mod direct;
mod format;
mod hip;
mod numbers;
mod opencl;
#[cfg(test)]
mod tests;

use wavetank_frontend::lower::printf::{DIRECT, UNWRITTEN};

use super::DeviceMemory;

/// Why a record cannot be printed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum PrintfError {
    #[error("printf wrote a record that names none of the module's format strings")]
    UnknownFormat,
    #[error("printf has fewer arguments than its format needs")]
    MissingArgument,
    #[error("printf's argument does not fit `{0}`")]
    Mismatch(String),
    #[error("printf has no conversion `{0}`")]
    Conversion(String),
    #[error("a printf width or precision may be at most {}", format::MAX_FIELD)]
    FieldTooWide,
    #[error("printf may have at most {} arguments", opencl::MAX_ARGUMENTS)]
    TooManyArguments,
    #[error("with a format that is not a constant, buffered printf does not record the text for `%s`")]
    StringNotRecorded,
    #[error("printf's format or `%s` is not the address of a string in global or constant memory")]
    NoString,
}

type Result<T> = std::result::Result<T, PrintfError>;

/// Appends the text of one call to `out`, or nothing if it fails.
///
/// `formats` are the module's `printf_formats`. `record` is exactly the bytes that the call asked `__printf_alloc`
/// for, which were all [`UNWRITTEN`] when it got them.
pub(crate) fn render(formats: &[Vec<u8>], record: &[u8], memory: &DeviceMemory, out: &mut Vec<u8>) -> Result<()> {
    let (first, rest) = record.split_first_chunk().ok_or(PrintfError::UnknownFormat)?;
    let first = u32::from_le_bytes(*first);
    let start = out.len();
    match opencl::entry(formats, first) {
        Some(entry) => opencl::render(entry, rest, out),
        None if first == DIRECT => direct::render(rest, memory, out),
        None => hip::render(formats, first, rest, out),
    }
    .inspect_err(|_| out.truncate(start))
}

/// The bytes before the first NUL.
fn c_string(bytes: &[u8]) -> &[u8] {
    bytes.split(|&byte| byte == 0).next().unwrap_or_default()
}
