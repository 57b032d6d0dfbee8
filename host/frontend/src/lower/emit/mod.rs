//! Writes a graph out as the core's instructions.
//!
//! A frame holds, in order: a called function's header, arguments and results; the registers; the frame's stack
//! address and some scratch registers; and then the frames of the functions that it calls.

mod allocate;
mod constants;
mod copies;
mod nodes;
mod spans;

use rustc_hash::FxHashMap;
use wavetank_core::alu::AluOp;
use wavetank_core::kernel::{
    Access, AccessOp, Address, Function, IndexKind, Instruction, Reg, Segment, Special, Width,
};
use wavetank_core::legalizer::{MemoryOp, OpKind, Spaces};
use wavetank_core::plugin::Features;

use super::graph::{BlockId, ENTRY, Exit, Graph, Kind, Value};
use super::passes::Failure;
use super::{MAX_PRIVATE_BYTES, Options, SiteId, Tables};
use crate::ir::FunctionId;
use allocate::{Home, allocate};
use copies::Transfer;

/// The most spilled values that one instruction names: an index, and the data of an access.
const SCRATCH_REGISTERS: u32 = 1 + Access::MAX_ELEMENTS as u32;

/// A kernel, as its functions are written out.
#[derive(Default)]
pub(super) struct Output {
    pub tables: Tables,
    /// The text and site of each [`Instruction::Explicit`].
    pub explicit: Vec<(Box<str>, SiteId)>,
    /// The first site that requires each set of features.
    pub required: Vec<(Features, SiteId)>,
    /// The most 32-bit vector registers that a function uses.
    pub registers: u32,
    bank: constants::Bank,
    orders: FxHashMap<MemoryOp, u32>,
}

struct Emitter<'a> {
    output: &'a mut Output,
    graph: &'a Graph,
    options: &'a Options,
    /// The entry of each callee in the kernel's table of functions.
    callees: &'a FxHashMap<FunctionId, usize>,
    homes: Vec<Option<Home>>,
    constants: FxHashMap<Value, Reg>,
    /// By private variable, its offset in the stack frame.
    offsets: Vec<u32>,
    frame_address: Reg,
    first_scratch: u32,
    /// The chunks of this frame; callees' frames start there.
    frame_chunks: u32,
    site: SiteId,
}

/// The vector registers that pass values of `widths` to and from a function whose frame starts at `position`.
fn passing_registers(options: &Options, position: &mut u32, widths: impl Iterator<Item = Width>) -> Vec<Reg> {
    widths
        .map(|width| options.register(std::mem::replace(position, *position + options.chunks(width, true)), true))
        .collect()
}

/// Appends a function to `output`, and returns the chunks of its frame. The first function is the entry point.
pub(super) fn emit(
    output: &mut Output,
    graph: &Graph,
    options: &Options,
    callees: &FxHashMap<FunctionId, usize>,
) -> Result<u32, Failure> {
    let is_entry = output.tables.functions.is_empty();
    let parameters = &graph.blocks[ENTRY].parameters;
    let returned = graph
        .blocks
        .last()
        .map(|block| &block.exit)
        .filter(|exit| matches!(exit, Exit::Return(_)))
        .map_or(&[][..], Exit::operands);
    let mut start = if is_entry { 0 } else { Function::HEADER_CHUNKS };
    let [arguments, results] = [&parameters[..], returned]
        .map(|values| passing_registers(options, &mut start, values.iter().map(|&value| graph[value].width)));
    let mut allocation = allocate(graph, options, start, is_entry);
    parameters
        .iter()
        .zip(arguments)
        .for_each(|(parameter, register)| allocation.homes[parameter.index()] = Some(Home::Register(register)));

    let (offsets, private_bytes, private_align) = lay_out_stack(graph, allocation.spill_bytes)?;
    let frame_address = if is_entry || private_bytes == 0 { Reg::NONE } else { Reg::frame(allocation.end, false) };
    let first_scratch = allocation.end + u32::from(frame_address != Reg::NONE);
    let scratch = if allocation.spill_bytes > 0 { SCRATCH_REGISTERS } else { 1 };
    let frame_chunks = first_scratch + scratch * options.chunks(Width::Long, true);
    let (entry, steering_chunks) = (output.tables.code.len() as u32, allocation.steering_chunks);
    output.tables.functions.push(Function { entry, private_bytes, private_align, steering_chunks });
    output.tables.needs.frame_chunks = output.tables.needs.frame_chunks.max(frame_chunks);
    output.registers = output.registers.max(allocation.registers);

    let (homes, constants, site) = (allocation.homes, FxHashMap::default(), graph.blocks[ENTRY].site);
    let mut emitter = Emitter {
        output,
        graph,
        options,
        callees,
        homes,
        constants,
        offsets,
        frame_address,
        first_scratch,
        frame_chunks,
        site,
    };
    emitter.function(&results);
    Ok(frame_chunks)
}

