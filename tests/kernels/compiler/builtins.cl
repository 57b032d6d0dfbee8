// Builtins of each family that takes a generic pointer.
kernel void builtins(global atomic_uint *counter, global float *f, global uint *out, local float *tile) {
    uint expected = 0;
    float cosine;
    float4 whole;
    int4 quotient;
    atomic_compare_exchange_strong_explicit(counter, &expected, 1, memory_order_acquire, memory_order_relaxed,
                                            memory_scope_device);
    atomic_fetch_add_explicit(counter, 1, memory_order_relaxed, memory_scope_device);
    f[0] = sincos(f[1], &cosine) + cosine + remquo(vload4(1, f), vload4(2, f), &quotient).x;
    vstore4(fract(vload4(1, f), &whole), 3, f);
    event_t copied = async_work_group_copy(tile, f, 4, 0);
    wait_group_events(1, &copied);
    out[get_global_id(0)] = expected;
}
