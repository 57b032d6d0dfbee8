//! The `llvm.amdgcn` intrinsics that ask about the launch, or that steer the wave and its memory.

use wavetank_core::alu::AluOp::{And, Eq, High, LShr, Or, Shl, UDiv32, URem32};
use wavetank_core::kernel::{Axis, BarrierHalf, Instruction, Special};
use wavetank_core::legalizer::{Hints, MemoryOp, OpKind, Ordering, Scope};
use wavetank_core::memory::layout;

use super::Call;
use crate::ir::{Operand, RmwOp};
use crate::lower::expand::{Rounding, Scalar};
use crate::lower::graph::{Kind, Value};
use crate::lower::translate::{Result, Scalars, Translator};
use crate::memory_op::spaces;

/// The id of the workgroup's barrier, as a 16-bit operand.
pub(super) const WORKGROUP_BARRIER: u16 = u16::MAX;
/// The `s_getreg` and `s_setreg` number of the register that holds the float modes.
const MODE_REGISTER: u64 = 1;
/// Those of the registers that say where a wave runs: GCN's and CDNA's, the die's on CDNA 3 and 4, and RDNA's.
const HW_ID: u64 = 4;
const XCC_ID: u64 = 20;
const HW_ID1: u64 = 23;
/// The `s_sendmsg_rtn` message that reads the real-time clock.
const GET_REALTIME: u64 = 131;

fn axis(name: &str) -> Axis {
    match name.as_bytes().last() {
        Some(b'x') => Axis::X,
        Some(b'y') => Axis::Y,
        _ => Axis::Z,
    }
}

/// The register, the first bit and the number of bits that an `s_getreg` or `s_setreg` names.
fn register_field(immediate: u64) -> (u64, u64, u64) {
    (immediate & 63, immediate >> 6 & 31, (immediate >> 11 & 31) + 1)
}

