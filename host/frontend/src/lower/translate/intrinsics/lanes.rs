//! The `llvm.amdgcn` intrinsics in which lanes read each other. A fixed pattern becomes a table of source lanes.

use wavetank_core::alu::AluOp::*;
use wavetank_core::kernel::{CrossLaneOp, Width};

use super::Call;
use crate::ir::{self, FloatPredicate, IntPredicate, Operand, TypeId};
use crate::lower::expand::Scalar;
use crate::lower::graph::{Graph, Kind, Value};
use crate::lower::translate::{Result, Scalars, Translator};

/// In a table of source lanes, a lane that has none.
const NO_LANE: u8 = u8::MAX;
/// Lanes in a row of a DPP operation.
const ROW: u8 = 16;

impl Graph {
    fn cross_lane(&mut self, op: CrossLaneOp, operands: &[Value]) -> Value {
        self.push(Kind::CrossLane(op), if op == CrossLaneOp::Ballot { Width::Long } else { Width::Word }, operands)
    }

    pub(super) fn lane_id(&mut self) -> Value {
        self.lanes(|lane| lane)
    }

    /// For each lane, the `value` of lane `source(lane)`.
    pub(super) fn fetch(&mut self, value: Value, source: impl Fn(u8) -> u8) -> Value {
        let (from, zero, bits) = (self.lanes(source), self.word(0), self[value].width.bits());
        let words = self.words(&[Scalar::new(bits, value)]);
        let words: Scalars = words.into_iter().map(|word| Scalar::word(self.gather(word, from, zero))).collect();
        self.regroup(&words, &[bits])[0].low()
    }

    fn gather(&mut self, value: Value, from: Value, fallback: Value) -> Value {
        self.cross_lane(CrossLaneOp::Gather, &[value, from, fallback])
    }
}

/// The lane that `lane` reads under a `dpp_ctrl`; `None` if there is no such control.
fn dpp_source(control: u64, lane: u8) -> Option<u8> {
    let (row, column, amount) = (lane / ROW * ROW, lane % ROW, control as u8 % ROW);
    let in_row = |column: u8| if column < ROW { row + column } else { NO_LANE };
    Some(match control {
        0x000..=0x0ff => lane & !3 | (control >> (lane % 4 * 2)) as u8 & 3,
        0x101..=0x10f => in_row(column + amount),
        0x111..=0x11f => in_row(column.wrapping_sub(amount)),
        0x121..=0x12f => in_row(column.wrapping_sub(amount) % ROW),
        0x130 => lane + 1,
        0x134 => (lane + 1) % 64,
        0x138 => lane.wrapping_sub(1),
        0x13c => lane.wrapping_sub(1) % 64,
        0x140 => lane ^ (ROW - 1),
        0x141 => lane ^ (ROW / 2 - 1),
        0x142 => row.wrapping_sub(1),
        0x143 => (lane & 32).wrapping_sub(1),
        0x150..=0x15f => row + amount,
        0x160..=0x16f => lane ^ amount,
        _ => return None,
    })
}

/// The lane that `lane` reads under the pattern of a `ds_swizzle`.
fn swizzle_source(pattern: u64, lane: u8) -> u8 {
    let [mask, middle, top] = [0, 5, 10].map(|shift| (pattern >> shift) as u8 & 31);
    let within_half = match pattern as u16 {
        0xe000.. => lane.reverse_bits() >> 3 >> mask.count_ones() | lane & mask,
        0xc000.. => lane & mask | lane.wrapping_add(if top & 1 == 1 { middle.wrapping_neg() } else { middle }) & !mask,
        0x8000.. => lane & !3 | (pattern >> (lane % 4 * 2)) as u8 & 3,
        _ => (lane & mask | middle) ^ top,
    };
    lane & 32 | within_half & 31
}

