//! The first pass: what the file defines, and where.

use std::collections::hash_map::Entry;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::lexer::{Kind, Name, Place, Token, excerpt};
use super::{Parser, Result, error_at};
use crate::ir::{AddressSpace, FunctionId, VariableId};

/// What an `@name` stands for.
#[derive(Clone, Copy)]
pub enum Symbol {
    Variable(VariableId, AddressSpace),
    Function(FunctionId),
    /// With the place after `alias`.
    Alias(Place),
}

#[derive(Default)]
pub struct Outline<'a> {
    pub symbols: FxHashMap<Name<'a>, Symbol>,
    /// The name of each variable, by id.
    pub variables: Vec<Place>,
    /// The `define` or `declare` of each function, by id.
    pub functions: Vec<Place>,
    /// The body of each numbered metadata node.
    pub nodes: FxHashMap<u32, Place>,
    /// The body of each named one.
    pub named_nodes: FxHashMap<&'a [u8], Place>,
}

/// Adds `key`, which `token` spells, unless it is there already.
fn define<K: Eq + Hash, V>(map: &mut FxHashMap<K, V>, key: K, value: V, sigil: char, token: Token) -> Result<()> {
    let Entry::Vacant(entry) = map.entry(key) else {
        return Err(error_at(token.place.line, format!("`{sigil}{}` is defined twice", token.name())));
    };
    entry.insert(value);
    Ok(())
}

impl<'a> Parser<'a> {
    pub(super) fn read_outline(&mut self) -> Result<()> {
        while self.token.kind != Kind::End {
            self.expect_item_end()?;
            let first = self.advance();
            match (first.kind, first.text) {
                (Kind::Word, b"define" | b"declare") => self.outline_function(first.place)?,
                (Kind::Word, b"attributes") => self.attribute_group()?,
                (Kind::Word, b"target") if self.eat_word("triple") => self.triple()?,
                (Kind::Global, _) => self.outline_variable(first)?,
                (Kind::Local, _) => {
                    self.expect(b'=')?;
                    self.expect_word("type")?;
                    define(&mut self.named_types.ids, first.name(), self.named_types.definitions.len(), '%', first)?;
                    self.named_types.declare(first.name(), self.token.place);
                }
                (Kind::Metadata, name) => {
                    self.expect(b'=')?;
                    match first.number() {
                        Some(number) => define(&mut self.outline.nodes, number, self.token.place, '!', first)?,
                        None => define(&mut self.outline.named_nodes, name, self.token.place, '!', first)?,
                    }
                }
                _ => {}
            }
            while !self.at_item_end() {
                self.skip()?;
            }
        }
        Ok(())
    }

    /// Whether the token starts another item of the file, or ends it.
    pub(super) fn at_item_end(&mut self) -> bool {
        match (self.token.kind, self.token.text) {
            (Kind::End | Kind::Mark(b'^'), _) => true,
            (Kind::Word, b"define" | b"declare" | b"attributes" | b"source_filename" | b"module") => true,
            (Kind::Word, b"uselistorder" | b"uselistorder_bb") => true,
            (Kind::Word, b"target") => self.lexer.peek() != Some(b'('),
            (Kind::Word, b"$") => self.lexer.peek() == Some(b'"'),
            (Kind::Word, [b'$', ..]) | (Kind::Global | Kind::Local | Kind::Metadata, _) => {
                self.lexer.peek() == Some(b'=')
            }
            _ => false,
        }
    }

    pub(super) fn expect_item_end(&mut self) -> Result<()> {
        if self.at_item_end() { Ok(()) } else { Err(self.expected("an LLVM IR definition or declaration")) }
    }

    fn triple(&mut self) -> Result<()> {
        self.expect(b'=')?;
        let triple = self.take(Kind::String, "a target triple")?;
        if !(triple.text.is_empty() || triple.text.starts_with(b"amdgcn") || triple.text.starts_with(b"amdgpu")) {
            let triple = excerpt(triple.text);
            return Err(self.error(format!("this IR is for `{triple}`; compile it for `amdgcn-amd-amdhsa`")));
        }
        self.module.triple = triple.string();
        self.expect_item_end()
    }

    fn outline_function(&mut self, place: Place) -> Result<()> {
        while self.token.kind != Kind::Global && !self.at_item_end() {
            self.skip()?;
        }
        if self.token.kind != Kind::Global || self.at_item_end() {
            return Err(error_at(place.line, "this function has no `@name`"));
        }
        let name = self.advance();
        let id = FunctionId(self.outline.functions.len() as u32);
        self.outline.functions.push(place);
        define(&mut self.outline.symbols, name.name(), Symbol::Function(id), '@', name)
    }

    fn outline_variable(&mut self, name: Token<'a>) -> Result<()> {
        let space = self.variable_prefix()?.space;
        let symbol = if let b"alias" | b"ifunc" = self.advance().text {
            Symbol::Alias(self.token.place)
        } else {
            self.outline.variables.push(name.place);
            Symbol::Variable(VariableId(self.outline.variables.len() as u32 - 1), space)
        };
        define(&mut self.outline.symbols, name.name(), symbol, '@', name)
    }
}
