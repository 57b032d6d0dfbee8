//! One thread as a kernel. Registers are SSA values, so nothing waits for a load until the test uses its result.

use std::collections::BTreeSet;

use wavetank_core::legalizer::{Hints, MemoryOp, Scope, Spaces};

use super::builder::{Builder, Id, Value};
use super::{Buffer, Home, Observed, Program};
use crate::Test;
use crate::code::{Access, Assigns, Expected, Expression, Operator, Statement};
use crate::condition::Location;
use crate::spelling::{LLVM_ORDERS, LLVM_UPDATES, is_one_as, syncscope};

const BUFFERS: [&str; 4] = ["%coarse", "%fine", "%results", "@lds"];

/// Returns the kernel's text, and adds the metadata that it refers to.
pub fn write(test: &Test, program: &Program, thread: usize, metadata: &mut Vec<String>) -> String {
    let subprogram = metadata.len();
    metadata.push(format!(
        "distinct !DISubprogram(name: \"P{thread}\", file: !1, type: !5, spFlags: DISPFlagDefinition, unit: !0)"
    ));
    let registers = vec![Value::constant(0); test.threads[thread].registers.len()];
    let (code, loops) = (Builder::default(), Vec::new());
    let mut kernel = Kernel { test, program, thread, metadata, subprogram, code, registers, loops };
    kernel.code.start(0);
    if kernel.block(&test.threads[thread].body).is_some() {
        kernel.store_results();
    }
    let parameters = crate::print::join(BUFFERS[..3].iter().map(|name| format!("ptr addrspace(1) {name}")), ", ");
    format!(
        "define amdgpu_kernel void @P{thread}({parameters}) !dbg !{subprogram} {{\n{}\n}}\n\n",
        kernel.code.finish()
    )
}

struct Kernel<'a> {
    test: &'a Test,
    program: &'a Program,
    thread: usize,
    metadata: &'a mut Vec<String>,
    subprogram: usize,
    code: Builder,
    registers: Vec<Value>,
    /// The exits of the loops that enclose the code being written.
    loops: Vec<Join>,
}

/// A block where several ways meet.
struct Join {
    block: Id,
    /// The registers that may differ between the ways.
    registers: BTreeSet<usize>,
    /// The block that each way comes from, and what it has in those registers.
    ways: Vec<(Id, Vec<String>)>,
}

