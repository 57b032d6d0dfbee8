/* The interface between wavetank and a GPU generation. docs/plugins.md explains it.
 * Generated from core/src/plugin and core/src/legalizer; do not edit. */

#pragma once

#include <stdbool.h>
#include <stdint.h>

// The most cache instructions in one write-back or one invalidation.
#define WT_MAX_CACHE_OPS 4

// The room for a name, with its closing zero.
#define WT_NAME_BYTES 24

// The most cache levels between a wave and memory.
#define WT_MAX_LEVELS 4

// The most rules for one kind of access or one cache instruction.
#define WT_MAX_RULES 4

// The most names for cache bits.
#define WT_MAX_BIT_NAMES 16

// The most wait counters.
#define WT_MAX_COUNTERS 12

// The most kinds of cache instruction.
#define WT_MAX_CACHE_INSTRUCTIONS 6

// The most fields over all wait instructions.
#define WT_MAX_WAIT_FIELDS 16

// The version of this interface. Any change to a type in it makes a new version.
#define WT_ABI_VERSION 1

// What any hook may answer to say that it could not.
#define WT_FAILED 4294967295

// Lanes per wavefront.
enum WtWaveSize
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint8_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // 32 lanes.
    WtWaveSize_Wave32 = 32,
    // 64 lanes.
    WtWaveSize_Wave64 = 64,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum WtWaveSize WtWaveSize;
#else
typedef uint8_t WtWaveSize;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// A part of a device, smallest first.
enum WtPart
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint8_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // Two SIMDs of a compute unit.
    WtPart_SimdPair,
    // A compute unit.
    WtPart_ComputeUnit,
    // Two compute units that share their LDS.
    WtPart_WorkgroupProcessor,
    // A shader array.
    WtPart_ShaderArray,
    // A shader engine.
    WtPart_ShaderEngine,
    // A die: the whole device, unless that has several L2s.
    WtPart_Die,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum WtPart WtPart;
#else
typedef uint8_t WtPart;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a memory operation does.
enum WtOpKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint8_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // Reads memory.
    WtOpKind_Load,
    // Writes memory.
    WtOpKind_Store,
    // An `atomicrmw`.
    WtOpKind_Rmw,
    // A `cmpxchg`.
    WtOpKind_CompareExchange,
    // Orders other operations and touches nothing.
    WtOpKind_Fence,
    // A workgroup barrier, with no fence of its own.
    WtOpKind_Barrier,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum WtOpKind WtOpKind;
#else
typedef uint8_t WtOpKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// LLVM's atomic orderings.
enum WtOrdering
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint8_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    WtOrdering_NotAtomic,
    WtOrdering_Unordered,
    WtOrdering_Monotonic,
    WtOrdering_Acquire,
    WtOrdering_Release,
    WtOrdering_AcquireRelease,
    WtOrdering_SequentiallyConsistent,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum WtOrdering WtOrdering;
#else
typedef uint8_t WtOrdering;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The work-items that an atomic operation synchronises with, narrowest first.
enum WtScope
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint8_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    WtScope_SingleThread,
    WtScope_Wavefront,
    WtScope_Workgroup,
    WtScope_Cluster,
    WtScope_Agent,
    WtScope_System,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum WtScope WtScope;
#else
typedef uint8_t WtScope;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The targets that a generation has.
typedef uint32_t WtSupport;
// Waves of 32 lanes.
#define WtSupport_WAVE32 (uint32_t)1
// Waves of 64 lanes.
#define WtSupport_WAVE64 (uint32_t)2
// Thread-group split.
#define WtSupport_TGSPLIT (uint32_t)4
// Compute units come in pairs, and a workgroup may use both.
#define WtSupport_WGP_MODE (uint32_t)8
// Devices with several dies, each with its own L2.
#define WtSupport_SEVERAL_L2S (uint32_t)16

// One word of printable ASCII, padded with zeros.
typedef uint8_t WtName[WT_NAME_BYTES];

// The choices that a function is compiled with.
typedef struct {
    // Lanes per wave.
    WtWaveSize wave_size;
    // A workgroup keeps to one compute unit of a workgroup processor. Always true on a generation
    // that has no WGP mode.
    bool cu_mode;
    // Thread-group split: a workgroup's waves may run on different compute units, without LDS.
    bool tgsplit;
    // The wave waits for each access to complete.
    bool precise_memory;
    // The code is for Mesa or PAL, which do not mark any memory as volatile, and not for HSA.
    bool graphics_runtime;
} WtMode;

