//! Comparing what runs leave in memory.

use std::collections::HashMap;
use std::fmt::{self, Display};

use wavetank_frontend::ir::FloatKind;

use crate::launch::Scalar;
use crate::sim::{BufferId, DeviceMemory};

/// A launch's result, and the buffers in which all its interleavings agree on it.
#[derive(Debug)]
pub struct Reference {
    /// Memory after the first run.
    pub memory: DeviceMemory,
    agreed: Vec<BufferId>,
}

/// An element in which two results differ.
pub(super) struct Difference {
    /// As in "element 3 of argument 0 (`out`)".
    pub element: String,
    pub expected: String,
    pub found: String,
    /// How many elements of that buffer differ.
    pub count: usize,
}

impl Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} is {}, not {}", self.element, self.found, self.expected)
    }
}

impl Reference {
    pub(super) fn new(memory: DeviceMemory) -> Self {
        Self { agreed: memory.buffers().filter(|&id| memory.is_writable(id)).collect(), memory }
    }

    /// Takes in the result of another interleaving.
    pub(super) fn admit(&mut self, other: &DeviceMemory) {
        self.agreed.retain(|&id| self.memory.bytes(id) == other.bytes(id));
    }

    /// Where `other` departs from what was agreed, by more than rounding.
    pub(super) fn difference(&self, other: &DeviceMemory, elements: &HashMap<BufferId, Scalar>) -> Option<Difference> {
        self.agreed.iter().find_map(|&id| self.difference_in(id, other, elements))
    }

    /// The same, in any buffer.
    pub(super) fn any_difference(
        &self,
        other: &DeviceMemory,
        elements: &HashMap<BufferId, Scalar>,
    ) -> Option<Difference> {
        self.memory.buffers().find_map(|id| self.difference_in(id, other, elements))
    }

    /// The same, for the result on another device. Only buffers that are agreed on both count.
    pub(super) fn departure(&self, other: &Self, elements: &HashMap<BufferId, Scalar>) -> Option<Difference> {
        let is_comparable =
            |id: &&BufferId| other.agreed.contains(id) && self.memory.name(**id) == other.memory.name(**id);
        self.agreed.iter().filter(is_comparable).find_map(|&id| self.difference_in(id, &other.memory, elements))
    }

    fn difference_in(
        &self,
        id: BufferId,
        other: &DeviceMemory,
        elements: &HashMap<BufferId, Scalar>,
    ) -> Option<Difference> {
        let (ours, theirs) = (self.memory.bytes(id), other.bytes(id));
        if ours == theirs || ours.len() != theirs.len() {
            return None;
        }
        let untyped = Scalar::Unsigned(if ours.len().is_multiple_of(4) { 4 } else { 1 });
        let scalar = elements.get(&id).copied().unwrap_or(untyped);
        let values = || ours.chunks_exact(scalar.size());
        // Sums that cancel have errors in proportion to their terms, for which the largest element stands in.
        let floats = values().filter_map(|bytes| scalar.float(bytes)).filter(|value| value.is_finite());
        let largest = floats.fold(0.0, |largest, value| value.abs().max(largest));
        let agree = |a: &[u8], b: &[u8]| match (scalar, scalar.float(a), scalar.float(b)) {
            (Scalar::Float(kind), Some(a), Some(b)) => {
                a == b || a.is_nan() && b.is_nan() || (a - b).abs() <= tolerance(kind) * a.abs().max(largest / 16.0)
            }
            _ => a == b,
        };
        let mut differing =
            values().zip(theirs.chunks_exact(scalar.size())).enumerate().filter(|(_, (a, b))| !agree(a, b));
        let (index, (expected, found)) = differing.next()?;
        let noun = if elements.contains_key(&id) {
            "element"
        } else if scalar.size() == 4 {
            "word"
        } else {
            "byte"
        };
        Some(Difference {
            element: format!("{noun} {index} of {}", self.memory.name(id)),
            expected: scalar.show(expected),
            found: scalar.show(found),
            count: 1 + differing.count(),
        })
    }
}

/// The relative error that another order of a long sum can explain.
fn tolerance(kind: FloatKind) -> f64 {
    match kind {
        FloatKind::BFloat => 5e-2,
        FloatKind::Half => 1e-2,
        FloatKind::Float => 1e-4,
        FloatKind::Double => 1e-10,
    }
}
