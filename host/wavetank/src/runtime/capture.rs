//! Saving a launch as a launch file.
//!
//! Buffers keep their addresses, so pointers need no translation and no bytes are mistaken for one. Code and data are
//! named by their contents, so launches share what has not changed between them.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde_json::json;
use wavetank_core::memory::layout::{SPACING, VARIABLES};
use wavetank_frontend::Parameter;
use wavetank_frontend::ir::{Variable, VariableId};

use super::cache::digest;
use super::launch::pointer;
use super::{Kernel, Settings};
use crate::launch::write_bytes;
use crate::sim::{Argument, BufferId, DeviceMemory, Dispatch};
use crate::{Error, Result, files};

const DATA: &str = "data";
/// The most of a kernel's name that goes into a file's.
const MAX_NAME: usize = 64;

/// A launch that is about to run.
pub(super) struct Launch<'a> {
    /// Its position among those that were picked.
    pub number: u64,
    pub kernel: &'a Kernel,
    pub dispatch: &'a Dispatch,
    pub memory: &'a DeviceMemory,
    /// What it can reach.
    pub buffers: &'a BTreeSet<BufferId>,
}

impl Launch<'_> {
    /// Writes the launch into `folder`, and returns the path of its launch file.
    pub fn save(&self, folder: &Path, settings: &Settings) -> Result<PathBuf> {
        let plain = |c: char| if c.is_ascii_alphanumeric() { c } else { '_' };
        let name: String = self.kernel.name().chars().map(plain).take(MAX_NAME).collect();
        let path = folder.join(format!("{:05}-{name}.toml", self.number));
        let save = || {
            fs::create_dir_all(folder.join(DATA))?;
            let text = [self.code(folder, settings)?, self.grid(), self.data(folder)?].concat().join("\n") + "\n";
            files::replace(&path, |mut file| file.write_all(text.as_bytes()))
        };
        save().map_err(|cause| Error::io("save launches in", folder, cause)).map(|()| path)
    }

    /// Saves source where that can be compiled for other devices too, and IR otherwise.
    fn code(&self, folder: &Path, settings: &Settings) -> io::Result<Vec<String>> {
        let module = self.kernel.module();
        for text in &module.code.texts {
            write_once(&folder.join(&text.name), |mut file| file.write_all(text.text.as_bytes()))?;
        }
        let mut lines = vec!["version = 1".to_owned()];
        if let (Some(flags), [text]) = (&module.code.portable_flags, &module.code.texts[..])
            && !self.has_state()
        {
            lines.extend([format!("source = {}", json!(text.name)), format!("flags = {}", json!(flags))]);
        } else {
            let name = module.source.path();
            write_once(&folder.join(name), |mut file| file.write_all(module.code.ir.as_bytes()))?;
            lines.push(format!("source = {}", json!(name)));
        }
        lines.push(format!("kernel = {}", json!(self.kernel.function().name)));
        let device =
            settings.overrides.iter().fold(settings.device.clone(), |name, setting| format!("{name}+{setting}"));
        lines.push(format!("device = {}", json!(device)));
        Ok(lines)
    }

    fn grid(&self) -> Vec<String> {
        let Dispatch { grid, block, offset, dimensions, dynamic_lds, grid_sync, .. } = self.dispatch;
        let used = ..usize::from(*dimensions);
        let mut lines = vec![format!("grid = {:?}", &grid[used]), format!("block = {:?}", &block[used])];
        lines.extend((*offset != [0; 3]).then(|| format!("offset = {:?}", &offset[used])));
        lines.extend((*dynamic_lds > 0).then(|| format!("lds = {dynamic_lds}")));
        lines.extend((*grid_sync != 0).then(|| "cooperative = true".into()));
        lines
    }

    fn data(&self, folder: &Path) -> io::Result<Vec<String>> {
        let mut buffers = self.buffers.clone();
        let (mut variables, mut addresses) = (Vec::new(), Vec::new());
        for (variable, buffer) in self.variables() {
            if buffers.remove(&buffer) && self.memory.is_writable(buffer) {
                variables.push(format!("{} = {}", json!(variable.name), self.contents(buffer, folder)?));
            }
        }
        let (names, mut contents) = (self.names(buffers), Vec::new());
        for (&buffer, name) in &names {
            contents.push(format!("{name} = {}", self.contents(buffer, folder)?));
            addresses.push(format!("{name} = {:#x}", self.memory.address(buffer)));
        }
        let mut lines = vec!["args = [".to_owned()];
        for (argument, parameter) in self.dispatch.arguments.iter().zip(&self.kernel.signature().parameters) {
            let name = parameter.name.as_ref().map(|name| format!(" # {}", name.escape_default())).unwrap_or_default();
            lines.push(format!("    \"{}\",{name}", self.argument(argument, parameter, &names)));
        }
        lines.push("]".into());
        for (title, table) in [("buffers", contents), ("addresses", addresses), ("variables", variables)] {
            lines.extend((!table.is_empty()).then(|| format!("\n[{title}]\n{}", table.join("\n"))));
        }
        Ok(lines)
    }

    /// Each buffer's key: the name of a parameter that points into it, or else a number.
    fn names(&self, buffers: BTreeSet<BufferId>) -> BTreeMap<BufferId, String> {
        let is_word = |name: &&String| {
            name.starts_with(|c: char| !c.is_ascii_digit())
                && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        };
        let arguments = self.dispatch.arguments.iter().zip(&self.kernel.signature().parameters).rev();
        let mut given = BTreeMap::from_iter(arguments.filter_map(|(argument, parameter)| {
            let (buffer, _) = self.memory.find(pointer(argument, parameter)?)?;
            Some((buffer, parameter.name.as_ref().filter(is_word)?.clone()))
        }));
        let name = |(number, buffer)| (buffer, given.remove(&buffer).unwrap_or_else(|| format!("buffer-{number}")));
        buffers.into_iter().enumerate().map(name).collect()
    }

    fn argument(&self, argument: &Argument, parameter: &Parameter, names: &BTreeMap<BufferId, String>) -> String {
        let bytes = match argument {
            Argument::Local(bytes) => return format!("local:{bytes}"),
            Argument::Value(bytes) => &bytes[..],
        };
        let address = pointer(argument, parameter);
        let target = address.and_then(|address| self.memory.find(address));
        match target.and_then(|(buffer, offset)| Some((names.get(&buffer)?, offset))) {
            Some((name, 0)) => format!("&{name}"),
            Some((name, offset)) => format!("&{name}+{offset}"),
            None if address == Some(0) => "null".into(),
            None => self.relocated(bytes).iter().fold("bytes:".into(), |text, byte| text + &format!("{byte:02x}")),
        }
    }

    /// The value that stands for a buffer's bytes.
    fn contents(&self, buffer: BufferId, folder: &Path) -> io::Result<String> {
        let (whole, used) = (self.memory.bytes(buffer), self.memory.used_bytes(buffer));
        let bytes = &*self.relocated(used);
        let name = format!("{DATA}/{:032x}.npy", digest(bytes));
        write_once(&folder.join(&name), |file| write_bytes(file, bytes))?;
        Ok(match whole.len() {
            all if all > used.len() => format!("{{ value = \"{name}\", bytes = {all} }}"),
            _ => format!("\"{name}\""),
        })
    }

    /// `bytes`, with their pointers into the module's variables moved to where a launch file has those: where only
    /// a program's first module does.
    fn relocated<'a>(&self, bytes: &'a [u8]) -> Cow<'a, [u8]> {
        let (base, mut moved) = (self.kernel.module().variables.base(), Cow::Borrowed(bytes));
        if base != VARIABLES && self.has_state() {
            let own = BTreeSet::from_iter(self.variables().map(|(_, buffer)| buffer));
            for (at, word) in bytes.array_windows().map(|&word| u64::from_le_bytes(word)).enumerate() {
                if word / SPACING == base / SPACING && self.memory.find(word).is_some_and(|(id, _)| own.contains(&id)) {
                    moved.to_mut()[at..][..size_of::<u64>()].copy_from_slice(&(word - base + VARIABLES).to_le_bytes());
                }
            }
        }
        moved
    }

    /// Whether the module has variables that can change, and so may be pointed at from outside it.
    fn has_state(&self) -> bool {
        self.variables().any(|(_, buffer)| self.memory.is_writable(buffer))
    }

    fn variables(&self) -> impl Iterator<Item = (&Variable, BufferId)> {
        let module = self.kernel.module();
        let all = (0..).map(VariableId).zip(&module.ir().variables);
        all.filter_map(|(id, variable)| Some((variable, module.variables.buffer(id)?)))
    }
}

/// Removes from a folder of captures the files that a program was writing when it was ended, and counts the launches.
pub fn finish_captures(folder: &Path) -> u64 {
    let entries = [folder.into(), folder.join(DATA)].into_iter().flat_map(fs::read_dir).flatten().flatten();
    let (staged, whole): (Vec<_>, Vec<_>) = entries.map(|entry| entry.path()).partition(|path| files::is_staged(path));
    // A file that cannot be removed spoils no capture.
    staged.iter().for_each(|path| _ = fs::remove_file(path));
    whole.iter().filter(|path| path.extension().is_some_and(|extension| extension == "toml")).count() as u64
}

/// Writes a file that is named by its contents, unless it is there.
fn write_once(path: &Path, write: impl FnOnce(&File) -> io::Result<()>) -> io::Result<()> {
    if path.exists() { Ok(()) } else { files::replace(path, write) }
}
