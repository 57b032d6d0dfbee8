//! Short names that live inside plain data.

use core::fmt;

use bytemuck::{Pod, Zeroable};

/// The room for a name, with its closing zero.
pub const NAME_BYTES: usize = 24;

/// One word of printable ASCII, padded with zeros.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Name([u8; NAME_BYTES]);

impl Name {
    /// Copies `text`.
    ///
    /// # Panics
    /// If `text` needs more than [`NAME_BYTES`].
    pub const fn new(text: &str) -> Self {
        assert!(text.len() < NAME_BYTES, "the name is too long");
        let mut bytes = [0; NAME_BYTES];
        bytes.split_at_mut(text.len()).0.copy_from_slice(text.as_bytes());
        Self(bytes)
    }

    /// The text; empty if the bytes are not a name.
    pub fn as_str(&self) -> &str {
        let text = core::ffi::CStr::from_bytes_until_nul(&self.0).ok().and_then(|text| text.to_str().ok());
        text.filter(|text| text.bytes().all(|byte| byte.is_ascii_graphic())).unwrap_or_default()
    }

    /// Whether this marks an unused entry of a table.
    pub const fn is_blank(&self) -> bool {
        self.0[0] == 0
    }
}

impl PartialEq<str> for Name {
    fn eq(&self, other: &str) -> bool {
        self.as_str() == other
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.as_str(), f)
    }
}
