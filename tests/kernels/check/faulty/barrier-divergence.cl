static uint neighbour(local uint *tile, uint l, bool takes_part) {
  if (takes_part) tile[l] = l;
  barrier(CLK_LOCAL_MEM_FENCE);
  return takes_part ? tile[l ^ 1] : 0;
}

kernel void barrier_divergence(global uint *out) {
  local uint tile[64];
  uint l = get_local_id(0);
  if (FIXED || l < 10) out[l] = neighbour(tile, l, l < 10);
}
