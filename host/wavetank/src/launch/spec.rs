//! The short spellings of a value, as `--arg` takes them.

use std::path::Path;
use std::str::FromStr;

use super::scalar::parse_count;
use super::{Array, Fill, Scalar, Value};
use crate::files::has_extension;
use crate::{Error, Result};

const FORMS: &str = "write `u32:5` or `f32:1.5` for a number, `f32[1024]` for a zeroed buffer, `in.npy` for a buffer \
                     from a file, or `local:BYTES` for LDS";

impl FromStr for Value {
    type Err = Error;

    fn from_str(spec: &str) -> Result<Self> {
        Self::parse(spec, Path::new(""))
    }
}

impl Value {
    /// The value that `spec` spells. A file that it names is relative to `folder`.
    pub(super) fn parse(spec: &str, folder: &Path) -> Result<Self> {
        let spec = spec.trim();
        if has_extension(spec, "npy") {
            return Ok(Self::Array(Array::File(folder.join(spec))));
        }
        if let Some(target) = spec.strip_prefix('&') {
            let (buffer, offset) = target.split_once('+').unwrap_or((target, "0"));
            return Ok(Self::Pointer { buffer: buffer.trim().into(), offset: parse_count(offset)? });
        }
        let (head, values) = spec.split_once(':').map_or((spec, None), |(head, values)| (head, Some(values.trim())));
        let head = head.trim().to_lowercase();
        let array = head.strip_suffix(']').and_then(|head| head.split_once('['));
        match (head.as_str(), array, values) {
            (_, Some((element, shape)), _) => parse_array(element, shape, values).map(Self::Array),
            ("null", _, None) => Ok(Self::Null),
            ("local", _, Some(bytes)) => parse_count(bytes).map(Self::Local),
            ("bytes", _, Some(hex)) => parse_hex(hex).map(Self::Bytes),
            (element, _, Some(values)) => parse_numbers(element, values),
            (.., None) => Err(Error::new(format!("`{spec}` is not a value")).help(FORMS)),
        }
    }
}

/// A scalar type such as `f32`, or a vector type such as `f32x4` with its length.
fn parse_element(name: &str) -> Result<(Scalar, Option<usize>)> {
    let Some((scalar, length)) = name.split_once('x') else { return Ok((name.parse()?, None)) };
    let length = length.trim().parse().ok().filter(|length| (1..=64).contains(length));
    let length =
        length.ok_or_else(|| Error::new(format!("`{name}` is not a type")).help("a vector is like `f32x4`"))?;
    Ok((scalar.parse()?, Some(length)))
}

fn parse_list(scalar: Scalar, list: &str) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    list.split(',').try_for_each(|number| scalar.parse_into(number, &mut bytes))?;
    Ok(bytes)
}

/// Checks that `bytes` are `wanted` numbers, or one to stand for them all.
fn check_count(scalar: Scalar, bytes: &[u8], wanted: u64) -> Result<()> {
    match (bytes.len() / scalar.size()) as u64 {
        given if given == wanted || given == 1 => Ok(()),
        given => Err(Error::new(format!("expected {wanted} values, or one for all, but {given} are given"))),
    }
}

fn parse_numbers(element: &str, values: &str) -> Result<Value> {
    let (scalar, length) = parse_element(element)?;
    let mut bytes = parse_list(scalar, values)?;
    if let Some(length) = length {
        check_count(scalar, &bytes, length as u64)?;
        bytes = bytes.repeat(length * scalar.size() / bytes.len());
    }
    Ok(Value::Numbers { scalar, bytes, vector: length.is_some() })
}

fn parse_array(element: &str, shape: &str, values: Option<&str>) -> Result<Array> {
    let (scalar, length) = parse_element(element)?;
    let mut shape: Vec<u64> = shape.split(',').map(parse_count).collect::<Result<_>>()?;
    shape.extend(length.map(|length| length.next_power_of_two() as u64));
    let fill = match values {
        None => Fill::Zero,
        Some(word) if word.eq_ignore_ascii_case("iota") => Fill::Iota,
        Some(list) => {
            let bytes = parse_list(scalar, list)?;
            check_count(scalar, &bytes, shape.iter().fold(1, |count, &length| length.saturating_mul(count)))?;
            Fill::Repeat(bytes)
        }
    };
    Ok(Array::Made { scalar, shape, fill })
}

fn parse_hex(text: &str) -> Result<Vec<u8>> {
    let digits: Option<Vec<u32>> = text.chars().filter(|c| !c.is_whitespace()).map(|c| c.to_digit(16)).collect();
    let digits = digits.filter(|digits| digits.len() % 2 == 0);
    let digits = digits.ok_or_else(|| Error::new("`bytes:` takes two hexadecimal digits for each byte"))?;
    Ok(digits.chunks(2).map(|pair| (pair[0] << 4 | pair[1]) as u8).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    const U8: Scalar = Scalar::Unsigned(1);

    #[test]
    fn each_form_reads_as_what_it_spells() {
        let made = |shape: &[u64], fill| Value::Array(Array::Made { scalar: U8, shape: shape.into(), fill });
        let forms = [
            ("u8:5", Value::Numbers { scalar: U8, bytes: vec![5], vector: false }),
            (" U8x3 : 7 ", Value::Numbers { scalar: U8, bytes: vec![7; 3], vector: true }),
            ("u8[2, 0x10]", made(&[2, 16], Fill::Zero)),
            ("u8x3[2]:iota", made(&[2, 4], Fill::Iota)),
            ("u8[2]:1,2", made(&[2], Fill::Repeat(vec![1, 2]))),
            ("local:1.NPY", Value::Array(Array::File("local:1.NPY".into()))),
            ("local:256", Value::Local(256)),
            ("bytes:01 fF", Value::Bytes(vec![1, 255])),
            ("&nodes + 16", Value::Pointer { buffer: "nodes".into(), offset: 16 }),
            ("NULL", Value::Null),
        ];
        for (spec, value) in forms {
            assert_eq!(spec.parse(), Ok(value), "{spec}");
        }
    }

    #[test]
    fn a_misspelled_value_says_what_was_expected() {
        let mistakes = [
            ("5", "`u32:5`"),
            ("float:1", "did you mean `f32`?"),
            ("u8[3]:1,2", "expected 3 values"),
            ("f32[-1]", "whole number"),
            ("f32x0:1", "`f32x4`"),
            ("local:4294967296", "too large"),
            ("bytes:123", "two hexadecimal digits"),
        ];
        for (spec, phrase) in mistakes {
            let error = spec.parse::<Value>().unwrap_err().to_string();
            assert!(error.contains(phrase), "{spec}: {error}");
        }
    }
}
