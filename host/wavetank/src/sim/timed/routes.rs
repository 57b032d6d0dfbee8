//! What LLVM's back end would do to each access to global memory: make it scalar, merge it with its neighbours, or
//! combine its lanes.

use std::ops::Range;

use rustc_hash::FxHashMap;
use wavetank_core::alu::atomic::AtomicOp;
use wavetank_core::kernel::{Access, AccessOp, Address, ConstantValue, Instruction, Kernel, Reg, Segment};
use wavetank_core::legalizer::Hints;
use wavetank_core::timed::Route;

use crate::sim::Program;

/// The widest access of one lane, and the widest scalar load.
const MAX_BYTES: [i32; 2] = [16, 64];
/// How many earlier accesses one may be merged with.
const MAX_OPEN: usize = 32;

/// A route for each of the kernel's accesses.
pub fn choose(program: &Program, kernel: &Kernel<'_>) -> Vec<Route> {
    let config = program.device().config();
    let has_scalar_loads = config.timing.scalar.loads && config.scalar_cache.is_some();
    let writes = Writes::of(program, kernel);
    let mut routes: Vec<_> = kernel.accesses.iter().map(|access| whole(access, false)).collect();
    for block in blocks(kernel) {
        let mut open: Vec<Open> = Vec::new();
        for pc in block {
            let instruction = &kernel.code[pc];
            if let Instruction::Access { index } = *instruction {
                let (index, access) = (index as usize, &kernel.accesses[index as usize]);
                let order = kernel.order_of(access);
                let is_global = matches!(access.segment, Segment::Global | Segment::ReadOnly);
                let is_plain = !order.is_atomic() && !order.hints.contains(Hints::VOLATILE);
                let is_uniform = is_global && !access.address.index.is_vector();
                let scalar = has_scalar_loads
                    && (is_uniform && is_plain && access.op == AccessOp::Load && access.bytes() >= 4)
                    && !writes.may_precede(pc, access);
                routes[index] = match access.op {
                    AccessOp::Update(op) if is_uniform && combines(op) && config.timing.atomics.combine => {
                        Route::Combined
                    }
                    _ => whole(access, scalar),
                };
                if is_global || access.segment == Segment::Flat {
                    open.retain(|other| other.op == access.op);
                }
                if is_global && is_plain {
                    merge(&mut open, Open::new(index, access, scalar), &mut routes);
                }
            } else if matches!(
                instruction,
                Instruction::Fence { .. } | Instruction::Barrier { .. } | Instruction::Explicit { .. }
            ) {
                open.clear();
            }
            for written in results(kernel, instruction) {
                open.retain(|Open { address, .. }| ![address.base, address.index].contains(written));
            }
        }
    }
    routes
}

/// The runs of instructions that control enters only at their start, and leaves only at their end.
pub fn blocks(kernel: &Kernel<'_>) -> Vec<Range<usize>> {
    let mut starts = vec![0, kernel.code.len()];
    for (pc, instruction) in kernel.code.iter().enumerate() {
        match *instruction {
            Instruction::Jump { target } => starts.extend([pc + 1, target as usize]),
            Instruction::Branch { then, otherwise, .. } => starts.extend([pc + 1, then as usize, otherwise as usize]),
            Instruction::Call { .. } | Instruction::Return => starts.push(pc + 1),
            _ => {}
        }
    }
    starts.sort_unstable();
    starts.dedup();
    starts.windows(2).map(|pair| pair[0]..pair[1]).collect()
}

/// The registers that `instruction` writes.
pub fn results<'a>(kernel: &Kernel<'a>, instruction: &'a Instruction) -> &'a [Reg] {
    use Instruction::*;
    match instruction {
        Alu { dst, .. } | Move { dst, .. } | CrossLane { dst, .. } | Special { dst, .. } => std::slice::from_ref(dst),
        Access { index } => kernel.accesses[*index as usize].results(),
        Matrix { index } => kernel.matrices[*index as usize].results(),
        _ => &[],
    }
}

fn whole(access: &Access, scalar: bool) -> Route {
    route(scalar, 0, access.bytes() as u8)
}

fn route(scalar: bool, offset: i8, bytes: u8) -> Route {
    if scalar { Route::Scalar { offset, bytes } } else { Route::Vector { offset, bytes } }
}

