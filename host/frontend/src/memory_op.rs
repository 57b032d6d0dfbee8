//! What the legalizer needs to know about an IR instruction.

use wavetank_core::legalizer::{Bits, Hints, MemoryOp, OpKind, Spaces};

use crate::ir::{AddressSpace, Function, Instruction, Module, Op, Operand, Semantics, Type, Value};

/// The memory that a pointer into `space` may touch.
pub fn spaces(space: AddressSpace) -> Spaces {
    match space {
        AddressSpace::FLAT => Spaces::FLAT,
        AddressSpace::GLOBAL
        | AddressSpace::BUFFER_FAT
        | AddressSpace::BUFFER_RESOURCE
        | AddressSpace::BUFFER_STRIDED => Spaces::GLOBAL,
        AddressSpace::GDS => Spaces::GDS,
        AddressSpace::LDS => Spaces::LDS,
        AddressSpace::PRIVATE => Spaces::SCRATCH,
        _ => Spaces::OTHER,
    }
}

/// Describes the memory operations of one function.
pub struct Describer<'a> {
    module: &'a Module,
    /// By local: whether anything with an effect depends on it.
    live: Vec<bool>,
}

impl<'a> Describer<'a> {
    /// Finds which results of `function` are used, which decides how its atomics are counted.
    pub fn new(module: &'a Module, function: &Function) -> Self {
        Self { module, live: live_locals(function) }
    }

    /// The operation of a `load`, `store`, `atomicrmw`, `cmpxchg`, `fence` or call of `llvm.amdgcn.s.barrier`.
    pub fn describe(&self, instruction: &Instruction) -> Option<MemoryOp> {
        let op = |kind, spaces, &Semantics { ordering, scope, hints }| MemoryOp {
            ordering,
            scope,
            hints,
            ..MemoryOp::plain(kind, spaces)
        };
        let described = match &instruction.op {
            Op::Load { address, semantics } => op(OpKind::Load, self.pointee(address)?, semantics),
            Op::Store { address, semantics, .. } => op(OpKind::Store, self.pointee(address)?, semantics),
            Op::AtomicRmw { address, semantics, .. } => op(OpKind::Rmw, self.pointee(address)?, semantics),
            Op::CmpXchg { address, semantics, failure, .. } => {
                MemoryOp { failure: *failure, ..op(OpKind::CompareExchange, self.pointee(address)?, semantics) }
            }
            Op::Fence { semantics, tagged } => {
                op(OpKind::Fence, if tagged.is_empty() { Spaces::ORDERABLE } else { *tagged }, semantics)
            }
            call @ Op::Call { .. } if self.module.callee(call)? == "llvm.amdgcn.s.barrier" => {
                MemoryOp::plain(OpKind::Barrier, Spaces::empty())
            }
            _ => return None,
        };
        Some(self.with_use(described, instruction))
    }

    /// Every operation that `instruction` stands for: that of [`Self::describe`], or those of an intrinsic
    /// that copies or sets memory, goes through a buffer descriptor, or loads straight into LDS.
    pub fn accesses(&self, instruction: &Instruction) -> impl Iterator<Item = MemoryOp> + use<> {
        let accesses = match (self.describe(instruction), &instruction.op) {
            (Some(op), _) => Some([Some(op), None]),
            (None, call @ Op::Call { arguments, .. }) => {
                self.module.callee(call).and_then(|name| self.intrinsic(name, arguments, instruction))
            }
            _ => None,
        };
        accesses.into_iter().flatten().flatten()
    }

