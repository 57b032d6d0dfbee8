//! The instructions that touch memory.

use wavetank_core::legalizer::{Hints, Ordering, Scope, Spaces};

use super::lexer::{Kind, excerpt};
use super::{Parser, Result};
use crate::ir::{AddressSpace, Op, Operand, RmwOp, Semantics, Type, TypeId};

#[rustfmt::skip]
fn rmw_op(word: &[u8]) -> Option<RmwOp> {
    use RmwOp::*;
    Some(match word {
        b"xchg" => Xchg, b"add" => Add, b"sub" => Sub, b"and" => And, b"nand" => Nand, b"or" => Or, b"xor" => Xor,
        b"max" => Max, b"min" => Min, b"umax" => UMax, b"umin" => UMin,
        b"uinc_wrap" => UIncWrap, b"udec_wrap" => UDecWrap, b"usub_cond" => USubCond, b"usub_sat" => USubSat,
        b"fadd" => FAdd, b"fsub" => FSub, b"fmax" => FMax, b"fmin" => FMin,
        b"fmaximum" => FMaximum, b"fminimum" => FMinimum,
        _ => return None,
    })
}

const UNORDERED: (&str, Ordering) = ("unordered", Ordering::Unordered);
const MONOTONIC: (&str, Ordering) = ("monotonic", Ordering::Monotonic);
const ACQUIRE: (&str, Ordering) = ("acquire", Ordering::Acquire);
const RELEASE: (&str, Ordering) = ("release", Ordering::Release);
const ACQ_REL: (&str, Ordering) = ("acq_rel", Ordering::AcquireRelease);
const SEQ_CST: (&str, Ordering) = ("seq_cst", Ordering::SequentiallyConsistent);

/// The orderings that an instruction may have, with their spellings.
type Orderings = &'static [(&'static str, Ordering)];

const LOAD: Orderings = &[UNORDERED, MONOTONIC, ACQUIRE, SEQ_CST];
const STORE: Orderings = &[UNORDERED, MONOTONIC, RELEASE, SEQ_CST];
const UPDATE: Orderings = &[MONOTONIC, ACQUIRE, RELEASE, ACQ_REL, SEQ_CST];
const FAILURE: Orderings = &[MONOTONIC, ACQUIRE, SEQ_CST];
const FENCE: Orderings = &[ACQUIRE, RELEASE, ACQ_REL, SEQ_CST];

