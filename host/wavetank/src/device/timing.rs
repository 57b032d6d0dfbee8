//! The `[timing]` tables of a config. `docs/timing.md` is their manual.
//!
//! Every key has a default, that of a GCN compute unit, so any config can be timed.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::{LaneGroups, Size};

/// No latency is longer.
pub(super) const MAX_LATENCY: u32 = 100_000;

/// Declares tables from their keys, each with its default and, if it is a number, its range.
macro_rules! tables {
    ($($(#[$doc:meta])* $table:ident: $name:ident {
        $($(#[$key_doc:meta])* $key:ident: $ty:ty = $default:expr $(, $range:expr)?;)*
    })*) => {
        $(
            $(#[$doc])*
            #[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
            #[serde(default, deny_unknown_fields, expecting = "a table")]
            pub struct $name {
                $($(#[$key_doc])* pub $key: $ty,)*
            }

            impl Default for $name {
                fn default() -> Self {
                    Self { $($key: $default,)* }
                }
            }
        )*

        /// What only timed mode needs to know. Times are shader cycles.
        #[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
        #[serde(default, deny_unknown_fields, expecting = "a table")]
        pub struct Timing {
            /// The published measurements that this very config has been compared with. It is not inherited.
            pub calibration: Option<String>,
            $($(#[$doc])* pub $table: $name,)*
        }

        impl Timing {
            /// Each number, with its key and its range.
            pub(super) fn figures(&self) -> Vec<(&'static str, u32, RangeInclusive<u32>)> {
                vec![$($($((concat!("timing.", stringify!($table), ".", stringify!($key)), self.$table.$key.into(), $range),)?)*)*]
            }
        }
    };
}

tables! {
    /// How work reaches the compute units.
    launch: LaunchTiming {
        /// What a launch takes besides running its waves.
        nanoseconds: u32 = 2000, 0..=1_000_000_000;
        /// Between the starts of two waves in one shader engine.
        wave_interval: u32 = 2, 0..=MAX_LATENCY;
        /// From the moment that a workgroup has room until it has its arguments and runs.
        workgroup_latency: u32 = 300, 0..=MAX_LATENCY;
        /// Whether buffers that fit the last-level cache start there, as they do when a launch is repeated.
        warm: bool = true;
    }

    /// How a SIMD issues.
    issue: IssueTiming {
        /// Between two instructions of one wave, and between two scalar instructions of one SIMD.
        period: u32 = 4, 1..=64;
        /// Lanes that a SIMD computes in a cycle.
        lanes: u32 = 16, 1..=1024;
        /// From a vector instruction to one that needs its result.
        latency: u32 = 4, 1..=1000;
        /// What a jump or branch takes its wave.
        branch: u32 = 16, 0..=1000;
        /// From the last arrival at a barrier until the waves go on.
        barrier: u32 = 16, 0..=MAX_LATENCY;
        /// How many times longer a transcendental instruction or a 32-bit integer multiplication takes.
        transcendental: u32 = 4, 1..=64;
        /// How many times longer an instruction on doubles takes.
        double: u32 = 16, 1..=64;
        /// The widest floats, in bits, of which one instruction computes two; 0 for none.
        packed_bits: u32 = 0, 0..=32;
        /// Multiply-adds of 16-bit values that a SIMD's matrix unit does in a cycle.
        matrix: u32 = 128, 1..=1 << 20;
    }

    /// How vector registers limit occupancy.
    registers: RegisterTiming {
        /// They are reserved in multiples of this.
        granule: u32 = 4, 1..=256;
        /// What a wave uses, if the compiler has said; 0 to estimate that from the IR.
        per_wave: u32 = 0, 0..=4096;
    }

    /// The pipeline to the vector caches.
    vector: VectorTiming {
        /// Lanes whose addresses it takes in a cycle, when neighbours do not access neighbouring bytes.
        gather_lanes: u32 = 4, 1..=64;
        /// The most that one write request carries.
        write_request: Size = Size(64), 16..=256;
        /// What a store takes, beyond a load from the same level, until its wave knows that it is done.
        store_latency: u32 = 150, 0..=MAX_LATENCY;
        /// Loads that a compute unit may have in flight, and as many stores.
        in_flight: u32 = 256, 1..=4096;
        /// Whether those complete in the order of issue across the compute unit, and not only in each wave.
        in_order: bool = false;
        /// The cycles for which an invalidation occupies a cache.
        invalidate: u32 = 2, 0..=MAX_LATENCY;
    }

    /// Loads that a wave makes once for all its lanes.
    scalar: ScalarTiming {
        /// Whether the device has them. It also needs a `[scalar_cache]`.
        loads: bool = true;
        /// Of one that hits.
        latency: u32 = 48, 0..=MAX_LATENCY;
        /// What a scalar cache delivers.
        bytes_per_cycle: u32 = 16, 1..=1 << 20;
    }

    /// The local data share.
    lds: LdsTiming {
        /// Of a read with no conflict.
        latency: u32 = 48, 0..=MAX_LATENCY;
        /// What the port of a pair of SIMDs carries.
        bytes_per_cycle: u32 = 64, 1..=1 << 20;
        /// The lanes that are served together, where those are not simply as many as fill the banks.
        read_b32: Option<LaneGroups> = None;
        /// As `read_b32`.
        read_b64: Option<LaneGroups> = None;
        /// As `read_b32`.
        read_b96: Option<LaneGroups> = None;
        /// As `read_b32`.
        read_b128: Option<LaneGroups> = None;
        /// As `read_b32`.
        write_b32: Option<LaneGroups> = None;
        /// As `read_b32`.
        write_b64: Option<LaneGroups> = None;
        /// As `read_b32`.
        write_b96: Option<LaneGroups> = None;
        /// As `read_b32`.
        write_b128: Option<LaneGroups> = None;
    }

    /// Atomics on global memory.
    atomics: AtomicTiming {
        /// Units on each die, each of which takes one request at a time.
        units: u32 = 16, 1..=1024;
        /// Between two updates of one address.
        interval: u32 = 4, 1..=MAX_LATENCY;
        /// Whether the compiler combines the lanes of a wave that add to one address, or the like.
        combine: bool = true;
    }

    /// The fewest cycles from issue to completion. A floor overlaps the access, and is not added to it.
    floors: FloorTiming {
        /// Of a global load or store.
        global: u32 = 1, 0..=MAX_LATENCY;
        /// Of a private one.
        private: u32 = 1, 0..=MAX_LATENCY;
        /// Of a spill or reload.
        spill: u32 = 1, 0..=MAX_LATENCY;
        /// Of a read-only load.
        read_only: u32 = 1, 0..=MAX_LATENCY;
        /// Of any LDS access.
        lds: u32 = 1, 0..=MAX_LATENCY;
        /// Of a global atomic.
        global_atomic: u32 = 1, 0..=MAX_LATENCY;
    }

    /// The translation of addresses that miss a die's caches.
    tlb: TlbTiming {
        /// The pages that a die has translations for; 0 for all.
        entries: u32 = 0, 0..=1 << 16;
        /// The size of a page.
        page: Size = Size(2 << 20), 4096..=1 << 30;
        /// What a miss adds.
        latency: u32 = 100, 0..=MAX_LATENCY;
    }

    /// Device memory.
    memory: MemoryTiming {
        /// Of a load that misses every cache.
        latency: u32 = 600, 0..=MAX_LATENCY;
        /// The share of the peak bandwidth that it sustains.
        efficiency_percent: u32 = 88, 1..=100;
        /// How long one access occupies a bank, which decides how latency grows with load.
        bank_nanoseconds: u32 = 45, 0..=10_000;
    }
}
