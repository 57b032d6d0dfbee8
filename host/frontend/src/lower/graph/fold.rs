//! Algebra on single nodes. The compiler has simplified the IR already; these rules clear up after
//! [expanding](super::super::expand) it.

use wavetank_core::alu::AluOp::{self, *};
use wavetank_core::kernel::{Special, Width};
use wavetank_core::launch::Grid;

use super::{Graph, Kind, Value, low_bits};

/// No private address has a bit outside these.
const PRIVATE_ADDRESSES: u64 = u32::MAX as u64 >> 4;

/// How many operations on longs are done again on words, when only the low half of their result is wanted.
const MAX_NARROWED: usize = 3;

impl Graph {
    /// A simpler way to compute an operation, if there is one.
    pub(super) fn fold(&mut self, op: AluOp, width: Width, operands: &[Value]) -> Option<Value> {
        let literals: [_; 3] =
            std::array::from_fn(|place| operands.get(place).map_or(Some(0), |&operand| self.as_literal(operand)));
        match (op, operands, literals) {
            (_, _, [Some(a), Some(b), Some(c)]) => {
                Some(self.literal(op.signature(width).result, op.evaluate(width, [a, b, c])))
            }
            (Add | Mul | And | Or | Xor | Eq | Ne, &[a, b], [Some(_), ..]) => Some(self.alu_at(op, width, &[b, a])),
            (_, &[a], _) => self.fold_unary(op, a),
            (_, &[a, b], [_, literal, _]) => {
                literal.and_then(|b| self.fold_literal(op, width, a, b)).or_else(|| self.fold_binary(op, width, a, b))
            }
            (_, &[a, b, c], _) => self.fold_ternary(op, width, [a, b, c]),
            _ => None,
        }
    }

    fn fold_unary(&mut self, op: AluOp, a: Value) -> Option<Value> {
        match (op, self.as_alu(a)) {
            (Copy, _) => Some(a),
            (Low, Some((ZeroExtend | SignExtend | Pair, operands))) => Some(operands[0]),
            (Low, Some((op, &[x, y]))) if !self.is_launch_constant(a) && self.narrows(a, MAX_NARROWED) => {
                let operands = [x, y].map(|operand| self.alu(Low, [operand]));
                Some(self.alu(op, operands))
            }
            (High, Some((Shl, &[x, by]))) if self.as_literal(by) == Some(32) => Some(self.alu(Low, [x])),
            (High, Some((Add, &[x, y]))) if self.is_raised(a) && self.as_literal(y).is_some() => {
                let operands = [x, y].map(|operand| self.alu(High, [operand]));
                Some(self.alu(Add, operands))
            }
            (High, Some((Pair, operands))) => Some(operands[1]),
            (High, _) if self[a].possible_bits >> 32 == 0 => Some(self.word(0)),
            (SignExtend, _) if self[a].possible_bits >> 31 == 0 => Some(self.alu(ZeroExtend, [a])),
            _ => None,
        }
    }

    /// Whether the low half of a long can be had from words, in at most `depth` steps.
    fn narrows(&self, long: Value, depth: usize) -> bool {
        match self.as_alu(long) {
            _ if self.is_launch_constant(long) => true,
            Some((ZeroExtend | SignExtend | Pair, _)) => true,
            _ if depth == 0 => false,
            Some((Add | Sub | Mul | And | Or | Xor, operands)) => {
                operands.iter().all(|&operand| self.narrows(operand, depth - 1))
            }
            Some((Shl, &[a, by])) => self.as_literal(by).is_some_and(|by| by < 32) && self.narrows(a, depth - 1),
            _ => false,
        }
    }

    /// Whether a long is a word moved into the high half, perhaps with a constant added to that.
    fn is_raised(&self, long: Value) -> bool {
        let unshifted = match self.with_literal(long) {
            Some((Add, a, addend)) if addend as u32 == 0 => a,
            _ => long,
        };
        matches!(self.with_literal(unshifted), Some((Shl, _, 32)))
    }

