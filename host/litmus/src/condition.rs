//! The question that a test asks of its final state.

/// Something whose final value can be observed. Threads, registers and variables are indices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Location {
    /// A thread's register.
    Register { thread: usize, register: usize },
    /// A thread's pointer to a variable, whose value is [`address_of`] the variable.
    Address { thread: usize, variable: usize },
    /// An element of a variable.
    Memory { variable: usize, index: usize },
}

/// The number that stands for a variable's address in a final state. It is never null.
pub fn address_of(variable: usize) -> i32 {
    0x1000_0000 + 0x1000 * variable as i32
}

/// How many final states should satisfy the condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Quantifier {
    /// `exists`: some.
    Exists,
    /// `~exists`: none.
    NotExists,
    /// `forall`: all.
    ForAll,
}

/// A statement about a final state.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Proposition {
    /// `true` or `false`.
    Constant(bool),
    /// A location holds a value.
    Is(Location, i32),
    /// Two locations hold the same value.
    Same(Location, Location),
    /// `~`.
    Not(Box<Proposition>),
    /// `/\`.
    All(Vec<Proposition>),
    /// `\/`.
    Any(Vec<Proposition>),
}

impl Proposition {
    pub(crate) fn holds(&self, value: &impl Fn(Location) -> i32) -> bool {
        match self {
            Self::Constant(truth) => *truth,
            Self::Is(location, expected) => value(*location) == *expected,
            Self::Same(left, right) => value(*left) == value(*right),
            Self::Not(inner) => !inner.holds(value),
            Self::All(parts) => parts.iter().all(|part| part.holds(value)),
            Self::Any(parts) => parts.iter().any(|part| part.holds(value)),
        }
    }

    pub(crate) fn locations(&self) -> Vec<Location> {
        match self {
            Self::Constant(_) => Vec::new(),
            Self::Is(location, _) => vec![*location],
            Self::Same(left, right) => vec![*left, *right],
            Self::Not(inner) => inner.locations(),
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::locations).collect(),
        }
    }
}
