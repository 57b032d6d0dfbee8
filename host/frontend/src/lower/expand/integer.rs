//! Integers of any width. Operands of one operation have the same width.

use wavetank_core::alu::AluOp::{self, *};
use wavetank_core::kernel::Width;

use super::Scalar;
use crate::ir::IntPredicate;
use crate::lower::graph::{Graph, Value, low_bits};

impl Graph {
    /// Clears the spare bits.
    fn wrapped(&mut self, mut a: Scalar) -> Scalar {
        let (top, mask) = (a.limbs.len() - 1, low_bits(a.width().bits() - a.spare()));
        a.limbs[top] = self.with(And, a.limbs[top], mask);
        a
    }

    /// Fills the spare bits with the sign, which makes it a scalar of whole limbs.
    fn spread(&mut self, a: &Scalar) -> Scalar {
        let (mut limbs, spare) = (a.limbs.clone(), a.spare());
        limbs[a.limbs.len() - 1] = match a.width() {
            Width::Word => self.with(SpreadSign, a.top(), spare.into()),
            Width::Long => {
                let raised = self.with(Shl, a.top(), spare.into());
                self.with(AShr, raised, spare.into())
            }
        };
        Scalar { bits: a.bits + spare, limbs }
    }

    /// `a` as a scalar of whole limbs.
    fn filled(&mut self, a: &Scalar, signed: bool) -> Scalar {
        if signed { self.spread(a) } else { Scalar { bits: a.bits + a.spare(), limbs: a.limbs.clone() } }
    }

    /// Truncates or extends.
    pub fn resize(&mut self, a: &Scalar, bits: u32, signed: bool) -> Scalar {
        let signed = signed && bits > a.bits;
        let mut limbs = self.filled(a, signed).limbs;
        limbs[0] = match (a.width(), Width::holding(bits)) {
            (Width::Word, Width::Long) if signed => self.alu(SignExtend, [limbs[0]]),
            (_, width) => self.at_width(limbs[0], width),
        };
        let count = bits.div_ceil(64) as usize;
        if count > limbs.len() {
            let fill = if signed { self.with(AShr, limbs[limbs.len() - 1], 63) } else { self.long(0) };
            limbs.resize(count, fill);
        }
        limbs.truncate(count);
        let resized = Scalar { bits, limbs };
        if signed || bits < a.bits { self.wrapped(resized) } else { resized }
    }

    /// `And`, `Or` or `Xor`.
    pub fn bitwise(&mut self, op: AluOp, a: &Scalar, b: &Scalar) -> Scalar {
        Scalar { bits: a.bits, limbs: a.limbs.iter().zip(&b.limbs).map(|(&a, &b)| self.alu(op, [a, b])).collect() }
    }

    /// `Add` or `Sub`.
    pub fn sum(&mut self, op: AluOp, a: &Scalar, b: &Scalar) -> Scalar {
        let (mut result, mut carry) = (a.clone(), self.literal(a.width(), 0));
        for (place, (&x, &y)) in a.limbs.iter().zip(&b.limbs).enumerate() {
            let partial = self.alu(op, [x, y]);
            let whole = self.alu(op, [partial, carry]);
            result.limbs[place] = whole;
            if place + 1 < a.limbs.len() {
                let wrapped = [[partial, x], [whole, partial]]
                    .map(|[after, before]| self.alu(ULt, if op == Add { [after, before] } else { [before, after] }));
                let either = self.alu(Or, wrapped);
                carry = self.alu(ZeroExtend, [either]);
            }
        }
        self.wrapped(result)
    }

    /// `-a` where `condition` holds, else `a`.
    pub fn negate_if(&mut self, condition: Value, a: &Scalar) -> Scalar {
        let zero = self.constant(a.bits, &[]);
        let negated = self.sum(Sub, &zero, a);
        self.choose(condition, &negated, a)
    }

    pub fn is_negative(&mut self, a: &Scalar) -> Value {
        let top = self.spread(a).top();
        self.with(SLt, top, 0)
    }

