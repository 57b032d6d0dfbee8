//! The operations that only compute: instructions without effects, and constant expressions.

use std::ops::Range;

use wavetank_core::alu::AluOp::*;
use wavetank_core::memory::layout;

use super::{Evaluator, Result, Scalars};
use crate::ir::{AddressSpace, BinaryOp, CastOp, Op, Operand, Type, TypeId};
use crate::lower::expand::Scalar;
use crate::lower::graph::{Graph, Value};

/// The null pointer of the segments in which 0 is a valid address.
const SEGMENT_NULL: u32 = u32::MAX;

impl Evaluator<'_> {
    /// The result of `op`, which has type `ty`.
    pub fn compute(&mut self, op: &Op, ty: TypeId) -> Result<Scalars> {
        match op {
            Op::Binary(op, a, b) => self.binary(*op, a, b),
            Op::FNeg(a) => {
                let sign = self.float_kind(ty)?.sign();
                self.each([a], |graph, [a]| Scalar::new(a.bits, graph.with(Xor, a.low(), sign)))
            }
            Op::ICmp(predicate, a, b) => {
                self.each([a, b], |graph, [a, b]| Scalar::bool(graph.compare(*predicate, a, b)))
            }
            Op::FCmp(predicate, a, b) => {
                let kind = self.float_kind(a.ty)?;
                self.each([a, b], |graph, [a, b]| {
                    Scalar::bool(graph.compare_floats(*predicate, kind, a.low(), b.low()))
                })
            }
            Op::Cast(op, a) => self.cast(*op, a, ty),
            Op::Select { condition, then, otherwise } => {
                self.each([then, otherwise, condition], |graph, [a, b, condition]| graph.choose(condition.low(), a, b))
            }
            Op::Freeze(a) => self.operand(a),
            Op::ExtractElement { vector, index } => {
                let (mut elements, index) = (self.operand(vector)?, self.value(index)?);
                // Each bit of the index halves the candidates.
                for bit in (0..elements.len().next_power_of_two().ilog2()).map(|bit| 1 << bit) {
                    let masked = self.graph.with(And, index, bit);
                    let is_set = self.graph.with(Ne, masked, 0);
                    elements = elements
                        .chunks(2)
                        .map(|pair| self.graph.choose(is_set, &pair[pair.len() - 1], &pair[0]))
                        .collect();
                }
                Ok(elements)
            }
            Op::InsertElement { vector, element, index } => {
                let (mut elements, element, index) = (self.operand(vector)?, self.scalar(element)?, self.value(index)?);
                let known = self.graph.as_literal(index);
                for (place, old) in
                    (0..).zip(&mut elements).filter(|&(place, _)| known.is_none_or(|known| known == place))
                {
                    let here = self.graph.with(Eq, index, place);
                    *old = self.graph.choose(here, &element, old);
                }
                Ok(elements)
            }
            Op::ShuffleVector { first, second, mask } => {
                let both = [self.operand(first)?, self.operand(second)?].concat();
                let pick = |(zero, from): (Scalar, &Option<u32>)| {
                    from.and_then(|from| both.get(from as usize).cloned()).unwrap_or(zero)
                };
                Ok(self.zero(ty)?.into_iter().zip(mask).map(pick).collect())
            }
            Op::ExtractValue { aggregate, path } => {
                Ok(self.operand(aggregate)?.drain(self.member(aggregate.ty, path)?).collect())
            }
            Op::InsertValue { aggregate, element, path } => {
                let mut scalars = self.operand(aggregate)?;
                scalars.splice(self.member(ty, path)?, self.operand(element)?);
                Ok(scalars)
            }
            Op::GetElementPtr { source, base, indices } => self.element_address(*source, base, indices, ty),
            Op::Unsupported(name) => Err(format!("`{name}` is not supported")),
            _ => Err("this operation cannot be part of a constant".into()),
        }
    }

    /// Applies `op` element by element. An operand after the first may be a scalar, which serves every element.
    pub fn each<const N: usize, T>(
        &mut self,
        operands: [&Operand; N],
        mut op: impl FnMut(&mut Graph, [&Scalar; N]) -> T,
    ) -> Result<Vec<T>> {
        let operands = operands.iter().map(|operand| self.operand(operand)).collect::<Result<Vec<_>>>()?;
        let count = operands[0].len();
        if operands.iter().any(|operand| operand.len() != count && operand.len() != 1) {
            return Err("the operands have different lengths".into());
        }
        let elements =
            |place: usize| std::array::from_fn(|operand| &operands[operand][place % operands[operand].len()]);
        Ok((0..count).map(|place| op(&mut self.graph, elements(place))).collect())
    }

    fn binary(&mut self, op: BinaryOp, a: &Operand, b: &Operand) -> Result<Scalars> {
        use BinaryOp as B;
        let float = match op {
            B::FAdd => FAdd,
            B::FSub => FSub,
            B::FMul => FMul,
            B::FDiv => FDiv,
            B::FRem => FRem,
            _ => {
                return self.each([a, b], |graph, [a, b]| match op {
                    B::Add => graph.sum(Add, a, b),
                    B::Sub => graph.sum(Sub, a, b),
                    B::Mul => graph.product(a, b),
                    B::UDiv | B::SDiv => graph.quotient(a, b, op == B::SDiv),
                    B::URem | B::SRem => graph.remainder(a, b, op == B::SRem),
                    B::Shl => graph.shift(Shl, a, b.low()),
                    B::LShr => graph.shift(LShr, a, b.low()),
                    B::AShr => graph.shift(AShr, a, b.low()),
                    B::And => graph.bitwise(And, a, b),
                    B::Or => graph.bitwise(Or, a, b),
                    _ => graph.bitwise(Xor, a, b),
                });
            }
        };
        let kind = self.float_kind(a.ty)?;
        self.each([a, b], |graph, [a, b]| graph.arithmetic(float, kind, &[a.clone(), b.clone()]))
    }

    fn cast(&mut self, op: CastOp, a: &Operand, ty: TypeId) -> Result<Scalars> {
        let widths = self.widths(ty)?;
        let bits = widths.first().copied().unwrap_or(1);
        match op {
            CastOp::Trunc | CastOp::ZExt | CastOp::SExt | CastOp::PtrToInt | CastOp::IntToPtr => {
                self.each([a], |graph, [a]| graph.resize(a, bits, op == CastOp::SExt))
            }
            CastOp::FpTrunc | CastOp::FpExt => {
                let (from, to) = (self.float_kind(a.ty)?, self.float_kind(ty)?);
                self.each([a], |graph, [a]| {
                    let wide = graph.widen(from, a.low());
                    graph.round_to(to, wide)
                })
            }
            CastOp::FpToUi | CastOp::FpToSi => {
                let from = self.float_kind(a.ty)?;
                self.each([a], |graph, [a]| graph.float_to_integer(from, a.low(), bits, op == CastOp::FpToSi))
            }
            CastOp::UiToFp | CastOp::SiToFp => {
                let to = self.float_kind(ty)?;
                self.each([a], |graph, [a]| graph.integer_to_float(to, a, op == CastOp::SiToFp))
            }
            CastOp::Bitcast => {
                let scalars = self.operand(a)?;
                Ok(self.graph.regroup(&scalars, &widths))
            }
            CastOp::AddrSpaceCast => {
                let (from, to) = (self.address_space(a.ty)?, self.address_space(ty)?);
                self.each([a], |graph, [a]| convert_pointer(graph, a.low(), from, to).map(|to| Scalar::new(bits, to)))?
                    .into_iter()
                    .collect()
            }
        }
    }

    /// Which scalars of an aggregate `path` leads to.
    fn member(&self, mut ty: TypeId, path: &[u32]) -> Result<Range<usize>> {
        let (types, mut start) = (&self.symbols.module.types, 0);
        for &index in path {
            let member = types.member(ty, index.into()).ok_or("an index is out of range")?;
            start += match &types[ty] {
                Type::Struct { fields, .. } => fields[..index as usize]
                    .iter()
                    .map(|&field| Ok(self.widths(field)?.len()))
                    .sum::<Result<usize>>()?,
                _ => index as usize * self.widths(member)?.len(),
            };
            ty = member;
        }
        Ok(start..start + self.widths(ty)?.len())
    }

    fn element_address(&mut self, source: TypeId, base: &Operand, indices: &[Operand], ty: TypeId) -> Result<Scalars> {
        let types = &self.symbols.module.types;
        let count = types.elements(ty).1 as usize;
        let mut addresses: Scalars = self.operand(base)?.into_iter().cycle().take(count).collect();
        let mut within: Option<TypeId> = None;
        for index in indices {
            let index = self.operand(index)?;
            let (member, field_offset) = match within {
                None => (Some(source), None),
                Some(outer) if matches!(types[outer], Type::Struct { .. }) => {
                    let field = self.graph.as_literal(index[0].low()).unwrap_or(u64::MAX);
                    (types.member(outer, field), types.field_offsets(outer).get(field as usize))
                }
                Some(outer) => match types[outer] {
                    Type::Array { element, .. } | Type::Vector { element, .. } => (Some(element), None),
                    _ => (None, None),
                },
            };
            let member = member.filter(|&member| types.is_sized(member)).ok_or("an index leads to no sized type")?;
            for (address, index) in addresses.iter_mut().zip(index.iter().cycle()) {
                let step = self.graph.constant(address.bits, &[field_offset.copied().unwrap_or(types.size(member))]);
                let index = self.graph.resize(index, address.bits, true);
                let offset = if field_offset.is_some() { step } else { self.graph.product(&index, &step) };
                *address = self.graph.sum(Add, address, &offset);
            }
            within = Some(member);
        }
        Ok(addresses)
    }
}

