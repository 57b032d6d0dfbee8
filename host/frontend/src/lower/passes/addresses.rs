//! Takes each address apart into `base + offset + (index << shift)`. An access does that arithmetic for nothing,
//! and checks a whole wave's bounds at once if only the index differs between lanes.

use smallvec::SmallVec;
use wavetank_core::alu::AluOp::*;
use wavetank_core::kernel::{Address, IndexKind, Width};

use crate::lower::graph::{Graph, Kind, Value};

/// How many additions deep to look.
const MAX_DEPTH: usize = 6;

/// Values, each with a factor.
type Terms = SmallVec<[(Value, u64); 4]>;

/// An address as a sum.
#[derive(Default)]
struct Sum {
    constant: u64,
    base: Terms,
    index: Terms,
}

impl Sum {
    /// Adds `value * factor`. What `is_base` accepts is not worth taking apart.
    fn add(&mut self, graph: &Graph, value: Value, factor: u64, depth: usize, is_base: &impl Fn(Value) -> bool) {
        let mut add = |value, factor| self.add(graph, value, factor, depth + 1, is_base);
        let opens = depth < MAX_DEPTH && !is_base(value);
        match (graph.as_literal(value), graph.with_literal(value), graph.as_alu(value)) {
            (Some(bits), ..) => self.constant = self.constant.wrapping_add(bits.wrapping_mul(factor)),
            (_, literal, Some((Add, &[a, b]))) if opens || literal.is_some() && depth < MAX_DEPTH => {
                add(a, factor);
                add(b, factor);
            }
            (_, Some((Shl, a, by)), _) if opens && by <= Address::MAX_SHIFT.into() => add(a, factor << by),
            (_, Some((Mul, a, by)), _) if opens => add(a, factor.wrapping_mul(by)),
            _ if is_base(value) => self.base.push((value, factor)),
            _ => self.index.push((value, factor)),
        }
    }
}

/// Adds up `terms`, starting with those that change least often, so that most of the work can leave loops.
fn total(graph: &mut Graph, mut terms: Terms, width: Width, shift: u32) -> Value {
    terms.sort_by_key(|&(value, _)| graph[value].block);
    terms.into_iter().fold(graph.literal(width, 0), |total, (value, factor)| {
        let term = graph.with(Mul, value, factor >> shift);
        graph.alu(Add, [total, term])
    })
}

pub fn select(graph: &mut Graph, node: Value) -> Option<Vec<Value>> {
    let Kind::Access(mut access, order) = graph[node].kind else { return None };
    let (address, width, mut sum) = (graph[node].operands[0], access.segment.address_width(), Sum::default());
    let is_base =
        |value: Value| if graph[address].vector { !graph[value].vector } else { graph.is_launch_constant(value) };
    sum.add(graph, address, 1, 0, &is_base);

    let shift =
        sum.index.iter().map(|(_, factor)| factor.trailing_zeros()).min().unwrap_or(0).min(Address::MAX_SHIFT.into());
    let index = total(graph, sum.index, width, shift);
    let (index, kind) = match graph.as_alu(index) {
        _ if graph.as_literal(index) == Some(0) => (graph.word(0), IndexKind::Unsigned),
        _ if width == Width::Word => (index, IndexKind::Signed),
        Some((ZeroExtend, &[word])) => (word, IndexKind::Unsigned),
        Some((SignExtend, &[word])) => (word, IndexKind::Signed),
        _ => (index, IndexKind::Long),
    };
    let offset =
        if width == Width::Word { sum.constant as i32 } else { i32::try_from(sum.constant as i64).unwrap_or(0) };
    sum.base.push((graph.literal(width, sum.constant.wrapping_sub(offset as u64)), 1));
    let base = total(graph, sum.base, width, 0);

    access.address = Address { base: (), index: (), offset, kind, shift: shift as u8 };
    graph[node].kind = Kind::Access(access, order);
    graph[node].operands[..2].copy_from_slice(&[base, index]);
    None
}
