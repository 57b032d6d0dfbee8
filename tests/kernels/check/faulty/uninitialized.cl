kernel void uninitialized(global uint *out) {
  local uint count;
  if (FIXED && get_local_id(0) == 0) count = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_inc(&count);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) *out = count;
}
