//! Launch files: the options of a launch, in TOML. `docs/launch-files.md` is their reference.
//!
//! A launch file may come from a stranger, so nothing in one can make wavetank or clang load code.

mod node;
mod values;

use std::collections::{HashMap, HashSet};
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;

use toml::de::{DeTable, DeValue};

use super::scalar::parse_count;
use super::{Entry, Extent, Grid, Launch, Save, parse_wave_size};
use crate::compiler::harmless_flag;
use crate::files::has_extension;
use crate::report::Place;
use crate::{Error, Result, files};
use node::{Field, Node};

/// The newest version of the format. A later wavetank still reads every earlier one.
const VERSION: u64 = 1;
const MAX_MIB: u64 = 256;

#[rustfmt::skip]
const KEYS: [&str; 22] = [
    "version", "source", "kernel", "device", "wave-size", "flags", "grid", "groups", "block", "lds", "args", "buffers",
    "offset", "cooperative", "addresses", "variables", "save", "mode", "seed", "threads", "max-steps", "json",
];

pub(super) fn read(path: &Path) -> Result<Launch> {
    parse(path, &files::read_toml(path, MAX_MIB)?)
}

pub(super) fn parse(path: &Path, text: &str) -> Result<Launch> {
    let file = Arc::new((path.to_owned(), text.to_owned()));
    let table = DeTable::parse(text).map_err(|cause| {
        Error::new(cause.message()).at(Place::at_offset(path, text, cause.span().map_or(0, |span| span.start)))
    })?;
    let root = DeValue::Table(table.into_inner());
    let mut fields = Node { file: &file, value: &root, offset: 0 }.fields()?;
    // A file from a later wavetank is refused for its version, and not for the first key that is new.
    // Addresses come last, as they name buffers.
    fields.sort_by_key(|field| (field.key != "version", field.key == "addresses"));
    let mut launch = Launch::default();
    fields.iter().try_for_each(|field| set(&mut launch, field))?;
    if launch.source.as_os_str().is_empty() {
        let error = Error::new(format!("{} names no file of kernels", path.display()));
        return Err(error.help("add a line such as `source = \"kernel.cl\"`"));
    }
    Ok(launch)
}

fn set(launch: &mut Launch, field: &Field) -> Result<()> {
    let node = field.node;
    match field.key {
        "version" => node.parse(check_version)?,
        "source" => launch.source = node.folder().join(node.string()?),
        "kernel" => launch.kernel = Some(node.string()?.into()),
        "device" => launch.device = Some(device(node)?),
        "wave-size" => launch.wave_size = Some(node.parse(parse_wave_size)?),
        "flags" => launch.flags = flags(node)?,
        "grid" | "groups" if launch.grid.is_some() => {
            return Err(field.blame(Error::new("give `grid` or `groups`, not both")));
        }
        "grid" => launch.grid = Some(Grid::WorkItems(extent(node)?)),
        "groups" => launch.grid = Some(Grid::Workgroups(extent(node)?)),
        "block" => launch.block = Some(extent(node)?),
        "offset" => launch.offset = offset(node)?,
        "cooperative" => launch.cooperative = node.boolean()?,
        "lds" => launch.lds = Some(node.parse(parse_count)?),
        "args" => launch.arguments = node.list()?.map(values::entry).collect::<Result<_>>()?,
        "buffers" => launch.buffers = node.fields()?.iter().map(buffer).collect::<Result<_>>()?,
        "addresses" => launch.addresses = addresses(node, &launch.buffers)?,
        "variables" => launch.variables = node.fields()?.iter().map(named).collect::<Result<_>>()?,
        "save" => launch.saves = node.fields()?.iter().map(save).collect::<Result<_>>()?,
        "mode" => launch.mode = Some(node.parse(str::parse)?),
        "seed" => launch.seed = Some(node.parse(parse_count)?),
        "threads" => launch.threads = Some(node.parse(threads)?),
        "max-steps" => launch.max_steps = Some(node.parse(parse_count)?),
        "json" => launch.json = node.boolean()?,
        "plugin" => {
            return Err(field.blame(Error::new("a launch file cannot load a plugin").help("pass --plugin instead")));
        }
        _ => return Err(field.unknown(&KEYS)),
    }
    Ok(())
}

