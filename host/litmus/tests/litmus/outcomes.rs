//! Whole outcome sets and race verdicts of classic shapes.

use wavetank_litmus::{CutShort, Site, Test};

use crate::{TOUR, parse, test};

/// Each allowed state as its digits, then `race` if the test races.
fn verdict(test: &Test) -> String {
    let allowed = test.allowed();
    assert_eq!((allowed.cut_short, allowed.out_of_bounds), (None, None));
    let states = allowed.states.iter().map(|state| state.iter().map(i32::to_string).collect::<String>());
    states.chain(allowed.race.map(|_| "race".to_owned())).collect::<Vec<_>>().join(" ")
}

/// The verdict of two threads in different workgroups.
fn apart(first: &str, second: &str, observed: &str) -> String {
    verdict(&test(&[("wg 0", first), ("wg 1", second)], &format!("locations [{observed}]")))
}

/// Whether plain `data` gets from a writer to a reader that runs `acquire`, which sets `a`.
fn publishes(places: [&str; 2], data: &str, release: &str, acquire: &str) -> bool {
    let (writer, reader) = (format!("*{data} = 1; {release}"), format!("{acquire} if (a) b = *{data};"));
    match &*verdict(&test(&[(places[0], &writer), (places[1], &reader)], "locations [1:a; 1:b]")) {
        "00 11" => true,
        "00 10 11 race" | "00 11 race" => false,
        other => panic!("{other}"),
    }
}

const SIBLINGS: [&str; 2] = ["wg 0", "wg 0"];
const WORKGROUPS: [&str; 2] = ["wg 0", "wg 1"];

#[test]
fn message_passing_needs_both_a_release_and_an_acquire() {
    let run = |release: &str, acquire: &str| {
        let (writer, reader) = (format!("st(x, 1, #rlx); st(f, 1, {release});"), format!("a = ld(f, {acquire});"));
        apart(&writer, &(reader + "b = ld(x, #rlx);"), "1:a; 1:b")
    };
    assert_eq!(run("#rel", "#acq"), "00 01 11");
    assert_eq!(run("#rlx", "#acq"), "00 01 10 11");
    assert_eq!(run("#rel", "#rlx"), "00 01 10 11");
}

#[test]
fn each_scope_must_include_the_other_thread() {
    let run = |places, release: &str, acquire: &str| {
        publishes(places, "x", &format!("st(f, 1, #rel, {release});"), &format!("a = ld(f, #acq, {acquire});"))
    };
    assert!(run(SIBLINGS, "@wg", "@all") && run(WORKGROUPS, "@dev", "@all") && run(["dev 0", "dev 1"], "@all", "@all"));
    assert!(!run(WORKGROUPS, "@wg", "@dev") && !run(WORKGROUPS, "@dev", "@wg"));
    assert!(!run(["dev 0", "dev 1"], "@all", "@dev"));
    let cluster = r#"syncscope("cluster")"#;
    assert!(run(["wg 0, cl 0", "wg 1, cl 0"], cluster, cluster) && !run(WORKGROUPS, cluster, cluster));
    let wave = "memory_scope_sub_group";
    assert!(run(["sg 0", "sg 0"], wave, wave) && !run(["sg 0", "sg 1"], wave, wave) && !run(SIBLINGS, wave, wave));
}

#[test]
fn one_as_scopes_order_only_the_flags_space() {
    assert!(publishes(SIBLINGS, "l", "st(m, 1, #rel);", "a = ld(m, #acq);"));
    assert!(!publishes(SIBLINGS, "x", "st(m, 1, #rel);", "a = ld(m, #acq);"));
    assert!(!publishes(SIBLINGS, "l", "st(f, 1, #sc);", "a = ld(f, #acq);"));
    assert!(publishes(SIBLINGS, "l", "st(f, 1, #sc);", "a = ld(f, #sc);"));
}

#[test]
fn fences_order_the_spaces_that_they_are_tagged_with() {
    let run = |data, release: &str, acquire: &str| {
        let release = format!("fence({release}, #rel, @wg); st(f, 1, #rlx);");
        publishes(SIBLINGS, data, &release, &format!("a = ld(f, #rlx); fence({acquire}, #acq, @wg);"))
    };
    assert!(run("x", "GLOBAL", "GLOBAL") && run("l", "LOCAL", "GLOBAL | LOCAL"));
    assert!(!run("x", "LOCAL", "GLOBAL") && !run("l", "GLOBAL", "GLOBAL | LOCAL") && !run("l", "LOCAL", "GLOBAL"));
    assert!(!run("l", "LOCAL", "LOCAL"), "the acquire does not wait for a global flag");
    assert!(!publishes(WORKGROUPS, "x", "fence(GLOBAL, #rel, @wg); st(f, 1, #rlx);", "a = ld(f, #acq);"));
}

