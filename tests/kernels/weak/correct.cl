// Correctly synchronised kernels, whose results are the same under every schedule.
#include "common.h"

// Each workgroup adds to what the one before it has handed on. Any wave writes, and the first releases for all.
KERNEL(chain) {
  if (GROUP > 0 && LOCAL_ID == 0)
    while (!LOAD(flags + GROUP - 1, acquire, device)) {}
  SYNC();
  uint sum = (GROUP > 0 ? data[GLOBAL_ID - SIZE - LOCAL_ID + (LOCAL_ID + 77) % SIZE] : 0) + GLOBAL_ID + 1;
  data[GLOBAL_ID] = sum;
  SYNC();
  if (LOCAL_ID == 0) STORE(flags + GROUP, 1, release, device);
  out[GLOBAL_ID] = sum;
}

// The same with fences around relaxed atomics.
KERNEL(fenced_chain) {
  if (LOCAL_ID != 0) return;
  while (GROUP > 0 && !LOAD(flags + GROUP - 1, relaxed, device)) {}
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "agent");
  out[GROUP + 1] = out[GROUP] * 3 + 1;
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "agent");
  STORE(flags + GROUP, 1, relaxed, device);
}

KERNEL(last_group) {
  local uint is_last;
  data[GLOBAL_ID] = GLOBAL_ID * GLOBAL_ID + 1;
  SYNC();
  if (LOCAL_ID == 0) is_last = ADD(flags, 1, acq_rel, device) == GROUPS - 1;
  SYNC();
  uint sum = 0;
  for (uint i = LOCAL_ID; is_last && i < ITEMS; i += SIZE) sum += data[i];
  if (is_last) out[LOCAL_ID] = sum;
}

KERNEL(lock) {
  for (uint turn = 0; turn < 3 && LOCAL_ID % 64 == 0; turn++) {
    while (SWAP(flags, 1, acquire, device)) {}
    out[0] += GLOBAL_ID;
    out[100] += 1;
    STORE(flags, 0, release, device);
  }
}

// Waiting changes memory here, so it never looks like a stall.
KERNEL(restless_lock) {
  if (LOCAL_ID != 0) return;
  uint ticket = ADD(flags, 1, relaxed, device);
  while (LOAD(flags + 1, acquire, device) != ticket) ADD(data, 1, relaxed, device);
  out[0] += GROUP;
  STORE(flags + 1, ticket + 1, release, device);
}

// Every workgroup must be resident, and the buffer is reused, so old copies are everywhere.
KERNEL(grid_barrier) {
  uint value = GLOBAL_ID;
  for (uint phase = 0; phase < 4; phase++) {
    if (phase % 2 == 0) data[GLOBAL_ID] = value; else value += 3 * data[(GLOBAL_ID + SIZE + 5) % ITEMS];
    SYNC();
    if (LOCAL_ID == 0) {
      ADD(flags, 1, release, device);
      while (LOAD(flags, acquire, device) < (phase + 1) * GROUPS) {}
    }
    SYNC();
  }
  out[GLOBAL_ID] = value;
}

// Waves of a workgroup swap values through global memory, with no wider scope.
KERNEL(siblings) {
  uint value = GLOBAL_ID;
  for (uint round = 0; round < 3; round++) {
    data[GLOBAL_ID] = value;
    SYNC();
    value += data[GROUP * SIZE + (LOCAL_ID + 67) % SIZE];
    SYNC();
  }
  out[GLOBAL_ID] = value;
}

KERNEL(lds_scan) {
  local uint sums[256];
  sums[LOCAL_ID] = GLOBAL_ID;
  for (uint gap = 1; gap < SIZE; gap *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    uint before = LOCAL_ID >= gap ? sums[LOCAL_ID - gap] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(sums + LOCAL_ID, before);
  }
  out[GLOBAL_ID] = sums[LOCAL_ID];
}

// Every workgroup owns some bytes of every line.
KERNEL(false_sharing) {
  global uchar *mine = (global uchar *)out + LOCAL_ID * GROUPS + GROUP;
  for (uint round = 0; round < 3; round++) {
    *mine += GLOBAL_ID + round;
    __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "");
  }
}

// Of two workgroups, at least one sees the other's flag.
KERNEL(dekker) {
  if (LOCAL_ID != 0) return;
  STORE(flags + GROUP * 64, 1, seq_cst, device);
  if (LOAD(flags + (GROUP ^ 1) * 64, seq_cst, device) || (GROUP ^ 1) >= GROUPS) STORE(out + GROUP / 2, 1, relaxed, device);
}

__attribute__((noinline)) static uint bump(uint *p, uint by) {
  *p += by;
  return ADD(p, 1, relaxed, work_group) + p[0];
}

// One flat instruction reaches global memory, LDS and the stack.
KERNEL(flat) {
  local uint shared[256];
  uint own = 5;
  shared[LOCAL_ID] = 7;
  uint *p = LOCAL_ID % 3 == 0 ? (uint *)(data + GLOBAL_ID) : LOCAL_ID % 3 == 1 ? (uint *)(shared + LOCAL_ID) : &own;
  out[GLOBAL_ID] = bump(p, GLOBAL_ID) + bump(p, 9) + own + shared[LOCAL_ID] + data[GLOBAL_ID];
}

typedef struct __attribute__((packed)) { uint4 value; } Unaligned;

// Random accesses of every width and hint to a work-item's own 40 bytes, which straddle lines.
KERNEL(shuffle) {
  global uchar *mine = (global uchar *)data + GLOBAL_ID * 40;
  uint kind = GROUP * 7 + 1, place = GLOBAL_ID, sum = 0;
  for (uint step = 0; step < 40; step++) {
    kind = kind * 1664525 + 1013904223;
    place = place * 22695477 + 1;
    uint at = (place >> 16) % 24, value = place ^ step;
    global uint *word = (global uint *)(mine + (at & ~3));
    switch ((kind >> 16) % 12) {
      case 0: mine[at] = value; break;
      case 1: sum += mine[at]; break;
      case 2: ((global Unaligned *)(mine + at))->value = (uint4)(value, step, ~value, sum); break;
      case 3: { uint4 v = ((global Unaligned *)(mine + at))->value; sum = sum * 3 + v.x + v.y * v.z + v.w; break; }
      case 4: *(volatile global uint *)word = value; break;
      case 5: sum ^= *(volatile global uint *)word; break;
      case 6: __builtin_nontemporal_store(value, word); break;
      case 7: sum += __builtin_nontemporal_load(word); break;
      case 8: sum += ADD(word, value, relaxed, device); break;
      case 9: ADD(word, value, relaxed, all_svm_devices); break;
      case 10: *(global ulong *)(mine + (at & ~7)) += (ulong)value << 20; break;
      default: sum += LOAD(word, acquire, all_svm_devices);
    }
    IN_ORDER();
  }
  for (uint i = 0; i < 40; i++) sum = sum * 31 + mine[i];
  out[GLOBAL_ID] = sum;
}
