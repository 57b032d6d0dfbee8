//! What the hardware would issue for each lowered instruction.
//!
//! The lowering suits the host: it splits what the hardware does in one instruction, and joins what takes many. So
//! each instruction is weighed by its own operation and by the IR that it came from.

use rustc_hash::FxHashMap;
use wavetank_core::alu::AluOp;
use wavetank_core::kernel::{Access, CrossLaneOp, Instruction, Kernel, Reg, Segment, Special, Width};
use wavetank_core::timed::{Route, Weight};
use wavetank_frontend::ir::{self, BinaryOp, Module, Op};

use super::routes::{blocks, results};
use crate::device::IssueTiming;
use crate::sim::Program;

/// Machine instructions. A fraction is a share of a packed one.
#[derive(Clone, Copy, Default)]
struct Work {
    /// In units of one full-rate instruction.
    vector: f32,
    scalar: f32,
    /// Memory instructions and the like, which occupy neither ALU.
    other: f32,
    /// Cycles that the wave loses besides.
    pause: u32,
    /// Cycles that only the result is late by.
    latency: u32,
}

impl Work {
    fn vector(vector: f32) -> Self {
        Self { vector, ..Self::default() }
    }

    fn scalar(scalar: f32) -> Self {
        Self { scalar, ..Self::default() }
    }
}

/// A weight for each instruction of `kernel`.
pub fn estimate(program: &Program, kernel: &Kernel<'_>, routes: &[Route]) -> Vec<Weight> {
    let (module, timing) = (&program.source().module, &program.device().config().timing);
    let pass = kernel.wave_size.lanes().div_ceil(timing.issue.lanes);
    let scales = Scales { module, kernel, issue: &timing.issue, lds_latency: timing.lds.latency, pass };
    let origin = |pc: usize| {
        let origin = program.lowered().origin(pc as u32);
        module.functions[origin.function.index()].instruction_at(origin.line)
    };

    let mut work = vec![Work::default(); kernel.code.len()];
    for block in blocks(kernel) {
        // The addresses that have been computed in this block and are still in their registers, by their index.
        let mut computed = FxHashMap::default();
        let origins: Vec<_> = block.map(|pc| (pc, origin(pc))).collect();
        for run in origins.chunk_by(|a, b| a.1.map(std::ptr::from_ref) == b.1.map(std::ptr::from_ref)) {
            let (pcs, origin) = (run[0].0..run[0].0 + run.len(), run[0].1);
            for pc in pcs.clone() {
                let instruction = &kernel.code[pc];
                work[pc] = match *instruction {
                    Instruction::Access { index } => {
                        access(&kernel.accesses[index as usize], routes[index as usize], &mut computed)
                    }
                    _ => scales.instruction(pc, origin),
                };
                results(kernel, instruction).iter().for_each(|written| _ = computed.remove(written));
            }
            if let Some((origin, name)) = origin.and_then(|origin| Some((origin, hardware_intrinsic(module, origin)?)))
            {
                scales.collapse(name, origin, &kernel.code[pcs.clone()], &mut work[pcs]);
            }
        }
    }
    work.into_iter().map(|work| scales.weight(work)).collect()
}

fn access(access: &Access, route: Route, computed: &mut FxHashMap<Reg, Reg>) -> Work {
    let address = &access.address;
    let work = match route {
        Route::Merged { .. } => return Work::default(),
        // Counting the lanes, picking one, and sharing out the result.
        Route::Combined => Work { vector: 4.0, scalar: 4.0, ..Work::default() },
        _ if access.segment == Segment::Spill || address.index.is_constant() => Work::default(),
        _ if computed.insert(address.index, address.base) == Some(address.base) => Work::default(),
        _ if address.index.is_vector() => Work::vector(1.0),
        _ => Work::scalar(access.segment.address_width().scalar_chunks() as f32),
    };
    Work { other: access.bytes().div_ceil(16) as f32, ..work }
}

/// The name, after `llvm.amdgcn.`, of the intrinsic that `instruction` calls.
fn hardware_intrinsic<'a>(module: &'a Module, instruction: &ir::Instruction) -> Option<&'a str> {
    module.callee(&instruction.op)?.strip_prefix("llvm.amdgcn.")
}

struct Scales<'a> {
    module: &'a Module,
    kernel: &'a Kernel<'a>,
    issue: &'a IssueTiming,
    lds_latency: u32,
    /// The cycles in which a SIMD computes a wave's lanes.
    pass: u32,
}

