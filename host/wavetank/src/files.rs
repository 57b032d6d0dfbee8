//! Reading the user's files.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::{Error, Result};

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
