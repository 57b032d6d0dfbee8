//! Every generation against LLVM 22: its legalizer, its later passes, its assembler and its list of processors.

mod cases;

use std::fs;
use std::path::Path;
use std::process::Command;

use cases::Target;
use wavetank::audit::llc::mir;
use wavetank::device::Catalog;
use wavetank_core::plugin::ExplicitWait;

use crate::support::{Run, Scratch, command, shared_library};

const HSA: &str = "amd-amdhsa";
const MESA: &str = "mesa-mesa3d";

/// Checks each function, through the built-in plugin and through its shared library.
fn compare(target: Target, system: &str, functions: &[&[String]]) {
    let scratch = Scratch::new();
    let file = scratch.write("cases.ll", cases::module(target, system, functions.iter().copied()));
    let expected =
        mir::legalize("llc-22".as_ref(), target.processor(), &fs::read_to_string(&file).unwrap()).flatten().unwrap();
    assert_eq!(expected.len(), functions.len());

    let built_in = legalize(target, &file, &[]);
    for (index, (want, cases)) in expected.iter().zip(functions).enumerate() {
        assert_eq!(&steps(&built_in, index), want, "{}, ours then llc's:\n{}", target.0, cases.join("\n"));
    }
    let library = shared_library(&format!("wavetank_plugin_{}", built_in["generation"].as_str().unwrap()));
    assert!(legalize(target, &file, &["--plugin".as_ref(), &library]) == built_in, "{} differs", library.display());
}

fn legalize(target: Target, file: &Path, options: &[&Path]) -> serde_json::Value {
    Run::of(command().args(["legalize", "--json", "--device", target.processor()]).arg(file).args(options))
        .success()
        .json()
}

fn steps(listing: &serde_json::Value, function: usize) -> Vec<mir::Words> {
    let steps = listing["functions"][format!("f{function}")].as_array().unwrap();
    mir::merged(steps.iter().map(|step| step.as_str().unwrap().to_owned()))
}

fn usual_system(target: Target) -> &'static str {
    if target.family() == 6 { MESA } else { HSA }
}

macro_rules! every_operation {
    ($($test:ident: $target:literal,)*) => {$(
        #[test]
        fn $test() {
            let (target, cases) = (Target($target), cases::all(Target($target)));
            compare(target, usual_system(target), &cases.chunks(4).collect::<Vec<_>>());
        }
    )*};
}

every_operation! {
    gfx600: "gfx600",
    gfx701: "gfx701",
    gfx900: "gfx900",
    gfx90a: "gfx90a",
    gfx90a_tgsplit: "gfx90a+tgsplit",
    gfx942: "gfx942",
    gfx942_tgsplit: "gfx942+tgsplit",
    gfx1030: "gfx1030",
    gfx1030_cumode: "gfx1030+cumode",
    gfx1100: "gfx1100",
    gfx1100_cumode: "gfx1100+cumode",
    gfx1201: "gfx1201",
    gfx1201_cumode: "gfx1201+cumode",
    gfx1250: "gfx1250",
}

/// Long functions of operations drawn at random.
fn compare_sample(target: Target, system: &str, random: &mut fastrand::Rng) {
    let all = cases::all(target);
    let sample: Vec<String> = (0..240).map(|_| all[random.usize(..all.len())].clone()).collect();
    compare(target, system, &sample.chunks(80).collect::<Vec<_>>());
}

#[test]
fn other_processors_and_long_functions() {
    let mut random = fastrand::Rng::with_seed(3);
    let targets =
        "gfx602 gfx705 gfx803 gfx810 gfx906 gfx908 gfx90c gfx950 gfx950+tgsplit gfx1010 gfx1013+cumode gfx1036
                   gfx1103+wavefrontsize64 gfx1151 gfx1151+cumode gfx1200+wavefrontsize64 gfx1251";
    for target in targets.split_whitespace().map(Target) {
        compare_sample(target, usual_system(target), &mut random);
    }
    compare_sample(Target("gfx803"), MESA, &mut random);
}

/// The counters that llc's finished code waits on right before the instruction that starts with `mnemonic`.
fn wait_before(assembly: &str, mnemonic: &str) -> Vec<String> {
    let lines: Vec<&str> = assembly.lines().map(str::trim).filter(|line| !line.starts_with(';')).collect();
    let earlier = lines[..lines.iter().position(|line| line.starts_with(mnemonic)).unwrap()].iter().rev();
    let waits = earlier.take_while(|line| line.starts_with("s_wait"));
    let words = waits.flat_map(|line| line.split(|c: char| !c.is_ascii_alphabetic()));
    let mut counters: Vec<String> = words.filter(|word| word.ends_with("cnt")).map(str::to_owned).collect();
    // No compute kernel exports anything.
    counters.retain(|counter| !["waitcnt", "expcnt", "xcnt"].contains(&counter.as_str()));
    counters.sort();
    counters
}

