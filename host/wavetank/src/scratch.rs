//! Temporary files for other programs to read.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::{Error, Result};

/// A temporary folder, which is deleted when this is dropped.
pub struct Scratch(TempDir);

impl Scratch {
    /// A new, empty one.
    pub fn new() -> Result<Self> {
        TempDir::new().map(Self).map_err(cannot_write)
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Writes the file `name`, and any folders that lead to it. Returns its path.
    pub fn write(&self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> Result<PathBuf> {
        let path = self.path().join(name);
        let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&path, contents));
        written.map_err(|cause| Error::io("write", &path, cause)).map(|()| path)
    }
}

/// `bytes` as a program's standard input. Unlike a pipe, a file needs no thread to feed it.
pub(crate) fn input(bytes: &[u8]) -> Result<File> {
    let mut file = tempfile::tempfile().map_err(cannot_write)?;
    file.write_all(bytes).and_then(|()| file.rewind()).map_err(cannot_write)?;
    Ok(file)
}

fn cannot_write(cause: io::Error) -> Error {
    Error::io("write to", &std::env::temp_dir(), cause)
}
