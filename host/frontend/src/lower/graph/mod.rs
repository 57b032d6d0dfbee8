//! One function in SSA form, between the IR and the core's instructions.
//!
//! Every value fits a register. Blocks take parameters in place of phis, so an edge can be redirected with what it
//! carries. Once the graph is [arranged](super::passes), a block's number is its place in the code.

mod build;
mod fold;

use std::ops::{Index, IndexMut, Range, RangeInclusive};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use wavetank_core::alu::AluOp;
use wavetank_core::kernel::{
    Access, AccessOp, BarrierHalf, Breadth, CrossLaneOp, Instruction, Segment, Special, Width,
};
use wavetank_core::legalizer::MemoryOp;
use wavetank_core::matrix::Layout;
use wavetank_core::plugin::Features;

pub(super) use build::{Place, low_bits};

use super::SiteId;
use crate::ir::FunctionId;

/// A node, and the value that it defines if it defines one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Value(u32);

impl Value {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

pub(super) type BlockId = usize;
pub(super) type Operands = SmallVec<[Value; 3]>;

pub(super) const ENTRY: BlockId = 0;

/// What a node does.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Literal(u64),
    /// Bytes of the launch's argument block.
    Argument {
        offset: u32,
        size: u8,
    },
    /// A small number for each lane.
    Lanes(Box<[u8; 64]>),
    Alu(AluOp, Width),
    CrossLane(CrossLaneOp),
    Special(Special),
    /// The private address of one of [`Graph::variables`].
    Variable(usize),
    /// A parameter of its block. The entry block's are the function's.
    Parameter,
    /// A copy of a value for the lanes that leave its loop, while the others go on to redefine it.
    Keep,
    /// Its operands are the address's base and index, then the data that it writes.
    Access(Access<()>, MemoryOp),
    /// Its operands are the arguments; without a function, they follow the callee's address.
    Call(Option<FunctionId>),
    /// Its operands are the registers of A, B and C.
    Matrix(Box<Layout>),
    /// Marks code that runs only on a device with these features.
    Requires(Features),
    /// One of the [results](Graph::results) of an access, a call or a matrix instruction.
    Result,
    Fence(MemoryOp),
    Barrier(BarrierHalf),
    /// A line of assembly for the generation to interpret.
    Explicit(Box<str>),
    ResizeStack,
    /// Something that cannot be lowered, and why. It is an error only if it stays reachable.
    Refused(Box<str>),
}

impl Kind {
    /// Whether it depends on nothing but its operands and the wave, so that it can be moved and shared.
    pub fn is_pure(&self) -> bool {
        match self {
            Self::Special(special) => !matches!(special, Special::Clock | Special::StackTop),
            Self::Literal(_) | Self::Argument { .. } | Self::Lanes(_) | Self::Alu(..) | Self::Variable(_) => true,
            _ => false,
        }
    }

    /// Whether it does more than define its own value.
    pub fn has_effect(&self) -> bool {
        !self.is_pure()
            && !matches!(self, Self::CrossLane(_) | Self::Special(_) | Self::Parameter | Self::Keep | Self::Result)
    }

