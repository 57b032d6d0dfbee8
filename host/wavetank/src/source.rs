//! A file of kernels, compiled if need be and parsed.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use wavetank_frontend::ir::{FunctionId, Location, LocationId, Module, VariableId};

use crate::compiler::{Compiler, Language, Target};
use crate::launch::triton::{self, Metadata};
use crate::report::{Place, Text, listed};
use crate::{Error, Result, files};

const MAX_IR_MIB: u64 = 1024;

/// The IR of one file, and what it takes to point back into that file.
#[derive(Debug)]
pub struct Source {
    /// The parsed IR.
    pub module: Module,
    /// What the compiler said about a file that it accepted.
    pub warnings: String,
    /// What Triton wrote beside the file.
    pub triton: Option<Metadata>,
    path: PathBuf,
    /// Whether lines of the IR are lines of the file.
    is_ir_text: bool,
    /// The files that the IR was compiled from and that are not on disk, each with its text.
    originals: Vec<(PathBuf, Text)>,
}

impl Source {
    /// Reads a file of any [`Language`], compiling it for `target` unless it is IR text.
    pub fn load(path: &Path, compiler: &Compiler, target: &Target) -> Result<Self> {
        let language = Language::of(path)?;
        if language == Language::IrText {
            return Self::from_ir(path, &files::read(path, MAX_IR_MIB)?)?.with_triton_metadata();
        }
        let compiled = compiler.compile(path, language, target)?;
        Self { warnings: compiled.warnings, ..Self::empty(path, false) }.parse(&compiled.ir)
    }

    /// Parses IR text, which reports attribute to the file `path`.
    pub fn from_ir(path: &Path, text: &[u8]) -> Result<Self> {
        Self::empty(path, true).parse(text)
    }

    /// Has reports quote `text` for lines of `file`, which the IR was compiled from and is not on disk.
    pub fn with_original(mut self, file: &Path, text: &str) -> Self {
        self.originals.push((file.to_owned(), Text::new(text.into())));
        self
    }

    fn with_triton_metadata(mut self) -> Result<Self> {
        self.triton = Metadata::beside(&self.path)?;
        let blame = |error: Error| error.about(self.path.with_extension("json").display());
        match &self.triton {
            Some(metadata) => metadata.apply(&mut self.module).map_err(blame)?,
            None => self.warnings.extend(triton::do_without_metadata(&self.path, &mut self.module)),
        }
        Ok(self)
    }

    fn empty(path: &Path, is_ir_text: bool) -> Self {
        Self {
            module: Module::default(),
            warnings: String::new(),
            triton: None,
            path: path.to_owned(),
            is_ir_text,
            originals: Vec::new(),
        }
    }

    fn parse(mut self, text: &[u8]) -> Result<Self> {
        self.module = wavetank_frontend::parse(text)
            .map_err(|cause| self.error(wavetank_frontend::Error { location: None, ..cause }))?;
        Ok(self)
    }

    /// The file as the user named it.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The kernels that the file defines, in its order.
    pub fn kernels(&self) -> impl Iterator<Item = FunctionId> {
        let functions = (0..).map(FunctionId).zip(&self.module.functions);
        functions.filter(|(_, function)| function.is_kernel && !function.blocks.is_empty()).map(|(id, _)| id)
    }

