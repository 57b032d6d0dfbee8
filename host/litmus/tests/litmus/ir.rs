//! The IR of tests, against LLVM's own tools.

use std::io::Write;
use std::process::{Command, Stdio};

use wavetank_litmus::families::{Coarse, Features, generate};
use wavetank_litmus::ir::{Buffer, Home, Observed};

use crate::{TOUR, parse, test};

/// Runs a tool on `input`, which it must accept without a warning.
pub fn run(tool: &str, arguments: &[&str], input: &str) -> Vec<u8> {
    let mut command = Command::new(tool);
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap_or_else(|error| panic!("{tool}: {error}"));
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(
        output.status.success() && output.stderr.is_empty(),
        "{}\n{input}",
        String::from_utf8_lossy(&output.stderr)
    );
    output.stdout
}

/// Each atomic, fence and barrier, as its words less operands and attributes.
fn synchronisation(ir: &str) -> Vec<String> {
    let lines = ir.lines().filter(|line| line.starts_with("  "));
    let wanted = lines.filter(|line| ["atomic", "cmpxchg", "fence", "barrier"].iter().any(|word| line.contains(word)));
    let kept = |word: &&str| !word.starts_with(['%', '#', '@', '=']) && *word != "tail";
    let words = |line: &str| {
        line.split(", align").next().unwrap().split_whitespace().filter(kept).collect::<Vec<_>>().join(" ")
    };
    wanted.map(|line| words(line.split(", !dbg").next().unwrap())).collect()
}

#[test]
fn atomics_are_lowered_as_clang_lowers_them() {
    let mut code = String::new();
    for order in ["relaxed", "acquire", "release", "acq_rel", "seq_cst"] {
        for scope in ["sub_group", "work_group", "device", "all_svm_devices"] {
            let (order, scope) = (format!("memory_order_{order}"), format!("memory_scope_{scope}"));
            code += &format!("atomic_fetch_min_explicit(x, 1, {order}, {scope});");
            code += &format!(
                "atomic_compare_exchange_strong_explicit(x, &r, 2, {order}, memory_order_relaxed, {scope}); r = 0;"
            );
            if !order.ends_with("release") && !order.ends_with("acq_rel") {
                code += &format!("atomic_load_explicit(l, {order}, {scope});");
            }
            if !order.contains("acq") {
                code += &format!("atomic_store_explicit(l, 3, {order}, {scope});");
            }
        }
    }
    let parameters = "global atomic_int* x, local atomic_int* l";
    let ours = parse(&format!("OPENCL t\nP0 ({parameters}) {{ int r; {code} }}")).to_ir().text;

    // The device libraries implement these functions with clang's builtins.
    let builtins = code.replace("atomic_", "__opencl_atomic_").replace("_explicit", "");
    let flags = "-x cl -cl-std=CL2.0 -target amdgcn-amd-amdhsa -nogpulib -O1 -S -emit-llvm -o - -";
    let source = format!("void f({parameters}) {{ int r = 0; {builtins} }}");
    let clangs = String::from_utf8(run("clang-22", &Vec::from_iter(flags.split(' ')), &source)).unwrap();
    assert_eq!(synchronisation(&ours).len(), 64);
    assert_eq!(synchronisation(&ours), synchronisation(&clangs));
}

#[test]
fn barriers_and_fences_get_tags_from_their_flags() {
    let ir = test(&[("wg 0", "barrier(LOCAL); barrier(GLOBAL | LOCAL); barrier(0); fence(GLOBAL, #acq, @all);")], "")
        .to_ir()
        .text;
    let fence = |rest| format!("fence syncscope(\"workgroup\") {rest}");
    let barrier = || "call void".to_owned();
    let local = [fence("release, !mmra !4"), barrier(), fence("acquire, !mmra !4")];
    let both = [fence("seq_cst"), barrier(), fence("seq_cst")];
    assert_eq!(synchronisation(&ir), [&local[..], &both, &[barrier(), "fence acquire, !mmra !3".to_owned()]].concat());
    assert!(ir.contains(r#"!4 = !{!"amdgpu-synchronize-as", !"local"}"#));
}

#[test]
fn llvm_accepts_the_ir() {
    run("llc-22", &["-mcpu=gfx942", "-o", "-"], &parse(TOUR).to_ir().text);
    for case in generate(Features { lds: true, flat: true, clusters: true, coarse: Coarse::Data }).iter().step_by(40) {
        run("llvm-as-22", &["-o", "-"], &case.test.to_ir().text);
    }
}

#[test]
fn loaded_values_stay_unused_until_the_end() {
    let code = "e = 0; a = ld(x, #rlx); b = a;\nc = atomic_compare_exchange_strong(f, &e, 1);\n*y = 1;";
    let ir = test(&[("wg 0", code)], "locations [0:b; 0:c]").to_ir().text;
    let (before, after) = ir.split_once("store i32 1").unwrap();
    assert!(before.matches("%v1").count() == 1 && !before.contains("extractvalue"), "{ir}");
    assert!(after.contains("store i32 %v1,") && after.matches("extractvalue").count() == 1, "{ir}");
    let lines: Vec<_> = ir.split("!DILocation(line: ").skip(1).map(|rest| &rest[..1]).collect();
    assert_eq!(lines, ["3", "4", "5"]);
}

#[test]
fn variables_live_where_their_users_can_reach_them() {
    let threads = [("dev 1", "*x = 1; *f = 1;"), ("dev 0", "*m = 1; a = *f + *y + *l;")];
    let program = test(&threads, "locations [1:a; m]").to_ir();
    let (home, lds) = (|buffer, offset| Home { buffer, offset }, Buffer::Lds { thread: 1 });
    let homes = [home(Buffer::Coarse, 0), home(Buffer::Coarse, 256), home(Buffer::Fine, 0), home(lds, 0), home(lds, 4)];
    assert_eq!(program.variables, homes);
    assert_eq!(program.observed, [Observed::At(home(Buffer::Results, 0)), Observed::At(home(lds, 4))]);
    assert_eq!(
        [Buffer::Coarse, Buffer::Fine, Buffer::Results, lds].map(|buffer| program.size_of(buffer)),
        [512, 256, 4, 8]
    );
}
