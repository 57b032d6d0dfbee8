//! Floats in each format. Halves and bfloats are computed as floats, which have so many more digits that rounding
//! twice gives the same result as rounding once.

use wavetank_core::alu::AluOp::{self, *};
use wavetank_core::kernel::Width;

use super::Scalar;
use crate::ir::{FloatKind, FloatPredicate};
use crate::lower::graph::{Graph, Kind, Value, low_bits};

/// A directed rounding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    TowardZero,
    Upward,
    Downward,
}

impl FloatKind {
    /// The stored bits of the significand.
    fn fraction_bits(self) -> u32 {
        match self {
            Self::Half => 10,
            Self::BFloat => 7,
            Self::Float => 23,
            Self::Double => 52,
        }
    }

    /// The sign bit.
    pub(in crate::lower) fn sign(self) -> u64 {
        1 << (self.bits() - 1)
    }

    fn infinity(self) -> u64 {
        self.sign() - (1 << self.fraction_bits())
    }
}

impl Graph {
    pub fn real(&mut self, width: Width, value: f64) -> Value {
        self.literal(width, if width == Width::Long { value.to_bits() } else { (value as f32).to_bits().into() })
    }

    /// `value` as a float, or as a double if it is one.
    pub fn widen(&mut self, kind: FloatKind, value: Value) -> Value {
        match kind {
            FloatKind::Half => self.alu(HalfToFloat, [value]),
            FloatKind::BFloat => self.with(Shl, value, 16),
            FloatKind::Float | FloatKind::Double => self.canonical(kind, value),
        }
    }

    /// `value` as arithmetic takes and gives it: with no subnormal, if the kernel flushes them.
    pub fn canonical(&mut self, kind: FloatKind, value: Value) -> Value {
        let is_flushed = matches!(self[value].kind, Kind::Alu(FlushSubnormal, _));
        if self.flushes && kind == FloatKind::Float && !is_flushed { self.alu(FlushSubnormal, [value]) } else { value }
    }

    /// Converts a float or a double to `kind`.
    pub fn round_to(&mut self, kind: FloatKind, value: Value) -> Scalar {
        let steps: &[AluOp] = match (self[value].width, kind) {
            (Width::Word, FloatKind::Float) | (Width::Long, FloatKind::Double) => &[],
            (Width::Word, FloatKind::Double) => &[FloatToDouble],
            (Width::Word, FloatKind::Half) => &[FloatToHalf],
            (Width::Word, FloatKind::BFloat) => &[FloatToBFloat],
            (Width::Long, FloatKind::Float) => &[DoubleToFloat],
            (Width::Long, FloatKind::Half) => &[DoubleToOddFloat, FloatToHalf],
            (Width::Long, FloatKind::BFloat) => &[DoubleToOddFloat, FloatToBFloat],
        };
        let converted = steps.iter().fold(value, |value, &op| self.alu(op, [value]));
        Scalar::new(kind.bits(), self.canonical(kind, converted))
    }

    pub fn as_double(&mut self, kind: FloatKind, value: Value) -> Value {
        let wide = self.widen(kind, value);
        self.round_to(FloatKind::Double, wide).low()
    }

    /// An operation whose operands and result are all of `kind`.
    pub fn arithmetic(&mut self, op: AluOp, kind: FloatKind, operands: &[Scalar]) -> Scalar {
        // A float has too few digits to hide the rounding of a fused product.
        let widen = if op == FMulAdd && kind.bits() == 16 { Self::as_double } else { Self::widen };
        let operands: Vec<_> = operands.iter().map(|operand| widen(self, kind, operand.low())).collect();
        let result = self.alu_at(op, self[operands[0]].width, &operands);
        self.round_to(kind, result)
    }

    /// An operation on a float and some double `constants`.
    pub fn transcendental(&mut self, op: AluOp, kind: FloatKind, a: &Scalar, constants: &[f64]) -> Scalar {
        let mut operands = vec![self.widen(kind, a.low())];
        operands.extend(constants.iter().map(|&constant| self.real(Width::Long, constant)));
        let result = self.alu_at(op, Width::Word, &operands);
        self.round_to(kind, result)
    }

    /// `ldexp`.
    pub fn scale(&mut self, kind: FloatKind, a: &Scalar, exponent: &Scalar) -> Scalar {
        let mut exponent = exponent.clone();
        if exponent.bits > 32 {
            for (op, bound) in [SMax, SMin].into_iter().zip(self.range(32, true)) {
                let bound = self.resize(&bound, exponent.bits, true);
                exponent = self.extreme(op, &exponent, &bound);
            }
        }
        // A float is no wider in range than a bfloat, so it would round a tiny result a first time.
        let wide = if kind == FloatKind::BFloat { self.as_double(kind, a.low()) } else { self.widen(kind, a.low()) };
        let exponent = self.resize(&exponent, 32, true).low();
        let scaled = self.alu(Ldexp, [wide, exponent]);
        self.round_to(kind, scaled)
    }

