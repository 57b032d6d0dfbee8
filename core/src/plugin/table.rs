//! The C interface of a plugin. `plugins/include/wavetank_plugin.h` is generated from it.

use core::mem::MaybeUninit;

use bitflags::bitflags;

use super::{Description, Name};
use crate::legalizer::{Bits, CacheOp, MAX_CACHE_OPS, MemoryOp, Mode, Scope, WaitQuery};

/// The version of this interface. Any change to a type in it makes a new version.
pub const ABI_VERSION: u32 = 1;

/// What any hook may answer to say that it could not.
pub const FAILED: u32 = 0xffff_ffff;

/// The name under which a shared library exports its [`Table`].
pub const SYMBOL: &str = "wavetank_plugin";

bitflags! {
    /// The targets that a generation has.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    #[repr(transparent)]
    pub struct Support: u32 {
        /// Waves of 32 lanes.
        const WAVE32 = 1;
        /// Waves of 64 lanes.
        const WAVE64 = 2;
        /// Thread-group split.
        const TGSPLIT = 4;
        /// Compute units come in pairs, and a workgroup may use both.
        const WGP_MODE = 8;
        /// Devices with several dies, each with its own L2.
        const SEVERAL_L2S = 16;
    }
}

/// What a plugin is being asked about. It is always within what the plugin supports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Target {
    /// The digits of the processor's name, read as hexadecimal; zero if it has none.
    pub processor: u32,
    /// The number of L2 caches on the device.
    pub l2_count: u32,
    /// How the code is compiled.
    pub mode: Mode,
}

/// Room for the instructions of one write-back or invalidation.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct CacheOpList {
    /// The instructions, in order.
    pub ops: [CacheOp; MAX_CACHE_OPS],
}

/// A generation.
///
/// Every hook is required. Each is a pure function that any thread may call, keeps no pointer that it is
/// given, and may answer `FAILED`. None is called while waves run.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Table {
    /// `ABI_VERSION`. It is read before anything else.
    pub version: u32,
    /// The targets that it has.
    pub support: Support,
    /// The name by which a device's config asks for it.
    pub name: Name,
    /// Fills in `description`, which starts as all zeros, and answers zero.
    pub describe: Option<extern "C" fn(target: &Target, description: &mut MaybeUninit<Description>) -> u32>,
    /// Answers the cache bits of an atomic access that may touch global memory.
    pub atomic_bits: Option<extern "C" fn(target: &Target, op: &MemoryOp) -> u32>,
    /// Answers the cache bits of a non-atomic vector load or store, from its hints.
    pub hint_bits: Option<extern "C" fn(target: &Target, op: &MemoryOp) -> u32>,
    /// Answers the counters to drain right before a vector access that has these bits.
    pub access_wait: Option<extern "C" fn(target: &Target, op: &MemoryOp, bits: Bits) -> u32>,
    /// Answers the counters that hold the accesses of `query`.
    pub wait: Option<extern "C" fn(target: &Target, query: &WaitQuery) -> u32>,
    /// Lists the instructions that make earlier stores visible at `scope`, and answers how many.
    pub writeback: Option<extern "C" fn(target: &Target, scope: Scope, list: &mut CacheOpList) -> u32>,
    /// Lists the instructions that keep later loads from being stale at `scope`, and answers how many.
    pub invalidate: Option<extern "C" fn(target: &Target, scope: Scope, list: &mut CacheOpList) -> u32>,
}