    pub fn product(&mut self, a: &Scalar, b: &Scalar) -> Scalar {
        let (mut total, count) = (self.constant(a.bits, &[]), a.limbs.len());
        for (place, &x) in a.limbs.iter().enumerate() {
            for (op, first) in [(Mul, place), (UMulHigh64, place + 1)].into_iter().filter(|&(_, first)| first < count) {
                let mut row = self.constant(a.bits, &[]);
                for (limb, &y) in row.limbs[first..].iter_mut().zip(&b.limbs) {
                    *limb = self.alu(op, [x, y]);
                }
                total = self.sum(Add, &total, &row);
            }
        }
        total
    }

    pub fn quotient(&mut self, a: &Scalar, b: &Scalar, signed: bool) -> Scalar {
        if a.bits <= 64 {
            let operands = [a, b].map(|operand| self.filled(operand, signed).low());
            let op = [[UDiv32, SDiv32], [UDiv64, SDiv64]][usize::from(a.bits > 32)][usize::from(signed)];
            let quotient = Scalar::new(a.bits, self.alu(op, operands));
            return self.wrapped(quotient);
        }
        let negative = [a, b].map(|operand| if signed { self.is_negative(operand) } else { self.word(0) });
        let (a, b) = (self.negate_if(negative[0], a), self.negate_if(negative[1], b));
        let (quotient, differ) = (self.long_division(&a, &b), self.alu(Xor, negative));
        self.negate_if(differ, &quotient)
    }

    /// Shifts the dividend into the remainder one bit at a time, and the quotient in behind it.
    fn long_division(&mut self, a: &Scalar, b: &Scalar) -> Scalar {
        let (bits, limbs) = (a.bits + 1, (a.bits + 1).div_ceil(64) as usize);
        let (divisor, zero, count) = (self.resize(b, bits, false), self.constant(bits, &[]), self.word(a.bits));
        let last = self.repeat(count, &[&zero.limbs[..], &a.limbs].concat(), |graph, _, state| {
            let mut remainder = Scalar { bits, limbs: state[..limbs].into() };
            let mut digits = Scalar { bits: a.bits, limbs: state[limbs..].into() };
            let shift_in = |graph: &mut Self, scalar: &mut Scalar, bit| {
                *scalar = graph.sum(Add, scalar, scalar);
                let bit = graph.alu(ZeroExtend, [bit]);
                scalar.limbs[0] = graph.alu(Or, [scalar.low(), bit]);
            };
            let next = graph.is_negative(&digits);
            shift_in(graph, &mut remainder, next);
            let fits = graph.compare(IntPredicate::Uge, &remainder, &divisor);
            shift_in(graph, &mut digits, fits);
            let reduced = graph.sum(Sub, &remainder, &divisor);
            [graph.choose(fits, &reduced, &remainder).limbs, digits.limbs].concat()
        });
        Scalar { bits: a.bits, limbs: last[limbs..].into() }
    }

    pub fn remainder(&mut self, a: &Scalar, b: &Scalar, signed: bool) -> Scalar {
        if let (false, [divisor]) = (signed, &b.limbs[..])
            && let Some(divisor) = self.as_literal(*divisor).filter(|divisor| divisor.is_power_of_two())
        {
            return Scalar::new(a.bits, self.with(And, a.low(), divisor - 1));
        }
        if a.bits == 32 {
            return Scalar::word(self.alu(if signed { SRem32 } else { URem32 }, [a.low(), b.low()]));
        }
        let quotient = self.quotient(a, b, signed);
        let whole = self.product(&quotient, b);
        self.sum(Sub, a, &whole)
    }

