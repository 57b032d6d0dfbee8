//! RDNA 1 and 2 (gfx1010 to gfx1036).
//!
//! Follows LLVM 22's "Memory Model GFX10-GFX11". New since gfx9: a GL1 per shader array sits between the L0s
//! and the L2, stores have a counter of their own, and in WGP mode a workgroup spans two L0s.

#![no_std]

use wavetank_core::plugin::prelude::*;
use wavetank_gfx6::{EXPCNT, GLC, LGKMCNT, SLC, VMCNT};
use wavetank_gfx7::{Gfx7, LDS_DIRECT, publishes_lds};

/// Device-level coherent: a load skips the GL1.
pub const DLC: Bits = Bits::new(4);
/// Counts vector stores.
pub const VSCNT: Counters = Counters::at(4);

/// The cache of a compute unit.
pub const L0: Levels = Levels::FIRST;
/// The cache of a shader array.
pub const GL1: Levels = Levels::SECOND;

const BUFFER_GL0_INV: CacheOp = CacheOp::at(0);
const BUFFER_GL1_INV: CacheOp = CacheOp::at(1);

/// The generation.
pub struct Gfx10;

/// Its table.
pub static TABLE: Table = Table::of::<Gfx10>();

impl Generation for Gfx10 {
    type Ancestor = Gfx7;
    const NAME: &'static str = "gfx10";
    const SUPPORT: Support = Support::WAVE32.union(Support::WAVE64).union(Support::WGP_MODE);

    fn describe(target: &Target) -> Description {
        Description {
            features: Features::FLAT | Features::GDS | Features::CUMULATIVE_WRITEBACK,
            barrier_wait: Counters::empty(),
            ordering_domain: Part::ComputeUnit,
            workgroup_span: if target.mode.cu_mode { Part::ComputeUnit } else { Part::WorkgroupProcessor },
            levels: padded([
                Level::write_through("l0", Part::ComputeUnit),
                Level::write_through("gl1", Part::ShaderArray),
                Level::write_back("l2", Part::Die),
            ]),
            load_skips: padded([Rule::when(GLC, L0), Rule::when(DLC, GL1)]),
            // The GL1 keeps no written data.
            store_skips: padded([Rule::always(GL1)]),
            rmw_skips: padded([Rule::always(L0 | GL1)]),
            bit_names: padded([BitName::flag("glc", GLC), BitName::flag("slc", SLC), BitName::flag("dlc", DLC)]),
            counters: padded([
                Counter::new("vmcnt", 63, Traffic::LOAD),
                Counter::new("lgkmcnt", 63, Traffic::DATA_SHARE | Traffic::SCALAR),
                Counter::new("expcnt", 7, Traffic::empty()),
                Counter::new("lds_direct", 63, Traffic::LDS_DMA),
                Counter::new("vscnt", 63, Traffic::STORE),
            ]),
            cache_instructions: padded([
                CacheInstruction::invalidate("buffer_gl0_inv", [Rule::always(L0)]),
                CacheInstruction::invalidate("buffer_gl1_inv", [Rule::always(GL1)]),
            ]),
            wait_fields: padded([
                WaitField::new("s_waitcnt", 0xc00f, VMCNT),
                WaitField::new("s_waitcnt", 0x3f00, LGKMCNT),
                WaitField::new("s_waitcnt", 0x0070, EXPCNT),
                WaitField::new("s_waitcnt_vmcnt", 0x3f, VMCNT),
                WaitField::new("s_waitcnt_lgkmcnt", 0x3f, LGKMCNT),
                WaitField::new("s_waitcnt_expcnt", 0x07, EXPCNT),
                WaitField::new("s_waitcnt_vscnt", 0x3f, VSCNT),
                WaitField::new("s_wait_idle", 0, VMCNT),
                WaitField::new("s_wait_idle", 0, LGKMCNT),
                WaitField::new("s_wait_idle", 0, VSCNT),
            ]),
        }
    }

    fn atomic_bits(target: &Target, op: &MemoryOp) -> Bits {
        let bits = GLC.when(spans_l0s(target, op.scope)) | DLC.when(op.scope >= Scope::Agent);
        bits.when(op.kind == OpKind::Load)
    }

    fn hint_bits(_: &Target, op: &MemoryOp) -> Bits {
        let load = op.kind == OpKind::Load;
        if op.hints.contains(Hints::VOLATILE) {
            (GLC | DLC).when(load)
        } else {
            (SLC | GLC.when(!load)).when(op.hints.contains(Hints::NONTEMPORAL))
        }
    }

    fn wait(target: &Target, query: &WaitQuery) -> Counters {
        (VMCNT.when(query.loads) | VSCNT.when(query.stores)).when(waits_for_vector_memory(target, query))
            | LGKMCNT.when(query.covers_lds() || query.covers_gds())
            | LDS_DIRECT.when(publishes_lds(query))
    }

    fn invalidate(target: &Target, scope: Scope) -> CacheOps {
        // Outermost first, or the L0 could refill from a stale GL1.
        if scope >= Scope::Agent {
            [BUFFER_GL1_INV, BUFFER_GL0_INV].into()
        } else if spans_l0s(target, scope) {
            [BUFFER_GL0_INV].into()
        } else {
            CacheOps::new()
        }
    }
}

/// Whether the waves of `scope` may sit behind different L0s.
pub fn spans_l0s(target: &Target, scope: Scope) -> bool {
    scope > Scope::Workgroup || scope == Scope::Workgroup && !target.mode.cu_mode
}

/// Whether a wait must cover vector accesses. A workgroup release must even behind one L0: a sibling may pass
/// it on to a wider scope, and the sibling's counters do not cover this wave's accesses.
pub fn waits_for_vector_memory(target: &Target, query: &WaitQuery) -> bool {
    let releases_to_sibling = query.scope == Scope::Workgroup && query.ordering.releases();
    query.covers_vector_memory() && (spans_l0s(target, query.scope) || releases_to_sibling)
}
