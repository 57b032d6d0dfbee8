//! Carrying out the jobs that `clang -###` lists, with IR text wherever it would put machine code.

use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, ExitStatus};

use super::arguments::Call;
use super::bundle::{self, Entry, Form};
use super::{Persona, Sdk, relocatable};
use crate::compiler::hip;
use crate::{Error, Result, Scratch, files};

/// Gives the host's compiler the device code to embed.
const BUNDLE: &str = "-fcuda-include-gpubinary";

/// A program and its arguments.
struct Job(Vec<String>);

impl Sdk {
    /// Does what `persona` would do with `arguments`. The compiler writes to this process's output.
    pub fn compile(&self, persona: Persona, arguments: &[String]) -> Result<ExitStatus> {
        let call = Call::new(self, persona, arguments);
        let clang = |processors: &[String]| {
            let mut command = Command::new(&self.clang);
            command.args(processors.iter().map(|name| format!("--offload-arch={name}"))).args(&call.arguments);
            command
        };
        let folder = Scratch::new()?;
        let planned = clang(&call.default_processors).arg("-###").env("TMPDIR", folder.path()).output();
        let planned = planned.map_err(|cause| Error::io("run", &self.clang, cause))?;
        let said = String::from_utf8_lossy(&planned.stderr);
        let (jobs, remarks): (Vec<_>, Vec<_>) = said.lines().partition(|line| line.starts_with(" \""));
        let jobs: Option<Vec<_>> = jobs.into_iter().map(|line| shlex::split(line).map(Job)).collect();
        let jobs = jobs.ok_or_else(|| Error::new("an argument of the compiler has a line break in it"))?;
        let only_lists = arguments.iter().any(|argument| argument == "-###");
        let is_ours = |job: &Job| job.makes_device_code() || (call.relocatable && job.links());
        if only_lists || !planned.status.success() || !jobs.iter().any(is_ours) {
            // Text for the host and text for the device, as of `-E` or `-M`, would need a bundler to join them.
            let is_text = !only_lists && jobs.iter().any(Job::bundles);
            let mut command = clang(call.default_processors.get(..1).unwrap_or_default());
            return run(command.args(is_text.then_some("--cuda-host-only")));
        }
        remarks.iter().filter(|line| call.verbose || line.contains("warning: ")).for_each(|line| show(line));
        jobs.into_iter().try_fold(ExitStatus::default(), |so_far, job| match so_far.success() {
            true => job.carry_out(&call),
            false => Ok(so_far),
        })
    }
}

impl Job {
    fn carry_out(mut self, call: &Call) -> Result<ExitStatus> {
        if self.makes_device_code() {
            self.compile_for_device(call)
        } else if self.has("elf64_amdgpu") {
            self.pass_on().map(|()| ExitStatus::default())
        } else if self.bundles() {
            self.bundle(if call.relocatable { Form::Relocatable } else { Form::Linked }).map(|()| ExitStatus::default())
        } else {
            if call.relocatable && self.has(BUNDLE) {
                let handle = relocatable::define_handle(&read(self.value(BUNDLE)?.as_ref())?);
                self.0.extend(handle);
            } else if call.relocatable && self.links() {
                self.0.extend(relocatable::keep_device_code(&self.0));
            }
            run(&mut self.command(call))
        }
    }

    fn makes_device_code(&self) -> bool {
        self.has("-fcuda-is-device") && self.has("-emit-obj")
    }

    fn bundles(&self) -> bool {
        Path::new(&self.0[0]).file_name().unwrap_or_default().to_string_lossy().starts_with("clang-offload-bundler")
    }

    fn links(&self) -> bool {
        self.has("--eh-frame-hdr")
    }

    fn compile_for_device(mut self, call: &Call) -> Result<ExitStatus> {
        // Value names are kept so that reports can name a kernel's parameters.
        self.0.retain(|word| word != "-discard-value-names");
        self.0.iter_mut().filter(|word| *word == "-emit-obj").for_each(|word| *word = "-emit-llvm".into());
        if call.relocatable {
            self.0.iter_mut().filter(|word| *word == "-amdgpu-internalize-symbols").for_each(|word| *word += "=0");
        }
        let (processor, mut command) = (self.value("-target-cpu")?, self.command(call));
        // The build never asked for the later default processors, so its source need not suit them.
        if call.default_processors.iter().skip(1).any(|name| name == processor) {
            if !command.output().map_err(|cause| Error::io("run", self.0[0].as_ref(), cause))?.status.success() {
                let file = self.value("-main-file-name")?;
                show(&format!("note: {file} does not compile for {processor}, which is left out of the program"));
                return Ok(ExitStatus::default());
            }
        } else if let status = run(&mut command)?
            && !status.success()
        {
            return Ok(status);
        }
        let output = Path::new(self.value("-o")?);
        write(output, &hip::finish(&read(output)?)).map(|()| ExitStatus::default())
    }

    /// Stands in for the GPU's linker, whose first input follows its output and is already linked. Any others
    /// are what it would take from the host's archives.
    fn pass_on(&self) -> Result<()> {
        let input = self.0.iter().skip_while(|word| *word != "-o").nth(2).map(Path::new);
        match input.filter(|input| input.is_file()) {
            Some(input) => write(self.value("-o")?.as_ref(), &read(input)?),
            None => Ok(()),
        }
    }

    fn bundle(&self, form: Form) -> Result<()> {
        let values = |prefix: &'static str| self.0.iter().filter_map(move |word| word.strip_prefix(prefix));
        let mut entries = Vec::new();
        for (target, input) in values("-targets=").flat_map(|list| list.split(',')).zip(values("-input=")) {
            if let Some((_, processor)) = target.split_once("amdhsa--").filter(|_| Path::new(input).is_file()) {
                entries.push(Entry { processor: processor.into(), form, bytes: read(input.as_ref())?.into() });
            }
        }
        values("-output=").try_for_each(|output| write(output.as_ref(), &bundle::write(&entries)))
    }

    fn command(&self, call: &Call) -> Command {
        if call.verbose {
            show(&format!(" {}", shlex::try_join(self.0.iter().map(String::as_str)).unwrap_or_default()));
        }
        let mut command = Command::new(&self.0[0]);
        command.args(&self.0[1..]);
        // The plan is made without it, so that each object has its own bundle. The runtime links those.
        command.args((call.relocatable && self.has("-cc1") && self.has("-aux-triple")).then_some("-fgpu-rdc"));
        command
    }

    fn has(&self, word: &str) -> bool {
        self.0.iter().any(|known| known == word)
    }

    fn value(&self, flag: &str) -> Result<&str> {
        let value = self.0.iter().skip_while(|word| *word != flag).nth(1);
        value.map(String::as_str).ok_or_else(|| Error::new(format!("clang plans to run {} with no {flag}", self.0[0])))
    }
}

fn run(command: &mut Command) -> Result<ExitStatus> {
    command.status().map_err(|cause| Error::io("run", command.get_program().as_ref(), cause))
}

fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).map_err(|cause| Error::io("read", path, cause))
}

fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    files::replace(path, |mut file| file.write_all(bytes)).map_err(|cause| Error::io("write", path, cause))
}

fn show(line: &str) {
    // There is nowhere left to report a failure.
    _ = writeln!(io::stderr(), "{line}");
}
