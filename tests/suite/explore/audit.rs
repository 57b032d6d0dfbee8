//! `wavetank audit`: the shipped plugins pass, and policies with known faults do not.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Run, Scratch, repository, shared_library, wavetank};

fn audit(line: &str) -> Run {
    wavetank(["audit"].into_iter().chain(line.split_whitespace()))
}

fn each(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

fn verdicts(results: &Value) -> Vec<String> {
    let word = |audit: &Value, key| audit[key].as_str().unwrap().to_owned();
    each(&results["audits"]).map(|audit| format!("{}: {}", word(audit, "mode"), word(audit, "verdict"))).collect()
}

/// The rows of the manual's table of mutants that no test catches: devices, sites, and what is dropped.
fn explained() -> Vec<[Vec<String>; 3]> {
    let manual = fs::read_to_string(repository("docs/audit.md")).unwrap();
    let table = manual.split("\n## ").find(|section| section.starts_with("Mutants that")).unwrap();
    let quoted = |cell: &str| cell.split('`').skip(1).step_by(2).map(str::to_owned).collect();
    let rows = table.lines().filter(|line| line.starts_with("| `")).map(|row| row.split('|').skip(1));
    rows.map(|mut cells| std::array::from_fn(|_| quoted(cells.next().unwrap()))).collect()
}

#[test]
fn every_plugin_passes_in_every_mode_and_the_manual_explains_each_mutant_that_survives() {
    let (results, explained) = (audit("--mutants --json").success().json(), explained());
    assert_eq!(each(&results["audits"]).count(), 13);
    let (mut unexplained, mut used) = (Vec::new(), vec![false; explained.len()]);
    for audit in each(&results["audits"]) {
        assert!(audit["verdict"] == "pass" && audit["tests"].as_u64() >= Some(500), "{audit}");
        assert_eq!(audit["families"].as_object().unwrap().len(), 11);
        assert!(each(&audit["mutants"]).filter(|mutant| mutant["result"] == "caught").count() >= 10);
        for mutant in each(&audit["mutants"]).filter(|mutant| mutant["result"] == "survived") {
            let mode = audit["mode"].as_str().unwrap();
            let switch =
                [("tgsplit", "+tgsplit"), ("CU mode", "+cumode")].into_iter().find(|(name, _)| mode.contains(name));
            let device = format!("{}{}", audit["device"].as_str().unwrap(), switch.unwrap_or_default().1);
            let words = [&device, mutant["site"].as_str().unwrap(), mutant["dropped"].as_str().unwrap()];
            let covers =
                |row: &[Vec<String>; 3]| row.iter().zip(words).all(|(cell, word)| cell.iter().any(|each| each == word));
            match explained.iter().position(covers) {
                Some(row) => used[row] = true,
                None => unexplained.push(words.join(" | ")),
            }
        }
    }
    assert!(unexplained.is_empty(), "{}", unexplained.join("\n"));
    assert!(used.iter().all(|&used| used), "{used:?}");
}

/// The audit of an example policy, which picks a device by itself.
fn altered(policy: &str) -> Value {
    Run::of(crate::support::command().args(["audit", "--json", "--plugin"]).arg(shared_library(policy))).exits(1).json()
}

fn steps(audit: &Value) -> Vec<&str> {
    each(&audit["counterexample"]["trace"]["steps"]).map(|step| step["action"].as_str().unwrap()).collect()
}

#[test]
fn swapped_invalidates_let_the_l0_refill_from_a_stale_gl1() {
    let results = altered("swapped_invalidates");
    assert_eq!(verdicts(&results), ["wave32, WGP mode: unsound", "wave32, CU mode: unsound"]);
    let steps = steps(&results["audits"][0]);
    let story = ["buffer_gl0_inv", "L0(P1) fetches x", "buffer_gl1_inv", "loads x=0 from L0"];
    assert!(steps.windows(4).any(|window| window == story), "{steps:#?}");
}

#[test]
fn a_cu_mode_release_with_no_wait_breaks_cumulativity() {
    let results = altered("cu_mode_release");
    assert_eq!(verdicts(&results), ["wave32, WGP mode: pass", "wave32, CU mode: unsound"]);
    assert!(results["audits"][1]["counterexample"]["text"].as_str().unwrap().contains("P2"));
}

#[test]
fn an_empty_lds_release_lets_a_global_flag_overtake_lds_data() {
    let results = altered("empty_lds_release");
    assert_eq!(verdicts(&results), ["wave32, WGP mode: unsound", "wave32, CU mode: unsound"]);
    assert!(each(&results["audits"][0]["failures"]).all(|name| name.as_str().unwrap().contains("fence-tagged")));
}

#[test]
fn a_counterexample_is_a_litmus_test_that_fails_in_the_same_way() {
    let (scratch, plugin) = (Scratch::new(), shared_library("swapped_invalidates"));
    let options = format!("-d rx6900xt+wgpmode --plugin {}", shlex::try_quote(plugin.to_str().unwrap()).unwrap());
    let report = scratch.wavetank(&format!("audit {options}")).exits(1).stdout;
    let name = report.lines().next().unwrap().rsplit(' ').next().unwrap();
    scratch.write("test.litmus", scratch.wavetank(&format!("audit {options} --show {name}")).success().stdout);
    assert!(
        scratch
            .wavetank(&format!("litmus test.litmus {options}"))
            .success()
            .stdout
            .contains("Unsound: the language forbids")
    );
    assert!(scratch.wavetank("litmus test.litmus -d rx6900xt").success().stdout.contains("Never"));
    scratch
        .wavetank(&format!("audit {options} -d mi210").replace("-d rx6900xt+wgpmode", ""))
        .refused(&["no device in the audit"]);
}

#[test]
fn llc_19_has_the_cu_mode_bug_and_llc_22_has_none() {
    let old = audit("--llc llc-19 -d rx6900xt,gfx1250 --json").exits(1).json();
    assert_eq!(verdicts(&old), ["wave32, WGP mode: pass", "wave32, CU mode: unsound"]);
    assert_eq!(old["audits"][1]["failures"], altered("cu_mode_release")["audits"][1]["failures"]);
    assert_eq!(old["skipped"][0]["device"], "gfx1250");
    let new = audit("--llc llc-22 --json").success().json();
    assert_eq!((each(&new["audits"]).count(), &new["skipped"]), (13, &json!([])));
}

#[test]
fn a_program_that_is_no_llc_is_refused() {
    audit("-d mi210 --llc ./missing").refused(&["cannot run ./missing"]);
    audit("-d mi210 --llc false").refused(&["cannot compile for gfx90a"]);
    audit("-d mi210 --llc true").refused(&["did not print machine IR"]);
}

#[test]
fn the_cumulative_assumptions_are_needed() {
    let scratch = Scratch::new();
    for (device, assumption) in
        [("vega64", "cumulative_wait"), ("mi300x", "cumulative_wait = false\ncumulative_writeback")]
    {
        scratch.write("literal.toml", format!("extends = \"{device}\"\n[assumptions]\n{assumption} = false"));
        let results = scratch.wavetank("audit -d literal.toml --json").exits(1).json();
        assert!(each(&results["audits"][0]["failures"]).any(|name| name.as_str().unwrap().starts_with("ISA2")));
    }
}

#[test]
fn shards_add_up_and_a_limit_is_no_pass() {
    let tests = |shard| {
        audit(&format!("-d hd7970 --json --shard {shard}")).success().json()["audits"][0]["tests"].as_u64().unwrap()
    };
    assert_eq!(tests("1/2") + tests("2/2"), tests("1/1"));
    let report = audit("-d hd7970 --max-states 3").exits(3).stdout;
    assert!(report.contains("incomplete") && !report.contains("pass"), "{report}");
}
