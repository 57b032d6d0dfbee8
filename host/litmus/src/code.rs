//! A thread's code. Registers are indices into [`Thread::registers`](crate::Thread::registers).

use std::collections::BTreeSet;

use wavetank_core::legalizer::MemoryOp;

use crate::Aside;

/// One statement.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Statement {
    /// Evaluates an expression for its effects.
    Evaluate(Expression),
    /// Writes a value.
    Store(Access, Expression),
    /// A fence, and its line.
    Fence(MemoryOp, Aside<u32>),
    /// A workgroup barrier with no fence of its own, and its line.
    Barrier(Aside<u32>),
    /// Runs the first block if the expression is not zero, else the second.
    If(Expression, Vec<Statement>, Vec<Statement>),
    /// Repeats until a `Break`.
    Loop(Vec<Statement>),
    /// Leaves the innermost loop.
    Break,
}

/// A signed 32-bit value. Operands are evaluated from left to right.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expression {
    /// A literal.
    Constant(i32),
    /// A register's value.
    Register(usize),
    /// Sets a register, and is its new value.
    Assign(usize, Box<Expression>),
    /// Arithmetic or a comparison.
    Binary(Operator, Box<[Expression; 2]>),
    /// C's `?:`, which evaluates only the side that it picks.
    Choose(Box<[Expression; 3]>),
    /// Reads memory.
    Load(Box<Access>),
    /// Combines memory with an operand, and is the old value.
    Rmw(Update, Box<Access>, Box<Expression>),
    /// Writes the last operand if memory holds what is expected.
    CompareExchange(Box<Access>, Box<Expected>, Box<Expression>),
}

/// An operation on one element of a variable.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    /// The operation as clang lowers it.
    pub op: MemoryOp,
    /// An index into [`Test::variables`](crate::Test::variables).
    pub variable: usize,
    /// Which element.
    pub index: Expression,
    /// Its line in the text.
    pub line: Aside<u32>,
}

/// What a compare-exchange compares with.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expected {
    /// A register, which gets the old value. The result says whether the exchange happened.
    Register(usize),
    /// The same in memory: this plain load, and on failure a plain store to the same place.
    Memory(Access),
    /// A value, as in OpenCL 1's `atomic_cmpxchg`. The result is the old value.
    Value(Expression),
}

/// C's binary operators.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Operator {
    Multiply,
    Divide,
    Remainder,
    Add,
    Subtract,
    ShiftLeft,
    ShiftRight,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    NotEqual,
    And,
    Xor,
    Or,
}

/// What a read-modify-write does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Update {
    Exchange,
    Add,
    Subtract,
    And,
    Or,
    Xor,
    Min,
    Max,
}

impl Operator {
    /// The result, which wraps. The parser admits only positive literals as divisors.
    pub fn apply(self, left: i32, right: i32) -> i32 {
        match self {
            Self::Multiply => left.wrapping_mul(right),
            Self::Divide => left / right,
            Self::Remainder => left % right,
            Self::Add => left.wrapping_add(right),
            Self::Subtract => left.wrapping_sub(right),
            Self::ShiftLeft => left.wrapping_shl(right as u32),
            Self::ShiftRight => left.wrapping_shr(right as u32),
            Self::Less => (left < right).into(),
            Self::LessOrEqual => (left <= right).into(),
            Self::Greater => (left > right).into(),
            Self::GreaterOrEqual => (left >= right).into(),
            Self::Equal => (left == right).into(),
            Self::NotEqual => (left != right).into(),
            Self::And => left & right,
            Self::Xor => left ^ right,
            Self::Or => left | right,
        }
    }
}

impl Update {
    /// The value that replaces `old`.
    pub fn apply(self, old: i32, operand: i32) -> i32 {
        match self {
            Self::Exchange => operand,
            Self::Add => old.wrapping_add(operand),
            Self::Subtract => old.wrapping_sub(operand),
            Self::And => old & operand,
            Self::Or => old | operand,
            Self::Xor => old ^ operand,
            Self::Min => old.min(operand),
            Self::Max => old.max(operand),
        }
    }
}

/// Code that may set registers.
pub(crate) trait Assigns {
    /// Adds the registers that some path through it sets.
    fn add_assigned(&self, registers: &mut BTreeSet<usize>);

    fn assigned(&self) -> BTreeSet<usize> {
        let mut registers = BTreeSet::new();
        self.add_assigned(&mut registers);
        registers
    }
}

impl<T: Assigns> Assigns for [T] {
    fn add_assigned(&self, registers: &mut BTreeSet<usize>) {
        self.iter().for_each(|code| code.add_assigned(registers));
    }
}

impl Assigns for Statement {
    fn add_assigned(&self, registers: &mut BTreeSet<usize>) {
        match self {
            Self::Evaluate(value) => value.add_assigned(registers),
            Self::Store(access, value) => {
                access.index.add_assigned(registers);
                value.add_assigned(registers);
            }
            Self::If(condition, then, otherwise) => {
                condition.add_assigned(registers);
                then.add_assigned(registers);
                otherwise.add_assigned(registers);
            }
            Self::Loop(body) => body.add_assigned(registers),
            Self::Fence(..) | Self::Barrier(_) | Self::Break => {}
        }
    }
}

impl Assigns for Expression {
    fn add_assigned(&self, registers: &mut BTreeSet<usize>) {
        match self {
            Self::Constant(_) | Self::Register(_) => {}
            Self::Assign(register, value) => {
                registers.insert(*register);
                value.add_assigned(registers);
            }
            Self::Binary(_, operands) => operands.add_assigned(registers),
            Self::Choose(operands) => operands.add_assigned(registers),
            Self::Load(access) => access.index.add_assigned(registers),
            Self::Rmw(_, access, value) | Self::CompareExchange(access, _, value) => {
                access.index.add_assigned(registers);
                value.add_assigned(registers);
            }
        }
        if let Self::CompareExchange(_, expected, _) = self {
            match &**expected {
                Expected::Register(register) => registers.extend([register]),
                Expected::Memory(Access { index: value, .. }) | Expected::Value(value) => value.add_assigned(registers),
            }
        }
    }
}
