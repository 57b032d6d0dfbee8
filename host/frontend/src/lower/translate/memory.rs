//! Loads, stores, atomics, fences and private variables.

use wavetank_core::alu::AluOp::*;
use wavetank_core::alu::atomic::{AtomicOp, FloatFormat, FloatOp};
use wavetank_core::kernel::{AccessOp, Segment, Special, Width};
use wavetank_core::legalizer::{MemoryOp, OpKind, Spaces};

use super::compute::convert_pointer;
use super::{Result, Scalars, Translator, transfer};
use crate::ir::{self, AddressSpace, FloatKind, Instruction, Op, Operand, Param, RmwOp, TypeId};
use crate::lower::MAX_PRIVATE_BYTES;
use crate::lower::expand::Scalar;
use crate::lower::graph::{Graph, Kind, Place, PrivateVariable, Value};
use crate::memory_op::spaces;

/// The most bytes that the hardware moves for a lane at once.
pub(super) const WIDEST_ACCESS: u32 = 16;

pub(super) fn plain(address: Value, space: AddressSpace, kind: OpKind) -> Result<Place> {
    let segment = match space {
        AddressSpace::FLAT => Segment::Flat,
        AddressSpace::GLOBAL => Segment::Global,
        AddressSpace::GDS => Segment::Gds,
        AddressSpace::LDS => Segment::Group,
        AddressSpace::CONSTANT => Segment::ReadOnly,
        AddressSpace::PRIVATE => Segment::Private,
        _ => return Err(format!("accesses to address space {} are not supported", space.0)),
    };
    Ok(Place { address, segment, order: MemoryOp::plain(kind, spaces(space)) })
}

pub(super) fn read_only(address: Value) -> Place {
    Place { address, segment: Segment::ReadOnly, order: MemoryOp::plain(OpKind::Load, Spaces::OTHER) }
}

/// Whether `instruction` takes stack each time it runs, instead of having a place in the frame.
pub(super) fn grows_stack(instruction: &Instruction, in_entry_block: bool) -> bool {
    let is_fixed = |count: &Operand| matches!(count.value, ir::Value::Bits(_));
    matches!(&instruction.op, Op::Alloca { count, .. } if !(in_entry_block && count.as_ref().is_none_or(is_fixed)))
}

/// The accesses that move `bytes` bytes: the offset, element size and element count of each. Narrow elements travel
/// packed in words.
fn accesses(bytes: u32, prefers_longs: bool) -> impl Iterator<Item = (u32, u8, u8)> {
    let mut offset = 0;
    std::iter::from_fn(move || {
        let left = bytes - offset;
        let size = [8, 4, 2, 1].into_iter().skip(usize::from(!prefers_longs)).find(|&size| size <= left)?;
        let count = left.min(WIDEST_ACCESS) / size;
        offset += size * count;
        Some((offset - size * count, size as u8, count as u8))
    })
}

impl Graph {
    pub(super) fn displaced(&mut self, place: Place, bytes: u64) -> Place {
        Place { address: self.with(Add, place.address, bytes), ..place }
    }

    /// Loads scalars of `widths` bits that follow each other with no padding.
    pub(super) fn load_packed(&mut self, place: Place, widths: &[u32]) -> Scalars {
        let mut pieces = Vec::new();
        let prefers_longs = place.order.is_atomic() || widths.iter().all(|&bits| bits > 32);
        for (offset, size, count) in accesses(widths.iter().sum::<u32>().div_ceil(8), prefers_longs) {
            let place = self.displaced(place, offset.into());
            let values = self.access(AccessOp::Load, place, size, count, &[]);
            pieces.extend(values.into_iter().map(|value| Scalar::new(8 * u32::from(size), value)));
        }
        self.regroup(&pieces, widths)
    }

    /// The counterpart of [`load_packed`](Self::load_packed).
    pub(super) fn store_packed(&mut self, place: Place, scalars: &[Scalar]) {
        let prefers_longs = place.order.is_atomic() || scalars.iter().all(|scalar| scalar.bits > 32);
        let plan: Vec<_> =
            accesses(scalars.iter().map(|scalar| scalar.bits).sum::<u32>().div_ceil(8), prefers_longs).collect();
        let widths: Vec<_> =
            plan.iter().flat_map(|&(_, size, count)| vec![8 * u32::from(size); count.into()]).collect();
        let mut pieces = self.regroup(scalars, &widths).into_iter().map(|piece| piece.low());
        for (offset, size, count) in plan {
            let (place, data) =
                (self.displaced(place, offset.into()), pieces.by_ref().take(count.into()).collect::<Vec<_>>());
            self.access(AccessOp::Store, place, size, count, &data);
        }
    }
}

