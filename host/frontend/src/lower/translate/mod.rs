//! Builds the [`Graph`] of one function from its IR.

mod calls;
mod compute;
mod control;
mod intrinsics;
mod memory;
mod operands;
mod transfer;

use rustc_hash::FxHashMap;
use wavetank_core::kernel::Width;
use wavetank_core::memory::layout;

pub(super) use operands::write_constant;

use super::expand::{Rounding, Scalar};
use super::graph::{ENTRY, Exit, Graph, Kind};
use super::passes::Failure;
use super::{ArgumentBlock, Globals, Options, Origin, Site, SiteId};
use crate::ir::{FunctionId, Module, Passing, VariableId};
use crate::memory_op::Describer;
use crate::{Error, Signature};

/// The most 32- and 64-bit operations that a function may expand to.
pub const MAX_OPERATIONS: usize = 1 << 22;

/// A value of any type, as its scalars in the order of memory.
type Scalars = Vec<Scalar>;

/// Why an instruction cannot be lowered.
type Refusal = String;

type Result<T> = std::result::Result<T, Refusal>;

/// The addresses that a module's names stand for.
pub(super) struct Symbols<'a> {
    pub module: &'a Module,
    pub globals: &'a Globals,
    pub lds: FxHashMap<VariableId, u32>,
}

/// What the functions of one kernel share.
pub(super) struct Unit<'a> {
    pub symbols: Symbols<'a>,
    pub options: &'a Options,
    pub signature: &'a Signature,
    pub arguments: ArgumentBlock,
    pub static_lds_bytes: u32,
    pub sites: Vec<Site>,
    /// How many more IR instructions may be copied into callers.
    pub inlining_budget: usize,
    /// Whether a function has asked for a record of the `printf` buffer.
    pub prints: bool,
    /// See [`Graph::flushes`]. The hardware has one mode for a whole kernel.
    pub flushes: bool,
}

/// Translates what needs no running function: constants, and pure operations on values that are known.
struct Evaluator<'a> {
    symbols: &'a Symbols<'a>,
    graph: Graph,
    /// The values of the function that is being translated, once they are defined.
    locals: Vec<Option<Scalars>>,
}

struct Translator<'a> {
    values: Evaluator<'a>,
    module: &'a Module,
    options: &'a Options,
    arguments: ArgumentBlock,
    static_lds_bytes: u32,
    sites: &'a mut Vec<Site>,
    inlining_budget: &'a mut usize,
    prints: &'a mut bool,
    /// The functions whose bodies are being translated, outermost first.
    active: Vec<(FunctionId, Describer<'a>)>,
    /// What the kernel has set the hardware's rounding to, for floats and for the other formats.
    rounding: [Option<Rounding>; 2],
}

impl Unit<'_> {
    pub fn error(&self, (site, cause): Failure) -> Error {
        self.sites[site as usize].origin.error(cause)
    }

    /// The graph of `function`, as the kernel's entry point or as a function to call.
    pub fn translate(&mut self, function: FunctionId, is_entry: bool) -> std::result::Result<Graph, Error> {
        let module = self.symbols.module;
        let origin = Origin { function, line: module.functions[function.index()].line, location: None };
        self.sites.push(Site { origin, caller: None });
        let mut graph = Graph::new(self.sites.len() as SiteId - 1, self.options.breadth);
        graph.flushes = self.flushes;
        let mut translator = Translator {
            values: Evaluator { symbols: &self.symbols, graph, locals: Vec::new() },
            module,
            options: self.options,
            arguments: self.arguments,
            static_lds_bytes: self.static_lds_bytes,
            sites: &mut self.sites,
            inlining_budget: &mut self.inlining_budget,
            prints: &mut self.prints,
            active: Vec::new(),
            rounding: [None; 2],
        };
        let arguments = if is_entry {
            translator.kernel_arguments(function, self.signature)
        } else {
            translator.parameters(function)
        };
        let results = arguments.and_then(|arguments| translator.body(function, arguments, None));
        let results = results.unwrap_or_else(|cause| translator.refuse(cause));
        let mut graph = translator.values.graph;
        let results = results.iter().flat_map(|scalar| scalar.limbs.clone()).filter(|_| !is_entry).collect();
        graph.finish(Exit::Return(results), ENTRY);
        if graph.len() > MAX_OPERATIONS {
            return Err(origin.error(format!("a function may expand to at most {MAX_OPERATIONS} operations")));
        }
        Ok(graph)
    }
}

impl Translator<'_> {
    fn graph(&mut self) -> &mut Graph {
        &mut self.values.graph
    }

    fn refuse(&mut self, cause: Refusal) -> Scalars {
        self.graph().push(Kind::Refused(cause.into()), Width::Word, &[]);
        Vec::new()
    }

    fn kernel_arguments(&mut self, kernel: FunctionId, signature: &Signature) -> Result<Vec<Scalars>> {
        let params = self.module.functions[kernel.index()].params.iter().zip(&signature.parameters);
        params
            .map(|(param, placed)| {
                let address = self.graph().long(layout::ARGUMENTS + u64::from(placed.offset));
                let place = memory::read_only(address);
                match param.passing {
                    Passing::Direct => self.load(param.ty, place),
                    Passing::ByReference(_) if self.module.types.scalar_bits(param.ty) == Some(64) => {
                        Ok(vec![Scalar::long(address)])
                    }
                    Passing::ByReference(ty) | Passing::ByValue(ty) => self.private_copy(param, ty, place),
                }
            })
            .collect()
    }

    fn parameters(&mut self, function: FunctionId) -> Result<Vec<Scalars>> {
        let params = &self.module.functions[function.index()].params;
        let arguments = params.iter().map(|param| self.values.parameters(ENTRY, param.ty)).collect::<Result<_>>()?;
        self.copy_by_value(function, arguments)
    }
}