    fn intrinsic(&self, name: &str, arguments: &[Operand], call: &Instruction) -> Option<[Option<MemoryOp>; 2]> {
        // Each of these ends in a constant: `volatile` for the generic ones, else the cache policy.
        let last = match arguments.last()?.value {
            Value::Bits(bits) => bits,
            _ => 0,
        };
        let plain = |kind, spaces, volatile| {
            let hints = if volatile { Hints::VOLATILE } else { Hints::empty() };
            MemoryOp { hints, ..MemoryOp::plain(kind, spaces) }
        };
        let through = |kind, index: usize| Some(plain(kind, self.pointee(arguments.get(index)?)?, last == 1));
        if name.starts_with("llvm.memcpy.") || name.starts_with("llvm.memmove.") {
            return Some([through(OpKind::Load, 1), through(OpKind::Store, 0)]);
        }
        if name.starts_with("llvm.memset.") {
            return Some([through(OpKind::Store, 0), None]);
        }
        let (kind, into_lds) = policy_intrinsic(name.strip_prefix("llvm.amdgcn.")?)?;
        let mut op = plain(kind, Spaces::GLOBAL, last & VOLATILE_POLICY != 0);
        if into_lds {
            op.spaces |= Spaces::LDS;
            op.hints |= Hints::LDS_DMA;
        }
        // On a read-modify-write the lowest bit asks for the old value, and llc sets it from the result's use.
        let policy = if matches!(kind, OpKind::Load | OpKind::Store) { last } else { last & !1 };
        Some([Some(MemoryOp { bits: Bits::new(policy as u8), ..self.with_use(op, call) }), None])
    }

    /// Notes whether a read-modify-write's result is used.
    fn with_use(&self, mut op: MemoryOp, instruction: &Instruction) -> MemoryOp {
        let used = instruction.result.is_some_and(|local| self.live[local.index()]);
        op.hints.set(Hints::RESULT_USED, used && matches!(op.kind, OpKind::Rmw | OpKind::CompareExchange));
        op
    }

    fn pointee(&self, address: &Operand) -> Option<Spaces> {
        match self.module.types[address.ty] {
            Type::Pointer(space) => Some(spaces(space)),
            _ => None,
        }
    }
}

/// The bit of an intrinsic's cache-policy argument that makes it volatile.
const VOLATILE_POLICY: u64 = 1 << 31;

/// What an `llvm.amdgcn` intrinsic with a cache-policy argument does, and whether it loads into LDS.
fn policy_intrinsic(name: &str) -> Option<(OpKind, bool)> {
    let name = name.replace("async.", "");
    if name.starts_with("global.load.lds") || name.starts_with("load.to.lds") {
        return Some((OpKind::Load, true));
    }
    let name = name.strip_prefix("raw.").or(name.strip_prefix("struct."))?;
    let (_, action) = name.split_once("buffer.")?;
    let mut words = action.split('.');
    match (words.next()?, words.next()) {
        ("load", next) => Some((OpKind::Load, next == Some("lds"))),
        ("store", _) => Some((OpKind::Store, false)),
        ("atomic", Some("cmpswap")) => Some((OpKind::CompareExchange, false)),
        ("atomic", _) => Some((OpKind::Rmw, false)),
        _ => None,
    }
}

/// Marks the locals that survive dead-code elimination, which instruction selection does before it picks
/// between the returning and the non-returning form of an atomic.
fn live_locals(function: &Function) -> Vec<bool> {
    let mut live = vec![false; function.locals as usize];
    let mut pure_definitions = vec![None; live.len()];
    let mut pending = Vec::new();
    for instruction in function.instructions() {
        match instruction.result {
            Some(local) if is_pure(&instruction.op) => pure_definitions[local.index()] = Some(&instruction.op),
            _ => pending.push(&instruction.op),
        }
    }
    while let Some(op) = pending.pop() {
        for operand in op.operands() {
            if let Value::Local(local) = operand.value {
                live[local.index()] = true;
                pending.extend(pure_definitions[local.index()].take());
            }
        }
    }
    live
}

fn is_pure(op: &Op) -> bool {
    !matches!(op, Op::Load { .. } | Op::AtomicRmw { .. } | Op::CmpXchg { .. } | Op::Call { .. } | Op::InlineAsm { .. })
}
