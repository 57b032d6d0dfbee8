//! Splits a test into its name and tokens.

use super::{ParseError, Result};

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    /// A word, a number, a string with its quotes, or punctuation. Empty at the end of the text.
    pub text: &'a str,
    pub line: u32,
}

const LONG_PUNCTUATION: [&str; 23] = [
    "<<=", ">>=", "/\\", "\\/", "==", "!=", "<=", ">=", "=>", "&&", "||", "<<", ">>", "++", "--", "+=", "-=", "*=",
    "/=", "%=", "&=", "|=", "^=",
];

struct Scanner<'a> {
    rest: &'a str,
    line: u32,
}

/// The test's name and its tokens, the last of which is empty.
pub fn split(text: &str) -> Result<(&str, Vec<Token<'_>>)> {
    let mut scanner = Scanner { rest: text.trim_start_matches('\u{feff}'), line: 1 };
    Ok((scanner.preamble()?, scan(scanner)?))
}

/// The tokens of a part of a test.
pub fn fragment(text: &str) -> Result<Vec<Token<'_>>> {
    scan(Scanner { rest: text, line: 1 })
}

fn scan(mut scanner: Scanner<'_>) -> Result<Vec<Token<'_>>> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut braces = 0_usize;
    loop {
        let in_expression = tokens.last().is_some_and(|last| !matches!(last.text, ";" | "{" | "}"));
        // In code, `(*x` is a dereference.
        scanner
            .skip_blanks(|after| braces == 0 || !in_expression && after.starts_with([' ', '\t', '\r', '\n', '*']))?;
        let token = scanner.token()?;
        tokens.push(token);
        match token.text {
            "" => return Ok(tokens),
            "{" => braces += 1,
            "}" => braces = braces.saturating_sub(1),
            _ => {}
        }
    }
}

impl<'a> Scanner<'a> {
    fn error(&self, cause: impl Into<String>) -> ParseError {
        ParseError { line: self.line, cause: cause.into() }
    }

    fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        self.line += (taken.matches(['\r', '\n']).count() - taken.matches("\r\n").count()) as u32;
        self.rest = rest;
        taken
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len()))
    }

    fn rest_of_line(&mut self) -> &'a str {
        self.take_while(|c| c != '\n' && c != '\r')
    }

    /// Takes everything up to and including `close`, which is sought after the first `open` bytes.
    fn take_enclosed(&mut self, open: usize, close: &str) -> Result<&'a str> {
        match self.rest[open..].find(close) {
            Some(length) => Ok(self.take(open + length + close.len())),
            None => Err(self.error(format!("this `{}` is never closed", &self.rest[..open]))),
        }
    }

    /// Skips spaces and comments. `opens_comment` judges a `(*` by the text after it.
    fn skip_blanks(&mut self, opens_comment: impl Fn(&str) -> bool) -> Result<()> {
        loop {
            self.take_while(char::is_whitespace);
            match self.rest.get(..2) {
                Some("//") => self.rest_of_line(),
                Some("/*") => self.take_enclosed(2, "*/")?,
                Some("(*") if opens_comment(&self.rest[2..]) => self.take_enclosed(2, "*)")?,
                _ => return Ok(()),
            };
        }
    }

    /// Reads `OPENCL name`, and skips the description and `Key=value` lines that herd's generators add.
    fn preamble(&mut self) -> Result<&'a str> {
        self.skip_blanks(|_| true)?;
        if !self.take_while(|c| !c.is_whitespace()).eq_ignore_ascii_case("opencl") {
            return Err(self.error("a test starts with `OPENCL name`; no other dialect is supported"));
        }
        self.take_while(|c| c == ' ' || c == '\t');
        let name = self.take_while(|c| !c.is_whitespace() && !c.is_control() && c != '{');
        if name.is_empty() {
            return Err(self.error("expected the test's name after `OPENCL`"));
        }
        loop {
            self.skip_blanks(|_| true)?;
            if self.rest.starts_with('"') {
                self.take_enclosed(1, "\"")?;
            } else if self.rest.trim_start_matches(|c| is_word(c) || c == ' ').starts_with('=') {
                self.rest_of_line();
            } else {
                return Ok(name);
            }
        }
    }

    fn token(&mut self) -> Result<Token<'a>> {
        let line = self.line;
        let text = match self.rest.chars().next() {
            None => "",
            Some('"') => self.take_enclosed(1, "\"")?,
            Some(first) if is_word(first) => self.take_while(is_word),
            Some(first) if first.is_ascii_punctuation() => self
                .take(LONG_PUNCTUATION.iter().find(|long| self.rest.starts_with(**long)).map_or(1, |long| long.len())),
            Some(other) => return Err(self.error(format!("unexpected character {other:?}"))),
        };
        Ok(Token { text, line })
    }
}

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}
