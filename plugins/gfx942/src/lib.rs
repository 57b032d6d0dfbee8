//! CDNA 3 and 4 (gfx942, gfx950).
//!
//! Follows what llc 22 emits, which differs from the prose of its "Memory Model GFX942" on the bits of
//! `buffer_wbl2` and of release atomics. New since gfx90a: two bits name the scope, and a device may have an
//! L2 per die, so that agent scope has to write back and invalidate it.

#![no_std]

use wavetank_core::plugin::prelude::*;
use wavetank_gfx90a::Gfx90a;

const SC0: Bits = Bits::new(1);
const NT: Bits = Bits::new(2);
const SC1: Bits = Bits::new(16);

const L1: Levels = Levels::FIRST;
const L2: Levels = Levels::SECOND;
const BUFFER_INV: CacheOp = CacheOp::at(0);
const BUFFER_WBL2: CacheOp = CacheOp::at(1);

/// The generation.
pub struct Gfx942;

/// Its table.
pub static TABLE: Table = Table::of::<Gfx942>();

impl Generation for Gfx942 {
    type Ancestor = Gfx90a;
    const NAME: &'static str = "gfx942";
    const SUPPORT: Support = Gfx90a::SUPPORT.union(Support::SEVERAL_L2S);

    fn describe(target: &Target) -> Description {
        // Each scope gets past the caches that not all of its members share.
        let private_l2 = L2.when(target.l2_count > 1);
        let workgroup = Rule::when(SC0, L1.when(target.mode.tgsplit));
        let agent = Rule::when(SC1, L1 | private_l2);
        let system = Rule::when(SC0 | SC1, L1 | L2);
        let inherited = Gfx90a::describe(target);
        let own_mfma = if target.processor == 0x950 { Features::MFMA_16_BYTES } else { Features::MFMA_XF32 };
        Description {
            features: (inherited.features - Features::MFMA_SHORT) | Features::MFMA_8_BYTES | own_mfma,
            load_skips: [workgroup, agent, system, Rule::when(NT, L1)],
            store_skips: padded([agent, system]),
            // On a read-modify-write, sc0 asks for the old value and sc1 alone means the system.
            rmw_skips: padded([Rule::always(L1 | private_l2), Rule::when(SC1, L2)]),
            bit_names: padded([BitName::flag("sc0", SC0), BitName::flag("sc1", SC1), BitName::flag("nt", NT)]),
            cache_instructions: padded([
                CacheInstruction::invalidate("buffer_inv", [workgroup, agent, system]),
                CacheInstruction::write_back("buffer_wbl2", [Rule::when(SC1, private_l2), Rule::when(SC0 | SC1, L2)]),
            ]),
            ..inherited
        }
    }

    fn atomic_bits(_: &Target, op: &MemoryOp) -> Bits {
        match op.kind {
            OpKind::Load | OpKind::Store => scope_bits(op.scope),
            _ => SC1.when(op.scope == Scope::System),
        }
    }

    fn hint_bits(_: &Target, op: &MemoryOp) -> Bits {
        if op.hints.contains(Hints::VOLATILE) { SC0 | SC1 } else { NT.when(op.hints.contains(Hints::NONTEMPORAL)) }
    }

    fn writeback(_: &Target, scope: Scope) -> CacheOps {
        if scope >= Scope::Agent { [BUFFER_WBL2.with(scope_bits(scope))].into() } else { CacheOps::new() }
    }

    fn invalidate(target: &Target, scope: Scope) -> CacheOps {
        let narrowest = if target.mode.tgsplit { Scope::Workgroup } else { Scope::Agent };
        if scope >= narrowest { [BUFFER_INV.with(scope_bits(scope))].into() } else { CacheOps::new() }
    }
}

fn scope_bits(scope: Scope) -> Bits {
    match scope {
        Scope::SingleThread | Scope::Wavefront => Bits::empty(),
        Scope::Workgroup => SC0,
        Scope::Cluster | Scope::Agent => SC1,
        Scope::System => SC0 | SC1,
    }
}