/// llc's finished code for a function of `cases`, and the counters of the last wait that wavetank gives it.
fn finished_code(target: Target, cases: &[&str]) -> (String, Vec<String>) {
    let scratch = Scratch::new();
    let cases: Vec<String> = cases.iter().map(|&case| case.into()).collect();
    let text = cases::module(target, usual_system(target), [&cases[..]]) + "declare void @llvm.amdgcn.s.barrier()\n";
    let file = scratch.write("case.ll", text);
    let mut llc = Command::new("llc-22");
    let assembly = Run::of(llc.arg(format!("-mcpu={}", target.processor())).args(["-o", "-"]).arg(&file)).success();
    let wait = steps(&legalize(target, &file, &[]), 0).into_iter().rfind(|(name, _)| name == "wait");
    (assembly.stdout, wait.into_iter().flat_map(|(_, counters)| counters).filter(|name| name != "expcnt").collect())
}

#[test]
fn a_bare_barrier_drains_the_counters_that_llc_drains() {
    let cases = [
        "store i32 %x, ptr addrspace(1) %p1",
        "store i32 %x, ptr addrspace(3) %p3",
        "call void @llvm.amdgcn.s.barrier()",
    ];
    for target in "gfx600 gfx803 gfx908 gfx90a gfx942 gfx1010 gfx1030 gfx1100 gfx1201 gfx1250".split(' ').map(Target) {
        let (assembly, ours) = finished_code(target, &cases);
        assert_eq!(ours, wait_before(&assembly, "s_barrier"), "{}", target.0);
    }
}

#[test]
fn precise_memory_waits_after_each_access_as_llc_does() {
    let cases = [
        "store i32 %x, ptr addrspace(1) %p1",
        "store i32 %x, ptr addrspace(3) %p3",
        "store i32 %x, ptr addrspace(0) %p0",
        "%v# = load i32, ptr addrspace(1) %p1",
    ];
    for target in ["gfx942+precise-memory", "gfx1100+precise-memory", "gfx1201+precise-memory"].map(Target) {
        for case in cases {
            // The first store drains those of the caller, which llc must assume to be pending.
            let (assembly, ours) = finished_code(target, &[cases[0], case]);
            assert_eq!(ours, wait_before(&assembly, "s_setpc"), "{}: {case}\n{assembly}", target.0);
        }
    }
}

#[test]
fn wait_immediates_decode_as_the_assembler_encodes_them() {
    let scratch = Scratch::new();
    for processor in ["gfx600", "gfx803", "gfx900", "gfx942", "gfx1030", "gfx1100"] {
        let machine = Catalog::default().device(processor).unwrap().machine().clone();
        for name in ["vmcnt", "lgkmcnt", "expcnt"] {
            let counter = machine.counter_named(name).unwrap();
            let max = machine.counters[usize::from(counter)].max;
            let source: String = (0..=max + 1).map(|limit| format!("s_waitcnt {name}({limit})\n")).collect();
            let mut assembler = Command::new("llvm-mc-22");
            assembler.args(["-triple=amdgcn", "-show-encoding", &format!("-mcpu={processor}")]);
            let run = Run::of(assembler.arg(scratch.write("waits.s", source)));
            let encodings: Vec<&str> = run.stdout.split("encoding: [").skip(1).collect();
            assert_eq!(encodings.len(), usize::from(max) + 1, "the assembler's maximum for {name} on {processor}");
            for (limit, bytes) in (0..).zip(encodings) {
                let immediate = u16::from_str_radix(&format!("{}{}", &bytes[7..9], &bytes[2..4]), 16).unwrap();
                let expected = Vec::from_iter((limit < max).then_some(ExplicitWait { counter, limit }));
                assert_eq!(machine.decode_wait("s_waitcnt", immediate).unwrap()[..], expected, "{processor}");
            }
        }
    }
}

#[test]
fn every_processor_has_a_device_with_its_limits() {
    let scratch = Scratch::new();
    let help = Run::of(Command::new("llc-22").args(["-mtriple=amdgcn", "-mcpu=help"])).stderr;
    let processors =
        help.lines().filter(|line| line.contains("- Select the")).map(|line| line.split_whitespace().next());
    let processors: Vec<&str> = processors.flatten().collect();
    assert!(processors.len() > 70, "{help}");
    let file = scratch.path("limits.ll");
    let text = "@lds = addrspace(3) global [1000000 x i8] poison
        define amdgpu_kernel void @greedy() {\nstore volatile i8 0, ptr addrspace(3) @lds\nret void\n}";
    fs::write(&file, text).unwrap();
    for processor in processors {
        let device = Catalog::default().device(processor).unwrap();
        let mut llc = Command::new("llc-22");
        let refusal =
            Run::of(llc.args(["-mtriple=amdgcn", &format!("-mcpu={processor}"), "-o", "-"]).arg(&file)).stderr;
        let limit = device.shape(device.default_mode()).lds_per_workgroup;
        assert!(refusal.contains(&format!("exceeds limit ({limit})")), "{processor} has {limit}: {refusal}");
    }
}
