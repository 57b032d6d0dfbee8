//! Follows chosen values through a wave's registers, lane by lane, to see whether they ever matter.
//!
//! A value matters when it reaches a store, an address or a branch. Many do not: compilers load from LDS
//! unconditionally and drop the unwanted lanes with a `select`.

mod undefined;
mod usage;

use wavetank_core::alu::AluOp;
use wavetank_core::kernel::{Access, AccessOp, CHUNK_LANES, CrossLaneOp, Instruction, Reg, Width};
use wavetank_core::matrix::Matrix;
use wavetank_core::observe::Step;
use wavetank_core::wave::set_bits;

pub use undefined::Undefined;
pub use usage::{Usage, UsageTracer};

use crate::Sink;
use crate::lanes::those;

/// The lanes of a register that are tainted, and by what. In a scalar it is all lanes or none.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mark {
    pub lanes: u64,
    pub label: u32,
}

impl Mark {
    fn only(self, lanes: u64) -> Self {
        Self { lanes: self.lanes & lanes, ..self }
    }
}

/// What labels mean.
pub trait Labels {
    /// Whether a value is still tainted once the instruction under way has put clean bits in with it.
    fn survives_packing(&self) -> bool;

    /// The label of a value that is computed from two others, each in its own lanes.
    fn join(&mut self, a: Mark, b: Mark) -> u32;
    /// The label of a value that any lane has taken from the lanes of `from`.
    fn spread(&mut self, from: Mark) -> u32;
    /// A tainted value matters.
    fn reach(&mut self, mark: Mark, sink: Sink);
}

/// The marks on one wave's registers.
#[derive(Clone, Default)]
pub struct Marks {
    /// By the register's first chunk.
    marks: Vec<Mark>,
    tainted: usize,
}

impl Marks {
    /// Whether any register is tainted, so that every instruction must be [followed](Self::follow).
    #[inline]
    pub fn any(&self) -> bool {
        self.tainted > 0
    }

    pub fn clear(&mut self) {
        self.marks.clear();
        self.tainted = 0;
    }

    #[inline]
    pub fn get(&self, step: &Step<'_>, reg: Reg) -> Mark {
        let mark = self.marks.get((step.frame() + reg.position()) as usize).filter(|_| !reg.is_constant());
        mark.copied().unwrap_or_default()
    }

    #[inline]
    pub fn set(&mut self, step: &Step<'_>, reg: Reg, mut mark: Mark) {
        let position = (step.frame() + reg.position()) as usize;
        if mark.lanes != 0 {
            mark.lanes |= if reg.is_vector() { 0 } else { u64::MAX };
            self.marks.resize(self.marks.len().max(position + 1), Mark::default());
        }
        if let Some(old) = self.marks.get_mut(position) {
            self.tainted = self.tainted + usize::from(mark.lanes != 0) - usize::from(old.lanes != 0);
            *old = mark;
        }
    }

    /// Applies an instruction that is not an access.
    pub fn follow(&mut self, step: &Step<'_>, labels: &mut impl Labels) {
        let active = step.active().mask();
        let (dst, mark) = match *step.instruction() {
            Instruction::Alu { op, width, dst, src } => (dst, self.computed(step, op, width, src, labels)),
            Instruction::Move { dst, src, .. } => {
                (dst, join(labels, self.get(step, dst).only(!active), self.get(step, src).only(active)))
            }
            Instruction::CrossLane { op, dst, src } => (dst, self.exchanged(step, op, src, labels)),
            Instruction::Matrix { index } => {
                return self.multiplied(step, &step.kernel().matrices[index as usize], labels);
            }
            Instruction::Special { dst, .. } => (dst, Mark::default()),
            Instruction::Branch { condition: reg, .. } | Instruction::Call { callee: reg, .. } => {
                return self.sink(step, reg, active, Sink::Branch, labels);
            }
            _ => return,
        };
        self.set(step, dst, mark);
    }

    /// Applies an access, leaving its results clean. The data that the lanes of `kept` store is not a sink.
    pub fn follow_access(&mut self, step: &Step<'_>, access: &Access, kept: u64, labels: &mut impl Labels) {
        let active = step.active().mask();
        self.sink(step, access.address.base, active, Sink::Address, labels);
        self.sink(step, access.address.index, active, Sink::Address, labels);
        let (operands, lanes) = match access.op {
            AccessOp::Load => (&[][..], 0),
            AccessOp::Store => (&access.data[..access.count.into()], active & !kept),
            AccessOp::Update(_) => (&access.data[1..3], active),
        };
        operands.iter().for_each(|&reg| self.sink(step, reg, lanes, Sink::Store, labels));
        access.results().iter().for_each(|&reg| self.set(step, reg, Mark::default()));
    }

    fn sink(&self, step: &Step<'_>, reg: Reg, lanes: u64, sink: Sink, labels: &mut impl Labels) {
        let mark = self.get(step, reg).only(lanes);
        if mark.lanes != 0 {
            labels.reach(mark, sink);
        }
    }