/// Whether the back end's atomic optimizer has one lane do `op` for the wave.
fn combines(op: AtomicOp) -> bool {
    use AtomicOp::*;
    matches!(op, Add | Sub | And | Or | Xor | SMin | SMax | UMin | UMax | Float(..))
}

/// An access that later ones may still join.
struct Open {
    /// The access that stands for all so far: the first load, or the last store.
    index: usize,
    address: Address,
    op: AccessOp,
    scalar: bool,
    /// The offsets that they cover.
    bytes: Range<i64>,
}

impl Open {
    fn new(index: usize, access: &Access, scalar: bool) -> Self {
        let (address, start) = (access.address, access.address.offset.into());
        Self { index, address, op: access.op, scalar, bytes: start..start + access.bytes() as i64 }
    }
}

fn merge(open: &mut Vec<Open>, new: Open, routes: &mut [Route]) {
    let neighbour = open.iter_mut().find(|other| {
        let length = (other.bytes.end - other.bytes.start) + (new.bytes.end - new.bytes.start);
        Address { offset: new.address.offset, ..other.address } == new.address
            && other.scalar == new.scalar
            && (other.bytes.end == new.bytes.start || new.bytes.end == other.bytes.start)
            && length <= MAX_BYTES[usize::from(new.scalar)].into()
    });
    let Some(joined) = neighbour else {
        open.drain(..(open.len() + 1).saturating_sub(MAX_OPEN));
        return open.push(new);
    };
    joined.bytes = joined.bytes.start.min(new.bytes.start)..joined.bytes.end.max(new.bytes.end);
    let mut covered = new.index;
    if new.op == AccessOp::Store {
        (covered, joined.index, joined.address) = (joined.index, new.index, new.address);
    }
    routes[covered] = Route::Merged { scalar: new.scalar };
    let (offset, bytes) =
        (joined.bytes.start - i64::from(joined.address.offset), joined.bytes.end - joined.bytes.start);
    routes[joined.index] = route(new.scalar, offset as i8, bytes as u8);
}

/// Where the kernel writes global memory. The scalar cache does not see that, so no scalar load may follow it.
struct Writes {
    /// For each base of an address, the first instruction that can run after a write through it.
    by_base: FxHashMap<Reg, usize>,
    /// The same for all bases but `restricted` ones.
    by_others: usize,
    /// The registers that hold `restrict` arguments, which alias nothing else.
    restricted: Vec<Reg>,
}

impl Writes {
    fn of(program: &Program, kernel: &Kernel<'_>) -> Self {
        let params = &program.source().module.functions[program.function().index()].params;
        let restricted = program.signature().parameters.iter().zip(params).filter(|(_, param)| param.restrict);
        let offsets: Vec<u32> = restricted.map(|(parameter, _)| parameter.offset).collect();
        let is_restricted =
            |value| matches!(value, ConstantValue::Argument { offset, .. } if offsets.contains(&offset));
        let restricted =
            kernel.constants.iter().filter(|constant| is_restricted(constant.value)).map(|constant| constant.dst);
        let mut writes =
            Self { by_base: FxHashMap::default(), by_others: usize::MAX, restricted: restricted.collect() };

        // Going backwards, this is the head of the outermost loop around the instruction, or the instruction itself.
        let mut head = usize::MAX;
        for (pc, instruction) in kernel.code.iter().enumerate().rev() {
            head = head.min(instruction.earliest_target().map_or(pc, |target| pc.min(target as usize)));
            match *instruction {
                Instruction::Call { .. } => writes.by_others = head,
                Instruction::Access { index } => {
                    let Access { op, segment, address, .. } = kernel.accesses[index as usize];
                    if op != AccessOp::Load && matches!(segment, Segment::Global | Segment::Flat) {
                        writes.by_base.insert(address.base, head);
                        writes.by_others =
                            if writes.restricted.contains(&address.base) { writes.by_others } else { head };
                    }
                }
                _ => {}
            }
        }
        writes
    }

    fn may_precede(&self, pc: usize, load: &Access) -> bool {
        let base = &load.address.base;
        let first = if self.restricted.contains(base) { self.by_base.get(base) } else { Some(&self.by_others) };
        load.segment != Segment::ReadOnly && first.is_some_and(|&first| first <= pc)
    }
}
