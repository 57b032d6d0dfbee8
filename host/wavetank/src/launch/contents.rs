//! What a buffer or a variable holds at the start, written straight to where it will live.

use super::layout::{Layout, Pointers};
use super::npy::{self, Format};
use super::{Array, Fill, Scalar, Value};
use crate::Result;

/// Contents whose size is known, and which are yet to be written.
pub(super) struct Contents<'a> {
    pub format: Format,
    data: Data<'a>,
    pointers: Pointers<'a>,
}

enum Data<'a> {
    File(npy::Reader),
    Made(Scalar, &'a Fill),
    Bytes(Vec<u8>),
}

impl<'a> Contents<'a> {
    pub fn of(value: &'a Value) -> Result<Self> {
        let (format, data, pointers) = match value {
            Value::Patched { value, pointers } => {
                let mut contents = Self::of(value)?;
                contents.pointers.extend(pointers.iter().map(|(offset, target)| (*offset, target)));
                return Ok(contents);
            }
            Value::Array(Array::File(path)) => {
                let reader = npy::Reader::open(path)?;
                (reader.format.clone(), Data::File(reader), Vec::new())
            }
            Value::Array(Array::Made { scalar, shape, fill }) => {
                (Format::of(*scalar, shape.clone()), Data::Made(*scalar, fill), Vec::new())
            }
            _ => {
                let Layout { bytes, pointers, .. } = Layout::of(value)?;
                let scalar = if let Value::Numbers { scalar, .. } = value { *scalar } else { Scalar::Unsigned(1) };
                (Format::of(scalar, vec![(bytes.len() / scalar.size()) as u64]), Data::Bytes(bytes), pointers)
            }
        };
        Ok(Self { format, data, pointers })
    }

    /// Writes the contents to `zeroed`, which has their size, and returns the pointers still to be written there.
    pub fn write(self, zeroed: &mut [u8]) -> Result<Pointers<'a>> {
        match self.data {
            Data::File(reader) => reader.read_into(zeroed)?,
            Data::Bytes(bytes) => zeroed.copy_from_slice(&bytes),
            // Pages that are never touched cost the host nothing.
            Data::Made(_, Fill::Zero) => {}
            Data::Made(_, Fill::Repeat(pattern)) => {
                zeroed.iter_mut().zip(pattern.iter().cycle()).for_each(|(byte, value)| *byte = *value);
            }
            Data::Made(scalar, Fill::Iota) => {
                for (index, element) in (0..).zip(zeroed.chunks_exact_mut(scalar.size())) {
                    element.copy_from_slice(&scalar.bits_of_index(index).to_le_bytes()[..scalar.size()]);
                }
            }
        }
        Ok(self.pointers)
    }
}
