//! Reads from the IR which stores are copies or updates, and which `or`s do more than pack fields.

use std::collections::{HashMap, HashSet};

use wavetank_core::alu::AluOp;
use wavetank_core::kernel::{Access, AccessOp, Instruction};
use wavetank_detect::Role;
use wavetank_frontend::ir::{BinaryOp, CastOp, Function, LocationId, Module, Op, Operand, Value};

use super::definitions::Definitions;
use crate::sim::Program;

/// The most operands that are searched for the read that a store updates.
const MOST_OPERANDS: usize = 128;
/// How deep a tree of `or`s is searched for a mask.
const MOST_FIELD_DEPTH: u32 = 4;

/// The role of each instruction.
pub(super) fn roles(program: &Program) -> Vec<Role> {
    let (kernel, module) = (program.kernel(), &program.source().module);
    // Triton's compiler decides which lanes hold an element, and may have several of them update it as one.
    let lanes_are_work_items = program.source().triton.is_none();
    let mut readers = HashMap::new();
    let mut role = |pc: u32, instruction: &Instruction| {
        let store = kernel.access_at(pc).filter(|access| access.op == AccessOp::Store);
        if store.is_none() && !matches!(instruction, Instruction::Alu { op: AluOp::Or, .. }) {
            return None;
        }
        let origin = program.lowered().origin(pc);
        let function = &module.functions[origin.function.index()];
        let reader = readers.entry(origin.function).or_insert_with(|| Reader::new(module, function));
        let source = function.instruction_at(origin.line)?;
        match (&source.op, store) {
            (Op::Binary(BinaryOp::Or, a, b), None) => (!reader.packs(a, b)).then_some(Role::Merge),
            (call @ Op::Call { arguments, .. }, Some(store)) => reader.block_copy(call, arguments, store),
            (Op::Store { value, .. }, Some(_)) if matches!(reader.definitions.of(value), Some(Op::Load { .. })) => {
                let is_piece = source.location.is_some_and(|place| reader.split_assignments.contains(&place));
                Some(if is_piece { Role::PieceOfCopy } else { Role::Copy })
            }
            (Op::Store { address, value, .. }, Some(_)) => {
                (lanes_are_work_items && reader.steps_from(address, value)).then_some(Role::Update)
            }
            _ => None,
        }
    };
    (0..).zip(kernel.code).map(|(pc, instruction)| role(pc, instruction).unwrap_or_default()).collect()
}

/// Recognises idioms in one function.
struct Reader<'a> {
    module: &'a Module,
    definitions: Definitions<'a>,
    /// The places in the source that store values of several types: assignments of structs, which the optimiser has
    /// split into fields and padding.
    split_assignments: HashSet<LocationId>,
}

impl<'a> Reader<'a> {
    fn new(module: &'a Module, function: &'a Function) -> Self {
        let mut types = HashMap::new();
        let split_assignments = function.instructions().filter_map(|instruction| {
            let (Op::Store { value, .. }, Some(place)) = (&instruction.op, instruction.location) else { return None };
            (*types.entry(place).or_insert(value.ty) != value.ty).then_some(place)
        });
        Self { module, definitions: Definitions::new(function), split_assignments: split_assignments.collect() }
    }

    /// The name of an intrinsic, without `llvm.` and its types.
    fn intrinsic(&self, call: &Op) -> Option<&'a str> {
        self.module.callee(call)?.strip_prefix("llvm.")?.split('.').next()
    }

    fn block_copy(&self, call: &Op, arguments: &[Operand], store: &Access) -> Option<Role> {
        let is_whole = arguments.get(2)?.value == Value::Bits(store.bytes() as u64);
        let role = if is_whole { Role::Copy } else { Role::PieceOfCopy };
        matches!(self.intrinsic(call)?, "memcpy" | "memmove").then_some(role)
    }

    /// Whether `value` comes by arithmetic from a read of `address`. Setting bits or taking a maximum does not
    /// count, since doing that twice gives the same as doing it once.
    fn steps_from(&self, address: &Operand, value: &'a Operand) -> bool {
        use BinaryOp::*;
        let (mut pending, mut seen) = (vec![(value, false)], HashSet::new());
        while let Some((operand, stepped)) = pending.pop().filter(|_| seen.len() < MOST_OPERANDS) {
            let Some(op) = self.definitions.of(operand) else { continue };
            if !seen.insert((std::ptr::from_ref(op), stepped)) {
                continue;
            }
            match op {
                Op::Load { address: read, .. } if stepped && read == address => return true,
                Op::Binary(op, a, b) => {
                    let steps = matches!(op, Add | Sub | Mul | UDiv | SDiv | Xor | FAdd | FSub | FMul | FDiv);
                    pending.extend([a, b].map(|operand| (operand, stepped || steps)));
                }
                Op::Call { arguments, .. } => {
                    let Some(name) = self.intrinsic(op) else { continue };
                    let steps = matches!(name, "fma" | "fmuladd" | "uadd" | "sadd" | "usub" | "ssub");
                    pending.extend(arguments.iter().map(|argument| (argument, stepped || steps)));
                }
                Op::Cast(_, from) | Op::Freeze(from) => pending.push((from, stepped)),
                Op::Select { then, otherwise, .. } => pending.extend([(then, stepped), (otherwise, stepped)]),
                Op::Phi(sources) => pending.extend(sources.iter().map(|(source, _)| (source, stepped))),
                _ => {}
            }
        }
        false
    }

    /// Whether `a | b` is how compilers fill in a field: with ones, after clearing it, or beside another.
    fn packs(&self, a: &'a Operand, b: &'a Operand) -> bool {
        let is_constant = |operand: &Operand| !matches!(operand.value, Value::Local(_));
        let is_field = |operand| {
            use BinaryOp::{LShr, Or, Shl};
            matches!(self.definitions.of(operand), Some(Op::Binary(Shl | LShr | Or, ..) | Op::Cast(CastOp::ZExt, _)))
        };
        [a, b].into_iter().any(|operand| is_constant(operand) || self.is_masked(operand, MOST_FIELD_DEPTH))
            || is_field(a) && is_field(b)
    }

    fn is_masked(&self, operand: &'a Operand, depth: u32) -> bool {
        match self.definitions.of(operand) {
            Some(Op::Binary(BinaryOp::And, ..)) => true,
            Some(Op::Binary(BinaryOp::Or, a, b)) if depth > 0 => {
                self.is_masked(a, depth - 1) || self.is_masked(b, depth - 1)
            }
            _ => false,
        }
    }
}