    /// `frexp`: the mantissa, and the exponent in `bits` bits.
    pub fn split(&mut self, kind: FloatKind, a: &Scalar, bits: u32) -> (Scalar, Scalar) {
        let wide = self.widen(kind, a.low());
        let [mantissa, exponent] = [FrexpMantissa, FrexpExponent].map(|op| self.alu(op, [wide]));
        (self.round_to(kind, mantissa), self.resize(&Scalar::word(exponent), bits, true))
    }

    pub fn magnitude(&mut self, kind: FloatKind, value: Value) -> Value {
        self.with(And, value, kind.sign() - 1)
    }

    pub fn copy_sign(&mut self, kind: FloatKind, magnitude: Value, sign: Value) -> Value {
        let parts = [self.magnitude(kind, magnitude), self.with(And, sign, kind.sign())];
        self.alu(Or, parts)
    }

    pub fn compare_floats(&mut self, predicate: FloatPredicate, kind: FloatKind, a: Value, b: Value) -> Value {
        use FloatPredicate as P;
        let [a, b] = [a, b].map(|value| self.widen(kind, value));
        let (op, operands) = match predicate {
            P::False | P::True => return self.word((predicate == P::True).into()),
            P::Oeq => (FEq, [a, b]),
            P::Olt => (FLt, [a, b]),
            P::Ole => (FLe, [a, b]),
            P::Ogt => (FLt, [b, a]),
            P::Oge => (FLe, [b, a]),
            P::One | P::Ueq => (FOrderedNe, [a, b]),
            P::Uno | P::Ord => (FUnordered, [a, b]),
            P::Une => (FUnorderedNe, [a, b]),
            P::Ult => (FUnorderedLt, [a, b]),
            P::Ule => (FUnorderedLe, [a, b]),
            P::Ugt => (FUnorderedLt, [b, a]),
            P::Uge => (FUnorderedLe, [b, a]),
        };
        let holds = self.alu(op, operands);
        self.with(Xor, holds, matches!(predicate, P::Ueq | P::Ord).into())
    }

    /// `llvm.is.fpclass`. Each class is a range of bit patterns, and neighbours in `classes` are tested together.
    pub fn is_in_classes(&mut self, kind: FloatKind, value: Value, classes: Value) -> Value {
        let (normal, infinity, sign) = (1 << kind.fraction_bits(), kind.infinity(), kind.sign());
        let quiet = infinity + normal / 2;
        // By rising magnitude: where the class starts, and its bits for a positive and for a negative value.
        let table = [(0, 6, 5), (1, 7, 4), (normal, 8, 3), (infinity, 9, 2), (infinity + 1, 0, 0), (quiet, 1, 1)];
        let magnitude = self.magnitude(kind, value);
        let Some(classes) = self.as_literal(classes) else {
            let (negative, mut class) = (self.alu(Ne, [magnitude, value]), self.word(0));
            for (start, if_positive, if_negative) in table {
                let [if_positive, if_negative] = [if_positive, if_negative].map(|bit| self.word(1 << bit));
                let (below, here) = (self.with(ULt, magnitude, start), self.select(negative, if_negative, if_positive));
                class = self.select(below, class, here);
            }
            let common = self.alu(And, [class, classes]);
            return self.with(Ne, common, 0);
        };
        let mut ranges: Vec<(Value, u64, u64)> = Vec::new();
        for (place, &(start, if_positive, if_negative)) in table.iter().enumerate() {
            let end = table.get(place + 1).map_or(sign, |next| next.0);
            let (of, base) = match [if_positive, if_negative].map(|bit| classes >> bit & 1 == 1) {
                [true, true] => (magnitude, 0),
                [true, false] => (value, 0),
                [false, true] => (value, sign),
                [false, false] => continue,
            };
            match ranges.last_mut() {
                Some((last, first, length)) if *last == of && *first + *length == base + start => {
                    *length += end - start
                }
                _ => ranges.push((of, base + start, end - start)),
            }
        }
        ranges.into_iter().fold(self.word(0), |so_far, (of, first, length)| {
            let offset = self.with(Sub, of, first);
            let inside = if length == 1 { self.with(Eq, of, first) } else { self.with(ULt, offset, length) };
            self.alu(Or, [so_far, inside])
        })
    }