// What a plugin is being asked about. It is always within what the plugin supports.
typedef struct {
    // The digits of the processor's name, read as hexadecimal; zero if it has none.
    uint32_t processor;
    // The number of L2 caches on the device.
    uint32_t l2_count;
    // How the code is compiled.
    WtMode mode;
} WtTarget;

// What the hardware has and does.
typedef uint16_t WtFeatures;
// Flat instructions.
#define WtFeatures_FLAT (uint16_t)1
// A global data share.
#define WtFeatures_GDS (uint16_t)2
// Barriers that are signalled and awaited separately.
#define WtFeatures_SPLIT_BARRIERS (uint16_t)4
// Cluster scope. Without it, that scope means the agent.
#define WtFeatures_CLUSTERS (uint16_t)8
// A wait for no vector access at all also covers what the ordering domain has queued by then.
#define WtFeatures_CUMULATIVE_WAIT (uint16_t)16
// A write-back stays behind everything that its ordering domain queued, not only its own wave.
#define WtFeatures_CUMULATIVE_WRITEBACK (uint16_t)32
// Other work-items can reach scratch, so atomics on it are flat ones. Without it they are plain accesses.
#define WtFeatures_SCRATCH_ATOMICS (uint16_t)64
// The MFMA instructions that every processor with any has.
#define WtFeatures_MFMA (uint16_t)128
// The MFMA instructions on two bfloats per lane, and the single-block ones on four bytes.
#define WtFeatures_MFMA_SHORT (uint16_t)256
// The MFMA instructions on four bfloats per lane, and those on doubles.
#define WtFeatures_MFMA_1K (uint16_t)512
// The MFMA instructions on eight bytes per lane.
#define WtFeatures_MFMA_8_BYTES (uint16_t)1024
// The MFMA instructions on floats of reduced precision.
#define WtFeatures_MFMA_XF32 (uint16_t)2048
// The MFMA instructions on sixteen bytes per lane.
#define WtFeatures_MFMA_16_BYTES (uint16_t)4096
// The 16x16x16 WMMA instructions, with all of both factors in every sixteen lanes.
#define WtFeatures_WMMA_REPLICATED (uint16_t)8192
// The 16x16x16 WMMA instructions, with each element of a factor in one lane.
#define WtFeatures_WMMA_SPREAD (uint16_t)16384

// A set of wait counters: bit `i` stands for entry `i` of the generation's counter table.
typedef uint16_t WtCounters;

// A level of vector cache.
typedef struct {
    // Its name, which is also its key in a device's config.
    WtName name;
    // Each of these parts has one such cache.
    WtPart shared_by;
    // Whether stores may stop here, as dirty bytes. They pass through every other level.
    bool write_back;
} WtLevel;

// The cache-policy bits of an instruction. Each generation gives them names and meanings.
typedef uint8_t WtBits;

// A set of cache levels, counted from the wave.
typedef uint8_t WtLevels;
// The level nearest to the wave.
#define WtLevels_FIRST (uint8_t)1
// The next one.
#define WtLevels_SECOND (uint8_t)2
// The next one.
#define WtLevels_THIRD (uint8_t)4
// The last that there can be.
#define WtLevels_FOURTH (uint8_t)8

// Selects `levels` for an instruction whose bits under `mask` equal `value`. Rules add up.
typedef struct {
    // The bits that matter.
    WtBits mask;
    // What they must be.
    WtBits value;
    // The levels that it selects.
    WtLevels levels;
} WtRule;

// Kinds of instruction that carry cache bits.
typedef uint8_t WtCarriers;
// Loads.
#define WtCarriers_LOAD (uint8_t)1
// Stores.
#define WtCarriers_STORE (uint8_t)2
// Read-modify-writes and compare-exchanges.
#define WtCarriers_RMW (uint8_t)4
// Cache instructions.
#define WtCarriers_CACHE (uint8_t)8
// All of them.
#define WtCarriers_ANY (uint8_t)15

