//! Findings and errors as a compiler would show them, with the lines that they are about.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::quotes::MAX_FILE_MIB;
use super::{Finding, Place};
use crate::Error;

/// Something that can be shown to a person.
pub trait Render {
    /// The report, in ANSI colours if `coloured`, with no final newline.
    fn render(&self, coloured: bool) -> String;
}

impl Render for Finding {
    fn render(&self, coloured: bool) -> String {
        let function = self.places.first().and_then(|place| place.function.as_ref());
        let culprit = self.work_item.map(|work_item| match function {
            Some(function) => format!("in `{function}`, {work_item}"),
            None => work_item.to_string(),
        });
        let notes: Vec<&str> = culprit.iter().chain(&self.notes).map(String::as_str).collect();
        render(Some(self.kind.name()), &self.message, &self.places, &notes, self.help.as_deref(), coloured)
    }
}

impl Render for Error {
    fn render(&self, coloured: bool) -> String {
        let places = self.place.as_deref().map_or(&[][..], std::slice::from_ref);
        let note = places.first().and_then(lookalike);
        let report = render(None, &self.message, places, note.as_deref().as_slice(), self.help.as_deref(), coloured);
        match &self.transcript {
            Some(transcript) => format!("{}\n{report}", printable(transcript.trim_end())),
            None => report,
        }
    }
}

/// Names a character in the line at `place` that passes for a space, a quote or a minus, as pasted text often has.
fn lookalike(place: &Place) -> Option<String> {
    let text = place.text.clone().or_else(|| read_line(place))?;
    let what = |character: char| match character {
        '\u{200b}'..='\u{200d}' | '\u{2060}' | '\u{ad}' => Some("is invisible"),
        '\u{2018}'..='\u{201f}' => Some("is not a plain quote"),
        '\u{2010}'..='\u{2015}' | '\u{2212}' => Some("is not a plain minus"),
        _ => (character.is_whitespace() && !character.is_ascii()).then_some("is not a plain space"),
    };
    let (character, what) = text.chars().find_map(|character| Some((character, what(character)?)))?;
    Some(format!("this line has the character U+{:04X}, which {what}", u32::from(character)))
}

/// `text` with the characters that a terminal would obey replaced by escapes.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() && !matches!(character, '\n' | '\t') {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

fn render(
    id: Option<&str>,
    message: &str,
    places: &[Place],
    notes: &[&str],
    help: Option<&str>,
    coloured: bool,
) -> String {
    let mut title = Level::ERROR.primary_title(printable(message));
    if let Some(id) = id {
        title = title.id(id);
    }
    let mut group = Group::with_title(title);
    let mut unquoted = Vec::new();
    for (index, place) in places.iter().enumerate() {
        let path = printable(&place.file.to_string_lossy());
        let label = place.label.as_deref().map(printable);
        if let Some(text) = place.text.clone().or_else(|| read_line(place)) {
            let kind = if index == 0 { AnnotationKind::Primary } else { AnnotationKind::Context };
            let annotation = kind.span(span(&text, place.column)).label(label);
            let snippet = Snippet::source(text).path(path).line_start(place.line as usize);
            group = group.element(snippet.annotation(annotation));
        } else {
            group = group.element(Origin::path(printable(&place.to_string())));
            unquoted.extend(label.map(|label| format!("{place}: {label}")));
        }
    }
    let notes = unquoted.iter().map(String::as_str).chain(notes.iter().copied());
    let group = group
        .elements(notes.map(|note| Level::NOTE.message(printable(note))))
        .elements(help.map(|help| Level::HELP.message(printable(help))));
    if coloured { Renderer::styled() } else { Renderer::plain() }.render(&[group])
}

fn read_line(place: &Place) -> Option<String> {
    let index = place.line.checked_sub(1)? as usize;
    let file = place.file.is_file().then(|| File::open(&place.file).ok())??;
    let line = BufReader::new(file.take(MAX_FILE_MIB << 20)).split(b'\n').nth(index)?.ok()?;
    Some(String::from_utf8_lossy(&line).trim_end().to_owned())
}

/// What to underline: the word or character at `column`, or the whole line if there is none.
fn span(line: &str, column: u32) -> Range<usize> {
    let start = (column as usize).checked_sub(1).filter(|&start| start <= line.len() && line.is_char_boundary(start));
    let Some(start) = start else { return line.len() - line.trim_start().len()..line.len() };
    let rest = &line[start..];
    let word = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
    start..start + word.max(rest.chars().next().map_or(0, char::len_utf8))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::{Kind, WorkItem};

    #[test]
    fn a_finding_shows_its_line_its_work_item_and_its_remedy() {
        let place = Place::at_offset("k.cl", "kernel void k() {\r\n    out[i] = 1;\r\n}", 23).labelled("stored here");
        let finding = Finding::new(Kind::OutOfBounds, "a store lies 4 bytes past `out`")
            .at(Place { function: Some("k".into()), ..place })
            .by(WorkItem { global_id: [70, 0, 0], workgroup: [1, 0, 0], local_id: [6, 0, 0] })
            .help("guard it");
        let expected = "\
error[out-of-bounds]: a store lies 4 bytes past `out`
 --> k.cl:2:5
  |
2 |     out[i] = 1;
  |     ^^^ stored here
  |
  = note: in `k`, work-item 70 (local id 6 in workgroup 1)
  = help: guard it";
        assert_eq!(finding.render(false), expected);
    }

    #[test]
    fn text_from_the_user_cannot_steer_the_terminal() {
        let place = Place::at_offset("\x1b[2Ja", "\x1b[2Jb", 0).labelled("\x1b[2Jc");
        let shown = Error::new("\x1b[2Jd").at(place).help("\x1b[2Je").render(false);
        assert!(!shown.contains('\x1b'), "{shown:?}");
    }

    #[test]
    fn a_file_that_is_gone_is_still_named() {
        let shown = Error::new("wrong").at(Place::new("gone.cl", 3, 0).labelled("here")).render(false);
        assert!(shown.contains("gone.cl:3: here"), "{shown}");
    }
}
