//! The `legalize` command. The sequences themselves are compared with LLVM's in `llc`.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Run, Scratch, repository, wavetank};

/// Legalizes a function `f` that has `body` and `attributes`.
fn legalize(options: &str, attributes: &str, body: &str) -> Run {
    let scratch = Scratch::new();
    let text = format!(
        "define void @f(ptr addrspace(3) %lds) nounwind {attributes} {{
{body}
ret void
}}
!0 = !{{!\"amdgpu-as\", !\"local\"}}
!1 = !{{!\"amdgpu-synchronize-as\", !\"local\"}}"
    );
    scratch.write("f.ll", text);
    scratch.wavetank(&format!("legalize f.ll {options}"))
}

fn steps(device: &str, attributes: &str, body: &str) -> Value {
    legalize(&format!("--json --device {device}"), attributes, body).success().json()["functions"]["f"].take()
}

#[test]
fn devices_stand_side_by_side_under_each_source_line() {
    let shown =
        wavetank(["legalize", "tests/kernels/publish.cl", "--device", "mi210,mi300x,mi300a,rx9070xt"]).success();
    let manual = fs::read_to_string(repository("docs/legalizer.md")).unwrap();
    assert!(shown.stdout.contains("buffer_wbl2 sc1") && manual.contains(&shown.stdout), "{}", shown.stdout);
}

#[test]
fn json_places_each_operation() {
    let listing = wavetank(["legalize", "tests/kernels/publish.cl", "--json"]).success().json();
    let expected = json!({
        "function": "publish",
        "file": "tests/kernels/publish.cl",
        "line": 3,
        "operation": "store global release agent-one-as",
        "steps": ["buffer_wbl2 sc1", "wait vmcnt", "store sc1"],
    });
    assert_eq!(listing["operations"][1], expected);
}

#[test]
fn source_that_differs_by_device_is_aligned() {
    let scratch = Scratch::new();
    scratch.write(
        "k.cl",
        "kernel void k(volatile global int *p) {\np[0] = 0;\n#ifdef __gfx942__\np[1] = 1;\n#endif\np[2] = 2;\n}",
    );
    let shown = scratch.wavetank("legalize k.cl --device mi210,mi300x").success().stdout;
    let lines: Vec<String> = shown.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    let at = |line: &str| lines.iter().position(|shown| shown == line).unwrap_or_else(|| panic!("{shown}"));
    assert!(at("k.cl:2 p[0] = 0;") < at("k.cl:4 p[1] = 1;") && at("k.cl:4 p[1] = 1;") < at("k.cl:6 p[2] = 2;"));
    assert_eq!(at("store global volatile (absent) store sc0 sc1"), at("k.cl:4 p[1] = 1;") + 1);
}

#[test]
fn attributes_choose_the_mode_and_the_config_fills_in() {
    let acquire = r#"fence syncscope("workgroup-one-as") acquire"#;
    let (wgp, none) = (json!(["wait vmcnt vscnt", "buffer_gl0_inv"]), json!([]));
    assert_eq!(steps("rx7900xtx", "", acquire), wgp);
    assert_eq!(steps("rx7900xtx+cumode", "", acquire), none);
    assert_eq!(steps("rx7900xtx+cumode", r#""target-features"="-cumode""#, acquire), wgp);
    assert_eq!(steps("rx7900xtx", r#""target-features"="-cumode,+cumode,+tgsplit""#, acquire), none);
    assert_eq!(steps("mi300x+tgsplit", "", acquire), json!(["wait vmcnt", "buffer_inv sc0"]));
    assert_eq!(steps("mi300x+tgsplit", r#""target-features"="-tgsplit""#, acquire), none);
    assert_eq!(
        steps("mi300x+precise-memory", "", "store i8 0, ptr addrspace(3) %lds"),
        json!(["store", "wait lgkmcnt"])
    );
}

#[test]
fn a_device_that_cannot_run_the_code_is_refused_or_skipped() {
    let (wave32, wave64) = (r#""target-cpu"="gfx1100""#, r#""target-features"="+wavefrontsize64""#);
    legalize("--device mi300x", wave32, "").refused(&["f.ll:1", "wave32", "mi300x"]);
    let wgp = r#""target-cpu"="gfx1250" "target-features"="-cumode""#;
    legalize("--device gfx1250", wgp, "").refused(&["WGP mode"]);
    let gds = "%old = atomicrmw add ptr addrspace(2) null, i32 1 monotonic";
    legalize("--device mi300x", "", gds).refused(&["f.ll:2", "mi300x has no GDS"]);

    let listing = legalize("--device all --json", wave64, "").success().json();
    assert_eq!(listing["skipped"].as_object().unwrap().keys().collect::<Vec<_>>(), ["gfx1250"]);
    assert_eq!(listing["devices"].as_object().unwrap().len(), 15);
}

#[test]
fn both_spellings_of_the_fence_tag_narrow_it() {
    for tag in ["!0", "!1"] {
        assert_eq!(steps("mi300x", "", &format!("fence seq_cst, !mmra {tag}")), json!(["wait lgkmcnt"]));
    }
}

#[test]
fn a_kernel_is_listed_with_what_it_calls() {
    let scratch = Scratch::new();
    let function = |head: &str, body: &str| format!("define {head}() {{\n{body}\nret void\n}}\n");
    let text = function("void @called", "call void @called()")
        + &function("void @other", "")
        + &function("amdgpu_kernel void @k", "call void @called()");
    scratch.write("k.ll", text);
    let listing = scratch.wavetank("legalize k.ll --kernel k --json").success().json();
    assert_eq!(listing["functions"], json!({ "k": [], "called": [] }));
}
