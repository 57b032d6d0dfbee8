//! Follows a workgroup's barrier, and notices when not all of the workgroup takes part.

use wavetank_core::kernel::{Instruction, Kernel};
use wavetank_core::legalizer::MemoryOp;
use wavetank_core::observe::Step;

use crate::{Absence, Actor, Divergence};

/// Who has come to the barrier of one workgroup.
#[derive(Default)]
pub struct Attendance {
    /// Sets of waves.
    live: u32,
    arrived: u32,
    /// The first to arrive, and whether its barrier has a fence.
    first: Option<(Actor, bool)>,
    /// A wave that has ended.
    ended: Option<u8>,
    /// The first time that waves met at different barriers.
    mismatch: Option<Divergence>,
}

/// What the kernel's language says about barriers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BarrierRule {
    /// Every work-item must reach the same barrier, as in OpenCL.
    Everyone,
    /// Work-items that have returned are not waited for, as on the hardware.
    Survivors,
}

impl Attendance {
    pub fn new(waves: u32) -> Self {
        Self { live: ((1u64 << waves) - 1) as u32, ..Self::default() }
    }

    /// Whether every wave has ended.
    pub fn is_over(&self) -> bool {
        self.live == 0
    }

    pub fn arrive(
        &mut self,
        kernel: &Kernel<'_>,
        step: &Step<'_>,
        actor: Actor,
        rule: BarrierRule,
    ) -> Option<Divergence> {
        let is_fenced = fence_after(kernel, step.pc()).is_some();
        let (first, first_is_fenced) = *self.first.get_or_insert((actor, is_fenced));
        self.arrived |= 1 << actor.wave;

        let absent = step.parked().filter(|parked| rule == BarrierRule::Everyone || !only_returns(kernel, parked.pc));
        let lanes = absent.fold(0, |lanes, parked| lanes | parked.lanes);
        if lanes != 0 {
            return Some(Divergence { arrival: actor, absence: Absence::Lanes(lanes) });
        }
        // Waves with different jobs may pair up bare barriers on purpose, so that alone is no fault.
        let mismatch = Divergence { arrival: first, absence: Absence::Elsewhere(actor) };
        (first.site != actor.site).then(|| *self.mismatch.get_or_insert(mismatch))?;
        (rule == BarrierRule::Everyone && is_fenced && first_is_fenced).then_some(mismatch)
    }

    pub fn leave(&mut self, wave: u8) {
        self.live &= !(1 << wave);
        self.arrived &= self.live;
        self.ended = Some(wave);
    }

    /// If the barrier opens now: the waves that it lets through, and what was wrong with that.
    pub fn open(&mut self, rule: BarrierRule) -> Option<(u32, Option<Divergence>)> {
        let (arrival, _) = self.first.take_if(|_| self.arrived == self.live)?;
        let divergence = self.ended.and_then(|wave| {
            let ended = Divergence { arrival, absence: Absence::Ended(wave) };
            self.mismatch.or((rule == BarrierRule::Everyone).then_some(ended))
        });
        Some((std::mem::take(&mut self.arrived), divergence))
    }
}

/// The fence that follows the barrier at `pc` before anything else can touch memory.
pub fn fence_after<'a>(kernel: &Kernel<'a>, pc: u32) -> Option<&'a MemoryOp> {
    use wavetank_core::kernel::BarrierHalf::{Both, Signal, Wait};
    let mut waited = matches!(kernel.code[pc as usize], Instruction::Barrier { half: Both, .. });
    for instruction in &kernel.code[pc as usize + 1..] {
        match *instruction {
            Instruction::Fence { order } if waited => return Some(&kernel.orders[order as usize]),
            Instruction::Barrier { half: Wait, .. } if !waited => waited = true,
            Instruction::Barrier { half: Signal | Both | Wait, .. } => break,
            Instruction::Alu { .. } | Instruction::Move { .. } | Instruction::Explicit { .. } => {}
            _ => break,
        }
    }
    None
}

/// Whether lanes at `pc` have nothing left to do but leave the kernel.
fn only_returns(kernel: &Kernel<'_>, mut pc: u32) -> bool {
    loop {
        match kernel.code[pc as usize] {
            Instruction::Return => return kernel.function_at(pc) == &kernel.functions[0],
            Instruction::Jump { target } if target > pc => pc = target,
            Instruction::Alu { .. } | Instruction::Move { .. } => pc += 1,
            _ => return false,
        }
    }
}
