//! Timelines in the Trace Event format, which Perfetto and Chrome open.
//!
//! A compute unit is a process, and each of its wave slots a thread. A wave is a slice, with its stalls inside it.

use std::io::{self, Write};

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value, json};

use super::Profile;
use super::recorder::{Activity, Span};

/// Writes the timelines of those `profiles` that have one.
pub fn write_trace(profiles: &[Profile], mut out: impl Write) -> io::Result<()> {
    out.write_all(br#"{"displayTimeUnit":"ns","traceEvents":["#)?;
    let mut separator = "\n";
    let mut emit = |event: Value| {
        out.write_all(std::mem::replace(&mut separator, ",\n").as_bytes())?;
        serde_json::to_writer(&mut out, &event).map_err(io::Error::from)
    };
    let (mut processes, mut first_thread) = (FxHashMap::default(), 1);
    for profile in profiles {
        let Some(timeline) = &profile.timeline else { continue };
        // Viewers count whole nanoseconds, and slices nest only if equal cycles round alike.
        let nanoseconds = |cycle: u64| cycle * 1000 / u64::from(timeline.clock_mhz);
        let (lines, mut threads) =
            (Vec::from_iter(profile.lines.iter().map(|line| line.place.to_string())), FxHashSet::default());
        let mut spans = Vec::from_iter(&timeline.spans);
        spans.sort_by_key(|span| (nanoseconds(span.cycles.start), matches!(span.activity, Activity::Stalled(_))));
        for Span { wave, cycles, activity } in spans {
            let ([die, unit, simd], tid, next) = (timeline.places[*wave], first_thread + wave, processes.len() + 1);
            let pid = *processes.entry((&profile.device, die, unit)).or_insert(next);
            if pid == next {
                let name = format!("{}: die {die}, compute unit {unit:03}", profile.device);
                emit(json!({ "ph": "M", "name": "process_name", "pid": pid, "args": { "name": name } }))?;
            }
            if threads.insert(tid) {
                let name = format!("SIMD {simd}, slot");
                emit(json!({ "ph": "M", "name": "thread_name", "pid": pid, "tid": tid, "args": { "name": name } }))?;
            }
            let (category, name) = match *activity {
                Activity::Lived { workgroup } => ("wave", format!("workgroup {workgroup}")),
                Activity::Stalled((cause, line)) => ("stall", format!("{cause} at {}", lines[line])),
            };
            let [start, end] = [cycles.start, cycles.end].map(nanoseconds);
            emit(json!({
                "ph": "X", "cat": category, "name": name, "pid": pid, "tid": tid,
                "ts": start as f64 / 1e3, "dur": (end - start) as f64 / 1e3,
                "args": { "cycles": cycles.end - cycles.start },
            }))?;
        }
        first_thread += timeline.places.len();
    }
    out.write_all(b"\n]}\n")?;
    out.flush()
}
