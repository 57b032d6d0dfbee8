// A complete wavetank plugin, for a generation that never existed.
//
// Each compute unit has a `near` cache, each shader engine a `mid` cache, and the device one `far` cache.
// Loads and stores are counted separately, and one bit takes a load straight to the far cache.
//
//     cc -shared -fPIC -I plugins/include plugins/example/toy.c -o libtoy.so
//     wavetank devices plugins/example/toy.toml --plugin libtoy.so

#include "wavetank_plugin.h"

// Cache bits.
enum { FRESH = 1, STREAM = 2 };
// Sets of the levels and of the counters below, one bit for each entry.
enum { NEAR = 1, MID = 2 };
enum { READS = 1, WRITES = 2, SHARES = 4 };
// Indices of the cache instructions below.
enum { DROP_NEAR, DROP_MID };

static uint32_t describe(const WtTarget *target, WtDescription *description) {
    (void)target;
    *description = (WtDescription){
        .features = WtFeatures_FLAT,
        .ordering_domain = WtPart_ComputeUnit,
        .workgroup_span = WtPart_ComputeUnit,
        .levels = {
            {.name = "near", .shared_by = WtPart_ComputeUnit},
            {.name = "mid", .shared_by = WtPart_ShaderEngine},
            {.name = "far", .shared_by = WtPart_Die, .write_back = true},
        },
        .load_skips = {{.mask = FRESH, .value = FRESH, .levels = NEAR | MID}},
        .store_skips = {{.levels = MID}},
        .rmw_skips = {{.levels = NEAR | MID}},
        .bit_names = {
            {.name = "fresh", .field = FRESH, .value = FRESH, .carriers = WtCarriers_LOAD},
            {.name = "stream", .field = STREAM, .value = STREAM, .carriers = WtCarriers_ANY},
        },
        .counters = {
            {.name = "reads", .max = 31, .counts = WtTraffic_LOAD},
            {.name = "writes", .max = 31, .counts = WtTraffic_STORE},
            {.name = "shares", .max = 15, .counts = WtTraffic_DATA_SHARE | WtTraffic_SCALAR},
        },
        .cache_instructions = {
            [DROP_NEAR] = {.mnemonic = "drop_near", .effect = WtEffect_INVALIDATE, .reach = {{.levels = NEAR}}},
            [DROP_MID] = {.mnemonic = "drop_mid", .effect = WtEffect_INVALIDATE, .reach = {{.levels = MID}}},
        },
    };
    return 0;
}

// A workgroup shares its near cache. Anyone further away is only seen in the far one.
static uint32_t atomic_bits(const WtTarget *target, const WtMemoryOp *op) {
    (void)target;
    return op->kind == WtOpKind_Load && op->scope >= WtScope_Agent ? FRESH : 0;
}

static uint32_t hint_bits(const WtTarget *target, const WtMemoryOp *op) {
    (void)target;
    if (op->hints & WtHints_VOLATILE) return op->kind == WtOpKind_Load ? FRESH : 0;
    return op->hints & WtHints_NONTEMPORAL ? STREAM : 0;
}

static uint32_t access_wait(const WtTarget *target, const WtMemoryOp *op, WtBits bits) {
    (void)target, (void)op, (void)bits;
    return 0;
}

// Workgroup scope waits too: a sibling may pass a release on, and its counters do not cover this wave.
static uint32_t wait_counters(const WtTarget *target, const WtWaitQuery *query) {
    (void)target;
    uint32_t counters = 0;
    if (query->scope < WtScope_Workgroup) return counters;
    if (query->spaces & (WtSpaces_GLOBAL | WtSpaces_SCRATCH)) {
        if (query->loads) counters |= READS;
        if (query->stores) counters |= WRITES;
    }
    if (query->spaces & WtSpaces_LDS && query->across_spaces) counters |= SHARES;
    return counters;
}

// Stores end in the far cache, which the whole device shares.
static uint32_t writeback(const WtTarget *target, WtScope scope, WtCacheOpList *list) {
    (void)target, (void)scope, (void)list;
    return 0;
}

// Outermost first, or the near cache could refill from a stale mid cache.
static uint32_t invalidate(const WtTarget *target, WtScope scope, WtCacheOpList *list) {
    (void)target;
    if (scope < WtScope_Agent) return 0;
    list->ops[0].instruction = DROP_MID;
    list->ops[1].instruction = DROP_NEAR;
    return 2;
}

const WtTable wavetank_plugin = {
    .version = WT_ABI_VERSION,
    .support = WtSupport_WAVE32 | WtSupport_WAVE64,
    .name = "toy",
    .describe = describe,
    .atomic_bits = atomic_bits,
    .hint_bits = hint_bits,
    .access_wait = access_wait,
    .wait = wait_counters,
    .writeback = writeback,
    .invalidate = invalidate,
};
