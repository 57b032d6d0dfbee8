kernel void uninitialized_private(global uint *out, uint n) {
  uint squares[16];
  for (uint i = 0; i < n + FIXED; i++) squares[i] = i * i;
  out[get_local_id(0)] = out[64 + squares[get_local_id(0) % (n + 1)] % 64];
}
