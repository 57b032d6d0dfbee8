//! RDNA 3 and 3.5 (gfx1100 to gfx1153).
//!
//! Follows LLVM 22's "Memory Model GFX10-GFX11". New since gfx10: `glc` alone skips both the L0 and the GL1,
//! `dlc` is only a hint to the last-level cache, `s_waitcnt` is laid out anew, and loads into LDS are gone.

#![no_std]

use wavetank_core::plugin::prelude::*;
use wavetank_gfx6::GLC;
use wavetank_gfx7::LDS_DIRECT;
use wavetank_gfx10::{DLC, GL1, Gfx10, L0};

/// The generation.
pub struct Gfx11;

/// Its table.
pub static TABLE: Table = Table::of::<Gfx11>();

impl Generation for Gfx11 {
    type Ancestor = Gfx10;
    const NAME: &'static str = "gfx11";

    fn describe(target: &Target) -> Description {
        let mut machine = Gfx10::describe(target);
        machine.features |= Features::WMMA_REPLICATED;
        machine.load_skips = padded([Rule::when(GLC, L0 | GL1)]);
        let [_, _, _, lds_direct, ..] = &mut machine.counters;
        lds_direct.counts = Traffic::empty();
        let [vmcnt, lgkmcnt, expcnt, ..] = &mut machine.wait_fields;
        (vmcnt.mask, lgkmcnt.mask, expcnt.mask) = (0xfc00, 0x03f0, 0x0007);
        machine
    }

    fn atomic_bits(target: &Target, op: &MemoryOp) -> Bits {
        Gfx10::atomic_bits(target, op) - DLC
    }

    fn hint_bits(target: &Target, op: &MemoryOp) -> Bits {
        Gfx10::hint_bits(target, op) | DLC.when(op.hints.intersects(Hints::VOLATILE | Hints::NONTEMPORAL))
    }

    fn wait(target: &Target, query: &WaitQuery) -> Counters {
        Gfx10::wait(target, query) - LDS_DIRECT
    }
}
