//! Whether the tools that were found work together.

use std::process::Command;

use super::{Compiler, Language, Target};
use crate::report::listed;
use crate::source::plain_name;
use crate::{Error, Result, Scratch, Source};

const OPENCL: &str = "\
kernel void probe(global atomic_uint *count, global float *out) {
    float cosine;
    out[get_global_id(0)] = sincos(out[0], &cosine) + cosine;
    work_group_barrier(CLK_GLOBAL_MEM_FENCE);
    atomic_fetch_add_explicit(count, 1, memory_order_release, memory_scope_device);
}
";

const HIP: &str = "\
#include <hip/hip_runtime.h>
__global__ void probe(unsigned *count, float *out) {
    out[blockIdx.x * blockDim.x + threadIdx.x] = sinf(out[0]);
    __syncthreads();
    __threadfence();
    atomicAdd(count, 1);
}
";

impl Compiler {
    /// The first line of what `clang --version` prints.
    pub fn version(&self) -> Result<String> {
        let clang = self.search.clang()?;
        let output = Command::new(&clang).arg("--version").output().map_err(|cause| Error::io("run", &clang, cause))?;
        let line = String::from_utf8_lossy(&output.stdout).lines().next().map(str::to_owned);
        line.filter(|line| line.contains("clang"))
            .ok_or_else(|| Error::new(format!("{} is not clang", clang.display())))
    }

    /// Compiles a small kernel in HIP or else in OpenCL C, and checks that all its builtins are defined.
    pub fn probe(&self, language: Language, target: &Target) -> Result<()> {
        let (name, text) = if language == Language::Hip { ("probe.hip", HIP) } else { ("probe.cl", OPENCL) };
        let folder = Scratch::new()?;
        let path = folder.write(name, text)?;
        let source = Source::load(&path, self, target)?;
        source.kernel(Some("probe"))?;
        let declared = source.module.functions.iter().filter(|function| function.blocks.is_empty());
        let names = declared.map(|function| plain_name(&function.name));
        match &names.filter(|name| !name.starts_with("llvm.")).collect::<Vec<_>>()[..] {
            [] => Ok(()),
            undefined => Err(Error::new(format!("the device libraries leave {} undefined", listed(undefined)))),
        }
    }
}
