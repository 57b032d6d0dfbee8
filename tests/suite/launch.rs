//! Launch files, and how a launch is bound to a kernel's parameters.

use std::path::Path;

use wavetank::launch::{Bound, Launch};
use wavetank::sim::Argument;
use wavetank::{Result, Source};

const KERNELS: &str = r#"
define amdgpu_kernel void @none() { ret void }
define amdgpu_kernel void @buffer(ptr addrspace(1) %out) { ret void }
define amdgpu_kernel void @typed(ptr addrspace(1) %in, i32 %n) !kernel_arg_base_type !0 { ret void }
define amdgpu_kernel void @mixed(i1 %flag, half %h, <3 x i16> %v, ptr addrspace(3) %tile) { ret void }
define amdgpu_kernel void @record(ptr addrspace(4) byref({ i8, { i16, double }, [2 x float], ptr }) %r) { ret void }
define amdgpu_kernel void @tight(<{ i8, i32 }> %r) { ret void }
define amdgpu_kernel void @required() !reqd_work_group_size !1 { ret void }
define amdgpu_kernel void @small() "amdgpu-flat-work-group-size"="1,64" { ret void }
define amdgpu_kernel void @_ZN2ns4scanIiEEvv() { ret void }
define amdgpu_kernel void @_ZN2ns4scanIfEEvv() { ret void }
!0 = !{!"float*", !"uint"}
!1 = !{i32 8, i32 4, i32 1}
"#;

fn source() -> Source {
    Source::from_ir(Path::new("k.ll"), KERNELS.as_bytes()).unwrap()
}

/// Binds the launch file whose lines from the third on are `text`.
fn bind(kernel: &str, text: &str) -> Result<Bound> {
    let launch = Launch::from_toml(Path::new("l.toml"), &format!("source = 'k.ll'\nkernel = '{kernel}'\n{text}"))?;
    let source = source();
    launch.bind(&source, source.kernel(launch.kernel.as_deref())?)
}

#[track_caller]
fn assert_refused(kernel: &str, text: &str, phrase: &str) {
    let error = bind(kernel, text).unwrap_err().to_string();
    assert!(error.contains(phrase), "{text}: no `{phrase}` in: {error}");
}

#[test]
fn a_kernel_is_found_by_any_name_that_picks_only_it() {
    let source = source();
    for name in ["_ZN2ns4scanIfEEvv", "ns::scan<float>", "scan<float>", "ns::scan< float >()"] {
        assert_eq!(source.name(source.kernel(Some(name)).unwrap()), "ns::scan<float>");
    }
    assert_refused("scan", "", "`ns::scan<int>()`, `ns::scan<float>()`");
    assert_refused("bufer", "", "did you mean `buffer`?");
    assert!(source.kernel(None).unwrap_err().to_string().contains("has 10 kernels"));
}

#[test]
fn values_get_the_bytes_that_c_gives_them() {
    let arguments = |kernel, text| bind(kernel, text).unwrap().dispatch.arguments;
    let value = |bytes: &[u8]| Argument::Value(bytes.into());
    assert_eq!(
        arguments("mixed", "args = ['bool:true', 'f16:1', 'i16x3:1,2,-1', 'local:64']"),
        [value(&[1]), value(&[0, 0x3c]), value(&[1, 0, 2, 0, 255, 255, 0, 0]), Argument::Local(64)]
    );
    let fields: [&[u8]; 6] =
        [&7_u64.to_le_bytes(), &9_u64.to_le_bytes(), &2_f64.to_le_bytes(), &3_f32.to_le_bytes(), &[0; 4], &[0; 8]];
    let record = "args = [['u8:7', ['i16:9', 'f64:2'], 'f32:3,0', 'null']]";
    assert_eq!(arguments("record", record), [value(&fields.concat())]);
    assert_eq!(arguments("tight", "args = [{ packed = ['u8:1', 'u32:2'] }]"), [value(&[1, 2, 0, 0, 0])]);
    assert_eq!(arguments("tight", "args = ['bytes:0102030405']"), [value(&[1, 2, 3, 4, 5])]);
}

#[test]
fn a_wrong_count_type_or_size_says_what_was_expected() {
    for (kernel, text, phrase) in [
        ("typed", "args = ['f32[4]']", "`typed` takes 2 arguments, but got 1"),
        ("typed", "", "argument 0 (`in`) takes a buffer, as `f32[COUNT]`"),
        ("typed", "args = ['f32[4]',\n  'f32:1']", "l.toml:4:3: argument 1 (`n`) takes `u32:VALUE`, but got one f32"),
        ("typed", "args = ['f32[4]', 'u64:1']", "but got one u64"),
        ("typed", "args = ['f32[4]', 'u32[1]']", "but got a buffer"),
        ("buffer", "args = ['u64:0']", "takes a buffer"),
        ("buffer", "args = ['local:8']", "but got a size of LDS"),
        ("buffer", "args = ['f64[4294967296,4294967296]']", "no room"),
        ("mixed", "args = ['bool:1', 'bf16:1', 'i16x3:0', 'local:4']", "takes `f16:VALUE`"),
        ("mixed", "args = ['bool:1', 'f16:1', 'i16x4:0', 'local:4']", "takes `i16x3:VALUE,...`"),
        ("mixed", "args = ['bool:1', 'f16:1', 'i16x3:0', 'u8[4]']", "takes `local:BYTES`"),
        ("record", "args = [['u8:7', 'null']]", "takes the 40 bytes of"),
        ("record", "args = [['u8:7', ['i16:9', 'i64:2'], 'f32:3,0', 'null']]", "whose field 2 differs"),
        ("tight", "args = [['u8:1', 'u32:2']]", "a struct of 8 bytes"),
    ] {
        assert_refused(kernel, text, phrase);
    }
}

