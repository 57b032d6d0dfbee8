//! The values of a launch file: a string as `--arg` takes it, a list for a struct, or a table for the rest.

use toml::de::DeValue;

use super::node::Node;
use crate::launch::scalar::parse_count;
use crate::launch::{Array, Entry, Fill, Scalar, Value};
use crate::{Error, Result};

const KEYS: [&str; 6] = ["value", "type", "values", "packed", "bytes", "pointers"];

pub(super) fn entry(node: Node) -> Result<Entry> {
    Ok(Entry { value: value(node)?, origin: Some(node.origin()) })
}

fn value(node: Node) -> Result<Value> {
    match node.value {
        DeValue::String(_) => node.parse(|spec| Value::parse(spec, node.folder())),
        DeValue::Array(_) => structure(node, false),
        DeValue::Table(_) => table(node),
        _ => Err(node.expected("a value with its type").help("write it as a string, such as \"u32:5\" or \"f32:1.5\"")),
    }
}

fn structure(node: Node, packed: bool) -> Result<Value> {
    Ok(Value::Struct { fields: node.list()?.map(value).collect::<Result<_>>()?, packed })
}

fn table(node: Node) -> Result<Value> {
    let mut given = [None; KEYS.len()];
    for field in node.fields()? {
        let position = KEYS.iter().position(|&key| key == field.key).ok_or_else(|| field.unknown(&KEYS))?;
        given[position] = Some(field.node);
    }
    let [contents @ .., bytes, pointers] = given;
    let value = match contents {
        [Some(inner), None, None, None] => value(inner)?,
        [None, Some(scalar), Some(values), None] => Value::Array(array(scalar.parse(str::parse)?, values)?),
        [None, None, None, Some(fields)] => structure(fields, true)?,
        _ => return Err(node.blame(Error::new("expected just one of `value`, `packed`, and `type` with `values`"))),
    };
    let value = match bytes {
        Some(bytes) => Value::Array(Array::Padded { start: Box::new(value), bytes: bytes.parse(parse_count)? }),
        None => value,
    };
    match pointers {
        Some(pointers) => Ok(Value::Patched { value: Box::new(value), pointers: patches(pointers)? }),
        None => Ok(value),
    }
}

fn patches(node: Node) -> Result<Vec<(u64, Value)>> {
    let mut patches = Vec::new();
    for field in node.fields()? {
        let offset = parse_count(field.key).map_err(|error| field.blame(error))?;
        let not_pointer = || field.node.blame(Error::new("expected a pointer, such as \"&name+16\", or a buffer"));
        patches.push((offset, Some(value(field.node)?).filter(Value::is_pointer).ok_or_else(not_pointer)?));
    }
    Ok(patches)
}

/// An array whose shape is that of the nested lists of `values`.
fn array(scalar: Scalar, values: Node) -> Result<Array> {
    let mut shape = vec![values.list()?.count() as u64];
    let mut first = values.list()?.next();
    while let Some(row) = first.filter(|row| row.value.is_array()) {
        shape.push(row.list()?.count() as u64);
        first = row.list()?.next();
    }
    let mut bytes = Vec::new();
    flatten(values, &shape, scalar, &mut bytes)?;
    Ok(Array::Made { scalar, shape, fill: Fill::Repeat(bytes) })
}

fn flatten(node: Node, shape: &[u64], scalar: Scalar, bytes: &mut Vec<u8>) -> Result<()> {
    let Some((&length, inner)) = shape.split_first() else { return node.parse(|text| scalar.parse_into(text, bytes)) };
    if node.list()?.count() as u64 != length {
        return Err(node.blame(Error::new(format!("expected {length} values, as in the first row"))));
    }
    node.list()?.try_for_each(|item| flatten(item, inner, scalar, bytes))
}
