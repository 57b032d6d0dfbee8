#include "sync.h"

// Four workgroups share each output tile. Three hand their partial tiles to the fourth.
kernel void stream_k(global float *out, global float *partials, global atomic_uint *ready) {
  uint l = get_local_id(0), g = get_group_id(0), size = get_local_size(0);
  float sum = 0;
  for (uint k = 0; k < 8; k++) sum += (g * 8 + k) * l;
  if (g % 4 != 3) {
    partials[g * size + l] = sum;
    BARRIER(1);
    if (l == 0) atomic_store_explicit(&ready[g], 1, ORDER(2, release), DEVICE(3));
    return;
  }
  for (uint peer = g - 3; peer < g; peer++) {
    if (l == 0)
      while (!atomic_load_explicit(&ready[peer], ORDER(4, acquire), DEVICE(5))) {}
    BARRIER(6);
    sum += partials[peer * size + l];
  }
  out[g / 4 * size + l] = sum;
}
