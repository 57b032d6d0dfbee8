//! Operands: locals, globals and constants.

use super::computations::Form;
use super::lexer::{Kind, Name, Place};
use super::outline::Symbol;
use super::{Parser, Result, literals};
use crate::ir::{CastOp, FloatKind, Op, Operand, Type, TypeId, Value};

/// Every use of an alias copies what it names, so that must be small.
const MAX_ALIAS_OPERANDS: u32 = 32;

/// Whether `word` starts a value.
pub fn is_value(word: &[u8]) -> bool {
    match word {
        [b'0'..=b'9' | b'-' | b'+', ..] | [b'u' | b's' | b'f', b'0', b'x', ..] => true,
        b"true" | b"false" | b"null" | b"none" | b"undef" | b"poison" | b"zeroinitializer" | b"c" | b"splat" => true,
        b"blockaddress" | b"dso_local_equivalent" | b"no_cfi" => true,
        _ => super::computations::opcode(word).is_some(),
    }
}

impl<'a> Parser<'a> {
    /// A type and a value of it.
    pub(super) fn operand(&mut self) -> Result<Operand> {
        let ty = self.ty()?;
        self.value(ty)
    }

    /// A type, which must be `ty`, and a value of it.
    pub(super) fn operand_of(&mut self, ty: TypeId, role: &str) -> Result<Operand> {
        let found = self.ty()?;
        self.same_type(found, ty, role)?;
        self.value(ty)
    }

    pub(super) fn same_type(&self, found: TypeId, wanted: TypeId, role: &str) -> Result<()> {
        if found == wanted {
            return Ok(());
        }
        Err(self.error(format!("{role} must be {}, not {}", self.show(wanted), self.show(found))))
    }

    pub(super) fn value(&mut self, ty: TypeId) -> Result<Operand> {
        let value = match self.token.kind {
            Kind::Local if self.nesting == 0 => Value::Local(self.use_local(ty)?),
            Kind::Global => {
                let name = self.advance().name();
                let global = self.global(&name, ty)?;
                if global.ty != ty {
                    return Err(self.error(format!("`@{name}` is {}, not {}", self.show(global.ty), self.show(ty))));
                }
                global.value
            }
            Kind::Mark(b'[' | b'<' | b'{') => self.nested(|parser| parser.aggregate(ty))?,
            _ => match self.literal(ty)? {
                Some(value) => value,
                None => self.nested(|parser| parser.compound_constant(ty))?,
            },
        };
        Ok(Operand { ty, value })
    }

    /// A value outside any function.
    pub(super) fn constant(&mut self, ty: TypeId) -> Result<Operand> {
        if self.token.kind == Kind::Local { Err(self.expected("a constant")) } else { self.value(ty) }
    }

    /// The address of a global. A function is in whichever address space `wanted` points to.
    pub(super) fn global(&mut self, name: &Name<'a>, wanted: TypeId) -> Result<Operand> {
        match self.outline.symbols.get(name).copied() {
            Some(Symbol::Variable(id, space)) => {
                Ok(Operand { ty: self.intern(Type::Pointer(space)), value: Value::Variable(id) })
            }
            Some(Symbol::Function(id)) if matches!(self.module.types[wanted], Type::Pointer(_)) => {
                Ok(Operand { ty: wanted, value: Value::Function(id) })
            }
            Some(Symbol::Function(_)) => Err(self.error(format!("`@{name}` is a function, not {}", self.show(wanted)))),
            Some(Symbol::Alias(place)) => self.alias(name, place),
            None => Err(self.error(format!("`@{name}` is not defined or declared"))),
        }
    }

    fn alias(&mut self, name: &Name<'a>, place: Place) -> Result<Operand> {
        if let Some(known) = self.aliases.get(name) {
            return known.clone().ok_or_else(|| self.error(format!("the alias `@{name}` names itself")));
        }
        self.aliases.insert(name.clone(), None);
        let unsized_type = self.unsized_type;
        let target = self.visit(place, |parser| parser.nested(Self::alias_target))?;
        self.unsized_type = unsized_type;
        let mut operands = 0;
        target.walk(&mut |_| operands += 1);
        if operands > MAX_ALIAS_OPERANDS {
            return Err(self.error(format!("the alias `@{name}` has more than {MAX_ALIAS_OPERANDS} operands")));
        }
        self.aliases.insert(name.clone(), Some(target.clone()));
        Ok(target)
    }

    fn alias_target(&mut self) -> Result<Operand> {
        self.type_or_prototype()?;
        self.expect(b',')?;
        // LLVM leaves out the type before an expression.
        self.expression()?.map_or_else(|| self.operand(), Ok)
    }

