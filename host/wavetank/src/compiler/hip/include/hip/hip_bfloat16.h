// HIP's older bfloat16, which converts from `float` only when asked to.
#pragma once
#include "hip_bf16.h"

struct hip_bfloat16 {
    unsigned short data;
    enum truncate_t { truncate };

    hip_bfloat16() = default;
    explicit __HIP16 hip_bfloat16(float x) : data(__hip_bfloat16::__round(x)) {}
    explicit __HIP16 hip_bfloat16(float x, truncate_t)
        : data(x != x ? __hip_bfloat16::__round(x) : __builtin_bit_cast(unsigned, x) >> 16) {}
    static __HIP16 hip_bfloat16 round_to_bfloat16(float x) { return hip_bfloat16(x); }
    __HIP16 hip_bfloat16 &operator=(float x) { return *this = hip_bfloat16(x); }
    __HIP16 operator float() const { return __hip_bfloat16::__widen(data); }
    __HIP16 hip_bfloat16 operator-() const { return hip_bfloat16(-float(*this)); }

#define __HIP_BFLOAT16_OPERATOR(op)                                                                                  \
    friend __HIP16 hip_bfloat16 operator op(hip_bfloat16 a, hip_bfloat16 b) {                                        \
        return hip_bfloat16(float(a) op float(b));                                                                   \
    }                                                                                                                \
    __HIP16 hip_bfloat16 &operator op##=(hip_bfloat16 b) { return *this = *this op b; }
    __HIP_BFLOAT16_OPERATOR(+) __HIP_BFLOAT16_OPERATOR(-) __HIP_BFLOAT16_OPERATOR(*) __HIP_BFLOAT16_OPERATOR(/)
};