// How the assembler spells a value of some cache bits. Of several for one field, the first that fits wins.
typedef struct {
    // The spelling.
    WtName name;
    // The bits that it spells.
    WtBits field;
    // Their value. A name for zero is understood but never printed.
    WtBits value;
    // The instructions on which it is spelled so.
    WtCarriers carriers;
    // Other bits that must be set too.
    WtBits requires;
} WtBitName;

// Kinds of request, as wait counters tell them apart.
typedef uint8_t WtTraffic;
// Vector loads, and read-modify-writes that return a value.
#define WtTraffic_LOAD (uint8_t)1
// Vector stores, and the other read-modify-writes.
#define WtTraffic_STORE (uint8_t)2
// LDS and GDS accesses.
#define WtTraffic_DATA_SHARE (uint8_t)4
// Scalar loads.
#define WtTraffic_SCALAR (uint8_t)8
// Loads that write straight into LDS. They are loads as well.
#define WtTraffic_LDS_DMA (uint8_t)16
// Asynchronous copies to and from LDS, which no fence waits for.
#define WtTraffic_ASYNC_COPY (uint8_t)32

// A wave's count of its unfinished requests. They leave it in the order in which they were issued.
typedef struct {
    // Its name.
    WtName name;
    // The most that it holds. A wave stalls rather than count further.
    uint8_t max;
    // What it counts; nothing, if those are requests that wavetank never makes.
    WtTraffic counts;
} WtCounter;

// What a cache instruction does to the caches that it reaches.
typedef uint8_t WtEffect;
// Waits for earlier accesses, even if it reaches no cache, then copies dirty bytes to memory.
#define WtEffect_WRITE_BACK (uint8_t)1
// Drops clean bytes, at issue.
#define WtEffect_INVALIDATE (uint8_t)2

// An instruction that writes caches back or invalidates them.
typedef struct {
    // Its name in assembly.
    WtName mnemonic;
    // What it does.
    WtEffect effect;
    // What it counts as until it is done; nothing, if it needs no wait.
    WtTraffic counts_as;
    // The levels that it acts on, along the issuing wave's path.
    WtRule reach[WT_MAX_RULES];
} WtCacheInstruction;

// Where a wait instruction's immediate holds the limit for one counter.
typedef struct {
    // The instruction's name in assembly.
    WtName mnemonic;
    // The bits of the immediate that hold the limit, from its lowest to its highest. They may have gaps.
    // With none, the limit is always zero.
    uint16_t mask;
    // The counter, as a set of one.
    WtCounters counter;
} WtWaitField;

// The memory system of one target.
typedef struct {
    // What it has and does.
    WtFeatures features;
    // The counters that are drained before every barrier.
    WtCounters barrier_wait;
    // The waves of one such part share a request queue, and so see each other's accesses to an address in order.
    WtPart ordering_domain;
    // A workgroup's waves may run anywhere in one such part.
    WtPart workgroup_span;
    // The vector caches, nearest first.
    WtLevel levels[WT_MAX_LEVELS];
    // The levels that cannot serve a load. Skipping a level drops its copy of the line.
    WtRule load_skips[WT_MAX_RULES];
    // The levels that a store skips. It stops in the first write-back level left, or in memory.
    WtRule store_skips[WT_MAX_RULES];
    // The levels that a read-modify-write skips. It takes effect in the first level left, or in memory.
    WtRule rmw_skips[WT_MAX_RULES];
    // The names of the cache bits.
    WtBitName bit_names[WT_MAX_BIT_NAMES];
    // The wait counters.
    WtCounter counters[WT_MAX_COUNTERS];
    // The cache instructions.
    WtCacheInstruction cache_instructions[WT_MAX_CACHE_INSTRUCTIONS];
    // The wait instructions that a kernel may spell out, field by field.
    WtWaitField wait_fields[WT_MAX_WAIT_FIELDS];
} WtDescription;

// A set of address spaces, as the memory model tells them apart.
typedef uint8_t WtSpaces;
// Global memory and buffers.
#define WtSpaces_GLOBAL (uint8_t)1
// The local data share.
#define WtSpaces_LDS (uint8_t)2
// Private memory.
#define WtSpaces_SCRATCH (uint8_t)4
// The global data share.
#define WtSpaces_GDS (uint8_t)8
// Read-only memory, which no fence orders.
#define WtSpaces_OTHER (uint8_t)16
// Whatever a flat pointer may point at: global memory, LDS and scratch.
#define WtSpaces_FLAT (uint8_t)((1 | 2) | 4)
// Every space that a fence can order: those and GDS.
#define WtSpaces_ORDERABLE (uint8_t)(((1 | 2) | 4) | 8)