    /// `Shl`, `LShr` or `AShr`. `by` is a word or a long.
    pub fn shift(&mut self, op: AluOp, a: &Scalar, by: Value) -> Scalar {
        let (mut limbs, by) = (self.filled(a, op == AShr).limbs, self.at_width(by, a.width()));
        if let [only] = &mut limbs[..] {
            *only = self.alu(op, [*only, by]);
            return self.wrapped(Scalar { bits: a.bits, limbs });
        }
        let fill = if op == AShr { self.with(AShr, limbs[limbs.len() - 1], 63) } else { self.long(0) };
        // The limb that a shift by `distance` limbs brings to `place`.
        let source = |limbs: &[Value], place: usize, distance| {
            let from = if op == Shl { place.checked_sub(distance) } else { Some(place + distance) };
            from.and_then(|from| limbs.get(from).copied()).unwrap_or(fill)
        };
        let places = 0..limbs.len();
        for distance in (0..).map(|power| 1 << power).take_while(|&distance| distance < places.end) {
            let bit = self.with(And, by, 64 * distance as u64);
            let moves = self.with(Ne, bit, 0);
            limbs =
                places.clone().map(|place| self.select(moves, source(&limbs, place, distance), limbs[place])).collect();
        }
        let within = |place| match op {
            Shl => self.alu(FunnelLeft, [limbs[place], source(&limbs, place, 1), by]),
            _ => self.alu(FunnelRight, [source(&limbs, place, 1), limbs[place], by]),
        };
        let limbs = places.map(within).collect();
        self.wrapped(Scalar { bits: a.bits, limbs })
    }

    pub fn shift_by(&mut self, op: AluOp, a: &Scalar, by: u32) -> Scalar {
        let by = self.word(by);
        self.shift(op, a, by)
    }

    /// `FunnelLeft` or `FunnelRight`.
    pub fn funnel(&mut self, op: AluOp, high: &Scalar, low: &Scalar, by: &Scalar) -> Scalar {
        let bits = high.bits;
        if high.is_native() {
            return Scalar::new(bits, self.alu(op, [high.low(), low.low(), by.low()]));
        }
        let both = self.regroup(&[low.clone(), high.clone()], &[2 * bits]).remove(0);
        let (by, modulus) = (self.resize(by, bits.max(32), false), self.constant(bits.max(32), &[bits.into()]));
        let by = self.remainder(&by, &modulus, false).low();
        let shifted = self.shift(if op == FunnelLeft { Shl } else { LShr }, &both, by);
        self.regroup(&[shifted], &[bits, bits]).swap_remove(usize::from(op == FunnelLeft))
    }

    pub fn compare(&mut self, predicate: IntPredicate, a: &Scalar, b: &Scalar) -> Value {
        use IntPredicate as P;
        let (lowest, signed, [a, b]) = match predicate {
            P::Eq | P::Ne => {
                let (op, join) = if predicate == P::Eq { (Eq, And) } else { (Ne, Or) };
                let each: Vec<_> = a.limbs.iter().zip(&b.limbs).map(|(&a, &b)| self.alu(op, [a, b])).collect();
                return each[1..].iter().fold(each[0], |so_far, &next| self.alu(join, [so_far, next]));
            }
            P::Ult | P::Slt => (ULt, predicate == P::Slt, [a, b]),
            P::Ule | P::Sle => (ULe, predicate == P::Sle, [a, b]),
            P::Ugt | P::Sgt => (ULt, predicate == P::Sgt, [b, a]),
            P::Uge | P::Sge => (ULe, predicate == P::Sge, [b, a]),
        };
        let [a, b] = [a, b].map(|operand| self.filled(operand, signed).limbs);
        let op_at = |place| match (signed && place + 1 == a.len(), lowest) {
            (true, ULt) => SLt,
            (true, _) => SLe,
            (false, op) => op,
        };
        let first = self.alu(op_at(0), [a[0], b[0]]);
        (1..a.len()).fold(first, |below, place| {
            let [equal, here] = [Eq, op_at(place)].map(|op| self.alu(op, [a[place], b[place]]));
            self.select(equal, below, here)
        })
    }

    /// `UMin`, `UMax`, `SMin` or `SMax`.
    pub fn extreme(&mut self, op: AluOp, a: &Scalar, b: &Scalar) -> Scalar {
        if a.is_native() || a.bits < 64 && matches!(op, UMin | UMax) {
            return Scalar::new(a.bits, self.alu(op, [a.low(), b.low()]));
        }
        let less = self.compare(if matches!(op, SMin | SMax) { IntPredicate::Slt } else { IntPredicate::Ult }, a, b);
        if matches!(op, UMin | SMin) { self.choose(less, a, b) } else { self.choose(less, b, a) }
    }

