//! What `profile` prints and writes.

use std::collections::HashMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::process::Command;

use serde_json::Value;

use super::{number, profiled, scratch};
use crate::support::{Run, Scratch, kernel};

const BANKS: &str = "-k banks --grid 4096 --block 64 -a u32[4096] -a u32:8";

/// The number of the line of `probes.cl` that has `text`.
fn line_with(text: &str) -> usize {
    fs::read_to_string(kernel("timed/probes.cl")).unwrap().lines().position(|line| line.contains(text)).unwrap() + 1
}

fn worst_line(report: &Value, measure: impl Fn(&Value) -> &Value) -> Value {
    let lines = report["lines"].as_array().unwrap();
    lines.iter().max_by_key(|line| measure(line).as_u64().unwrap()).unwrap()["place"]["line"].clone()
}

#[test]
fn the_slow_line_is_named() {
    let report = profiled(BANKS);
    assert_eq!(worst_line(&report, |line| &line["lds_conflict_cycles"]), line_with("words[l * stride]"));
    assert_eq!(report["counters"]["lds_conflict_cycles"], 64 * 2 * 7);

    let strided = "-k scale --grid 4096 -a f32[4096] -a f32[131072] -a u32:32";
    let report = profiled(strided);
    assert_eq!(worst_line(&report, |line| &line["stall_cycles"]["memory"]), line_with("in[i * stride]"));
    let text = scratch().wavetank(&format!("profile probes.ll {strided}")).success().stdout;
    let listing = text.split_once("Uncoalesced requests\n").unwrap().1;
    assert!(
        listing.contains(&format!("probes.cl:{}", line_with("in[i * stride]")))
            && listing.contains("out[i] = 2 * in[i * stride];"),
        "{text}"
    );
}

#[test]
fn every_cycle_of_every_wave_is_accounted_for() {
    let medley = "-k medley --grid 5120 --block 256 -a u32[5120] -a u32[1] -a u32[5120]:iota";
    for line in [BANKS, medley, "-k device_fences --grid 256 -a u32[256] -a u32:9 -d rx6900xt"] {
        let report = profiled(line);
        let cycles = |line: &Value| {
            number(&line["issue_cycles"]) + line["stall_cycles"].as_object().unwrap().values().map(number).sum::<f64>()
        };
        assert_eq!(
            report["lines"].as_array().unwrap().iter().map(cycles).sum::<f64>(),
            number(&report["counters"]["wave_cycles"]),
            "{line}"
        );
    }
}

#[test]
fn idle_lanes_and_the_bound_are_found() {
    let report = profiled(
        "-k arithmetic --grid 2048 -a f32[2048] -a u32:4096 -a u32:16 -d mi210+topology.compute_units_per_die=1",
    );
    assert!((number(&report["lane_utilisation"]) - 0.25).abs() < 0.01);
    assert_eq!(report["bound_by"], "vector ALU");
    assert_eq!(profiled("-k scale -a f32[2097152] -a f32[2097152] -a u32:1 -d mi210")["bound_by"], "memory");
    assert_eq!(profiled("-k scale -a f32[64] -a f32[64] -a u32:1")["bound_by"], "the cost of a launch");
}

#[test]
fn devices_are_compared_and_one_that_cannot_run_the_kernel_is_skipped() {
    let line = format!("{BANKS} -d mi300x,mi300x+lds.banks=64,gfx1250");
    let report = profiled(&line);
    let conflicts =
        report["devices"].as_array().unwrap().iter().map(|device| &device["counters"]["lds_conflict_cycles"]);
    assert_eq!(Vec::from_iter(conflicts), [64 * 2 * 7, 64 * 7]);
    assert_eq!(report["skipped"][0]["device"], "gfx1250");
    let text = scratch().wavetank(&format!("profile probes.ll {line}")).success().stdout;
    let row = text.lines().find(|row| row.starts_with("LDS conflict cycles")).unwrap();
    assert!(row.split_whitespace().skip(3).eq(["896", "448"]), "{text}");
}

#[test]
fn a_fault_leaves_no_profile_and_no_input_is_overwritten() {
    let scratch = scratch();
    let run = scratch.wavetank("profile probes.ll -k scale -a f32[64] -a f32[64] -a u32:2 --html page.html").exits(1);
    assert!(run.stderr.contains("out-of-bounds") && !scratch.path("page.html").exists());
    for (options, cause) in [
        ("--html ./probes.ll", "would be overwritten"),
        ("--trace in.npy", "would be overwritten"),
        ("--html same --trace same", "would be overwritten"),
        ("--trace missing/trace.json", "cannot write"),
        ("--mode weak", "always of a timed run"),
    ] {
        scratch.wavetank(&format!("profile probes.ll {BANKS} {options}")).refused(&[cause]);
    }
}

