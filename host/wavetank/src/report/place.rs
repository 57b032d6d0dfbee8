//! A place in one of the user's files.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use serde::{Serialize, Serializer};

/// A line of a file, with what a report says about it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Place {
    /// The file.
    #[serde(serialize_with = "lossy")]
    pub file: PathBuf,
    /// The line, from 1; 0 if only the file is known.
    pub line: u32,
    /// The column in bytes, from 1; 0 if only the line is known.
    pub column: u32,
    /// The function that the line is in.
    pub function: Option<String>,
    /// What happened here.
    pub label: Option<String>,
    /// The text of the line, for a file that is not on disk. Otherwise it is read when a report is shown.
    #[serde(skip)]
    pub text: Option<String>,
}

impl Place {
    /// A line of a file.
    pub fn new(file: impl Into<PathBuf>, line: u32, column: u32) -> Self {
        Self { file: file.into(), line, column, ..Self::default() }
    }

    /// The place of byte `offset` of `text`, the contents of `file`.
    pub fn at_offset(file: impl Into<PathBuf>, text: &str, offset: usize) -> Self {
        let before = &text[..text.floor_char_boundary(offset)];
        let start = before.rfind('\n').map_or(0, |newline| newline + 1);
        let line = before.matches('\n').count() + 1;
        let text = text[start..].lines().next().map(str::to_owned);
        Self { text, ..Self::new(file, line as u32, (before.len() - start + 1) as u32) }
    }

    /// Says what happened here.
    pub fn labelled(self, label: impl Display) -> Self {
        Self { label: Some(label.to_string()), ..self }
    }
}

impl Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.file.display())?;
        [self.line, self.column].iter().take_while(|&&number| number > 0).try_for_each(|number| write!(f, ":{number}"))
    }
}

fn lossy<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}