    pub fn integer_to_float(&mut self, kind: FloatKind, a: &Scalar, signed: bool) -> Scalar {
        if a.bits > 64 || a.bits > 32 && kind == FloatKind::BFloat {
            return self.long_integer_to_float(kind, a, signed);
        }
        let operand = self.resize(a, a.width().bits(), signed).low();
        let op = [[FromU32, FromI32], [FromU64, FromI64]][usize::from(a.bits > 32)][usize::from(signed)];
        let width = if matches!(kind, FloatKind::Double | FloatKind::BFloat) { Width::Long } else { Width::Word };
        let converted = self.alu_at(op, width, &[operand]);
        self.round_to(kind, converted)
    }

    /// Converts the leading digits, with the lowest of them set if any after them is, and scales the result.
    fn long_integer_to_float(&mut self, kind: FloatKind, a: &Scalar, signed: bool) -> Scalar {
        let digits = if kind == FloatKind::Double { 64 } else { 53 };
        let negative = if signed { self.is_negative(a) } else { self.word(0) };
        let magnitude = self.negate_if(negative, a);
        let zeros = self.count(LeadingZeros, &magnitude).low();
        let (zeros, excess) = (self.at_width(zeros, Width::Word), self.word(a.bits.wrapping_sub(digits)));
        let dropped = self.alu(Sub, [excess, zeros]);
        let dropped = self.with(SMax, dropped, 0);
        let leading = self.shift(LShr, &magnitude, dropped);
        let restored = self.shift(Shl, &leading, dropped);
        let inexact = self.compare(crate::ir::IntPredicate::Ne, &restored, &magnitude);
        let inexact = self.alu(ZeroExtend, [inexact]);
        let sticky = self.alu(Or, [leading.low(), inexact]);
        let converted = self.alu(FromU64, [sticky]);
        let scaled = self.alu(Ldexp, [converted, dropped]);
        let negated = self.with(Xor, scaled, FloatKind::Double.sign());
        let result = self.select(negative, negated, scaled);
        self.round_to(kind, result)
    }

    /// Rounds toward zero. LLVM leaves a value out of range undefined.
    pub fn float_to_integer(&mut self, kind: FloatKind, value: Value, bits: u32, signed: bool) -> Scalar {
        if bits <= 64 {
            let op = [[ToU32, ToI32], [ToU64, ToI64]][usize::from(bits > 32)][usize::from(signed)];
            let wide = self.widen(kind, value);
            let converted = Scalar::new(Width::holding(bits).bits(), self.alu(op, [wide]));
            return self.resize(&converted, bits, false);
        }
        let double = self.as_double(kind, value);
        let (negative, magnitude) = (self.with(SLt, double, 0), self.magnitude(FloatKind::Double, double));
        let (exponent, zero) = (self.alu(FrexpExponent, [magnitude]), self.word(0));
        let excess = self.with(Sub, exponent, 64);
        let excess = self.alu(SMax, [excess, zero]);
        let down = self.alu(Sub, [zero, excess]);
        let leading = self.alu(Ldexp, [magnitude, down]);
        let leading = Scalar::long(self.alu(ToU64, [leading]));
        let extended = self.resize(&leading, bits, false);
        let whole = self.shift(Shl, &extended, excess);
        self.negate_if(negative, &whole)
    }

    /// `llvm.fptosi.sat` and `llvm.fptoui.sat`.
    pub fn float_to_integer_saturating(&mut self, kind: FloatKind, value: Value, bits: u32, signed: bool) -> Scalar {
        let (double, bound) = (self.as_double(kind, value), 2f64.powi((bits - u32::from(signed)) as i32));
        let [low, high] = [if signed { -bound } else { 0.0 }, bound].map(|bound| self.real(Width::Long, bound));
        let ([least, most], zero) = (self.range(bits, signed), self.constant(bits, &[]));
        let plain = self.float_to_integer(kind, value, bits, signed);
        let cases = [(FLe, [double, low], least), (FLe, [high, double], most), (FUnordered, [double, double], zero)];
        cases.into_iter().fold(plain, |otherwise, (op, operands, then)| {
            let holds = self.alu(op, operands);
            self.choose(holds, &then, &otherwise)
        })
    }