#[test]
fn a_trace_has_each_wave_with_its_stalls_inside_it() {
    let scratch = scratch();
    scratch
        .wavetank(&format!("profile probes.ll {BANKS} -d mi210+topology.compute_units_per_die=2 --trace trace.json"))
        .success();
    let trace: Value = serde_json::from_slice(&fs::read(scratch.path("trace.json")).unwrap()).unwrap();
    let events = trace["traceEvents"].as_array().unwrap();
    let count = |key: &str, value: &str| events.iter().filter(|event| event[key] == value).count();
    assert_eq!([count("cat", "wave"), count("name", "process_name")], [64, 2]);
    assert!(count("cat", "stall") >= 64);

    // The ends of the latest wave and stall of each thread.
    let mut ends = HashMap::<_, [f64; 2]>::new();
    for slice in events.iter().filter(|event| event["ph"] == "X") {
        let [start, length] = ["ts", "dur"].map(|key| (number(&slice[key]) * 1e3).round());
        let [wave, stall] = ends.entry(slice["tid"].as_u64()).or_default();
        if slice["cat"] == "wave" {
            assert!(start >= *wave, "{slice}");
            *wave = start + length;
        } else {
            assert!(start >= *stall && start + length <= *wave, "{slice}");
            *stall = start + length;
        }
    }
}

/// Opens `page` in headless Chromium, and returns what the JavaScript `expression` makes of its `page` document.
fn in_browser(scratch: &Scratch, page: &str, expression: &str) -> Value {
    let script = format!(
        "const page = frames[0].document; document.body.textContent = encodeURIComponent(JSON.stringify({expression}))"
    );
    let harness = format!(
        "<body><script>function look() {{ {script} }}</script><iframe width=1280 src='{page}' onload='look()'></iframe>"
    );
    let harness = scratch.write("harness.html", harness);
    let mut browser = Command::new("chromium-headless-shell");
    browser.args((harness.metadata().unwrap().uid() == 0).then_some("--no-sandbox"));
    browser.arg(format!("--user-data-dir={}", scratch.path("browser").display()));
    let dom = Run::of(browser.args(["--allow-file-access-from-files", "--dump-dom"]).arg(&harness)).success().stdout;
    let mut pieces = dom.split_once("<body>").unwrap().1.split('<').next().unwrap().split('%');
    let mut text = pieces.next().unwrap().as_bytes().to_vec();
    pieces.for_each(|piece| {
        text.extend([u8::from_str_radix(&piece[..2], 16).unwrap()].into_iter().chain(piece[2..].bytes()))
    });
    serde_json::from_slice(&text).unwrap_or_else(|cause| panic!("{cause}: {dom}"))
}

#[test]
fn a_browser_shows_the_page_and_markup_stays_text() {
    let (scratch, source) = (Scratch::new(), fs::read_to_string(kernel("timed/probes.cl")).unwrap());
    scratch.write("<i>a&b.cl", format!("\u{feff}{}", source.replace('\n', "\r\n")));
    scratch.write("<u>.toml", "extends = 'mi300x'\nlds.banks = 64\ntiming.calibration = '<img src=x>'");
    scratch.wavetank(&format!("profile '<i>a&b.cl' {BANKS} -d 'mi300x,<u>.toml' --html page.html")).success();

    let line = line_with("words[l * stride]");
    let seen = in_browser(&scratch, "page.html", &format!("(all => ({{
        title: page.title,
        foreign: all('script, img, i, u, #x, link, [src], [href]:not([href^=\"#\"])').length,
        devices: all('h2').map(e => e.textContent),
        file: page.querySelector('.file').textContent,
        line: page.querySelector('[data-line=\"{line}\"] .text').textContent,
        levels: all('#device-0 [data-level]').map(e => e.dataset.level),
        broken_links: all('a').filter(e => !page.getElementById(e.hash.slice(1))).length,
        stacks: all('figure').map(e => new Set([...e.querySelectorAll('.word rect')].map(r => r.getBoundingClientRect().top)).size),
        squares: all('#device-0 .word').filter(e => e.getBoundingClientRect().width > 10).length,
        overflows: page.documentElement.scrollWidth > page.documentElement.clientWidth,
    }}))(selector => [...page.querySelectorAll(selector)])"));
    let expected = serde_json::json!({
        "title": "banks - wavetank profile",
        "foreign": 0,
        "devices": ["mi300x", "<u>"],
        "file": "<i>a&b.cl",
        "line": source.lines().nth(line - 1),
        "levels": ["l1", "l2", "last level", "memory"],
        "broken_links": 0,
        "stacks": [8, 8, 8],
        "squares": 64,
        "overflows": false,
    });
    assert_eq!(seen, expected);
}