impl Kernel<'_> {
    /// `None` if control never reaches the block's end.
    fn block(&mut self, block: &[Statement]) -> Option<()> {
        block.iter().try_for_each(|statement| self.statement(statement))
    }

    fn statement(&mut self, statement: &Statement) -> Option<()> {
        match statement {
            Statement::Evaluate(expression) => drop(self.evaluate(expression)),
            Statement::Store(access, value) => {
                let (pointer, value) = (self.pointer(access), self.operand(value));
                self.store(access, &pointer, &value);
            }
            Statement::Fence(op, line) => {
                let tag = match op.spaces {
                    Spaces::GLOBAL => ", !mmra !3",
                    Spaces::LDS => ", !mmra !4",
                    _ => "",
                };
                let (ordering, location) = (self.ordering(*op), self.location(line.0));
                self.code.effect(format!("fence{ordering}{tag}{location}"));
            }
            Statement::Barrier(line) => {
                let location = self.location(line.0);
                self.code.effect(format!("call void @llvm.amdgcn.s.barrier(){location}"));
            }
            Statement::If(condition, then, otherwise) => {
                let condition = self.evaluate(condition);
                let assigned = &then.assigned() | &otherwise.assigned();
                return self.branch(&condition, assigned, |kernel, side| kernel.block([then, otherwise][side]));
            }
            Statement::Loop(body) => return self.repeat(body),
            Statement::Break => {
                let mut exit = self.loops.pop().expect("the parser allows `break` only in loops");
                self.leave_for(&mut exit);
                self.loops.push(exit);
                return None;
            }
        }
        Some(())
    }

    fn join(&mut self, registers: BTreeSet<usize>) -> Join {
        Join { block: self.code.fresh(), registers, ways: Vec::new() }
    }

    fn leave_for(&mut self, join: &mut Join) {
        let values = join.registers.iter().map(|&register| self.code.operand(&self.registers[register])).collect();
        join.ways.push((self.code.block, values));
        self.code.jump(join.block);
    }

    /// Starts a join's block, unless nothing leads there, and returns the positions of its phis.
    fn enter(&mut self, join: &Join) -> Option<Vec<usize>> {
        join.ways.first()?;
        self.code.start(join.block);
        let phis = join.registers.iter().enumerate().map(|(column, &register)| {
            let (value, position) =
                self.code.phi(join.ways.iter().map(|(from, values)| (values[column].clone(), *from)));
            self.registers[register] = value;
            position
        });
        Some(phis.collect())
    }

    /// Writes side 0 for when `condition` is other than zero, and side 1 for when it is zero.
    fn branch(
        &mut self,
        condition: &Value,
        assigned: BTreeSet<usize>,
        mut write_side: impl FnMut(&mut Self, usize) -> Option<()>,
    ) -> Option<()> {
        let bit = self.code.truth(condition);
        let (before, mut join) = (self.registers.clone(), self.join(assigned));
        for (side, block) in self.code.fork(&bit).into_iter().enumerate() {
            self.registers.clone_from(&before);
            self.code.start(block);
            if write_side(self, side).is_some() {
                self.leave_for(&mut join);
            }
        }
        self.enter(&join).map(drop)
    }

    fn repeat(&mut self, body: &[Statement]) -> Option<()> {
        let (mut head, exit) = (self.join(body.assigned()), self.join(body.assigned()));
        self.leave_for(&mut head);
        let phis = self.enter(&head)?;
        self.loops.push(exit);
        if self.block(body).is_some() {
            for (position, &register) in phis.into_iter().zip(&head.registers) {
                let value = self.code.operand(&self.registers[register]);
                self.code.extend_phi(position, &value);
            }
            self.code.jump(head.block);
        }
        let exit = self.loops.pop()?;
        self.enter(&exit).map(drop)
    }

    fn operand(&mut self, expression: &Expression) -> String {
        let value = self.evaluate(expression);
        self.code.operand(&value)
    }

    fn evaluate(&mut self, expression: &Expression) -> Value {
        match expression {
            Expression::Constant(value) => Value::constant(*value),
            Expression::Register(register) => self.registers[*register].clone(),
            Expression::Assign(register, value) => {
                self.registers[*register] = self.evaluate(value);
                self.registers[*register].clone()
            }
            Expression::Binary(operator, operands) => {
                let (left, right) = (self.operand(&operands[0]), self.operand(&operands[1]));
                Value::Ready(self.binary(*operator, &left, right))
            }
            Expression::Choose(parts) => self.choose(parts),
            Expression::Load(access) => {
                let pointer = self.pointer(access);
                Value::Ready(self.load(access, &pointer))
            }
            Expression::Rmw(update, access, operand) => {
                let (pointer, operand, ending) = (self.pointer(access), self.operand(operand), self.ending(access));
                let update = LLVM_UPDATES.name(*update);
                Value::Ready(self.code.value(format!("atomicrmw {update} {pointer}, i32 {operand}{ending}")))
            }
            Expression::CompareExchange(access, expected, desired) => self.compare_exchange(access, expected, desired),
        }
    }

    /// `?:`, whose result passes through a register of its own.
    fn choose(&mut self, [condition, sides @ ..]: &[Expression; 3]) -> Value {
        let (condition, result) = (self.evaluate(condition), self.registers.len());
        self.registers.push(Value::constant(0));
        self.branch(&condition, &sides.assigned() | &BTreeSet::from([result]), |kernel, side| {
            kernel.registers[result] = kernel.evaluate(&sides[side]);
            Some(())
        });
        self.registers.remove(result)
    }

    fn binary(&mut self, operator: Operator, left: &str, mut right: String) -> String {
        let instruction = match operator {
            Operator::Multiply => "mul",
            Operator::Divide => "sdiv",
            Operator::Remainder => "srem",
            Operator::Add => "add",
            Operator::Subtract => "sub",
            Operator::ShiftLeft => "shl",
            Operator::ShiftRight => "ashr",
            Operator::Less => "icmp slt",
            Operator::LessOrEqual => "icmp sle",
            Operator::Greater => "icmp sgt",
            Operator::GreaterOrEqual => "icmp sge",
            Operator::Equal => "icmp eq",
            Operator::NotEqual => "icmp ne",
            Operator::And => "and",
            Operator::Xor => "xor",
            Operator::Or => "or",
        };
        if matches!(operator, Operator::ShiftLeft | Operator::ShiftRight) {
            right = self.code.value(format!("and i32 {right}, 31"));
        }
        let result = self.code.value(format!("{instruction} i32 {left}, {right}"));
        if instruction.starts_with("icmp") { self.code.value(format!("zext i1 {result} to i32")) } else { result }
    }

    fn compare_exchange(&mut self, access: &Access, expected: &Expected, desired: &Expression) -> Value {
        let pointer = self.pointer(access);
        let (wanted, home) = match expected {
            Expected::Register(register) => (self.code.operand(&self.registers[*register]), None),
            Expected::Value(value) => (self.operand(value), None),
            Expected::Memory(place) => {
                let home = self.pointer(place);
                (self.load(place, &home), Some((place, home)))
            }
        };
        let (desired, ending) = (self.operand(desired), self.ending(access));
        let pair = self.code.value(format!("cmpxchg {pointer}, i32 {wanted}, i32 {desired}{ending}"));
        let (old, exchanged) = (Value::Old(pair.clone()), Value::Exchanged(pair));
        if let Some((place, home)) = home {
            self.branch(&exchanged, BTreeSet::new(), |kernel, side| {
                if side == 1 {
                    let old = kernel.code.operand(&old);
                    kernel.store(place, &home, &old);
                }
                Some(())
            });
        }
        match expected {
            Expected::Value(_) => return old,
            Expected::Register(register) => self.registers[*register] = old,
            Expected::Memory(_) => {}
        }
        exchanged
    }

    fn load(&mut self, access: &Access, pointer: &str) -> String {
        let ending = self.ending(access);
        self.code.value(format!("load{} i32, {pointer}{ending}", modifier(access.op)))
    }

    fn store(&mut self, access: &Access, pointer: &str, value: &str) {
        let ending = self.ending(access);
        self.code.effect(format!("store{} i32 {value}, {pointer}{ending}", modifier(access.op)));
    }

    /// The typed pointer to an access's element.
    fn pointer(&mut self, access: &Access) -> String {
        let home = self.program.variables[access.variable];
        let pointer = if let Expression::Constant(index) = access.index {
            self.address(home.element(index as usize))
        } else {
            let (index, length) = (self.operand(&access.index), self.test.variables[access.variable].initial.len());
            let inside = self.code.value(format!("icmp ult i32 {index}, {length}"));
            let ([within, outside], location) = (self.code.fork(&inside), self.location(access.line.0));
            self.code.start(outside);
            self.code.effect(format!("call void @llvm.trap(){location}\n  unreachable"));
            self.code.start(within);
            let start = self.address(home);
            typed(home.buffer, &self.code.value(format!("getelementptr i32, {start}, i32 {index}")))
        };
        if access.op.spaces == Spaces::FLAT {
            format!("ptr {}", self.code.value(format!("addrspacecast {pointer} to ptr")))
        } else {
            pointer
        }
    }

    fn address(&mut self, Home { buffer, offset }: Home) -> String {
        let base = typed(buffer, BUFFERS[buffer.slot()]);
        if offset == 0 {
            base
        } else {
            typed(buffer, &self.code.value(format!("getelementptr i8, {base}, i32 {offset}")))
        }
    }

    /// What follows an access's operands.
    fn ending(&mut self, access: &Access) -> String {
        format!("{}, align 4{}", self.ordering(access.op), self.location(access.line.0))
    }

    fn ordering(&self, op: MemoryOp) -> String {
        let widen = op.scope == Scope::Wavefront && self.test.shares_wave(self.thread);
        let scope = if widen { Scope::Workgroup } else { op.scope };
        let is_default = scope == Scope::System && !is_one_as(op);
        let scope = (op.is_atomic() && !is_default).then(|| syncscope(scope, is_one_as(op)));
        let words = [scope.as_deref(), LLVM_ORDERS.find(op.ordering), LLVM_ORDERS.find(op.failure)];
        words.into_iter().flatten().flat_map(|word| [" ", word]).collect()
    }

    fn location(&mut self, line: u32) -> String {
        self.metadata.push(format!("!DILocation(line: {line}, scope: !{})", self.subprogram));
        format!(", !dbg !{}", self.metadata.len() - 1)
    }

    fn store_results(&mut self) {
        for (location, observed) in self.test.observed.iter().zip(&self.program.observed) {
            if let (&Location::Register { thread, register }, &Observed::At(home)) = (location, observed)
                && thread == self.thread
            {
                let (pointer, value) = (self.address(home), self.code.operand(&self.registers[register]));
                self.code.effect(format!("store i32 {value}, {pointer}, align 4"));
            }
        }
        self.code.effect("ret void".to_owned());
    }
}

fn typed(buffer: Buffer, pointer: &str) -> String {
    format!("ptr addrspace({}) {pointer}", if matches!(buffer, Buffer::Lds { .. }) { 3 } else { 1 })
}

fn modifier(op: MemoryOp) -> &'static str {
    match (op.is_atomic(), op.hints.contains(Hints::VOLATILE)) {
        (true, _) => " atomic",
        (false, true) => " volatile",
        (false, false) => "",
    }
}
