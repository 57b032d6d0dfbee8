//! What `-fgpu-rdc` needs of the host's code when each object keeps its own device code, for the runtime to link.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use memchr::memmem;

/// Each translation unit has a symbol of this and its own hash, on the host and on the device.
const UNIT: &str = "__hip_cuid_";

fn hashes(bytes: &[u8]) -> BTreeSet<String> {
    let hash = |start: usize| bytes[start + UNIT.len()..].iter().take_while(|byte| byte.is_ascii_hexdigit());
    memmem::find_iter(bytes, UNIT).map(|start| hash(start).copied().map(char::from).collect()).collect()
}

/// Has the prelude define the handle of `bundle`, which clang leaves to a link of device code.
pub(super) fn define_handle(bundle: &[u8]) -> Option<String> {
    Some(format!("-D__WAVETANK_HANDLE=\"__hip_gpubin_handle_{}\"", hashes(bundle).first()?))
}

/// Flags that make a linker with these `arguments` take every member of an archive that has device code. It would leave
/// out those that only kernels call.
pub(super) fn keep_device_code(arguments: &[String]) -> Vec<String> {
    let values = |flag| arguments.iter().filter_map(move |argument| argument.strip_prefix(flag));
    let library = |name| {
        let files =
            values("-L").flat_map(|folder| ["so", "a"].map(|kind| Path::new(folder).join(format!("lib{name}.{kind}"))));
        files.into_iter().find(|path| path.is_file())
    };
    let inputs = arguments.iter().map(PathBuf::from).chain(values("-l").filter_map(library));
    // The linker reports any that cannot be read.
    let archives = inputs.filter(|path| path.extension().is_some_and(|kind| kind == "a")).flat_map(fs::read);
    archives.flat_map(|bytes| hashes(&bytes)).map(|hash| format!("--undefined={UNIT}{hash}")).collect()
}
