//! Phis, terminators, and the instructions that no GPU kernel can use.

use rustc_hash::FxHashSet;

use super::lexer::excerpt;
use super::{Parser, Result};
use crate::ir::{Op, Type, TypeId, Value};

impl Parser<'_> {
    pub(super) fn phi(&mut self) -> Result<(TypeId, Op)> {
        self.skip_flags()?;
        let ty = self.ty()?;
        let mut entries = Vec::new();
        while if entries.is_empty() { self.at(b'[') } else { self.eat_operand_comma() } {
            self.expect(b'[')?;
            let value = self.value(ty)?;
            self.expect(b',')?;
            entries.push((value, self.use_label()?));
            self.expect(b']')?;
        }
        Ok((ty, Op::Phi(entries.into())))
    }

    pub(super) fn branch(&mut self) -> Result<Op> {
        if self.word() == b"label" {
            return self.successor().map(Op::Jump);
        }
        let boolean = self.intern(Type::Int(1));
        let condition = self.operand_of(boolean, "the condition")?;
        self.expect(b',')?;
        let then = self.successor()?;
        self.expect(b',')?;
        Ok(Op::Branch { condition, then, otherwise: self.successor()? })
    }

    pub(super) fn switch(&mut self) -> Result<Op> {
        let value = self.integer_operand("the value")?;
        self.expect(b',')?;
        let default = self.successor()?;
        self.expect(b'[')?;
        let (mut cases, mut seen) = (Vec::new(), FxHashSet::default());
        while !self.eat(b']') {
            let case = self.operand_of(value.ty, "a case")?;
            let words: Box<[u64]> = match &case.value {
                Value::Bits(bits) => [*bits].into(),
                Value::WideBits(words) => words.clone(),
                _ => return Err(self.error("a case must be a number")),
            };
            if !seen.insert(words) {
                return Err(self.error("the `switch` has this case already"));
            }
            self.expect(b',')?;
            cases.push((case, self.successor()?));
        }
        Ok(Op::Switch { value, default, cases: cases.into() })
    }

    pub(super) fn ret(&mut self, returns: TypeId) -> Result<Op> {
        let (ty, None) = self.type_or_prototype()? else { return Err(self.error("a function cannot be returned")) };
        self.same_type(ty, returns, "the returned value")?;
        Ok(Op::Return(if self.module.types[ty] == Type::Void { None } else { Some(self.value(ty)?) }))
    }

    /// Reads just enough for the rest of the function to make sense: the result's type and the successors.
    pub(super) fn unsupported(&mut self, opcode: &[u8]) -> Result<(TypeId, Op)> {
        let mut ty = self.intern(Type::Void);
        match opcode {
            b"invoke" | b"callbr" => {
                ty = self.call()?.0;
                self.expect_word("to")?;
                self.successor()?;
                if self.eat_word("unwind") {
                    self.successor()?;
                }
            }
            b"landingpad" => {
                ty = self.ty()?;
                self.eat_word("cleanup");
                while self.eat_word("catch") || self.eat_word("filter") {
                    self.operand()?;
                }
            }
            _ => _ = self.operand()?,
        }
        if let b"va_arg" | b"indirectbr" = opcode {
            self.expect(b',')?;
        }
        match opcode {
            b"va_arg" => ty = self.ty()?,
            b"indirectbr" | b"callbr" => _ = self.expect(b'[').and_then(|()| self.list(b']', Self::successor))?,
            _ => {}
        }
        Ok((ty, Op::Unsupported(format!("`{}`", excerpt(opcode)).into())))
    }
}
