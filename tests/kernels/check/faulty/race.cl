// The last workgroup to arrive adds up the others' partial sums.
kernel void race(global uint *total, global uint *partial, global atomic_uint *arrived) {
  uint g = get_group_id(0), groups = get_num_groups(0);
  if (get_local_id(0) != 0) return;
  partial[g] = g + 1;
  atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, FIXED ? memory_scope_device : memory_scope_work_group);
  if (atomic_fetch_add_explicit(arrived, 1, memory_order_acquire, memory_scope_device) != groups - 1) return;
  uint sum = 0;
  for (uint i = 0; i < groups; i++) sum += partial[i];
  *total = sum;
}
