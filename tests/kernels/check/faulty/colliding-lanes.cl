kernel void colliding_lanes(global uint *bins) {
  uint l = get_local_id(0);
  if (FIXED) atomic_add(&bins[l % 4], l);
  else bins[l % 4] += l;
}
