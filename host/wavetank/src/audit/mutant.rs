//! Policies with one thing left out.

use std::collections::BTreeSet;

use wavetank_core::legalizer::{Bits, CacheOp, Counters, MemoryOp, OpKind, Scope, Sequence, Spaces, Step, Steps};
use wavetank_core::plugin::{Carriers, Effect, Machine, Traffic};

use crate::device::spelling;
use crate::explore::Sequences;

/// One wait, cache bit or cache instruction, dropped wherever it has one job at one scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mutant {
    scope: Scope,
    job: Job,
    dropped: Piece,
}

/// What a piece of a sequence is there for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Job {
    Load,
    Store,
    Rmw,
    Release,
    Acquire,
    AcquireFence,
    /// Keeps a seq_cst load behind earlier accesses.
    SeqCstLoad,
    Barrier,
}

/// Counters and instructions are indices into the machine's tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Piece {
    Wait { counter: usize },
    AccessBits { field: u8, of: u8 },
    Instruction { instruction: u8, bits: u8 },
    InstructionBits { instruction: u8, field: u8, of: u8 },
}

impl Mutant {
    /// Every mutant that changes one of `sequences`.
    pub fn all(machine: &Machine, sequences: &Sequences) -> Vec<Self> {
        let mut mutants = BTreeSet::new();
        for (op, sequence) in sequences {
            without(machine, op, sequence, |mutant| {
                mutants.insert(mutant);
                false
            });
        }
        mutants.into_iter().collect()
    }

    /// `sequences` as the mutant has them.
    pub fn apply(self, machine: &Machine, sequences: &Sequences) -> Sequences {
        sequences.iter().map(|(op, sequence)| (*op, without(machine, op, sequence, |other| other == self))).collect()
    }

    /// Where it drops something, such as `agent release`.
    pub fn site(self) -> String {
        let job = match self.job {
            Job::Load => "load",
            Job::Store => "store",
            Job::Rmw => "rmw",
            Job::Release => "release",
            Job::Acquire => "acquire",
            Job::AcquireFence => "acquire fence",
            Job::SeqCstLoad => "seq_cst load",
            Job::Barrier => return "barrier".to_owned(),
        };
        format!("{} {job}", spelling::scope(self.scope))
    }

    /// What it drops, as the assembler spells it.
    pub fn dropped(self, machine: &Machine) -> String {
        let field_name = |carrier, field, of| {
            let mut names = machine.bit_names(carrier, Bits::new(of));
            names.find(|bit| bit.field.bits() == field).map(|bit| bit.name).unwrap_or_default()
        };
        let cache = |instruction, bits| spelling::step(machine, Step::Cache(cache_op(instruction, bits)));
        match self.dropped {
            Piece::Wait { counter } => spelling::step(machine, Step::Wait(Counters::at(counter))),
            Piece::AccessBits { field, of } => field_name(Carriers::of(self.kind()), field, of).to_string(),
            Piece::Instruction { instruction, bits } => cache(instruction, bits),
            Piece::InstructionBits { instruction, field, of } => {
                format!("{} of {}", field_name(Carriers::CACHE, field, of), cache(instruction, of))
            }
        }
    }

    /// Why the machine's own tables say that no test can tell it from the original, if they do.
    pub fn inert(self, machine: &Machine) -> Option<&'static str> {
        match self.dropped {
            Piece::Wait { counter } => {
                let tested = Traffic::LOAD | Traffic::STORE | Traffic::DATA_SHARE;
                (!machine.counters[counter].counts.intersects(tested)).then_some("none makes a request that it counts")
            }
            Piece::AccessBits { field, of } => {
                let skips = |bits| machine.skips(self.kind(), Bits::new(bits));
                (skips(of) == skips(of & !field)).then_some("the access skips the same caches without it")
            }
            Piece::Instruction { instruction, bits } => {
                let idle = machine.reach(cache_op(instruction, bits)).is_empty();
                (idle && !writes_back(machine, instruction)).then_some("it reaches no cache")
            }
            Piece::InstructionBits { instruction, field, of } => {
                let reach = |bits| machine.reach(cache_op(instruction, bits));
                (reach(of) == reach(of & !field)).then_some("the instruction reaches the same caches without it")
            }
        }
    }

    fn kind(self) -> OpKind {
        match self.job {
            Job::Load => OpKind::Load,
            Job::Store => OpKind::Store,
            _ => OpKind::Rmw,
        }
    }
}

/// `sequence` less the pieces that `drops` picks. It is asked about each.
fn without(machine: &Machine, op: &MemoryOp, sequence: &Sequence, mut drops: impl FnMut(Mutant) -> bool) -> Sequence {
    // The legalizer narrows the scope of an access to LDS, and so gives it the workgroup's sequence.
    let narrowed = op.kind != OpKind::Fence && op.spaces == Spaces::LDS;
    let scope = if narrowed { op.scope.min(Scope::Workgroup) } else { op.scope };
    let mut drops = |job, dropped| drops(Mutant { scope, job, dropped });
    let access = match op.kind {
        OpKind::Load => Job::Load,
        OpKind::Store => Job::Store,
        _ => Job::Rmw,
    };
    let before = match op.kind {
        OpKind::Barrier => Job::Barrier,
        OpKind::Load if op.ordering.releases() => Job::SeqCstLoad,
        _ if op.ordering.releases() || op.failure.releases() => Job::Release,
        OpKind::Fence => Job::AcquireFence,
        _ => access,
    };
    let after = if op.is_atomic() { Job::Acquire } else { access };
    let of = sequence.bits.bits();
    let bits = kept_bits(machine, Carriers::of(op.kind), of, |field| drops(access, Piece::AccessBits { field, of }));
    let before = kept_steps(machine, &sequence.before, before, &mut drops);
    Sequence { before, bits, after: kept_steps(machine, &sequence.after, after, &mut drops) }
}

fn kept_steps(machine: &Machine, steps: &Steps, wait_job: Job, drops: &mut impl FnMut(Job, Piece) -> bool) -> Steps {
    let kept = |&step: &Step| match step {
        Step::Wait(counters) => {
            let kept = counters.indices().filter(|&counter| !drops(wait_job, Piece::Wait { counter }));
            Some(kept.map(Counters::at).collect()).filter(|kept: &Counters| !kept.is_empty()).map(Step::Wait)
        }
        Step::Cache(CacheOp { instruction, bits }) => {
            let job = if writes_back(machine, instruction) { Job::Release } else { Job::Acquire };
            let of = bits.bits();
            let drops_field = |field| drops(job, Piece::InstructionBits { instruction, field, of });
            let bits = kept_bits(machine, Carriers::CACHE, of, drops_field);
            let dropped = drops(job, Piece::Instruction { instruction, bits: of });
            (!dropped).then_some(Step::Cache(CacheOp { instruction, bits }))
        }
    };
    steps.iter().filter_map(kept).collect()
}

fn kept_bits(machine: &Machine, carrier: Carriers, bits: u8, mut drops: impl FnMut(u8) -> bool) -> Bits {
    let fields = machine.bit_names(carrier, Bits::new(bits)).map(|bit| bit.field.bits());
    Bits::new(fields.filter(|&field| drops(field)).fold(bits, |kept, field| kept & !field))
}

fn cache_op(instruction: u8, bits: u8) -> CacheOp {
    CacheOp::at(instruction).with(Bits::new(bits))
}

fn writes_back(machine: &Machine, instruction: u8) -> bool {
    machine.cache_instructions[usize::from(instruction)].effect.contains(Effect::WRITE_BACK)
}
