kernel void reduce(global atomic_uint *total, global const uint *values, local uint *partial) {
    uint self = get_local_id(0);
    partial[self] = values[get_global_id(0)];
    for (uint stride = get_local_size(0) / 2; stride > 0; stride /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (self < stride) partial[self] += partial[self + stride];
    }
    if (self == 0) atomic_fetch_add_explicit(total, partial[0], memory_order_relaxed, memory_scope_device);
}