impl Translator<'_> {
    pub(super) fn hardware(&mut self, Call { name, arguments, instruction }: Call<'_>) -> Result<Option<Scalars>> {
        let (block, graph) = (self.arguments, &mut self.values.graph);
        let mut in_arguments = |offset: u32| Scalar::long(graph.long(layout::ARGUMENTS + u64::from(offset)));
        let scalar = match (name, arguments) {
            ("kernarg.segment.ptr", []) => in_arguments(0),
            ("implicitarg.ptr", []) => in_arguments(block.implicit),
            ("dispatch.ptr", []) => in_arguments(block.packet),
            ("workitem.id.x" | "workitem.id.y" | "workitem.id.z", []) => {
                Scalar::word(graph.special(Special::WorkitemId(axis(name))))
            }
            ("workgroup.id.x" | "workgroup.id.y" | "workgroup.id.z", []) => {
                Scalar::word(graph.special(Special::WorkgroupId(axis(name))))
            }
            ("wave.id", []) => Scalar::word(graph.special(Special::WaveId)),
            ("s.getreg", [field]) => Scalar::word(self.whereabouts(field)?),
            ("wavefrontsize", []) => Scalar::word(graph.word(self.options.wave_size.lanes())),
            ("groupstaticsize", []) => Scalar::word(graph.word(self.static_lds_bytes)),
            ("s.memtime" | "s.memrealtime", []) => Scalar::long(graph.special(Special::Clock)),
            ("s.sendmsg.rtn", [message]) if self.values.immediate(message)? == GET_REALTIME => {
                let clock = Scalar::long(self.graph().special(Special::Clock));
                let widths = self.values.widths(instruction.ty)?;
                return Ok(Some(self.graph().regroup(&[clock], &widths)));
            }
            ("is.shared" | "is.private", [pointer]) => {
                let aperture = if name == "is.shared" { layout::GROUP_APERTURE } else { layout::PRIVATE_APERTURE };
                let pointer = self.values.value(pointer)?;
                let high = self.graph().alu(High, [pointer]);
                Scalar::bool(self.graph().with(Eq, high, aperture.into()))
            }
            ("atomic.inc" | "atomic.dec" | "ds.fadd" | "ds.fmin" | "ds.fmax", [address, value, ..])
            | ("global.atomic.fadd" | "global.atomic.fmin" | "global.atomic.fmax", [address, value])
            | ("flat.atomic.fadd" | "flat.atomic.fmin" | "flat.atomic.fmax", [address, value]) => {
                return self.older_atomic(name, address, value, arguments.get(2)).map(Some);
            }
            _ => return Ok(self.steer(name, arguments)?.then(Vec::new)),
        };
        Ok(Some(vec![scalar]))
    }

    /// Translates an intrinsic that has no result. Returns whether it is one.
    fn steer(&mut self, name: &str, arguments: &[Operand]) -> Result<bool> {
        let kind = match (name, arguments) {
            // Hints to the compiler's or the hardware's scheduler, and the scalar and instruction caches.
            ("wave.barrier" | "sched.barrier" | "sched.group.barrier" | "iglp.opt" | "s.setprio" | "s.nop", _)
            | ("s.sleep" | "s.sleep.var" | "s.incperflevel" | "s.decperflevel" | "s.ttracedata", _)
            | ("s.dcache.inv" | "s.dcache.inv.vol" | "s.dcache.wb" | "s.dcache.wb.vol" | "s.prefetch.data", _) => {
                return Ok(true);
            }
            ("endpgm", []) => {
                self.stop(Instruction::Halt);
                return Ok(true);
            }
            ("s.setreg", [field, value]) => return self.set_rounding(field, value).map(|()| true),
            ("s.barrier", []) => Kind::Barrier(BarrierHalf::Both),
            ("s.barrier.signal" | "s.barrier.wait", [id]) if self.values.immediate(id)? as u16 == WORKGROUP_BARRIER => {
                Kind::Barrier(if name == "s.barrier.wait" { BarrierHalf::Wait } else { BarrierHalf::Signal })
            }
            (_, [count]) if name.starts_with("s.wait") => {
                Kind::Explicit(format!("{} {}", name.replace('.', "_"), self.values.immediate(count)? as u16).into())
            }
            (_, []) if name.starts_with("buffer.wbinv") => Kind::Explicit(name.replace('.', "_").into()),
            _ => return Ok(false),
        };
        self.graph().effect(kind, &[], &[]);
        Ok(true)
    }

    /// Reads a register that says where the wave runs, as `__smid` does. Units fill its fields from the lowest up, so
    /// each has a number of its own. The fields of the SIMD and the wave slot are refused.
    fn whereabouts(&mut self, field: &Operand) -> Result<Value> {
        let (register, offset, bits) = register_field(self.values.immediate(field)?);
        let (per_die, per_wgp) = (self.options.units_per_die.into(), self.options.units_per_wgp.into());
        let graph = self.graph();
        let unit = graph.special(Special::Unit);
        let (die, local) = (graph.with(UDiv32, unit, per_die), graph.with(URem32, unit, per_die));
        let (wgp, half) = (graph.with(UDiv32, local, per_wgp), graph.with(URem32, local, per_wgp));
        // Some bits of a number, from which bit on, how many, and where they go.
        let parts: &[(Value, u64, u64, u64)] = match register {
            HW_ID if offset >= 8 => &[(local, 0, 4, 8), (local, 4, 3, 13)],
            HW_ID1 if offset >= 8 => &[(half, 0, 1, 8), (wgp, 0, 4, 10), (wgp, 4, 1, 16), (wgp, 5, 3, 18)],
            XCC_ID => &[(die, 0, 4, 0)],
            _ => return Err("`s_getreg` is supported only for a wave's die, shader engine and compute unit".into()),
        };
        let mut value = graph.word(0);
        for &(number, from, count, to) in parts {
            let shifted = graph.with(LShr, number, from);
            let part = graph.with(And, shifted, (1 << count) - 1);
            let placed = graph.with(Shl, part, to);
            value = graph.alu(Or, [value, placed]);
        }
        let shifted = graph.with(LShr, value, offset);
        Ok(graph.with(And, shifted, (1 << bits) - 1))
    }

    /// The device libraries set a rounding mode around a single constrained operation, so the mode can be followed
    /// while translating.
    fn set_rounding(&mut self, field: &Operand, value: &Operand) -> Result<()> {
        let (field, value) = (self.values.immediate(field)?, self.values.immediate(value)?);
        let (register, offset, bits) = register_field(field);
        if register != MODE_REGISTER || !matches!((offset, bits), (0 | 2, 2) | (0, 4)) {
            return Err("`s_setreg` is supported only for the rounding mode".into());
        }
        for format in 0..bits / 2 {
            let modes = [None, Some(Rounding::Upward), Some(Rounding::Downward), Some(Rounding::TowardZero)];
            self.rounding[(offset / 2 + format) as usize] = modes[(value >> (2 * format) & 3) as usize];
        }
        Ok(())
    }

    /// An atomic from before `atomicrmw` had its operation. LLVM reads these as agent-scope ones.
    fn older_atomic(
        &mut self,
        name: &str,
        address: &Operand,
        value: &Operand,
        ordering: Option<&Operand>,
    ) -> Result<Scalars> {
        let op = match name.rsplit('.').next() {
            Some("inc") => RmwOp::UIncWrap,
            Some("dec") => RmwOp::UDecWrap,
            Some("fadd") => RmwOp::FAdd,
            Some("fmin") => RmwOp::FMin,
            _ => RmwOp::FMax,
        };
        let ordering = match ordering.map(|ordering| self.values.immediate(ordering)).transpose()? {
            Some(2) => Ordering::Monotonic,
            Some(4) => Ordering::Acquire,
            Some(5) => Ordering::Release,
            Some(6) => Ordering::AcquireRelease,
            _ => Ordering::SequentiallyConsistent,
        };
        let plain = MemoryOp::plain(OpKind::Rmw, spaces(self.values.address_space(address.ty)?));
        let order = MemoryOp { ordering, scope: Scope::Agent, hints: Hints::RESULT_USED, ..plain };
        let (op, place) = (self.atomic_op(op, value.ty)?, self.place(address, order, value.ty)?);
        self.update(op, place, value, None)
    }
}
