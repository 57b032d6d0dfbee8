//! Whole sets of outcomes, worked out from each generation's documents, so that a model that is too strong fails too.

use wavetank::explore::{Ending, Search};

use super::{DEVICES, explore, parse, platform, source};

/// Every ending on `device`: the digits of each final state, or the kind of a mishap.
#[track_caller]
fn endings(device: &str, threads: &[(&str, &str)], observed: &str) -> String {
    let found =
        explore(&parse(&source(threads, &format!("locations [{observed}]"))), &platform(device), Search::default());
    assert_eq!(found.cut_short, None);
    let word = |ending: &Ending| {
        ending.state().map_or(ending.kind().to_owned(), |state| state.iter().map(i32::to_string).collect())
    };
    found.endings.keys().map(word).collect::<Vec<_>>().join(" ")
}

/// Asserts that the devices which are `weak` have one set of endings, and all others another.
#[track_caller]
fn holds(threads: &[(&str, &str)], observed: &str, usually: &str, weak: &[&str], on_those: &str) {
    let uses_lds = threads.iter().any(|(_, code)| code.contains("*l") || code.contains("(l,"));
    for device in DEVICES.into_iter().filter(|device| !(uses_lds && device.ends_with("tgsplit"))) {
        assert_eq!(
            endings(device, threads, observed),
            if weak.contains(&device) { on_those } else { usually },
            "{device}"
        );
    }
}

#[track_caller]
fn everywhere(threads: &[(&str, &str)], observed: &str, expected: &str) {
    holds(threads, observed, expected, &[], "");
}

const ALL_FOUR: &str = "00 01 10 11";
const PUBLISH: &str = "*x = 1; st(y, 1, #rel, @dev);";
const CONSUME: &str = "a = ld(y, #acq, @dev); b = *x;";
/// Where a workgroup's waves do not share one queue and one first-level cache.
const SPREAD: [&str; 6] = ["mi210+tgsplit", "mi300x+tgsplit", "rx6900xt", "rx7900xtx", "rx9070xt", "gfx1250"];

#[test]
fn message_passing_needs_both_halves() {
    everywhere(&[("wg 0", PUBLISH), ("wg 1", CONSUME)], "1:a; 1:b", "00 01 11");
    everywhere(&[("wg 0", "*x = 1; st(y, 1, #rlx, @dev);"), ("wg 1", CONSUME)], "1:a; 1:b", ALL_FOUR);
    everywhere(&[("wg 0", PUBLISH), ("wg 1", "a = ld(y, #rlx, @dev); if (a) b = *x;")], "1:a; 1:b", "00 10 11");
}

#[test]
fn a_wait_with_no_write_back_fails_only_with_several_l2s() {
    let writer = "*x = 1; fence(#acq, @dev); st(y, 1, #rlx, @dev);";
    holds(
        &[("wg 0", writer), ("wg 1", CONSUME)],
        "1:a; 1:b",
        "00 01 11",
        &["mi300x", "mi300x+tgsplit", "gfx1250"],
        ALL_FOUR,
    );
}

#[test]
fn workgroup_scope_reaches_siblings_and_no_further() {
    let (writer, reader) = ("*x = 1; st(y, 1, #rel, @wg);", "a = ld(y, #acq, @wg); b = *x;");
    everywhere(&[("wg 0", writer), ("wg 0", reader)], "1:a; 1:b", "00 01 11");
    // With tgsplit, or in WGP mode over one GL1-less L2, workgroup scope already does all that the agent's does.
    let lucky = ["mi210+tgsplit", "rx9070xt"];
    holds(&[("wg 0", writer), ("wg 1", reader)], "1:a; 1:b", ALL_FOUR, &lucky, "00 01 11");
}

#[test]
fn siblings_behind_one_queue_need_no_fence() {
    let threads = [("wg 0", "*x = 1; *y = 1;"), ("wg 0", "a = *y; b = *x;")];
    holds(&threads, "1:a; 1:b", "00 01 11", &SPREAD, ALL_FOUR);
}

#[test]
fn store_buffering_needs_seq_cst() {
    let with = |store, load| {
        [
            format!("st(x, 1, {store}, @dev); a = ld(y, {load}, @dev);"),
            format!("st(y, 1, {store}, @dev); a = ld(x, {load}, @dev);"),
        ]
    };
    for (store, load, expected) in [("#sc", "#sc", "01 10 11"), ("#rel", "#acq", ALL_FOUR)] {
        let [first, second] = with(store, load);
        everywhere(&[("wg 0", &first), ("wg 1", &second)], "0:a; 1:a", expected);
    }
}

#[test]
fn a_load_does_not_block_until_its_value_is_used() {
    let first = "a = ld(x, #rlx, @dev); st(y, 1, #rlx, @dev);";
    everywhere(&[("wg 0", first), ("wg 1", "a = ld(y, #rlx, @dev); st(x, 1, #rlx, @dev);")], "0:a; 1:a", ALL_FOUR);
    let guarded =
        ["a = ld(x, #rlx, @dev); if (a < 2) st(y, 1, #rlx, @dev);", "a = ld(y, #acq, @dev); st(x, 1, #rlx, @dev);"];
    everywhere(&[("wg 0", guarded[0]), ("wg 1", guarded[1])], "0:a; 1:a", "00 01 10");
}

