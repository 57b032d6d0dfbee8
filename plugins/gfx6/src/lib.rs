//! GCN 1 (gfx600 to gfx602), the ancestor of every other generation.
//!
//! Follows LLVM 22's "Memory Model GFX6-GFX9". A write-through L1 per compute unit sits before one L2. A
//! workgroup shares an L1 and so needs nothing; wider scopes pass the L1 by and invalidate it.

#![no_std]

use wavetank_core::plugin::prelude::*;

/// Globally coherent: a load skips the L1.
pub const GLC: Bits = Bits::new(1);
/// System-level coherent: a streaming hint to the L2.
pub const SLC: Bits = Bits::new(2);

/// Counts vector memory accesses.
pub const VMCNT: Counters = Counters::at(0);
/// Counts LDS, GDS and scalar accesses.
pub const LGKMCNT: Counters = Counters::at(1);
/// Counts exports, which no compute kernel makes.
pub const EXPCNT: Counters = Counters::at(2);

const L1: Levels = Levels::FIRST;
const BUFFER_WBINVL1: CacheOp = CacheOp::at(0);

/// The generation.
pub struct Gfx6;

/// Its table.
pub static TABLE: Table = Table::of::<Gfx6>();

impl Generation for Gfx6 {
    type Ancestor = Self;
    const NAME: &'static str = "gfx6";
    const SUPPORT: Support = Support::WAVE64;

    fn describe(_: &Target) -> Description {
        Description {
            features: Features::GDS | Features::CUMULATIVE_WAIT | Features::CUMULATIVE_WRITEBACK,
            barrier_wait: VMCNT | LGKMCNT | EXPCNT,
            ordering_domain: Part::ComputeUnit,
            workgroup_span: Part::ComputeUnit,
            levels: padded([Level::write_through("l1", Part::ComputeUnit), Level::write_back("l2", Part::Die)]),
            load_skips: padded([Rule::when(GLC, L1)]),
            store_skips: padded([Rule::when(GLC | SLC, L1)]),
            rmw_skips: padded([Rule::always(L1)]),
            bit_names: padded([BitName::flag("glc", GLC), BitName::flag("slc", SLC)]),
            counters: padded([
                Counter::new("vmcnt", 15, Traffic::LOAD | Traffic::STORE),
                Counter::new("lgkmcnt", 15, Traffic::DATA_SHARE | Traffic::SCALAR),
                Counter::new("expcnt", 7, Traffic::empty()),
            ]),
            cache_instructions: padded([CacheInstruction::invalidate("buffer_wbinvl1", [Rule::always(L1)])]),
            wait_fields: padded([
                WaitField::new("s_waitcnt", 0x000f, VMCNT),
                WaitField::new("s_waitcnt", 0x0f00, LGKMCNT),
                WaitField::new("s_waitcnt", 0x0070, EXPCNT),
            ]),
        }
    }

    fn atomic_bits(_: &Target, op: &MemoryOp) -> Bits {
        GLC.when(op.kind == OpKind::Load && op.scope >= Scope::Agent)
    }

    fn hint_bits(_: &Target, op: &MemoryOp) -> Bits {
        if op.hints.contains(Hints::VOLATILE) {
            GLC.when(op.kind == OpKind::Load)
        } else {
            (GLC | SLC).when(op.hints.contains(Hints::NONTEMPORAL))
        }
    }

    fn access_wait(_: &Target, _: &MemoryOp, _: Bits) -> Counters {
        Counters::empty()
    }

    fn wait(_: &Target, query: &WaitQuery) -> Counters {
        VMCNT.when(query.covers_vector_memory() && query.scope >= Scope::Agent)
            | LGKMCNT.when(query.covers_lds() || query.covers_gds())
    }

    fn writeback(_: &Target, _: Scope) -> CacheOps {
        CacheOps::new()
    }

    fn invalidate(_: &Target, scope: Scope) -> CacheOps {
        if scope >= Scope::Agent { [BUFFER_WBINVL1].into() } else { CacheOps::new() }
    }
}