    /// Whether lanes that share a scalar, as far as `breadth` says, can get different values from equal operands.
    pub fn diverges(&self, breadth: Breadth) -> bool {
        match self {
            Self::Lanes(_) | Self::Special(Special::WorkitemId(_)) | Self::Call(_) | Self::Matrix(_) => true,
            Self::CrossLane(CrossLaneOp::Gather | CrossLaneOp::Scatter) => true,
            Self::CrossLane(CrossLaneOp::Ballot) | Self::Special(Special::WaveId | Special::StackTop) => {
                breadth != Breadth::Wave
            }
            Self::Special(Special::WorkgroupId(_) | Special::Unit) => breadth == Breadth::Workgroups,
            Self::Access(access, _) => match access.segment {
                Segment::Private | Segment::Flat => true,
                Segment::Group if breadth == Breadth::Workgroups => true,
                _ => matches!(access.op, AccessOp::Update(_)),
            },
            _ => false,
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Node {
    pub kind: Kind,
    pub operands: Operands,
    pub width: Width,
    /// The bits of its value that may be 1.
    pub possible_bits: u64,
    /// Whether lanes can differ. Final only once divergence has been analysed.
    pub vector: bool,
    /// `None` for a constant of the launch.
    pub block: Option<BlockId>,
    pub site: SiteId,
}

#[derive(Clone, Debug)]
pub(super) struct Edge {
    pub target: BlockId,
    /// One for each of the target's parameters.
    pub arguments: Vec<Value>,
}

impl Edge {
    pub fn to(target: BlockId) -> Self {
        Self { target, arguments: Vec::new() }
    }
}

/// How a block ends.
#[derive(Clone, Debug)]
pub(super) enum Exit {
    Jump(Edge),
    /// Takes the first edge if the condition is 1.
    Branch(Value, [Edge; 2]),
    /// Ends at most one block of a graph.
    Return(Vec<Value>),
    /// A trap or a halt.
    Stop(Instruction),
}

impl Default for Exit {
    fn default() -> Self {
        Self::Stop(Instruction::Halt)
    }
}

impl Exit {
    pub fn edges(&self) -> &[Edge] {
        match self {
            Self::Jump(edge) => std::slice::from_ref(edge),
            Self::Branch(_, edges) => edges,
            Self::Return(_) | Self::Stop(_) => &[],
        }
    }

    pub fn edges_mut(&mut self) -> &mut [Edge] {
        match self {
            Self::Jump(edge) => std::slice::from_mut(edge),
            Self::Branch(_, edges) => edges,
            Self::Return(_) | Self::Stop(_) => &mut [],
        }
    }

    /// The values that it reads itself, rather than passes along an edge.
    pub fn operands(&self) -> &[Value] {
        match self {
            Self::Branch(condition, _) => std::slice::from_ref(condition),
            Self::Return(values) => values,
            Self::Jump(_) | Self::Stop(_) => &[],
        }
    }

    /// Its operands and the arguments of its edges.
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let (operands, edges): (&mut [Value], &mut [Edge]) = match self {
            Self::Jump(edge) => (&mut [], std::slice::from_mut(edge)),
            Self::Branch(condition, edges) => (std::slice::from_mut(condition), edges),
            Self::Return(values) => (values, &mut []),
            Self::Stop(_) => (&mut [], &mut []),
        };
        operands.iter_mut().chain(edges.iter_mut().flat_map(|edge| &mut edge.arguments))
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Block {
    pub parameters: Vec<Value>,
    pub nodes: Vec<Value>,
    pub exit: Exit,
    /// Where its exit comes from.
    pub site: SiteId,
    /// The innermost of [`Graph::loops`] that holds it.
    pub in_loop: Option<usize>,
    /// The nearest block that every path to it goes through.
    pub dominator: BlockId,
    /// Its subtree of the dominator tree, numbered in preorder. Empty until the graph is arranged.
    pub dominated: Range<usize>,
}

/// A loop. Its header is entered only from its preheader and its latch, and each of those only jumps there.
#[derive(Clone, Debug)]
pub(super) struct Loop {
    pub preheader: BlockId,
    /// From the header to the latch.
    pub blocks: RangeInclusive<BlockId>,
    pub parent: Option<usize>,
}

/// A variable on the private stack.
#[derive(Clone, Copy, Debug)]
pub(super) struct PrivateVariable {
    pub size: u32,
    pub align: u32,
}

#[derive(Debug)]
pub(super) struct Graph {
    nodes: Vec<Node>,
    pub blocks: Vec<Block>,
    /// Outer loops come before those in them.
    pub loops: Vec<Loop>,
    pub variables: Vec<PrivateVariable>,
    /// The block that new nodes go to the end of.
    pub at: BlockId,
    /// Where new nodes come from.
    pub site: SiteId,
    /// Whether operations on 32-bit floats take and give zero for a subnormal.
    pub flushes: bool,
    pub breadth: Breadth,
    /// The latest node that computes each pure expression.
    known: FxHashMap<(Kind, Width, Operands), Value>,
}

impl Graph {
    pub fn new(site: SiteId, breadth: Breadth) -> Self {
        let blocks = vec![Block { site, ..Block::default() }];
        let known = FxHashMap::default();
        Self {
            nodes: Vec::new(),
            blocks,
            loops: Vec::new(),
            variables: Vec::new(),
            at: ENTRY,
            site,
            flushes: false,
            breadth,
            known,
        }
    }

    /// One more than the highest [`Value::index`].
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// Every value ever made, dead ones too.
    pub fn values(&self) -> impl Iterator<Item = Value> + use<> {
        (0..self.len() as u32).map(Value)
    }

    /// The values that an access, a call or a matrix instruction defines.
    pub fn results(&self, node: Value) -> impl Iterator<Item = Value> + Clone + use<> {
        let count = self.nodes[node.index() + 1..].iter().take_while(|node| node.kind == Kind::Result).count();
        (node.0 + 1..).take(count).map(Value)
    }

    /// The values that one of a block's nodes defines.
    pub fn definitions(&self, node: Value) -> impl Iterator<Item = Value> + Clone + use<> {
        (!self[node].kind.has_effect()).then_some(node).into_iter().chain(self.results(node))
    }

    /// The nodes of `block` that have an effect, and the values that its exit reads.
    pub fn effects(&self, block: BlockId) -> impl Iterator<Item = Value> {
        let block = &self.blocks[block];
        block.nodes.iter().filter(|&&node| self[node].kind.has_effect()).chain(block.exit.operands()).copied()
    }

    pub fn as_literal(&self, value: Value) -> Option<u64> {
        match self[value].kind {
            Kind::Literal(bits) => Some(bits),
            _ => None,
        }
    }

    /// The operation that defines `value`, and its operands, if it is an ALU operation.
    pub fn as_alu(&self, value: Value) -> Option<(AluOp, &[Value])> {
        match self[value].kind {
            Kind::Alu(op, _) => Some((op, &self[value].operands)),
            _ => None,
        }
    }

    /// Whether `value` is the same in every lane of every wave of a launch.
    pub fn is_launch_constant(&self, value: Value) -> bool {
        self[value].block.is_none() && !self[value].vector
    }

    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        above == below || self.blocks[above].dominated.contains(&self.blocks[below].dominated.start)
    }

    /// The loops that hold `block`, innermost first.
    pub fn loops_around(&self, block: BlockId) -> impl Iterator<Item = usize> {
        std::iter::successors(self.blocks[block].in_loop, |&inner| self.loops[inner].parent)
    }

    /// The loops that hold `from` but not `to`, innermost first.
    pub fn loops_left(&self, from: BlockId, to: BlockId) -> impl Iterator<Item = usize> {
        self.loops_around(from).take_while(move |&around| !self.loops[around].blocks.contains(&to))
    }

    /// For each block, the edges that lead to it: their block, and their place among its edges.
    pub fn incoming(&self) -> Vec<SmallVec<[(BlockId, usize); 2]>> {
        let mut incoming = vec![SmallVec::new(); self.blocks.len()];
        for (from, block) in self.blocks.iter().enumerate() {
            for (place, edge) in block.exit.edges().iter().enumerate() {
                incoming[edge.target].push((from, place));
            }
        }
        incoming
    }

    /// One of the edges that [`incoming`](Self::incoming) lists.
    pub fn edge(&self, (from, place): (BlockId, usize)) -> &Edge {
        &self.blocks[from].exit.edges()[place]
    }

    pub fn edge_mut(&mut self, (from, place): (BlockId, usize)) -> &mut Edge {
        &mut self.blocks[from].exit.edges_mut()[place]
    }

    /// Records that `node`, with its results, is in `block`.
    pub fn relocate(&mut self, node: Value, block: BlockId) {
        for value in self.results(node).chain([node]) {
            self[value].block = Some(block);
        }
    }
}

impl Index<Value> for Graph {
    type Output = Node;

    fn index(&self, value: Value) -> &Node {
        &self.nodes[value.index()]
    }
}

impl IndexMut<Value> for Graph {
    fn index_mut(&mut self, value: Value) -> &mut Node {
        &mut self.nodes[value.index()]
    }
}
