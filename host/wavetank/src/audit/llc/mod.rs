//! Sequences taken from a real compiler.

pub mod mir;

use std::path::Path;

use wavetank_core::legalizer::{Bits, CacheOp, Counters, Hints, MemoryOp, OpKind, Scope, Sequence, Spaces, Step};
use wavetank_core::plugin::{Carriers, Machine, Support};
use wavetank_core::shape::WaveSize;

use crate::device::{processor, spelling};
use crate::explore::{Platform, Sequences};
use crate::{Error, Result};
use mir::Words;

/// LLVM 19 and LLVM 22 name a fence's tags differently, and each ignores the other's.
const METADATA: &str = r#"!0 = !{}
!1 = !{!2, !3}
!2 = !{!"amdgpu-synchronize-as", !"global"}
!3 = !{!"amdgpu-as", !"global"}
!4 = !{!5, !6}
!5 = !{!"amdgpu-synchronize-as", !"local"}
!6 = !{!"amdgpu-as", !"local"}
"#;

/// The inner error says that `llc` runs, but cannot compile for `platform`.
pub fn accepts(llc: &Path, platform: &Platform) -> Result<Result<()>> {
    let module = module(&[MemoryOp::plain(OpKind::Load, Spaces::GLOBAL)], platform);
    Ok(mir::legalize(llc, platform.device.processor(), &module)?.map(drop))
}

/// Replaces each of `sequences` with what `llc` makes of its operation. A barrier keeps its own, since a later pass
/// than the legalizer decides that.
pub fn replace(sequences: &mut Sequences, llc: &Path, platform: &Platform) -> Result<()> {
    if platform.mode.precise_memory {
        return Err(Error::new("--llc cannot see the waits of precise memory, which a pass after the legalizer adds"));
    }
    let ops: Vec<_> = sequences.keys().copied().filter(|op| op.kind != OpKind::Barrier).collect();
    let functions = mir::legalize(llc, platform.device.processor(), &module(&ops, platform))??;
    if functions.len() != ops.len() {
        return Err(Error::new(format!("{} did not print machine IR, as llc does", llc.display())));
    }
    for (op, steps) in ops.into_iter().zip(functions) {
        let context = || format!("what {} makes of `{}`", llc.display(), spelling::operation(&op));
        sequences.insert(op, sequence(platform.machine(), &op, &steps).map_err(|error| error.about(context()))?);
    }
    Ok(())
}

/// One ordinary function for each operation, so that nothing else in it touches memory.
fn module(ops: &[MemoryOp], Platform { device, mode, .. }: &Platform) -> String {
    // LLVM has no HSA target for a processor without flat instructions.
    let mesa = mode.graphics_runtime || matches!(processor::version(device.processor()), Some([6, _]));
    let mut text = format!("target triple = \"amdgcn-{}\"\n", if mesa { "mesa-mesa3d" } else { "amd-amdhsa" });
    text.extend(ops.iter().enumerate().map(|(number, op)| function(number, op)));
    let has_wgp_mode = device.generation().plugin.support().contains(Support::WGP_MODE);
    let features = [
        (mode.tgsplit, "+tgsplit"),
        (has_wgp_mode && mode.cu_mode, "+cumode"),
        (has_wgp_mode && mode.wave_size == WaveSize::Wave64, "+wavefrontsize64"),
    ];
    let features: Vec<_> = features.into_iter().filter_map(|(on, feature)| on.then_some(feature)).collect();
    text + &format!("attributes #0 = {{ nounwind \"target-features\"=\"{}\" }}\n{METADATA}", features.join(","))
}

fn function(number: usize, op: &MemoryOp) -> String {
    let (space, tags) = match op.spaces {
        Spaces::GLOBAL => (1, ", !mmra !1"),
        Spaces::LDS => (3, ", !mmra !4"),
        _ => (0, ""),
    };
    let volatile = if op.hints.contains(Hints::VOLATILE) { "volatile " } else { "" };
    let atomic = if op.is_atomic() { "atomic " } else { "" };
    let (pointer, order) = (format!("ptr addrspace({space}) %p"), order(op));
    let body = match op.kind {
        OpKind::Load => format!("%v = load {atomic}{volatile}i32, {pointer} {order}, align 4"),
        OpKind::Store => format!("store {atomic}{volatile}i32 %x, {pointer} {order}, align 4"),
        // Without the metadata, llc may expand it into a loop.
        OpKind::Rmw => format!("%v = atomicrmw xor {pointer}, i32 %x {order}, !amdgpu.no.remote.memory !0"),
        OpKind::CompareExchange => {
            format!("%pair = cmpxchg {pointer}, i32 %x, i32 7 {order}\n%v = extractvalue {{ i32, i1 }} %pair, 0")
        }
        OpKind::Fence | OpKind::Barrier => format!("fence {order}{tags}"),
    };
    let result = if op.returns_value() { "%v" } else { "0" };
    format!("define i32 @f{number}({pointer}, i32 %x) #0 {{\n{body}\nret i32 {result}\n}}\n")
}

/// The scope and the orderings of an atomic operation.
fn order(op: &MemoryOp) -> String {
    let scope = (op.scope != Scope::System).then(|| spelling::scope(op.scope));
    let name: Vec<_> =
        scope.into_iter().chain(op.hints.contains(Hints::ONE_ADDRESS_SPACE).then_some("one-as")).collect();
    let orderings: Vec<_> = [op.ordering, op.failure].into_iter().filter_map(spelling::ordering).collect();
    if op.is_atomic() { format!("syncscope(\"{}\") {}", name.join("-"), orderings.join(" ")) } else { String::new() }
}

/// Looks each word up in the machine's tables.
fn sequence(machine: &Machine, op: &MemoryOp, steps: &[Words]) -> Result<Sequence> {
    let unknown = |word: &str| Error::new(format!("the device's plugin does not know `{word}`"));
    let mut sequence = Sequence::default();
    let mut accesses = 0;
    for (name, words) in steps {
        let bits = |carrier| -> Result<Bits> {
            words.iter().map(|word| machine.bits_named(carrier, word).ok_or_else(|| unknown(word))).collect()
        };
        let step = match name.as_str() {
            "load" | "store" | "rmw" | "cmpxchg" => {
                sequence.bits = bits(Carriers::of(op.kind))?;
                accesses += 1;
                continue;
            }
            "wait" if words.is_empty() => continue,
            "wait" => {
                let counter = |word: &String| machine.counter_named(word).ok_or_else(|| unknown(word));
                Step::Wait(words.iter().map(|word| Ok(Counters::at(counter(word)?.into()))).collect::<Result<_>>()?)
            }
            _ => {
                let instruction = machine.cache_instruction_named(name).ok_or_else(|| unknown(name))?;
                Step::Cache(CacheOp::at(instruction).with(bits(Carriers::CACHE)?))
            }
        };
        let steps = if accesses == 0 { &mut sequence.before } else { &mut sequence.after };
        steps.push(step).map_err(|_| Error::new("it has more steps than a sequence can hold"))?;
    }
    if accesses != usize::from(op.kind != OpKind::Fence) {
        return Err(Error::new(format!("it has {accesses} memory instructions")));
    }
    Ok(sequence)
}
