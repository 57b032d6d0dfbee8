//! Finds where an access goes when its address shows it.

use wavetank_core::alu::AluOp::*;
use wavetank_core::kernel::{AccessOp, Segment, Width};
use wavetank_core::memory::layout;

use crate::ParameterKind;
use crate::lower::graph::{Graph, Kind, Value};
use crate::lower::translate::Unit;

/// How many offsets to look through for the pointer that they are added to.
const MAX_DEPTH: usize = 8;

/// Gives a flat access its segment, and replaces a load from the argument block with constants.
pub fn resolve(graph: &mut Graph, node: Value, unit: &Unit<'_>) -> Option<Vec<Value>> {
    let Kind::Access(mut access, order) = graph[node].kind else { return None };
    let address = graph[node].operands[0];
    let offset =
        graph.as_literal(address).and_then(|address| u32::try_from(address.checked_sub(layout::ARGUMENTS)?).ok());
    if let Some(start) = offset.filter(|&start| start.saturating_add(access.bytes() as u32) <= unit.arguments.bytes())
        && access.op == AccessOp::Load
    {
        let (size, offsets) = (access.size, (start..).step_by(access.size.into()).take(access.count.into()));
        return Some(offsets.map(|offset| graph.pure(Kind::Argument { offset, size }, access.width(), &[])).collect());
    }
    if access.segment == Segment::Flat
        && let Some((segment, address)) = narrow(graph, address, unit, MAX_DEPTH)
    {
        access.segment = segment;
        (graph[node].kind, graph[node].operands[0]) = (Kind::Access(access, order), address);
    }
    None
}

/// The segment that a flat address is in, and the address there.
fn narrow(graph: &mut Graph, flat: Value, unit: &Unit<'_>, depth: usize) -> Option<(Segment, Value)> {
    let segment = |high: u64| match high as u32 {
        layout::GROUP_APERTURE => Some(Segment::Group),
        layout::PRIVATE_APERTURE => Some(Segment::Private),
        _ => None,
    };
    let depth = depth.checked_sub(1)?;
    match (&graph[flat].kind, &graph[flat].operands[..]) {
        (&Kind::Literal(bits), _) => Some((segment(bits >> 32)?, graph.word(bits as u32))),
        (&Kind::Argument { offset, .. }, _) => {
            let parameters = &unit.signature.parameters;
            let place = parameters.binary_search_by_key(&offset, |parameter| parameter.offset).ok()?;
            (parameters[place].kind == ParameterKind::Buffer).then_some((Segment::Global, flat))
        }
        (Kind::Alu(Pair, _), &[low, high]) => Some((segment(graph.as_literal(high)?)?, low)),
        // A cast's test for null. Null is out of bounds in either form.
        (Kind::Alu(Select, _), &[_, null, cast]) if graph.as_literal(null) == Some(0) => {
            let (Pair, &[low, high]) = graph.as_alu(cast)? else { return None };
            let is_null = graph.with_literal(graph[flat].operands[0]) == Some((Eq, low, u32::MAX.into()));
            Some((segment(graph.as_literal(high)?).filter(|_| is_null)?, low))
        }
        (Kind::Alu(Add, _), &[a, b]) => {
            let (pointer, offset) =
                if graph.as_literal(b).is_some_and(|bits| segment(bits >> 32).is_some()) { (b, a) } else { (a, b) };
            match narrow(graph, pointer, unit, depth)? {
                (Segment::Global, _) => Some((Segment::Global, flat)),
                (segment, base) => {
                    let offset = graph.at_width(offset, Width::Word);
                    Some((segment, graph.alu(Add, [base, offset])))
                }
            }
        }
        _ => None,
    }
}
