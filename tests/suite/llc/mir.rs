//! Reading sequences from the machine IR that llc has right after its memory legalizer.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use super::cases::Target;
use crate::support::Run;

/// A step's name, and its counters or cache bits.
pub type Step = (String, BTreeSet<String>);

/// The steps of each function of `file`, in order.
pub fn legalize(target: Target, file: &Path) -> Vec<Vec<Step>> {
    let mut llc = Command::new("llc-22");
    llc.args(["-O1", "-stop-after=si-memory-legalizer", "-amdgpu-atomic-optimizer-strategy=None", "-o", "-"]);
    let run = Run::of(llc.arg(format!("-mcpu={}", target.processor())).arg(file)).success();
    assert_eq!(run.stderr, "");
    let bodies = run.stdout.split("\nbody:").skip(1).map(|rest| rest.split("\n...").next().unwrap());
    bodies.map(|body| merged(body.lines().filter_map(|line| step(target, line)))).collect()
}

/// Parses lines of words, and makes one wait of those that follow each other.
pub fn merged(lines: impl Iterator<Item = String>) -> Vec<Step> {
    let mut steps: Vec<Step> = Vec::new();
    for line in lines {
        let mut words = line.split_whitespace().map(str::to_owned);
        match (words.next().unwrap(), steps.last_mut()) {
            (name, Some((last, counters))) if name == "wait" && last == "wait" => counters.extend(words),
            (name, _) => steps.push((name, words.collect())),
        }
    }
    steps
}

fn step(target: Target, line: &str) -> Option<String> {
    let instruction = line.split(" :: ").next()?.rsplit(" = ").next()?.trim();
    let (opcode, operands) = instruction.split_once(' ').unwrap_or((instruction, ""));
    let numbers: Vec<u32> = operands.split(',').filter_map(|operand| operand.trim().parse().ok()).collect();
    let opcode = opcode.trim_end_matches("_soft").to_lowercase();
    if opcode == "s_waitcnt" {
        let (vm, lgkm) = if target.family() == 11 { (0xfc00, 0x03f0) } else { (0x000f, 0x0f00) };
        let waited = |mask, name| if numbers[0] & mask == 0 { name } else { "" };
        return Some(format!("wait {} {}", waited(vm, "vmcnt"), waited(lgkm, "lgkmcnt")));
    }
    if let Some(counter) = opcode.strip_prefix("s_waitcnt_").or(opcode.strip_prefix("s_wait_")) {
        return Some(format!("wait {counter}"));
    }
    let (unit, action) = opcode.split_once('_')?;
    if !["flat", "global", "buffer", "scratch", "ds"].contains(&unit) {
        return None;
    }
    if ["wb", "inv", "gl"].iter().any(|prefix| action.starts_with(prefix)) {
        // gfx90a's assembler shows no bits on buffer_wbl2.
        let policy = numbers.first().filter(|_| target.processor() != "gfx90a");
        return Some(format!("{opcode} {}", bits(target, "", policy.copied().unwrap_or(0))));
    }
    let kinds = [("cmps", "cmpxchg"), ("xor", "rmw"), ("load_lds", "load_to_lds"), ("load", "load"), ("read", "load")];
    let kind = kinds.iter().find(|(part, _)| action.contains(part)).map_or("store", |&(_, kind)| kind);
    let policy = match (unit, kind) {
        ("ds", _) => 0,
        // The lowest bit of an atomic only asks for the old value.
        (_, "rmw" | "cmpxchg") => numbers.last()? & !1,
        ("buffer", _) => numbers[numbers.len() - 2],
        _ => *numbers.last()?,
    };
    Some(format!("{kind} {}", bits(target, kind, policy)))
}

fn bits(target: Target, kind: &str, policy: u32) -> String {
    if target.family() < 12 {
        let names =
            if target.is_cdna3() { ["sc0", "nt", "dlc", "swz", "sc1"] } else { ["glc", "slc", "dlc", "swz", "scc"] };
        return (0..5).filter(|bit| policy >> bit & 1 == 1).map(|bit| names[bit]).collect::<Vec<_>>().join(" ");
    }
    let scope = ["", "scope:SCOPE_SE", "scope:SCOPE_DEV", "scope:SCOPE_SYS"][policy as usize >> 3 & 3];
    let hint = match policy & 7 {
        0 => return scope.into(),
        1 => "NT",
        3 if scope.ends_with("SYS") => "BYPASS",
        3 => "LU",
        other => panic!("temporal hint {other}"),
    };
    format!("{scope} th:TH_{}_{hint}", kind.to_uppercase())
}
