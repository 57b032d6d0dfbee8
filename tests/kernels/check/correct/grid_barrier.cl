#include "sync.h"

// Three rounds of a stencil over the whole grid, which swap their two halves of `cells`.
kernel void grid_barrier(global uint *cells, global atomic_uint *arrived) {
  uint i = get_global_id(0), n = get_global_size(0);
  for (uint round = 0; round < 3; round++) {
    global uint *from = cells + round % 2 * n, *to = cells + (round + 1) % 2 * n;
    to[i] = from[i] + from[(i + 200) % n] + i;
    BARRIER(1);
    if (get_local_id(0) == 0) {
      atomic_fetch_add_explicit(arrived, 1, ORDER(2, release), DEVICE(3));
      while (atomic_load_explicit(arrived, ORDER(4, acquire), DEVICE(5)) < (round + 1) * get_num_groups(0)) {}
    }
    BARRIER(6);
  }
}
