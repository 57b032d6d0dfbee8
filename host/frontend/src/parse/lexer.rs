//! Splits IR text into tokens that borrow from it.

use std::borrow::Cow;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A keyword, a type or a number; the parser knows which it needs.
    Word,
    /// `name:`
    Label,
    /// `"text"`
    String,
    /// `%name`
    Local,
    /// `@name`
    Global,
    /// `!name`, `!7` or `!"text"`; the `!` of `!{` has no text.
    Metadata,
    /// `#7` or `#dbg_value`
    Hash,
    /// Any other single byte.
    Mark(u8),
    /// A string that runs to the end of the file.
    Unclosed,
    End,
}

/// Where a token starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub offset: u32,
    pub line: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    /// Without its sigil, quotes or colon, and still escaped.
    pub text: &'a [u8],
    pub quoted: bool,
    pub place: Place,
}

/// What identifies a value, block or type. `%7` and `%"7"` differ; `%x` and `%"x"` do not.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Name<'a> {
    Number(u32),
    Text(Cow<'a, [u8]>),
}

impl std::fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => f.write_str(&excerpt(text)),
        }
    }
}

/// The user's text, cut short and with nothing in it that a terminal would act on.
pub fn excerpt(text: &[u8]) -> String {
    const LONGEST: usize = 200;
    let shown = text[..text.len().min(LONGEST)].escape_ascii();
    format!("{shown}{}", if text.len() > LONGEST { "..." } else { "" })
}

/// The value of a run of decimal digits.
pub fn decimal(digits: &[u8]) -> Option<u64> {
    let append = |value: u64, &digit: &u8| value.checked_mul(10)?.checked_add(char::from(digit).to_digit(10)?.into());
    digits.iter().try_fold(0, append).filter(|_| !digits.is_empty())
}

impl<'a> Token<'a> {
    /// The number in `%7`, `!7` or `#7`.
    pub fn number(&self) -> Option<u32> {
        decimal(self.text).filter(|_| !self.quoted)?.try_into().ok()
    }

    pub fn name(&self) -> Name<'a> {
        self.number().map_or_else(|| Name::Text(self.bytes()), Name::Number)
    }

    /// Its text, with `\\` and `\XX` decoded.
    pub fn bytes(&self) -> Cow<'a, [u8]> {
        if !self.quoted || !self.text.contains(&b'\\') {
            return self.text.into();
        }
        let digit = |byte: u8| char::from(byte).to_digit(16).map(|value| value as u8);
        let (mut bytes, mut rest) = (Vec::with_capacity(self.text.len()), self.text);
        while let Some(&first) = rest.first() {
            let (byte, length) = match *rest {
                [b'\\', b'\\', ..] => (b'\\', 2),
                [b'\\', high, low, ..] => digit(high).zip(digit(low)).map_or((first, 1), |(h, l)| (h << 4 | l, 3)),
                _ => (first, 1),
            };
            bytes.push(byte);
            rest = &rest[length..];
        }
        bytes.into()
    }

    pub fn string(&self) -> String {
        String::from_utf8_lossy(&self.bytes()).into_owned()
    }
}

const fn byte_set(members: &[u8]) -> [bool; 256] {
    let (mut set, mut index) = ([false; 256], 0);
    while index < members.len() {
        set[members[index] as usize] = true;
        index += 1;
    }
    set
}

static IN_WORD: [bool; 256] = byte_set(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-+$._");
static STRUCTURAL: [bool; 256] = byte_set(b"()[]{}\"\n\r;/");

#[derive(Clone, Copy)]
pub struct Lexer<'a> {
    text: &'a [u8],
    offset: usize,
    line: u32,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, offset: 0, line: 1 }
    }

    pub fn seek(&mut self, place: Place) {
        (self.offset, self.line) = (place.offset as usize, place.line);
    }

    /// The text from `place` to the end of the last token read.
    pub fn since(&self, place: Place) -> &'a [u8] {
        &self.text[place.offset as usize..self.offset]
    }

    /// The first byte of the next token.
    #[inline]
    pub fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.text.get(self.offset)? {
                b' ' | b'\t' => self.offset += 1,
                b'\r' if self.text.get(self.offset + 1) == Some(&b'\n') => self.offset += 1,
                b'\n' | b'\r' => {
                    self.offset += 1;
                    self.line += 1;
                }
                b';' => _ = self.take_while(|byte| byte != b'\n' && byte != b'\r'),
                b'/' if self.text.get(self.offset + 1) == Some(&b'*') => self.skip_block_comment(),
                byte => return Some(byte),
            }
        }
    }

    #[inline]
    pub fn next(&mut self) -> Token<'a> {
        let first = self.peek();
        let place = Place { offset: self.offset as u32, line: self.line };
        let Some(first) = first else { return Token { kind: Kind::End, text: &[], quoted: false, place } };
        let mut kind = match first {
            b'%' => Kind::Local,
            b'@' => Kind::Global,
            b'!' => Kind::Metadata,
            b'#' => Kind::Hash,
            b'"' => Kind::String,
            _ if IN_WORD[usize::from(first)] => Kind::Word,
            _ => {
                self.offset += 1;
                return Token { kind: Kind::Mark(first), text: &[], quoted: false, place };
            }
        };
        let has_sigil = !matches!(kind, Kind::Word | Kind::String);
        self.offset += usize::from(has_sigil);
        let quoted = self.text.get(self.offset) == Some(&b'"');
        let text = if quoted { self.quoted() } else { Some(self.take_while(|byte| IN_WORD[usize::from(byte)])) };
        if !has_sigil && self.text.get(self.offset) == Some(&b':') {
            self.offset += 1;
            kind = Kind::Label;
        }
        Token { kind: text.map_or(Kind::Unclosed, |_| kind), text: text.unwrap_or_default(), quoted, place }
    }

    /// Moves past the bracket that closes the `open` just read, far faster than token by token. If there is
    /// one, returns how deep that kind of bracket nests up to it.
    pub fn skip_to_close(&mut self, open: u8, close: u8) -> Option<u32> {
        let (mut depth, mut deepest) = (1, 1);
        while depth > 0 {
            self.take_while(|byte| !STRUCTURAL[usize::from(byte)]);
            match self.peek()? {
                b'"' => _ = self.quoted(),
                byte => {
                    depth = depth + u32::from(byte == open) - u32::from(byte == close);
                    deepest = deepest.max(depth);
                    self.offset += 1;
                }
            }
        }
        Some(deepest)
    }

    #[inline]
    fn take_while(&mut self, keep: impl Fn(u8) -> bool) -> &'a [u8] {
        let rest = &self.text[self.offset..];
        let length = rest.iter().position(|&byte| !keep(byte)).unwrap_or(rest.len());
        self.offset += length;
        &rest[..length]
    }

    fn count_lines(&mut self, text: &[u8]) {
        self.line += text.iter().filter(|&&byte| byte == b'\n').count() as u32;
    }

    fn quoted(&mut self) -> Option<&'a [u8]> {
        self.offset += 1;
        let text = self.take_while(|byte| byte != b'"');
        self.count_lines(text);
        self.text.get(self.offset)?;
        self.offset += 1;
        Some(text)
    }

    #[cold]
    fn skip_block_comment(&mut self) {
        let rest = &self.text[self.offset + 2..];
        let length = rest.windows(2).position(|pair| pair == b"*/").map_or(rest.len(), |end| end + 2);
        self.count_lines(&rest[..length]);
        self.offset += 2 + length;
    }
}
