//! The verdicts of several devices, as one.

use std::collections::HashMap;

use wavetank_core::kernel::Instruction;

use super::results::Difference;
use super::{Allow, Checked, Diagnosis, Reference, Verdict};
use crate::report::{Finding, Kind, Place, counted};
use crate::sim::Program;

/// The faults of one launch on a list of devices, each named once.
pub struct Survey<'a> {
    /// The faults so far.
    pub diagnoses: Vec<Diagnosis>,
    allow: &'a [Allow],
    /// The first device on which the kernel has no fault. The others' results are held against its.
    standard: Option<Standard>,
}

struct Standard {
    device: String,
    lanes: u32,
    result: Reference,
}

impl<'a> Survey<'a> {
    /// A survey of no device yet.
    pub fn new(allow: &'a [Allow]) -> Self {
        Self { diagnoses: Vec::new(), allow, standard: None }
    }

    /// Compares one result with that of the other devices, and adds to its findings if they differ.
    /// The result is taken.
    pub fn compare(&mut self, Checked { program, bound, verdict }: &mut Checked) {
        let is_sound = verdict.diagnoses.is_empty() && verdict.tried.allowed == 0;
        let Some(result) = verdict.result.take().filter(|_| is_sound) else { return };
        let (device, lanes) = (program.device().name(), program.mode().wave_size.lanes());
        let Some(standard) = &self.standard else {
            self.standard = Some(Standard { device: device.into(), lanes, result });
            return;
        };
        let Some(difference) = standard.result.departure(&result, &bound.elements()) else { return };
        let finding = device_dependent(program, standard, difference);
        if self.allow.iter().any(|allow| allow.covers(&finding)) {
            verdict.tried.allowed += 1;
        } else {
            verdict.diagnoses.push(Diagnosis::new(finding, 0, device));
        }
    }

    /// Takes in the faults of one device.
    pub fn add(&mut self, verdict: &Verdict) {
        let known: HashMap<_, usize> = self.diagnoses.iter().map(|known| known.key.clone()).zip(0..).collect();
        for new in &verdict.diagnoses {
            match known.get(&new.key) {
                Some(&index) => self.diagnoses[index].sightings.extend_from_slice(&new.sightings),
                None => self.diagnoses.push(new.clone()),
            }
        }
    }
}

fn device_dependent(program: &Program, standard: &Standard, difference: Difference) -> Finding {
    let (ours, theirs, lanes) = (program.device().name(), &standard.device, program.mode().wave_size.lanes());
    let Difference { element, expected, found, count } = difference;
    let finding = Finding::new(Kind::DeviceDependent, format!("the result on {ours} is not the result on {theirs}"))
        .note(format!("{element} is {found} on {ours} and {expected} on {theirs}"))
        .note(format!(
            "that buffer differs in {}, and no schedule changes it on either device",
            counted(count, "element")
        ));
    let code = program.kernel().code;
    let whole_kernel = || -> Place { program.place(code.len() as u32 - 1).labelled("in this kernel") };
    if lanes == standard.lanes {
        return finding.at(whole_kernel());
    }
    let exchange = code.iter().position(|instruction| matches!(instruction, Instruction::CrossLane { .. }));
    let place = exchange.map(|pc| program.place(pc as u32).labelled("the first operation on a whole wave"));
    finding
        .at(place.unwrap_or_else(whole_kernel))
        .note(format!("a wave has {lanes} lanes on {ours} and {} on {theirs}", standard.lanes))
        .help("look for a mask, shift, shuffle or loop bound that assumes one wave size")
}
