#include "sync.h"

// clang loads `low[l & 127]` in every lane and selects afterwards, so the upper waves read what the lower ones are
// writing, and what nobody has written.
kernel void guarded_read(global uint *out) {
  local uint low[128], first;
  uint l = get_local_id(0);
  if (l == 0) first = get_group_id(0);
  if (l < 96) low[l] = 3 * l;
  uint own = l < 96 ? low[(l ^ 1) & 127] : 7;
  uint leader = l < 32 ? first : 1;
  BARRIER(1);
  out[get_global_id(0)] = own + leader + low[l % 96];
}
