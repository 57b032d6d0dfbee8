//! How the processes of a program report to `wavetank exec`: through files that they all append to.
//!
//! No file is held open, as programs fork, close descriptors that they do not know, and end without warning.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::lock;
use crate::report::{Finding, Kind, Render, printable};
use crate::{Error, Result};

/// One [`Record`] a line.
const RECORDS: &str = "records";
/// One byte for each launch that was picked.
const TICKETS: &str = "tickets";
/// One byte for each Ctrl-C.
const INTERRUPTS: &str = "interrupts";

/// What a process has to say.
#[derive(Debug, Deserialize, Serialize)]
pub enum Record {
    /// It has launched its first kernel.
    Launched,
    /// The process with this id is in a long launch of this kernel, or has come out of it.
    Running(u32, Option<String>),
    /// Something is wrong.
    Report(Report),
}

/// What a report means for the run as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Severity {
    /// A kernel has a fault.
    Fault,
    /// A limit was reached before an answer.
    Incomplete,
    /// A kernel could not be run, checked or saved.
    Error,
    /// A call failed as it might on a device, so the program's own status counts.
    Declined,
    /// The user should know, though nothing is at fault.
    Warning,
}

/// A finding or an error, worded by the process that has the kernel's source.
#[derive(Debug, Deserialize, Serialize)]
pub struct Report {
    /// Equal for reports that have the same cause.
    pub cause: String,
    /// What it means.
    pub severity: Severity,
    /// For the terminal, in ANSI colours.
    pub text: String,
    /// For `--json`.
    pub data: Value,
}

impl Report {
    pub(super) fn of_finding(finding: Finding, kernel: &str, capture: Option<&Path>) -> Self {
        let sides = if matches!(finding.kind, Kind::Race | Kind::LdsRace) { 2 } else { 1 };
        // Each process shortens paths for its own working folder.
        let whole = |file: &Path| std::path::absolute(file).unwrap_or_else(|_| file.into());
        let mut places: Vec<_> =
            finding.places.iter().take(sides).map(|place| (whole(&place.file), place.line)).collect();
        // Which side of a race comes first varies from launch to launch.
        places.sort();
        // A line may overrun one buffer as it reads and another as it writes.
        let writes = finding.kind == Kind::OutOfBounds && finding.message.starts_with("write");
        let cause = format!("{} {kernel} {places:?} {writes}", finding.kind.name());
        let severity = if finding.kind == Kind::Limit { Severity::Incomplete } else { Severity::Fault };
        let mut data = json!(finding);
        data["kernel"] = kernel.into();
        data["capture"] = json!(capture.map(Path::to_string_lossy));
        let saved = capture.map(|path| format!(", saved as {}", path.display())).unwrap_or_default();
        Self { cause, severity, text: finding.note(format!("in a launch of `{kernel}`{saved}")).render(true), data }
    }

    pub(super) fn of_warning(message: String) -> Self {
        let text = format!("warning: {}", printable(&message));
        Self { severity: Severity::Warning, text, data: json!(message), cause: message }
    }

    pub(super) fn of_error(error: &Error, severity: Severity) -> Self {
        Self { cause: error.to_string(), severity, text: error.render(true), data: json!(error) }
    }
}

impl Render for Report {
    fn render(&self, coloured: bool) -> String {
        if coloured { self.text.clone() } else { anstream::adapter::strip_str(&self.text).to_string() }
    }
}

/// The writing end, in a process of the program.
pub struct Journal {
    folder: Option<PathBuf>,
    reported: Mutex<HashSet<String>>,
    launched: AtomicBool,
    out_of_tickets: AtomicBool,
}

impl Journal {
    pub(super) fn new(folder: Option<PathBuf>) -> Self {
        Self { folder, reported: Mutex::default(), launched: false.into(), out_of_tickets: false.into() }
    }

    /// Passes on a report, unless this process has had one of the same cause.
    pub(super) fn report(&self, report: Report) {
        if lock(&self.reported).insert(report.cause.clone()) {
            let text = report.text.clone();
            // A process may outlive `exec`, and its folder.
            self.append(&Record::Report(report)).unwrap_or_else(|_| show(&text));
        }
    }

