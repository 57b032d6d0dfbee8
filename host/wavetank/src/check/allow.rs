//! Findings that the user has asked not to hear about.

use std::path::PathBuf;
use std::str::FromStr;

use crate::report::{Finding, Kind, Place};
use crate::{Error, Result};

const KINDS: [Kind; 11] = [
    Kind::Race,
    Kind::LdsRace,
    Kind::StaleSpin,
    Kind::WeakResult,
    Kind::Deadlock,
    Kind::BarrierDivergence,
    Kind::Uninitialized,
    Kind::OutOfBounds,
    Kind::LdsOverflow,
    Kind::Trap,
    Kind::DeviceDependent,
];

/// A kind of finding, anywhere or at one place: `race`, `race@14`, `race@scan.cl` or `race@scan.cl:14`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Allow {
    kind: Kind,
    /// The end of a path.
    file: Option<PathBuf>,
    line: Option<u32>,
}

impl Allow {
    /// Whether `finding` is of this kind and involves this place.
    pub fn covers(&self, finding: &Finding) -> bool {
        let is_here = |place: &Place| {
            let is_file = |file: &PathBuf| std::path::absolute(&place.file).is_ok_and(|path| path.ends_with(file));
            self.file.as_ref().is_none_or(is_file) && self.line.is_none_or(|line| line == place.line)
        };
        finding.kind == self.kind && (self.file.is_none() && self.line.is_none() || finding.places.iter().any(is_here))
    }
}

impl FromStr for Allow {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, place) = text.split_once('@').map_or((text, None), |(name, place)| (name, Some(place.trim())));
        let name = name.trim().to_lowercase();
        let unknown = || Error::new(format!("`{name}` is not a kind of finding")).suggest(&name, KINDS.map(Kind::name));
        let kind = KINDS.into_iter().find(|kind| kind.name() == name).ok_or_else(unknown)?;
        let Some(place) = place else { return Ok(Self { kind, file: None, line: None }) };
        let (file, line) = match (place.parse(), place.rsplit_once(':').map(|(file, line)| (file, line.parse()))) {
            (Ok(line), _) => ("", Some(line)),
            (_, Some((file, Ok(line)))) => (file, Some(line)),
            (_, None) if !place.is_empty() => (place, None),
            _ => return Err(Error::new(format!("`{place}` is not a place")).help("write FILE:LINE, FILE or LINE")),
        };
        let file = Some(file.trim_start_matches("./")).filter(|file| !file.is_empty()).map(PathBuf::from);
        Ok(Self { kind, file, line })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_allowance_covers_its_kind_at_any_place_of_a_finding() {
        let finding = Finding::new(Kind::Race, "").at(Place::new("src/scan.cl", 9, 1)).at(Place::new("lock.h", 14, 1));
        let covers = |text: &str| text.parse::<Allow>().unwrap().covers(&finding);
        for text in ["race", " Race ", "race@14", "race@scan.cl", "race@./src/scan.cl:9", "race@lock.h:14"] {
            assert!(covers(text), "{text}");
        }
        for text in ["lds-race", "race@10", "race@can.cl", "race@scan.cl:14"] {
            assert!(!covers(text), "{text}");
        }
        for text in ["rase", "race@", "race@scan.cl:x", "limit"] {
            assert!(text.parse::<Allow>().is_err(), "{text}");
        }
    }
}
