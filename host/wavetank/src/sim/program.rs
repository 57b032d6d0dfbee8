//! A kernel made ready for one device.

use std::sync::Arc;

use wavetank_core::kernel::{Kernel, Segment};
use wavetank_core::legalizer::{Explicit, Mode, Policy, Sequence, legalize};
use wavetank_core::memory::layout::VARIABLES;
use wavetank_core::plugin::{Features, Machine, Part};
use wavetank_core::shape::Shape;
use wavetank_frontend::ir::{FunctionId, VariableId};
use wavetank_frontend::lower::{Amendment, Globals, Lowered, Options, lower};
use wavetank_frontend::{LdsLayout, Reach, Signature};

use super::fast::Ganged;
use super::storage::Storage;
use super::{Argument, Dispatch, LdsMap, Variables};
use crate::device::Device;
use crate::report::Place;
use crate::{Error, Result, Source};

/// A report shows at most this many of the calls that lead to a place.
const MAX_CALLERS: usize = 3;

/// A kernel, lowered and legalized for one device. It can be launched any number of times, from any thread.
#[derive(Clone, Debug)]
pub struct Program {
    source: Arc<Source>,
    function: FunctionId,
    device: Device,
    mode: Mode,
    shape: Shape,
    machine: Machine,
    options: Options,
    lowered: Lowered,
    sequences: Vec<Sequence>,
    explicit: Vec<Explicit>,
    pub(super) uses_gds: bool,
    ganged: Option<Arc<Ganged>>,
}

impl Program {
    /// For a memory into which the variables of `source` were the first to be loaded, as after `Launch::bind`.
    pub fn new(source: &Arc<Source>, kernel: FunctionId, device: &Device) -> Result<Self> {
        Self::with_options(source, kernel, device, |_| {})
    }

    /// For a memory that holds several modules.
    pub fn with_variables(
        source: &Arc<Source>,
        kernel: FunctionId,
        device: &Device,
        variables: &Variables,
    ) -> Result<Self> {
        Self::with_options(source, kernel, device, |options| options.variables = variables.base())
    }

    /// As [`Self::new`], with the options of the lowering changed by `adjust`.
    pub fn with_options(
        source: &Arc<Source>,
        kernel: FunctionId,
        device: &Device,
        adjust: impl FnOnce(&mut Options),
    ) -> Result<Self> {
        let module = &source.module;
        let function = &module.functions[kernel.index()];
        let mode = device.mode_in(module, function).map_err(|error| error.at(source.place(function.line, None)))?;
        let (shape, policy) = (device.shape(mode), device.policy(mode)?);
        let machine = policy.machine().clone();
        let mut options = Options {
            registers: shape.registers_per_wave,
            units_per_die: shape.units / device.topology().dies,
            units_per_wgp: shape.units / device.topology().count(Part::WorkgroupProcessor),
            ..Options::new(mode.wave_size)
        };
        adjust(&mut options);
        let lowered = lower(module, kernel, &options).map_err(|cause| source.error(cause))?;
        check_initial_values(source, kernel)?;

        check_support(source, &lowered, device, &machine)?;

        let code = lowered.kernel();
        let uses_gds = code.accesses.iter().any(|access| access.segment == Segment::Gds);
        let sequences = legalized(&code, &policy, device)?;
        let explicit = lowered.explicit.iter().map(|spelled| {
            let meaning = device.explicit(&machine, function, &spelled.mnemonic, &spelled.operands);
            meaning.map_err(|error| error.at(source.place(spelled.origin.line, spelled.origin.location)))
        });
        let explicit = explicit.collect::<Result<_>>()?;
        // A wave that calls a function leaves its gang.
        let ganged = (code.needs.deepest_frame == 0).then(Arc::default);
        let (source, device) = (source.clone(), device.clone());
        Ok(Self {
            source,
            function: kernel,
            device,
            mode,
            shape,
            machine,
            options,
            lowered,
            sequences,
            explicit,
            uses_gds,
            ganged,
        })
    }

    /// The same kernel with nothing inlined, and its private variables in memory.
    pub fn unoptimized(&self) -> Result<Self> {
        self.relowered(|options| Options { optimize: false, ..options })
    }

    /// The same kernel, lowered with what `change` makes of its options.
    pub(super) fn relowered(&self, change: impl FnOnce(Options) -> Options) -> Result<Self> {
        Self::with_options(&self.source, self.function, &self.device, |options| *options = change(self.options))
    }

    /// The form of the kernel in which fast mode runs `dispatch`.
    pub(super) fn fastest_for(&self, dispatch: &Dispatch) -> &Self {
        self.ganged.as_ref().map_or(self, |ganged| ganged.fastest(self, dispatch))
    }

