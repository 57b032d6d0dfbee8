// What half and bfloat16 have in common. Both compute in `float`, which has the digits to round each result just once.
#pragma once
#include <hip/hip_runtime.h>

#define __HIP16 __host__ __device__ inline

// The members of a type that has `__x` for its bits, and can go from and to `float`.
#define __HIP16_MEMBERS(T)                                                                            \
    T() = default;                                                                                    \
    __HIP16 T(T##_raw raw) : __x(raw.x) {}                                                            \
    __HIP16 operator T##_raw() const { return {__x}; }                                                \
    template <class N, class = decltype(+N() * 1.0), class = char[__is_class(N) ? -1 : 1]>            \
    __HIP16 T(N number) : __x(__round(double(number))) {}                                             \
    __HIP16 T(float number) : __x(__round(number)) {}                                                 \
    __HIP16 operator float() const { return __widen(__x); }                                           \
    __HIP16 T operator-() const { return T##_raw{(unsigned short)(__x ^ 0x8000)}; }                   \
    __HIP16 T operator+() const { return *this; }                                                     \
    __HIP16 T &operator++() { return *this += T(1.0f); }                                              \
    __HIP16 T &operator--() { return *this -= T(1.0f); }                                              \
    __HIP16 T operator++(int) { T old = *this; return ++*this, old; }                                 \
    __HIP16 T operator--(int) { T old = *this; return --*this, old; }                                 \
    __HIP16_OPERATOR(T, +) __HIP16_OPERATOR(T, -) __HIP16_OPERATOR(T, *) __HIP16_OPERATOR(T, /)

#define __HIP16_OPERATOR(T, op)                                                           \
    friend __HIP16 T operator op(const T &a, const T &b) { return float(a) op float(b); } \
    __HIP16 T &operator op##=(const T &b) { return *this = *this op b; }

#define __HIP16_PAIR_OPERATOR(P, op)                                                            \
    friend __HIP16 P operator op(const P &a, const P &b) { return {a.x op b.x, a.y op b.y}; }   \
    __HIP16 P &operator op##=(const P &b) { return *this = *this op b; }

#define __HIP16_PAIR(P, T)                                                                  \
    struct alignas(4) P {                                                                   \
        T x, y;                                                                             \
        P() = default;                                                                      \
        __HIP16 P(const T &x, const T &y) : x(x), y(y) {}                                   \
        __HIP16 P operator-() const { return {-x, -y}; }                                    \
        friend __HIP16 bool operator==(P a, P b) { return a.x == b.x && a.y == b.y; }       \
        friend __HIP16 bool operator!=(P a, P b) { return !(a == b); }                      \
        __HIP16_PAIR_OPERATOR(P, +) __HIP16_PAIR_OPERATOR(P, -)                             \
        __HIP16_PAIR_OPERATOR(P, *) __HIP16_PAIR_OPERATOR(P, /)                             \
    };

#define __HIP16_BINARY(T, P, name, value)                                          \
    __HIP16 T __h##name(T a, T b) { return value; }                                \
    __HIP16 P __h##name##2(P a, P b) { return {__h##name(a.x, b.x), __h##name(a.y, b.y)}; }

#define __HIP16_COMPARISON(T, P, name, op)                                                      \
    __HIP16 bool __h##name(T a, T b) { return a op b; }                                         \
    __HIP16 P __h##name##2(P a, P b) { return {float(a.x op b.x), float(a.y op b.y)}; }         \
    __HIP16 bool __hb##name##2(P a, P b) { return a.x op b.x && a.y op b.y; }

#define __HIP16_MATHS(T, P, name, value)                                 \
    __device__ inline T h##name(T a) { float x = a; return value; }      \
    __device__ inline P h2##name(P a) { return {h##name(a.x), h##name(a.y)}; }

#define __HIP16_SHUFFLE(T, Bits, name, Source)                                                  \
    __device__ inline T name(T value, Source source, int width = warpSize) {                    \
        return __builtin_bit_cast(T, (Bits)name(unsigned(__builtin_bit_cast(Bits, value)), source, width)); \
    }

#define __HIP16_MOVES(T, Bits)                                                                                \
    __HIP16_SHUFFLE(T, Bits, __shfl, int) __HIP16_SHUFFLE(T, Bits, __shfl_xor, int)                           \
    __HIP16_SHUFFLE(T, Bits, __shfl_up, unsigned) __HIP16_SHUFFLE(T, Bits, __shfl_down, unsigned)             \
    __device__ inline T __ldg(const T *address) { return *address; }                                          \
    __device__ inline T unsafeAtomicAdd(T *address, T value) {                                                \
        Bits *word = (Bits *)address, seen = __hip_atomic_load(word, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT); \
        while (!__hip_atomic_compare_exchange_strong(word, &seen,                                             \
                                                     __builtin_bit_cast(Bits, __builtin_bit_cast(T, seen) + value), \
                                                     __ATOMIC_RELAXED, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT)) {} \
        return __builtin_bit_cast(T, seen);                                                                   \
    }

#ifdef __HIP__
#define __HIP16_DEVICE_FUNCTIONS(T, P)                                                                     \
    __HIP16_MATHS(T, P, sqrt, sqrtf(x)) __HIP16_MATHS(T, P, rsqrt, rsqrtf(x)) __HIP16_MATHS(T, P, rcp, 1 / x) \
    __HIP16_MATHS(T, P, exp, expf(x)) __HIP16_MATHS(T, P, exp2, exp2f(x)) __HIP16_MATHS(T, P, exp10, exp10f(x)) \
    __HIP16_MATHS(T, P, log, logf(x)) __HIP16_MATHS(T, P, log2, log2f(x)) __HIP16_MATHS(T, P, log10, log10f(x)) \
    __HIP16_MATHS(T, P, sin, sinf(x)) __HIP16_MATHS(T, P, cos, cosf(x)) __HIP16_MATHS(T, P, rint, rintf(x)) \
    __HIP16_MATHS(T, P, ceil, ceilf(x)) __HIP16_MATHS(T, P, floor, floorf(x)) __HIP16_MATHS(T, P, trunc, truncf(x)) \
    __HIP16_MOVES(T, unsigned short) __HIP16_MOVES(P, unsigned)                                            \
    __device__ inline P __hfma2(P a, P b, P c) { return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)}; }
