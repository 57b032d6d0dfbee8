//! Writing buffers to `.npy` files, so that a failure leaves existing files as they were.

use std::fs::File;
use std::path::PathBuf;
use std::str::FromStr;

use super::{Bound, npy};
use crate::files::{refuse_input, stage, writable};
use crate::sim::BufferId;
use crate::{Error, Result};

/// A request to write a buffer to a file after the run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Save {
    /// The position of an argument, from 0, or the name of a buffer.
    pub buffer: String,
    /// The file.
    pub path: PathBuf,
}

impl FromStr for Save {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parts = text.split_once('=').filter(|(buffer, path)| !buffer.is_empty() && !path.is_empty());
        let (buffer, path) = parts.ok_or_else(|| Error::new("expected N=FILE.npy, where N counts arguments from 0"))?;
        Ok(Self { buffer: buffer.trim().into(), path: path.into() })
    }
}

/// Files that have been found writable, and the buffer for each.
pub struct Outputs(Vec<(BufferId, PathBuf)>);

impl Outputs {
    /// Checks `saves` before the run, so that a long run is not lost to a mistyped folder.
    pub fn plan(saves: &[Save], bound: &Bound) -> Result<Self> {
        let mut outputs: Vec<(BufferId, PathBuf)> = Vec::new();
        for Save { buffer, path } in saves {
            let id = bound.buffer(buffer).map_err(|error| error.about(format!("cannot save {}", path.display())))?;
            refuse_input(path, &[])?;
            let target = writable(path).map_err(|cause| Error::io("write", path, cause))?;
            if outputs.iter().any(|(_, other)| *other == target) {
                return Err(Error::new(format!("two buffers would be saved to {}", path.display())));
            }
            outputs.push((id, target));
        }
        Ok(Self(outputs))
    }

    /// Writes every file beside its place, and only then moves them all in.
    pub fn write(&self, bound: &Bound) -> Result<()> {
        let mut staged = Vec::new();
        for (id, target) in &self.0 {
            let write = |file: &File| npy::write(file, &bound.buffers.formats[id], bound.memory.bytes(*id));
            let file = stage(target, write).map_err(|cause| Error::io("write", target, cause))?;
            staged.extend(file.map(|file| (file, target)));
        }
        staged
            .into_iter()
            .try_for_each(|(file, target)| file.commit(target).map_err(|cause| Error::io("write", target, cause)))
    }
}
