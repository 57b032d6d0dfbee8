//! Finds the IR behind a kernel's instructions, and behind their operands.

use std::collections::HashMap;

use wavetank_frontend::ir::{Function, Instruction, LocalId, Op, Operand, Value};

/// A function's instructions, by their line and by what they define.
pub(super) struct Index<'a> {
    by_line: HashMap<u32, &'a Instruction>,
    by_result: HashMap<LocalId, &'a Op>,
}

impl<'a> Index<'a> {
    pub fn of(function: &'a Function) -> Self {
        Self {
            by_line: function.instructions().map(|instruction| (instruction.line, instruction)).collect(),
            by_result: function.instructions().filter_map(|it| Some((it.result?, &it.op))).collect(),
        }
    }

    pub fn at(&self, line: u32) -> Option<&'a Instruction> {
        self.by_line.get(&line).copied()
    }

    /// What computes `operand`, unless it is a parameter, a variable or a plain constant.
    pub fn definition(&self, operand: &'a Operand) -> Option<&'a Op> {
        match &operand.value {
            Value::Expression(op) => Some(op),
            Value::Local(local) => self.by_result.get(local).copied(),
            _ => None,
        }
    }
}
