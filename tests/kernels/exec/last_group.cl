// Each workgroup leaves a partial sum, and the last to arrive adds them up. With a relaxed ORDER, a partial sum can
// still be in another die's L2.
kernel void total(global uint *out, global uint *parts, volatile global atomic_uint *arrivals) {
    uint sum = work_group_reduce_add((uint)get_global_id(0) + 1);
    if (get_local_id(0) != 0) return;
    parts[get_group_id(0)] = sum;
    if (atomic_fetch_add_explicit(arrivals, 1, ORDER, memory_scope_device) != get_num_groups(0) - 1) return;
    for (uint group = 0; group < get_num_groups(0); group++) *out += parts[group];
    atomic_store_explicit(arrivals, 0, memory_order_relaxed, memory_scope_device);
}
