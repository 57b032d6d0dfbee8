// Goes ahead of any set of HIP headers. It stands in for the parts of the device libraries that talk to AMD's runtime,
// and for what older headers expect of an older clang.
#pragma once
#pragma clang system_header
#ifdef __HIP__

#define __WAVETANK_SUPPLIED extern "C" inline __attribute__((device, nodebug))

#ifdef __WAVETANK_HANDLE
__asm__(".comm " __WAVETANK_HANDLE ", 8, 8");
// clang embeds a unit's device code only if there is a kernel or a variable to register, and a library may have neither.
static __attribute__((device, used)) char __wavetank_unit;
#endif

#ifndef __AMDGCN_WAVEFRONT_SIZE
#if (defined __GFX10__ || defined __GFX11__ || defined __GFX12__) && !defined __WAVETANK_WAVE64
#define __AMDGCN_WAVEFRONT_SIZE 32
#else
#define __AMDGCN_WAVEFRONT_SIZE 64
#endif
#define __AMDGCN_WAVEFRONT_SIZE__ __AMDGCN_WAVEFRONT_SIZE
#endif

// The libraries' own `__printf_alloc` would be inlined, as a loop of atomics on a buffer that only AMD's runtime
// provides. This one takes its place and calls the simulator's, as OpenCL kernels do.
#define __WAVETANK_ALLOCATOR extern "C" __attribute__((device, nodebug)) __attribute__((address_space(1))) char *
__WAVETANK_ALLOCATOR __wavetank_printf_alloc(unsigned);
__WAVETANK_ALLOCATOR __attribute__((weak)) __printf_alloc(unsigned bytes) { return __wavetank_printf_alloc(bytes); }

// The words that a cooperative launch provides. The first starts as zero.
__WAVETANK_SUPPLIED unsigned *__wavetank_grid() {
    using Words = __attribute__((address_space(1))) unsigned *;
    auto implicit = (__attribute__((address_space(4))) const Words *)__builtin_amdgcn_implicitarg_ptr();
    return (unsigned *)implicit[11];
}

extern "C" __attribute__((device, const)) __SIZE_TYPE__ __ockl_get_num_groups(unsigned);
extern "C" __attribute__((device)) void __wavetank_assert_cooperative() __asm__("__assertfail");

// A barrier with the release and the acquire that HIP promises. The libraries' own needs hardware on some processors,
// and has no acquire after its wait.
__WAVETANK_SUPPLIED void __ockl_grid_sync() {
    unsigned *arrivals = __wavetank_grid();
    if (!arrivals) __wavetank_assert_cooperative();
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "agent");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
    if ((__builtin_amdgcn_workitem_id_x() | __builtin_amdgcn_workitem_id_y() | __builtin_amdgcn_workitem_id_z()) == 0) {
        // The low half counts arrivals, and the last to arrive carries it into the high half.
        unsigned groups = __ockl_get_num_groups(0) * __ockl_get_num_groups(1) * __ockl_get_num_groups(2);
        unsigned seen = __hip_atomic_fetch_add(arrivals, 1, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_AGENT);
        if ((seen & 0xffff) == groups - 1)
            __hip_atomic_fetch_add(arrivals, 0x10000 - groups, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
        while ((__hip_atomic_load(arrivals, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT) ^ seen) < 0x10000)
            __builtin_amdgcn_s_sleep(1);
    }
    __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "agent");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "agent");
}

#ifndef WAVETANK_HEAP_BYTES
#ifdef __WAVETANK_FOR_FIRMWARE
#define WAVETANK_HEAP_BYTES (64 << 10)
#else
#define WAVETANK_HEAP_BYTES (64 << 20)
#endif
#endif

// The heap behind `malloc`. A block has a power of two of units, the first of which is its header.
struct __wavetank_heap {
    struct alignas(16) Unit {
        unsigned next_free, order;
    };
    static constexpr unsigned ORDERS = 32, UNITS = (WAVETANK_HEAP_BYTES) / sizeof(Unit);
    // For each order, one more than the index of a free block. The high half counts changes, to guard against ABA.
    unsigned long long free[ORDERS];
    unsigned long long used;
    Unit units[UNITS];

