//! Finds what computes an operand of the IR.

use std::collections::HashMap;

use wavetank_frontend::ir::{Function, LocalId, Op, Operand, Value};

/// A function's operations, by the value that each defines.
pub(super) struct Definitions<'a>(HashMap<LocalId, &'a Op>);

impl<'a> Definitions<'a> {
    pub fn new(function: &'a Function) -> Self {
        Self(function.instructions().filter_map(|it| Some((it.result?, &it.op))).collect())
    }

    /// What computes `operand`, unless it is a parameter, a variable or a plain constant.
    pub fn of(&self, operand: &'a Operand) -> Option<&'a Op> {
        match &operand.value {
            Value::Expression(op) => Some(op),
            Value::Local(local) => self.0.get(local).copied(),
            _ => None,
        }
    }
}
