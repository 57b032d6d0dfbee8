//! Code that is loaded on the device, and its kernels.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use wavetank_frontend::ir::{Function, FunctionId, Module as Ir};
use wavetank_frontend::{LdsLayout, Reach, Signature};

use super::cache::digest;
use super::{BUFFER, Code, Runtime};
use crate::report::listed;
use crate::sim::{BufferId, Program, Variables, argument_label};
use crate::source::plain_name;
use crate::{Error, Result, Source};

/// Functions that the simulator supplies, besides LLVM's intrinsics.
const SUPPLIED: [&str; 1] = ["__printf_alloc"];

/// Kernels, and the global variables that they share. Dropping it frees those, so it must not be dropped by a thread
/// that holds [`Runtime::memory`].
pub struct Module {
    pub(super) runtime: &'static Runtime,
    pub(super) code: Arc<Code>,
    pub(super) source: Arc<Source>,
    pub(super) variables: Variables,
    entries: Vec<Entry>,
    /// The index in `entries` of each symbol.
    indices: HashMap<String, usize>,
}

struct Entry {
    id: FunctionId,
    name: String,
    signature: Signature,
    static_lds: u32,
    /// For each parameter, what reports call a buffer that is passed there.
    buffer_names: Vec<String>,
    /// Whether its launches are checked or captured.
    picked: bool,
    /// Made at its first launch: a program may hold many kernels that it never runs, or that cannot run here.
    program: OnceLock<Result<Program>>,
}

impl Runtime {
    /// Parses executable `code`, and gives its variables their memory.
    pub fn load(&'static self, code: Arc<Code>) -> Result<Arc<Module>> {
        let name = format!("module-{:08x}.ll", digest(&code.ir) as u32);
        let mut source = Source::from_ir(Path::new(&name), code.ir.as_bytes())?;
        for text in code.texts.iter().chain(&code.headers) {
            source = source.with_original(Path::new(&text.name), &text.text);
        }
        let entry = |id: FunctionId| {
            let name = source.name(id).into_owned();
            let signature = Signature::of(&source.module, id)?;
            let labels = signature.parameters.iter().enumerate().map(|(at, parameter)| argument_label(at, parameter));
            Ok(Entry {
                id,
                buffer_names: labels.map(|label| format!("{BUFFER} passed as {label} to `{name}`")).collect(),
                signature,
                static_lds: LdsLayout::of(&source.module, id)?.fixed_size,
                picked: self.settings.picks(&source.module.functions[id.index()].name, &name),
                name,
                program: OnceLock::new(),
            })
        };
        let entries: Vec<_> =
            source.kernels().map(entry).collect::<Result<_, _>>().map_err(|cause| source.error(cause))?;
        let indices = source.kernels().map(|id| source.module.functions[id.index()].name.clone()).zip(0..).collect();
        let variables = Variables::load(&source, &mut self.memory())?;
        Ok(Arc::new(Module { runtime: self, code, source: Arc::new(source), variables, entries, indices }))
    }
}

impl Module {
    /// Its IR.
    pub fn ir(&self) -> &Ir {
        &self.source.module
    }

    /// Its kernels, in the order of the IR.
    pub fn kernels(self: &Arc<Self>) -> impl Iterator<Item = Kernel> {
        (0..self.entries.len()).map(|index| Kernel { module: self.clone(), index })
    }

    /// The kernel with exactly this symbol.
    pub fn kernel(self: &Arc<Self>, symbol: &str) -> Option<Kernel> {
        Some(Kernel { module: self.clone(), index: *self.indices.get(symbol)? })
    }

    /// The buffer of the global variable `name`, mangled or not.
    pub fn variable(&self, name: &str) -> Option<BufferId> {
        self.variables.buffer(self.source.variable(name).ok()?)
    }

    /// Fails, as a linker would, if a kernel may call a function that nothing defines.
    pub fn check_calls(&self) -> Result<()> {
        let reached = self.entries.iter().flat_map(|entry| Reach::of(self.ir(), entry.id).functions);
        let declared = reached.map(|id| &self.ir().functions[id.index()]).filter(|called| called.blocks.is_empty());
        let names = declared.map(|function| plain_name(&function.name));
        let mut missing: Vec<_> =
            names.filter(|name| !name.starts_with("llvm.") && !SUPPLIED.contains(&&**name)).collect();
        missing.sort();
        missing.dedup();
        if missing.is_empty() { Ok(()) } else { Err(Error::new(format!("nothing defines {}", listed(&missing)))) }
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        self.variables.clone().unload(&mut self.runtime.memory());
    }
}

/// One kernel of a [`Module`], which it keeps loaded.
#[derive(Clone)]
pub struct Kernel {
    pub(super) module: Arc<Module>,
    index: usize,
}

impl Kernel {
    /// Its module.
    pub fn module(&self) -> &Arc<Module> {
        &self.module
    }

    /// Its name as the source spells it.
    pub fn name(&self) -> &str {
        &self.entry().name
    }

    /// Its IR, which has its symbol and its attributes.
    pub fn function(&self) -> &Function {
        &self.module.ir().functions[self.entry().id.index()]
    }

    /// What a launch must supply.
    pub fn signature(&self) -> &Signature {
        &self.entry().signature
    }

    /// The bytes of LDS that its variables take.
    pub fn static_lds(&self) -> u32 {
        self.entry().static_lds
    }

    /// The most work-items in a workgroup that it was compiled for, and that the device allows.
    pub fn max_workgroup_size(&self) -> u32 {
        let limit = self.module.runtime.device.config().compute_unit.max_workgroup_size;
        limit.min(self.function().max_workgroup_size())
    }

    /// The kernel made ready for the device, or why it cannot run there.
    pub fn program(&self) -> Result<&Program> {
        let (Module { runtime, source, variables, .. }, entry) = (&*self.module, self.entry());
        let make = || Program::with_variables(source, entry.id, &runtime.device, variables);
        entry.program.get_or_init(make).as_ref().map_err(Error::clone)
    }

    pub(super) fn id(&self) -> FunctionId {
        self.entry().id
    }

    pub(super) fn buffer_names(&self) -> &[String] {
        &self.entry().buffer_names
    }

    pub(super) fn is_picked(&self) -> bool {
        self.entry().picked
    }

    fn entry(&self) -> &Entry {
        &self.module.entries[self.index]
    }
}
