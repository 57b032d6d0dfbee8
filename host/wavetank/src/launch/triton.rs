//! What Triton keeps outside a kernel's IR: the metadata in the JSON file beside it.

use std::path::Path;

use serde::Deserialize;
use wavetank_frontend::ir::{Function, Module};

use crate::device::processor;
use crate::files::has_extension;
use crate::report::Place;
use crate::{Error, Result, files};

const MAX_MIB: u64 = 16;
/// The variable that stands for all of a Triton kernel's LDS.
const LDS_VARIABLE: &str = "global_smem";

/// The arguments that Triton adds after a kernel's own.
pub const HIDDEN_ARGUMENTS: [&str; 2] = ["global scratch", "profile scratch"];

/// The part of a kernel's metadata that a launch needs.
#[derive(Clone, Debug, Deserialize)]
pub struct Metadata {
    /// Bytes of LDS.
    pub shared: u32,
    num_warps: u32,
    warp_size: Option<u32>,
    name: Option<String>,
    arch: Option<String>,
    #[serde(default)]
    wgp_cu_mode: String,
    #[serde(default)]
    global_scratch_size: u32,
    #[serde(default)]
    profile_scratch_size: u32,
}

impl Metadata {
    /// The metadata of `ir`, if that is a `.llir` file with a `.json` file of the same name.
    pub fn beside(ir: &Path) -> Result<Option<Self>> {
        let path = ir.with_extension("json");
        if !has_extension(ir, "llir") || !path.exists() {
            return Ok(None);
        }
        let bytes = files::read(&path, MAX_MIB)?;
        serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes)).map_err(|cause| {
            let place = Place::new(&path, cause.line() as u32, cause.column() as u32);
            let cause = cause.to_string();
            let cause = cause.rsplit_once(" at line ").map_or(cause.as_str(), |(cause, _)| cause);
            Error::new(format!("cannot read Triton's metadata: {cause}")).at(place)
        })
    }

    /// The processor that the kernel is for, if it is one that LLVM knows.
    pub fn processor(&self) -> Option<String> {
        self.arch.as_deref().and_then(processor::find).map(|(name, _)| name.to_owned())
    }

    /// For each of the [`HIDDEN_ARGUMENTS`], the bytes that it points at for each workgroup.
    pub fn scratch_bytes(&self) -> [u32; 2] {
        [self.global_scratch_size, self.profile_scratch_size]
    }

    /// Gives the kernel the attributes that another compiler would have written into the IR.
    pub(crate) fn apply(&self, module: &mut Module) -> Result<()> {
        let is_meant = |function: &&mut Function| {
            function.is_kernel && self.name.as_ref().is_none_or(|name| *name == function.name)
        };
        let Some(kernel) = module.functions.iter_mut().find(is_meant) else {
            let name = self.name.as_deref().unwrap_or_default().escape_debug();
            return Err(Error::new(format!("it describes a kernel `{name}`, which the IR does not define")));
        };
        let compiled_for = kernel.max_workgroup_size();
        let size = self.warp_size.map_or(compiled_for, |lanes| lanes.saturating_mul(self.num_warps));
        let lanes = self.warp_size.or(size.checked_div(self.num_warps)).unwrap_or(0);
        if !matches!(lanes, 32 | 64) || size == 0 || ![size, u32::MAX].contains(&compiled_for) {
            let warps = self.num_warps;
            return Err(Error::new(format!("its {warps} warps of {lanes} lanes are not what the IR was compiled for")));
        }
        kernel.required_workgroup_size = Some([size, 1, 1]);

        let mode = if self.wgp_cu_mode == "cu" { ",+cumode" } else { "" };
        let features =
            format!("{},+wavefrontsize{lanes}{mode}", kernel.attribute("target-features").unwrap_or_default());
        set_attribute(kernel, "target-features", &features);
        self.processor().inspect(|name| set_attribute(kernel, "target-cpu", name));
        Ok(())
    }
}

/// For the IR file `ir`, which has no metadata: takes the processor from a triple such as `amdgpu9.42`, and returns a
/// warning if the IR looks like Triton's.
pub(crate) fn do_without_metadata(ir: &Path, module: &mut Module) -> Option<String> {
    let version = module.triple.split('-').next().and_then(|machine| machine.strip_prefix("amdgpu"));
    let compiled_for = version.and_then(|version| processor::find(&format!("gfx{}", version.replace('.', ""))));
    let mut is_tritons = false;
    let has_marks = has_extension(ir, "llir") || module.variables.iter().any(|variable| variable.name == LDS_VARIABLE);
    for kernel in module.functions.iter_mut().filter(|function| function.is_kernel) {
        if kernel.attribute("target-cpu").is_none() {
            is_tritons = has_marks;
            compiled_for.inspect(|(name, _)| set_attribute(kernel, "target-cpu", name));
        }
    }
    is_tritons.then(|| {
        format!(
            "warning: {} has no Triton metadata, which is read from NAME.json beside NAME.llir; give --device, --block \
             and --lds as it was compiled, and `null` for its last two arguments",
            ir.display()
        )
    })
}

fn set_attribute(function: &mut Function, key: &str, value: &str) {
    let others = function.attributes.iter().filter(|(name, _)| name != key).cloned();
    function.attributes = others.chain([(key.to_owned(), value.to_owned())]).collect();
}
