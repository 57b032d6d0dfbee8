//! The audit's generated tests.

use std::collections::BTreeSet;

use wavetank_core::legalizer::Spaces;
use wavetank_litmus::families::{Coarse, Features, generate};

use crate::parse;

#[test]
fn every_mode_gets_hundreds_of_tests_that_it_can_run() {
    use Coarse::{Data, Everything, Nothing};
    for (lds, flat, clusters, coarse) in
        [(true, false, false, Nothing), (false, true, false, Data), (true, true, true, Everything)]
    {
        let cases = generate(Features { lds, flat, clusters, coarse });
        assert!(cases.len() >= 700, "{}", cases.len());
        assert_eq!(BTreeSet::from_iter(cases.iter().map(|case| &case.test.name)).len(), cases.len());
        assert_eq!(BTreeSet::from_iter(cases.iter().map(|case| case.family)).len(), 11);
        assert!(cases.is_sorted_by_key(|case| case.test.threads.len()));

        let tests = || cases.iter().map(|case| &case.test);
        assert_eq!(tests().flat_map(|test| &test.variables).any(|variable| variable.space == Spaces::LDS), lds);
        assert_eq!(tests().any(|test| test.to_string().contains("generic")), flat);
        assert_eq!(tests().any(|test| test.to_string().contains("cluster")), clusters);
        let is_coarse = |name| tests().flat_map(|test| &test.variables).any(|each| each.name == name && each.coarse);
        assert_eq!([is_coarse("x"), is_coarse("f")], [coarse != Nothing, coarse == Everything]);
        assert!(cases.iter().all(|case| !case.allowed.is_empty() && parse(&case.test.to_string()) == case.test));
    }
}

#[test]
fn the_shapes_that_known_bugs_need_are_there() {
    let cases = generate(Features { lds: true, flat: true, clusters: false, coarse: Coarse::Nothing });
    let allowed = |name: &str| {
        let case = cases.iter().find(|case| case.test.name == name)?;
        Some(
            case.allowed
                .iter()
                .map(|state| state.iter().map(i32::to_string).collect())
                .collect::<Vec<String>>()
                .join(" "),
        )
    };
    for (name, states) in [
        ("MP+access+agent+other-workgroup+global", "00 11"),
        ("MP+fence-tagged+workgroup+same-workgroup+global-data-lds-flag", "00 11"),
        ("MP+fence-tagged+workgroup+same-workgroup+lds-data-global-flag", "00 11"),
        ("MP-unguarded+access+system+other-device+global", "00 01 11"),
        ("SB+seq-cst+agent+other-workgroup+global", "01 10 11"),
        ("spin+relaxed+agent+other-workgroup+global", "1"),
        ("ISA2-release+access+agent+other-workgroup+global", "000 100 111"),
        ("ISA2-barrier-release+fence+agent+other-workgroup+global", "00 11"),
        ("ISA2-relay+fence-acq-rel+agent+other-workgroup+global-data-lds-flag", "000 100 111"),
    ] {
        assert_eq!(allowed(name).as_deref(), Some(states), "{name}");
    }
    assert_eq!(allowed("MP+access-one-as+workgroup+same-workgroup+lds-data-global-flag"), None, "it races");
}
