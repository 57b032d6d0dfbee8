//! Generations in shared libraries: the C example, its header, and everything that can be wrong with a plugin.

use std::fs;
use std::process::Command;

use wavetank::device::{Catalog, Generation as Loaded};
use wavetank_core::legalizer::legalize;
use wavetank_core::plugin::Plugin;
use wavetank_core::plugin::prelude::*;

use crate::support::{Run, Scratch, assert_generated_header, repository, shared_library};

const HAND_OFF: &str = r#"
define i32 @hand_off(ptr addrspace(1) %flag) {
  store atomic i32 1, ptr addrspace(1) %flag syncscope("agent") release, align 4
  %seen = load atomic i32, ptr addrspace(1) %flag syncscope("agent") acquire, align 4
  ret i32 %seen
}"#;

/// A folder outside the workspace with the example's config, and `toy.so` built from its source with `edits`.
pub fn toy(edits: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::new();
    for path in ["plugins/include/wavetank_plugin.h", "plugins/example/toy.toml"] {
        fs::copy(repository(path), scratch.path(path.rsplit('/').next().unwrap())).unwrap();
    }
    let mut source = fs::read_to_string(repository("plugins/example/toy.c")).unwrap();
    for (old, new) in edits {
        assert!(source.contains(old), "toy.c has no `{old}`");
        source = source.replace(old, new);
    }
    let mut cc = Command::new("clang-22");
    cc.args(["-std=c11", "-shared", "-fPIC", "-fvisibility=hidden", "-o"]).arg(scratch.path("toy.so"));
    cc.args(if edits.is_empty() { &["-Wall", "-Wextra", "-Wconversion", "-pedantic", "-Werror"][..] } else { &["-w"] });
    Run::of(cc.arg(scratch.write("toy.c", source))).success();
    scratch.write("hand_off.ll", HAND_OFF);
    scratch
}

const LEGALIZE_ON_TOY: &str = "legalize hand_off.ll --device toy.toml --plugin toy.so";

#[test]
fn the_header_is_what_the_core_generates() {
    let sources =
        "shape legalizer/operation legalizer/sequence legalizer/policy plugin/name plugin/description plugin/table";
    let sources = sources.split(' ').map(|name| format!("core/src/{name}.rs"));
    assert_generated_header("plugins/include/wavetank_plugin.h", sources);
}

#[test]
fn every_constant_of_the_header_compiles_as_c_and_as_cpp() {
    let header = fs::read_to_string(repository("plugins/include/wavetank_plugin.h")).unwrap();
    let names = header.lines().filter_map(|line| line.strip_prefix("#define ")?.split(' ').next());
    let constants = names.collect::<Vec<_>>().join(", ");
    let scratch = Scratch::new();
    scratch.write("plugin.h", &header);
    let source = scratch.write("all.c", format!("#include \"plugin.h\"\nlong long all[] = {{{constants}}};\n"));
    for language in ["-xc", "-xc++"] {
        Run::of(Command::new("clang-22").args([language, "-fsyntax-only", "-Wall", "-Werror"]).arg(&source)).success();
    }
}

