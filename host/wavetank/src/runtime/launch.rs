//! Launching a kernel: capturing it, checking it, and running it for the program.

use std::collections::BTreeSet;
use std::path::PathBuf;

use wavetank_core::weak;
use wavetank_frontend::{Parameter, ParameterKind, Reach};

use super::vigil::Vigil;
use super::{BUFFER, Kernel, Report, Runtime, capture, output};
use crate::check::{CheckOptions, check};
use crate::launch::{DEFAULT_SEED, Mode};
use crate::report::{Finding, Kind};
use crate::sim::{Argument, BufferId, DeviceMemory, Dispatch, Outcome, RunOptions};
use crate::{Error, Result, interrupt};

/// Why a launch did not run to its end. The user has been told, and the program needs only an error code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    /// It could not start.
    Refused,
    /// A fault, or a limit, stopped it.
    Stopped(Kind),
}

impl Runtime {
    /// Runs a kernel to its end on this thread, and writes what it printed to standard output.
    pub fn launch(&self, kernel: &Kernel, dispatch: &Dispatch) -> Result<(), Failure> {
        self.journal.note_launch();
        let blame = |error: Error| self.complain(&error.about(format!("a launch of `{}`", kernel.name())));
        let mut memory = self.memory();
        name_buffers(kernel, dispatch, &mut memory);
        let vigil = Vigil::new(&self.journal, kernel.name());
        let look = |_, _| vigil.look();
        let options = self.run_options(&look);
        let capture = match kernel.is_picked() {
            true => self.examine(kernel, dispatch, &memory, options).map_err(blame).unwrap_or_default(),
            false => None,
        };
        if interrupt::is_requested() {
            return Err(Failure::Stopped(Kind::Limit));
        }
        let (outcome, forgiven) =
            self.run(kernel, dispatch, &mut memory, options).map_err(blame).map_err(|()| Failure::Refused)?;
        drop((vigil, memory));

        if !outcome.printed.is_empty() {
            output::print(&outcome.printed);
        }
        self.warn(kernel, outcome.warnings);
        let mut findings = outcome.findings.into_iter().chain(outcome.limit).peekable();
        let stop = findings.peek().map(|first| Failure::Stopped(first.kind));
        self.report(kernel, forgiven.into_iter().chain(findings), &capture);
        stop.map_or(Ok(()), Err)
    }

    /// Gives the outcome, and the findings that did not stop the launch.
    fn run(
        &self,
        kernel: &Kernel,
        dispatch: &Dispatch,
        memory: &mut DeviceMemory,
        options: RunOptions<'_>,
    ) -> Result<(Outcome, Vec<Finding>)> {
        let program = kernel.program()?;
        let outcome = match self.settings.mode {
            Mode::Fast => return program.run_forgiving(dispatch, memory, &options),
            Mode::Weak => {
                let schedule = weak::Options { seed: self.settings.seed.unwrap_or(DEFAULT_SEED), ..Default::default() };
                program.run_weak(dispatch, memory, &options, schedule, &mut ())
            }
            Mode::Timed => program.run_timed(dispatch, memory, &options, None).map(|(outcome, _)| outcome),
        };
        Ok((outcome?, Vec::new()))
    }

