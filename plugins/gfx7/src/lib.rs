//! GCN 2 to 5 and CDNA 1 (gfx700 to gfx90c, but not gfx90a).
//!
//! Follows LLVM 22's "Memory Model GFX6-GFX9". New since gfx6 are flat instructions and an invalidation that
//! spares scratch. gfx9 also has a wider `vmcnt`, and loads that write straight into LDS.

#![no_std]

use wavetank_core::plugin::prelude::*;
use wavetank_gfx6::{Gfx6, LGKMCNT, VMCNT};

/// Stands for `vmcnt`, but only while a load into LDS is pending.
pub const LDS_DIRECT: Counters = Counters::at(3);

const BUFFER_WBINVL1_VOL: CacheOp = CacheOp::at(1);

/// The generation.
pub struct Gfx7;

/// Its table.
pub static TABLE: Table = Table::of::<Gfx7>();

impl Generation for Gfx7 {
    type Ancestor = Gfx6;
    const NAME: &'static str = "gfx7";

    fn describe(target: &Target) -> Description {
        let mut machine = Gfx6::describe(target);
        machine.features |= Features::FLAT;
        machine.features.set(Features::MFMA | Features::MFMA_SHORT, target.processor == 0x908);
        machine.barrier_wait = VMCNT | LGKMCNT;
        machine.cache_instructions[1] =
            CacheInstruction::invalidate("buffer_wbinvl1_vol", [Rule::always(Levels::FIRST)]);
        if !before_gfx9(target) {
            machine.counters[0].max = 63;
            machine.wait_fields[0].mask = 0xc00f;
            machine.counters[3] = Counter::new("lds_direct", 63, Traffic::LDS_DMA);
        }
        machine
    }

    fn wait(target: &Target, query: &WaitQuery) -> Counters {
        Gfx6::wait(target, query) | LDS_DIRECT.when(!before_gfx9(target) && publishes_lds(query))
    }

    fn invalidate(target: &Target, scope: Scope) -> CacheOps {
        if scope >= Scope::Agent && !target.mode.graphics_runtime {
            [BUFFER_WBINVL1_VOL].into()
        } else {
            Gfx6::invalidate(target, scope)
        }
    }
}

/// Whether a wait hands LDS to the rest of the workgroup, and so must cover loads on their way into it.
pub fn publishes_lds(query: &WaitQuery) -> bool {
    query.scope == Scope::Workgroup && query.ordering.releases() && query.spaces.contains(Spaces::LDS)
}

fn before_gfx9(target: &Target) -> bool {
    (0x600..0x900).contains(&target.processor)
}
