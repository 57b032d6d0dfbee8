// Uses what differs between devices: the wave size, LDS, barriers, and atomics at workgroup and device scope.
// Each workgroup mirrors its values and counts them by their low bits. The last one to finish adds up their sums.
kernel void census(global uint *mirrored, global atomic_uint *bins, global uint *sums, global atomic_uint *finished,
                   global const uint *values) {
    local uint tile[256];
    local atomic_uint sum;
    uint item = get_local_id(0), group = get_group_id(0), groups = get_num_groups(0);

    if (item == 0) atomic_init(&sum, 0);
    tile[item] = values[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);

    uint value = tile[get_local_size(0) - 1 - item];
    mirrored[get_global_id(0)] = value;
    atomic_fetch_add_explicit(&bins[value % 8], 1, memory_order_relaxed, memory_scope_device);
    atomic_fetch_add_explicit(&sum, value, memory_order_relaxed, memory_scope_work_group);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item != 0) return;

    sums[group] = atomic_load_explicit(&sum, memory_order_relaxed, memory_scope_work_group);
    if (atomic_fetch_add_explicit(finished, 1, memory_order_acq_rel, memory_scope_device) != groups - 1) return;
    for (uint other = 0; other < groups; other++) sums[groups] += sums[other];
}
