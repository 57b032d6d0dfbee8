//! Makes a kernel's calls to OpenCL builtins meet the definitions in the device libraries.
//!
//! Older clangs mangle a generic pointer as `PU3AS0` and clang 22 as `P`. Where the compiler and the one that built
//! the libraries differ, every builtin that takes such a pointer stays undefined, and clang says nothing. So the front
//! end runs alone first, and the names that it asks for are respelled to those that the library has.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use memchr::memmem;

use crate::{Error, Result};

const GENERIC: &str = "PU3AS0";

/// `ir` with its builtins spelled as in `libraries`; `None` if they already are.
pub(super) fn respell(ir: &[u8], libraries: &Path) -> Result<Option<Vec<u8>>> {
    // clang escapes every byte of IR that is not ASCII.
    let ir = String::from_utf8_lossy(ir);
    let declarations = ir.lines().filter(|line| line.starts_with("declare "));
    let names = declarations.filter_map(|line| Some(split_name(line.split_once('@')?.1).0));
    let mut spellings: HashMap<&str, String> = names.filter_map(|name| Some((name, other_spelling(name)?))).collect();
    if spellings.is_empty() {
        return Ok(None);
    }
    // Bitcode keeps the names of its symbols as plain bytes.
    let path = libraries.join("opencl.bc");
    let library = fs::read(&path).map_err(|cause| Error::io("read", &path, cause))?;
    spellings.retain(|_, other| memmem::find(&library, other.as_bytes()).is_some());
    if spellings.is_empty() {
        return Ok(None);
    }
    let mut pieces = ir.split('@');
    let mut respelled = pieces.next().unwrap_or_default().to_owned();
    for (name, rest) in pieces.map(split_name) {
        respelled.extend(["@", spellings.get(name).map_or(name, String::as_str), rest]);
    }
    Ok(Some(respelled.into_bytes()))
}

fn split_name(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len()))
}

/// The name under the other convention, if it is mangled and has a generic pointer.
fn other_spelling(name: &str) -> Option<String> {
    let mangled = name.strip_prefix("_Z")?;
    // No builtin, and no type that one takes, has a capital P in its name.
    let other = if mangled.contains(GENERIC) {
        name.replace(GENERIC, "P")
    } else {
        name.replace('P', GENERIC).replace("U3AS0U3AS", "U3AS")
    };
    (other != name).then_some(other)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_generic_pointers_are_respelled() {
        for (new, old) in [("_Z6sincosfPf", "_Z6sincosfPU3AS0f"), ("_Z1fPU3AS1iPKi", "_Z1fPU3AS1iPU3AS0Ki")] {
            assert_eq!(other_spelling(new).as_deref(), Some(old));
            assert_eq!(other_spelling(old).as_deref(), Some(new));
        }
        assert_eq!(other_spelling("_Z6vload4mPU3AS1Kf"), None);
        assert_eq!(other_spelling("Print"), None);
    }
}
