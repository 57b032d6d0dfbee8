//! `wavetank litmus`, `wavetank audit`, and the search behind both.

mod audit;
mod command;
mod outcomes;
mod reductions;

use wavetank::device::Catalog;
use wavetank::explore::{Exploration, Platform, Search, Subject, Trial};
use wavetank_litmus::Test;

/// A device of each generation, in each of its modes.
const DEVICES: [&str; 13] = [
    "hd7970",
    "vega64",
    "mi210",
    "mi210+tgsplit",
    "mi300x",
    "mi300x+tgsplit",
    "rx6900xt",
    "rx6900xt+cumode",
    "rx7900xtx",
    "rx7900xtx+cumode",
    "rx9070xt",
    "rx9070xt+cumode",
    "gfx1250",
];

const SHORTHAND: [(&str, &str); 15] = [
    ("ld(", "atomic_load_explicit("),
    ("st(", "atomic_store_explicit("),
    ("inc(", "atomic_fetch_add_explicit("),
    ("swap(", "atomic_exchange_explicit("),
    ("fence(", "atomic_work_item_fence(GLOBAL | LOCAL, "),
    ("GLOBAL", "CLK_GLOBAL_MEM_FENCE"),
    ("LOCAL", "CLK_LOCAL_MEM_FENCE"),
    ("#rlx", "memory_order_relaxed"),
    ("#acq", "memory_order_acquire"),
    ("#rel", "memory_order_release"),
    ("#sc", "memory_order_seq_cst"),
    ("@wave", "memory_scope_sub_group"),
    ("@wg", "memory_scope_work_group"),
    ("@dev", "memory_scope_device"),
    ("@sys", "memory_scope_all_svm_devices"),
];

/// A test whose threads have a place and some code. They share global `x`, `y` and `pair[2]`, and local `l`.
fn source(threads: &[(&str, impl AsRef<str>)], question: &str) -> String {
    let mut text = "OPENCL T\n{ int pair[2] = {0, 0}; }\n".to_owned();
    for (number, (place, code)) in threads.iter().enumerate() {
        let code = SHORTHAND.iter().fold(code.as_ref().to_owned(), |code, (short, long)| code.replace(short, long));
        let parameters = "global int* x, global int* y, global int* pair, local int* l";
        text += &format!("P{number}@{place} ({parameters}) {{ int a, b; {code} }}\n");
    }
    text + question
}

fn parse(text: &str) -> Test {
    text.parse().unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn platform(device: &str) -> Platform {
    let device = Catalog::default().device(device).unwrap();
    Platform::new(&device, device.default_mode()).unwrap()
}

fn with_trial<T>(test: &Test, platform: &Platform, act: impl FnOnce(Trial) -> T) -> T {
    let subject = &Subject::new(test.clone(), platform.mode.wave_size).unwrap();
    platform.admit(subject).unwrap();
    act(Trial { subject, platform, sequences: &platform.legalize(subject.operations()).unwrap() })
}

fn explore(test: &Test, platform: &Platform, search: Search) -> Exploration {
    with_trial(test, platform, |trial| trial.explore(search).unwrap())
}
