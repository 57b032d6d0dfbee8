//! RDNA 4 (gfx1200, gfx1201).
//!
//! Follows LLVM 22's "Memory Model GFX12". New since gfx11: an instruction names a scope and gets past every
//! cache of a narrower one, each kind of request has its own counter, and the GL1 is only a buffer.

#![no_std]

use wavetank_core::plugin::prelude::*;
use wavetank_gfx10::{L0, spans_l0s, waits_for_vector_memory};
use wavetank_gfx11::Gfx11;

const TH: Bits = Bits::new(7);
const TH_NT: Bits = Bits::new(1);
const TH_LU: Bits = Bits::new(3);

const SCOPE: Bits = Bits::new(24);
const SCOPE_SE: Bits = Bits::new(8);
const SCOPE_DEV: Bits = Bits::new(16);
const SCOPE_SYS: Bits = Bits::new(24);

/// Counts vector loads.
pub const LOADCNT: Counters = Counters::at(0);
/// Counts vector stores.
pub const STORECNT: Counters = Counters::at(1);
/// Counts LDS accesses.
pub const DSCNT: Counters = Counters::at(2);
const KMCNT: Counters = Counters::at(3);
const SAMPLECNT: Counters = Counters::at(4);
const BVHCNT: Counters = Counters::at(5);
const EXPCNT: Counters = Counters::at(6);

const L2: Levels = Levels::SECOND;
const GLOBAL_INV: CacheOp = CacheOp::at(0);
/// The write-back.
pub const GLOBAL_WB: CacheOp = CacheOp::at(1);

/// The generation.
pub struct Gfx12;

/// Its table.
pub static TABLE: Table = Table::of::<Gfx12>();

impl Generation for Gfx12 {
    type Ancestor = Gfx11;
    const NAME: &'static str = "gfx12";

    fn describe(target: &Target) -> Description {
        let private_l2 = L2.when(target.l2_count > 1);
        let narrower =
            [Rule::when(SCOPE_SE, L0), Rule::when(SCOPE_DEV, L0 | private_l2), Rule::when(SCOPE_SYS, L0 | L2)];
        let dirty = narrower.map(|rule| Rule { levels: rule.levels - L0, ..rule });
        let invalidate = CacheInstruction::invalidate("global_inv", narrower);
        let write_back = CacheInstruction::write_back("global_wb", dirty);
        let both = CacheInstruction::write_back("global_wbinv", narrower);
        Description {
            features: Features::FLAT
                | Features::SPLIT_BARRIERS
                | Features::CUMULATIVE_WRITEBACK
                | Features::WMMA_SPREAD,
            levels: padded([Level::write_through("l0", Part::ComputeUnit), Level::write_back("l2", Part::Die)]),
            load_skips: padded(narrower),
            store_skips: padded(narrower),
            rmw_skips: [Rule::always(L0), narrower[0], narrower[1], narrower[2]],
            bit_names: padded([
                BitName::value("scope:SCOPE_CU", SCOPE, Bits::empty(), Carriers::ANY),
                BitName::value("scope:SCOPE_SE", SCOPE, SCOPE_SE, Carriers::ANY),
                BitName::value("scope:SCOPE_DEV", SCOPE, SCOPE_DEV, Carriers::ANY),
                BitName::value("scope:SCOPE_SYS", SCOPE, SCOPE_SYS, Carriers::ANY),
                BitName::value("th:TH_LOAD_NT", TH, TH_NT, Carriers::LOAD),
                BitName::value("th:TH_LOAD_HT", TH, Bits::new(2), Carriers::LOAD),
                BitName { requires: SCOPE_SYS, ..BitName::value("th:TH_LOAD_BYPASS", TH, TH_LU, Carriers::LOAD) },
                BitName::value("th:TH_LOAD_LU", TH, TH_LU, Carriers::LOAD),
                BitName::value("th:TH_STORE_NT", TH, TH_NT, Carriers::STORE),
                BitName::value("th:TH_STORE_HT", TH, Bits::new(2), Carriers::STORE),
                BitName::value("th:TH_ATOMIC_RETURN", TH, Bits::new(1), Carriers::RMW),
                BitName::value("th:TH_ATOMIC_NT", TH, Bits::new(2), Carriers::RMW),
            ]),
            counters: padded([
                Counter::new("loadcnt", 63, Traffic::LOAD),
                Counter::new("storecnt", 63, Traffic::STORE),
                Counter::new("dscnt", 63, Traffic::DATA_SHARE),
                Counter::new("kmcnt", 31, Traffic::SCALAR),
                Counter::new("samplecnt", 63, Traffic::empty()),
                Counter::new("bvhcnt", 7, Traffic::empty()),
                Counter::new("expcnt", 7, Traffic::empty()),
            ]),
            cache_instructions: padded([
                CacheInstruction { counts_as: Traffic::LOAD, ..invalidate },
                write_back,
                CacheInstruction { effect: Effect::WRITE_BACK | Effect::INVALIDATE, ..both },
            ]),
            wait_fields: padded([
                WaitField::new("s_wait_loadcnt", 0x3f, LOADCNT),
                WaitField::new("s_wait_storecnt", 0x3f, STORECNT),
                WaitField::new("s_wait_dscnt", 0x3f, DSCNT),
                WaitField::new("s_wait_kmcnt", 0x1f, KMCNT),
                WaitField::new("s_wait_samplecnt", 0x3f, SAMPLECNT),
                WaitField::new("s_wait_bvhcnt", 0x07, BVHCNT),
                WaitField::new("s_wait_expcnt", 0x07, EXPCNT),
                WaitField::new("s_wait_loadcnt_dscnt", 0x3f00, LOADCNT),
                WaitField::new("s_wait_loadcnt_dscnt", 0x003f, DSCNT),
                WaitField::new("s_wait_storecnt_dscnt", 0x3f00, STORECNT),
                WaitField::new("s_wait_storecnt_dscnt", 0x003f, DSCNT),
                WaitField::new("s_wait_idle", 0, LOADCNT),
                WaitField::new("s_wait_idle", 0, STORECNT),
                WaitField::new("s_wait_idle", 0, DSCNT),
                WaitField::new("s_wait_idle", 0, KMCNT),
            ]),
            ..Gfx11::describe(target)
        }
    }

