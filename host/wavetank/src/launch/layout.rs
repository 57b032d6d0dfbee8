//! The bytes of a value as an argument or a field, laid out as C does.

use wavetank_frontend::ir::{FloatKind, Type, TypeId, Types};

use super::{Scalar, Value};
use crate::{Error, Result};

pub(super) const POINTER_BYTES: usize = 8;

/// What the IR can tell apart in a field that has no fields itself. It does not know signedness.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Leaf {
    Integer { bytes: u64 },
    Float(FloatKind),
    Pointer,
}

impl From<Scalar> for Leaf {
    fn from(scalar: Scalar) -> Self {
        if let Scalar::Float(kind) = scalar { Self::Float(kind) } else { Self::Integer { bytes: scalar.size() as u64 } }
    }
}

impl Leaf {
    /// What `ty` is, unless it has fields or elements.
    pub fn of(types: &Types, ty: TypeId) -> Option<Self> {
        match types[ty] {
            Type::Float(kind) => Some(Self::Float(kind)),
            Type::Pointer(space) if space.pointer_bits() == 64 => Some(Self::Pointer),
            Type::Int(_) | Type::Pointer(_) => Some(Self::Integer { bytes: types.size(ty) }),
            _ => None,
        }
    }

    /// The leaves of `ty` with their offsets, in order; `None` if there are more than `most`.
    pub fn all_of(types: &Types, ty: TypeId, most: usize) -> Option<Vec<(u64, Self)>> {
        let (mut leaves, mut pending) = (Vec::new(), vec![(0, ty)]);
        while let Some((offset, ty)) = pending.pop() {
            let repeated = |element, count| (0..count).rev().map(move |i| (offset + i * types.size(element), element));
            match types[ty] {
                _ if types.size(ty) == 0 => {}
                Type::Array { count, .. } if count > most as u64 => return None,
                Type::Vector { count, .. } if count as usize > most => return None,
                Type::Array { element, count } => pending.extend(repeated(element, count)),
                Type::Vector { element, count } => pending.extend(repeated(element, count.into())),
                Type::Struct { ref fields, .. } => {
                    let offsets = types.field_offsets(ty).iter().map(|field| offset + field);
                    pending.extend(offsets.zip(fields.iter().copied()).rev());
                }
                _ if leaves.len() == most => return None,
                _ => leaves.extend(Self::of(types, ty).map(|leaf| (offset, leaf))),
            }
        }
        Some(leaves)
    }
}

/// Pointers that are still to be written: where, and to what.
pub(super) type Pointers<'a> = Vec<(u64, &'a Value)>;

/// A value's bytes, with its pointers still zero.
#[derive(Default)]
pub(super) struct Layout<'a> {
    pub bytes: Vec<u8>,
    pub pointers: Pointers<'a>,
    /// What is typed in it, with the offsets.
    pub leaves: Vec<(u64, Leaf)>,
    align: usize,
}

impl<'a> Layout<'a> {
    pub fn of(value: &'a Value) -> Result<Self> {
        match value {
            Value::Patched { value, pointers } if !value.is_array() => {
                let mut layout = Self::of(value)?;
                layout.pointers.extend(pointers.iter().map(|(offset, target)| (*offset, target)));
                Ok(layout)
            }
            Value::Array(_) | Value::Patched { .. } | Value::Pointer { .. } | Value::Null => Ok(Self {
                bytes: vec![0; POINTER_BYTES],
                pointers: vec![(0, value)],
                leaves: vec![(0, Leaf::Pointer)],
                align: POINTER_BYTES,
            }),
            Value::Numbers { scalar, bytes, vector } => {
                let leaves =
                    (0..bytes.len() as u64).step_by(scalar.size()).map(|at| (at, Leaf::from(*scalar))).collect();
                let align = if *vector { bytes.len().next_power_of_two() } else { scalar.size() };
                Ok(Self { bytes: bytes.clone(), leaves, align, ..Self::default() }.padded())
            }
            Value::Bytes(bytes) => Ok(Self { bytes: bytes.clone(), align: 1, ..Self::default() }),
            Value::Struct { fields, packed } => {
                let mut layout = Self { align: 1, ..Self::default() };
                for field in fields {
                    layout.append(Self::of(field)?, *packed);
                }
                Ok(layout.padded())
            }
            Value::Local(_) => Err(Error::new("`local:` is only for an argument that points into LDS")),
        }
    }

    fn append(&mut self, field: Self, packed: bool) {
        let align = if packed { 1 } else { field.align };
        let start = self.bytes.len().next_multiple_of(align);
        self.align = self.align.max(align);
        self.bytes.resize(start, 0);
        self.bytes.extend(field.bytes);
        self.pointers.extend(field.pointers.into_iter().map(|(at, to)| (at.saturating_add(start as u64), to)));
        self.leaves.extend(field.leaves.into_iter().map(|(at, leaf)| (at + start as u64, leaf)));
    }

    fn padded(mut self) -> Self {
        self.bytes.resize(self.bytes.len().next_multiple_of(self.align), 0);
        self
    }
}
