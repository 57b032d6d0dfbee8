//! The header of the static library.

use std::fs;
use std::process::Command;

use super::*;
use crate::support::{Run, assert_generated_header};

#[test]
fn the_header_is_what_the_library_generates() {
    assert_generated_header("embed/include/wavetank.h", ["embed/src/lib.rs".into()]);
}

#[test]
fn the_header_compiles_as_cpp_and_the_manuals_example_as_c() {
    let manual = fs::read_to_string(repository("docs/embedding.md")).unwrap();
    let example = manual.split("```c\n").nth(1).unwrap().split("```").next().unwrap();
    let source = Scratch::new();
    for (language, file) in [("-xc", source.write("example.c", example)), ("-xc++", source.write("empty.cc", ""))] {
        let mut clang = Command::new("clang-22");
        clang.args([language, "-fsyntax-only", "-Wall", "-Werror", "-include", "wavetank.h"]).arg(file);
        Run::of(clang.args(["-Iembed/include", "-Iplugins/include"]).current_dir(repository(""))).success();
    }
}
