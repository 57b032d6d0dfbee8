//! Adding to a graph. A pure node is simplified, shared with an equal one, and kept out of loops as it is added.

use wavetank_core::alu::AluOp;
use wavetank_core::kernel::{Access, AccessOp, Address, IndexKind, Segment, Special, Width};
use wavetank_core::legalizer::MemoryOp;

use super::{Block, BlockId, ENTRY, Edge, Exit, Graph, Kind, Node, Operands, PrivateVariable, Value};

/// A number whose low `bits` bits are set.
pub fn low_bits(bits: u32) -> u64 {
    u64::MAX.checked_shr(64 - bits.min(64)).unwrap_or(0)
}

/// Where an access goes, and what it promises.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub address: Value,
    pub segment: Segment,
    pub order: MemoryOp,
}

impl Graph {
    pub fn literal(&mut self, width: Width, bits: u64) -> Value {
        self.pure(Kind::Literal(bits & low_bits(width.bits())), width, &[])
    }

    pub fn word(&mut self, bits: u32) -> Value {
        self.literal(Width::Word, bits.into())
    }

    pub fn long(&mut self, bits: u64) -> Value {
        self.literal(Width::Long, bits)
    }

    /// The vector that has `of(lane)` in each lane.
    pub fn lanes(&mut self, of: impl Fn(u8) -> u8) -> Value {
        self.pure(Kind::Lanes(Box::new(std::array::from_fn(|lane| of(lane as u8)))), Width::Word, &[])
    }

    pub fn special(&mut self, special: Special) -> Value {
        let width = if special == Special::Clock { Width::Long } else { Width::Word };
        match Kind::Special(special) {
            kind if kind.is_pure() => self.pure(kind, width, &[]),
            kind => self.push(kind, width, &[]),
        }
    }

    /// The address of a new private variable.
    pub fn variable(&mut self, variable: PrivateVariable) -> Value {
        self.variables.push(variable);
        self.pure(Kind::Variable(self.variables.len() - 1), Width::Word, &[])
    }

    pub fn alu_at(&mut self, op: AluOp, width: Width, operands: &[Value]) -> Value {
        self.fold(op, width, operands).unwrap_or_else(|| {
            // The width of an operation that has fixed types means nothing, and must not tell equal nodes apart.
            let width = if op.signature(Width::Word) == op.signature(Width::Long) { Width::Word } else { width };
            self.pure(Kind::Alu(op, width), op.signature(width).result, operands)
        })
    }

    /// An operation at the width of its first operand.
    pub fn alu<const N: usize>(&mut self, op: AluOp, operands: [Value; N]) -> Value {
        self.alu_at(op, self[operands[0]].width, &operands)
    }

    /// An operation on `value` and a literal of its width.
    pub fn with(&mut self, op: AluOp, value: Value, literal: u64) -> Value {
        let literal = self.literal(self[value].width, literal);
        self.alu(op, [value, literal])
    }

