//! The intrinsics that LLVM has for every target.

use std::f64::consts::{LN_2, LOG2_10, LOG2_E, LOG10_2, TAU};

use wavetank_core::alu::AluOp::{self, *};
use wavetank_core::kernel::{Instruction, Special, TrapCause, Width};

use super::Call;
use crate::ir::{self, FloatKind, IntPredicate, Operand, Type};
use crate::lower::expand::{Rounding, Scalar};
use crate::lower::graph::{Graph, Kind};
use crate::lower::translate::{Result, Scalars, Translator};

/// The operation behind an intrinsic whose operands and result have one float type.
fn float_op(name: &str) -> Option<AluOp> {
    Some(match name {
        "sqrt" => FSqrt,
        "floor" => Floor,
        "ceil" => Ceil,
        "trunc" => Trunc,
        "round" => Round,
        "rint" | "nearbyint" | "roundeven" => RoundEven,
        "minnum" | "minimumnum" | "fmin" => FMin,
        "maxnum" | "maximumnum" | "fmax" => FMax,
        "minimum" | "fminimum" => FMinimum,
        "maximum" | "fmaximum" => FMaximum,
        "pow" => Pow,
        "fma" | "fmuladd" => FMulAdd,
        "fadd" => FAdd,
        "fsub" => FSub,
        "fmul" => FMul,
        "fdiv" => FDiv,
        _ => return None,
    })
}

/// The operation behind an intrinsic that combines two integers of one type, and whether they are signed.
fn integer_op(name: &str) -> Option<(AluOp, bool)> {
    let op = match name {
        "umin" => UMin,
        "umax" => UMax,
        "smin" => SMin,
        "smax" => SMax,
        "add" | "uadd" | "sadd" => Add,
        "usub" | "ssub" => Sub,
        "mul" | "umul" | "smul" => Mul,
        "ushl" | "sshl" => Shl,
        "and" => And,
        "or" => Or,
        "xor" => Xor,
        _ => return None,
    };
    Some((op, name.starts_with('s')))
}

/// The rounding that a constrained intrinsic's metadata names, or else `dynamic`.
fn rounding(arguments: &[Operand], dynamic: Option<Rounding>) -> Result<Option<Rounding>> {
    let name = arguments.iter().find_map(|argument| match &argument.value {
        ir::Value::Metadata(text) => text.strip_prefix("round."),
        _ => None,
    });
    match name {
        None | Some("tonearest") => Ok(None),
        Some("dynamic") => Ok(dynamic),
        Some("towardzero") => Ok(Some(Rounding::TowardZero)),
        Some("upward") => Ok(Some(Rounding::Upward)),
        Some("downward") => Ok(Some(Rounding::Downward)),
        Some(other) => Err(format!("the rounding mode `{}` is not supported", other.escape_debug())),
    }
}

/// The fields of a struct of two results, from a pair for each element.
fn transposed(pairs: Vec<(Scalar, Scalar)>) -> Scalars {
    let (first, second): (Scalars, Scalars) = pairs.into_iter().unzip();
    [first, second].concat()
}

