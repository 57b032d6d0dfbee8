//! The command line: one file per command, and the options and output that they share.
//!
//! A command is a `clap::Args` struct with `fn run(self, &mut Console) -> Result<Status>`, and a line in each of
//! [`Command`] and [`Command::run`].

mod audit;
mod calibrate;
mod check;
mod compile;
mod completions;
mod console;
mod devices;
mod doctor;
mod example;
mod exec;
mod launch_options;
mod lds;
mod legalize;
mod litmus;
mod options;
mod pack;
mod profile;
mod progress;
mod resources;
mod run;
mod sdk;
mod search;
mod share;
mod skipped;
mod table;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use wavetank::sim::Outcome;
use wavetank::{Result, interrupt};

use console::Console;

/// Runs AMD GPU kernels with no GPU.
#[derive(Parser)]
#[command(version, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON object on standard output, and nothing else there
    #[arg(long, global = true)]
    json: bool,
}

const AFTER_HELP: &str = "\
To see a first bug: wavetank example handoff --write && wavetank check handoff.toml

Exit status: 0 nothing wrong; 1 a fault in the kernel or policy; 2 bad usage or input; 3 a limit was reached before \
an answer.";

#[derive(Subcommand)]
enum Command {
    /// Run a kernel
    Run(run::Run),
    /// Look for races and other faults, say which devices they hit, and suggest a fix
    Check(check::Check),
    /// Time a kernel on one device or several, and show which lines are slow and why
    Profile(profile::Profile),
    /// List the built-in examples, run one, or write one out
    Example(example::Example),
    /// List every outcome of each litmus test on a device
    Litmus(litmus::Litmus),
    /// Test whether a device's policy, or a compiler's, implements the memory model
    Audit(audit::Audit),
    /// Show the waits, cache bits and cache instructions that each memory operation gets
    Legalize(legalize::Legalize),
    /// Show each kernel's LDS layout and what it does to occupancy
    Lds(lds::Lds),
    /// Write a kernel, its launch and some devices as one image for firmware
    Pack(pack::Pack),
    /// Run an OpenCL or HIP program on a simulated device; --check checks its launches
    Exec(exec::Exec),
    /// Write compilers and CMake files that build HIP programs for `exec`
    Sdk(sdk::Sdk),
    #[command(hide = true)]
    SdkCompiler(sdk::SdkCompiler),
    /// List the known devices, or show one with its cache hierarchy
    Devices(devices::Devices),
    /// Rerun published microbenchmarks in timed mode, and compare
    Calibrate(calibrate::Calibrate),
    /// Print the LLVM IR that a file is compiled to, which runs with no compiler
    Compile(compile::Compile),
    /// Try the compiler and the libraries that are found; --install gets them
    Doctor(doctor::Doctor),
    /// Print a script that completes commands and options in a shell
    Completions(completions::Completions),
}

impl Command {
    fn is_exec(&self) -> bool {
        #[cfg(unix)]
        if let Self::Exec(_) = self {
            return true;
        }
        false
    }

    fn run(self, console: &mut Console) -> Result<Status> {
        match self {
            Self::Run(command) => command.run(console),
            Self::Check(command) => command.run(console),
            Self::Profile(command) => command.run(console),
            Self::Example(command) => command.run(console),
            Self::Litmus(command) => command.run(console),
            Self::Audit(command) => command.run(console),
            Self::Legalize(command) => command.run(console),
            Self::Lds(command) => command.run(console),
            Self::Pack(command) => command.run(console),
            Self::Exec(command) => command.run(console),
            Self::Sdk(command) => command.run(console),
            Self::SdkCompiler(command) => command.run(),
            Self::Devices(command) => command.run(console),
            Self::Calibrate(command) => command.run(console),
            Self::Compile(command) => command.run(console),
            Self::Doctor(command) => command.run(console),
            Self::Completions(command) => command.run(console),
        }
    }
}

/// How a command ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    /// Nothing is wrong.
    Success = 0,
    /// The kernel or the policy has a fault.
    Fault = 1,
    /// The usage or the input is bad. Commands return an error instead.
    BadInput = 2,
    /// A limit was reached before an answer.
    Incomplete = 3,
}

impl Status {
    /// A fault counts for more than a limit.
    fn new(has_fault: bool, is_incomplete: bool) -> Self {
        match (has_fault, is_incomplete) {
            (true, _) => Self::Fault,
            (false, true) => Self::Incomplete,
            (false, false) => Self::Success,
        }
    }

    /// That of several runs together.
    fn worst(all: &[Self]) -> Self {
        Self::new(all.contains(&Self::Fault), all.contains(&Self::Incomplete))
    }
}

impl From<&Outcome> for Status {
    fn from(outcome: &Outcome) -> Self {
        Self::new(!outcome.findings.is_empty(), outcome.limit.is_some())
    }
}

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    let status = resources::with_stack(parse_and_run).unwrap_or_else(|error| Console::new(false).fail(&error));
    interrupt::obey();
    ExitCode::from(status as u8)
}

fn parse_and_run() -> Status {
    let Cli { command, json } = Cli::parse();
    resources::report_in_json(json);
    interrupt::survive_file_size_limit();
    // `exec` leaves it to its program whether a signal ends the run.
    if !command.is_exec() {
        interrupt::listen();
    }
    let mut console = Console::new(json);
    command.run(&mut console).unwrap_or_else(|error| console.fail(&error))
}