    pub(super) fn note_launch(&self) {
        if !self.launched.swap(true, Relaxed) {
            // With nobody listening there is nothing to tell.
            let _ = self.append(&Record::Launched);
        }
    }

    pub(super) fn note_running(&self, kernel: Option<&str>) {
        let _ = self.append(&Record::Running(std::process::id(), kernel.map(String::from)));
    }

    /// How often the user has pressed Ctrl-C.
    pub(super) fn interrupts(&self) -> u64 {
        let file = self.folder.as_ref().and_then(|folder| fs::metadata(folder.join(INTERRUPTS)).ok());
        file.map_or(0, |file| file.len())
    }

    /// The number of the next picked launch, from 1 and over all processes, unless `most` have been handed out.
    pub(super) fn ticket(&self, most: Option<u64>) -> Result<Option<u64>> {
        if self.out_of_tickets.load(Relaxed) {
            return Ok(None);
        }
        let take = || {
            let mut file = self.open(TICKETS)?;
            let number = file.metadata()?.len() + 1;
            if most.is_some_and(|most| number > most) {
                self.out_of_tickets.store(true, Relaxed);
                return Ok(None);
            }
            file.write_all(b".").map(|()| Some(number))
        };
        take().map_err(|cause: io::Error| Error::new(format!("cannot reach `wavetank exec`: {cause}")))
    }

    fn append(&self, record: &Record) -> io::Result<()> {
        let written = self.open(RECORDS)?.write_all(format!("{}\n", json!(record)).as_bytes());
        // Even on a full disk, this tells `exec` that it has not heard everything.
        written.inspect_err(|_| self.folder.iter().for_each(|folder| _ = fs::remove_file(folder.join(RECORDS))))
    }

    fn open(&self, name: &str) -> io::Result<File> {
        let file =
            File::options().append(true).open(self.folder.as_ref().ok_or(io::ErrorKind::NotFound)?.join(name))?;
        file.lock().map(|()| file)
    }
}

/// Writes to the program's own standard error.
pub(super) fn show(text: &str) {
    // There is nowhere left to report a failure.
    let _ = writeln!(anstream::stderr(), "{text}");
}

/// The reading end, in `wavetank exec`.
pub struct Reader {
    folder: PathBuf,
    records: BufReader<File>,
    /// The start of a line that is still being written.
    line: Vec<u8>,
}

impl Reader {
    /// Starts a journal in `folder`.
    pub fn create(folder: &Path) -> Result<Self> {
        let create = || {
            [RECORDS, TICKETS, INTERRUPTS].iter().try_for_each(|name| fs::write(folder.join(name), ""))?;
            File::open(folder.join(RECORDS))
        };
        let records = BufReader::new(create().map_err(|cause| Error::io("write to", folder, cause))?);
        Ok(Self { folder: folder.into(), records, line: Vec::new() })
    }

    /// The next record, if one has been written by now.
    pub fn poll(&mut self) -> Result<Option<Record>> {
        self.records.read_until(b'\n', &mut self.line).map_err(|cause| Error::io("read", &self.folder, cause))?;
        if !self.line.ends_with(b"\n") {
            return Ok(None);
        }
        let record = serde_json::from_slice(&std::mem::take(&mut self.line));
        record.map(Some).map_err(|cause| Error::io("read", &self.folder, cause.into()))
    }

    /// Fails if a process could not write a record.
    pub fn finish(&self) -> Result<()> {
        let lost =
            || Error::new(format!("reports could not be written to {}, so there is no verdict", self.folder.display()));
        self.folder.join(RECORDS).exists().then_some(()).ok_or_else(lost)
    }

    /// Tells the launches that are running to stop.
    pub fn interrupt(&self) -> Result<()> {
        let path = self.folder.join(INTERRUPTS);
        let written = File::options().append(true).open(&path).and_then(|mut file| file.write_all(b"."));
        written.map_err(|cause| Error::io("write", &path, cause))
    }

    /// How many launches have been picked for checking or capture.
    pub fn picked(&self) -> Result<u64> {
        let tickets = self.folder.join(TICKETS);
        Ok(fs::metadata(&tickets).map_err(|cause| Error::io("read", &tickets, cause))?.len())
    }
}
