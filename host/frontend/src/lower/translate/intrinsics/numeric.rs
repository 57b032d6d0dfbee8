//! The `llvm.amdgcn` intrinsics that stand for one arithmetic instruction.

use wavetank_core::alu::AluOp::*;
use wavetank_core::kernel::Width;

use super::Call;
use crate::ir::{FloatKind, Operand, Type};
use crate::lower::expand::{Rounding, Scalar};
use crate::lower::graph::{Graph, Value};
use crate::lower::translate::{Result, Scalars, Translator};

impl Translator<'_> {
    pub(super) fn numeric(&mut self, call: Call<'_>) -> Result<Option<Scalars>> {
        let Some(first) = call.arguments.first() else { return Ok(None) };
        let kind = match *self.values.element(first.ty) {
            Type::Float(kind) => Some(kind),
            Type::Int(_) => None,
            _ => return Ok(None),
        };
        let operands = call
            .arguments
            .iter()
            .map(|argument: &Operand| self.values.operand(argument))
            .collect::<Result<Vec<_>>>()?;
        let (operands, widths) = (operands.concat(), self.values.widths(call.instruction.ty)?);
        let (graph, bits) = (self.graph(), widths.iter().sum());
        let result = match kind {
            Some(kind) => float(graph, call.name, kind, &operands, bits),
            None => integer(graph, call.name, &operands, bits),
        };
        Ok(result.filter(|result| result.bits == bits).map(|result| graph.regroup(&[result], &widths)))
    }
}

/// `operands` are the scalars of all arguments, and `bits` is the size of the result.
fn float(graph: &mut Graph, name: &str, kind: FloatKind, operands: &[Scalar], bits: u32) -> Option<Scalar> {
    let real = |graph: &mut Graph, value: f64| {
        let double = graph.real(Width::Long, value);
        graph.round_to(kind, double)
    };
    let apply = |graph: &mut Graph, op, operands: &[&Scalar]| {
        graph.arithmetic(op, kind, &operands.iter().copied().cloned().collect::<Scalars>())
    };
    Some(match (name, operands) {
        ("sqrt", [a]) => apply(graph, FSqrt, &[a]),
        ("rcp" | "rsq", [a]) => {
            let (wide, one) = (graph.widen(kind, a.low()), graph.real(Width::holding(kind.bits()), 1.0));
            let divisor = if name == "rsq" { graph.alu(FSqrt, [wide]) } else { wide };
            let reciprocal = graph.alu(FDiv, [one, divisor]);
            graph.round_to(kind, reciprocal)
        }
        ("fdiv.fast", [a, b]) => apply(graph, FDiv, &[a, b]),
        ("exp2", [a]) => graph.transcendental(Exp2Scaled, kind, a, &[1.0]),
        ("log", [a]) => graph.transcendental(Log2Scaled, kind, a, &[1.0]),
        ("sin", [a]) => graph.transcendental(SinTurns, kind, a, &[1.0, 0.0]),
        ("cos", [a]) => graph.transcendental(SinTurns, kind, a, &[1.0, 0.25]),
        ("fract", [a]) => {
            let (whole, one) = (apply(graph, Floor, &[a]), real(graph, 1.0));
            let fraction = apply(graph, FSub, &[a, &whole]).low();
            // The fraction of a tiny negative number rounds up to 1.
            let (is_one, below_one) = (graph.alu(Eq, [fraction, one.low()]), graph.with(Sub, one.low(), 1));
            Scalar::new(a.bits, graph.select(is_one, below_one, fraction))
        }
        ("frexp.mant", [a]) => graph.split(kind, a, 32).0,
        ("frexp.exp", [a]) => graph.split(kind, a, bits.max(1)).1,
        ("ldexp", [a, exponent]) => graph.scale(kind, a, exponent),
        ("class", [a, classes]) => Scalar::bool(graph.is_in_classes(kind, a.low(), classes.low())),
        ("trig.preop", [a, segment]) => Scalar::long(graph.alu(TrigPreop, [a.low(), segment.low()])),
        ("fmed3", [a, b, c]) => {
            let (low, high) = (apply(graph, FMin, &[a, b]), apply(graph, FMax, &[a, b]));
            let (middle, least) = (apply(graph, FMin, &[&high, c]), apply(graph, FMin, &[&low, c]));
            let median = apply(graph, FMax, &[&low, &middle]);
            let [a, b, c] = [a, b, c].map(|operand| graph.widen(kind, operand.low()));
            let unordered = [[a, b], [c, c]].map(|pair| graph.alu(FUnordered, pair));
            let any_nan = graph.alu(Or, unordered);
            graph.choose(any_nan, &least, &median)
        }
        ("cvt.pkrtz", [a, b]) => {
            let halves = [a, b].map(|operand| {
                let (exact, no_error) = (graph.as_double(kind, operand.low()), graph.long(0));
                graph.round_directed(FloatKind::Half, exact, no_error, Rounding::TowardZero)
            });
            graph.regroup(&halves, &[32]).remove(0)
        }
        ("cvt.pk.u8", [a, place, old]) => {
            let whole = apply(graph, RoundEven, &[a]).low();
            let (byte, place) =
                (graph.float_to_integer_saturating(kind, whole, 8, false).low(), graph.with(Shl, place.low(), 3));
            let (lowered, all) = (graph.alu(LShr, [old.low(), place]), graph.word(0xff));
            let changed = graph.alu(Xor, [lowered, byte]);
            let changed = graph.alu(And, [changed, all]);
            let changed = graph.alu(Shl, [changed, place]);
            Scalar::word(graph.alu(Xor, [old.low(), changed]))
        }
        ("fdot2", [a0, a1, b0, b1, addend, clamp]) if addend.bits == 32 && kind.bits() == 16 => {
            let start = graph.as_double(FloatKind::Float, addend.low());
            let sum = [[a0, b0], [a1, b1]].into_iter().fold(start, |sum, pair| {
                let [a, b] = pair.map(|operand| graph.as_double(kind, operand.low()));
                graph.alu(FMulAdd, [a, b, sum])
            });
            let sum = graph.round_to(FloatKind::Float, sum).low();
            let clamped = [(FMax, 0.0), (FMin, 1.0)].into_iter().fold(sum, |value, (op, bound)| {
                let bound = graph.real(Width::Word, bound);
                graph.alu(op, [value, bound])
            });
            Scalar::word(graph.select(clamp.low(), clamped, sum))
        }
        _ => return None,
    })
}

