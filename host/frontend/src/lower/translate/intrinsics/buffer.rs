//! Raw buffer resources: a base address and a size, against which each access is checked.
//!
//! Out of range, a load or an atomic gives zero and nothing is written. Triton masks lanes that way, so such lanes
//! branch round the access, and no observer sees them.

use wavetank_core::alu::AluOp::*;
use wavetank_core::alu::atomic::AtomicOp;
use wavetank_core::kernel::{Segment, Width};
use wavetank_core::legalizer::{MemoryOp, Ordering, Scope};

use super::Call;
use crate::ir::{Instruction, Operand, RmwOp};
use crate::lower::expand::Scalar;
use crate::lower::graph::{Edge, Exit, Graph, Place, Value, low_bits};
use crate::lower::translate::{Result, Scalars, Translator};

/// The bits of a resource's base address, stride, size in bytes and flags.
const FIELDS: [u32; 4] = [48, 16, 32, 32];
/// The bit of the stride's field, and that of the flags, with which addresses depend on the lane.
const SWIZZLE_ENABLE: u64 = 1 << 15;
const ADD_THREAD_ID: u64 = 1 << 23;

/// One lane's way into a buffer.
#[derive(Clone, Copy)]
pub(super) struct Window {
    place: Place,
    offset: Value,
    size: Value,
}

impl Graph {
    /// Whether the first `bytes` bytes of `window` are in range.
    fn in_range(&mut self, window: Window, bytes: u32) -> Value {
        let least = self.with(UMax, window.size, (bytes - 1).into());
        let limit = self.with(Sub, least, (bytes - 1).into());
        self.alu(ULt, [window.offset, limit])
    }
}