#[test]
fn barriers_order_only_through_their_fences() {
    let run = |data: &str, barrier: &str| {
        let (writer, reader) = (format!("*{data} = 1; {barrier}"), format!("{barrier} a = *{data};"));
        verdict(&test(&[("wg 0", &writer), ("wg 0", &reader)], "locations [1:a]"))
    };
    let one_as = r#"fence(0, #sc, syncscope("workgroup-one-as"));"#;
    let one_as = format!("{one_as} barrier(0); {one_as}");
    for (data, barrier) in [("x", "barrier(GLOBAL);"), ("l", "barrier(LOCAL);"), ("x", &one_as)] {
        assert_eq!(run(data, barrier), "1");
    }
    for (data, barrier) in [("x", "barrier(LOCAL);"), ("l", "barrier(GLOBAL);"), ("x", "barrier(0);"), ("l", &one_as)] {
        assert_eq!(run(data, barrier), "0 1 race");
    }
    assert_eq!(apart("*x = 1; barrier(GLOBAL);", "barrier(GLOBAL); a = *x;", "1:a"), "0 1 race");
}

#[test]
fn a_spinning_thread_holds_its_siblings_at_a_barrier() {
    let threads = [
        ("wg 1", "*x = 1; st(f, 1, #rel);"),
        ("wg 0", "while (!ld(f, #acq)); barrier(GLOBAL);"),
        ("wg 0", "barrier(GLOBAL); a = *x;"),
    ];
    assert_eq!(verdict(&test(&threads, "locations [2:a]")), "1");
}

#[test]
fn many_barriers_do_not_multiply_the_search() {
    let mut threads = [("wg 0", "barrier(GLOBAL); barrier(GLOBAL); barrier(GLOBAL); a = *x;"); 12];
    threads[0].1 = "*x = 1; barrier(GLOBAL);";
    threads[2..].fill(("wg 0", "barrier(0); barrier(0); barrier(0);"));
    assert_eq!(verdict(&test(&threads, "locations [1:a]")), "1");
}

#[test]
fn store_buffering_needs_seq_cst_at_an_inclusive_scope() {
    let run = |store: &str, between: &str, load: &str| {
        let thread = |ours, theirs| format!("st({ours}, 1, {store}); {between} a = ld({theirs}, {load});");
        apart(&thread("x", "y"), &thread("y", "x"), "0:a; 1:a")
    };
    assert_eq!(run("#sc", "", "#sc"), "01 10 11");
    assert_eq!(run("#rlx", "fence(GLOBAL, #sc, @dev);", "#rlx"), "01 10 11");
    assert_eq!(run("#rel", "", "#acq"), "00 01 10 11");
    assert_eq!(run("#rlx", "fence(GLOBAL, #sc, @wg);", "#rlx"), "00 01 10 11");
    assert_eq!(run("#rlx", "fence(LOCAL, #sc, @dev);", "#rlx"), "00 01 10 11");
}

#[test]
fn loads_may_be_buffered_but_no_value_comes_from_thin_air() {
    let run = |store: &str| {
        let thread = |ours, theirs| format!("a = ld({ours}, #rlx); {}", store.replace('?', theirs));
        apart(&thread("x", "y"), &thread("y", "x"), "0:a; 1:a")
    };
    assert_eq!(run("st(?, 1, #rlx);"), "00 01 10 11");
    assert_eq!(run("if (a) b = 1; st(?, 1, #rlx);"), "00 01 10 11");
    assert_eq!(run("st(?, a, #rlx);"), "00");
    assert_eq!(run("if (a) st(?, 1, #rlx);"), "00");
    assert_eq!(run("b = 1; if (!a) b = 0; st(?, b, #rlx);"), "00");
}

#[test]
fn one_location_is_coherent() {
    let reads = "a = ld(x, #rlx); b = ld(x, #rlx);";
    assert_eq!(apart("st(x, 1, #rlx); st(x, 2, #rlx);", reads, "1:a; 1:b"), "00 01 02 11 12 22");
    assert_eq!(apart("a = add(x, 1, #rlx);", "a = add(x, 2, #rlx);", "0:a; 1:a; x"), "013 203");
}

#[test]
fn two_plus_two_writes_and_iriw_need_seq_cst() {
    let writes = |order: &str| {
        let thread = |first, second| format!("st({first}, 1, {order}); st({second}, 2, {order});");
        apart(&thread("x", "y"), &thread("y", "x"), "x; y")
    };
    assert_eq!((&*writes("#sc"), &*writes("#rel")), ("12 21 22", "11 12 21 22"));

    let iriw = |order: &str| {
        let reader = |first, second| format!("a = ld({first}, {order}); b = ld({second}, {order});");
        let threads = ["st(x, 1, #sc);", "st(y, 1, #sc);", &reader("x", "y"), &reader("y", "x")];
        verdict(&test(&threads.map(|code| ("wg 0", code)), "locations [2:a; 2:b; 3:a; 3:b]"))
    };
    let all = (0..16).map(|state| format!("{state:04b}")).collect::<Vec<_>>().join(" ");
    assert_eq!((iriw("#acq"), iriw("#sc")), (all.clone(), all.replace("1010 ", "")));
}

