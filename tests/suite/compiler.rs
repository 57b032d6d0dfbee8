//! Source becomes IR with nothing left undefined, whichever clang and libraries meet.

use std::fs;
use std::process::Command;

use crate::support::{Run, Scratch, device_libs, kernel};

/// The functions that `ir` declares, besides intrinsics.
fn undefined(ir: &str) -> Vec<&str> {
    let declarations = ir.lines().filter(|line| line.starts_with("declare "));
    let names = declarations.filter_map(|line| line.split(['@']).nth(1)?.split('(').next());
    names.filter(|name| !name.starts_with("llvm.")).collect()
}

#[test]
fn builtins_with_generic_pointers_are_defined_for_every_compiler_processor_and_standard() {
    let scratch = Scratch::new();
    for (clang, options) in [
        ("clang-22", "-d gfx942"),
        ("clang-22", "-d gfx1100 -O0"),
        ("clang-22", "-d gfx600"),
        ("clang-22", "-d gfx600 --std CL3.0"),
        ("clang-22", "-d gfx90a --std cl3.0 --cflags '-cl-fast-relaxed-math -g'"),
        ("clang-19", "-d gfx942"),
        ("clang-19", "-d gfx600"),
    ] {
        let mut command = scratch.command(&format!("compile {options}"));
        let run = Run::of(command.arg(kernel("compiler/builtins.cl")).env("WAVETANK_CLANG", clang)).success();
        assert_eq!((undefined(&run.stdout), run.stderr.as_str()), (vec![], ""), "{clang} {options}");
    }
}

#[test]
fn respelling_builtins_gives_the_code_that_libraries_with_those_spellings_give() {
    let scratch = Scratch::new();
    for entry in fs::read_dir(device_libs()).unwrap().map(Result::unwrap) {
        scratch.write(&format!("renamed/{}", entry.file_name().display()), fs::read(entry.path()).unwrap());
    }
    let library = scratch.path("renamed/opencl.bc");
    let text = Run::of(Command::new("llvm-dis-22").arg(&library).arg("-o=-")).success().stdout;
    let renamed = scratch.write("opencl.ll", text.replace("PU3AS0", "P"));
    Run::of(Command::new("llvm-as-22").arg(renamed).arg("-o").arg(&library)).success();

    let [respelled, direct] = [device_libs(), scratch.path("renamed")].map(|libraries| {
        let mut command = scratch.command("compile --cflags -g0");
        let ir = Run::of(command.arg(kernel("compiler/builtins.cl")).env("WAVETANK_DEVICE_LIBS", libraries)).success();
        let body = ir.stdout.lines().filter(|line| line.starts_with("  "));
        let is_name = |word: &&str| word.contains(['%', '!', '#']);
        body.flat_map(str::split_whitespace).filter(|word| !is_name(word)).map(str::to_owned).collect::<Vec<_>>()
    });
    assert!(direct.len() > 100);
    assert_eq!(respelled, direct);
}

#[test]
fn flags_reach_the_compiler_and_the_command_line_overrides_a_launch_file() {
    let scratch = Scratch::new();
    scratch.write("déjà vu/include/first.h", "#define FIRST 100");
    scratch.write("more/second.h", "#define SECOND 20");
    let text = "#include <first.h>\n#include <second.h>\nkernel void k(global int *p) { *p = FIRST + SECOND + N + M; }";
    scratch.write("déjà vu/k.CL", format!("\u{feff}{}", text.replace('\n', "\r\n")));
    scratch.write("déjà vu/k.toml", "source = 'k.CL'\nflags = ['-I', 'include', '-DN=9', '-O0']\ndevice = 'gfx1030'");
    let ir =
        scratch.wavetank("compile 'déjà vu/k.toml' -I more -O1 --cflags -UN --wave-size 64 -- -DN=3 -DM=0").success();
    for expected in ["store i32 123", "\"gfx1030\"", "+wavefrontsize64", "DILocation"] {
        assert!(ir.stdout.contains(expected), "no {expected} in {}", ir.stdout);
    }
    scratch.wavetank("compile 'déjà vu/k.toml' -d mi300x --wave-size 32").refused(&["mi300x has no waves of 32 lanes"]);
}

#[test]
fn a_mistake_in_the_source_is_shown_as_clang_words_it() {
    let scratch = Scratch::new();
    scratch.write("-k.cl", "kernel void k(global int *p) {\n    *p = missing;\n}");
    let run = scratch.wavetank("compile ./-k.cl --json").refused(&["k.cl:2:10: error: use of undeclared identifier"]);
    assert!(run.json()["error"]["transcript"].as_str().unwrap().contains("*p = missing;"));
    scratch.wavetank("compile absent.cl").refused(&["cannot read absent.cl"]);
    scratch.wavetank("compile k.txt").refused(&["extension", ".cl for OpenCL C"]);
}

#[test]
fn bitcode_is_read_as_it_is_and_only_if_it_is_for_a_gpu() {
    let scratch = Scratch::new();
    for (name, triple) in [("gpu", "amdgcn-amd-amdhsa"), ("cpu", "x86_64-unknown-linux-gnu")] {
        let text =
            format!("target triple = \"{triple}\"\ndefine void @k() {{\n  %unused = add i32 1, 2\n  ret void\n}}");
        Run::of(Command::new("llvm-as-19").arg(scratch.write(&format!("{name}.ll"), text))).success();
    }
    assert!(scratch.wavetank("compile gpu.bc").success().stdout.contains("%unused = add i32 1, 2"));
    scratch.wavetank("compile cpu.bc").refused(&["triple"]);
}

#[test]
fn hip_compiles_with_no_hip_headers_and_even_with_no_cxx_library() {
    let scratch = Scratch::new();
    for options in ["-d gfx1100", "-d gfx942 -O0 --cflags -nostdinc++"] {
        let run =
            Run::of(scratch.command(&format!("compile {options}")).arg(kernel("compiler/ordinary.hip"))).success();
        assert_eq!((undefined(&run.stdout), run.stderr.as_str()), (vec!["__printf_alloc"], ""), "{options}");
    }
    scratch.write("k.cu", "#include <hip/hip_fp8.h>");
    scratch.wavetank("compile k.cu --cflags -nostdinc++").refused(&["file not found", "doctor --install"]);
}

#[test]
fn hip_path_replaces_the_built_in_headers() {
    let scratch = Scratch::new();
    scratch.write("k.hip", "__global__ void k(int *p) { *p = FROM_INSTALLATION; }");
    let compile = || Run::of(scratch.command("compile k.hip").env("HIP_PATH", scratch.path("hip")));
    compile().refused(&["has no include/hip/hip_runtime.h", "HIP_PATH"]);
    scratch.write("hip/include/hip/hip_runtime.h", "#define FROM_INSTALLATION 77");
    assert!(compile().success().stdout.contains("store i32 77"));
}