    fn atomic_bits(target: &Target, op: &MemoryOp) -> Bits {
        scope_bits(target, op.scope)
    }

    fn hint_bits(_: &Target, op: &MemoryOp) -> Bits {
        let last_use = op.kind == OpKind::Load && op.hints.contains(Hints::LAST_USE);
        let temporal = if last_use { TH_LU } else { TH_NT.when(op.hints.contains(Hints::NONTEMPORAL)) };
        temporal | SCOPE_SYS.when(op.hints.contains(Hints::VOLATILE))
    }

    fn access_wait(_: &Target, op: &MemoryOp, bits: Bits) -> Counters {
        let plain_system_store = op.kind == OpKind::Store && !op.is_atomic() && bits.contains(SCOPE_SYS);
        (LOADCNT | SAMPLECNT | BVHCNT | KMCNT | STORECNT).when(plain_system_store)
    }

    fn wait(target: &Target, query: &WaitQuery) -> Counters {
        let loads = LOADCNT | (SAMPLECNT | BVHCNT).when(!query.atomics_only);
        (loads.when(query.loads) | STORECNT.when(query.stores)).when(waits_for_vector_memory(target, query))
            | DSCNT.when(query.covers_lds())
    }

    fn writeback(_: &Target, scope: Scope) -> CacheOps {
        if scope == Scope::System { [GLOBAL_WB.with(SCOPE_SYS)].into() } else { CacheOps::new() }
    }

    fn invalidate(target: &Target, scope: Scope) -> CacheOps {
        if spans_l0s(target, scope) { [GLOBAL_INV.with(scope_bits(target, scope))].into() } else { CacheOps::new() }
    }
}

/// The narrowest hardware scope that holds all of `scope`.
pub fn scope_bits(target: &Target, scope: Scope) -> Bits {
    match scope {
        Scope::System => SCOPE_SYS,
        Scope::Agent => SCOPE_DEV,
        _ => SCOPE_SE.when(spans_l0s(target, scope)),
    }
}
