//! A value in a TOML document that knows where it is, so that every error can point at it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use toml::Spanned;
use toml::de::DeValue;

use crate::launch::value::Origin;
use crate::{Error, Result};

#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    pub file: &'a Arc<(PathBuf, String)>,
    pub value: &'a DeValue<'a>,
    pub offset: usize,
}

/// A key of a table, and its value.
pub(super) struct Field<'a> {
    pub key: &'a str,
    pub node: Node<'a>,
    key_offset: usize,
}

impl<'a> Node<'a> {
    pub fn origin(self) -> Origin {
        Origin { file: self.file.clone(), offset: self.offset }
    }

    /// What paths in the document are relative to.
    pub fn folder(self) -> &'a Path {
        self.file.0.parent().unwrap_or(Path::new(""))
    }

    /// Points an error at this value.
    pub fn blame(self, error: Error) -> Error {
        error.at(self.origin().place())
    }

    pub fn expected(self, what: &str) -> Error {
        self.blame(Error::new(format!("expected {what}, not this {}", self.value.type_str())))
    }

    pub fn string(self) -> Result<&'a str> {
        self.value.as_str().ok_or_else(|| self.expected("a string"))
    }

    pub fn boolean(self) -> Result<bool> {
        self.value.as_bool().ok_or_else(|| self.expected("true or false"))
    }

    /// Reads a number, truth value or string as `parse` would read it on the command line.
    pub fn parse<T>(self, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
        let text = match self.value {
            DeValue::String(text) => text.to_string(),
            DeValue::Float(float) => float.as_str().into(),
            DeValue::Boolean(truth) => truth.to_string(),
            DeValue::Integer(integer) => i128::from_str_radix(integer.as_str(), integer.radix())
                .map_or_else(|_| integer.to_string(), |value| value.to_string()),
            _ => return Err(self.expected("a single value")),
        };
        parse(&text).map_err(|error| self.blame(error))
    }

    pub fn list(self) -> Result<impl Iterator<Item = Self>> {
        Ok(self.value.as_array().ok_or_else(|| self.expected("a list"))?.iter().map(move |item| self.child(item)))
    }

    /// A table's entries, in the order of the text.
    pub fn fields(self) -> Result<Vec<Field<'a>>> {
        let table = self.value.as_table().ok_or_else(|| self.expected("a table"))?;
        let mut fields: Vec<_> = table
            .iter()
            .map(|(key, value)| Field { key: key.get_ref(), node: self.child(value), key_offset: key.span().start })
            .collect();
        fields.sort_by_key(|field| field.key_offset);
        Ok(fields)
    }

    fn child(self, value: &'a Spanned<DeValue<'a>>) -> Self {
        Self { value: value.get_ref(), offset: value.span().start, ..self }
    }
}

impl Field<'_> {
    /// Points an error at the key.
    pub fn blame(&self, error: Error) -> Error {
        Node { offset: self.key_offset, ..self.node }.blame(error)
    }

    /// The error for a key that is none of the `known` ones.
    pub fn unknown(&self, known: &[&str]) -> Error {
        self.blame(Error::new(format!("unknown key `{}`", self.key)).suggest(self.key, known.iter().copied()))
    }
}
