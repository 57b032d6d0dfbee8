//! Global variables and the headers of functions.

use super::lexer::{Kind, Place, Token};
use super::{Parser, Result};
use crate::ir::{AddressSpace, Function, FunctionId, Param, Passing, Type, Variable};

/// What a variable states before `global` or `constant`.
pub struct VariablePrefix {
    pub space: AddressSpace,
    is_declaration: bool,
}

/// A function's body, to be read once every function's signature is known.
pub struct PendingBody<'a> {
    pub function: FunctionId,
    pub parameter_names: Vec<Option<Token<'a>>>,
    /// The place of its `{`.
    pub place: Place,
}

impl<'a> Parser<'a> {
    /// From the `=` up to, but without, `global`, `constant` or `alias`.
    pub(super) fn variable_prefix(&mut self) -> Result<VariablePrefix> {
        self.expect(b'=')?;
        let mut prefix = VariablePrefix { space: AddressSpace::FLAT, is_declaration: false };
        loop {
            match self.word() {
                b"global" | b"constant" | b"alias" | b"ifunc" => return Ok(prefix),
                b"addrspace" => prefix.space = self.address_space()?,
                word if word.is_empty() || super::types::is_type(word) => {
                    return Err(self.expected("`global`, `constant` or `alias`"));
                }
                word => {
                    prefix.is_declaration |= matches!(word, b"external" | b"extern_weak");
                    self.skip_with_arguments()?;
                }
            }
        }
    }

    pub(super) fn variable(&mut self) -> Result<()> {
        let name = self.advance();
        let VariablePrefix { space, is_declaration } = self.variable_prefix()?;
        let constant = self.advance().text == b"constant";
        let ty = self.sized_type()?;
        let initializer = if is_declaration { None } else { Some(self.constant(ty)?) };
        let mut align = None;
        while self.eat(b',') {
            match (self.token.kind, self.token.text) {
                (Kind::Metadata, _) => self.skip_attachment()?,
                (Kind::Word, b"align") => align = Some(self.skip().and_then(|()| self.alignment())?),
                (Kind::Word, b"section" | b"partition" | b"code_model") => self.skip_named_string()?,
                (Kind::Word, _) => self.skip_with_arguments()?,
                _ => return Err(self.expected("a property of the variable, such as `align`")),
            }
        }
        while let Kind::Hash | Kind::String | Kind::Mark(b'=') = self.token.kind {
            self.advance();
        }
        let (line, name) = (name.place.line, name.string());
        self.module.variables.push(Variable { name, ty, space, initializer, constant, align, line });
        self.expect_item_end()
    }

    fn skip_named_string(&mut self) -> Result<()> {
        self.advance();
        self.take(Kind::String, "a string").map(drop)
    }

    pub(super) fn function_header(&mut self) -> Result<Option<PendingBody<'a>>> {
        let keyword = self.advance();
        let is_kernel = self.leading_attributes()?;
        let (result, None) = self.type_or_prototype()? else { return Err(self.expected("the function's `@name`")) };
        let name = self.take(Kind::Global, "the function's `@name`")?.string();
        if is_kernel && self.module.types[result] != Type::Void {
            return Err(self.error(format!("a kernel must return `void`, not {}", self.show(result))));
        }
        let (params, variadic) = self.parameter_list(Self::parameter)?;
        let (params, parameter_names): (Vec<_>, _) = params.into_iter().unzip();
        let mut function =
            Function { is_kernel, variadic, ..Function::declared(name, params, result, keyword.place.line) };
        self.function_properties(&mut function)?;
        let id = FunctionId(self.module.functions.len() as u32);
        self.module.functions.push(function);
        if keyword.text == b"declare" {
            return self.expect_item_end().map(|()| None);
        }
        Ok(Some(PendingBody { function: id, parameter_names, place: self.token.place }))
    }

    fn parameter(&mut self) -> Result<(Param, Option<Token<'a>>)> {
        let ty = self.ty()?;
        let param = self.parameter_attributes(ty)?;
        if param.passing != Passing::Direct && !matches!(self.module.types[ty], Type::Pointer(_)) {
            return Err(self.error(format!("`byval` and `byref` need a pointer, not {}", self.show(ty))));
        }
        let token = (self.token.kind == Kind::Local).then(|| self.advance());
        // clang renames an argument whose type the calling convention changes.
        let name = token.filter(|token| token.number().is_none()).map(|token| token.string().replace(".coerce", ""));
        Ok((Param { name, ..param }, token))
    }

    /// Everything between the parameters and the body.
    fn function_properties(&mut self, function: &mut Function) -> Result<()> {
        let (mut groups, mut inline) = (Vec::new(), Vec::new());
        while !self.at(b'{') && !self.at_item_end() {
            match (self.token.kind, self.token.text) {
                (Kind::Hash, _) => groups.extend(self.advance().number()),
                (Kind::String, _) => inline.push(self.string_attribute()?),
                (Kind::Metadata, _) => self.function_attachment(function)?,
                (Kind::Word, b"section" | b"partition" | b"gc") => self.skip_named_string()?,
                (Kind::Word, b"prefix" | b"prologue" | b"personality") => {
                    self.advance();
                    self.nested(Self::operand)?;
                }
                (Kind::Word, _) => self.skip_with_arguments()?,
                _ => return Err(self.expected("an attribute or the function's body")),
            }
        }
        groups.sort_unstable();
        groups.dedup();
        // As in LLVM, a group that is never defined is empty.
        let groups: Vec<_> = groups.iter().filter_map(|number| self.attribute_groups.get(number)).collect();
        function.attributes = match groups[..] {
            [group] if inline.is_empty() => group.clone(),
            _ => inline.into_iter().chain(groups.iter().flat_map(|group| group.iter().cloned())).collect(),
        };
        Ok(())
    }
}
