//! What an argument, a buffer or a variable is given.

use std::path::PathBuf;
use std::sync::Arc;

use super::Scalar;
use crate::Error;
use crate::report::Place;

/// Data, described. As an argument or a field, an [`Array`] stands for a pointer to a buffer that holds it.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// One or more numbers of a type.
    Numbers {
        /// Their type.
        scalar: Scalar,
        /// Their little-endian bytes.
        bytes: Vec<u8>,
        /// Whether they are a vector, which is aligned to its whole size.
        vector: bool,
    },
    /// Bytes of no type.
    Bytes(Vec<u8>),
    /// The contents of a buffer.
    Array(Array),
    /// A pointer to so many bytes of LDS.
    Local(u32),
    /// A null pointer.
    Null,
    /// A pointer into a named buffer.
    Pointer {
        /// The buffer's name.
        buffer: String,
        /// Bytes from its start.
        offset: u64,
    },
    /// Fields, laid out as C does.
    Struct {
        /// The fields, in order.
        fields: Vec<Value>,
        /// Whether there is no padding between them.
        packed: bool,
    },
    /// A value with pointers written over parts of it.
    Patched {
        /// What lies beneath.
        value: Box<Value>,
        /// Each pointer, with its offset in bytes.
        pointers: Vec<(u64, Value)>,
    },
}

impl Value {
    /// Whether it is an array, patched or not.
    pub(super) fn is_array(&self) -> bool {
        match self {
            Self::Patched { value, .. } => value.is_array(),
            _ => matches!(self, Self::Array(_)),
        }
    }

    /// Whether it stands for a 64-bit pointer as an argument or a field.
    pub(super) fn is_pointer(&self) -> bool {
        self.is_array() || matches!(self, Self::Null | Self::Pointer { .. })
    }
}

/// The contents of a buffer.
#[derive(Clone, Debug, PartialEq)]
pub enum Array {
    /// A NumPy `.npy` file.
    File(PathBuf),
    /// A value, and then zeros.
    Padded {
        /// What comes first.
        start: Box<Value>,
        /// The size of the whole.
        bytes: u64,
    },
    /// Numbers made on the spot.
    Made {
        /// Their type.
        scalar: Scalar,
        /// The length of each dimension.
        shape: Vec<u64>,
        /// Their values.
        fill: Fill,
    },
}

/// The values of an array that is made on the spot.
#[derive(Clone, Debug, PartialEq)]
pub enum Fill {
    /// Zeros.
    Zero,
    /// 0, 1, 2 and so on.
    Iota,
    /// These bytes, over and over.
    Repeat(Vec<u8>),
}

/// A value, and where it was given.
#[derive(Clone, Debug)]
pub struct Entry {
    /// The value.
    pub value: Value,
    pub(super) origin: Option<Origin>,
}

impl Entry {
    /// Points `error` at where the value was given.
    pub(super) fn blame(&self, error: Error) -> Error {
        error.at(self.origin.as_ref().map(Origin::place))
    }
}

impl From<Value> for Entry {
    fn from(value: Value) -> Self {
        Self { value, origin: None }
    }
}

/// A position in a launch file. Finding its line takes a pass over the text, so that waits until there is an error.
#[derive(Clone, Debug)]
pub(super) struct Origin {
    pub file: Arc<(PathBuf, String)>,
    pub offset: usize,
}

impl Origin {
    pub fn place(&self) -> Place {
        let (path, text) = &*self.file;
        Place::at_offset(path, text, self.offset)
    }
}
