kernel void stale_spin(global uint *out, global atomic_uint *flag) {
  const memory_scope scope = FIXED ? memory_scope_device : memory_scope_work_group;
  if (get_global_id(0) == 0) {
    while (!atomic_load_explicit(flag, memory_order_relaxed, scope)) {}
    *out = 1;
  }
  if (get_global_id(0) == 64) atomic_store_explicit(flag, 1, memory_order_relaxed, memory_scope_device);
}
