//! Operations on a run of bytes, as ordinary loads and stores: `memcpy`, `memmove`, `memset`, and taking a record
//! of the [`printf`] buffer.

use wavetank_core::alu::AluOp::*;
use wavetank_core::alu::atomic::AtomicOp;
use wavetank_core::kernel::{AccessOp, Axis, Special, Width};
use wavetank_core::legalizer::{Hints, MemoryOp, OpKind, Ordering};
use wavetank_core::memory::layout;

use super::compute::convert_pointer;
use super::memory::{self, WIDEST_ACCESS};
use super::{Result, Scalars, Translator};
use crate::ir::{AddressSpace, Instruction, Operand};
use crate::lower::expand::Scalar;
use crate::lower::graph::{Graph, Place, Value};
use crate::lower::printf;

/// A known length up to this needs no loop.
const MAX_UNROLLED_BYTES: u64 = 256;

/// Calls `transfer` with the offset and the widths of each piece of `bytes` bytes. Where `backwards` holds, the
/// pieces are taken from the end.
fn in_pieces(graph: &mut Graph, bytes: Value, backwards: Option<Value>, transfer: impl Fn(&mut Graph, Value, &[u32])) {
    let widths = |bytes: u64| (0..bytes).step_by(4).map(|done| 8 * (bytes - done).min(4) as u32).collect::<Vec<_>>();
    let mut done = graph.long(0);
    if let Some(bytes @ ..=MAX_UNROLLED_BYTES) = graph.as_literal(bytes) {
        return transfer(graph, done, &widths(bytes));
    }
    for size in [WIDEST_ACCESS.into(), 1] {
        let left = graph.alu(Sub, [bytes, done]);
        let count = graph.with(UDiv64, left, size);
        graph.repeat(count, &[], |graph, index, _| {
            let progress = graph.with(Mul, index, size);
            let from_start = graph.alu(Add, [done, progress]);
            let end = graph.alu(Sub, [left, progress]);
            let from_end = graph.with(Sub, end, size);
            let offset = backwards.map_or(from_start, |backwards| graph.select(backwards, from_end, from_start));
            transfer(graph, offset, &widths(size));
            Vec::new()
        });
        done = graph.with(Mul, count, size);
    }
}

fn advanced(graph: &mut Graph, place: Place, offset: Value) -> Place {
    let offset = graph.at_width(offset, place.segment.address_width());
    Place { address: graph.alu(Add, [place.address, offset]), ..place }
}

/// Copies `bytes`, a long.
pub(super) fn copy(graph: &mut Graph, to: Place, from: Place, bytes: Value, backwards: Option<Value>) {
    in_pieces(graph, bytes, backwards, |graph, offset, widths| {
        let [to, from] = [to, from].map(|place| advanced(graph, place, offset));
        let scalars = graph.load_packed(from, widths);
        graph.store_packed(to, &scalars);
    });
}

fn fill(graph: &mut Graph, to: Place, byte: Value, bytes: Value) {
    let word = Scalar::word(graph.with(Mul, byte, 0x0101_0101));
    in_pieces(graph, bytes, None, |graph, offset, widths| {
        let (to, scalars) = (advanced(graph, to, offset), graph.regroup(&vec![word.clone(); widths.len()], widths));
        graph.store_packed(to, &scalars);
    });
}

