//! `wavetank litmus`, as people and scripts use it.

use std::fs;

use serde_json::{Value, json};

use super::source;
use crate::support::{Scratch, repository, wavetank};

fn litmus(line: &str) -> crate::support::Run {
    wavetank(["litmus".to_owned()].into_iter().chain(shlex::split(line).unwrap()))
}

fn column(results: &Value, key: &str) -> Value {
    results["tests"].as_array().unwrap().iter().map(|test| test[key].clone()).collect()
}

#[test]
fn the_manual_shows_what_the_commands_print() {
    for page in ["docs/litmus.md", "docs/audit.md"] {
        let text = fs::read_to_string(repository(page)).unwrap();
        let sessions: Vec<_> =
            text.split("```console\n$ wavetank ").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
        assert!(!sessions.is_empty());
        for (line, shown) in sessions.into_iter().map(|session| session.split_once('\n').unwrap()) {
            let printed = wavetank(shlex::split(line).unwrap()).stdout;
            // An ellipsis stands for lines that the manual leaves out.
            shown.split("...\n").for_each(|part| assert!(printed.contains(part), "{page}: {line}\n{printed}"));
        }
    }
}

#[test]
fn json_has_an_entry_for_each_file_on_each_device_in_the_order_given() {
    let files = "examples/litmus/MP-no-release.litmus examples/litmus/MP.litmus";
    let results = litmus(&format!("{files} --device mi300x,mi210 --json")).success().json();
    assert_eq!(column(&results, "name"), json!(["MP-no-release", "MP-no-release", "MP", "MP"]));
    assert_eq!(column(&results, "device"), json!(["mi300x", "mi210", "mi300x", "mi210"]));
    assert_eq!(column(&results, "reachable"), json!([true, false, false, false]));
    assert_eq!(column(&results, "race"), json!([true, true, false, false]));
    assert_eq!(column(&results, "complete"), json!([true, true, true, true]));
}

#[test]
fn shards_share_the_files_out() {
    let names = |shard| column(&litmus(&format!("examples/litmus --json --shard {shard}")).success().json(), "name");
    assert_eq!(
        [names("1/2"), names("2/2"), names("4/4")],
        [json!(["MP-no-acquire", "MP"]), json!(["MP-no-release"]), json!([])]
    );
    for shard in ["0/2", "3/2", "1", "1/0"] {
        litmus(&format!("examples/litmus --shard {shard}")).refused(&["I from 1 to N"]);
    }
}

#[test]
fn a_search_that_reaches_its_limit_says_so() {
    assert!(litmus("examples/litmus/MP.litmus --max-states 2").exits(3).stdout.contains("incomplete"));
    assert!(litmus("examples/litmus/MP.litmus --max-states 2 -d mi210,mi300x").exits(3).stdout.contains("incomplete"));
    assert_eq!(
        column(&litmus("examples/litmus/MP.litmus --max-states 2 --json").exits(3).json(), "complete"),
        json!([false])
    );

    let scratch = Scratch::new();
    scratch.write("endless.litmus", source(&[("wg 0", "while (1) *x += 1;")], "exists x=1"));
    assert!(
        scratch.wavetank("litmus endless.litmus --max-states 1000").exits(3).stdout.contains("limit of 1000 states")
    );
}

#[test]
fn a_trace_goes_to_the_state_that_is_asked_for() {
    let traced = |option: &str| litmus(&format!("examples/litmus/MP.litmus {option}"));
    assert!(traced("--trace").success().stdout.contains("No trace"));
    assert!(traced("'--trace=1:r0=1; 1:r1=1;'").success().stdout.contains("Trace to 1:r0=1; 1:r1=1;"));
    assert!(traced("'--trace=1:r0=0'").success().stdout.contains("loads f=0"));
    traced("--trace=x=1").refused(&["MP.litmus", "does not observe"]);
    traced("--trace=1:r9=1").refused(&["P1 has no register `r9`"]);
}

#[test]
fn a_stale_spin_is_traced_to_the_cache_that_holds_it_up() {
    let scratch = Scratch::new();
    scratch
        .write("spin.litmus", source(&[("wg 0", "st(x, 1, #rlx, @dev);"), ("wg 1", "while (!*x) {}")], "exists x=0"));
    let results = scratch.wavetank("litmus spin.litmus -d vega64 --trace --json").success().json();
    assert_eq!(column(&results, "warnings"), json!([["stale-spin"]]));
    let steps = results["tests"][0]["traces"][0]["trace"]["steps"].as_array().unwrap();
    assert_eq!(steps.last().unwrap()["action"], "loads x=0 from L1");
}

#[test]
fn a_bad_file_is_named_and_the_others_still_run() {
    let (scratch, good) = (Scratch::new(), fs::read_to_string(repository("examples/litmus/MP.litmus")).unwrap());
    scratch.write("good.litmus", format!("\u{feff}{}", good.replace('\n', "\r\n")));
    scratch.write("bad.litmus", good.replace("*x = 1;", "*z = 1;"));
    scratch.write("wide.litmus", good.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    scratch.write("empty/notes.txt", "");
    let run = scratch.wavetank("litmus bad.litmus good.litmus wide.litmus missing.litmus");
    let run = run.refused(&["bad.litmus:5", "`z`", "UTF-16", "cannot read missing.litmus"]);
    assert_eq!(run.stdout, litmus("examples/litmus/MP.litmus").stdout);
    scratch.wavetank("litmus empty").refused(&["holds no .litmus file"]);
}

#[test]
fn a_device_that_cannot_run_a_test_is_refused_alone_and_skipped_in_a_list() {
    let scratch = Scratch::new();
    scratch.write("lds.litmus", source(&[("wg 0", "*l = 1;")], "exists l=1"));
    scratch.wavetank("litmus lds.litmus -d mi300x+tgsplit").refused(&["lds.litmus", "bytes of LDS"]);
    assert!(scratch.wavetank("litmus lds.litmus -d mi300x+tgsplit,mi300x").success().stdout.contains("skipped   "));
    scratch.write("flat.litmus", "OPENCL F\nP0 (generic global int* x) { *x = 1; }\nexists x=1");
    scratch.wavetank("litmus flat.litmus -d hd7970").refused(&["no flat instructions"]);
}

#[test]
fn oddities_get_a_note() {
    let scratch = Scratch::new();
    scratch.write("odd.litmus", source(&[("wg 0", "*l = 1;"), ("wg 1", "a = *l;")], r"exists (1:a=1 /\ ~0:x=0)"));
    let report = scratch.wavetank("litmus odd.litmus").success().stdout;
    for part in [
        "Note: l is declared local",
        "Note: 0:x is a parameter",
        "Sometimes",
        "Race on l between P0 at line 3 and P1 at line 4",
    ] {
        assert!(report.contains(part), "{part}\n{report}");
    }
}
