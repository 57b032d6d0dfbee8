// The lane that takes the lock waits after the loop for the rest of its wave, which waits in the loop for the lock.
kernel void count(global uint *counter, global atomic_uint *lock) {
    while (atomic_exchange_explicit(lock, 1, memory_order_acquire, memory_scope_device) != 0) {}
    *counter += 1;
    atomic_store_explicit(lock, 0, memory_order_release, memory_scope_device);
}