#[test]
fn happens_before_is_transitive_across_scopes() {
    let threads = [
        ("wg 0", "*x = 1; st(y, 1, #rel, @wg);"),
        ("wg 0", "if (ld(y, #acq, @wg)) st(f, 1, #rel);"),
        ("wg 1", "if (a = ld(f, #acq)) b = *x;"),
    ];
    assert_eq!(verdict(&test(&threads, "locations [2:a; 2:b]")), "00 11");
}

#[test]
fn only_read_modify_writes_continue_a_release_sequence() {
    let run =
        |next: &str| apart(&format!("*x = 1; st(f, 1, #rel); {next}"), "if (ld(f, #acq) == 2) a = *x + 1;", "1:a");
    assert_eq!(run("add(f, 1, #rlx);"), "0 2");
    assert_eq!(run("st(f, 2, #rlx);"), "0 1 2 race");
}

#[test]
fn a_failed_compare_exchange_has_its_failure_order() {
    let acquire = |failure| format!("a = 0; atomic_compare_exchange_strong_explicit(f, &a, 0, #acq, {failure});");
    assert!(publishes(WORKGROUPS, "x", "st(f, 1, #rel);", &acquire("#acq")));
    assert!(!publishes(WORKGROUPS, "x", "st(f, 1, #rel);", &acquire("#rlx")));
}

#[test]
fn spinning_locks_are_explored_in_full() {
    let section = |order| format!("while (atomic_exchange_explicit(f, 1, {order})); *x += 1; st(f, 0, #rel);");
    assert_eq!(apart(&section("#acq"), &section("#acq"), "x"), "2");
    assert_eq!(apart(&section("#rlx"), &section("#acq"), "x"), "1 2 race");
    let ticket = "t = add(y, 1, #rlx); while (ld(f, #acq) != t); *x += 1; st(f, t + 1, #rel);";
    assert_eq!(verdict(&test(&[("wg 0", ticket), ("wg 1", ticket), ("wg 2", ticket)], "locations [x]")), "3");
    let increment = "e = 0; while (!atomic_compare_exchange_weak(x, &e, e + 1));";
    assert_eq!(verdict(&test(&[("wg 0", increment); 3], "locations [x]")), "3");
}

#[test]
fn a_search_that_is_cut_short_says_so() {
    let counting =
        test(&[("wg 0", "st(f, 1, #rlx);"), ("wg 1", "n = 0; while (!ld(f, #rlx)) n++;")], "locations [1:n]");
    let allowed = counting.allowed();
    assert_eq!((allowed.cut_short, allowed.states.len()), (Some(CutShort::Loop { thread: 1, rounds: 8 }), 8));
    assert_eq!(test(&[("wg 0", "while (1) *x = 1;")], "").allowed().cut_short, Some(CutShort::TooLarge));
    assert_eq!(verdict(&test(&[("wg 0", "while (1);")], "")), "");
}

#[test]
fn races_and_stray_indices_are_located() {
    let allowed = test(&[("wg 0", "*y = 1;"), ("wg 0", "\na = x[*y];")], "").allowed();
    let race = allowed.race.unwrap();
    assert_eq!((race.variable, race.sites), (1, [Site { thread: 0, line: 3 }, Site { thread: 1, line: 5 }]));
    assert_eq!(allowed.out_of_bounds, Some(Site { thread: 1, line: 5 }));
}

#[test]
fn reports_read_like_herd7s() {
    let report = |test: Test| {
        let allowed = test.allowed();
        test.outcome(&allowed.states, allowed.race.is_some()).to_string()
    };
    assert_eq!(
        report(test(&[("wg 0", "*x = 1;"), ("wg 1", "a = *x;")], r"~exists (x=1 /\ 1:a=1 \/ 0:y=0)")),
        "Test test Forbidden\nStates 2\n0:y=y; 1:a=0; [x]=1;\n0:y=y; 1:a=1; [x]=1;\nNo\nWitnesses\n\
         Positive: 1 Negative: 1\nFlag data-race\nCondition ~exists ([x]=1 /\\ 1:a=1 \\/ 0:y=0)\n\
         Observation test Sometimes 1 1\n"
    );
    assert_eq!(
        report(parse(TOUR)),
        "Test tour Required\nStates 1\n\
         0:tries=2; 1:sum=-112; 2:old=-1; 2:seen=9; 2:swapped=1; [count]=3; slots[2]=4; [tile]=15;\n\
         Ok\nWitnesses\nPositive: 1 Negative: 0\n\
         Condition forall (0:tries=2 /\\ (1:sum=-112 \\/ false) /\\ not ([tile]=0))\nObservation tour Always 1 0\n"
    );
}

#[test]
fn a_filter_hides_states_and_their_races() {
    let threads = [("wg 0", "*x = 1; st(f, 1, #rel);"), ("wg 1", "a = ld(f, #acq); b = *x;")];
    let filtered = test(&threads, "filter (1:a=1) exists (1:b=0)");
    let allowed = filtered.allowed();
    let outcome = filtered.outcome(&allowed.states, false);
    assert_eq!((allowed.race, outcome.reachable(), outcome.states), (None, false, vec![("1:b=1;".to_owned(), false)]));
}