#[test]
fn a_buffer_of_another_type_is_passed_with_a_warning() {
    let warnings = |buffer| bind("typed", &format!("args = ['{buffer}', 'u32:1']")).unwrap().warnings;
    assert!(warnings("f64[4]:1")[0].contains("points at f32, but its buffer holds f64"));
    assert!(["f32[4]:1", "u32[4]", "u8[4]:1"].iter().all(|buffer| warnings(buffer).is_empty()));
}

#[test]
fn sizes_that_are_left_out_get_defaults() {
    for (kernel, text, grid, block, dimensions) in [
        ("none", "", [1, 1, 1], [1, 1, 1], 1),
        ("buffer", "args = ['u8[10,100]']", [1000, 1, 1], [256, 1, 1], 1),
        ("buffer", "args = ['u8[1000]']\nblock = 64", [64, 1, 1], [64, 1, 1], 1),
        ("none", "grid = [100, 3]", [100, 3, 1], [16, 3, 1], 2),
        ("none", "groups = '2,2,2'", [16, 16, 8], [8, 8, 4], 3),
        ("none", "groups = 3\nblock = [4, 2]", [12, 2, 1], [4, 2, 1], 2),
        ("small", "grid = 0x100", [256, 1, 1], [64, 1, 1], 1),
        ("required", "groups = [2, 2]", [16, 8, 1], [8, 4, 1], 2),
    ] {
        let dispatch = bind(kernel, text).unwrap().dispatch;
        assert_eq!((dispatch.grid, dispatch.block, dispatch.dimensions), (grid, block, dimensions), "{kernel}: {text}");
    }
    assert_refused("required", "block = 32", "requires a block of 8,4, but got 32");
    assert_refused("none", "groups = 4294967295\nblock = 2", "at most 4294967295 work-items");
    assert!(bind("small", "block = 128").unwrap().warnings[0].contains("at most 64"));
}

#[test]
fn a_mistake_in_a_launch_file_is_named_with_its_line() {
    for (text, phrase) in [
        ("gird = 4", "l.toml:3:1: unknown key `gird` (did you mean `grid`?)"),
        ("grid = [4, 0]", "l.toml:3:8: expected one to three sizes"),
        ("grid = 1.5", "expected a whole number"),
        ("grid = 4\ngroups = 4", "l.toml:4:1: give `grid` or `groups`"),
        ("args = [5]", "such as \"u32:5\""),
        ("args = [", "l.toml:3:"),
        ("novelty = 1\nversion = 2", "up to version 1, not 2"),
        ("plugin = 'x.so'", "cannot load a plugin"),
        ("flags = ['-O1', '-fplugin=x.so']", "l.toml:3:17: a launch file cannot pass `-fplugin=x.so`"),
        ("save = { 0 = '.profile' }", "only .npy files"),
        ("args = [{ type = 'u8', values = [[1, 2], [3]] }]", "expected 2 values"),
        ("args = [{ type = 'u8', values = [1, 256] }]", "l.toml:3:37: `256` is no u8"),
        ("args = ['&nodse']\nbuffers.nodes = 'u8[4]'", "did you mean `nodes`?"),
        ("args = ['&a+5']\nbuffers.a = 'u8[4]'", "offset 5 is past the 4 bytes of buffer `a`"),
        ("args = ['&a']\nbuffers.a = { value = 'u8[9]', pointers = { 2 = '&a' } }", "byte 2 does not fit"),
        (&format!("args = {}", "[".repeat(100_000)), "l.toml:3:"),
    ] {
        assert_refused("buffer", text, phrase);
    }
}

#[test]
fn no_corruption_of_a_launch_file_panics() {
    let text = "args = [['u8:7', ['i16:9', 'f64:2'], 'f32x2:3', '&a+8']]\ngrid = [4, 4]\nflags = ['-I', 'é']\n\
                [buffers]\na = { type = 'u16', values = [[1, 2, 3, 4], [5, 6, 7, 8]], pointers = { 8 = 'u8[2]:iota' } }";
    bind("record", text).unwrap();
    let mut random = fastrand::Rng::with_seed(2);
    let characters: Vec<char> = text.chars().collect();
    let refused = (0..3000).filter(|_| {
        let mut corrupted = characters.clone();
        corrupted[random.usize(..characters.len())] = *random.choice(&characters).unwrap();
        let error = bind("record", &String::from_iter(corrupted)).err();
        error.is_some_and(|error| wavetank::report::Render::render(&error, false).starts_with("error"))
    });
    assert!(refused.count() > 2000);
}
