//! Loading a generation from a shared library.

#![allow(unsafe_code, reason = "a library is foreign code, which the user has chosen to run")]

use std::error::Error as _;
use std::fs;
use std::path::Path;

use libloading::Library;
use wavetank_core::plugin::{ABI_VERSION, Plugin, SYMBOL, Table, TableError};

use crate::{Error, Result};

/// The plugin in the library at `path`, or `None` if that is some other library. A plugin stays loaded for good.
pub fn load(path: &Path) -> Result<Option<Plugin>> {
    // An absolute path keeps the system's loader from searching folders of its own.
    let file = fs::canonicalize(path).map_err(|cause| Error::io("load the plugin", path, cause))?;
    let refuse = |cause: String| Error::new(format!("cannot load the plugin {}: {cause}", path.display()));
    if !file.is_file() {
        return Err(refuse("it is not a file".into()));
    }
    // SAFETY: loading runs the library's initialisers, which is what naming a plugin asks for.
    let library = unsafe { Library::new(&file) }.map_err(|cause| {
        let detail = cause.source().map_or(cause.to_string(), ToString::to_string);
        refuse(format!("it is not a shared library that this machine can load ({detail})"))
    })?;
    // SAFETY: this only takes the symbol's address.
    let Ok(table) = (unsafe { library.get::<*const Table>(SYMBOL) }).map(|symbol| *symbol) else {
        return Ok(None);
    };
    if table.is_null() || !table.cast::<u32>().is_aligned() {
        return Ok(None);
    }
    // SAFETY: the table of every version starts with that version.
    let version = unsafe { table.cast::<u32>().read() };
    if version != ABI_VERSION {
        return Err(refuse(TableError::Version(version).to_string()).help("rebuild it against this release"));
    }
    if !table.is_aligned() {
        return Ok(None);
    }
    std::mem::forget(library);
    // SAFETY: a table of this version has this layout, which accepts any bytes, and it is never unloaded.
    Plugin::new(unsafe { &*table }).map(Some).map_err(|cause| refuse(cause.to_string()))
}
