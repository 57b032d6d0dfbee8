//! gfx1250 and gfx1251.
//!
//! Follows LLVM 22's "Memory Model GFX125x". New since gfx12: clusters, several L2s, and one first-level cache
//! for a whole workgroup processor, which wavetank therefore treats as one compute unit of four SIMDs. Each
//! pair of them has its own request queue, so a workgroup needs waits but no cache operation.

#![no_std]

use wavetank_core::plugin::prelude::*;
use wavetank_gfx12::{DSCNT, GLOBAL_WB, Gfx12, LOADCNT, STORECNT, scope_bits};

/// Counts address translations. Draining it keeps a page fault from replaying an access.
const XCNT: Counters = Counters::at(4);
const ASYNCCNT: Counters = Counters::at(5);
const TENSORCNT: Counters = Counters::at(6);

/// The generation.
pub struct Gfx1250;

/// Its table.
pub static TABLE: Table = Table::of::<Gfx1250>();

impl Generation for Gfx1250 {
    type Ancestor = Gfx12;
    const NAME: &'static str = "gfx1250";
    const SUPPORT: Support = Support::WAVE32.union(Support::SEVERAL_L2S);

    fn describe(target: &Target) -> Description {
        let mut machine = Gfx12::describe(target);
        machine.features |= Features::CLUSTERS | Features::SCRATCH_ATOMICS;
        machine.features -= Features::WMMA_SPREAD;
        machine.ordering_domain = Part::SimdPair;
        // These take the places of the three graphics counters.
        machine.counters[4..7].copy_from_slice(&[
            Counter::new("xcnt", 63, Traffic::empty()),
            Counter::new("asynccnt", 63, Traffic::ASYNC_COPY),
            Counter::new("tensorcnt", 63, Traffic::empty()),
        ]);
        machine.wait_fields[4..7].copy_from_slice(&[
            WaitField::new("s_wait_xcnt", 0x3f, XCNT),
            WaitField::new("s_wait_asynccnt", 0x3f, ASYNCCNT),
            WaitField::new("s_wait_tensorcnt", 0x3f, TENSORCNT),
        ]);
        machine
    }

    fn access_wait(_: &Target, op: &MemoryOp, _: Bits) -> Counters {
        XCNT.when(match op.kind {
            OpKind::Load | OpKind::Store if !op.is_atomic() => op.hints.contains(Hints::VOLATILE),
            kind => kind != OpKind::Load,
        })
    }

    fn wait(_: &Target, query: &WaitQuery) -> Counters {
        let vector_memory = query.covers_vector_memory() && query.scope >= Scope::Workgroup;
        (LOADCNT.when(query.loads) | STORECNT.when(query.stores)).when(vector_memory) | DSCNT.when(query.covers_lds())
    }

    fn writeback(target: &Target, scope: Scope) -> CacheOps {
        if scope >= Scope::Agent { [GLOBAL_WB.with(scope_bits(target, scope))].into() } else { CacheOps::new() }
    }
}
