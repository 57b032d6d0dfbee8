//! The words for what is missing, and for the fix.

use wavetank_core::legalizer::{Hints, MemoryOp, OpKind, Ordering, Scope};

use super::change::{Change, Edit};
use crate::check::words::{Dialect, line, noun, scope_name};
use crate::report::{Finding, Kind};
use crate::sim::Program;

/// Adds to `finding` what each change of `fix` makes up for, and the fix itself.
pub fn explain(finding: &mut Finding, fix: &[Change], program: &Program, same_workgroup: bool) {
    let (dialect, mut steps) = (Dialect::of(program), Vec::new());
    for change in fix {
        let at = line(&change.place, finding.places.first());
        let step = match change.edit {
            Edit::Strengthen(_) => {
                finding.notes.extend(shortcomings(change.operations(), &at, same_workgroup));
                strengthening(change.operations(), &at, dialect)
            }
            Edit::FenceBarrier => {
                let memory = if finding.kind == Kind::LdsRace { "LDS" } else { "global memory" };
                finding
                    .notes
                    .push(format!("the barrier on {at} makes the waves meet, but has no fences that order {memory}"));
                format!("make the barrier on {at} {}", barrier(dialect, finding.kind))
            }
            Edit::NewBarrier => {
                finding.notes.push(match same_workgroup {
                    true => "no barrier lies between them".into(),
                    false => {
                        "one wave synchronises for its workgroup, but no barrier ties the other waves to it".into()
                    }
                });
                format!("put {} before {at}", barrier(dialect, finding.kind))
            }
        };
        steps.push(step);
    }
    let these = if fix.len() == 1 { "that change" } else { "those changes" };
    finding.help =
        Some(format!("{}\nwith {these} the kernel was run again, and this finding was gone", steps.join(", and\n")));
}

/// What to say of a race for which no fix was found.
pub fn unmended(same_workgroup: bool, is_cut_short: bool) -> String {
    let missing = match same_workgroup {
        true => "no barrier, and no release and acquire, lies between them",
        false => "workgroups are ordered only by a release and an acquire at device scope, or by the end of the kernel",
    };
    let search = if is_cut_short {
        "the search for a fix was cut short"
    } else {
        "no small change of ordering, scope or barrier mends it"
    };
    format!("{missing}; {search}")
}

fn shortcomings([old, new]: [MemoryOp; 2], at: &str, same_workgroup: bool) -> Vec<String> {
    let what = format!("the {} on {at}", noun(&old));
    if !old.is_atomic() {
        return vec![format!("{what} is not atomic, so it synchronises with nothing")];
    }
    let mut facts = Vec::new();
    let order = order_name(old.ordering);
    match (new.ordering.releases() && !old.ordering.releases(), new.ordering.acquires() && !old.ordering.acquires()) {
        (true, true) => facts.push(format!("{what} is {order}, so it neither releases nor acquires")),
        (true, false) => facts.push(format!("{what} is {order}, so it does not release the accesses before it")),
        (false, true) => facts.push(format!("{what} is {order}, so it does not acquire what others released")),
        (false, false) if new.failure != old.failure => facts.push(format!("{what} does not acquire when it fails")),
        (false, false) => {}
    }
    if new.scope != old.scope {
        let (role, other) = match (old.ordering.releases(), old.ordering.acquires()) {
            (true, false) => ("release", "the acquire"),
            (false, true) => ("acquire", "the release"),
            _ => (noun(&old), "the other side"),
        };
        let apart = if same_workgroup && old.scope < Scope::Workgroup { "wave" } else { "workgroup" };
        facts.push(format!("the {role} on {at} has {} scope; {other} is in another {apart}", scope_name(old.scope)));
    }
    if widens_spaces(old, new) {
        facts.push(format!("{what} orders only one address space, and the data and its flag are in different ones"));
    }
    facts
}

fn strengthening([old, new]: [MemoryOp; 2], at: &str, dialect: Dialect) -> String {
    let mut gains = Vec::new();
    let spelt = |word: String, spelling: Option<String>| {
        spelling.map_or(word.clone(), |spelling| format!("{word} (`{spelling}`)"))
    };
    // Of OpenCL's atomics, only those that are seq_cst order every address space.
    let needs_seq_cst = widens_spaces(old, new) && dialect == Dialect::OpenCl && old.kind != OpKind::Fence;
    let ordering = if needs_seq_cst { Ordering::SequentiallyConsistent } else { new.ordering };
    if ordering != old.ordering || new.failure != old.failure {
        let name = order_name(if ordering == old.ordering { new.failure } else { ordering });
        let spelling = match dialect {
            Dialect::OpenCl => Some(format!("memory_order_{name}")),
            Dialect::Hip => Some(format!("__ATOMIC_{}", name.to_uppercase())),
            Dialect::Other => None,
        };
        let when = if ordering == old.ordering { " on failure" } else { "" };
        gains.push(spelt(format!("{name} order{when}"), spelling));
    }
    if new.scope != old.scope {
        let spelling = match (dialect, new.scope >= Scope::Agent, old.kind == OpKind::Fence) {
            (Dialect::OpenCl, true, _) => "memory_scope_device",
            (Dialect::OpenCl, false, _) => "memory_scope_work_group",
            (Dialect::Hip, true, true) => "__threadfence()",
            (Dialect::Hip, false, true) => "__threadfence_block()",
            (Dialect::Hip, true, false) => "__HIP_MEMORY_SCOPE_AGENT",
            (Dialect::Hip, false, false) => "__HIP_MEMORY_SCOPE_WORKGROUP",
            (Dialect::Other, true, _) => "syncscope(\"agent\")",
            (Dialect::Other, false, _) => "syncscope(\"workgroup\")",
        };
        gains.push(spelt(format!("{} scope", scope_name(new.scope)), Some(spelling.into())));
    }
    if widens_spaces(old, new) && !needs_seq_cst {
        gains.push("every address space".into());
    }
    match old.is_atomic() {
        true => format!("give the {} on {at} {}", noun(&old), gains.join(" and ")),
        false => format!("make the {} on {at} atomic, with {}", noun(&old), gains.join(" and ")),
    }
}

fn widens_spaces(old: MemoryOp, new: MemoryOp) -> bool {
    old.spaces != new.spaces || (old.hints ^ new.hints).contains(Hints::ONE_ADDRESS_SPACE)
}

fn barrier(dialect: Dialect, kind: Kind) -> &'static str {
    match dialect {
        Dialect::OpenCl if kind == Kind::LdsRace => "`barrier(CLK_LOCAL_MEM_FENCE)`",
        Dialect::OpenCl => "`barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)`",
        Dialect::Hip => "`__syncthreads()`",
        Dialect::Other => "a barrier between a release fence and an acquire fence",
    }
}

fn order_name(ordering: Ordering) -> &'static str {
    match ordering {
        Ordering::NotAtomic | Ordering::Unordered | Ordering::Monotonic => "relaxed",
        Ordering::Acquire => "acquire",
        Ordering::Release => "release",
        Ordering::AcquireRelease => "acq_rel",
        Ordering::SequentiallyConsistent => "seq_cst",
    }
}