/// The elements of `bits` bits that `packed` holds, each extended to `to` bits.
fn unpack(graph: &mut Graph, packed: &[Scalar], bits: u32, to: u32, signed: bool) -> Scalars {
    let count = packed.iter().map(|scalar| scalar.bits).sum::<u32>() / bits;
    let elements = graph.regroup(packed, &vec![bits; count as usize]);
    elements.iter().map(|element| graph.resize(element, to, signed)).collect()
}

/// The sum of the distances between the elements of `a` and `b`; if `masked`, only where `b`'s is not zero.
fn distance(graph: &mut Graph, a: &[Scalar], b: &[Scalar], masked: bool) -> Value {
    a.iter().zip(b).fold(graph.word(0), |sum, (a, b)| {
        let [high, low] = [UMax, UMin].map(|op| graph.alu(op, [a.low(), b.low()]));
        let difference = graph.alu(Sub, [high, low]);
        let (more, ignored) = (graph.alu(Add, [sum, difference]), graph.with(ULt, b.low(), masked.into()));
        if masked { graph.select(ignored, sum, more) } else { more }
    })
}

fn dot(
    graph: &mut Graph,
    bits: u32,
    sides: [(&[Scalar], bool); 2],
    addend: &Scalar,
    clamp: &Scalar,
    signed: bool,
) -> Scalar {
    // Only a clamped sum needs more than 32 bits.
    let wide = if graph.as_literal(clamp.low()) == Some(0) { 32 } else { 64 };
    let [a, b] = sides.map(|(packed, signed)| unpack(graph, packed, bits, wide, signed));
    let mut sum = a.iter().zip(&b).fold(graph.resize(addend, wide, signed), |sum, (a, b)| {
        let product = graph.product(a, b);
        graph.sum(Add, &sum, &product)
    });
    for (op, bound) in [SMax, SMin].into_iter().zip(graph.range(32, signed)).filter(|_| wide > 32) {
        let bound = graph.resize(&bound, wide, signed);
        sum = graph.extreme(op, &sum, &bound);
    }
    graph.resize(&sum, 32, false)
}

