kernel void lds_race(global uint *out) {
  local uint tile[256];
  uint l = get_local_id(0);
  tile[l] = l + 1;
  if (FIXED) barrier(CLK_LOCAL_MEM_FENCE);
  out[l] = tile[255 - l];
}
