//! What lowered kernels compute, held to the host's C compiler, LLVM's constant folder and the ISA manuals.

mod buffers;
mod control;
mod gangs;
mod joins;
mod lanes;
mod matrix;
mod memory;
mod operations;
mod patterns;
mod refusals;

use std::num::NonZeroUsize;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use wavetank::Source;
use wavetank::device::Catalog;
use wavetank::sim::{Argument, DeviceMemory, Dispatch, Outcome, Program, RunOptions, Simd, Variables};
use wavetank_frontend::lower::Options;

use crate::support::{Run, Scratch};

/// A device of each wave size.
const DEVICES: [(&str, usize); 2] = [("mi300x", 64), ("rx7900xtx", 32)];

fn source(ir: &str) -> Arc<Source> {
    Arc::new(Source::from_ir(Path::new("test.ll"), ir.as_bytes()).unwrap_or_else(|error| panic!("{error}")))
}

fn try_program(
    source: &Arc<Source>,
    kernel: &str,
    device: &str,
    adjust: impl FnOnce(&mut Options),
) -> wavetank::Result<Program> {
    let device = Catalog::new(&[], &[])?.device(device)?;
    Program::with_options(source, source.kernel(Some(kernel))?, &device, adjust)
}

fn program(source: &Arc<Source>, kernel: &str, device: &str) -> Program {
    try_program(source, kernel, device, |_| {}).unwrap_or_else(|error| panic!("{kernel}: {error}"))
}

/// Runs a kernel whose arguments are `buffers`, on one thread.
fn launch(program: &Program, simd: Simd, [grid, block]: [usize; 2], buffers: &mut [&mut [u8]]) -> Outcome {
    let mut memory = DeviceMemory::default();
    Variables::load(program.source(), &mut memory).unwrap();
    let ids: Vec<_> = buffers.iter().map(|buffer| memory.allocate("a buffer", buffer.len() as u64).unwrap()).collect();
    ids.iter().zip(buffers.iter()).for_each(|(&id, buffer)| memory.bytes_mut(id).copy_from_slice(buffer));
    let arguments = ids.iter().map(|&id| Argument::Value(memory.address(id).to_le_bytes().into())).collect();
    let options = RunOptions { threads: NonZeroUsize::MIN, simd, max_steps: Some(1 << 28), ..RunOptions::default() };
    let outcome = program.run(&Dispatch::linear(grid as u32, block as u32, arguments), &mut memory, &options).unwrap();
    ids.iter().zip(buffers).for_each(|(&id, buffer)| buffer.copy_from_slice(memory.bytes(id)));
    outcome
}

/// What a kernel with the arguments `(out, in)` leaves in `bytes` bytes of `out`, which is the same at every SIMD
/// level.
#[track_caller]
fn output(program: &Program, size: [usize; 2], input: &[u8], bytes: usize) -> Vec<u8> {
    let outputs = Simd::available().map(|simd| {
        let mut output = vec![0; bytes];
        let outcome = launch(program, simd, size, &mut [&mut output, &mut input.to_vec()]);
        assert!(outcome.succeeded(), "{}: {outcome:?}", program.source().name(program.function()));
        output
    });
    let mut outputs: Vec<_> = outputs.collect();
    outputs.dedup();
    assert_eq!(outputs.len(), 1, "SIMD levels disagree on {}", program.source().name(program.function()));
    outputs.remove(0)
}

fn words(bytes: &[u8]) -> Vec<u32> {
    bytemuck::pod_collect_to_vec(bytes)
}

/// `ir` after some of LLVM's passes.
fn opt(passes: &str, ir: &str) -> String {
    let scratch = Scratch::new();
    Run::of(Command::new("opt-22").args(["-S", "-passes", passes]).arg(scratch.write("in.ll", ir))).success().stdout
}

/// A kernel `(out, in)` whose `body` has its lane's number in `%id`.
fn kernel(name: &str, body: &str) -> String {
    format!(
        "define amdgpu_kernel void @{name}(ptr addrspace(1) %out, ptr addrspace(1) %in) {{\nentry:\n\
         %id = call i32 @llvm.amdgcn.workitem.id.x()\n{body}\nret void\n}}\n"
    )
}

/// A module of `functions`, with the declarations of the intrinsics that they call.
fn module(functions: &str) -> String {
    opt("verify", &format!("target triple = \"amdgcn-amd-amdhsa\"\n{functions}"))
}
