//! Records of calls that the compiler left as they were; see [`DIRECT`](wavetank_frontend::lower::printf::DIRECT).

use super::{PrintfError, Result, c_string, format};
use crate::sim::DeviceMemory;

pub fn render(mut record: &[u8], memory: &DeviceMemory, out: &mut Vec<u8>) -> Result<()> {
    let mut next_argument = |is_string| {
        let (size, rest) = record.split_first_chunk().ok_or(PrintfError::MissingArgument)?;
        let value;
        (value, record) =
            rest.split_at_checked(u32::from_le_bytes(*size) as usize).ok_or(PrintfError::MissingArgument)?;
        if is_string { string(value, memory).ok_or(PrintfError::NoString) } else { Ok(value) }
    };
    format::print(&format::parse(next_argument(true)?)?, next_argument, out)
}

fn string<'a>(pointer: &[u8], memory: &'a DeviceMemory) -> Option<&'a [u8]> {
    let (buffer, offset) = memory.find(u64::from_le_bytes(pointer.try_into().ok()?))?;
    Some(c_string(&memory.bytes(buffer)[offset..]))
}