    /// The wrapped result of `Add`, `Sub` or `Mul`, and whether it wrapped.
    pub fn overflowing(&mut self, op: AluOp, signed: bool, a: &Scalar, b: &Scalar) -> (Scalar, Value) {
        if op == Mul {
            let [x, y] = [a, b].map(|operand| self.resize(operand, 2 * a.bits, signed));
            let exact = self.product(&x, &y);
            let result = self.resize(&exact, a.bits, false);
            let extended = self.resize(&result, exact.bits, signed);
            return (result, self.compare(IntPredicate::Ne, &extended, &exact));
        }
        let result = self.sum(op, a, b);
        let overflows = match (signed, op) {
            (false, Add) => self.compare(IntPredicate::Ult, &result, a),
            (false, _) => self.compare(IntPredicate::Ult, a, b),
            (true, _) => {
                let moved = self.compare(if op == Add { IntPredicate::Slt } else { IntPredicate::Sgt }, &result, a);
                let negative = self.is_negative(b);
                self.alu(Xor, [moved, negative])
            }
        };
        (result, overflows)
    }

    /// `Add`, `Sub` or `Shl`, held at the ends of the range.
    pub fn saturating(&mut self, op: AluOp, signed: bool, a: &Scalar, b: &Scalar) -> Scalar {
        // With a bit to spare, the exact result need only be clamped.
        if a.bits < 31 && op != Shl {
            let [x, y] = [a, b].map(|operand| self.filled(operand, signed).low());
            let [least, most] = self.range(a.bits, signed).map(|bound| self.filled(&bound, signed).low());
            let exact = self.alu(op, [x, y]);
            let clamped = self.alu(SClamp, [exact, least, most]);
            return if signed { self.wrapped(Scalar::new(a.bits, clamped)) } else { Scalar::new(a.bits, clamped) };
        }
        let (result, overflows) = if op == Shl {
            let result = self.shift(Shl, a, b.low());
            let back = self.shift(if signed { AShr } else { LShr }, &result, b.low());
            (result, self.compare(IntPredicate::Ne, &back, a))
        } else {
            self.overflowing(op, signed, a, b)
        };
        let downwards = if signed { self.is_negative(a) } else { self.word((op == Sub).into()) };
        let [least, most] = self.range(a.bits, signed);
        let end = self.choose(downwards, &least, &most);
        self.choose(overflows, &end, &result)
    }

    /// The least and the greatest integer of a width.
    pub fn range(&mut self, bits: u32, signed: bool) -> [Scalar; 2] {
        let (all, most) = (self.ones(bits, bits), self.ones(bits, bits - u32::from(signed)));
        [self.bitwise(Xor, &all, &most), most]
    }

    /// `CountOnes`, `LeadingZeros` or `TrailingZeros`.
    pub fn count(&mut self, op: AluOp, a: &Scalar) -> Scalar {
        let mut limbs = a.limbs.clone();
        if op == TrailingZeros {
            limbs.reverse();
        }
        let mut total = self.alu(op, [limbs[0]]);
        for &limb in &limbs[1..] {
            let here = self.alu(op, [limb]);
            let (sum, is_zero) = (self.alu(Add, [total, here]), self.with(Eq, limb, 0));
            total = if op == CountOnes { sum } else { self.select(is_zero, sum, here) };
        }
        let total = match op {
            LeadingZeros => self.with(Sub, total, a.spare().into()),
            TrailingZeros if a.spare() > 0 => self.with(UMin, total, a.bits.into()),
            _ => total,
        };
        self.resize(&Scalar::new(a.width().bits(), total), a.bits, false)
    }

    /// `ReverseBits` or `SwapBytes`.
    pub fn reverse(&mut self, op: AluOp, a: &Scalar) -> Scalar {
        let limbs = a.limbs.iter().rev().map(|&limb| self.alu(op, [limb])).collect();
        let lowered = self.shift_by(LShr, &Scalar { bits: a.bits + a.spare(), limbs }, a.spare());
        self.resize(&lowered, a.bits, false)
    }
}