fn check_version(text: &str) -> Result<()> {
    match parse_count(text)? {
        1..=VERSION => Ok(()),
        other => Err(Error::new(format!("this wavetank reads launch files up to version {VERSION}, not {other}"))),
    }
}

fn threads(text: &str) -> Result<NonZeroUsize> {
    NonZeroUsize::new(parse_count(text)?).ok_or_else(|| Error::new("expected at least one thread"))
}

/// A name, or a list of them, of which those of config files are relative to the launch file.
fn device(node: Node) -> Result<String> {
    let resolved = |name: &str| match has_extension(name, "toml") {
        true => node.folder().join(name).to_string_lossy().into_owned(),
        false => name.to_owned(),
    };
    Ok(node.string()?.split(',').map(str::trim).map(resolved).collect::<Vec<_>>().join(","))
}

fn extent(node: Node) -> Result<Extent> {
    if !node.value.is_array() {
        return node.parse(str::parse);
    }
    let sizes: Vec<u32> = node.list()?.map(|size| size.parse(parse_count)).collect::<Result<_>>()?;
    Extent::new(&sizes).map_err(|error| node.blame(error))
}

fn offset(node: Node) -> Result<[u64; 3]> {
    let given: Vec<Node> = if node.value.is_array() { node.list()?.collect() } else { vec![node] };
    let mut offset = [0; 3];
    for (axis, item) in given.into_iter().enumerate() {
        let too_many = || item.blame(Error::new("expected at most three offsets"));
        *offset.get_mut(axis).ok_or_else(too_many)? = item.parse(parse_count)?;
    }
    Ok(offset)
}

fn addresses(node: Node, buffers: &[(String, Entry)]) -> Result<HashMap<String, u64>> {
    let names: HashSet<&str> = buffers.iter().map(|(name, _)| name.as_str()).collect();
    let address = |field: &Field| match names.contains(field.key) {
        true => Ok((field.key.to_owned(), field.node.parse(parse_count)?)),
        false => Err(field.blame(Error::new(format!("the launch has no buffer called `{}`", field.key)))),
    };
    node.fields()?.iter().map(address).collect()
}

fn flags(node: Node) -> Result<Vec<String>> {
    let (mut items, mut flags) = (node.list()?, Vec::new());
    while let Some(item) = items.next() {
        let mut flag = item.string()?.to_owned();
        if matches!(flag.as_str(), "-D" | "-U" | "-I") {
            flag += items.next().map_or(Ok(""), Node::string)?;
        }
        if !harmless_flag(&flag) {
            let error = Error::new(format!("a launch file cannot pass `{flag}` to clang"));
            return Err(
                item.blame(error.help("it may hold only flags known to load no code; pass others with --cflags"))
            );
        }
        flags.push(match flag.strip_prefix("-I") {
            Some(folder) => format!("-I{}", node.folder().join(folder).display()),
            None => flag,
        });
    }
    Ok(flags)
}

fn named(field: &Field) -> Result<(String, Entry)> {
    Ok((field.key.into(), values::entry(field.node)?))
}

fn buffer(field: &Field) -> Result<(String, Entry)> {
    // Numbers stand for arguments, and `+` starts an offset.
    if field.key.chars().all(|c| c.is_ascii_digit()) || field.key.contains(['+', '=']) {
        return Err(field.blame(Error::new("a buffer's name cannot be a number, or have `+` or `=` in it")));
    }
    named(field)
}

fn save(field: &Field) -> Result<Save> {
    let path = field.node.folder().join(field.node.string()?);
    if !has_extension(&path, "npy") {
        return Err(field.node.blame(Error::new("a launch file can write only .npy files")));
    }
    Ok(Save { buffer: field.key.into(), path })
}
