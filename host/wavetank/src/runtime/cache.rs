//! Compiled programs, kept on disk under a hash of everything that went into them.
//!
//! The cache only saves time: one that is missing, damaged or cannot be written changes no result.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::hash::Hash;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use xxhash_rust::xxh3::Xxh3;

use super::Code;
use crate::{Result, files};

const MAX_BYTES: u64 = 512 << 20;
/// The size is looked at after one write in this many, as that takes a pass over the folder.
const WRITES_PER_TRIM: u128 = 64;
const EXTENSION: &str = "program";

pub(super) struct Cache {
    folder: Option<PathBuf>,
}

impl Cache {
    pub fn new(folder: Option<PathBuf>) -> Self {
        Self { folder }
    }

    /// What `compile` made of `inputs`, now or on an earlier run.
    pub fn get(&self, inputs: impl Hash, compile: impl FnOnce() -> Result<Code>) -> Result<Code> {
        let Some(folder) = &self.folder else { return compile() };
        let key = digest((env!("CARGO_PKG_VERSION"), inputs));
        let path = folder.join(format!("{key:032x}.{EXTENSION}"));
        if let Some(code) = fs::read(&path).ok().and_then(|bytes| Code::from_bytes(&bytes)) {
            let _ = File::open(&path).and_then(|file| file.set_modified(SystemTime::now()));
            return Ok(code);
        }
        let code = compile()?;
        let _ = fs::create_dir_all(folder)
            .and_then(|()| files::replace(&path, |mut file| file.write_all(&code.to_bytes())));
        if key.is_multiple_of(WRITES_PER_TRIM) {
            let _ = trim(folder, MAX_BYTES);
        }
        Ok(code)
    }
}

pub(super) fn digest(value: impl Hash) -> u128 {
    let mut hasher = Xxh3::new();
    value.hash(&mut hasher);
    hasher.digest128()
}

/// Deletes the programs that were used longest ago, until the rest take at most `limit` bytes.
fn trim(folder: &Path, limit: u64) -> io::Result<()> {
    let paths = fs::read_dir(folder)?.flatten().map(|entry| entry.path());
    // A part of a program, left by a process that was ended, ages out like a whole one.
    let programs = paths.filter(|path| files::is_staged(path) || path.extension().is_some_and(|it| it == EXTENSION));
    let mut programs: Vec<_> = programs.filter_map(|path| Some((fs::metadata(&path).ok()?, path))).collect();
    programs.sort_by_key(|(metadata, _)| Reverse(metadata.modified().ok()));
    let mut kept = 0;
    for (metadata, path) in programs {
        kept += metadata.len();
        if kept > limit {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn trimming_keeps_the_newest_programs_and_any_other_file() {
        let folder = tempfile::tempdir().unwrap();
        let names = ["notes.txt", "old.program", "middle.program", "new.program"];
        for (age, name) in (0..).zip(names) {
            let mut file = File::create(folder.path().join(name)).unwrap();
            file.write_all(&[0; 10]).unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(age)).unwrap();
        }
        trim(folder.path(), 25).unwrap();
        assert_eq!(names.map(|name| folder.path().join(name).exists()), [true, false, true, true]);
    }
}