impl Translator<'_> {
    pub(super) fn cross_lane(&mut self, Call { name, arguments, instruction }: Call<'_>) -> Result<Option<Scalars>> {
        let lanes = u64::from(self.options.wave_size.lanes());
        let zero = self.graph().word(0);
        Ok(Some(match (name, arguments) {
            ("ballot", [_]) | ("icmp" | "fcmp", [_, _, _]) => {
                let Some(condition) = self.vote(name, arguments)? else { return Ok(None) };
                let mask = Scalar::long(self.graph().cross_lane(CrossLaneOp::Ballot, &[condition]));
                let widths = self.values.widths(instruction.ty)?;
                self.graph().regroup(&[mask], &widths)
            }
            ("inverse.ballot", [mask]) => self.values.each([mask], |graph, [mask]| {
                let lane = graph.lane_id();
                let lowered = graph.shift(LShr, mask, lane);
                graph.resize(&lowered, 1, false)
            })?,
            ("mbcnt.lo" | "mbcnt.hi", [mask, base]) => self.values.each([mask, base], |graph, [mask, base]| {
                let first = if name == "mbcnt.lo" { 0 } else { 32 };
                let below = graph.lanes(|lane| lane.saturating_sub(first).min(32));
                let count = if graph.as_literal(mask.low()) == Some(u32::MAX.into()) {
                    below
                } else {
                    let one = graph.constant(64, &[1]);
                    let own = graph.shift(Shl, &one, below).low();
                    let own = graph.at_width(own, Width::Word);
                    let lower = graph.with(Sub, own, 1);
                    let counted = graph.alu(And, [mask.low(), lower]);
                    graph.alu(CountOnes, [counted])
                };
                Scalar::word(graph.alu(Add, [count, base.low()]))
            })?,
            ("readfirstlane", [a]) => {
                self.by_word(a, a, |graph, a, _| graph.cross_lane(CrossLaneOp::ReadFirst, &[a]))?
            }
            ("readlane", [a, lane]) => {
                let lane = self.lane_number(lane, 0, lanes)?;
                self.by_word(a, a, |graph, a, _| graph.cross_lane(CrossLaneOp::ReadLane, &[a, lane]))?
            }
            ("writelane", [new, lane, old]) => {
                let operands = [self.graph().lane_id(), self.lane_number(lane, 0, lanes)?];
                let here = self.graph().alu(Eq, operands);
                self.by_word(new, old, |graph, new, old| graph.select(here, new, old))?
            }
            ("ds.bpermute", [lane, a]) | ("wave.shuffle", [a, lane]) => {
                let from = self.lane_number(lane, if name == "ds.bpermute" { 2 } else { 0 }, lanes)?;
                self.by_word(a, a, |graph, a, _| graph.gather(a, from, zero))?
            }
            ("ds.permute", [lane, a]) => {
                let to = self.lane_number(lane, 2, lanes)?;
                self.by_word(a, a, |graph, a, _| graph.cross_lane(CrossLaneOp::Scatter, &[a, to]))?
            }
            ("ds.swizzle" | "mov.dpp8", [a, pattern]) => {
                let pattern = self.values.immediate(pattern)?;
                let of_eight = |lane: u8| lane & !7 | (pattern >> (lane % 8 * 3)) as u8 & 7;
                let from = self
                    .graph()
                    .lanes(|lane| if name == "mov.dpp8" { of_eight(lane) } else { swizzle_source(pattern, lane) });
                self.by_word(a, a, |graph, a, _| graph.gather(a, from, zero))?
            }
            ("update.dpp", [old, a, controls @ ..]) | ("mov.dpp", [old @ a, controls @ ..]) => {
                return self.dpp(old, a, controls);
            }
            ("permlane16" | "permlanex16", [old, a, low, high, _, zero_if_absent]) => {
                let (selectors, zeroes) =
                    ([self.values.value(low)?, self.values.value(high)?], self.values.immediate(zero_if_absent)?);
                let graph = self.graph();
                let (selectors, shift) = (graph.alu(Pair, selectors), graph.lanes(|lane| lane % ROW * 4));
                let selected = graph.shift(LShr, &Scalar::long(selectors), shift);
                let column = graph.resize(&selected, 4, false).low();
                let row = graph.lanes(|lane| ((lane / ROW) ^ u8::from(name == "permlanex16")) * ROW);
                let from = graph.alu(Or, [row, column]);
                self.by_word(a, old, |graph, a, old| graph.gather(a, from, if zeroes == 1 { zero } else { old }))?
            }
            ("permlane64", [a]) => {
                let from = self.graph().lanes(|lane| lane ^ 32);
                self.by_word(a, a, |graph, a, own| graph.gather(a, from, own))?
            }
            // The odd rows or upper half of the first operand change places with the others of the second.
            ("permlane16.swap" | "permlane32.swap", [first, second, _, _]) => {
                let distance = if name == "permlane16.swap" { ROW } else { 2 * ROW };
                let mut swapped = Vec::new();
                for (own, other, side) in [(first, second, distance), (second, first, 0)] {
                    let from =
                        self.graph().lanes(|lane| if lane & distance == side { lane ^ distance } else { NO_LANE });
                    swapped.extend(self.by_word(other, own, |graph, other, own| graph.gather(other, from, own))?);
                }
                swapped
            }
            _ => return Ok(None),
        }))
    }

    /// What each lane puts into a ballot.
    fn vote(&mut self, name: &str, arguments: &[Operand]) -> Result<Option<Value>> {
        use {FloatPredicate as F, IntPredicate as I};
        const FLOAT: [F; 16] = [
            F::False,
            F::Oeq,
            F::Ogt,
            F::Oge,
            F::Olt,
            F::Ole,
            F::One,
            F::Ord,
            F::Uno,
            F::Ueq,
            F::Ugt,
            F::Uge,
            F::Ult,
            F::Ule,
            F::Une,
            F::True,
        ];
        const INTEGER: [I; 10] = [I::Eq, I::Ne, I::Ugt, I::Uge, I::Ult, I::Ule, I::Sgt, I::Sge, I::Slt, I::Sle];
        const FIRST_INTEGER: usize = 32;
        let [a, b, predicate] = arguments else { return self.values.value(&arguments[0]).map(Some) };
        let (x, y, predicate) =
            (self.values.scalar(a)?, self.values.scalar(b)?, self.values.immediate(predicate)? as usize);
        Ok(match (name, FLOAT.get(predicate), INTEGER.get(predicate.wrapping_sub(FIRST_INTEGER))) {
            ("icmp", _, Some(&predicate)) if a.ty == b.ty => Some(self.graph().compare(predicate, &x, &y)),
            ("fcmp", Some(&predicate), _) => {
                let kind = self.values.float_kind(a.ty)?;
                Some(self.graph().compare_floats(predicate, kind, x.low(), y.low()))
            }
            _ => None,
        })
    }

    /// `llvm.read_register`, by which older device libraries ask which lanes are active.
    pub(super) fn execution_mask(&mut self, arguments: &[Operand], ty: TypeId) -> Result<Option<Scalars>> {
        let [Operand { value: ir::Value::Metadata(register), .. }] = arguments else { return Ok(None) };
        let all = self.graph().word(1);
        let mask = self.graph().cross_lane(CrossLaneOp::Ballot, &[all]);
        let part = match &**register {
            "exec" | "exec_lo" => Scalar::long(mask),
            "exec_hi" => Scalar::word(self.graph().alu(High, [mask])),
            other => return Err(format!("reading the register `{}` is not supported", other.escape_debug())),
        };
        let widths = self.values.widths(ty)?;
        Ok(Some(self.graph().regroup(&[part], &widths)))
    }

    fn dpp(&mut self, old: &Operand, a: &Operand, controls: &[Operand]) -> Result<Option<Scalars>> {
        let controls = controls.iter().map(|control| self.values.immediate(control)).collect::<Result<Vec<_>>>()?;
        let [control, rows, banks, zero_if_absent] = controls[..] else { return Ok(None) };
        dpp_source(control, 0).ok_or(format!("{control:#x} is not a DPP control"))?;
        let is_written = |lane: u8| rows >> (lane / ROW) & banks >> (lane / 4 % 4) & 1 == 1;
        let graph = self.graph();
        let from = graph.lanes(|lane| dpp_source(control, lane).filter(|_| is_written(lane)).unwrap_or(NO_LANE));
        let (zero, written) = (graph.word(0), graph.lanes(|lane| is_written(lane).into()));
        let zeroed = if zero_if_absent == 0 {
            zero
        } else if (0..64).all(is_written) {
            graph.word(1)
        } else {
            written
        };
        let moved = self.by_word(a, old, |graph, a, old| {
            let fallback = graph.select(zeroed, zero, old);
            graph.gather(a, from, fallback)
        });
        moved.map(Some)
    }

    /// The lane that `operand >> shift` names.
    fn lane_number(&mut self, operand: &Operand, shift: u64, lanes: u64) -> Result<Value> {
        let value = self.values.value(operand)?;
        let shifted = self.graph().with(LShr, value, shift);
        Ok(self.graph().with(And, shifted, lanes - 1))
    }

    /// Applies `op` to the words of two values of any one type.
    fn by_word(&mut self, a: &Operand, b: &Operand, op: impl Fn(&mut Graph, Value, Value) -> Value) -> Result<Scalars> {
        let (widths, operands) = (self.values.widths(a.ty)?, [self.values.operand(a)?, self.values.operand(b)?]);
        let graph = self.graph();
        let [a, b] = operands.map(|scalars| graph.words(&scalars));
        let words: Scalars = a.into_iter().zip(b).map(|(a, b)| Scalar::word(op(graph, a, b))).collect();
        Ok(graph.regroup(&words, &widths))
    }
}