    /// A function's name as the source spells it, with template arguments but no parameters.
    pub fn name(&self, function: FunctionId) -> Cow<'_, str> {
        plain_name(&self.module.functions[function.index()].name)
    }

    /// The global variable called `name`, mangled or not.
    pub fn variable(&self, name: &str) -> Result<VariableId> {
        let variables = || (0..).map(VariableId).zip(&self.module.variables);
        // Runtimes ask for each variable by its symbol, and demangling all the others each time is slow.
        if let Some((id, _)) = variables().find(|(_, variable)| variable.name == name) {
            return Ok(id);
        }
        match Fit::best(name, variables().map(|(id, variable)| (id, variable.name.as_str())))[..] {
            [only] => Ok(only),
            [] => {
                let names: Vec<_> = variables().map(|(_, variable)| plain_name(&variable.name)).collect();
                let error = Error::new(format!("{} has no variable `{name}`", self.path.display()));
                Err(error.suggest(name, names.iter().map(AsRef::as_ref)))
            }
            _ => Err(Error::new(format!("several variables are called `{name}`")).help("give its full name")),
        }
    }

    /// The kernel called `name`, mangled or not; with no name, the only kernel.
    pub fn kernel(&self, name: Option<&str>) -> Result<FunctionId> {
        let file = self.path.display();
        let symbol = |id: FunctionId| self.module.functions[id.index()].name.as_str();
        let kernels: Vec<FunctionId> = self.kernels().collect();
        let names: Vec<Cow<str>> = kernels.iter().map(|&id| self.name(id)).collect();
        let Some(name) = name else {
            return match kernels[..] {
                [only] => Ok(only),
                [] => Err(Error::new(format!("{file} defines no kernel"))),
                _ => Err(Error::new(format!("{file} has {} kernels", kernels.len()))
                    .help(format!("pick one with --kernel: {}", listed(&names)))),
            };
        };
        let kernels = Fit::best(name, kernels.into_iter().map(|id| (id, symbol(id))));
        if kernels.is_empty() {
            let error = Error::new(format!("{file} has no kernel `{name}`"));
            return Err(error.suggest(name, names.iter().map(AsRef::as_ref)));
        }
        if let [only] = kernels[..] {
            return Ok(only);
        }
        let choices: Vec<_> = kernels.iter().map(|&id| demangle(symbol(id), true)).collect();
        Err(Error::new(format!("{} kernels of {file} are called `{name}`", kernels.len()))
            .help(format!("pick one with --kernel: {}", listed(&choices))))
    }

    /// Where an instruction on `line` of the IR came from: the innermost place in the user's own code that it was
    /// inlined through, or else that line of the IR.
    pub fn place(&self, line: u32, location: Option<LocationId>) -> Place {
        let chain = self.inlining(location);
        match chain.clone().find(|location| !is_library(location)).or(chain.last()) {
            Some(location) => self.place_of(location),
            None => Place::new(&self.path, if self.is_ir_text { line } else { 0 }, 0),
        }
    }

    /// The places in the user's own code that lead to an instruction, innermost first, through calls and inlining.
    /// `frames` has the line and location of the instruction, and then of each call.
    pub fn trace(&self, frames: &[(u32, Option<LocationId>)]) -> Vec<Place> {
        let locations = frames.iter().flat_map(|&(_, location)| self.inlining(location));
        let mut places: Vec<_> = locations.filter(|at| !is_library(at)).map(|at| self.place_of(at)).collect();
        if places.is_empty() {
            places.extend(frames.iter().map(|&(line, location)| self.place(line, location)));
        }
        places.dedup();
        // Recent versions of clang make each OpenCL kernel a stub that calls a function of the same name.
        if matches!(&places[..], [.., body, stub] if stub.function.is_some() && stub.function == body.function) {
            places.pop();
        }
        places
    }

    /// `location` and the calls that it was inlined through, as far as they have lines.
    fn inlining(&self, location: Option<LocationId>) -> impl Iterator<Item = &Location> + Clone {
        let at = move |id: LocationId| &self.module.locations[id.index()];
        let chain = std::iter::successors(location.map(at), move |location| location.inlined_at.map(at));
        chain.filter(|location| location.line > 0)
    }

    fn place_of(&self, Location { file, line, column, function, .. }: &Location) -> Place {
        let original = self.originals.iter().find(|(name, _)| file.ends_with(name));
        let text = original.and_then(|(_, text)| text.line(*line)).map(str::to_owned);
        // IR that names its source by a relative path may have been moved together with it.
        let beside = Some(self.path.with_file_name(file.as_os_str()).components().collect::<PathBuf>())
            .filter(|beside| text.is_none() && self.is_ir_text && !file.exists() && beside.exists());
        let file = beside.as_deref().unwrap_or(file);
        Place { function: Some(function.to_string()), text, ..Place::new(shortened(file), *line, *column) }
    }

    /// A global or LDS variable's name as the source spells it.
    pub fn variable_name(&self, variable: VariableId) -> Cow<'_, str> {
        let symbol = &self.module.variables[variable.index()].name;
        // HIP mangles a function's whole signature into the symbols of its `__shared__` and static variables.
        let local = symbol.starts_with("_ZZ").then(|| demangle(symbol, true).rsplit("::").next().map(str::to_owned));
        local.flatten().map_or_else(|| plain_name(symbol), Cow::Owned)
    }

    /// An error of the front end, placed in the user's file.
    pub fn error(&self, cause: wavetank_frontend::Error) -> Error {
        Error::new(cause.message).at(self.place(cause.line, cause.location))
    }
}