    fn fold_literal(&mut self, op: AluOp, width: Width, a: Value, b: u64) -> Option<Value> {
        let possible = self[a].possible_bits;
        Some(match (op, b, self.with_literal(a)) {
            (Add | Or | Xor | Shl | LShr | AShr | SpreadSign, 0, _) => a,
            (Sub, ..) => self.with(Add, a, b.wrapping_neg()),
            (Mul, 0, _) => self.literal(width, 0),
            (Mul, ..) if b.is_power_of_two() => self.with(Shl, a, b.ilog2().into()),
            (UDiv32 | UDiv64, ..) if b.is_power_of_two() => self.with(LShr, a, b.ilog2().into()),
            (UDiv64, 1.., _) if !self.is_launch_constant(a) => self.divide_by_multiplying(a, b),
            (And, ..) if possible & b == 0 => self.literal(width, 0),
            (And, ..) if possible & !b == 0 => a,
            // These two are how LLVM spells an `int` or a `uint` that was a `size_t`, and is used as an index.
            (And, 0xffff_ffff, _) if width == Width::Long => {
                let low = self.alu(Low, [a]);
                self.alu(ZeroExtend, [low])
            }
            (AShr, 1..=32, _) if self.is_raised(a) && width == Width::Long => {
                let high = self.alu(High, [a]);
                let extended = self.alu(SignExtend, [high]);
                self.with(Shl, extended, 32 - b)
            }
            (Eq | Ne, ..) if b & !possible != 0 => self.word((op == Ne).into()),
            (Ne, 0, _) | (Eq, 1, _) if possible == 1 && width == Width::Word => a,
            (Eq | Ne, _, Some((Pair, _, high))) if high != b >> 32 => self.word((op == Ne).into()),
            (SpreadSign, ..32, Some((And, a, mask))) if mask == low_bits(32 - b as u32) => self.with(op, a, b),
            (SpreadSign, _, Some((LShr, a, by))) if by == b => self.with(AShr, a, by),
            (Pair, 0, _) => self.alu(ZeroExtend, [a]),
            (Add | And | Or | Xor, _, Some((inner, a, first))) if inner == op => {
                self.with(op, a, op.evaluate(width, [first, b, 0]))
            }
            // A field of a variable, through a flat pointer.
            (Add, _, Some((Pair, low, high))) if self[low].possible_bits.saturating_add(b) >> 32 == 0 => {
                let low = self.with(Add, low, b);
                self.with(Pair, low, high)
            }
            _ => return None,
        })
    }

    /// The quotient of a long and a `divisor` above 1, by Granlund and Montgomery's method. Hosts
    /// divide longs one lane at a time.
    fn divide_by_multiplying(&mut self, dividend: Value, divisor: u64) -> Value {
        let bits = (divisor - 1).ilog2() + 1;
        let factor = ((((1 << bits) - u128::from(divisor)) << 64) / u128::from(divisor) + 1) as u64;
        let high = self.with(UMulHigh64, dividend, factor);
        let rest = self.alu(Sub, [dividend, high]);
        let half = self.with(LShr, rest, 1);
        let sum = self.alu(Add, [half, high]);
        self.with(LShr, sum, (bits - 1).into())
    }

    fn fold_binary(&mut self, op: AluOp, width: Width, a: Value, b: Value) -> Option<Value> {
        match (op, self.as_alu(a), self.as_alu(b)) {
            (Pair, Some((Low, low)), Some((High, high))) if low == high => Some(low[0]),
            (Mul, ..) if width == Width::Long && !(self.is_launch_constant(a) && self.is_launch_constant(b)) => {
                let (extension, wide) = match self.as_alu(a)?.0 {
                    ZeroExtend => (ZeroExtend, UMulWide),
                    _ => (SignExtend, SMulWide),
                };
                let operands = [self.before_extension(a, extension)?, self.before_extension(b, extension)?];
                Some(self.alu(wide, operands))
            }
            _ => None,
        }
    }