impl Scales<'_> {
    fn weight(&self, Work { vector, scalar, other, pause, latency }: Work) -> Weight {
        let (period, pass) = (self.issue.period as f32, self.pass as f32);
        let issue = (vector * pass.max(period) + (scalar + other) * period).ceil() + pause as f32;
        let pipeline = if vector > 0.0 { (self.issue.latency as f32 - pass.max(period)).max(0.0) } else { 0.0 };
        Weight {
            issue: issue as u16,
            latency: (issue + pipeline + latency as f32) as u16,
            vector: (vector * pass).ceil() as u16,
            scalar: (scalar * period).ceil() as u16,
        }
    }

    fn instruction(&self, pc: usize, origin: Option<&ir::Instruction>) -> Work {
        let branch =
            |scalar| Work { pause: self.issue.branch.saturating_sub(self.issue.period), ..Work::scalar(scalar) };
        match self.kernel.code[pc] {
            Instruction::Alu { op, width, dst, src } => self.alu(op, width, dst, src, origin),
            Instruction::CrossLane { op: CrossLaneOp::Ballot, .. } => Work::scalar(1.0),
            Instruction::CrossLane { .. } => Work::vector(1.0),
            Instruction::Special { value: Special::Clock, .. } | Instruction::ResizeStack { .. } => Work::scalar(1.0),
            Instruction::Jump { target } if target as usize == pc + 1 => Work::default(),
            // Lanes that may part cost the saving and restoring of the mask.
            Instruction::Branch { condition, .. } if condition.is_vector() => branch(3.0),
            Instruction::Jump { .. } | Instruction::Branch { .. } | Instruction::Call { .. } => branch(1.0),
            Instruction::Barrier { .. } | Instruction::Explicit { .. } | Instruction::Return | Instruction::Halt => {
                Work { other: 1.0, ..Work::default() }
            }
            _ => Work::default(),
        }
    }

    fn alu(&self, op: AluOp, width: Width, dst: Reg, src: [Reg; 3], origin: Option<&ir::Instruction>) -> Work {
        use AluOp::*;
        let (slow, double, is_long) =
            (self.issue.transcendental as f32, self.issue.double as f32, width == Width::Long);
        let by_width = |word: f32, long: f32| if is_long { long } else { word };
        let name = origin.and_then(|origin| self.module.callee(&origin.op)).unwrap_or_default();
        let is_cast = origin.is_some_and(|origin| matches!(origin.op, Op::Cast(..)));
        // The hardware negates a float, or drops its sign, as it reads it.
        if origin.is_some_and(|origin| matches!(origin.op, Op::FNeg(_))) || name.starts_with("llvm.fabs") {
            return Work::default();
        }
        let integer =
            |vector: f32, scalar: f32| if dst.is_vector() { Work::vector(vector) } else { Work::scalar(scalar) };
        Work::vector(match op {
            Copy | Low | High | Pair | ZeroExtend | FlushSubnormal => 0.0,
            HalfToFloat | FloatToHalf | DoubleToOddFloat if !is_cast => 0.0,
            Shl | LShr | AShr | Eq | Ne | ULt | ULe | SLt | SLe | SignExtend | SpreadSign => return integer(1.0, 1.0),
            Select | And | Or | Xor | CountOnes | ReverseBits | SwapBytes => return integer(by_width(1.0, 2.0), 1.0),
            Add | Sub => return integer(by_width(1.0, 2.0), by_width(1.0, 2.0)),
            UMin | UMax | SMin | SMax | LeadingZeros | TrailingZeros | FunnelLeft | FunnelRight => {
                return integer(by_width(1.0, 3.0), by_width(1.0, 3.0));
            }
            Mul => return integer(by_width(slow, 3.0 * slow + 1.0), by_width(1.0, 6.0)),
            AddThree | ShlAdd => return integer(by_width(1.0, 3.0), by_width(2.0, 4.0)),
            SClamp | LShrAnd => return integer(by_width(1.0, 3.0), 2.0),
            ShlXor | LShrXor | AndEq | AndNe => return integer(by_width(2.0, 3.0), 2.0),
            MulAdd => return integer(by_width(slow, 3.0 * slow + 1.0), by_width(2.0, 8.0)),
            URem32 | SRem32 if self.is_literal(src[1]) => return integer(2.0 * slow + 3.0, 5.0),
            FOverSqrt => [FSqrt, FDiv].map(|op| self.alu(op, width, dst, src, origin).vector).iter().sum(),
            UMulWide | SMulWide => return integer(slow, 2.0),
            UMulHigh64 => return integer(4.0 * slow + 4.0, 14.0),
            // Division by a constant is a multiplication; any other starts from a reciprocal.
            UDiv32 | SDiv32 if self.is_literal(src[1]) => return integer(slow + 2.0, 3.0),
            UDiv32 | SDiv32 | URem32 | SRem32 => return integer(5.0 * slow + 12.0, 20.0),
            UDiv64 | SDiv64 if self.is_literal(src[1]) => return integer(4.0 * slow + 6.0, 16.0),
            UDiv64 | SDiv64 => return integer(25.0 * slow + 70.0, 120.0),

            FAdd | FSub | FMul | FMulAdd | FMulSub | FNegMulAdd if self.is_packed(origin) => 0.5,
            FDiv | FSqrt if !is_long && origin.is_some_and(|origin| origin.approximate) => slow + 4.0,
            FDiv => by_width(slow + 10.0, (slow + 10.0) * double),
            FSqrt => by_width(slow + 15.0, (slow + 14.0) * double),
            FRem => by_width(slow + 13.0, (slow + 13.0) * double),
            Exp2Scaled | Log2Scaled | SinTurns => slow + 4.0,
            Pow => 2.0 * slow + 1.0,
            Round | FromI64 | FromU64 | ToI64 | ToU64 => by_width(7.0, 5.0 * double),
            FloatToDouble | DoubleToFloat | TrigPreop => double,
            FloatToBFloat => 5.0,
            _ => by_width(1.0, double),
        })
    }

    fn is_literal(&self, reg: Reg) -> bool {
        use wavetank_core::kernel::ConstantValue::Literal;
        reg.is_constant()
            && self.kernel.constants.iter().any(|constant| constant.dst == reg && matches!(constant.value, Literal(_)))
    }

    /// Whether `origin` computes a vector whose elements the hardware takes in pairs.
    fn is_packed(&self, origin: Option<&ir::Instruction>) -> bool {
        origin.is_some_and(|origin| {
            let (element, count) = self.module.types.elements(origin.ty);
            let narrow = self.module.types.scalar_bits(element).is_some_and(|bits| bits <= self.issue.packed_bits);
            count > 1 && narrow && !matches!(origin.op, Op::Binary(BinaryOp::FDiv | BinaryOp::FRem, ..))
        })
    }

    /// Weighs the `code` that stands for the intrinsic `name` as the one instruction that it is.
    fn collapse(&self, name: &str, origin: &ir::Instruction, code: &[Instruction], work: &mut [Work]) {
        if name.contains(".buffer.") {
            // The hardware checks a buffer's range as part of the access.
            let checks =
                code.iter().zip(work).filter(|(instruction, _)| !matches!(instruction, Instruction::Access { .. }));
            return checks.for_each(|(_, work)| *work = Work::default());
        }
        let computes =
            |instruction: &Instruction| matches!(instruction, Instruction::Alu { .. } | Instruction::CrossLane { .. });
        let (mut last, mut is_vector) = (None, false);
        for (index, _) in code.iter().enumerate().filter(|(_, instruction)| computes(instruction)) {
            is_vector |= std::mem::take(&mut work[index]).vector > 0.0;
            last = Some(index);
        }
        if name.starts_with("mfma.") || name.starts_with("wmma.") {
            // The widening of a factor may have been moved away from its product, and costs nothing there.
            let product = code.iter().rposition(|instruction| matches!(instruction, Instruction::Matrix { .. }));
            last = product.or(last.filter(|_| code.iter().any(|other| matches!(other, Instruction::CrossLane { .. }))));
        }
        let Some(last) =
            last.filter(|_| !code.iter().any(|instruction| matches!(instruction, Instruction::Access { .. })))
        else {
            return;
        };
        let rate = if name.ends_with(".f64") { self.issue.double as f32 } else { 1.0 };
        work[last] = match name.split('.').next().unwrap_or_default() {
            "rcp" | "rsq" | "sqrt" | "exp2" | "log" | "sin" | "cos" | "tanh" => {
                Work::vector(self.issue.transcendental as f32 * rate)
            }
            "mfma" | "smfmac" | "wmma" | "swmmac" => Work::vector(self.matrix_cycles(name, origin) / self.pass as f32),
            "ds" => Work { other: 1.0, latency: self.lds_latency, ..Work::default() },
            "workitem" | "workgroup" => Work::default(),
            _ if is_vector => Work::vector(rate),
            _ => Work::scalar(1.0),
        };
    }

    /// The cycles of a matrix instruction, whose name has its shape: `mfma.f32.32x32x8f16`.
    fn matrix_cycles(&self, name: &str, origin: &ir::Instruction) -> f32 {
        let shape = name.split('.').find(|part| part.contains('x')).unwrap_or_default();
        let depth = shape.split('x').nth(2).unwrap_or_default();
        let depth: u32 =
            depth.split(|c: char| !c.is_ascii_digit()).next().and_then(|digits| digits.parse().ok()).unwrap_or(1);
        let results = self.module.types.elements(origin.ty).1 * self.kernel.wave_size.lanes();
        let inputs = &name[name.find(shape).unwrap_or(0)..];
        let slowdown = match inputs {
            _ if ["i8", "iu8", "fp8", "bf8"].iter().any(|narrow| inputs.contains(narrow)) => 0.5,
            _ if inputs.contains("f16") => 1.0,
            _ => 8.0,
        };
        results as f32 * depth as f32 * slowdown / self.issue.matrix as f32
    }
}
