// What kernels use: coordinates, fences, barriers and bit tricks, with the orderings and scopes that HIP gives them.
#pragma once

#define __HIP_INLINE __device__ __forceinline__

extern "C" __device__ __attribute__((const)) size_t __ockl_get_local_id(unsigned);
extern "C" __device__ __attribute__((const)) size_t __ockl_get_group_id(unsigned);
extern "C" __device__ __attribute__((const)) size_t __ockl_get_local_size(unsigned);
extern "C" __device__ __attribute__((const)) size_t __ockl_get_num_groups(unsigned);

#define __HIP_COORDINATES(name, query)                                             \
    struct __hip_##name {                                                          \
        static __HIP_INLINE unsigned __x() { return query(0); }                    \
        static __HIP_INLINE unsigned __y() { return query(1); }                    \
        static __HIP_INLINE unsigned __z() { return query(2); }                    \
        __declspec(property(get = __x)) unsigned x;                                \
        __declspec(property(get = __y)) unsigned y;                                \
        __declspec(property(get = __z)) unsigned z;                                \
        __HIP_INLINE operator dim3() const { return dim3(__x(), __y(), __z()); }   \
        __HIP_INLINE operator uint3() const { return uint3{__x(), __y(), __z()}; } \
    };                                                                             \
    static constexpr __device__ __hip_##name name{};
__HIP_COORDINATES(threadIdx, __ockl_get_local_id)
__HIP_COORDINATES(blockIdx, __ockl_get_group_id)
__HIP_COORDINATES(blockDim, __ockl_get_local_size)
__HIP_COORDINATES(gridDim, __ockl_get_num_groups)

#define hipThreadIdx_x (threadIdx.x)
#define hipThreadIdx_y (threadIdx.y)
#define hipThreadIdx_z (threadIdx.z)
#define hipBlockIdx_x (blockIdx.x)
#define hipBlockIdx_y (blockIdx.y)
#define hipBlockIdx_z (blockIdx.z)
#define hipBlockDim_x (blockDim.x)
#define hipBlockDim_y (blockDim.y)
#define hipBlockDim_z (blockDim.z)
#define hipGridDim_x (gridDim.x)
#define hipGridDim_y (gridDim.y)
#define hipGridDim_z (gridDim.z)

__HIP_INLINE void __threadfence_block() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup"); }
__HIP_INLINE void __threadfence() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent"); }
__HIP_INLINE void __threadfence_system() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, ""); }

__HIP_INLINE void __syncthreads() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

extern "C" __device__ int __ockl_wgred_add_i32(int);
extern "C" __device__ int __ockl_wgred_and_i32(int);
extern "C" __device__ int __ockl_wgred_or_i32(int);
__HIP_INLINE int __syncthreads_count(int holds) { return __ockl_wgred_add_i32(holds != 0); }
__HIP_INLINE int __syncthreads_and(int holds) { return __ockl_wgred_and_i32(holds != 0); }
__HIP_INLINE int __syncthreads_or(int holds) { return __ockl_wgred_or_i32(holds != 0); }

__HIP_INLINE unsigned __popc(unsigned x) { return __builtin_popcount(x); }
__HIP_INLINE unsigned __popcll(unsigned long long x) { return __builtin_popcountll(x); }
__HIP_INLINE int __clz(int x) { return x ? __builtin_clz(x) : 32; }
__HIP_INLINE int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
__HIP_INLINE unsigned __ffs(int x) { return __builtin_ffs(x); }
__HIP_INLINE unsigned __ffsll(long long x) { return __builtin_ffsll(x); }
__HIP_INLINE unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
__HIP_INLINE unsigned long long __brevll(unsigned long long x) { return __builtin_bitreverse64(x); }
__HIP_INLINE int __mulhi(int x, int y) { return (long long)x * y >> 32; }
__HIP_INLINE unsigned __umulhi(unsigned x, unsigned y) { return (unsigned long long)x * y >> 32; }
__HIP_INLINE unsigned __umul24(unsigned x, unsigned y) { return (x & 0xffffff) * (y & 0xffffff); }
__HIP_INLINE int __mul24(int x, int y) { return unsigned(int(unsigned(x) << 8) >> 8) * (int(unsigned(y) << 8) >> 8); }

__HIP_INLINE int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
__HIP_INLINE unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
__HIP_INLINE float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
__HIP_INLINE float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
__HIP_INLINE long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
__HIP_INLINE double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }
__HIP_INLINE int __float2int_rn(float x) { return __builtin_rintf(x); }
__HIP_INLINE int __float2int_rz(float x) { return x; }
__HIP_INLINE int __float2int_rd(float x) { return __builtin_floorf(x); }
__HIP_INLINE int __float2int_ru(float x) { return __builtin_ceilf(x); }
__HIP_INLINE float __int2float_rn(int x) { return x; }

// A number that each compute unit, or each workgroup processor, has to itself.
__HIP_INLINE unsigned __smid() {
#define __HIP_READ(reg, offset, bits) __builtin_amdgcn_s_getreg((bits - 1) << 11 | offset << 6 | reg)
#if defined __GFX10__ || defined __GFX11__ || defined __GFX12__
    unsigned wgp = __HIP_READ(23, 18, 3) << 5 | __HIP_READ(23, 16, 1) << 4 | __HIP_READ(23, 10, 4);
    return __AMDGCN_CUMODE__ ? wgp << 1 | __HIP_READ(23, 8, 1) : wgp;
#elif defined __gfx942__ || defined __gfx950__
    return __HIP_READ(20, 0, 4) << 6 | __HIP_READ(4, 13, 2) << 4 | __HIP_READ(4, 8, 4);
#else
    return __HIP_READ(4, 13, 3) << 4 | __HIP_READ(4, 8, 4);
#endif
#undef __HIP_READ
}

template <class T> __HIP_INLINE T __ldg(const T *address) { return *address; }
__HIP_INLINE long long clock64() { return __builtin_readcyclecounter(); }
__HIP_INLINE long long clock() { return clock64(); }
__HIP_INLINE long long wall_clock64() { return __builtin_readsteadycounter(); }
static __HIP_INLINE void *memcpy(void *to, const void *from, size_t bytes) { return __builtin_memcpy(to, from, bytes); }
static __HIP_INLINE void *memset(void *to, int byte, size_t bytes) { return __builtin_memset(to, byte, bytes); }

extern "C" __device__ int printf(const char *, ...);

// What the C library's `assert` calls. The simulator knows it by name.
extern "C" __device__ __attribute__((noinline, weak)) void __assert_fail(const char *, const char *, unsigned,
                                                                         const char *) {
    __builtin_trap();
}
#ifndef assert
#define assert(holds) ((holds) ? (void)0 : __builtin_trap())
#endif
__HIP_INLINE void __trap() { __builtin_trap(); }
static __HIP_INLINE void abort() { __builtin_trap(); }

#include "hip_atomics.h"
#include "hip_warp.h"
