//! Types, named ones and typed pointers included.

use rustc_hash::FxHashMap;

use super::lexer::{Kind, Name, Place, decimal, excerpt};
use super::{MAX_INTEGER_BITS, MAX_NESTING, MAX_VECTOR_LENGTH, Parser, Result, error_at};
use crate::ir::{AddressSpace, FloatKind, Type, TypeId};

/// The `%name = type ...` items of a file.
#[derive(Default)]
pub struct NamedTypes<'a> {
    /// Indices into `definitions`.
    pub ids: FxHashMap<Name<'a>, usize>,
    pub definitions: Vec<Definition<'a>>,
    /// The definitions that the one being read holds by value, and that have not been read yet.
    missing: Vec<usize>,
}

pub struct Definition<'a> {
    name: Name<'a>,
    place: Place,
    state: State,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Unread,
    WaitingForMembers,
    Known(TypeId),
}

impl<'a> NamedTypes<'a> {
    pub fn declare(&mut self, name: Name<'a>, place: Place) {
        self.definitions.push(Definition { name, place, state: State::Unread });
    }
}

/// The parameters of a function type.
pub struct Prototype {
    pub params: Vec<TypeId>,
    pub variadic: bool,
}

/// The types that LLVM spells with one word and that wavetank has no layout for.
fn is_other(word: &[u8]) -> bool {
    matches!(word, b"metadata" | b"token" | b"label" | b"fp128" | b"ppc_fp128" | b"x86_fp80" | b"x86_mmx" | b"x86_amx")
}

/// Whether `word` starts a type.
pub fn is_type(word: &[u8]) -> bool {
    match word {
        [b'i', b'0'..=b'9', ..] | b"void" | b"ptr" | b"half" | b"bfloat" | b"float" | b"double" | b"target" => true,
        _ => is_other(word),
    }
}

