//! The commands that the README and the tutorial show, and the example of the library.

#[path = "../../examples/library/check.rs"]
mod library;

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::support::{Run, Scratch, command, repository};

/// Runs each command of the `console` blocks of `page` in `folder`. It must print the lines that follow it there, in
/// that order, and may print more.
fn follow(page: &str, folder: &Path) {
    let text = fs::read_to_string(repository(page)).unwrap();
    let blocks = text.split("```console\n$ ").skip(1).filter_map(|rest| rest.split("```").next());
    let steps: Vec<_> = blocks.flat_map(|block| block.split("\n$ ")).map(str::lines).collect();
    assert!(!steps.is_empty());
    for mut lines in steps {
        let line = lines.next().unwrap().replace("cargo run --release --", "wavetank");
        let words = shlex::split(&line).unwrap();
        let mut program = if words[0] == "wavetank" { command() } else { Command::new(&words[0]) };
        let run = Run::of(program.args(&words[1..]).current_dir(folder));
        let printed = run.stderr + &run.stdout;
        let rest = lines.try_fold(printed.as_str(), |rest, shown| Some(rest.split_once(shown)?.1));
        assert!(matches!(run.status, Some(0 | 1)) && rest.is_some(), "{line}:\n{printed}");
    }
}

#[test]
fn the_readme() {
    follow("README.md", &repository(""));
}

#[test]
fn the_tutorial() {
    let scratch = Scratch::new();
    follow("docs/tutorial.md", &scratch.path(""));
}

#[test]
fn links_lead_to_files() {
    let pages = fs::read_dir(repository("docs")).unwrap().map(|entry| entry.unwrap().path());
    for page in pages.chain([repository("README.md")]) {
        let text = fs::read_to_string(&page).unwrap();
        let prose: String = text.split('`').step_by(2).collect();
        let targets = prose.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.is_empty() && !target.contains("://")) {
            assert!(page.with_file_name(target).exists(), "{} links to {target}", page.display());
        }
    }
}
