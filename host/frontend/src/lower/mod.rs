//! Turns a kernel's IR into the core's kernel format.
//!
//! ```text
//! IR ──translate──▶ graph ──passes──▶ graph, ordered and divergence-aware ──emit──▶ instructions
//! ```
//!
//! The `graph` is SSA over 32- and 64-bit values and the core's own operations; `expand` spells wider,
//! narrower and odder arithmetic in those. `link` does all that for each function that the kernel calls.

mod amend;
mod arguments;
mod emit;
mod expand;
mod graph;
mod link;
mod listing;
mod passes;
pub mod printf;
mod translate;
mod variables;

use wavetank_core::kernel::{Access, Breadth, Constant, Function, Instruction, Kernel, KernelParts, Needs};
use wavetank_core::legalizer::MemoryOp;
use wavetank_core::matrix::Matrix;
use wavetank_core::memory::layout;
use wavetank_core::plugin::Features;
use wavetank_core::shape::WaveSize;

pub use amend::Amendment;
pub use arguments::{ArgumentBlock, Environment};
pub use link::{DYNAMIC_STACK_BYTES, MAX_PRIVATE_BYTES, RECURSION_DEPTH};
pub use passes::MAX_LOOP_DEPTH;
pub use translate::MAX_OPERATIONS;
pub use variables::{GlobalVariable, Globals};

use crate::ir::{FunctionId, LocationId, Module};
use crate::{Error, LdsLayout, Signature};

/// How to lower a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    /// The wave size that the IR was compiled for.
    pub wave_size: WaveSize,
    /// The most 32-bit vector registers that a function may use. Values beyond them are spilled.
    pub registers: u32,
    /// The lanes that its registers serve.
    pub breadth: Breadth,
    /// Whether each wave has only its first lane, so that every register can be a scalar.
    pub single_lane: bool,
    /// Whether to inline calls, keep private variables in registers and fuse operations. Results are the same, but
    /// an observer no longer sees those variables' loads and stores, or what is fused.
    pub optimize: bool,
    /// The address from which the module's [`Globals`] are laid out.
    pub variables: u64,
    /// The device's [units](wavetank_core::shape::Shape) on each die, for a kernel that asks where it runs.
    pub units_per_die: u32,
    /// Those in each workgroup processor: two in CU mode, and else one.
    pub units_per_wgp: u32,
}

impl Options {
    /// The fastest code for whole waves, with no limit on registers.
    pub fn new(wave_size: WaveSize) -> Self {
        Self {
            wave_size,
            registers: u32::MAX,
            breadth: Breadth::Wave,
            single_lane: false,
            optimize: true,
            variables: layout::VARIABLES,
            units_per_die: u32::MAX,
            units_per_wgp: 1,
        }
    }
}

/// The IR instruction that some lowered code stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Origin {
    /// The function that holds it.
    pub function: FunctionId,
    /// Its line in the IR text.
    pub line: u32,
    /// Its place in the kernel's source, if the IR says.
    pub location: Option<LocationId>,
}

impl Origin {
    /// An error at this instruction.
    pub fn error(&self, message: impl Into<String>) -> Error {
        Error { line: self.line, location: self.location, message: message.into() }
    }
}

/// An [`Origin`], and the call through which it was inlined.
#[derive(Clone, Copy, Debug)]
struct Site {
    origin: Origin,
    caller: Option<SiteId>,
}

/// An index into the [`Site`]s of a kernel.
type SiteId = u32;

/// A wait or cache instruction that the kernel spells out, as an intrinsic or in inline assembly. Only a
/// generation knows what it means.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Explicit {
    /// As the assembler spells it, in lower case: `s_waitcnt`, `buffer_wbl2`.
    pub mnemonic: String,
    /// The rest of the assembler's line: `vmcnt(0) lgkmcnt(0)`, `sc1`, or an intrinsic's immediate in decimal.
    pub operands: String,
    /// Where it is.
    pub origin: Origin,
}

/// The tables of [`KernelParts`], and where each instruction came from.
#[derive(Clone, Debug, Default)]
struct Tables {
    code: Vec<Instruction>,
    /// By instruction.
    sites: Vec<SiteId>,
    functions: Vec<Function>,
    accesses: Vec<Access>,
    matrices: Vec<Matrix>,
    orders: Vec<MemoryOp>,
    constants: Vec<Constant>,
    lane_tables: Vec<[u8; 64]>,
    needs: Needs,
}

/// A kernel in the core's format, with what it takes to launch it and to explain it.
#[derive(Clone, Debug)]
pub struct Lowered {
    /// Its explicit arguments.
    pub signature: Signature,
    /// The block that holds those and the implicit ones.
    pub arguments: ArgumentBlock,
    /// Its LDS variables.
    pub lds: LdsLayout,
    /// What each [`Instruction::Explicit`] stands for.
    pub explicit: Vec<Explicit>,
    /// Each set of instructions that it uses and that only some devices have, with a place that uses it.
    pub required: Vec<(Features, Origin)>,
    /// Whether it needs the [`printf`] buffer.
    pub prints: bool,
    /// The most 32-bit vector registers that one of its functions uses.
    pub registers: u32,
    wave_size: WaveSize,
    breadth: Breadth,
    tables: Tables,
    sites: Vec<Site>,
}

impl Lowered {
    /// The kernel.
    #[allow(unsafe_code)]
    pub fn kernel(&self) -> Kernel<'_> {
        // SAFETY: only `lower` and `amended` give out a `Lowered`. Both check its tables, which are private.
        unsafe { Kernel::checked_before(self.parts()) }
    }

    /// The IR instruction behind instruction `pc`.
    pub fn origin(&self, pc: u32) -> Origin {
        self.sites[self.tables.sites[pc as usize] as usize].origin
    }

    /// The [origin](Self::origin) of instruction `pc`, then each call that the lowering inlined it through.
    pub fn origins(&self, pc: u32) -> impl Iterator<Item = Origin> {
        let site = |id: SiteId| &self.sites[id as usize];
        std::iter::successors(Some(site(self.tables.sites[pc as usize])), move |inner| inner.caller.map(site))
            .map(|site| site.origin)
    }

    fn parts(&self) -> KernelParts<'_> {
        let Tables { code, functions, accesses, matrices, orders, constants, lane_tables, needs, .. } = &self.tables;
        KernelParts {
            wave_size: self.wave_size,
            breadth: self.breadth,
            code,
            functions,
            accesses,
            matrices,
            orders,
            constants,
            lane_tables,
            needs: *needs,
        }
    }
}

/// Lowers `kernel` and all that it calls. Its variables are at the addresses that [`Globals`] gives.
///
/// # Errors
/// If it reaches anything malformed or unsupported, or is past a limit.
pub fn lower(module: &Module, kernel: FunctionId, options: &Options) -> Result<Lowered, Error> {
    let lowered = link::link(module, kernel, options)?;
    let line = module.functions[kernel.index()].line;
    let too_large = |invalid| Error { line, location: None, message: format!("this kernel is too large: {invalid}") };
    Kernel::new(lowered.parts()).map_err(too_large)?;
    Ok(lowered)
}
