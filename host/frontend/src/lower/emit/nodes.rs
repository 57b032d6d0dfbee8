//! The instructions for each kind of node.

use wavetank_core::alu::AluOp;
use wavetank_core::kernel::{Access, Address, Breadth, Function, Instruction, Reg, Width};
use wavetank_core::legalizer::{MemoryOp, OpKind, Scope, Spaces};
use wavetank_core::matrix::{Layout, Matrix};
use wavetank_core::memory::layout;

use super::{Emitter, Home, passing_registers};
use crate::ir::FunctionId;
use crate::lower::graph::{Kind, Value};

/// The scratch register for a spilled result. It is none of the sources', which may have another width.
const RESULT: u32 = 3;

impl Emitter<'_> {
    pub(super) fn node(&mut self, value: Value) {
        let node = &self.graph[value];
        self.site = node.site;
        let instruction = match node.kind {
            Kind::Alu(op, width) => {
                Instruction::Alu { op, width, src: self.sources(value), dst: self.register(value, RESULT) }
            }
            Kind::CrossLane(op) => {
                Instruction::CrossLane { op, src: self.sources(value), dst: self.register(value, RESULT) }
            }
            Kind::Special(special) => Instruction::Special { value: special, dst: self.register(value, RESULT) },
            Kind::Variable(variable) => {
                let src = [self.frame_address, self.literal(Width::Word, self.offsets[variable].into()), Reg::NONE];
                Instruction::Alu { op: AluOp::Add, width: Width::Word, dst: self.register(value, RESULT), src }
            }
            // A gang runs on flat memory, and its workgroup on one thread.
            Kind::Fence(order) if self.options.breadth != Breadth::Wave && order.scope <= Scope::Workgroup => return,
            Kind::Fence(order) => Instruction::Fence { order: self.order(order) },
            Kind::Barrier(half) => {
                Instruction::Barrier { half, order: self.order(MemoryOp::plain(OpKind::Barrier, Spaces::empty())) }
            }
            Kind::Explicit(ref text) => {
                self.output.explicit.push((text.clone(), node.site));
                Instruction::Explicit { index: self.output.explicit.len() as u32 - 1 }
            }
            Kind::ResizeStack => Instruction::ResizeStack { top: self.read(node.operands[0], 0) },
            Kind::Keep => {
                let home = self.home(value);
                return self.copy_value(home, node.operands[0], true);
            }
            Kind::Access(access, order) => return self.access(value, access, order),
            Kind::Matrix(ref layout) => self.matrix(value, **layout),
            Kind::Requires(features) => {
                let is_new = self.output.required.iter().all(|&(known, _)| known != features);
                return self.output.required.extend(is_new.then_some((features, node.site)));
            }
            Kind::Call(function) => return self.call(value, function),
            Kind::Literal(_)
            | Kind::Argument { .. }
            | Kind::Lanes(_)
            | Kind::Parameter
            | Kind::Result
            | Kind::Refused(_) => {
                unreachable!("no block of a finished graph lists such a node")
            }
        };
        self.push(instruction);
        if !node.kind.has_effect() {
            self.write_back(value, RESULT);
        }
    }

    fn sources(&mut self, value: Value) -> [Reg; 3] {
        let operands = &self.graph[value].operands;
        [0, 1, 2].map(|place| operands.get(place as usize).map_or(Reg::NONE, |&operand| self.read(operand, place)))
    }

    /// Stores a spilled value that an instruction has left in scratch register `number`.
    fn write_back(&mut self, value: Value, number: u32) {
        let (home, register) = (self.home(value), self.register(value, number));
        self.copy(home, Home::Register(register), self.graph[value].width, false);
    }

    fn access(&mut self, value: Value, access: Access<()>, order: MemoryOp) {
        let (operands, results) = (&self.graph[value].operands, self.graph.results(value));
        let Access { address: Address { offset, kind, shift, .. }, op, segment, size, count, .. } = access;
        let address =
            Address { base: self.read(operands[0], 0), index: self.read(operands[1], 0), offset, kind, shift };
        let mut data = [Reg::NONE; Access::MAX_ELEMENTS];
        let written = results.clone().map(|result| (result, false));
        for ((value, is_read), number) in written.chain(operands[2..].iter().map(|&operand| (operand, true))).zip(1..) {
            data[number as usize - 1] = if is_read { self.read(value, number) } else { self.register(value, number) };
        }
        let order = self.order(order);
        self.push_access(Access { address, data, order, op, segment, size, count });
        results.zip(1..).for_each(|(result, number)| self.write_back(result, number));
    }

    /// A function that has such an instruction spills nothing, so no operand needs a scratch register.
    fn matrix(&mut self, value: Value, layout: Layout) -> Instruction {
        let (graph, depth) = (self.graph, usize::from(layout.depth));
        let (operands, results) = (&graph[value].operands, Vec::from_iter(graph.results(value)));
        let [a, b, c, d] =
            [&operands[..depth], &operands[depth..2 * depth], &operands[2 * depth..], &results].map(|values| {
                std::array::from_fn(|place| values.get(place).map_or(Reg::NONE, |&value| self.register(value, 0)))
            });
        self.output.tables.matrices.push(Matrix { a, b, c, d, layout });
        Instruction::Matrix { index: self.output.tables.matrices.len() as u32 - 1 }
    }

    fn call(&mut self, value: Value, function: Option<FunctionId>) {
        let graph = self.graph;
        let (operands, results) = (&graph[value].operands[..], graph.results(value));
        let arguments = &operands[usize::from(function.is_none())..];
        let mut end = self.frame_chunks + Function::HEADER_CHUNKS;
        let inputs = passing_registers(self.options, &mut end, arguments.iter().map(|&argument| graph[argument].width));
        let outputs = passing_registers(self.options, &mut end, results.clone().map(|result| graph[result].width));
        self.output.tables.needs.frame_chunks = self.output.tables.needs.frame_chunks.max(end);

        arguments
            .iter()
            .zip(inputs)
            .for_each(|(&argument, input)| self.copy_value(Home::Register(input), argument, false));
        let callee = match function {
            Some(function) => self.literal(Width::Long, layout::function_address(self.callees[&function])),
            None => self.read(operands[0], 0),
        };
        self.push(Instruction::Call { callee, frame: self.frame_chunks });
        for (result, output) in results.zip(outputs) {
            let home = self.home(result);
            self.copy(home, Home::Register(output), graph[result].width, false);
        }
    }
}
