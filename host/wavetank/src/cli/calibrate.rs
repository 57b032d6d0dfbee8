//! `wavetank calibrate`: timed mode against published measurements, as Markdown tables.

use std::fmt::Write;

use clap::Args;
use serde_json::{Value, json};
use wavetank::calibration::{Selection, Table, calibrate};
use wavetank::compiler::Compiler;
use wavetank::environment::tool_search;
use wavetank::{Error, Result};

use super::options::DeviceOptions;
use super::progress::Progress;
use super::{Console, Status};

#[derive(Args)]
#[command(mut_arg("device", |arg| arg.help("Only the figures of these configs [default: all]")))]
pub struct Calibrate {
    #[command(flatten)]
    device: DeviceOptions,
    /// Leave out the points that take seconds, and shorten the streams
    #[arg(long)]
    quick: bool,
}

impl Calibrate {
    pub fn run(self, console: &Console) -> Result<Status> {
        let catalog = self.device.catalog()?;
        let devices = self.device.device.as_ref().map_or(Ok(Vec::new()), |list| catalog.devices(list))?;
        let devices = Vec::from_iter(devices.iter().map(|device| device.name().to_owned()));
        let (selection, progress) = (Selection { devices: &devices, quick: self.quick }, Progress::counting("points"));
        let compiler = Compiler { search: tool_search(), flags: Vec::new() };
        let tables = calibrate(&catalog, &compiler, selection, |done, all| progress.update(done, all))?;
        drop(progress);
        if tables.is_empty() {
            let error = Error::new(format!("no published measurement is of {}", devices.join(" or ")));
            return Err(error.help("name a built-in config, and change it with --set"));
        }
        if console.json {
            console.print_json(&json!({ "tables": Vec::from_iter(tables.iter().map(to_json)) }))?;
        } else {
            console.print(markdown(&tables))?;
        }
        Ok(Status::Success)
    }
}

fn to_json(table: &Table) -> Value {
    let (median, worst) = table.errors(|_| true).unzip();
    json!({ "title": table.title, "median_error": median, "worst_error": worst, "points": table.points })
}

fn markdown(tables: &[Table]) -> String {
    let percent = |error: Option<f64>| error.map_or("-".into(), |error| format!("{:.1}%", error * 100.0));
    let figure = |value: f64| format!("{value:.*}", if value < 100.0 && value.fract() != 0.0 { 1 } else { 0 });
    let mut text = "| Table | Points | Median error | Without inputs | Worst |\n|---|--:|--:|--:|--:|\n".to_owned();
    for table in tables {
        let (median, worst) = table.errors(|_| true).unzip();
        let [median, predicted, worst] = [median, table.errors(|point| !point.is_input).unzip().0, worst].map(percent);
        _ = writeln!(text, "| {} | {} | {median} | {predicted} | {worst} |", table.title, table.points.len());
    }
    for table in tables {
        _ = writeln!(
            text,
            "\n### {}\n\n| Device | Point | Published | Simulated | Error |\n|---|---|--:|--:|--:|",
            table.title
        );
        for point in &table.points {
            let (name, mark, error) =
                (&point.name, if point.is_input { " (input)" } else { "" }, point.error() * 100.0);
            let error = if error == 0.0 { "exact".into() } else { format!("{error:+.1}%") };
            _ = writeln!(
                text,
                "| {} | {name}{mark} | {} | {} | {error} |",
                point.device,
                point.published,
                figure(point.simulated)
            );
        }
    }
    text
}
