//! CDNA 2 (gfx90a).
//!
//! Follows LLVM 22's "Memory Model GFX90A". New since gfx9: system scope writes the L2 back and invalidates
//! it, a barrier no longer drains the counters, and thread-group split spreads a workgroup over several L1s.

#![no_std]

use wavetank_core::plugin::prelude::*;
use wavetank_gfx7::Gfx7;

const L2: Levels = Levels::SECOND;
const BUFFER_INVL2: CacheOp = CacheOp::at(2);
const BUFFER_WBL2: CacheOp = CacheOp::at(3);

/// The generation.
pub struct Gfx90a;

/// Its table.
pub static TABLE: Table = Table::of::<Gfx90a>();

impl Generation for Gfx90a {
    type Ancestor = Gfx7;
    const NAME: &'static str = "gfx90a";
    const SUPPORT: Support = Support::WAVE64.union(Support::TGSPLIT);

    fn describe(target: &Target) -> Description {
        let mut machine = Gfx7::describe(target);
        machine.features -= Features::GDS;
        machine.features |= Features::MFMA | Features::MFMA_SHORT | Features::MFMA_1K;
        machine.barrier_wait = Counters::empty();
        machine.workgroup_span = if target.mode.tgsplit { Part::Die } else { Part::ComputeUnit };
        machine.cache_instructions[2] = CacheInstruction::invalidate("buffer_invl2", [Rule::always(L2)]);
        machine.cache_instructions[3] = CacheInstruction::write_back("buffer_wbl2", [Rule::always(L2)]);
        machine
    }

    fn atomic_bits(target: &Target, op: &MemoryOp) -> Bits {
        Gfx7::atomic_bits(target, &MemoryOp { scope: widened(target, op.scope), ..*op })
    }

    fn wait(target: &Target, query: &WaitQuery) -> Counters {
        // A split workgroup has no LDS.
        let spaces = if target.mode.tgsplit { query.spaces - Spaces::LDS } else { query.spaces };
        Gfx7::wait(target, &WaitQuery { scope: widened(target, query.scope), spaces, ..*query })
    }

    fn writeback(_: &Target, scope: Scope) -> CacheOps {
        if scope == Scope::System { [BUFFER_WBL2].into() } else { CacheOps::new() }
    }

    fn invalidate(target: &Target, scope: Scope) -> CacheOps {
        let l2 = (scope == Scope::System).then_some(BUFFER_INVL2);
        l2.into_iter().chain(Gfx7::invalidate(target, widened(target, scope))).collect()
    }
}

/// The waves of a split workgroup share no more than those of an agent do.
fn widened(target: &Target, scope: Scope) -> Scope {
    if target.mode.tgsplit && scope == Scope::Workgroup { Scope::Agent } else { scope }
}
