//! The kernels of a launch, made ready for any number of devices.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use super::Launch;
use crate::compiler::{Compiler, Language, Target};
use crate::device::Device;
use crate::sim::Program;
use crate::{Result, Source, environment};

/// What has come, or is about to come, of one compilation.
type Build = Arc<OnceLock<Result<Arc<Source>>>>;

/// Compiles a launch's file once for each target, however many devices or threads ask.
pub struct Builds<'a> {
    launch: &'a Launch,
    compiler: Compiler,
    /// IR is the same for every device, and has no target here.
    builds: Mutex<HashMap<Option<Target>, Build>>,
}

impl<'a> Builds<'a> {
    /// Uses the tools that the [`environment`] names.
    pub fn new(launch: &'a Launch) -> Self {
        let compiler = Compiler { flags: launch.flags.clone(), search: environment::tool_search() };
        Self { launch, compiler, builds: Mutex::default() }
    }

    /// The launch.
    pub fn launch(&self) -> &'a Launch {
        self.launch
    }

    /// Its file, as `device` gets it.
    pub fn source(&self, device: &Device) -> Result<Arc<Source>> {
        let (path, target) = (&self.launch.source, self.launch.target(device)?);
        let key = Language::of(path)?.is_source().then(|| target.clone());
        let build = self.builds.lock().expect("nothing panics under this lock").entry(key).or_default().clone();
        build.get_or_init(|| Source::load(path, &self.compiler, &target).map(Arc::new)).clone()
    }

    /// Its kernel, lowered and legalized for `device`.
    pub fn program(&self, device: &Device) -> Result<Program> {
        self.launch.program(&self.source(device)?, device)
    }
}
