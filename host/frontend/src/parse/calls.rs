//! Calls of functions, intrinsics and inline assembly.

use super::lexer::{Kind, Token, excerpt};
use super::outline::Symbol;
use super::types::Prototype;
use super::{Parser, Result, body};
use crate::ir::{AddressSpace, Function, FunctionId, Op, Operand, Param, Type, TypeId, Value};

fn accepts(params: impl ExactSizeIterator<Item = TypeId>, variadic: bool, arguments: &[Operand]) -> bool {
    (arguments.len() == params.len() || variadic && arguments.len() > params.len())
        && params.zip(arguments).all(|(param, argument)| param == argument.ty)
}

impl<'a> Parser<'a> {
    /// What follows `call`. A call of `llvm.dbg.*` has no operation.
    pub(super) fn call(&mut self) -> Result<(TypeId, Option<Op>)> {
        self.skip_flags()?;
        self.leading_attributes()?;
        let (result, prototype) = self.type_or_prototype()?;
        let is_intrinsic = self.token.kind == Kind::Global && self.token.text.starts_with(b"llvm.");
        let op = if is_intrinsic && self.token.text.starts_with(b"llvm.dbg.") && self.module.types[result] == Type::Void
        {
            self.skip_with_arguments()?;
            None
        } else if self.eat_word("asm") {
            Some(self.inline_assembly(prototype)?)
        } else if is_intrinsic && !self.outline.symbols.contains_key(&self.token.name()) {
            let name = self.advance();
            let arguments = self.arguments(prototype)?;
            Some(Op::Call { callee: self.declare_intrinsic(name, result, &arguments), arguments })
        } else {
            let callee = self.callee()?;
            let arguments = self.arguments(prototype)?;
            Some(self.checked_call(callee, result, arguments))
        };
        self.skip_call_attributes()?;
        Ok((result, op))
    }

    fn callee(&mut self) -> Result<Operand> {
        let known = self.known_local_type().filter(|&ty| matches!(self.module.types[ty], Type::Pointer(_)));
        let ty = known.unwrap_or_else(|| self.intern(Type::Pointer(AddressSpace::FLAT)));
        self.value(ty)
    }

    fn arguments(&mut self, prototype: Option<Prototype>) -> Result<Box<[Operand]>> {
        self.expect(b'(')?;
        let arguments = self.list(b')', |parser| {
            let is_metadata = parser.word() == b"metadata";
            let ty = parser.ty()?;
            if is_metadata {
                return Ok(Operand { ty, value: Value::Metadata(parser.metadata_argument()?.into()) });
            }
            parser.parameter_attributes(ty)?;
            parser.value(ty)
        })?;
        if prototype.is_some_and(|stated| !accepts(stated.params.into_iter(), stated.variadic, &arguments)) {
            return Err(self.error("the arguments do not match the function type that the call states"));
        }
        Ok(arguments.into())
    }

    /// LLVM lets a call disagree with its callee, and only running it is undefined.
    fn checked_call(&self, callee: Operand, result: TypeId, arguments: Box<[Operand]>) -> Op {
        if let Value::Function(id) = callee.value {
            let function = &self.module.functions[id.index()];
            // Compilers differ on the address space of opaque handles, such as OpenCL's `event_t`.
            let is_pointer = |ty: TypeId| matches!(self.module.types[ty], Type::Pointer(_));
            let seen_as = |own, given| if is_pointer(own) && is_pointer(given) { given } else { own };
            let given = arguments.iter().map(|argument| argument.ty).chain(std::iter::repeat(result));
            let params: Vec<_> =
                function.params.iter().zip(given).map(|(param, given)| seen_as(param.ty, given)).collect();
            let agrees = seen_as(function.result, result) == result
                && accepts(params.into_iter(), function.variadic, &arguments);
            if !agrees && !function.name.starts_with("llvm.") {
                let (name, line) = (excerpt(function.name.as_bytes()), function.line);
                return Op::Unsupported(
                    format!("a call of `{name}` with other types than it has on line {line}").into(),
                );
            }
        }
        Op::Call { callee, arguments }
    }

    /// An intrinsic needs no declaration; its first call stands for one.
    fn declare_intrinsic(&mut self, name: Token<'a>, result: TypeId, arguments: &[Operand]) -> Operand {
        let id = FunctionId(self.module.functions.len() as u32);
        let params = arguments.iter().map(|argument| Param::of(argument.ty)).collect();
        self.module.functions.push(Function::declared(name.string(), params, result, name.place.line));
        self.outline.symbols.insert(name.name(), Symbol::Function(id));
        Operand { ty: self.intern(Type::Pointer(AddressSpace::FLAT)), value: Value::Function(id) }
    }

    fn inline_assembly(&mut self, prototype: Option<Prototype>) -> Result<Op> {
        while let b"sideeffect" | b"alignstack" | b"inteldialect" | b"unwind" = self.word() {
            self.advance();
        }
        let text = self.take(Kind::String, "the assembly text")?.string().into();
        self.expect(b',')?;
        let constraints = self.take(Kind::String, "the assembly's constraints")?.string().into();
        Ok(Op::InlineAsm { text, constraints, arguments: self.arguments(prototype)? })
    }

    /// Skips attributes and operand bundles.
    fn skip_call_attributes(&mut self) -> Result<()> {
        loop {
            let same_line = self.token.place.line == self.last_line;
            match (self.token.kind, self.token.text) {
                (Kind::Hash, [b'0'..=b'9', ..]) => self.skip()?,
                (Kind::String, _) => _ = self.string_attribute()?,
                (Kind::Word, word) if same_line && word != b"to" && !body::is_instruction(word) => {
                    self.skip_with_arguments()?;
                }
                (Kind::Mark(b'['), _) => return self.skip(),
                _ => return Ok(()),
            }
        }
    }
}
