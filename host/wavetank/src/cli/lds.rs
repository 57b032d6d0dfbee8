//! `wavetank lds`: each kernel's LDS layout, and what it does to occupancy.

use clap::Args;
use serde::Serialize;
use serde_json::{Map, json};
use wavetank::device::Device;
use wavetank::launch::{Builds, Extent, Launch, Value};
use wavetank::report::Finding;
use wavetank::sim::{LdsMap, lds_overflow};
use wavetank::{Result, Source};
use wavetank_core::shape::{Bottleneck, Shape};
use wavetank_frontend::ir::FunctionId;
use wavetank_frontend::{LdsLayout, ParameterKind, Signature};

use super::options::{DeviceOptions, Input, load};
use super::table::Table;
use super::{Console, Status};

#[derive(Args)]
#[command(mut_arg("kernel", |arg| arg.help("Show only this kernel, mangled or not")))]
pub struct Lds {
    #[command(flatten)]
    device: DeviceOptions,
    /// Work-items per workgroup [default: what the kernel requires, or 256]
    #[arg(long, value_name = "X[,Y,Z]")]
    block: Option<Extent>,
    /// Bytes of dynamic LDS
    #[arg(long, value_name = "BYTES")]
    lds: Option<u32>,
    #[command(flatten)]
    input: Input,
}

impl Lds {
    pub fn run(self, console: &mut Console) -> Result<Status> {
        let mut launch = self.input.open(console)?;
        (launch.block, launch.lds) = (self.block.or(launch.block), self.lds.or(launch.lds));
        let device = self.device.one(&launch)?;
        let source = load(&Builds::new(&launch), &device, console)?;
        let kernels = match (launch.kernel.as_deref(), source.kernels().next()) {
            (None, Some(_)) => source.kernels().collect(),
            (name, _) => vec![source.kernel(name)?],
        };
        let usage = |kernel| {
            let layout = LdsLayout::of(&source.module, kernel).map_err(|cause| source.error(cause))?;
            Usage::of(&source, kernel, &layout, &launch, &device)
        };
        let usages = kernels.into_iter().map(usage).collect::<Result<Vec<_>>>()?;
        let findings: Vec<_> = usages.iter().filter_map(|usage| usage.overflow(&source, &device)).collect();
        if console.json {
            let symbol = |usage: &Usage| source.module.functions[usage.kernel.index()].name.clone();
            let kernels: Map<_, _> = usages.iter().map(|usage| (symbol(usage), json!(usage))).collect();
            console.print_json(&json!({ "device": device.name(), "kernels": kernels, "findings": findings }))?;
        } else {
            console.print(usages.iter().map(|usage| usage.text(&device)).collect::<Vec<_>>().join("\n"))?;
            findings.iter().for_each(|finding| console.report(finding));
        }
        Ok(Status::new(!findings.is_empty(), false))
    }
}

/// What one kernel does with LDS. `docs/lds.md` explains the fields.
#[derive(Serialize)]
struct Usage {
    name: String,
    bytes: u32,
    padding_bytes: u32,
    dynamic_bytes: u32,
    reserved_bytes: u32,
    granule: u32,
    limit: u32,
    variables: Vec<Variable>,
    occupancy: Occupancy,
    #[serde(skip)]
    kernel: FunctionId,
    /// Whether the kernel can use LDS whose size only a launch gives.
    #[serde(skip)]
    takes_dynamic: bool,
}

#[derive(Serialize)]
struct Variable {
    name: String,
    #[serde(rename = "type")]
    ty: String,
    offset: u32,
    bytes: u32,
}

#[derive(Serialize)]
struct Occupancy {
    unit: &'static str,
    workgroup_size: u32,
    workgroups: u32,
    waves: u32,
    wave_slots: u32,
    bottleneck: &'static str,
    /// The most LDS with which a unit would hold more workgroups, if LDS is the bottleneck.
    next_step_bytes: Option<u32>,
}

