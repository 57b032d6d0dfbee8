//! clang's offload bundle, in which a HIP program carries its device code: one entry for each processor.
//!
//! After its magic come a count, and for each entry an offset, a size, the length of an id, and the id. Each number has
//! 8 bytes. An id is `KIND-amdgcn-amd-amdhsa--PROCESSOR[:FEATURE...]`.

use std::borrow::Cow;

use object::{Object, ObjectSection};
use wavetank_core::shape::WaveSize;

use crate::device::processor;

const MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
const TRIPLE: &str = "-amdgcn-amd-amdhsa--";
const NUMBER: usize = 8;

/// How an entry holds its IR.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// As text.
    Linked,
    /// As text that is yet to be linked with the program's other such entries.
    Relocatable,
    /// As the bitcode that `-fembed-bitcode` puts beside machine code.
    Bitcode,
}

impl Form {
    fn kind(self) -> &'static str {
        if self == Self::Relocatable { "llvmrdc" } else { "llvm" }
    }
}

/// The IR for one processor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry<'a> {
    /// LLVM's name for the processor.
    pub processor: String,
    /// What the bytes are.
    pub form: Form,
    /// The IR.
    pub bytes: Cow<'a, [u8]>,
}

impl<'a> Entry<'a> {
    /// `None` if it is for the host, or has only machine code.
    fn parse(id: &str, bytes: &'a [u8]) -> Option<Self> {
        let (kind, target) = id.split_once(TRIPLE)?;
        let (form, bytes) = match [Form::Linked, Form::Relocatable].into_iter().find(|form| form.kind() == kind) {
            Some(form) => (form, bytes),
            None => (Form::Bitcode, object::File::parse(bytes).ok()?.section_by_name(".llvmbc")?.data().ok()?),
        };
        let processor = target.split(':').next()?.into();
        (!bytes.is_empty()).then_some(Self { processor, form, bytes: bytes.into() })
    }

    /// The wave size of its processor, which its kernels have unless a flag said otherwise.
    pub fn usual_wave_size(&self) -> Option<WaveSize> {
        Some(processor::wave_sizes(&self.processor)?[0])
    }

    /// A copy that outlasts the bundle.
    pub fn into_owned(self) -> Entry<'static> {
        Entry { bytes: self.bytes.into_owned().into(), processor: self.processor, form: self.form }
    }
}

/// The entries that have IR, or `None` if the bundle is damaged. A program gives only where its bundle starts, so the
/// bytes come from `at(offset, length)`. What is no plain bundle is taken for machine code.
pub fn read<'a>(at: impl Fn(usize, usize) -> Option<&'a [u8]>) -> Option<Vec<Entry<'a>>> {
    if at(0, MAGIC.len())? != MAGIC {
        return Some(Vec::new());
    }
    let number = |offset| usize::try_from(u64::from_le_bytes(at(offset, NUMBER)?.try_into().ok()?)).ok();
    let (mut entries, mut next) = (Vec::new(), MAGIC.len() + NUMBER);
    for _ in 0..number(MAGIC.len())? {
        let (offset, size, id) = (number(next)?, number(next + NUMBER)?, number(next + 2 * NUMBER)?);
        entries.extend(Entry::parse(&String::from_utf8_lossy(at(next + 3 * NUMBER, id)?), at(offset, size)?));
        next += 3 * NUMBER + id;
    }
    Some(entries)
}

/// A bundle of `entries`, which hold text.
pub(super) fn write(entries: &[Entry]) -> Vec<u8> {
    let ids = Vec::from_iter(entries.iter().map(|entry| format!("{}{TRIPLE}{}", entry.form.kind(), entry.processor)));
    let mut bundle = [MAGIC, &(entries.len() as u64).to_le_bytes()].concat();
    let mut offset = bundle.len() + ids.iter().map(|id| 3 * NUMBER + id.len()).sum::<usize>();
    for (entry, id) in entries.iter().zip(&ids) {
        bundle
            .extend([offset, entry.bytes.len(), id.len()].into_iter().flat_map(|number| (number as u64).to_le_bytes()));
        bundle.extend(id.bytes());
        offset += entry.bytes.len();
    }
    entries.iter().for_each(|entry| bundle.extend_from_slice(&entry.bytes));
    bundle
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bundle_gives_its_entries_back_and_no_part_of_one_does() {
        let entry = |processor: &str, form, text: &'static str| Entry {
            processor: processor.into(),
            form,
            bytes: text.as_bytes().into(),
        };
        let entries = [entry("gfx942", Form::Linked, "first"), entry("gfx10-3-generic", Form::Relocatable, "second")];
        let bundle = write(&entries);
        let read = |length: usize| read(|offset, bytes| bundle[..length].get(offset..)?.get(..bytes));
        assert_eq!(read(bundle.len()).unwrap(), entries);
        assert!((0..bundle.len()).all(|length| read(length).is_none()));
    }
}
