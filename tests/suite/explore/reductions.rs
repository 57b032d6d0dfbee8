//! Seeded random tests: the reduced search against the plain one, and both against the language.

use fastrand::Rng;
use wavetank::explore::{Exploration, Platform, Search};
use wavetank_litmus::families::{Coarse, Features};
use wavetank_litmus::{State, Test};

use super::{DEVICES, explore, parse, platform, source, with_trial};
use crate::support::Scratch;

/// The plain search gives up here, in which case its outcomes need only be among the others.
const PLAIN: Search = Search { reduce_moves: false, reduce_placements: false, max_states: 20_000 };

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

/// Each write has a value of its own. A thread reads into `a` and then `b`.
fn random_test(rng: &mut Rng, lengths: &[usize], variables: &[&str], features: Features) -> Test {
    let (lds, coarse) = (features.lds, features.coarse == Coarse::Everything && rng.bool());
    let (together, mut written) = (rng.u8(..3) == 0, 0);
    let mut thread = |length| {
        let place =
            if together { "wg 0" } else { pick(rng, &["wg 0", "wg 1", "wg 1", "wg 2", "wg 3", "wg 4", "dev 1"]) };
        let mut registers = ["a", "b"].into_iter().cycle();
        let statement = |_| {
            let name = if lds && together && rng.u8(..3) == 0 { "l" } else { pick(rng, variables) };
            let (scope, guard) =
                (pick(rng, &["@wg", "@wg", "@dev", "@dev", "@sys"]), pick(rng, &["", "", "", "", "if (a) "]));
            written += 1;
            guard.to_owned()
                + &match rng.u8(..12) {
                    0..2 => format!("{} = *({name});", registers.next().unwrap()),
                    2..4 => format!("*({name}) = {written};"),
                    4..7 => format!(
                        "{} = ld({name}, {}, {scope});",
                        registers.next().unwrap(),
                        pick(rng, &["#rlx", "#acq", "#sc"])
                    ),
                    7..9 => format!("st({name}, {written}, {}, {scope});", pick(rng, &["#rlx", "#rel", "#sc"])),
                    9 => format!(
                        "{}swap({name}, {written}, {}, {scope});",
                        pick(rng, &["", "b = "]),
                        pick(rng, &["#rlx", "#acq", "#rel"])
                    ),
                    10 => format!("fence({}, {scope});", pick(rng, &["#acq", "#rel", "#sc"])),
                    _ => format!("barrier({});", pick(rng, &["0", "GLOBAL"])),
                }
        };
        (place, (0..length).map(statement).collect::<String>())
    };
    let threads: Vec<_> = lengths.iter().map(|&length| thread(length)).collect();
    let registers: String = (0..lengths.len()).map(|thread| format!("{thread}:a; {thread}:b; ")).collect();
    let text = source(&threads, &format!("locations [{registers} x; y; pair[0]; pair[1]; l]"));
    parse(&if coarse { text.replace("global int* x", "coarse_grained global int* x") } else { text })
}

fn finals(found: &Exploration) -> Vec<&State> {
    found.finals().collect()
}

/// `WAVETANK_TEST_SEEDS` makes a longer sweep.
fn seeds(usually: u64) -> u64 {
    std::env::var("WAVETANK_TEST_SEEDS").map_or(usually, |seeds| seeds.parse().unwrap())
}

/// The usual devices, and two that make none of the model's assumptions.
fn with_doubts() -> Vec<Platform> {
    let scratch = Scratch::new();
    let doubted =
        ["cumulative_wait", "cumulative_writeback", "domain_order", "skipping_drops_copy", "writeback_waits_for_lds"];
    let doubts = doubted.map(|key| format!("{key} = false\n")).concat();
    let doubting = [("mi300x", ""), ("rx6900xt", "stale_l2 = false")].map(|(base, more)| {
        let config = scratch.write("doubts.toml", format!("extends = \"{base}\"\n[assumptions]\n{doubts}{more}"));
        platform(config.to_str().unwrap())
    });
    DEVICES.into_iter().map(platform).chain(doubting).collect()
}

fn compare(plain: Search, lengths: &[usize], variables: &[&str], count: u64) {
    let (platforms, count) = (with_doubts(), seeds(count));
    let (mut compared, mut with_choices) = (0, 0);
    for seed in 0..count {
        let platform = &platforms[seed as usize % platforms.len()];
        let test = random_test(&mut Rng::with_seed(seed), lengths, variables, platform.features());
        let (plain, reduced) = (explore(&test, platform, plain), explore(&test, platform, Search::default()));
        let context = format!("seed {seed} on {}:\n{test}", platform.device.name());
        assert!(
            reduced.cut_short.is_none() && plain.endings.keys().all(|ending| reduced.endings.contains_key(ending)),
            "{context}"
        );
        if plain.cut_short.is_none() {
            assert_eq!(finals(&reduced), finals(&plain), "{context}");
            compared += 1;
            with_choices += u64::from(reduced.endings.len() > 1);
        }
    }
    println!("{compared} of {count} compared, {with_choices} with several outcomes");
    assert!(compared > count * 2 / 3 && with_choices > count / 4, "{compared} compared, {with_choices} with choices");
}

#[test]
fn two_threads_on_two_variables_reach_what_the_plain_search_does() {
    compare(PLAIN, &[2, 2], &["x", "y"], 60);
}

#[test]
fn longer_threads_on_one_variable_do() {
    compare(PLAIN, &[3, 3], &["x"], 60);
}

#[test]
fn three_threads_do() {
    compare(Search { reduce_placements: true, ..PLAIN }, &[1, 1, 2], &["x"], 45);
}

#[test]
fn the_weakest_placements_reach_what_all_placements_do() {
    compare(Search { reduce_moves: true, ..PLAIN }, &[1, 3, 3], &["x", "y"], 150);
}

#[test]
fn a_race_free_test_reaches_only_what_the_language_allows_and_each_state_has_its_trace() {
    let (platforms, mut race_free) = (DEVICES.map(platform), 0);
    for seed in 0..seeds(390) {
        let (platform, rng) = (&platforms[seed as usize % platforms.len()], &mut Rng::with_seed(seed));
        let test = random_test(
            rng,
            &[3, 3, 2][..2 + seed as usize % 2],
            &["x", "y", "x", "y", "pair + 1"],
            platform.features(),
        );
        let allowed = test.allowed();
        race_free += u64::from(allowed.race.is_none());
        with_trial(&test, platform, |trial| {
            let (found, context) =
                (trial.explore(Search::default()).unwrap(), format!("{}:\n{test}", platform.device.name()));
            assert!(found.cut_short.is_none() && found.mishaps().next().is_none(), "{context}");
            assert!(allowed.race.is_some() || found.finals().all(|state| allowed.states.contains(state)), "{context}");

            let (ending, witness) = found.endings.iter().nth(rng.usize(..found.endings.len())).unwrap();
            let (trace, state) = (trial.trace(ending, witness).unwrap(), ending.text(&test));
            let Some(memory) = trace.stores.iter().position(|store| store == "memory") else { return };
            for held in trace.steps.last().unwrap().held[memory].split(' ') {
                let bare = |text: &str| text.replace(['[', ']'], "");
                assert!(bare(&state).contains(&bare(&format!(" {held};"))), "{held} is not in {state}\n{context}");
            }
        });
    }
    assert!(race_free > seeds(390) / 10, "{race_free}");
}
