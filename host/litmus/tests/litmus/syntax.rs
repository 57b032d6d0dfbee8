//! What the parser accepts, notes and refuses.

use wavetank_core::legalizer::{Scope, Spaces};
use wavetank_litmus::{MAX_BYTES, Note, Test};

use crate::{TOUR, parse, test};

fn error(text: &str) -> String {
    text.parse::<Test>().unwrap_err().to_string()
}

fn error_in(code: &str) -> String {
    error(&format!("OPENCL t\n{{}}\nP0 (global int* x) {{\n{code}\n}}"))
}

#[test]
fn a_state_can_be_asked_for_as_it_is_printed() {
    let test = parse("OPENCL T\nP0 (global int* x, global int* y) { int r = *x; }\n~exists (0:r=0 /\\ x=0)");
    let asked = test.asking(&test.state_text(&[1, 2])).unwrap();
    assert!(asked.satisfies(&[1, 2]) && !asked.satisfies(&[1, 0]));
    assert_eq!(test.asking("y=1").unwrap_err().cause, "the test does not observe [y]");
}

#[test]
fn a_file_as_users_save_it_reads_the_same() {
    let variants = [
        format!("\u{feff}\n\n{TOUR}\n\n"),
        TOUR.replace('\n', "\r\n"),
        TOUR.replace('\n', "\r"),
        TOUR.replace(' ', " \t"),
        TOUR.trim_end().to_owned(),
        TOUR.replace("OPENCL", "OpenCL").replace("forall", "FORALL").replace("memory_order", "MEMORY_ORDER"),
    ];
    for variant in variants {
        assert_eq!(parse(&variant), parse(TOUR));
    }
    for ending in ["\n", "\r\n", "\r"] {
        let broken = TOUR.replace("++tries", "++trys").replace('\n', ending);
        assert_eq!(error(&broken), "line 19: `trys` is not a register or parameter of P0");
    }
}

#[test]
fn errors_name_the_line_and_the_cause() {
    assert_eq!(error(""), "line 1: a test starts with `OPENCL name`; no other dialect is supported");
    assert_eq!(error("OPENCL t\n(* open"), "line 2: this `(*` is never closed");
    assert_eq!(error("OPENCL t\n{}\nP1 () {}"), "line 3: expected `P0`, found `P1`");
    assert_eq!(error("OPENCL t\nP0 () {\n"), "line 2: this thread's `{` is never closed");
    assert_eq!(error("OPENCL t\nP0 () {}\nexists (0:r=1)"), "line 3: P0 has no register `r`");
    assert_eq!(error("OPENCL t\nP0 () {}\nexists (1:r=1)"), "line 3: expected a thread from 0 to 0, found `1`");
    for (code, cause) in [
        ("*y = 1;", "`y` is not a parameter of P0"),
        ("x = 1;", "`x` is a pointer; write `*x` for what it points at"),
        ("x[1] = 1;", "`x` has no element 1: its length in the initial state is 1"),
        ("int r; { int r; }", "`r` is already declared"),
        ("int r = 1 / *x;", "a divisor must be a positive constant"),
        ("int r = 5000000000;", "expected a 32-bit integer, found `5000000000`"),
        ("atomic_load_explicit(x, relaxed);", "expected a `memory_order_...`, found `relaxed`"),
        ("atomic_lode(x);", "`atomic_lode` is not a known function, or gives no value"),
        ("float r;", "expected an integer type of at least 32 bits, found `float`"),
        ("break;", "`break` is outside any loop"),
        ("\u{1b}[0m", "unexpected character '\\u{1b}'"),
    ] {
        assert_eq!(error_in(code), format!("line 4: {cause}"));
    }
}

#[test]
fn size_and_nesting_are_limited() {
    assert_eq!(error(&" ".repeat(MAX_BYTES + 1)), "line 1: a test is at most 256 KiB");
    for opener in ["(", "- ", "1+", "if (1) ", "r = ", "1 ? 1 : ", "x[", "atomic_add(x, "] {
        let message = error_in(&opener.repeat(5000));
        assert!(message.ends_with("nested more than 100 deep"), "{opener}: {message}");
    }
    for opener in ["(", "(int*)"] {
        assert!(error_in(&format!("*{}", opener.repeat(5000))).ends_with("100 deep"), "{opener}");
    }
    assert!(error(&format!("OPENCL t\nP0 () {{}} exists {}", "~(".repeat(5000))).ends_with("100 deep"));
}

#[test]
fn local_variables_that_lds_cannot_hold_move_to_global_memory() {
    let shared = test(&[("wg 0", "*l = 1; *m = 1;"), ("wg 0, dev 1", "*l = 2;")], "");
    assert_eq!(*shared.notes, [Note::LocalAcrossWorkgroups("l".to_owned())]);
    assert_eq!((shared.variables[3].space, shared.variables[4].space), (Spaces::GLOBAL, Spaces::LDS));

    let both = parse("OPENCL t\nP0 (local int* x) { *x = 1; } P1 (global int* x) {}");
    assert_eq!(
        (&both.notes[..], both.variables[0].space),
        (&[Note::LocalAndGlobal("x".to_owned())][..], Spaces::GLOBAL)
    );
}

#[test]
fn what_is_not_taken_literally_is_noted() {
    let notes = |threads: &[(&str, &str)], condition| test(threads, condition).notes.0;
    assert_eq!(notes(&[("wg 0", "")], "exists 0:x=0"), [Note::Address { thread: 0, name: "x".to_owned() }]);
    assert_eq!(notes(&[("wg 0", "ld(x, #rel);")], ""), [Note::OrderDropped { line: 3 }]);
    assert_eq!(notes(&[("wg 0", "A: barrier(0);"), ("wg 0", "B: barrier(0);")], ""), [Note::BarrierLabels(0, 1)]);
    assert_eq!(notes(&[("sg 0", ""), ("sg 0", "")], ""), [Note::SharedSubGroup]);
}

#[test]
fn a_scope_tree_places_threads() {
    let tree = "scopeTree (all_svm_devices (device (work_group P0 P1) (work_group P2)) (device (work_group P3)))";
    let threads = parse(&format!("OPENCL t\n{{}} P0 () {{}} P1 () {{}} P2 () {{}} P3 () {{}} {tree}")).threads;
    let scopes = [1, 2, 3].map(|other| threads[0].place.common_scope(threads[other].place));
    assert_eq!(scopes, [Scope::Workgroup, Scope::Agent, Scope::System]);
}