impl Parser<'_> {
    /// A type that can be in memory.
    pub(super) fn sized_type(&mut self) -> Result<TypeId> {
        let ty = self.ty()?;
        self.require(self.module.types.is_sized(ty), "the type", "one that memory can hold", ty)?;
        Ok(ty)
    }

    pub(super) fn alloca(&mut self) -> Result<(TypeId, Op)> {
        let ty = self.sized_type()?;
        let (mut count, mut align, mut space) = (None, None, AddressSpace::FLAT);
        while self.eat_operand_comma() {
            if self.eat_word("align") {
                align = Some(self.alignment()?);
            } else if self.word() == b"addrspace" {
                space = self.address_space()?;
            } else {
                count = Some(self.integer_operand("the number of elements")?);
            }
        }
        Ok((self.intern(Type::Pointer(space)), Op::Alloca { ty, count, align }))
    }

    pub(super) fn load(&mut self) -> Result<(TypeId, Op)> {
        let (atomic, hints) = (self.eat_word("atomic"), self.volatility());
        let ty = self.sized_type()?;
        self.expect(b',')?;
        let address = self.address()?;
        let semantics = self.access_semantics(atomic.then_some(LOAD), hints, ty)?;
        Ok((ty, Op::Load { address, semantics }))
    }

    pub(super) fn store(&mut self) -> Result<Op> {
        let (atomic, hints) = (self.eat_word("atomic"), self.volatility());
        let ty = self.sized_type()?;
        let value = self.value(ty)?;
        self.expect(b',')?;
        let address = self.address()?;
        let semantics = self.access_semantics(atomic.then_some(STORE), hints, ty)?;
        Ok(Op::Store { address, value, semantics })
    }

    pub(super) fn atomic_rmw(&mut self) -> Result<(TypeId, Op)> {
        let hints = self.volatility();
        let op = self.keyword("an atomic operation such as `add` or `xchg`", rmw_op)?;
        let address = self.address()?;
        self.expect(b',')?;
        let value = self.operand()?;
        let (fits, wanted) = match op {
            RmwOp::Xchg => (self.module.types.scalar_bits(value.ty).is_some(), "an integer, a float or a pointer"),
            RmwOp::FAdd | RmwOp::FSub | RmwOp::FMax | RmwOp::FMin | RmwOp::FMaximum | RmwOp::FMinimum => {
                (matches!(self.scalar(value.ty), Type::Float(_)), "floating-point")
            }
            _ => (matches!(self.module.types[value.ty], Type::Int(_)), "an integer"),
        };
        self.require(fits, "the operand", wanted, value.ty)?;
        let semantics = self.access_semantics(Some(UPDATE), hints, value.ty)?;
        Ok((value.ty, Op::AtomicRmw { op, address, value, semantics }))
    }

    pub(super) fn compare_exchange(&mut self) -> Result<(TypeId, Op)> {
        self.eat_word("weak");
        let hints = self.volatility();
        let address = self.address()?;
        self.expect(b',')?;
        let expected = self.operand()?;
        let ty = expected.ty;
        let fits = matches!(self.module.types[ty], Type::Int(_) | Type::Pointer(_));
        self.require(fits, "the operands", "integers or pointers", ty)?;
        self.require_atomic_width(ty)?;
        self.expect(b',')?;
        let new = self.operand_of(ty, "the new value")?;
        let semantics = self.atomic_semantics(UPDATE, hints)?;
        let failure = self.ordering(FAILURE)?;
        self.skip_alignment()?;
        let fields = [ty, self.intern(Type::Int(1))].into();
        let result = self.intern(Type::Struct { fields, packed: false });
        Ok((result, Op::CmpXchg { address, expected, new, semantics, failure }))
    }

    pub(super) fn fence(&mut self) -> Result<Op> {
        Ok(Op::Fence { semantics: self.atomic_semantics(FENCE, Hints::empty())?, tagged: Spaces::empty() })
    }

    fn volatility(&mut self) -> Hints {
        if self.eat_word("volatile") { Hints::VOLATILE } else { Hints::empty() }
    }

    fn address(&mut self) -> Result<Operand> {
        let address = self.operand()?;
        let fits = matches!(self.module.types[address.ty], Type::Pointer(_));
        self.require(fits, "the address", "a pointer", address.ty)?;
        Ok(address)
    }

    fn skip_alignment(&mut self) -> Result<()> {
        if self.eat_operand_comma() {
            self.expect_word("align")?;
            self.alignment()?;
        }
        Ok(())
    }

    fn require_atomic_width(&self, ty: TypeId) -> Result<()> {
        let (element, count) = self.module.types.elements(ty);
        let bits = self.module.types.scalar_bits(element).unwrap_or(0) * count;
        let wanted = "a scalar or vector whose size in bytes is a power of two";
        self.require(bits >= 8 && bits.is_power_of_two(), "the type of an atomic access", wanted, ty)
    }

    /// What follows the operands of an access to a `ty`; it is atomic if it has `orderings` to pick from.
    fn access_semantics(&mut self, orderings: Option<Orderings>, hints: Hints, ty: TypeId) -> Result<Semantics> {
        let semantics = match orderings {
            Some(orderings) => self.require_atomic_width(ty).and_then(|()| self.atomic_semantics(orderings, hints))?,
            None => Semantics { ordering: Ordering::NotAtomic, scope: Scope::System, hints },
        };
        self.skip_alignment()?;
        Ok(semantics)
    }

    fn atomic_semantics(&mut self, orderings: Orderings, mut hints: Hints) -> Result<Semantics> {
        let mut scope = Scope::System;
        if self.eat_word("syncscope") {
            self.expect(b'(')?;
            let name = self.take(Kind::String, "the name of a scope")?.text;
            let bare = if name == b"one-as" { Some(&b""[..]) } else { name.strip_suffix(b"-one-as") };
            hints.set(Hints::ONE_ADDRESS_SPACE, bare.is_some());
            scope = match bare.unwrap_or(name) {
                b"" => Scope::System,
                b"agent" => Scope::Agent,
                b"cluster" => Scope::Cluster,
                b"workgroup" => Scope::Workgroup,
                b"wavefront" => Scope::Wavefront,
                b"singlethread" => Scope::SingleThread,
                _ => {
                    let known = "agent, cluster, workgroup, wavefront and singlethread; for the system, name none";
                    return Err(self.error(format!("AMD GPUs have no scope `{}`. They have {known}", excerpt(name))));
                }
            };
            self.expect(b')')?;
        }
        Ok(Semantics { ordering: self.ordering(orderings)?, scope, hints })
    }

    fn ordering(&mut self, allowed: Orderings) -> Result<Ordering> {
        allowed.iter().find(|(name, _)| self.eat_word(name)).map(|&(_, ordering)| ordering).ok_or_else(|| {
            let names: Vec<_> = allowed.iter().map(|&(name, _)| name).collect();
            self.expected(&format!("an ordering that this instruction can have ({})", names.join(", ")))
        })
    }
}
