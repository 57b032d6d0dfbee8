//! What every mode does before and after it runs waves.

use std::time::Instant;

use wavetank_core::fault::Fault;
use wavetank_core::kernel::Chunk;
use wavetank_core::launch::{Launch, LaunchError};
use wavetank_core::memory::{AddressSpace, Region, layout};
use wavetank_frontend::ParameterKind;
use wavetank_frontend::lower::{Environment, printf as records};

use super::storage::Storage;
use super::{Argument, DeviceMemory, Dispatch, LdsMap, OutOfMemory, Outcome, Program, Standstill, Witness};
use super::{argument_label, lds_overflow, printf};
use crate::interrupt::{self, Deferral};
use crate::{Error, Result};

/// All that a driver needs to run the waves of one launch.
pub struct Stage<'a> {
    /// The kernel and its device.
    pub program: &'a Program,
    /// The grid, the constants and the storage that a workgroup needs.
    pub launch: Launch<'a>,
    /// The buffers, variables, arguments, printf buffer and GDS. No region is `contended`.
    pub space: AddressSpace<'a>,
}

/// How a driver's run ended.
#[derive(Clone, Debug)]
pub enum Ending {
    /// Every workgroup ended.
    Finished,
    /// A work-item faulted.
    Fault(Fault),
    /// These waves can never go on.
    Deadlock(Standstill),
    /// The run was stopped at its limit.
    Limit {
        /// The instructions that waves had run.
        steps: u64,
        /// Where they were.
        waves: Standstill,
    },
}

impl Program {
    /// Prepares `dispatch`, has `driver` run it, and puts the ending into words. The driver is not called if a
    /// workgroup needs too much LDS.
    pub fn drive(
        &self,
        dispatch: &Dispatch,
        memory: &mut DeviceMemory,
        driver: impl FnOnce(&Stage<'_>) -> Result<Ending>,
    ) -> Result<Outcome> {
        let (kernel, lds) = (self.kernel(), self.lds_map(dispatch));
        let arguments = self.argument_block(dispatch, &lds)?;
        let mut bank = vec![Chunk::default(); Launch::constant_chunks(&kernel)];
        let launch = match Launch::new(kernel, self.shape(), dispatch.core_grid(), lds.bytes(), &arguments, &mut bank) {
            Ok(launch) => launch,
            Err(LaunchError::LdsOverflow { bytes, limit }) => {
                let fixed = self.lds_layout().fixed_size;
                let finding = lds_overflow(self.source(), self.function(), self.device(), fixed, bytes, limit);
                return Ok(Outcome { findings: vec![finding], ..Outcome::default() });
            }
            Err(cause) => return Err(Error::new(cause)),
        };
        let mut printed = zeroed("the printf buffer", self.lowered().prints, records::BYTES)?;
        let mut gds = zeroed("GDS", self.uses_gds, self.shape().gds_bytes.into())?;

        let mut regions = Vec::with_capacity(memory.buffers().len() + 2);
        regions.extend(memory.regions());
        // No buffer lies between these two.
        let place = regions.partition_point(|region| region.addresses().start < layout::ARGUMENTS);
        let own = [Region::read_only(layout::ARGUMENTS, &arguments), Region::new(layout::PRINTF, printed.bytes_mut())];
        regions.splice(place..place, own);
        let space = AddressSpace { regions: &regions, gds: Region::new(0, gds.bytes_mut()) };
        let (start, deferral) = (Instant::now(), Deferral::new());
        let ending = driver(&Stage { program: self, launch, space })?;
        if interrupt::is_requested() && matches!(ending, Ending::Limit { .. }) {
            deferral.extend();
        }

        let mut outcome = Outcome { seconds: start.elapsed().as_secs_f64(), ..Outcome::default() };
        self.render_printed(printed.bytes(), memory, &mut outcome);
        let witness = Witness::new(self, dispatch, memory);
        match ending {
            Ending::Finished => {}
            Ending::Fault(fault) => outcome.findings.push(witness.fault(&fault)),
            Ending::Deadlock(waves) => outcome.findings.push(witness.deadlock(&waves)),
            Ending::Limit { steps, waves } => outcome.limit = Some(witness.limit(steps, &waves)),
        }
        Ok(outcome)
    }

    /// What the kernel sees at [`layout::ARGUMENTS`].
    pub fn argument_block(&self, dispatch: &Dispatch, lds: &LdsMap) -> Result<Vec<u8>> {
        let parameters = &self.signature().parameters;
        if parameters.len() != dispatch.arguments.len() {
            let (name, wanted, given) =
                (self.source().name(self.function()), parameters.len(), dispatch.arguments.len());
            return Err(Error::new(format!("`{name}` takes {wanted} arguments, but got {given}")));
        }
        // A launch whose LDS does not fit these fields never starts.
        let mut block = self.lowered().arguments.build(&Environment {
            grid: dispatch.core_grid(),
            dimensions: dispatch.dimensions,
            offset: dispatch.offset,
            lds_bytes: lds.bytes() as u32,
            dynamic_lds_bytes: (lds.bytes() - lds.dynamic.start) as u32,
            grid_sync: dispatch.grid_sync,
        });
        let mut locals = lds.locals.iter().map(|(_, range)| (range.start as u32).to_le_bytes());
        for (position, (parameter, argument)) in parameters.iter().zip(&dispatch.arguments).enumerate() {
            let field = &mut block[parameter.offset as usize..][..parameter.size as usize];
            let misfit =
                |wanted: &str| Err(Error::new(format!("{} takes {wanted}", argument_label(position, parameter))));
            match (parameter.kind, argument) {
                (ParameterKind::Local { .. }, Argument::Local(_)) => {
                    field.copy_from_slice(&locals.next().unwrap_or_default())
                }
                (ParameterKind::Local { .. }, _) => return misfit("a size of LDS"),
                (_, Argument::Value(bytes)) if bytes.len() == field.len() => field.copy_from_slice(bytes),
                _ => return misfit(&format!("{} bytes", parameter.size)),
            }
        }
        Ok(block)
    }

    fn render_printed(&self, buffer: &[u8], memory: &DeviceMemory, outcome: &mut Outcome) {
        for record in records::records(buffer) {
            if let Err(cause) =
                printf::render(&self.source().module.printf_formats, record, memory, &mut outcome.printed)
            {
                let warning = format!("{cause}, so that call printed nothing");
                if !outcome.warnings.contains(&warning) {
                    outcome.warnings.push(warning);
                }
            }
        }
        if records::used(buffer) > records::BYTES {
            outcome
                .warnings
                .push(format!("printf filled its {} MiB, and later calls printed nothing", records::BYTES >> 20));
        }
    }
}

/// Storage of `bytes` if it is `needed`, or else of none.
fn zeroed(name: &str, needed: bool, bytes: u64) -> Result<Storage, OutOfMemory> {
    Storage::zeroed(if needed { bytes as usize } else { 0 }).ok_or_else(|| OutOfMemory { name: name.into(), bytes })
}