impl Translator<'_> {
    pub(super) fn generic(&mut self, call: Call<'_>) -> Result<Option<Scalars>> {
        let Call { name, arguments, instruction } = call;
        Ok(Some(match (name, arguments) {
            ("assume" | "donothing" | "sideeffect" | "prefetch" | "fake.use" | "var.annotation", _)
            | ("lifetime.start" | "lifetime.end" | "invariant.start" | "invariant.end", _)
            | ("experimental.noalias.scope.decl" | "is.constant" | "debugtrap", _) => {
                self.values.zero(instruction.ty)?
            }
            ("expect" | "expect.with.probability" | "ssa.copy" | "annotation" | "ptr.annotation", [a, ..])
            | ("launder.invariant.group" | "strip.invariant.group" | "arithmetic.fence", [a, ..]) => {
                self.values.operand(a)?
            }
            ("canonicalize", [a]) => {
                let (kind, elements) = (self.values.float_kind(a.ty)?, self.values.operand(a)?);
                elements.iter().map(|a| Scalar::new(kind.bits(), self.graph().canonical(kind, a.low()))).collect()
            }
            ("objectsize", [_, least, ..]) => {
                let bits = self.module.types.scalar_bits(instruction.ty).unwrap_or(64);
                let ones = if self.values.immediate(least)? == 0 { bits } else { 0 };
                vec![self.graph().ones(bits, ones)]
            }
            ("trap" | "ubsantrap", _) => self.stop(Instruction::Trap { cause: TrapCause::Trap }),
            ("readcyclecounter" | "readsteadycounter", []) => vec![Scalar::long(self.graph().special(Special::Clock))],
            ("stacksave", []) => {
                let top = self.graph().special(Special::StackTop);
                self.private_pointer(top, instruction.ty)?
            }
            ("stackrestore", [top]) => {
                let top = self.values.value(top)?;
                let top = self.graph().at_width(top, Width::Word);
                self.graph().effect(Kind::ResizeStack, &[top], &[]);
                Vec::new()
            }
            ("memcpy" | "memcpy.inline" | "memmove" | "memset" | "memset.inline", [to, source, bytes, _]) => {
                self.transfer([to, source, bytes], name == "memmove", instruction)?
            }
            ("ptrmask", [a, mask]) => self.values.each([a, mask], |graph, [a, mask]| {
                let mask = graph.resize(mask, a.bits, false);
                graph.bitwise(And, a, &mask)
            })?,
            ("experimental.cttz.elts", [vector, _]) => {
                let (elements, widths) = (self.values.operand(vector)?, self.values.widths(instruction.ty)?);
                let graph = self.graph();
                let first =
                    elements.iter().enumerate().rfold(graph.word(elements.len() as u32), |later, (place, element)| {
                        let (zero, place) = (graph.constant(element.bits, &[]), graph.word(place as u32));
                        let is_set = graph.compare(IntPredicate::Ne, element, &zero);
                        graph.select(is_set, place, later)
                    });
                graph.regroup(&[Scalar::word(first)], &widths)
            }
            (_, [.., vector]) if let Some(op) = name.strip_prefix("vector.reduce.") => {
                return self.reduction(op, vector, arguments);
            }
            (_, [a, ..]) => match *self.values.element(a.ty) {
                Type::Int(_) => return self.integer_intrinsic(call),
                Type::Float(kind) => return self.float_intrinsic(call, kind),
                _ => return Ok(None),
            },
            _ => return Ok(None),
        }))
    }

    fn integer_intrinsic(&mut self, Call { name, arguments, instruction }: Call<'_>) -> Result<Option<Scalars>> {
        let values = &mut self.values;
        let (stem, suffix) = name.split_once('.').unwrap_or((name, ""));
        match (name, arguments) {
            ("abs", [a, _]) => values.each([a], |graph, [a]| {
                let zero = graph.constant(a.bits, &[]);
                let negated = graph.sum(Sub, &zero, a);
                graph.extreme(UMin, a, &negated)
            }),
            ("ctpop", [a]) => values.each([a], |graph, [a]| graph.count(CountOnes, a)),
            ("ctlz", [a, _]) => values.each([a], |graph, [a]| graph.count(LeadingZeros, a)),
            ("cttz", [a, _]) => values.each([a], |graph, [a]| graph.count(TrailingZeros, a)),
            ("bitreverse", [a]) => values.each([a], |graph, [a]| graph.reverse(ReverseBits, a)),
            ("bswap", [a]) => values.each([a], |graph, [a]| graph.reverse(SwapBytes, a)),
            ("fshl" | "fshr", [a, b, by]) if a.ty == b.ty && a.ty == by.ty => {
                let op = if name == "fshl" { FunnelLeft } else { FunnelRight };
                values.each([a, b, by], |graph, [a, b, by]| graph.funnel(op, a, b, by))
            }
            ("scmp" | "ucmp", [a, b]) if a.ty == b.ty => {
                let less = if name == "scmp" { IntPredicate::Slt } else { IntPredicate::Ult };
                let bits = values.widths(instruction.ty)?.first().copied().unwrap_or(2);
                values.each([a, b], |graph, [a, b]| {
                    let [above, below] = [graph.compare(less, b, a), graph.compare(less, a, b)];
                    let order = Scalar::word(graph.alu(Sub, [above, below]));
                    graph.resize(&order, bits, true)
                })
            }
            (_, [a, b]) if a.ty == b.ty => match (integer_op(stem), suffix) {
                (Some((op @ (UMin | UMax | SMin | SMax), _)), "") => {
                    values.each([a, b], |graph, [a, b]| graph.extreme(op, a, b))
                }
                (Some((op @ (Add | Sub | Shl), signed)), "sat") => {
                    values.each([a, b], |graph, [a, b]| graph.saturating(op, signed, a, b))
                }
                (Some((op @ (Add | Sub | Mul), signed)), "with.overflow") => {
                    let pairs = values.each([a, b], |graph, [a, b]| graph.overflowing(op, signed, a, b))?;
                    Ok(transposed(pairs.into_iter().map(|(result, flag)| (result, Scalar::bool(flag))).collect()))
                }
                _ => return Ok(None),
            },
            _ => return Ok(None),
        }
        .map(Some)
    }

    fn float_intrinsic(
        &mut self,
        Call { name, arguments, instruction }: Call<'_>,
        kind: FloatKind,
    ) -> Result<Option<Scalars>> {
        let name = name.strip_prefix("experimental.constrained.").unwrap_or(name);
        let rounding = rounding(arguments, self.rounding[usize::from(kind != FloatKind::Float)])?;
        let operands: Vec<_> =
            arguments.iter().filter(|argument| !matches!(argument.value, ir::Value::Metadata(_))).collect();
        let (values, bits) = (&mut self.values, kind.bits());
        let result_bits = values.widths(instruction.ty)?.last().copied().unwrap_or(1);
        let alike = operands.iter().all(|operand| operand.ty == operands[0].ty);
        let arity = |op: AluOp| op.signature(Width::Word).operands.len();
        match (name, &operands[..], rounding) {
            ("fptrunc" | "fptrunc.round", &[a], _) => {
                let to = values.float_kind(instruction.ty)?;
                values.each([a], |graph, [a]| {
                    let (exact, no_error) = (graph.as_double(kind, a.low()), graph.long(0));
                    match rounding {
                        Some(rounding) => graph.round_directed(to, exact, no_error, rounding),
                        None => graph.round_to(to, exact),
                    }
                })
            }
            (_, &[a, ..], _) if let Some(op) = float_op(name).filter(|&op| alike && arity(op) == operands.len()) => {
                if rounding.is_some() && !matches!(op, FAdd | FSub | FMul | FMulAdd) {
                    return Err(format!("`{name}` with a directed rounding is not supported"));
                }
                let [b, c] = [1, 2].map(|place| operands.get(place).copied().unwrap_or(a));
                values.each([a, b, c], |graph, operands| match rounding {
                    Some(rounding) => directed(graph, op, kind, operands, rounding),
                    None => graph.arithmetic(op, kind, &operands.map(Scalar::clone)[..arity(op)]),
                })
            }
            (_, _, Some(_)) => return Ok(None),
            ("fabs", &[a], _) => values.each([a], |graph, [a]| Scalar::new(bits, graph.magnitude(kind, a.low()))),
            ("copysign", &[a, b], _) if alike => {
                values.each([a, b], |graph, [a, b]| Scalar::new(bits, graph.copy_sign(kind, a.low(), b.low())))
            }
            ("is.fpclass", &[a, classes], _) => values.each([a, classes], |graph, [a, classes]| {
                Scalar::bool(graph.is_in_classes(kind, a.low(), classes.low()))
            }),
            ("ldexp", &[a, exponent], _) => {
                values.each([a, exponent], |graph, [a, exponent]| graph.scale(kind, a, exponent))
            }
            ("powi", &[a, exponent], _) => values.each([a, exponent], |graph, [a, exponent]| {
                let operands =
                    [graph.as_double(kind, a.low()), graph.integer_to_float(FloatKind::Double, exponent, true).low()];
                let power = graph.alu(Pow, operands);
                graph.round_to(kind, power)
            }),
            ("frexp", &[a], _) => values.each([a], |graph, [a]| graph.split(kind, a, result_bits)).map(transposed),
            ("modf", &[a], _) => values.each([a], |graph, [a]| fraction_and_whole(graph, kind, a)).map(transposed),
            ("fptosi.sat" | "fptoui.sat", &[a], _) => values.each([a], |graph, [a]| {
                graph.float_to_integer_saturating(kind, a.low(), result_bits, name == "fptosi.sat")
            }),
            ("lround" | "llround" | "lrint" | "llrint", &[a], _) => values.each([a], |graph, [a]| {
                let whole = graph.arithmetic(
                    if name.ends_with("round") { Round } else { RoundEven },
                    kind,
                    std::slice::from_ref(a),
                );
                graph.float_to_integer(kind, whole.low(), result_bits, true)
            }),
            // The back end has no double-precision forms of these.
            (_, &[a], _) if kind != FloatKind::Double => {
                let (op, constants): (_, &[f64]) = match name {
                    "exp" => (Exp2Scaled, &[LOG2_E]),
                    "exp2" => (Exp2Scaled, &[1.0]),
                    "exp10" => (Exp2Scaled, &[LOG2_10]),
                    "log" => (Log2Scaled, &[LN_2]),
                    "log2" => (Log2Scaled, &[1.0]),
                    "log10" => (Log2Scaled, &[LOG10_2]),
                    "sin" => (SinTurns, &[1.0 / TAU, 0.0]),
                    "cos" => (SinTurns, &[1.0 / TAU, 0.25]),
                    _ => return Ok(None),
                };
                values.each([a], |graph, [a]| graph.transcendental(op, kind, a, constants))
            }
            _ => return Ok(None),
        }
        .map(Some)
    }

    /// `llvm.vector.reduce`, whose `arguments` are the vector, perhaps after a value to start from.
    fn reduction(&mut self, name: &str, vector: &Operand, arguments: &[Operand]) -> Result<Option<Scalars>> {
        let elements =
            arguments.iter().map(|argument| self.values.operand(argument)).collect::<Result<Vec<_>>>()?.concat();
        if elements.iter().any(|element| element.bits != elements[0].bits) {
            return Ok(None);
        }
        let (kind, graph, elements) = (self.values.float_kind(vector.ty), self.graph(), elements.into_iter());
        let total = match (kind, float_op(name), integer_op(name)) {
            (Ok(kind), Some(op), _) if name.starts_with('f') => {
                elements.reduce(|a, b| graph.arithmetic(op, kind, &[a, b]))
            }
            (Err(_), _, Some((op, _))) => elements.reduce(|a, b| match op {
                Add => graph.sum(op, &a, &b),
                Mul => graph.product(&a, &b),
                And | Or | Xor => graph.bitwise(op, &a, &b),
                _ => graph.extreme(op, &a, &b),
            }),
            _ => None,
        };
        Ok(total.map(|total| vec![total]))
    }
}

