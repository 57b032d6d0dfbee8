//! Where the line is drawn between a fault and none.

use super::kinds;
use crate::support::Scratch;

/// The kinds of finding in a kernel with this body, run as two workgroups of 256.
fn found_in(language: &str, body: &str, options: &str) -> Vec<String> {
    let head = match language {
        "cl" => {
            "kernel void k(global uint *out, global uchar *bytes) { local uint tile[256]; uint l = get_local_id(0), g = get_group_id(0);"
        }
        _ => {
            "#include <hip/hip_runtime.h>\n__global__ void k(unsigned *out, char *bytes) { __shared__ unsigned tile[256]; unsigned l = threadIdx.x, g = blockIdx.x;"
        }
    };
    let scratch = Scratch::new();
    scratch.write(&format!("k.{language}"), format!("{head}\n{body}\n}}"));
    let report = scratch
        .wavetank(&format!(
            "check k.{language} --groups 2 --block 256 -a u32[512] -a u8[512] --schedules 3 --json {options}"
        ))
        .json();
    kinds(&report).into_iter().map(str::to_owned).collect()
}

#[track_caller]
fn finds(body: &str, options: &str, expected: &[&str]) {
    assert_eq!(found_in("cl", body, options), expected, "{body}");
}

#[test]
fn stores_of_one_value_race_only_when_asked() {
    finds("out[0] = 1;", "", &[]);
    finds("if (l == 0) out[0] = 1;", "--same-value", &["race"]);
    finds("out[l] = l + 1;", "", &[]);
    finds("out[l] = l + g;", "", &["race"]);
    finds("*(volatile local uint *)tile = g + 1; out[g * 256 + l] = *(volatile local uint *)tile;", "", &[]);
    finds("*(volatile global uint *)out = 1; if (g == 1 && l == 255) *(volatile global uint *)out = 2;", "", &["race"]);
}

#[test]
fn neighbouring_bytes_do_not_race() {
    finds("bytes[2 * l + g] = l + g;", "", &[]);
    finds("if (l == 0) { if (g) bytes[3] = 1; else *(global uint *)bytes = 7; }", "", &["race"]);
}

#[test]
fn a_read_races_with_a_write_that_comes_long_after_it() {
    finds("if (g == 0) bytes[l] = out[l]; else out[l] = 1;", "", &["race"]);
}

#[test]
fn a_racing_read_counts_when_it_reaches_a_store_an_address_or_a_branch() {
    let read = |usage| {
        format!(
            "tile[l] = l; barrier(CLK_LOCAL_MEM_FENCE); uint v = ((volatile local uint *)tile)[255 - l]; tile[l] = 0; {usage}"
        )
    };
    finds(&read("out[g * 256 + l] = l < 999 ? l : v;"), "", &[]);
    finds(&read("out[g * 256 + l] = l == 200 ? v : l;"), "", &["lds-race"]);
    finds(&read("out[g * 256 + l] = bytes[v];"), "", &["lds-race"]);
    finds(&read("if (v == 999) out[0] = 1;"), "", &["lds-race"]);
}

#[test]
fn uninitialized_data_is_followed_through_copies_and_dropped_by_masks() {
    finds(
        "volatile local uint *t = tile; if (l < 64) { t[l + 64] = t[l]; out[g * 256 + l] = t[l + 64]; }",
        "",
        &["uninitialized"],
    );
    finds("volatile local uint *t = tile; if (l < 64) t[l + 64] = t[l];", "", &[]);
    finds("out[g * 256 + l] = ((volatile local uint *)tile)[l] & bytes[0];", "", &[]);
    finds("uint x; if (l == 999) x = 1; out[g * 256 + l] = x;", "-O0", &["uninitialized"]);
    finds("uint sum; for (uint i = 0; i < l; i++) sum += bytes[i]; out[g * 256 + l] = sum;", "", &["uninitialized"]);
    finds("uchar4 v; v.w = l; v.x = 1; v.y = 2; v.z = g; out[g * 256 + l] = as_uint(v);", "", &[]);
}

#[test]
fn lanes_that_agree_on_an_update_still_lose_it() {
    finds("if (l < 32) out[g * 4 + (l & 3)]++;", "", &["race"]);
    finds("if (l < 32) ((global float *)out)[g] += 1.5f;", "", &["race"]);
    let barrier = "barrier(CLK_LOCAL_MEM_FENCE);";
    let histogram = format!("tile[l] = 0; {barrier} if (l < 32) tile[l & 3]++; {barrier} out[g * 256 + l] = tile[l];");
    finds(&histogram, "", &["lds-race"]);
    for harmless in ["if (!out[g]) out[g] = 1;", "out[g] |= 4;", "out[g] = max(out[g], 7u);", "out[g] += bytes[0];"] {
        finds(&format!("if (l < 32) {{ {harmless} }}"), "", &[]);
    }
}

