//! Findings in SARIF 2.1.0, which code review tools read.

use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};

use super::Diagnosis;
use crate::report::{Finding, Place};

const ESCAPED_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// A log of one run. `is_complete` says that no limit cut it short.
pub fn sarif(diagnoses: &[Diagnosis], is_complete: bool) -> Value {
    let mut rules: Vec<_> = diagnoses.iter().map(|diagnosis| diagnosis.finding.kind.name()).collect();
    rules.sort_unstable();
    rules.dedup();
    let rules: Vec<_> = rules.into_iter().map(|id| json!({ "id": id })).collect();
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "wavetank", "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
            "invocations": [{ "executionSuccessful": is_complete }],
            "results": diagnoses.iter().map(result).collect::<Vec<_>>(),
        }],
    })
}

fn result(diagnosis: &Diagnosis) -> Value {
    let Finding { kind, message, places, notes, help, .. } = diagnosis.report();
    let lines: Vec<_> = [message].into_iter().chain(notes).chain(help.map(|help| format!("help: {help}"))).collect();
    let mut locations = places.iter().enumerate().map(location);
    json!({
        "ruleId": kind.name(),
        "level": "error",
        "message": text(&lines.join("\n")),
        "locations": Vec::from_iter(locations.next()),
        "relatedLocations": locations.collect::<Vec<_>>(),
        "properties": { "devices": diagnosis.sightings },
    })
}

fn location((id, place): (usize, &Place)) -> Value {
    let mut location = json!({ "id": id, "physicalLocation": { "artifactLocation": { "uri": uri(&place.file) } } });
    for (key, number) in
        [("startLine", place.line), ("startColumn", place.column)].into_iter().take_while(|(_, n)| *n > 0)
    {
        location["physicalLocation"]["region"][key] = number.into();
    }
    if let Some(label) = &place.label {
        location["message"] = text(label);
    }
    location
}

/// SARIF gives brackets and braces a meaning, and names from the kernel must stay text.
fn text(text: &str) -> Value {
    let escaped = text.replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}");
    json!({ "text": escaped })
}

fn uri(path: &Path) -> String {
    let scheme = if path.is_absolute() { "file://" } else { "" };
    format!("{scheme}{}", percent_encode(path.as_os_str().as_encoded_bytes(), ESCAPED_IN_PATH))
}
