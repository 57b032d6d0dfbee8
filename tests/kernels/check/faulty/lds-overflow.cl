kernel void lds_overflow(global uint *out) {
  local uint table[FIXED ? 16384 : 16385];
  uint l = get_local_id(0);
  table[l * 256] = l;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[l] = table[(63 - l) * 256];
}