    fn computed(&self, step: &Step<'_>, op: AluOp, width: Width, src: [Reg; 3], labels: &mut impl Labels) -> Mark {
        let active = step.active().mask();
        let mut marks = src.map(|reg| self.get(step, reg).only(active));
        marks[op.signature(width).operands.len()..].fill(Mark::default());
        if marks.iter().all(|mark| mark.lanes == 0) {
            return Mark::default();
        }
        match op {
            AluOp::Select => {
                let conditions = step.values(src[0], Width::Word);
                let taken = those(active, |lane| conditions[lane] != 0);
                (marks[1], marks[2]) = (marks[1].only(taken), marks[2].only(!taken));
            }
            AluOp::Or | AluOp::Pair if !labels.survives_packing() => return marks[0].only(marks[1].lanes),
            // A clean operand can decide the result alone. Not so for floats, where the other may be a NaN.
            AluOp::And | AluOp::Or | AluOp::Mul => {
                let values = [0, 1].map(|operand| step.values(src[operand], width));
                let decides = |clean: u64, tainted: u64| match op {
                    AluOp::Or => clean == u64::MAX >> (64 - width.bits()) || clean == 1 && tainted <= 1,
                    _ => clean == 0,
                };
                let [a, b] = [(0, 1), (1, 0)].map(|(ours, theirs)| {
                    let alone = marks[ours].lanes & !marks[theirs].lanes;
                    marks[ours].only(!those(alone, |lane| decides(values[theirs][lane], values[ours][lane])))
                });
                (marks[0], marks[1]) = (a, b);
            }
            _ => {}
        }
        marks.into_iter().fold(Mark::default(), |all, mark| join(labels, all, mark))
    }

    /// An element of the result is tainted by its row of A, its column of B, and its own addend.
    fn multiplied(&mut self, step: &Step<'_>, matrix: &Matrix, labels: &mut impl Labels) {
        const CHUNK: u64 = (1 << CHUNK_LANES) - 1;
        let [a, b, addends] = matrix.operands();
        let [a, b] = [a, b]
            .map(|factor| factor.iter().fold(Mark::default(), |all, &reg| join(labels, all, self.get(step, reg))));
        let chunks = if a.lanes | b.lanes == 0 { 0 } else { 64 / CHUNK_LANES };
        let [a, b] = [a, b].map(|mark| spread(labels, mark, mark.lanes));
        for (result, (&addend, &dst)) in addends.iter().zip(matrix.results()).enumerate() {
            let (mut by_row, mut by_column) = (0, 0);
            for chunk in 0..chunks {
                for (row, column) in matrix.layout.factors(chunk, result) {
                    by_row |= ((a.lanes >> row & 1) * CHUNK) << (chunk * CHUNK_LANES);
                    by_column |= (b.lanes >> (column * CHUNK_LANES) & CHUNK) << (chunk * CHUNK_LANES);
                }
            }
            let product = join(labels, Mark { lanes: by_row, ..a }, Mark { lanes: by_column, ..b });
            let mark = join(labels, product, self.get(step, addend));
            self.set(step, dst, mark.only(step.active().mask()));
        }
    }

    fn exchanged(&self, step: &Step<'_>, op: CrossLaneOp, src: [Reg; 3], labels: &mut impl Labels) -> Mark {
        let (active, first) = (step.active().mask(), step.active().first());
        let [value, index, fallback] = src.map(|reg| self.get(step, reg));
        if value.lanes | index.lanes | fallback.lanes == 0 {
            return Mark::default();
        }
        let indices = step.values(src[1], Width::Word);
        // For each lane, the lanes that get its value.
        let mut takers = [0; 64];
        let mut own = index.only(active);
        match op {
            CrossLaneOp::Ballot => return spread(labels, value.only(active), active),
            CrossLaneOp::ReadFirst => return spread(labels, value.only(1 << first), active),
            CrossLaneOp::ReadLane => takers[indices[first] as usize % 64] = active,
            CrossLaneOp::Gather => {
                let served = those(active, |lane| indices[lane] < 64 && active >> indices[lane] & 1 != 0);
                set_bits(served).for_each(|lane| takers[indices[lane] as usize] |= 1 << lane);
                own = join(labels, own, fallback.only(active & !served));
            }
            CrossLaneOp::Scatter => set_bits(active).for_each(|lane| takers[lane] = 1 << (indices[lane] % 64)),
        }
        set_bits(value.lanes).fold(own, |all, lane| {
            let moved = spread(labels, value.only(1 << lane), takers[lane]);
            join(labels, all, moved)
        })
    }
}

fn join(labels: &mut impl Labels, a: Mark, b: Mark) -> Mark {
    let label = match (a.lanes, b.lanes) {
        (0, _) => b.label,
        (_, 0) => a.label,
        _ if a.label == b.label => a.label,
        _ => labels.join(a, b),
    };
    Mark { lanes: a.lanes | b.lanes, label }
}

fn spread(labels: &mut impl Labels, from: Mark, lanes: u64) -> Mark {
    if from.lanes == 0 || lanes == 0 { Mark::default() } else { Mark { lanes, label: labels.spread(from) } }
}
