//! Many launches on one long-lived memory, as a runtime makes them.

use std::sync::Arc;

use wavetank::Source;
use wavetank::device::Catalog;
use wavetank::sim::{Argument, DeviceMemory, Dispatch, Program, RunOptions, Variables};

/// `add` counts its work-items in a variable, and `read` copies the count out.
const COUNTER: &str = "
@count = addrspace(1) global i32 100
@alias = addrspace(1) global ptr addrspace(1) @count
define amdgpu_kernel void @add(ptr addrspace(1) %unused) {
  %old = atomicrmw add ptr addrspace(1) @count, i32 1 monotonic
  ret void
}
define amdgpu_kernel void @read(ptr addrspace(1) %out) {
  %pointer = load ptr addrspace(1), ptr addrspace(1) @alias
  %count = load i32, ptr addrspace(1) %pointer
  store i32 %count, ptr addrspace(1) %out
  ret void
}";

/// The programs `add` and `read` of a new copy of the module.
fn load(memory: &mut DeviceMemory) -> [Program; 2] {
    let source = Arc::new(Source::from_ir("counter.ll".as_ref(), COUNTER.as_bytes()).unwrap());
    let device = Catalog::new(&[], &[]).unwrap().device("mi210").unwrap();
    let variables = Variables::load(&source, memory).unwrap();
    ["add", "read"]
        .map(|name| Program::with_variables(&source, source.kernel(Some(name)).unwrap(), &device, &variables).unwrap())
}

fn dispatch(items: u32, address: u64) -> Dispatch {
    let arguments = vec![Argument::Value(address.to_le_bytes().into())];
    Dispatch::linear(items, 64, arguments)
}

#[test]
fn kernels_share_the_variables_of_their_own_module_only() {
    let mut memory = DeviceMemory::default();
    let modules = [load(&mut memory), load(&mut memory)];
    let options = RunOptions { threads: 3.try_into().unwrap(), ..RunOptions::default() };
    let mut counts = [100_u32; 2];
    for (launch, items) in (1..200).chain([1 << 20]).enumerate() {
        let ([add, read], count) = (&modules[launch % 2], &mut counts[launch % 2]);
        let out = if launch % 3 == 0 { memory.allocate_shared("out", 4) } else { memory.allocate("out", 4) }.unwrap();
        assert!(add.run(&dispatch(items, 0), &mut memory, &options).unwrap().succeeded());
        assert!(read.run(&dispatch(1, memory.address(out)), &mut memory, &options).unwrap().succeeded());
        *count += items;
        assert_eq!(memory.bytes(out), count.to_le_bytes());
        memory.free(out);
    }
}

#[test]
fn a_freed_buffer_is_out_of_bounds_even_after_more_are_made() {
    let mut memory = DeviceMemory::default();
    let [_, read] = load(&mut memory);
    let old = memory.allocate("the old buffer", 4).unwrap();
    let address = memory.address(old);
    memory.free(old);
    memory.allocate("the new buffer", 4).unwrap();
    // A program may be launched from any thread.
    let run = || read.run(&dispatch(1, address), &mut memory, &RunOptions::default()).unwrap();
    let outcome = std::thread::scope(|scope| scope.spawn(run).join().unwrap());
    assert_eq!(outcome.findings[0].message, "write of 4 bytes in the old buffer, which has been freed");
}

#[test]
fn arguments_that_do_not_fit_the_kernel_are_an_error() {
    let mut memory = DeviceMemory::default();
    let [add, _] = load(&mut memory);
    for arguments in [vec![], vec![Argument::Local(8)], vec![Argument::Value(vec![0; 4])]] {
        assert!(add.run(&Dispatch { arguments, ..dispatch(1, 0) }, &mut memory, &RunOptions::default()).is_err());
    }
}