/// `FAdd`, `FSub`, `FMul` or `FMulAdd` as a fused sum.
fn directed(graph: &mut Graph, op: AluOp, kind: FloatKind, operands: [&Scalar; 3], rounding: Rounding) -> Scalar {
    let [a, b, c] = operands.map(|operand| graph.as_double(kind, operand.low()));
    let no_addend = if rounding == Rounding::Downward { 0.0 } else { -0.0 };
    let [plus, minus, no_addend] = [1.0, -1.0, no_addend].map(|value| graph.real(Width::Long, value));
    let operands = match op {
        FAdd => [b, plus, a],
        FSub => [b, minus, a],
        FMul => [a, b, no_addend],
        _ => [a, b, c],
    };
    graph.fused_directed(kind, operands, rounding)
}

fn fraction_and_whole(graph: &mut Graph, kind: FloatKind, a: &Scalar) -> (Scalar, Scalar) {
    let (whole, zero) = (graph.arithmetic(Trunc, kind, std::slice::from_ref(a)), graph.constant(a.bits, &[]));
    let difference = graph.arithmetic(FSub, kind, &[a.clone(), whole.clone()]);
    let is_whole = graph.compare_floats(ir::FloatPredicate::Oeq, kind, a.low(), whole.low());
    let fraction = graph.choose(is_whole, &zero, &difference).low();
    (Scalar::new(a.bits, graph.copy_sign(kind, fraction, a.low())), whole)
}
