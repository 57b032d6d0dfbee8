//! OpenCL C in stages, for programs that compile and link separately.

use std::path::Path;

use super::clang::Clang;
use super::{Compiled, Compiler, NO_PASSES, TRIPLE, Target, builtins};
use crate::{Error, Result, Scratch};

impl Compiler {
    /// The text of `path` with its headers and macros expanded.
    pub fn preprocess_opencl(&self, path: &Path, target: &Target) -> Result<Vec<u8>> {
        let clang = self.for_opencl(Clang::new(self.search.clang()?, path)?, target);
        Ok(clang.flags(["-nogpulib", "-E"]).compile("cl")?.ir)
    }

    /// What the front end makes of `path`: IR that is neither linked nor optimised.
    pub fn compile_opencl_object(&self, path: &Path, target: &Target) -> Result<Compiled> {
        let clang = self.for_opencl(Clang::new(self.search.clang()?, path)?, target);
        clang.flags(["-nogpulib"]).flags(NO_PASSES).compile("cl")
    }

    /// Links `objects` with each other and the device libraries, and optimises them. Errors call the result `name`.
    pub fn link_opencl(&self, name: &Path, objects: &[&[u8]], target: &Target) -> Result<Compiled> {
        let libraries = self.search.device_libs_for(&target.processor)?;
        let merged = self.merge(name, objects)?.ir;
        let clang = self.for_opencl(Clang::new(self.search.clang()?, name)?, target);
        let ir = builtins::respell(&merged, &libraries)?.unwrap_or(merged);
        clang.path_flag("--rocm-device-lib-path=", &libraries).finish(&ir)
    }

    /// Links `objects` with each other only.
    pub fn merge(&self, name: &Path, objects: &[&[u8]]) -> Result<Compiled> {
        let (first, others) = objects.split_first().ok_or_else(|| Error::new("there is nothing to link"))?;
        if others.is_empty() {
            return Ok(Compiled { ir: first.to_vec(), warnings: String::new() });
        }
        let plain = Clang::new(self.search.clang()?, name)?;
        let plain = plain.flags([TRIPLE, "-nogpulib", "-fno-discard-value-names"]).flags(NO_PASSES);
        let folder = Scratch::new()?;
        let mut linker = plain.clone();
        for (index, object) in others.iter().enumerate() {
            // clang links only bitcode.
            let bitcode = plain.clone().flags(["-Xclang", "-emit-llvm-bc"]).finish(object)?.ir;
            let path = folder.write(format!("{index}.bc"), bitcode)?;
            linker = linker.flags(["-Xclang", "-mlink-bitcode-file", "-Xclang"]).flags([path]);
        }
        linker.finish(first)
    }
}
