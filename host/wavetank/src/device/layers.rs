//! A config and those that it extends, merged so that every key still knows its file and line.

use std::borrow::Cow;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer};

use super::{Config, builtin};
use crate::report::{Place, listed};
use crate::{Error, Result, closest, files};

const MAX_FILE_MIB: u64 = 1;
const MAX_DEPTH: usize = 32;

/// One TOML text.
pub struct Layer {
    /// What reports call it.
    path: PathBuf,
    text: Cow<'static, str>,
    /// Its real path, if it is on disk.
    file: Option<PathBuf>,
}

impl Layer {
    /// A text that is not on disk.
    pub fn inline(label: impl Into<PathBuf>, text: impl Into<Cow<'static, str>>) -> Self {
        Self { path: label.into(), text: text.into(), file: None }
    }

    /// The built-in config called `name`.
    pub fn builtin(name: &str) -> Option<Self> {
        builtin::config(name).map(|(name, text)| Self::inline(format!("<built-in>/{name}.toml"), text))
    }

    /// A user's file.
    pub fn read(path: &Path) -> Result<Self> {
        let text = files::read_toml(path, MAX_FILE_MIB)?;
        let file = fs::canonicalize(path).unwrap_or_else(|_| path.into());
        Ok(Self { path: path.into(), text: text.into(), file: Some(file) })
    }

    fn place(&self, offset: usize) -> Place {
        Place::at_offset(&self.path, &self.text, offset)
    }

    fn parse(&self) -> Result<DeTable<'_>> {
        let parsed = DeTable::parse(&self.text).map(Spanned::into_inner);
        parsed.map_err(|cause| Error::new(cause.message()).at(self.place(cause.span().map_or(0, |span| span.start))))
    }

    /// The layer that this one extends, and where it says so.
    fn parent(&self) -> Result<Option<(Self, Place)>> {
        let table = self.parse()?;
        let Some(value) = table.get("extends") else { return Ok(None) };
        let place = self.place(value.span().start);
        let parent = match value.get_ref().as_str() {
            Some(name) => super::catalog::layer(name, self.path.parent().unwrap_or(Path::new(""))),
            None => Err(Error::new("`extends` must be a string: a config's name, a processor or a file")),
        };
        Ok(Some((parent.map_err(|error| error.at(place.clone()))?, place)))
    }
}

/// A chain of layers, each overriding those before it.
///
/// Offsets count through all of their texts, one after the other.
pub struct Layers(Vec<Layer>);

impl Layers {
    /// `top` and everything that it extends.
    pub fn load(top: Layer) -> Result<Self> {
        let mut layers = vec![top];
        while let Some((parent, place)) = layers[0].parent()? {
            if parent.file.is_some() && layers.iter().any(|layer| layer.file == parent.file) {
                return Err(Error::new(format!("{} extends itself", parent.path.display())).at(place));
            }
            if layers.len() == MAX_DEPTH {
                return Err(Error::new(format!("`extends` goes through more than {MAX_DEPTH} configs")).at(place));
            }
            layers.insert(0, parent);
        }
        Ok(Self(layers))
    }

    /// Adds a layer that overrides all others.
    pub fn push(&mut self, layer: Layer) {
        self.0.push(layer);
    }

    /// The merged config, and where each of its keys was set.
    pub fn resolve(&self) -> Result<(Config, Keys<'_>)> {
        let mut table = DeTable::new();
        for (start, layer) in self.starts() {
            merge(&mut table, layer.parse()?, start);
        }
        let last = self.starts().last().map_or(0, |(start, _)| start);
        let config = Config::deserialize(Deserializer::from(Spanned::new(last..last, table.clone())));
        let config = config.map_err(|cause| {
            let offset = cause.span().map_or(last, |span| span.start);
            explain(cause.message(), &sibling_caches(&table, offset)).at(self.place(offset))
        })?;
        Ok((config, Keys { layers: self, table }))
    }

