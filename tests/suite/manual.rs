//! The manual: the commands that it shows, its examples of the library, its options and its links.

#[path = "../../examples/library/check.rs"]
mod library_check;
#[path = "../../examples/library/run.rs"]
mod library_run;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{Run, Scratch, command, repository, wavetank};

/// Runs each command of the `console` blocks of `page` in `folder`. It must print the lines that follow it there, in
/// that order, and may print more.
fn follow(page: &str, folder: &Path) {
    let text = read(&repository(page));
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
fn the_profile_of_the_transpose() {
    let scratch = Scratch::new();
    scratch.wavetank("example transpose --write").success();
    follow("docs/profile.md", &scratch.path(""));
}

#[test]
fn the_pages_whose_commands_need_only_the_repository() {
    for page in ["docs/devices.md", "docs/legalizer.md", "docs/litmus.md", "docs/timing.md"] {
        follow(page, &repository(""));
    }
}

#[test]
fn the_library_page_shows_its_example() {
    let [page, example] = ["docs/library.md", "examples/library/run.rs"].map(|file| read(&repository(file)));
    assert!(page.contains(example.split_once("\n\n").unwrap().1));
}

fn read(file: &Path) -> String {
    fs::read_to_string(file).unwrap()
}

fn pages() -> impl Iterator<Item = PathBuf> {
    fs::read_dir(repository("docs")).unwrap().map(|entry| entry.unwrap().path()).chain([repository("README.md")])
}

#[test]
fn every_option_in_the_help_is_in_the_manual() {
    let manual: String = pages().map(|page| read(&page)).collect();
    let overview = wavetank(["--help"]).success().stdout;
    let commands = overview
        .lines()
        .skip_while(|&line| line != "Commands:")
        .skip(1)
        .map_while(|line| line.split_whitespace().next());
    for name in commands.filter(|&name| name != "help") {
        let help = wavetank([name, "--help"]).success().stdout;
        let words = help.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '-');
        for option in words.filter(|word| word.starts_with("--")) {
            assert!(manual.contains(option), "{name} {option}");
        }
    }
}

#[test]
fn links_lead_to_files_and_headings() {
    let anchor = |heading: &str| {
        heading.to_lowercase().replace(' ', "-").replace(|letter: char| !letter.is_alphanumeric() && letter != '-', "")
    };
    for page in pages() {
        let prose: String = read(&page).split('`').step_by(2).collect();
        let targets = prose.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for target in targets.filter(|target| !target.contains("://")) {
            let (file, section) = target.split_once('#').unwrap_or((target, ""));
            let file = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let is_heading =
                |line: &str| line.starts_with('#') && anchor(line.trim_start_matches(['#', ' '])) == section;
            assert!(
                file.exists() && (section.is_empty() || read(&file).lines().any(is_heading)),
                "{} links to {target}",
                page.display()
            );
        }
    }
}
