#include "sync.h"

// One work-item of every 64 takes a lock made of relaxed atomics and fences.
kernel void spin_lock(global uint *total, global atomic_uint *lock) {
  if (get_local_id(0) % 64 != 0) return;
  uint expected = 0;
  while (!atomic_compare_exchange_strong_explicit(lock, &expected, 1, memory_order_relaxed, RELAXED)) expected = 0;
  FENCE(1, acquire, DEVICE(2));
  *total += get_global_id(0) + 1;
  FENCE(3, release, DEVICE(4));
  atomic_store_explicit(lock, 0, memory_order_relaxed, DEVICE(5));
}