#[test]
fn a_c_plugin_adds_a_generation() {
    let scratch = toy(&[]);
    let listing = scratch.wavetank(&format!("{LEGALIZE_ON_TOY} --json")).success().json();
    let expected = ["wait reads writes shares", "store", "load fresh", "wait reads", "drop_mid", "drop_near"];
    assert_eq!(listing["functions"]["hand_off"], serde_json::json!(expected));

    let device = scratch.wavetank("devices toy.toml --plugin toy.so --json").success().json();
    let caches =
        device["caches"].as_array().unwrap().iter().map(|cache| format!("{} {}", cache["count"], cache["name"]));
    assert_eq!(caches.collect::<Vec<_>>(), [r#"6 "near""#, r#"2 "mid""#, r#"1 "far""#]);

    scratch.wavetank("devices toy.toml").refused(&["toy.toml:3", "no plugin has the generation `toy`", "--plugin"]);
}

#[test]
fn the_manual_s_steps_give_the_toy_several_dies() {
    let scratch = toy(&[
        ("WtSupport_WAVE64", "WtSupport_WAVE64 | WtSupport_SEVERAL_L2S"),
        ("MID = 2 }", "MID = 2, FAR = 4 }"),
        ("NEAR | MID}}", "NEAR | MID | FAR}}"),
        ("WtCarriers_LOAD", "WtCarriers_LOAD | WtCarriers_STORE"),
        (".store_skips = {", ".store_skips = {{FRESH, FRESH, FAR}, "),
        ("op->kind == WtOpKind_Load && op->scope", "op->kind <= WtOpKind_Store && op->scope"),
        ("DROP_MID };", "DROP_MID, DROP_FAR, CLEAN_FAR };"),
        ("[DROP_NEAR] =", r#"[DROP_FAR] = {"drop_far", WtEffect_INVALIDATE, 0, {{.levels = FAR}}}, [DROP_NEAR] ="#),
        ("return 2;", "*list = (WtCacheOpList){{{DROP_FAR}, {DROP_MID}, {DROP_NEAR}}}; return 3;"),
        (
            "[DROP_MID] =",
            r#"[CLEAN_FAR] = {"clean_far", WtEffect_WRITE_BACK, WtTraffic_STORE, {{0, 0, FAR}}}, [DROP_MID] ="#,
        ),
        ("(void)scope, (void)list;", "list->ops[0].instruction = CLEAN_FAR; return scope >= WtScope_Agent;"),
    ]);
    scratch.write("two.toml", "extends = \"toy.toml\"\ntopology.dies = 2");
    let listing = scratch.wavetank("legalize hand_off.ll --device two.toml --plugin toy.so --json").success().json();
    let steps = |operation: usize| &listing["operations"][operation]["steps"];
    assert_eq!(steps(0), &serde_json::json!(["clean_far", "wait reads writes shares", "store fresh"]));
    assert_eq!(steps(1), &serde_json::json!(["load fresh", "wait reads", "drop_far", "drop_mid", "drop_near"]));
}

#[test]
fn the_plugin_path_takes_folders_and_libraries() {
    let scratch = toy(&[]);
    fs::copy(toy(&[("wavetank_plugin =", "other =")]).path("toy.so"), scratch.path("other.so")).unwrap();
    for path in [scratch.path(""), scratch.path("toy.so")] {
        let run = Run::of(scratch.command("devices toy.toml").env("WAVETANK_PLUGIN_PATH", path)).success();
        assert!(run.stdout.contains("toy.so"), "{}", run.stdout);
    }
    Run::of(scratch.command("devices").env("WAVETANK_PLUGIN_PATH", "gone")).refused(&["cannot load the plugin gone"]);
}

#[test]
fn a_library_replaces_the_built_in_generation_of_its_name() {
    let scratch = toy(&[
        (r#""toy""#, r#""gfx11""#),
        (r#""near""#, r#""l0""#),
        (r#""mid""#, r#""gl1""#),
        (r#""far""#, r#""l2""#),
        ("WtFeatures_FLAT", "WtFeatures_FLAT | WtFeatures_GDS"),
    ]);
    let mut command = scratch.command("legalize hand_off.ll --device rx7900xtx --plugin toy.so");
    let run = Run::of(command.env("WAVETANK_PLUGIN_PATH", shared_library("wavetank_plugin_gfx11"))).success();
    assert!(run.stdout.contains("drop_mid"), "{}", run.stdout);
}

#[test]
fn a_file_that_is_no_plugin_is_refused() {
    let scratch = toy(&[("wavetank_plugin =", "other =")]);
    scratch.wavetank("devices --plugin gone.so").refused(&["cannot load the plugin gone.so", "No such file"]);
    scratch.wavetank("devices --plugin toy.c").refused(&["toy.c", "not a shared library"]);
    scratch.wavetank("devices --plugin .").refused(&["not a file"]);
    scratch.wavetank("devices --plugin toy.so").refused(&["toy.so is not a wavetank plugin", "`wavetank_plugin`"]);
}

#[test]
fn a_bad_table_or_answer_is_refused_by_name() {
    let faults = [
        ("= WT_ABI_VERSION", "= 2", "version 2 of the plugin interface, and this wavetank needs version 1"),
        (r#".name = "toy""#, r#".name = "t\033y""#, "its name is not one word"),
        ("WtSupport_WAVE32 | WtSupport_WAVE64", "0", "`support` is out of range"),
        (".wait = wait_counters,", "", "`wait` hook is missing"),
        ("return 2;", "return WT_FAILED;", "`invalidate` hook failed"),
        ("return 2;", "return 5;", "0x5 is not a count of at most 4"),
        ("instruction = DROP_MID", "instruction = 2", "0x2 is not an index into `cache_instructions`"),
        ("Agent ? FRESH", "Agent ? 4", "`atomic_bits` hook gave an answer out of range: 0x4"),
        ("Agent ? FRESH", "Agent ? 257", "`atomic_bits` hook gave an answer out of range: 0x101"),
        ("counters |= SHARES", "counters |= 8", "`wait` hook gave an answer out of range: 0xb"),
        (".shared_by = WtPart_Die", ".shared_by = 99", "`shared_by` is no part of a device"),
        (".shared_by = WtPart_Die", ".shared_by = WtPart_SimdPair", "`levels` must widen"),
        (".ordering_domain = WtPart_ComputeUnit", ".ordering_domain = 6", "`ordering_domain` is no part"),
        (".levels = NEAR | MID}}", ".levels = 8}}", "a rule names a level that `levels` lacks"),
        (".max = 15", ".max = 0", "a counter's `max` is zero"),
        (".counts = WtTraffic_STORE", ".counts = 0", "each need a counter"),
        (r#""reads""#, r#""twenty_four_letters_long""#, "a name is not one word"),
        (".features = WtFeatures_FLAT", ".barrier_wait = 8", "`barrier_wait` names a counter"),
    ];
    for (old, new, message) in faults {
        toy(&[(old, new)]).wavetank(LEGALIZE_ON_TOY).refused(&["toy.so", message]);
    }
}

#[test]
fn a_panic_stops_at_the_boundary() {
    struct Broken;

    impl Generation for Broken {
        type Ancestor = wavetank_gfx942::Gfx942;
        const NAME: &'static str = "gfx942";

        fn invalidate(_: &Target, _: Scope) -> CacheOps {
            panic!("not written yet")
        }
    }

    wavetank_export::export!(Broken);

    let mut catalog = Catalog::default();
    catalog.add(Loaded { plugin: Plugin::new(&WAVETANK_PLUGIN).unwrap(), library: Some("broken.so".into()) });
    let device = catalog.device("mi300x").unwrap();
    let fence = MemoryOp { ordering: Ordering::Acquire, ..MemoryOp::plain(OpKind::Fence, Spaces::ORDERABLE) };
    let cause = legalize(&fence, &device.policy(device.default_mode()).unwrap()).unwrap_err();
    let message = device.blame_plugin(cause).message;
    assert_eq!(message, "plugin gfx942 (broken.so): its `invalidate` hook failed or panicked");
}
