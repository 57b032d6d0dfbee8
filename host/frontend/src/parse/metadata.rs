//! The metadata that changes what a kernel does or how it is launched.

use wavetank_core::legalizer::{Hints, Spaces};

use super::lexer::{Kind, Place, Token, decimal};
use super::{Parser, Result, error_at};
use crate::ir::{Function, Instruction, Op, Param};

/// The tuples that are read once for each use are short. A cap keeps a long one from making that quadratic.
const MAX_SHORT_TUPLE: usize = 16;

/// An element of a tuple, or a field of a debug node.
#[derive(Clone, Copy)]
pub enum Item<'a> {
    Node(Place),
    String(Token<'a>),
    Number(u64),
    Other,
}

impl<'a> Parser<'a> {
    /// `!7`, or a node written in place. Returns where its body is.
    pub(super) fn node(&mut self) -> Result<Place> {
        let token = self.take(Kind::Metadata, "a metadata node")?;
        match token.number() {
            Some(number) => self
                .outline
                .nodes
                .get(&number)
                .copied()
                .ok_or_else(|| self.error(format!("`!{number}` is not defined"))),
            None if self.at(b'{') || self.at(b'(') => self.skip().map(|()| token.place),
            None => Err(self.error("expected a metadata node such as `!0`")),
        }
    }

