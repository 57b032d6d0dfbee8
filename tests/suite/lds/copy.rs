//! Layouts at work: variables that overlap, or lie outside what a workgroup is given, spoil a copy.

use std::sync::Arc;

use wavetank::Source;
use wavetank::device::Catalog;
use wavetank::sim::{Argument, DeviceMemory, Dispatch, Program, RunOptions};
use wavetank_frontend::{LdsLayout, Signature};

use crate::support::kernel;

const LOCAL_BYTES: u32 = 38;

#[test]
fn each_of_the_fourteen_layouts_copies_through_lds_and_back() {
    let path = kernel("lds_alignment.ll");
    let source = Arc::new(Source::from_ir(path.as_ref(), &std::fs::read(&path).unwrap()).unwrap());
    assert_eq!(source.kernels().count(), 14);
    for device in Catalog::new(&[], &[]).unwrap().devices("mi300x,rx7900xtx").unwrap() {
        for kernel in source.kernels() {
            let has_local = Signature::of(&source.module, kernel).unwrap().parameters.len() == 3;
            let variables = LdsLayout::of(&source.module, kernel).unwrap().variables;
            let bytes =
                variables.iter().map(|variable| variable.size).sum::<u32>() + u32::from(has_local) * LOCAL_BYTES;

            let mut memory = DeviceMemory::default();
            let [output, input] = ["out", "in"].map(|name| memory.allocate(name, bytes.into()).unwrap());
            memory.bytes_mut(input).iter_mut().zip(1..=u8::MAX).for_each(|(byte, value)| *byte = value);
            let buffers = [output, input].map(|id| Argument::Value(memory.address(id).to_le_bytes().into()));
            let arguments = buffers.into_iter().chain(has_local.then_some(Argument::Local(LOCAL_BYTES))).collect();
            let dispatch = Dispatch::linear(3, 1, arguments);
            let program = Program::new(&source, kernel, &device).unwrap();
            let outcome = program.run(&dispatch, &mut memory, &RunOptions::default()).unwrap();
            assert_eq!(outcome.findings, [], "{}", source.name(kernel));
            assert_eq!(memory.bytes(output), memory.bytes(input), "{}", source.name(kernel));
        }
    }
}
