//! The detector against a naive happens-before reference, on seeded random programs.

mod machine;
mod program;

use wavetank_litmus::rules::races_in;

use program::Program;

#[test]
fn the_verdict_is_the_references_and_every_race_is_one_of_its_races() {
    let (mut racy, mut ordered) = (0, 0);
    for seed in 0..30_000 {
        let program = Program::random(seed);
        let (trace, evidence) = machine::inspect(&program, seed % 7);
        let (pcs, events): (Vec<u32>, Vec<_>) = trace.into_iter().unzip();
        let expected: Vec<_> = races_in(&events).into_iter().map(|(a, b)| [pcs[a], pcs[b]]).collect();
        let found: Vec<_> = evidence.races.iter().map(|race| race.accesses.map(|actor| actor.site)).collect();
        let context = || format!("seed {seed}: found {found:?}, expected {expected:?} of {pcs:?} in {events:#?}");
        assert!(
            found.is_empty() == expected.is_empty() && found.iter().all(|it| expected.contains(it)),
            "{}",
            context()
        );
        racy += usize::from(!found.is_empty());
        ordered += usize::from(found.is_empty());
    }
    // Every program has conflicting plain accesses, so each silent verdict rests on synchronisation.
    assert!(racy > 2000 && ordered > 2000, "{racy} racy, {ordered} ordered");
}
