// Synchronisation that can be taken away one piece at a time: -DWEAKEN=n spoils the piece numbered n.
#ifndef WEAKEN
#define WEAKEN 0
#endif
#define ORDER(n, order) (WEAKEN == n ? memory_order_relaxed : memory_order_##order)
#define DEVICE(n) (WEAKEN == n ? memory_scope_work_group : memory_scope_device)
#define RELAXED memory_order_relaxed, memory_scope_device
#define BARRIER(n) if (WEAKEN != n) barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define FENCE(n, order, scope) if (WEAKEN != n) atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_##order, scope)
