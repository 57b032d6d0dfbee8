// bfloat16: the upper half of a `float`.
#pragma once
#include "wavetank_float16.h"

struct __hip_bfloat16_raw {
    unsigned short x;
};

struct __hip_bfloat16 {
    unsigned short __x;
    // To nearest, and to even on a tie. A NaN must not round to infinity.
    static __HIP16 unsigned short __round(float x) {
        unsigned bits = __builtin_bit_cast(unsigned, x);
        return (bits & 0x7fffffff) > 0x7f800000 ? bits >> 16 | 0x40 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
    }
    // An inexact `float` is made odd on the way, so that it cannot become a tie.
    static __HIP16 unsigned short __round(double x) {
        float near = float(x);
        unsigned towards_zero = __builtin_bit_cast(unsigned, near) - (__builtin_fabs(near) > __builtin_fabs(x));
        return __round(__builtin_bit_cast(float, towards_zero | (near != x)));
    }
    static __HIP16 float __widen(unsigned short bits) { return __builtin_bit_cast(float, unsigned(bits) << 16); }
    __HIP16_MEMBERS(__hip_bfloat16)
};
__HIP16_PAIR(__hip_bfloat162, __hip_bfloat16)

__HIP16 __hip_bfloat16 __hfma(__hip_bfloat16 a, __hip_bfloat16 b, __hip_bfloat16 c) { return __builtin_fmaf(a, b, c); }
__HIP16_FUNCTIONS(__hip_bfloat16, __hip_bfloat162, bfloat16)
