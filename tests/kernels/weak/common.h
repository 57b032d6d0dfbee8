// Every kernel takes three zeroed buffers, and leaves its results in the first.
#define KERNEL(name) kernel void name(global uint *out, global uint *data, global uint *flags)

#define LOAD(p, order, scope) atomic_load_explicit((volatile atomic_uint *)(p), memory_order_##order, memory_scope_##scope)
#define STORE(p, v, order, scope) atomic_store_explicit((volatile atomic_uint *)(p), v, memory_order_##order, memory_scope_##scope)
#define ADD(p, v, order, scope) atomic_fetch_add_explicit((volatile atomic_uint *)(p), v, memory_order_##order, memory_scope_##scope)
#define SWAP(p, v, order, scope) atomic_exchange_explicit((volatile atomic_uint *)(p), v, memory_order_##order, memory_scope_##scope)

#define LOCAL_ID ((uint)get_local_id(0))
#define GLOBAL_ID ((uint)get_global_id(0))
#define GROUP ((uint)get_group_id(0))
#define GROUPS ((uint)get_num_groups(0))
#define SIZE ((uint)get_local_size(0))
#define ITEMS ((uint)get_global_size(0))

#define SYNC() barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE)
// Keeps the compiler, and only the compiler, from moving accesses.
#define IN_ORDER() __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "singlethread")
