//! The text of the lines that a profile is about.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::Profile;
use crate::files;
use crate::report::Place;

const MAX_FILE_MIB: u64 = 64;
/// Debug information can name any file, and a page is made to be passed on. So only source is read.
const EXTENSIONS: &str = "c cc cl clcpp cpp cu cuh cxx h hh hip hpp hxx inc inl ll llir mlir py rs";

/// The files that some profiles refer to, as far as they can be read.
pub struct Sources(HashMap<PathBuf, Vec<String>>);

impl Sources {
    /// Reads the files of `profiles`.
    pub fn read(profiles: &[Profile]) -> Self {
        let mut texts = HashMap::new();
        for line in profiles.iter().flat_map(|profile| &profile.lines) {
            texts.entry(line.place.file.clone()).or_insert_with_key(|file| lines_of(file).unwrap_or_default());
        }
        Self(texts)
    }

    /// Line `number` of `file`, counted from 1.
    pub fn line(&self, file: &Path, number: u32) -> Option<&str> {
        Some(self.0.get(file)?.get(number.checked_sub(1)? as usize)?)
    }

    /// The text at `place`, or none.
    pub fn text<'a>(&'a self, place: &'a Place) -> &'a str {
        place.text.as_deref().or(self.line(&place.file, place.line)).unwrap_or_default()
    }
}

fn lines_of(file: &Path) -> Option<Vec<String>> {
    let extension = file.extension()?;
    let is_source = EXTENSIONS.split(' ').any(|known| extension.eq_ignore_ascii_case(known)) && file.is_file();
    let bytes = is_source.then(|| files::read(file, MAX_FILE_MIB).ok())??;
    Some(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').lines().map(str::to_owned).collect())
}
