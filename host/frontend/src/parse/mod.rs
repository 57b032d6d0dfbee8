//! Reads LLVM IR text into a type-checked [`Module`].
//!
//! A first quick pass, the [`outline`], notes where every type, global, attribute group and metadata node is.
//! So nothing needs patching when it is used before its definition, and metadata is read only on demand.

mod attributes;
mod body;
mod calls;
mod computations;
mod constants;
mod control;
mod edges;
mod globals;
mod lexer;
mod literals;
mod locations;
mod memory;
mod metadata;
mod outline;
mod tokens;
mod types;

use rustc_hash::FxHashMap;

use crate::Error;
use crate::ir::{Module, TypeId};
use lexer::{Lexer, Name, Token};

/// How deep types and constants may nest. It bounds the recursion of everything that walks them.
pub const MAX_NESTING: u32 = 128;
/// The widest integer type, in bits.
pub const MAX_INTEGER_BITS: u32 = 4096;
/// The most elements in a vector.
pub const MAX_VECTOR_LENGTH: u32 = 4096;

type Result<T> = std::result::Result<T, Error>;

/// Reads amdgcn LLVM IR, as clang 14 and later, Triton or a person writes it.
///
/// Everything is checked but dominance and the signatures of intrinsics. A phi comes out with exactly one entry
/// for each predecessor. A direct call agrees with the signature of its callee, unless that is an intrinsic.
///
/// # Errors
/// If the text is malformed, ill-typed, for another target, or past [`MAX_NESTING`], [`MAX_INTEGER_BITS`] or
/// [`MAX_VECTOR_LENGTH`].
pub fn parse(text: &[u8]) -> Result<Module> {
    let refusal = match text {
        [b'B', b'C', 0xc0, 0xde, ..] => "this is LLVM bitcode, not IR text; `llvm-dis` converts it",
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => "this file is UTF-16; save it as UTF-8",
        _ if u32::try_from(text.len()).is_err() => "IR text must be smaller than 4 GiB",
        _ => return Parser::new(text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text)).module(),
    };
    Err(error_at(1, refusal))
}

fn error_at(line: u32, message: impl Into<String>) -> Error {
    Error { line, location: None, message: message.into() }
}

struct Parser<'a> {
    lexer: Lexer<'a>,
    /// The next token to be consumed.
    token: Token<'a>,
    /// The line of the last token consumed.
    last_line: u32,
    /// How many types and constants are open around the token.
    nesting: u32,
    module: Module,
    outline: outline::Outline<'a>,
    named_types: types::NamedTypes<'a>,
    /// The resolved aliases, or `None` for one that is being resolved.
    aliases: FxHashMap<Name<'a>, Option<crate::ir::Operand>>,
    attribute_groups: FxHashMap<u32, attributes::StringAttributes>,
    locations: locations::Cache,
    body: body::Body<'a>,
    /// A type that the current instruction mentions and that wavetank has no layout for.
    unsized_type: Option<TypeId>,
    /// Whether the current instruction has a flag that allows approximation.
    approximate: bool,
}

impl<'a> Parser<'a> {
    fn new(text: &'a [u8]) -> Self {
        let mut lexer = Lexer::new(text);
        Self {
            token: lexer.next(),
            lexer,
            last_line: 1,
            nesting: 0,
            module: Module::default(),
            outline: Default::default(),
            named_types: Default::default(),
            aliases: Default::default(),
            attribute_groups: Default::default(),
            locations: Default::default(),
            body: Default::default(),
            unsized_type: None,
            approximate: false,
        }
    }

    fn module(mut self) -> Result<Module> {
        self.read_outline()?;
        self.define_named_types()?;
        for place in std::mem::take(&mut self.outline.variables) {
            self.seek(place);
            self.variable()?;
        }
        let mut bodies = Vec::new();
        for place in std::mem::take(&mut self.outline.functions) {
            self.seek(place);
            bodies.extend(self.function_header()?);
        }
        for body in bodies {
            self.function_body(body)?;
        }
        self.module_metadata()?;
        Ok(self.module)
    }
}
