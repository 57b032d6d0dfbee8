//! Source locations, from the few fields of the debug metadata that they need.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::lexer::{Kind, Place, Token};
use super::metadata::Item;
use super::{Parser, Result, error_at};
use crate::ir::{Location, LocationId};

/// What has been read, by the place of its node. `None` marks a node that is being read, and so reveals a cycle.
#[derive(Default)]
pub struct Cache {
    locations: FxHashMap<Place, Option<LocationId>>,
    scopes: FxHashMap<Place, Option<Scope>>,
    files: FxHashMap<Place, Arc<Path>>,
}

#[derive(Clone)]
struct Scope {
    file: Arc<Path>,
    function: Arc<str>,
}

/// The fields that matter in a `DILocation`, `DISubprogram`, `DILexicalBlock` or `DIFile`.
#[derive(Default)]
struct Fields<'a> {
    kind: &'a [u8],
    line: u32,
    column: u32,
    scope: Option<Place>,
    inlined_at: Option<Place>,
    file: Option<Place>,
    name: Option<Token<'a>>,
    directory: Option<Token<'a>>,
}

fn circular(node: Place) -> crate::Error {
    error_at(node.line, "this debug location lies inside itself")
}

impl<'a> Parser<'a> {
    pub(super) fn location(&mut self, node: Place) -> Result<LocationId> {
        if let Some(&Some(known)) = self.locations.locations.get(&node) {
            return Ok(known);
        }
        let (mut unread, mut next, mut inlined_at) = (Vec::new(), Some(node), None);
        while let Some(node) = next {
            if let Some(known) = self.locations.locations.get(&node) {
                inlined_at = Some(known.ok_or_else(|| circular(node))?);
                break;
            }
            self.locations.locations.insert(node, None);
            let fields = self.visit(node, Self::fields)?;
            let scope = fields.scope.filter(|_| fields.kind == b"DILocation");
            let scope = scope.ok_or_else(|| error_at(node.line, "expected a `!DILocation` with a `scope:`"))?;
            unread.push((node, fields.line, fields.column, scope));
            next = fields.inlined_at;
        }
        for (node, line, column, scope) in unread.into_iter().rev() {
            let Scope { file, function } = self.scope(scope)?;
            self.module.locations.push(Location { file, line, column, function, inlined_at });
            inlined_at = Some(LocationId(self.module.locations.len() as u32 - 1));
            self.locations.locations.insert(node, inlined_at);
        }
        Ok(LocationId(self.module.locations.len() as u32 - 1))
    }

    /// A scope has the nearest file, and the name of the subprogram around it.
    fn scope(&mut self, mut node: Place) -> Result<Scope> {
        let mut unread = Vec::new();
        let mut scope = loop {
            if let Some(known) = self.locations.scopes.get(&node) {
                break known.clone().ok_or_else(|| circular(node))?;
            }
            self.locations.scopes.insert(node, None);
            let fields = self.visit(node, Self::fields)?;
            unread.push((node, fields.file));
            match fields.scope {
                Some(outer) if fields.kind != b"DISubprogram" => node = outer,
                _ => {
                    let function = fields.name.map(|name| name.string()).unwrap_or_default().into();
                    break Scope { file: Path::new("").into(), function };
                }
            }
        };
        for (node, file) in unread.into_iter().rev() {
            if let Some(file) = file {
                scope.file = self.file(file)?;
            }
            self.locations.scopes.insert(node, Some(scope.clone()));
        }
        Ok(scope)
    }

    fn file(&mut self, node: Place) -> Result<Arc<Path>> {
        if let Some(known) = self.locations.files.get(&node) {
            return Ok(known.clone());
        }
        let fields = self.visit(node, Self::fields)?;
        let path: PathBuf = [fields.directory, fields.name].iter().flatten().map(Token::string).collect();
        Ok(self.locations.files.entry(node).or_insert(path.into()).clone())
    }

    fn fields(&mut self) -> Result<Fields<'a>> {
        self.eat_word("distinct");
        let mut fields = Fields { kind: self.take(Kind::Metadata, "a debug node")?.text, ..Fields::default() };
        self.expect(b'(')?;
        self.list(b')', |parser| {
            match parser.take(Kind::Label, "the name of a field")?.text {
                b"line" => fields.line = parser.number("a line number")?,
                b"column" => fields.column = parser.number("a column number")?,
                field => match (field, parser.item()?) {
                    (b"scope", Item::Node(node)) => fields.scope = Some(node),
                    (b"inlinedAt", Item::Node(node)) => fields.inlined_at = Some(node),
                    (b"file", Item::Node(node)) => fields.file = Some(node),
                    (b"name" | b"filename", Item::String(text)) => fields.name = Some(text),
                    (b"linkageName", Item::String(text)) => _ = fields.name.get_or_insert(text),
                    (b"directory", Item::String(text)) => fields.directory = Some(text),
                    _ => {}
                },
            }
            Ok(())
        })?;
        Ok(fields)
    }
}
