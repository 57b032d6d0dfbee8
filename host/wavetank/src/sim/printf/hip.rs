//! Records of HIP's `-mprintf-kind=buffered`: a control word, the format or its hash, then the arguments in
//! multiples of 8 bytes. A format's entry is `0:0:HASH,FORMAT`.

use super::{PrintfError, Result, c_string, format};

const SLOT: usize = 8;
/// The control word's bit for a hashed format. Its bits from 2 up hold the record's size.
const CONSTANT_FORMAT: u32 = 2;

pub fn render(formats: &[Vec<u8>], control: u32, mut rest: &[u8], out: &mut Vec<u8>) -> Result<()> {
    if (control >> 2) as usize != size_of_val(&control) + rest.len() {
        return Err(PrintfError::UnknownFormat);
    }
    let is_constant = control & CONSTANT_FORMAT != 0;
    let format = if is_constant {
        let hash = take(&mut rest, false).ok().and_then(|hash| hash.try_into().ok()).map(u64::from_le_bytes);
        let prefix = format!("0:0:{:x},", hash.ok_or(PrintfError::UnknownFormat)?);
        formats.iter().find_map(|entry| entry.strip_prefix(prefix.as_bytes())).ok_or(PrintfError::UnknownFormat)?
    } else {
        c_string(take(&mut rest, true)?)
    };
    let next_argument = |is_string| match is_string && !is_constant {
        true => Err(PrintfError::StringNotRecorded),
        false => take(&mut rest, is_string),
    };
    format::print(&format::parse(format)?, next_argument, out)
}

fn take<'a>(rest: &mut &'a [u8], is_string: bool) -> Result<&'a [u8]> {
    let size = if is_string { (c_string(rest).len() + 1).next_multiple_of(SLOT) } else { SLOT };
    rest.split_off(..size).ok_or(PrintfError::MissingArgument)
}
