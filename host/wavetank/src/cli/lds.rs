//! `wavetank lds`: each kernel's LDS layout, and what it does to occupancy.

use clap::Args;
use serde::Serialize;
use serde_json::{Map, json};
use wavetank::device::Device;
use wavetank::launch::{Extent, Launch, Value};
use wavetank::report::{Finding, Kind};
use wavetank::{Error, Result, Source};
use wavetank_core::shape::{Bottleneck, Shape};
use wavetank_frontend::ir::{Function, FunctionId};
use wavetank_frontend::{LdsLayout, LdsPlanner, ParameterKind, Signature};

use super::options::{DeviceOptions, Input, load};
use super::table::Table;
use super::{Console, Status};

/// Work-items per workgroup where nothing says.
const USUAL_BLOCK: u32 = 256;

#[derive(Args)]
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
    pub fn run(self, console: &Console) -> Result<Status> {
        let mut launch = self.input.open()?;
        (launch.block, launch.lds) = (self.block.or(launch.block), self.lds.or(launch.lds));
        let device = self.device.one(&launch)?;
        let source = load(&launch, &device, console)?;
        let kernels = match (launch.kernel.as_deref(), source.kernels().next()) {
            (None, Some(_)) => source.kernels().collect(),
            (name, _) => vec![source.kernel(name)?],
        };
        let mut planner = LdsPlanner::new(&source.module);
        let usage = |kernel| {
            let layout = planner.layout(kernel).map_err(|cause| source.error(cause))?;
            Usage::of(&source, kernel, &layout, &launch, &device)
        };
        let usages = kernels.into_iter().map(usage).collect::<Result<Vec<_>>>()?;
        let findings: Vec<_> = usages.iter().filter_map(|usage| usage.overflow(&source, &device)).collect();
        if console.json {
            let kernels: Map<_, _> = usages.iter().map(|usage| (usage.function.name.clone(), json!(usage))).collect();
            console.print_json(&json!({ "device": device.name(), "kernels": kernels, "findings": findings }))?;
        } else {
            console.print(usages.iter().map(|usage| usage.text(&device)).collect::<Vec<_>>().join("\n"))?;
            findings.iter().for_each(|finding| console.report(finding));
        }
        Ok(if findings.is_empty() { Status::Success } else { Status::Fault })
    }
}

/// What one kernel does with LDS. `docs/lds.md` explains the fields.
#[derive(Serialize)]
struct Usage<'a> {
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
    function: &'a Function,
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

impl<'a> Usage<'a> {
    fn of(
        source: &'a Source,
        kernel: FunctionId,
        layout: &LdsLayout,
        launch: &Launch,
        device: &Device,
    ) -> Result<Self> {
        let (module, function) = (&source.module, &source.module.functions[kernel.index()]);
        let mode = device.mode(function)?;
        let shape = device.shape(mode);
        let signature = Signature::of(module, kernel).map_err(|cause| source.error(cause))?;
        let total = total_bytes(layout, &signature, launch);
        let variables = layout.variables.iter().map(|placed| {
            let variable = &module.variables[placed.id.index()];
            let ty = module.types.display(variable.ty);
            Variable { name: variable_name(&variable.name), ty, offset: placed.offset, bytes: placed.size }
        });
        let size = workgroup_size(launch, function, &shape)?;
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
            function,
            takes_dynamic: layout.variables.iter().any(|variable| variable.size == 0)
                || signature.parameters.iter().any(|parameter| matches!(parameter.kind, ParameterKind::Local { .. })),
        })
    }

    fn overflow(&self, source: &Source, device: &Device) -> Option<Finding> {
        let (Self { name, limit, .. }, total) = (self, self.bytes + self.dynamic_bytes);
        (total > *limit).then(|| {
            let message = format!("`{name}` needs {total} bytes of LDS; a workgroup on {} has {limit}", device.name());
            Finding::new(Kind::LdsOverflow, message).at(source.place(self.function.line, None))
        })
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

/// HIP mangles the kernel's whole signature into the symbol of a `__shared__` variable.
fn variable_name(symbol: &str) -> String {
    let is_local = symbol.starts_with("_ZZ");
    let demangled = is_local.then(|| cpp_demangle::Symbol::new(symbol).ok()?.demangle().ok()).flatten();
    demangled.as_deref().and_then(|name| name.rsplit("::").next()).unwrap_or(symbol).into()
}

/// The static variables, the dynamic LDS, then each `local:` argument of a launch file.
fn total_bytes(layout: &LdsLayout, signature: &Signature, launch: &Launch) -> u32 {
    let start = layout.fixed_size.saturating_add(launch.lds.unwrap_or(0));
    signature.parameters.iter().zip(&launch.arguments).fold(start, |end, (parameter, argument)| {
        match (parameter.kind, &argument.value) {
            (ParameterKind::Local { align }, &Value::Local(bytes)) => {
                end.div_ceil(align).saturating_mul(align).saturating_add(bytes)
            }
            _ => end,
        }
    })
}

fn workgroup_size(launch: &Launch, kernel: &Function, shape: &Shape) -> Result<u32> {
    let required = kernel.required_workgroup_size.map(|sizes| Extent::new(&sizes)).transpose()?;
    let Some(block) = launch.block.or(required) else {
        let range = kernel.attribute("amdgpu-flat-work-group-size");
        let most = range.and_then(|range| range.split_once(',')?.1.trim().parse().ok()).unwrap_or(USUAL_BLOCK);
        return Ok(most.clamp(1, USUAL_BLOCK).min(shape.max_workgroup_size));
    };
    let most = shape.max_workgroup_size;
    let size = block.to_string().split(',').try_fold(1_u32, |size, side| size.checked_mul(side.parse().ok()?));
    size.filter(|&size| size <= most)
        .ok_or_else(|| Error::new(format!("a block of {block} is more than the device's {most} work-items")))
}
