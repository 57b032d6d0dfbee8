//! Reads the OpenCL dialect of herd and Dartagnan. `docs/litmus-format.md` describes it.

mod calls;
mod condition;
mod declarations;
mod expressions;
mod statements;
mod tokens;

use std::str::FromStr;

use crate::condition::{Proposition, Quantifier};
use crate::{Aside, Note, Test};
use tokens::Token;

/// The longest text that is read as a test.
pub const MAX_BYTES: usize = 256 << 10;
const MAX_NESTING: usize = 100;
const MAX_THREADS: usize = 32;
/// Of variables, of one variable's elements, and of one thread's registers.
const MAX_ITEMS: usize = 128;

/// Why a text is not a litmus test.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct ParseError {
    /// The line, from 1.
    pub line: u32,
    /// What is wrong there.
    pub cause: String,
}

type Result<T> = std::result::Result<T, ParseError>;

impl FromStr for Test {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self> {
        if text.len() > MAX_BYTES {
            return Err(ParseError { line: 1, cause: format!("a test is at most {} KiB", MAX_BYTES >> 10) });
        }
        let (name, tokens) = tokens::split(text)?;
        let test = Test {
            name: name.to_owned(),
            variables: Vec::new(),
            threads: Vec::new(),
            observed: Vec::new(),
            listed: Vec::new(),
            filter: None,
            quantifier: Quantifier::ForAll,
            condition: Proposition::Constant(true),
            notes: Aside::default(),
        };
        let mut parser = Parser { tokens, at: 0, nesting: 0, test, code: statements::Context::default() };
        parser.variables_and_threads()?;
        parser.final_clauses()?;
        Ok(parser.test)
    }
}

impl Test {
    /// The same test, asking whether `state` exists. That is a condition, or a state as it is printed: `0:r=1; [x]=2;`.
    pub fn asking(&self, state: &str) -> Result<Self> {
        let (tokens, code) = (tokens::fragment(state)?, statements::Context::default());
        let mut parser = Parser { tokens, at: 0, nesting: 0, test: self.clone(), code };
        let condition = parser.state()?;
        Ok(Self { quantifier: Quantifier::Exists, condition, ..self.clone() })
    }
}

/// Keywords and built-in names match in any letter case; the test's own names match exactly.
struct Parser<'a> {
    tokens: Vec<Token<'a>>,
    at: usize,
    nesting: usize,
    test: Test,
    code: statements::Context<'a>,
}

impl<'a> Parser<'a> {
    fn token(&self, ahead: usize) -> Token<'a> {
        self.tokens[(self.at + ahead).min(self.tokens.len() - 1)]
    }

    fn peek(&self) -> &'a str {
        self.token(0).text
    }

    fn line(&self) -> u32 {
        self.token(0).line
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.peek().eq_ignore_ascii_case(text);
        self.at += usize::from(found);
        found
    }

    fn eat_any(&mut self, texts: &[&str]) -> bool {
        texts.iter().any(|text| self.eat(text))
    }

    /// Takes the next token if it has a meaning.
    fn eat_with<T>(&mut self, meaning: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        meaning(self.peek()).inspect(|_| self.at += 1)
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    fn expected(&self, what: &str) -> ParseError {
        let cause = match self.peek() {
            "" => format!("expected {what}, found the end of the file"),
            found => format!("expected {what}, found `{:.40}`", found.escape_debug().to_string()),
        };
        ParseError { line: self.line(), cause }
    }

    /// An error about what was just read.
    fn error(&self, cause: impl Into<String>) -> ParseError {
        ParseError { line: self.tokens[self.at.saturating_sub(1)].line, cause: cause.into() }
    }

    fn note(&mut self, note: Note) {
        if !self.test.notes.contains(&note) {
            self.test.notes.0.push(note);
        }
    }

    fn name(&mut self) -> Result<&'a str> {
        self.eat_with(|text| is_name(text).then_some(text)).ok_or_else(|| self.expected("a name"))
    }

    /// A C integer literal, with an optional minus sign.
    fn integer(&mut self) -> Result<i32> {
        let negative = self.eat("-");
        let magnitude = self.eat_with(|text| match text.to_ascii_lowercase().trim_end_matches(['u', 'l']) {
            "true" => Some(1),
            "false" => Some(0),
            hexadecimal if hexadecimal.starts_with("0x") => u32::from_str_radix(&hexadecimal[2..], 16).ok(),
            digits => u32::from_str_radix(digits, if digits.starts_with('0') { 8 } else { 10 }).ok(),
        });
        let magnitude = magnitude.ok_or_else(|| self.expected("a 32-bit integer"))? as i32;
        Ok(if negative { magnitude.wrapping_neg() } else { magnitude })
    }

    /// An integer from 0 to just under `limit`.
    fn index(&mut self, limit: usize, what: &str) -> Result<usize> {
        let value = self.integer()?;
        let index = usize::try_from(value).ok().filter(|&index| index < limit);
        index.ok_or_else(|| self.error(format!("{what} must be from 0 to {}, not {value}", limit - 1)))
    }

    /// Goes one level down, until the enclosing [`Self::nested`] returns.
    fn deepen(&mut self) -> Result<()> {
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            Err(self.error(format!("nested more than {MAX_NESTING} deep")))
        } else {
            Ok(())
        }
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = self.nesting;
        self.deepen()?;
        let parsed = parse(self);
        self.nesting = outer;
        parsed
    }

    fn find_variable(&self, name: &str) -> Option<usize> {
        self.test.variables.iter().position(|variable| variable.name == name)
    }

    fn find_parameter(&self, thread: usize, name: &str) -> Option<crate::Parameter> {
        let variable = self.find_variable(name)?;
        self.test.threads[thread].parameters.iter().copied().find(|parameter| parameter.variable == variable)
    }

    fn find_register(&self, thread: usize, name: &str) -> Option<usize> {
        self.test.threads[thread].registers.iter().position(|register| register == name)
    }
}

fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
}

/// The number in `P3` or `3`.
fn thread_number(text: &str) -> Option<usize> {
    text.strip_prefix(['P', 'p']).unwrap_or(text).parse().ok()
}
