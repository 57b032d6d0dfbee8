//! Reading the user's files, and replacing them so that a failure leaves them as they were.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::compiler::Language;
use crate::interrupt::{self, Deferral};
use crate::report::Place;
use crate::{Error, Result};

/// Starts the name of a file that is still being written.
const STAGED: &str = ".wavetank-";

/// The whole of a file, unless it has more than `limit_mib` MiB.
pub(crate) fn read(path: &Path, limit_mib: u64) -> Result<Vec<u8>> {
    let limit = limit_mib << 20;
    let read = || {
        let file = File::open(path)?;
        let mut bytes = Vec::new();
        // A pipe has no length, so the reading is bounded too.
        let fits = file.metadata()?.len() <= limit && file.take(limit + 1).read_to_end(&mut bytes)? as u64 <= limit;
        Ok(fits.then_some(bytes))
    };
    let bytes = read().map_err(|cause| Error::io("read", path, cause))?;
    bytes.ok_or_else(|| Error::new(format!("{} is larger than the limit of {limit_mib} MiB", path.display())))
}

/// The same for a TOML file, which must be UTF-8.
pub(crate) fn read_toml(path: &Path, limit_mib: u64) -> Result<String> {
    String::from_utf8(read(path, limit_mib)?).map_err(|cause| {
        let line = cause.as_bytes()[..cause.utf8_error().valid_up_to()].split(|&byte| byte == b'\n').count();
        let place = Place::new(path, line as u32, 0);
        Error::new("the file is not UTF-8 text").at(place).help("save it as UTF-8, as TOML requires")
    })
}

/// Whether `path` ends in `extension`, in any letter case.
pub(crate) fn has_extension(path: impl AsRef<Path>, extension: &str) -> bool {
    path.as_ref().extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// `path` as a process in any other folder can use it, with no separator at its end.
pub fn absolute(path: &Path) -> Result<PathBuf> {
    Ok(std::path::absolute(path).map_err(|cause| Error::io("find", path, cause))?.components().collect())
}

/// A file for a command to write, found fit before a long run so that the run is not lost to a mistyped folder.
#[derive(Debug, PartialEq, Eq)]
pub struct Destination(PathBuf);

impl Destination {
    /// For anything but an array. A slip after an option must not cost the user a kernel, a launch file or some data.
    pub fn new(path: &Path) -> Result<Self> {
        refuse_input(path, &["npy"])?;
        writable(path).map(Self).map_err(|cause| Error::io("write", path, cause))
    }

    /// Replaces the file, in one step, with what `fill` writes.
    pub fn write(&self, fill: impl Fn(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let buffered = |file: &File| {
            let mut out = BufWriter::new(file);
            fill(&mut out).and_then(|()| out.flush())
        };
        replace(&self.0, buffered).map_err(|cause| Error::io("write", &self.0, cause))
    }
}

/// Refuses to write to a file whose name says that it is source code, a file that users write, or one of `others`.
pub(crate) fn refuse_input(path: &Path, others: &[&str]) -> Result<()> {
    const WRITTEN_BY_USERS: [&str; 10] = ["toml", "litmus", "h", "hpp", "cuh", "inc", "c", "cc", "cpp", "py"];
    if Language::of(path).is_ok() || WRITTEN_BY_USERS.iter().chain(others).any(|kind| has_extension(path, kind)) {
        let error = Error::new(format!("{} is named like an input, which would be overwritten", path.display()));
        return Err(error.help("give the output another extension"));
    }
    Ok(())
}

/// What `path` leads to through any links, if that can be written.
pub(crate) fn writable(path: &Path) -> io::Result<PathBuf> {
    let target = match fs::metadata(path) {
        Ok(found) if found.is_dir() => return Err(ErrorKind::IsADirectory.into()),
        Ok(found) if !found.is_file() => return Ok(path.into()),
        // A rename would replace even a file that is protected from writing.
        Ok(_) => File::options().append(true).open(path).and_then(|_| path.canonicalize())?,
        Err(_) => {
            let absolute = std::path::absolute(path)?;
            let (folder, name) = absolute.parent().zip(absolute.file_name()).ok_or(ErrorKind::InvalidFilename)?;
            folder.canonicalize()?.join(name)
        }
    };
    beside(&target).map(|_| target)
}

/// Replaces `target` in one step, so that no failure loses it and no other process sees a part of it.
pub(crate) fn replace(target: &Path, write: impl FnOnce(&File) -> io::Result<()>) -> io::Result<()> {
    stage(target, write)?.map_or(Ok(()), |staged| staged.commit(target))
}

/// Writes the file that is to replace `target`. A pipe or a device cannot be replaced, and is written at once.
pub(crate) fn stage(target: &Path, write: impl FnOnce(&File) -> io::Result<()>) -> io::Result<Option<Staged>> {
    let existing = fs::metadata(target).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return write(&File::create(target)?).map(|()| None);
    }
    let staged = beside(target)?;
    let file = staged.file.as_file();
    write(file)?;
    if let Some(existing) = existing {
        file.set_permissions(existing.permissions())?;
        file.sync_data()?;
    }
    if interrupt::is_requested() { Err(ErrorKind::Interrupted.into()) } else { Ok(Some(staged)) }
}

/// A file that is removed unless it is committed, even at Ctrl-C.
pub(crate) struct Staged {
    file: NamedTempFile,
    _deferral: Deferral,
}

impl Staged {
    pub fn commit(self, target: &Path) -> io::Result<()> {
        self.file.persist(target).map(drop).map_err(|failure| failure.error)
    }
}

/// A temporary file in the folder of `target`, with the permissions of any new file.
fn beside(target: &Path) -> io::Result<Staged> {
    let (_deferral, folder) = (Deferral::new(), target.parent().unwrap_or(target));
    let file = tempfile::Builder::new().prefix(STAGED).make_in(folder, |path| File::create_new(path))?;
    Ok(Staged { file, _deferral })
}

/// Whether `path` is a file that is being written, or was when its process was ended.
pub(crate) fn is_staged(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(STAGED.as_bytes()))
}
