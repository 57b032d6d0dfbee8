use wavetank_frontend::Reach;

use super::{function, parsed};

const MODULE: &str = "
    @table = constant [1 x ptr] [ptr @in_table]
    @outer = constant ptr getelementptr (i8, ptr @inner, i32 1)
    @inner = constant ptr @outer
    @llvm.compiler.used = appending global [1 x ptr] [ptr @kept]
    define void @in_table() { load ptr, ptr @outer ret void }
    define void @stored() { ret void }
    define void @kept() { ret void }
    define void @recursive() { call void @recursive() call void @external() ret void }
    declare void @external()
    define amdgpu_kernel void @direct(ptr %p) { call void @recursive() store ptr @stored, ptr %p ret void }
    define amdgpu_kernel void @indirect(ptr %p) { call void %p() ret void }";

fn reached(kernel: &str) -> (String, String) {
    let module = parsed(MODULE);
    let reach = Reach::of(&module, function(&module, kernel));
    let functions: Vec<_> = reach.functions.iter().map(|id| &*module.functions[id.index()].name).collect();
    let variables: Vec<_> = reach.variables.iter().map(|id| &*module.variables[id.index()].name).collect();
    (functions.join(" "), variables.join(" "))
}

#[test]
fn direct_calls_reach_only_their_callees() {
    assert_eq!(reached("direct"), ("direct recursive external".into(), String::new()));
}

#[test]
fn a_call_through_a_pointer_reaches_every_function_whose_address_is_taken() {
    assert_eq!(reached("indirect"), ("indirect stored in_table".into(), "outer inner".into()));
}