#else
#define __HIP16_DEVICE_FUNCTIONS(T, P)
#endif

#define __HIP16_ROUNDINGS(T, word, name, N)                                            \
    __HIP16 T __##name##2##word##_rn(N number) { return number; }                      \
    __HIP16 N __##word##2##name##_rn(T a) { return __builtin_rintf(a); }            \
    __HIP16 N __##word##2##name##_rz(T a) { return float(a); }                      \
    __HIP16 N __##word##2##name##_rd(T a) { return __builtin_floorf(a); }           \
    __HIP16 N __##word##2##name##_ru(T a) { return __builtin_ceilf(a); }

// The functions of `T` and its pair `P`, whose conversions have `word` in their names.
#define __HIP16_FUNCTIONS(T, P, word)                                                                       \
    __HIP16_BINARY(T, P, add, a + b) __HIP16_BINARY(T, P, sub, a - b) __HIP16_BINARY(T, P, mul, a * b)      \
    __HIP16_BINARY(T, P, max, __builtin_fmaxf(a, b)) __HIP16_BINARY(T, P, min, __builtin_fminf(a, b))       \
    __HIP16_COMPARISON(T, P, eq, ==) __HIP16_COMPARISON(T, P, ne, !=) __HIP16_COMPARISON(T, P, lt, <)       \
    __HIP16_COMPARISON(T, P, le, <=) __HIP16_COMPARISON(T, P, gt, >) __HIP16_COMPARISON(T, P, ge, >=)       \
    __HIP16 T __hdiv(T a, T b) { return a / b; }                                                            \
    __HIP16 P __h2div(P a, P b) { return a / b; }                                                           \
    __HIP16 T __hneg(T a) { return -a; }                                                                    \
    __HIP16 P __hneg2(P a) { return -a; }                                                                   \
    __HIP16 T __habs(T a) { return __builtin_fabsf(a); }                                                    \
    __HIP16 P __habs2(P a) { return {__habs(a.x), __habs(a.y)}; }                                           \
    __HIP16 bool __hisnan(T a) { return __builtin_isnan(float(a)); }                                        \
    __HIP16 bool __hisinf(T a) { return __builtin_isinf(float(a)); }                                        \
    __HIP16 T __float2##word(float x) { return x; }                                                         \
    __HIP16 T __float2##word##_rn(float x) { return x; }                                                    \
    __HIP16 T __double2##word(double x) { return x; }                                                       \
    __HIP16 float __##word##2float(T a) { return a; }                                                       \
    __HIP16 T __ushort_as_##word(unsigned short bits) { return T##_raw{bits}; }                             \
    __HIP16 T __short_as_##word(short bits) { return __ushort_as_##word(bits); }                            \
    __HIP16 unsigned short __##word##_as_ushort(T a) { return a.__x; }                                      \
    __HIP16 short __##word##_as_short(T a) { return a.__x; }                                                \
    __HIP16_ROUNDINGS(T, word, int, int) __HIP16_ROUNDINGS(T, word, uint, unsigned)                         \
    __HIP16_ROUNDINGS(T, word, short, short) __HIP16_ROUNDINGS(T, word, ushort, unsigned short)             \
    __HIP16 P make_##word##2(T x, T y) { return {x, y}; }                                                   \
    __HIP16 P __halves2##word##2(T x, T y) { return {x, y}; }                                               \
    __HIP16 P __##word##2##word##2(T x) { return {x, x}; }                                                  \
    __HIP16 P __floats2##word##2_rn(float x, float y) { return {x, y}; }                                    \
    __HIP16 P __float2##word##2_rn(float x) { return {x, x}; }                                              \
    __HIP16 P __float22##word##2_rn(float2 pair) { return {pair.x, pair.y}; }                               \
    __HIP16 float2 __##word##22float2(P pair) { return make_float2(pair.x, pair.y); }                       \
    __HIP16 T __low2##word(P pair) { return pair.x; }                                                       \
    __HIP16 T __high2##word(P pair) { return pair.y; }                                                      \
    __HIP16 P __low2##word##2(P pair) { return {pair.x, pair.x}; }                                          \
    __HIP16 P __high2##word##2(P pair) { return {pair.y, pair.y}; }                                         \
    __HIP16 P __lows2##word##2(P a, P b) { return {a.x, b.x}; }                                             \
    __HIP16 P __highs2##word##2(P a, P b) { return {a.y, b.y}; }                                            \
    __HIP16 P __lowhigh2highlow(P pair) { return {pair.y, pair.x}; }                                        \
    __HIP16 float __low2float(P pair) { return pair.x; }                                                    \
    __HIP16 float __high2float(P pair) { return pair.y; }                                                   \
    __HIP16_DEVICE_FUNCTIONS(T, P)
