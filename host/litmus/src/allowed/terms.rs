//! Values that depend on what a path's reads will see.

use crate::code::{Operator, Update};

/// An index into a path's terms. A term refers only to earlier ones.
pub type TermId = usize;

#[derive(Clone, Copy)]
pub enum Term {
    Constant(i32),
    /// What this step of the path reads.
    Read(usize),
    Binary(Operator, TermId, TermId),
    Update(Update, TermId, TermId),
}

impl Term {
    /// Its value, if those of the terms and reads that it needs are known.
    pub fn value(self, term: impl Fn(TermId) -> Option<i32>, read: impl Fn(usize) -> Option<i32>) -> Option<i32> {
        match self {
            Self::Constant(value) => Some(value),
            Self::Read(step) => read(step),
            Self::Binary(operator, left, right) => Some(operator.apply(term(left)?, term(right)?)),
            Self::Update(update, old, operand) => Some(update.apply(term(old)?, term(operand)?)),
        }
    }
}

/// A set of a path's steps, one bit each.
pub type Steps = u128;

/// A term, and the reads that it depends on through data or control.
#[derive(Clone, Copy)]
pub struct Value {
    pub term: TermId,
    pub depends_on: Steps,
}
