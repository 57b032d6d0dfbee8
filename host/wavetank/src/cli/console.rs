//! Standard output, which carries a command's result, and standard error, which carries reports about it.

use std::cell::RefCell;
use std::collections::HashSet;
use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, StdoutLock, Write};

use serde::Serialize;
use serde_json::{Value, json};
use wavetank::report::{Render, printable};
use wavetank::{Error, Result};

use super::Status;

/// Where commands write. A reader that stops reading is no error, so the exit status still gives the verdict.
pub struct Console {
    /// Whether the result is wanted as one JSON object.
    pub json: bool,
    remarks: RefCell<HashSet<String>>,
}

impl Console {
    pub fn new(json: bool) -> Self {
        Self { json, remarks: RefCell::default() }
    }

    /// Writes text to standard output, ending its last line.
    pub fn print(&self, text: impl Display) -> Result<()> {
        let text = printable(&text.to_string());
        to_stdout(|stdout| writeln!(stdout, "{}", text.strip_suffix('\n').unwrap_or(&text)))
    }

    /// Writes a value to standard output as JSON.
    pub fn print_json(&self, value: &impl Serialize) -> Result<()> {
        to_stdout(|stdout| {
            serde_json::to_writer_pretty(&mut *stdout, value)?;
            writeln!(stdout)
        })
    }

    /// Writes bytes to standard output as they are.
    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        to_stdout(|stdout| stdout.write_all(bytes))
    }

    /// Writes a remark, if there is one, to standard error. It is made once, however many devices give cause.
    pub fn remark(&self, text: impl Display) {
        let text = printable(text.to_string().trim_end());
        if !text.is_empty() && self.remarks.borrow_mut().insert(text.clone()) {
            to_stderr(&text);
        }
    }

    /// Remarks on something that is allowed, but probably not meant.
    pub fn warn(&self, text: impl Display) {
        self.remark(format!("warning: {text}"));
    }

    /// Shows a finding or an error on standard error.
    pub fn report(&self, report: &impl Render) {
        to_stderr(&report.render(true));
    }

    /// Sets one report apart from the next.
    pub fn blank_line(&self) {
        to_stderr("");
    }

    /// Shows the error that ended a command.
    pub fn fail(&self, error: &Error) -> Status {
        self.report(error);
        if self.json {
            // The error may be that standard output cannot be written.
            let _ = self.print_json(&json!({ "error": error }));
        }
        Status::BadInput
    }
}

/// Adds the keys of `more`, if it has any, to `object`.
pub fn extend(object: &mut Value, more: impl Serialize) {
    if let (Value::Object(object), Value::Object(more)) = (object, json!(more)) {
        object.extend(more);
    }
}

fn to_stdout(write: impl FnOnce(&mut BufWriter<StdoutLock>) -> io::Result<()>) -> Result<()> {
    let mut stdout = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut stdout).and_then(|()| stdout.flush()) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot write to standard output: {cause}")))
        }
        _ => Ok(()),
    }
}

fn to_stderr(text: &str) {
    // There is nowhere left to report a failure.
    let _ = writeln!(anstream::stderr(), "{text}");
}
