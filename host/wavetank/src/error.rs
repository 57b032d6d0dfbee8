//! Why a request could not be carried out. What goes wrong inside a kernel is a [`crate::report::Finding`].

use std::fmt::{self, Display};
use std::io;
use std::path::Path;

use serde::Serialize;

use crate::report::{Place, listed};

/// The result of anything that depends on the user's input.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Bad input or usage: the cause, where it is, and what to do about it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Error {
    /// The cause.
    pub message: String,
    /// Where in a file the cause lies.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<Box<Place>>,
    /// What the user can do.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    /// What another program, such as clang, had to say, in its own words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub transcript: Option<String>,
}

impl Error {
    /// An error with no place.
    pub fn new(message: impl Display) -> Self {
        Self { message: message.to_string(), place: None, help: None, transcript: None }
    }

    /// A failure to `action` ("read", "write") a file.
    pub fn io(action: &str, path: &Path, cause: io::Error) -> Self {
        Self::new(format!("cannot {action} {}: {cause}", path.display()))
    }

    /// Says where the cause lies, unless that is known already.
    pub fn at(mut self, place: impl Into<Option<Place>>) -> Self {
        self.place = self.place.or(place.into().map(Box::new));
        self
    }

    /// Says what the user can do.
    pub fn help(mut self, help: impl Display) -> Self {
        self.help = Some(help.to_string());
        self
    }

    /// Puts what the message is about in front of it.
    pub fn about(mut self, subject: impl Display) -> Self {
        self.message = format!("{subject}: {}", self.message);
        self
    }

    /// Helps with a name that is not among the `known` ones: gives the likely one, or else lists them.
    pub fn suggest<'a>(self, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let known: Vec<&str> = known.into_iter().collect();
        match closest(name, known.iter().copied()) {
            Some(likely) => self.help(format!("did you mean `{likely}`?")),
            None if known.is_empty() => self,
            None => self.help(format!("the choices are {}", listed(&known))),
        }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(place) = &self.place {
            write!(f, "{place}: ")?;
        }
        f.write_str(&self.message)?;
        if let Some(help) = &self.help {
            write!(f, " ({help})")?;
        }
        self.transcript.iter().try_for_each(|transcript| write!(f, "\n{transcript}"))
    }
}

impl std::error::Error for Error {}

impl From<crate::sim::OutOfMemory> for Error {
    fn from(cause: crate::sim::OutOfMemory) -> Self {
        Self::new(cause)
    }
}

/// The one of `known` that `name` is most likely a misspelling of.
pub fn closest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    let tolerance = name.len().div_ceil(3).min(4);
    known
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(name.len()) <= tolerance)
        .map(|candidate| (strsim::osa_distance(&name, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= tolerance)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_near_miss_is_suggested_and_a_far_one_gets_the_list() {
        let help = |name| Error::new("unknown").suggest(name, ["saxpy", "matmul"]).help.unwrap();
        assert_eq!(help("SAXYP"), "did you mean `saxpy`?");
        assert_eq!(help("reduce"), "the choices are `saxpy`, `matmul`");
    }
}
