#include "sync.h"

enum { PENDING, AGGREGATE, PREFIX };

// A single-pass inclusive scan with decoupled look-back (Merrill and Garland). `sums` has two words for each tile.
kernel void look_back(global uint *data, global uint *sums, global atomic_uint *status, global atomic_uint *next) {
  local uint scan[256], tile, before;
  uint l = get_local_id(0);
  if (l == 0) tile = atomic_fetch_add_explicit(next, 1, RELAXED);
  BARRIER(1);
  uint t = tile, sum = data[t * 256 + l] + 1;
  for (uint step = 1; step < 256; step *= 2) {
    scan[l] = sum;
    BARRIER(2);
    if (l >= step) sum += scan[l - step];
    BARRIER(3);
  }
  if (l == 255) {
    sums[2 * t] = sum;
    atomic_store_explicit(&status[t], AGGREGATE, ORDER(4, release), memory_scope_device);
    uint prefix = 0, state = AGGREGATE;
    for (uint back = t; back > 0 && state != PREFIX; back--) {
      do state = atomic_load_explicit(&status[back - 1], ORDER(5, acquire), DEVICE(6));
      while (state == PENDING);
      prefix += sums[2 * (back - 1) + (state == PREFIX)];
    }
    sums[2 * t + 1] = prefix + sum;
    atomic_store_explicit(&status[t], PREFIX, ORDER(7, release), DEVICE(8));
    before = prefix;
  }
  BARRIER(9);
  data[t * 256 + l] = before + sum;
}
