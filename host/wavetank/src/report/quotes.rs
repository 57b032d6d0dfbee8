//! The text of the user's files, for listings that quote many of their lines.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::Place;
use crate::files;

/// Debug information can name any file, so no more than this is read of one.
pub(super) const MAX_FILE_MIB: u64 = 256;

/// Some files, as far as they can be read.
#[derive(Default)]
pub struct Quotes(HashMap<PathBuf, Text>);

/// A text whose lines can be found at once.
#[derive(Debug, Default)]
pub(crate) struct Text {
    text: String,
    /// Where each line but the first starts.
    breaks: Vec<usize>,
}

impl Quotes {
    /// Reads `file`, unless that has been tried before.
    pub fn add(&mut self, file: &Path) {
        if !self.0.contains_key(file) {
            self.0.insert(file.into(), Text::read(file).unwrap_or_default());
        }
    }

    /// Line `number` of `file`, counted from 1.
    pub fn line(&self, file: &Path, number: u32) -> Option<&str> {
        self.0.get(file)?.line(number)
    }

    /// The line at `place`; empty if that is not known.
    pub fn text<'a>(&'a self, place: &'a Place) -> &'a str {
        place.text.as_deref().or(self.line(&place.file, place.line)).unwrap_or_default()
    }
}

impl Text {
    pub fn new(text: String) -> Self {
        Self { breaks: text.match_indices('\n').map(|(newline, _)| newline + 1).collect(), text }
    }

    /// Line `number`, counted from 1.
    pub fn line(&self, number: u32) -> Option<&str> {
        let start = if number == 1 { 0 } else { *self.breaks.get(number.checked_sub(2)? as usize)? };
        self.text[start..].trim_start_matches('\u{feff}').lines().next()
    }

    /// A pipe would never end, so only regular files are opened.
    fn read(file: &Path) -> Option<Self> {
        let bytes = file.is_file().then(|| files::read(file, MAX_FILE_MIB).ok())??;
        let text = String::from_utf8(bytes).unwrap_or_else(|bad| String::from_utf8_lossy(bad.as_bytes()).into_owned());
        Some(Self::new(text))
    }
}
