//! The device code that a program carries, which is loaded when it is first needed.

use std::sync::{Arc, Mutex, OnceLock};

use wavetank::Error;
use wavetank::runtime::{Code, Kernel, Module, Runtime, Stage, lock};
use wavetank::sdk::bundle::{Entry, Form};
use wavetank::sim::BufferId;

use crate::{Result, Status, runtime};

/// One translation unit's device code, or that of all the units that `-fgpu-rdc` links together.
#[derive(Default)]
pub struct Binary {
    parts: Mutex<Vec<Entry<'static>>>,
    /// The name of each `__managed__` variable, and where its value is.
    managed: Mutex<Vec<(String, u64)>>,
    module: OnceLock<wavetank::Result<Arc<Module>>>,
}

/// The entry of a bundle that suits the device best, if any has IR.
pub fn choose<'a>(entries: Vec<Entry<'a>>) -> Result<Option<Entry<'a>>> {
    let device = runtime()?.device();
    let misfit = |entry: &Entry| {
        let wave_size = entry.usual_wave_size();
        (entry.processor != device.config().compiled_for(), wave_size != Some(device.default_mode().wave_size))
    };
    Ok(entries.into_iter().min_by_key(misfit))
}

impl Binary {
    /// The binary that `entry` belongs to. With none, it is one that refuses every launch.
    pub fn of(entry: Option<Entry<'static>>) -> Arc<Self> {
        /// Relocatable code gathers here until some of it is used.
        static UNLINKED: Mutex<Option<Arc<Binary>>> = Mutex::new(None);
        let binary = match &entry {
            Some(Entry { form: Form::Relocatable, .. }) => {
                let mut unlinked = lock(&UNLINKED);
                unlinked.take_if(|binary| binary.module.get().is_some());
                unlinked.get_or_insert_default().clone()
            }
            _ => Arc::default(),
        };
        lock(&binary.parts).extend(entry);
        binary
    }

    pub fn add_managed(&self, name: String, address: u64) {
        lock(&self.managed).push((name, address));
    }

    /// The kernel `symbol`, ready to be launched.
    pub fn kernel(&self, symbol: &str) -> Result<Kernel> {
        let runtime = runtime()?;
        let kernel = self.module(runtime, symbol)?.kernel(symbol).ok_or_else(|| {
            refused(symbol, Error::new("the program's device code does not have it"), Status::InvalidDeviceFunction)
        })?;
        if let Err(error) = runtime.device().mode(kernel.function()) {
            return Err(refused(symbol, error.help(rebuild(runtime)), Status::NoBinaryForGpu));
        }
        kernel.program().map_err(|error| refused(symbol, error, Status::NoBinaryForGpu))?;
        Ok(kernel)
    }

    pub fn has_kernel(&self, symbol: &str) -> Result<bool> {
        Ok(self.module(runtime()?, symbol)?.kernel(symbol).is_some())
    }

    /// The buffer of the variable `symbol`.
    pub fn variable(&self, symbol: &str) -> Result<Option<BufferId>> {
        Ok(self.module(runtime()?, symbol)?.variable(symbol))
    }

    fn module(&self, runtime: &'static Runtime, wanted: &str) -> Result<&Arc<Module>> {
        let module = self.module.get_or_init(|| self.load(runtime)).as_ref();
        module.map_err(|error| refused(wanted, error.clone(), Status::NoBinaryForGpu))
    }

    fn load(&self, runtime: &'static Runtime) -> wavetank::Result<Arc<Module>> {
        let code = |entry: &Entry| match entry.form {
            Form::Bitcode => runtime.disassemble(&entry.bytes),
            Form::Linked | Form::Relocatable => Ok(Code::from_ir(String::from_utf8_lossy(&entry.bytes).into_owned())),
        };
        let mut parts = lock(&self.parts).iter().map(code).collect::<wavetank::Result<Vec<_>>>()?;
        let code = match parts.len() {
            0 => return Err(Error::new("the program has it only as machine code").help(rebuild(runtime))),
            1 => parts.remove(0),
            _ => runtime.link(&Vec::from_iter(&parts), &[], Stage::Library)?,
        };
        let module = runtime.load(Arc::new(code))?;
        // Device code reaches a managed variable through a pointer that has its name.
        for (name, address) in lock(&self.managed).iter() {
            if let Some(pointer) = module.variable(name) {
                wavetank::runtime::fill(runtime.memory().bytes_mut(pointer), &address.to_le_bytes());
            }
        }
        Ok(module)
    }
}

fn refused(symbol: &str, error: Error, status: Status) -> Status {
    if let Ok(runtime) = runtime() {
        runtime.complain(&error.about(format!("cannot use `{}`", wavetank::plain_name(symbol))));
    }
    status
}

fn rebuild(runtime: &Runtime) -> String {
    let processor = runtime.device().config().compiled_for();
    format!("rebuild it with the compilers that `wavetank sdk DIR` writes, and --offload-arch={processor}")
}
