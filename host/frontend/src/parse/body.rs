//! The body of a function: its blocks, and the names of its values.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::computations::{self, Form};
use super::edges::Edges;
use super::globals::PendingBody;
use super::lexer::{Kind, Name, Token};
use super::{Parser, Result, error_at};
use crate::ir::{Block, BlockId, Instruction, LocalId, Op, Type, TypeId};

/// What a `%name` stands for. Ids are given at the first mention, which may come before the definition.
#[derive(Clone, Copy, PartialEq)]
enum Meaning {
    Value(LocalId, TypeId),
    /// Until the body ends, a [`BlockId`] is an index into [`Body::labels`].
    Label(BlockId),
}

struct Binding {
    meaning: Meaning,
    /// The line of its first use, while it has no definition.
    awaited_since: Option<u32>,
}

/// The state of the function that is being read.
#[derive(Default)]
pub struct Body<'a> {
    names: FxHashMap<Name<'a>, Binding>,
    /// How many of the names have no definition yet.
    awaited: u32,
    /// The number that the next unnamed value or block takes.
    next_number: u32,
    locals: u32,
    /// The position of each label's block in the text, with the label's name.
    labels: Vec<(BlockId, Name<'a>)>,
    /// The label of the block that is being read.
    current: u32,
    /// Every branch so far, from label to label.
    branches: Vec<(BlockId, BlockId)>,
}

impl<'a> Body<'a> {
    /// Looks `name` up as a value of type `ty`, or as a label. A mismatch gives what it stood for before.
    fn mention(&mut self, name: Name<'a>, ty: Option<TypeId>, line: u32) -> std::result::Result<&mut Binding, Meaning> {
        match self.names.entry(name) {
            Entry::Occupied(entry) => match (entry.get().meaning, ty) {
                (Meaning::Label(_), None) => Ok(entry.into_mut()),
                (Meaning::Value(_, known), Some(ty)) if known == ty => Ok(entry.into_mut()),
                (meaning, _) => Err(meaning),
            },
            Entry::Vacant(entry) => {
                let meaning = if let Some(ty) = ty {
                    self.locals += 1;
                    Meaning::Value(LocalId(self.locals - 1), ty)
                } else {
                    self.labels.push((BlockId(0), entry.key().clone()));
                    Meaning::Label(BlockId(self.labels.len() as u32 - 1))
                };
                self.awaited += 1;
                Ok(entry.insert(Binding { meaning, awaited_since: Some(line) }))
            }
        }
    }
}

impl Meaning {
    fn id(self) -> u32 {
        let (Self::Value(LocalId(id), _) | Self::Label(BlockId(id))) = self;
        id
    }

    fn ty(self) -> Option<TypeId> {
        if let Self::Value(_, ty) = self { Some(ty) } else { None }
    }
}

/// Whether `word` starts an instruction.
pub fn is_instruction(word: &[u8]) -> bool {
    is_terminator(word)
        || computations::opcode(word).is_some()
        || matches!(word, b"alloca" | b"load" | b"store" | b"atomicrmw" | b"cmpxchg" | b"fence" | b"phi" | b"call")
        || matches!(word, b"tail" | b"musttail" | b"notail" | b"va_arg" | b"landingpad")
}

fn is_terminator(word: &[u8]) -> bool {
    matches!(word, b"br" | b"ret" | b"switch" | b"unreachable" | b"invoke" | b"callbr" | b"indirectbr" | b"resume")
}

impl<'a> Parser<'a> {
    pub(super) fn function_body(&mut self, pending: PendingBody<'a>) -> Result<()> {
        self.body = Body::default();
        self.seek(pending.place);
        let function = &self.module.functions[pending.function.index()];
        let (result, line) = (function.result, function.line);
        for (position, name) in pending.parameter_names.into_iter().enumerate() {
            self.define(name, Some(self.module.functions[pending.function.index()].params[position].ty), line)?;
        }
        self.expect(b'{')?;
        let mut blocks = Vec::new();
        while blocks.is_empty() || !self.at(b'}') {
            blocks.push(self.block(BlockId(blocks.len() as u32), result)?);
            while self.eat_word("uselistorder") {
                self.operand().and_then(|_| self.expect(b',')).and_then(|()| self.skip())?;
            }
        }
        self.advance();
        self.expect_item_end()?;
        if self.body.awaited > 0 {
            let awaited = self.body.names.iter().filter_map(|(name, binding)| Some((binding.awaited_since?, name)));
            if let Some((line, name)) = awaited.min_by_key(|&(line, _)| line) {
                return Err(error_at(line, format!("`%{name}` is not defined")));
            }
        }
        Edges::new(&self.body.labels, &self.body.branches).resolve(&mut blocks)?;
        let function = &mut self.module.functions[pending.function.index()];
        (function.blocks, function.locals) = (blocks, self.body.locals);
        Ok(())
    }

    fn block(&mut self, position: BlockId, returns: TypeId) -> Result<Block> {
        let line = self.token.place.line;
        let label = (self.token.kind == Kind::Label).then(|| self.advance());
        self.body.current = self.define(label, None, line)?;
        self.body.labels[self.body.current as usize].0 = position;
        let mut instructions = Vec::new();
        let mut phis_allowed = true;
        loop {
            if self.token.kind == Kind::Hash && self.token.text.starts_with(b"dbg_") {
                self.skip_with_arguments()?;
                continue;
            }
            if self.token.kind == Kind::Label || self.at(b'}') {
                return Err(self.error("this block does not end with a terminator such as `br` or `ret`"));
            }
            let line = self.token.place.line;
            let name = (self.token.kind == Kind::Local).then(|| self.advance());
            if name.is_some() {
                self.expect(b'=')?;
            }
            let opcode = self.word();
            if opcode == b"phi" && !phis_allowed {
                return Err(error_at(line, "a `phi` must come before the other instructions of its block"));
            }
            phis_allowed &= opcode == b"phi";
            instructions.extend(self.instruction(name, line, returns)?);
            if is_terminator(opcode) {
                instructions.shrink_to_fit();
                return Ok(Block { instructions });
            }
        }
    }