/// `addrspacecast`.
pub(super) fn convert_pointer(
    graph: &mut Graph,
    pointer: Value,
    from: AddressSpace,
    to: AddressSpace,
) -> Result<Value> {
    let is_wide = |space| matches!(space, AddressSpace::FLAT | AddressSpace::GLOBAL | AddressSpace::CONSTANT);
    let (converted, null, converted_null) = match (aperture(from), aperture(to)) {
        _ if from == to || is_wide(from) && is_wide(to) => return Ok(pointer),
        (Some(aperture), _) if to == AddressSpace::FLAT => {
            (graph.with(Pair, pointer, aperture.into()), SEGMENT_NULL, graph.long(0))
        }
        (_, Some(_)) if from == AddressSpace::FLAT => (graph.alu(Low, [pointer]), 0, graph.word(SEGMENT_NULL)),
        _ => return Err(format!("a cast from address space {} to {} is not supported", from.0, to.0)),
    };
    let is_null = graph.with(Eq, pointer, null.into());
    Ok(graph.select(is_null, converted_null, converted))
}

/// The high half of the flat addresses that lead into `space`, if they are set apart.
pub(super) fn aperture(space: AddressSpace) -> Option<u32> {
    match space {
        AddressSpace::LDS => Some(layout::GROUP_APERTURE),
        AddressSpace::PRIVATE => Some(layout::PRIVATE_APERTURE),
        _ => None,
    }
}
