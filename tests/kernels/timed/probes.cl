// Each kernel shows one part of the timed model.

kernel void scale(global float* out, global const float* in, uint stride) {
    size_t i = get_global_id(0);
    out[i] = 2 * in[i * stride];
}

kernel void banks(global uint* out, uint stride) {
    local uint words[4096];
    uint l = get_local_id(0);
    words[l] = l;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = words[l * stride]; // </td><script>document.title = "run"</script><b id="x"> & more
}

kernel void wide_banks(global uint4* out, local uint4* vectors, global const uint* index) {
    out[get_local_id(0)] = vectors[index[get_local_id(0)]];
}

kernel void count(global atomic_uint* bins, uint mask) {
    atomic_fetch_add_explicit(&bins[get_global_id(0) & mask], 1, memory_order_relaxed, memory_scope_device);
}

#define FENCED(name, scope) \
    kernel void name(global uint* data, uint rounds) { \
        for (uint round = 0; round < rounds; round++) { \
            data[get_global_id(0)] += round; \
            atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acq_rel, scope); \
        } \
    }
FENCED(workgroup_fences, memory_scope_work_group)
FENCED(device_fences, memory_scope_device)

// Only the lanes below `lanes` compute.
kernel void arithmetic(global float* out, uint rounds, uint lanes) {
    float x = get_global_id(0);
    if (get_local_id(0) % 64 < lanes) {
#pragma unroll 32
        for (uint round = 0; round < rounds; round++) x = x * x + 0.5f;
    }
    out[get_global_id(0)] = x;
}

// Workgroups on one die read the same block.
kernel void by_die(global float* out, global const float* in, uint dies) {
    out[get_global_id(0)] = in[get_group_id(0) % dies * 64 + get_local_id(0)];
}

// Each workgroup waits for the one after it.
kernel void relay(global atomic_uint* flags) {
    uint group = get_group_id(0);
    if (get_local_id(0) != 0) return;
    while (group + 1 < get_num_groups(0) && !atomic_load_explicit(&flags[group + 1], memory_order_acquire, memory_scope_device)) {}
    atomic_store_explicit(&flags[group], group + 1, memory_order_release, memory_scope_device);
}

// Waits for ever, with pauses that grow and start again, so the waves drift apart.
kernel void back_off(global atomic_uint* flags) {
    for (uint pause = 1; !atomic_load_explicit(flags, memory_order_acquire, memory_scope_device); pause = pause % 7 + 1) {
        for (uint i = 0; i < pause; i++) atomic_load_explicit(&flags[1], memory_order_relaxed, memory_scope_device);
    }
}

// One wave counts in LDS for a long time, while the rest wait for it.
kernel void slow_count(global uint* out, uint rounds) {
    volatile local uint count;
    if (get_local_id(0) == 0) count = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    while (count < rounds) {
        if (get_local_id(0) == 0) count++;
    }
    *out = count;
}

// Barriers, divergence, LDS and global atomics, private arrays and calls, with no race.
__attribute__((noinline)) uint mix(uint a, uint b) { return (a ^ b) * 2654435761u >> 7; }

kernel void medley(global uint* out, global uint* total, global const uint* in) {
    local uint part[256], bins[16];
    uint l = get_local_id(0), own[8];
    for (uint k = 0; k < 8; k++) own[k] = mix(in[(get_global_id(0) * 7 + k * 131) % get_global_size(0)], k);
    uint value = own[l % 8];
    while (value % 5 != 0) value = value / 2;
    part[l] = value;
    if (l < 16) bins[l] = 0;
    for (uint step = 128; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l < step) part[l] += part[l + step];
    }
    atomic_inc(&bins[value % 16]);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = part[0] + bins[l % 16] + value;
    atomic_add(total, value);
}