    /// A constant that has no other inside it, if the token starts one.
    fn literal(&mut self, ty: TypeId) -> Result<Option<Value>> {
        let value = match (self.word(), &self.module.types[ty]) {
            (b"undef" | b"poison", _) => Some(Value::Undefined),
            (b"zeroinitializer", _) | (b"null", Type::Pointer(_)) | (b"none", Type::Other(_)) => Some(Value::Zero),
            (b"c", &Type::Array { element, count }) if self.module.types[element] == Type::Int(8) => {
                self.advance();
                let bytes = self.take(Kind::String, "a string")?.bytes();
                if bytes.len() as u64 != count {
                    return Err(self.error(format!("this string has {} bytes, but its type has {count}", bytes.len())));
                }
                return Ok(Some(Value::Bytes(bytes.into())));
            }
            (word, &Type::Int(bits)) => literals::integer(word, bits),
            (_, &Type::Float(kind)) => self.float_literal(kind)?.map(Value::Bits),
            // Nothing can be computed from an `fp128`, so its value does not matter.
            ([b'0'..=b'9' | b'-' | b'+', ..] | [b'f', b'0', ..], Type::Other(_)) => Some(Value::Undefined),
            _ => None,
        };
        if value.is_some() {
            self.advance();
        }
        Ok(value)
    }

    /// Stops on the last token of the literal.
    fn float_literal(&mut self, kind: FloatKind) -> Result<Option<u64>> {
        let word = self.word();
        if !word.ends_with(b"nan") || self.lexer.peek() != Some(b'(') {
            return Ok(literals::float(word, None, kind));
        }
        self.advance();
        self.advance();
        let bits = self.keyword("a NaN payload that fits the type", |payload| {
            literals::float(word, Some(literals::hexadecimal(payload.strip_prefix(b"0x")?)?), kind)
        })?;
        if self.at(b')') { Ok(Some(bits)) } else { Err(self.expected("`)`")) }
    }

    fn compound_constant(&mut self, ty: TypeId) -> Result<Value> {
        if let Some(expression) = self.expression()? {
            self.same_type(expression.ty, ty, "this constant expression")?;
            return Ok(expression.value);
        }
        match (self.word(), &self.module.types[ty]) {
            (b"splat", &Type::Vector { element, .. }) => {
                self.advance();
                self.expect(b'(')?;
                let element = self.operand_of(element, "the element")?;
                self.expect(b')')?;
                Ok(Value::Splat(element.into()))
            }
            (b"dso_local_equivalent" | b"no_cfi", _) => {
                self.advance();
                Ok(self.value(ty)?.value)
            }
            (b"blockaddress", Type::Pointer(_)) => {
                self.skip_with_arguments()?;
                Ok(Value::Expression(Op::Unsupported("`blockaddress`".into()).into()))
            }
            _ => Err(self.expected(&format!("a value of type {}", self.show(ty)))),
        }
    }

    /// A constant expression, if the token starts one.
    fn expression(&mut self) -> Result<Option<Operand>> {
        let Some(opcode) = super::computations::opcode(self.word()) else { return Ok(None) };
        let outer = self.unsized_type.take();
        let (ty, op) = self.computation(opcode, Form::Expression)?;
        let op = self.unless_unsized(op);
        self.unsized_type = outer;
        Ok(Some(match op {
            // With typed pointers, this is how a function or variable is used as another type.
            Op::Cast(CastOp::Bitcast, source) if source.ty == ty => source,
            op => Operand { ty, value: Value::Expression(op.into()) },
        }))
    }

    fn aggregate(&mut self, ty: TypeId) -> Result<Value> {
        let (open, close, count): (&[u8], &[u8], u64) = match self.module.types[ty] {
            Type::Array { count, .. } => (b"[", b"]", count),
            Type::Vector { count, .. } => (b"<", b">", count.into()),
            Type::Struct { ref fields, packed: false } => (b"{", b"}", fields.len() as u64),
            Type::Struct { ref fields, packed: true } => (b"<{", b"}>", fields.len() as u64),
            _ => return Err(self.expected(&format!("a value of type {}", self.show(ty)))),
        };
        open.iter().try_for_each(|&mark| self.expect(mark))?;
        let mut position = 0;
        let elements = self.list(close[0], |parser| {
            position += 1;
            match parser.module.types.member(ty, position - 1) {
                Some(member) => parser.operand_of(member, "this element"),
                None => parser.operand(),
            }
        })?;
        close[1..].iter().try_for_each(|&mark| self.expect(mark))?;
        if position != count {
            return Err(self.error(format!("{} has {count} elements, but {position} are given", self.show(ty))));
        }
        Ok(Value::Aggregate(elements.into()))
    }
}