    fn starts(&self) -> impl Iterator<Item = (usize, &Layer)> {
        self.0.iter().scan(0, |next, layer| Some((std::mem::replace(next, *next + layer.text.len() + 1), layer)))
    }

    fn layer_at(&self, offset: usize) -> Option<(usize, &Layer)> {
        self.starts().take_while(|&(start, _)| start <= offset).last()
    }

    fn place(&self, offset: usize) -> Option<Place> {
        self.layer_at(offset).map(|(start, layer)| layer.place(offset - start))
    }
}

/// Where the keys of a merged config were set. A key is a dotted path, such as `lds.granule`.
pub struct Keys<'a> {
    layers: &'a Layers,
    table: DeTable<'a>,
}

impl Keys<'_> {
    /// Where `key` was last set.
    pub fn place(&self, key: &str) -> Option<Place> {
        self.latest_place(&[key])
    }

    /// Where the last of `keys` was set. When keys disagree, that one is the likeliest mistake.
    pub fn latest_place(&self, keys: &[&str]) -> Option<Place> {
        self.layers.place(keys.iter().filter_map(|key| self.offset(key)).max()?)
    }

    /// Whether `key` comes from a config that the one which sets `other` extends.
    pub fn predates(&self, key: &str, other: &str) -> bool {
        let layer = |key| Some(self.layers.layer_at(self.offset(key)?)?.0);
        layer(key).zip(layer(other)).is_some_and(|(key, other)| key < other)
    }

    /// Whether `key` was set only by a config that another extends.
    pub fn is_inherited(&self, key: &str) -> bool {
        self.offset(key).is_some_and(|offset| self.layers.starts().any(|(start, _)| start > offset))
    }

    fn offset(&self, key: &str) -> Option<usize> {
        let mut names = key.split('.');
        let first = self.table.get(names.next()?)?;
        Some(names.try_fold(first, |value, name| value.get_ref().get(name))?.span().start)
    }
}

/// Overrides `base` with `layer`, table by table, and moves the layer's spans to `start`.
fn merge<'a>(base: &mut DeTable<'a>, layer: DeTable<'a>, start: usize) {
    let moved = |span: Range<usize>| span.start + start..span.end + start;
    for (key, value) in layer {
        let span = moved(value.span());
        let inherited = base.remove(key.get_ref().as_ref()).map(Spanned::into_inner);
        let value = match value.into_inner() {
            DeValue::Table(overrides) => {
                let mut table = if let Some(DeValue::Table(table)) = inherited { table } else { DeTable::new() };
                merge(&mut table, overrides, start);
                DeValue::Table(table)
            }
            value => value,
        };
        base.insert(Spanned::new(moved(key.span()), key.into_inner()), Spanned::new(span, value));
    }
}

/// If a cache's table starts at `offset`, the names of the other caches. An incomplete one is often a misspelt one.
fn sibling_caches<'a>(config: &'a DeTable, offset: usize) -> Vec<&'a str> {
    let caches = config.get("caches").and_then(|caches| caches.get_ref().as_table()).into_iter().flatten();
    let (this, others): (Vec<_>, Vec<_>) = caches.partition(|(_, cache)| cache.span().start == offset);
    others.into_iter().filter(|_| !this.is_empty()).map(|(name, _)| name.get_ref().as_ref()).collect()
}

/// Puts serde's message in a config's terms.
fn explain(message: &str, sibling_caches: &[&str]) -> Error {
    let error = Error::new(message.replacen(" field ", " key ", 1).replace("expected u32", "expected a whole number"));
    if message.starts_with("missing field") {
        return match sibling_caches {
            [] => error.help("set it, or start from another config with `extends = \"mi300x\"`"),
            names => error.help(format!("set it for a new cache, or name one of the others: {}", listed(names))),
        };
    }
    let mut quoted = message.split('`').skip(1).step_by(2);
    match quoted.next().filter(|_| message.starts_with("unknown field")).and_then(|key| closest(key, quoted)) {
        Some(likely) => error.help(format!("did you mean `{likely}`?")),
        None => error,
    }
}
