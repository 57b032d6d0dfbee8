// Each workgroup leaves a partial sum, and the last one to arrive adds them up.
kernel void handoff(global uint *total, global uint *partial, global atomic_uint *arrived) {
    uint group = get_group_id(0), groups = get_num_groups(0);
    if (get_local_id(0) != 0) return;
    partial[group] = group + 1;
    __builtin_amdgcn_s_waitcnt(0);  // wait for the store
    if (atomic_fetch_add_explicit(arrived, 1, memory_order_acquire, memory_scope_device) < groups - 1) return;
    uint sum = 0;
    for (uint i = 0; i < groups; i++) sum += partial[i];
    *total = sum;
}
