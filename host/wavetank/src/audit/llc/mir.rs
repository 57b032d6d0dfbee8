//! Reads sequences from the machine IR that llc has right after its memory legalizer. Later passes merge, add and
//! delete waits, so finished assembly would not do.
//!
//! The reader knows LLVM's encodings and nothing of any plugin, so that it can also be what plugins are tested against.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use crate::device::processor;
use crate::{Error, Result, scratch};

/// A step's name, and its counters or cache bits, as the assembler spells them.
pub type Words = (String, BTreeSet<String>);

/// The steps that `llc` gives each function of `module`, in order. The inner error is llc's refusal.
pub fn legalize(llc: &Path, processor: &str, module: &str) -> Result<Result<Vec<Vec<Words>>>> {
    let target = Target::new(processor)?;
    let output = Command::new(llc)
        .args(["-O1", "-stop-after=si-memory-legalizer", "-amdgpu-atomic-optimizer-strategy=None", "-o", "-"])
        .arg(format!("-mcpu={processor}"))
        .stdin(scratch::input(module.as_bytes())?)
        .output()
        .map_err(|cause| Error::io("run", llc, cause))?;
    // llc only warns about a processor or a feature that it does not know, and carries on without it.
    if !output.status.success() || !output.stderr.is_empty() {
        let first = String::from_utf8_lossy(&output.stderr).lines().next().map(str::to_owned);
        let error = Error::new(format!("{} cannot compile for {processor}", llc.display()));
        return Ok(Err(Error { transcript: first, ..error }));
    }
    let text = String::from_utf8_lossy(&output.stdout);
    let bodies = text.split("\nbody:").skip(1).filter_map(|rest| rest.split("\n...").next());
    Ok(Ok(bodies.map(|body| merged(body.lines().filter_map(|line| target.step(line)))).collect()))
}

/// Parses lines of words, and makes one wait of those that follow each other.
pub fn merged(lines: impl Iterator<Item = String>) -> Vec<Words> {
    let mut steps: Vec<Words> = Vec::new();
    for line in lines {
        let mut words = line.split_whitespace().map(str::to_owned);
        match (words.next().unwrap_or_default(), steps.last_mut()) {
            (name, Some((last, counters))) if name == "wait" && last == "wait" => counters.extend(words),
            (name, _) => steps.push((name, words.collect())),
        }
    }
    steps
}

struct Target<'a> {
    processor: &'a str,
    family: u32,
}

impl<'a> Target<'a> {
    fn new(processor: &'a str) -> Result<Self> {
        let [family, _] =
            processor::version(processor).ok_or_else(|| Error::new(format!("llc has no processor `{processor}`")))?;
        Ok(Self { processor, family })
    }

    fn step(&self, line: &str) -> Option<String> {
        let instruction = line.split(" :: ").next()?.rsplit(" = ").next()?.trim();
        let (opcode, operands) = instruction.split_once(' ').unwrap_or((instruction, ""));
        let numbers: Vec<u32> = operands.split(',').filter_map(|operand| operand.trim().parse().ok()).collect();
        let opcode = opcode.trim_end_matches("_soft").to_lowercase();
        if opcode == "s_waitcnt" {
            let (vm, lgkm) = if self.family == 11 { (0xfc00, 0x03f0) } else { (0x000f, 0x0f00) };
            let limits = numbers.first()?;
            let waited = |mask: u32, name| if limits & mask == 0 { name } else { "" };
            return Some(format!("wait {} {}", waited(vm, "vmcnt"), waited(lgkm, "lgkmcnt")));
        }
        if let Some(counters) = opcode.strip_prefix("s_waitcnt_").or(opcode.strip_prefix("s_wait_")) {
            // A wait for two counters names both: `s_wait_loadcnt_dscnt`.
            let to_zero = numbers.last().is_none_or(|&limit| limit == 0);
            return to_zero.then(|| format!("wait {}", counters.replace("cnt_", "cnt ")));
        }
        let (unit, action) = opcode.split_once('_')?;
        if !["flat", "global", "buffer", "scratch", "ds"].contains(&unit) {
            return None;
        }
        if ["wb", "inv", "gl"].iter().any(|prefix| action.starts_with(prefix)) {
            // gfx90a's assembler shows no bits on buffer_wbl2.
            let policy = numbers.first().filter(|_| self.processor != "gfx90a");
            return Some(format!("{opcode} {}", self.bits("", policy.copied().unwrap_or(0))));
        }
        let kinds =
            [("cmps", "cmpxchg"), ("xor", "rmw"), ("load_lds", "load_to_lds"), ("load", "load"), ("read", "load")];
        let kind = kinds.iter().find(|(part, _)| action.contains(part)).map_or("store", |&(_, kind)| kind);
        let policy = match (unit, kind) {
            ("ds", _) => 0,
            // The lowest bit of an atomic only asks for the old value.
            (_, "rmw" | "cmpxchg") => numbers.last()? & !1,
            ("buffer", _) => *numbers.iter().nth_back(1)?,
            _ => *numbers.last()?,
        };
        Some(format!("{kind} {}", self.bits(kind, policy)))
    }

    fn bits(&self, kind: &str, policy: u32) -> String {
        if self.family < 12 {
            let cdna3 = ["gfx94", "gfx95", "gfx9-4"].iter().any(|prefix| self.processor.starts_with(prefix));
            let names = if cdna3 { ["sc0", "nt", "dlc", "swz", "sc1"] } else { ["glc", "slc", "dlc", "swz", "scc"] };
            return (0..5).filter(|bit| policy >> bit & 1 == 1).map(|bit| names[bit]).collect::<Vec<_>>().join(" ");
        }
        let scope = ["", "scope:SCOPE_SE", "scope:SCOPE_DEV", "scope:SCOPE_SYS"][policy as usize >> 3 & 3];
        let hint = match policy & 7 {
            0 => return scope.into(),
            1 => "NT",
            2 if kind == "load" || kind == "store" => "HT",
            3 if scope.ends_with("SYS") => "BYPASS",
            3 => "LU",
            other => return format!("{scope} th:{other}"),
        };
        format!("{scope} th:TH_{}_{hint}", kind.to_uppercase())
    }
}
