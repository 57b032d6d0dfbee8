//! The operations that only compute a value, which may be instructions or constant expressions.

use super::{Parser, Result};
use crate::ir::{BinaryOp, CastOp, FloatPredicate, IntPredicate, Op, Operand, Type, TypeId, Value};

/// An expression has parentheses around its operands, and gives each of them a type.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Instruction,
    Expression,
}

#[derive(Clone, Copy)]
pub enum Opcode {
    Binary(BinaryOp),
    Cast(CastOp),
    FNeg,
    ICmp,
    FCmp,
    Select,
    Freeze,
    ExtractElement,
    InsertElement,
    ShuffleVector,
    ExtractValue,
    InsertValue,
    GetElementPtr,
}

#[rustfmt::skip]
pub fn opcode(word: &[u8]) -> Option<Opcode> {
    use {BinaryOp::*, CastOp::*, Opcode::*};
    Some(match word {
        b"add" => Binary(Add), b"sub" => Binary(Sub), b"mul" => Binary(Mul),
        b"udiv" => Binary(UDiv), b"sdiv" => Binary(SDiv), b"urem" => Binary(URem), b"srem" => Binary(SRem),
        b"shl" => Binary(Shl), b"lshr" => Binary(LShr), b"ashr" => Binary(AShr),
        b"and" => Binary(And), b"or" => Binary(Or), b"xor" => Binary(Xor),
        b"fadd" => Binary(FAdd), b"fsub" => Binary(FSub), b"fmul" => Binary(FMul),
        b"fdiv" => Binary(FDiv), b"frem" => Binary(FRem),
        b"trunc" => Cast(Trunc), b"zext" => Cast(ZExt), b"sext" => Cast(SExt),
        b"fptrunc" => Cast(FpTrunc), b"fpext" => Cast(FpExt),
        b"fptoui" => Cast(FpToUi), b"fptosi" => Cast(FpToSi), b"uitofp" => Cast(UiToFp), b"sitofp" => Cast(SiToFp),
        b"ptrtoint" | b"ptrtoaddr" => Cast(PtrToInt), b"inttoptr" => Cast(IntToPtr),
        b"bitcast" => Cast(Bitcast), b"addrspacecast" => Cast(AddrSpaceCast),
        b"fneg" => FNeg, b"icmp" => ICmp, b"fcmp" => FCmp, b"select" => Select, b"freeze" => Freeze,
        b"extractelement" => ExtractElement, b"insertelement" => InsertElement, b"shufflevector" => ShuffleVector,
        b"extractvalue" => ExtractValue, b"insertvalue" => InsertValue, b"getelementptr" => GetElementPtr,
        _ => return None,
    })
}

#[rustfmt::skip]
fn int_predicate(word: &[u8]) -> Option<IntPredicate> {
    use IntPredicate::*;
    Some(match word {
        b"eq" => Eq, b"ugt" => Ugt, b"uge" => Uge, b"ult" => Ult, b"ule" => Ule,
        b"ne" => Ne, b"sgt" => Sgt, b"sge" => Sge, b"slt" => Slt, b"sle" => Sle,
        _ => return None,
    })
}

#[rustfmt::skip]
fn float_predicate(word: &[u8]) -> Option<FloatPredicate> {
    use FloatPredicate::*;
    Some(match word {
        b"oeq" => Oeq, b"ogt" => Ogt, b"oge" => Oge, b"olt" => Olt, b"ole" => Ole, b"one" => One, b"ord" => Ord,
        b"ueq" => Ueq, b"ugt" => Ugt, b"uge" => Uge, b"ult" => Ult, b"ule" => Ule, b"une" => Une, b"uno" => Uno,
        b"false" => False, b"true" => True,
        _ => return None,
    })
}

/// The value of a scalar or of a vector of equal elements, if it is a plain number.
fn uniform_number(operand: &Operand) -> Option<u64> {
    match &operand.value {
        Value::Bits(bits) => Some(*bits),
        Value::Zero => Some(0),
        Value::Splat(element) => uniform_number(element),
        Value::Aggregate(elements) => elements.iter().map(uniform_number).reduce(|a, b| a.filter(|_| a == b))?,
        _ => None,
    }
}

