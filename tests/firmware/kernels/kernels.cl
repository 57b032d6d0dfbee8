// Each workgroup adds up some functions of its values in LDS. The order of the sums shows in their last bits.
kernel void reduce(global float *sums, global const float *values, local float *partial) {
    uint self = get_local_id(0);
    float value = values[get_global_id(0)];
    partial[self] = fma(sqrt(value), exp(-value / 300), (float)(1.0 / (value + 3.0)));
    for (uint stride = get_local_size(0) / 2; stride > 0; stride /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (self < stride) partial[self] += partial[self + stride];
    }
    if (self == 0) sums[get_group_id(0)] = partial[0];
}

// Sorts `values` into ten bins, first in LDS and then in global memory.
kernel void histogram(global uint *bins, global const uint *values) {
    local uint counts[10];
    uint self = get_local_id(0), value = values[get_global_id(0)];
    if (self < 10) counts[self] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&counts[value * value * value / 7 % 10]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (self < 10) atomic_add(&bins[self], counts[self]);
}

// The bug: the fences cover only each side's own workgroup, so the reader may see the flag and the old data.
kernel void message(global uint *seen, global uint *data, global atomic_uint *flag) {
    if (get_group_id(0) == 0) {
        data[get_local_id(0)] = 42;
        atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_work_group);
        atomic_store_explicit(flag, 1, memory_order_relaxed, memory_scope_device);
    } else {
        while (!atomic_load_explicit(flag, memory_order_relaxed, memory_scope_device)) {}
        atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acquire, memory_scope_work_group);
        *seen = data[get_local_id(0)]; // stale
    }
}
