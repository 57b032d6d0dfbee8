//! Words for memory operations, modes and legalized sequences.

use wavetank_core::legalizer::{
    Bits, Counters, Hints, MemoryOp, Mode, OpKind, Ordering, Scope, Sequence, Spaces, Step,
};
use wavetank_core::plugin::{Carriers, Features, Machine, Part};

/// Each step of `op`'s sequence, the access included: its name, then its counters or cache bits as the
/// assembler spells them.
pub fn sequence(machine: &Machine, op: &MemoryOp, sequence: &Sequence) -> Vec<String> {
    let private = op.spaces == Spaces::SCRATCH && !machine.features.contains(Features::SCRATCH_ATOMICS);
    let access = match op.kind {
        OpKind::Fence => Vec::new(),
        OpKind::Rmw | OpKind::CompareExchange if private => vec!["load".into(), "store".into()],
        _ => vec![with_bits(machine, kind(op), Carriers::of(op.kind), sequence.bits)],
    };
    let steps = |steps: &[Step]| steps.iter().map(|&each| step(machine, each)).collect::<Vec<_>>();
    steps(&sequence.before).into_iter().chain(access).chain(steps(&sequence.after)).collect()
}

/// One wait or cache instruction.
pub fn step(machine: &Machine, step: Step) -> String {
    match step {
        Step::Wait(set) => format!("wait {}", counters(machine, set)),
        Step::Cache(op) => {
            let mnemonic = machine.cache_instructions[usize::from(op.instruction)].mnemonic;
            with_bits(machine, mnemonic.as_str(), Carriers::CACHE, op.bits)
        }
    }
}

/// The names of a set of counters.
pub fn counters(machine: &Machine, set: Counters) -> String {
    set.indices().map(|index| machine.counters[index].name.as_str()).collect::<Vec<_>>().join(" ")
}

/// An instruction called `name`, with its cache bits.
pub fn with_bits(machine: &Machine, name: &str, carrier: Carriers, bits: Bits) -> String {
    let mut text = name.to_owned();
    let mut unnamed = bits;
    for bit in machine.bit_names(carrier, bits) {
        text = format!("{text} {}", bit.name);
        unnamed -= bit.field;
    }
    // Only an intrinsic can set bits that the generation has no name for.
    if unnamed.is_empty() { text } else { format!("{text} cpol:{:#x}", unnamed.bits()) }
}

/// An operation as the source states it, such as `store global release agent-one-as`.
pub fn operation(op: &MemoryOp) -> String {
    let mut words: Vec<&str> = vec![kind(op)];
    words.extend(match op.spaces {
        Spaces::FLAT => vec!["flat"],
        Spaces::ORDERABLE => Vec::new(),
        _ if op.hints.contains(Hints::LDS_DMA) => vec!["global"],
        spaces => SPACES.iter().filter(|(space, _)| spaces.contains(*space)).map(|&(_, name)| name).collect(),
    });
    words.extend([ordering(op.ordering), ordering(op.failure)].iter().flatten());
    let scope =
        format!("{}{}", scope(op.scope), if op.hints.contains(Hints::ONE_ADDRESS_SPACE) { "-one-as" } else { "" });
    words.extend(op.is_atomic().then_some(scope.as_str()));
    words.extend(HINTS.iter().filter(|(hint, _)| op.hints.contains(*hint)).map(|&(_, name)| name));
    words.join(" ")
}

const SPACES: [(Spaces, &str); 5] = [
    (Spaces::GLOBAL, "global"),
    (Spaces::LDS, "lds"),
    (Spaces::SCRATCH, "scratch"),
    (Spaces::GDS, "gds"),
    (Spaces::OTHER, "constant"),
];

const HINTS: [(Hints, &str); 4] = [
    (Hints::VOLATILE, "volatile"),
    (Hints::NONTEMPORAL, "nontemporal"),
    (Hints::LAST_USE, "last-use"),
    (Hints::RESULT_USED, "returning"),
];

fn kind(op: &MemoryOp) -> &'static str {
    match op.kind {
        OpKind::Load if op.hints.contains(Hints::LDS_DMA) => "load_to_lds",
        OpKind::Load => "load",
        OpKind::Store => "store",
        OpKind::Rmw => "rmw",
        OpKind::CompareExchange => "cmpxchg",
        OpKind::Fence => "fence",
        OpKind::Barrier => "barrier",
    }
}

/// LLVM's name for an atomic ordering.
pub fn ordering(ordering: Ordering) -> Option<&'static str> {
    Some(match ordering {
        Ordering::NotAtomic => return None,
        Ordering::Unordered => "unordered",
        Ordering::Monotonic => "monotonic",
        Ordering::Acquire => "acquire",
        Ordering::Release => "release",
        Ordering::AcquireRelease => "acq_rel",
        Ordering::SequentiallyConsistent => "seq_cst",
    })
}

/// LLVM's name for a scope.
pub fn scope(scope: Scope) -> &'static str {
    match scope {
        Scope::SingleThread => "singlethread",
        Scope::Wavefront => "wavefront",
        Scope::Workgroup => "workgroup",
        Scope::Cluster => "cluster",
        Scope::Agent => "agent",
        Scope::System => "system",
    }
}

/// The name of a part of a device.
pub fn part(part: Part) -> &'static str {
    match part {
        Part::SimdPair => "SIMD pair",
        Part::ComputeUnit => "compute unit",
        Part::WorkgroupProcessor => "workgroup processor",
        Part::ShaderArray => "shader array",
        Part::ShaderEngine => "shader engine",
        Part::Die => "die",
    }
}

/// A mode, such as `wave32, WGP mode`.
pub fn mode(mode: Mode) -> String {
    let switches =
        [(!mode.cu_mode, ", WGP mode"), (mode.tgsplit, ", tgsplit"), (mode.precise_memory, ", precise memory")];
    let switches: String = switches.into_iter().filter_map(|(on, text)| on.then_some(text)).collect();
    format!("wave{}{switches}", mode.wave_size.lanes())
}
