kernel void device_dependent(global uint *count) {
  uint l = get_local_id(0), lanes = FIXED ? __builtin_amdgcn_wavefrontsize() : 64;
  ulong odd = __builtin_amdgcn_ballot_w64(l % 2);
  if (l % lanes == 0) atomic_add(count, popcount(odd));
}