    static __attribute__((device, nodebug)) __wavetank_heap &get() {
        static __attribute__((device)) __wavetank_heap heap;
        return heap;
    }
    template <class T> static __attribute__((device, nodebug)) T load(T &word) {
        return __hip_atomic_load(&word, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT);
    }
    __attribute__((device, nodebug)) bool replace_first(unsigned order, unsigned long long &seen, unsigned first) {
        return __hip_atomic_compare_exchange_strong(&free[order], &seen, ((seen >> 32) + 1) << 32 | first,
                                                    __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT);
    }
};

__WAVETANK_SUPPLIED unsigned long long __ockl_dm_alloc(unsigned long long bytes) {
    using Heap = __wavetank_heap;
    if (bytes == 0 || bytes >= sizeof(Heap::units) / 2) return 0;
    Heap &heap = Heap::get();
    unsigned order = 32 - __builtin_clz((bytes + sizeof(Heap::Unit) - 1) / sizeof(Heap::Unit));
    for (auto seen = Heap::load(heap.free[order]); unsigned first = seen;)
        if (heap.replace_first(order, seen, Heap::load(heap.units[first - 1].next_free)))
            return (unsigned long long)&heap.units[first];
    // A request that does not fit takes nothing, so that smaller ones still can.
    auto index = __hip_atomic_load(&heap.used, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
    do {
        if (index + (1u << order) > Heap::UNITS) return 0;
    } while (!__hip_atomic_compare_exchange_strong(&heap.used, &index, index + (1u << order), __ATOMIC_RELAXED,
                                                   __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT));
    heap.units[index].order = order;
    return (unsigned long long)&heap.units[index + 1];
}

__WAVETANK_SUPPLIED void __ockl_dm_dealloc(unsigned long long address) {
    using Heap = __wavetank_heap;
    Heap &heap = Heap::get();
    // Each module has its own heap, and leaves the blocks of others alone.
    auto first = (address - (unsigned long long)heap.units) / sizeof(Heap::Unit);
    if (first - 1 >= Heap::UNITS) return;
    Heap::Unit &header = heap.units[first - 1];
    auto seen = Heap::load(heap.free[header.order]);
    do __hip_atomic_store(&header.next_free, unsigned(seen), __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
    while (!heap.replace_first(header.order, seen, first));
}

#if __WAVETANK_HIP_MAJOR < 6
#define __llvm_amdgcn_rcp_f16(x) __builtin_amdgcn_rcph(x)
#define __llvm_amdgcn_rcp_2f16(pair) __half2(hrcp(__low2half(pair)), hrcp(__high2half(pair)))

// OpenCL's fence, by the numbers of its orders and scopes.
#define __WAVETANK_FENCE(scope)                                             \
    order == __ATOMIC_ACQUIRE   ? __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, scope) \
    : order == __ATOMIC_RELEASE ? __builtin_amdgcn_fence(__ATOMIC_RELEASE, scope) \
    : order == __ATOMIC_ACQ_REL ? __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, scope) \
                                : __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, scope)
__WAVETANK_SUPPLIED __attribute__((used)) void __wavetank_fence(unsigned, int order, int scope)
    __asm__("__atomic_work_item_fence");
__WAVETANK_SUPPLIED void __wavetank_fence(unsigned, int order, int scope) {
    if (order == __ATOMIC_RELAXED) return;
    switch (scope) {
    case __OPENCL_MEMORY_SCOPE_SUB_GROUP: return __WAVETANK_FENCE("wavefront");
    case __OPENCL_MEMORY_SCOPE_WORK_GROUP: return __WAVETANK_FENCE("workgroup");
    case __OPENCL_MEMORY_SCOPE_DEVICE: return __WAVETANK_FENCE("agent");
    case __OPENCL_MEMORY_SCOPE_ALL_SVM_DEVICES: return __WAVETANK_FENCE("");
    }
}
#endif
#endif
