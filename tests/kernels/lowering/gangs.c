// Kernels whose waves cannot stay in step, or that share a gang with other workgroups.
typedef unsigned uint;

#define KERNEL __attribute__((amdgpu_kernel)) void
#define SHARED static __attribute__((address_space(3), loader_uninitialized))
#define ITEM __builtin_amdgcn_workitem_id_x()
#define GROUP __builtin_amdgcn_workgroup_id_x()
#define BLOCK in[0]
#define LANES in[1]
#define ID (GROUP * BLOCK + ITEM)
#define BARRIER() \
    (__builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"), __builtin_amdgcn_s_barrier(), \
     __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup"))

// Each wave waits for the next one, which has left the loop by then.
KERNEL handoff(uint *out, const uint *in) {
    SHARED uint done;
    uint wave = ITEM / LANES, later = (BLOCK - 1) / LANES - wave;
    while (__atomic_load_n(&done, __ATOMIC_ACQUIRE) != later) {}
    out[ID] = later;
    if (ITEM % LANES == 0) __atomic_store_n(&done, later + 1, __ATOMIC_RELEASE);
}

// Odd and even waves meet at different barriers.
KERNEL specialised(uint *out, const uint *in) {
    SHARED uint values[1024];
    uint sum = 0;
    for (uint round = 0; round < 3; round++) {
        if (ITEM / LANES % 2) {
            values[ITEM] = ID + round;
            BARRIER();
            sum += values[BLOCK - 1 - ITEM];
        } else {
            values[ITEM] = 7 * round;
            __asm__ volatile("s_nop 0");
            BARRIER();
            __asm__ volatile("s_nop 1");
            sum += 2 * values[BLOCK - 1 - ITEM];
        }
        BARRIER();
    }
    out[ID] = sum;
}

// Whole waves leave before a barrier, some with work still to do. LDS starts as zeros.
KERNEL early(uint *out, const uint *in) {
    SHARED uint count;
    if (ITEM >= 40 + GROUP % 3 * 50) {
        if (GROUP % 2) out[ID] = 9999;
        return;
    }
    __atomic_fetch_add(&count, 1, __ATOMIC_RELAXED);
    BARRIER();
    out[ID] = count;
}

// Outlasts several turns, in some workgroups more than in others.
KERNEL lasting(uint *out, const uint *in) {
    SHARED uint values[1024];
    uint value = ID;
    for (uint round = 0; round < 9000 + GROUP % 2 * 20000; round++) {
        values[ITEM] = value;
        BARRIER();
        value = value * 3 + values[BLOCK - 1 - ITEM];
        BARRIER();
    }
    out[ID] = value;
}

// What is the same in a wave differs between waves.
KERNEL votes(uint *out, const uint *in) {
    uint first = __builtin_amdgcn_readfirstlane(ID), total = 0;
    for (uint round = 0; round < first % 5; round++) total += __builtin_popcountl(__builtin_amdgcn_ballot_w64(ID % 3 > round));
    out[ID] = first * 1000 + total * 100 + __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0));
}

// Lanes wait at more places than a gang keeps track of.
#define LEAVE(n) if (ID % 41 == n) goto exit##n; out[ID] += 1;
#define LAND(n) exit##n: out[ID] = out[ID] * 3 + n;
#define TEN(f, n) f(n##0) f(n##1) f(n##2) f(n##3) f(n##4) f(n##5) f(n##6) f(n##7) f(n##8) f(n##9)
KERNEL scattered(volatile uint *out, const uint *in) {
    TEN(LEAVE, 1) TEN(LEAVE, 2) TEN(LEAVE, 3)
    TEN(LAND, 1) TEN(LAND, 2) TEN(LAND, 3)
}

// Each work-item has an array of its own, which starts as zeros.
KERNEL arrays(uint *out, const uint *in) {
    volatile unsigned char bytes[40];
    volatile unsigned long longs[9];
    for (uint round = 0; round < ID % 7; round++) bytes[(ID + round * 13) % 40] += ID, longs[(ID + round) % 9] += 5ul << 31;
    out[ID] = bytes[(ID + 13) % 40] + bytes[ID % 40] * 256 + (longs[(ID + 2) % 9] >> 12);
}

KERNEL stray(uint *out, const uint *in) { out[ID == 777 ? 1 << 20 : ID] = 1; }