    fn fold_ternary(&mut self, op: AluOp, width: Width, [a, b, c]: [Value; 3]) -> Option<Value> {
        let sign = 1 << (width.bits() - 1);
        let negated =
            |value| self.with_literal(value).filter(|&(op, _, bits)| (op, bits) == (Xor, sign)).map(|(_, a, _)| a);
        Some(match op {
            Select if b == c => b,
            Select if let Some(condition) = self.as_literal(a) => [b, c][usize::from(condition == 0)],
            Select if let Some((Xor, a, 1)) = self.with_literal(a) => self.select(a, c, b),
            Select if (self.as_literal(b), self.as_literal(c), width) == (Some(1), Some(0), Width::Word) => a,
            FMulAdd if let Some(a) = negated(a) => self.alu(FNegMulAdd, [a, b, c]),
            FMulAdd if let Some(b) = negated(b) => self.alu(FNegMulAdd, [a, b, c]),
            FMulAdd if let Some(c) = negated(c) => self.alu(FMulSub, [a, b, c]),
            _ => return None,
        })
    }

    /// The parts of an operation whose second and last operand is a literal.
    pub fn with_literal(&self, value: Value) -> Option<(AluOp, Value, u64)> {
        match self.as_alu(value)? {
            (op, &[a, b]) => Some((op, a, self.as_literal(b)?)),
            _ => None,
        }
    }

    /// The word that `extension` turns into `value`.
    fn before_extension(&mut self, value: Value, extension: AluOp) -> Option<Value> {
        match (self.as_alu(value), self.as_literal(value)) {
            (Some((op, &[word])), _) if op == extension => Some(word),
            (_, Some(bits)) if extension.evaluate(Width::Word, [bits, 0, 0]) == bits => Some(self.word(bits as u32)),
            _ => None,
        }
    }

    /// A superset of the bits that may be 1 in the value of a node.
    pub(super) fn possible_bits(&self, kind: &Kind, operands: &[Value]) -> u64 {
        let of = |place: usize| operands.get(place).map_or(u64::MAX, |&operand| self[operand].possible_bits);
        let up_to = |largest: u64| low_bits(64 - largest.leading_zeros());
        match *kind {
            Kind::Literal(bits) => bits,
            Kind::Argument { size, .. } => low_bits(u32::from(size) * 8),
            Kind::Lanes(ref table) => table.iter().fold(0, |bits, &entry| bits | u64::from(entry)),
            Kind::Special(Special::WorkitemId(_)) => (Grid::MAX_WORKGROUP_SIZE - 1).into(),
            Kind::Variable(_) => PRIVATE_ADDRESSES,
            Kind::Keep => of(0),
            Kind::Alu(op, width) => match (op, operands.get(1).and_then(|&operand| self.as_literal(operand))) {
                (Eq | Ne | ULt | ULe | SLt | SLe | FEq | FLt | FLe, _) => 1,
                (FOrderedNe | FUnordered | FUnorderedNe | FUnorderedLt | FUnorderedLe, _) => 1,
                (Copy | ZeroExtend | Low, _) => of(0),
                (And, _) => of(0) & of(1),
                (Or | Xor, _) => of(0) | of(1),
                (Select, _) => of(1) | of(2),
                (Add, _) => up_to(of(0).saturating_add(of(1))),
                (Mul, _) => up_to(of(0).saturating_mul(of(1))),
                (Shl | LShr, Some(by)) => op.evaluate(width, [of(0), by, 0]),
                (LShr, None) => up_to(of(0)),
                (UMin, _) => up_to(of(0).min(of(1))),
                (SClamp, Some(0)) if of(2) >> (width.bits() - 1) == 0 => up_to(of(2)),
                (FloatToHalf | FloatToBFloat, _) => 0xffff,
                _ => u64::MAX,
            },
            _ => u64::MAX,
        }
    }
}