    pub fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        self.alu_at(AluOp::Select, self[then].width, &[condition, then, otherwise])
    }

    /// `value`, truncated or zero-extended.
    pub fn at_width(&mut self, value: Value, width: Width) -> Value {
        match (self[value].width, width) {
            (Width::Word, Width::Long) => self.alu(AluOp::ZeroExtend, [value]),
            (Width::Long, Width::Word) => self.alu(AluOp::Low, [value]),
            _ => value,
        }
    }

    /// Adds an access of `count` elements of `size` bytes, and returns what it reads.
    pub fn access(&mut self, op: AccessOp, place: Place, size: u8, count: u8, data: &[Value]) -> Vec<Value> {
        let address = Address { base: (), index: (), offset: 0, kind: IndexKind::Unsigned, shift: 0 };
        let access = Access { address, data: [(); _], order: 0, op, segment: place.segment, size, count };
        let operands = [&[place.address, self.word(0)], data].concat();
        let bits = vec![u32::from(size) * 8; access.results().len()];
        self.effect(Kind::Access(access, place.order), &operands, &bits)
    }

    /// Adds a node that has an effect, and returns its results, which have `result_bits` bits each.
    pub fn effect(&mut self, kind: Kind, operands: &[Value], result_bits: &[u32]) -> Vec<Value> {
        self.push(kind, Width::Word, operands);
        result_bits.iter().map(|&bits| self.opaque(Kind::Result, self.at, bits)).collect()
    }

    /// Adds a node to the current block as it is.
    pub fn push(&mut self, kind: Kind, width: Width, operands: &[Value]) -> Value {
        let value = self.create(kind, width, operands, Some(self.at));
        self.blocks[self.at].nodes.push(value);
        value
    }

    /// Makes a node that is not yet among its block's.
    pub fn create(&mut self, kind: Kind, width: Width, operands: &[Value], block: Option<BlockId>) -> Value {
        let vector = kind.diverges(self.breadth) || operands.iter().any(|&operand| self[operand].vector);
        let possible_bits = self.possible_bits(&kind, operands) & low_bits(width.bits());
        self.nodes.push(Node { kind, operands: operands.into(), width, possible_bits, vector, block, site: self.site });
        Value(self.nodes.len() as u32 - 1)
    }

    fn opaque(&mut self, kind: Kind, block: BlockId, bits: u32) -> Value {
        let value = self.create(kind, Width::holding(bits), &[], Some(block));
        self[value].possible_bits = low_bits(bits);
        value
    }

    pub fn pure(&mut self, kind: Kind, width: Width, operands: &[Value]) -> Value {
        let key = (kind, width, Operands::from(operands));
        self.equal_to(&key).unwrap_or_else(|| {
            let value = self.create(key.0.clone(), width, operands, None);
            self.place(value, key);
            value
        })
    }

    /// Puts a pure node back after its operands have changed. Returns it, or what replaces it.
    pub fn reinsert(&mut self, value: Value) -> Value {
        let Node { kind, operands, width, .. } = self[value].clone();
        let folded = match kind {
            Kind::Alu(op, width) => self.fold(op, width, &operands),
            _ => None,
        };
        let key = (kind, width, operands);
        folded.or_else(|| self.equal_to(&key)).unwrap_or_else(|| {
            self[value].possible_bits &= self.possible_bits(&key.0, &key.2);
            self[value].vector = key.0.diverges(self.breadth) || key.2.iter().any(|&operand| self[operand].vector);
            self.place(value, key);
            value
        })
    }

    /// Redefines `value` as a copy of `source`. The caller puts it among its block's nodes.
    pub fn turn_into_copy(&mut self, value: Value, source: Value) {
        let node = &mut self[value];
        (node.kind, node.operands) = (Kind::Alu(AluOp::Copy, node.width), [source].into_iter().collect());
    }

    /// Stops sharing the nodes that are in blocks, for a pass that moves or removes them.
    pub fn forget_nodes(&mut self) {
        let Self { known, nodes, .. } = self;
        known.retain(|_, value| nodes[value.index()].block.is_none());
    }

    fn equal_to(&self, key: &(Kind, Width, Operands)) -> Option<Value> {
        let available =
            |home| home == ENTRY || self.dominates(home, self.at) && self.loops_left(home, self.at).next().is_none();
        self.known.get(key).copied().filter(|&value| self[value].block.is_none_or(available))
    }

    fn place(&mut self, value: Value, key: (Kind, Width, Operands)) {
        let operands = &key.2;
        let block = match key.0 {
            Kind::Special(_) | Kind::Variable(_) => Some(ENTRY),
            _ if operands.iter().all(|&operand| self.is_launch_constant(operand)) => None,
            _ => {
                let latest = operands.iter().map(|&operand| self[operand].block).max().flatten();
                let loops = self.loops_around(self.at).map(|around| &self.loops[around]);
                let outermost = loops.take_while(|around| latest < Some(*around.blocks.start())).last();
                Some(outermost.map_or(self.at, |around| around.preheader))
            }
        };
        self[value].block = block;
        if let Some(block) = block {
            self.blocks[block].nodes.push(value);
        }
        self.known.insert(key, value);
    }

    pub fn new_block(&mut self) -> BlockId {
        self.blocks.push(Block { site: self.site, ..Block::default() });
        self.blocks.len() - 1
    }

    pub fn parameter(&mut self, block: BlockId, bits: u32) -> Value {
        let value = self.opaque(Kind::Parameter, block, bits);
        self.blocks[block].parameters.push(value);
        value
    }

    /// Ends the current block, and goes on in `next`.
    pub fn finish(&mut self, exit: Exit, next: BlockId) {
        (self.blocks[self.at].exit, self.blocks[self.at].site) = (exit, self.site);
        self.at = next;
    }

    /// Adds code that only the lanes in which `condition` holds run.
    pub fn when(&mut self, condition: Value, body: impl FnOnce(&mut Self)) {
        let [then, after] = [(); 2].map(|()| self.new_block());
        self.finish(Exit::Branch(condition, [then, after].map(Edge::to)), then);
        body(self);
        self.finish(Exit::Jump(Edge::to(after)), after);
    }

    /// Adds a loop that runs `count` times. `body` turns the count so far and a state into the next state, and the
    /// last state is returned.
    pub fn repeat(
        &mut self,
        count: Value,
        state: &[Value],
        body: impl FnOnce(&mut Self, Value, &[Value]) -> Vec<Value>,
    ) -> Vec<Value> {
        let [header, inside, after] = [(); 3].map(|()| self.new_block());
        let start = [&[self.literal(self[count].width, 0)], state].concat();
        let parameters: Vec<_> = start.iter().map(|&value| self.parameter(header, self[value].width.bits())).collect();
        self.finish(Exit::Jump(Edge { target: header, arguments: start }), header);
        let goes_on = self.alu(AluOp::ULt, [parameters[0], count]);
        self.finish(Exit::Branch(goes_on, [inside, after].map(Edge::to)), inside);
        let mut arguments = body(self, parameters[0], &parameters[1..]);
        arguments.insert(0, self.with(AluOp::Add, parameters[0], 1));
        self.finish(Exit::Jump(Edge { target: header, arguments }), after);
        parameters[1..].to_vec()
    }
}
