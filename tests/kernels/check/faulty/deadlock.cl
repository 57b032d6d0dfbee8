// Two locks, taken in opposite orders. Whichever workgroup runs alone gets through.
kernel void deadlock(global atomic_uint *locks) {
  if (get_local_id(0) != 0) return;
  uint first = FIXED ? 0 : get_group_id(0);
  while (atomic_exchange(&locks[first], 1)) {}
  while (atomic_exchange(&locks[1 - first], 1)) {}
  atomic_store(&locks[0], 0);
  atomic_store(&locks[1], 0);
}