impl Parser<'_> {
    /// Reads every named type after those that it holds. A definition that comes too early is read twice.
    pub(super) fn define_named_types(&mut self) -> Result<()> {
        let mut stack: Vec<usize> = (0..self.named_types.definitions.len()).rev().collect();
        while let Some(index) = stack.pop() {
            let Definition { place, state, ref name } = self.named_types.definitions[index];
            if let State::Known(_) = state {
                continue;
            }
            let spelling = format!("%{name}");
            self.seek(place);
            let ty = if self.eat_word("opaque") { self.intern(Type::Other(spelling[..].into())) } else { self.ty()? };
            self.expect_item_end()?;
            self.named_types.definitions[index].state = if self.named_types.missing.is_empty() {
                State::Known(ty)
            } else if state == State::WaitingForMembers {
                return Err(error_at(place.line, format!("the type `{spelling}` contains itself")));
            } else {
                stack.push(index);
                stack.append(&mut self.named_types.missing);
                State::WaitingForMembers
            };
        }
        Ok(())
    }

    pub(super) fn intern(&mut self, ty: Type) -> TypeId {
        self.module.types.intern(ty)
    }

    pub(super) fn show(&self, ty: TypeId) -> String {
        format!("`{}`", self.module.types.display(ty))
    }

    /// `element`, or a vector of it if `shape` is a vector.
    pub(super) fn shaped_like(&mut self, shape: TypeId, element: TypeId) -> TypeId {
        match self.module.types[shape] {
            Type::Vector { count, .. } => self.intern(Type::Vector { element, count }),
            _ => element,
        }
    }

    /// A type that a value can have.
    pub(super) fn ty(&mut self) -> Result<TypeId> {
        match self.type_or_prototype()? {
            (_, Some(_)) => Err(self.error("a value cannot have a function type")),
            (ty, None) if self.module.types[ty] == Type::Void => Err(self.error("a value cannot have the type `void`")),
            (ty, None) => Ok(ty),
        }
    }

    /// Any type. A function type comes back as its result and its parameters.
    pub(super) fn type_or_prototype(&mut self) -> Result<(TypeId, Option<Prototype>)> {
        let (missing, unsized_type) = (self.named_types.missing.len(), self.unsized_type);
        let (mut ty, mut prototype) = (self.type_without_suffix()?, None);
        loop {
            if self.at(b'(') && prototype.is_none() {
                prototype = Some(self.nested(Self::prototype)?);
            } else if self.at(b'*') || self.word() == b"addrspace" {
                let space = self.address_space()?;
                self.expect(b'*')?;
                (ty, prototype) = (self.intern(Type::Pointer(space)), None);
                // A pointer needs nothing of its pointee.
                self.named_types.missing.truncate(missing);
                self.unsized_type = unsized_type;
            } else {
                break;
            }
        }
        if !self.module.types.is_sized(ty) {
            match &self.module.types[ty] {
                Type::Void => {}
                Type::Other(name) if matches!(&**name, "metadata" | "token") => {}
                _ => self.unsized_type = Some(ty),
            }
        }
        Ok((ty, prototype))
    }

    /// An optional `addrspace(N)`.
    pub(super) fn address_space(&mut self) -> Result<AddressSpace> {
        if !self.eat_word("addrspace") {
            return Ok(AddressSpace::FLAT);
        }
        self.expect(b'(')?;
        let space = match (self.token.kind, self.token.text) {
            (Kind::String, b"A") => self.skip().map(|()| AddressSpace::PRIVATE),
            (Kind::String, b"G") => self.skip().map(|()| AddressSpace::GLOBAL),
            (Kind::String, b"P") => self.skip().map(|()| AddressSpace::FLAT),
            _ => self.number("the number of an address space").map(AddressSpace),
        }?;
        self.expect(b')')?;
        Ok(space)
    }

    fn prototype(&mut self) -> Result<Prototype> {
        let (params, variadic) = self.parameter_list(Self::ty)?;
        Ok(Prototype { params, variadic })
    }

    /// `(a, b, ...)`: the parameters, and whether the dots are there.
    pub(super) fn parameter_list<T>(&mut self, parameter: impl Fn(&mut Self) -> Result<T>) -> Result<(Vec<T>, bool)> {
        self.expect(b'(')?;
        let mut variadic = false;
        let params = self.list(b')', |parser| {
            if variadic {
                return Err(parser.error("`...` must be the last parameter"));
            }
            variadic = parser.eat_word("...");
            if variadic { Ok(None) } else { parameter(parser).map(Some) }
        })?;
        Ok((params.into_iter().flatten().collect(), variadic))
    }

    fn type_without_suffix(&mut self) -> Result<TypeId> {
        let ty = match self.token.kind {
            Kind::Local => return self.named_type(),
            Kind::Mark(b'[' | b'<' | b'{') => self.nested(Self::bracketed_type)?,
            _ => self.word_type()?,
        };
        let ty = self.intern(ty);
        if self.module.types.depth(ty) > MAX_NESTING { Err(self.too_deep()) } else { Ok(ty) }
    }

    fn word_type(&mut self) -> Result<Type> {
        let ty = match self.word() {
            [b'i', digits @ ..] if let Some(bits) = decimal(digits) => {
                if !(1..=MAX_INTEGER_BITS.into()).contains(&bits) {
                    return Err(self.expected(&format!("an integer type of 1 to {MAX_INTEGER_BITS} bits")));
                }
                Type::Int(bits as u32)
            }
            b"ptr" => {
                self.advance();
                return self.address_space().map(Type::Pointer);
            }
            b"void" => Type::Void,
            b"half" => Type::Float(FloatKind::Half),
            b"bfloat" => Type::Float(FloatKind::BFloat),
            b"float" => Type::Float(FloatKind::Float),
            b"double" => Type::Float(FloatKind::Double),
            b"target" => {
                self.advance();
                let name = excerpt(self.lexer.clone().next().text);
                self.skip()?;
                return Ok(Type::Other(format!("target(\"{name}\")").into()));
            }
            word if is_other(word) => Type::Other(excerpt(word).into()),
            _ => return Err(self.expected("a type")),
        };
        self.advance();
        Ok(ty)
    }

    fn named_type(&mut self) -> Result<TypeId> {
        let name = self.advance().name();
        let Some(&index) = self.named_types.ids.get(&name) else {
            return Err(self.error(format!("expected a type, found `%{name}`, which is not defined as one")));
        };
        if let State::Known(ty) = self.named_types.definitions[index].state {
            return Ok(ty);
        }
        // Any type will do: the definition that is being read will be read again.
        self.named_types.missing.push(index);
        Ok(self.intern(Type::Int(8)))
    }

    fn bracketed_type(&mut self) -> Result<Type> {
        if self.eat(b'[') {
            let (count, element) = self.count_and_element(b']')?;
            return Ok(Type::Array { element, count });
        }
        let packed = self.eat(b'<');
        if packed && !self.at(b'{') {
            return self.vector_type();
        }
        self.advance();
        let fields = self.list(b'}', Self::ty)?.into();
        if packed {
            self.expect(b'>')?;
        }
        Ok(Type::Struct { fields, packed })
    }

    fn vector_type(&mut self) -> Result<Type> {
        let (count, element) = self.count_and_element(b'>')?;
        if !(1..=MAX_VECTOR_LENGTH.into()).contains(&count) {
            return Err(self.error(format!("a vector must have 1 to {MAX_VECTOR_LENGTH} elements, not {count}")));
        }
        if let Type::Vector { .. } | Type::Array { .. } | Type::Struct { .. } = self.module.types[element] {
            return Err(self.error(format!("a vector cannot hold {}", self.show(element))));
        }
        Ok(Type::Vector { element, count: count as u32 })
    }

    /// `4 x i32`, or `4x i32`, and the closing bracket.
    fn count_and_element(&mut self, close: u8) -> Result<(u64, TypeId)> {
        let joined = self.word().ends_with(b"x");
        let count = self.keyword("a number of elements", |word| decimal(word.strip_suffix(b"x").unwrap_or(word)))?;
        if !joined {
            self.expect_word("x")?;
        }
        let element = self.ty()?;
        self.expect(close)?;
        Ok((count, element))
    }
}