impl<'a> Translator<'a> {
    pub(super) fn memory(&mut self, instruction: &Instruction) -> Result<Scalars> {
        let order = self.active.last().and_then(|(_, describer)| describer.describe(instruction));
        let order = order.ok_or("the address is not a pointer")?;
        match &instruction.op {
            Op::Load { address, .. } => match self.library_setting(address, instruction.ty) {
                Some(setting) => self.values.operand(setting),
                None => {
                    let place = self.place(address, order, instruction.ty)?;
                    self.load(instruction.ty, place)
                }
            },
            Op::Store { address, value, .. } => {
                let (place, mut scalars) =
                    (self.place(address, order, value.ty)?, self.values.operand(value)?.into_iter());
                for (offset, leaf) in self.values.leaves(value.ty)? {
                    let scalars: Scalars = scalars.by_ref().take(self.module.types.elements(leaf).1 as usize).collect();
                    let place = self.graph().displaced(place, offset);
                    self.graph().store_packed(place, &scalars);
                }
                Ok(Vec::new())
            }
            Op::AtomicRmw { op, address, value, .. } => {
                let (op, place) = (self.atomic_op(*op, value.ty)?, self.place(address, order, value.ty)?);
                self.update(op, place, value, None)
            }
            Op::CmpXchg { address, expected, new, .. } => {
                let place = self.place(address, order, new.ty)?;
                let (old, expected_value) =
                    (self.update(AtomicOp::CompareExchange, place, new, Some(expected))?, self.values.value(expected)?);
                let succeeded = Scalar::bool(self.graph().alu(Eq, [old[0].low(), expected_value]));
                Ok([old, vec![succeeded]].concat())
            }
            _ => Ok(self.graph().effect(Kind::Fence(order), &[], &[]).into_iter().map(Scalar::word).collect()),
        }
    }