fn integer(graph: &mut Graph, name: &str, operands: &[Scalar], bits: u32) -> Option<Scalar> {
    let (one, signed) = (std::slice::from_ref, name.starts_with('s') || name.ends_with(".i24"));
    let element_bits = |name: &str| 32 / u32::from(name.as_bytes()[name.len() - 1] - b'0');
    Some(match (name, operands) {
        ("ubfe" | "sbfe", [a, offset, width]) if a.is_native() => {
            let [offset, width] = [offset, width].map(|operand| graph.with(And, operand.low(), (a.bits - 1).into()));
            let (op, zero) = (if signed { AShr } else { LShr }, graph.constant(a.bits, &[]));
            let (lowered, all) = (graph.shift(op, a, offset), graph.word(a.bits));
            let (spare, is_empty) = (graph.alu(Sub, [all, width]), graph.with(Eq, width, 0));
            let raised = graph.shift(Shl, &lowered, spare);
            let field = graph.shift(op, &raised, spare);
            graph.choose(is_empty, &zero, &field)
        }
        ("alignbyte" | "alignbit", [high, low, by]) => {
            let by = graph.with(Shl, by.low(), if name == "alignbyte" { 3 } else { 0 });
            Scalar::word(graph.alu(FunnelRight, [high.low(), low.low(), by]))
        }
        ("mul.u24" | "mul.i24" | "mulhi.u24" | "mulhi.i24", [a, b]) => {
            let [a, b] = [a, b].map(|operand| unpack(graph, one(operand), 24, 64, signed).into_iter().next());
            let product = graph.product(&a?, &b?);
            let product = graph.shift_by(LShr, &product, if name.starts_with("mulhi") { 32 } else { 0 });
            graph.resize(&product, bits.max(1), false)
        }
        ("lerp", [a, b, round_up]) => {
            let [a, b, round_up] = [a, b, round_up].map(|operand| unpack(graph, one(operand), 8, 32, false));
            let means = a.iter().zip(&b).zip(&round_up).map(|((a, b), round_up)| {
                let (sum, bit) = (graph.alu(Add, [a.low(), b.low()]), graph.with(And, round_up.low(), 1));
                let sum = graph.alu(Add, [sum, bit]);
                Scalar::new(8, graph.with(LShr, sum, 1))
            });
            let means: Scalars = means.collect();
            graph.regroup(&means, &[32]).remove(0)
        }
        ("sad.u8" | "sad.hi.u8" | "sad.u16" | "msad.u8", [a, b, addend]) => {
            let [a, b] =
                [a, b].map(|operand| unpack(graph, one(operand), if name == "sad.u16" { 16 } else { 8 }, 32, false));
            let sum = distance(graph, &a, &b, name == "msad.u8");
            let sum = graph.with(Shl, sum, if name == "sad.hi.u8" { 16 } else { 0 });
            Scalar::word(graph.alu(Add, [sum, addend.low()]))
        }
        ("qsad.pk.u16.u8" | "mqsad.pk.u16.u8", [a, b, addends]) if a.bits == 64 => {
            let [a, b] = [a, b].map(|operand| unpack(graph, one(operand), 8, 32, false));
            let addends = graph.regroup(one(addends), &[16; 4]);
            let sums = a.windows(4).zip(&addends).map(|(window, addend)| {
                let sum = Scalar::new(16, distance(graph, window, &b, name.starts_with('m')));
                graph.sum(Add, &sum, addend)
            });
            let sums: Scalars = sums.collect();
            graph.regroup(&sums, &[64]).remove(0)
        }
        ("sdot2" | "udot2" | "sdot4" | "udot4" | "sdot8" | "udot8", [sides @ .., addend, clamp]) => {
            let (a, b) = sides.split_at(sides.len() / 2);
            dot(graph, element_bits(name), [(a, signed), (b, signed)], addend, clamp, signed)
        }
        ("sudot4" | "sudot8", [a_signed, a, b_signed, b, addend, clamp]) => {
            let [a_signed, b_signed] = [a_signed, b_signed].map(|flag| graph.as_literal(flag.low()));
            dot(graph, element_bits(name), [(one(a), a_signed? == 1), (one(b), b_signed? == 1)], addend, clamp, true)
        }
        ("perm", [high, low, selectors]) => {
            let bytes = graph.alu(Pair, [low.low(), high.low()]);
            let selectors = unpack(graph, one(selectors), 8, 32, false);
            let picked: Scalars = selectors.iter().map(|selector| pick_byte(graph, bytes, selector.low())).collect();
            graph.regroup(&picked, &[32]).remove(0)
        }
        _ => return None,
    })
}

/// One byte of `v_perm_b32`: a byte of `bytes`, the sign of an odd one of them, 0 or 255.
fn pick_byte(graph: &mut Graph, bytes: Value, selector: Value) -> Scalar {
    if let Some(known @ 0..8) = graph.as_literal(selector) {
        return graph.regroup(&[Scalar::long(bytes)], &[8; 8]).swap_remove(known as usize);
    }
    let mut field = |scale, offset, bits| {
        let position = graph.with(Mul, selector, scale);
        let position = graph.with(Add, position, offset);
        let lowered = graph.shift(LShr, &Scalar::long(bytes), position);
        let field = graph.resize(&lowered, bits, false);
        graph.resize(&field, 8, true)
    };
    let (byte, sign) = (field(8, 0, 8), field(16, 15, 1));
    let choices = [(13, graph.constant(8, &[0])), (12, sign), (8, byte)];
    choices.into_iter().fold(graph.ones(8, 8), |otherwise, (below, then)| {
        let applies = graph.with(ULt, selector, below);
        graph.choose(applies, &then, &otherwise)
    })
}