impl Translator<'_> {
    pub(super) fn buffer(&mut self, Call { name, arguments, instruction }: Call<'_>) -> Result<Option<Scalars>> {
        if let ("make.buffer.rsrc", [base, stride, size, flags]) = (name, arguments) {
            return self.make_resource([base, stride, size, flags]).map(Some);
        }
        let action = ["raw.ptr.buffer.", "raw.buffer."].iter().find_map(|prefix| name.strip_prefix(prefix));
        let (Some(action), [data @ .., resource, offset, scalar_offset, _]) = (action, arguments) else {
            return Ok(None);
        };
        let op = match (action.strip_prefix("atomic."), data) {
            (None, []) if action == "load" => None,
            (None, [_]) if action == "store" => None,
            (Some("cmpswap"), [_, _]) => Some(AtomicOp::CompareExchange),
            (Some(name), [value]) if let Some(op) = atomic(name) => Some(self.atomic_op(op, value.ty)?),
            _ => return Ok(None),
        };
        let mut window = self.window([resource, offset, scalar_offset], 0, self.described(instruction)?)?;
        let widths = self.values.widths(data.first().map_or(instruction.ty, |value| value.ty))?;
        let bits: u32 = widths.iter().sum();
        let Some(op) = op else {
            if !matches!(bits, 8 | 16 | 32 | 48 | 64 | 96 | 128) {
                return Err(format!("buffer accesses of {bits} bits are not supported"));
            }
            let pieces: Vec<_> = (0..bits).step_by(32).map(|below| (bits - below).min(32)).collect();
            let stored = data.first().map(|value| self.values.operand(value)).transpose()?;
            let stored = stored.map(|scalars| self.graph().regroup(&scalars, &pieces));
            let loaded = self.transfer_checked(window, &pieces, stored.as_deref())?;
            return Ok(Some(if stored.is_some() { loaded } else { self.graph().regroup(&loaded, &widths) }));
        };

        if !matches!(bits, 32 | 64) {
            return Err(format!("buffer atomics of {bits} bits are not supported"));
        }
        // The intrinsic states no ordering. Like any atomic, it takes effect where the whole device sees it.
        let failure = if data.len() == 2 { Ordering::Monotonic } else { Ordering::NotAtomic };
        window.place.order =
            MemoryOp { ordering: Ordering::Monotonic, failure, scope: Scope::Agent, ..window.place.order };
        let (inside, zero) = (self.graph().in_range(window, bits / 8), self.graph().constant(bits, &[]));
        let update = |this: &mut Self| {
            let old = this.update(op, window.place, &data[0], data.get(1))?;
            Ok(this.graph().regroup(&old, &[bits]))
        };
        let old = self.either(inside, update, |_| Ok(vec![zero]))?;
        Ok(Some(self.graph().regroup(&old, &widths)))
    }

    fn make_resource(&mut self, operands: [&Operand; 4]) -> Result<Scalars> {
        let mut fields = Vec::new();
        for (operand, bits) in operands.into_iter().zip(FIELDS) {
            let field = self.values.scalar(operand)?;
            fields.push(self.graph().resize(&field, bits, false));
        }
        let graph = self.graph();
        let is_set = |field: &Scalar, bit| graph.as_literal(field.low()).is_some_and(|bits| bits & bit != 0);
        if is_set(&fields[1], SWIZZLE_ENABLE) || is_set(&fields[3], ADD_THREAD_ID) {
            return Err("swizzled buffer resources are not supported".into());
        }
        Ok(graph.regroup(&fields, &[128]))
    }

    /// The memory operation that a call of an intrinsic stands for.
    pub(super) fn described(&self, call: &Instruction) -> Result<MemoryOp> {
        let order = self.active.last().and_then(|(_, describer)| describer.accesses(call).next());
        order.ok_or_else(|| "this intrinsic's access is not supported".into())
    }

    /// The way into a resource at the sum of an offset, a scalar offset and `constant`.
    pub(super) fn window(&mut self, operands: [&Operand; 3], constant: u32, order: MemoryOp) -> Result<Window> {
        let resource = self.values.operand(operands[0])?;
        let offsets = [self.values.value(operands[1])?, self.values.value(operands[2])?];
        let graph = self.graph();
        let [offset, scalar_offset] = offsets.map(|offset| graph.at_width(offset, Width::Word));
        let (fields, offset) = (graph.regroup(&resource, &[64, 32]), graph.with(Add, offset, constant.into()));
        let base = graph.with(And, fields[0].low(), low_bits(FIELDS[0]));
        let address = [scalar_offset, offset].into_iter().fold(base, |address, offset| {
            let offset = graph.at_width(offset, Width::Long);
            graph.alu(Add, [address, offset])
        });
        // LLVM documents the scalar offset as excluded from the check.
        Ok(Window { place: Place { address, segment: Segment::Global, order }, offset, size: fields[1].low() })
    }

    /// Loads `pieces` of so many bits, or stores `data` as those. Each is checked on its own, so a lane that is partly
    /// in range moves its first few.
    pub(super) fn transfer_checked(
        &mut self,
        window: Window,
        pieces: &[u32],
        data: Option<&[Scalar]>,
    ) -> Result<Scalars> {
        let Some((&last, rest)) = pieces.split_last() else { return Ok(Vec::new()) };
        let inside = self.graph().in_range(window, pieces.iter().sum::<u32>() / 8);
        let whole = |this: &mut Self| match data {
            Some(data) => {
                this.graph().store_packed(window.place, &data[..pieces.len()]);
                Ok(Vec::new())
            }
            None => Ok(this.graph().load_packed(window.place, pieces)),
        };
        self.either(inside, whole, |this| {
            let mut loaded = this.transfer_checked(window, rest, data)?;
            loaded.extend(data.is_none().then(|| this.graph().constant(last, &[])));
            Ok(loaded)
        })
    }

    /// What `then` computes in the lanes in which `condition` holds, and `otherwise` in the rest. Each scalar has one
    /// limb.
    fn either(
        &mut self,
        condition: Value,
        then: impl FnOnce(&mut Self) -> Result<Scalars>,
        otherwise: impl FnOnce(&mut Self) -> Result<Scalars>,
    ) -> Result<Scalars> {
        let [first, second, after] = [(); 3].map(|()| self.graph().new_block());
        let onward = |scalars: &Scalars| {
            Exit::Jump(Edge { target: after, arguments: scalars.iter().map(Scalar::low).collect() })
        };
        self.graph().finish(Exit::Branch(condition, [first, second].map(Edge::to)), first);
        let results = then(self)?;
        self.graph().finish(onward(&results), second);
        let others = otherwise(self)?;
        self.graph().finish(onward(&others), after);
        Ok(results.iter().map(|result| Scalar::new(result.bits, self.graph().parameter(after, result.bits))).collect())
    }
}

fn atomic(name: &str) -> Option<RmwOp> {
    Some(match name {
        "swap" => RmwOp::Xchg,
        "add" => RmwOp::Add,
        "sub" => RmwOp::Sub,
        "and" => RmwOp::And,
        "or" => RmwOp::Or,
        "xor" => RmwOp::Xor,
        "smin" => RmwOp::Min,
        "smax" => RmwOp::Max,
        "umin" => RmwOp::UMin,
        "umax" => RmwOp::UMax,
        "inc" => RmwOp::UIncWrap,
        "dec" => RmwOp::UDecWrap,
        "fadd" => RmwOp::FAdd,
        "fmin" => RmwOp::FMin,
        "fmax" => RmwOp::FMax,
        _ => return None,
    })
}