impl Translator<'_> {
    /// `llvm.memcpy`, `llvm.memmove` or `llvm.memset`.
    pub(super) fn transfer(
        &mut self,
        arguments: [&Operand; 3],
        may_overlap: bool,
        call: &Instruction,
    ) -> Result<Scalars> {
        let [to, source, bytes] = arguments;
        let orders: Vec<_> =
            self.active.last().into_iter().flat_map(|(_, describer)| describer.accesses(call)).collect();
        let bytes = self.values.value(bytes)?;
        let bytes = self.graph().at_width(bytes, Width::Long);
        match orders[..] {
            [store] => {
                let (to, byte) = (self.pointee(to, store)?, self.values.value(source)?);
                fill(self.graph(), to, byte, bytes);
            }
            [load, store] => {
                let places = [self.pointee(to, store)?, self.pointee(source, load)?];
                let spaces = [self.values.address_space(to.ty)?, self.values.address_space(source.ty)?];
                let common = if spaces[0] == spaces[1] { spaces[0] } else { AddressSpace::FLAT };
                let graph = self.graph();
                // Addresses that have no common space cannot overlap.
                let backwards =
                    match [0, 1].map(|side| convert_pointer(graph, places[side].address, spaces[side], common)) {
                        [Ok(to), Ok(from)] if may_overlap => Some(graph.alu(ULt, [from, to])),
                        _ => None,
                    };
                copy(graph, places[0], places[1], bytes, backwards);
            }
            _ => return Err("an address is not a pointer".into()),
        }
        Ok(Vec::new())
    }

    /// `__printf_alloc`: the address of a new record, or null if the buffer is full.
    pub(super) fn printf_record(&mut self, size: &Scalar) -> Result<Value> {
        *self.prints = true;
        let graph = self.graph();
        let size = graph.resize(size, 32, false).low();
        let (bytes, buffer, null) = (graph.at_width(size, Width::Long), graph.long(layout::PRINTF), graph.long(0));
        let raised = graph.with(Add, bytes, printf::HEADER_BYTES + printf::RECORD_ALIGN - 1);
        let total = graph.with(And, raised, !(printf::RECORD_ALIGN - 1));
        let mut count = memory::plain(buffer, AddressSpace::GLOBAL, OpKind::Rmw)?;
        count.order = MemoryOp { ordering: Ordering::Monotonic, hints: Hints::RESULT_USED, ..count.order };
        let before = graph.access(AccessOp::Update(AtomicOp::Add), count, 8, 1, &[total])[0];
        let after = graph.alu(Add, [before, total]);
        let fits = graph.with(ULe, after, printf::BYTES - printf::COUNT_BYTES);
        let start = graph.with(Add, before, layout::PRINTF + printf::COUNT_BYTES);
        let header = memory::plain(start, AddressSpace::GLOBAL, OpKind::Store)?;
        let record = graph.displaced(header, printf::HEADER_BYTES);
        graph.when(fits, |graph| {
            let [x, y, z] = [Axis::X, Axis::Y, Axis::Z].map(|axis| graph.special(Special::WorkgroupId(axis)));
            graph.store_packed(header, &[size, x, y, z].map(Scalar::word));
            let unwritten = graph.word(printf::UNWRITTEN.into());
            fill(graph, record, unwritten, bytes);
        });
        Ok(graph.select(fits, record.address, null))
    }

    /// A call of `printf` itself, which writes a [`printf::DIRECT`] record. Gives 0, or -1 if the buffer is full.
    pub(super) fn direct_printf(&mut self, arguments: &[Operand]) -> Result<Scalars> {
        let bytes = |scalars: &[Scalar]| scalars.iter().map(|scalar| scalar.bits).sum::<u32>().div_ceil(8);
        let mut fields = vec![vec![Scalar::word(self.graph().word(printf::DIRECT))]];
        for argument in arguments {
            let mut scalars = self.values.operand(argument)?;
            // A vector of three takes the room of four.
            if let [.., last] = &scalars[..] {
                scalars.resize(scalars.len().next_power_of_two(), last.clone());
            }
            fields.extend([vec![Scalar::word(self.graph().word(bytes(&scalars)))], scalars]);
        }
        let size = fields.iter().map(|field| bytes(field)).fold(0, u32::saturating_add);
        let size = Scalar::word(self.graph().word(size));
        let (record, graph) = (self.printf_record(&size)?, self.graph());
        let (mut place, fits) =
            (memory::plain(record, AddressSpace::GLOBAL, OpKind::Store)?, graph.with(Ne, record, 0));
        graph.when(fits, |graph| {
            for field in &fields {
                graph.store_packed(place, field);
                place = graph.displaced(place, bytes(field).into());
            }
        });
        let [printed, failed] = [0, u32::MAX].map(|result| graph.word(result));
        Ok(vec![Scalar::word(graph.select(fits, printed, failed))])
    }
}