#[test]
fn copying_padding_is_not_a_use() {
    let finds = |body: &str, expected: &[&str]| {
        let head = "struct P { int n; double d; }; __shared__ P s[32]; P *o = (P *)out + g * 32; if (l >= 32) return;";
        assert_eq!(found_in("hip", &format!("{head} {body}"), ""), expected, "{body}");
    };
    let fill = "s[l].n = 1; s[l].d = l; __syncthreads();";
    finds("P x; x.n = 1; x.d = l; o[l] = x;", &[]);
    finds(&format!("{fill} o[l] = s[31 - l];"), &[]);
    finds(&format!("{fill} P x = s[31 - l]; x.n++; o[l] = x;"), &[]);
    finds(&format!("{fill} if (l < 8) __builtin_memcpy(o + 4 * l, s + 4 * l, 64);"), &[]);
    finds(&format!("{fill} typedef int V __attribute__((ext_vector_type(4))); ((V *)o)[l] = ((V *)s)[31 - l];"), &[]);
    finds("s[l].n = 1; __syncthreads(); P x = s[31 - l]; o[l].d = x.d + x.n;", &["uninitialized"]);
    finds("if (l) s[l].d = l; __syncthreads(); o[l] = s[31 - l];", &["uninitialized"]);
}

#[test]
fn or_hides_uninitialized_data_only_when_it_fills_in_a_field() {
    let (barrier, result) = ("barrier(CLK_LOCAL_MEM_FENCE);", "out[g * 256 + l]");
    finds(&format!("if (l) tile[l] = l; {barrier} {result} |= tile[255 - l];"), "", &["uninitialized"]);
    finds(&format!("tile[l] |= 2 << (l & 7); {barrier} {result} = tile[255 - l];"), "", &["uninitialized"]);
    let fields = "struct F { unsigned a : 1, b : 5, c : 26; } *f = (F *)tile;
        f[l].a = 1; __syncthreads(); f[l].b = l; __syncthreads(); out[g * 256 + l] = f[255 - l].a + f[255 - l].b;";
    assert_eq!(found_in("hip", fields, ""), [""; 0]);
}

#[test]
fn faults_that_the_optimiser_hides_are_found() {
    let overrun = "uint a[8]; for (int i = 0; i < 8; i++) a[i] = bytes[i]; out[g * 256 + l] = a[bytes[0] + 400];";
    finds(overrun, "", &["out-of-bounds"]);
    let polled = "if (l) return; if (g == 0) { while (!out[0]) {} bytes[0] = 1; } else out[0] = 1;";
    assert_eq!(found_in("hip", polled, ""), ["race"]);
}

#[test]
fn returning_before_a_barrier_is_a_fault_only_in_opencl() {
    for limit in [64, 100] {
        let body = |barrier| {
            format!("if (l >= {limit}) return; tile[l] = l; {barrier}; out[g * 256 + l] = tile[{limit} - 1 - l];")
        };
        finds(&body("barrier(CLK_LOCAL_MEM_FENCE)"), "", &["barrier-divergence"]);
        assert_eq!(found_in("hip", &body("__syncthreads()"), ""), [""; 0]);
    }
    let skipped = "if (l < 64) __syncthreads(); out[g * 256 + l] = 1; __syncthreads();";
    assert_eq!(found_in("hip", skipped, ""), ["barrier-divergence"]);
}

#[test]
fn a_fence_orders_only_the_spaces_that_it_is_tagged_with() {
    let body = |tag| {
        let fence = |order| format!("__builtin_amdgcn_fence({order}, \"workgroup\", \"{tag}\");");
        format!(
            "tile[l] = l; {} __builtin_amdgcn_s_barrier(); {} out[g * 256 + l] = tile[255 - l];",
            fence("__ATOMIC_RELEASE"),
            fence("__ATOMIC_ACQUIRE")
        )
    };
    finds(&body("local"), "", &[]);
    finds(&body("global"), "", &["lds-race"]);
}

#[test]
fn floats_that_differ_by_rounding_are_not_device_dependent() {
    let scratch = Scratch::new();
    let kernel = "kernel void k(global float *out) { *out = 1 + __builtin_amdgcn_wavefrontsize() * STEP; }";
    scratch.write("k.cl", kernel);
    scratch.wavetank("check k.cl -DSTEP=1e-8f --grid 1 -a f32[1] --device mi300x,rx7900xtx").success();
    scratch.wavetank("check k.cl -DSTEP=1e-3f --grid 1 -a f32[1] --device mi300x,rx7900xtx").exits(1);
}
