//! The built-in examples.

use std::fs;

use serde_json::Value;
use wavetank::examples::EXAMPLES;

use crate::support::{Run, Scratch, repository};

/// What a run found, changed and printed.
fn behaviour(run: &Run) -> (Option<i32>, [Value; 3]) {
    let mut report = run.json();
    (run.status, ["findings", "changed", "printed"].map(|key| report[key].take()))
}

#[test]
fn each_example_runs_with_no_tools_and_does_what_its_source_does() {
    for example in EXAMPLES {
        let (scratch, name) = (Scratch::new(), example.name);
        let built_in = Run::of(scratch.command(&format!("example {name} --threads 1 --json")).env_clear());
        assert_eq!(built_in.status, Some(example.summary().starts_with("A fault").into()), "{built_in:?}");
        scratch.wavetank(&format!("example {name} --write")).success();
        let compiled = scratch.wavetank(&format!("run {name}.toml --threads 1 --json"));
        assert_eq!(behaviour(&built_in), behaviour(&compiled), "run examples/update");
    }
    let folders = fs::read_dir(repository("examples")).unwrap().map(|entry| entry.unwrap().path());
    let launches = folders.filter(|folder| folder.join(folder.file_name().unwrap()).with_extension("ll").exists());
    assert_eq!(launches.count(), EXAMPLES.len());
}

#[test]
fn the_examples_give_the_right_answers_on_both_wave_sizes() {
    let squares = "u32[10] = 100, 200, 0, 0, 200, 100, 200, 0, 0, 200\n";
    let sum = format!("= {}\n", (0..65536_u32).sum::<u32>());
    let scratch = Scratch::new();
    for (name, ending) in [("reduce", sum.as_str()), ("histogram", squares), ("list", "= 10.5, 30.5, 60.5, 60.5\n")] {
        scratch.wavetank(&format!("example {name} --write")).success();
        for line in [format!("example {name} -d rx7900xtx"), format!("run {name}.toml -d rx7900xtx")] {
            let shown = scratch.wavetank(&line).success().stdout;
            assert!(shown.ends_with(ending), "{line}: {shown}");
        }
    }
}

#[test]
fn writing_an_example_replaces_no_edited_file() {
    let scratch = Scratch::new();
    let edited = scratch.write("mine/saxpy.toml", "edited");
    scratch.wavetank("example saxpy --write mine").refused(&["saxpy.toml exists"]);
    assert_eq!(
        (fs::read_to_string(edited).unwrap().as_str(), scratch.path("mine/saxpy.cl").exists()),
        ("edited", false)
    );
    scratch.wavetank("example saxyp").refused(&["did you mean `saxpy`?"]);
}