    /// The value of one of the device libraries' `__oclc_` constants. Unoptimised code tests them to choose between
    /// generations' instructions, so only once they are folded does it show what the kernel really reaches.
    fn library_setting(&self, address: &Operand, ty: TypeId) -> Option<&'a Operand> {
        let ir::Value::Variable(id) = address.value else { return None };
        let variable = &self.module.variables[id.index()];
        variable
            .initializer
            .as_ref()
            .filter(|_| variable.constant && variable.ty == ty && variable.name.starts_with("__oclc_"))
    }

    /// Where an access of type `ty` goes.
    pub(super) fn place(&mut self, address: &Operand, order: MemoryOp, ty: TypeId) -> Result<Place> {
        if order.is_atomic() && !matches!(self.values.widths(ty)?.iter().sum(), 8 | 16 | 32 | 64) {
            return Err(format!("atomic accesses of `{}` are not supported", self.module.types.display(ty)));
        }
        self.pointee(address, order)
    }

    pub(super) fn pointee(&mut self, address: &Operand, order: MemoryOp) -> Result<Place> {
        let space = self.values.address_space(address.ty)?;
        Ok(Place { order, ..plain(self.values.value(address)?, space, order.kind)? })
    }

    pub(super) fn load(&mut self, ty: TypeId, place: Place) -> Result<Scalars> {
        let mut scalars = Vec::new();
        for (offset, leaf) in self.values.leaves(ty)? {
            let (place, widths) = (self.graph().displaced(place, offset), self.values.widths(leaf)?);
            scalars.extend(self.graph().load_packed(place, &widths));
        }
        Ok(scalars)
    }

    /// A read-modify-write whose `place` has been checked for the type of `operand`. Returns the old value.
    pub(super) fn update(
        &mut self,
        op: AtomicOp,
        place: Place,
        operand: &Operand,
        expected: Option<&Operand>,
    ) -> Result<Scalars> {
        let widths = self.values.widths(operand.ty)?;
        let (bits, mut data) = (widths.iter().sum::<u32>(), Vec::new());
        for operand in [operand].into_iter().chain(expected) {
            let scalars = self.values.operand(operand)?;
            data.push(self.graph().regroup(&scalars, &[bits])[0].low());
        }
        let old = self.graph().access(AccessOp::Update(op), place, (bits / 8) as u8, 1, &data)[0];
        Ok(self.graph().regroup(&[Scalar::new(bits, old)], &widths))
    }

    pub(super) fn atomic_op(&self, op: RmwOp, ty: TypeId) -> Result<AtomicOp> {
        let float = match op {
            RmwOp::Xchg => return Ok(AtomicOp::Exchange),
            RmwOp::FAdd => FloatOp::Add,
            RmwOp::FSub => FloatOp::Sub,
            RmwOp::FMax => FloatOp::Max,
            RmwOp::FMin => FloatOp::Min,
            RmwOp::FMaximum => FloatOp::Maximum,
            RmwOp::FMinimum => FloatOp::Minimum,
            _ if self.module.types.elements(ty).1 > 1 => {
                return Err("atomics on vectors of integers are not supported".into());
            }
            RmwOp::Add => return Ok(AtomicOp::Add),
            RmwOp::Sub => return Ok(AtomicOp::Sub),
            RmwOp::And => return Ok(AtomicOp::And),
            RmwOp::Nand => return Ok(AtomicOp::Nand),
            RmwOp::Or => return Ok(AtomicOp::Or),
            RmwOp::Xor => return Ok(AtomicOp::Xor),
            RmwOp::Max => return Ok(AtomicOp::SMax),
            RmwOp::Min => return Ok(AtomicOp::SMin),
            RmwOp::UMax => return Ok(AtomicOp::UMax),
            RmwOp::UMin => return Ok(AtomicOp::UMin),
            RmwOp::UIncWrap => return Ok(AtomicOp::IncrementWrap),
            RmwOp::UDecWrap => return Ok(AtomicOp::DecrementWrap),
            RmwOp::USubCond => return Ok(AtomicOp::SubIfNoBorrow),
            RmwOp::USubSat => return Ok(AtomicOp::SubSaturating),
        };
        let format = match self.values.float_kind(ty)? {
            FloatKind::Half => FloatFormat::Half,
            FloatKind::BFloat => FloatFormat::BFloat,
            FloatKind::Float => FloatFormat::Float,
            FloatKind::Double => FloatFormat::Double,
        };
        Ok(AtomicOp::Float(float, format))
    }

    /// `alloca`.
    pub(super) fn allocate(
        &mut self,
        ty: TypeId,
        count: Option<&Operand>,
        align: Option<u64>,
        instruction: &Instruction,
        in_entry_block: bool,
    ) -> Result<Scalars> {
        let count = match count {
            Some(count) => self.values.scalar(count)?,
            None => self.graph().constant(32, &[1]),
        };
        let address = if grows_stack(instruction, in_entry_block) {
            let PrivateVariable { size, align } = self.private_variable(ty, 1, align)?;
            let graph = self.graph();
            let (top, count) = (graph.special(Special::StackTop), graph.resize(&count, 64, false).low());
            let raised = graph.with(Add, top, (align - 1).into());
            let start = graph.with(And, raised, (!(align - 1)).into());
            // Anything past the limit overflows the stack, and must not wrap round to a size that fits.
            let count = graph.with(UMin, count, u32::MAX.into());
            let bytes = graph.with(Mul, count, size.into());
            let bytes = graph.with(UMin, bytes, 2 * u64::from(MAX_PRIVATE_BYTES));
            let bytes = graph.at_width(bytes, Width::Word);
            let end = graph.alu(Add, [start, bytes]);
            graph.effect(Kind::ResizeStack, &[end], &[]);
            start
        } else {
            let count = self.graph().as_literal(count.low()).unwrap_or(1);
            let variable = self.private_variable(ty, count, align)?;
            self.graph().variable(variable)
        };
        self.private_pointer(address, instruction.ty)
    }

    fn private_variable(&self, ty: TypeId, count: u64, align: Option<u64>) -> Result<PrivateVariable> {
        let types = &self.module.types;
        let fitting = |bytes: u64| u32::try_from(bytes).ok().filter(|&bytes| bytes <= MAX_PRIVATE_BYTES);
        match (fitting(types.size(ty).saturating_mul(count)), fitting(align.unwrap_or(types.align(ty)).max(4))) {
            _ if !types.is_sized(ty) => Err(format!("the type `{}` is not supported", types.display(ty))),
            (Some(size), Some(align)) => Ok(PrivateVariable { size, align }),
            _ => Err(format!("a work-item may have at most {MAX_PRIVATE_BYTES} bytes of private memory")),
        }
    }

    /// A private address as a pointer of type `ty`.
    pub(super) fn private_pointer(&mut self, address: Value, ty: TypeId) -> Result<Scalars> {
        let space = self.values.address_space(ty)?;
        Ok(vec![Scalar::new(
            space.pointer_bits(),
            convert_pointer(self.graph(), address, AddressSpace::PRIVATE, space)?,
        )])
    }

    /// A pointer, for `param`, to a new copy of the `ty` at `original`.
    pub(super) fn private_copy(&mut self, param: &Param, ty: TypeId, original: Place) -> Result<Scalars> {
        let variable = self.private_variable(ty, 1, param.align)?;
        let (address, bytes) = (self.graph().variable(variable), self.graph().long(variable.size.into()));
        transfer::copy(self.graph(), plain(address, AddressSpace::PRIVATE, OpKind::Store)?, original, bytes, None);
        self.private_pointer(address, param.ty)
    }
}