impl Usage {
    fn of(source: &Source, kernel: FunctionId, layout: &LdsLayout, launch: &Launch, device: &Device) -> Result<Self> {
        let (module, function) = (&source.module, &source.module.functions[kernel.index()]);
        let mode = device.mode(function)?;
        let shape = device.shape(mode);
        let signature = Signature::of(module, kernel).map_err(|cause| source.error(cause))?;
        let sizes = launch.arguments.iter().map(|entry| if let Value::Local(bytes) = entry.value { bytes } else { 0 });
        let total = LdsMap::new(layout, &signature, launch.dynamic_lds(source), sizes).bytes();
        let total = u32::try_from(total).unwrap_or(u32::MAX);
        let variables = layout.variables.iter().map(|placed| {
            let variable = &module.variables[placed.id.index()];
            let ty = module.types.display(variable.ty);
            Variable { name: source.variable_name(placed.id).into(), ty, offset: placed.offset, bytes: placed.size }
        });
        let size = launch.workgroup_size(function, &shape)?;
        let unit = if mode.cu_mode { "compute unit" } else { "workgroup processor" };
        Ok(Self {
            name: source.name(kernel).into(),
            bytes: layout.fixed_size,
            padding_bytes: layout.fixed_size - layout.variables.iter().map(|variable| variable.size).sum::<u32>(),
            dynamic_bytes: total - layout.fixed_size,
            reserved_bytes: shape.lds_reservation(total),
            granule: shape.lds_granule,
            limit: shape.lds_per_workgroup,
            variables: variables.collect(),
            occupancy: Occupancy::of(&shape, unit, size, size.div_ceil(mode.wave_size.lanes()), total),
            kernel,
            takes_dynamic: layout.variables.iter().any(|variable| variable.size == 0)
                || signature.parameters.iter().any(|parameter| matches!(parameter.kind, ParameterKind::Local { .. })),
        })
    }

    fn overflow(&self, source: &Source, device: &Device) -> Option<Finding> {
        let (fixed, total) = (self.bytes, self.bytes + self.dynamic_bytes);
        (total > self.limit).then(|| lds_overflow(source, self.kernel, device, fixed, total.into(), self.limit))
    }

    fn text(&self, device: &Device) -> String {
        let Self { name, bytes, padding_bytes, dynamic_bytes, reserved_bytes, granule, .. } = self;
        let mut facts = Table::default();
        facts.row(["  static", &format!("{bytes} bytes, {padding_bytes} of them padding")]);
        if *dynamic_bytes > 0 {
            facts.row(["  dynamic", &format!("{dynamic_bytes} bytes")]);
        } else if self.takes_dynamic {
            facts.row(["  dynamic", "not counted; give its size with --lds BYTES"]);
        }
        facts.row(["  reserved", &format!("{reserved_bytes} bytes, in granules of {granule}")]);
        let Occupancy { unit, workgroup_size, workgroups, waves, wave_slots, next_step_bytes, .. } = &self.occupancy;
        let held = format!("{workgroups} x {workgroup_size} work-items per {unit}, {waves} of {wave_slots} wave slots");
        facts.row(["  occupancy", &held]);
        let step = next_step_bytes.map(|bytes| format!("LDS; more workgroups fit at {bytes} bytes or less"));
        facts.row(["  limited by", step.as_deref().unwrap_or("wave slots")]);
        format!("{name} on {}\n{}{facts}", device.name(), self.map())
    }

    /// The variables and the gaps between them.
    fn map(&self) -> Table {
        let mut table = Table::default();
        if self.variables.is_empty() {
            return table;
        }
        table.row(["  offset", "  bytes", "type", "variable"]);
        let mut row = |offset: u32, bytes: &dyn std::fmt::Display, ty: &str, name: &str| {
            table.row([&format!("{offset:>8}"), &format!("{bytes:>7}"), ty, name]);
        };
        let mut end = 0;
        for variable in self.variables.iter().map(Some).chain([None]) {
            let start = variable.map_or(self.bytes, |variable| variable.offset);
            if start > end {
                row(end, &(start - end), "", "(padding)");
            }
            if let Some(Variable { name, ty, offset, bytes }) = variable {
                row(*offset, if *bytes == 0 { &"dynamic" } else { bytes }, ty, name);
                end = offset + bytes;
            }
        }
        table.line("");
        table
    }
}

impl Occupancy {
    fn of(shape: &Shape, unit: &'static str, workgroup_size: u32, waves: u32, lds_bytes: u32) -> Self {
        let held = shape.occupancy(waves, lds_bytes);
        let share = shape.lds_per_unit / (held.workgroups + 1) / shape.lds_granule * shape.lds_granule;
        let (bottleneck, next_step_bytes) = match held.bottleneck {
            Bottleneck::Lds => ("lds", Some(share.min(shape.lds_per_workgroup))),
            Bottleneck::WaveSlots => ("wave-slots", None),
        };
        let (workgroups, wave_slots) = (held.workgroups, shape.waves_per_unit);
        Self { unit, workgroup_size, workgroups, waves: workgroups * waves, wave_slots, bottleneck, next_step_bytes }
    }
}
