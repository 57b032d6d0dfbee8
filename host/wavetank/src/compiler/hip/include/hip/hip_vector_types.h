// float4 and its kin, with HIP's sizes, alignments and element-wise arithmetic.
#pragma once
#include "hip_common.h"

#define __HIP_BOTH __host__ __device__ __forceinline__

template <class T, int N> struct HIP_vector_type;
template <class T> struct HIP_vector_type<T, 1> { T x; };
template <class T> struct alignas(2 * sizeof(T)) HIP_vector_type<T, 2> { T x, y; };
template <class T> struct HIP_vector_type<T, 3> { T x, y, z; };
template <class T> struct alignas(4 * sizeof(T)) HIP_vector_type<T, 4> { T x, y, z, w; };

#define __HIP_VECTORS(name, T)                                                   \
    using name##1 = HIP_vector_type<T, 1>;                                       \
    using name##2 = HIP_vector_type<T, 2>;                                       \
    using name##3 = HIP_vector_type<T, 3>;                                       \
    using name##4 = HIP_vector_type<T, 4>;                                       \
    __HIP_BOTH name##1 make_##name##1(T x) { return {x}; }                       \
    __HIP_BOTH name##2 make_##name##2(T x, T y) { return {x, y}; }               \
    __HIP_BOTH name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }       \
    __HIP_BOTH name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
__HIP_VECTORS(char, char)
__HIP_VECTORS(uchar, unsigned char)
__HIP_VECTORS(short, short)
__HIP_VECTORS(ushort, unsigned short)
__HIP_VECTORS(int, int)
__HIP_VECTORS(uint, unsigned)
__HIP_VECTORS(long, long)
__HIP_VECTORS(ulong, unsigned long)
__HIP_VECTORS(longlong, long long)
__HIP_VECTORS(ulonglong, unsigned long long)
__HIP_VECTORS(float, float)
__HIP_VECTORS(double, double)

template <class T, int N> __HIP_BOTH HIP_vector_type<T, N> __hip_splat(T value) {
    HIP_vector_type<T, N> all;
    all.x = value;
    if constexpr (N > 1) all.y = value;
    if constexpr (N > 2) all.z = value;
    if constexpr (N > 3) all.w = value;
    return all;
}

#define __HIP_VECTOR HIP_vector_type<T, N>
#define __HIP_VECTOR_FUNCTION template <class T, int N> __HIP_BOTH __HIP_VECTOR
#define __HIP_VECTOR_OPERATOR(op)                                                                                \
    __HIP_VECTOR_FUNCTION &operator op##=(__HIP_VECTOR &a, __HIP_VECTOR b) {                                     \
        a.x op## = b.x;                                                                                          \
        if constexpr (N > 1) a.y op## = b.y;                                                                     \
        if constexpr (N > 2) a.z op## = b.z;                                                                     \
        if constexpr (N > 3) a.w op## = b.w;                                                                     \
        return a;                                                                                                \
    }                                                                                                            \
    __HIP_VECTOR_FUNCTION &operator op##=(__HIP_VECTOR &a, decltype(T()) b) { return a op## = __hip_splat<T, N>(b); } \
    __HIP_VECTOR_FUNCTION operator op(__HIP_VECTOR a, __HIP_VECTOR b) { return a op## = b; }                     \
    __HIP_VECTOR_FUNCTION operator op(__HIP_VECTOR a, decltype(T()) b) { return a op## = b; }                    \
    __HIP_VECTOR_FUNCTION operator op(decltype(T()) a, __HIP_VECTOR b) { return __hip_splat<T, N>(a) op b; }
__HIP_VECTOR_OPERATOR(+)
__HIP_VECTOR_OPERATOR(-)
__HIP_VECTOR_OPERATOR(*)
__HIP_VECTOR_OPERATOR(/)
__HIP_VECTOR_FUNCTION operator-(__HIP_VECTOR a) { return a * T(-1); }

struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};