impl Parser<'_> {
    /// Skips the flags that only license optimisation.
    pub(super) fn skip_flags(&mut self) -> Result<()> {
        while let b"nuw" | b"nsw" | b"nusw" | b"exact" | b"disjoint" | b"nneg" | b"samesign" | b"inbounds"
        | b"inrange" | b"fast" | b"nnan" | b"ninf" | b"nsz" | b"arcp" | b"contract" | b"afn" | b"reassoc" =
            self.word()
        {
            self.approximate |= matches!(self.word(), b"fast" | b"afn");
            if self.advance().text == b"inrange" && self.at(b'(') {
                self.skip()?;
            }
        }
        Ok(())
    }

    /// Fails unless `ty` `fits` its `role`. An operation on an unsized type will be refused whole, so it passes.
    pub(super) fn require(&self, fits: bool, role: &str, wanted: &str, ty: TypeId) -> Result<()> {
        if fits || self.unsized_type.is_some() {
            return Ok(());
        }
        Err(self.error(format!("{role} must be {wanted}, not {}", self.show(ty))))
    }

    /// `op`, or its refusal if it mentions a type without a layout.
    pub(super) fn unless_unsized(&self, op: Op) -> Op {
        self.unsized_type.map_or(op, |ty| Op::Unsupported(format!("the type {}", self.show(ty)).into()))
    }

    /// The type itself, or its element if it is a vector.
    pub(super) fn scalar(&self, ty: TypeId) -> &Type {
        &self.module.types[self.module.types.elements(ty).0]
    }

    fn vector_length(&self, ty: TypeId) -> Option<u32> {
        if let Type::Vector { count, .. } = self.module.types[ty] { Some(count) } else { None }
    }

    pub(super) fn computation(&mut self, opcode: Opcode, form: Form) -> Result<(TypeId, Op)> {
        self.advance();
        self.skip_flags()?;
        match opcode {
            Opcode::Binary(op) => self.enclosed(form, |parser| parser.binary(op, form)),
            Opcode::Cast(op) => self.enclosed(form, |parser| parser.cast(op)),
            Opcode::FNeg => self.enclosed(form, Self::negate),
            Opcode::ICmp => self.compare_integers(form),
            Opcode::FCmp => self.compare_floats(form),
            Opcode::Select => self.enclosed(form, Self::select),
            Opcode::Freeze => self.enclosed(form, Self::freeze),
            Opcode::ExtractElement => self.enclosed(form, Self::extract_element),
            Opcode::InsertElement => self.enclosed(form, Self::insert_element),
            Opcode::ShuffleVector => self.enclosed(form, Self::shuffle),
            Opcode::ExtractValue => self.enclosed(form, Self::extract_value),
            Opcode::InsertValue => self.enclosed(form, Self::insert_value),
            Opcode::GetElementPtr => self.enclosed(form, Self::element_pointer),
        }
    }

    fn enclosed<T>(&mut self, form: Form, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if form == Form::Instruction {
            return read(self);
        }
        self.expect(b'(')?;
        let result = read(self)?;
        self.expect(b')')?;
        Ok(result)
    }

    /// Two operands of one type.
    fn pair(&mut self, form: Form) -> Result<(Operand, Operand)> {
        let first = self.operand()?;
        self.expect(b',')?;
        let second = match form {
            Form::Instruction => self.value(first.ty),
            Form::Expression => self.operand_of(first.ty, "the second operand"),
        }?;
        Ok((first, second))
    }

    fn require_floats(&self, ty: TypeId) -> Result<()> {
        self.require(matches!(self.scalar(ty), Type::Float(_)), "the operands", "floating-point", ty)
    }

    fn binary(&mut self, op: BinaryOp, form: Form) -> Result<(TypeId, Op)> {
        let (a, b) = self.pair(form)?;
        match op {
            BinaryOp::FAdd | BinaryOp::FSub | BinaryOp::FMul | BinaryOp::FDiv | BinaryOp::FRem => {
                self.require_floats(a.ty)
            }
            _ => self.require(matches!(self.scalar(a.ty), Type::Int(_)), "the operands", "integers", a.ty),
        }?;
        Ok((a.ty, Op::Binary(op, a, b)))
    }

    fn negate(&mut self) -> Result<(TypeId, Op)> {
        let operand = self.operand()?;
        self.require_floats(operand.ty)?;
        Ok((operand.ty, Op::FNeg(operand)))
    }

    fn freeze(&mut self) -> Result<(TypeId, Op)> {
        let operand = self.operand()?;
        Ok((operand.ty, Op::Freeze(operand)))
    }

    /// The type of a comparison of two `operands`.
    fn truth_for(&mut self, operands: TypeId) -> TypeId {
        let boolean = self.intern(Type::Int(1));
        self.shaped_like(operands, boolean)
    }

    fn compare_integers(&mut self, form: Form) -> Result<(TypeId, Op)> {
        let predicate = self.keyword("an integer comparison such as `eq` or `slt`", int_predicate)?;
        let (a, b) = self.enclosed(form, |parser| parser.pair(form))?;
        let fits = matches!(self.scalar(a.ty), Type::Int(_) | Type::Pointer(_));
        self.require(fits, "the operands", "integers or pointers", a.ty)?;
        Ok((self.truth_for(a.ty), Op::ICmp(predicate, a, b)))
    }

    fn compare_floats(&mut self, form: Form) -> Result<(TypeId, Op)> {
        let predicate = self.keyword("a floating-point comparison such as `oeq` or `ult`", float_predicate)?;
        let (a, b) = self.enclosed(form, |parser| parser.pair(form))?;
        self.require_floats(a.ty)?;
        Ok((self.truth_for(a.ty), Op::FCmp(predicate, a, b)))
    }

    fn cast(&mut self, op: CastOp) -> Result<(TypeId, Op)> {
        let source = self.operand()?;
        self.expect_word("to")?;
        let target = self.ty()?;
        if !self.can_cast(op, source.ty, target) && self.unsized_type.is_none() {
            let name = format!("{op:?}").to_lowercase();
            return Err(self.error(format!(
                "`{name}` cannot turn {} into {}",
                self.show(source.ty),
                self.show(target)
            )));
        }
        Ok((target, Op::Cast(op, source)))
    }

    fn can_cast(&self, op: CastOp, source: TypeId, target: TypeId) -> bool {
        use Type::{Float, Int, Pointer};
        let types = &self.module.types;
        let ((from, from_count), (to, to_count)) = (types.elements(source), types.elements(target));
        let Some((from_bits, to_bits)) = types.scalar_bits(from).zip(types.scalar_bits(to)) else { return false };
        let elements_fit = match (op, &types[from], &types[to]) {
            (CastOp::Bitcast, Int(_) | Float(_), Int(_) | Float(_)) => {
                return from_bits * from_count == to_bits * to_count;
            }
            (CastOp::Bitcast, Pointer(_), Pointer(_)) => return from == to && from_count == to_count,
            (CastOp::Trunc, Int(_), Int(_)) | (CastOp::FpTrunc, Float(_), Float(_)) => from_bits > to_bits,
            (CastOp::ZExt | CastOp::SExt, Int(_), Int(_)) | (CastOp::FpExt, Float(_), Float(_)) => from_bits < to_bits,
            (CastOp::FpToUi | CastOp::FpToSi, Float(_), Int(_)) => true,
            (CastOp::UiToFp | CastOp::SiToFp, Int(_), Float(_)) => true,
            (CastOp::PtrToInt, Pointer(_), Int(_)) | (CastOp::IntToPtr, Int(_), Pointer(_)) => true,
            (CastOp::AddrSpaceCast, Pointer(_), Pointer(_)) => from != to,
            _ => false,
        };
        elements_fit && self.vector_length(source) == self.vector_length(target)
    }

    fn select(&mut self) -> Result<(TypeId, Op)> {
        let condition = self.operand()?;
        self.expect(b',')?;
        let (then, otherwise) = self.pair(Form::Expression)?;
        let fits = self.module.types[condition.ty] == Type::Int(1) || condition.ty == self.truth_for(then.ty);
        self.require(fits, "the condition", "`i1` or one `i1` for each element", condition.ty)?;
        Ok((then.ty, Op::Select { condition, then, otherwise }))
    }

    /// A vector and the comma after it, with the type of its elements.
    fn vector_operand(&mut self) -> Result<(Operand, TypeId)> {
        let vector = self.operand()?;
        self.require(self.vector_length(vector.ty).is_some(), "the first operand", "a vector", vector.ty)?;
        self.expect(b',')?;
        let element = self.module.types.elements(vector.ty).0;
        Ok((vector, element))
    }

    pub(super) fn integer_operand(&mut self, role: &str) -> Result<Operand> {
        let operand = self.operand()?;
        self.require(matches!(self.module.types[operand.ty], Type::Int(_)), role, "an integer", operand.ty)?;
        Ok(operand)
    }

    fn extract_element(&mut self) -> Result<(TypeId, Op)> {
        let (vector, element) = self.vector_operand()?;
        Ok((element, Op::ExtractElement { vector, index: self.integer_operand("the index")? }))
    }

    fn insert_element(&mut self) -> Result<(TypeId, Op)> {
        let (vector, element) = self.vector_operand()?;
        let element = self.operand_of(element, "the element")?;
        self.expect(b',')?;
        Ok((vector.ty, Op::InsertElement { vector, element, index: self.integer_operand("the index")? }))
    }

    fn shuffle(&mut self) -> Result<(TypeId, Op)> {
        let (first, element) = self.vector_operand()?;
        let second = self.operand_of(first.ty, "the second operand")?;
        self.expect(b',')?;
        let mask = self.operand()?;
        let fits = self.vector_length(mask.ty).is_some() && *self.scalar(mask.ty) == Type::Int(32);
        self.require(fits, "the mask", "a vector of `i32`", mask.ty)?;
        let choices = 2 * self.module.types.elements(first.ty).1;
        let choice = |entry: &Operand| match uniform_number(entry) {
            None if entry.value == Value::Undefined => Ok(None),
            Some(index) if index < choices.into() => Ok(Some(index as u32)),
            _ => Err(self.error(format!("the mask must hold constants below {choices}"))),
        };
        let choices = match &mask.value {
            Value::Aggregate(entries) => entries.iter().map(choice).collect::<Result<_>>()?,
            _ => vec![choice(&mask)?; self.module.types.elements(mask.ty).1 as usize].into(),
        };
        Ok((self.shaped_like(mask.ty, element), Op::ShuffleVector { first, second, mask: choices }))
    }

    /// The indices that lead into `ty`, and the type that they reach.
    fn path(&mut self, mut ty: TypeId) -> Result<(Box<[u32]>, TypeId)> {
        let mut path = Vec::new();
        self.expect(b',')?;
        loop {
            let index: u32 = self.number("an index")?;
            let member = self.module.types.member(ty, index.into()).filter(|_| self.vector_length(ty).is_none());
            ty = member.ok_or_else(|| self.error(format!("{} has no field {index}", self.show(ty))))?;
            path.push(index);
            if !self.eat_operand_comma() {
                return Ok((path.into(), ty));
            }
        }
    }

    fn extract_value(&mut self) -> Result<(TypeId, Op)> {
        let aggregate = self.operand()?;
        let (path, ty) = self.path(aggregate.ty)?;
        Ok((ty, Op::ExtractValue { aggregate, path }))
    }

    fn insert_value(&mut self) -> Result<(TypeId, Op)> {
        let aggregate = self.operand()?;
        self.expect(b',')?;
        let element = self.operand()?;
        let (path, ty) = self.path(aggregate.ty)?;
        self.same_type(element.ty, ty, "the inserted value")?;
        Ok((aggregate.ty, Op::InsertValue { aggregate, element, path }))
    }

    fn element_pointer(&mut self) -> Result<(TypeId, Op)> {
        let source = self.sized_type()?;
        self.expect(b',')?;
        let base = self.operand()?;
        self.require(matches!(self.scalar(base.ty), Type::Pointer(_)), "the base", "a pointer", base.ty)?;
        let (mut result, mut reached, mut indices) = (base.ty, source, Vec::new());
        while self.eat_operand_comma() {
            self.skip_flags()?;
            let mut index = self.operand()?;
            self.require(matches!(self.scalar(index.ty), Type::Int(_)), "an index", "an integer", index.ty)?;
            match (self.vector_length(result), self.vector_length(index.ty)) {
                (None, _) => result = self.shaped_like(index.ty, result),
                (a, b) => self.require(b.is_none() || a == b, "an index", "as long as the other vectors", index.ty)?,
            }
            if !indices.is_empty() {
                reached = self.step_into(reached, &mut index)?;
            }
            indices.push(index);
        }
        Ok((result, Op::GetElementPtr { source, base, indices: indices.into() }))
    }

    /// The type that `index` picks out of `ty`. However a field's number is spelled, it becomes one constant.
    fn step_into(&self, ty: TypeId, index: &mut Operand) -> Result<TypeId> {
        match self.module.types[ty] {
            Type::Array { element, .. } | Type::Vector { element, .. } => Ok(element),
            Type::Struct { .. } => {
                let number = uniform_number(index).ok_or_else(|| self.error("a struct's index must be a constant"))?;
                let field = Operand { ty: self.module.types.elements(index.ty).0, value: Value::Bits(number) };
                index.value = if field.ty == index.ty { field.value } else { Value::Splat(field.into()) };
                let member = self.module.types.member(ty, number);
                member.ok_or_else(|| self.error(format!("{} has no field {number}", self.show(ty))))
            }
            _ => Err(self.error(format!("too many indices: {} has no elements", self.show(ty)))),
        }
    }
}
