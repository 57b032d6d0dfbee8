//! Which buffers a run changed, found by hashing so that no buffer is copied.

use std::fmt::{self, Display};
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use serde::Serialize;

use super::{Bound, Scalar};
use crate::sim::BufferId;

/// A buffer is hashed in about this many parts, so that a view can start near the first change.
const PARTS: usize = 4096;
/// Parts are a multiple of this, which every size of number divides.
const PART_GRANULE: usize = 32;
/// A view has at most this many values from the first change on, and this many from the end.
const HEAD: usize = 12;
const TAIL: usize = 4;

/// The hashes of a launch's buffers at one moment.
pub struct Snapshot(Vec<Vec<u64>>);

/// A short view of a buffer that changed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Change {
    /// What reports call the buffer.
    pub buffer: String,
    /// The type of its elements; `u8` for the bytes of records.
    #[serde(rename = "type")]
    pub element: String,
    /// The length of each of its dimensions.
    pub shape: Vec<u64>,
    /// The index of the first of `head`. Nothing before it changed.
    pub start: usize,
    /// Some values from `start` on.
    pub head: Vec<String>,
    /// The last few values, if `head` does not reach the end.
    pub tail: Vec<String>,
}

impl Snapshot {
    /// Hashes every buffer of `bound`.
    pub fn of(bound: &Bound) -> Self {
        Self(bound.buffers.all.iter().map(|&id| hashes(bound.memory.bytes(id)).collect()).collect())
    }

    /// The buffers of `bound` that differ from when the snapshot was taken.
    pub fn changes(&self, bound: &Bound) -> Vec<Change> {
        let change = |(&id, before): (&BufferId, &Vec<u64>)| {
            let bytes = bound.memory.bytes(id);
            let part = hashes(bytes).zip(before).position(|(now, &before)| now != before)?;
            Some(Change::of(bound, id, part * part_size(bytes)))
        };
        bound.buffers.all.iter().zip(&self.0).filter_map(change).collect()
    }
}

fn part_size(bytes: &[u8]) -> usize {
    (bytes.len() / PARTS + 1).next_multiple_of(PART_GRANULE)
}

fn hashes(bytes: &[u8]) -> impl Iterator<Item = u64> {
    bytes.chunks(part_size(bytes)).map(|part| FxBuildHasher.hash_one(part))
}

impl Change {
    fn of(bound: &Bound, id: BufferId, offset: usize) -> Self {
        let (bytes, format) = (bound.memory.bytes(id), &bound.buffers.formats[&id]);
        let scalar = format.scalar.unwrap_or(Scalar::Unsigned(1));
        let count = bytes.len() / scalar.size();
        let shape = if format.scalar.is_some() { format.shape.clone() } else { vec![count as u64] };
        let start = (offset / scalar.size()).min(count.saturating_sub(HEAD + TAIL));
        let (head, tail) = if count - start > HEAD + TAIL { (HEAD, TAIL) } else { (count - start, 0) };
        let values = |start: usize, count| {
            bytes[start * scalar.size()..].chunks(scalar.size()).take(count).map(|value| scalar.show(value)).collect()
        };
        let (buffer, element) = (bound.memory.name(id).to_owned(), scalar.to_string());
        Self { buffer, element, shape, start, head: values(start, head), tail: values(count - tail, tail) }
    }
}

impl Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}{:?}", self.buffer, self.element, self.shape)?;
        if self.start > 0 {
            write!(f, " from element {}", self.start)?;
        }
        write!(f, " = {}", self.head.join(", "))?;
        if self.tail.is_empty() { Ok(()) } else { write!(f, ", ..., {}", self.tail.join(", ")) }
    }
}
