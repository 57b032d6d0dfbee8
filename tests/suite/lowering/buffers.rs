//! Raw buffer resources and their range checks.

use wavetank::sim::Program;
use wavetank_core::legalizer::Bits;

use super::{kernel, module, output, program, source, try_program, words};

/// A kernel with `%from` and `%to` for the first `size` bytes of `in` and `out`, and `%offset` = `stride * %id`.
fn with_resources(size: u32, stride: u32, body: &str) -> String {
    let make = |name, base| {
        format!(
            "%{name} = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) %{base}, i16 0, i64 {size}, i32 159744)\n"
        )
    };
    let body = format!("{}{}%offset = mul i32 %id, {stride}\n{body}", make("from", "in"), make("to", "out"));
    module(&format!("@tile = addrspace(3) global [4 x i32] poison\n{}", kernel("k", &body)))
}

fn lowered(size: u32, stride: u32, body: &str) -> Program {
    program(&source(&with_resources(size, stride, body)), "k", "mi300x")
}

#[test]
fn each_word_out_of_range_loads_zero_and_is_not_stored() {
    let input: Vec<u8> = (1..=255).cycle().take(1024).collect();
    for (ty, bytes) in [("i8", 1), ("half", 2), ("float", 4), ("i64", 8), ("<3 x i32>", 12), ("<8 x bfloat>", 16)] {
        for size in [0, 3, 20, 42, 60] {
            let load = format!(
                "%v = call {ty} @llvm.amdgcn.raw.ptr.buffer.load(ptr addrspace(8) %from, i32 %offset, i32 0, i32 0)\n\
                 %at = getelementptr i8, ptr addrspace(1) %out, i32 %offset\nstore {ty} %v, ptr addrspace(1) %at"
            );
            let store = format!(
                "%at = getelementptr i8, ptr addrspace(1) %in, i32 %offset\n%v = load {ty}, ptr addrspace(1) %at\n\
                 call void @llvm.amdgcn.raw.ptr.buffer.store({ty} %v, ptr addrspace(8) %to, i32 %offset, i32 0, i32 0)"
            );
            let mut expected = input[..(size - size % bytes.min(4)) as usize].to_vec();
            expected.resize(1024, 0);
            for body in [load, store] {
                assert_eq!(output(&lowered(size, bytes, &body), [64; 2], &input, 1024), expected, "{size}: {body}");
            }
        }
    }
}

#[test]
fn an_atomic_out_of_range_gives_zero_and_the_scalar_offset_is_not_checked() {
    let body = "%old = call i32 @llvm.amdgcn.raw.ptr.buffer.atomic.add(i32 5, ptr addrspace(8) %from, i32 %offset, i32 4, i32 0)\n\
        %sum = call i32 @llvm.amdgcn.raw.ptr.buffer.atomic.cmpswap(i32 9, i32 15, ptr addrspace(8) %from, i32 %offset, i32 4, i32 0)\n\
        %last = call i32 @llvm.amdgcn.raw.ptr.buffer.load(ptr addrspace(8) %from, i32 %offset, i32 4, i32 0)\n\
        %at = getelementptr [3 x i32], ptr addrspace(1) %out, i32 %id\n%0 = insertvalue [3 x i32] poison, i32 %old, 0\n\
        %1 = insertvalue [3 x i32] %0, i32 %sum, 1\n%2 = insertvalue [3 x i32] %1, i32 %last, 2\nstore [3 x i32] %2, ptr addrspace(1) %at";
    let found = output(&lowered(8, 4, body), [3; 2], bytemuck::cast_slice(&[1_u32, 10, 20, 30]), 36);
    assert_eq!(words(&found), [10, 15, 9, 20, 25, 25, 0, 0, 0]);
}

#[test]
fn cache_bits_reach_the_access_or_are_refused() {
    let body = "call void @llvm.amdgcn.raw.ptr.buffer.store(i32 1, ptr addrspace(8) %to, i32 %offset, i32 0, i32 17)";
    let source = source(&with_resources(8, 4, body));
    assert_eq!(program(&source, "k", "mi300x").sequences()[0].bits, Bits::new(17));
    let error = try_program(&source, "k", "vega64", |_| {}).unwrap_err().to_string();
    assert!(error.contains("vega64 has no cache-policy bits 0x10"), "{error}");
}

#[test]
fn a_load_into_lds_gives_each_lane_a_word_and_adds_its_constant_to_both_addresses() {
    let loads = [
        ("raw.ptr.buffer.load.lds(ptr addrspace(8) %from, ptr addrspace(3) @tile, i32 2, i32 %offset, i32 0", 0),
        ("global.load.lds(ptr addrspace(1) %own, ptr addrspace(3) @tile, i32 2", 15),
    ];
    for (call, last) in loads {
        let body = format!(
            "%own = getelementptr i8, ptr addrspace(1) %in, i32 %offset\ncall void @llvm.amdgcn.{call}, i32 4, i32 0)\n\
             %all = load <4 x i32>, ptr addrspace(3) @tile\nstore <4 x i32> %all, ptr addrspace(1) %out"
        );
        let found = output(&lowered(8, 2, &body), [3; 2], bytemuck::cast_slice(&[11_u16, 12, 13, 14, 15]), 16);
        assert_eq!(words(&found), [0, 13, 14, last]);
    }
}
