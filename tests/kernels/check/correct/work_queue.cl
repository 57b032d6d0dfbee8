#include "sync.h"

// Persistent workgroups walk a binary tree of tasks. Task 0 is there from the start, and each pushes two children.
#define TASKS 31

kernel void work_queue(global uint *depths, global uint *slots, global atomic_uint *filled, global atomic_uint *ends) {
  if (get_local_id(0) != 0) return;
  for (uint slot; (slot = atomic_fetch_add_explicit(&ends[0], 1, RELAXED)) < TASKS;) {
    while (slot > 0 && !atomic_load_explicit(&filled[slot], ORDER(1, acquire), DEVICE(2))) {}
    uint task = slots[slot];
    for (uint child = 2 * task + 1; child <= 2 * task + 2 && child < TASKS; child++) {
      depths[child] = depths[task] + 1;
      uint end = atomic_fetch_add_explicit(&ends[1], 1, RELAXED) + 1;
      slots[end] = child;
      atomic_store_explicit(&filled[end], 1, ORDER(3, release), DEVICE(4));
    }
  }
}
