// The write past `low` lands in `high`, so it stays inside the workgroup's LDS.
kernel void out_of_bounds(global uint *out) {
  local uint low[64], high[64];
  uint l = get_local_id(0);
  low[l] = high[l] = l;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[l] = high[63 - l] + low[FIXED ? (l + 2) % 64 : l + 2];
}
