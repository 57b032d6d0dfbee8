//! `wavetank legalize`: each memory operation beside its sequence.

mod json;
mod text;

use std::sync::Arc;

use clap::Args;
use wavetank::compiler::Language;
use wavetank::device::{Device, Listing};
use wavetank::launch::Builds;
use wavetank::{Result, Source};
use wavetank_frontend::ir::{FunctionId, Value};

use super::options::{DeviceOptions, Input, device_list, load};
use super::skipped::Skipped;
use super::{Console, Status};

#[derive(Args)]
#[command(
    mut_arg("device", device_list),
    mut_arg("kernel", |arg| arg.help("List only this function and those that it calls"))
)]
pub struct Legalize {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    devices: DeviceOptions,
}

/// What one device makes of the file.
struct Column<'a> {
    device: &'a Device,
    source: Arc<Source>,
    listing: Listing,
}

impl Legalize {
    pub fn run(self, console: &mut Console) -> Result<Status> {
        let launch = self.input.open(console)?;
        let devices = self.devices.several(&launch)?;
        let (builds, is_ir) = (Builds::new(&launch), !Language::of(&launch.source)?.is_source());
        let (mut columns, mut skipped) = (Vec::new(), Skipped::default());
        for device in &devices {
            // Source may use one generation's builtins.
            let Some(source) = skipped.unless(device.name(), load(&builds, device, console)) else { continue };
            let listing = device.listing(&source, &functions(&source, launch.kernel.as_deref(), is_ir)?)?;
            columns.extend(skipped.unless(device.name(), listing).map(|listing| Column { device, source, listing }));
        }
        skipped.report(devices.len(), console)?;
        if !console.json {
            console.print(text::side_by_side(&columns))?;
        } else if let [_] = devices[..] {
            console.print_json(&json::one(&columns[0]))?;
        } else {
            console.print_json(&json::several(&columns, &skipped))?;
        }
        Ok(Status::Success)
    }
}

/// Every function with a body; with a `name`, that function and those that it refers to.
fn functions(source: &Source, name: Option<&str>, is_ir: bool) -> Result<Vec<FunctionId>> {
    let all = &source.module.functions;
    let mut defined = (0..).map(FunctionId).take(all.len()).filter(|id| !all[id.index()].blocks.is_empty());
    let mut reached: Vec<FunctionId> = match name {
        Some(name) => {
            vec![defined.find(|id| all[id.index()].name == name).map_or_else(|| source.kernel(Some(name)), Ok)?]
        }
        // clang keeps a callable copy of each OpenCL kernel, which is only of interest if it is called.
        None => defined.filter(|id| is_ir || !all[id.index()].name.starts_with("__clang_ocl_kern_imp_")).collect(),
    };
    let mut seen: Vec<bool> = all.iter().map(|function| function.blocks.is_empty()).collect();
    reached.iter().for_each(|id| seen[id.index()] = true);
    let mut next = 0;
    while let Some(&caller) = reached.get(next) {
        for operand in all[caller.index()].instructions().flat_map(|instruction| instruction.op.operands()) {
            operand.walk(&mut |operand| match operand.value {
                Value::Function(id) if !std::mem::replace(&mut seen[id.index()], true) => reached.push(id),
                _ => {}
            });
        }
        next += 1;
    }
    Ok(reached)
}
