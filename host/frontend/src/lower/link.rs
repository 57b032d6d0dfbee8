//! Lowers the entry point and each function that it still calls once simplified, and sizes the stacks.

use petgraph::algo::toposort;
use petgraph::graph::DiGraph;
use rustc_hash::FxHashMap;
use wavetank_core::kernel::{Function, Instruction, Reg, TrapCause};

use super::emit::{Output, emit};
use super::graph::{Graph, Kind};
use super::translate::{Symbols, Unit};
use super::{ArgumentBlock, Explicit, Globals, Lowered, Options, passes};
use crate::ir::{FunctionId, Module, Variable};
use crate::{Error, LdsLayout, Signature};

/// The most private memory that a work-item may have.
pub const MAX_PRIVATE_BYTES: u32 = 1 << 20;
/// How deep a recursion can go at least, unless it runs out of private memory first.
pub const RECURSION_DEPTH: u32 = 1024;
/// The private memory that a work-item has for variables whose size is not a constant.
pub const DYNAMIC_STACK_BYTES: u32 = 16 << 10;

/// The IR instructions that may be copied into callers, over a whole kernel.
const INLINING_BUDGET: usize = 100_000;

/// The kernel's table of functions: the entry point, those whose address is taken, then the others.
struct Functions {
    /// With a graph, once a call of it has been seen.
    table: Vec<(FunctionId, Option<Graph>)>,
    indices: FxHashMap<FunctionId, usize>,
    /// From caller to callee.
    calls: Vec<(u32, u32)>,
}

pub(super) fn link(module: &Module, kernel: FunctionId, options: &Options) -> Result<Lowered, Error> {
    let function = &module.functions[kernel.index()];
    if function.blocks.is_empty() {
        return Err(Error {
            line: function.line,
            location: None,
            message: "this kernel is declared but not defined".into(),
        });
    }
    let has_constructors =
        |variable: &&Variable| variable.name == "llvm.global_ctors" && module.types.size(variable.ty) > 0;
    if let Some(list) = module.variables.iter().find(has_constructors) {
        return Err(Error { line: list.line, location: None, message: "global constructors are not supported".into() });
    }
    let (signature, lds, globals) =
        (Signature::of(module, kernel)?, LdsLayout::of(module, kernel)?, Globals::at(module, options.variables));
    let arguments = ArgumentBlock::of(module, &signature);
    let offsets = lds.variables.iter().map(|variable| (variable.id, variable.offset)).collect();
    let mut unit = Unit {
        symbols: Symbols { module, globals: &globals, lds: offsets },
        options,
        signature: &signature,
        arguments,
        static_lds_bytes: lds.fixed_size,
        sites: Vec::new(),
        inlining_budget: if options.optimize { INLINING_BUDGET } else { 0 },
        prints: false,
        flushes: ["denormal-fp-math-f32", "denormal-fp-math"]
            .into_iter()
            .find_map(|key| module.functions[kernel.index()].attribute(key))
            .is_some_and(|mode| mode.starts_with("preserve-sign")),
    };
    let functions = Functions::reached(&mut unit, kernel)?;

    let (mut output, mut frames) = (Output::default(), Vec::new());
    for (_, graph) in &functions.table {
        match graph {
            Some(graph) => frames
                .push(emit(&mut output, graph, options, &functions.indices).map_err(|failure| unit.error(failure))?),
            None => add_uncallable(&mut output),
        }
    }
    size_stacks(&mut output, &frames, toposort(&DiGraph::<(), ()>::from_edges(&functions.calls), None).is_err());

    let Unit { sites, prints, .. } = unit;
    let explicit = output.explicit.iter().map(|(text, site)| {
        let (mnemonic, operands) = text.split_once(' ').unwrap_or((text, ""));
        Explicit { mnemonic: mnemonic.into(), operands: operands.into(), origin: sites[*site as usize].origin }
    });
    let required = output.required.iter().map(|&(features, site)| (features, sites[site as usize].origin)).collect();
    let (explicit, registers, tables) = (explicit.collect(), output.registers, output.tables);
    Ok(Lowered {
        signature,
        arguments,
        lds,
        explicit,
        required,
        prints,
        registers,
        wave_size: options.wave_size,
        breadth: options.breadth,
        tables,
        sites,
    })
}

impl Functions {
    fn reached(unit: &mut Unit<'_>, kernel: FunctionId) -> Result<Self, Error> {
        let (module, addressed) = (unit.symbols.module, &unit.symbols.globals.functions);
        let table = [kernel].iter().chain(addressed).map(|&id| (id, None)).collect();
        let mut functions = Self { table, indices: addressed.iter().copied().zip(1..).collect(), calls: Vec::new() };
        let mut pending = vec![0];
        while let Some(caller) = pending.pop() {
            let (id, None) = functions.table[caller] else { continue };
            let mut graph = unit.translate(id, caller == 0)?;
            passes::run(&mut graph, unit, caller == 0).map_err(|failure| unit.error(failure))?;
            let mut callees = Vec::new();
            let mut calls_pointer = false;
            for &node in graph.blocks.iter().flat_map(|block| &block.nodes) {
                match graph[node].kind {
                    Kind::Call(Some(callee)) => callees.push(callee),
                    Kind::Call(None) => calls_pointer = true,
                    _ => {}
                }
            }
            callees
                .extend(addressed.iter().filter(|id| calls_pointer && !module.functions[id.index()].blocks.is_empty()));
            for callee in callees {
                let index = *functions.indices.entry(callee).or_insert_with(|| {
                    functions.table.push((callee, None));
                    functions.table.len() - 1
                });
                functions.calls.push((caller as u32, index as u32));
                pending.push(index);
            }
            functions.table[caller].1 = Some(graph);
        }
        Ok(functions)
    }
}

/// Holds the place of a function that has an address, but no body or no call that could reach it.
fn add_uncallable(output: &mut Output) {
    let tables = &mut output.tables;
    tables.functions.push(Function {
        entry: tables.code.len() as u32,
        private_bytes: 0,
        private_align: 4,
        steering_chunks: 0,
    });
    tables.code.extend([Instruction::Trap { cause: TrapCause::Unreachable }, Instruction::Return]);
    tables.sites.extend([0, 0]);
}

/// Makes room for every function at once, and with recursion for the largest many times over. Only what is used is
/// ever touched.
fn size_stacks(output: &mut Output, frames: &[u32], is_recursive: bool) {
    let tables = &mut output.tables;
    let total = |sizes: &[u32]| {
        let repeated = sizes[1..]
            .iter()
            .max()
            .filter(|_| is_recursive)
            .map_or(0, |largest| largest.saturating_mul(RECURSION_DEPTH));
        sizes.iter().fold(repeated, |total, &size| total.saturating_add(size))
    };
    let calls = tables.code.iter().any(|instruction| matches!(instruction, Instruction::Call { .. }));
    let resizes = tables.code.iter().any(|instruction| matches!(instruction, Instruction::ResizeStack { .. }));
    // A called function's variables may start after some padding.
    let padded = |(index, function): (usize, &Function)| match function.private_bytes {
        bytes if index == 0 || bytes == 0 => bytes.next_multiple_of(4),
        bytes => bytes.next_multiple_of(4) + function.private_align - 4,
    };
    let stacks: Vec<_> = tables.functions.iter().enumerate().map(padded).collect();
    tables.needs.deepest_frame = if calls { total(frames).min(Reg::POSITIONS - 1) } else { 0 };
    tables.needs.private_bytes =
        total(&stacks).saturating_add(if resizes { DYNAMIC_STACK_BYTES } else { 0 }).min(MAX_PRIVATE_BYTES);
}