/// The offset of each variable, above the spilled values, and the size and alignment of it all.
fn lay_out_stack(graph: &Graph, spill_bytes: u32) -> Result<(Vec<u32>, u32, u32), Failure> {
    let (mut offsets, mut end, mut align) = (vec![0; graph.variables.len()], spill_bytes, 4);
    for node in graph.blocks[ENTRY].nodes.iter().map(|&node| &graph[node]) {
        if let Kind::Variable(index) = node.kind {
            let variable = graph.variables[index];
            offsets[index] = end.next_multiple_of(variable.align);
            (end, align) = (offsets[index] + variable.size, align.max(variable.align));
        }
        if end > MAX_PRIVATE_BYTES {
            return Err((
                node.site,
                format!("a work-item may have at most {MAX_PRIVATE_BYTES} bytes of private memory"),
            ));
        }
    }
    Ok((offsets, end, align))
}

impl Emitter<'_> {
    fn function(&mut self, results: &[Reg]) {
        let (graph, first) = (self.graph, self.output.tables.code.len());
        if self.frame_address != Reg::NONE {
            self.push(Instruction::Special { value: Special::FrameAddress, dst: self.frame_address });
        }
        let (incoming, mut starts) = (graph.incoming(), Vec::new());
        for (id, block) in graph.blocks.iter().enumerate() {
            starts.push(self.output.tables.code.len() as u32);
            block.nodes.iter().for_each(|&node| self.node(node));
            self.site = block.site;
            self.edge_copies(id);
            // Lanes can wait at a block only if it has another way in from before.
            let falls_into = |target: BlockId| target == id + 1 && incoming[target].iter().all(|&(from, _)| from >= id);
            match &block.exit {
                Exit::Jump(edge) if falls_into(edge.target) => {}
                Exit::Jump(edge) => self.push(Instruction::Jump { target: edge.target as u32 }),
                Exit::Branch(condition, edges) => {
                    let ([then, otherwise], condition) =
                        ([0, 1].map(|side| edges[side].target as u32), self.read(*condition, 0));
                    self.push(Instruction::Branch { condition, then, otherwise });
                }
                Exit::Return(values) => {
                    // Masked, since lanes that call different functions take turns with one frame.
                    values
                        .iter()
                        .zip(results)
                        .for_each(|(&value, &register)| self.copy_value(Home::Register(register), value, true));
                }
                Exit::Stop(instruction) => self.push(*instruction),
            }
        }
        self.push(Instruction::Return);
        self.resolve_targets(first, &starts, &incoming);
    }

    /// Turns block numbers into places in the code. A branch that is the only way to an empty latch right behind it
    /// goes straight to the header.
    fn resolve_targets(&mut self, first: usize, starts: &[u32], incoming: &[impl AsRef<[(BlockId, usize)]>]) {
        let (graph, code) = (self.graph, &mut self.output.tables.code);
        let mut places = starts.to_vec();
        for (header, latch) in graph.loops.iter().map(|each| (*each.blocks.start(), *each.blocks.end())) {
            let follows_branch = matches!(incoming[latch].as_ref(), &[(from, _)] if from + 1 == latch);
            if follows_branch && matches!(code[starts[latch] as usize], Instruction::Jump { .. }) {
                places[latch] = starts[header];
            }
        }
        for instruction in &mut code[first..] {
            match instruction {
                Instruction::Jump { target } => *target = starts[*target as usize],
                Instruction::Branch { then, otherwise, .. } => {
                    [*then, *otherwise] = [*then, *otherwise].map(|block| places[block as usize])
                }
                _ => {}
            }
        }
    }

    /// Sets the parameters of both targets before branching. A lane that goes the other way and gets there later has
    /// them set again on its way.
    fn edge_copies(&mut self, block: BlockId) {
        let (graph, mut transfers) = (self.graph, Vec::new());
        for edge in graph.blocks[block].exit.edges() {
            let target = &graph.blocks[edge.target];
            // All lanes that are in a loop enter its header together.
            let masked = target.in_loop.is_none_or(|around| *graph.loops[around].blocks.start() != edge.target);
            for (&parameter, &argument) in target.parameters.iter().zip(&edge.arguments) {
                transfers.push(Transfer {
                    to: self.home(parameter),
                    from: self.home(argument),
                    detail: (parameter, masked),
                });
            }
        }
        let spare = |(parameter, _): (Value, bool)| Home::Register(self.scratch(0, graph[parameter].vector));
        for Transfer { to, from, detail: (parameter, masked) } in copies::in_sequence(transfers, spare) {
            self.copy(to, from, graph[parameter].width, masked);
        }
    }

    fn push(&mut self, instruction: Instruction) {
        self.output.tables.code.push(instruction);
        self.output.tables.sites.push(self.site);
    }

    fn order(&mut self, order: MemoryOp) -> u32 {
        let orders = &mut self.output.tables.orders;
        *self.output.orders.entry(order).or_insert_with(|| {
            orders.push(order);
            orders.len() as u32 - 1
        })
    }

    fn push_access(&mut self, access: Access) {
        self.push(Instruction::Access { index: self.output.tables.accesses.len() as u32 });
        self.output.tables.accesses.push(access);
    }

    fn literal(&mut self, width: Width, bits: u64) -> Reg {
        self.output.bank.literal(&mut self.output.tables, self.options, width, bits)
    }

    fn home(&mut self, value: Value) -> Home {
        let Output { bank, tables, .. } = self.output;
        let constant = || Home::Register(bank.value(tables, self.options, self.graph, value, &mut self.constants));
        self.homes[value.index()].unwrap_or_else(constant)
    }

    fn scratch(&self, number: u32, vector: bool) -> Reg {
        self.options.register(self.first_scratch + number * self.options.chunks(Width::Long, true), vector)
    }

    /// The register of `value`, or for a spilled one, scratch register `number`.
    fn register(&mut self, value: Value, number: u32) -> Reg {
        match self.home(value) {
            Home::Register(register) => register,
            Home::Spilled(_) => self.scratch(number, true),
        }
    }

    /// A [register](Self::register) that holds `value`.
    fn read(&mut self, value: Value, number: u32) -> Reg {
        let register = self.register(value, number);
        self.copy_value(Home::Register(register), value, false);
        register
    }

    fn copy_value(&mut self, to: Home, value: Value, masked: bool) {
        let from = self.home(value);
        self.copy(to, from, self.graph[value].width, masked);
    }

    /// If `masked`, inactive lanes keep what they have.
    fn copy(&mut self, to: Home, from: Home, width: Width, masked: bool) {
        match (to, from) {
            _ if to == from => {}
            (Home::Register(dst), Home::Register(src)) if masked && dst.is_vector() => {
                self.push(Instruction::Move { width, dst, src })
            }
            (Home::Register(dst), Home::Register(src)) => {
                self.push(Instruction::Alu { op: AluOp::Copy, width, dst, src: [src, Reg::NONE, Reg::NONE] });
            }
            (Home::Spilled(offset), Home::Register(register)) => self.spill(AccessOp::Store, offset, register, width),
            (Home::Register(register), Home::Spilled(offset)) if !masked => {
                self.spill(AccessOp::Load, offset, register, width)
            }
            (_, Home::Spilled(_)) => {
                // The first scratch register may be breaking a cycle of copies.
                let scratch = Home::Register(self.scratch(1, true));
                self.copy(scratch, from, width, false);
                self.copy(to, scratch, width, masked);
            }
        }
    }

    fn spill(&mut self, op: AccessOp, offset: u32, register: Reg, width: Width) {
        let kind = if op == AccessOp::Load { OpKind::Load } else { OpKind::Store };
        let order = self.order(MemoryOp::plain(kind, Spaces::SCRATCH));
        let address = Address {
            base: self.frame_address,
            index: Reg::NONE,
            offset: offset as i32,
            kind: IndexKind::Unsigned,
            shift: 0,
        };
        let (data, size) = ([register, Reg::NONE, Reg::NONE, Reg::NONE], (width.bits() / 8) as u8);
        self.push_access(Access { address, data, order, op, segment: Segment::Spill, size, count: 1 });
    }
}