/// How well a name that the user gave fits a symbol, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Symbol,
    Demangled,
    /// Without namespaces or template arguments.
    Shortened,
}

impl Fit {
    /// Those of the `symbols` that `name` fits best.
    fn best<'a, Id>(name: &str, symbols: impl Iterator<Item = (Id, &'a str)>) -> Vec<Id> {
        let fits: Vec<_> = symbols.filter_map(|(id, symbol)| Some((id, Self::of(name, symbol)?))).collect();
        let best = fits.iter().map(|&(_, fit)| fit).min();
        fits.into_iter().filter(|&(_, fit)| Some(fit) == best).map(|(id, _)| id).collect()
    }

    fn of(name: &str, symbol: &str) -> Option<Self> {
        if name == symbol {
            return Some(Self::Symbol);
        }
        let squeeze = |text: &str| text.replace(' ', "");
        let (name, plain) = (squeeze(name), squeeze(&plain_name(symbol)));
        if name == plain || name == squeeze(&demangle(symbol, true)) {
            return Some(Self::Demangled);
        }
        let untemplated = plain.split('<').next().unwrap_or_default();
        let ends_in_name = |text: &str| text.strip_suffix(&name).is_some_and(|s| s.is_empty() || s.ends_with("::"));
        (ends_in_name(&plain) || ends_in_name(untemplated)).then_some(Self::Shortened)
    }
}

/// A symbol as the source spells it, with no parameters.
pub fn plain_name(symbol: &str) -> Cow<'_, str> {
    demangle(symbol, false)
}

fn demangle(symbol: &str, with_parameters: bool) -> Cow<'_, str> {
    let options = cpp_demangle::DemangleOptions::new().no_return_type();
    let options = if with_parameters { options } else { options.no_params() };
    let parsed = symbol.starts_with("_Z").then(|| cpp_demangle::Symbol::new(symbol).ok()).flatten();
    parsed.and_then(|parsed| parsed.demangle_with_options(&options).ok()).map_or(symbol.into(), Cow::Owned)
}

/// Whether a location is in the headers of the compiler, of C, of C++ or of HIP, or in Triton's library. Libraries of
/// kernels, such as rocPRIM, count as the user's wherever they are installed.
fn is_library(location: &Location) -> bool {
    const FOLDERS: [&str; 6] =
        ["/lib/clang/", "/include/hip/", "/include/c++/", "/device-libs/", "-linux-gnu/bits/", "/triton/language/"];
    let file = location.file.to_string_lossy();
    FOLDERS.iter().any(|folder| file.contains(folder))
        || location.file.parent().is_some_and(|folder| folder.ends_with("usr/include"))
}

/// `file` relative to the working directory, if it lies there and that is not the root.
fn shortened(file: &Path) -> &Path {
    [std::env::current_dir().unwrap_or_default(), ".".into()]
        .iter()
        .filter(|here| here.parent().is_some())
        .find_map(|here| file.strip_prefix(here).ok())
        .unwrap_or(file)
}
