kernel void publish(global int *data, global atomic_int *flag) {
    *data = 42;
    atomic_store_explicit(flag, 1, memory_order_release, memory_scope_device);
}
