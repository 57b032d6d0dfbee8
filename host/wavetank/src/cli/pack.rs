//! `wavetank pack`: a kernel, its launch and some devices as one image for an embedded core.

use std::path::PathBuf;

use clap::Args;
use serde::Serialize;
use serde_json::json;
use wavetank::device::Device;
use wavetank::launch::{Builds, Launch};
use wavetank::pack::Packer;
use wavetank::report::Finding;
use wavetank::{Destination, Error, Result};
use wavetank_core::embed::{Fast, Weak};
use wavetank_core::image;

use super::launch_options::LaunchOptions;
use super::options::{DeviceOptions, Input, device_list, load, prepare, without_effect};
use super::skipped::Skipped;
use super::table::Table;
use super::{Console, Status};

#[derive(Args)]
#[command(
    mut_arg("device", device_list),
    mut_args(without_effect(&["mode", "seed", "threads", "max_steps", "saves"]))
)]
pub struct Pack {
    #[command(flatten)]
    input: Input,
    /// The image to write
    #[arg(long, short, value_name = "IMAGE")]
    output: PathBuf,
    #[command(flatten)]
    device: DeviceOptions,
    #[command(flatten)]
    launch: LaunchOptions,
}

/// One device of the image, and the bytes of storage that its launch needs.
#[derive(Serialize)]
struct Row<'a> {
    device: &'a str,
    generation: &'a str,
    fast: usize,
    fast_one_workgroup: usize,
    weak: usize,
}

impl Pack {
    pub fn run(self, console: &mut Console) -> Result<Status> {
        let mut launch = self.launch.apply(self.input.open(console)?);
        // HIP's heap is then of a size that a microcontroller has.
        launch.flags.push("-D__WAVETANK_FOR_FIRMWARE".into());
        let output = Destination::new(&self.output)?;
        let Launch { mode, seed, threads, max_steps, saves, .. } = &launch;
        if mode.is_some() || seed.is_some() || threads.is_some() || max_steps.is_some() || !saves.is_empty() {
            console.warn("an image holds no mode, seed, threads, limit or files to save; firmware picks them");
        }

        let devices = self.device.several(&launch)?;
        let builds = Builds::new(&launch);
        let (mut packer, mut packed, mut skipped) = (Packer::default(), Vec::new(), Skipped::default());
        for device in &devices {
            match skipped.unless(device.name(), add(&mut packer, &builds, device, console)) {
                Some(findings) if findings.is_empty() => packed.push(device),
                Some(findings) => return show_faults(&findings, console),
                None => {}
            }
        }
        skipped.report(devices.len(), console)?;
        let file = packer.finish()?;
        let image = file.open()?;
        let rows: Vec<_> = image.devices().zip(packed).map(Row::new).collect::<Result<_>>()?;
        output.write(|out| out.write_all(file.bytes()))?;

        let (path, bytes) = (self.output.display().to_string(), file.bytes().len());
        if console.json {
            console.print_json(
                &json!({ "image": path, "bytes": bytes, "devices": rows, "skipped": skipped.json(), "findings": [] }),
            )?;
        } else {
            let mut table = Table::default();
            table.line(format!("{path} has {bytes} bytes. The bytes of storage to lend are at most:"));
            table.row(["device", "plugin", "fast", "fast, one workgroup at a time", "weak"]);
            for row in rows {
                let figures = [row.fast, row.fast_one_workgroup, row.weak].map(|bytes| bytes.to_string());
                table.row([row.device, row.generation].into_iter().chain(figures.iter().map(String::as_str)));
            }
            console.print(table)?;
        }
        Ok(Status::Success)
    }
}

impl<'a> Row<'a> {
    fn new((packed, device): (image::Device<'a>, &Device)) -> Result<Self> {
        Ok(Self {
            device: packed.name(),
            generation: packed.generation(),
            fast: Fast::default().storage(&packed).map_err(Error::new)?,
            fast_one_workgroup: Fast { workgroups: 1 }.storage(&packed).map_err(Error::new)?,
            weak: Weak::seeded(0).storage(&packed, device.generation().plugin.table()).map_err(Error::new)?,
        })
    }
}

fn add(packer: &mut Packer, builds: &Builds, device: &Device, console: &Console) -> Result<Vec<Finding>> {
    let (program, mut bound) = prepare(builds.launch(), &load(builds, device, console)?, device, console)?;
    packer.add(&program, &bound.dispatch, &mut bound.memory)
}

fn show_faults(findings: &[Finding], console: &Console) -> Result<Status> {
    if console.json {
        console.print_json(&json!({ "image": null, "findings": findings }))?;
    } else {
        findings.iter().for_each(|finding| console.report(finding));
    }
    Ok(Status::Fault)
}