    /// `a * b + c` of doubles, rounded once to `kind`.
    pub fn fused_directed(&mut self, kind: FloatKind, [a, b, c]: [Value; 3], rounding: Rounding) -> Scalar {
        let sign = FloatKind::Double.sign();
        // Mirroring the sum also gives an exact zero its sign.
        if rounding == Rounding::Downward {
            let [a, c] = [a, c].map(|value| self.with(Xor, value, sign));
            let mirrored = self.fused_directed(kind, [a, b, c], Rounding::Upward).low();
            return Scalar::new(kind.bits(), self.with(Xor, mirrored, kind.sign()));
        }
        let nearest = self.alu(FMulAdd, [a, b, c]);
        let terms =
            if kind == FloatKind::Double { self.clear_of_underflow([a, b, c, nearest]) } else { [a, b, c, nearest] };
        let error = self.fused_error(terms);
        let magnitudes = [a, b, c, nearest].map(|value| self.magnitude(FloatKind::Double, value));
        let [a, b, c, result] = magnitudes.map(|magnitude| self.with(ULt, magnitude, FloatKind::Double.infinity()));
        let finite = [b, c].into_iter().fold(a, |all, next| self.alu(And, [all, next]));
        let (overflows, back) = (self.alu(ULt, [result, finite]), self.with(Xor, nearest, sign));
        let error = self.select(overflows, back, error);
        self.round_directed(kind, nearest, error, rounding)
    }

    /// `a * b + c - nearest`, nearly (Boldo and Muller, "Exact and approximated error of the FMA").
    fn fused_error(&mut self, [a, b, c, nearest]: [Value; 4]) -> Value {
        let product = self.alu(FMul, [a, b]);
        let product_error = self.alu(FMulSub, [a, b, product]);
        let (addend, last) = self.two_sum(c, product_error);
        let (sum, sum_error) = self.two_sum(product, addend);
        let difference = self.alu(FSub, [sum, nearest]);
        [sum_error, last].into_iter().fold(difference, |error, term| self.alu(FAdd, [error, term]))
    }

    /// Terms whose [error](Self::fused_error) has the same sign, and is not too small for a double.
    fn clear_of_underflow(&mut self, [a, b, c, nearest]: [Value; 4]) -> [Value; 4] {
        let product = self.alu(FMul, [a, b]);
        let [tiny_product, tiny_addend] = [(product, -969), (c, -900)].map(|(value, exponent)| {
            let magnitude = self.magnitude(FloatKind::Double, value);
            self.with(ULt, magnitude, 2f64.powi(exponent).to_bits())
        });
        let (zero, always) = (self.long(0), self.word(1));
        // Beside a larger addend a tiny product is all error, and the addend is the result.
        [(a, 600, always), (b, 600, always), (c, 1200, tiny_addend), (nearest, 1200, tiny_addend)].map(
            |(term, scale, counts)| {
                let (kept, scale) = (self.select(counts, term, zero), self.word(scale));
                let scaled = self.alu(Ldexp, [kept, scale]);
                self.select(tiny_product, scaled, term)
            },
        )
    }

    /// The rounded sum and what the rounding lost.
    fn two_sum(&mut self, a: Value, b: Value) -> (Value, Value) {
        let sum = self.alu(FAdd, [a, b]);
        let b_part = self.alu(FSub, [sum, a]);
        let a_part = self.alu(FSub, [sum, b_part]);
        let lost = [[a, a_part], [b, b_part]].map(|operands| self.alu(FSub, operands));
        (sum, self.alu(FAdd, lost))
    }

    /// Rounds to `kind` the number `nearest + error`, where both are doubles and only the sign of `error` counts.
    pub fn round_directed(&mut self, kind: FloatKind, nearest: Value, error: Value, rounding: Rounding) -> Scalar {
        let rounded = self.round_to(kind, nearest).low();
        let (back, zero) = (self.as_double(kind, rounded), self.long(0));
        let (missing, same) = (self.alu(FSub, [nearest, back]), self.alu(FEq, [nearest, back]));
        let missing = self.select(same, error, missing);
        let (too_low, too_high) = (self.alu(FLt, [zero, missing]), self.alu(FLt, [missing, zero]));
        let (magnitude, never) = (self.magnitude(kind, rounded), self.word(0));
        let negative = self.alu(Ne, [magnitude, rounded]);
        // The next bit pattern is further from zero, whatever the sign.
        let (grows, shrinks) = match rounding {
            Rounding::TowardZero => (never, self.select(negative, too_low, too_high)),
            Rounding::Upward => (self.select(negative, never, too_low), self.select(negative, too_low, never)),
            Rounding::Downward => (self.select(negative, too_high, never), self.select(negative, never, too_high)),
        };
        let [grows, shrinks] = [grows, shrinks].map(|step| self.at_width(step, Width::holding(kind.bits())));
        let grown = self.alu(Add, [rounded, grows]);
        let result = self.alu(Sub, [grown, shrinks]);
        Scalar::new(kind.bits(), self.with(And, result, low_bits(kind.bits())))
    }
}
