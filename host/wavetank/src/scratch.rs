//! Temporary files for other programs to read.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use tempfile::TempDir;

use crate::interrupt::Deferral;
use crate::{Error, Result};

static ROOT: OnceLock<PathBuf> = OnceLock::new();

/// A temporary folder, which is deleted when this is dropped, even at Ctrl-C.
pub struct Scratch {
    folder: TempDir,
    _deferral: Deferral,
}

impl Scratch {
    /// A new, empty one.
    pub fn new() -> Result<Self> {
        let _deferral = Deferral::new();
        // A process may outlive `exec`, and its folder.
        let folder = ROOT.get().filter(|root| root.is_dir()).map_or_else(TempDir::new, TempDir::new_in);
        Ok(Self { folder: folder.map_err(cannot_write)?, _deferral })
    }

    /// Puts later ones in `root`, which another process will remove however this one ends.
    pub(crate) fn keep_in(root: &Path) {
        ROOT.get_or_init(|| root.into());
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        self.folder.path()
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