// What else the source says about an operation.
typedef uint8_t WtHints;
// `volatile`.
#define WtHints_VOLATILE (uint8_t)1
// `!nontemporal`.
#define WtHints_NONTEMPORAL (uint8_t)2
// `!amdgpu.last.use`.
#define WtHints_LAST_USE (uint8_t)4
// The scope is a `-one-as` one: address spaces are not ordered against each other.
#define WtHints_ONE_ADDRESS_SPACE (uint8_t)8
// The program reads the old value of this read-modify-write.
#define WtHints_RESULT_USED (uint8_t)16
// This load writes what it reads straight into LDS.
#define WtHints_LDS_DMA (uint8_t)32

// One load, store, read-modify-write, fence or barrier.
typedef struct {
    // What it does.
    WtOpKind kind;
    // Its ordering; for a compare-exchange, on success.
    WtOrdering ordering;
    // The ordering of a compare-exchange that fails; `NotAtomic` for anything else.
    WtOrdering failure;
    // The scope as written, before clamping.
    WtScope scope;
    // The spaces that an access may touch. For a fence, the spaces that its tags name, or
    // [`Spaces::ORDERABLE`] if it has none.
    WtSpaces spaces;
    // Everything else.
    WtHints hints;
    // The cache bits that an intrinsic spells out. The policy's are added to them.
    WtBits bits;
} WtMemoryOp;

// Which of a wave's earlier accesses must complete, and for whom.
typedef struct {
    // Who must be able to see them.
    WtScope scope;
    // `Release` in the release half of any operation; elsewhere the operation's own ordering.
    WtOrdering ordering;
    // The address spaces that they are in.
    WtSpaces spaces;
    // Whether loads are meant, with the read-modify-writes that return a value.
    bool loads;
    // Whether stores are meant, with the other read-modify-writes.
    bool stores;
    // Whether they must also be ordered against accesses to other address spaces.
    bool across_spaces;
    // Whether only atomic accesses matter.
    bool atomics_only;
} WtWaitQuery;

// One cache instruction with its bits.
typedef struct {
    // An index into the generation's table of cache instructions.
    uint8_t instruction;
    // Its bits.
    WtBits bits;
} WtCacheOp;

// Room for the instructions of one write-back or invalidation.
typedef struct {
    // The instructions, in order.
    WtCacheOp ops[WT_MAX_CACHE_OPS];
} WtCacheOpList;

// A generation.
//
// Every hook is required. Each is a pure function that any thread may call, keeps no pointer that it is
// given, and may answer `FAILED`. None is called while waves run.
typedef struct {
    // `ABI_VERSION`. It is read before anything else.
    uint32_t version;
    // The targets that it has.
    WtSupport support;
    // The name by which a device's config asks for it.
    WtName name;
    // Fills in `description`, which starts as all zeros, and answers zero.
    uint32_t (*describe)(const WtTarget *target, WtDescription *description);
    // Answers the cache bits of an atomic access that may touch global memory.
    uint32_t (*atomic_bits)(const WtTarget *target, const WtMemoryOp *op);
    // Answers the cache bits of a non-atomic vector load or store, from its hints.
    uint32_t (*hint_bits)(const WtTarget *target, const WtMemoryOp *op);
    // Answers the counters to drain right before a vector access that has these bits.
    uint32_t (*access_wait)(const WtTarget *target, const WtMemoryOp *op, WtBits bits);
    // Answers the counters that hold the accesses of `query`.
    uint32_t (*wait)(const WtTarget *target, const WtWaitQuery *query);
    // Lists the instructions that make earlier stores visible at `scope`, and answers how many.
    uint32_t (*writeback)(const WtTarget *target, WtScope scope, WtCacheOpList *list);
    // Lists the instructions that keep later loads from being stale at `scope`, and answers how many.
    uint32_t (*invalidate)(const WtTarget *target, WtScope scope, WtCacheOpList *list);
} WtTable;

// The one symbol that a plugin defines.
#ifdef __cplusplus
extern "C"
#else
extern
#endif
#ifdef _WIN32
__declspec(dllexport)
#else
__attribute__((visibility("default")))
#endif
const WtTable wavetank_plugin;
