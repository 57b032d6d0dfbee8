//! Kernels on their way from a program's strings to IR that can be loaded.

use std::fs;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Runtime;
use super::cache::digest;
use crate::compiler::{Compiled, Language, Target, harmless_flag};
use crate::{Error, Result, Scratch};

/// Starts the stored form, so that no other vendor's binary is taken for one.
const MAGIC: &[u8] = b"wavetank program 1\n";

/// How far code has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub enum Stage {
    /// One source, compiled but not linked.
    Object,
    /// Objects that are linked with each other only.
    Library,
    /// Linked with the device libraries, and optimised.
    Executable,
}

/// Source that is in no file.
#[derive(Clone, Debug, Hash, Deserialize, Serialize)]
pub struct Text {
    /// The file name that stands for it.
    pub name: String,
    /// What it says.
    pub text: String,
}

impl Text {
    /// OpenCL C, under a name that is the same on every run.
    pub fn opencl(text: String) -> Self {
        Self { name: format!("program-{:08x}.cl", digest(&text) as u32), text }
    }
}

/// LLVM IR, and what is known of where it came from.
#[derive(Clone, Debug, Hash, Deserialize, Serialize)]
pub struct Code {
    /// How far it has come.
    pub stage: Stage,
    /// What it was compiled for, if that is known.
    target: Option<String>,
    /// The IR text.
    pub ir: String,
    /// What the compiler said.
    pub warnings: String,
    /// The sources that its line tables name, for reports to quote.
    pub(super) texts: Vec<Text>,
    /// Likewise, the headers that the program supplied.
    pub(super) headers: Vec<Text>,
    /// The flags with which its only source compiles to the same kernels on any machine, if there are such.
    pub(super) portable_flags: Option<Vec<String>>,
}

impl Code {
    /// IR that was compiled and linked elsewhere.
    pub fn from_ir(ir: String) -> Self {
        Self {
            stage: Stage::Executable,
            target: None,
            ir,
            warnings: String::new(),
            texts: Vec::new(),
            headers: Vec::new(),
            portable_flags: None,
        }
    }

    /// Whether it was compiled for `target`.
    pub fn is_for(&self, target: &Target) -> bool {
        self.target == Some(label(target))
    }

    /// The form in which it is cached, and handed to programs as a binary.
    pub fn to_bytes(&self) -> Vec<u8> {
        [MAGIC, serde_json::json!(self).to_string().as_bytes()].concat()
    }

    /// The inverse of [`Self::to_bytes`].
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let code: Self = serde_json::from_slice(bytes.strip_prefix(MAGIC)?).ok()?;
        // Captures write the texts out under these names.
        let is_plain = |name: &str| Path::new(name).file_name().is_some_and(|file| file == name);
        code.texts.iter().all(|text| is_plain(&text.name)).then_some(code)
    }
}

impl Runtime {
    /// Compiles OpenCL C to an [`Stage::Object`] or straight to an [`Stage::Executable`]. `headers` are found before
    /// any on disk.
    pub fn compile(&self, source: &Text, headers: &[Text], flags: &[String], stage: Stage) -> Result<Code> {
        let target = self.device.compile_target();
        let stands_alone = ![&source.text].into_iter().chain(flags).any(|text| reads_surroundings(text));
        let staged = || Staged::new(source, headers);
        let compiler = |staged: &Staged| self.compiler(&[&staged.flags()[..], flags].concat());
        let surroundings = match stands_alone {
            true => None,
            false => Some(staged().and_then(|staged| {
                let expanded = compiler(&staged).preprocess_opencl(&staged.source, &target)?;
                Ok(staged.anonymous(&expanded))
            })?),
        };
        self.cache.get((self.tools()?, source, surroundings, flags, stage), || {
            let staged = staged()?;
            let object = compiler(&staged).compile_opencl_object(&staged.source, &target)?;
            let ir = match stage {
                Stage::Executable => self.compiler(flags).link_opencl(&staged.source, &[&object.ir], &target)?.ir,
                Stage::Object | Stage::Library => object.ir,
            };
            let portable = stands_alone && flags.iter().all(|flag| harmless_flag(flag));
            Ok(Code {
                texts: vec![source.clone()],
                headers: headers.to_vec(),
                portable_flags: portable.then(|| flags.to_vec()),
                ..self.code(stage, Compiled { ir, ..object })
            })
        })
    }