    fn run_options<'a>(&self, progress: &'a (dyn Fn(u64, u64) + Sync)) -> RunOptions<'a> {
        let usual = RunOptions::default();
        RunOptions {
            threads: self.settings.threads.unwrap_or(usual.threads),
            max_steps: self.settings.max_steps,
            progress: Some(progress),
            ..usual
        }
    }

    /// Captures and checks a launch if it is among the first, and says where it was saved. Memory stays as it is.
    fn examine(
        &self,
        kernel: &Kernel,
        dispatch: &Dispatch,
        memory: &DeviceMemory,
        run: RunOptions<'_>,
    ) -> Result<Option<PathBuf>> {
        let Some(number) = self.journal.ticket(self.settings.max_launches)? else { return Ok(None) };
        let buffers = reachable(kernel, dispatch, memory);
        let launch = capture::Launch { number, kernel, dispatch, memory, buffers: &buffers };
        // A full disk is no reason to leave the launch unchecked.
        let saved = self
            .settings
            .capture
            .as_ref()
            .and_then(|folder| launch.save(folder, &self.settings).inspect_err(|error| self.complain(error)).ok());
        if self.settings.check {
            let options = CheckOptions { run, allow: &self.allowed, ..CheckOptions::default() };
            let verdict = check(kernel.program()?, dispatch, &memory.copy_of(buffers)?, &options)?;
            self.report(kernel, verdict.findings().into_iter().chain(verdict.limit), &saved);
            self.warn(kernel, verdict.warnings);
        }
        Ok(saved)
    }

    fn report(&self, kernel: &Kernel, findings: impl IntoIterator<Item = Finding>, capture: &Option<PathBuf>) {
        for finding in findings.into_iter().filter(|finding| !self.allowed.iter().any(|allow| allow.covers(finding))) {
            self.journal.report(Report::of_finding(finding, kernel.name(), capture.as_deref()));
        }
    }

    fn warn(&self, kernel: &Kernel, warnings: Vec<String>) {
        for warning in warnings {
            self.journal.report(Report::of_warning(format!("a launch of `{}`: {warning}", kernel.name())));
        }
    }
}

fn name_buffers(kernel: &Kernel, dispatch: &Dispatch, memory: &mut DeviceMemory) {
    let arguments = dispatch.arguments.iter().zip(&kernel.signature().parameters);
    for ((argument, parameter), name) in arguments.zip(kernel.buffer_names()) {
        if let Some((id, _)) = pointer(argument, parameter).and_then(|address| memory.find(address))
            && memory.name(id).starts_with(BUFFER)
            && memory.name(id) != name
        {
            memory.rename(id, name);
        }
    }
}

/// The address that `argument` is, if its parameter is a pointer to global memory.
pub(super) fn pointer(argument: &Argument, parameter: &Parameter) -> Option<u64> {
    match (argument, parameter.kind) {
        (Argument::Value(bytes), ParameterKind::Buffer) => bytes[..].try_into().ok().map(u64::from_le_bytes),
        _ => None,
    }
}

/// The buffers that a launch may get at: through its arguments, its variables, and any pointer found in those.
///
/// Nothing says which bytes are pointers, so any that could be one count. A wrong guess only adds a buffer.
fn reachable(kernel: &Kernel, dispatch: &Dispatch, memory: &DeviceMemory) -> BTreeSet<BufferId> {
    let module = kernel.module();
    let variables = Reach::of(module.ir(), kernel.id()).variables.into_iter();
    let mut found: BTreeSet<BufferId> = variables.filter_map(|id| module.variables.buffer(id)).collect();
    found.extend(memory.find(dispatch.grid_sync).map(|(id, _)| id));
    let arguments = dispatch.arguments.iter().filter_map(|argument| match argument {
        Argument::Value(bytes) => Some(&bytes[..]),
        Argument::Local(_) => None,
    });
    let mut unread: Vec<&[u8]> = found.iter().map(|&id| memory.used_bytes(id)).chain(arguments).collect();
    let Some((first, last)) = memory.buffers().next().zip(memory.buffers().next_back()) else { return found };
    let span = memory.address(first)..=memory.address(last) + memory.bytes(last).len() as u64;
    while let Some(bytes) = unread.pop() {
        // Packed structs have pointers at any offset.
        let words = bytes.array_windows().map(|&word| u64::from_le_bytes(word)).filter(|word| span.contains(word));
        let new = words.filter_map(|word| memory.find(word)).filter(|&(id, _)| found.insert(id));
        unread.extend(new.map(|(id, _)| memory.used_bytes(id)));
    }
    found
}
