//! Small pieces of wording that every report shares.

use std::ffi::OsStr;
use std::fmt::Display;

/// "1 byte", "2 bytes", "2 launches".
pub fn counted<N: Display + PartialEq + From<u8>>(count: N, noun: &str) -> String {
    let plural = if noun.ends_with("ch") { "es" } else { "s" };
    format!("{count} {noun}{}", if count == N::from(1) { "" } else { plural })
}

/// Names in backquotes, cut short if there are very many.
pub(crate) fn listed(names: &[impl Display]) -> String {
    const SHOWN: usize = 24;
    let list = names.iter().take(SHOWN).map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ");
    if names.len() > SHOWN { format!("{list} and {} more", names.len() - SHOWN) } else { list }
}

/// A position in a grid of so many `dimensions`: "3", or "(3, 0)".
pub(crate) fn coordinates([x, y, z]: [u32; 3], dimensions: usize) -> String {
    match dimensions {
        1 => x.to_string(),
        2 => format!("({x}, {y})"),
        _ => format!("({x}, {y}, {z})"),
    }
}

/// A line of source without its indentation, cut to `most` characters.
pub fn abridged(line: &str, most: usize) -> String {
    let line = line.trim();
    line.char_indices().nth(most).map_or(line.into(), |(end, _)| format!("{}...", &line[..end]))
}

/// `word`, quoted so that a shell takes it as it is.
pub fn shell_word(word: impl AsRef<OsStr>) -> String {
    shlex::try_quote(&word.as_ref().to_string_lossy()).unwrap_or_default().into_owned()
}