    /// Reads up to the comma or bracket that ends an item.
    pub(super) fn item(&mut self) -> Result<Item<'a>> {
        self.eat_word("distinct");
        match self.token.kind {
            Kind::Metadata | Kind::String if self.token.quoted => return Ok(Item::String(self.advance())),
            Kind::Metadata => return self.node().map(Item::Node),
            _ => {}
        }
        let mut number = None;
        let mut open_vectors = 0_usize;
        while open_vectors > 0 || !matches!(self.token.kind, Kind::Mark(b',' | b'}' | b')')) {
            open_vectors = (open_vectors + usize::from(self.at(b'<'))).saturating_sub(self.at(b'>').into());
            number = decimal(self.word());
            self.skip()?;
        }
        Ok(number.map_or(Item::Other, Item::Number))
    }

    /// The first `limit` elements of `!{...}`; none for any other kind of node.
    fn tuple(&mut self, node: Place, limit: usize) -> Result<Vec<Item<'a>>> {
        self.visit(node, |parser| {
            parser.eat_word("distinct");
            parser.take(Kind::Metadata, "a metadata node")?;
            let mut items = Vec::new();
            if parser.eat(b'{') {
                while items.len() < limit && !parser.at(b'}') {
                    if !items.is_empty() {
                        parser.expect(b',')?;
                    }
                    items.push(parser.item()?);
                }
            }
            Ok(items)
        })
    }

    /// What follows `metadata` among the arguments of a call.
    pub(super) fn metadata_argument(&mut self) -> Result<String> {
        Ok(match self.item()? {
            Item::String(text) => text.string(),
            Item::Node(node) if let [Item::String(text)] = self.tuple(node, 2)?[..] => text.string(),
            _ => String::new(),
        })
    }

    /// `!kind !7`. The node need not exist, as IR is often pasted without the metadata that does not matter.
    pub(super) fn skip_attachment(&mut self) -> Result<()> {
        self.take(Kind::Metadata, "a metadata attachment such as `!dbg`")?;
        if self.take(Kind::Metadata, "a metadata node")?.number().is_none() {
            self.skip()?;
        }
        Ok(())
    }

    /// The node of an attachment.
    fn attached(&mut self) -> Result<Place> {
        self.advance();
        self.node()
    }

    pub(super) fn instruction_attachment(&mut self, instruction: &mut Instruction) -> Result<()> {
        let kind = if self.token.kind == Kind::Metadata { self.token.text } else { &[] };
        match (kind, &mut instruction.op) {
            (b"dbg", _) => {
                let node = self.attached()?;
                instruction.location = Some(self.location(node)?);
                return Ok(());
            }
            (b"fpmath", _) => instruction.approximate = true,
            (b"mmra", Op::Fence { tagged, .. }) => {
                let node = self.attached()?;
                *tagged = self.fence_tags(node)?;
                return Ok(());
            }
            (
                b"nontemporal" | b"amdgpu.last.use",
                Op::Load { semantics, .. }
                | Op::Store { semantics, .. }
                | Op::AtomicRmw { semantics, .. }
                | Op::CmpXchg { semantics, .. },
            ) => semantics.hints |= if kind == b"nontemporal" { Hints::NONTEMPORAL } else { Hints::LAST_USE },
            _ => {}
        }
        self.skip_attachment()
    }

    /// The node is one tag or a tuple of them. LLVM 21 renamed `amdgpu-as` to `amdgpu-synchronize-as`.
    fn fence_tags(&mut self, node: Place) -> Result<Spaces> {
        let named = |tag: &[Item]| match tag {
            [Item::String(key), Item::String(space)] if matches!(key.text, b"amdgpu-as" | b"amdgpu-synchronize-as") => {
                match space.text {
                    b"global" => Spaces::GLOBAL,
                    b"local" => Spaces::LDS,
                    _ => Spaces::empty(),
                }
            }
            _ => Spaces::empty(),
        };
        let items = self.tuple(node, MAX_SHORT_TUPLE + 1)?;
        if items.len() > MAX_SHORT_TUPLE {
            return Err(self.error(format!("a fence may have at most {MAX_SHORT_TUPLE} tags")));
        }
        let mut spaces = named(&items);
        for item in items {
            if let Item::Node(tag) = item {
                spaces |= named(&self.tuple(tag, 3)?);
            }
        }
        Ok(spaces)
    }

    pub(super) fn function_attachment(&mut self, function: &mut Function) -> Result<()> {
        let field: fn(&mut Param) -> &mut Option<String> = match self.token.text {
            b"reqd_work_group_size" => return self.three_sizes(&mut function.required_workgroup_size),
            b"work_group_size_hint" => return self.three_sizes(&mut function.workgroup_size_hint),
            b"kernel_arg_name" => |param| &mut param.name,
            b"kernel_arg_base_type" => |param| &mut param.source_type,
            b"kernel_arg_type" => |param| &mut param.declared_type,
            b"kernel_arg_type_qual" => |param| &mut param.qualifiers,
            _ => return self.skip_attachment(),
        };
        let node = self.attached()?;
        for (item, param) in self.tuple(node, function.params.len())?.into_iter().zip(&mut function.params) {
            if let Item::String(text) = item {
                *field(param) = Some(text.string());
            }
        }
        Ok(())
    }

    fn three_sizes(&mut self, field: &mut Option<[u32; 3]>) -> Result<()> {
        let kind = self.token.string();
        let node = self.attached()?;
        let sizes = match self.tuple(node, 4)?[..] {
            [Item::Number(x), Item::Number(y), Item::Number(z)] if x.max(y).max(z) <= u32::MAX.into() => [x, y, z],
            _ => return Err(error_at(node.line, format!("`!{kind}` must hold three sizes"))),
        };
        *field = Some(sizes.map(|size| size as u32));
        Ok(())
    }

    /// The first elements of each tuple that `!name` lists.
    fn named_tuples(&mut self, name: &str) -> Result<Vec<Vec<Item<'a>>>> {
        let Some(&list) = self.outline.named_nodes.get(name.as_bytes()) else { return Ok(Vec::new()) };
        let nodes = self.tuple(list, usize::MAX)?.into_iter();
        nodes.filter_map(|item| if let Item::Node(node) = item { Some(self.tuple(node, 3)) } else { None }).collect()
    }

    pub(super) fn module_metadata(&mut self) -> Result<()> {
        for flag in self.named_tuples("llvm.module.flags")? {
            if let [_, Item::String(name), Item::Number(version)] = flag[..]
                && matches!(name.text, b"amdhsa_code_object_version" | b"amdgpu_code_object_version")
            {
                self.module.code_object_version = u32::try_from(version / 100).ok();
            }
        }
        for entry in self.named_tuples("llvm.printf.fmts")? {
            if let [Item::String(format)] = entry[..] {
                self.module.printf_formats.push(format.bytes().into());
            }
        }
        Ok(())
    }
}
