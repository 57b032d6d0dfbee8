// Every shared access is atomic, so nothing races.
kernel void weak_result(global uint *out, global atomic_uint *data, global atomic_uint *flag) {
  if (get_global_id(0) == 0) {
    atomic_store_explicit(data, 42, memory_order_relaxed, memory_scope_device);
    atomic_store_explicit(flag, 1, FIXED ? memory_order_release : memory_order_relaxed, memory_scope_device);
  }
  if (get_global_id(0) == 64) {
    while (!atomic_load_explicit(flag, memory_order_acquire, memory_scope_device)) {}
    *out = atomic_load_explicit(data, memory_order_relaxed, memory_scope_device);
  }
}
