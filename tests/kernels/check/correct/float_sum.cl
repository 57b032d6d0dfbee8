#include "sync.h"

// Float additions in any order: the low bits of the sum differ from run to run, and nothing is wrong.
kernel void float_sum(global atomic_uint *sum) {
  local float terms[128];
  uint l = get_local_id(0);
  terms[l] = 1.0f / (get_global_id(0) + 1);
  BARRIER(1);
  if (l % 32 != 0) return;
  float term = terms[127 - l];
  uint old = atomic_load_explicit(sum, RELAXED);
  while (!atomic_compare_exchange_weak_explicit(sum, &old, as_uint(as_float(old) + term), memory_order_relaxed,
                                                memory_order_relaxed, DEVICE(2))) {}
}
