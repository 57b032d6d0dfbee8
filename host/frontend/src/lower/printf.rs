//! The buffer at [`layout::PRINTF`](wavetank_core::memory::layout::PRINTF), which starts as zeros.
//!
//! Its first 8 bytes count the bytes that calls have asked for. Each call gets a header of four words (the size
//! of its record, then its workgroup's x, y and z) and a record padded to a multiple of 8 bytes.

/// The size of the buffer. A call that finds no room in it prints nothing.
pub const BYTES: u64 = 256 << 20;

/// What a record is filled with before the kernel gets it. Where the kernel stopped writing is the only way to
/// tell some OpenCL string arguments apart.
pub const UNWRITTEN: u8 = 0xb7;

/// The first word of the record of a call that the compiler left as it was, as clang 14 and 15 do at `-O0`. Each of the
/// call's arguments follows as its size, in a word, and its bytes. The format and other strings are their addresses.
pub const DIRECT: u32 = 0;

pub(super) const COUNT_BYTES: u64 = 8;
pub(super) const HEADER_BYTES: u64 = 16;
pub(super) const RECORD_ALIGN: u64 = 8;

/// The bytes at the start of `buffer` that a run has used. More than [`BYTES`] means that calls were lost.
pub fn used(buffer: &[u8]) -> u64 {
    buffer.first_chunk().map_or(0, |count| u64::from_le_bytes(*count).saturating_add(COUNT_BYTES))
}

/// The records in `buffer`, workgroup by workgroup, so that their order does not depend on the host's threads.
pub fn records(buffer: &[u8]) -> Vec<&[u8]> {
    let end = used(buffer).min(buffer.len() as u64) as usize;
    let mut rest = buffer.get(COUNT_BYTES as usize..end).unwrap_or_default();
    let mut records = Vec::new();
    while let Some((header, after)) = rest.split_first_chunk::<{ HEADER_BYTES as usize }>() {
        let [size, x, y, z] = [0, 1, 2, 3].map(|word| u32::from_le_bytes(header.as_chunks().0[word]) as usize);
        let Some((padded, after)) = after.split_at_checked(size.next_multiple_of(RECORD_ALIGN as usize)) else { break };
        // A call that was refused, or cut short by a fault, leaves zeros.
        if size == 0 {
            break;
        }
        records.push(([z, y, x], &padded[..size]));
        rest = after;
    }
    records.sort_by_key(|&(workgroup, _)| workgroup);
    records.into_iter().map(|(_, record)| record).collect()
}
