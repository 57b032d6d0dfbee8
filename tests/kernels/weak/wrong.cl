// Kernels that lack some synchronisation, or that rest on an assumption. Each sets out[0] if it notices a fault.
#include "common.h"

#define MESSAGE_PASSING(name, release, acquire)                    \
  KERNEL(name) {                                                   \
    if (LOCAL_ID != 0) return;                                     \
    if (GROUP == 0) {                                              \
      data[0] = 1;                                                 \
      IN_ORDER(); release; IN_ORDER();                             \
      STORE(flags, 1, relaxed, device);                            \
    } else {                                                       \
      while (!LOAD(flags, relaxed, device)) {}                     \
      IN_ORDER(); acquire; IN_ORDER();                             \
      if (data[LOCAL_ID] == 0) out[0] = 1;                         \
    }                                                              \
  }
#define RELEASE(scope) __builtin_amdgcn_fence(__ATOMIC_RELEASE, scope)
#define ACQUIRE(scope) __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, scope)
#define ASM(text) __asm volatile(text ::: "memory")

MESSAGE_PASSING(no_release, , ACQUIRE("agent"))
MESSAGE_PASSING(no_acquire, RELEASE("agent"), )
MESSAGE_PASSING(narrow_acquire, RELEASE("agent"), ACQUIRE("workgroup"))

#if defined(__GFX9__)
MESSAGE_PASSING(wait_only, __builtin_amdgcn_s_waitcnt(0), ACQUIRE("agent"))
#endif
#if defined(__gfx942__)
MESSAGE_PASSING(spelled_out, ASM("buffer_wbl2 sc1\n s_waitcnt vmcnt(0)"), ASM("buffer_inv sc1"))
MESSAGE_PASSING(write_back_only, ASM("buffer_wbl2 sc1"), ASM("buffer_inv sc1"))
#elif defined(__GFX10__)
MESSAGE_PASSING(spelled_out, ASM("s_waitcnt_vscnt null, 0"), ASM("buffer_gl1_inv\n buffer_gl0_inv"))
MESSAGE_PASSING(inner_cache_first, RELEASE("agent"), ASM("buffer_gl0_inv\n buffer_gl1_inv"))
MESSAGE_PASSING(load_wait_only, ASM("s_waitcnt vmcnt(0)"), ACQUIRE("agent"))
#elif defined(__GFX12__)
MESSAGE_PASSING(spelled_out, ASM("s_wait_storecnt 0"), ASM("global_inv scope:SCOPE_DEV"))
MESSAGE_PASSING(load_wait_only, ASM("s_wait_loadcnt 0"), ACQUIRE("agent"))
#endif

#if defined(__gfx90a__)
// Stores that follow the one to `data[0]`, for a counter to count.
#define PAD(count) _Pragma("nounroll") for (uint i = 1; i <= count; i++) { data[i * 64] = i; IN_ORDER(); }
MESSAGE_PASSING(counted_wait, PAD(2) ASM("s_waitcnt vmcnt(2)"), ACQUIRE("agent"))
MESSAGE_PASSING(miscounted_wait, PAD(2) ASM("s_waitcnt vmcnt(3)"), ACQUIRE("agent"))
MESSAGE_PASSING(full_counter, PAD(62), ACQUIRE("agent"))
MESSAGE_PASSING(nearly_full_counter, PAD(61), ACQUIRE("agent"))
#endif

// Loads do not block, so the second may take effect first.
KERNEL(load_overtakes_load) {
  if (LOCAL_ID != 0) return;
  if (GROUP == 0) {
    STORE(data, 1, relaxed, device);
    STORE(flags, 1, release, device);
  } else {
    for (uint i = 0; i < 20; i++) {
      uint flag = LOAD(flags, relaxed, device), value = LOAD(data, relaxed, device);
      if (flag > value) out[0] = 1;
    }
  }
}

KERNEL(bare_barrier) {
  local uint tile[256];
  tile[LOCAL_ID] = 1;
  IN_ORDER();
  __builtin_amdgcn_s_barrier();
  IN_ORDER();
  if (tile[(LOCAL_ID + 64) % SIZE] == 0) out[0] = 1;
}

// The barrier orders only LDS, so a slow load can see a sibling's later store.
KERNEL(store_overtakes_load) {
  uint old = data[GROUP];
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup", "local");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup", "local");
  data[GROUP] = old + 1;
  if (old != 0) out[0] = 1;
}

// Correct by the language, but on some generations only because a release covers its neighbours' stores.
KERNEL(relay) {
  if (GROUP == 0) {
    if (LOCAL_ID == 64) data[0] = 1;
    SYNC();
    if (LOCAL_ID == 0) STORE(flags, 1, release, device);
  } else if (LOCAL_ID == 0) {
    while (!LOAD(flags, acquire, device)) {}
    if (data[LOCAL_ID] == 0) out[0] = 1;
  }
}

// Correct too: a workgroup's release has no wait there, because its waves share a queue.
KERNEL(between_siblings) {
  data[GLOBAL_ID] = 1;
  SYNC();
  if (data[GLOBAL_ID ^ 64] == 0) out[0] = 1;
}

// Coherent only if the atomic load leaves no older copy behind.
KERNEL(atomic_then_plain) {
  if (LOCAL_ID != 0) return;
  if (GROUP == 0) STORE(flags, 1, relaxed, device);
  while (!LOAD(flags, relaxed, device)) {}
  IN_ORDER();
  if (flags[LOCAL_ID] == 0) out[0] = 1;
}

#define LAST_GROUP(name, order)                                    \
  KERNEL(name) {                                                   \
    if (LOCAL_ID != 0) return;                                     \
    data[GROUP] = 1;                                               \
    IN_ORDER();                                                    \
    if (ADD(flags, 1, order, device) != GROUPS - 1) return;        \
    for (uint i = GROUPS; i-- > 0;)                                \
      if (data[i] == 0) out[0] = 1;                                \
  }
LAST_GROUP(last_without_release, acquire)
LAST_GROUP(last_without_acquire, release)

// The second workgroup has read the flag before the first sets it.
#define SPIN(name, write_scope, read_scope)                        \
  KERNEL(name) {                                                   \
    if (LOCAL_ID != 0) return;                                     \
    if (GROUP == 0) {                                              \
      while (!LOAD(data, acquire, device)) {}                      \
      STORE(flags + 2, 1, relaxed, write_scope);                   \
    } else {                                                       \
      STORE(data, 1 + LOAD(flags + 2, relaxed, read_scope), release, device); \
      while (!LOAD(flags + 2, relaxed, read_scope)) {}             \
      out[1] = 7;                                                  \
    }                                                              \
  }
SPIN(narrow_read, device, work_group)
SPIN(narrow_write, work_group, device)

KERNEL(waits_for_nobody) {
  while (LOCAL_ID == 0 && !LOAD(flags, acquire, device)) {}
  SYNC();
}

KERNEL(overrun) {
  out[GLOBAL_ID] = 1;
  data[GLOBAL_ID << 20] = 1;
}
