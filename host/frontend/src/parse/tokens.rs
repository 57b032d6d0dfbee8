//! The small steps that every rule of the grammar is made of.

use super::lexer::{Kind, Place, Token, decimal, excerpt};
use super::{MAX_NESTING, Parser, Result, error_at};
use crate::Error;

impl<'a> Parser<'a> {
    /// Consumes the token and returns it.
    pub(super) fn advance(&mut self) -> Token<'a> {
        self.last_line = self.token.place.line;
        std::mem::replace(&mut self.token, self.lexer.next())
    }

    pub(super) fn seek(&mut self, place: Place) {
        self.lexer.seek(place);
        self.token = self.lexer.next();
        self.last_line = place.line;
    }

    /// Reads something elsewhere in the text, and comes back.
    pub(super) fn visit<T>(&mut self, place: Place, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let here = (self.lexer, self.token, self.last_line);
        self.seek(place);
        let result = read(self);
        (self.lexer, self.token, self.last_line) = here;
        result
    }

    /// Reads something that may hold more of its own kind.
    pub(super) fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.nesting >= MAX_NESTING {
            return Err(self.too_deep());
        }
        self.nesting += 1;
        let result = read(self);
        self.nesting -= 1;
        result
    }

    /// The token's text if it is a word, or else nothing.
    pub(super) fn word(&self) -> &'a [u8] {
        if self.token.kind == Kind::Word { self.token.text } else { &[] }
    }

    pub(super) fn at(&self, mark: u8) -> bool {
        self.token.kind == Kind::Mark(mark)
    }

    pub(super) fn eat(&mut self, mark: u8) -> bool {
        self.at(mark).then(|| self.advance()).is_some()
    }

    #[inline]
    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        (self.word() == word.as_bytes()).then(|| self.advance()).is_some()
    }

    /// Consumes a comma that leads to another operand rather than to a metadata attachment.
    pub(super) fn eat_operand_comma(&mut self) -> bool {
        self.at(b',') && self.lexer.peek() != Some(b'!') && self.eat(b',')
    }

    pub(super) fn expect(&mut self, mark: u8) -> Result<()> {
        if self.eat(mark) { Ok(()) } else { Err(self.expected(&format!("`{}`", char::from(mark)))) }
    }

    pub(super) fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    pub(super) fn take(&mut self, kind: Kind, what: &str) -> Result<Token<'a>> {
        if self.token.kind == kind { Ok(self.advance()) } else { Err(self.expected(what)) }
    }

    /// Consumes a word that `meaning` knows.
    pub(super) fn keyword<T>(&mut self, what: &str, meaning: impl FnOnce(&[u8]) -> Option<T>) -> Result<T> {
        let value = meaning(self.word()).ok_or_else(|| self.expected(what))?;
        self.advance();
        Ok(value)
    }

    pub(super) fn number<T: TryFrom<u64>>(&mut self, what: &str) -> Result<T> {
        self.keyword(what, |word| decimal(word)?.try_into().ok())
    }

    /// The number after `align`.
    pub(super) fn alignment(&mut self) -> Result<u64> {
        let is_valid = |align: &u64| align.is_power_of_two() && *align <= 1 << 32;
        self.keyword("an alignment that is a power of two up to 2^32", |word| decimal(word).filter(is_valid))
    }

    /// Items separated by commas, up to and including `close`.
    pub(super) fn list<T>(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() && !self.eat(b',') {
                return Err(self.expected(&format!("`,` or `{}`", char::from(close))));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Skips the token, and if it opens a bracket, everything up to its partner.
    pub(super) fn skip(&mut self) -> Result<()> {
        let (open, close) = match self.token.kind {
            Kind::Mark(b'(') => (b'(', b')'),
            Kind::Mark(b'[') => (b'[', b']'),
            Kind::Mark(b'{') => (b'{', b'}'),
            Kind::End | Kind::Unclosed => return Err(self.expected("more text")),
            _ => {
                self.advance();
                return Ok(());
            }
        };
        let Some(depth) = self.lexer.skip_to_close(open, close) else {
            let (open, close) = (char::from(open), char::from(close));
            let message = format!("this `{open}` is never closed: a `{close}` or a quote is missing after it");
            return Err(error_at(self.token.place.line, message));
        };
        // Metadata written in place is skipped once for each level around it. The slack is for a body or a call.
        if depth > 2 * MAX_NESTING {
            return Err(Error { line: self.token.place.line, ..self.too_deep() });
        }
        self.advance();
        Ok(())
    }

    /// Skips the token and the parenthesised arguments after it, if it has any.
    pub(super) fn skip_with_arguments(&mut self) -> Result<()> {
        self.advance();
        if self.at(b'(') { self.skip() } else { Ok(()) }
    }

    /// An error about what has just been read.
    #[cold]
    pub(super) fn error(&self, message: impl Into<String>) -> Error {
        error_at(self.last_line, message)
    }

    #[cold]
    pub(super) fn too_deep(&self) -> Error {
        self.error(format!("types, constants and metadata may nest at most {MAX_NESTING} deep"))
    }

    /// An error about the token.
    #[cold]
    pub(super) fn expected(&self, what: &str) -> Error {
        let mut lexer = self.lexer;
        lexer.seek(self.token.place);
        lexer.next();
        let (line, found) = match self.token.kind {
            Kind::End => (self.last_line, "the end of the file".into()),
            Kind::Unclosed => (self.token.place.line, "a string with no closing quote".into()),
            _ => (self.token.place.line, format!("`{}`", excerpt(lexer.since(self.token.place)).replace("\\\"", "\""))),
        };
        error_at(line, format!("expected {what}, found {found}"))
    }
}