    /// Links objects and libraries into a [`Stage::Library`] or an [`Stage::Executable`].
    pub fn link(&self, parts: &[&Code], flags: &[String], stage: Stage) -> Result<Code> {
        self.cache.get((self.tools()?, parts, flags, stage), || {
            let (compiler, name) = (self.compiler(flags), Path::new("the linked program"));
            let objects: Vec<&[u8]> = parts.iter().map(|part| part.ir.as_bytes()).collect();
            let linked = match stage {
                Stage::Executable => compiler.link_opencl(name, &objects, &self.device.compile_target()),
                Stage::Object | Stage::Library => compiler.merge(name, &objects),
            };
            Ok(Code {
                texts: parts.iter().flat_map(|part| part.texts.clone()).collect(),
                headers: parts.iter().flat_map(|part| part.headers.clone()).collect(),
                ..self.code(stage, linked?)
            })
        })
    }

    /// Turns linked bitcode into text.
    pub fn disassemble(&self, bitcode: &[u8]) -> Result<Code> {
        self.cache.get((stamp(&self.search.clang()?), bitcode), || {
            let folder = Scratch::new()?;
            let path = folder.write("module.bc", bitcode)?;
            let compiled = self.compiler(&[]).compile(&path, Language::Bitcode, &self.device.compile_target())?;
            Ok(Code { target: None, ..self.code(Stage::Executable, compiled) })
        })
    }

    fn code(&self, stage: Stage, Compiled { ir, warnings }: Compiled) -> Code {
        let target = Some(label(&self.device.compile_target()));
        // clang escapes every byte of IR that is not ASCII.
        Code { stage, target, warnings, ..Code::from_ir(String::from_utf8_lossy(&ir).into_owned()) }
    }

    /// What changes when the compiler, its libraries or its target do.
    fn tools(&self) -> Result<u128> {
        let clang = self.search.clang()?;
        let clang = self.search.program(&clang.to_string_lossy()).unwrap_or(clang);
        let libraries = self.search.device_libs()?.join("opencl.bc");
        Ok(digest((stamp(&clang), stamp(&libraries), label(&self.device.compile_target()))))
    }
}

fn label(target: &Target) -> String {
    target.wave_size.iter().fold(target.processor.clone(), |label, size| format!("{label}+wave{}", size.lanes()))
}

fn stamp(path: &Path) -> impl std::hash::Hash + use<> {
    (path.to_owned(), fs::metadata(path).ok().map(|metadata| (metadata.len(), metadata.modified().ok())))
}

/// Whether source or a flag may make the result depend on files or on the clock.
fn reads_surroundings(text: &str) -> bool {
    let joined = text.replace("\\\r\n", "").replace("\\\n", "");
    ["include", "import", "embed", "imacros", "__DATE__", "__TIME"].iter().any(|word| joined.contains(word))
}

/// A source and its headers, written out for clang.
struct Staged {
    folder: Scratch,
    source: PathBuf,
}

impl Staged {
    fn new(source: &Text, headers: &[Text]) -> Result<Self> {
        let folder = Scratch::new()?;
        // Of two headers with one name, the first counts.
        for Text { name, text } in headers.iter().rev() {
            if !Path::new(name).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
                return Err(Error::new(format!("the header name `{name}` must be relative, with no `..`")));
            }
            folder.write(name, text)?;
        }
        let text = format!("#line 1 \"{}\"\n{}", source.name, source.text.trim_start_matches('\u{feff}'));
        Ok(Self { source: folder.write(&source.name, text)?, folder })
    }

    /// Headers are looked for among those given, and then in the working directory, as other drivers do.
    /// Line tables name neither folder, as the result outlasts both.
    fn flags(&self) -> [String; 4] {
        let folder = self.folder.path().display();
        [
            format!("-I{folder}"),
            "-idirafter.".into(),
            format!("-fdebug-prefix-map={folder}/="),
            "-fdebug-compilation-dir=.".into(),
        ]
    }

    /// `text` without the folder's name, which differs on every run.
    fn anonymous(&self, text: &[u8]) -> String {
        String::from_utf8_lossy(text).replace(&*self.folder.path().to_string_lossy(), "")
    }
}
