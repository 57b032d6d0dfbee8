// Half precision.
#pragma once
#include "wavetank_float16.h"

struct __half_raw {
    unsigned short x;
};

struct __half {
    unsigned short __x;
    template <class N> static __HIP16 unsigned short __round(N x) { return __builtin_bit_cast(short, _Float16(x)); }
    static __HIP16 float __widen(unsigned short bits) { return __builtin_bit_cast(_Float16, bits); }
    __HIP16_MEMBERS(__half)
};
__HIP16_PAIR(__half2, __half)
using half = __half;
using half2 = __half2;

#ifdef __HIP__
__device__ inline __half __hfma(__half a, __half b, __half c) {
    return __builtin_fmaf16(_Float16(float(a)), _Float16(float(b)), _Float16(float(c)));
}
#endif
__HIP16_FUNCTIONS(__half, __half2, half)
