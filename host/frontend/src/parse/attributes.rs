//! Attributes of functions, parameters and calls. Those that change nothing in a simulation are skipped
//! whatever their name, since every LLVM release brings new ones.

use std::sync::Arc;

use super::lexer::Kind;
use super::{Parser, Result, constants, types};
use crate::ir::{Param, Passing, TypeId};

/// `"key"="value"` pairs.
pub type StringAttributes = Arc<[(String, String)]>;

impl Parser<'_> {
    /// `#0 = { ... }`
    pub(super) fn attribute_group(&mut self) -> Result<()> {
        let number = self.token.number().filter(|_| self.token.kind == Kind::Hash);
        let number = number.ok_or_else(|| self.expected("the number of an attribute group"))?;
        self.advance();
        self.expect(b'=')?;
        self.expect(b'{')?;
        let mut attributes = Vec::new();
        while !self.eat(b'}') {
            match self.token.kind {
                Kind::String => attributes.push(self.string_attribute()?),
                Kind::Word | Kind::Mark(b'=') => self.skip_with_arguments()?,
                _ => return Err(self.expected("an attribute or `}`")),
            }
        }
        self.attribute_groups.insert(number, attributes.into());
        self.expect_item_end()
    }

    /// `"key"` or `"key"="value"`
    pub(super) fn string_attribute(&mut self) -> Result<(String, String)> {
        let key = self.advance().string();
        let value = if self.eat(b'=') { self.take(Kind::String, "a string")?.string() } else { String::new() };
        Ok((key, value))
    }

    /// Skips what comes before the result type of a function or call, and says whether it makes a kernel.
    pub(super) fn leading_attributes(&mut self) -> Result<bool> {
        let mut is_kernel = false;
        loop {
            match self.token.kind {
                Kind::Word if !types::is_type(self.token.text) => {
                    let numbered = self.eat_word("cc");
                    is_kernel |= matches!(self.word(), b"amdgpu_kernel" | b"spir_kernel" | b"cc91" | b"cc76")
                        || numbered && matches!(self.word(), b"91" | b"76");
                    self.skip_with_arguments()?;
                }
                Kind::String => _ = self.string_attribute()?,
                Kind::Metadata => self.skip_attachment()?,
                _ => return Ok(is_kernel),
            }
        }
    }

    /// What lies between the type `ty` of a parameter or argument and its name or value.
    pub(super) fn parameter_attributes(&mut self, ty: TypeId) -> Result<Param> {
        let mut param = Param::of(ty);
        loop {
            match (self.token.kind, self.token.text) {
                (Kind::Word, b"align") => {
                    self.advance();
                    let parenthesised = self.eat(b'(');
                    param.align = Some(self.alignment()?);
                    if parenthesised {
                        self.expect(b')')?;
                    }
                }
                (Kind::Word, word @ (b"byval" | b"byref")) => {
                    self.advance();
                    self.expect(b'(')?;
                    let pointee = self.sized_type()?;
                    self.expect(b')')?;
                    param.passing =
                        if word == b"byval" { Passing::ByValue(pointee) } else { Passing::ByReference(pointee) };
                }
                (Kind::Word, word) if !constants::is_value(word) && !types::is_type(word) => {
                    param.restrict |= word == b"noalias";
                    self.skip_with_arguments()?;
                }
                (Kind::String, _) => _ = self.string_attribute()?,
                _ => return Ok(param),
            }
        }
    }
}
