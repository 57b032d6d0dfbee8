//! The parser against LLVM's own tools.

use std::process::Command;

use wavetank_frontend::ir::{Module, Op};

use super::{by_hand, function, parsed};
use crate::support::{Run, Scratch, device_libs, kernel};

const OPENCL: &str = "-x cl -cl-std=CL2.0 -target amdgcn-amd-amdhsa -mcpu=gfx900 -cl-kernel-arg-info";
const HIP: &str = "-x hip -std=c++17 --cuda-device-only -nogpuinc --offload-arch=gfx900";

fn compile(clang: &str, file: &str, flags: &str) -> String {
    let language = if file.ends_with(".cl") { OPENCL } else { HIP };
    let flags = format!("{language} {flags} -nogpulib -w -S -emit-llvm -o -");
    Run::of(Command::new(clang).args(flags.split_whitespace()).arg(kernel(file))).success().stdout
}

/// LLVM prints each instruction on a line of its own, indented by two spaces.
fn assert_same_instructions(text: &str, module: &Module) {
    let is_instruction = |line: &str| {
        line.strip_prefix("  ").is_some_and(|rest| !rest.starts_with([' ', ']']) && !rest.contains("@llvm.dbg."))
    };
    let printed: Vec<u32> = (1..).zip(text.lines()).filter(|(_, line)| is_instruction(line)).map(|(n, _)| n).collect();
    let read = module.functions.iter().flat_map(|function| function.instructions());
    assert!(read.map(|instruction| instruction.line).eq(printed));
}

#[test]
fn old_and_new_clang_are_read_at_every_level() {
    for clang in ["clang-14", "clang-22"] {
        for file in ["parser/features.cl", "parser/features.hip"] {
            for flags in ["-O0", "-O0 -g", "-O1 -fno-discard-value-names", "-O2 -g", "-O3 -ffast-math"] {
                let text = compile(clang, file, flags);
                let module = parsed(&text);
                assert_same_instructions(&text, &module);
                let mut instructions = module.functions.iter().flat_map(|function| function.instructions());
                assert_eq!(instructions.find(|one| matches!(one.op, Op::Unsupported(_))), None, "{clang} {flags}");
            }
        }
    }
}

#[test]
fn a_kernel_keeps_what_its_source_says() {
    let source = std::fs::read_to_string(kernel("parser/features.cl")).unwrap();
    let line_of = |text| source.lines().position(|line| line.contains(text)).unwrap() as u32 + 1;
    for (clang, version) in [("clang-14", None), ("clang-22", Some(6))] {
        let module = parsed(&compile(clang, "parser/features.cl", "-O2 -g"));
        let kernel = &module.functions[function(&module, "features").index()];
        assert!(kernel.is_kernel);
        assert_eq!(kernel.required_workgroup_size, Some([64, 2, 1]));
        assert_eq!(kernel.attribute("target-cpu"), Some("gfx900"));
        assert_eq!(kernel.params[1].name.as_deref(), Some("scratch"));
        assert_eq!(kernel.params[1].source_type.as_deref(), Some("float*"));
        assert_eq!(module.code_object_version, version);
        assert_eq!(module.printf_formats, [br"1:2:16:8:%v3f %s\n"]);

        let negation = kernel.instructions().find(|one| matches!(one.op, Op::FNeg(_))).unwrap();
        let inner = &module.locations[negation.location.unwrap().index()];
        assert_eq!((&*inner.function, inner.line, inner.column), ("pick", line_of("-h.y"), 21));
        assert!(inner.file.is_absolute() && inner.file.ends_with("parser/features.cl"));
        assert_eq!(module.locations[inner.inlined_at.unwrap().index()].line, line_of("pick(small"));
    }
}

#[test]
fn the_device_libraries_are_read() {
    for library in ["ocml.bc", "ockl.bc", "opencl.bc"] {
        let text = Run::of(Command::new("llvm-dis-22").args(["-o", "-"]).arg(device_libs().join(library)));
        let text = text.success().stdout;
        assert_same_instructions(&text, &parsed(&text));
    }
}

/// Deletes, repeats or replaces a word or a line.
fn mutate(text: &str, rng: &mut fastrand::Rng) -> String {
    let separators: &[char] = if rng.u8(..5) == 0 { &['\n'] } else { &[' ', '\n', '(', ','] };
    let mut parts: Vec<&str> = text.split_inclusive(separators).collect();
    let (here, there) = (rng.usize(..parts.len()), rng.usize(..parts.len()));
    match rng.u8(..4) {
        0 => _ = parts.remove(here),
        1 => parts.insert(here, parts[there]),
        _ => parts[here] = parts[there],
    }
    parts.concat()
}

#[test]
fn damaged_files_are_read_or_refused_at_a_line() {
    let mut rng = fastrand::Rng::with_seed(1);
    let hip = compile("clang-14", "parser/features.hip", "-O1");
    let opencl = compile("clang-22", "parser/features.cl", "-O1 -gline-tables-only");
    for (text, rounds) in [(by_hand(), 4000), (hip, 300), (opencl, 300)] {
        for _ in 0..rounds {
            let mut damaged = mutate(&text, &mut rng).into_bytes();
            match (rng.usize(..damaged.len()), rng.u8(..4)) {
                (position, 0) => damaged[position] = rng.u8(..),
                (position, 1) => damaged.truncate(position),
                _ => {}
            }
            if let Err(error) = wavetank_frontend::parse(&damaged) {
                assert!(
                    (1..=damaged.split(|byte| b"\r\n".contains(byte)).count()).contains(&(error.line as usize)),
                    "{error}"
                );
                assert!(!error.message.contains(char::is_control), "{error:?}");
            }
        }
    }
}

#[test]
fn what_llvm_accepts_is_accepted() {
    let (mut rng, scratch, text) = (fastrand::Rng::with_seed(2), Scratch::new(), by_hand());
    let llvm =
        |text: &str| Run::of(Command::new("llvm-as-22").arg("--disable-output").arg(scratch.write("m.ll", text)));
    llvm(&text).success();
    for _ in 0..150 {
        let mutant = mutate(&text, &mut rng);
        if let Err(error) = wavetank_frontend::parse(mutant.as_bytes()) {
            assert_ne!(llvm(&mutant).status, Some(0), "{error}\n{mutant}");
        }
    }
}