    /// Nothing comes back for an instruction that only carries debug information.
    fn instruction(&mut self, name: Option<Token<'a>>, line: u32, returns: TypeId) -> Result<Option<Instruction>> {
        (self.unsized_type, self.approximate) = (None, false);
        let (ty, op) = self.operation(returns)?;
        let result = match (&self.module.types[ty], name) {
            (Type::Void, None) => None,
            (Type::Void, Some(name)) => {
                return Err(error_at(line, format!("`%{}` names an instruction that has no result", name.name())));
            }
            _ => Some(LocalId(self.define(name, Some(ty), line)?)),
        };
        let Some(op) = op else {
            while self.eat(b',') {
                self.skip_attachment()?;
            }
            return Ok(None);
        };
        let (op, approximate) = (self.unless_unsized(op), self.approximate);
        let mut instruction = Instruction { result, ty, op, line, location: None, approximate };
        while self.eat(b',') {
            self.instruction_attachment(&mut instruction)?;
        }
        Ok(Some(instruction))
    }

    fn operation(&mut self, returns: TypeId) -> Result<(TypeId, Option<Op>)> {
        if let Some(opcode) = computations::opcode(self.word()) {
            return self.computation(opcode, Form::Instruction).map(|(ty, op)| (ty, Some(op)));
        }
        if !is_instruction(self.word()) {
            return Err(self.expected("an instruction"));
        }
        let (ty, op) = match self.advance().text {
            b"call" => return self.call(),
            b"tail" | b"musttail" | b"notail" => return self.expect_word("call").and_then(|()| self.call()),
            b"alloca" => self.alloca()?,
            b"load" => self.load()?,
            b"atomicrmw" => self.atomic_rmw()?,
            b"cmpxchg" => self.compare_exchange()?,
            b"phi" => self.phi()?,
            b"store" => (self.intern(Type::Void), self.store()?),
            b"fence" => (self.intern(Type::Void), self.fence()?),
            b"br" => (self.intern(Type::Void), self.branch()?),
            b"switch" => (self.intern(Type::Void), self.switch()?),
            b"ret" => (self.intern(Type::Void), self.ret(returns)?),
            b"unreachable" => (self.intern(Type::Void), Op::Unreachable),
            opcode => self.unsupported(opcode)?,
        };
        Ok((ty, Some(op)))
    }

    /// Defines a value of type `ty`, or a label, and returns its id. One without a name takes the next number.
    fn define(&mut self, token: Option<Token<'a>>, ty: Option<TypeId>, line: u32) -> Result<u32> {
        let next = self.body.next_number;
        let name = token.map_or(Name::Number(next), |token| token.name());
        if let Name::Number(number) = name {
            if number < next {
                return Err(error_at(line, format!("`%{number}` is out of order: the next free number is {next}")));
            }
            self.body.next_number = number.saturating_add(1);
        }
        if let Ok(binding) = self.body.mention(name.clone(), ty, line)
            && binding.awaited_since.take().is_some()
        {
            let id = binding.meaning.id();
            self.body.awaited -= 1;
            return Ok(id);
        }
        let Binding { meaning, awaited_since } = self.body.names[&name];
        let problem = awaited_since.map_or("is defined twice".into(), |first_use| {
            format!("is {}, but line {first_use} uses it as {}", self.describe(ty), self.describe(meaning.ty()))
        });
        Err(error_at(line, format!("`%{name}` {problem}")))
    }

    fn describe(&self, ty: Option<TypeId>) -> String {
        ty.map_or("a label".into(), |ty| self.show(ty))
    }

    fn use_name(&mut self, token: Token<'a>, ty: Option<TypeId>) -> Result<u32> {
        match self.body.mention(token.name(), ty, token.place.line) {
            Ok(binding) => Ok(binding.meaning.id()),
            Err(known) => {
                let (name, known, wanted) = (token.name(), self.describe(known.ty()), self.describe(ty));
                Err(error_at(token.place.line, format!("`%{name}` is {known}, not {wanted}")))
            }
        }
    }

    pub(super) fn use_local(&mut self, ty: TypeId) -> Result<LocalId> {
        let token = self.advance();
        self.use_name(token, Some(ty)).map(LocalId)
    }

    /// The type of the local that the token names, if it has been mentioned.
    pub(super) fn known_local_type(&self) -> Option<TypeId> {
        self.body.names.get(&self.token.name()).filter(|_| self.token.kind == Kind::Local)?.meaning.ty()
    }

    pub(super) fn use_label(&mut self) -> Result<BlockId> {
        let token = self.take(Kind::Local, "the `%name` of a block")?;
        self.use_name(token, None).map(BlockId)
    }

    /// `label %name`, as a successor of the current block.
    pub(super) fn successor(&mut self) -> Result<BlockId> {
        self.expect_word("label")?;
        let target = self.use_label()?;
        // The entry block's label is the first to be mentioned.
        if target == BlockId(0) {
            return Err(self.error("nothing may branch to the entry block"));
        }
        self.body.branches.push((BlockId(self.body.current), target));
        Ok(target)
    }
}
