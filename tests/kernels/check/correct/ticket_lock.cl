#include "sync.h"

// A workgroup takes the lock as a whole, and each work-item adds to its own counter.
kernel void ticket_lock(global uint *counters, global atomic_uint *next, global atomic_uint *serving) {
  uint l = get_local_id(0), ticket = 0;
  if (l == 0) {
    ticket = atomic_fetch_add_explicit(next, 1, RELAXED);
    while (atomic_load_explicit(serving, ORDER(1, acquire), DEVICE(2)) != ticket) {}
  }
  BARRIER(3);
  counters[l] += get_group_id(0) + 1;
  BARRIER(4);
  if (l == 0) atomic_store_explicit(serving, ticket + 1, ORDER(5, release), DEVICE(6));
}
