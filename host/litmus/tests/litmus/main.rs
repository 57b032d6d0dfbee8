//! Tests of the litmus language: its text, its rules, its IR and the audit's families.

mod families;
mod ir;
mod outcomes;
mod properties;
mod syntax;
mod traces;

use wavetank_litmus::Test;

/// A test whose threads sit at these places and share global `x`, `y`, `f` and local `l`, `m`.
///
/// To keep cases on one line, `st`, `ld`, `add` and `fence` abbreviate the explicit functions, `#acq` and the like
/// the orders, `@wg`, `@dev` and `@all` the scopes, and `GLOBAL` and `LOCAL` the flags.
fn test(threads: &[(&str, &str)], condition: &str) -> Test {
    let mut text = String::from("OPENCL test\n{}\n");
    for (number, (place, code)) in threads.iter().enumerate() {
        let parameters = "global int* x, global int* y, global int* f, local int* l, local int* m";
        text += &format!("P{number}@{place} ({parameters}) {{ {} }}\n", expand(code));
    }
    parse(&(text + condition))
}

fn expand(code: &str) -> String {
    let abbreviations = [
        ("st(", "atomic_store_explicit("),
        ("ld(", "atomic_load_explicit("),
        ("add(", "atomic_fetch_add_explicit("),
        ("fence(", "atomic_work_item_fence("),
        ("#rlx", "memory_order_relaxed"),
        ("#acq", "memory_order_acquire"),
        ("#rel", "memory_order_release"),
        ("#sc", "memory_order_seq_cst"),
        ("@wg", "memory_scope_work_group"),
        ("@dev", "memory_scope_device"),
        ("@all", "memory_scope_all_svm_devices"),
        ("GLOBAL", "CLK_GLOBAL_MEM_FENCE"),
        ("LOCAL", "CLK_LOCAL_MEM_FENCE"),
    ];
    abbreviations.iter().fold(code.to_owned(), |code, (short, long)| code.replace(short, long))
}

fn parse(text: &str) -> Test {
    text.parse().unwrap_or_else(|error| panic!("{error}\n{text}"))
}

/// Most of the dialect at once.
const TOUR: &str = include_str!("tour.litmus");
