//! What a buffer or a variable holds at the start, written straight to where it will live.

use half::{bf16, f16};
use wavetank_frontend::ir::FloatKind;

use super::layout::{Layout, Pointers};
use super::npy::{self, Format};
use super::{Array, Fill, Scalar, Value};
use crate::runtime::fill;
use crate::{Error, Result};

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
    Padded(Box<Contents<'a>>),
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
            Value::Array(Array::Padded { start, bytes }) => {
                let mut start = Self::of(start)?;
                if start.format.bytes() > *bytes {
                    return Err(Error::new(format!(
                        "a value of {} bytes does not fit in {bytes}",
                        start.format.bytes()
                    )));
                }
                let pointers = std::mem::take(&mut start.pointers);
                (Format::of(Scalar::Unsigned(1), vec![*bytes]), Data::Padded(Box::new(start)), pointers)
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
            Data::Made(_, Fill::Repeat(pattern)) => fill(zeroed, pattern),
            Data::Made(scalar, Fill::Iota) => iota(scalar, zeroed),
            Data::Padded(start) => {
                let bytes = start.format.bytes() as usize;
                start.write(&mut zeroed[..bytes])?;
            }
        }
        Ok(self.pointers)
    }
}

/// Writes 0, 1, 2 and so on, with a loop for each type so that each is vectorised.
fn iota(scalar: Scalar, bytes: &mut [u8]) {
    fn count<const N: usize>(bytes: &mut [u8], element: impl Fn(i64) -> [u8; N]) {
        bytes.as_chunks_mut().0.iter_mut().zip(0..).for_each(|(place, index)| *place = element(index));
    }
    match (scalar, scalar.size()) {
        (Scalar::Bool, _) => count(bytes, |index| [index as u8 & 1]),
        (Scalar::Float(FloatKind::Half), _) => count(bytes, |index| f16::from_f32(index as f32).to_le_bytes()),
        (Scalar::Float(_), 2) => count(bytes, |index| bf16::from_f64(index as f64).to_le_bytes()),
        (Scalar::Float(_), 4) => count(bytes, |index| (index as f32).to_le_bytes()),
        (Scalar::Float(_), _) => count(bytes, |index| (index as f64).to_le_bytes()),
        (_, 1) => count(bytes, |index| [index as u8]),
        (_, 2) => count(bytes, |index| (index as u16).to_le_bytes()),
        (_, 4) => count(bytes, |index| (index as u32).to_le_bytes()),
        _ => count(bytes, i64::to_le_bytes),
    }
}