    /// The same kernel with its synchronisation changed; see [`Lowered::amended`].
    pub fn amended(&self, amendments: &[(u32, Amendment)]) -> Result<Self> {
        let lowered = self.lowered.amended(amendments);
        let sequences = legalized(&lowered.kernel(), &self.device.policy(self.mode)?, &self.device)?;
        Ok(Self { lowered, sequences, ganged: None, ..self.clone() })
    }

    /// The file that it came from.
    pub fn source(&self) -> &Source {
        &self.source
    }

    /// Which of that file's kernels it is.
    pub fn function(&self) -> FunctionId {
        self.function
    }

    /// The device that it is for.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The mode that it runs in.
    pub fn mode(&self) -> Mode {
        self.mode
    }

    /// What the device offers to workgroups in that mode.
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// The device's memory system in that mode.
    pub fn machine(&self) -> &Machine {
        &self.machine
    }

    /// All that the front end made of it.
    pub fn lowered(&self) -> &Lowered {
        &self.lowered
    }

    /// Its code.
    pub fn kernel(&self) -> Kernel<'_> {
        self.lowered.kernel()
    }

    /// Its explicit arguments.
    pub fn signature(&self) -> &Signature {
        &self.lowered.signature
    }

    /// Its LDS variables.
    pub fn lds_layout(&self) -> &LdsLayout {
        &self.lowered.lds
    }

    /// The legalized form of each of the kernel's `orders`.
    pub fn sequences(&self) -> &[Sequence] {
        &self.sequences
    }

    /// What each [`Instruction::Explicit`](wavetank_core::kernel::Instruction::Explicit) does.
    pub fn explicit(&self) -> &[Explicit] {
        &self.explicit
    }

    /// The LDS of each workgroup of `dispatch`.
    pub fn lds_map(&self, dispatch: &Dispatch) -> LdsMap {
        let sizes =
            dispatch.arguments.iter().map(|argument| if let &Argument::Local(bytes) = argument { bytes } else { 0 });
        LdsMap::new(self.lds_layout(), self.signature(), dispatch.dynamic_lds, sizes)
    }

    /// The line of the user's own code that instruction `pc` came from.
    pub fn place(&self, pc: u32) -> Place {
        self.trace(&[pc]).swap_remove(0)
    }

    /// The lines of the user's own code that a backtrace goes through, innermost first.
    pub fn trace(&self, backtrace: &[u32]) -> Vec<Place> {
        let origins = backtrace.iter().flat_map(|&pc| self.lowered.origins(pc));
        let frames: Vec<_> = origins.map(|origin| (origin.line, origin.location)).collect();
        let mut places = self.source.trace(&frames).into_iter();
        let first = places.next();
        first.into_iter().chain(places.take(MAX_CALLERS).map(|place| place.labelled("called from here"))).collect()
    }
}

fn legalized(kernel: &Kernel<'_>, policy: &impl Policy, device: &Device) -> Result<Vec<Sequence>> {
    kernel.orders.iter().map(|op| legalize(op, policy).map_err(|cause| device.blame_plugin(cause))).collect()
}

/// Refuses a kernel that has instructions or cache bits of another generation than the device's.
fn check_support(source: &Source, lowered: &Lowered, device: &Device, machine: &Machine) -> Result<()> {
    let kernel = lowered.kernel();
    if let Some((_, origin)) = lowered.required.iter().find(|&&(features, _)| !machine.features.contains(features)) {
        return Err(device.lacks("such matrix instruction").at(source.place(origin.line, origin.location)));
    }
    for (pc, access) in (0..kernel.code.len() as u32).filter_map(|pc| Some((pc, kernel.access_at(pc)?))) {
        let origin = lowered.origin(pc);
        let blame = |error: Error| error.at(source.place(origin.line, origin.location));
        if access.segment == Segment::Gds && !machine.features.contains(Features::GDS) {
            return Err(blame(Error::new(format!("{} has no GDS", device.name()))));
        }
        device.check_bits(machine, kernel.order_of(access)).map_err(blame)?;
    }
    Ok(())
}

/// Refuses a kernel that reaches a variable whose initial value cannot be known.
fn check_initial_values(source: &Source, kernel: FunctionId) -> Result<()> {
    let module = &source.module;
    let mut reached: Vec<VariableId> = Reach::of(module, kernel).variables;
    reached.sort_unstable();
    let globals = Globals::at(module, VARIABLES);
    for variable in globals.variables.iter().filter(|variable| reached.binary_search(&variable.id).is_ok()) {
        let no_room = || Error::new(format!("the host has no room for `{}`", source.variable_name(variable.id)));
        let mut scratch = usize::try_from(variable.size).ok().and_then(Storage::zeroed).ok_or_else(no_room)?;
        globals.initialize(module, variable.id, scratch.bytes_mut()).map_err(|cause| source.error(cause))?;
    }
    Ok(())
}