#[test]
fn reads_of_one_word_never_go_back() {
    for reader in ["a = *x; b = *x;", "a = ld(x, #rlx, @dev); b = *x;"] {
        everywhere(&[("wg 0", "*x = 1; *x = 2;"), ("wg 1", reader)], "1:a; 1:b", "00 01 02 11 12 22");
    }
}

#[test]
fn two_writes_each_can_cross_unless_they_are_released() {
    let with = |order| {
        ["x, 1, #rlx, @dev); st(y", "y, 1, #rlx, @dev); st(x"].map(|code| format!("st({code}, 2, {order}, @dev);"))
    };
    for (order, expected) in [("#rlx", "11 12 21 22"), ("#rel", "12 21 22")] {
        let [first, second] = with(order);
        everywhere(&[("wg 0", &first), ("wg 1", &second)], "x; y", expected);
    }
}

#[test]
fn a_counter_at_workgroup_scope_loses_a_count_only_between_l2s() {
    let count = "inc(x, 1, #rlx, @wg);";
    holds(&[("wg 0", count), ("wg 1", count)], "x", "2", &["gfx1250"], "1 2");
}

#[test]
fn independent_readers_agree_under_seq_cst() {
    let readers = ["a = ld(x, #sc, @dev); b = ld(y, #sc, @dev);", "a = ld(y, #sc, @dev); b = ld(x, #sc, @dev);"];
    let threads = [
        ("wg 0", "st(x, 1, #sc, @dev);"),
        ("wg 1", "st(y, 1, #sc, @dev);"),
        ("wg 2", readers[0]),
        ("wg 3", readers[1]),
    ];
    let all_but_one: Vec<_> = (0..16).filter(|&state| state != 0b1010).map(|state| format!("{state:04b}")).collect();
    everywhere(&threads, "2:a; 2:b; 3:a; 3:b", &all_but_one.join(" "));
}

#[test]
fn a_bare_barrier_orders_memory_only_where_it_drains_counters_or_waves_share_a_queue() {
    holds(&[("wg 0", "*x = 1; barrier(0);"), ("wg 0", "barrier(0); a = *x;")], "1:a", "1", &SPREAD, "0 1");
    for device in DEVICES.into_iter().filter(|device| !device.ends_with("tgsplit")) {
        let expected = if ["hd7970", "vega64"].contains(&device) { "1" } else { "0 1" };
        assert_eq!(
            endings(device, &[("wg 0", "*l = 1; barrier(0);"), ("wg 0", "barrier(0); a = *l;")], "1:a"),
            expected,
            "{device}"
        );
    }
    everywhere(&[("wg 0", "*l = 1; barrier(LOCAL);"), ("wg 0", "barrier(LOCAL); a = *l;")], "1:a; l", "11");
}

#[test]
fn devices_share_fine_grained_memory_but_not_their_first_level_caches() {
    let writer = ("dev 0", "*x = 1; st(y, 1, #rel, @sys);");
    everywhere(&[writer, ("dev 1", "a = ld(y, #acq, @sys); b = *x;")], "1:a; 1:b", "00 01 11");
    everywhere(&[writer, ("dev 1", "a = ld(y, #rlx, @sys); if (a) b = *x;")], "1:a; 1:b", "00 10 11");
}

#[test]
fn loops_end_or_are_said_not_to() {
    let setter = ("wg 0", "st(x, 1, #rlx, @dev);");
    everywhere(&[setter, ("wg 1", "while (!(a = ld(x, #rlx, @dev))) {}")], "1:a", "1");
    everywhere(&[setter, ("wg 1", "while (!(a = *x)) {}")], "1:a", "1 stale-spin");
    everywhere(&[setter, ("wg 1", "while ((a = ld(x, #rlx, @dev))) {}")], "1:a", "0 deadlock");
    everywhere(&[("wg 0", "while (1) {}")], "x", "deadlock");
    everywhere(&[("wg 0", "while (1) *x = 1;")], "x", "deadlock");
    let locked = "while (swap(y, 1, #acq, @dev)) {} *x += 1; st(y, 0, #rel, @dev);";
    everywhere(&[("wg 0", locked), ("wg 1", locked), ("wg 2", locked)], "x", "3");
}

#[test]
fn more_requests_than_the_first_pool_holds_can_be_in_flight() {
    let writer = format!("{} *y = 1;", "*x = 1; ".repeat(11) + "*x = 2;");
    assert_eq!(endings("mi210", &[("wg 0", &writer), ("wg 1", CONSUME)], "1:a; 1:b"), "00 01 02 10 11 12");
}

#[test]
fn an_index_can_be_computed_and_can_be_outside() {
    let reader = ("wg 1", "a = ld(y, #acq, @dev); b = pair[a];");
    everywhere(&[("wg 0", "pair[1] = 7; st(y, 1, #rel, @dev);"), reader], "1:a; 1:b", "00 17");
    everywhere(&[("wg 0", "st(y, 2, #rel, @dev);"), reader], "1:a; 1:b", "00 out-of-bounds");
}
