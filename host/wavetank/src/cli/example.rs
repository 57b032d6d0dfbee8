//! `wavetank example`: lists the built-in examples, runs one, or writes one out.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use serde_json::{Map, json};
use wavetank::Result;
use wavetank::examples::{EXAMPLES, Example as BuiltIn};
use wavetank::report::shell_word;

use super::run::Settings;
use super::table::Table;
use super::{Console, Status};

#[derive(Args)]
pub struct Example {
    /// The example to run; with none, they are listed
    name: Option<String>,
    /// Write its source, IR and launch file to a folder, and do not run it
    #[arg(long, value_name = "FOLDER", requires = "name", num_args = 0..=1, default_missing_value = ".")]
    write: Option<PathBuf>,
    #[command(flatten)]
    settings: Settings,
}

impl Example {
    pub fn run(self, console: &Console) -> Result<Status> {
        match (self.name.as_deref().map(BuiltIn::named).transpose()?, self.write) {
            (Some(example), None) => {
                return self.settings.run(example.launch()?, console, |_, _| example.source().map(Arc::new));
            }
            (Some(example), Some(folder)) => write(example, &folder, console)?,
            (None, _) => list(console)?,
        }
        Ok(Status::Success)
    }
}

fn list(console: &Console) -> Result<()> {
    if console.json {
        let summaries = EXAMPLES.iter().map(|example| (example.name.to_owned(), example.summary().into()));
        return console.print_json(&json!({ "examples": Map::from_iter(summaries) }));
    }
    let mut table = Table::default();
    EXAMPLES.iter().for_each(|example| table.row([example.name, example.summary()]));
    table.line("\n`wavetank example NAME` runs one, and `--write FOLDER` gives you its files.");
    console.print(table)
}

fn write(example: &BuiltIn, folder: &Path, console: &Console) -> Result<()> {
    let [source, ir, launch] = example.write_to(folder)?.map(|path| path.to_string_lossy().into_owned());
    if console.json {
        return console.print_json(&json!({ "source": source, "ir": ir, "launch": launch }));
    }

    console.print(format!(
        "wrote {source}, {ir} and {launch}\nto compile and run it: wavetank run {}",
        shell_word(&launch)
    ))
}
